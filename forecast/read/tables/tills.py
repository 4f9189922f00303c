"""Where a known till's export departs from what its headers seem to say."""

import re
from dataclasses import dataclass, field
from functools import cache

from forecast.read.roles import MONEY, plain


@dataclass(frozen=True)
class Till:
    name: str
    signs: tuple[str, ...] = ()  # headers that together identify the export
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)  # instead of ROLES' own
    sold: str = ""  # if set, the only status that is a sale
    discount_twice: bool = False  # the order's discount already holds its lines' discounts
    spills: bool = False  # each further item of an order is an extra, unnamed column
    month_first: bool = False  # its habit, where the dates themselves cannot say
    remark: str = ""
    skipped: str = ""  # why such a file is not applied


def _money(**roles: str) -> dict[str, tuple[str, ...]]:
    """These columns hold the money, and no others."""
    return {**dict.fromkeys(MONEY, ()), **{role: (header,) for role, header in roles.items()}}


GENERAL = Till("general")
TILLS = (
    Till(
        "Toast modifiers",
        ("modifier", "parentmenuselection.*"),
        skipped="Toast's item prices already include modifiers",
    ),
    Till(
        "Square transactions",
        ("transactionid", "netsales", "totalcollected", "nettotal"),
        {**_money(amount="netsales", gross="grosssales"), "item": (), "channel": ("diningoption",)},
    ),
    Till(
        "Square",
        ("transactionid", "netsales", "eventtype|pricepointname"),
        {"channel": ("diningoption",)},  # "Channel" holds the business's name
    ),
    Till(
        "Toast",
        ("menuitem", "netprice", "orderid|orderno"),
        {"timestamp": ("orderdate", "sentdate")},
        month_first=True,
    ),
    Till(
        "Shopify",
        ("name", "lineitemname", "lineitemprice"),
        _money(
            order_id="name",
            unit_price="lineitemprice",
            discount="lineitemdiscount",
            order_discount="discountamount",
            timestamp="createdat",
            tax="taxes",
            order_total="total",
            channel="source",
        ),
        discount_twice=True,
    ),
    Till(
        "Petpooja item-wise",
        ("invoiceno", "itemtotal", "itemquantity", "restaurantname|myamount"),
        {**_money(gross="itemtotal", order_discount="discount", platform="area"), "discount": ()},
    ),
    Till(
        "Petpooja report",
        ("invoiceno", "subtotal", "finaltotal", "qty"),
        _money(gross="subtotal", discount="discount"),
    ),
    Till(
        "Clover",
        ("itemtotal", "lineitemdate|perunitquantity|orderdiscountproportion"),
        {
            **_money(amount="itemtotal", gross="totalrevenue", quantity="perunitquantity"),
            "discount": (),
            "order_discount": (),
        },
        month_first=True,
    ),
    Till(
        "WooCommerce",
        ("ordernumber", "itemname", "itemcost"),
        {
            **_money(unit_price="itemcost", tax="ordertotaltaxamount", fee="ordershippingamount"),
            "cost": (),
        },
    ),
    Till(
        "Loyverse",
        ("receiptnumber", "receipttype", "netsales"),
        remark="Loyverse's net sales include tax if your prices do; the file does not say.",
    ),
    Till(
        "Zomato",
        ("itemsinorder", "billsubtotal"),
        {**_money(gross="billsubtotal", order_discount="restaurantdiscount.*"), "discount": ()},
        sold="delivered",
    ),
    Till(
        "Swiggy",
        ("item1name.*",),
        {
            **_money(
                item="item1name.*",
                order_discount="restaurant.*discount.*",
                timestamp="orderrelaytime.*",
            ),
            "discount": (),
        },
        sold="delivered",
        spills=True,
    ),
)


@cache
def recognise(headers: tuple[str, ...]) -> Till:
    spellings = [plain(header) for header in headers]
    for till in TILLS:
        if all(any(re.fullmatch(sign, header) for header in spellings) for sign in till.signs):
            return till
    return GENERAL
