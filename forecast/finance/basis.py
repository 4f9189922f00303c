"""What the model of an order hands to the accounts: its revenue, food, commission and demand."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import did_you_mean, listed, squash
from forecast.order_model.forecast import OrderForecast
from forecast.order_model.source.channels import applies_to
from forecast.order_model.target.target import Target
from forecast.records.basics import InputError, Setting
from forecast.settings import USUAL_ELASTICITY, Plan, value_of

GRID = 41  # elasticities at which demand is worked out, since draws × items would be large
NEGLIGIBLE = 0.01  # a half-width


@frozen
class Basis:
    """At the menu's prices, before any change to all of them. Shares are of net sales."""

    revenue_per_order: float
    items_per_order: Setting | None  # as the plan gives it, while that holds
    components: dict[str, Setting]  # factors on revenue per order, with their 90% ranges
    counts_orders: bool  # if not, an order stands for one unit of the source's money
    size_would_help: bool  # items per order is not given, and varies between orders
    elasticity: Setting
    demand: Callable[[Array], tuple[Array, Array]]  # elasticity → factors on an order, and orders
    orders_known_at: float  # the factor on all prices that the volume goes with
    traded_at: float  # and that any sales so far were at
    known_food: float  # what the items with a cost on the menu cost, as a share
    uncosted: float | None  # the share of the items with none, if there are any
    commissioned: dict[str, float]  # by the setting that applies


def basis(
    target: Target, found: OrderForecast, components: dict[str, Setting], layers: Sequence[Plan]
) -> Basis:
    """`layers` are the stored plan, and then each set of changes to it. It has yet to trade."""
    plan, order, items = target.city.plan, found.order, target.items
    # A portion costs the same whatever it is sold for.
    units = order.units * found.expected.correction**found.from_source / order.value
    uncosted = np.isnan(items.cost) & (order.units > 0)
    stated, counted = plan.get("elasticity"), target.source.counts_orders
    size = None if target.trading else plan.get("items_per_order")
    if not size and target.source.items.itemised:
        size = Setting.certain(float(order.size))
    size_varies = target.source.rule_of_thumb.size > NEGLIGIBLE
    return Basis(
        revenue_per_order=found.value,
        items_per_order=size,
        components=components if counted else {},
        counts_orders=counted,
        size_would_help=size_varies and not (target.size or target.own_sales),
        elasticity=stated or USUAL_ELASTICITY,
        demand=_demand(found, items.price_ratio, stated) if stated else _no_response,
        orders_known_at=1 if stated else _stated_at(layers),
        traded_at=1 + value_of(layers[0], "price_change"),
        known_food=float(units @ np.nan_to_num(items.cost)),
        uncosted=float(units @ (items.portion * uncosted)) if uncosted.any() else None,
        commissioned=_commissioned(target, found.cells.sales),
    )


def once_trading(basis: Basis) -> Basis:
    """Its sales show how guests took the menu and the plan's prices."""
    return replace(basis, demand=_no_response, orders_known_at=basis.traded_at)


def _stated_at(layers: Sequence[Plan]) -> float:
    """Whoever gives orders per day has the prices so far in mind."""
    price, stated_at = 0.0, 0.0
    for layer in layers:
        price = layer["price_change"].value if "price_change" in layer else price
        stated_at = price if "orders_per_day" in layer else stated_at
    return 1 + stated_at


def _no_response(elasticity: Array) -> tuple[Array, Array]:
    return np.ones(1), np.ones(1)


def _demand(
    found: OrderForecast, price_ratio: Array, given: Setting
) -> Callable[[Array], tuple[Array, Array]]:
    """Units go with their price to the power of the elasticity, and so do orders."""
    reach = 3 * (given.high - given.low) + abs(given.value) / 5 + 1e-6
    grid = given.value + np.linspace(-reach, reach, GRID)
    units = found.decided.units / found.decided.units.sum() * price_ratio ** grid[:, None]
    orders = units.sum(axis=1)
    per_unit = units @ found.reweighted.paid / orders
    return lambda e: (
        np.interp(e, grid, per_unit / per_unit[GRID // 2]),
        np.interp(e, grid, orders),
    )


def _commissioned(target: Target, sales: dict[str, float]) -> dict[str, float]:
    """The share of net sales that each of the plan's rates of commission applies to."""
    plan, names = target.city.plan, list(sales)
    rates = [name for name in plan if name.startswith("commission_")]
    plain = [name.replace("(new)", "") for name in names]
    reach = {rate: applies_to(rate.removeprefix("commission_"), plain) for rate in rates}
    for rate in (rate for rate in rates if not reach[rate].any()):
        wanted, known = rate.removeprefix("commission_"), [n for n in names if n != "Other"]
        remedy = "Give its share of the orders in a mix by channel."
        if known:
            remedy = f"Its channels are {listed(known, 12)}."
        raise InputError(
            f'{plan[rate].where}: {target.source.name}\'s log has no channel "{wanted}". '
            f"{did_you_mean(wanted, known)}{remedy}"
        )
    shares = dict.fromkeys(("commission", *rates), 0.0)
    widest_first = sorted(rates, key=lambda rate: -reach[rate].sum())
    for n, share in enumerate(sales.values()):  # a channel's own rate wins, and else the narrowest
        fitting = ["commission", *(rate for rate in widest_first if reach[rate][n])]
        own = f"commission_{squash(plain[n])}"
        shares[own if own in plan else fitting[-1]] += share
    return shares
