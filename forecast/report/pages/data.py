"""What was read, left out and assumed."""

from typing import Any

from forecast import __version__
from forecast.model import Account, Reading
from forecast.names import counted, listed
from forecast.report.pages import sentences
from forecast.report.pages.blocks import (
    Blocks,
    Cell,
    Grid,
    Page,
    Text,
    rows_of,
)
from forecast.results import Forecast
from forecast.settings import SETTINGS, rule


def understood(reading: Reading) -> list[str]:
    layout = "" if reading.layout == "general" else f" ({reading.layout} layout)"
    period = f", {reading.first_day} to {reading.last_day}" if reading.first_day else ""
    kind = {"log": "an order log", "aliases": "aliases"}.get(reading.kind, f"a {reading.kind}")
    return [
        f"{listed(reading.addresses, 3)}: {kind}{layout}, {reading.rows_used:,} of "
        f"{counted(reading.rows_read, 'row')} used{period}.",
        "Columns: "
        + "; ".join(f'{role} = "{header}"' for role, header in reading.columns.items())
        + ".",
        f"Formats: {'; '.join(reading.formats)}.",
    ]


def reconciliation(account: Account) -> list[Grid]:
    if not account.logs:
        return []
    left_out = [[f"Left out: {reason}", count] for reason, count in account.reasons.items()]
    rows = [["Used", account.rows_used], *left_out, ["Read", account.rows_read]]
    money = [
        ["Gross sales", account.gross_sales],
        ["Discounts", -account.discounts],
        ["Refunds", -account.refunds],
        ["Net sales", account.net_sales],
    ]
    return [
        Grid([("Rows", "text"), ("Count", "count")], rows),
        Grid([("Money", "text"), ("Amount", "money")], money),
    ]


def data(run: Forecast) -> Page:
    blocks: Blocks = [Text("What the forecast rests on", "title"), Text(sentences.was_read(run))]
    blocks += [
        Text(note.text, "warning" if note.warning else "body") for note in sentences.all_notes(run)
    ]
    blocks += [Text("Assumptions and diagnostics", "heading"), _diagnostics(run)]
    for city in run.forecasts:
        if given := city.target.plan:
            rows = [
                [
                    name,
                    *(
                        Cell(v, "share" if rule(name).percent else "number")
                        for v in (s.value, s.low, s.high)
                    ),
                ]
                for name, s in given.items()
            ]
            figures = [(header, "number") for header in ("Value", "Low", "High")]
            blocks.append(Grid([(f"{city.target.title}'s plan", "text"), *figures], rows))
        if len(city.splits):
            columns = [
                ("Share of orders", "text"),
                (run.source.name, "share"),
                (city.target.title, "share"),
            ]
            blocks.append(Grid(columns, rows_of(city.splits, "name", "source_share", "share")))
    if any(city.monthly_revenue for city in run.forecasts):
        days = SETTINGS["days_per_month"].default
        text = (
            f"Unless the plan says otherwise: one outlet, {days} days a month, no ramp-up and no "
            "commission."
        )
        blocks.append(
            Text(text + " Food cost and commission stay the same share of sales across the range.")
        )

    cities = [run.source.city, *(city.target for city in run.forecasts)]
    for account in dict.fromkeys(city.account for city in cities):
        users = listed(city.title for city in cities if city.account is account)
        blocks.append(Text(f"Files read for {users}", "heading"))
        blocks += [Text(" ".join(understood(reading))) for reading in account.readings]
        blocks += reconciliation(account)
    blocks.append(Text(f"Made by forecast {__version__}, with seed {run.seed}."))
    return Page("Data", blocks)


def _diagnostics(run: Forecast) -> Grid:
    sizes = {"plan": "given", "pilot": "from the pilot", "mix": "follows the mix"}
    figures: dict[str, tuple[str, Any]] = {
        "Items per order": ("number", lambda city: city.items_per_order),
        "Where items per order comes from": ("count", lambda city: sizes[city.size_from]),
        "Effective orders": ("count", lambda city: city.effective_orders),
        "Largest order's share of the weight": ("share", lambda city: city.largest_weight),
        "Unseen share of the mix": ("share", lambda city: city.unseen_share),
        "Misfit": ("share", lambda city: city.misfit),
        "Standard error (chance in the log alone)": ("money", lambda city: city.standard_error),
        "Allowance for one place differing": ("share", lambda city: city.allowance),
        "Where the allowance comes from": ("count", lambda city: city.allowance_from),
    }
    rows = [
        [label, *(Cell(get(c), kind) for c in run.forecasts)]
        for label, (kind, get) in figures.items()
    ]
    return Grid(
        [("Figure", "text"), *((city.target.title, "number") for city in run.forecasts)], rows
    )
