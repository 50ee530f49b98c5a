"""Sorts channels into threads and topics, archives them, and answers unbraid's commands."""

from importlib.metadata import version

from unbraid.limnoria.plugin import Unbraid as Class

__all__ = ["Class"]
__version__ = version("unbraid")
