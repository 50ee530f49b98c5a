import base64

import pytest

from tests.chat.harness import network
from unbraid.chat.login import Login, LoginError
from unbraid.chat.wire import parse

SASL = {"account": "acct", "password": "pw"}
UP_TO_CREDENTIALS = ["CAP * LS :sasl", "CAP * ACK :sasl", "AUTHENTICATE +"]


def sent_for(*lines, **settings):
    sent = []
    login = Login(network(**settings), sent.append)
    login.start()
    for line in lines:
        login.feed(parse(line))
    return sent


def test_a_list_of_capabilities_may_span_lines():
    sent = sent_for("CAP * LS * :batch other", "CAP * LS :server-time sasl=PLAIN", sasl=SASL)
    assert sent == ["CAP LS 302", "CAP REQ :batch server-time", "CAP REQ :sasl"]


def test_a_capability_that_appears_later_is_requested():
    assert sent_for("001 bot :hi", "CAP bot NEW :account-tag x")[-1] == "CAP REQ :account-tag"


def test_registration_ends_only_after_the_login():
    assert "CAP END" not in sent_for(*UP_TO_CREDENTIALS, sasl=SASL)
    assert sent_for(*UP_TO_CREDENTIALS, "903 bot :ok", sasl=SASL)[-1] == "CAP END"


@pytest.mark.parametrize(("length", "chunks"), [(3, [12]), (294, [400, 1]), (300, [400, 8])])
def test_credentials_go_in_chunks_of_400(length, chunks):
    password = "p" * length
    sent = sent_for(*UP_TO_CREDENTIALS, sasl=SASL | {"password": password})
    parts = [line.removeprefix("AUTHENTICATE ") for line in sent[3:]]
    assert [len(part) for part in parts] == chunks
    assert base64.b64decode("".join(parts).removesuffix("+")) == f"\0acct\0{password}".encode()


@pytest.mark.parametrize(
    ("lines", "passing"),
    [
        (["001 bot :a server without CAP"], True),
        (["CAP * LS :batch"], True),
        (["CAP * LS :sasl", "CAP * NAK :sasl"], True),
        (["CAP * LS :sasl", "CAP * ACK :sasl", "904 bot :services are away"], True),
        ([*UP_TO_CREDENTIALS, "904 bot :wrong password"], False),
        (["464 bot :Password incorrect"], False),
    ],
)
def test_it_never_carries_on_unauthenticated(lines, passing):
    with pytest.raises(LoginError) as refusal:
        sent_for(*lines, sasl=SASL)
    assert refusal.value.passing is passing


def test_a_password_may_hold_spaces():
    assert sent_for(password="a b")[1] == "PASS :a b"


def test_other_nicks_are_tried_but_not_for_ever():
    taken = "433 * bot :in use"
    assert sent_for(taken)[-1] == "NICK bot_"
    with pytest.raises(LoginError, match="taken"):
        sent_for(*[taken] * 6)
