"""What each thread has come to, and which threads tell someone who was away what happened.

The models are in `digester` and `whole`, so that reading stored digests need not wait for NumPy.
"""

from unbraid.digest.highlights import highlights, links

__all__ = ["highlights", "links"]
