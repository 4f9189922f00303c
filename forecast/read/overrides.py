"""What the user says about their files, where the files cannot say it themselves."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from typing import Any
from zoneinfo import available_timezones

from forecast.frozen import frozen
from forecast.names import did_you_mean, squash
from forecast.read.roles import DEDUCTIONS, MONEY, ROLES
from forecast.records.basics import InputError

CHOICES = {
    "dates": ("day-first", "month-first"),
    "decimal": ("point", "comma"),
    "period": ("day", "week", "month", "quarter", "starting", "ending"),
}
FORMATS = (*CHOICES, "encoding", "time_zone", "sold", "not_sold")
GATHERED = ("ignore", "outlet_sales", "sold", "not_sold")  # each answer adds to the earlier ones
SEVERAL = (*GATHERED, *MONEY, *DEDUCTIONS)  # these may name several headers, parted by |
SPELLINGS = {
    **{squash(role): role for role in (*ROLES, *FORMATS, *SEVERAL)},
    "order": "order_id",
    "date": "timestamp",
    "qty": "quantity",
    "netsales": "amount",
    "probability": "share",
    "orders": "count",
}


@frozen
class Option:
    meaning: str
    answers: Sequence[tuple[str, str]]  # (role, header)


class Question(InputError):
    """The file can be read in several ways. The likeliest option comes first."""

    def __init__(self, address: str, problem: str, options: Sequence[Option]) -> None:
        self.problem, self.options = f"{address}: {problem}", list(options)
        self.city = ""  # as it was named, once that is known
        super().__init__(
            self.worded(lambda answers: " ".join(f'--column "{r}={h}"' for r, h in answers))
        )

    def worded(self, command: Callable[[Sequence[tuple[str, str]]], str]) -> str:
        """The likeliest command is the last line."""
        first, *others = self.options
        lines = [f"For {own.meaning}:\n  {command(own.answers)}" for own in others]
        last = (
            f"{'Likeliest, for' if others else 'For'} {first.meaning}:\n  {command(first.answers)}"
        )
        return "\n".join([self.problem, *lines, last])


@frozen
class Overrides:
    columns: dict[str, str] = field(default_factory=dict)  # role: header, or "" for no column
    dates: str = ""
    decimal: str = ""
    period: str = ""  # of totals
    encoding: str = ""
    time_zone: str = ""
    sold: str = ""  # statuses, parted by |
    not_sold: str = ""
    skip_unreadable: bool = False
    days: tuple[float, float] | None = None  # the first and last to keep

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], where: str = "--column") -> "Overrides":
        """From (role, header) pairs. The formats count as roles. The last word holds."""
        columns: dict[str, str] = {}
        for name, header in pairs:
            if not (role := SPELLINGS.get(squash(name))):
                raise InputError(
                    f'{where}: "{name}" is not a role. {did_you_mean(name, ROLES)}The usual ones '
                    "are order_id, item, quantity, amount, unit_price, timestamp and outlet."
                )
            earlier = [columns[role]] if role in GATHERED and role in columns else []
            columns[role] = "|".join([*earlier, _checked(role, header.strip(), where)])
        formats: dict[str, Any] = {name: columns.pop(name, "") for name in FORMATS}
        return cls(columns, **formats)

    def headers(self, role: str) -> list[str]:
        named = self.columns.get(role, "")
        return list(filter(None, named.split("|") if role in SEVERAL else [named]))

    def pairs(self) -> list[tuple[str, str]]:
        formats = ((name, getattr(self, name)) for name in FORMATS)
        return [*self.columns.items(), *(pair for pair in formats if pair[1])]

    def over(self, saved: "Overrides") -> "Overrides":
        taken = {squash(header) for role in self.columns for header in self.headers(role)}
        kept = [pair for pair in saved.pairs() if taken.isdisjoint(map(squash, pair[1].split("|")))]
        both = Overrides.of([*kept, *self.pairs()])
        return replace(both, skip_unreadable=self.skip_unreadable, days=self.days)


def _checked(role: str, value: str, where: str) -> str:
    if role in CHOICES:
        choices = {squash(choice): choice for choice in CHOICES[role]}
        if squash(value) not in choices:
            raise InputError(f"{where}: {role} must be {' or '.join(CHOICES[role])}.")
        return choices[squash(value)]
    if role == "encoding":
        try:
            "a".encode(value)
        except (LookupError, ValueError):
            raise InputError(f'"{value}" is not an encoding. Try utf-8, cp1251 or big5.') from None
        return codecs.lookup(value).name
    if role == "time_zone":
        zones = {zone.casefold(): zone for zone in available_timezones()}
        if value.casefold() not in zones:
            hint = did_you_mean(value, zones.values())
            raise InputError(f'"{value}" is not a time zone. {hint}Write it like Asia/Kolkata.')
        return zones[value.casefold()]
    return value
