"""Numbers as people write them, with the decimal mark decided once for each column."""

import re
import unicodedata
from dataclasses import field
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array, look_up
from forecast.frozen import frozen
from forecast.read import words
from forecast.read.cells.currencies import currency_of, named_in
from forecast.read.cells.table import Column, Table
from forecast.read.files.sheet import found
from forecast.read.roles import DISCOUNTS, MONEY
from forecast.records.basics import InputError

GAP = " '’\xa0\u202f\u2009"
PARTS = (
    rf"^(?P<before>(?:[^0-9.,]*[A-Za-z]\.)?[^0-9.,]*)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{GAP}]*[0-9])?(?:[eE][-+]?[0-9]+)?)(?P<after>[^0-9]*)$"
)
# Whole parts may be grouped in threes, or in the Indian way.
WHOLE = "(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{0}][0-9]{{2,3}})*[{0}][0-9]{{3}})"
POINT = rf"^{WHOLE.format(',' + GAP)}(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?$"
COMMA = rf"^{WHOLE.format('.' + GAP)}(?:,[0-9]+)?(?:e[-+]?[0-9]+)?$"
BARE = r"^[0-9]+(\.([0-9]{1,2}|[0-9]{4,}))?$"  # three decimals may be a thousand's
NOTHING = r"^(|n/?a|null|none|nan)$"
DASH = r"^[^0-9A-Za-z]?\s*[-–—]+\s*[^0-9A-Za-z]?$|^(closed|shut|holiday|nil)$"
COUNTERS = re.compile("x|×|pcs?|nos?|ea|each|units?|items?|kg|times|days?|months?|years?|orders?")
CRORE = 1e7
ACCOUNTS = re.compile("voucher|vch|debit|ledger|particulars", re.IGNORECASE)
MOST_CRORES = 1000  # above this, "Cr" after a sum can only mean credit
MOSTLY = 0.8  # of a column's texts, that must be numbers
WITH_POINT, NO_FRACTIONS = ["₹", "$", "£"], ["RP", "IDR", "₫", "VND"]


@cache
def _unit(word: str) -> float:
    return next((n for n, names in words.UNITS.items() if re.fullmatch(names, word.lower())), 1.0)


@cache
def unit_of(header: str) -> float:
    """100,000 for "Sales (Rs lakh)"."""
    named = re.search(words.IN_UNITS, header.replace("_", " ").casefold())
    return _unit(named[1] or named[2]) if named else 1.0


@cache
def _affix(text: str) -> tuple[float, float, bool, str]:
    """From what is around the digits: the sign (NaN for nonsense), unit, per cent and currency."""
    text = re.sub(r"/[-=]|[.,]-$", "", unicodedata.normalize("NFKC", text.replace("₨", "Rs")))
    sign, unit = -1.0 if re.search(r"[-−–]|\(.*\)", text) else 1.0, 1.0
    if (after := re.search(r"\|\s*([A-Za-z]+)\b\.?", text)) and (unit := _unit(after[1])) > 1:
        text = text.replace(after[0], "")
    word = re.sub(r"[-−–+()%|'\s]", "", text)
    if word.lower().strip(".") in ("cr", "dr"):  # in a sales register, a debit is a return
        return -sign if "d" in word.lower() else sign, unit, False, ""
    if not word.strip(".") or COUNTERS.fullmatch(word.lower().strip(".")):
        return sign, unit, "%" in text, ""
    return sign if currency_of(word) else np.nan, unit, "%" in text, currency_of(word)


@frozen
class _Spelling:
    """A column's distinct texts, taken apart."""

    digits: pa.Array
    point: Array  # can be read with a decimal point
    comma: Array
    sign: Array
    unit: Array
    percent: Array
    currency: Array
    dash: Array
    nothing: Array
    _read: dict[bool, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, column: Column) -> "_Spelling":
        if column not in _SPELLINGS:
            _SPELLINGS[column] = cls._parse(column)
        return _SPELLINGS[column]

    @classmethod
    def _parse(cls, column: Column) -> "_Spelling":
        values = column.values
        is_bare = found(values, BARE)  # as most are, and such need no taking apart
        odd = np.flatnonzero(~is_bare)
        parts = pc.extract_regex(values.take(odd), PARTS)
        before, digits, after = (part.fill_null("") for part in parts.flatten())
        affixes = pc.binary_join_element_wise(before, after, "|").dictionary_encode()
        affix = np.zeros(len(values), int)
        affix[odd] = affixes.indices.to_numpy() + 1
        read = zip(*map(_affix, ["|", *affixes.dictionary.to_pylist()]), strict=True)
        sign, unit, percent, currency = (np.array(part)[affix] for part in read)
        point, comma, valid = is_bare.copy(), np.zeros(len(values), bool), is_bare.copy()
        comma[is_bare] = np.asarray(pc.invert(pc.match_substring(values.filter(is_bare), ".")))
        point[odd] = found(digits, POINT)
        comma[odd] = found(digits, COMMA)
        valid[odd] = parts.is_valid()
        valid &= ~np.isnan(sign) & column.used
        dash, nothing = np.zeros((2, len(values)), bool)
        dash[odd], nothing[odd] = (found(values.take(odd), pattern) for pattern in (DASH, NOTHING))
        digits = pc.replace_with_mask(values, ~is_bare, digits)
        point, comma, percent = point & valid, comma & valid, percent & valid
        currency = np.where(valid, currency, "")
        return cls(digits, point, comma, sign, unit, percent, currency, dash, nothing)

    def evidence(self, typed: bool) -> tuple[Array, Array]:
        """The texts that can only have a decimal point, and only a decimal comma."""
        point = self.point & ~self.comma
        if typed:  # a stored number says nothing about how the text cells were typed
            point &= ~found(self.digits, r"^[0-9.e+-]*$") | (self.currency != "")
        return point, self.comma & ~self.point

    def read(self, decimal_comma: bool) -> Array:
        if decimal_comma not in self._read:
            comma, text = self.comma & (decimal_comma | ~self.point), self.digits
            if found(text, f"[,{GAP}]").any() or comma.any():
                digits = pc.replace_substring_regex(text, f"[{GAP}]", "")
                by_comma = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
                text = pc.if_else(comma, by_comma, pc.replace_substring(digits, ",", ""))
            figures = np.asarray(pc.if_else(comma | self.point, text, "nan").cast(pa.float64()))
            self._read[decimal_comma] = figures * self.sign / np.where(self.percent, 100, 1)
        return self._read[decimal_comma]


_SPELLINGS: WeakKeyDictionary[Column, _Spelling] = WeakKeyDictionary()  # each is parsed once


@frozen
class Numbers:
    column: Column
    distinct: Array  # NaN for a blank; a percentage is a fraction
    percent: Array  # of each distinct text
    currency: bool
    comma: bool  # the decimal mark

    @property
    def values(self) -> Array:
        return look_up(self.distinct, self.column.codes)


def numbers(
    table: Table,
    column: Column,
    money: bool = False,
    dash: float = np.nan,
    ignoring: Array | None = None,
    lenient: bool = False,
) -> Numbers:
    """Refuses text where a number belongs. On rows to be ignored, or if lenient, it is a blank."""
    spelling = _Spelling.of(column)
    comma = _decimal_comma(table, column, spelling, money, not lenient)
    read = spelling.read(comma)
    read = _in_units(read, spelling, table, column)
    dashes = spelling.dash
    bad = ~(np.abs(read) < 1e15) & ~spelling.nothing & ~dashes & column.used
    if bad.any() and not lenient:
        table.refuse(
            column.rows_with(bad) & (np.True_ if ignoring is None else ~ignoring),
            lambda row: (
                f'{column.quoted(row)} under "{column.header}" is not a number. '
                "Correct the cell, or delete the row."
            ),
        )
    read = np.where(dashes, dash, np.where(bad, np.nan, read))
    marked = (spelling.currency != "").any() or (money and named_in(column.header))
    return Numbers(column, read, spelling.percent, bool(marked), comma)


def _in_units(read: Array, spelling: _Spelling, table: Table, column: Column) -> Array:
    """A cell's own unit, such as 15 lakh, or else its header's."""
    unit = np.where(spelling.percent, 1, unit_of(column.header))
    if not (own := spelling.unit > 1).any():
        return read * unit
    crores = (spelling.unit == CRORE) & found(column.values, r"cr\.?$")
    if crores.any() and (
        _is_accounts(table, column) or np.nanmax(abs(read[crores])) >= MOST_CRORES
    ):
        own &= ~crores
    return np.round(read * np.where(own, spelling.unit, unit), 6)


def _is_accounts(table: Table, column: Column) -> bool:
    """Whether "Cr" means credit here."""
    if found(column.values, r"dr\.?$").any() or table.every("order_id", "item"):
        return True
    return any(ACCOUNTS.search(own.header) for own in table.every(*table.columns))


def currencies(table: Table, column: Column) -> dict[str, str]:
    """Each currency that the column's cells or header name, and where it is first seen."""
    of_value = _Spelling.of(column).currency
    in_cells = {
        currency: table.where(column.rows_with(of_value == currency).argmax())
        for currency in sorted(set(of_value[of_value != ""].tolist()))
    }
    return in_cells | {c: table.address for c in named_in(column.header) if c not in in_cells}


def any_numbers(table: Table, column: Column, dash: float = np.nan) -> Numbers:
    """Whatever numbers the column has: other text counts as blank."""
    return numbers(table, column, dash=dash, lenient=True)


def looks_numeric(column: Column) -> bool:
    filled = column.used & ~found(column.values, f"{NOTHING}|{DASH}")
    if found(column.values, "[0-9]")[filled].sum() <= filled.sum() / 2:
        return False
    spelling = _Spelling.of(column)
    return bool(filled.any() and (spelling.point | spelling.comma)[filled].mean() > MOSTLY)


def _decimal_comma(
    table: Table, column: Column, spelling: _Spelling, money: bool, strict: bool
) -> bool:
    point, comma = spelling.evidence(table.typed)
    if point.any() and comma.any() and strict:
        rows = column.rows_with(point), column.rows_with(comma)
        odd, usual = sorted(rows, key=np.count_nonzero)
        table.refuse(
            odd,
            lambda row: (
                f'"{column.text(row)}" under "{column.header}" has another decimal mark '
                f'than "{column.text(table.first(usual))}". Write the column\'s numbers in one way.'
            ),
        )
    if point.any() or comma.any():
        return bool(comma.any())
    either = spelling.point & spelling.comma & found(spelling.digits, "[.,]")
    if table.typed:
        either &= found(spelling.digits, ",") | (spelling.currency != "")
    if not either.any():
        return False
    if table.decimal:
        return table.decimal == "comma"

    # Only the likes of 1,250 and 6.000 remain. The table's other numbers may settle it.
    others = table.every(*MONEY, *DISCOUNTS, "quantity", "tax", "cost", "share")
    seen = [_Spelling.of(other).evidence(table.typed) for other in others]
    points, commas = (any(pair[side].any() for pair in seen) for side in (0, 1))
    if points != commas:
        return commas
    dotted = (either & found(spelling.digits, r"\.")).any()
    if not money and not (spelling.currency != "").any():
        return not dotted and table.separator == ";"  # 6.000 is six, and there so is 6,000
    if not dotted and np.isin(spelling.currency[either], WITH_POINT).all():
        return False
    if np.isin(spelling.currency[either], NO_FRACTIONS).all():
        return bool(dotted)
    round_sums = dotted and found(spelling.digits, "0$")[either].all()
    if strict and (table.separator == ";" or round_sums):
        row = table.first(column.rows_with(either)) if len(column.codes) == len(table) else 0
        text = column.values.filter(either)[0].as_py()
        raise InputError(
            f'{table.where(row)}: "{text}" under "{column.header}" could have a thousands separator'
            " or three decimals. Name the decimal mark: --decimal point, or --decimal comma."
        )
    return False
