"""Small ways to write and read a log in a test. All sample chat is invented."""

from datetime import UTC, datetime
from pathlib import Path

from unbraid.logs import open_log

CLIENTS = Path(__file__).parent / "clients"
IRSSI = CLIENTS / "over-midnight/irssi/irclogs/testnet/#orbit-help.log"
WEECHAT = CLIENTS / "one-day/weechat/logs/irc.testnet.#orbit-help.weechatlog"


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{row}\n" for row in rows).encode())
    return path


def read(path, **options):
    """The log, with its tally complete, and its lines."""
    with open_log(path, **{"need_date": False, **options}) as log:
        return log, list(log.lines())


def utc(line):
    return datetime.fromtimestamp(line.at, UTC).strftime("%Y-%m-%d %H:%M:%S")


def rows_counted(log):
    return log.tally.read + log.tally.skipped + log.tally.unread
