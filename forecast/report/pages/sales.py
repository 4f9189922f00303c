"""The report on the outlets that exist."""

from calendar import month_abbr
from collections.abc import Iterable
from dataclasses import astuple

import pandas as pd

from forecast.names import counted, listed
from forecast.records.basics import ENDS
from forecast.records.days import YEAR
from forecast.report.pages import budget, track_record
from forecast.report.pages.blocks import (
    DARK,
    GREY,
    Chart,
    Grid,
    Page,
    Part,
    Parts,
    Plot,
    answer,
    pages,
    remarks,
    rows_of,
    table_of,
    title,
    warnings,
    with_range,
)
from forecast.report.pages.data import files_read
from forecast.report.pages.rhythm import busy_times
from forecast.report.pages.sentences import was_read
from forecast.report.pages.spelling import made_today, more_or_less, ranged, spell
from forecast.results import SalesForecast
from forecast.settings import USUAL_ELASTICITY, value_of

CHARTED_MONTHS = 24  # of history
DAYS_BY_OUTLET = 28
MOST_ITEMS = 200
MOST_OUTLETS = 5  # against the budget, on the front
FIT_ON_A_PAGE = 60  # outlets
NAMED_OUTLETS = 3  # in a title
WHOLE_PORTIONS = 5  # a day, on average, from which tenths are not shown
DECISIONS = {
    "price_change": "a change of {:+.1%} in all prices",
    "growth": "growth of {:+.1%} a year",
    "elasticity": "an elasticity of {:g}",
}


def kind_of(run: SalesForecast) -> str:
    return "sum" if run.measure == "net_sales" else "count"


def year_ahead(run: SalesForecast) -> str:
    kind, currency = kind_of(run), run.source.city.currency
    year = ranged(run.next_year, kind, currency, " orders" if kind == "count" else "")
    start = spell(run.start, "date")
    text = f"In the twelve months from {start}, {run.source.name} should take {year}"
    if not run.last_year:
        return text + "."
    than = more_or_less(run.next_year.estimate / run.last_year - 1)
    return f"{text}, {than} the {spell(run.last_year, kind, currency)} of the last twelve."


def decided(run: SalesForecast) -> str:
    if not run.without_decisions:
        return ""
    changes = listed(DECISIONS[name].format(given.value) for name, given in run.decided.items())
    without = ranged(run.without_decisions, kind_of(run), run.source.city.currency)
    text = f"That is with {changes}. Without it, the year is {without}."
    if price := value_of(run.decided, "price_change"):
        orders = (1 + price) ** run.decided.get("elasticity", USUAL_ELASTICITY).value - 1
        text += f" The new prices are taken to change the number of orders by {orders:+.1%}."
    return text


def against_budget(run: SalesForecast) -> Parts:
    if standing := run.budget:
        said = (say(standing, run.source.city.currency) for say in (budget.so_far, budget.outcome))
        first, *rest = filter(None, said)
        yield answer(first), rest, budget.by_outlet(standing, MOST_OUTLETS)


def _figures(run: SalesForecast, table: pd.DataFrame, first: dict[str, tuple[str, str]]) -> Grid:
    headers = {"estimate": "Forecast", "low": "Low", "high": "High"}
    shown = first | {name: (header, kind_of(run)) for name, header in headers.items()}
    shown |= {"orders": ("Orders", "count"), "revenue_per_order": ("Revenue per order", "money")}
    return table_of(table, shown)


def _month_labels(run: SalesForecast, table: pd.DataFrame) -> list[str]:
    first, *rest = (spell(month, "month") for month in table["month"])
    return [f"Rest of {first}" if run.start.day > 1 else first, *rest]


def _day_labels(days: Iterable[pd.Timestamp]) -> list[str]:
    return [f"{day:%a} {day.day} {day:%b}" for day in days]


def months_grid(run: SalesForecast, table: pd.DataFrame) -> Grid:
    table = table.assign(month=_month_labels(run, table))
    return _figures(run, table, {"month": ("Month", "text")})


def _year_grid(run: SalesForecast) -> Grid:
    grid = months_grid(run, run.year_months)
    last = pd.Timestamp(run.start) + pd.Timedelta(days=YEAR - 1)
    rows = [list(row) for row in grid.rows]
    if not last.is_month_end:
        rows[-1][0] = f"To {last.day} {rows[-1][0]}"
    total = ["Twelve months", *astuple(run.next_year)]
    rows.append(total + [None] * (len(grid.columns) - len(total)))
    return Grid(grid.columns, rows, ("Twelve months",))


def _chart(run: SalesForecast) -> Chart:
    past, ahead = run.history.tail(CHARTED_MONTHS), run.year_months
    ahead = ahead.iloc[1:-1] if run.start.day > 1 else ahead.head(12)
    shown = [*past["month"], *ahead["month"]]
    months = pd.date_range(min(shown), max(shown), freq="MS")
    past, ahead = (table.set_index("month").reindex(months) for table in (past, ahead))
    plots = [Plot("Actual", past["actual"], DARK), *with_range("Forecast", ahead, *ENDS)]
    labels = [spell(month, "month") for month in months]
    return Chart("lines", "Whole months, past and forecast", labels, plots, y_kind=kind_of(run))


def sales_pages(run: SalesForecast) -> list[Page]:
    record = track_record.of_sales(run.track_record) if run.replays else None
    data = was_read(run.source), remarks(run.notes), files_read([run.source.city])
    contents: dict[str, Part] = {
        "Summary": _summary(run),
        "Outlets": _outlets(run),
        "Chain months": [
            title("The whole chain, month by month"),
            months_grid(run, run.chain_months),
        ],
        "Months": _by_outlet(
            run, "Each outlet, month by month", run.months, _month_labels(run, run.chain_months)
        ),
        "Budget": budget.budget_page(run.budget, run.source.city.currency),
        **_days(run),
        "Season": _season(run),
        "Busy times": [title("Busy weekdays and hours"), busy_times(run.weekdays, run.hours)],
        "Portions": _portions(run),
        "Track record": [title("How this would have done on your own past"), record],
        "Data": [title("What the forecast rests on"), data],
    }
    is_short = 1 < len(run.outlets) <= FIT_ON_A_PAGE
    return pages(contents, ["Summary", "Outlets"] if is_short else ["Summary"])


def _summary(run: SalesForecast) -> Parts:
    yield title(f"{run.source.name}: the year ahead"), made_today(), against_budget(run)
    yield year_ahead(run) if run.budget else answer(year_ahead(run))
    yield decided(run), _chart(run), _year_grid(run)
    yield (
        f"Over those twelve months, the forecast carries growth of {run.growth:+.1%} at the same "
        "outlets."
    )
    yield track_record.replayed(run.track_record), warnings(run.notes, "Data")


def _by_outlet(
    run: SalesForecast, name: str, table: pd.DataFrame, headers: list[str], remark: str = ""
) -> Parts:
    if len(run.outlets):
        values = table["estimate"].to_numpy().reshape(len(run.outlets), -1)[:, : len(headers)]
        rows = [
            [own, *row] for own, row in zip(run.outlets.index, values.round().tolist(), strict=True)
        ]
        columns = [("Outlet", "text"), *((header, kind_of(run)) for header in headers)]
        yield title(name), remark, Grid(columns, rows)


def _outlets(run: SalesForecast) -> Parts:
    if not len(run.outlets):
        return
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
    yield title("Each outlet, largest first"), table_of(table.dropna(axis=1, how="all"), shown)


def _days(run: SalesForecast) -> dict[str, Part]:
    if run.chain_days is None or run.days is None:
        return {}
    grid = _figures(run, run.chain_days, {"day": ("Day", "day")})
    contents: dict[str, Part] = {"Days": [title("The whole chain, day by day"), grid]}
    if run.source.takings and len(run.source.takings.outlets) > 1:
        days = _day_labels(run.chain_days["day"][:DAYS_BY_OUTLET])
        name, remark = f"Each outlet's next {len(days)} days", "--json gives every later day."
        contents["Outlet days"] = _by_outlet(run, name, run.days, days, remark)
    return contents


def _season(run: SalesForecast) -> Parts:
    yield title("What the season and each festival are worth")
    if run.season is None:
        yield "With under a year of sales, the season is unknown."
    else:
        labels = [month_abbr[month] for month in run.season["month"]]
        name, plot = (
            "A day in each month, against the year's average",
            Plot("Effect", run.season["effect"], GREY),
        )
        yield Chart("columns", name, labels, [plot], y_kind="rough change")
    if len(run.events):
        columns = [("Holiday or event", "text"), ("Against an ordinary day", "rough change")]
        yield Grid([*columns, ("Days seen", "count")], rows_of(run.events))
        yield (
            "At -100%, outlets are closed. We trust what has been seen only once or twice less, "
            "and so show it as smaller than it was."
        )


def _portions(run: SalesForecast) -> Parts:
    if run.portions is None:
        return
    where = counted(len(run.outlets), "outlet")
    if len(run.outlets) <= NAMED_OUTLETS:
        where = listed(run.outlets.index)
    yield title(f"Portions for the next two weeks, at {where}")
    if len(run.portions) > MOST_ITEMS:
        yield f"These are the {MOST_ITEMS} best sellers. The Python API has them all."
    table = run.portions.head(MOST_ITEMS)
    kind = "count" if table.to_numpy().mean() >= WHOLE_PORTIONS else "tenths"
    columns = [
        ("Item", "text"),
        *((day, kind) for day in _day_labels(pd.DatetimeIndex(table.columns))),
    ]
    yield Grid(columns, rows_of(table.reset_index()))
