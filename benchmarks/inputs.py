"""Seeded, simulated order logs that look like a till's export."""

import os
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.compute

FOLDER = Path(os.environ.get("FORECAST_BENCHMARK_DATA", Path(__file__).parent / "generated"))
BLOCK = 1_000_000  # lines made at a time, so that 50 million need little memory
STAMP = "%d/%m/%Y %H:%M:%S"


def menu(items):
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(3, items + 3)
    names = [f"Dish {i}, large" if i % 5 == 0 else f"Dish {i}" for i in range(items)]
    return pd.DataFrame(
        {
            "item": names,
            "price": rng.integers(4, 130, items) * 10.0,
            "share": popularity / popularity.sum(),
        }
    )


def target_mix(items, seed=1):
    mix = menu(items)
    mix["share"] *= np.random.default_rng(seed).lognormal(0, 0.3, items)
    return mix.assign(share=mix["share"] / mix["share"].sum())


def spelled(values, spell):
    distinct, codes = np.unique(values, return_inverse=True)
    return pa.array([spell(value) for value in distinct]).take(codes)


def rupees(values):
    return spelled(np.round(values, 2), lambda value: f"₹{value:,.2f}")


def blocks(lines, items=200, outlets=40):
    """One year's lines in time order, about three to an order."""
    dishes = menu(items)
    for start in range(0, lines, BLOCK):
        rng = np.random.default_rng([start, items])
        size = min(BLOCK, lines - start)
        order = np.cumsum(rng.random(size) < 1 / 3)
        orders = order[-1] + 1
        day = (start + np.sort(rng.random(orders)) * size) / lines * 365
        seconds = day.astype(int) * 86400 + 9 * 3600 + (day % 1 * 14 * 3600).astype(int)
        stamps = pa.array(np.datetime64("2025-01-01", "s") + seconds.astype("timedelta64[s]"))
        item = rng.choice(items, size, p=dishes["share"])
        quantity = rng.choice([1, 2, 3], size, p=[0.8, 0.15, 0.05])
        gross = quantity * dishes["price"].to_numpy()[item]
        discount = gross * rng.choice([0, 0.1, 0.2], orders, p=[0.8, 0.15, 0.05])[order]
        channel = rng.choice(3, orders, p=[0.5, 0.3, 0.2])[order]
        yield pa.table(
            {
                "Order ID": pa.array([f"ORD-{start + i:09d}" for i in range(orders)]).take(order),
                "Order Date": pa.compute.strftime(stamps, STAMP).take(order),
                "Outlet": spelled(rng.integers(outlets, size=orders)[order], "Outlet {}".format),
                "Channel": pa.array(["Dine in", "Delivery", "Takeaway"]).take(channel),
                "Item Name": pa.array(dishes["item"]).take(item),
                "Quantity": quantity,
                "Discount": rupees(discount),
                "Net Sales": rupees(gross - discount),
                "Cashier": spelled(rng.integers(90, size=orders)[order], "Staff {}".format),
                "Payment": pa.array(["Cash", "Card", "UPI"]).take(channel),
                "Notes": pa.array(["", "no onion, extra hot"]).take((item % 17 == 0) * 1),
            }
        )


def write_csv(path: Path, tables, quotes="necessary"):
    import polars

    with path.open("wb") as file:
        for number, table in enumerate(tables):
            polars.from_arrow(table).write_csv(file, include_header=number == 0, quote_style=quotes)


def made(name, write):
    """The input's path, written on first use."""
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        print(f"Making {name}", file=sys.stderr)
        partial = path.with_name(f"partial-{name}")
        write(partial)
        partial.rename(path)
    return path


def log_csv(lines, items=200, outlets=40):
    name = f"log-{lines}-{items}-{outlets}.csv"
    return made(name, lambda path: write_csv(path, blocks(lines, items, outlets)))


def quoted_csv(lines):
    """Quoted cells, a tax column, prices that rise, and times that are nearly all distinct."""

    def dress(table):
        rng, stamps = np.random.default_rng(len(table)), table["Order Date"]
        net = pa.compute.replace_substring_regex(table["Net Sales"], "[₹,]", "").cast(pa.float64())
        is_late = pa.compute.utf8_slice_codeunits(stamps, 3, 5).cast(pa.int8()).to_numpy() > 8
        net = net.to_numpy() * np.where(is_late, 1.05, 1) + 22.5 * (rng.random(len(table)) < 0.15)
        table = table.set_column(table.column_names.index("Net Sales"), "Net Sales", rupees(net))
        return table.append_column("Tax", rupees(net * 0.05))

    return made(
        f"quoted-{lines}.csv", lambda path: write_csv(path, map(dress, blocks(lines)), "always")
    )


def scattered_ids_csv(lines):
    """Order ids that say nothing of their order, as a platform's are."""

    def scatter(table):
        numbers = pa.compute.utf8_slice_codeunits(table["Order ID"], 4).cast(pa.uint64()).to_numpy()
        return table.set_column(
            0, "Order ID", spelled(numbers * 0x9E3779B97F4A7C15 % 2**48, "{:012x}".format)
        )

    return made(f"scattered-{lines}.csv", lambda path: write_csv(path, map(scatter, blocks(lines))))


def totals_csv(outlets):
    """Three years of daily sales, with weekdays, a season and growth."""

    def write(path):
        rng, days = np.random.default_rng(outlets), pd.date_range("2023-01-01", "2025-12-31")
        years = np.arange(len(days)) / 365
        busy = (
            (0.8 + days.day_of_week.to_numpy() / 12)
            * (1 + 0.15 * np.cos(2 * np.pi * years))
            * 1.05**years
        )
        sales = np.outer(busy, rng.lognormal(8, 0.4, outlets)) * rng.lognormal(
            0, 0.15, (len(days), outlets)
        )
        table = (
            pd.DataFrame(sales.round(2), days.rename("date")).add_prefix("Outlet ").reset_index()
        )
        table.melt("date", var_name="outlet", value_name="net_sales").to_csv(path, index=False)

    return made(f"totals-{outlets}.csv", write)


def mix_csv(items=200, seed=1):
    return made(
        f"mix-{items}-{seed}.csv", lambda path: target_mix(items, seed).to_csv(path, index=False)
    )


def log_xlsx(lines):
    def write(path):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        frame = pa.concat_tables(blocks(lines)).to_pandas()
        frame["Order Date"] = pd.to_datetime(frame["Order Date"], format=STAMP)
        for money in ("Discount", "Net Sales"):
            frame[money] = frame[money].str.replace("[₹,]", "", regex=True).astype(float)
        for row in (frame.columns, *frame.itertuples(index=False)):
            sheet.append([cell if cell != "" else None for cell in row])
        book.save(path)

    return made(f"log-{lines}.xlsx", write)
