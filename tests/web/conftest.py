from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browsing import launch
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


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Not for the whole session: while Playwright runs, no other test can start an event loop."""
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, launch(playwright, request.param) as browser:
        yield browser


@pytest.fixture
def tab(browser, link):
    """Opens a tab on the module's `link`. No page may fetch from elsewhere or upset the browser."""
    origin = f"http://{urlsplit(link).netloc}"
    contexts, fetched, complaints = [], [], []

    def open_tab(**options):
        contexts.append(browser.new_context(base_url=origin, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert [url for url in fetched if not url.startswith(origin)] == []
    assert [text for text in complaints if "responded with a status of 40" not in text] == []


@pytest.fixture
def signed_in(tab, link):
    """Opens a tab by the operator's link."""

    def open_tab(**options):
        page = tab(**options)
        page.goto(link)
        return page

    return open_tab
