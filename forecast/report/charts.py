"""Excel's own charts, drawn from a grid's cells."""

from math import ceil, floor, log10
from typing import Any

from openpyxl.chart import BarChart, Reference, ScatterChart, Series
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.worksheet.worksheet import Worksheet

from forecast.names import printable
from forecast.report.pages import Chart, Grid, number_format

NAVY, GREY, ORANGE, GREEN, RED = "1F4E79", "A6A6A6", "E07B00", "2E8B57", "C0392B"
COLOURS = {
    "waterfall": (None, NAVY, GREEN, RED),
    "tornado": (ORANGE, NAVY),
    "range": (NAVY, GREY, GREY, RED),
    "parity": (NAVY, GREY),
    "log lines": (GREY, NAVY, ORANGE, GREEN),
    "lines": (NAVY, ORANGE),
    "log-log lines": (NAVY, ORANGE),
}
PALETTE = (GREY, NAVY, ORANGE, GREEN, RED, "7030A0")
WIDTH, HEIGHT = 17, 9.5  # cm


def draw(sheet: Worksheet, spec: Chart, grid: Grid, header_row: int, currency: str) -> Any:
    count = min(spec.rows or len(grid.rows), len(grid.rows))
    rows = {"min_row": header_row + 1, "max_row": header_row + count}
    barred = spec.kind in ("columns", "bars", "waterfall", "tornado")
    chart = BarChart() if barred else ScatterChart(scatterStyle="lineMarker")
    labels = Reference(sheet, min_col=spec.x + 1, **rows)
    colours = COLOURS.get(spec.kind, PALETTE)
    for number, column in enumerate(spec.series):
        values = Reference(sheet, min_col=column + 1, **rows)
        series = Series(
            values, None if barred else labels, title=printable(grid.columns[column][0])
        )
        (_paint_bar if barred else _paint_line)(
            series, spec.kind, number, colours[number % len(colours)]
        )
        chart.series.append(series)
    if barred:
        chart.set_categories(labels)
        _shape_bars(chart, spec.kind)
        if spec.kind == "waterfall":  # from 0, the steps would be slivers
            levels = [row[2] for row in grid.rows]
            step = _step(max(levels) - min(levels) + max(levels) / 100)
            chart.y_axis.scaling.min = max(floor(min(levels) / step) - 2, 0) * step
    else:
        xs = [row[spec.x] for row in grid.rows]
        ys = [row[c] for row in grid.rows for c in spec.series if row[c] == row[c]]
        _scale(chart, spec.kind, xs, ys)

    chart.title = _title(spec.title, 1200)
    chart.width, chart.height, chart.varyColors, chart.roundedCorners = WIDTH, HEIGHT, False, False
    chart.legend.position = "b"
    chart.legend = None if len(spec.series) == 1 else chart.legend
    axes = ((chart.x_axis, spec.x_title, spec.x), (chart.y_axis, spec.y_title, spec.series[-1]))
    for axis, title, column in axes:
        kind = grid.columns[column][1]
        axis.title, axis.delete, axis.tickLblPos = _title(title, 900), False, "low"
        if kind != "text":
            plain = kind in ("fine", "tiny")
            axis.number_format = (
                "General" if plain else number_format(kind.removeprefix("fine "), currency)
            )
            axis.numFmt.sourceLinked = False
    if spec.kind in ("bars", "tornado"):
        chart.y_axis.tickLblPos = "high"  # the far end of a reversed axis is the bottom
    chart.x_axis.majorGridlines = None
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E5E5E5"))
    return chart


def _title(text: str, size: int) -> Title:
    font = CharacterProperties(sz=size, b=size > 1000)
    run = RegularTextRun(rPr=font, t=printable(text))
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=font), r=[run])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _paint_bar(series: Any, kind: str, number: int, colour: str | None) -> None:
    series.graphicalProperties = GraphicalProperties(solidFill=colour, noFill=colour is None)
    series.invertIfNegative = False


def _paint_line(series: Any, kind: str, number: int, colour: str | None) -> None:
    series.smooth, series.marker.symbol = False, "none"
    series.graphicalProperties.line = LineProperties(solidFill=colour, w=22_000)
    if kind == "range" and number in (1, 2):
        series.graphicalProperties.line.prstDash = "dash"
    if kind == "parity" and number == 0:
        series.graphicalProperties.line = LineProperties(noFill=True)
    if (kind == "parity" and number == 0) or kind == "log-log lines":
        series.marker.symbol, series.marker.size = "circle", 6
        series.marker.graphicalProperties = GraphicalProperties(solidFill=colour)


def _shape_bars(chart: Any, kind: str) -> None:
    chart.gapWidth = 50
    if kind in ("bars", "tornado"):
        chart.type, chart.x_axis.scaling.orientation, chart.y_axis.crosses = "bar", "maxMin", "max"
        chart.x_axis.tickLblSkip = 1
    if kind in ("waterfall", "tornado"):
        chart.overlap = 100
    if kind == "waterfall":
        chart.grouping = "stacked"
        chart.legend.legendEntry = [LegendEntry(idx=0, delete=True)]


def _step(span: float) -> float:
    return float(10 ** floor(log10(span / 1.5)))


def _scale(chart: Any, kind: str, xs: list[float], ys: list[float]) -> None:
    x, y = chart.x_axis.scaling, chart.y_axis.scaling
    x.min, x.max = min(xs), max(max(xs), min(xs) + 1)
    if kind.startswith("log"):
        x.logBase, x.min, x.max = 10, 10 ** floor(log10(x.min)), 10 ** ceil(log10(x.max))
    if kind == "log-log lines":
        y.logBase, chart.x_axis.crosses = 10, "min"
    if kind == "range":
        chart.x_axis.majorUnit, y.min = 1, 0
    if kind in ("log lines", "parity") and max(ys) > min(ys):
        step = _step(max(ys) - min(ys))
        y.min, y.max = floor(min(ys) / step) * step, ceil(max(ys) / step) * step
    if kind == "parity":
        x.min, x.max = y.min, y.max
