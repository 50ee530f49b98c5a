"""The running bot: networks, the scribe, the commands and the web archive, wired together."""
