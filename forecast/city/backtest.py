"""Every part of the forecast, tried on the source's own past."""

from dataclasses import replace

import pandas as pd

from forecast.model import InputError
from forecast.opening.held_out import held_out_openings, held_out_sizes
from forecast.opening.size import Sizes
from forecast.per_order.held_out import FEWEST_ORDERS, HeldOut, hold_out
from forecast.per_order.ladder import Ladder, ladder
from forecast.results import Backtest
from forecast.source.source import Source
from forecast.volume.chain import Chain
from forecast.volume.replay import replay


def of_orders(source: Source, record: HeldOut | None) -> Backtest:
    """Of revenue per order alone."""
    empty = Ladder("outlet", "", pd.DataFrame(), pd.DataFrame(), ())
    return Backtest(**vars(ladder(record) if record else empty), source=source)


def backtest(source: Source, chain: Chain) -> Backtest:
    record = hold_out(source, 2)
    if record and source.orders and source.orders.log.date_question:
        raise InputError(source.orders.log.date_question)
    model = chain.model("sales") or chain.model("orders")
    tried = replay(model.history) if model else None
    sales = tried.methods if tried and tried.replays else None
    volume = held_out_sizes(Sizes.of(model, source.city.sites)) if model else None
    openings = held_out_openings(model) if model else None
    if not record and all(part is None for part in (sales, volume, openings)):
        raise InputError(
            f"{source.name}'s sales are too small a record to backtest. That needs two outlets or "
            f"periods "
            f"with {2 * FEWEST_ORDERS} orders each, or three months of dated sales. Export a "
            f"longer period."
        )
    return replace(of_orders(source, record), sales=sales, volume=volume, openings=openings)
