"""Tables of sums, split by some label, and tables of sales. Every total is worked by hand."""

import pytest
from conftest import as_json, refused, run, write
from pytest import approx

DAYS = range(1, 11)  # which add up to 55


def read(header, rows_of_day, days=DAYS):
    rows = [f"2026-03-{day:02}{row}\n" for day in days for row in rows_of_day(day)]
    write("a.csv", f"{header}\n{''.join(rows)}")
    return as_json("check a.csv")


@pytest.mark.parametrize("by", ["outlet", "channel", "category", "Region"])
@pytest.mark.parametrize("label", ["Total", "All", "All stores", "Grand total"])
def test_a_days_total_among_its_parts_is_not_added_to_them(by, label):
    found = read(
        f"date,{by},sales", lambda n: [f",A,{100 + n}", f",B,{2 * n}", f",{label},{100 + 3 * n}"]
    )
    assert (found["net_sales"], found["orders"]) == (1000 + 3 * 55, None)


def test_an_outlet_whose_name_starts_with_all_is_an_outlet():
    found = read("date,outlet,sales", lambda n: [f",Fort,{100 + n}", f",All Saints,{2 * n}"])
    assert found["net_sales"] == 1000 + 3 * 55


@pytest.mark.parametrize("by", ["version", "type"])
def test_rows_of_a_budget_are_no_sales(by):
    found = read(f"date,{by},sales", lambda n: [f",Actual,{100 + n}", ",Budget,120"])
    assert found["net_sales"] == 1055


def test_a_row_for_each_measure():
    def rows(n):
        measures = {"Gross Sales": 110 + n, "Discounts": 10, "Net Sales": 100 + n, "Tax": 5}
        return [f",{name},{value}" for name, value in measures.items()] + [",Orders,4"]

    found = read("date,measure,value", rows)
    assert (found["net_sales"], found["discounts"], found["orders"]) == (1055, 100, 40)


def test_rows_split_by_an_unknown_label_are_totals_and_no_bills():
    found = read("date,zone,sales,orders", lambda n: [f",North,{100 + n},5", f",South,{n},1"])
    assert (found["net_sales"], found["orders"]) == (1110, 60)
    assert 'add --column "outlet=zone"' in " ".join(found["notes"])
    assert read("date,how,amount", lambda n: [f",Cash,{n}", ",Card,100"])["orders"] is None


def test_a_days_sum_of_each_item_is_no_order_even_with_the_days_total_beside_it():
    def rows(n):
        sold = {"Tea": (n % 3 + 1, 2), "Pie": (n % 2 + 1, 5)}
        day = sum(units * price for units, price in sold.values())
        return [f",{item},{units},{units * price},{day}" for item, (units, price) in sold.items()]

    found = read("date,item,units,item sales,total sales", rows)
    assert (found["net_sales"], found["orders"]) == (20 * 2 + 15 * 5, None)


def test_bills_with_no_number_on_a_few_days_or_at_dotted_times():
    found = read("date,total", lambda n: [f",{10 + n}", ",7"] if n % 2 else [f",{10 + n}"])
    assert (found["net_sales"], found["orders"]) == (155 + 35, 15)
    found = read("datetime,total", lambda n: [f" 08.{n + 10},{n}", " 08.51,7", " 08.51,9"])
    assert (found["net_sales"], found["orders"]) == (55 + 160, 30)


def test_one_day_that_is_there_twice_is_still_a_slip():
    write("a.csv", "date,sales\n" + "".join(f"2026-03-{min(n, 9):02},{n}\n" for n in DAYS))
    assert "two different totals" in refused("check a.csv")


@pytest.mark.parametrize("price", ["Price", "Unit Price"])
def test_a_quantity_multiplies_its_price_though_no_item_is_named(price):
    write("a.csv", f"Order ID,Qty,{price},Sales\n1,2,30,60\n2,3,50,150\n3,1,20,20\n")
    assert as_json("check a.csv")["net_sales"] == 230
    write("a.csv", "Order ID,Qty,Unit Price\n1,2,30\n2,3,50\n3,1,20\n")
    found = as_json("check a.csv")
    assert (found["net_sales"], found["orders"]) == (230, 3)


def test_a_price_beside_unknown_whole_numbers_or_far_larger_sums_is_asked_about():
    rows = [(n, f"Dish {n % 3}", 10 + n % 3, 12 + 7 * n % 11) for n in range(30)]
    write(
        "a.csv", "bill no,item,unit price,xq\n" + "".join("{},{},{},{}\n".format(*r) for r in rows)
    )
    assert "quantity=xq" in refused("check a.csv")
    lines = (f"{n},{item},{price},{price * (1 if n % 4 else 9)}\n" for n, item, price, _ in rows)
    write("a.csv", "bill no,item,unit price,transaction amount\n" + "".join(lines))
    assert "amount=transaction amount" in refused("check a.csv")


@pytest.mark.parametrize(
    ("header", "row", "net_sales"),
    [
        ("data,produto,valor_total,custo_total", lambda n: f",Bolo,{10 + n},{5 + n % 3}", 155),
        ("fecha,subtotal,descuento_total", lambda n: f",{100 + n},{n % 2 * 10}", 1005),
        ("date,Food Sales,Drink Sales", lambda n: f",{100 + n},{50 + n * n % 7}", 1555 + 21),
        ("date,item,price,promo_flag", lambda n: f",Tea,20,{n % 2}", 200),
        ("date,item,price,promotion", lambda n: f",Tea,20,{n % 2}", 200),
        ("date,bill no,total,order_canceled", lambda n: f",{n},{n},{'YN'[n < 10]}", 45),
        ("date,item,qty,price,discount", lambda n: f",Kopi,1,20000,{n % 2 / 10}", 190_000),
        ("date,OUT-01,OUT-02,OUT-03", lambda n: f",{n},{n * n % 7 + 3},{12 - n}", 55 + 51 + 65),
    ],
)
def test_headers_of_several_words(header, row, net_sales):
    assert read(header, lambda n: [row(n)])["net_sales"] == approx(net_sales)


def test_kinds_of_sales_that_add_up_to_the_total_are_no_discounts():
    def row(n):
        parts = 300 + 17 * n, 90 + n * n % 31, 40 + 7 * n % 13
        return [",{},{},{},{}".format(sum(parts), *parts)]

    found = read("date,total_revenue,espresso_revenue,filter_revenue,beans_revenue", row)
    assert found["net_sales"] == sum(430 + 17 * n + n * n % 31 + 7 * n % 13 for n in DAYS)


def test_thousands_sold_are_no_date_and_a_month_may_be_called_an_id():
    write("a.csv", 'Name,Net Sales,Sold\nTea,2400,1200\nBun,"3,300","1,100"\nPie,50,10\n')
    assert as_json("check a.csv")["items_sold"] == 2310
    write("a.csv", "month_id,revenue\n2026-01,10\n2026-02,20\n2026-03,30\n")
    assert as_json("check a.csv")["last_day"] == "2026-03-31"


def test_rows_that_miss_their_subtotals_are_set_against_all_of_them():
    rows = (
        f"2026-03-{day},Fort,{'' if day == 13 else 100}\n2026-03-{day},Juhu,900\n"
        f"2026-03-{day},Total,1000\n"
        for day in range(13, 18)
    )
    write("days.csv", "Date,Store,Net Sales\n" + "".join(rows))
    said = " ".join(run("check days.csv").output.split())
    assert "is 5,000.00 (by the subtotals from row 4 on), but the rows add up to 4,900.00" in said


@pytest.mark.parametrize("name", ["All Saints", "Company Bagh", "Total Mall"])
def test_an_outlet_that_takes_about_what_the_other_does_is_no_total(name):
    found = read("date,outlet,sales", lambda n: [f",Fort,{100 + n}", f",{name},{110 - n}"])
    assert found["net_sales"] == 2100


@pytest.mark.parametrize(
    ("by", "name"),
    [
        ("outlet", "Target Plaza"),
        ("Kiosk", "Plan B"),
        ("Department", "Counter sales"),
        ("category", "Sale items"),
    ],
)
def test_a_part_is_not_taken_for_a_budget_or_a_measure_by_one_word_of_its_name(by, name):
    found = read(f"date,{by},sales", lambda n: [f",Fort,{100 + n}", f",{name},{110 - n}"])
    assert found["net_sales"] == 2100


@pytest.mark.parametrize("other", ["Labour cost", "Orders", "Sales target"])
def test_other_measures_are_not_added_to_sales(other):
    found = read("date,Metric,value", lambda n: [f",Store revenue,{100 + n}", f",{other},{20 + n}"])
    assert found["net_sales"] == 1055


def lunch_and_dinner(n):
    return 100 + n, 200 + n * n % 7  # which add up to 1055 and 2021


@pytest.mark.parametrize("by", ["Shop", "Channel", "Shift"])
@pytest.mark.parametrize(("label", "share"), [("Both", 1), ("Full day", 1), ("Average", 0.5)])
def test_a_row_that_is_worked_out_from_others_is_left_out(by, label, share):
    def rows(n):
        a, b = lunch_and_dinner(n)
        return [f",A,{a}", f",B,{b}", f",{label},{(a + b) * share}", f",C,{500 + n % 2}"]

    found = read(f"date,{by},sales", rows)
    assert (found["net_sales"], found["orders"]) == (1055 + 2021 + 5005, None)


def test_outlets_that_move_in_step_may_add_up_by_chance():
    found = read("date,outlet,sales", lambda n: [f",{k},{k * (100 + n)}" for k in (1, 2, 3)])
    assert found["net_sales"] == 6 * 1055


@pytest.mark.parametrize("by", ["Hour", "Shift", "Till"])
def test_a_days_numbered_parts_are_no_orders(by):
    found = read(f"date,{by},sales", lambda n: [f",9,{100 + n}", f",10,{2 * n}"])
    assert (found["net_sales"], found["orders"]) == (1055 + 110, None)


@pytest.mark.parametrize("labels", [("Actuals", "Stretch"), ("Sales", "Rent", "Groceries")])
def test_what_stands_beside_the_actual_sales_is_not_added_to_them(labels):
    found = read(
        "date,Line,amount", lambda n: [f",{x},{100 + n + k}" for k, x in enumerate(labels)]
    )
    assert found["net_sales"] == 1055


def test_the_answers_to_a_question_may_name_measures_that_are_in_rows():
    days = (f"2026-03-{n:02},Sales,{1000 + n}\n2026-03-{n:02},Returns,{10 + n}\n" for n in DAYS)
    write("a.csv", "date,Type,Amount\n" + "".join(days))
    answers = "--column gross=Sales --column refund=Returns"
    assert answers in refused("check a.csv")
    assert as_json(f"check a.csv {answers}")["net_sales"] == 9900


def test_an_outlet_called_max_is_no_statistic():
    found = read("date,outlet,sales", lambda n: [f",Fort,{100 + n}", f",Max,{2 * n}"])
    assert found["net_sales"] == 1055 + 110


def test_outlets_with_the_same_large_sales_are_all_read():
    found = read("date,outlet,sales", lambda n: [f",{name},{10**8 + n}" for name in "ABC"])
    assert found["net_sales"] == 3 * (10**9 + 55)
