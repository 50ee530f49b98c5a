"""The result of tuning an algorithm's settings."""

from msgspec import Struct


class Tuned(Struct, frozen=True):
    """An algorithm's best settings, with their scores in percent."""

    algorithm: str
    measure: str
    settings: dict[str, float]
    score: float
    held_out: float | None
    """Each fold's score with settings tuned on the others. None for a single log."""
    sweeps: dict[str, list[tuple[float, float]]]
    """For each setting, the score at each of its values with the others at their best."""
