"""The backtest, as a workbook of its own and as a sheet of a city's report."""

from forecast.names import listed
from forecast.per_order.ladder import METHODS
from forecast.report.pages.blocks import (
    GREY,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    rows_of,
)
from forecast.report.pages.sentences import tried
from forecast.results import Backtest, Forecast


def how(record: Backtest) -> str:
    split = (
        "even weeks, and the truth from odd weeks"
        if record.halves == "weeks"
        else f"alternate {record.halves}, and the truth from the rest"
    )
    return (
        f"Each {record.unit} was forecast from the others, without its prices. "
        f"Its mix and items per order came from {split}."
    )


def verdict(record: Backtest) -> list[str]:
    error = record.methods["mean_absolute_error"]
    return [
        tried(record, METHODS[m][1].words, error[m])
        for m in ("mix_corrected", "mix_and_size_corrected")
    ]


def worst(record: Backtest, method: str = "mix_corrected") -> str:
    missed = record.outlets[method] / record.outlets["actual"] - 1
    names = missed.abs().nlargest(3).index
    return f"The worst forecasts were {listed(f'{name} ({missed[name]:+.0%})' for name in names)}."


def methods_grid(record: Backtest) -> Grid:
    columns = [("Method", "text"), ("Average miss", "share"), ("Bias", "change")]
    columns += [("90% range held", "chance"), ("Range, either way", "chance")]
    return Grid(
        columns,
        [[METHODS[m][0], *row] for m, row in zip(METHODS, rows_of(record.methods), strict=True)],
    )


def _outlets_grid(record: Backtest, method: str, others: list[str]) -> Blocks:
    table = record.outlets.reset_index()
    table["miss"] = table[method] / table["actual"] - 1
    table = table.sort_values("miss", key=abs, ascending=False)
    columns = [(record.unit.capitalize(), "text"), ("Orders scored", "count"), ("Actual", "money")]
    columns += [
        ("Forecast", "money"),
        ("Miss", "change"),
        *((METHODS[m][0], "money") for m in others),
    ]
    actual = list(table["actual"])
    plots = [Plot("Forecast", list(table[method]), style="dots"), Plot("Exact", actual, GREY)]
    chart = Chart(
        "parity",
        "Forecast against actual",
        actual,
        plots,
        "Actual revenue per order",
        "Forecast",
        "money",
        "money",
    )
    return [
        chart,
        Grid(columns, rows_of(table, "name", "orders", "actual", method, "miss", *others)),
    ]


def backtest_pages(record: Backtest) -> list[Page]:
    summary: Blocks = [
        Text(f"Would this have predicted {record.source.name}'s {record.unit}s?", "title"),
        Text(" ".join(verdict(record)), "answer"),
        methods_grid(record),
        Text(how(record) + " A positive bias means that forecasts were too high."),
        Text(worst(record)),
        *(Text(note.text, "warning" if note.warning else "body") for note in record.notes),
    ]
    outlets: Blocks = [
        Text(f"Revenue per order of each {record.unit}, worst forecast first", "title"),
        Text(
            "The forecast is the corrected one, from the mix alone. On the line, it would be exact."
        ),
        *_outlets_grid(record, "mix_corrected", [m for m in METHODS if m != "mix_corrected"]),
    ]
    return [Page("Summary", summary), Page("Outlets", outlets)]


def track_record(run: Forecast, record: Backtest) -> Page:
    given = all(city.size_from != "mix" for city in run.forecasts)
    method = "mix_and_size_corrected" if given else "mix_corrected"
    blocks: Blocks = [
        Text("How the method did on your own outlets", "title"),
        Text(verdict(record)[given], "answer"),
        Text(" ".join([how(record), worst(record, method), *(note.text for note in record.notes)])),
        methods_grid(record),
    ]
    for city in run.forecasts:
        if city.analogues is None:
            continue
        columns = [(f"Outlets most like {city.target.title}", "text"), ("Mix in common", "chance")]
        columns += [
            ("Revenue per order", "money"),
            ("Items per order", "number"),
            ("Orders", "count"),
        ]
        blocks.append(Grid(columns, rows_of(city.analogues)))
    return Page("Track record", [*blocks, *_outlets_grid(record, method, [])])
