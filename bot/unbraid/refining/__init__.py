"""The refiner: a second look at a channel's threads, with the lines' meaning and hindsight."""

from unbraid.refining.refiner import CONTEXT, HINDSIGHT, STRETCH, Refiner

__all__ = ["CONTEXT", "HINDSIGHT", "STRETCH", "Refiner"]
