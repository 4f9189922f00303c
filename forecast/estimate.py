"""One target's forecast: its mix and prices, the reweighted orders, and how far to trust them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from forecast import progress
from forecast.catalogue import Catalogue, catalogue, new_item_notes, refuse_unpriced
from forecast.cautions import cautions
from forecast.comparison import compare
from forecast.doubts import input_variance, standard_error, thin_variance
from forecast.engine.baskets import ratio
from forecast.engine.correction import TO_TRUST
from forecast.engine.reweighting import Reweighted, Shares, reweight, weigh_margins
from forecast.engine.uncertainty import Z90
from forecast.explain import bridge, item_table, order_values, split_table
from forecast.margins import Split, daypart_hours, impossible, splits
from forecast.mix import rescaling_notes, statements, target_mix
from forecast.model import Array, City, InputError, Note, Setting
from forecast.names import did_you_mean, listed, squash
from forecast.outlook import Basis, outlook
from forecast.results import CityForecast
from forecast.source import Source
from forecast.track_record import Backtest, apply_lessons

CONTRADICTS = 0.02  # a misfit that only the channels or dayparts can have caused


def forecast_target(
    source: Source, target: City, record: Backtest | None, samples: int, seed: int
) -> CityForecast:
    progress.doing(f"Reweighting to {target.title}")
    baskets, plan, mixes = source.baskets, target.plan, statements(target)
    items = catalogue(source, target, mixes)
    refuse_unpriced(source, target, items, mixes)
    split, base = splits(source, target, mixes)

    # With no word on items, the mix is whatever the channels and dayparts make it.
    about_items = any(mix.by in ("item", "category") for mix in mixes)
    reference = weigh_margins(baskets, []) if about_items and split else base
    unseen = np.zeros(len(items.items) - items.seen)
    base_units = baskets.units.T @ base.weights if split else baskets.sold
    usual = baskets.sold if about_items else base_units
    mix = target_mix(mixes, items, np.append(usual / usual.sum(), unseen))

    price_ratio = np.append(
        ratio(np.nan_to_num(items.price[: items.seen]), source.price, 1), unseen + 1
    )
    price_ratio[price_ratio == 0] = 1
    elasticity = plan["elasticity"].value if "elasticity" in plan else 0
    reacted = mix.shares.values * price_ratio**elasticity
    shares = replace(mix.shares, values=reacted / reacted.sum())

    size_from = "plan" if "items_per_order" in plan else "pilot" if target.log else "mix"
    size = plan["items_per_order"].value if size_from == "plan" else None
    size = size or (target.log.items_sold / target.log.orders if target.log else None)
    margins = [part.margin for part in split]
    result = reweight(baskets, shares, items.repricing, size, margins, base, reference)
    if split and mix.place and result.misfit > CONTRADICTS:
        _refuse_if_contradictory(source, items, shares, size, result, split, mix.place)
    if not result.estimate > 0:
        raise InputError(f"Everything that {target.title} would sell is free. Check its prices.")

    # The mix before any reaction to prices, so that nothing learned undoes a stated price change.
    stated = mix.shares.values[: items.seen]
    learned = record and apply_lessons(record, stated, base_units / base_units.sum(), bool(size))
    estimate = result.estimate * (learned.correction if learned else 1)
    allowance, allowance_from = source.rule_of_thumb[bool(size)], "rule of thumb"
    if "allowance" in plan:
        allowance, allowance_from = float(np.log1p(plan["allowance"].value)), "plan"
    elif record and learned:
        allowance = learned.allowance
        allowance_from = "measured" if len(record.outlets) >= TO_TRUST else "blended"
        allowance_from = (
            "rule of thumb" if allowance == source.rule_of_thumb[bool(size)] else allowance_from
        )

    error = standard_error(source, result, items)
    variances = {
        "sampling": max(error**2, thin_variance(source, result, shares.values)),
        "answers": input_variance(source, target, items, mix, split, result, size_from),
    }
    doubts = {name: np.sqrt(value) / result.estimate for name, value in variances.items()}
    sales = shares.values * result.paid
    uncosted = np.isnan(items.cost) & (shares.values > 0)
    basis = Basis(
        revenue_per_order=estimate,
        items_per_order=result.items_per_order,
        doubts=doubts | {"place": allowance / Z90},
        size_would_help=not size
        and source.rule_of_thumb[False] > 1.01 * source.rule_of_thumb[True],
        demand=_demand(mix.shares.values, price_ratio, result.paid, plan.get("elasticity")),
        known_food=float(shares.values @ np.nan_to_num(items.cost) / sales.sum()),
        uncosted=float(max(sales[uncosted].sum() / sales.sum(), 1e-12 * uncosted.any())),
        commissioned=_commissioned(source, plan, result),
    )
    weights = result.fit.weights
    forecast = CityForecast(
        target=target,
        outlook=outlook(basis, plan, seed),
        standard_error=error * estimate / result.estimate,
        reweighted=result.estimate,
        items_per_order=result.items_per_order,
        size_from=size_from,
        effective_orders=float(1 / (weights @ weights)),
        largest_weight=float(weights.max()),
        unseen_share=float(shares.values[items.seen :].sum()),
        misfit=round(result.misfit, 6),
        allowance=allowance,
        allowance_from=allowance_from,
        bridge=bridge(source, result, shares.values, estimate),
        items=item_table(source, items, result, shares.values),
        splits=split_table(split),
        order_values=order_values(source, result),
        analogues=learned.analogues if learned else None,
        comparison=compare(
            baskets.shares,
            source.price_today / source.with_tax * source.items_per_order,
            shares.values,
            items.before_tax * result.items_per_order,
            samples,
            seed,
        ),
        notes=(),
    )
    notes = [
        *target.notes,
        *cautions(source, forecast, bool(learned and learned.unlike_all), bool(mixes)),
        *rescaling_notes(mix.by_item, mix.by_category, *(part.stated for part in split)),
        *new_item_notes(source, target, items, shares.values),
    ]
    if any(part.by == "daypart" for part in split):
        hours = listed(f"{part} at {h:g}" for part, h in daypart_hours(source, target).items())
        notes.append(Note(f"Dayparts start at these hours, which the plan can change: {hours}."))
    return replace(forecast, notes=tuple(notes))


def _refuse_if_contradictory(
    source: Source,
    items: Catalogue,
    shares: Shares,
    size: float | None,
    result: Reweighted,
    split: list[Split],
    place: str,
) -> None:
    plain = weigh_margins(source.baskets, [])
    alone = reweight(source.baskets, shares, items.repricing, size, [], plain, plain)
    if result.misfit <= alone.misfit + CONTRADICTS:
        return
    item = int((alone.reached - result.reached).argmax())
    buys = source.baskets.units[:, [item]].toarray()[:, 0]
    # The group that the item most needs more of.
    needs = [
        np.bincount(s.margin.codes, buys, len(s.names)) / buys.sum() - s.stated.shares
        for s in split
    ]
    part = int(np.argmax([need.max() for need in needs]))
    group = split[part].names[needs[part].argmax()]
    raise impossible(source, place, split[part].stated.place, items.items[item], group)


def _demand(
    shares: Array, price_ratio: Array, paid: Array, elasticity: Setting | None
) -> Callable[[Any], tuple[Any, Any]]:
    """Each item's units go with price^elasticity. Their total moves the number of orders."""
    given = elasticity or Setting.certain(0)
    grid = given.value + np.linspace(-1, 1, 41) * (
        3 * (given.high - given.low) + abs(given.value) / 5 + 1e-6
    )
    units = shares * price_ratio ** grid[:, None]
    orders, per_unit = units.sum(axis=1), units @ paid / units.sum(axis=1)
    return lambda e: (np.interp(e, grid, per_unit / per_unit[20]), np.interp(e, grid, orders))


def _commissioned(source: Source, plan: dict[str, Setting], result: Reweighted) -> dict[str, float]:
    """The share of net sales that each of the plan's rates of commission applies to."""
    channel, shares = source.log.channel, {}
    names = channel.names if channel else ()
    if channel:
        sales = np.bincount(
            channel.codes[source.baskets.tickets],
            result.fit.weights * result.order_values,
            len(names),
        )
        shares = {
            f"commission_{squash(n)}": s
            for n, s in zip(names, ratio(sales, sales.sum()), strict=True)
        }
    for name in plan.keys() - shares.keys():
        if name.startswith("commission_"):
            wanted = name.removeprefix("commission_")
            raise InputError(
                f'{plan[name].where}: {source.name}\'s log has no channel "{wanted}". '
                + did_you_mean(wanted, names)
                + (
                    f"Its channels are {listed(names, 12)}."
                    if names
                    else "Set commission, as a share of all sales."
                )
            )
    own = {name: float(share) for name, share in shares.items() if name in plan}
    return own | {"commission": 1 - sum(own.values())}
