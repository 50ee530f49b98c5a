"""`!solved` and `!unsolved`: people's word on a thread's status, which outranks the model's."""

from unbraid.commands import Context, Refusal, Reply, Thread, command
from unbraid.commands.wording import headline
from unbraid.model import Status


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
    if not ctx.is_current:
        raise Refusal(f"I am behind. Ask again, or name the thread: {ctx.spell('solved t41')}")
    spoken_in = dict.fromkeys(entry.tag.thread for entry in ctx.own_entries() if entry.tag)
    threads = ctx.reader.threads_by_id(spoken_in)
    asked = [each for each in threads if each.question and ctx.asker.wrote(each.question)]
    if threads:
        return (asked or threads)[0]
    raise Refusal(f"I see no question of yours. Name the thread, as in {ctx.spell('solved t41')}")
