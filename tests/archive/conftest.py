import pytest

from unbraid.archive import Archive, upkeep


@pytest.fixture
def new_archive(tmp_path):
    """Makes archives, and checks afterwards that the test left each of them sound."""
    made = []

    def make():
        made.append(Archive.open(tmp_path / f"archive{len(made)}.db", create=True))
        return made[-1]

    yield make
    for archive in made:
        with archive:
            assert upkeep.check(archive) == []


@pytest.fixture
def archive(new_archive):
    return new_archive()
