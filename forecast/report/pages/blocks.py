"""What every output is made of: pages of text, grids and charts."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import floor, log10
from typing import Any

import pandas as pd

from forecast.frozen import frozen
from forecast.names import counted
from forecast.records.basics import HALF_CENT, Note
from forecast.report.pages.formulas import Term

NAVY, GREY, ORANGE, GREEN, RED = "1F4E79", "A6A6A6", "E07B00", "2E8B57", "C0392B"
DARK = "404040"
PALETTE = (GREY, NAVY, ORANGE, GREEN, RED, "7030A0")
MOST_WARNINGS = 3  # on a front page, or in a terminal


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "body"  # title, answer, heading, body, small or warning


@frozen
class Cell(Term):
    """A value with a kind of its own, which formulas can refer to."""

    value: Any = None
    kind: str = ""
    input: bool = False
    formula: Term | None = None

    @classmethod
    def of(cls, term: Any, kind: str = "") -> "Cell":
        return cls(term.value, kind, formula=term) if isinstance(term, Term) else cls(term, kind)


@frozen
class Grid:
    columns: Sequence[tuple[str, str]]  # header, and "text" or a kind of number
    rows: Sequence[Sequence[Any]]
    strong: tuple[str, ...] = ()  # the labels of the rows in bold


@frozen
class Plot:
    """One series of a chart. With no name, it is left out of the legend."""

    name: str
    values: Collection[Any]
    colour: str = NAVY
    style: str = "line"  # or dashes, or dots


@frozen
class Chart:
    kind: str  # columns, bars, waterfall, tornado, lines, log lines, log-log lines or parity
    title: str
    x: Sequence[Any]  # labels, or numbers
    plots: Sequence[Plot]  # a waterfall has one, of the levels that it passes through
    x_title: str = ""
    y_title: str = ""
    y_kind: str = ""
    x_kind: str = ""

    @property
    def floor(self) -> float:
        """A round number below the values, for an axis on which steps from 0 would be slivers."""
        values = [v for plot in self.plots for v in plot.values if v == v]
        step = 10.0 ** floor(log10((max(values) - min(values) + max(values) / 100) / 1.5))
        return max(floor(min(values) / step) - 2, 0) * step

    @property
    def steps(self) -> list[Plot]:
        """A waterfall's stacked bars, from each level to the next. The first and last are whole."""
        levels = list(self.plots[0].values)
        ends = [n in (0, len(levels) - 1) for n in range(len(levels))]
        pairs = list(zip([levels[0], *levels[:-1]], levels, ends, strict=True))
        return [
            Plot("", [None if end else min(a, b) for a, b, end in pairs], ""),
            Plot("Total", [b if end else None for _, b, end in pairs], NAVY),
            Plot("Rise", [b - a if b - a >= HALF_CENT else None for a, b, _ in pairs], GREEN),
            Plot("Fall", [a - b if a - b >= HALF_CENT else None for a, b, _ in pairs], RED),
        ]


Block = Text | Grid | Chart
Part = Block | str | None | Iterable["Part"]  # a string is a paragraph
Parts = Iterator[Part]

title, answer, heading, small = (
    partial(Text, style=style) for style in ("title", "answer", "heading", "small")
)


def blocks(part: Part) -> list[Block]:
    """In their order, and without what is empty."""
    if isinstance(part, Block):
        return [part]
    if isinstance(part, str):
        return [Text(part)] if part else []
    return [block for own in part or () for block in blocks(own)]


@frozen
class Page:
    name: str
    blocks: Sequence[Block]
    front: bool = False  # it comes first, and prints on one page; the rest is an appendix
    live: bool = False  # it is of use only in a spreadsheet


def pages(contents: Mapping[str, Part], front: Container[str] = ()) -> list[Page]:
    """By name. One with no more than a title is left out."""
    every = (Page(name, blocks(part), name in front) for name, part in contents.items())
    return [page for page in every if page.blocks[1:]]


def remarks(notes: Iterable[Note]) -> list[Text]:
    return [Text(note.text, "warning" if note.warning else "body") for note in notes]


def warnings(notes: Iterable[Note], rest: str = "") -> list[Text]:
    """Given where the `rest` are to be found, only the first few."""
    found = remarks(note for note in notes if note.warning)
    if not rest or len(found) <= MOST_WARNINGS:
        return found
    more = counted(len(found) - MOST_WARNINGS, "more warning")
    return [*found[:MOST_WARNINGS], small(f"{more}: see {rest}.")]


def table_of(table: pd.DataFrame, shown: Mapping[str, tuple[str, str]]) -> Grid:
    """`shown` has each column's header and kind. Those that the table lacks are left out."""
    shown = {name: column for name, column in shown.items() if name in table}
    return Grid(list(shown.values()), rows_of(table, *shown))


def by_column(columns: Mapping[tuple[str, str], Iterable[Any]], *strong: str) -> Grid:
    """From each column's header and kind, and its values."""
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), strong)


def with_range(name: str, table: pd.DataFrame, *ends: str) -> list[Plot]:
    """`ends` name the columns of the estimate, the low and the high."""
    middle, low, high = (table[end] for end in ends)
    return [
        Plot(name, middle),
        Plot("Low and high", low, GREY, "dashes"),
        Plot("", high, GREY, "dashes"),
    ]


def rows_of(table: pd.DataFrame, *columns: str) -> list[list[Any]]:
    return list((table[list(columns)] if columns else table).astype(object).to_numpy().tolist())
