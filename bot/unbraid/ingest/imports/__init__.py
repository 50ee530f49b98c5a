"""Logs and exports: reading them in without doubling a line, and writing exports out."""
