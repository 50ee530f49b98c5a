"""Settings for the whole suite."""

import logging
import os
import signal
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Keep tests away from the developer's own settings and archive."""
    home = tmp_path_factory.getbasetemp() / "home"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))


@pytest.fixture(autouse=True)
def _own_log_level():
    """A command that runs in the tests' process sets the level, which later tests would inherit."""
    yield
    logging.getLogger("unbraid").setLevel(logging.NOTSET)


@pytest.fixture(autouse=True, scope="session")
def _heed_ctrl_c():
    """A shell's background job ignores SIGINT, and so would the tests and their subprocesses."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(autouse=True, scope="session")
def _no_encoder(tmp_path_factory):
    """Keep the hub and its cache from tests and their subprocesses. Yields what `encoder` needs."""
    import unbraid.encoder

    def missing(name, download):
        raise FileNotFoundError("this test runs without it")

    from_hub, environment = unbraid.encoder.from_hub, dict(os.environ)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unbraid.encoder, "from_hub", missing)
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.getbasetemp() / "no-models"))
        yield cache(from_hub), environment


@pytest.fixture
def encoder(_no_encoder, monkeypatch):
    """The real sentence encoder. During the test, the product finds it too."""
    from unbraid.encoder import EncoderUnavailableError, load_encoder

    from_hub, environment = _no_encoder
    monkeypatch.setattr("unbraid.encoder.from_hub", from_hub)
    for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE"):
        monkeypatch.delenv(name)
        if name in environment:
            monkeypatch.setenv(name, environment[name])
    try:
        yield load_encoder()
    except EncoderUnavailableError as error:
        pytest.skip(f"this needs the sentence encoder; {error}")
    finally:
        load_encoder.cache_clear()


@pytest.fixture(scope="session")
def corpus():
    """The labelled logs, which are other people's work and so not in this repository."""
    folder = Path(os.environ.get("UNBRAID_CORPUS", Path(__file__).parents[2] / "shared/corpus"))
    if not folder.is_dir():
        pytest.skip("the labelled corpus is not here; set UNBRAID_CORPUS")
    return folder
