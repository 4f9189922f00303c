"""The case for the lease in plain words: volume, profit, cash, and whether it is on track."""

from math import isinf

from forecast.names import counted
from forecast.report.pages.spelling import about, count_kind, odds, ranged, spell
from forecast.results import CityForecast, Forecast

NO_VOLUME = "For monthly revenue, give orders_per_day in the plan, or add --orders-per-day."
LEFT_OUT = (
    "Unless you entered them as costs, these are left out: a deposit, rent before opening, loans, "
    "tax on profit, and sales taken from your existing outlets."
)
ON_TRACK = 0.05  # either side of the plan


def lead(run: Forecast, city: CityForecast) -> str:
    if not (year := city.outlook.first_year_revenue):
        return ""
    count = city.volume.outlets.value
    who = city.title if count == 1 else f"{city.title}, with {count:g} outlets,"
    return f"{who} should take {ranged(year, 'sum', run.currency)} in its first year."


def settled(run: Forecast, city: CityForecast) -> str:
    if not (revenue := city.monthly_revenue):
        return ""
    text = f"Once settled, an average month brings {ranged(revenue, 'sum', run.currency)}"
    profit = city.outlook.monthly_profit
    return text + (f", for a profit of {ranged(profit, 'sum', run.currency)}." if profit else ".")


def volume(run: Forecast, city: CityForecast) -> str:
    own, figure, source = city.volume, city.outlook.orders_per_day, run.source
    if not own.orders_per_day:
        return NO_VOLUME
    if own.origin == "plan":
        given, usual = city.target.plan["orders_per_day"], source.orders_per_day
        text = (
            f"The {spell(given.value, count_kind(given.value)).removesuffix('.0')} orders a day "
            f"for each outlet are your assumption, not an estimate"
        )
        if own.among:
            text += f", and are above {own.among[0]} of your {own.among[1]} outlets"
        elif usual:
            text += f"; {source.name} has {spell(usual, count_kind(usual))}"
        low, high = (
            spell(v, count_kind(given.value))
            for v in (own.orders_per_day.low, own.orders_per_day.high)
        )
        return (
            text
            + "."
            + f" You gave no range, so {low} to {high} is allowed for, as real outlets differ."
            * (given.low == given.high)
        )
    basis = {
        "chain": "With no facts to tell its site apart, it is taken to be like your mature outlets",
        "sites": "Its volume comes from the facts of its site, as they bear on your own outlets",
        "source": (
            f"With under three outlets to compare, it has {source.name}'s volume, and the spread "
            f"of real chains' openings"
        ),
        "trading": (
            "Its volume comes from its own trading, allowing for weekdays, season and the opening "
            "rush"
        ),
    }[own.origin]
    return basis + (
        f": {ranged(figure, 'count', '', ' orders a day for each outlet')}." if figure else "."
    )


def cash(run: Forecast, city: CityForecast) -> str:
    outlook = city.outlook
    if not outlook.cash_needed or outlook.months is None:
        return ""
    month, last = outlook.deepest_month or 0, len(outlook.months)
    when = "at opening" if not month else f"in month {month}"
    when += ", the last one shown" * (month == last)
    text = f"It needs {ranged(outlook.cash_needed, 'sum', run.currency)} of cash"
    text += f", with the deepest point {when}." if outlook.cash_needed.estimate else "."
    slow = outlook.slow_start_cash
    return text + (f" With a slow start it needs {about(slow, run.currency)}." if slow else "")


def payback(city: CityForecast) -> str:
    outlook = city.outlook
    if not (months := outlook.payback_months) or outlook.months is None:
        return ""
    when = (
        "not back within ten years"
        if isinf(months.estimate)
        else f"back after {ranged(months, 'count', '', ' months')}"
    )
    return (
        f"The money is {when}. The chance of having it back within "
        f"{counted(len(outlook.months), 'month')} is {odds(outlook.chance_of_payback or 0)}."
    )


def break_even(city: CityForecast) -> str:
    needed, chance = city.outlook.break_even_orders, city.outlook.chance_of_break_even
    if needed and isinf(needed.estimate):
        return "Break-even is out of reach: food and commission take all that an order brings."
    text = (
        f"Covering a month's costs takes "
        f"{ranged(needed, 'count', '', ' orders a day for each outlet')}. "
        if needed
        else ""
    )
    return (
        text
        + (
            ""
            if chance is None
            else f"The chance that a settled month covers its costs is {odds(chance)}."
        )
    ).strip()


def on_track(run: Forecast, city: CityForecast) -> str:
    if (table := city.outlook.tracking) is None or not (trading := city.volume.trading):
        return ""
    taken = table["revenue"].sum()
    text = (
        f"In its first {counted(len(trading.orders), 'day')}, it took "
        f"{spell(taken, 'sum', run.currency)}"
    )
    if city.revenue_per_order:
        text += f", at {spell(trading.per_day, count_kind(trading.per_day))} orders a day"
    if "planned_revenue" not in table or not (planned := table["planned_revenue"].sum()):
        return text + "."
    gap = taken / planned - 1
    verdict = (
        "on track" if abs(gap) <= ON_TRACK else f"{abs(gap):.0%} {'ahead' if gap > 0 else 'behind'}"
    )
    return (
        f"{text}. The plan for those days comes to {about(planned, run.currency)}, so it is "
        f"{verdict}."
    )


def opening(city: CityForecast) -> str:
    own = city.volume
    if "ramp_up_months" in city.target.plan:
        return "The first months follow the ramp-up in your plan."
    if not own.openings and not own.trading:
        return (
            "Your sales show no opening to learn from, so no opening rush is counted on, and no "
            "ramp-up."
        )
    basis = (
        "its own first days"
        if own.trading
        else f"the {counted(own.openings, 'opening')} in your sales".replace("the 1 ", "the one ")
    )
    return (
        f"Going by {basis}, it starts {'above' if own.lift.value > 0 else 'below'} its settled "
        f"level, and then settles."
    )
