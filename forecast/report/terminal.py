"""A page as plain lines."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from forecast.names import printable
from forecast.report.pages.blocks import Block, Grid, Text
from forecast.report.pages.spelling import spell


def render(blocks: Iterable[Block], currency: str = "", wrap: bool = False) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    lines = []
    for block in blocks:
        if isinstance(block, Grid):
            lines.append(_table(block, currency))
        elif isinstance(block, Text):
            line = printable(f"Warning: {block.text}" if block.style == "warning" else block.text)
            filled = textwrap.fill(
                line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
            lines.append(filled if wrap else line)
    return "\n".join(lines)


def _table(grid: Grid, currency: str) -> str:
    kinds = [kind for _, kind in grid.columns]
    # A header of many words takes two lines, so that the table fits.
    headers = [
        textwrap.wrap(header, max(len(header) // 2 + 4, 12))
        if kind != "text" and len(kinds) > 5
        else [header]
        for header, kind in grid.columns
    ]
    rows: list[Sequence[str]] = [*zip_longest(*(lines[::-1] for lines in headers), fillvalue="")]
    rows.reverse()
    rows += [
        [spell(v, kind, currency) for v, kind in zip(row, kinds, strict=True)] for row in grid.rows
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = [
        f"{'<' if kind == 'text' else '>'}{width}"
        for kind, width in zip(kinds, widths, strict=True)
    ]
    return "\n".join(printable("  " + "  ".join(map(format, row, aligns))).rstrip() for row in rows)
