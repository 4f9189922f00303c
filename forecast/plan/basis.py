"""What a target's reweighted orders mean for its plan: demand, food cost and commission."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Reweighted
from forecast.model import InputError, Setting
from forecast.names import did_you_mean, listed, squash
from forecast.per_order.forecast import OrderForecast
from forecast.target.price_response import price_response
from forecast.target.target import Target


@dataclass(frozen=True, eq=False)
class Basis:
    """What the forecast hands to the plan. Shares are of net sales."""

    revenue_per_order: float
    items_per_order: float
    components: dict[str, Setting]  # factors on it, with their 90% ranges
    price_change: float  # that is already in it
    counts_orders: bool  # if not, an order stands for one unit of the source's money
    itemised: bool
    size_would_help: bool  # items per order is not given, and varies between orders
    demand: Callable[[Array], tuple[Array, Array]]  # elasticity → factors on an order, and orders
    known_food: float  # what the items with a cost on the menu cost, as a share
    uncosted: float | None  # the share of the items with none, if there are any
    commissioned: dict[str, float]  # by the setting that applies


def basis(target: Target, found: OrderForecast, price_change: float) -> Basis:
    plan, order, items = target.city.plan, found.order, target.items
    # A portion costs the same whatever it is sold for, so food goes by the source's prices.
    at_source, uncosted = (
        order.shares * order.paid / items.price_ratio,
        np.isnan(items.cost) & (order.shares > 0),
    )
    sales = order.shares @ order.paid * (order.level if target.source.items.itemised else 1)
    counted = target.source.counts_orders
    return Basis(
        revenue_per_order=found.value,
        items_per_order=order.items_per_order,
        components=found.components if counted else {},
        price_change=price_change,
        counts_orders=counted,
        itemised=target.source.items.itemised,
        size_would_help=not target.size
        and not target.pilot
        and target.source.rule_of_thumb.size > 0.01,
        demand=_demand(
            order.before_response, items.price_ratio, order.paid, plan.get("elasticity")
        ),
        known_food=float(order.shares @ np.nan_to_num(items.cost) / sales),
        uncosted=float(at_source[uncosted].sum() / sales) if uncosted.any() else None,
        commissioned=_commissioned(target, order.reweighted),
    )


def _demand(
    shares: Array, price_ratio: Array, paid: Array, elasticity: Setting | None
) -> Callable[[Array], tuple[Array, Array]]:
    """Worked out on a grid, since draws × items would be large."""
    given = elasticity or Setting.certain(0)
    grid = given.value + np.linspace(-1, 1, 41) * (
        3 * (given.high - given.low) + abs(given.value) / 5 + 1e-6
    )
    demand = price_response(shares, price_ratio, grid)
    orders, per_unit = demand.orders, demand.shares @ paid
    return lambda e: (np.interp(e, grid, per_unit / per_unit[20]), np.interp(e, grid, orders))


def _commissioned(target: Target, result: Reweighted) -> dict[str, float]:
    """The share of net sales that each of the plan's rates of commission applies to."""
    source, plan = target.source, target.city.plan
    channel, sales = source.orders and source.orders.log.channel, {}
    unrecorded = {
        name: share for split in target.splits for name, share in split.unrecorded.items()
    }
    if (
        source.orders
        and channel
        and result.weights
        and any(n.startswith("commission_") for n in plan)
    ):
        codes = channel.codes[source.orders.baskets.tickets]
        own = np.bincount(
            codes, result.weights.fit.weights * result.weights.order_values, len(channel.names)
        )
        sales = dict(
            zip(channel.names, ratio(own, own.sum()) * (1 - sum(unrecorded.values())), strict=True)
        )
    names = [*sales, *unrecorded]
    shares = {f"commission_{squash(name)}": share for name, share in (sales | unrecorded).items()}
    for name in plan.keys() - shares.keys():
        if name.startswith("commission_"):
            wanted = name.removeprefix("commission_")
            raise InputError(
                f'{plan[name].where}: {source.name}\'s log has no channel "{wanted}". '
                + did_you_mean(wanted, names)
                + (
                    f"Its channels are {listed(names, 12)}."
                    if names
                    else "Give its share of the orders in a mix by channel."
                )
            )
    rated = {name: float(share) for name, share in shares.items() if name in plan}
    return rated | {"commission": 1 - sum(rated.values())}
