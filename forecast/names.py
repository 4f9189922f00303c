"""How users' names for things are matched, suggested and listed."""

import re
import unicodedata
from collections.abc import Iterable

NO_NAME = "(no name)"


def key(name: str) -> str:
    """The form in which two names are equal: letter case and stray spaces do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("’", "'").split()).casefold()


def squash(name: str) -> str:
    """A looser key, for labels: "Dine-in", "dine in" and "DINE_IN" are one channel."""
    return re.sub(r"[\s_\-.,:;/\\()\[\]<>?!*'\"&+]+", "", key(name))


def nearest(name: str, known: Iterable[str], cutoff: int = 70) -> str | None:
    from rapidfuzz import fuzz, process  # only needed once something is amiss

    match = process.extractOne(
        name, list(known), scorer=fuzz.token_sort_ratio, processor=key, score_cutoff=cutoff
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
