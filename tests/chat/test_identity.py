"""Who someone is, and what they may do."""

from tests.chat.harness import Scene

STAMP = "@time=2020-05-01T12:00:00.000Z"


def test_a_person_is_followed_through_nick_changes():
    scene = Scene().enter()
    key = scene.person("ana").key
    scene.feed(":ana!u@h PRIVMSG #c :one", ":ana!u@h NICK ann", ":ann!u@h PRIVMSG #c :two")
    ann = scene.person("ann").snapshot()
    assert ann.key == key
    assert all(map(ann.wrote, scene.lines))
    assert scene.shared_with("ann").members == {"bot", "ann", "bob"}


def test_taking_a_nick_within_the_same_millisecond_takes_none_of_its_lines():
    scene = Scene().enter(tags=STAMP)
    key = scene.person("ana").key
    for line in (":ana!u@h PRIVMSG #c :mine", ":ana!u@h QUIT", ":bob!u@h NICK ana"):
        scene.feed(f"{STAMP} {line}")
    taker = scene.person("ana").snapshot()
    assert taker.key != key
    assert not taker.wrote(scene.lines[0])


def test_tenure_ends_with_the_last_shared_channel():
    scene = Scene("#a", "#c").enter("#a").enter("#c").feed(":ana!u@h PRIVMSG #c :mine")
    mine = scene.lines[0]
    scene.feed(":ana!u@h PART #c")
    assert scene.person("ana").snapshot().wrote(mine)
    scene.feed(":bob!u@h KICK #a bot", ":ana!u@h JOIN #c")
    assert scene.departures == ["#a"]
    assert not scene.person("ana").snapshot().wrote(mine)


def test_a_stranger_has_a_lasting_key_and_no_tenure():
    scene = Scene().enter().feed(":cy!u@h PRIVMSG bot :a", ":cy!u@h PRIVMSG bot :b")
    first, second = (member for member, _ in scene.whispers)
    assert first.key == second.key
    assert first.nick_periods == ()


def test_ranks_follow_the_servers_prefixes_and_modes():
    scene = Scene(support="PREFIX=(qohv)~@%+ CHANMODES=b,k,fl,imnt")
    scene.enter(names="~ana %bob @+cy!u@h")
    assert [scene.shared_with(nick).is_operator for nick in ("ana", "bob", "cy")] == [
        True,
        False,
        True,
    ]
    scene.feed(":ana!u@h MODE #c +fo-lo 5:10 BOB cy")
    assert [scene.shared_with(nick).is_operator for nick in ("bob", "cy")] == [True, False]
    scene.feed(":bob!u@h PART #c", ":bob!u@h JOIN #c")
    assert not scene.shared_with("bob").is_operator


def test_a_seat_knows_when_the_channel_was_last_open():
    scene = Scene().enter().feed(":ana!u@h MODE #c +i", ":ana!u@h PRIVMSG #c :first period")
    scene.feed(":ana!u@h MODE #c -i", ":ana!u@h MODE #c +i", ":ana!u@h PRIVMSG #c :second period")
    scene.feed(":ana!u@h MODE #c +k key")
    first, second = (line.at for line in scene.lines if line.text.endswith("period"))
    assert first < scene.shared_with("bob").last_open < second


def test_accounts_come_from_joins_who_and_notifications():
    scene = Scene(caps="extended-join account-notify").enter()
    scene.feed(
        ":cy!u@h JOIN #c cyril :Cy",
        ":irc.test 354 bot 642 ana anna",
        ":irc.test 354 bot 642 bob 0",
        *(f":{nick}!u@h PRIVMSG #c :hi" for nick in ("cy", "ana", "bob")),
        ":cy!u@h ACCOUNT *",
        ":cy!u@h PRIVMSG #c :hi",
    )
    assert [line.account for line in scene.lines] == ["cyril", "cyril", "anna", None, None]


def test_an_account_is_not_trusted_where_a_logout_would_go_unseen():
    scene = Scene(caps="extended-join").enter()
    scene.feed(":cy!u@h JOIN #c cyril :Cy", ":cy!u@h PRIVMSG #c :hi")
    assert scene.lines[1].account is None


def test_with_account_tags_a_line_without_one_is_from_nobodys_account():
    scene = Scene(caps="account-tag").enter()
    scene.feed("@account=anna;+draft/reply=m1 :ana!u@h PRIVMSG #c :hi", ":ana!u@h PRIVMSG #c :hi")
    assert [(line.account, line.reply_to) for line in scene.lines] == [("anna", "m1"), (None, None)]
