"""Invented announcements, as the logs have few of the short ones that nobody should miss."""

from collections.abc import Iterator, Sequence
from random import Random

from unbraid.model import Line, Status
from unbraid.training.digest.examples import Example, Turn


def rows(text: str) -> list[str]:
    """The lines of chat in a text that parts them with bars."""
    return [" ".join(line.split()) for line in text.split("|")]


_NEWS = rows(
    """{project} {version} is out | {project} {version} released |
    we just released {project} {version} | I've tagged {version} |
    {version} has been released, with {subject} | release {version} is done |
    happy to announce {project} {version} | the {version} release candidate is available |
    just published a new version of {project} | {project} {version} is now live |
    I'll cut the {version} release {day} | we're releasing {version} {day} |
    release day is {day} | the release is postponed until {day} |
    feature freeze for {version} is {day} |
    heads up: {service} will be down {day} for maintenance | {service} is down | main is broken |
    {service} is moving to a new host {day} | don't upgrade yet, {version} breaks {subject} |
    the last merge broke the build for everyone |
    {version} has a serious regression in {subject} |
    there's a security hole in {version}, please update |
    we are being attacked, {service} is offline |
    {project} is vulnerable, a security fix is on its way |
    {service} is back up after the outage | I had to revert {subject}, it broke {project} |
    warning: {version} can lose data | we need volunteers for {subject} |
    looking for a new maintainer for {project} | testers wanted for {subject} |
    please test the {version} beta before {day} | call for talks is open until {day} |
    call for testing: {subject} | help wanted with {subject} |
    translations for {version} are needed by {day} |
    reminder: the meeting is {day}, agenda is here |
    we've decided to drop support for {version} | we agreed to go with {subject} |
    the vote passed, {project} is switching to {subject} | {project} is now deprecated |
    I'm stepping down as maintainer of {project} |
    proposal: {subject}. comments welcome by {day} | the big {project} rewrite has landed |
    I've merged the {project} branch, it's twice as fast |
    announcing {project}, a new tool for {subject} |
    registration for the conference is now open"""
)
_LEADS = rows(" | | | | hi all, | fyi | hey folks, | ok, | btw | PSA: | and ")
_ENDS = rows(" | | | ! | :) | https://example.org/news | : https://example.org/{project}/notes")
_REACTIONS = rows(
    """nice | \\o/ | thanks for the news | ok | wow | good to know | +1 | oh | cool, thanks"""
)
_DETAILS = {
    "project": rows("orbit | Atlas | libquill | Marlin | the client | tern-server | zephyr"),
    "version": rows("2.5 | 0.9.1 | v3.0.0 | 1.14 | 2031.04 | 4.2 | 0.12.0"),
    "day": rows("today | tomorrow | on friday | next week | tonight | on the 14th | this weekend"),
    "service": rows("the website | the wiki | the build server | the bug tracker | the forum | CI"),
}
_SUBJECT_WORDS = 4


def news(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """For each example, a piece of news, which may borrow its subject."""
    for example in examples:
        details = {name: random.choice(choices) for name, choices in _DETAILS.items()}
        subject = " ".join(example.title.lower().split()[-_SUBJECT_WORDS:]) or "the new parser"
        form = " ".join(random.choice(choices) for choices in (_LEADS, _NEWS, _ENDS))
        turns = [Turn(Line(1, 0, "marla", form.format(subject=subject, **details).strip()), None)]
        for number in range(2, random.choice([2, 2, 3, 4])):
            reaction = Line(number, 40 * number, f"p{number}", random.choice(_REACTIONS))
            turns.append(Turn(reaction, 1))
        yield Example(turns, Status.CHAT, key=(1,), worth=2)
