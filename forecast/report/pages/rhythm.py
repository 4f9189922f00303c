"""Busy weekdays and hours, for an outlet that exists and for one that is planned."""

import pandas as pd

from forecast.report.pages.blocks import Blocks, Chart, Plot


def weekdays(table: pd.DataFrame | None) -> Blocks:
    if table is None:
        return []
    plots = [Plot("Share of the week", list(table["share"]))]
    return [
        Chart(
            "columns",
            "Each day's share of the week",
            [day[:3] for day in table["weekday"]],
            plots,
            y_kind="chance",
        )
    ]


def hours(table: pd.DataFrame | None) -> Blocks:
    if table is None:
        return []
    labels = [f"{hour}:00" for hour in table["hour"]]
    plots = [Plot("Share of orders", list(table["orders"]))]
    return [
        Chart(
            "columns",
            "Each hour's share of the day's orders, in your log",
            labels,
            plots,
            y_kind="chance",
        )
    ]
