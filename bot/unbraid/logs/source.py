"""A file, a gzipped file or standard input, as rows of text."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import cast

from unbraid.errors import UnbraidError
from unbraid.logs.markup import rows_of_markup, starts_as_markup

STDIN = Path("-")

_ROW_CHARACTERS = 2**17
"""A longer row is read in pieces, of which a log needs only the first."""
_HEAD_ROWS = 2000
_HEAD_CHARACTERS = 2**20
_GZIP_MAGIC = b"\x1f\x8b"


class Source:
    """An open file. A byte that its encoding does not allow is left as a lone surrogate."""

    def __init__(
        self, path: Path, file: io.BufferedReader, text: io.TextIOWrapper, encoding: str | None
    ) -> None:
        self.path = path
        self.name = _name(path)
        self.encoding = encoding
        """The one that the user named, if any."""
        self.size = path.stat().st_size if path != STDIN and path.is_file() else None
        """In bytes on disk; None for a pipe."""
        self._file = file
        pieces = iter(partial(text.readline, _ROW_CHARACTERS), "")
        first_pieces = list(_head(pieces))
        self.is_markup = starts_as_markup(first_pieces)
        self.head = list(rows_of_markup(first_pieces) if self.is_markup else _rows(first_pieces))
        """The first rows, from which the format is told."""
        self._pieces = chain(first_pieces, pieces)

    @property
    def position(self) -> int:
        """How many of the `size` bytes have been read."""
        return self._file.tell() if self.size else 0

    def rows(self, longest: int = _ROW_CHARACTERS) -> Iterator[str]:
        """Every row, without its ending, and cut at about `longest`. This can be done once."""
        with _explained(self.path):
            yield from (
                rows_of_markup(self._pieces) if self.is_markup else _rows(self._pieces, longest)
            )

    def read_again(self, longest: int = _ROW_CHARACTERS) -> Iterator[str]:
        """The rows of a file that is no pipe, without using them up."""
        with open_source(self.path, self.encoding) as again:
            yield from again.rows(longest)

    def preview(self) -> Iterator[str]:
        """The rows, without using them up. Of a pipe, only the head can be seen."""
        yield from self.head
        if self.size:
            yield from islice(self.read_again(), len(self.head), None)


@contextmanager
def open_source(path: Path, encoding: str | None = None) -> Iterator[Source]:
    with ExitStack() as stack:
        with _explained(path):
            if path == STDIN:
                file: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
                stack.callback(file.detach)
            else:
                file = stack.enter_context(path.open("rb"))
            data = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
            start = data.peek(io.DEFAULT_BUFFER_SIZE)
            # A carriage return inside a message ends no row, unless the file has nothing else.
            newline = "\n" if b"\n" in start else None
            text = io.TextIOWrapper(
                data, encoding or json.detect_encoding(start), "surrogateescape", newline
            )
            stack.callback(text.detach)
            source = Source(path, file, text, encoding)
        yield source


def _head(pieces: Iterator[str]) -> Iterator[str]:
    room = _HEAD_CHARACTERS
    for piece in islice(pieces, _HEAD_ROWS):
        yield piece
        if (room := room - len(piece)) <= 0:
            return


def _rows(pieces: Iterable[str], longest: int = _ROW_CHARACTERS) -> Iterator[str]:
    pieces = iter(pieces)
    for row in pieces:
        if row[-1] != "\n":
            for piece in pieces:
                if len(row) < longest:
                    row += piece
                if piece[-1] == "\n":
                    break
        yield row.rstrip("\r\n")


def _name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UnbraidError(f"{_name(path)} is a damaged or incomplete gzip file") from None
    except UnicodeError as error:
        raise UnbraidError(f"{_name(path)} is damaged, or in another encoding: {error}") from None
    except OSError as error:
        raise UnbraidError(f"cannot read {_name(path)}: {error.strerror}") from None
