"""The table of log formats. To add one, add an entry to a module here and name it below."""

from unbraid.logs.formats import bots, bouncers, desktop, terminal, web
from unbraid.logs.rules import Format

PLAIN = Format("plain")
"""MeetBot, and any log that starts with nothing but talk."""

FORMATS = [
    PLAIN,
    terminal.IRSSI,
    terminal.WEECHAT,
    bouncers.ZNC,
    bots.LIMNORIA,
    web.THE_LOUNGE,
    terminal.II,
    bots.EGGDROP,
    desktop.HEXCHAT,
    *desktop.MIRC,
    desktop.TEXTUAL,
    web.IRCCLOUD,
    web.BOTBOT,
    web.UBUNTU,
    web.IRCLOG2HTML,
    terminal.IRSSI_WITH_BARS,
    terminal.IRCII,
    desktop.PIDGIN,
    desktop.KONVERSATION,
    desktop.COLLOQUY,
    desktop.QUASSEL,
    *bouncers.DIRCPROXY,
    bouncers.SOJU,
    web.COLABTI,
]
"""Of two that explain a log equally well, the earlier is taken."""
