"""The variance experiment, tabulated and charted."""

from forecast.report.city_pages import rows_of
from forecast.report.pages import Chart, Grid, Page, Text
from forecast.variance import TRUE_VALUE, VarianceExperiment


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
    chart = Chart(
        "log-log lines", "Variance against samples", "Samples", "Variance of the estimate", (2, 4)
    )
    return Grid(columns, rows_of(experiment.rows), [chart])


def variance_pages(experiment: VarianceExperiment) -> list[Page]:
    columns = [
        ("x", "tenths"),
        ("Function", "fine"),
        ("Target density", "fine"),
        ("Proposal density", "fine"),
    ]
    charts = [
        Chart("lines", "The function", "x", "10·exp(−2|x − 5|)", (1,)),
        Chart("lines", "The two densities", "x", "Density", (2, 3)),
    ]
    warnings = (Text(note.text, "warning") for note in experiment.notes)
    title = Text("Monte Carlo against importance sampling", "title")
    curves = Grid(columns, rows_of(experiment.curves), charts)
    return [
        Page(
            "Variance", [title, *map(Text, setup(experiment)), *warnings, results_grid(experiment)]
        ),
        Page("Curves", [Text("The function and where it is sampled", "title"), curves]),
    ]
