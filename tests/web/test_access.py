import time

import pytest

from tests.web.site import DAY, HOME, NINE, OPERATOR, TOKEN, Page, Script, visit
from unbraid.config import Settings
from unbraid.model import Status
from unbraid.web import create_app

PAGES = [
    HOME,
    DAY,
    f"{HOME}/search?q=database",
    f"{HOME}/faq",
    "/t1",
    "/t4",
    "/l1",
    "/s1",
    f"{DAY}?page=x",
]
PAGES += [f"{HOME}/{page}" for page in ("week", "week/2024-W10", "feed.atom", "questions.atom")]
PAGES += [f"{HOME}/meetings", "/m1"]
PAGES += [f"{HOME}/threads", "/l1/next", "/t4?q=journal", f"{DAY}?chosen=100"]


def marked(**channel):
    channels = [{"name": "#Larkspur", "public": True, **channel}]
    return {"networks": [{"name": "net", "server": "irc.example", "channels": channels}]}


def answers(client, **headers):
    """All that a visitor can observe."""
    pages = ["/", *PAGES, *(f"{page}{'&' if '?' in page else '?'}format=json" for page in PAGES)]
    responses = (client.get(page, headers=headers) for page in [*pages, "/?format=json"])
    return [(each.status_code, list(each.headers), each.text) for each in responses]


def test_a_private_channel_is_like_one_that_does_not_exist(shared_archive, empty):
    assert answers(visit(shared_archive, public=False)) == answers(visit(empty, public=False))


def test_a_channel_that_was_always_closed_is_too(empty):
    before = answers(visit(empty))
    with Script(empty, closed=True) as chat:
        chat.say("quill", "the database password", topic="database")
    assert answers(visit(empty)) == before
    assert "the database password" in visit(empty).get(DAY, headers=OPERATOR).text


def test_marking_one_channel_public_shows_only_that_one(archive):
    with Script(archive, "#staff", first=100) as chat:
        chat.say("marla", "a secret")
    client = visit(archive, public=False, **marked())
    assert [each["channel"] for each in client.get("/?format=json").json["channels"]] == [
        "#larkspur"
    ]
    assert client.get(DAY).status_code == 200
    assert client.get("/t100").status_code == client.get("/c/net/staff").status_code == 404
    assert "#staff private" in Page(client.get("/", headers=OPERATOR)).text


def test_a_closed_period_leaves_no_trace_in_public(archive):
    before = answers(visit(archive))
    for first, at in (100, NINE - 3600), (200, NINE + 86_400):
        with Script(archive, first=first, at=at, closed=True) as chat:
            asked = chat.say("marla", "is the secret database locked?", topic="secret")
            chat.settle(asked, Status.SOLVED, chat.say("ines", "upgrade the secret", asked))
    client = visit(archive)
    assert answers(client) == before
    assert {client.get(link).status_code for link in ("/t100", "/l101", "/s200")} == {404}
    assert "secret" in client.get(DAY, headers=OPERATOR).text


@pytest.mark.parametrize("limit", ["lookback_days", "retention_days"])
def test_the_public_sees_back_only_so_far(archive, limit):
    with Script(archive, first=100, at=time.time() - 2 * 86_400 - 600, step=1200) as chat:
        old = chat.say("marla", "an old database secret", topic="old secret")
        chat.say("ines", "a recent reply", old)
        chat.say("ines", "a recent database remark")
    client = visit(archive, public=False, **marked(**{limit: 2}))
    assert {client.get(link).status_code for link in ("/t1", "/l1", "/s1", "/l100")} == {404}
    assert "a recent reply" in client.get("/t101", follow_redirects=True).text
    for page in (DAY, HOME, f"{HOME}/search?q=database", "/l101", "/t102", "/s102"):
        text = client.get(page, follow_redirects=True).text
        assert "secret" not in text
        assert "locked" not in text
    assert "locked" in client.get(DAY, headers=OPERATOR).text


def test_the_link_signs_in_and_leaves_the_token_nowhere(shared_archive):
    client = visit(shared_archive, public=False)
    response = client.get(f"{HOME}/search?q=nginx&token={TOKEN}")
    assert (response.status_code, response.location) == (303, f"{HOME}/search?q=nginx")
    cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Lax" in cookie
    for each in (response, client.get(response.location)):
        assert TOKEN not in f"{each.headers}{each.text}"
        assert each.headers["Cache-Control"] == "no-store"
        assert each.headers["Referrer-Policy"] == "no-referrer"
    assert client.get(DAY).status_code == 200
    client.post("/sign-out")
    assert client.get(DAY).status_code == 404


def test_the_form_signs_in_with_a_secure_cookie_where_there_is_tls(shared_archive):
    client = visit(shared_archive, public=False, web={"base_url": "https://logs.example"})

    def cookie(host):
        response = client.post("/sign-in", data={"token": TOKEN}, headers={"Host": host})
        return response.headers["Set-Cookie"]

    assert "Secure" in cookie("logs.example")
    assert "Secure" not in cookie("localhost")


@pytest.mark.parametrize("wrong", ["", "x", TOKEN[:-1], f"{TOKEN}x", "é"])
def test_a_wrong_token_opens_nothing(shared_archive, wrong):
    client = visit(shared_archive, public=False)
    assert client.get("/", query_string={"token": wrong}).status_code == 403
    assert client.post("/sign-in", data={"token": wrong}).status_code == 403
    client.set_cookie("unbraid-80", wrong)
    assert client.get(DAY, headers={"Authorization": f"Bearer {wrong}"}).status_code == 404


@pytest.mark.parametrize(
    "page",
    ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"],
)
def test_signing_in_leads_only_to_a_page_of_the_archive(shared_archive, page):
    client = visit(shared_archive)
    response = client.post("/sign-in", query_string={"next": page}, data={"token": TOKEN})
    assert response.location == "/"


def test_a_refused_link_leaves_its_token_out_of_the_form(shared_archive):
    response = visit(shared_archive, public=False).get("/t1?token=last-weeks-token")
    assert Page(response).values("action") == ["/sign-in?next=/t1"]


def test_a_token_may_hold_any_sign(shared_archive):
    token = 'sixteen=signs, "or" more'
    client = create_app(shared_archive, Settings(), token).test_client()
    assert client.get(DAY, headers={"Authorization": f"Bearer {token}"}).status_code == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:8642", "127.0.0.1", "[::1]:80", "logs.example")),
        ("also.example:443", 200),
        *((host, 400) for host in ("other.example", "localhost.other.example", "[::2]", "a b")),
        ("sub.logs.example", 400),
    ],
)
def test_only_given_host_names_are_answered(shared_archive, host, status):
    web = {"base_url": "https://Logs.example/irc", "allowed_hosts": ["Also.example"]}
    client = visit(shared_archive, web=web)
    for page in (DAY, "/static/site.css"):
        with client.get(page, headers={"Host": host, **OPERATOR}) as response:
            assert response.status_code == status


def test_nothing_can_be_written(shared_archive):
    client = visit(shared_archive)
    assert {client.open("/t1", method=m).status_code for m in ("POST", "PUT", "DELETE")} == {405}
