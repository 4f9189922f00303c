"""What the words in a column of statuses mean."""

import re

import numpy as np

from forecast.arrays import Array
from forecast.read import words
from forecast.read.cells.table import Column
from forecast.read.files.sheet import found
from forecast.read.roles import any_of, plain

VOID = re.compile(
    "(?!not|non|partial).*(void|cancel|reject|fail|declin|delet|abandon|abort|expired|timedout"
    f"|undeliver|{any_of(words.VOID)}).*|not(delivered|accepted|completed)|(checkout)?draft|test|training|cxl"
    "|(pending|awaiting)payment"
)
FREE = re.compile(
    "complimentary.*|comp|comped|staff.*|nc|nonchargeable|nocharge|waste|wastage"
    f"|{any_of(words.FREE)}"
)
REFUND = re.compile(f"(sales?)?(refund|return)s?|credit(note|memo)|{any_of(words.REFUND)}")
REFUNDED = re.compile("(fully)?(refunded|returned)|reversed|chargeback|reembolsado|rembourse")
SOLD = re.compile(
    "|(un|partially)?(paid|fulfilled)|(not|non).*|success(ful)?|complete(d)?|closed|open|delivered"
    "|done|ok|sales?|sold|settled|pending|authori[sz]ed|approved|processed|served|confirmed|active"
    "|accepted|billed|printed|valid|normal|captured|shipped|finished|pickedup|payment|processing"
    "|dispatched|received|ready|preparing|placed|new|order|invoice|instore|intransit|outfordelivery"
    f"|partiallyrefunded|{any_of(words.SOLD)}"
)


# In a column that is not called a status, only these can mean that nothing was sold.
UNMISTAKABLE = (
    rf"^(void(ed)?|cancell?ed|refunded|rejected|declined|{words.VOID.replace(', ', r'.*|')}.*)$"
)


_YES, _NO = ("|".join(words.entries(listed)) for listed in (words.YES, words.NO))
TRUE = rf"^(true|yes|y|t|x|1|1\.0+|checked|wahr|vrai|verdadero|refunded|full|{_YES})$"
FALSE = (
    r"^(|false|no|n|f|0|0[.,]0+|-|n/?a|null|none|nan|nat|unchecked|falsch|faux|falso|not .*"
    rf"|{_NO})$"
)


def is_flag(column: Column) -> bool:
    """Whether it holds yes and no, as opposed to sums of money."""
    marks = found(column.values, TRUE) | found(column.values, FALSE)
    return bool(marks[column.used].all())


def kinds_of(column: Column) -> list[Array]:
    """Masks over its values: void, free, a refund, refunded, and sold."""
    spelled = [plain(text) for text in column.values.to_pylist()]
    patterns = (VOID, FREE, REFUND, REFUNDED, SOLD)
    return [np.array([bool(pattern.fullmatch(word)) for word in spelled]) for pattern in patterns]
