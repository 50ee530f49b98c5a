"""The web archive's permanent links.

Line ids are unique across channels, so the links name no channel and fit easily into a reply.
With no `base_url` they are paths from the archive's root.
"""

from unbraid.model import meeting_name, thread_name, topic_name


def thread_url(thread: int, base_url: str = "") -> str:
    """The page of the thread that holds this line now."""
    return f"{base_url.rstrip('/')}/{thread_name(thread)}"


def topic_url(topic: int, base_url: str = "") -> str:
    """The place in its day where the topic that holds this line starts."""
    return f"{base_url.rstrip('/')}/{topic_name(topic)}"


def meeting_url(meeting: int, base_url: str = "") -> str:
    """The minutes of the meeting that holds this line."""
    return f"{base_url.rstrip('/')}/{meeting_name(meeting)}"


def line_url(line: int, base_url: str = "") -> str:
    """The line's place in its day."""
    return f"{base_url.rstrip('/')}/l{line}"
