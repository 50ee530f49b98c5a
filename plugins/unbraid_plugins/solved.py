"""`!solved` and `!unsolved`: people's word on a thread's status, which outranks the model's."""

import re

from unbraid.commands import Context, Refusal, Reply, Thread, UsageError, command
from unbraid.commands.wording import answer_of, headline, size, unlit
from unbraid.digest import highlights
from unbraid.model import Line, Status
from unbraid.text.nicks import same_nick

_THREAD = re.compile(r"t?[0-9]+", re.IGNORECASE)


@command("solved", usage="[THREAD] [LINE|NICK]", examples=["solved marla", "solved t41", "solved"])
def solved(ctx: Context, args: str) -> Reply:
    """Marks your question as solved, by that line or person. Channel operators can mark any."""
    words = args.split()
    name = words.pop(0) if words and _THREAD.fullmatch(words[0]) else ""
    if len(words) > 1:
        raise UsageError
    thread = _meant(ctx, name)
    if words and words[0].isdigit():
        answer: int | None = ctx.line(words[0])
    elif words:
        answer = _best_line_of(ctx, thread, words[0].strip("@:,"))
    else:
        # A bare number stands for its thread, and is the answer too if it is one of the replies.
        replies = _replies(ctx, thread) if name.isdigit() else []
        answer = next((line.id for line in replies if line.id == int(name)), None)
    if answer is None:
        return f"Marked: {headline(ctx.corrections.settle(thread.id, Status.SOLVED))}"
    thread = ctx.corrections.solve(thread.id, answer)
    marked = f"Marked: {headline(thread)} "
    return marked + answer_of(thread, ctx.width - size(marked))


@command("unsolved", usage="[THREAD]", examples=["unsolved t41", "unsolved"])
def unsolved(ctx: Context, args: str) -> Reply:
    """Opens your question again, if I took it for answered. Channel operators can open any."""
    return f"Marked: {headline(ctx.corrections.settle(_meant(ctx, args).id, Status.OPEN))}"


def _meant(ctx: Context, args: str) -> Thread:
    """With no name it is the asker's own last question, wherever their thanks were filed."""
    if args:
        return ctx.thread(args)
    if not ctx.is_current:
        raise Refusal(f"I am behind. Ask again, or name the thread: {ctx.spell('solved t41')}")
    spoken_in = dict.fromkeys(entry.tag.thread for entry in ctx.own_entries() if entry.tag)
    threads = ctx.reader.threads_by_id(spoken_in)
    asked = [each for each in threads if each.question and ctx.asker.wrote(each.question)]
    if threads:
        return (asked or threads)[0]
    raise Refusal(f"I see no question of yours. Name the thread, as in {ctx.spell('solved t41')}")


def _replies(ctx: Context, thread: Thread) -> list[Line]:
    lines = [entry.line for entry in ctx.reader.lines_of(thread.id)]
    return lines[lines.index(thread.question or lines[0]) + 1 :]


def _best_line_of(ctx: Context, thread: Thread, nick: str) -> int:
    theirs = [line for line in _replies(ctx, thread) if same_nick(line.nick, nick)]
    if not theirs:
        raise Refusal(f"I see no reply from {unlit(nick)} in {thread.name}.")
    telling = (line for line in (thread.answer, *thread.key) if line and line in theirs)
    return next(telling, highlights(theirs, 1)[0]).id
