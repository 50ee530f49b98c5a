"""What each thread has come to, and which threads tell someone who was away what happened."""

from unbraid.digest.digester import Digester, digest_of
from unbraid.digest.highlights import highlights, links
from unbraid.digest.whole import digest_whole, digests_whole

__all__ = ["Digester", "digest_of", "digest_whole", "digests_whole", "highlights", "links"]
