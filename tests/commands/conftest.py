from contextlib import ExitStack

import pytest

from unbraid.testing import Sandbox


@pytest.fixture
def sandbox():
    """Makes sandboxes, and closes them."""
    with ExitStack() as stack:
        yield lambda *commands, **settings: stack.enter_context(Sandbox(*commands, **settings))


@pytest.fixture
def bot(sandbox):
    return sandbox()
