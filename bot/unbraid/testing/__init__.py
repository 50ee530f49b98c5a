"""For testing: `Sandbox` tries commands with no server, and `server` is a small IRC server."""

from unbraid.testing.sandbox import Sandbox

__all__ = ["Sandbox"]
