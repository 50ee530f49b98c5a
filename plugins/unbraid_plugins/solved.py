"""`!solved` and `!unsolved`: people's word on a thread's status, which outranks the model's."""

from unbraid.archive import Thread
from unbraid.commands import Context, Refusal, Reply, command
from unbraid.commands.wording import headline
from unbraid.model import Status

_RECENT_THREADS = 20


@command("solved", usage="[THREAD]", examples=["solved t41", "solved"])
def solved(ctx: Context, args: str) -> Reply:
    """Marks your question as solved, so that others find it. Channel operators can mark any."""
    return f"Marked: {headline(ctx.corrections.settle(_meant(ctx, args).id, Status.SOLVED))}"


@command("unsolved", usage="[THREAD]", examples=["unsolved t41", "unsolved"])
def unsolved(ctx: Context, args: str) -> Reply:
    """Opens your question again, if I took it for answered. Channel operators can open any."""
    return f"Marked: {headline(ctx.corrections.settle(_meant(ctx, args).id, Status.OPEN))}"


def _meant(ctx: Context, args: str) -> Thread:
    """With no name it is the asker's own last question, wherever their thanks were filed."""
    if args:
        return ctx.thread(args)
    for thread in ctx.reader.threads(nick=ctx.asker.nick, limit=_RECENT_THREADS):
        if thread.question and ctx.asker.wrote(thread.question):
            return thread
    if thread_in := ctx.own_thread():
        return thread_in
    raise Refusal(f"I see no question of yours. Name the thread, as in {ctx.spell('solved t41')}")
