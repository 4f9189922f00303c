"""Excel's own charts. Their figures stand on a hidden sheet, and are cached in the chart too."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, isfinite, log10
from typing import Any

from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumRef,
    NumVal,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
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
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from forecast.names import printable
from forecast.report.pages.blocks import NAVY, Chart, Plot
from forecast.report.xlsx.formats import number_format

WIDTH, ROW = 19.5, 0.5  # cm
BARS = ("columns", "bars", "waterfall", "tornado")
ROWS = 18  # of a sheet, that a chart takes


def rows_taken(spec: Chart) -> int:
    """Bars that lie on their side need room for every label."""
    if spec.kind not in ("bars", "tornado"):
        return ROWS
    return max(ROWS, 8 + round(1.5 * len(spec.x)))


def draw(spec: Chart, data: Worksheet, currency: str) -> Any:
    plots = spec.steps if spec.kind == "waterfall" else spec.plots
    labelled = isinstance(spec.x[0], str)
    chart: Any = BarChart() if spec.kind in BARS else LineChart() if labelled else ScatterChart()
    x = _labels(data, spec.x) if labelled else AxDataSource(numRef=_numbers(data, spec.x))
    for number, plot in enumerate(plots):
        y = NumDataSource(_numbers(data, plot.values, _label_format(spec, plot, currency)))
        series: Any = Series(cat=x, val=y) if labelled else XYSeries(xVal=x, yVal=y)
        series.idx = series.order = number
        series.tx = SeriesLabel(v=printable(plot.name))
        (_paint_bar if spec.kind in BARS else _paint_line)(series, plot)
        chart.series.append(series)

    chart.title = _title(spec.title, 1200)
    chart.width = WIDTH
    chart.height = ROW * rows_taken(spec)
    chart.varyColors = False
    chart.roundedCorners = False
    unnamed = [LegendEntry(idx=n, delete=True) for n, plot in enumerate(plots) if not plot.name]
    # Excel takes a missing overlay as true, and draws the legend over the plot.
    chart.legend = Legend("b", unnamed, overlay=False) if len(spec.plots) > 1 else None
    for axis, title, kind in (
        (chart.x_axis, spec.x_title, "" if labelled else spec.x_kind),
        (chart.y_axis, spec.y_title, spec.y_kind),
    ):
        axis.title, axis.delete, axis.tickLblPos = _title(title, 900), False, "low"
        axis.number_format = number_format(kind or "text", currency)
        axis.numFmt.sourceLinked = False
    chart.x_axis.majorGridlines = None
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E5E5E5"))
    if spec.kind in BARS:
        _shape_bars(chart, spec, currency)
    elif labelled:
        chart.x_axis.tickLblSkip = chart.x_axis.tickMarkSkip = ceil(len(spec.x) / 12)
        chart.display_blanks = "gap"
    else:
        _scale(chart, spec)
    return chart


def _label_format(spec: Chart, plot: Plot, currency: str) -> str:
    if spec.kind != "waterfall":
        return ""
    sign = {"Rise": "+", "Fall": "-"}.get(plot.name, "")
    return sign + number_format("money", currency).partition(";")[0]


def _column(data: Worksheet, values: Sequence[Any], shown_as: str = "") -> str:
    """Write the values into the next free column, and return their reference."""
    column = len(data.column_dimensions) + 1  # max_column would look at every cell
    data.column_dimensions[get_column_letter(column)].width = 14
    for row, value in enumerate(values, 1):
        cell = data.cell(row, column, value)
        if isinstance(value, str):
            cell.data_type = "s"
        elif shown_as:  # some programs label a bar as its cell is shown
            cell.number_format = shown_as
    letter = get_column_letter(column)
    return f"'{data.title}'!${letter}$1:${letter}${len(values)}"


def _numbers(data: Worksheet, values: Iterable[Any], shown_as: str = "") -> NumRef:
    known = [float(v) if v is not None and isfinite(v) else None for v in values]
    points = [NumVal(idx=n, v=v) for n, v in enumerate(known) if v is not None]
    return NumRef(_column(data, known, shown_as), NumData(shown_as or None, len(known), points))


def _labels(data: Worksheet, labels: Sequence[str]) -> AxDataSource:
    texts = [printable(label) for label in labels]
    cache = StrData(len(texts), [StrVal(n, text) for n, text in enumerate(texts)])
    return AxDataSource(strRef=StrRef(_column(data, texts), cache))


def _font(size: int, colour: str = "000000") -> CharacterProperties:
    return CharacterProperties(sz=size, b=size > 1000, solidFill=colour)


def _title(text: str, size: int) -> Title | None:
    run = RegularTextRun(rPr=_font(size), t=printable(text))
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=_font(size)), r=[run])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False) if text else None


def _paint_bar(series: Any, plot: Plot) -> None:
    fill = plot.colour or None
    series.graphicalProperties = GraphicalProperties(solidFill=fill, noFill=fill is None)
    series.invertIfNegative = False


def _paint_line(series: Any, plot: Plot) -> None:
    series.smooth, series.marker.symbol = False, "none"
    dash: Any = "dash" if plot.style == "dashes" else "solid"
    line = LineProperties(solidFill=plot.colour, w=22_000, prstDash=dash)
    series.graphicalProperties.line = LineProperties(noFill=True) if plot.style == "dots" else line
    if plot.style == "dots":
        series.marker.symbol, series.marker.size = "circle", 6
        series.marker.graphicalProperties = GraphicalProperties(solidFill=plot.colour)


def _shape_bars(chart: Any, spec: Chart, currency: str) -> None:
    chart.gapWidth = 50
    if spec.kind in ("bars", "tornado"):
        chart.type, chart.x_axis.scaling.orientation, chart.y_axis.crosses = "bar", "maxMin", "max"
        chart.x_axis.tickLblSkip = 1
        chart.y_axis.tickLblPos = "high"  # the far end of a reversed axis is the bottom
    if spec.kind in ("waterfall", "tornado"):
        chart.overlap = 100
    if spec.kind == "waterfall":
        chart.grouping, chart.y_axis.scaling.min = "stacked", spec.floor
        for series, plot in zip(chart.series[1:], spec.steps[1:], strict=True):
            font = _font(1000, "FFFFFF" if plot.colour == NAVY else "000000")
            style = RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=font))])
            series.dLbls = DataLabelList(dLblPos="inEnd", txPr=style, showVal=True)
            for other in ("SerName", "CatName", "LegendKey", "Percent", "BubbleSize"):
                setattr(series.dLbls, f"show{other}", False)


def _scale(chart: Any, spec: Chart) -> None:
    x, y = chart.x_axis.scaling, chart.y_axis.scaling
    chart.scatterStyle = "lineMarker"
    x.min, x.max = min(spec.x), max(max(spec.x), min(spec.x) + 1)
    if spec.kind.startswith("log"):
        x.logBase, x.min, x.max = 10, 10 ** floor(log10(x.min)), 10 ** ceil(log10(x.max))
    if spec.kind == "log-log lines":
        y.logBase, chart.x_axis.crosses = 10, "min"
    if spec.kind in ("log lines", "parity"):
        y.min = spec.floor
    if spec.kind == "parity":
        x.min, x.max = y.min, None
