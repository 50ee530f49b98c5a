import base64

import pytest
from scramp import ScramMechanism

from tests.chat.harness import network
from unbraid.chat.login import Login
from unbraid.chat.sasl import LoginError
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


@pytest.mark.parametrize(("length", "chunks"), [(3, [20]), (290, [400, 1]), (296, [400, 8])])
def test_credentials_go_in_chunks_of_400(length, chunks):
    password = "p" * length
    sent = sent_for(*UP_TO_CREDENTIALS, sasl=SASL | {"password": password})
    parts = [line.removeprefix("AUTHENTICATE ") for line in sent[3:]]
    assert [len(part) for part in parts] == chunks
    assert base64.b64decode("".join(parts).removesuffix("+")) == f"acct\0acct\0{password}".encode()


@pytest.mark.parametrize(
    "lines",
    [
        ["001 bot :a server without CAP"],
        ["CAP * LS :batch"],
        ["CAP * LS :sasl", "CAP * NAK :sasl"],
        ["CAP * LS :sasl", "CAP * ACK :sasl", "904 bot :services are away"],
        ["CAP * LS :sasl=EXTERNAL", "CAP * ACK :sasl"],
        [*UP_TO_CREDENTIALS, "904 bot :wrong password"],
        [*UP_TO_CREDENTIALS, "AUTHENTICATE +"],
        ["CAP * LS :sasl=SCRAM-SHA-256", "CAP * ACK :sasl", "903 bot :with no proof"],
        ["464 bot :Password incorrect"],
    ],
)
def test_it_never_carries_on_unauthenticated(lines):
    with pytest.raises(LoginError):
        sent_for(*lines, sasl=SASL)


@pytest.mark.parametrize(
    ("mechanism", "offer", "then", "tried"),
    [
        ("auto", "sasl", [], ["PLAIN"]),
        ("auto", "sasl=PLAIN,SCRAM-SHA-512", [], ["PLAIN"]),
        ("auto", "sasl=PLAIN,SCRAM-SHA-256", [], ["SCRAM-SHA-256"]),
        ("auto", "sasl=PLAIN,SCRAM-SHA-256", ["904 bot :no"], ["SCRAM-SHA-256", "PLAIN"]),
        ("auto", "sasl", ["908 bot SCRAM-SHA-256 :are", "904 bot :no"], ["PLAIN", "SCRAM-SHA-256"]),
        ("plain", "sasl=PLAIN,SCRAM-SHA-256", [], ["PLAIN"]),
        ("scram-sha-256", "sasl", [], ["SCRAM-SHA-256"]),
    ],
)
def test_the_best_mechanism_on_offer_is_tried_first(mechanism, offer, then, tried):
    lines = [f"CAP * LS :{offer}", "CAP * ACK :sasl", *then]
    sent = sent_for(*lines, sasl=SASL | {"mechanism": mechanism})
    assert sent[2:] == [f"AUTHENTICATE {name}" for name in tried]


def test_a_refusal_names_the_mechanisms_on_offer():
    with pytest.raises(LoginError, match="offers only EXTERNAL"):
        sent_for(
            *UP_TO_CREDENTIALS[:2], "908 bot EXTERNAL :are available", "904 bot :no", sasl=SASL
        )


class ScramServices:
    """The server's side of SCRAM, up to the client's proof."""

    def __init__(self, salt=b"salt" * 4):
        self.sent = []
        self.login = Login(network(sasl=SASL), self.sent.append)
        mechanism = ScramMechanism("SCRAM-SHA-256")
        self.server = mechanism.make_server(lambda _: mechanism.make_auth_info("pw", salt=salt))
        for line in ("CAP * LS :sasl=SCRAM-SHA-256,PLAIN", "CAP * ACK :sasl"):
            self.login.feed(parse(line))
        self.server.set_client_first(self.challenge(""))
        self.server.set_client_final(self.challenge(self.server.get_server_first()))

    def challenge(self, text):
        self.sent.clear()
        encoded = base64.b64encode(text.encode()).decode()
        for start in range(0, len(encoded) + 1, 400):
            self.login.feed(parse(f"AUTHENTICATE {encoded[start : start + 400] or '+'}"))
        [answer] = self.sent
        return base64.b64decode(answer.split()[1].removeprefix("+")).decode()


@pytest.mark.parametrize("salt", [b"salt" * 4, b"long" * 80])
def test_scram_logs_in_without_sending_the_password(salt):
    services = ScramServices(salt)
    assert services.challenge(services.server.get_server_final()) == ""
    services.login.feed(parse("903 bot :ok"))
    assert services.sent == ["AUTHENTICATE +", "CAP END"]


def test_a_server_that_does_not_know_the_password_is_not_believed():
    with pytest.raises(LoginError, match="did not prove"):
        ScramServices().challenge("v=" + base64.b64encode(b"x" * 32).decode())


def test_a_password_may_hold_spaces():
    assert sent_for(password="a b")[1] == "PASS :a b"


def test_other_nicks_are_tried_but_not_for_ever():
    taken = "433 * bot :in use"
    assert sent_for(taken)[-1] == "NICK bot_"
    with pytest.raises(LoginError, match="taken"):
        sent_for(*[taken] * 6)
