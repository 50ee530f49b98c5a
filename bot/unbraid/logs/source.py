"""A file, a gzipped file or standard input, as rows of text."""

import gzip
import io
import json
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

from unbraid.errors import UnbraidError
from unbraid.logs.markup import rows_of_markup, starts_as_markup

STDIN = Path("-")

_ROW_CHARACTERS = 2**17
"""A longer row is read in pieces, of which a log needs only the first."""
_HEAD_ROWS = 2000
_HEAD_CHARACTERS = 2**20
_GZIP_MAGIC = b"\x1f\x8b"


class LogFile:
    """An open file. A byte that its encoding does not allow is left as a lone surrogate."""

    def __init__(
        self,
        path: Path,
        file: io.BufferedReader,
        text: io.TextIOWrapper,
        encoding: str | None,
        copy: IO[bytes] | None,
    ) -> None:
        self.path = path
        self.name = _name(path)
        self.encoding = encoding
        """The one that the user named, if any."""
        self.size = size_of(path, copy)
        """In bytes on disk; None for a pipe."""
        self._file, self._copy = file, copy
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
        with open_source(self.path, self.encoding, self._copy) as again:
            yield from again.rows(longest)

    def preview(self) -> Iterator[str]:
        """The rows, without using them up. Of a pipe, only the head can be seen."""
        yield from self.head
        if self.size:
            yield from islice(self.read_again(), len(self.head), None)


class _Cursor(io.RawIOBase):
    """Reads a file that others read too, from a position of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def is_pipe(path: Path) -> bool:
    return path == STDIN or not path.is_file()


def size_of(path: Path, copy: IO[bytes] | None) -> int | None:
    if copy:
        return copy.seek(0, io.SEEK_END)
    return None if is_pipe(path) else path.stat().st_size


@contextmanager
def copy_of(pipe: Path) -> Iterator[IO[bytes]]:
    """All that comes from the pipe, in a file with no name, so that it can be read twice."""
    with TemporaryFile() as copy:
        with _explained(pipe), _opened(pipe) as file:
            shutil.copyfileobj(file, copy)
            copy.flush()
        yield copy


@contextmanager
def _opened(path: Path, copy: IO[bytes] | None = None) -> Iterator[io.BufferedReader]:
    if copy:
        yield io.BufferedReader(_Cursor(copy))
    elif path == STDIN:
        file: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
        try:
            yield file
        finally:
            file.detach()
    else:
        with path.open("rb") as file:
            yield file


@contextmanager
def open_source(
    path: Path, encoding: str | None = None, copy: IO[bytes] | None = None
) -> Iterator[LogFile]:
    """Open a file for its rows. With the `copy_of` a pipe, that is read in its place."""
    with ExitStack() as stack:
        with _explained(path):
            file = stack.enter_context(_opened(path, copy))
            data = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
            start = data.peek(io.DEFAULT_BUFFER_SIZE)
            # A carriage return inside a message ends no row, unless the file has nothing else.
            newline = "\n" if b"\n" in start else None
            text = io.TextIOWrapper(
                data, encoding or json.detect_encoding(start), "surrogateescape", newline
            )
            stack.callback(text.detach)
            source = LogFile(path, file, text, encoding, copy)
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
