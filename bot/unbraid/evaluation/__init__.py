"""Measuring the algorithms on labelled logs."""
