"""What every output is made of: pages of text, grids and charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10
from typing import Any

import pandas as pd

from forecast.report.pages.formulas import Term

NAVY, GREY, ORANGE, GREEN, RED = "1F4E79", "A6A6A6", "E07B00", "2E8B57", "C0392B"
PALETTE = (GREY, NAVY, ORANGE, GREEN, RED, "7030A0")


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "body"  # title, answer, heading, body or warning


@dataclass(frozen=True, eq=False)
class Cell(Term):
    """A value with a kind of its own, which formulas can refer to."""

    value: Any = None
    kind: str = ""
    input: bool = False
    formula: Term | None = None

    @classmethod
    def of(cls, formula: Term, kind: str = "") -> "Cell":
        return cls(formula.value, kind, formula=formula)


@dataclass(frozen=True)
class Grid:
    columns: Sequence[tuple[str, str]]  # header, and "text" or a kind of number
    rows: Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Plot:
    """One series of a chart. With no name, it is left out of the legend."""

    name: str
    values: Sequence[Any]
    colour: str = NAVY
    style: str = "line"  # or dashes, or dots


@dataclass(frozen=True)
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


Block = Text | Grid | Chart
Blocks = list[Block]


@dataclass(frozen=True)
class Page:
    name: str
    blocks: Sequence[Block]


def rows_of(table: pd.DataFrame, *columns: str) -> list[list[Any]]:
    return list((table[list(columns)] if columns else table).astype(object).to_numpy().tolist())
