"""Invented chat for the algorithms' tests."""

import random

from unbraid.model import Kind, Line
from unbraid.text.listener import Listener

SUBJECTS = [
    "printer driver paper queue cups scanner usb cable ink page",
    "wireless router signal password network card firmware channel dns ping",
    "partition disk mount grub swap fstab drive format backup filesystem",
    "sound volume speakers alsa mixer headphones audio mute codec music",
    "meeting agenda vote minutes action report chair membership council schedule",
]
SHAPES = [
    "how do i fix the {} {} {}?",
    "{to}: try the {} and the {} {}",
    "my {} {} has no {}",
    "{to}, did u check {} {} {}",
    "if the {} fails the {} {} is gone",
    "thanks {to}, that worked",
    "lol",
    "{}*",
]


def chatter(size, seed=0):
    """People come and go, rename themselves, fall silent and change the subject.

    Ids are shuffled, and new nicks and words never stop coming.
    """
    rng = random.Random(seed)
    ids = rng.sample(range(1, 10 * size), size)
    people = [f"person{number}" for number in range(8)]
    subject, at, lines = SUBJECTS[0], 1e9, []
    for number, line_id in enumerate(ids):
        at += rng.choice([0, 2, 5, 11])
        if rng.random() < 0.02:
            subject = rng.choice(SUBJECTS)
            at += rng.choice([0, 100, 5000])
        place = rng.randrange(len(people))
        nick, roll = people[place], rng.random()
        if roll < 0.04:
            people[place] = f"visitor{number}"
            lines.append(Line(line_id, at, people[place], kind=Kind.JOIN))
        elif roll < 0.06:
            people[place] = f"renamed{number}"
            lines.append(Line(line_id, at, nick, people[place], Kind.NICK))
        else:
            words = rng.sample([*subject.split(), f"novel{number}"], 3)
            text = rng.choice(SHAPES).format(*words, to=rng.choice(people))
            lines.append(
                Line(line_id, at, nick, text, Kind.ACTION if roll < 0.08 else Kind.MESSAGE)
            )
    return lines


def heard(*texts):
    """Utterances numbered from 1, a second apart, each by somebody new."""
    return Listener().hear([Line(n, n, f"person{n}", text) for n, text in enumerate(texts, 1)])
