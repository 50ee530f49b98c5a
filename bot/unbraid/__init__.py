"""Sort a busy channel into threads and topics."""
