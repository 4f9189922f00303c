"""Lines are grouped into tickets. An order's number alone does not say which go together."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from forecast.arrays import Array, stable_order
from forecast.names import counted
from forecast.read.cells.dates import Stamps
from forecast.read.cells.table import Column, Table
from forecast.read.files.sheet import found
from forecast.records.basics import InputError
from forecast.records.days import DAY, business_day

ORDER_FIELDS = ("outlet", "channel", "platform", "time", "till")
PAUSE = 3 * 3600  # lines further apart than this, on different days, are different orders


def fill_blanks(table: Table, numbers_too: bool) -> Table:
    """An order's number, date and outlet often stand on its first row only."""
    if numbers_too and "order_id" in table and (blank := table["order_id"].blank).any():
        rows = np.flatnonzero(blank)
        # A line with a time of its own is another order.
        for column in table.every("timestamp", "time"):
            own, above = (column.values.take(column.codes[at]) for at in (rows, rows - 1))
            blank[rows] &= column.blank[rows] | np.asarray(pc.equal(own, above))
        filled = table["order_id"].filled_down(blank)
        if lines := int((blank & ~filled.blank).sum()):
            table = table.noting(
                f"{counted(lines, 'line')} with no order number went with the order above."
            )
        table = table.having(order_id=filled)
    if not any(column.blank.any() for column in table.every("timestamp", *ORDER_FIELDS)):
        return table
    same_order = np.zeros(len(table), bool)
    if "order_id" in table:
        same_order[1:] = (np.diff(table["order_id"].codes) == 0) & ~table["order_id"].blank[1:]
    if "outlet" in table and "timestamp" in table and table["outlet"].blank.mean() > 0.5:
        # A pivot table names an outlet only where it changes, and so never twice running.
        outlet = table["outlet"]
        named = outlet.codes[~outlet.blank]
        is_pivot = len(named) > 1 or table["timestamp"].blank.any()
        if is_pivot and not outlet.blank[0] and np.diff(named).all():
            table = table.having(outlet=outlet.filled_down(outlet.blank))
    for role in ORDER_FIELDS:
        if role in table:
            table = table.having(**{role: table[role].filled_down(table[role].blank & same_order)})
    if "timestamp" in table and (blank := table["timestamp"].blank).any():
        if blank.all():
            return table.having(timestamp=None)
        if lines := int((blank & ~same_order).sum()):
            table = table.noting(f"{counted(lines, 'line')} with no date took the date above.")
        source = np.maximum.accumulate(np.where(blank, blank.argmin(), np.arange(len(table))))
        table = table.having(timestamp=table["timestamp"].take(source))
    return table


def group_lines(table: Table, stamps: Stamps | None) -> tuple[Array | None, Array]:
    """How to reorder the lines so that each ticket's are together, and which then start a ticket.

    The first is None where they are together already.
    """
    if "order_id" not in table:
        return None, np.ones(len(table), bool)
    ids, groups = table["order_id"], _Groups(np.arange(len(table), dtype=np.int32) == 0)
    _refuse_rounded(table, ids)
    if len(table.origins) > 1:
        groups.split(table.origin(slice(None)))
    groups.split(ids.codes)
    unnumbered = ids.blank | (ids.codes == ids.values.index("0").as_py())
    if stamps and stamps.timed and unnumbered.any():
        groups.split(unnumbered * stamps.seconds)
    elif ids.blank.any():
        groups.split(np.cumsum(ids.blank) * ids.blank)
    for outlet in table.every("outlet", "till"):
        groups.split(outlet.by_key()[0])
    if stamps:
        groups.split(stamps.seconds, _on_other_days)
    return groups.order, groups.new


@dataclass
class _Groups:
    new: Array  # the lines, once reordered, that start a group
    order: Array | None = None

    def split(self, values: Array, apart: Callable[[Array], Array] | None = None) -> None:
        """Sort each group's lines by the values, and part them where those differ."""
        values = values if self.order is None else values[self.order]
        inside = ~self.new[1:]
        if not ((values[1:] != values[:-1]) & inside).any():
            return
        if ((values[1:] < values[:-1]) & inside).any():
            keys = (np.cumsum(self.new) - 1) * (int(np.ptp(values)) + 1) + (values - values.min())
            order = stable_order(keys)
            self.order, values = order if self.order is None else self.order[order], values[order]
        self.new[1:] |= apart(values) if apart else values[1:] != values[:-1]


def _on_other_days(time: Array) -> Array:
    """Numbers restart each day, at midnight or before dawn, and an order may run past either."""
    apart = np.diff(time) > PAUSE
    before, after = time[:-1][apart], time[1:][apart]
    apart[apart] = (before // DAY != after // DAY) | (business_day(before) != business_day(after))
    return apart


def _refuse_rounded(table: Table, ids: Column) -> None:
    sample = ids.take(np.linspace(0, len(table) - 1, min(len(table), 1000)).astype(int))
    texts = sample.values.take(sample.codes)
    rounded = found(texts, r"^[0-9]([.,][0-9]+)?e\+[0-9]{2}$")
    if rounded.any() or (table.typed and len(table) > 1 and found(texts, "^[0-9]{15,}00$").all()):
        raise InputError(
            f"{table.address}: a spreadsheet has rounded the long order numbers under "
            f'"{ids.header}" (such as {texts[int(rounded.argmax())]}), so orders cannot be told '
            "apart. Export the file again, and use it without saving it from Excel."
        )
