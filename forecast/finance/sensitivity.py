"""How far the answer moves with each input, one at a time."""

import numpy as np
import pandas as pd

from forecast.finance.projection import Case, project
from forecast.settings import rule

SLIP = 0.1  # by which an input with no range of its own is moved
ADVICE = {
    "place": "Only a pilot there can show how it will differ.",
    "sampling": "A longer order log would narrow it.",
    "answers": "More survey answers or pilot orders would narrow it.",
    "unseen": "A trial of the new dishes in one outlet would narrow it.",
    "substitution": "Saying what each changed dish replaces would narrow it.",
    "price_reading": "Today's menu, beside the source's log, would settle it.",
    "items_per_order": "Counting the items on some local bills would narrow it.",
    "elasticity": "Trying the new prices in one outlet would narrow it.",
    "orders_per_day": "Counting customers at similar places nearby would narrow it.",
}
LABELS = {
    "sampling": "Chance in the log",
    "answers": "Few survey answers or pilot orders",
    "place": "What an order brings in a new place",
    "unseen": "Dishes that the source never sold",
    "substitution": "What is bought instead",
    "price_reading": "Whether a price has changed",
    "price_change": "All prices",
}


def sensitivity(case: Case) -> pd.DataFrame:
    """The headline figure at each input's low and high, widest first."""
    inputs, never_slip = case.inputs, (*case.basis.components, "outlets", "days_per_month")
    ranged = {name for name, given in inputs.items() if given.low < given.high}
    moved = [name for name in inputs if name in ranged or name not in never_slip]
    at = case.central(2 * len(moved))
    for number, name in enumerate(moved):
        given, offset = inputs[name], 1 if name == "price_change" else 0
        slipped = (given.value + offset) * np.array([1 - SLIP, 1 + SLIP]) - offset
        at[name].reshape(-1, 2)[number] = (given.low, given.high) if name in ranged else slipped
    found = project(case, at)
    ends = found.figures[found.headline].reshape(-1, 2).tolist()
    rows = [
        (name, _label(name, case), name in ranged, low, high)
        for name, (low, high) in zip(moved, ends, strict=True)
        if abs(high - low) > 1e-9
    ]
    rows.sort(key=lambda row: -abs(row[4] - row[3]))
    return pd.DataFrame(rows, columns=["input", "label", "ranged", "at_low", "at_high"])


def _label(name: str, case: Case) -> str:
    if name == "orders_per_day" and not case.basis.counts_orders:
        return "How much the outlet sells"
    return LABELS.get(name) or f"{rule(name).label} {name.partition('commission_')[2]}".strip()


def widest(table: pd.DataFrame, case: Case) -> str:
    """The widest part of the range, and what would narrow it."""
    if not table["ranged"].any():
        return ""
    name, label = table.loc[table["ranged"], ["input", "label"]].iloc[0]
    advice = ADVICE.get(name, "A firm figure would narrow it.")
    if name == "place" and case.basis.size_would_help:
        advice = "Knowing the items per order there would narrow it."
    if name == "orders_per_day" and case.volume.trading:
        advice = "Each further week of trading will narrow it."
    elif name == "orders_per_day" and case.volume.origin == "chain":
        advice = "Facts about the site and your own outlets, in a sites table, may narrow it."
    return f"The widest part of the range is {label[0].lower()}{label[1:]}. {advice}"
