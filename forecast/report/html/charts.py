"""Charts as inline SVG."""

import io
import warnings
from collections.abc import Sequence
from functools import partial
from math import ceil
from textwrap import fill, shorten
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from forecast.names import printable
from forecast.report.pages.blocks import DARK, Chart, Plot
from forecast.report.pages.spelling import in_axis_units, spell

STYLE: Any = {
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "forecast",
    "text.parse_math": False,  # a name may have dollar signs
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
}
LINES = {"line": "-", "dashes": "--", "dots": "o"}
# In characters, by how the page looked: along an axis, in a label under it and beside it, in a
# line of the title, and in a legend of one row.
ROOM, UNDER, BESIDE, TITLE, LEGEND = 44, 10, 26, 46, 32
INCHES = 4.8, 3.1  # two charts fit across A4
HARMLESS = "Glyph|Matplotlib currently does not support|constrained_layout"  # the browser's job
NO_METADATA = dict.fromkeys(("Date", "Creator", "Type", "Format"))


def svg(chart: Chart, currency: str) -> str:
    chart = in_axis_units(chart, currency)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", HARMLESS)
        figure = Figure(INCHES, layout="constrained")
        axes, sideways = figure.subplots(), chart.kind in ("bars", "tornado", "waterfall")
        (_bars if sideways or chart.kind == "columns" else _lines)(axes, chart, currency)
        across, values = (axes.yaxis, axes.xaxis) if sideways else (axes.xaxis, axes.yaxis)
        for axis, title, kind in (
            (across, chart.x_title, chart.x_kind),
            (values, chart.y_title, chart.y_kind),
        ):
            axis.set_label_text(title)
            axis.set_major_formatter(FuncFormatter(partial(_tick, kind, currency)))
            axis.set_minor_formatter("")
        if isinstance(chart.x[0], str):
            across.set_ticks(*_labels(chart.x, sideways))
        if sideways:
            axes.invert_yaxis()
            axes.locator_params("x", nbins=3)
        values.grid(True)
        figure.suptitle(fill(printable(chart.title), TITLE), size=11, weight="bold")
        if len(chart.plots) > 1:
            columns = 3 if sum(len(plot.name) for plot in chart.plots) < LEGEND else 2
            figure.legend(loc="outside lower center", ncols=columns, frameon=False)
        figure.savefig(text := io.StringIO(), format="svg", metadata=NO_METADATA)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _labels(names: Sequence[str], sideways: bool) -> tuple[range, list[str]]:
    """The places that have room for a label, and their labels."""
    if sideways:
        return range(len(names)), [shorten(printable(n), BESIDE, placeholder="…") for n in names]
    width = min(max(map(len, names)), UNDER) + 2
    step = ceil(len(names) * width / ROOM)
    return range(0, len(names), step), [fill(name, UNDER) for name in names[::step]]


def _tick(kind: str, currency: str, value: float, _: int) -> str:
    if kind == "money":
        return spell(value, kind, currency).removesuffix(".00")
    return np.format_float_positional(value + 0.0, 9, trim="-").replace("-", "−")


def _lines(axes: Any, chart: Chart, currency: str) -> None:
    x = np.arange(len(chart.x)) if isinstance(chart.x[0], str) else chart.x
    for plot in chart.plots:
        axes.plot(x, np.array(plot.values, float), LINES[plot.style], **_look(plot))
    if chart.kind.startswith("log"):
        axes.set_xscale("log")
    if chart.kind == "log-log lines":
        axes.set_yscale("log")
    if chart.kind == "lines":
        axes.axhline(0, color=f"#{DARK}", linewidth=0.8)


def _bars(axes: Any, chart: Chart, currency: str) -> None:
    x, draw = np.arange(len(chart.x)), axes.bar if chart.kind == "columns" else axes.barh
    if chart.kind == "waterfall":
        base, *steps = (np.nan_to_num(np.array(plot.values, float)) for plot in chart.steps)
        for plot, values, sign in zip(chart.steps[1:], steps, ("", "+", "-"), strict=True):
            bars = draw(x, values, 0.7, base, color=f"#{plot.colour}")
            axes.bar_label(
                bars, [sign + spell(v, "money", currency) if v else "" for v in values], padding=3
            )
        top = max(chart.plots[0].values)
        axes.set_xlim(chart.floor, top + (top - chart.floor) * 0.3)
        return
    width = 0.8 / (1 if chart.kind == "tornado" else len(chart.plots))
    for number, plot in enumerate(chart.plots):
        shift = 0 if chart.kind == "tornado" else (number + 0.5) * width - 0.4
        draw(x + shift, np.array(plot.values, float), width, **_look(plot))


def _look(plot: Plot) -> dict[str, str]:
    return {"color": f"#{plot.colour}", "label": printable(plot.name)}
