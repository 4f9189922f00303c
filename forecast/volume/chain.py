"""A source's sales through time, fitted once for every question that is asked of them."""

from dataclasses import dataclass, field
from functools import cached_property

from forecast.model import InputError, Note, Takings
from forecast.names import counted, did_you_mean, key
from forecast.source.source import Source
from forecast.volume.calendar import Calendar, country_code
from forecast.volume.history import FEWEST, History, history
from forecast.volume.model import Model, fit


@dataclass(frozen=True, eq=False)
class Chain:
    source: Source
    calendar: Calendar
    _histories: dict[str, tuple[History, list[Note]]] = field(default_factory=dict)
    _models: dict[str, Model] = field(default_factory=dict)

    @classmethod
    def of(cls, source: Source, country: str = "", where: str = "--country") -> "Chain":
        """With no country given, the source's plan may name one."""
        if not country and (stated := source.city.plan.get("country")):
            country, where = stated.text, stated.where
        outlets = source.takings.outlets if source.takings else ()
        for event in source.city.events:
            if event.outlet and key(event.outlet) not in map(key, outlets):
                raise InputError(
                    f'{event.where}: there is no outlet "{event.outlet}". '
                    f"{did_you_mean(event.outlet, outlets)}Correct it, or leave it blank for all."
                )
        return cls(source, Calendar(country and country_code(country, where), source.city.events))

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def takings(self) -> Takings | None:
        """At today's prices."""
        takings = self.source.takings_today
        return takings if takings and takings.period != "none" else None

    @property
    def date_question(self) -> str:
        """If the days could be in either order, only their average can be used."""
        log = self.source.city.log
        return log.date_question if log and not self.source.city.takings else ""

    def history(self, measure: str) -> History | None:
        if not self.takings or getattr(self.takings, measure) is None:
            return None
        if measure not in self._histories:
            self._histories[measure] = history(
                self.takings, measure, self.calendar, self.source.city.sites
            )
        return self._histories[measure][0]

    def notes(self, measure: str) -> list[Note]:
        return self._histories[measure][1] if self.history(measure) else []

    def model(self, measure: str) -> Model | None:
        """None with too little history."""
        past = self.history(measure)
        if (
            not past
            or len(past.periods) < FEWEST[past.periods.kind]
            or past.known.any(axis=1).sum() < 2
        ):
            return None
        if self.date_question:
            return None
        if measure not in self._models:
            self._models[measure] = fit(past)
        return self._models[measure]

    def needed(self, measure: str) -> Model:
        if model := self.model(measure):
            return model
        if self.date_question:
            raise InputError(self.date_question)
        if not (past := self.history(measure)):
            raise InputError(
                f"{self.name}'s sales have no dates. Export them with their dates, or add totals "
                f"by day, week or month."
            )
        kind = past.periods.kind
        raise InputError(
            f"{self.name} has {counted(past.known.any(axis=1).sum(), kind)} of sales, "
            f"and a forecast needs at "
            f"least {FEWEST[kind]}. A year shows the season, and fifteen months the growth."
        )
