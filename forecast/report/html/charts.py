"""Charts as inline SVG."""

import io
import warnings
from functools import partial
from math import ceil
from textwrap import fill, shorten
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from forecast.names import printable
from forecast.report.pages.blocks import Chart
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
ROOM = 44  # characters along an axis


def svg(chart: Chart, currency: str) -> str:
    chart = in_axis_units(chart, currency)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently does not support|constrained_layout"
        )
        figure = Figure((4.8, 3.1), layout="constrained")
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
            step = (
                1 if sideways else ceil(len(chart.x) * (min(max(map(len, chart.x)), 10) + 2) / ROOM)
            )
            labels = [
                shorten(printable(label), 26, placeholder="…") if sideways else fill(label, 10)
                for label in chart.x[::step]
            ]
            across.set_ticks(range(0, len(chart.x), step), labels)
        if sideways:
            axes.invert_yaxis()
            axes.locator_params("x", nbins=3)
        values.grid(True)
        figure.suptitle(fill(printable(chart.title), 46), size=11, weight="bold")
        if len(chart.plots) > 1:
            figure.legend(
                loc="outside lower center",
                ncols=3 if sum(len(plot.name) for plot in chart.plots) < 32 else 2,
                frameon=False,
            )
        figure.savefig(
            text := io.StringIO(),
            format="svg",
            metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")),
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _tick(kind: str, currency: str, value: float, _: int) -> str:
    if kind == "money":
        return spell(value, kind, currency).removesuffix(".00")
    return np.format_float_positional(value + 0.0, 9, trim="-").replace("-", "−")


def _lines(axes: Any, chart: Chart, currency: str) -> None:
    x = np.arange(len(chart.x)) if isinstance(chart.x[0], str) else chart.x
    for plot in chart.plots:
        axes.plot(
            x,
            np.array(plot.values, float),
            LINES[plot.style],
            color=f"#{plot.colour}",
            label=printable(plot.name),
        )
    if chart.kind.startswith("log"):
        axes.set_xscale("log")
    if chart.kind == "log-log lines":
        axes.set_yscale("log")
    if chart.kind == "lines":
        axes.axhline(0, color="#404040", linewidth=0.8)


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
        draw(
            x + shift,
            np.array(plot.values, float),
            width,
            color=f"#{plot.colour}",
            label=printable(plot.name),
        )
