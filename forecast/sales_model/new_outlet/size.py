"""How large a new outlet will be, from the chain's mature outlets and the facts of their sites."""

import re
from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from forecast.arrays import Array, ratio
from forecast.engine.ridge import Ridge, measured_allowance
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import did_you_mean, key, listed, nearest
from forecast.records.basics import InputError, Note, warning
from forecast.records.days import MONTH, YEAR
from forecast.records.tables import Site
from forecast.sales_model.chain import Chain

ANY_CHAIN = 0.8  # the 90% half-width of the log by which real openings missed their chain's average
FEWEST = 3  # mature outlets, for their spread to be used
TO_LEARN = 8  # outlets with facts, for those to be used
MOST = 400  # outlets that facts are learned from
BEYOND = 0.1  # of two deviations, by which a site's fact may pass the chain's largest or least
UNLIKE = 1.15  # times the range, for a site that does; assumed
CLEARLY = 0.9  # times the held-out loss, for a fact to be dropped
ODD = 4  # times the median error, past which one outlet's is reined in
FEW_WORDS = 4  # outlets for each word, from which a fact's words are a list to choose from
MISSPELT = 80  # out of 100, for one word to be taken as a slip for another
YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "1.0", "0.0"}
SIMILAR = 3  # outlets that are shown as most like the site
SPAN = (0.1, 0.9)  # the outlets between which a fact's effect is shown
LUCKY = 4  # ÷ the outlets: the share of the loss that facts may remove by luck alone; assumed
RESTATES = 0.98  # a correlation with sales that is too good to be a fact about a site
IS_UNLIKE = "{} is unlike any of your outlets in {}, so its range is wider."
MAY_RESTATE = (
    '"{}" follows sales so closely that it may only restate them. '
    "If it cannot be known before opening, delete it."
)


@frozen
class Size:
    """A planned outlet's, for each day of the calendar."""

    log: float
    half_width: float
    origin: str  # "chain", "sites" or "source"
    facts: pd.DataFrame | None = None  # those that matter: this site's, and its effect
    similar: pd.DataFrame | None = None
    notes: tuple[Note, ...] = ()


@frozen
class _Learned:
    facts: list[str]
    slopes: dict[str, Array]
    errors: Array  # of each outlet, when it was left out
    middle: float


@frozen
class Sizes:
    """The chain's mature outlets."""

    names: list[str]
    logs: Array
    sites: Sequence[Site]
    _learned: dict[frozenset[str], _Learned] = field(default_factory=dict)

    @classmethod
    def of(cls, chain: Chain) -> "Sizes | None":
        if model := chain.model:
            days = model.paths.start + np.arange(YEAR)
            # A closure that is planned says nothing of an outlet's size.
            usual = replace(chain.calendar, events=())
            chance = model.open_days.on(days, usual, model.history.outlets)
            outlets, rates = model.mature, (model.today * chance).mean(axis=0)
        elif past := chain.history:
            rates = ratio(np.nansum(past.spread, axis=0), past.traded.sum(axis=0))
            outlets = np.flatnonzero(rates > 0)
        else:
            return None
        assert chain.takings
        names = [chain.takings.outlets[n] for n in outlets]
        return cls(names, np.log(np.maximum(rates[outlets], 1e-9)), chain.sites) if names else None

    @cached_property
    def errors(self) -> Array:
        """Of each outlet from the middle of the others."""
        count = len(self.logs)
        return (self.logs - _middle(self.logs)) * count / max(count - 1, 1)

    @cached_property
    def plain(self) -> Size:
        if len(self.logs) < FEWEST:
            return Size(float(np.log(np.exp(self.logs).mean())), ANY_CHAIN, "source")
        return Size(_middle(self.logs), measured_allowance(self.errors, ANY_CHAIN), "chain")

    @cached_property
    def table(self) -> pd.DataFrame:
        """Outlets × facts, by the facts' keys."""
        facts = {
            key(site.outlet): {key(n): v for n, v in site.facts.items()} for site in self.sites
        }
        rows = [facts.get(key(name), {}) for name in self.names]
        return pd.DataFrame(rows).iloc[:MOST].dropna(axis=1, how="all")

    @cached_property
    def _coded(self) -> dict[str, Array]:
        return {fact: self._code(fact, self.table[fact]) for fact in self.table.columns}

    def _code(self, fact: str, values: pd.Series) -> Array:
        """Rows × features, centred on the chain. A blank is the chain's average."""
        known = self.table[fact].dropna()
        if not is_numeric_dtype(known):
            words, own = known.map(str).map(key), values.map(str, "ignore").map(key, "ignore")
            levels = words.value_counts(normalize=True)
            shares = levels.to_numpy()
            has = (own.to_numpy()[:, None] == levels.index.to_numpy()) - shares
            is_known = own.isin(levels.index).to_numpy()[:, None]
            # A rare word is shrunk harder, so that two or three outlets cannot make a rule.
            return has * is_known * (4 * shares * (1 - shares)) ** 0.25
        scale = np.log if (known > 0).all() else np.asarray
        usual, numbers = scale(known.to_numpy()), values.to_numpy(float)
        numbers = scale(np.maximum(numbers, known.min() / 100) if scale is np.log else numbers)
        return np.nan_to_num(ratio(numbers - usual.mean(), 2 * usual.std()))[:, None]

    def learn(self, facts: Sequence[str]) -> _Learned:
        """A fact goes if held-out outlets do clearly better without it. All go unless they help."""
        if (known := frozenset(facts)) not in self._learned:
            kept = sorted(known) if self.table.notna().any(axis=1).sum() >= TO_LEARN else []
            best = self._fit(kept)
            while kept:
                fewer = min((self._fit([f for f in kept if f != gone]) for gone in kept), key=_loss)
                if _loss(fewer) > CLEARLY * _loss(best):
                    break
                best, kept = fewer, fewer.facts
            if _loss(none := self._fit([])) <= _loss(best) * (1 + LUCKY / len(self.table)):
                best = none
            self._learned[known] = best
        return self._learned[known]

    def _fit(self, facts: list[str]) -> _Learned:
        if not facts:
            return _Learned([], {}, self.errors[:MOST], self.plain.log)
        logs, middle = self.logs[:MOST], _middle(self.logs[:MOST])
        features = np.hstack([self._coded[fact] for fact in facts])
        ridge = Ridge(features, intercept=True)
        errors = ridge.fit(logs - middle)[1]
        reach = ODD * np.median(np.abs(errors))
        tamed = logs - errors + np.clip(errors, -reach, reach)
        pull, missed = ridge.fit(tamed - middle)
        slopes = {fact: self._coded[fact].T @ pull for fact in facts}
        return _Learned(facts, slopes, missed + logs - tamed, float(tamed.mean()))

    def supposed_width(self, learned: _Learned) -> float:
        """Before it is measured: any chain's, narrowed by as much as the facts explain here."""
        return float(ANY_CHAIN * np.sqrt(_loss(learned) / _loss(self._fit([]))))

    def of_site(self, site: Site | None) -> Size:
        if not site or not site.facts:
            return self.plain
        stated = {key(name): (name, value) for name, value in site.facts.items()}
        for fact, (name, value) in stated.items():
            self._check(site, fact, name, value)
        learned = self.learn([fact for fact in stated if fact in self.table])
        if not learned.facts:
            why = "holding out outlets shows that they do not help"
            if len(self.table.dropna(how="all")) < TO_LEARN:
                why = f"that takes {TO_LEARN} mature outlets with facts"
            return replace(self.plain, notes=(warning(f"The site's facts were not used: {why}."),))

        half_width = measured_allowance(learned.errors, self.supposed_width(learned))
        log, apart, rows, notes = learned.middle, np.zeros(len(self.table)), [], []
        for fact, slopes in learned.slopes.items():
            name, value = stated[fact]
            own, others = self._code(fact, pd.Series([value]))[0], self._coded[fact]
            effect, effects = float(own @ slopes), others @ slopes
            log += effect
            apart += ((others - own) ** 2).sum(axis=1) * np.var(effects)
            rows.append((name, value, *np.expm1([effect, np.ptp(np.quantile(effects, SPAN))])))
            if (reach := self._unlike(fact, own, slopes)) is not None:
                half_width = float(np.hypot(half_width * UNLIKE, reach))
                notes.append(warning(IS_UNLIKE.format(site.outlet, name)))
            if self._restates_sales(fact):
                notes.append(warning(MAY_RESTATE.format(name)))
        facts = pd.DataFrame(rows, columns=["fact", "value", "effect", "span"])
        facts = facts.sort_values("span", ascending=False)
        similar = self._similar(apart, {fact: stated[fact][0] for fact in learned.facts})
        return Size(log, half_width, "sites", facts, similar, tuple(notes))

    def _unlike(self, fact: str, own: Array, slopes: Array) -> float | None:
        """How far the fact's effect may be out, if no outlet is like the site in it."""
        others = self._coded[fact]
        if is_numeric_dtype(self.table[fact]):
            beyond = max(own.max() - others.max(), others.min() - own.min())
            return beyond * slopes[0] if beyond > BEYOND else None
        is_new_word = not own.any() and FEW_WORDS * others.shape[1] < len(others)
        return Z90 * float(np.std(others @ slopes)) if is_new_word else None

    def _restates_sales(self, fact: str) -> bool:
        if not is_numeric_dtype(self.table[fact]):
            return False
        return abs(np.corrcoef(self._coded[fact][:, 0], self.logs[:MOST])[0, 1]) > RESTATES

    def _similar(self, apart: Array, names: dict[str, str]) -> pd.DataFrame:
        """The outlets that are least `apart` from the site, each with its facts of these names."""
        rows = []
        for n in np.argsort(apart, kind="stable")[:SIMILAR]:
            given = ((name, self.table[fact][n]) for fact, name in names.items())
            facts = listed(f"{name} {_shown(value)}" for name, value in given if pd.notna(value))
            rows.append((self.names[n], facts, np.exp(self.logs[n]) * MONTH))
        return pd.DataFrame(rows, columns=["outlet", "facts", "monthly"])

    def _check(self, site: Site, fact: str, name: str, value: float | str) -> None:
        known = {key(own): own for other in self.sites for own in other.facts}
        if fact not in known:
            raise InputError(
                f'{site.where}: "{name}" is not among the facts in the source\'s sites table. '
                f"{did_you_mean(name, known.values())}Add it there for your outlets, or delete "
                "the column."
            )
        if fact not in self.table:
            return
        if is_numeric_dtype(self.table[fact]):
            if isinstance(value, str):
                raise InputError(
                    f'{site.where}: "{value}" under "{name}" is not a number, as the source\'s are.'
                )
            return
        words = {key(str(word)): str(word) for word in self.table[fact].dropna()}
        is_list = FEW_WORDS * len(words) <= len(self.table)
        if is_list and key(str(value)) not in words and _may_be_meant(key(str(value)), set(words)):
            raise InputError(
                f'{site.where}: none of your outlets has "{value}" under "{name}". They have '
                f"{listed(words.values(), 12)}. Choose the nearest, or leave it blank."
            )


def _may_be_meant(word: str, known: set[str]) -> bool:
    """Whether a word may be another spelling of a known one, and not a new kind of site."""
    if known <= YES_OR_NO:
        return True
    is_short_for = any(own.startswith(word) or word.startswith(own) for own in known)
    return not re.search(r"\d", word) and (is_short_for or bool(nearest(word, known, MISSPELT)))


def _middle(logs: Array) -> float:
    """A mean that one odd outlet cannot move far."""
    median = np.median(logs)
    reach = 2 * np.median(np.abs(logs - median)) + 0.2
    return float(np.clip(logs, median - reach, median + reach).mean())


def _loss(learned: _Learned) -> float:
    return float(np.abs(learned.errors).mean() ** 2) + 1e-12


def _shown(value: object) -> str:
    return f"{value:,.6g}" if isinstance(value, float) else str(value)
