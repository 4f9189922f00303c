"""Rates of tax, shipping and flags as shops export them. Every total is worked by hand."""

import pytest
from conftest import as_json, run, write
from pytest import approx


def net_sales(text):
    write("a.csv", text)
    return as_json("check a.csv")["net_sales"]


@pytest.mark.parametrize(
    ("header", "rates"),
    [
        ("Total incl VAT,VAT rate", ("20", "5", "0")),
        ("Total incl VAT,VAT %", ("0.2", "0.05", "0")),
        ("Grand Total,VAT", ("20%", "5%", "0%")),
        ("Total TTC,Taux TVA", ("20", "5", "0")),
        ("Umsatz brutto,MwSt.-Satz", ("20", "5", "0")),
    ],
)
def test_tax_that_is_given_only_as_a_rate_comes_out_of_the_total(header, rates):
    rows = "1,Wine,120,{}\n1,Soup,21,{}\n2,Bread,7,{}\n".format(*rates)
    assert net_sales(f"Receipt,Item,{header}\n{rows}") == approx(100 + 20 + 7)


def test_two_rates_are_added_before_they_come_out():
    assert net_sales(
        "Bill No,Item,CGST %,SGST %,Grand Total\n1,Dosa,2.5,2.5,105\n2,Thali,9,9,236\n"
    ) == approx(100 + 200)


def test_a_rate_beside_its_sum_does_not_come_off_again():
    assert net_sales(
        "Ticket;Produit;Total TTC;Taux TVA;Montant TVA\n"
        "1;Soupe;11,00;10%;1,00\n1;Tarte;22,00;10%;2,00\n2;Menu;33,00;10%;3,00\n"
    ) == approx(10 + 20 + 30)


def test_a_rate_beside_net_sales_changes_nothing():
    assert net_sales("Receipt,Item,Net Sales,VAT rate\n1,Wine,100,20\n2,Soup,20,5\n") == 120


def test_a_discount_on_shipping_is_not_off_the_items():
    assert net_sales(
        "order-id,product-name,item-price,shipping-price,item-promotion-discount,"
        "ship-promotion-discount\n1,Mug,12,5,2,5\n2,Tea,3,4,,4\n3,Mug,12,5,,\n"
    ) == approx(10 + 3 + 12)


def test_a_discount_on_first_lines_alone_is_the_whole_orders():
    rows = "".join(f"{n},Pin,2,{off}\n{n},Vase,40,0\n" for n, off in enumerate((5, 0, 8, 4), 1))
    assert net_sales(f"Order ID,Item,Price,Discount Amount\n{rows}") == approx(4 * 42 - 17)


@pytest.mark.parametrize(
    ("header", "yes", "no"),
    [("Storniert", "Ja", "Nein"), ("Cancelado", "Sí", "No"), ("Annulé", "Oui", "Non")],
)
def test_a_void_is_flagged_in_another_language(header, yes, no):
    rows = f"1,Tee,10,{no}\n2,Tee,10,{yes}\n3,Torte,30,{no}\n"
    assert net_sales(f"Order ID,Item,Net Sales,{header}\n{rows}") == 40


def test_daily_sums_of_items_are_not_said_to_be_orders():
    write("a.csv", "Date,Item,Qty,Sales\n2026-03-13,Tea,28,56\n2026-03-14,Tea,22,44\n")
    assert "counts as one order" not in run("check a.csv").output
