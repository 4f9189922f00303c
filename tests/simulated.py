"""Simulated cities whose truth is known. benchmarks/accuracy.py runs many more of them."""

from math import exp, factorial

import numpy as np
import pandas as pd

import forecast

ITEMS = np.array(["Taco", "Burrito", "Quesadilla", "Nachos"])
PRICES = np.array([80.0, 120, 180, 250])
SOURCE = np.array([0.4, 0.3, 0.15, 0.15])
TARGET = np.array([0.1, 0.15, 0.3, 0.45])
NEARER = np.array([0.3, 0.28, 0.2, 0.22])
MOST_OFF = np.array([0.1, 0.2, 0.3, 0.4])  # an item's discount is uniform up to this


def date_of(day):
    return np.datetime64("2025-01-01") + np.asarray(day).astype("timedelta64[D]")


def mix(values, measure="share"):
    return pd.DataFrame({"item": ITEMS, measure: values})


def lines(order, item, amount, **more):
    return pd.DataFrame(
        {"order_id": order, "item": ITEMS[item], "quantity": 1, "amount": amount.round(2), **more}
    )


def singles(rng, orders=1500):
    item = rng.choice(4, orders, p=SOURCE)
    paid = PRICES[item] * (1 - rng.random(orders) * MOST_OFF[item])
    return (
        lines(np.arange(orders) + 1, item, paid),
        mix(TARGET),
        {},
        TARGET @ (PRICES * (1 - MOST_OFF / 2)),
    )


def ratios(rng):
    """The target is only said to order nachos twice as often, so its mix leans on the log's."""
    shares = np.append(SOURCE[:3] * 0.7 / 0.85, 0.3)
    said = pd.DataFrame({"item": ["Nachos"], "ratio": [2]})
    return singles(rng)[0], said, {}, shares @ (PRICES * (1 - MOST_OFF / 2))


def baskets(rng, given=False):
    """Poisson baskets stay Poisson when reweighted, so the truth is a sum over their sizes."""
    sizes = rng.poisson(2.5, 1600)
    order = np.repeat(np.arange(1600), sizes)
    item = rng.choice(4, len(order), p=SOURCE)
    off = rng.random(1600) * np.where(sizes >= 4, 0.4, 0.1)
    rate = 3.0 if given else 2.5
    chance = {n: exp(-rate) * rate**n / factorial(n) / (1 - exp(-rate)) for n in range(1, 40)}
    truth = NEARER @ PRICES * sum(p * n * (0.8 if n >= 4 else 0.95) for n, p in chance.items())
    options = {"items_per_order": rate / (1 - exp(-rate))} if given else {}
    return lines(order + 1, item, PRICES[item] * (1 - off[order])), mix(NEARER), options, truth


def sized_baskets(rng):
    return baskets(rng, given=True)


def days(rng, count=90):
    """Each day has a discount of its own, shared by all of its orders."""
    day = np.repeat(np.arange(count), rng.poisson(20, count))
    item = rng.choice(4, len(day), p=SOURCE)
    paid = PRICES[item] * (1 - rng.uniform(0, 0.2, count)[day] - rng.uniform(0, 0.1, len(day)))
    stamps = date_of(day)
    return (
        lines(np.arange(len(day)) + 1, item, paid, date=stamps),
        mix(TARGET),
        {},
        TARGET @ PRICES * 0.85,
    )


def error_coverage(world, logs, seed=0):
    """How often estimate ± 1.96 standard errors holds the truth."""
    rng, held = np.random.default_rng(seed), 0
    for _ in range(logs):
        source, target, options, truth = world(rng)
        (city,) = forecast.forecast_city(source, {"mix": target}, samples=2, **options).forecasts
        held += abs(city.revenue_per_order.estimate - truth) <= 1.96 * city.standard_error
    return held / logs


def range_coverage(count, seed=0):
    """How often the 90% ranges hold revenue per order and monthly revenue.

    Each place has a mix of its own, of which a survey of 60 is known, and pays a little more or
    less than the source. The range of an order is the default one. Volume has a stated range.
    """
    rng, held = np.random.default_rng(seed), np.zeros(2)
    plan = pd.DataFrame(
        [("orders_per_day", 200, 160, 250)], columns=["setting", "value", "low", "high"]
    )
    for number in range(count):
        source, shares = singles(rng, 300)[0], rng.dirichlet(30 * SOURCE)
        target = {"mix": mix(rng.multinomial(60, shares), "count"), "plan": plan}
        (city,) = forecast.forecast_city(source, target, samples=2, seed=number).forecasts
        per_order = shares @ (PRICES * (1 - MOST_OFF / 2)) * rng.lognormal(0, 0.06)
        monthly = per_order * 30 * 200 * 1.25 ** (rng.normal() / 1.645)
        pairs = ((city.revenue_per_order, per_order), (city.monthly_revenue, monthly))
        held += [figure.low <= true <= figure.high for figure, true in pairs]
    return held / count


def chain(rng, outlets, differ=1.0, orders=400):
    """Outlets differ in taste, and in order size and prices, partly along with their taste."""
    prices = np.linspace(40, 300, 12)
    frames = []
    for outlet in range(outlets):
        lavish, size, dear = rng.normal(0, differ, 3)
        taste = prices ** (0.3 * lavish - 0.5) * rng.lognormal(0, 0.15 * differ, 12)
        sizes = 1 + rng.poisson(2 * exp(0.2 * lavish + 0.12 * size), orders)
        order = np.repeat(np.arange(orders), sizes)
        item = rng.choice(12, len(order), p=taste / taste.sum())
        paid = prices[item] * exp(0.04 * dear) * (1 - 0.1 * (rng.random(len(order)) < 0.2))
        date = date_of(5 + rng.integers(112, size=orders)[order])
        columns = {"order_id": order + 1, "date": date, "outlet": f"Outlet {outlet}", "item": item}
        frames.append(pd.DataFrame({**columns, "quantity": 1, "amount": paid.round(2)}))
    whole = pd.concat(frames, ignore_index=True)
    return whole.assign(item=np.array([f"Dish {i}" for i in range(12)])[whole["item"]])


def chain_scores(outlets, chains, differ, seed=0):
    rng = np.random.default_rng([seed, outlets])
    return (
        sum(forecast.backtest(chain(rng, outlets, differ)).methods for _ in range(chains)) / chains
    )


WEEK = np.array([0.8, 0.8, 0.9, 1.0, 1.2, 1.4, 1.1])


def daily_sales(rng, outlets=8):
    """Three years with a season, 10% growth and a doubling at Easter; and the next year's truth."""
    days = pd.date_range("2024-01-01", "2027-12-31")
    easter = days.isin(pd.to_datetime(["2024-03-31", "2025-04-20", "2026-04-05", "2027-03-28"]))
    busy = WEEK[days.day_of_week] * 1.1 ** (np.arange(len(days)) / 365) * (1 + easter)
    busy *= 1 + 0.2 * np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365)
    expected = np.outer(busy, rng.lognormal(7, 0.3, outlets))
    sales = pd.DataFrame(expected * rng.lognormal(-0.005, 0.1, expected.shape), days.rename("date"))
    sales = sales.add_prefix("Shop ")[:"2026-12-31"].round(2).reset_index()
    return sales.melt("date", var_name="outlet", value_name="net_sales"), pd.Series(
        expected.sum(axis=1), days
    )["2027":]


def case_coverage(chains, seed=0):
    """How often the ranges hold a new outlet's first-year revenue, and the cash that it needs.

    Each chain has 30 outlets of unequal size and is tried on 50 more. Nothing is given a range.
    """
    rng, held = np.random.default_rng(seed), []
    months = pd.date_range("2025-01-01", "2027-12-01", freq="MS")
    days = months.days_in_month.to_numpy()
    usual = days * (1 + 0.1 * np.sin(months.month.to_numpy() * np.pi / 6))
    settings = {
        "fixed_costs": 21_000,
        "food_cost": 0.3,
        "opening_cost": 50_000,
        "months": 12,
        "ramp_up_months": 3,
    }
    ramp = np.minimum(0.5 + np.arange(12) / 6, 1)
    for number in range(chains):
        sales = (
            usual[:, None] * rng.lognormal(np.log(1000), 0.3, 80) * rng.lognormal(0, 0.04, (36, 80))
        )
        past = pd.DataFrame(sales[:24, :30].round(2), months[:24].rename("month")).add_prefix(
            "Shop "
        )
        source = past.reset_index().melt("month", var_name="outlet", value_name="net_sales")
        outlook = (
            forecast.forecast_city(source, {}, settings=settings, seed=number).forecasts[0].outlook
        )
        revenue = sales[24:, 30:] * ramp[:, None]
        cash = 50_000 - np.minimum(np.cumsum(0.7 * revenue - 21_000, axis=0).min(axis=0), 0)
        pairs = ((outlook.first_year_revenue, revenue.sum(axis=0)), (outlook.cash_needed, cash))
        held.append(
            [np.mean((figure.low <= true) & (true <= figure.high)) for figure, true in pairs]
        )
    return np.mean(held, axis=0)
