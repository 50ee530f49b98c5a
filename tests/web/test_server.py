import http.client
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.web.site import DAY, TOKEN
from unbraid.commands.public_lock import is_served_publicly
from unbraid.config import Secret, Settings, Web
from unbraid.errors import UnbraidError
from unbraid.web import serving


def connect(link):
    return closing(http.client.HTTPConnection(urlsplit(link).netloc, timeout=60))


def get(connection, path, **headers):
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    return response


def test_it_stops_with_a_visitor_still_connected_and_leaves_nothing(shared_archive):
    before = set(threading.enumerate())
    with serving(shared_archive, Settings(web=Web(port=0))) as link:
        assert link.startswith("http://127.0.0.1:")
        lingering = http.client.HTTPConnection(urlsplit(link).netloc, timeout=60)
        assert get(lingering, DAY).status == 404
    with closing(lingering):
        assert lingering.sock.recv(1) == b""
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
    with serving(shared_archive, Settings(web=Web(port=urlsplit(link).port))) as again:
        assert again != link  # The same address, with a new token.


def test_behind_a_proxy_every_link_stays_in_its_folder(shared_archive):
    web = Web(port=0, base_url="https://logs.example/irc/", token=Secret(TOKEN))
    with serving(shared_archive, Settings(web=web), public=True) as link, connect(link) as server:
        assert link.endswith(f"/irc/?token={TOKEN}")
        assert "Path=/irc;" in get(server, f"/irc/?token={TOKEN}").getheader("Set-Cookie")
        for path in ("/irc/l4", "/l4"):  # Some proxies strip the folder, and some do not.
            assert get(server, path, Host="logs.example").getheader("Location") == f"/irc{DAY}#l4"
        for path in ("/irc", f"/irc{DAY}", "/irc/t10", "/irc/c/net/larkspur"):
            html = get(server, path).text
            assert html.count('="/') == html.count('="/irc/') > 0


def test_a_port_in_use_is_one_clear_error(shared_archive):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with (
            pytest.raises(UnbraidError, match=f"^cannot serve on 127.0.0.1:{port}: [^(]+$"),
            serving(shared_archive, Settings(web=Web(port=port))),
        ):
            pass


def test_a_guessable_token_is_refused(shared_archive):
    settings = Settings(web=Web(port=0, token=Secret("")))
    with pytest.raises(UnbraidError, match="at least 16"), serving(shared_archive, settings):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_the_command_serves_until_stopped_and_logs_no_token(shared_archive):
    command = [sys.executable, "-m", "unbraid", "serve", "--archive", shared_archive.path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port", "0", "--public"], **pipes) as process:
        try:
            link = process.stdout.readline().split()[-1]
            with connect(link) as server:
                assert "journal_mode" in get(server, DAY).text
                assert get(server, f"/?{urlsplit(link).query}").status == 303
            assert is_served_publicly(shared_archive.path)
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=60) == ("", "")
        assert not is_served_publicly(shared_archive.path)
        assert process.returncode == 0


def test_a_fixed_token_is_kept_out_of_a_pipe(shared_archive, tmp_path):
    (settings := tmp_path / "unbraid.toml").write_text(f'web.token = "{TOKEN}"')
    command = [sys.executable, "-m", "unbraid", "serve", "--archive", shared_archive.path]
    command += ["--config", settings, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().split()[-1]
            assert TOKEN not in link
            with connect(link) as server:
                assert "/sign-in" in get(server, urlsplit(link).path).text
        finally:
            process.terminate()
