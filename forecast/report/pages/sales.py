"""The report on the outlets that exist."""

import pandas as pd

from forecast.names import counted, listed
from forecast.report.pages import rhythm, track_record
from forecast.report.pages.blocks import (
    GREY,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    paragraphs,
    remarks,
    rows_of,
    warnings,
    with_range,
)
from forecast.report.pages.data import files_read
from forecast.report.pages.sentences import was_read
from forecast.report.pages.spelling import ranged, roughly, spell
from forecast.results import SalesForecast

CHARTED_MONTHS = 24  # of history
DAYS_BY_OUTLET = 28
MOST_ITEMS = 200


def kind_of(run: SalesForecast) -> str:
    return "sum" if run.measure == "net_sales" else "count"


def answer(run: SalesForecast) -> str:
    kind, currency = kind_of(run), run.source.city.currency
    year = ranged(run.next_year, kind, currency, " orders" * (kind == "count"))
    text = f"In the next twelve months, {run.source.name} should take {year}"
    if not run.last_year:
        return text + "."
    change, last = (
        run.next_year.estimate / run.last_year - 1,
        spell(roughly(run.last_year), kind, currency),
    )
    than = (
        f"{abs(change):.1%} {'more' if change > 0 else 'less'} than"
        if abs(change) >= 5e-4
        else "the same as"
    )
    return f"{text}, {than} the {last} of the last twelve."


def _figures(run: SalesForecast, table: pd.DataFrame, first: tuple[str, str], when: str) -> Grid:
    kind = kind_of(run)
    shown = {
        when: first,
        "estimate": ("Forecast", kind),
        "low": ("90% range: low", kind),
        "high": ("90% range: high", kind),
    }
    if "orders" in table:
        shown |= {
            "orders": ("Orders", "count"),
            "revenue_per_order": ("Revenue per order", "money"),
        }
    return Grid(list(shown.values()), rows_of(table, *shown))


def _starts_late(run: SalesForecast) -> bool:
    takings = run.source.takings
    return bool(takings and pd.Timestamp(int(takings.ends[-1]), unit="D").day > 1)


def months_grid(run: SalesForecast, table: pd.DataFrame) -> Grid:
    labels = [
        "Rest of " * (not n and _starts_late(run)) + spell(month, "month")
        for n, month in enumerate(table["month"])
    ]
    return _figures(run, table.assign(month=labels), ("Month", "text"), "month")


def _chart(run: SalesForecast) -> Chart:
    past, ahead = run.history.tail(CHARTED_MONTHS), run.chain_months.iloc[int(_starts_late(run)) :]
    labels = [spell(month, "month") for month in (*past["month"], *ahead["month"])]
    plots = with_range(
        "Forecast", *([None] * len(past) + list(ahead[end]) for end in ("estimate", "low", "high"))
    )
    actual = Plot("Actual", [*past["actual"], *[None] * len(ahead)], "404040")
    return Chart(
        "lines", "Whole months, past and forecast", labels, [actual, *plots], y_kind=kind_of(run)
    )


def sales_pages(run: SalesForecast) -> list[Page]:
    summary: Blocks = [
        Text(f"{run.source.name}: the year ahead", "title"),
        Text(answer(run), "answer"),
    ]
    summary += [_chart(run), months_grid(run, run.chain_months)]
    summary += [*paragraphs(track_record.replayed(run.track_record)), *warnings(run.notes)[:6]]
    data: Blocks = [
        Text("What the forecast rests on", "title"),
        Text(was_read(run.source)),
        *remarks(run.notes),
    ]
    record: Blocks = [
        Text("How this would have done on your own past", "title"),
        *track_record.sales_blocks(run.track_record),
    ]
    pages = [
        Page("Summary", summary, one_page=True),
        *_outlets(run),
        *_days(run),
        Page("Season", _season(run)),
        *_running(run),
        *[Page("Track record", record)] * bool(run.replays),
    ]
    return [*pages, Page("Data", [*data, *files_read([run.source.city])])]


def _by_outlet(run: SalesForecast, table: pd.DataFrame, headers: list[str]) -> Grid:
    values = table["estimate"].to_numpy().reshape(len(run.outlets), -1)[:, : len(headers)]
    rows = [
        [name, *row] for name, row in zip(run.outlets.index, values.round().tolist(), strict=True)
    ]
    return Grid([("Outlet", "text"), *((header, kind_of(run)) for header in headers)], rows)


def _outlets(run: SalesForecast) -> list[Page]:
    if not len(run.outlets):
        return []
    table, kind = run.outlets.sort_values("next_year", ascending=False).reset_index(), kind_of(run)
    table["change"] = table["next_year"] / table["last_year"].where(table["last_year"] > 0) - 1
    months = [row[0] for row in months_grid(run, run.chain_months).rows]
    shown = {
        "outlet": ("Outlet", "text"),
        "opened": ("Opened", "month"),
        "last_year": ("Last twelve months", kind),
        "next_year": ("Next twelve months", kind),
        "change": ("Change", "change"),
        "estimate": (f"{months[0]} to {months[-1]}", kind),
        "low": ("Its low", kind),
        "high": ("Its high", kind),
    }
    shown = {name: column for name, column in shown.items() if table[name].notna().any()}
    grid = Grid(
        list(shown.values()), rows_of(table.astype(object).where(table.notna(), None), *shown)
    )
    return [
        Page("Outlets", [Text("Each outlet, largest first", "title"), grid]),
        Page(
            "Months",
            [Text("Each outlet, month by month", "title"), _by_outlet(run, run.months, months)],
        ),
    ]


def _days(run: SalesForecast) -> list[Page]:
    if run.chain_days is None or run.days is None:
        return []
    pages = [
        Page(
            "Days",
            [
                Text("The whole chain, day by day", "title"),
                _figures(run, run.chain_days, ("Day", "day"), "day"),
            ],
            long=True,
        )
    ]
    if len(run.source.takings.outlets if run.source.takings else ()) > 1 and len(run.outlets):
        headers = [spell(day, "day")[:-5] for day in run.chain_days["day"][:DAYS_BY_OUTLET]]
        title = Text(f"Each outlet's next {len(headers)} days", "title")
        pages.append(Page("Outlet days", [title, _by_outlet(run, run.days, headers)], long=True))
    return pages


def _season(run: SalesForecast) -> Blocks:
    blocks: Blocks = [Text("What the season and each festival are worth", "title")]
    if run.growth:
        blocks.append(
            Text(
                f"The forecast carries on a change of {run.growth:+.1%} a year at the same outlets."
            )
        )
    if run.season is None:
        blocks.append(Text("With under a year of sales, the season is unknown."))
    else:
        labels = [f"{pd.Timestamp(2001, month, 1):%b}" for month in run.season["month"]]
        plots = [Plot("Effect", list(run.season["effect"]), GREY)]
        blocks.append(
            Chart(
                "columns",
                "A day in each month, against the year's average",
                labels,
                plots,
                y_kind="rough change",
            )
        )
    if len(run.events):
        columns = [
            ("Holiday or event", "text"),
            ("Against an ordinary day", "rough change"),
            (f"{run.period.capitalize()}s seen", "count"),
        ]
        blocks += [
            Grid(columns, rows_of(run.events)),
            Text(
                "At -100%, outlets are closed. What has been seen only once or twice is shrunk "
                "towards no effect."
            ),
        ]
    return blocks


def _running(run: SalesForecast) -> list[Page]:
    blocks = [*rhythm.weekdays(run.weekdays), *rhythm.hours(run.hours)]
    pages = [Page("Busy times", [Text("Busy weekdays and hours", "title"), *blocks])] * bool(blocks)
    if run.portions is not None:
        table = run.portions.head(MOST_ITEMS)
        kind = "count" if table.to_numpy().mean() >= 5 else "tenths"
        columns = [("Item", "text"), *((spell(day, "day")[:-5], kind) for day in table.columns)]
        where = (
            listed(run.outlets.index)
            if len(run.outlets) < 4
            else counted(len(run.outlets), "outlet")
        )
        pages.append(
            Page(
                "Portions",
                [
                    Text(f"Portions for the next two weeks, at {where}", "title"),
                    Grid(columns, rows_of(table.reset_index())),
                ],
            )
        )
    return pages
