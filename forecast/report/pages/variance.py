"""The variance experiment, tabulated and charted."""

from forecast.report.pages.blocks import (
    ORANGE,
    Chart,
    Grid,
    Page,
    Parts,
    Plot,
    by_column,
    pages,
    rows_of,
    title,
    warnings,
)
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
    return pages({"Variance": _results(experiment), "Curves": _curves(experiment)}, ["Variance"])


def _results(experiment: VarianceExperiment) -> Parts:
    yield title("Monte Carlo against importance sampling"), made_today(False)
    yield setup(experiment), warnings(experiment.notes), results_grid(experiment)
    rows, axes = experiment.rows, ("Samples", "Variance of the estimate")
    plots = [Plot("Monte Carlo", rows["monte_carlo_variance"])]
    plots.append(Plot("Importance sampling", rows["importance_variance"], ORANGE))
    yield Chart("log-log lines", "Variance against samples", list(rows["samples"]), plots, *axes)


def _curves(experiment: VarianceExperiment) -> Parts:
    x, function, target, proposal = (list(column) for _, column in experiment.curves.items())
    plots = (
        Plot("Function", function),
        Plot("Target density", target),
        Plot("Proposal density", proposal, ORANGE),
    )
    yield title("The function and where it is sampled")
    yield Chart("lines", "The function", x, plots[:1], "x", "10·exp(−2|x − 5|)")
    yield Chart("lines", "The two densities", x, plots[1:], "x", "Density")
    yield by_column({("x", "tenths"): x} | {(plot.name, "fine"): plot.values for plot in plots})
