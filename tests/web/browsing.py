"""Starting and driving the system's browsers, and an nginx to stand in front of the archive."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
import trustme

from unbraid.testing.server import wait_until

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True}

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_DIMMED = """rows => rows.filter(row => getComputedStyle(row.querySelector("label")).opacity < 1)
                         .map(row => row.id)"""
_NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; scgi_temp_path scgi; uwsgi_temp_path uwsgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate site.pem;
        ssl_certificate_key site.pem;
        location /irc/ {{
            proxy_pass http://127.0.0.1:{upstream};
            proxy_set_header Host $host;
        }}
    }}
}}"""


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def launch(playwright, name):
    if name == "chromium":
        return playwright.chromium.launch(executable_path=program("chromium"), args=_OFFLINE)
    # This channel drives an ordinary Firefox, through WebDriver BiDi.
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program("firefox-esr"),
        firefox_user_prefs={"network.dns.disabled": True},
    )


def dimmed(page):
    return page.locator(".log > li:has(label)").evaluate_all(_DIMMED)


def press_access_key(page, key):
    if page.context.browser.browser_type.name != "chromium":
        page.keyboard.press(f"Alt+Shift+{key}")
        return
    # Access keys go by the key's text, which Playwright leaves out while Alt is held.
    event = {"type": "keyDown", "modifiers": 1, "text": key, "unmodifiedText": key}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", event)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, port, upstream):
    """Serves port `upstream` with TLS under /irc/, as docs/web.md describes."""
    certificate = trustme.CA().issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    (folder / "nginx.conf").write_text(_NGINX.format(port=port, upstream=upstream))
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            wait_until((folder / "nginx.pid").exists)  # It is written once the port is open.
            yield
        finally:
            process.terminate()
