"""What each row's item is called."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from forecast.names import NO_NAME, key
from forecast.read import limits
from forecast.read.cells.table import Column, Table


def item_names(table: Table, aliases: dict[str, str]) -> Column:
    """Each row's item, with its variant, in the spelling that the aliases give."""
    item = table["item"]
    too_many = 'Is the right column taken as the item? Name it with --column "item=HEADER".'
    limits.refuse_over(int(item.used.sum()), limits.ITEMS, "items", table.address, too_many)
    if "variant" in table:
        item = joined(table, "item", "variant", lambda a, b: _variety(aliases.get(key(a), a), b))
    names = (" ".join(name.split()) or NO_NAME for name in item.values.to_pylist())
    return Column.of_texts(item.header, [aliases.get(key(n), n) for n in names], item.codes)


def _variety(item: str, variant: str) -> str:
    ordinary = key(variant) in ("", "regular", "default title", "standard")
    return item if ordinary or key(variant) in key(item).split() else f"{item} ({variant})"


def joined(table: Table, role: str, other: str, join: Callable[[str, str], str]) -> Column:
    first, second = table[role], table[other]
    codes, pairs = pd.factorize(first.codes.astype(np.int64) * len(second.values) + second.codes)
    left, right = np.divmod(pairs, len(second.values))
    texts = map(join, first.values.take(left).to_pylist(), second.values.take(right).to_pylist())
    return Column.of_texts(first.header, list(texts), codes)
