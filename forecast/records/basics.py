"""Errors, notes and ranges, which every layer shares."""

from dataclasses import dataclass

import pandas as pd

REPORT_MARK = "forecast-report"  # in the properties of every report, so that none is read back
ENDS = ("estimate", "low", "high")
CENT = 0.011  # sums of money this close are equal, but for rounding
HALF_CENT = 0.0051  # and so are prices
HALF_POINT = 0.005  # a smaller share shows as 0%


class InputError(Exception):
    """Input that must be fixed. The message gives the file and row, the cause and the remedy."""


class Tabulated:
    """A result that prints briefly, and shows its summary as a table in a notebook."""

    def summary(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>\n{self.summary().to_string(max_rows=12, max_cols=8)}"

    def _repr_html_(self) -> str:
        return self.summary().to_html(max_rows=60)


@dataclass(frozen=True)
class Note:
    """Something the user should know. A warning stands beside the answer."""

    text: str
    warning: bool = False


def warning(text: str) -> Note:
    return Note(text, warning=True)


@dataclass(frozen=True)
class Setting:
    """A number from the plan, with its 90% range."""

    value: float
    low: float
    high: float
    where: str = ""
    text: str = ""  # of a setting that is not a number

    @classmethod
    def certain(cls, value: float, where: str = "") -> "Setting":
        return cls(value, value, value, where)


@dataclass(frozen=True)
class Figure:
    """An estimate with its 90% range."""

    estimate: float
    low: float
    high: float
