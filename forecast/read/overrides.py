"""What the user says about their files, where the files cannot say it themselves."""

import codecs
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from zoneinfo import available_timezones

from forecast.model import InputError
from forecast.names import did_you_mean, squash
from forecast.read.roles import ROLES

CHOICES = {"dates": ("day-first", "month-first"), "decimal": ("point", "comma")}
FORMATS = (*CHOICES, "encoding", "time_zone")
SEVERAL = ("ignore", "outlet_sales")  # roles that may name several headers, parted by |
SPELLINGS = {
    **{squash(role): role for role in (*ROLES, *FORMATS, *SEVERAL)},
    "order": "order_id",
    "date": "timestamp",
    "qty": "quantity",
    "netsales": "amount",
    "probability": "share",
    "orders": "count",
}


class Question(InputError):
    """The file cannot say what its columns are. `answers` is the likeliest reading, in full."""

    def __init__(
        self,
        address: str,
        problem: str,
        answers: Sequence[tuple[str, str]],
        unsure: Sequence[str] = (),
    ) -> None:
        self.problem, self.answers = f"{address}: {problem}", list(answers)
        self.city = ""  # as it was named, once that is known
        self.unsure = list(unsure) or [header for _, header in answers]
        options = " ".join(f'--column "{role}={header}"' for role, header in answers)
        super().__init__(
            f"{self.problem}\nCheck this reading against the file, and change any role that is "
            f"wrong "
            f'(amount is net sales, and "ignore" leaves a column out):\n  {options}'
        )


@dataclass(frozen=True)
class Overrides:
    columns: dict[str, str] = field(default_factory=dict)  # role: header, or "" for no column
    dates: str = ""
    decimal: str = ""
    encoding: str = ""
    time_zone: str = ""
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
            earlier = [columns[role]] if role in SEVERAL and role in columns else []
            columns[role] = "|".join([*earlier, _checked(role, header.strip(), where)])
        dates, decimal, encoding, time_zone = (columns.pop(name, "") for name in FORMATS)
        return cls(columns, dates, decimal, encoding, time_zone)

    def headers(self, role: str) -> list[str]:
        named = self.columns.get(role, "")
        return list(filter(None, named.split("|") if role in SEVERAL else [named]))

    def pairs(self) -> list[tuple[str, str]]:
        formats = ((name, getattr(self, name)) for name in FORMATS)
        return [*self.columns.items(), *(pair for pair in formats if pair[1])]

    def over(self, saved: "Overrides") -> "Overrides":
        taken = {squash(header) for header in self.columns.values() if header}
        kept = [(role, header) for role, header in saved.pairs() if squash(header) not in taken]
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
