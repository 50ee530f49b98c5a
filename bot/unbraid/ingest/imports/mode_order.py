"""Keeping a closed period around its lines where a log's stamps go back."""

from collections.abc import Sequence

from msgspec.structs import replace

from unbraid.ingest.closed_periods.sources import change_in
from unbraid.ingest.imports.zones import ZONES_APART
from unbraid.model import Line


def enclosing_their_lines(lines: Sequence[Line]) -> list[Line]:
    """The lines, with `+i` or `+k` dated before all that it closed, and its removal after.

    The archive orders lines by time, so a line stamped outside its period would become public.
    """
    result = list(lines)
    modes = [(index, change) for index, line in enumerate(lines) if (change := change_in(line))]
    closing = [index for index, change in modes if "+" in change]
    opening = [index for index, change in modes if "+" not in change]
    for index in closing:
        mode, end = lines[index], next((n for n in opening if n > index), len(lines))
        first = min(_times_near(mode, lines[index:end]))
        if first < mode.at:
            result[index] = replace(mode, at=first - 1)
    for index in opening:
        mode, start = lines[index], max((n for n in closing if n < index), default=0)
        last = max(_times_near(mode, lines[start : index + 1]))
        if last > mode.at:
            result[index] = replace(mode, at=last + 1)
    return result


def _times_near(mode: Line, lines: Sequence[Line]) -> list[float]:
    """Lines that are further off are from another log in the same file."""
    return [line.at for line in lines if abs(line.at - mode.at) <= ZONES_APART]
