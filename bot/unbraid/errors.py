"""The one kind of error that users are meant to see."""


class UnbraidError(Exception):
    """A problem that the user can mend. Its message is one line, shown without a traceback."""
