"""What each column is for, judged by its header."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from forecast.read import words

NUMBER = "(no|number|num|nr|ref|reference|code)"
BILL = "(invoice|inv|bill|receipt|order|transaction|trans|txn|ticket|check|basket)"
THING = "(item|lineitem|product|menuitem|dish|food|article|drink)"
SUM = "(amount|amt|value|total|sales?|revenue)"
PLACE = "(outlet|store|branch|location|shop|restaurant|site|venue)"

# Each role's headers as `plain` spells them, best first.
ROLES: dict[str, tuple[str, ...]] = {
    "order_id": (
        "orderid",
        f"(sales)?order{NUMBER}",
        f"(invoice|inv|bill|receipt)(id|{NUMBER})",
        f"({BILL}|sales?|cart)(id|{NUMBER})",
        f"{BILL}|(voucher|vch|sequence|slip)(id|{NUMBER})",
    ),
    "item": (
        f"(full)?{THING}(e?s)?(name|title)|name(of)?{THING}|itemsinorder",
        f"{THING}?{THING}s?",
        f"{THING}(description|desc|details?|sold|ordered)|orderitems?",
        "description|particulars",
    ),
    "item_code": (f"{THING}(e?s)?(id|code)|sku|stockcode|plu",),
    "name": ("name",),  # an item on a menu, but as likely a person in a log
    "variant": ("pricepointname|(item|product)?(variation|variant)(name|title)?",),
    "modifier": ("modifiers?(name|applied)?",),
    "quantity": (
        f"{THING}?(quantity|qty|qnty)(sold|ordered)?|(units|items)sold",
        "(?!.*(refund|return|void|stock|cancel|total|pct|hand|free|pack)).*(quantity|qty)",
        "units|counts?|pcs|pieces|nos|sold|numbersold|(no|number)of(units|items)",
        "total(quantity|qty|units)(sold)?",
    ),
    "amount": (
        f"{THING}?(total|line)?net({SUM}|price|salesamount)?|{SUM}net|(taxable|untaxed){SUM}",
    ),
    "total": (
        f"(?!(food|drink)(sales|revenue))(line|{THING}){SUM}(price|amount)?",
        f"(sales?|total|daily|weekly|monthly)?{SUM}|amounts|totalprice|extendedprice|money|takings"
        f"|turnover|totalspent",
    ),
    "gross": (
        "productsales",
        f"(total|line)?gross({SUM}|price)?|{SUM}gross|(line|{THING})subtotal",
        f"{BILL}?subtotal",
    ),
    "unit_price": (
        f"unit(selling|sale)?(price|rate|amount)|(price|rate)(per(unit|item)|each|unit)|{THING}?rate|each"
        "|(avg|average)(item)?price",
    ),
    "price": (
        f"{THING}?(selling|sales?|menu|new)?price",
        "(list|retail|base)price|mrp",
    ),
    "order_total": (f"{BILL}(total|amount|amt|value)(amount)?|total{BILL}(amount|value)?",),
    "with_tax": (
        f"({SUM}|price)(incl?|including|with|after)(tax|vat|gst)|(grand|final)(total|amount)"
        "|(total|amount)(collected|paid)|paid(amount)?",
    ),
    "discount": (
        f"(total|line|{THING})?(discounts?|disc|discnt)(amount|amt|value|given)?",
        "coupon(amount|discount)?",
    ),
    "discount_rate": ("(discounts?|disc)(pct|percent|percentage|rate)|pct(discount|disc|off)",),
    "order_discount": (f"({BILL}|cart)(level)?discounts?(amount|amt)?",),
    "refund": ("(total|order)?refund(s|ed)?(amount|amt)?|amountrefunded",),
    "refunded": ("(is)?(refund|return)(ed)?(status|flag)|is(refund|return)ed|returned",),
    "returned": ("(refund|return)(ed)?(quantity|qty|units)|(quantity|qty|units)(refund|return)ed",),
    # These are only ever named, by the user or by a known till.
    "order_subtotal": (),
    "unit_discount": (),
    "credit": (),
    "included": (),
    "untaxed_refund": (),
    "branch": (),
    "tax": (
        f"(total|sales|{THING}|{BILL})?(tax|taxes|vat|gst)(amount|amt|total|[0-9]+pct)?",
        "(cgst|sgst|igst)(amount|amt)?",
    ),
    "fee": (
        "(tips?|gratuity|shipping)(amount)?"
        "|(delivery|packaging|packing|container|service|shipping)(fees?|charges?)",
    ),
    "timestamp": (
        f"({BILL}|sales?)?(timestamp|datetime|dateandtime)",
        f"({BILL}|sales?|business|purchase)?date|dateof(sale|order)",
        "(order)?(created|placed|ordered|sold|opened)(at|on|date|time)?",
        "(?!.*(modif|updat|expir|birth|join|void|cancel|refund|due|cust|since|payout|settle))"
        "(.*(date|datetime)|.*timestamp.*)|(period)?from",
    ),
    "month": (
        "day|w[ce]|(year|fiscal)?(week|month|quarter|qtr|period)"
        "(start|starting|of|commencing|beginning|end|ending|ended|id|key)?",
    ),
    "year": ("year",),
    "until": (
        "(period)?(to|until|till|through)(date)?|(?!.*(week|month|quarter)).*end(local)?date|dateto|periodend",
    ),
    "time": (f"({BILL}|sales?)?time|timeof(sale|order|day)",),
    "till": ("(till|device|register|terminal|pos|counter)(id|no|number|name)?",),
    "shift": ("shift(id|no|number|name)?|hour(ofday)?",),
    "outlet": (
        f"{PLACE}?{PLACE}(name)?",
        f"(sales)?{PLACE}(id|{NUMBER})",
        "(vending)?machine(name|id)?",
    ),
    "channel": (
        "(sales|order)?channel|diningoption",
        "(order|service|fulfil+ment)(type|mode)|ordersource|platform",
    ),
    "platform": ("area|aggregator|deliverypartner",),
    "category": (f"({THING}|sales|menu)?category(name)?", "menugroup|itemgroup|department"),
    "status": (
        f"({BILL}|{THING}|sale|line|payment|financial|delivery|fulfil+ment|pos|voucher)?status|{BILL}state",
        "isvalid",
    ),
    "type": (
        "(transaction|txn|voucher|vch|receipt|invoice|event|sale|line|row|record|entry|itemization)?type",
    ),
    "void": (
        f"(is)?({BILL}|{THING})?(is)?(void|voided|cancell?ed|deleted)(at|on|date|flag)?",
        "(void|voided|cancel|cancell?ed|cancell?ation)(reason|by)",
    ),
    "not_sale": ("deferred|(is)?(servicecharge|giftcard)",),
    "currency": ("currency(code)?",),
    "cost": (f"(unit|{THING})?cost(price|perunit)?|cogs",),
    "daypart": ("daypart|mealperiod|meal",),
    "share": (
        f"({THING}|order|target|mix)?(share|probability|probabilities|prob|proportion|mix)(pct)?"
        "(of(orders|items|units)(sold)?)?|p|pct|percent|percentage",
    ),
    "count": (
        "counts?|answers|responses|respondents|votes|orders|n",
        "(no|num|number|total)?(of)?(orders|bills|transactions|tickets|receipts|checks)|(order|bill"
        "|transaction)count",
    ),
    "ratio": ("ratio|multiplier|factor",),
    "new_share": ("newshare",),
    "replaces": ("replaces?|replacing|replacedby|insteadof|substitutes?",),
    "city": ("city(name)?|town",),
    "setting": ("settings?|parameter|assumption|key|input|name",),
    "value": ("value|estimate|base",),
    "low": ("low|min|minimum",),
    "high": ("high|max|maximum",),
    "alias": ("alias|aliases|spelling",),
    "role": ("role",),
    "header": ("header|column",),
}

IN_SITES = {
    "outlet": (f"{PLACE}(name|id)?|name",),
    "opened": ("opened|opens|open(ed|ing)?(on|date)",),
}
IN_EVENTS = {
    "timestamp": ("date|day|(date)?from(date)?|(start|begin)(s|date)?|firstday",),
    "until": ("(date)?(until|till|til|to|upto|through|thru)(date)?|end(s|date)?|lastday",),
    "name": ("name|event(name)?|occasion|what",),
    "outlet": (f"{PLACE}(name|id)?",),
}
# Tables whose other columns are the user's own, by the name of the table.
OWN_ROLES: dict[str, Mapping[str, tuple[str, ...]]] = {
    "sites": IN_SITES,
    "events": IN_EVENTS,
    "scenarios": {"setting": ROLES["setting"]},
}
LINE_MONEY = ("amount", "total", "gross", "unit_price", "price")
SUMS = ("amount", "total", "gross", "with_tax")  # of money, as opposed to prices
MONEY = (*LINE_MONEY, "order_subtotal", "order_total", "with_tax")
DISCOUNTS = ("discount", "discount_rate", "order_discount", "unit_discount")
DEDUCTIONS = (*DISCOUNTS, "credit", "refund", "untaxed_refund", "included", "tax", "fee")
MEASURES = ("share", "count", "ratio", "new_share")
FIGURES = (*MONEY, "quantity", *MEASURES)
GROUPS = ("category", "channel", "daypart")  # what a mix may be by, other than items
SEVERAL = frozenset({"status", "type", "void", "not_sale", "refunded", "fee", "order_discount"})
REMARKS = re.compile(
    "note|remark|comment|meaning|description|why|reason|source|basis|detail|explanation|guidance"
)

LONGEST = 200  # characters of a header that are looked at
OUR_HEADERS = ({"role", "header"}, {"setting", "value"}, {"alias", "item"}, {"setting"})

# In a cell: an address for email, or a phone number, alone or after a name.
PRIVATE = r"@\S+\.|^\+?[0-9][0-9 ()-]{8,14}[0-9]$|[A-Za-z].*\b[0-9]{5}[ -]?[0-9]{5}\b"
_CURRENCY_WORD = re.compile(
    r"\b(in )?(inr|rs|usd|eur|gbp|aed|aud|cad|sgd|npr|bdt|chf|dkk|sek|nok|tl|rp|idr|brl|mxn)\b"
)
_BEFORE_TAX = re.compile(r"\b(excl?|excluding|before|without|w/o)\W+(tax|vat|gst)\b|\btax excl\b")


@cache
def plain(header: str) -> str:
    """ "Order #" is "orderno", and "Unit Price (₹)" is "unitprice"."""
    text = unicodedata.normalize("NFKD", header[:LONGEST]).casefold()
    text = re.sub(words.IN_UNITS, "", text.replace("_", " ").replace("ı", "i"))
    text = _CURRENCY_WORD.sub("", text).replace("#", "no").replace("%", "pct")
    text, untaxed = _BEFORE_TAX.subn("", text)
    text = "".join(filter(str.isalnum, text))
    return "net" if untaxed and re.fullmatch(f"(sub|line)?{SUM}?", text) else text


def any_of(listed: str) -> str:
    """A pattern for the words, as `plain` spells them."""
    return "|".join(map(plain, words.entries(listed)))


ROLES |= {
    role: (*ROLES[role], any_of(listed)) for role, listed in words.HEADERS.items() if role in ROLES
}
ROLES["void"] += (f"({any_of(words.VOID)})[a-z]{{0,4}}",)  # with its ending, as in "storniert"
ROLES["month"] += (any_of(words.HEADERS["week"]),)
# Other languages put "id" or "number" on either side, and add words to their quantities.
_ID = "(id|no|nr|num|numero|nomor|cod|codigo|kode|codice)(de|do|di)?"
_BILLS, _THINGS, _PLACES = (
    f"({own}|{any_of(words.HEADERS[role])})"
    for own, role in (
        (f"{BILL}|venta|venda|transaksi|siparis|nota", "order_id"),
        (THING, "item"),
        (PLACE, "outlet"),
    )
)
ROLES["order_id"] += (f"{_ID}{_BILLS}|{_BILLS}{_ID}",)
ROLES["item_code"] += (f"{_ID}{_THINGS}|{_THINGS}{_ID}",)
ROLES["outlet"] += (
    f"(nombre|nome|nom|nama)?(de|da|du)?{_PLACES}名?",
    f"{_ID}{_PLACES}|{_PLACES}{_ID}",
)
ROLES["count"] += (f"({_ID}|cantidad|qtd)({any_of(words.HEADERS['count'])})",)
ROLES["quantity"] += (f"({any_of(words.HEADERS['quantity'])}|jumlah)(vend|verk|terjual|satil).*",)
ROLES["discount_rate"] += (f"({any_of(words.HEADERS['discount'])})pct",)
# What each sign adds to a row's score as the header. Chosen by trying them on real exports.
POINTS = {"role": 2, "named by the user": 4, "item": 2, "full of words": 3, "figure": -2}
FULL_ROW = 0.6  # of the widest row's cells
CLEAR = 7  # the score of a full row of words, of which two name roles
PEOPLE = re.compile(
    "customer|cust|client|guest|buyer|patron|member|user|person|contact|recipient|firstname"
    "|lastname|surname|fullname|server|waiter|waitress|cashier|staff|employee|barista|driver|rider"
    "|operator|manager|clerk|agent|seller|salesm[ae]n|salesrep|by$|phone|mobile|^tel|email|address"
    "|street|postcode|zip|billing|^shipping.|tabname|card|salary|wage|birth|party|(sold|bill"
    "|ship)to"
    f"|^cell|whatsapp|loyalty|account|{any_of(words.PEOPLE)}"
)
IRRELEVANT = re.compile(
    "profit|margin|cost|cogs|payment|tender|note|comment|remark|index|unnamed|^table|covers|weekday"
    "|dayofweek|hour|^age$|rating|calor|weight|stock$|points|shift|batch|session|url|image|picture"
    f"|barcode|(tax|vat|gst)(rate|pct)|{any_of(words.IRRELEVANT)}"
)


@cache
def _fits(pattern: str) -> Callable[[str], object]:
    """A plain list of words is looked up, since it would be slow to compile."""
    if pattern.replace("|", "").isalnum():
        return set(pattern.split("|")).__contains__
    return re.compile(pattern).fullmatch


@cache
def _without_remarks(header: str) -> str:
    """One in brackets is passed over, unless it changes the meaning as "(%)" and "Prix (HT)" do."""
    bare = re.sub(r"[(\[](?![^)\]]*(%|inc))[^)\]]*[)\]]", "", header[:LONGEST], flags=re.I)
    if bare != header and any(_fits(p)(plain(header)) for own in ROLES.values() for p in own):
        return header
    return bare


@cache
def _ranks(header: str, patterns: tuple[str, ...]) -> int | None:
    for spelling, penalty in ((header, 0), (_without_remarks(header), len(patterns))):
        for rank, pattern in enumerate(patterns):
            if _fits(pattern)(plain(spelling)):
                return rank + penalty
    return None


@cache
def roles_of(header: str) -> tuple[str, ...]:
    return tuple(candidates([header]))


def candidates(
    headers: Sequence[str], roles: Mapping[str, tuple[str, ...]] = ROLES
) -> dict[str, list[tuple[int, int]]]:
    """For each role that some header could fill, (rank, column), best first."""
    fitting = {
        role: sorted(
            (rank, column)
            for column, header in enumerate(headers)
            if header and (rank := _ranks(header, patterns)) is not None
        )
        for role, patterns in roles.items()
    }
    return {role: columns for role, columns in fitting.items() if columns}


def is_personal(header: str) -> bool:
    return bool(PEOPLE.search(plain(header)))


def find_header(head: Sequence[Sequence[str]], overrides: Sequence[str] = ()) -> tuple[int, int]:
    """The row that best names the columns, and how well it does.

    Titles come before the header and figures after it, so the search ends a few rows into the
    figures. A row that holds figures is a title such as "Date:, 1 April" or a sale, not a header.
    """
    wanted = {plain(header) for header in overrides}
    widest = max((sum(map(bool, row)) for row in head), default=0)
    best, best_score, figures = 0, -1, 0
    for number, row in enumerate(head):
        cells = {cell for cell in row if cell}
        if any(pair <= {plain(cell) for cell in cells} for pair in OUR_HEADERS):
            return number, 99  # the rows of these tables are themselves full of header words
        texts = [cell for cell in cells if not re.match(r"\W{0,2}\d", cell)]
        numeric, is_full = len(cells) - len(texts), len(cells) > FULL_ROW * widest
        roles = [roles_of(text) for text in texts if not re.search(r"\d{5}", text)]  # not ids
        counts = {
            "role": sum(map(bool, roles)),
            "named by the user": sum(plain(text) in wanted for text in texts),
            "item": any("item" in own for own in roles),
            "full of words": is_full and not numeric,
            "figure": numeric,
        }
        score = max(sum(POINTS[sign] * count for sign, count in counts.items()), 0)
        if cells and score > best_score:
            best, best_score, figures = number, score, 0
        if numeric and is_full:
            figures += 1
        if figures >= 3 and best_score >= CLEAR:
            break
    return best, best_score


def period_named(header: str) -> str:
    """ "Week ending" is a week, "Mes" a month, and "Date" is ""."""
    name = plain(header)
    for unit in ("week", "month"):
        if _fits(any_of(words.HEADERS[unit]))(name):
            return unit
    if re.fullmatch("w[ce]", name):
        return "week"
    found = re.search("week(?!day)|month|quarter|qtr|period|^day$", name)
    return found[0].replace("qtr", "quarter") if found else ""
