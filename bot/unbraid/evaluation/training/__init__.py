"""Trainers: one module for each model, with `train(logs, seed) -> Arrays`.

Each is given every log, and picks those that have the labels that it needs.
"""
