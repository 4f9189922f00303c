"""Write the example cities. Every order is simulated, from a fixed seed.

Run it from anywhere: python data/examples/make.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent

REFERENCE = pd.DataFrame(
    {
        "item": ["Taco", "Burrito", "Quesadilla", "Nachos"],
        "price (₹)": [80, 120, 180, 250],
        "mysore": [0.40, 0.30, 0.15, 0.15],
        "bangalore": [0.10, 0.15, 0.30, 0.45],
    }
)
CAFE = pd.DataFrame(
    [
        ("Masala Dosa", "Mains", 120, 34, 16),
        ("Idli Vada", "Mains", 80, 22, 13),
        ("Appam and Stew", "Mains", 160, 52, 8),
        ("Veg Biryani", "Mains", 220, 70, 7),
        ("Chicken Biryani", "Mains", 280, 104, 9),
        ("Fish Curry Meal", "Mains", 320, 125, 5),
        ("Banana Fritters", "Snacks", 50, 14, 7),
        ("Cutlet", "Snacks", 60, 19, 5),
        ("Filter Coffee", "Drinks", 50, 11, 15),
        ("Masala Chai", "Drinks", 40, 8, 8),
        ("Fresh Lime Soda", "Drinks", 70, 12, 4),
        ("Payasam", "Desserts", 90, 26, 3),
    ],
    columns=["item", "category", "price (₹)", "cost (₹)", "popularity"],
)
OUTLETS = ["Fort", "Marine Drive", "Station", "Airport Road", "Tech Park", "Old Market"]
OUTLETS += ["University", "Harbour", "Lakeside", "Bypass"]


def write(table, name):
    (HERE / name).parent.mkdir(exist_ok=True)
    table.to_csv(HERE / name, index=False, lineterminator="\n")


def reference(rng):
    for city in ("mysore", "bangalore"):
        write(REFERENCE[["item", "price (₹)"]], f"{city}/menu.csv")
        write(REFERENCE[["item", city]].rename(columns={city: "probability"}), f"{city}/mix.csv")
    rows = rng.permutation(
        np.repeat(REFERENCE.index, np.rint(REFERENCE["mysore"] * 2000).astype(int))
    )
    orders = REFERENCE.loc[rows, ["item", "price (₹)"]].rename(columns={"price (₹)": "amount"})
    orders.insert(0, "order_id", range(1, len(orders) + 1))
    orders.insert(2, "quantity", 1)
    write(orders, "mysore/simulated-orders.csv")


def kochi(rng, orders=2400):
    """Outlets with a taste for dearer dishes also have larger parties. Prices rise on 1 August."""
    price = CAFE["price (₹)"].to_numpy()
    lavish = rng.normal(0, 1, len(OUTLETS))
    taste = rng.lognormal(0, 0.12, (len(OUTLETS), len(CAFE))) * price ** (0.2 * lavish[:, None])
    hours = rng.choice([8, 9, 12, 13, 14, 16, 19, 20, 21], orders)
    minutes = rng.integers(365, size=orders) * 1440 + hours * 60 + rng.integers(60, size=orders)
    lines = []
    for number, time in enumerate(
        pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(minutes), "m")
    ):
        outlet = rng.integers(len(OUTLETS))
        outlet %= len(OUTLETS) - (time < pd.Timestamp("2025-02-10"))  # the last is yet to open
        channel = rng.choice(["Dine in", "Takeaway", "Delivery"], p=[0.5, 0.2, 0.3])
        delivered = channel == "Delivery"
        liking = (
            CAFE["popularity"] * taste[outlet] * price ** (0.4 * delivered - 0.6 * (time.hour < 11))
        )
        size = 1 + rng.poisson((1.5 + 0.5 * delivered) * np.exp(0.15 * lavish[outlet]))
        rate = rng.choice([0, 0.1, 0.2], p=[0.55, 0.25, 0.2] if delivered else [0.92, 0.08, 0])
        for item, quantity in enumerate(rng.multinomial(size, liking / liking.sum())):
            each = price[item] - 10 * (time.month < 8 and price[item] >= 80)
            if quantity:
                sale = CAFE["item"][item], quantity, each, round(quantity * each * rate, 2)
                lines.append(
                    (1001 + number, f"{time:%Y-%m-%d %H:%M}", OUTLETS[outlet], channel, *sale)
                )
    headers = [
        "Bill No",
        "Date",
        "Outlet",
        "Order Type",
        "Item Name",
        "Qty",
        "Unit Price",
        "Discount",
    ]
    write(pd.DataFrame(lines, columns=headers), "kochi/simulated-orders.csv")
    write(CAFE.drop(columns="popularity"), "kochi/menu.csv")


def kochi_totals(rng):
    """Two years of every outlet's days: a monsoon dip, Onam, 5% growth, and one opening."""
    sites = pd.DataFrame({"outlet": OUTLETS, "opened": [""] * 9 + ["2025-02-10"]})
    sites["seats"] = [64, 80, 36, 48, 72, 30, 44, 56, 90, 52]
    sites["setting"] = (
        ["street", "mall", "street", "street", "mall"] + ["street"] * 3 + ["mall", "street"]
    )
    size = 130 * (sites["seats"] / 55) ** 0.7 * np.where(sites["setting"] == "mall", 1.15, 1)
    size = size.to_numpy() * rng.lognormal(0, 0.08, len(sites))
    days = pd.date_range("2024-01-01", "2025-12-31")
    onam = pd.to_datetime(["2024-09-15", "2025-09-05", "2026-08-26", "2027-09-12", "2028-09-01"])
    events = pd.DataFrame({"date": onam - pd.Timedelta(days=3), "until": onam, "name": "Onam"})
    busy = np.array([0.85, 0.85, 0.9, 0.95, 1.05, 1.25, 1.15])[days.day_of_week]
    busy = busy * (1 + 0.12 * np.cos(2 * np.pi * (days.day_of_year.to_numpy() + 5) / 365))
    busy *= 1.05 ** (np.arange(len(days)) / 365 - 1.5)
    for first, last in zip(events["date"], events["until"], strict=True):
        busy[(days >= first) & (days <= last)] *= 1.4
    expected = np.outer(busy, size) * np.exp(
        rng.normal(0, 0.004, (len(days), len(size))).cumsum(axis=0)
    )
    age = (days - pd.Timestamp(sites["opened"].iloc[-1])).days.to_numpy()
    expected[:, -1] *= (age >= 0) * np.exp(0.25 * np.exp(-np.abs(age) / 90))
    orders = rng.poisson(expected * rng.lognormal(0, 0.07, expected.shape))
    log = pd.read_csv(HERE / "kochi/simulated-orders.csv")
    late = log[log["Date"] >= "2025-08"]
    paid = (late["Qty"] * late["Unit Price"] - late["Discount"]).sum() / late["Bill No"].nunique()
    each = (
        paid * np.where(days < "2025-08-01", 0.955, 1)[:, None] * rng.normal(1, 0.04, orders.shape)
    )
    totals = pd.DataFrame({"date": days.repeat(len(size)), "outlet": OUTLETS * len(days)})
    totals = totals.assign(
        orders=orders.ravel(), net_sales=np.rint(orders * each).astype(int).ravel()
    )
    write(totals[totals["orders"] > 0], "kochi/simulated-totals.csv")
    write(sites, "kochi/sites.csv")
    write(events, "kochi/events.csv")


def chennai():
    menu = pd.DataFrame(
        [
            ("Masala Dosa", "Mains", 140, 36),
            ("Chicken Biryani", "Mains", 300, 108),
            ("Filter Coffee", "Drinks", 60, 12),
            ("Ghee Pongal", "Mains", 130, 38),
        ],
        columns=CAFE.columns[:4],
    )
    (HERE / "chennai").mkdir(exist_ok=True)
    menu.to_excel(HERE / "chennai/menu.xlsx", index=False, sheet_name="menu")
    shares = [17, 13, 4, 7, 11, 4, 4, 4, 18, 4, 4, 3, 7]
    mix = {"item": [*CAFE["item"], "Ghee Pongal"], "share": [f"{share}%" for share in shares]}
    write(pd.DataFrame(mix), "chennai/mix.csv")
    write(pd.DataFrame({"channel": ["Delivery"], "share": ["40%"]}), "chennai/mix-channel.csv")
    plan = [
        ("opening_date", "2026-03-01", "", ""),
        ("cost_rent", 280000, "", ""),
        ("cost_wages", 380000, 340000, 440000),
        ("opening_cost", 2500000, "", ""),
        ("commission_delivery", "22%", "", ""),
        ("deposit", 600000, "", ""),
        ("loan", 1800000, "", ""),
        ("interest_rate", "12%", "", ""),
        ("loan_months", 48, "", ""),
        ("grace_months", 3, "", ""),
        ("tax_rate", "25%", "", ""),
    ]
    write(pd.DataFrame(plan, columns=["setting", "value", "low", "high"]), "chennai/plan.csv")
    write(
        pd.DataFrame({"outlet": ["Besant Nagar"], "seats": 60, "setting": "street"}),
        "chennai/sites.csv",
    )


if __name__ == "__main__":
    reference(np.random.default_rng(1))
    kochi(np.random.default_rng(2))
    kochi_totals(np.random.default_rng(3))
    chennai()
