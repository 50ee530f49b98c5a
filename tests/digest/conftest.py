"""Runs a test on both digest models."""

import pytest

from tests.digest.chats import thread
from unbraid.digest.digester import digest_of
from unbraid.digest.whole import digest_whole


@pytest.fixture(params=["live", "whole"])
def digest_lines(request):
    """Digests lines with their tags."""
    if request.param == "live":
        return digest_of
    encoder = request.getfixturevalue("encoder")
    return lambda lines, tags: digest_whole(lines, tags, encoder.encode_lines(lines))


@pytest.fixture
def digest(digest_lines):
    """Digests what `chats.thread` takes."""
    return lambda *said: digest_lines(*thread(*said))
