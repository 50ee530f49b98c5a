"""Changing what is stored: corrections, retagging, refining and erasure."""
