"""Opting out, being forgotten, and being told."""

import pytest

from tests.commands.talk import LOCKED, UPLOADS, count, play, texts
from unbraid.commands.own_lines import CONFIRM_WITHIN
from unbraid.commands.public_lock import declared_public, is_served_publicly
from unbraid.testing.sandbox import NETWORK


def is_logged(bot, nick):
    bot.say(nick, text := f"a line at {bot.now}")
    return text in texts(bot)


def on_disk(bot):
    folder = bot.archive.path.parent
    return b"".join(path.read_bytes() for path in folder.glob("archive.db*") if path.is_file())


def test_opting_out_and_in(bot):
    assert is_logged(bot, "ana")
    assert "log nothing" in bot.ask("ana", "!optout")
    assert not is_logged(bot, "ana")
    assert is_logged(bot, "bo")
    assert "again" in bot.ask("ana", "!optin")
    assert is_logged(bot, "ana")


def test_opting_out_holds_from_the_moment_that_it_was_said(bot):
    bot.say("ana", "said before")
    bot.now += 1
    request = bot.request("ana", "optout", None)
    bot.say("ana", "said while the bot was busy")
    bot.send(request)
    assert texts(bot) == ["said before"]


def test_an_opt_out_follows_a_change_of_nick_until_it_is_lifted(bot):
    bot.say("ana", "!optout")
    bot.rename("ana", "ana2")
    assert not is_logged(bot, "ana2")
    bot.say("ana2", "!optin")
    bot.rename("ana2", "ana3")
    assert is_logged(bot, "ana3")


def test_the_same_person_can_opt_in_under_a_new_nick(bot):
    bot.say("ana", "!optout")
    bot.rename("ana", "ana2")
    bot.say("ana2", "!optin")
    bot.rename("ana2", "ana")
    assert is_logged(bot, "ana")


@pytest.mark.parametrize("owner", [None, "ana"])
@pytest.mark.parametrize("taker", [None, "eve"])
def test_taking_a_nick_does_not_opt_its_owner_in(bot, owner, taker):
    bot.join("ana", account=owner)
    bot.say("ana", "!optout")
    bot.part("ana")
    bot.join("ana", account=taker)
    bot.say("ana", "!optout")
    assert "operator" in bot.ask("ana", "!optin")
    bot.part("ana")
    assert not is_logged(bot, "ana")


def test_opting_out_first_under_anothers_nick_gives_no_hold_on_it(bot):
    bot.say("ana", "!optout")
    bot.rename("ana", "eve")
    bot.say("ana", "!optout")
    bot.say("eve", "!optin")
    assert not is_logged(bot, "ana")


def test_an_account_opts_in_after_leaving(bot):
    bot.join("ana", account="ana")
    bot.say("ana", "!optout")
    bot.part("ana")
    bot.join("ana_", account="ana")
    assert not is_logged(bot, "ana_")
    bot.say("ana_", "!optin")
    assert is_logged(bot, "ana_")


def test_forgetme_needs_a_confirmation_and_then_leaves_no_byte(sandbox):
    bot = sandbox(count)
    play(bot, LOCKED)
    bot.say("quill", "!search zanzibar")
    bot.say("marla", "!count 9")
    assert "To go ahead" in bot.ask("quill", "!forgetme confirm")
    assert b"upgraded" in on_disk(bot)
    assert bot.ask("quill", "!forgetme confirm").startswith("Erased 5 lines. For")
    assert texts(bot) == [LOCKED[1][1], "!count 9"]
    assert not [word for word in (b"upgrad", b"zanzibar") if word in on_disk(bot)]
    assert bot.ask("marla", "!more") == "There is no more."


def test_a_confirmation_expires_and_is_not_anothers_to_give(bot):
    play(bot, LOCKED)
    bot.say("quill", "!forgetme")
    bot.rename("quill", "quill2")
    bot.say("quill", "!forgetme confirm")
    bot.now += CONFIRM_WITHIN
    bot.say("quill2", "!forgetme confirm")
    assert LOCKED[0][1] in texts(bot)


def test_taking_a_nick_erases_nothing_of_its_owners(sandbox):
    bot = sandbox(settings={"operator": "ada"})
    play(bot, LOCKED)
    bot.part("quill")
    assert "ask my operator (ada)" in bot.whisper("quill", "forgetme")
    bot.whisper("quill", "forgetme confirm")
    bot.say("quill", "!forgetme")
    assert "ask my operator (ada)" in bot.ask("quill", "!forgetme confirm")
    assert texts(bot)[:3] == [text for _, text in LOCKED]


@pytest.mark.parametrize("account", [None, "docs"])
def test_taking_a_nick_erases_no_line_that_only_begins_with_it(bot, account):
    others = ["[docs] please review", "(docs) are stale", "<docs> is the tag to use"]
    bot.join("docs", account=account)
    bot.say("docs", "my own line")
    for text in others:
        bot.say("ana", text)
    bot.whisper("docs", "forgetme")
    assert bot.whisper("docs", "forgetme confirm").startswith("Erased")
    assert texts(bot) == others


def test_an_account_is_forgotten_under_every_nick_and_in_every_channel(sandbox):
    bot = sandbox(channels=["#a", "#b"])
    for nick, channel in (("ana", "#a"), ("ana_", "#b")):
        bot.join(nick, channel, account="ana")
        bot.say(nick, "something regretted", channel)
        bot.part(nick, channel)
    bot.join("ana__", account="ana")
    bot.whisper("ana__", "forgetme")
    bot.whisper("ana__", "forgetme confirm")
    assert texts(bot, "#a") == texts(bot, "#b") == []


def test_the_bot_says_that_it_logs_for_how_long_and_who_runs_it(sandbox):
    bot = sandbox(retention_days=90, settings={"operator": "ada@example.org"})
    outside = [bot.host.disclosure(NETWORK), bot.whisper("eve", "status")]
    for text in (*outside, bot.ask("ana", "!status")):
        assert all(word in text for word in ("bot", "log", "for 90 days", "ada@example.org"))
    assert "#test" not in "".join(outside)
    assert "threads" in bot.whisper("eve", "help")


def test_status_says_when_the_log_is_public(sandbox):
    assert "for anyone" in sandbox(public=True).ask("ana", "!status")


def test_the_bot_says_so_while_any_server_shows_every_channel(sandbox):
    bot = sandbox(greet=True)
    killed = bot.archive.path.with_name(f"{bot.archive.path.name}-public-0.lock")
    killed.touch()
    with declared_public(bot.archive.path):
        assert "for anyone" in bot.join("ana")[0].text
        assert "for anyone" in bot.ask("ana", "!status")
    assert "for its members" in bot.ask("bo", "!status")
    assert not killed.exists()


def test_servers_with_one_process_id_as_in_containers_each_have_a_lock(tmp_path):
    archive = tmp_path / "chat.db"
    with declared_public(archive):
        with declared_public(archive):
            assert is_served_publicly(archive)
        assert is_served_publicly(archive)
    assert not list(tmp_path.iterdir())


def test_an_operators_own_files_are_not_taken_for_locks(tmp_path):
    (tmp_path / "chat-public-pages").mkdir()
    (export := tmp_path / "chat-public-2024.jsonl").write_text("kept")
    assert not is_served_publicly(tmp_path / "chat")
    assert export.read_text() == "kept"


def test_a_newcomer_is_told_once(sandbox):
    bot = sandbox(greet=True)
    (notice,) = bot.join("ana", account="ana")
    assert notice.private
    assert "I log #test" in notice.text
    bot.part("ana")
    assert bot.join("ana") == bot.join("ana_", account="ana") == []
    assert bot.join("bo") != []


def test_someone_who_opted_out_is_not_a_newcomer_each_time(sandbox):
    bot = sandbox(greet=True)
    bot.whisper("ana", "optout")
    assert bot.join("ana") == []


@pytest.mark.parametrize("on", [True, False])
def test_a_hint_is_private_rare_and_off_by_default(sandbox, on):
    bot = sandbox(**{"hint_similar": True} if on else {})
    thread = play(bot, LOCKED)
    bot.say("quill", f"!solved {thread}")
    bot.closed.add("#test")  # so that no tagger can take the next lines for replies
    assert bot.say(*UPLOADS[0]) == []
    bot.now += 7200
    question = "why does the importer say that the database is locked?"
    hints = bot.say("pim", question)
    assert [hint.private and "journal_mode" in hint.text for hint in hints] == [True] * on
    if on:
        assert bot.host.hint(bot.request("pim", question, "#test")) == []
