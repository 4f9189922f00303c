"""What was read, left out and assumed."""

from collections.abc import Sequence
from typing import Any

from forecast import __version__
from forecast.names import counted, listed
from forecast.records.account import Account, Reading
from forecast.records.basics import Setting
from forecast.records.city import City
from forecast.report.pages import sentences
from forecast.report.pages.blocks import (
    Cell,
    Grid,
    Parts,
    heading,
    remarks,
    rows_of,
    title,
)
from forecast.results import Forecast
from forecast.settings import is_share, rule

KINDS = {
    "log": "an order log",
    "bills": "bills with no items",
    "summary": "an item summary",
    **{kind: kind for kind in ("aliases", "totals", "sites", "events", "scenarios")},
}


def understood(reading: Reading) -> list[str]:
    layout = "" if reading.layout == "general" else f" ({reading.layout} layout)"
    period = f", {reading.first_day} to {reading.last_day}" if reading.first_day else ""
    kind = KINDS.get(reading.kind, f"a {reading.kind}")
    columns = "; ".join(f'{role} = "{header}"' for role, header in reading.columns.items())
    lines = [
        f"{listed(reading.addresses, 3)}: {kind}{layout}, {reading.rows_used:,} of "
        f"{counted(reading.rows_read, 'row')} used{period}.",
        f"Columns: {columns}.",
    ]
    if reading.unused:
        lines.append(f"Not used: {listed(reading.unused, 12)}.")
    if reading.items:
        lines.append(f"Items such as: {'; '.join(reading.items)}.")
    return [*lines, f"Formats: {'; '.join(reading.formats)}."]


def reconciliation(account: Account) -> list[Grid]:
    if not account.logs:
        return []
    left_out = [[f"Left out: {reason}", count] for reason, count in account.reasons.items()]
    rows = [["Used", account.rows_used], *left_out, ["Read", account.rows_read]]
    money = [
        ["Gross sales", account.gross_sales],
        ["Discounts", -account.discounts],
        ["Refunds", -account.refunds],
        ["Not explained", -account.unexplained],
        ["Net sales", account.net_sales],
    ]
    if abs(account.unexplained) < 1:
        del money[3]
    grids = [Grid([("Rows", "text"), ("Count", "count")], rows)]
    if account.net_sales:
        grids.append(Grid([("From gross to net", "text"), ("Amount", "money")], money))
    return grids


def data(run: Forecast) -> Parts:
    yield title("What the forecast rests on"), sentences.was_read(run.source)
    yield remarks(sentences.all_notes(run))
    yield heading("Assumptions and diagnostics"), _diagnostics(run)
    for city in run.forecasts:
        target = city.target
        rows = [_setting(name, given) for name, given in target.plan.items()]
        for scenario, settings in target.scenarios.items():
            rows += [_setting(name, given, f"{scenario}: ") for name, given in settings.items()]
        if rows:
            figures = [(header, "number") for header in ("Value", "Low", "High")]
            yield Grid([(f"{target.title}'s plan", "text"), *figures], rows)
        if len(city.splits):
            columns = [
                ("Share of orders", "text"),
                (run.source.name, "share"),
                (target.title, "share"),
            ]
            yield Grid(columns, rows_of(city.splits, "name", "source_share", "share"))
    yield files_read([run.source.city, *(city.target for city in run.forecasts)])
    yield f"Made by forecast {__version__}, with seed {run.seed}."


def files_read(cities: Sequence[City]) -> Parts:
    for account in dict.fromkeys(city.account for city in cities):
        yield heading(f"Files read for {listed(c.title for c in cities if c.account is account)}")
        yield (" ".join(understood(reading)) for reading in account.readings)
        yield reconciliation(account)


def _setting(name: str, given: Setting, prefix: str = "") -> list[Any]:
    kind = "share" if is_share(name, given) else "sum" if rule(name).money else "number"
    ends = [Cell(end if given.low < given.high else None, kind) for end in (given.low, given.high)]
    return [prefix + name, given.text or Cell(given.value, kind), *ends]


def _diagnostics(run: Forecast) -> Grid:
    sizes = {"plan": "given", "pilot": "from its own sales", "mix": "follows the mix"}
    figures: dict[str, tuple[str, Any]] = {
        "Items per order": ("number", lambda city: city.items_per_order),
        "Where items per order comes from": ("count", lambda city: sizes[city.size_from]),
        "Effective orders": ("count", lambda city: city.effective_orders),
        "Largest order's share of the weight": ("share", lambda city: city.largest_weight),
        "Unseen share of the mix": ("share", lambda city: city.unseen_share),
        "Misfit": ("share", lambda city: city.misfit),
        "Standard error (chance in the log alone)": ("money", lambda city: city.standard_error),
        "Allowance for one place differing": ("count", sentences.allowance),
        "Where the allowance comes from": ("count", lambda city: city.allowance_from),
    }
    rows = [
        [label, *(Cell(of(c), kind) for c in run.forecasts)]
        for label, (kind, of) in figures.items()
    ]
    return Grid([("Figure", "text"), *((c.target.title, "number") for c in run.forecasts)], rows)
