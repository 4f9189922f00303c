"""Rates of tax, shipping and flags as shops export them. Every total is worked by hand."""

import pytest
from conftest import as_json, refused, run, write
from pytest import approx

import forecast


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
    [
        ("Storniert", "Ja", "Nein"),
        ("Cancelado", "Sí", "No"),
        ("Annulé", "Oui", "Non"),
        ("Void Reason", "Wrong table", ""),
        ("Cancelled By", "Manager", ""),
    ],
)
def test_a_void_is_marked_in_a_column_of_its_own(header, yes, no):
    rows = f"1,Tee,10,{no}\n2,Tee,10,{yes}\n3,Torte,30,{no}\n"
    assert net_sales(f"Order ID,Item,Net Sales,{header}\n{rows}") == 40


def test_daily_sums_of_items_are_not_said_to_be_orders():
    write("a.csv", "Date,Item,Qty,Sales\n2026-03-13,Tea,28,56\n2026-03-14,Tea,22,44\n")
    assert "counts as one order" not in run("check a.csv").output


def test_a_sale_and_then_its_lines_and_its_payment():
    write(
        "a.csv",
        "Receipt Number,Line Type,Quantity,Subtotal,Paid,Item\n"
        "1,Sale,3,11,,2 X Tea + 1 X Cake\n1,Sale Line,2,6,,Tea\n1,Sale Line,1,5,,Cake\n"
        "1,Payment,,,11,Cash\n"
        "2,Sale,1,3,,1 X Tea\n2,Sale Line,1,3,,Tea\n2,Payment,,,3,Card\n",
    )
    result = as_json("check a.csv")
    assert (result["orders"], result["items_sold"], result["net_sales"]) == (2, 4, 14)


def test_a_dish_that_happens_to_cost_as_much_as_the_rest_of_its_order():
    assert net_sales(
        "Order ID,Item,Net Sales\n1,Pie,8\n1,Tea,3\n1,Cake,5\n2,Tea,3\n2,Cake,5\n3,Pie,8\n"
    ) == approx(32)


def test_money_in_cents():
    assert net_sales("order_id,item,total_cents\n1,Tea,350\n2,Cake,525\n") == approx(8.75)


@pytest.mark.parametrize(
    "header", ["Taxable Sales,Non-Taxable Sales,Sales Tax,Total", "Net 20%,Net 0%,VAT 20%,Gross"]
)
def test_sales_that_are_split_by_their_tax(header):
    rows = "2026-03-13,100,40,20,160\n2026-03-14,150,25,30,205\n2026-03-15,80,65,16,161\n"
    assert net_sales(f"Date,{header}\n{rows}") == approx(330 + 130)


def test_taxable_and_exempt_sales_with_no_total():
    rows = "2026-03-13,100,40,8\n2026-03-14,150,25,12\n2026-03-15,80,65,6.40\n"
    assert net_sales(f"Date,Taxable Sales,Exempt Sales,Tax\n{rows}") == approx(330 + 130)


def test_returns_are_known_by_their_word_under_any_header():
    rows = "1,Sale,Shirt,40\n2,Sale,Cap,15\n3,Return,Shirt,40\n4,Sale,Shirt,40\n"
    assert net_sales(f"Order ID,Doc Type,Item,Amount\n{rows}") == approx(55)


def test_a_delivery_fee_in_another_language_is_no_sale():
    assert net_sales(
        "Pedido;Data;Taxa de entrega;Valor dos itens;Total do pedido\n"
        "1;13/03/2026;5,99;40,00;45,99\n2;13/03/2026;7,99;62,50;70,49\n"
        "3;14/03/2026;5,99;31,00;36,99\n"
    ) == approx(133.5)


def test_a_tax_that_is_called_included_comes_off():
    assert net_sales(
        "Order ID,Item,Amount,Tax included\n1,Tea,3,0.31\n2,Cake,5,0.77\n3,Pie,8,0.52\n"
    ) == approx(16 - 1.6)


def test_a_cash_book_adds_cash_and_card_and_not_the_drawer():
    assert net_sales(
        "Date,Opening Cash,Cash Sales,Card Sales,Petty Cash,Closing Cash\n"
        "2026-03-13,200,40,110,15,225\n2026-03-14,200,65,130,0,265\n2026-03-15,200,52,90,8,244\n"
    ) == approx(157 + 330)


def test_units_that_were_returned_come_off():
    assert net_sales(
        "Order ID,Item,Qty,Qty Returned,Unit Price\n1,Cap,4,1,10\n2,Shirt,1,0,40\n3,Cap,2,,10\n"
    ) == approx(30 + 40 + 20)


def test_rows_of_tax_and_tender_are_no_sales():
    assert net_sales(
        "Check,Record Type,Item,Amount\n1,Item,Pie,10\n1,Tax,State 8%,0.80\n1,Tender,Visa,10.80\n"
        "2,Item,Tea,5\n2,Tax,State 8%,0.40\n2,Tender,Cash,5.40\n"
    ) == approx(15)


def test_add_ons_beside_a_price_with_no_total_are_asked_about():
    write("a.csv", "Order ID,Item,Qty,Unit Price,Add-on Amount\n1,Tea,2,3,1\n2,Pie,1,8,0\n")
    asked = refused("check a.csv")
    assert "net sales of 14.00" in asked
    assert "net sales of 15.00" in asked
    likeliest = asked.strip().splitlines()[-1].strip().removeprefix("forecast ")
    assert as_json(likeliest.removesuffix(" --save"))["net_sales"] == 15


def test_a_row_of_dashes_or_units_is_no_order():
    write("a.csv", "Receipt,Item,Qty,Net Sales\n-,,-,$\n1,Tea,2,6\n2,Pie,1,8\n")
    result = as_json("check a.csv")
    assert (result["orders"], result["items_sold"], result["net_sales"]) == (2, 3, 14)


def test_loyalty_that_the_owner_funds_is_a_discount():
    assert net_sales(
        "order_number,order_date,subtotal,subtotal_sales_tax,tip,merchant_total,commission,"
        "merchant_funded_promotion,merchant_funded_loyalty,merchant_net_total\n"
        "1,2026-03-13,40,3.20,0,43.20,-8,0,0,35.20\n"
        "2,2026-03-13,25,2.00,3,30.00,-5,-4,0,21.00\n"
        "3,2026-03-14,60,4.80,0,64.80,-12,0,-7,45.80\n"
        "4,2026-03-14,35,2.80,2,39.80,-7,0,0,32.80\n"
    ) == approx(160 - 4 - 7)


def test_semicolons_with_a_comma_in_every_row_and_no_known_header():
    write("a.csv", "День;Блюдо;Сумма, р.\n13.03.2026;Борщ;380,5\n14.03.2026;Чай;90,0\n")
    assert as_json("check a.csv --column 'amount=Сумма, р.'")["net_sales"] == 470.5


@pytest.mark.parametrize(
    ("headers", "rows"),
    [
        ("Service Charge,Grand Total", ["10%,110", "10%,220", "0%,30"]),
        ("Service Charge %,Grand Total", ["10,110", "10,220", "0,30"]),
        ("Service Charge %,Service Charge,Grand Total", ["10,10,110", "10,20,220", "0,0,30"]),
        ("Service Charge,Packing Charge,Grand Total", ["10%,5,115", "10%,0,220", "0%,5,35"]),
        ("Service Charge,GST,Grand Total", ["10%,5.5,115.5", "10%,11,231", "0%,1.5,31.5"]),
        ("Subtotal,Service Charge %,Grand Total", ["100,10,110", "200,10,220", "30,0,30"]),
        ("Amount,Service Charge %", ["100,10", "200,10", "30,0"]),
    ],
)
def test_a_service_charge_given_as_a_rate_is_no_part_of_the_sales(headers, rows):
    lines = map(",".join, zip(["1,Dosa", "2,Thali", "3,Chai"], rows, strict=True))
    assert net_sales("\n".join([f"Bill No,Item,{headers}", *lines])) == approx(100 + 200 + 30)


def test_a_number_for_tax_exemption_is_no_part_of_the_sales():
    rows = "1,Dosa,100,0\n2,Thali,200,4471\n3,Chai,30,0\n"
    assert net_sales(f"Bill No,Item,Taxable Amount,Tax Exemption\n{rows}") == 330


def test_a_full_stop_after_a_name_makes_no_other_outlet_or_item():
    rows = "1,Fort,Dosa,100\n1,Fort.,Chai,30\n2,Fort,Chai.,30\n"
    write("a.csv", f"Bill No,Outlet,Item,Amount\n{rows}")
    log = forecast.read_city("a.csv").log
    assert (log.orders, log.outlet.names, log.items) == (2, ("Fort",), ("Chai", "Dosa"))


@pytest.mark.parametrize("totals", [(128, 307.20, 70.40), (129.80, 311.52, 71.39)])
def test_a_service_charge_may_or_may_not_bear_tax(totals):
    rows = "".join(f"{n},10,18,{total}\n" for n, total in enumerate(totals, 1))
    assert net_sales(f"Bill No,Service Charge %,GST %,Grand Total\n{rows}") == approx(395)


def test_a_days_sales_may_be_before_or_after_its_refunds():
    write("a.csv", "Date,Total Sales,Refunds\n2026-03-14,500,20\n2026-03-15,300,0\n")
    message = refused("check a.csv")
    assert "net sales of 780.00" in message and "net sales of 800.00" in message
    run(message.splitlines()[-3].strip().removeprefix("forecast "))
    assert as_json("check a.csv")["net_sales"] == 780


def test_a_price_that_falls_with_its_discount_is_after_it():
    head = "Order ID,Item,Qty,Price,Discount %\n1,Tea,2,5.00,0\n2,Pie,1,8.00,0\n"
    assert net_sales(f"{head}3,Tea,2,4.00,20\n4,Pie,3,7.20,10\n") == approx(18 + 8 + 21.6)
    assert net_sales(f"{head}3,Tea,2,5.00,20\n4,Pie,3,8.00,10\n") == approx(18 + 8 + 21.6)
