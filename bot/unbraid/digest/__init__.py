"""What each thread has come to: its status, question, answer and title."""

from unbraid.digest.digester import Digester, digest_of
from unbraid.digest.highlights import highlights, links

__all__ = ["Digester", "digest_of", "highlights", "links"]
