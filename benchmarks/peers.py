"""What an analyst would run instead. Usage: peers.py NAME FILE. Prints orders and net sales."""

import sys

NEEDED = ["Order ID", "Order Date", "Outlet", "Channel", "Item Name", "Quantity", "Net Sales"]
STAMP = "%d/%m/%Y %H:%M:%S"


def fold(lines, time):
    return lines.groupby("Order ID", sort=False).agg(
        net=("net", "sum"),
        items=("Quantity", "sum"),
        time=(time, "first"),
        outlet=("Outlet", "first"),
        channel=("Channel", "first"),
    )


def pandas_fold(path):
    """Only the needed columns, labels as categories, vectorised money, a stated date format."""
    import pandas as pd

    few = dict.fromkeys(["Outlet", "Channel", "Item Name"], "category")
    lines = pd.read_csv(path, usecols=NEEDED, dtype=few)
    lines["net"] = lines["Net Sales"].str.replace("[₹,]", "", regex=True).astype(float)
    lines["time"] = pd.to_datetime(lines["Order Date"], format=STAMP)
    orders = fold(lines, "time")
    return len(orders), orders["net"].sum()


def pandas_tuned_fold(path):
    """Each distinct sum of money is parsed once, and each order's date once."""
    import pandas as pd

    few = dict.fromkeys(["Outlet", "Channel", "Item Name", "Net Sales"], "category")
    lines = pd.read_csv(path, usecols=NEEDED, dtype=few)
    money = lines["Net Sales"].cat
    lines["net"] = (
        money.categories.str.replace("[₹,]", "", regex=True).astype(float).take(money.codes)
    )
    orders = fold(lines, "Order Date")
    orders["time"] = pd.to_datetime(orders["time"], format=STAMP)
    return len(orders), orders["net"].sum()


def polars_fold(path):
    import polars as pl

    orders = (
        pl.scan_csv(path)
        .select(NEEDED)
        .with_columns(pl.col("Net Sales").str.replace_all("[₹,]", "").cast(pl.Float64))
        .group_by("Order ID")
        .agg(pl.sum("Net Sales", "Quantity"), pl.first("Order Date", "Outlet", "Channel"))
        .with_columns(pl.col("Order Date").str.to_datetime(STAMP))
        .collect()
    )
    return len(orders), orders["Net Sales"].sum()


def bare_parse(path):
    import pyarrow as pa
    import pyarrow.csv

    text = pa.csv.ConvertOptions(
        include_columns=NEEDED, column_types=dict.fromkeys(NEEDED, pa.string())
    )
    return sum(map(len, pa.csv.open_csv(path, convert_options=text))), 0


def auto_ets(path):
    """Prints the seconds of fitting alone, on all cores, and the next 28 days' sales."""
    import time

    import pandas as pd
    from statsforecast import StatsForecast
    from statsforecast.models import AutoETS

    table = pd.read_csv(path, parse_dates=["date"]).set_axis(["ds", "unique_id", "y"], axis=1)
    start = time.perf_counter()
    fitted = StatsForecast([AutoETS(season_length=7)], "D", n_jobs=-1).fit(table)
    return time.perf_counter() - start, fitted.predict(28)["AutoETS"].sum()


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](sys.argv[2]))
