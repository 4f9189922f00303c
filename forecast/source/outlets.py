"""One outlet of a city, or all but one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecast.model import City, InputError
from forecast.names import did_you_mean, key, listed


def outlet_number(city: str, name: str, outlets: Sequence[str]) -> int:
    keys = [key(outlet) for outlet in outlets]
    if key(name) not in keys:
        raise InputError(
            f'{city} has no outlet "{name}". {did_you_mean(name, outlets)}'
            f"Its outlets are {listed(outlets, 12)}."
        )
    return keys.index(key(name))


def only_outlet(city: City, name: str, without: bool = False) -> City:
    log, takings = city.log, city.takings
    logged = log.outlet.names if log and log.outlet else ()
    outlets = list(
        {key(n): n for n in (*logged, *(takings.outlets if takings else ())) if n}.values()
    )
    if not outlets:
        raise InputError(
            f'{city.title} has no sales with a column of outlets, so "{name}" cannot be picked. '
            'If it has one, name it with --column "outlet=HEADER".'
        )
    name = outlets[outlet_number(city.title, name, outlets)]
    if without and len(outlets) == 1:
        raise InputError(f'"{name}" is {city.title}\'s only outlet: no other can forecast it.')

    def kept(names: Sequence[str]) -> np.ndarray:
        return np.array([key(own) == key(name) for own in names], bool) != without

    if log and log.outlet:
        log = log.take(tickets) if (tickets := kept(logged)[log.outlet.codes]).any() else None
    if takings:
        takings = takings.take(columns) if (columns := kept(takings.outlets)).any() else None
    sites = tuple(site for site in city.sites if (key(site.outlet) == key(name)) != without)
    return replace(city, log=log, takings=takings, sites=sites, name=city.name if without else name)
