"""The variance experiment, tabulated and charted."""

from forecast.report.pages.blocks import ORANGE, Chart, Grid, Page, Plot, Text, rows_of
from forecast.report.pages.spelling import made_today
from forecast.textbook.variance import TRUE_VALUE, VarianceExperiment


def setup(experiment: VarianceExperiment) -> list[str]:
    return [
        f"E[10·exp(−2|x − 5|)] for x uniform on (0, 10) is {TRUE_VALUE:.6f}. Each row repeats its "
        f"estimate {experiment.experiments:,} times.",
        f"One draw's exact variance is {experiment.monte_carlo_variance:.5g} for Monte Carlo, and "
        f"{experiment.importance_variance:.5g} for importance sampling from {experiment.proposal}.",
    ]


def results_grid(experiment: VarianceExperiment) -> Grid:
    columns = [("Samples", "count")]
    for method in ("Monte Carlo", "Importance"):
        columns += [(f"{method} mean", "fine"), (f"{method} variance", "tiny")]
    return Grid(columns, rows_of(experiment.rows))


def variance_pages(experiment: VarianceExperiment) -> list[Page]:
    columns = [
        ("x", "tenths"),
        ("Function", "fine"),
        ("Target density", "fine"),
        ("Proposal density", "fine"),
    ]
    x, *values = (list(column) for _, column in experiment.curves.items())
    densities = [Plot("Target density", values[1]), Plot("Proposal density", values[2], ORANGE)]
    charts = [
        Chart("lines", "The function", x, [Plot("Function", values[0])], "x", "10·exp(−2|x − 5|)"),
        Chart("lines", "The two densities", x, densities, "x", "Density"),
    ]
    rows = experiment.rows
    plots = [Plot("Monte Carlo", list(rows["monte_carlo_variance"]))]
    plots.append(Plot("Importance sampling", list(rows["importance_variance"]), ORANGE))
    falling = Chart(
        "log-log lines",
        "Variance against samples",
        list(rows["samples"]),
        plots,
        "Samples",
        "Variance of the estimate",
    )
    warnings = (Text(note.text, "warning") for note in experiment.notes)
    title = Text("Monte Carlo against importance sampling", "title")
    curves = Grid(columns, rows_of(experiment.curves))
    return [
        Page(
            "Variance",
            [
                title,
                made_today(False),
                *map(Text, setup(experiment)),
                *warnings,
                results_grid(experiment),
                falling,
            ],
            front=True,
        ),
        Page("Curves", [Text("The function and where it is sampled", "title"), *charts, curves]),
    ]
