"""What happened in a span of time, for `!catchup`, `unbraid report`, the pages and the feeds."""
