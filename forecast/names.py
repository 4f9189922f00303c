"""How users' names for things are matched, suggested and listed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

NO_NAME = "(no name)"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@lru_cache(maxsize=1 << 16)  # a long menu's names are each looked up many times
def key(name: str) -> str:
    """What makes two names equal: not letter case, stray spaces or a last full stop."""
    name = unicodedata.normalize("NFKC", printable(name)).replace("’", "'")
    return re.sub(r"(?<=\w)\.$", "", " ".join(name.split()).casefold())


def printable(text: str) -> str:
    """Without the characters that would steer a terminal or break a workbook."""
    return CONTROL.sub(" ", text)


def squash(name: str) -> str:
    """A looser key, for labels: "Dine-in", "dine in" and "DINE_IN" are one channel."""
    return re.sub(r"[\s_\-.,:;/\\()\[\]<>?!*'\"&+]+", "", key(name))


def nearest(name: str, known: Iterable[str], cutoff: int = 70) -> str | None:
    from rapidfuzz import fuzz, process  # only needed once something is amiss

    match = process.extractOne(
        name, list(known), scorer=fuzz.token_sort_ratio, processor=str.casefold, score_cutoff=cutoff
    )
    return match[0] if match else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    match = nearest(name, known)
    return f'Did you mean "{match}"? ' if match else ""


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names as in a sentence: "a, b and c", or "a, b and 7 more"."""
    shown = list(names)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def same_currency(one: str, other: str) -> bool:
    """A symbol agrees with a code that it may stand for: "$" with "CAD", "Rs" with "NPR"."""
    shared = {"$": r".*\$|[A-Z]{2}D|MXN", "₹": "NPR|PKR|LKR", "KR": "SEK|NOK|DKK", "৳": "BDT|TK"}
    return one == other or any(
        re.fullmatch(shared.get(symbol, "(?!)"), code)
        for symbol, code in ((one, other), (other, one))
    )
