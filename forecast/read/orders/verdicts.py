"""Which lines are sales, which are refunds, and which are neither."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array
from forecast.model import Note
from forecast.names import listed, squash
from forecast.read.cells.statuses import kinds_of
from forecast.read.cells.table import Column, Table
from forecast.read.files.sheet import found
from forecast.read.orders.tickets import Tickets
from forecast.read.roles import MONEY
from forecast.read.tables.tills import Till

TRUE = r"^(true|yes|y|t|x|1|1\.0+|checked|wahr|vrai|verdadero|refunded)$"
FALSE = r"^(|false|no|n|f|0|0[.,]0+|-|n/?a|null|none|nan|nat|unchecked|falsch|faux|falso|not .*)$"
GIFT_CARD = (
    r"^(\w+ )?e?-?gift[ _-]?(cards?|vouchers?|certificates?)\b[^a-z]*(re-?load|top-?up"
    r"|sale)?[^a-z]*$"
)
CHARGE = (
    r"^(tips?|(auto[ -]?)?gratuity|(sales |service )?tax(es)?|vat|[csi]?gst|shipping|delivery"
    r"|postage|carriage"
    r"|round(ing|[ -]?off)|(card |credit card )?surcharge|(delivery|packaging|packing|container"
    r"|service|shipping|platform|convenience|handling|parcel|bag) ?(fees?|charges?))"
    r"([ (@-]*[0-9.]+ ?%\)?)?$"
)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Masks over the table's lines."""

    not_sold: dict[str, Array]  # by reason: never charged for
    not_sales: dict[str, Array]  # by reason: charged for, but not sales of items
    refund: Array  # a refund, whatever the sign of its figures
    refunded: Array  # a sale marked as given back
    notes: list[Note]


def judge(table: Table, tickets: Tickets, till: Till) -> Verdicts:
    void, free, refund, refunded, gift, charge = np.zeros((6, len(table)), bool)
    notes = []
    for column in table.every("status", "type"):
        is_status = column in table.every("status")
        column = _for_whole_order(column, tickets)
        kinds = kinds_of(column)
        if till.sold and is_status:
            kinds[0] = np.array([squash(word) != till.sold for word in column.values.to_pylist()])
        for lines, kind in zip((void, free, refund, refunded), kinds, strict=False):
            lines |= column.rows_with(kind)
        gift |= column.matches(GIFT_CARD) & (squash(column.header) != "transactiontype")
        unknown = column.values.filter(column.used & ~np.any(kinds, axis=0)).to_pylist()
        if unknown and is_status:
            text = (
                f'lines whose "{column.header}" is {listed(repr(word[:30]) for word in unknown)} '
                "count in full as sales. If they are not, delete them from the file."
            )
            notes.append(Note(text, warning=True))
    for column in table.every("void"):
        marked = ~_for_whole_order(column, tickets).matches(FALSE)
        void |= tickets.any(marked) if squash(column.header).endswith("at") else marked
    for column in table.every("not_sale"):
        lines = charge if "service" in squash(column.header) else gift
        lines |= column.matches(TRUE) & is_flag(column)
    if "refund" in table and is_flag(table["refund"]):
        refunded |= table["refund"].matches(TRUE)
    for column in table.every("item", "category"):
        gift |= column.matches(GIFT_CARD)
    charge |= table["item"].matches(CHARGE)
    void |= table["item"].matches(
        r"[(\[*] ?(void|voided|cancell?ed) ?[)\]*]|^void(ed)? ?[:-]|- void(ed)?$"
    )

    if void.any() or refunded.any():
        negative = np.zeros(len(table), bool)
        for column in table.every("quantity", *MONEY):
            negative |= column.matches(r"^[^0-9]*[-−(].*[1-9]|[0-9]-$")
        # Some tills void a line by adding its negative, and leave the line itself unmarked.
        void &= ~(negative & tickets.any(~void & ~negative) & ~tickets.any(void & ~negative))
        # Where the refund has a row of its own, that row does the netting.
        ids = table["order_id"].codes if "order_id" in table else np.arange(len(table))
        refunded &= ~np.isin(ids, ids[negative & (refund | refunded)])
    return Verdicts(
        {"voided or cancelled": void, "complimentary or staff": free & ~void},
        {"gift card": gift, "tax, tip or fee": charge & ~gift},
        refund,
        refunded,
        notes,
    )


def is_flag(column: Column) -> bool:
    """Whether it holds yes and no, as opposed to sums of money."""
    return bool((found(column.values, TRUE) | found(column.values, FALSE))[column.used].all())


def _for_whole_order(column: Column, tickets: Tickets) -> Column:
    """A status on every order's first row, and on no other, is the order's."""
    if (column.blank != tickets.later).any():
        return column
    return column.take(tickets.on_lines(tickets.first))
