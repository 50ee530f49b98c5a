"""The web archive: read-only pages, rendered on the server, with no script in them."""

from unbraid.web.app import create_app
from unbraid.web.server import serving

__all__ = ["create_app", "serving"]
