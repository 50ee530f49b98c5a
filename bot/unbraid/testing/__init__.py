"""For testing: `Sandbox` tries commands with no server, and `server` is a small IRC server."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unbraid.testing.sandbox import Sandbox

__all__ = ["Sandbox"]


def __getattr__(name: str) -> object:
    # The sandbox brings in the whole bot, which those who want only the server need not wait for.
    if name == "Sandbox":
        from unbraid.testing.sandbox import Sandbox

        return Sandbox
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
