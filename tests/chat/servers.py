"""Real IRC servers on free loopback ports."""

import os
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import trustme

from unbraid.testing.client import Client
from unbraid.testing.server import HOST, wait_until

TEMPLATES = Path(__file__).with_name("configurations")
STS = '<module name="ircv3_sts"><sts host="localhost" port="{port}" duration="1h">'


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not found:
        pytest.skip(f"{name} is not installed")
    return found


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def open_folder():
    """A folder that a server can still use after it gives up root, as pytest's are not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


@contextmanager
def process(command, folder, **options):
    with (folder / f"{Path(command[0]).name}.out").open("ab") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, **options)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def configure(name, folder, replacements):
    text = (TEMPLATES / name).read_text()
    for placeholder, value in replacements.items():
        text = text.replace(placeholder, str(value))
    (folder / name).write_text(text)
    (folder / name).chmod(0o644)
    return folder / name


@contextmanager
def ngircd(port=None, password=""):
    port = port or free_ports(1)[0]
    with open_folder() as folder:
        path = configure("ngircd.conf", folder, {"@PORT@": port, "@PASSWORD@": password})
        with process([program("ngircd"), "-n", "-f", path], folder):
            wait_until(lambda: listens(port))
            yield port


@contextmanager
def inspircd(sts=False):
    """InspIRCd with TLS under a new certificate authority, and Atheme's services."""
    server, services = program("inspircd"), program("atheme-services")
    port, tls_port, link_port = free_ports(3)
    authority = trustme.CA()
    certificate = authority.issue_cert(HOST)
    with open_folder() as folder, ExitStack() as stack:
        (folder / "run").mkdir()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        values = {"@DIR@": folder, "@PORT@": port, "@TLS_PORT@": tls_port, "@LINK_PORT@": link_port}
        values["@STS@"] = STS.format(port=tls_port) if sts else ""
        path = configure("inspircd.conf", folder, values)
        flags = ["--runasroot", "--nofork", "--nopid", "--config", path]
        stack.enter_context(process([server, *flags], folder))
        wait_until(lambda: listens(port))
        path = configure("atheme.conf", folder, values)
        flags = ["-n", "-c", path, "-D", folder, "-l", folder / "log", "-p", folder / "pid"]
        user = "nobody" if os.geteuid() == 0 else None
        stack.enter_context(process([services, *flags], folder, user=user))
        with Client(port, "probe") as probe:
            wait_until(lambda: is_online(probe, "NickServ") and is_online(probe, "SaslServ"))
        yield SimpleNamespace(
            port=port,
            tls_port=tls_port,
            authority=authority,
            ca_file=str(folder / "ca.pem"),
            der=ssl.PEM_cert_to_DER_cert((folder / "cert.pem").read_text()),
        )


@contextmanager
def znc(upstream):
    """ZNC with `buffextras`, connected to the server on that port."""
    [port] = free_ports(1)
    with open_folder() as folder:
        (folder / "configs").mkdir()
        path = configure("znc.conf", folder, {"@PORT@": port, "@UPSTREAM@": upstream})
        path = path.rename(folder / "configs/znc.conf")
        user = "nobody" if os.geteuid() == 0 else None
        for each in (folder, path.parent, path) if user else ():
            shutil.chown(each, user)
        with process([program("znc"), "--foreground", "--datadir", folder], folder, user=user):
            with Client(upstream, "probe") as probe:
                wait_until(lambda: listens(port) and is_online(probe, "unbraid"))
            yield port


def is_online(client, nick):
    client.send(f"ISON {nick}")
    return nick in client.expect(lambda event: event.command == "303").params[-1].split()
