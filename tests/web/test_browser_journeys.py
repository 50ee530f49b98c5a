"""Following a thread, getting about and signing in, in Chromium and Firefox."""

import re
import time
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.web.browsing import dimmed, free_port, nginx
from tests.web.site import DAY, NINE, TOKEN, Script, morning
from unbraid import config
from unbraid.archive import Archive
from unbraid.config import Secret, Web
from unbraid.model import Kind, Status
from unbraid.web import serving

BUSY = "/c/net/busy/2024-03-05"
LONG, SHORT, LAST_ON_PAGE, FIRST_ON_NEXT, AFTER_MIDNIGHT = 1003, 1496, 1499, 1503, 1511
YEAR = 365 * 86_400
WIDE_PHONE = {"viewport": {"width": 390, "height": 700}}


def busy(archive):
    """Thread LONG goes over a page break and midnight. SHORT ends on the first page."""
    with Script(archive, "#busy", first=1000, step=10) as chat:
        for _ in range(3):
            chat.say("pim", "hello")
        chat.settle(chat.say("quill", "why is the build slow?"), Status.OPEN)
        while chat.next < SHORT:
            if chat.next % 10:
                chat.say("wren", "", kind=Kind.JOIN)
            else:
                chat.say("pim", "and so on", LONG)
        chat.settle(chat.say("ines", "is it lunch?"), Status.ANSWERED, chat.say("pim", "no", SHORT))
        chat.say("ines", "a pity", SHORT)
        chat.say("quill", "still slow", LONG)
        other = chat.say("marla", "a new matter")
        chat.say("ines", "indeed", other)
        chat.say("wren", "", kind=Kind.JOIN)
        chat.say("marla", "quill: try the cache", LONG)
        chat.at = NINE + 14.9 * 3600
        while chat.next < AFTER_MIDNIGHT:
            chat.say("pim", "good night", other)
        chat.at = NINE + 16 * 3600
        chat.say("quill", "the cache helped", LONG)
        chat.say("wren", "", kind=Kind.JOIN)


def odds_and_ends(archive):
    with Script(archive, "#odd", first=2000) as chat:
        chat.say("pim", "if x:    y  = 1")
        chat.say("a_nick_that_is_very_long_indeed", "请看https://a.example/x")
        for status in (Status.OPEN, Status.CHAT):
            asked = chat.say("quill", "is it broken?")
            chat.settle(asked, status, chat.say("pim", "a wrong guess", asked))
        chat.digests[chat.say("ines", "it crashed again")]["status"] = Status.SOLVED
        chat.command("quill", "!threads")
        chat.command("quill", "!topics")
    with Script(archive, "#years", first=3000, at=NINE - 3 * YEAR, step=86_400) as chat:
        for number in range(45):
            chat.settle(chat.say("pim", f"old question {number}?"), Status.OPEN)
        chat.say("ines", "old reply", chat.say("marla", "old talk"))
        chat.at = NINE
        chat.settle(chat.say("pim", "new question?"), Status.OPEN)
        chat.say("builds", "the build passed", kind=Kind.NOTICE)
        chat.say("wren", "", kind=Kind.JOIN)
    with Script(archive, "#endless", first=4000, step=120) as chat:
        for number in range(520):
            chat.say("pim", "two zebras" if number == 510 else "and on", 4000 if number else None)
    with Script(archive, "#brief", first=5000, step=time.time() - NINE - 60) as chat:
        chat.say("pim", "long ago")
        chat.say("pim", "just now")


def settings(public=True, **web):
    names = ("#busy", "#odd", "#years", "#endless", "#brief")
    channels = [{"name": name, "public": public} for name in names]
    channels[-1]["lookback_days"] = 30
    network = {"name": "net", "server": "irc.example", "channels": channels}
    return replace(
        config.parse({"networks": [network]}), web=Web(port=0, token=Secret(TOKEN), **web)
    )


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Archive.open(tmp_path_factory.mktemp("web") / "archive.db", create=True) as archive:
        for fill in (morning, busy, odds_and_ends):
            fill(archive)
        yield archive


@pytest.fixture(scope="module")
def link(filled):
    with serving(filled, settings()) as link:
        yield link


@pytest.fixture
def page(tab):
    return tab(java_script_enabled=False)


def choose(page, line):
    page.locator(f"#l{line} .nick").click()


def expect_chosen(page, thread, line):
    expect(page.locator(f"#l{line} input")).to_be_checked()
    expect(page.get_by_role("link", name="alone")).to_have_text(f"Read t{thread} alone")


def colour(page, line):
    return page.locator(f"#l{line} .nick").evaluate("nick => getComputedStyle(nick).color")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


# Following a thread


def test_a_chosen_thread_keeps_its_colour_over_pages_and_midnight_and_back(page):
    page.goto(BUSY)
    choose(page, LAST_ON_PAGE)
    own = colour(page, LAST_ON_PAGE)
    for button, line in (
        ("Later", FIRST_ON_NEXT),
        ("Next day", AFTER_MIDNIGHT),
        ("Previous day", FIRST_ON_NEXT),
        ("Earlier", LONG),
    ):
        press(page, button)
        expect_chosen(page, LONG, line)
        assert colour(page, line) == own
    expect(page.locator(f"#l{LAST_ON_PAGE}")).to_be_in_viewport()


def test_any_line_of_a_thread_chooses_it_and_a_page_without_it_passes_the_choice_on(page):
    page.goto(f"{BUSY}?page=2&chosen={LONG}")
    expect_chosen(page, LONG, FIRST_ON_NEXT)
    page.goto(f"{BUSY}?page=2&chosen={SHORT + 1}")
    expect(page.locator(".chosen p:visible")).to_contain_text("Not on this page")
    assert dimmed(page) == []
    press(page, "Earlier")
    expect_chosen(page, SHORT, SHORT)
    page.get_by_text("Show all").click()
    follow(page, "Later")
    expect(page).to_have_url(f"{BUSY}?page=2")


def test_a_dotted_end_leads_to_where_the_thread_goes_on(page):
    page.goto(BUSY)
    page.locator(f"#l{LAST_ON_PAGE} svg").click(position={"x": 20, "y": 20})
    expect_chosen(page, LONG, FIRST_ON_NEXT)
    follow(page, "goes on")
    expect_chosen(page, LONG, AFTER_MIDNIGHT)
    follow(page, "earlier in thread")
    expect_chosen(page, LONG, FIRST_ON_NEXT)


def test_the_contents_and_a_lines_time_choose_its_thread(page):
    page.goto(BUSY)
    for _ in range(2):  # The second time, the address stays the same.
        choose(page, LONG)
        page.locator(".contents").get_by_text("is it lunch?").click()
        expect_chosen(page, SHORT, SHORT)
    choose(page, LAST_ON_PAGE)
    page.locator(f"#l{LAST_ON_PAGE} .at").click()
    expect(page).to_have_url(re.compile(f"#l{LAST_ON_PAGE}$"))
    expect_chosen(page, LONG, LAST_ON_PAGE)


def test_a_long_thread_names_its_days_and_its_page(page):
    page.goto("/t4000")
    expect(page.locator(".date")).to_have_text(["Tuesday 5 March 2024", "Wednesday 6 March 2024"])
    follow(page, "Later")
    expect(page.get_by_role("heading", name="The conversation, continued")).to_be_in_viewport()
    expect(page.get_by_text("Page 2 of 2").first).to_be_in_viewport()
    expect(page.locator(".date")).to_have_text(["Wednesday 6 March 2024"])
    follow(page, "Earlier")
    expect(page.locator("#l4499")).to_be_in_viewport()


def test_after_show_all_an_arrow_key_stays_near(tab):
    page = tab(viewport={"width": 900, "height": 300})
    page.goto(BUSY)
    choose(page, 1250)
    page.get_by_text("Show all").click()
    for key in ("ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
        assert dimmed(page) == []
        expect(page.locator("#l1250")).to_be_in_viewport()


def test_joins_and_quits_are_remembered(page):
    page.goto(f"{BUSY}?page=2")
    choose(page, FIRST_ON_NEXT)
    page.get_by_label("Joins and quits").click()
    expect(page.locator("#l1502")).to_be_visible()
    expect_chosen(page, LONG, FIRST_ON_NEXT)
    page.goto(f"/l{AFTER_MIDNIGHT}")
    expect(page.locator("#l1512")).to_be_visible()
    expect(page.get_by_label("Joins and quits")).to_be_checked()
    page.get_by_label("Joins and quits").click()
    expect(page.locator("#l1512")).to_be_hidden()


def test_the_bar_lies_over_the_log_and_never_over_the_focus(tab):
    page = tab(**WIDE_PHONE)
    page.goto(f"{BUSY}?chosen={LONG}")
    covered = page.get_by_text("Show all").evaluate("""button => {
        const {x, y, width, height} = button.getBoundingClientRect();
        return Array.from({length: 100}, (_, step) => step * 3).filter(top => {
            scrollTo(0, top);
            return document.elementFromPoint(x + width / 2, y + height / 2) != button;
        });
    }""")
    assert covered == []
    page.locator("#l1100 .at").focus()
    bar = page.locator(".chosen").bounding_box()["y"]
    for _ in range(25):
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.getBoundingClientRect().bottom") < bar


def test_lines_keep_their_spaces_their_links_and_their_column(page):
    page.goto("/c/net/odd/2024-03-05")
    assert page.locator("#l2000 .text").inner_text() == "if x:    y  = 1"
    expect(page.locator("#l2001 .text a")).to_have_attribute("href", "https://a.example/x")
    assert len({page.locator(f"#l{line} .text").bounding_box()["x"] for line in (2000, 2001)}) == 1
    page.goto("/t2000")
    assert page.locator("#l2000 .text").inner_text() == "if x:    y  = 1"


# Getting about


def test_only_the_hours_with_lines_are_offered(page):
    page.goto(BUSY)
    hours = page.get_by_role("navigation", name="Hours").get_by_role("link")
    expect(hours).to_have_text(["09", "10", "23"])
    hours.last.click()
    expect(page.locator("#l1504")).to_be_in_viewport()


def test_a_year_has_its_own_threads_and_all_of_its_open_questions(page):
    page.goto("/c/net/years")
    # The 6th has only a notice, and the 7th only a join.
    expect(page.locator(".calendar a")).to_have_text(["5", "6"])
    follow(page, "6 March 2024: 1 message")
    expect(page.get_by_text("the build passed")).to_be_visible()
    page.goto("/c/net/years")
    years = page.get_by_role("navigation", name="Years").get_by_role("link")
    expect(years).to_have_text(["Latest", "2024", "2021"])
    years.last.click()
    expect(page.locator("#open h3").first).to_have_text("old question 44?")
    expect(page.locator("#recent h3")).to_have_text(["old talk"])
    follow(page, "More open questions")
    expect(page.locator("h3")).to_have_text([f"old question {n}?" for n in range(44, 4, -1)])
    follow(page, "Older")
    expect(page.locator("h3")).to_have_text([f"old question {n}?" for n in range(4, -1, -1)])
    expect(page.get_by_role("link", name="Older")).to_have_count(0)


def test_a_hit_opens_at_its_line_with_the_words_marked(page):
    page.goto("/c/net/endless/search?q=zebra")
    page.locator("h3 a").click()
    expect(page.locator("#l4510 mark")).to_be_in_viewport()
    page.goto("/l4510?q=zebra")
    expect(page.locator(".log #l4510 mark")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("address", "tabs", "first"),
    [("/c/net/years", 2, "#recent a"), ("/c/net/years", 3, "#open a"), (BUSY, 3, ".contents a")],
)
def test_the_lists_are_a_few_keys_away(page, address, tabs, first):
    page.goto(address)
    for key in ["Tab"] * tabs + ["Enter", "Tab"]:
        page.keyboard.press(key)
    expect(page.locator(first).first).to_be_focused()


# Saying what is true


def test_a_day_beyond_the_look_back_says_so(page):
    for address in ("/c/net/brief/2024-03-05", "/c/net/brief?year=2024"):
        page.goto(address)
        expect(page.locator("main")).to_contain_text("shows only the last 30 days")
        expect(page.locator("main")).not_to_contain_text("recorded")


def test_a_settled_status_decides_the_answer_and_the_badge(page):
    for address in ("/t2002", "/t2004", "/c/net/odd", "/c/net/odd/2024-03-05"):
        page.goto(address)
        expect(page.get_by_text(re.compile("^(Best answer|answer|A)$"))).to_have_count(0)
    expect(page.locator("#l2006 .status")).to_have_text("solved")
    expect(page.locator(".contents .status")).to_have_text(["open", "solved"])


def test_commands_are_shown_as_commands(page):
    page.goto("/c/net/odd/2024-03-05")
    expect(page.locator(".log .command .text")).to_have_text(
        ["!threads command", "!topics command The bot’s replies are not recorded."]
    )


# Signing in


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def test_signing_in_allows_a_second_try_takes_the_whole_link_and_returns(page, link):
    page.goto(f"{DAY}?chosen=2")
    follow(page, "sign in")
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not the token")
    sign_in(page, link)
    expect_chosen(page, 2, 2)


def test_an_old_link_still_opens_a_public_page(page):
    page.goto(f"{BUSY}?page=2&token=last-weeks-token")
    expect(page).to_have_url(f"{BUSY}?page=2")
    expect(page.locator(f"#l{FIRST_ON_NEXT}")).to_be_visible()


def test_signing_out_ends_copies_of_that_cookie_and_no_other(signed_in, tab):
    page, copy, other = signed_in(), tab(), signed_in()
    copy.context.add_cookies(page.context.cookies())
    assert copy.goto(DAY).status == 200
    press(page, "Sign out")
    expect(page.get_by_role("link", name="sign-in")).to_be_visible()
    assert (copy.goto(DAY).status, other.goto(DAY).status) == (404, 200)


def test_behind_nginx_with_tls_in_a_folder(browser, filled, tmp_path):
    port = free_port()
    base = f"https://127.0.0.1:{port}/irc"
    with (
        serving(filled, settings(public=False, base_url=base)) as link,
        nginx(tmp_path, port, urlsplit(link).port),
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page, fetched = context.new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{base}/l{LAST_ON_PAGE}?token=last-weeks-token")
        sign_in(page, TOKEN)
        choose(page, LAST_ON_PAGE)
        page.get_by_label("Joins and quits").click()
        expect(page.locator("#l1004")).to_be_visible()
        press(page, "Later")
        expect_chosen(page, LONG, FIRST_ON_NEXT)
        follow(page, "goes on")
        expect_chosen(page, LONG, AFTER_MIDNIGHT)
        secure = {(cookie["path"], cookie["secure"]) for cookie in context.cookies()}
        assert secure == {("/irc", True), ("/irc", False)}  # Signed in, and showing joins.
        press(page, "Sign out")
        expect(page.get_by_text("No channel is public")).to_be_visible()
    assert [url for url in fetched if not url.startswith(f"{base}/")] == []
