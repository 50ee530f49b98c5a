"""Closed periods on a real server."""

from tests.chat.bots import Bot, ask, network


def test_a_newcomer_cannot_search_a_period_from_before_the_bot_was_away(ngircd, tmp_path, person):
    boss = person(ngircd, "boss", "#c")
    boss.do("MODE #c +k sesame")
    keyed = network(ngircd, {"name": "#c", "key": "sesame"})
    with Bot(tmp_path) as bot:
        bot.configure(keyed).start().await_joins()
        boss.say("#c", "the vault code is xylophone")
        bot.await_text("the vault code is xylophone")
        assert "xylophone" in ask(boss, "#c", "!search vault")
    boss.do("MODE #c -k sesame")
    eve = person(ngircd, "eve", "#c")
    boss.do("MODE #c +k sesame")
    with Bot(tmp_path) as bot:
        bot.start().await_joins(2)
        boss.say("#c", "the vault is painted blue")
        reply = ask(eve, "#c", "!search vault")
    assert "blue" in reply
    assert "xylophone" not in reply
