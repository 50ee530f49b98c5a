"""The running bot: networks, the writer, the commands and the web archive, wired together."""
