"""The report on the outlets that exist."""

import pandas as pd

from forecast.names import counted, listed
from forecast.records.basics import ENDS
from forecast.records.days import YEAR
from forecast.report.pages import budget, rhythm, track_record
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
    table_of,
    warnings,
    with_range,
)
from forecast.report.pages.data import files_read
from forecast.report.pages.sentences import was_read
from forecast.report.pages.spelling import made_today, more_or_less, ranged, spell
from forecast.results import SalesForecast
from forecast.settings import USUAL_ELASTICITY, value_of

CHARTED_MONTHS = 24  # of history
DAYS_BY_OUTLET = 28
MOST_ITEMS = 200
MOST_OUTLETS = 5  # against the budget, on the front
FIT_ON_A_PAGE = 60  # outlets


def kind_of(run: SalesForecast) -> str:
    return "sum" if run.measure == "net_sales" else "count"


def answer(run: SalesForecast) -> str:
    kind, currency = kind_of(run), run.source.city.currency
    year = ranged(run.next_year, kind, currency, " orders" if kind == "count" else "")
    text = (
        f"In the twelve months from {spell(run.start, 'date')}, {run.source.name} should take "
        f"{year}"
    )
    if not run.last_year:
        return text + "."
    than = more_or_less(run.next_year.estimate / run.last_year - 1)
    return f"{text}, {than} the {spell(run.last_year, kind, currency)} of the last twelve."


def decided(run: SalesForecast) -> str:
    if not (without := run.without_decisions):
        return ""
    kind, currency = kind_of(run), run.source.city.currency
    changes = {
        "price_change": "a change of {:+.1%} in all prices",
        "growth": "growth of {:+.1%} a year",
        "elasticity": "an elasticity of {:g}",
    }
    text = (
        "That is with "
        f"{listed(changes[name].format(given.value) for name, given in run.decided.items())}. "
        f"Without it, the year is {ranged(without, kind, currency)}."
    )
    if price := value_of(run.decided, "price_change"):
        orders = (1 + price) ** run.decided.get("elasticity", USUAL_ELASTICITY).value - 1
        text += f" The new prices are taken to change the number of orders by {orders:+.1%}."
    return text


def growth(run: SalesForecast) -> str:
    return (
        f"Over those twelve months, the forecast carries growth of {run.growth:+.1%} at the same "
        "outlets."
    )


def against_budget(run: SalesForecast, most: int) -> Blocks:
    if not run.budget:
        return []
    said = (
        budget.so_far(run.budget, run.source.city.currency),
        budget.outcome(run.budget, run.source.city.currency),
    )
    first, *rest = filter(None, said)
    return [Text(first, "answer"), *paragraphs(*rest), *budget.by_outlet(run.budget, most)]


def _figures(run: SalesForecast, table: pd.DataFrame, first: tuple[str, str], when: str) -> Grid:
    kind = kind_of(run)
    shown = {
        when: first,
        "estimate": ("Forecast", kind),
        "low": ("Low", kind),
        "high": ("High", kind),
    }
    return table_of(
        table,
        shown
        | {"orders": ("Orders", "count"), "revenue_per_order": ("Revenue per order", "money")},
    )


def _month_labels(run: SalesForecast, table: pd.DataFrame) -> list[str]:
    first, *rest = (spell(month, "month") for month in table["month"])
    return [f"Rest of {first}" if run.start.day > 1 else first, *rest]


def months_grid(run: SalesForecast, table: pd.DataFrame) -> Grid:
    return _figures(run, table.assign(month=_month_labels(run, table)), ("Month", "text"), "month")


def _year_grid(run: SalesForecast) -> Grid:
    grid = months_grid(run, run.year_months)
    last = pd.Timestamp(run.start) + pd.Timedelta(days=YEAR - 1)
    rows = [list(row) for row in grid.rows]
    if not last.is_month_end:
        rows[-1][0] = f"To {last.day} {rows[-1][0]}"
    total = ["Twelve months", *vars(run.next_year).values()]
    return Grid(
        grid.columns, [*rows, total + [None] * (len(grid.columns) - len(total))], ("Twelve months",)
    )


def _chart(run: SalesForecast) -> Chart:
    past, ahead = run.history.tail(CHARTED_MONTHS), run.year_months
    ahead = ahead.iloc[1:-1] if run.start.day > 1 else ahead.head(12)
    months = pd.date_range(
        min([*past["month"], *ahead["month"]]), ahead["month"].iloc[-1], freq="MS"
    )
    past, ahead = (table.set_index("month").reindex(months) for table in (past, ahead))
    plots = [
        Plot("Actual", list(past["actual"]), "404040"),
        *with_range("Forecast", *(ahead[end] for end in ENDS)),
    ]
    return Chart(
        "lines",
        "Whole months, past and forecast",
        [spell(month, "month") for month in months],
        plots,
        y_kind=kind_of(run),
    )


def sales_pages(run: SalesForecast) -> list[Page]:
    summary: Blocks = [
        Text(f"{run.source.name}: the year ahead", "title"),
        made_today(),
        *against_budget(run, MOST_OUTLETS),
    ]
    summary += [
        Text(answer(run), "body" if run.budget else "answer"),
        *paragraphs(decided(run)),
        _chart(run),
        _year_grid(run),
    ]
    summary += [
        *paragraphs(growth(run), track_record.replayed(run.track_record)),
        *warnings(run.notes, "Data"),
    ]
    data: Blocks = [
        Text("What the forecast rests on", "title"),
        Text(was_read(run.source)),
        *remarks(run.notes),
    ]
    record: Blocks = [
        Text("How this would have done on your own past", "title"),
        *track_record.sales_blocks(run.track_record),
    ]
    return [
        Page("Summary", summary, front=True),
        *_outlets(run),
        *budget.budget_page(run.budget, run.source.city.currency),
        *_days(run),
        Page("Season", _season(run)),
        *_running(run),
        *([Page("Track record", record)] if run.replays else []),
        Page("Data", [*data, *files_read([run.source.city])]),
    ]


def _by_outlet(run: SalesForecast, table: pd.DataFrame, headers: list[str]) -> Grid:
    values = table["estimate"].to_numpy().reshape(len(run.outlets), -1)[:, : len(headers)]
    rows = [
        [name, *row] for name, row in zip(run.outlets.index, values.round().tolist(), strict=True)
    ]
    return Grid([("Outlet", "text"), *((header, kind_of(run)) for header in headers)], rows)


def _outlets(run: SalesForecast) -> list[Page]:
    chain = Page(
        "Chain months",
        [Text("The whole chain, month by month", "title"), months_grid(run, run.chain_months)],
    )
    if not len(run.outlets):
        return [chain]
    table, kind = run.outlets.sort_values("next_year", ascending=False).reset_index(), kind_of(run)
    table["change"] = table["next_year"] / table["last_year"].where(table["last_year"] > 0) - 1
    shown = {
        "outlet": ("Outlet", "text"),
        "opened": ("Opened", "month"),
        "last_year": ("Last twelve months", kind),
        "next_year": ("Next twelve months", kind),
        "next_year_low": ("Low", kind),
        "next_year_high": ("High", kind),
        "change": ("Change", "change"),
    }
    months = _by_outlet(run, run.months, _month_labels(run, run.chain_months))
    return [
        Page(
            "Outlets",
            [
                Text("Each outlet, largest first", "title"),
                table_of(table.dropna(axis=1, how="all"), shown),
            ],
            front=1 < len(table) <= FIT_ON_A_PAGE,
        ),
        chain,
        Page("Months", [Text("Each outlet, month by month", "title"), months]),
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
        )
    ]
    if len(run.source.takings.outlets if run.source.takings else ()) > 1 and len(run.outlets):
        headers = [spell(day, "day")[:-5] for day in run.chain_days["day"][:DAYS_BY_OUTLET]]
        title = Text(f"Each outlet's next {len(headers)} days", "title")
        pages.append(
            Page(
                "Outlet days",
                [title, Text("--json gives every later day."), _by_outlet(run, run.days, headers)],
            )
        )
    return pages


def _season(run: SalesForecast) -> Blocks:
    blocks: Blocks = [Text("What the season and each festival are worth", "title")]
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
            ("Days seen", "count"),
        ]
        blocks += [
            Grid(columns, rows_of(run.events)),
            Text(
                "At -100%, outlets are closed. We trust what has been seen only once or twice "
                "less, and so show it as smaller than it was."
            ),
        ]
    return blocks


def _running(run: SalesForecast) -> list[Page]:
    blocks = [*rhythm.weekdays(run.weekdays), *rhythm.hours(run.hours)]
    pages = []
    if blocks:
        pages.append(Page("Busy times", [Text("Busy weekdays and hours", "title"), *blocks]))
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
                    *paragraphs(
                        f"These are the {MOST_ITEMS} best sellers. The Python API has them all."
                        if len(run.portions) > MOST_ITEMS
                        else ""
                    ),
                    Grid(columns, rows_of(table.reset_index())),
                ],
            )
        )
    return pages
