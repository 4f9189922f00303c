"""What a column of money is called, judged by the words anywhere in its header."""

import re
from functools import cache

from forecast.read import words

# "Sales after discounts" is sales, and no discount. These phrases say where it stands.
_CHANGES = r"(tax(es)?|vat|gst|disc\w*|refunds?|returns?|voids?|fees?|tips?|promo\w*)"
_AFTER = re.compile(rf"\b(incl?|including|inclusive of|with|plus|after|less|net of) {_CHANGES}\b")
_BEFORE = re.compile(rf"\b(excl?|ex|excluding|exclusive of|before|without|w o|pre) {_CHANGES}\b")

EXEMPT = r"\bnon ?taxable|\bexempt\b|\bzero rated"
ADD_ON = "modifiers?|add ?ons?|extras"
_BAND = r"[0-9 ]+ pct"  # of tax, as in "Net 20%"
_RATE = r"(rate( pct)?|pct|percent\w*)"

# The first that fits names the column. "" is a figure that is no money at all.
_ROLES = (
    ("tax_rate", rf"^(sales )?(tax|vat|[csi]?gst|hst) {_RATE}$|^{_RATE}( d\w*)? tax$"),
    ("fee_rate", rf"^service( charge| fee)? {_RATE}$"),
    (
        "",
        r"\b(qty|quantity|counts?|number|num|no|id|code|(?<!\d )pct|percent\w*|ratio|avg|average"
        r"|per|covers|customers|guests|orders|transactions|days|points|target|budget|forecast|predicted|flag"
        r"|previous|last year|ly|ytd|mtd|cumulative|running)\b|(?<!unit )(?<!shipping )\brate\b",
    ),
    ("", r"\b(opening|closing|float|drawer|change|petty|banked)\b|^cash tendered"),  # the drawer
    ("payout", r"payout|settle|remit|earning|profit|margin|deposit|receivable|balance|outstanding"),
    ("cost", r"^(?!.*(shipping|delivery)).*\bcosts?\b|cogs|expense|purchase|wage|salary|labou?r"),
    ("tax", r"^(total |sales )?(tax|vat|gst)\w* (on|of)\b"),
    (
        "commission",
        r"commission|marketplace|processing|gateway|^(?!.*discounts? from).*marketing"
        r"|\bads?\b|\btds\b|\btcs\b"
        r"|^(ship\w*|delivery) (fee |promo\w* )?disc",  # the owner's cost, and not off the items
    ),
    ("total", r"discounted"),
    ("discount", r"disc(ount|\b)|promo|coupon|\boffers?\b|rebate|markdown|\bcomps?\b|savings?\b"),
    ("discount", r"funded loyalty|loyalty (reward|redemption)s?\b"),
    ("void", r"\bvoid"),
    ("refund", r"refund|\breturns?\b|chargeback"),
    ("portion", rf"{EXEMPT}|^(net|sales|net sales|turnover) (at )?{_BAND}$"),
    ("amount", r"taxable|untaxed"),
    ("tax", r"\btax(es)?\b|\bvat\b|\b(c|s|i|ut)?gst\b|\b[hpq]st\b|\bcess\b|levy|\bdut(y|ies)\b"),
    (
        "fee",
        r"\btips?\b|gratuit|shipping|freight|postage|surcharge|gift ?card|donation|^pack(ag)?ing$"
        r"|(delivery|packag\w*|packing|container|service|bag|cover) (fees?|charges?|costs?)",
    ),
    # The customer's or the owner's: the sums tell.
    ("charge", r"\bfees?\b|\bcharges?\b|round|^(r|rnd) o(ff)?$"),
    (
        "portion",
        r"\b(cash|cards?|upi|credit|debit|visa|amex|mastercard|wallet|paytm|phonepe|gpay|online"
        r"|eftpos|cheque|pix|foods?|drinks?|beverages?|bar|liquor|alcohol|beer|wine|retail"
        rf"|{ADD_ON}|dine ?in|take ?(away|out)|{words.PLATFORMS})\b",
    ),
    ("price", r"^(?!.*\b(total|net|line)\b).*price"),
    ("amount", r"\bnett?\b"),
    ("gross", r"gross|sub ?total|\bbasic\b"),
    ("with_tax", r"\b(grand|final|paid|collected|payable|due|received|tendered)\b"),
    ("total", r"total|amount|\bamt\b|\bsales?\b|revenue|takings|turnover|charged|income"),
)
# Words of other languages are put into English, so that the same patterns judge them.
_ENGLISH = {
    word: english
    for english, listed in (
        *((role, words.HEADERS[role]) for role in ("discount", "refund", "tax", "cost")),
        ("tips", words.HEADERS["fee"]),
        ("shipping", words.SERVICES),
        ("profit", words.PROFIT),
        ("rate", words.RATE),
        ("incl tax", words.WITH_TAX),
        ("excl tax", words.WITHOUT_TAX),
    )
    for word in words.entries(listed)
}


@cache
def money_role(header: str) -> str | None:
    """The role that the header suggests; "" if it is no money, and None if it does not say."""
    spaced = _spaced(header)
    before, after = _BEFORE.search(spaced), _AFTER.search(spaced)
    rest = _BEFORE.sub("", _AFTER.sub("", spaced))
    role = next((role for role, pattern in _ROLES if re.search(pattern, rest)), None)
    if not rest and set(words.entries(words.INSIDE)) & set(_words(header)):
        return "tax"  # as in "IVA incluido"
    if role == "" and "pct" in rest.split() and re.search("disc|promo|coupon", rest):
        return "discount_rate"
    if role in ("total", "gross", "amount") or (role is None and rest.strip()):
        if before:
            return "gross" if re.match("disc|promo|ref|ret|void", before[2]) else "amount"
        if after and re.match("tax|vat|gst", after[2]):
            return "with_tax"
    return role


def says_with_tax(header: str) -> bool:
    after = _AFTER.search(_spaced(header))
    return bool(after and re.match("inc|with|plus", after[1]) and re.match("tax|vat|gst", after[2]))


def says_inside(header: str) -> bool:
    """Whether a tax is called one that is inside the prices."""
    signs = {"included", "inclusive", "incl", *words.entries(words.INSIDE)}
    return bool(signs & set(_words(header)))


def is_exempt(header: str) -> bool:
    return bool(re.search(EXEMPT, _spaced(header)))


def is_add_on(header: str) -> bool:
    return bool(re.search(ADD_ON, _spaced(header)))


def _words(header: str) -> list[str]:
    """ "NetSales" has two, and the German "MwSt" one."""
    spaced = re.sub(r"(?<=[a-z])(?<!Mw)(?=[A-Z])", " ", header[:200]).casefold()
    spaced = spaced.replace("%", " pct ").replace("#", " no ").replace("(- ", " less ")
    return re.findall(r"[^\W_]+", spaced)


def _spaced(header: str) -> str:
    """Its words in English. A pair of words is looked up before either alone."""
    left, english = _words(header), []
    while left:
        length = 2 if " ".join(left[:2]) in _ENGLISH else 1
        phrase, left = " ".join(left[:length]), left[length:]
        english.append(_ENGLISH.get(phrase, phrase))
    return " ".join(english)
