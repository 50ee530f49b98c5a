"""Which channel a log is from, and which channels share their people and habits."""

import re

_DATE_FIRST = re.compile(r"\d{4}-\d\d-\d\d[^.]*(?:\.([\w-]+)\.\d+$)?")
_RELATED = {
    "ubuntu": re.compile(r".*ubuntu.*|juju.*|launchpad.*"),
    "raku": re.compile(r"raku.*|perl.*|moarvm|parrot"),
    "web": re.compile(r"whatwg|html5|microformats"),
    "appium": re.compile(r"appium|selendroid"),
}


def channel_of(log_name: str) -> str:
    """From `CHANNEL.MOMENT` or `DATE.CHANNEL.N`. The public #ubuntu logs are named by date only."""
    if dated := _DATE_FIRST.match(log_name):
        return dated[1] or "ubuntu"
    return log_name.partition(".")[0]


def community_of(channel: str) -> str:
    """Hold out a whole community to learn how a model does on a channel that it has never seen."""
    return next((name for name, members in _RELATED.items() if members.fullmatch(channel)), channel)
