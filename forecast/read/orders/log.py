"""Several tables' lines of sale become one Log."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from forecast.arrays import Array, look_up, ratio, sum_by
from forecast.names import NO_NAME, key, squash
from forecast.read import limits
from forecast.read.cells.table import Column
from forecast.read.orders.lines import Sales
from forecast.records.log import Labels, Log
from forecast.records.tickets import Tickets


def join_sales(tables: Sequence[Sales]) -> Log:
    firsts = [sales.tickets.first for sales in tables]

    def labels(
        role: str, same: Callable[[str], str], rows: Sequence[Array | slice]
    ) -> Labels | None:
        if not any(role in sales.table for sales in tables):
            return None
        parts = [s.table.first_of(role).take(at) for s, at in zip(tables, rows, strict=True)]
        return _labels(parts, same)

    every_line = [slice(None)] * len(tables)
    item = labels("item", key, every_line)
    assert item
    address = tables[0].table.address
    limits.refuse_over(len(item.names), limits.ITEMS, "items", address, "Use fewer.")
    net = _end_to_end([sales.net for sales in tables])
    categories, tax_rates = [""] * len(item.names), np.zeros(len(item.names))
    if category := labels("category", key, every_line):
        pairs = pd.Series(item.codes.astype(np.int64) * len(category.names) + category.codes)
        for pair in pairs.value_counts(sort=False).sort_index().sort_values(kind="stable").index:
            of_item, name = divmod(pair, len(category.names))
            if category.names[name] != NO_NAME:
                categories[of_item] = category.names[name]  # the commonest comes last
    if any(sales.tax is not None for sales in tables):
        tax = _end_to_end([s.net * 0 if s.tax is None else s.tax for s in tables])
        taxed = net if tax.all() else net * (tax != 0)
        tax_rates = ratio(*(sum_by(item.codes, own, len(item.names)) for own in (tax, taxed)))
    times = [sales.seconds for sales in tables if sales.seconds is not None]
    lengths = (max(int(s.table.rows.max()), s.table.origins[-1].start) + 1 for s in tables)
    before = list(accumulate(lengths, initial=0))[:-1]  # the rows read ahead of each table
    rows = [s.table.rows[first] + n for s, first, n in zip(tables, firsts, before, strict=True)]
    shifts = zip(tables, before, strict=True)
    origins = [replace(own, start=own.start + n) for s, n in shifts for own in s.table.origins]
    unchanged, plain = all(sales.gross is sales.net for sales in tables), None
    if any("modifier" in sales.table for sales in tables):
        plain = _end_to_end([sales.table.blank("modifier") for sales in tables])
    return Log(
        items=item.names,
        categories=tuple(categories),
        tax_rates=tax_rates,
        tickets=_joined_tickets([sales.tickets for sales in tables]),
        item=item.codes,
        units=_end_to_end([sales.units for sales in tables]),
        gross=net if unchanged else _end_to_end([sales.gross for sales in tables]),
        net=net,
        plain=plain,
        time=_end_to_end(times) if len(times) == len(tables) else None,
        rows=_end_to_end(rows),
        origins=tuple(origins),
        numbered=all("order_id" in sales.table or "item" not in sales.headers for sales in tables),
        itemised=any("item" in sales.headers for sales in tables),
        in_utc=any(sales.in_utc for sales in tables),
        summed=all(sales.summed for sales in tables),
        sequence=None if times else _end_to_end(list(map(_number_ranks, tables, firsts))),
        outlet=labels("outlet", key, firsts),
        channel=labels("channel", squash, firsts),
        date_question=max(sales.date_question for sales in tables),
    )


def _number_ranks(sales: Sales, first: Array) -> Array:
    if "order_id" not in sales.table:
        return np.arange(len(first))
    ids = sales.table["order_id"]
    return np.asarray(pc.rank(pc.utf8_lpad(ids.values, 24, "0")))[ids.codes[first]]


def _joined_tickets(parts: list[Tickets]) -> Tickets:
    return parts[0] if len(parts) == 1 else Tickets.of(~np.concatenate([t.later for t in parts]))


def _end_to_end(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _labels(parts: list[Column], same: Callable[[str], str]) -> Labels:
    """Names in alphabetical order, each in its commonest spelling, whatever the rows' order."""
    column = parts[0] if len(parts) == 1 else Column.of_chunks("", [c.chunk() for c in parts])
    texts = [text or NO_NAME for text in column.values.to_pylist()]
    codes, used = column.codes, np.flatnonzero(column.used)
    counts = column.used.astype(int)
    if len({same(texts[n]) for n in used}) < len(used):  # only then do the counts matter
        counts = np.bincount(codes, minlength=len(texts))
    spelling: dict[str, str] = {}
    for _, text in sorted((-counts[n], texts[n]) for n in used):
        spelling.setdefault(same(text), text)
    number = {name: index for index, name in enumerate(sorted(spelling))}
    renumber = np.array([number.get(same(text), 0) for text in texts], np.int32)
    return Labels(look_up(renumber, codes), tuple(spelling[name] for name in number))
