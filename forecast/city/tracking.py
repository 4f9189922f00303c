"""How a target is doing: against its budget, or else the forecast as it was before opening."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.finance.budget import Standing, members, standing
from forecast.finance.outlook import Outlook, Simulated
from forecast.records.basics import InputError
from forecast.records.city import City
from forecast.records.tables import Budget
from forecast.sales_model.new_outlet.timing import Timing
from forecast.sales_model.new_outlet.trading import Trading
from forecast.sales_model.new_outlet.volume import Volume


def followed(outlook: Outlook, run: Simulated, city: City, planned_bill: float) -> Outlook:
    volume, budget, tracking = run.central.case.volume, None, None
    if city.budget and volume.orders_per_day:
        budget = _against_budget(city, city.budget, run)
    if volume.trading:
        tracking = _tracking(volume.trading, volume.timing, budget, planned_bill)
    return replace(outlook, budget=budget, tracking=tracking)


def shares_by_outlet(volume: Volume) -> Array:
    """Months × outlets: each one's share of the sales still to come."""
    sums = volume.paths.sums(volume.timing.edges) * [outlet.count for outlet in volume.each]
    return ratio(sums, sums.sum(axis=1, keepdims=True))


def _against_budget(city: City, budget: Budget, run: Simulated) -> Standing:
    volume, (central, draws) = run.central.case.volume, run.courses
    if not volume.timing.dated:
        raise InputError(
            f"{budget.address}: a budget goes by months, so give opening_date in {city.title}'s "
            "plan."
        )
    of_row = members(budget, city.title, [(own.name, own.site) for own in volume.each], True)
    # The budget for the month of opening is for the days that follow.
    rows, days = budget.months, np.array([outlet.opens for outlet in volume.each])
    opens = np.where(of_row, days[:, None], np.inf).min(axis=0).astype(int)[rows.outlet]
    first = np.where((opens > rows.first) & (opens <= rows.last), opens, rows.first)
    budget, shares = replace(budget, months=replace(rows, first=first)), shares_by_outlet(volume)
    drawn = draws.to_come.T * (shares @ of_row.any(axis=1))
    ahead = volume.timing.edges, shares * central.to_come, drawn
    actual = volume.trading.takings if volume.trading else None
    return standing(budget, of_row, actual, volume.paths, ahead)


def _tracking(
    trading: Trading, timing: Timing, budget: Standing | None, bill: float
) -> pd.DataFrame:
    """By month. The gap in money is split into that from orders, and that from what each brings."""
    table = pd.DataFrame(
        {"starts": timing.starts, "orders": trading.orders, "revenue": trading.sales}
    )
    if trading.planned is not None:
        table["planned_orders"], table["planned_revenue"] = trading.planned, trading.planned * bill
    if budget and budget.month:
        by_month = budget.months.groupby("month")[["to_date", "orders_to_date"]].sum(min_count=1)
        money, orders = by_month.reindex(timing.starts).to_numpy().T
        table["planned_orders"] = np.where(np.isnan(orders), money / bill, orders)
        table["planned_revenue"] = money
    if "planned_revenue" in table:
        each = ratio(table["planned_revenue"].to_numpy(), table["planned_orders"].to_numpy(), bill)
        table["from_orders"] = (table["orders"] - table["planned_orders"]) * each
        table["from_bill"] = table["revenue"] - table["orders"] * each
    return table.iloc[: np.flatnonzero(trading.orders)[-1] + 1]
