"""Learn from a chain's outlets how reweighting errs, and how far.

Errors are log(actual ÷ forecast). They are regressed on how an outlet's mix departs from the
others', in square roots of shares. There is no intercept: a target with the source's own mix is
the source, and needs no correction.
"""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen

PENALTIES = np.append(10 ** np.arange(-0.5, 2.1, 0.25), 1e9)  # × the mean squared departure
TO_CORRECT = 5  # outlets needed for a correction
TO_MEASURE = 2  # errors needed for a measured range
THUMB_WORTH = 2  # outlets' errors that a rule of thumb counts for; it is of chains far apart
TO_TRUST = 19  # errors from which the 90% conformal rank is no longer the worst one


def departure(shares: Array, usual: Array) -> Array:
    return np.sqrt(shares) - np.sqrt(usual)


@frozen
class Correction:
    slopes: Array
    least: Array
    most: Array

    @classmethod
    def stacked(cls, corrections: list["Correction"]) -> "Correction":
        """One with a row for each."""
        return cls(*map(np.array, zip(*(vars(c).values() for c in corrections), strict=True)))

    def at(self, departures: Array) -> Array:
        return np.clip(np.vecdot(departures, self.slopes), self.least, self.most)

    def per_share(self, usual: Array) -> Array:
        return ratio(self.slopes, 2 * np.sqrt(usual))


class Ridge:
    """Ridge regressions of outlets' rows of features, with penalties judged by leave-one-out."""

    def __init__(self, features: Array, intercept: bool = False) -> None:
        self.features, likeness = features, features @ features.T
        scale = max(np.trace(likeness) / max(len(likeness), 1), 1e-12)
        penalties = PENALTIES
        if intercept:  # it is a feature too large for any penalty
            likeness, penalties = likeness + 1e4 * scale, np.minimum(PENALTIES, 1e3)
        spectrum, self.axes = np.linalg.eigh(likeness)
        self.shrink = 1 / (np.maximum(spectrum, 0) + penalties[:, None] * scale)
        self.diagonal = self.shrink @ self.axes.T**2

    def fit(self, values: Array) -> tuple[Array, Array]:
        """Each outlet's pull on the slopes, and its error when it is left out.

        Taking the one best penalty flatters it when outlets are few, so each penalty gets a vote by
        its leave-one-out error, and the vote for no correction starts as large as all the others.
        """
        pulls = (self.shrink * (self.axes.T @ values)) @ self.axes.T
        missed = pulls / self.diagonal
        loss = (missed**2).mean(axis=1) + 1e-30
        votes = (loss.min() / loss) ** (len(values) / 4)
        votes[-1] *= len(votes)
        votes /= votes.sum()
        return votes @ pulls, votes @ missed

    def learn(self, *parts: Array) -> Correction:
        """The parts of the error (order size, money per unit) each get their own penalty."""
        errors, pull = np.sum(parts, axis=0), np.sum([self.fit(part)[0] for part in parts], axis=0)
        return Correction(self.features.T @ pull, errors.min(initial=0), errors.max(initial=0))


def measured_allowance(errors: Array, rule_of_thumb: float) -> float:
    """A 90% half-width on the log scale, from held-out errors, outlets last.

    A few outlets can look alike by luck, so a narrow result is blended towards the rule of thumb.
    """
    n = errors.shape[-1]
    if n < TO_MEASURE:
        return rule_of_thumb
    rank = int(np.ceil(0.9 * (n + 1)))
    if rank <= n:
        place = min(int(0.9 * (errors.size + 1) - 1e-9), errors.size - 1)
        measured = np.sort(np.abs(errors), axis=None)[place]
    else:  # too few for a conformal rank
        from scipy.special import stdtrit  # slow to load

        measured = stdtrit(n, 0.95) * np.sqrt(np.mean(errors**2))
    trust = 1 if n >= TO_TRUST else n / (n + THUMB_WORTH)
    return float(max(measured, np.sqrt(trust * measured**2 + (1 - trust) * rule_of_thumb**2)))
