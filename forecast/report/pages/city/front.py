"""The first page of a case: the answer, one chart, what matters most, and what was assumed."""

from forecast.report.pages import budget, sentences
from forecast.report.pages.blocks import (
    ORANGE,
    Chart,
    Parts,
    Plot,
    answer,
    by_column,
    heading,
    title,
    warnings,
)
from forecast.report.pages.city import accounts, case, per_order
from forecast.report.pages.spelling import made_today, roughly, spell
from forecast.results import CityForecast, Forecast

KIND_OF = {"monthly_profit": "sum", "monthly_revenue": "sum", "revenue_per_order": "money"}
MOST_TRACKED = 3  # latest months; the appendix has them all


def summary(run: Forecast, city: CityForecast) -> Parts:
    yield title(f"{city.title}, forecast from {run.source.name}"), made_today()
    yield how_it_is_going(run, city), answer(case.lead(run, city)), case.figures(city)
    by_order = case.leads_with_orders(city)
    if not by_order and city.outlook.months is not None:
        yield accounts.chart(city, "cash" if city.outlook.cash_needed else "revenue")
    elif city.items_per_order:
        yield per_order.mix_chart(run, city)
    if by_order:
        yield heading("Why it differs"), sentences.reasons(run, city), sentences.beside(run, city)
    else:
        yield heading("What matters most"), _what_matters(run, city)
    yield heading("What was assumed"), sentences.was_read(run.source)
    yield case.volume(run, city), case.costs(city)
    if by_order:
        yield sentences.trust(run, city)
    yield sentences.checked(run, city), warnings([*run.notes, *city.notes], "Data")


def how_it_is_going(run: Forecast, city: CityForecast) -> Parts:
    yield case.on_track(run, city)
    if standing := city.outlook.budget:
        yield budget.outcome(standing, run.currency), budget.by_outlet(standing, MOST_TRACKED)


def _what_matters(run: Forecast, city: CityForecast) -> Parts:
    headline = city.outlook.central.headline
    what, kind = headline.replace("_", " "), KIND_OF[headline]
    for number, row in enumerate(city.outlook.sensitivity.head(3).to_dict("records"), 1):
        ends = sorted((row["at_low"], row["at_high"]))
        low, high = (spell(roughly(v) if kind == "sum" else v, kind, run.currency) for v in ends)
        moved = "From its low to its high" if row["ranged"] else "At 10% either way"
        text = f"{number}. {row['label']}. {moved}, {what} runs from {low} to {high}."
        if number == 1 and row["ranged"]:
            text += f" {city.outlook.widest.partition('. ')[2]}"
        yield text


def sensitivity(city: CityForecast) -> Parts:
    outlook, headline = city.outlook, city.outlook.central.headline
    if not len(table := outlook.sensitivity):
        return
    what, centre, kind = headline.replace("_", " "), outlook.value(headline) or 0, KIND_OF[headline]
    yield title("What moves the answer most"), outlook.widest
    yield (
        f"Each row moves one input to its low and its high, and shows what happens to {what}. An "
        "input marked ±10% has no range of its own, so its bar shows what a slip would cost."
    )
    labels = list(table["label"].where(table["ranged"], table["label"] + ", ±10%"))
    ends = {end: table[f"at_{end}"] for end in ("low", "high")}
    changes = {
        (f"Change at its {end}", f"{kind} change"): own - centre for end, own in ends.items()
    }
    levels = {(f"{what.capitalize()} at its {end}", kind): own for end, own in ends.items()}
    yield by_column({("Input", "text"): labels, **changes, **levels})
    lows, highs = changes.values()
    plots = [Plot("At its low", lows, ORANGE), Plot("At its high", highs)]
    yield Chart("tornado", f"What moves {what} most", labels, plots, "", f"Change in {what}", kind)
