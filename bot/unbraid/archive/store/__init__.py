"""The writing side of one channel. It hides nothing: users read through `archive.read`."""
