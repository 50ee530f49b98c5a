import pytest

from tests.reports.week import week
from unbraid.archive import Archive


@pytest.fixture
def archive(tmp_path):
    with Archive.open(tmp_path / "archive.db", create=True) as archive:
        yield archive


@pytest.fixture
def threads(archive):
    return week(archive)
