"""Phrases that mean much the same, so that the labels of one teach the network about them all.

Each is one or two tokens, as the tokeniser gives them: "didn't work" has "not work".
"""

_LISTS = {
    "it works": """that worked, it worked, that works, it works, works now, working now, works fine,
        works great, works perfectly, worked, works, fixed, fixed it, fixed now, solved, resolved,
        sorted, did it, the trick, got it, found it, figured it, figured out, figured that,
        never mind, success, all good, that helped, it helped, was it, is working, working again,
        back up, i needed, i wanted, gone now, is gone, a charm, solves, fixes, nailed""",
    "joy": """perfect, awesome, excellent, great, cool, nice, sweet, brilliant, yay, woot, woohoo,
        wonderful, fantastic, lovely, neat, bingo, exactly, genius, lifesaver, you rock, beautiful,
        super, superb, amazing, hooray""",
    "understands": """ah, oh, aha, ahh, ohh, i see, makes sense, understood, gotcha, i understand,
        my bad, my mistake, my fault, doh, duh, oops, explains, alright""",
    "thanks": "thanks, thank, cheers, appreciate, appreciated, merci, gracias, danke, ta, tx",
    "it fails": """not work, not working, still, no luck, no joy, no dice, no good, same error,
        same problem, same thing, same issue, same result, not help, not fix, not solve,
        not helped, nothing, no change, no difference, no effect, broken, broke,
        fails, failed, failing, crashes, error, already, tried that, i tried, did not, does not,
        too soon, is back, came back, worse, <frown>""",
    "but": "but, however, though, anyway, anyways, except",
    "later": """will try, will check, will look, will see, will give, will have, will take,
        will read, will test, will ask, will do, will report, let me, going to, trying, a try,
        a shot, a go, a look, look into, right back, hopefully, hope, checking, later, tomorrow,
        tonight""",
    "if": "if, whether, should work, might, once",
    "cannot help": """no idea, no clue, not know, not sure, never used, never heard, never tried,
        sorry, good luck, me too, same here""",
    "wants details": """what version, which version, do you, are you, did you, you mean, pastebin,
        paste, what error, what kind, which, details, elaborate, just ask, ask away, your question,
        output of""",
    "advice": """try, you can, you could, you need, you should, you have, you want, you might,
        you may, you will, use, install, run, sudo, check, see, look at, set, add, remove, edit,
        delete, restart, enable, disable, change, switch, upgrade, put, pass, go to, should, just,
        maybe, probably""",
    "wants help": """how do, how can, how to, how would, anyone, someone, is there, a way, any idea,
        any ideas, where can, where do, where is, can i, do i, should i, i need, i want, help,
        problem, issue, trouble, trying to, why does, why is, possible to, looking for, i get,
        getting, wie, jemand, kann ich, como, alguém, alguien, qualcuno, quelqu'un, как,
        подскажите, 请问, 怎么, 如何""",
    "greeting": """hi, hello, hey, morning, evening, afternoon, night, bye, howdy, hiya, yo,
        greetings, ciao, hola, goodnight, welcome, see you, how are, cya, lol""",
    "release": """release, released, releases, releasing, is out, announce, announcing, announced,
        announcement, published, shipped, tagged, freeze, candidate, beta, now available, launched,
        is live, new version""",
    "alarm": """is down, are down, outage, offline, downtime, maintenance, regression, breaks,
        breakage, broke, revert, reverted, security, vulnerable, vulnerability, exploit, attack,
        attacks, ddos, urgent, critical, blocker, heads up, psa, warning""",
    "appeal": """volunteer, volunteers, testers, wanted, call for, please test, please review,
        feedback, deadline, reminder, maintainer, contributors, translations, sign up""",
    "decision": """decided, decision, agreed, agree, consensus, vote, propose, proposal, plan,
        we should, we will, let us, go with, deprecate, deprecated, roadmap, design, policy""",
    "done": """done, merged, landed, pushed, committed, uploaded, filed, approved, closed, deployed,
        implemented, submitted, finished, added, updated""",
    "you're welcome": """no problem, are welcome, no worries, glad, my pleasure, anytime, enjoy,
        have fun, no prob""",
}

CUES = {
    name: frozenset(tuple(phrase.split()) for phrase in phrases.split(","))
    for name, phrases in _LISTS.items()
}
CUES["it fails"] |= {
    (denial, cue[0]) for denial in ("not", "never") for cue in CUES["it works"] if len(cue) == 1
}
