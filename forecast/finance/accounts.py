"""The accounts, written once. With arrays they give the draws, and with cells the live formulas.

So they use plain arithmetic alone, and whatever else they need comes from an `Arithmetic`.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from forecast.frozen import frozen
from forecast.sales_model.new_outlet.timing import Timing

NEVER = 120  # months; a payback later than this counts as none
YEARLY = ("revenue", "food", "commission", "profit", "depreciation", "interest", "repayment")
Value = Any  # a number, an array of draws, or a spreadsheet's term
Figures = Mapping[str, Value]
TINY = 1e-12  # stands for 0 in a divisor, since a spreadsheet would show an error


class Arithmetic:
    """For numbers and arrays."""

    never: Value = np.inf
    blank: Value = np.nan

    def line(self, value: Value) -> Value:
        """A figure that has a place of its own in a table."""
        return value

    def when(self, test: Value, then: Value, otherwise: Value) -> Value:
        return np.where(test, then, otherwise)

    def most(self, *values: Value) -> Value:
        return reduce(np.maximum, values)

    def total(self, line: Sequence[Value]) -> Value:
        return sum(line)

    def largest(self, line: Sequence[Value]) -> Value:
        return self.most(*line)


@frozen
class Months:
    """What is known of each month, whatever the figures are."""

    timing: Timing
    opened: list[float]  # the share of the outlets that are open, by its days
    opening: list[float]  # and that open in it
    taken: list[float]  # its sales so far
    costs: dict[str, bool]  # by name, whether each is a share of revenue


class Lines(dict[str, list[Value]]):
    """Lines of figures, by name."""

    def __init__(self, do: Arithmetic) -> None:
        self.do = do

    def add(self, name: str, value: Value) -> Value:
        self.setdefault(name, []).append(self.do.line(value))
        return self[name][-1]

    def last(self, name: str) -> Value:
        return self[name][-1] if name in self else 0


@frozen
class Accounts:
    months: Lines
    years: Lines  # of the months shown
    loan: Lines  # one outlet's, by instalment
    cash_needed: Value
    payback: Value  # in months


def margin(at: Figures, costs: Mapping[str, bool]) -> Value:
    """The share of revenue that is left for the fixed costs."""
    return 1 - at["food"] - at["commission"] - sum(at[name] for name in costs if costs[name])


def fixed_costs(at: Figures, costs: Mapping[str, bool]) -> Value:
    """For one outlet and one month."""
    return sum(at[name] for name in costs if not costs[name])


def settled_profit(at: Figures, costs: Mapping[str, bool]) -> Value:
    return at["monthly_revenue"] * margin(at, costs) - fixed_costs(at, costs) * at["outlets"]


def break_even(at: Figures, costs: Mapping[str, bool], do: Arithmetic) -> Value:
    """Orders a day, for one outlet."""
    earned = margin(at, costs) * at["revenue_per_order"] * at["days_per_month"]
    return do.when(earned > 0, fixed_costs(at, costs) / do.most(earned, TINY), do.never)


def instalment(at: Figures, do: Arithmetic) -> Value:
    """For one outlet, once the months of grace are over."""
    rate = do.most(at["interest_rate"] / 12, 1e-9)
    count = do.most(at["loan_months"] - at["grace_months"], 1)
    with_interest = at["loan"] * rate / (1 - (1 + rate) ** (0 - count))
    return do.when(at["interest_rate"] > 0, with_interest, at["loan"] / count)


def accounts(at: Figures, shape: Sequence[Value], known: Months, do: Arithmetic) -> Accounts:
    """`shape` has each month's sales still to come, relative to a settled month's."""
    loan, months = _loan(at, len(shape), do), Lines(do)
    # An outlet that opens in mid-month has a part of each instalment in two calendar months.
    newly_open = np.diff(known.opened, prepend=0).tolist()
    begun = [(m, share) for m, share in enumerate(newly_open) if share > 1e-12]
    for m, year in enumerate(known.timing.year.tolist()):
        to_come = at["monthly_revenue"] * shape[m]
        revenue = months.add("revenue", to_come + known.taken[m])
        spent = [
            months.add("food", to_come * at["food"] + known.taken[m] * at["food_so_far"]),
            months.add("commission", revenue * at["commission"]),
        ]
        due = at["outlets"] * known.opened[m] * (1 + at["cost_growth"]) ** year
        spent += [
            months.add(name, at[name] * (revenue if is_share else due))
            for name, is_share in known.costs.items()
        ]
        profit = months.add("profit", revenue - sum(spent))
        for name in ("depreciation", "interest", "repayment"):
            each = sum(share * loan[name][m - first] for first, share in begun if first <= m)
            months.add(name, at["outlets"] * each)

        # Tax on all that has been earned, less the tax paid, carries losses forward.
        taxable = profit - months.last("depreciation") - months.last("interest")
        earned, tax = months.add("earned", months.last("earned") + taxable), 0
        if m in known.timing.year_ends:
            to_year_end = earned - taxable * known.timing.year_ends[m]
            tax = do.most(at["tax_rate"] * to_year_end - months.last("tax_paid"), 0)
        tax = months.add("tax", tax)
        months.add("tax_paid", months.last("tax_paid") + tax)
        months.add("net_profit", taxable - tax)

        flow = months.add("flow", profit - months.last("interest") - months.last("repayment") - tax)
        owners_part = at["opening_cost"] + at["deposit"] - at["loan"]
        outlay = owners_part * at["outlets"] * known.opening[m]
        cash = months.add("cash", months.last("cash") - outlay + flow)
        short = months.add("short", do.most(flow, 0) - cash)  # opening costs are paid first
        back = do.when(cash < 0, 0, m + short / do.most(flow, TINY))  # when it crosses 0
        months.add("back", do.when(short > 0, back, 0))
    needed = do.most(do.largest(months["short"][: known.timing.shown]), 0)
    years, payback = _years(at, months, known, do), _payback(at, months, loan, do)
    return Accounts(months, years, loan, needed, payback)


def _loan(at: Figures, count: int, do: Arithmetic) -> Lines:
    """With the depreciation, which also goes by an outlet's own months."""
    table, owed, life = Lines(do), at["loan"], at["depreciation_years"] * 12
    for m in range(count):
        interest = table.add("interest", owed * at["interest_rate"] / 12)
        repaid = do.when(at["grace_months"] > m, 0, at["instalment"] - interest)
        repaid = table.add("repayment", do.when(at["loan_months"] > m + 1, repaid, owed))
        owed = table.add("owed", owed - repaid)
        of_month = do.when(life > m + 1, 1, do.most(life - m, 0))
        table.add("depreciation", at["opening_cost"] / life * of_month)
    return table


def _years(at: Figures, months: Lines, known: Months, do: Arithmetic) -> Lines:
    table, paid = Lines(do), 0
    for parts in known.timing.years_shown:
        whole = np.flatnonzero(parts == 1)
        split = np.flatnonzero(parts % 1)
        last = int(np.flatnonzero(parts)[-1])
        for name in (*YEARLY, *known.costs):
            line = months[name]
            in_part = sum(line[m] * float(parts[m]) for m in split)
            table.add(name, do.total([line[m] for m in whole]) + in_part)
        if np.isclose(known.timing.year_ends.get(last, np.inf), 1 - parts[last]):
            tax, paid = table.add("tax", months["tax"][last]), months["tax_paid"][last]
        else:  # the months shown end part way through it, so its tax is still to be paid
            tax = table.add("tax", do.most(at["tax_rate"] * months["earned"][last] - paid, 0))
        profit, interest = table.last("profit"), table.last("interest")
        table.add("net_profit", profit - table.last("depreciation") - interest - tax)
        service = interest + table.last("repayment")
        table.add("cover", do.when(service > 0, (profit - tax) / do.most(service, TINY), do.blank))
        table.add("cash", months["cash"][last])
    return table


def _payback(at: Figures, months: Lines, loan: Lines, do: Arithmetic) -> Value:
    """When the cash is back for good. Past the last month, the last year goes on."""
    usual = (do.total(months["profit"][-12:]) - do.total(months["tax"][-12:])) / 12
    usual = usual - do.when(loan.last("owed") > 0, at["instalment"] * at["outlets"], 0)
    later = len(months["cash"]) - months.last("cash") / do.most(usual, TINY)
    later = do.when(later > NEVER, do.never, later)
    return do.when(months.last("cash") < 0, later, do.largest(months["back"]))
