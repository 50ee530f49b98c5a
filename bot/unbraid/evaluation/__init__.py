"""Measuring, tuning and training the algorithms on labelled logs."""
