"""The pages in Chromium and Firefox: what they show, and that they are safe and legible."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import PHONE, dimmed, press_access_key
from tests.web.site import DAY, HOME, Script, morning
from unbraid.archive import Archive
from unbraid.config import Settings, Web
from unbraid.model import Kind, Status
from unbraid.web import serving
from unbraid.web.parameters import PAGE_LINES

HOSTILE = [
    "<script>document.title = 'ran'</script>",
    "<img src=x onerror=\"document.title = 'ran'\"></bdi></label></li><h1>big",
    "javascript:document.title='ran' https://a.example/\"onfocus=\"x {{ 7 * 7 }}",
    "\u202etxet desrever \u2067 \x1b[31m",
    "שלום עולם",
    "wide" * 100,
]
HOSTILE_DAY = "/c/net/hostile/2024-03-05"
PAGES = [
    "/",
    HOME,
    DAY,
    "/t1",
    "/t10",
    "/t11",
    f"{HOME}/search?q=database",
    f"{HOME}/faq",
    "/sign-in",
]
PAGES += [f"{HOME}/threads", f"{HOME}/meetings", f"{HOME}/week/2024-W10"]
HOSTILE_PAGES = [HOSTILE_DAY, "/c/net/hostile", "/t100", "/c/net/hostile/search?q=title+<script>"]
HOSTILE_PAGES += ["/c/net/hostile/week/2024-W10"]

FAINTEST = """() => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = colours => {
    for (const colour of colours) { pixel.fillStyle = colour; pixel.fillRect(0, 0, 1, 1); }
    const linear = value => ((value / 255 + .055) / 1.055) ** 2.4;
    const [r, g, b] = Array.from(pixel.getImageData(0, 0, 1, 1).data, linear);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  return [...document.querySelectorAll("body *")]
    .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.data?.trim()))
    .map(e => [luminance(behind(e)) / luminance([getComputedStyle(e).color]), e.outerHTML])
    .map(([ratio, html]) => [Math.max(ratio, 1 / ratio), html])
    .sort((one, other) => one[0] - other[0])[0];
}"""


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    with Archive.open(tmp_path_factory.mktemp("web") / "archive.db", create=True) as archive:
        morning(archive)
        with Script(archive, "#hostile", first=100) as chat:
            for text in HOSTILE:
                chat.say(text[:30], text, 100 if chat.entries else None, topic=text)
            chat.say("\u202eop", HOSTILE[1], kind=Kind.KICK, target=HOSTILE[0])
            chat.settle(100, Status.OPEN, 101)
            chat.digests[100]["worth"] = 2
            for thread in [None] * 12 + list(range(chat.next, chat.next + 12)):
                chat.say("crowd", "so many lanes", thread)
            # A report leaves out what makes no sense alone.
            asked = chat.say(HOSTILE[0], "why does the importer fail on <img src=x> in a name?")
            answer = chat.say("marla", "upgrade the importer, which drops <script> tags", asked)
            chat.settle(asked, Status.SOLVED, answer)
            chat.digests[asked]["worth"] = 2
        with archive.writing() as store:
            store.channel(chat.name).threads.retitle(asked, HOSTILE[0])
        with Script(archive, "#main", first=500) as chat:
            asked = chat.say("quill", "why is the database locked after the upgrade?")
            chat.settle(asked, Status.SOLVED, chat.say("marla", "set journal_mode=delete", asked))
            chat.digests[asked] |= {"worth": 2, "title": "locked database"}
        with Script(archive, "#long", first=1000, step=10) as chat:
            for number in range(2 * PAGE_LINES):
                chat.say("pim", "and so on " * (number % 30 + 1))
        with serving(archive, Settings(web=Web(port=0))) as link:
            yield link


def test_without_javascript_a_reader_gets_from_the_front_page_to_a_thread(signed_in):
    page = signed_in(java_script_enabled=False)
    assert "token" not in page.url
    page.get_by_role("link", name="#larkspur").click()
    page.get_by_role("link", name="Tuesday 5 March 2024: 13 messages").click()
    expect(page.get_by_text("Ping timeout")).to_be_hidden()
    page.get_by_label("Joins and quits").click()
    expect(page.get_by_text("Ping timeout")).to_be_visible()

    page.get_by_text("raise client_max_body_size").click()
    expect(page.locator("#l1 label")).not_to_have_css("opacity", "1")
    expect(page.locator("#l2 label")).to_have_css("opacity", "1")
    page.get_by_role("link", name="alone").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("nginx")

    page.get_by_role("link", name="See it in its day").click()
    expect(page.locator("#l1 label")).not_to_have_css("opacity", "1")
    page.get_by_text("Show all").click()
    expect(page.locator("#l1 label")).to_have_css("opacity", "1")

    page.get_by_role("searchbox").fill("uploads")
    page.keyboard.press("Enter")
    expect(page.locator(".quote mark")).to_have_text("uploads")


def test_the_keyboard_walks_the_lines_and_opens_a_thread(signed_in):
    page = signed_in()
    page.goto(DAY)
    page.locator("#l1 .at").focus()
    for key in ("Tab", "Space", "Enter"):
        page.keyboard.press(key)
    assert dimmed(page)[:3] == ["l2", "l5", "l10"]
    expect(page.locator("#l1")).to_have_css("outline-style", "solid")
    press_access_key(page, "a")
    assert dimmed(page) == []
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("/t2")


def test_choosing_tells_apart_all_the_threads_that_a_page_can_hold(signed_in):
    page = signed_in()
    for line in (1000, 1000 + PAGE_LINES - 1):
        page.goto(f"/c/net/long/2024-03-05?chosen={line}")
        lit = page.locator(".chosen p").evaluate_all(
            "cards => cards.filter(card => card.checkVisibility()).map(card => card.textContent)"
        )
        assert len(lit) == 1
        assert f"t{line}" in lit[0]


def test_a_permanent_link_lands_on_its_line(signed_in):
    page = signed_in(**PHONE)
    page.goto("/l1800")
    expect(page.locator("#l1800")).to_be_in_viewport(ratio=1)
    page.goto("/l6")
    expect(page.get_by_text("Ping timeout")).to_be_in_viewport()


def test_the_braid_is_unbroken_and_joins_each_threads_lines(signed_in):
    page = signed_in(**PHONE)
    page.goto(f"{DAY}#l1")
    slices = [page.locator(f"#l{line} svg").bounding_box() for line in (1, 2, 4, 5)]
    ends = [box["y"] + box["height"] for box in slices[:-1]]
    assert ends == pytest.approx([box["y"] for box in slices[1:]])
    one, two, four, five = (page.locator(f"#l{n} circle").get_attribute("cx") for n in (1, 2, 4, 5))
    assert one == four != two == five


def test_hostile_chat_is_only_text(signed_in):
    page = signed_in(bypass_csp=True)  # It must hold even without the policy.
    for address in HOSTILE_PAGES:
        page.goto(address)
        assert page.title() != "ran"
        expect(page.locator("script, main img, [onerror], [onfocus], a[href^=java]")).to_have_count(
            0
        )
        expect(page.locator("h1")).to_have_count(1)
        assert HOSTILE[0] in page.text_content("main")
        assert not {"\u202e", "\u2067", "\x1b"} & set(page.content())
    page.goto(HOSTILE_DAY)
    nick, text = (page.locator(f"#l104 {part}").bounding_box() for part in (".nick", ".text"))
    assert nick["x"] < text["x"]


def test_the_policy_would_stop_a_script_that_got_in(browser, link):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link)
        page.evaluate("""() => document.body.append(
            Object.assign(document.createElement("script"), {text: "document.title = 'ran'"}))""")
        assert page.title() != "ran"


def test_no_page_is_wider_than_a_small_phone(signed_in):
    page = signed_in(**PHONE)
    for address in PAGES + HOSTILE_PAGES:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address
    page.goto(HOSTILE_DAY)
    usable = page.evaluate("document.documentElement.clientWidth")  # Firefox shows a scroll bar.
    assert usable - page.locator("#l100 .text").bounding_box()["width"] < 130


def test_a_phone_hides_no_link_to_a_report_and_no_main_items_question(signed_in):
    page = signed_in(**PHONE)
    page.goto(HOME)
    for link in page.get_by_role("navigation", name="Reports").get_by_role("link").all():
        assert link.evaluate("link => link.getBoundingClientRect().right") <= 320
    page.goto("/c/net/main/2024-03-05")
    expect(page.locator(".main-items .lead", has_text="asked:")).to_be_visible()


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # Only it can be made dark.
@pytest.mark.parametrize(("scheme", "paper"), [("light", "255, 255, 255"), ("dark", "18, 22, 28")])
def test_all_text_has_enough_contrast(signed_in, scheme, paper):
    page = signed_in(color_scheme=scheme)
    expect(page.locator("body")).to_have_css("background-color", f"rgb({paper})")
    for address in [*PAGES, HOSTILE_DAY]:
        page.goto(address)
        contrast, element = page.evaluate(FAINTEST)
        assert contrast >= 4.5, element
