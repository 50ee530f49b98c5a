"""An invented week whose threads and digests are given, so that these tests depend on no model."""

from string import ascii_lowercase

from tests.web.site import NINE, Script
from unbraid.model import Status

DAY = 86_400
MONDAY = NINE - 9 * 3600 - DAY
HOSTILE = [
    "[click](https://evil.example) ![x](//evil.example/x.png) <https://evil.example> [ref]: /x",
    "<img src=x onerror=alert(1)> <a href='/x'>y</a> <!-- <h1>big</h1> &lt;b&gt; &#64;all",
    "@everyone @org/team #12 org/repo#3 GH-4 !5 :tada: $x^2$ deadbee1 ana@evil.example",
    "www.evil.example evil.com/x 10.0.0.1 mailto:a xmpp:b ftp://x",
    "# heading\n\n## another\r> quote\u2028- item ``` `` ` **bold** _it_ ~~no~~ a|b \\",
    "](https://evil.example)** \\[ `@a` ``@b` \x1b[31m \x0304red \ufffe \uffff ]]>",
]


def discuss(chat, title, worth, *rows, outcome=False, gist=None, **digest):
    """Every line is a key line. Only a refined thread has a `gist`, given by its rows.

    Returns the thread.
    """
    ids = []
    for row in rows:
        ids.append(chat.say(*row.split(" ", 1), ids[0] if ids else None))
    ending = ids[-1] if outcome else None
    given = {"title": title, "worth": worth, "key": tuple(ids[:12]), "outcome": ending}
    if gist is not None:
        given["gist"] = tuple(ids[row] for row in gist)
    chat.digests[ids[0]] |= given | digest
    return ids[0]


def week(archive):
    """Tuesday and Wednesday of 2024-W10. Returns the threads by name."""
    with Script(archive) as chat:
        release = discuss(
            chat,
            "date of the 2.5 release",
            1.8,
            "odalys we should settle the date of the 2.5 release today",
            "marla odalys: the checklist is at https://larkspur.example/wiki/release",
            "ines I'll write the release notes on Friday",
            "odalys good, we agreed to release 2.5 on the 20th",
            outcome=True,
        )
        discuss(chat, "coffee machine", 0.1, *["pim the coffee machine is empty again"] * 12)
        locked = discuss(
            chat,
            "database is locked",
            1.0,
            "quill why does the importer say that the database is locked since 2.4?",
            "marla quill: set journal_mode=delete and restart",
            "quill marla: that fixed it",
        )
        chat.settle(locked, Status.SOLVED, locked + 1)
        chat.digests[locked]["first_answer"] = locked + 1
        chat.at = NINE + DAY
        for text in (
            "[larkspur] ines pushed 1 commit to main: Warn about network shares",
            "[larkspur] odalys pushed 2 commits to main: Bump the version",
            "[larkspur] odalys tagged v2.5-rc1 at 4fe21aa",
            "Project larkspur-mac build #41: FAILURE in 3 min",
        ):
            discuss(chat, text, 0.1, f"hookbot {text}", feed=True)
        new = discuss(chat, "sideways thumbnails", 0.8, "wren why are HEIC thumbnails sideways?")
        regular = discuss(chat, "slow search", 0.8, "pim is search slow for anyone else today?")
        for thread in (new, regular):
            chat.settle(thread, Status.OPEN)
        cache = discuss(
            chat,
            "thumbnail cache grows without limit",
            1.4,
            "tobiah the thumbnail cache grows without limit. Mine has reached 40 GB",
            "pim ouch, same here",
            "ines tobiah: the cache could evict by age, as the preview store does",
            gist=(0, 2),
        )
        guide = discuss(
            chat,
            "packaging guide",
            0.9,
            "sunniva I wrote a packaging guide for Alpine: https://larkspur.example/wiki/alpine",
        )
    return {
        "cache": cache,
        "guide": guide,
        "release": release,
        "locked": locked,
        "new": new,
        "regular": regular,
    }


def hostile(archive, channel="#larkspur"):
    """Each text is a nick, a title, a question and an answer, in every section that has those."""
    with Script(archive, channel, first=1000) as chat:
        for text in HOSTILE:
            for status in (Status.CHAT, Status.OPEN, Status.SOLVED):
                # Words of its own, so that no two threads are taken for one matter.
                talk = " ".join(f"w{chat.next % 100}x{letter}" for letter in ascii_lowercase[:20])
                thread = chat.say(text, f"{text} {talk} ?")
                reply = (
                    "I'll write the release notes" if len(text) % 2 else "clear the tarball cache"
                )
                answer = chat.say(text[::-1], f"{reply} {text} {talk}", thread)
                told = thread, answer
                chat.digests[thread] |= {"title": text, "worth": 2, "key": told, "gist": told}
                if status is not Status.CHAT:
                    chat.settle(thread, status, answer if status is Status.SOLVED else None)
                    chat.digests[thread]["first_answer"] = answer
