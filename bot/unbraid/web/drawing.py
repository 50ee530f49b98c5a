"""The braid as SVG: one slice for each row, so that it follows the text however that wraps.

A slice is drawn far taller than any row, and the row cuts it off. Lane 0 lies next to the text.
"""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from unbraid.web.braid import Run, Strand

_LANE = 14
_DOT = 13
"""The height of a row's dot: the middle of its first line of text."""
_TALL = 9999
_END = Markup('<a href="{}" tabindex="-1"><rect y="{}" height="{}" width="{}"/></a>')
_HALVES = {"previous": (0, _DOT), "next": (_DOT, _TALL)}


def classes(strand: Strand) -> str:
    """Its colour, and the bits of its number, by which day.css dims the others."""
    colour = "alone" if strand.colour is None else f"c{strand.colour}"
    bits = (f"b{bit}" for bit in range(strand.number.bit_length()) if strand.number >> bit & 1)
    return " ".join(("n", colour, *bits))


class Drawing:
    """The slices for a page. Rows are numbered as the strands number them."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._lanes = max((run.lane + 1 for run in runs), default=1)
        self._width = _LANE * (self._lanes + 1)
        self._rails: dict[int, str] = {}
        self._marks: dict[int, str] = {}
        self._between: dict[int, str] = {}
        self.resumed = {run.first for run in runs if run.resumed}
        self.interrupted = {run.last for run in runs if run.interrupted}
        for run in runs:
            self._draw(run)

    def at(self, row: int, links: Mapping[str, str]) -> Markup:
        """`links` gives where a dotted end leads, for "previous" and for "next"."""
        alone = f'<g><circle cx="{self._width - _LANE // 2}" cy="{_DOT}" r="2"/></g>'
        areas = "".join(
            _END.format(address, *_HALVES[direction], self._width)
            for direction, address in links.items()
        )
        return self._slice(self._rails.get(row, "") + self._marks.get(row, alone) + areas)

    def above(self, row: int) -> Markup:
        """For a heading or an event, which stands between two rows."""
        return self._slice(self._between.get(row, ""))

    def _slice(self, shapes: str) -> Markup:
        return Markup(
            f'<svg width="{self._lanes + 1}em" viewBox="0 0 {self._width} {_TALL}" '
            f'preserveAspectRatio="xMinYMin slice" aria-hidden="true">{shapes}</svg>'
        )

    def _draw(self, run: Run) -> None:
        x = self._width - _LANE * (run.lane + 1) - _LANE // 2
        rail = f'<path class="{classes(run.strand)}" d="M{x} 0V{_TALL}"/>'
        own = set(run.strand.rows)
        for row in range(run.first, run.last + 1):
            if row != run.first:
                self._between[row] = self._between.get(row, "") + rail
            if row in own:
                self._marks[row] = self._mark(run, row, x)
            else:
                self._rails[row] = self._rails.get(row, "") + rail

    def _mark(self, run: Run, row: int, x: int) -> str:
        """A dot on the lane, tied to its text. A ring opens a thread, and a break is dotted."""
        shapes = f'<path class="tie" d="M{x} {_DOT}H{self._width}"/>'
        for inside, broken, half in (
            (row != run.first, run.resumed, f"M{x} {_DOT}V0"),
            (row != run.last, run.interrupted, f"M{x} {_DOT}V{_TALL}"),
        ):
            if inside or broken:
                shapes += f'<path d="{half}"/>' if inside else f'<path class="break" d="{half}"/>'
        shape = 'class="ring" r="4.5"' if row == run.first and not run.resumed else 'r="3.5"'
        return f'<g>{shapes}<circle {shape} cx="{x}" cy="{_DOT}"/></g>'
