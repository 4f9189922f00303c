"""Busy weekdays and hours, for an outlet that exists and for one that is planned."""

import pandas as pd

from forecast.report.pages.blocks import Chart, Parts, Plot


def busy_times(weekdays: pd.DataFrame | None, hours: pd.DataFrame | None) -> Parts:
    if weekdays is not None:
        labels, plots = (
            list(weekdays["weekday"].str[:3]),
            [Plot("Share of the week", weekdays["share"])],
        )
        yield Chart("columns", "Each day's share of the week", labels, plots, y_kind="chance")
    if hours is not None:
        labels, plots = (
            [f"{hour}:00" for hour in hours["hour"]],
            [Plot("Share of orders", hours["orders"])],
        )
        title = "Each hour's share of the day's orders, in your log"
        yield Chart("columns", title, labels, plots, y_kind="chance")
