"""The kinds of channel, so that "Delivery" can stand for Zomato and Swiggy."""

import re
from collections.abc import Sequence

import numpy as np

from forecast.arrays import Array
from forecast.names import squash

PLATFORMS = (
    "zomato|swiggy|uber|doordash|grubhub|just ?eat|deliveroo|rappi|ifood|glovo|wolt|grab|gofood"
    "|talabat|foodpanda|careem|magicpin|lieferando|menulog"
)
KINDS = {
    "delivery": f"{PLATFORMS}|deliver|domicilio|livraison|liefer|entrega|aggregator",
    "takeaway": "take.?(away|out)|pick.?up|to.?go|parcel|collect|carry.?out|emporter|llevar",
    "drive-through": "drive",
    "dine-in": "din(e|ing)|eat.?in|table|in.?(store|house|person)|for here|walk.?in|counter|kiosk",
}


def kind_of(channel: str) -> str:
    return next((kind for kind, signs in KINDS.items() if re.search(signs, channel, re.I)), "")


def of_its_kind(channel: str, names: Sequence[str]) -> Array:
    kind = kind_of(channel)
    return np.array([bool(kind) and kind_of(name) == kind for name in names], bool)


def stands_for(channel: str, names: Sequence[str]) -> Array:
    """The mask of the names that a channel means: itself, or all of its kind. A brand is itself."""
    itself = np.array([squash(name) == squash(channel) for name in names], bool)
    if itself.any() or re.search(PLATFORMS, channel, re.I):
        return itself
    return of_its_kind(channel, names)


def applies_to(channel: str, names: Sequence[str]) -> Array:
    """A rate for delivery is for every platform too."""
    itself = stands_for(channel, names)
    return itself if re.search(PLATFORMS, channel, re.I) else itself | of_its_kind(channel, names)
