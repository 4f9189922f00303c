"""Revenue per order and its evidence in plain words, for every kind of output."""

from collections.abc import Iterator, Sequence
from math import expm1

from forecast.names import counted, listed
from forecast.order_model.source.source import Source
from forecast.records.basics import HALF_CENT, HALF_POINT, Note
from forecast.records.city import City
from forecast.records.days import date_of
from forecast.records.recorded import recorded
from forecast.report.pages.spelling import SAME, more_or_less, ranged, spell
from forecast.results import Backtest, CityForecast, Forecast

STEPS = {
    "order size": "items per order",
    "mix": "what people order",
    "price": "prices",
    "new items": "new items",
    "recent trade": "recent trade",
    "pilot": "what its own customers paid",
    "correction": "the correction learned from your outlets",
}
TWO_DIGITS = 0.095  # the least that shows as 10%


def totals(city: City, kind: str = "sum") -> str:
    whole = recorded(city)
    parts = [counted(whole.orders, "order")] if whole.orders is not None else []
    parts += [counted(whole.items_sold, "item")] if whole.items_sold is not None else []
    if whole.net_sales is not None:
        parts.append(f"{spell(whole.net_sales, kind, city.currency)} of net sales")
    return listed(parts)


def was_read(source: Source) -> str:
    account, log, takings = source.city.account, source.city.log, source.city.takings
    if log and takings and log.period and takings.net_sales:
        return (
            f"{source.name}: totals of {spell(takings.net_sales, 'sum', source.city.currency)} "
            f"from {date_of(takings.start)} to {date_of(takings.end - 1)}, and "
            f"{counted(log.orders, 'order')} from {log.period[0]} to {log.period[1]}."
        )
    period = f", {account.first_day} to {account.last_day}" if account.first_day else ""
    what = totals(source.city) or f"a mix of {counted(len(source.items.names), 'item')}"
    return f"{source.name}: {what}{period}."


def answer(run: Forecast, city: CityForecast) -> str:
    if not (figure := city.revenue_per_order):
        return ""
    source, money = run.source, ranged(figure, "money", run.currency)
    usual = spell(source.revenue_per_order, "money", source.city.currency or run.currency)
    than = more_or_less(figure.estimate / source.revenue_per_order - 1)
    if "exchange rate" in city.bridge:
        than = "beside"
    return f"An order in {city.title} should bring {money}, {than} {source.name}'s {usual}."


def reasons(run: Forecast, city: CityForecast) -> str:
    if not city.revenue_per_order:
        return ""
    steps = sorted(city.bridge.items(), key=lambda step: -abs(step[1]))
    parts = [
        f"{STEPS[n]} ({spell(v, 'money change', run.currency)})"
        for n, v in steps
        if abs(v) >= HALF_CENT and n != "exchange rate"
    ]
    if not parts:
        return f"Nothing that is known about {city.title} changes what an order is worth."
    text = f"The difference comes from {listed(parts)}."
    shift = city.items["share"] - city.items["source_share"]
    if shift.abs().max() >= HALF_POINT:
        moved = city.items.loc[list(dict.fromkeys([shift.idxmax(), shift.idxmin()]))]
        moves = (
            f"{m.item} goes from {m.source_share:.1%} to {m.share:.1%}" for m in moved.itertuples()
        )
        text += f" Of the items sold, {listed(moves)}."
    return text


def allowance(city: CityForecast) -> str:
    return f"{expm1(-city.allowance):+.0%} to {expm1(city.allowance):+.0%}"


def trust(run: Forecast, city: CityForecast) -> list[str]:
    if not city.revenue_per_order:
        return []
    outlets = len(run.track_record.outlets) if run.track_record else 0
    basis = {
        "plan": "as your plan sets it",
        "measured": f"as measured on your {outlets} outlets",
        "blended": f"as measured on your {outlets} outlets, and widened because they are few",
        "rule of thumb": "going by other chains",
    }[city.allowance_from]
    lines = [f"One place differs from another, so we allow {allowance(city)} on an order, {basis}."]
    if (record := run.track_record) and city.held_out_miss is not None:
        lines.append(tried(record, city.known, city.held_out_miss))
    return lines


def tried(record: Backtest, known: str, miss: float) -> str:
    copied = record.methods["mean_absolute_error"]["copy"]
    is_plain = min(miss, copied) >= TWO_DIGITS and abs(miss - copied) >= 2 * HALF_POINT
    places = 0 if is_plain else 1
    start = f"Tried on your {counted(len(record.outlets), record.unit)}"
    if known == "nothing":
        return f"{start}, copying the others' revenue per order missed by {copied:.0%} on average."
    text = (
        f"{start}, each with {known} known, revenue per order missed by {miss:.{places}%} on "
        f"average; copying missed by {copied:.{places}%}."
    )
    return f"{text} Copying wins here." if copied < miss - SAME else text


def beside(run: Forecast, city: CityForecast) -> Iterator[str]:
    """Other figures that belong next to the answer."""
    if abs(city.bridge.get("correction", 0)) >= HALF_CENT:
        reweighted = spell(city.reweighted, "money", run.currency)
        yield f"Before the correction, reweighting gives {reweighted}."
    if own := city.pilot_revenue_per_order:
        yield f"{city.target.title}'s own orders average {spell(own, 'money', run.currency)}."


def checked(run: Forecast, city: CityForecast) -> str:
    if not city.comparison:
        return ""
    direct, importance, exact = (
        spell(city.comparison.methods[m].estimate, "money", run.currency)
        for m in ("direct", "importance", "exact")
    )
    return (
        f"As a check at menu prices, direct simulation gives {direct} an order, and importance "
        f"sampling {importance}. The exact sum is {exact}."
    )


def all_notes(run: Forecast) -> list[Note]:
    """With several cases, a note that is not true of all says which it is about."""
    about: dict[Note, list[str]] = {}
    for city in run.forecasts:
        for case in (city, *city.scenarios):
            for note in dict.fromkeys(case.notes):
                if case is city or note not in city.notes:
                    about.setdefault(note, []).append(case.title)

    def labelled(note: Note, cities: Sequence[str]) -> Note:
        everywhere = set(cities) == {city.title for city in run.forecasts}
        clear = everywhere or cities[0].casefold() in note.text.casefold()
        return note if clear else Note(f"{listed(cities)}: {note.text}", note.warning)

    return list(dict.fromkeys([*run.notes, *map(labelled, about, about.values())]))
