"""Time every command, layout and shape at two sizes, ten times apart.

python benchmarks/wide.py [WORD ...]     only the rows with one of these words
"""

import sys

import inputs
import numpy as np
import pandas as pd
import pyarrow as pa
from timing import FORECAST, race

SIZES = (100_000, 1_000_000)


def frame(lines):
    table = pa.concat_tables(inputs.blocks(lines)).to_pandas()
    for money in ("Discount", "Net Sales"):
        table[money] = table[money].str.replace("[₹,]", "", regex=True).astype(float)
    table["Gross"] = table["Net Sales"] + table["Discount"]
    table["Off"] = table.groupby("Order ID")["Discount"].transform("sum")
    table["Void"] = table["Order ID"].str.endswith("77")
    return table


def renamed(lines, **headers):
    """The log's columns under a till's headers. A header that names no column gets that value."""
    table = frame(lines)
    table["Status"] = np.where(table["Void"], "Cancelled", "Delivered")
    table["Price"] = table["Gross"] / table["Quantity"]
    return pd.DataFrame({header: table.get(column, column) for header, column in headers.items()})


COMMON = {"Date": "Order Date", "Qty": "Quantity", "Location": "Outlet"}
TILLS = {
    "Square": {
        "Transaction ID": "Order ID",
        "Item": "Item Name",
        "Price Point Name": "Regular",
        "Gross Sales": "Gross",
        "Net Sales": "Net Sales",
        "Event Type": "Sale",
    },
    "Toast": {
        "Order Id": "Order ID",
        "Menu Item": "Item Name",
        "Net Price": "Net Sales",
        "Void?": "Void",
    },
    "Shopify": {
        "Name": "Order ID",
        "Lineitem name": "Item Name",
        "Lineitem price": "Price",
        "Discount Amount": "Off",
        "Created at": "Order Date",
        "Financial Status": "Status",
    },
    "Petpooja": {
        "restaurant_name": "Outlet",
        "invoice_no": "Order ID",
        "item_name": "Item Name",
        "item_quantity": "Quantity",
        "item_total": "Gross",
        "discount": "Off",
        "status": "Status",
    },
    "Clover": {
        "Order ID": "Order ID",
        "Item Name": "Item Name",
        "Per Unit Quantity": "Quantity",
        "Item Total": "Net Sales",
        "Refunded": "Void",
    },
    "Loyverse": {
        "Receipt number": "Order ID",
        "Receipt type": "Sale",
        "Item": "Item Name",
        "Net sales": "Net Sales",
        "Status": "Status",
    },
}


def packed(lines, spell, separator):
    table = frame(lines)
    table["line"] = [spell(*line) for line in table[["Item Name", "Quantity", "Gross"]].to_numpy()]
    orders = table.groupby("Order ID", sort=False)
    return orders.agg(
        date=("Order Date", "first"),
        gross=("Gross", "sum"),
        off=("Off", "first"),
        items=("line", separator.join),
    )


def zomato(lines, path):
    orders = packed(lines, lambda item, quantity, _: f"{quantity} x {item}", ", ")
    orders.to_csv(
        path,
        header=[
            "Order Placed At",
            "Bill subtotal",
            "Restaurant discount (Promo)",
            "Items in order",
        ],
    )


def swiggy(lines, path):
    orders = packed(lines, lambda *line: '"{}_NA_{}_{}"'.format(*line), ",")
    rows = (f"{o.Index},{o.date},{o.off},{o.items}\n" for o in orders.itertuples())
    path.write_text(
        "Order ID,Order-relay-time,Restaurant Trade Discount,Item1-name_reward\n" + "".join(rows)
    )


def daily(lines, path):
    path.mkdir(exist_ok=True)
    table = pa.concat_tables(inputs.blocks(lines)).to_pandas()
    for number, (_, day) in enumerate(table.groupby(table["Order Date"].str[:10], sort=False)):
        day.to_csv(path / f"day-{number:03}.csv", index=False)


def restarting(lines, path):
    table = frame(lines).iloc[:, :11]
    days = table.groupby([table["Order Date"].str[:10], "Outlet"])["Order ID"]
    table.assign(**{"Order ID": days.transform(lambda ids: pd.factorize(ids)[0] + 1)}).to_csv(
        path, index=False
    )


def rising(lines, path):
    table = frame(lines).iloc[:, :11]
    table.loc[lines // 2 :, ["Discount", "Net Sales"]] *= 1.25
    table.to_csv(path, index=False)


def city(log, *mixes, options=()):
    return [
        FORECAST,
        "city",
        "--from",
        log,
        *(w for m in mixes or [inputs.mix_csv()] for w in ("--to", m)),
        *options,
    ]


def shaped(name, write):
    return lambda n: city(inputs.made(f"{n}-{name}", lambda path: write(n, path)))


def till(name):
    return shaped(
        f"{name}.csv", lambda n, path: renamed(n, **COMMON, **TILLS[name]).to_csv(path, index=False)
    )


def from_frames(lines):
    table, mix = frame(lines).iloc[:, :11], inputs.target_mix(200)
    import forecast

    return lambda: forecast.forecast_city(table, mix)


def channels():
    return inputs.made(
        "mix-channel.csv", lambda path: path.write_text("channel,share\nDelivery,0.6\n")
    )


PLAN = """setting,value
opening_date,2025-10-01
fixed_costs,900000
food_cost,30%
opening_cost,2500000
loan,1800000
interest_rate,12%
loan_months,48
tax_rate,25%
"""


def planned(*extras):
    """A target with a lender's plan, and any of scenarios, a budget, and a quarter of trading."""

    def command(lines):
        def write(path):
            path.mkdir(exist_ok=True)
            inputs.target_mix(200).to_csv(path / "mix.csv", index=False)
            (path / "plan.csv").write_text(PLAN)
            if "scenarios" in extras:
                (path / "scenarios.csv").write_text(
                    "setting,Dearer,Cheaper,Late\nprice_change,5%,-5%,\nopening_date,,,2026-03-01\n"
                )
            if "trading" in extras:
                own = pa.concat_tables(inputs.blocks(lines // 10, outlets=1)).to_pandas()
                own[own["Order Date"].str[3:5] >= "10"].to_csv(path / "orders.csv", index=False)
            if "budget" in extras:
                months = pd.period_range("2025-10", periods=12, freq="M", name="month")
                pd.Series(lines * 7, months, name="net_sales").to_csv(path / "budget.csv")

        return city(inputs.log_csv(lines), inputs.made("-".join([f"pune-{lines}", *extras]), write))

    return command


def sales_of_totals(*options):
    """Of 50 outlets, and of 500."""
    return lambda n: [FORECAST, "sales", inputs.totals_csv(n // 2000), "--country", "IN", *options]


ROWS = {
    "city": lambda n: city(inputs.log_csv(n)),
    "check": lambda n: [FORECAST, "check", inputs.log_csv(n)],
    "init": lambda n: [FORECAST, "init", "pune", "--from", inputs.log_csv(n)],
    "backtest": lambda n: [FORECAST, "backtest", inputs.log_csv(n)],
    "sales": lambda n: [FORECAST, "sales", inputs.log_csv(n)],
    "sales, 50 and 500 outlets' totals": sales_of_totals(),
    "the same, `--json --months 36`": sales_of_totals("--json", "--months", "36"),
    "a loan and tax": planned(),
    "with three scenarios": planned("scenarios"),
    "with a quarter of trading": planned("trading"),
    "with trading and a budget": planned("trading", "budget"),
    "a web page": lambda n: city(inputs.log_csv(n), options=["--out", "case.html"]),
    "variance, as many experiments ÷ 10": lambda n: [
        FORECAST,
        "variance",
        "--experiments",
        str(n // 10),
    ],
    "five targets": lambda n: city(inputs.log_csv(n), *(inputs.mix_csv(seed=s) for s in range(5))),
    "a channel target": lambda n: city(inputs.log_csv(n), channels()),
    "API, from data frames": from_frames,
    "5,000 items": lambda n: city(inputs.log_csv(n, items=5000), inputs.mix_csv(5000)),
    "500 outlets": lambda n: city(inputs.log_csv(n, outlets=500)),
    "365 daily files": shaped("daily", daily),
    "unsorted lines": shaped(
        "unsorted.csv",
        lambda n, path: (
            frame(n).iloc[:, :11].sample(frac=1, random_state=0).to_csv(path, index=False)
        ),
    ),
    "numbers that restart daily": shaped("restarting.csv", restarting),
    "every price rises": shaped("rising.csv", rising),
    "Parquet": shaped("log.parquet", lambda n, path: frame(n).iloc[:, :11].to_parquet(path)),
    **{name: till(name) for name in TILLS},
    "Zomato": shaped("Zomato.csv", zomato),
    "Swiggy": shaped("Swiggy.csv", swiggy),
}

if __name__ == "__main__":
    print("| work | 100,000 lines | 1 million lines |\n| --- | --- | --- |")
    for name, rival in ROWS.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            print("| {} | {} | {} |".format(name, *race(3, *map(rival, SIZES))), flush=True)
