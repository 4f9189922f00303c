"""The forecast in plain words, for the terminal and the workbook alike."""

from collections.abc import Sequence
from math import expm1, isinf

from forecast.model import Figure, Note
from forecast.names import counted, listed
from forecast.report.pages.spelling import spell
from forecast.results import Backtest, CityForecast, Forecast

STEPS = {
    "order size": "items per order",
    "mix": "what people order",
    "price": "prices",
    "new items": "new items",
    "exchange rate": "the exchange rate",
    "recent trade": "recent trade",
    "pilot": "what its own customers paid",
    "correction": "the correction learned from your outlets",
}
NO_VOLUME = "For monthly revenue, give orders_per_day in the plan, or add --orders-per-day."
AGREEMENT = (
    "These use menu prices and all assume the same mix, so their agreement checks the "
    "arithmetic and is no evidence about the new city."
)


def was_read(run: Forecast) -> str:
    source = run.source
    if not source.orders:
        return f"{source.name}: a mix of {counted(len(source.items.names), 'item')}."
    log = source.orders.log
    period = f", {log.period[0]} to {log.period[1]}" if log.period else ""
    return (
        f"{source.name}: {counted(log.orders, 'order')}, "
        f"{counted(log.items_sold, 'item')} and {spell(log.net_sales, 'money', run.currency)} of "
        f"net sales{period}."
    )


def ranged(figure: Figure, kind: str, currency: str, unit: str = "") -> str:
    estimate, low, high = (
        spell(v, kind, currency) for v in (figure.estimate, figure.low, figure.high)
    )
    return f"{estimate}{unit} (90% range {low} to {high})"


def answer(run: Forecast, city: CityForecast) -> str:
    change = city.revenue_per_order.estimate / run.source.revenue_per_order - 1
    than = f"{abs(change):.1%} {'more' if change > 0 else 'less'} than"
    return (
        f"An order in {city.target.title} should bring "
        f"{ranged(city.revenue_per_order, 'money', run.currency)}, "
        f"{than if abs(change) >= 5e-4 else 'the same as'} {run.source.name}'s "
        f"{spell(run.source.revenue_per_order, 'money', run.currency)}."
    )


def reasons(run: Forecast, city: CityForecast) -> str:
    steps = sorted(city.bridge.items(), key=lambda step: -abs(step[1]))
    parts = [
        f"{STEPS[n]} ({spell(v, 'money change', run.currency)})"
        for n, v in steps
        if abs(v) >= 0.005
    ]
    if not parts:
        return f"Nothing that is known about {city.target.title} changes what an order is worth."
    text = f"The difference comes from {listed(parts)}."
    shift = city.items["share"] - city.items["source_share"]
    if shift.abs().max() >= 0.005:
        moved = city.items.loc[list(dict.fromkeys([shift.idxmax(), shift.idxmin()]))]
        moves = (
            f"{m.item} goes from {m.source_share:.1%} to {m.share:.1%}" for m in moved.itertuples()
        )
        text += f" Of the items sold, {listed(moves)}."
    return text


def range_basis(run: Forecast, city: CityForecast) -> str:
    outlets = len(run.track_record.outlets) if run.track_record else 0
    return {
        "plan": "as your plan sets it",
        "measured": f"as measured on your {outlets} outlets",
        "blended": f"as measured on your {outlets} outlets, and no narrower than so few can show",
        "rule of thumb": "by a rule of thumb fitted to seven real comparisons",
    }[city.allowance_from]


def trust(run: Forecast, city: CityForecast) -> list[str]:
    lines = [
        f"The range allows {expm1(-city.allowance):+.0%} to {expm1(city.allowance):+.0%} for one "
        f"place differing from "
        f"another, {range_basis(run, city)}. {city.outlook.widest}"
    ]
    if (record := run.track_record) and city.held_out_miss is not None:
        lines.append(tried(record, city.known, city.held_out_miss))
    return lines


def tried(record: Backtest, known: str, miss: float) -> str:
    copied = record.methods["mean_absolute_error"]["copy"]
    places = 0 if min(miss, copied) >= 0.095 and abs(miss - copied) >= 0.01 else 1
    start = f"Tried on your {counted(len(record.outlets), record.unit)}"
    if known == "nothing":
        return f"{start}, copying the others' revenue per order missed by {copied:.0%} on average."
    text = (
        f"{start}, each with {known} known, revenue per order missed by {miss:.{places}%} on "
        f"average; copying missed by {copied:.{places}%}."
    )
    return text + " Copying wins here." * bool(copied < miss - 5e-4)


def beside(run: Forecast, city: CityForecast) -> list[str]:
    """Other figures that belong next to the answer."""
    lines = []
    if city.is_corrected:
        lines.append(
            "Before the correction, reweighting gives "
            f"{spell(city.reweighted, 'money', run.currency)}."
        )
    if pilot := city.target.log:
        own = spell(pilot.revenue_per_order, "money", run.currency)
        lines.append(f"{city.target.title}'s own {counted(pilot.orders, 'order')} average {own}.")
    return lines


def volume(run: Forecast, city: CityForecast) -> str:
    if not (given := city.target.plan.get("orders_per_day")):
        return NO_VOLUME
    text = (
        f"The {given.value:,.0f} orders a day for each outlet are your assumption, not an estimate"
    )
    if own := run.source.orders_per_day:
        text += f"; {run.source.name} has {spell(own, 'tenths' if own < 20 else 'count')}"
    return text + (
        ". The monthly range takes this volume as certain." if given.low == given.high else "."
    )


def months(run: Forecast, city: CityForecast) -> list[str]:
    outlook, lines = city.outlook, []
    if outlook.monthly_revenue and outlook.first_year_revenue:
        lines.append(
            "Monthly revenue, once ramped up: "
            f"{ranged(outlook.monthly_revenue, 'sum', run.currency)}."
        )
        lines.append(
            f"First twelve months: {ranged(outlook.first_year_revenue, 'sum', run.currency)}."
        )
    lines.append(volume(run, city))
    if outlook.monthly_profit:
        lines.append(f"Monthly profit: {ranged(outlook.monthly_profit, 'sum', run.currency)}.")
    lines += filter(None, [break_even(city)])
    if payback := outlook.payback_months:
        late = isinf(payback.estimate)
        lines.append(
            "Payback: "
            f"{'not within ten years' if late else ranged(payback, 'count', '', ' months')}."
        )
    return lines


def break_even(city: CityForecast) -> str:
    needed, chance = city.outlook.break_even_orders, city.outlook.chance_of_break_even
    if not needed:
        return ""
    if isinf(needed.estimate):
        return "Break-even is out of reach: food and commission take all that an order brings."
    text = f"Break-even takes {ranged(needed, 'count', '', ' orders a day for each outlet')}."
    if chance is None:
        return text
    odds = "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
    return f"{text} The chance of reaching it is {odds}."


def all_notes(run: Forecast) -> list[Note]:
    """With several targets, a note that is not true of all says which it is about."""
    about: dict[Note, list[str]] = {}
    for city in run.forecasts:
        for note in city.notes:
            about.setdefault(note, []).append(city.target.title)

    def labelled(note: Note, cities: Sequence[str]) -> Note:
        clear = len(cities) == len(run.forecasts) or cities[0].casefold() in note.text.casefold()
        return note if clear else Note(f"{listed(cities)}: {note.text}", note.warning)

    return list(dict.fromkeys([*run.notes, *map(labelled, about, about.values())]))
