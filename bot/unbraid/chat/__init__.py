"""Everything between an IRC socket and the rest of the bot.

`Session` and its parts hold the protocol's state and do no I/O. `SessionHandler` joins a session
to the archive and the commands. `BotClient` is one connection, and `stay_connected` makes more.
"""
