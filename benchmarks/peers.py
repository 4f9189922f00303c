"""What an analyst would run instead. Usage: peers.py NAME FILE. Prints orders and net sales."""

import sys

NEEDED = ["Order ID", "Order Date", "Outlet", "Channel", "Item Name", "Quantity", "Net Sales"]
STAMP = "%d/%m/%Y %H:%M:%S"


def pandas_fold(path, engine="c"):
    import pandas as pd

    few = dict.fromkeys(["Outlet", "Channel", "Item Name", "Net Sales"], "category")
    lines = pd.read_csv(path, usecols=NEEDED, dtype=few, engine=engine)
    money = lines["Net Sales"].cat
    lines["net"] = (
        money.categories.str.replace("[₹,]", "", regex=True).astype(float).take(money.codes)
    )
    orders = lines.groupby("Order ID", sort=False).agg(
        net=("net", "sum"),
        items=("Quantity", "sum"),
        time=("Order Date", "first"),
        outlet=("Outlet", "first"),
        channel=("Channel", "first"),
    )
    orders["time"] = pd.to_datetime(orders["time"], format=STAMP)
    return len(orders), orders["net"].sum()


def pandas_arrow_fold(path):
    return pandas_fold(path, "pyarrow")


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


if __name__ == "__main__":
    print(*globals()[sys.argv[1]](sys.argv[2]))
