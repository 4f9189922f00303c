"""What the user says about their files, where the files cannot say it themselves."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from forecast.model import InputError
from forecast.names import did_you_mean, squash
from forecast.read.roles import ROLES

FORMATS = {"dates": ("day-first", "month-first"), "decimal": ("point", "comma")}
SPELLINGS = {
    **{squash(role): role for role in (*ROLES, *FORMATS)},
    "order": "order_id",
    "date": "timestamp",
    "qty": "quantity",
    "netsales": "amount",
    "probability": "share",
}


@dataclass(frozen=True)
class Overrides:
    columns: dict[str, str] = field(default_factory=dict)  # role: header, or "" for no column
    dates: str = ""
    decimal: str = ""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], where: str = "--column") -> "Overrides":
        """From (role, header) pairs. "dates" and "decimal" count as roles. The last word holds."""
        columns = {}
        for name, header in pairs:
            if not (role := SPELLINGS.get(squash(name))):
                raise InputError(
                    f'{where}: "{name}" is not a role. {did_you_mean(name, ROLES)}The usual ones '
                    "are order_id, item, quantity, amount, unit_price, timestamp and outlet."
                )
            if role in FORMATS:
                choices = {squash(choice): choice for choice in FORMATS[role]}
                if squash(header) not in choices:
                    raise InputError(f"{where}: {role} must be {' or '.join(FORMATS[role])}.")
                header = choices[squash(header)]
            columns[role] = header.strip()
        dates, decimal = columns.pop("dates", ""), columns.pop("decimal", "")
        return cls(columns, dates, decimal)

    def pairs(self) -> list[tuple[str, str]]:
        formats = (("dates", self.dates), ("decimal", self.decimal))
        return [*self.columns.items(), *(pair for pair in formats if pair[1])]

    def over(self, saved: "Overrides") -> "Overrides":
        taken = {squash(header) for header in self.columns.values() if header}
        kept = [(role, header) for role, header in saved.pairs() if squash(header) not in taken]
        return Overrides.of([*kept, *self.pairs()])
