"""Every part of the forecast, tried on the source's own past."""

from dataclasses import replace

import pandas as pd

from forecast.evaluate.openings import held_out_openings, held_out_sizes
from forecast.evaluate.orders import Ladder, ladder
from forecast.evaluate.sales import replay
from forecast.order_model.held_out import FEWEST_ORDERS, HeldOut, hold_out
from forecast.order_model.source.source import Source
from forecast.records.basics import InputError
from forecast.results import Backtest
from forecast.sales_model.chain import Chain
from forecast.sales_model.new_outlet.size import Sizes


def of_orders(source: Source, record: HeldOut | None) -> Backtest:
    """Of revenue per order alone."""
    empty = Ladder("outlet", "", pd.DataFrame(), pd.DataFrame(), ())
    return Backtest(**vars(ladder(record) if record else empty), source=source)


def backtest(source: Source, chain: Chain) -> Backtest:
    record = hold_out(source, 2)
    if record and source.orders and source.orders.log.date_question:
        raise InputError(source.orders.log.date_question)
    sales = volume = openings = None
    if chain.model and (sizes := Sizes.of(chain)):
        tried, replays = replay(chain)
        sales = tried if replays else None
        volume = held_out_sizes(sizes)
        openings = held_out_openings(chain)
    if not record and all(part is None for part in (sales, volume, openings)):
        raise InputError(
            f"{source.name}'s sales are too small a record to backtest. That needs two outlets or "
            f"periods with {2 * FEWEST_ORDERS} orders each, or three months of dated sales. Export "
            "a longer period."
        )
    return replace(of_orders(source, record), sales=sales, volume=volume, openings=openings)
