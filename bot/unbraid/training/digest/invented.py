"""Invented lines, which teach the plain cases that the logs have few of."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from unbraid.digest.titles import title_of
from unbraid.model import Line, Status
from unbraid.training.digest.examples import Example, Turn
from unbraid.training.digest.invented_news import news, rows

# How many threads of each kind there are for each real one.
_FROM_A_FEED = 0.04
_RHETORICAL_SHARE = 0.015
_NEWS_SHARE = 0.03
_LONGEST_VARIED = 20


_CONFIRMS = rows(
    """that worked | it works now | works | that did it | that did the trick | fixed | solved it |
    that solved the problem | it's working again | worked like a charm | that was it |
    yep, all good now | sorted | that fixes it | the error is gone | it starts fine now |
    no more errors | that was the problem, it runs now | exactly what I needed | problem solved |
    it's fixed now | that helped, it's back up | success | no longer crashes | it worked |
    it doesn't happen anymore | the second command worked | that one works as well | it loads now"""
)
_SELF_SOLVES = rows(
    """never mind, fixed it | nvm, found it | figured it out | solved it myself, it was a typo |
    got it working, I had the wrong path | ignore me, it works now | sorted it, my mistake |
    ah, a restart fixed it | found the cause, an old setting. works now |
    I found a tool that does it"""
)
_DEFERS = rows(
    """I'll try that | will try | I'll give it a go | let me check | trying it now |
    I'll have a look tomorrow | will do | hope that works | I'll see if that fixes it |
    I'll let you know if it worked | going to test it tonight | I'll read up on it |
    let me see whether it works | would that fix it? | are you sure that works? | one moment"""
)
_DENIES = rows(
    """that didn't work | it still fails | no luck | same error | that didn't fix it | not fixed |
    it's still not working | didn't help | I already tried that | no change | it doesn't work |
    still the same | nope, it isn't solved | that made it worse | it's broken all the same |
    it only worked once | it worked yesterday, not now | still crashes | nothing has worked |
    none of that worked | it hasn't helped | no, it never worked | I wish it worked | not sorted"""
)
_RETRACTS = rows(
    """spoke too soon, it's back | no wait, it still fails | ugh, broken again | same error again |
    actually it's not fixed | hm, it stopped working again | scratch that, it didn't work |
    oh no, there it is again | argh, still the same | damn, it's still failing | no, still broken"""
)
_CLARIFIES = rows(
    """which version? | what version are you on? | what's the exact error? | what do you mean? |
    can you paste the log? | what does the log say? | what have you tried so far? | which OS? |
    could you show us your config? | when did it start? | how did you install it? | no idea, sorry |
    same here | I have that problem too | good question | I'd like to know that as well |
    lol | heh | haha | ouch | weird | hmm, odd | that sucks | :( | good luck with that"""
)
_COMMENTS = rows(
    """works for me | that worked for me once | it works fine here | that should fix it |
    good to know, thanks | did that work? | is it fixed now? | let us know if it worked | +1"""
)
_RHETORICAL = rows(
    """why would anyone do that? | who needs sleep anyway? | isn't that great? | how cool is that? |
    what could possibly go wrong? | who knew? | why is it always monday? | what was I thinking? |
    is it friday yet? | how hard can it be? | why do I even bother? | who writes code like this? |
    can you believe it? | where did the day go? | why can't we have nice things? | seriously? |
    what kind of person designs an api like that? | don't you just love computers? |
    why does everything have to be so hard? | who would have thought? | am I the only one awake?"""
)
_THANKS = rows("thanks | thank you | thx | cheers | ok thanks | great, thanks | ah | ok")
_EVENTS = rows(
    """opened issue | closed issue | reopened bug | commented on | merged pull request | pushed to |
    new | new ticket | new patch | new review | new post | updated | modified | resolved | edited |
    change merged | build failed | build passed | alert | critical | recovery | released"""
)
_FEED_DETAILS = {"project": "orbit", "nick": "marla", "number": 4127, "url": "https://example.org"}
_FEED_FORMS = rows(
    """[{project}] {nick} {event} #{number}: {title} {url} | ({event}) {title} - {url} {nick} |
    {event}: {nick}; "{title}" [{project}] (main) - {url} | [{event}] {title} ({nick}) <{url}> |
    {project}: {nick} {event} {number}: {title} - {url} | {event} #{number} by {nick}: {title} |
    ({event}) {title} - {url} minor; {project}: {event}; ({nick}) | ^ {title} - {project} |
    [{project}] {title} - {url} | Title: {title} (at {project}.org)"""
)


def invented_examples(
    examples: Sequence[Example], varied: float, random: Random
) -> Iterator[Example]:
    """Threads with invented lines. `varied` is the share of these real ones that get some."""
    yield from _variations(some(examples, varied, random), random)
    yield from _announcements(some(examples, _FROM_A_FEED, random), random)
    yield from news(some(examples, _NEWS_SHARE, random), random)
    yield from _rhetorical_questions(round(_RHETORICAL_SHARE * len(examples)), random)


def some(examples: Sequence[Example], share: float, random: Random) -> list[Example]:
    return random.sample(examples, round(share * len(examples)))


def _announcements(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """A feed's reports on each example's subject, which ask nothing of the channel."""
    for example in examples:
        form, feed = random.choice(_FEED_FORMS), random.choice(["feed", "tracker", "newsbot"])
        title = title_of(example.turns[0].line.text)
        turns = []
        for number in range(1, random.choice([2, 2, 3, 6])):
            text = form.format(event=random.choice(_EVENTS), title=title, **_FEED_DETAILS)
            turns.append(Turn(Line(number, 0, feed, text), number - 1 or None))
        yield Example(turns, Status.CHAT)


def _rhetorical_questions(count: int, random: Random) -> Iterator[Example]:
    """Questions that want no answer."""
    for _ in range(count):
        text = random.choice(["", "", "ugh, ", "heh, ", "so "]) + random.choice(_RHETORICAL)
        yield Example([Turn(Line(1, 0, "marla", text), None)], Status.CHAT, worth=0)


def _variations(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Each example that asks something, with one invented turn of events."""
    examples = [example for example in examples if len(example.turns) <= _LONGEST_VARIED]
    advice = [_answer(example).line.text for example in examples if _was_helped(example)]
    for example in examples:
        if example.status is Status.OPEN and len(example.turns) == 1:
            yield _after_asking(Example(example.turns, Status.OPEN, example.question), random)
        elif _was_helped(example):
            yield _after_advice(example, random.choice(advice), random)


def _was_helped(example: Example) -> bool:
    others = {turn.line.id for turn in example.turns if turn.line.nick != _asker(example)}
    return bool(example.question and example.answer) and example.answer[0] in others


def _asker(example: Example) -> str:
    return example.turns[0].line.nick


def _answer(example: Example) -> Turn:
    return next(turn for turn in example.turns if turn.line.id == example.answer[0])


def _after_asking(example: Example, random: Random) -> Example:
    if random.random() < 0.8:
        return _then(example, "helper", random.choice(_CLARIFIES), random)
    solved = _then(example, _asker(example), random.choice(_SELF_SOLVES), random)
    return replace(solved, status=Status.SOLVED, answer=(solved.turns[-1].line.id,))


def _after_advice(example: Example, other_advice: str, random: Random) -> Example:
    asker, answer = _asker(example), _answer(example)
    until_answer = example.turns[: example.turns.index(answer) + 1]
    answered = Example(until_answer, Status.ANSWERED, example.question, (answer.line.id,))

    def told(before: Example, lines: Sequence[str], status: Status) -> Example:
        text = _politely(random.choice(lines), lines is _DENIES, random)
        return replace(_then(before, asker, text, random), status=status)

    match random.choice(["confirm", "defer", "deny", "retract", "comment", "try again"]):
        case "confirm":
            before = random.choice([answered, told(answered, _DEFERS, Status.ANSWERED)])
            return told(before, _CONFIRMS, Status.SOLVED)
        case "defer":
            return told(answered, _DEFERS, Status.ANSWERED)
        case "deny":
            return replace(told(answered, _DENIES, Status.ANSWERED), answer=())
        case "retract":
            solved = told(answered, _CONFIRMS, Status.SOLVED)
            bad_news = random.choice(["", "oh, ", "oh no, ", "hm, "]) + random.choice(_RETRACTS)
            retracted = _then(solved, asker, bad_news, random)
            return replace(retracted, status=Status.ANSWERED, answer=())
        case "comment":
            return _then(answered, "bystander", random.choice(_COMMENTS), random)
        case _:
            again = _then(told(answered, _DENIES, Status.ANSWERED), "helper", other_advice, random)
            again = replace(again, answer=(again.turns[-1].line.id,))
            return told(again, _CONFIRMS, Status.SOLVED)


def _politely(text: str, bad_news: bool, random: Random) -> str:
    thanks = random.choice(_THANKS)
    joined = f"{thanks}{', but' if bad_news else ','} {text}"
    return random.choice([text, joined, f"{text}, {thanks}"])


def _then(example: Example, nick: str, text: str, random: Random) -> Example:
    """The example with one more line, which replies to its last."""
    last = example.turns[-1].line
    if last.nick != nick and random.random() < 0.5:
        text = f"{last.nick}: {text}"
    turn = Turn(Line(last.id + 1, last.at + random.choice([0, 20, 60, 300]), nick, text), last.id)
    return replace(example, turns=[*example.turns, turn])
