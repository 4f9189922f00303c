"""Which lines are sales, which are refunds, and which are neither."""

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import squash
from forecast.read.cells.statuses import FALSE, TRUE, UNMISTAKABLE, is_flag, kinds_of
from forecast.read.cells.table import Column, Table
from forecast.read.files.sheet import found
from forecast.read.overrides import Overrides
from forecast.read.roles import MONEY
from forecast.read.tills import Till
from forecast.records.tickets import Tickets

FEW_WORDS, MOST_WORDS = 4, 20  # in a column of statuses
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
# Where a column says which rows are lines of sale, others may be how the bill was paid.
A_LINE, A_PAYMENT = r"^(menu |line )?(item|product)$|^(sale )?line$", r"^(tender|payment)$"
VOID_IN_NAME = r"[(\[*] ?(void|voided|cancell?ed) ?[)\]*]|^void(ed)? ?[:-]|- void(ed)?$"
NEGATIVE = r"^[^0-9]*[-−(].*[1-9]|[0-9]-$"


@frozen
class Verdicts:
    """Masks over the table's lines."""

    not_sold: dict[str, Array]  # by reason: never charged for
    not_sales: dict[str, Array]  # by reason: charged for, but not sales of items
    refund: Array  # a refund, whatever the sign of its figures
    refunded: Array  # a sale marked as given back
    unknown: dict[str, Array]  # by status: it may or may not be a sale


def judge(table: Table, tickets: Tickets, till: Till, said: Overrides) -> Verdicts:
    void, free, refund, refunded, gift, charge = np.zeros((6, len(table)), bool)
    unknown: dict[str, Array] = {}
    for column in table.every("status", "type"):
        is_status = column in table.every("status")
        column = _for_whole_order(column, tickets)
        kinds = _kinds(column, is_status, till, said)
        for lines, kind in zip((void, free, refund, refunded), kinds, strict=False):
            lines |= column.rows_with(kind)
        gift |= column.matches(GIFT_CARD) & (squash(column.header) != "transactiontype")
        if not is_status and column.matches(A_LINE).any():
            charge |= column.matches(f"{CHARGE}|{A_PAYMENT}")
        strange = np.flatnonzero(column.used & ~np.any(kinds, axis=0)).tolist()
        # With many words and none that is known, it is some other kind of status.
        if is_status and (len(strange) <= FEW_WORDS or len(strange) < len(column.distinct())):
            unknown |= {str(column.values[n])[:30]: column.codes == n for n in strange[:MOST_WORDS]}
    for column in table.every("void"):
        marked = ~_for_whole_order(column, tickets).matches(FALSE)
        void |= tickets.any(marked) if squash(column.header).endswith("at") else marked
    for column in table.every("not_sale"):
        lines = charge if "service" in squash(column.header) else gift
        is_money = lines is charge and column.matches("[0-9]").any()
        lines |= column.matches(TRUE) & (is_flag(column) and not is_money)
    for column in (*table.every("refunded"), *filter(is_flag, table.every("refund"))):
        refunded |= column.matches(TRUE)
    for column in table.every("item", "category"):
        gift |= column.matches(GIFT_CARD)
    charge |= table["item"].matches(CHARGE)
    void |= table["item"].matches(VOID_IN_NAME)
    void, refunded, twice = _netted_once(table, tickets, void, refund, refunded)
    not_sold = {"voided or cancelled": void, "complimentary or staff": free & ~void}
    not_sales = {"gift card": gift, "tax, tip or fee": charge & ~gift}
    return Verdicts(not_sold | {"refund stated twice": twice}, not_sales, refund, refunded, unknown)


def _netted_once(
    table: Table, tickets: Tickets, void: Array, refund: Array, refunded: Array
) -> tuple[Array, Array, Array]:
    """A mark, a negative row and a column may each state one reversal, which must count once.

    Gives the void and the refunded lines that still count, and the rows that repeat a column.
    """
    stated, twice, negative = np.zeros((3, len(table)), bool)
    in_columns = [column for column in table.every("refund") if not is_flag(column)]
    if not (void.any() or refunded.any() or in_columns):
        return void, refunded, twice
    for column in table.every("quantity", *MONEY):
        negative |= column.matches(NEGATIVE)
    for column in in_columns:
        stated |= column.matches("[1-9]")
    # Some tills void a line by adding its negative, and leave the line itself unmarked.
    void = void & ~(negative & tickets.any(~void & ~negative) & ~tickets.any(void & ~negative))
    ids = table["order_id"].codes if "order_id" in table else np.arange(len(table))
    twice = negative & np.isin(ids, ids[stated & ~negative])
    # Where the refund has a row of its own, that row does the netting.
    refunded = refunded & ~np.isin(ids, ids[negative & ~twice & (refund | refunded)])
    # And so does a column, for an order that stays an order.
    return void, refunded & (~tickets.any(stated) | np.isin(ids, ids[twice])), twice


def _kinds(column: Column, is_status: bool, till: Till, said: Overrides) -> list[Array]:
    """As `kinds_of`, with what the till and the user say of these words."""
    void, free, refund, refunded, sold = kinds_of(column)
    if not is_status:  # a "Type" may be Draft, or Staff
        void = void & found(column.values, UNMISTAKABLE)
        free = free & (sold[1:] & column.used[1:]).any()
        return [void, free, refund, refunded, sold]
    spelled = [squash(word) for word in column.values.to_pylist()]
    is_sold, is_unsold = (
        np.isin(spelled, [squash(word) for word in words if word])
        for words in (said.sold.split("|"), [*said.not_sold.split("|"), *till.unsold])
    )
    if till.sold:
        void = np.array(spelled) != squash(till.sold)
    changes = [(void | is_unsold), free, refund, refunded]
    return [*(kind & ~is_sold for kind in changes), sold | is_sold]


def _for_whole_order(column: Column, tickets: Tickets) -> Column:
    """A status on every order's first row, and on no other, is the order's."""
    if (column.blank != tickets.later).any():
        return column
    return column.take(tickets.on_lines(tickets.first))
