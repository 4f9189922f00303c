"""Which currency a symbol or a code stands for."""

import re
import unicodedata
from functools import cache

from forecast.read.words import LOCALES

# As people type them, where that is not how they are printed.
TYPED = {"INR": "₹", "RS": "₹", "RE": "₹", "₨": "₹", "USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
TYPED |= {"TL": "₺", "TRY": "₺", "TK": "৳", "DH": "AED", "DHS": "AED"}
TYPED |= {"円": "¥", "元": "¥", "원": "₩"}
ALSO_WORDS = {"ALL", "CUP", "TOP", "PEN", "MAD", "MOP", "GEL", "BOB", "SOS", "COP"}


def currency_of(text: str) -> str:
    """The currency that the text stands for, or ""."""
    word = text.strip(" .").upper()
    if not word or word in TYPED:
        return TYPED.get(word, "")
    sign = re.fullmatch(r"[A-Z]{0,2}(\W)", word)
    if sign and unicodedata.category(sign[1]) == "Sc":
        return word
    return word if len(word) <= 4 and (word in _codes() or word in _symbols()) else ""


def named_in(header: str) -> list[str]:
    """ "Price (₹)" and "Amount EUR" name one; "Top sales" does not."""
    bracketed = re.findall(r"[(\[](?:in )?([^\s)\]%]{1,4})[)\]]", header)
    found = [currency_of(word) for word in bracketed]
    for word in re.split(r"[\s_()\[\],/]+", header):
        is_code = len(word) == 3 and word.isupper() and word not in ALSO_WORDS and word in _codes()
        has_symbol = any(unicodedata.category(letter) == "Sc" for letter in word)
        if is_code or has_symbol or word.upper().strip(".") in TYPED:
            found.append(currency_of(word))
    return list(dict.fromkeys(filter(None, found)))


@cache
def _codes() -> frozenset[str]:
    from babel.core import get_global  # most files never need it

    used = (entry for entries in get_global("territory_currencies").values() for entry in entries)
    return frozenset(code for code, _, ended, tender in used if tender and not ended)


@cache
def _symbols() -> frozenset[str]:
    from babel import Locale

    symbols = (s for name in LOCALES for s in Locale.parse(name).currency_symbols.values())
    return frozenset(s.upper().strip(".") for s in symbols if not re.fullmatch("[A-Z]{3}", s))
