"""The case for the lease in plain words: volume, profit, cash, and whether it is on track."""

from functools import partial
from math import isinf

import numpy as np

from forecast.names import counted, listed
from forecast.records.basics import Figure
from forecast.report.pages import sentences
from forecast.report.pages.blocks import Cell, Grid
from forecast.report.pages.spelling import count_kind, odds, ranged, rounded, spell
from forecast.results import CityForecast, Forecast

NO_VOLUME = "For monthly revenue, give orders_per_day in the plan, or add --orders-per-day."
ON_TRACK = 0.05  # either side of the plan
NOTICEABLE = 0.02  # a smaller gap is not put into words


def leads_with_orders(city: CityForecast) -> bool:
    """With no plan, the answer is what an order brings."""
    has_plan = city.target.plan or city.target.sites or city.scenarios
    return bool(city.revenue_per_order) and not (has_plan and city.monthly_revenue)


def lead(run: Forecast, city: CityForecast) -> str:
    if leads_with_orders(city) or not (year := city.outlook.first_year_revenue):
        return sentences.answer(run, city)
    count, outlook = city.volume.outlets.value, city.outlook
    who = city.title if count == 1 else f"{city.title}, with {count:g} outlets,"
    text = (
        f"{who} should take about {spell(rounded(year).estimate, 'sum', run.currency)} in its "
        "first year."
    )
    if outlook.break_even_orders and isinf(outlook.break_even_orders.estimate):
        return (
            f"{text} Break-even is out of reach: food and commission take all that an order brings."
        )
    if outlook.chance_of_payback is None:
        return text
    return (
        f"{text} The chance of having your money back within "
        f"{counted(city.volume.timing.shown, 'month')} is {odds(outlook.chance_of_payback)}."
    )


def figures(city: CityForecast) -> Grid:
    outlook, rows = city.outlook, []

    def add(label: str, kind: str, figure: Figure | None) -> None:
        if figure:
            kind = count_kind(figure.estimate) if kind == "count" else kind
            shown = rounded(figure) if kind == "sum" else figure
            rows.append([label, *(Cell(value, kind) for value in vars(shown).values())])

    if leads_with_orders(city):
        add("Revenue per order", "money", outlook.revenue_per_order)
    add("First-year revenue", "sum", outlook.first_year_revenue)
    add("Monthly revenue, once settled", "sum", outlook.monthly_revenue)
    add("Monthly operating profit, once settled", "sum", outlook.monthly_profit)
    if outlook.value("cannibalisation"):
        add("The same, less what your other outlets lose", "sum", outlook.group_monthly_profit)
    add("Your own cash needed", "sum", outlook.cash_needed)
    add("Months to get your money back", "count", outlook.payback_months)
    if (years := outlook.years) is not None and "cover" in years and years["cover"].notna().any():
        weakest = int(np.nanargmin(years["cover"]))
        cover = Figure(*(years[f"cover{end}"].iloc[weakest] for end in ("", "_low", "_high")))
        add(f"Debt cover in the weakest year (year {weakest + 1})", "number", cover)
    add("Orders a day for each outlet", "count", outlook.orders_per_day)
    add("Orders a day to cover costs", "count", outlook.break_even_orders)
    if not leads_with_orders(city):
        add("Revenue per order", "money", outlook.revenue_per_order)
    headers = ((header, "money") for header in ("Estimate", "Low", "High"))
    return Grid([(city.title, "text"), *headers], rows)


def volume(run: Forecast, city: CityForecast) -> str:
    own, figure, source = city.volume, city.outlook.orders_per_day, run.source
    if not own.orders_per_day:
        return NO_VOLUME
    if own.origin == "plan":
        given = city.target.plan["orders_per_day"]
        usual = source.orders_per_day
        kind = count_kind(own.orders_per_day.value)
        text = (
            f"The {spell(given.value, kind).removesuffix('.0')} orders a day for each outlet are "
            "your assumption, not an estimate."
        )
        if among := own.expectation.among:
            text += f" That is above {among[0]} of your {among[1]} outlets."
        elif usual:
            text += f" {source.name} has {spell(usual, count_kind(usual))}."
        if given.low == given.high:
            low, high = spell(own.orders_per_day.low, kind), spell(own.orders_per_day.high, kind)
            text += f" You gave no range, so we allow {low} to {high}, as real outlets differ."
        return text
    basis = {
        "chain": "We know nothing that sets its site apart, so we expect it to be "
        "as busy as your settled outlets",
        "sites": "We judge how busy it will be from the facts of its site, "
        "and how those matter at your own outlets",
        "source": f"We expect it to be as busy as {source.name}. You have under three outlets, "
        "so the range is that of other chains' openings",
        "trading": "We judge how busy it will be from its own sales, "
        "allowing for weekdays, the season and any opening rush",
    }[own.origin]
    if not figure:
        return f"{basis}."
    return f"{basis}: {ranged(figure, 'count', unit=' orders a day for each outlet')}."


def is_budgeted(city: CityForecast) -> bool:
    """Whether its sales so far are set against a budget, and not against the plan."""
    return bool(city.outlook.budget and city.outlook.budget.month)


def on_track(run: Forecast, city: CityForecast) -> str:
    if (table := city.outlook.tracking) is None or not (trading := city.volume.trading):
        return ""
    money = partial(spell, kind="sum", currency=run.currency)
    text = f"In its first {counted(trading.days, 'day')}, it took {money(table['revenue'].sum())}"
    if city.revenue_per_order:
        text += f", at {spell(trading.per_day, count_kind(trading.per_day))} orders a day"
    if "planned_revenue" not in table or not (planned := table["planned_revenue"].sum()):
        return text + "."
    from_orders, from_bill = (table[name].sum() for name in ("from_orders", "from_bill"))
    gap = (from_orders + from_bill) / planned
    plan = "The budget to date" if is_budgeted(city) else "The plan for those days"
    text += f". {plan} was {money(planned)}"
    if table["planned_revenue"].isna().any():
        text += f", for months that took {money(planned * (1 + gap))}"
    if abs(gap) <= ON_TRACK:
        text += ", so it is on track."
    else:
        text += f", so it is {abs(gap):.0%} {'ahead' if gap > 0 else 'behind'}."
    if city.revenue_per_order and max(abs(from_orders), abs(from_bill)) > ON_TRACK * planned:
        orders, bill = money(from_orders, kind="sum change"), money(from_bill, kind="sum change")
        text += f" The number of orders accounts for {orders}, and the size of the bill for {bill}."
    return text


def opening(city: CityForecast) -> str:
    own = city.volume
    if "ramp_up_months" in city.target.plan:
        return "The first months follow the ramp-up in your plan."
    if not own.openings and not own.trading:
        return (
            "We count on no opening rush and no ramp-up, since your sales show no opening to learn "
            "from."
        )
    first = own.rush[np.argmax(sum(cohort.days for cohort in own.cohorts) > 0)] - 1
    basis = "its own sales" if own.trading else f"{counted(own.openings, 'opening')} of your own"
    if abs(first) < NOTICEABLE:
        return f"Going by {basis}, there is no opening rush or ramp-up still to allow for."
    return (
        f"Going by {basis}, its {'next' if own.trading else 'first'} month is {abs(first):.0%} "
        f"{'above' if first > 0 else 'below'} the level at which it settles."
    )


def costs(city: CityForecast) -> str:
    outlook, given = city.outlook, city.target.plan.get("food_cost")
    if (food := outlook.value("food")) is None or not outlook.cash_needed:
        return ""
    text = f"Food takes {food:.1%} of sales, and commission {outlook.value('commission'):.1%}."
    if given and abs(given.value - food) > NOTICEABLE:
        text += (
            f" That is not the plan's {given.value:.0%}, since a portion costs the same whatever "
            "it sells for."
        )
    growth, cost_growth = (outlook.value(name) or 0 for name in ("growth", "cost_growth"))
    if growth or cost_growth:
        text += f" Each year, sales change by {growth:+.1%} and fixed costs by {cost_growth:+.1%}."
    else:
        text += " Prices and costs stay as they are today."
    absent = {
        "deposit": "deposit",
        "loan": "loan",
        "tax_rate": "tax on profit",
        "cannibalisation": "loss of sales at your other outlets",
    }
    if left_out := [words for name, words in absent.items() if name not in city.target.plan]:
        text += f" The plan has no {listed(left_out).replace(' and ', ' or ')}."
    return text
