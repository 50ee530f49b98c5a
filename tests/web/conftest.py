import pytest

from tests.web.site import morning
from unbraid.archive import Archive


@pytest.fixture
def empty(tmp_path):
    with Archive.open(tmp_path / "archive.db", create=True) as archive:
        yield archive


@pytest.fixture
def archive(empty):
    morning(empty)
    return empty


@pytest.fixture(scope="module")
def shared_archive(tmp_path_factory):
    """For tests that change nothing."""
    with Archive.open(tmp_path_factory.mktemp("web") / "archive.db", create=True) as archive:
        morning(archive)
        yield archive
