"""Random logs whose headers say nothing, or mislead, are read by their sums or asked about."""

import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

import forecast
from forecast.read.overrides import Question

LAYOUTS = [
    ["price", "net"],
    ["net"],
    ["price", "discount", "net"],
    ["price", "gross", "discount", "net"],
    ["price", "gross", "discount", "net", "tax", "total"],
    ["price", "discount", "net", "tax", "total"],
    ["gross", "discount", "net"],
    ["net", "tax", "total"],
    ["price", "net", "total"],
    ["price", "discount", "tax", "total"],
    ["price", "rate", "net"],
    ["price", "net", "tax", "tip", "paid"],
    ["price", "net", "bill"],
    ["price", "net", "cost", "profit"],
    ["price", "discount"],
]
DECOYS = ["table", "line", "phone", "guest", "payment", "rating", "category", "vat", "code"]


NAMES = {
    "order": ["Order ID"],
    "when": ["Date"],
    "item": ["Item"],
    "quantity": ["Qty"],
    "price": ["Unit Price", "Price", "Rate"],
    "gross": ["Gross Sales", "Sub Total", "Item Total"],
    "rate": ["Discount %", "Promo %"],
    "discount": ["Discount", "Member Discount", "Promo", "Goodwill"],
    "net": ["Net Sales", "Taxable Value", "Amount", "Charged"],
    "tax": ["Tax", "City Levy", "Customer GST"],
    "total": ["Total", "Grand Total", "Revenue"],
    "tip": ["Tip", "Driver Gratuity"],
    "paid": ["Paid", "Total Collected"],
    "bill": ["Bill Amount", "Order Total"],
    "cost": ["Cost", "Plate Spend"],
    "profit": ["Profit", "Gross Margin"],
}
# What tills really call the wrong thing: a "Net" with tax in it, a "Gross" after discounts.
MISLEADING = {
    "price": ["Unit Price", "Price"],
    "gross": ["Net Amount", "Total", "Amount", "Sales"],
    "discount": ["Adjustment", "Member Card", "Tax Relief", "Service Fee"],
    "net": ["Gross Sales", "Sub Total", "Total", "Grand Total"],
    "tax": ["Fee", "Discount", "Service Charge", "Other"],
    "total": ["Net Sales", "Net Amount", "Subtotal", "Sales"],
    "tip": ["Discount", "Other", "Tax"],
    "paid": ["Net Total", "Amount"],
}


def named(columns, rng, misleading):
    headers = []
    for column in columns:
        lies = misleading and column in MISLEADING and rng.random() < 0.6 and "net" in columns
        choices = [h for h in (MISLEADING if lies else NAMES).get(column, ()) if h not in headers]
        headers.append(rng.choice(choices) if choices else f"K{len(headers)}")
    return headers


def random_log(seed, naming):
    """The table, what each column really is, and the true orders, units and net sales."""
    rng = random.Random(seed)
    money, step = rng.choice(LAYOUTS), rng.choice([0.05, 0.5, 10])
    dishes = {
        f"Dish {'ABCDEFGHIJKL'[n]}": step * rng.randint(20, 200) for n in range(rng.randint(3, 12))
    }
    discounts = [0, 0, 0, 10, 20] if {"discount", "rate"} & set(money) else [0]
    tax, first, lines = rng.choice([0.05, 0.1, 0.2, 0.25]), rng.choice([1, 480, 70_412]), []
    prefix, margins = rng.choice(["", "", "R-"]), {dish: rng.uniform(0.25, 0.6) for dish in dishes}
    for number in range(rng.randint(8, 150)):
        order = {
            "order": f"{prefix}{first + number}",
            "when": f"{datetime(2026, 3, 13, 9) + timedelta(minutes=83 * number):%Y-%m-%d %H:%M}",
            "table": rng.randint(1, 20),
            "phone": rng.randint(9 * 10**9, 10**10 - 1),
            "guest": f"Guest {'ABCDEFG'[rng.randrange(7)]}",
            "payment": rng.choice(["Cash", "Card"]),
        }
        own = []
        for dish in rng.sample(list(dishes), rng.randint(1, 3)):
            quantity, rate = rng.choice([1, 1, 1, 2, 2, 3, 5]), rng.choice(discounts)
            gross = round(quantity * dishes[dish], 2)
            net = round(gross * (1 - rate / 100), 2)
            vat, tip = round(net * tax, 2), rng.choice([0, 0, round(net / 10)])
            cost = round(gross * margins[dish], 2)
            own.append(
                order
                | {
                    "item": dish,
                    "quantity": quantity,
                    "price": dishes[dish],
                    "gross": gross,
                    "rate": rate,
                    "discount": gross - net,
                    "net": net,
                    "tax": vat,
                    "total": net + vat,
                    "tip": tip,
                    "paid": net + vat + tip,
                    "cost": cost,
                    "profit": net - cost,
                    "line": len(lines) + len(own) + 1,
                    "rating": rng.randint(1, 5),
                    "category": "Hot" if dish < "Dish C" else "Cold",
                    "vat": tax * 100,
                    "code": 5000 + ord(dish[-1]) * 7,
                }
            )
        lines += [line | {"bill": sum(line["net"] for line in own)} for line in own]
    whole = pd.DataFrame(lines).round(2)
    columns = ["order", "when", "item", "quantity", *money, *rng.sample(DECOYS, rng.randint(0, 3))]
    rng.shuffle(columns)
    table = whole[columns].astype(object)
    if rng.random() < 0.5:
        summed = [c for c in ("quantity", *money) if c not in ("price", "rate", "bill")]
        table.loc[len(table)] = dict(whole[summed].sum().round(2)) | {
            rng.choice(["order", "item"]): "Xq"
        }
    headers = [f"K{n}" for n in range(len(columns))]
    if naming != "nothing":
        headers = named(columns, rng, naming == "misleading")
    truth = whole["order"].nunique(), whole["quantity"].sum(), whole["net"].sum()
    return table.set_axis(headers, axis=1), dict(zip(headers, columns, strict=True)), truth


def outcome(seed, naming):
    """ "right", "asked" (and one of the options is right), or what went wrong."""
    table, _, truth = random_log(seed, naming)
    table.to_csv("log.csv", index=False)

    def read(answers):
        try:
            log = forecast.read_city("log.csv", columns=answers).log
        except Question as question:
            settled = any(read(answers | dict(own.answers)) != "wrong" for own in question.options)
            return "asked" if settled else "wrong"
        got = log and (log.orders, log.items_sold, log.net_sales)
        return "right" if got == pytest.approx(truth, abs=0.02 + len(table) * 0.005) else "wrong"

    return read({})


@pytest.mark.parametrize(
    ("naming", "logs", "unasked"),
    [("nothing", 200, 0.9), ("usual", 100, 0.9), ("misleading", 150, 0.7)],
)
def test_none_is_misread_and_few_need_a_question(naming, logs, unasked):
    outcomes = pd.Series({seed: outcome(seed, naming) for seed in range(logs)})
    assert outcomes[~outcomes.isin(["right", "asked"])].to_dict() == {}
    assert (outcomes == "right").mean() >= unasked
