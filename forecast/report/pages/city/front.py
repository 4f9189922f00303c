"""The first page of a case: the answer, one chart, what matters most, and what was assumed."""

from forecast.report.pages import budget, sentences
from forecast.report.pages.blocks import (
    ORANGE,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    paragraphs,
    rows_of,
    warnings,
)
from forecast.report.pages.city import accounts, case, per_order
from forecast.report.pages.spelling import made_today, roughly, spell
from forecast.results import CityForecast, Forecast

KIND_OF = {"monthly_profit": "sum", "monthly_revenue": "sum", "revenue_per_order": "money"}
MOST_TRACKED = 3  # latest months; the appendix has them all


def summary(run: Forecast, city: CityForecast) -> Page:
    blocks: Blocks = [Text(f"{city.title}, forecast from {run.source.name}", "title"), made_today()]
    blocks += [
        *how_it_is_going(run, city),
        Text(case.lead(run, city), "answer"),
        case.figures(city),
    ]
    if not case.leads_with_orders(city) and city.outlook.months is not None:
        blocks.append(accounts.chart(city, "cash" if city.outlook.cash_needed else "revenue"))
    elif city.items_per_order:
        blocks.append(per_order.mix_chart(run, city))
    if case.leads_with_orders(city):
        blocks += [
            Text("Why it differs", "heading"),
            *paragraphs(sentences.reasons(run, city), *sentences.beside(run, city)),
        ]
    else:
        blocks += [Text("What matters most", "heading"), *paragraphs(*_what_matters(run, city))]
    assumed = (
        sentences.was_read(run.source),
        case.volume(run, city),
        case.costs(city),
        *sentences.trust(run, city)[: 2 if case.leads_with_orders(city) else 0],
        sentences.checked(run, city),
    )
    blocks += [Text("What was assumed", "heading"), *paragraphs(*assumed)]
    return Page("Summary", [*blocks, *warnings([*run.notes, *city.notes], "Data")], front=True)


def how_it_is_going(run: Forecast, city: CityForecast) -> Blocks:
    blocks, standing = paragraphs(case.on_track(run, city)), city.outlook.budget
    if standing:
        blocks += [
            Text(budget.outcome(standing, run.currency)),
            *budget.by_outlet(standing, MOST_TRACKED),
        ]
    return blocks


def _what_matters(run: Forecast, city: CityForecast) -> list[str]:
    headline = city.outlook.central.headline
    what, kind, lines = headline.replace("_", " "), KIND_OF[headline], []
    for number, row in enumerate(city.outlook.sensitivity.head(3).to_dict("records"), 1):
        ends = sorted((row["at_low"], row["at_high"]))
        low, high = (spell(roughly(v) if kind == "sum" else v, kind, run.currency) for v in ends)
        moved = "From its low to its high" if row["ranged"] else "At 10% either way"
        advice = (
            f" {city.outlook.widest.partition('. ')[2]}" if number == 1 and row["ranged"] else ""
        )
        lines.append(
            f"{number}. {row['label']}. {moved}, {what} runs from {low} to {high}.{advice}"
        )
    return lines


def sensitivity(city: CityForecast) -> list[Page]:
    outlook, headline = city.outlook, city.outlook.central.headline
    if not len(outlook.sensitivity):
        return []
    what, centre, kind = headline.replace("_", " "), outlook.value(headline) or 0, KIND_OF[headline]
    rows = [
        [label if has_range else f"{label}, ±10%", low - centre, high - centre, low, high]
        for label, has_range, low, high in rows_of(
            outlook.sensitivity, "label", "ranged", "at_low", "at_high"
        )
    ]
    columns = [
        ("Input", "text"),
        *((f"Change at its {end}", f"{kind} change") for end in ("low", "high")),
    ]
    columns += [(f"{what.capitalize()} at its {end}", kind) for end in ("low", "high")]
    text = (
        f"Each row moves one input to its low and its high, and shows what happens to {what}. An "
        "input marked ±10% has no range of its own, so its bar shows what a slip would cost."
    )
    labels, lows, highs, *_ = zip(*rows, strict=True)
    plots = [Plot("At its low", lows, ORANGE), Plot("At its high", highs)]
    tornado = Chart(
        "tornado", f"What moves {what} most", labels, plots, "", f"Change in {what}", kind
    )
    return [
        Page(
            "Sensitivity",
            [
                Text("What moves the answer most", "title"),
                *paragraphs(outlook.widest, text),
                Grid(columns, rows),
                tornado,
            ],
        )
    ]
