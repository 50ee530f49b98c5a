"""Turning chat's bytes into text, without ever failing."""

import codecs

LEGACY_BYTES = "unbraid.legacy"
"""An `errors` value for any decoder: what is not valid is read as Windows-1252."""


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(LEGACY_BYTES, _as_windows_1252)


def decode(data: bytes) -> str:
    """UTF-8, in which a legacy byte leaves the characters around it alone."""
    return data.decode("utf-8", LEGACY_BYTES)


def mended(text: str) -> str:
    """Text from a `surrogateescape` decoder, with the escaped bytes read as `decode` does."""
    return decode(text.encode("utf-8", "surrogateescape"))
