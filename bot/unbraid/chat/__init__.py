"""Everything between an IRC socket and the rest of the bot.

`Session` and its parts hold the protocol's state and do no I/O. `Attendant` joins a session to
the archive and the commands, and `Link` keeps an attendant connected.
"""
