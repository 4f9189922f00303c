"""A made-up export of each till that tests/read/messy lacks, with its totals worked by hand."""

import pytest
from conftest import as_json, write
from pytest import approx

EXPORTS = {
    "Clover items report": (
        "Category Name,Name,Gross Sales,Net Sales,Sold,Discounts,Refunds,Modifier Name,"
        "Modifier Amount\n"
        "Drinks,Latte,$55.00,$50.00,10,-$5.00,$0.00,,\n"
        ",,,,,,,Oat milk,$5.00\n"
        "Food,Bagel,$24.00,$20.00,6,$0.00,-$4.00,,\n",
        None,
        50 + 20,
    ),
    "DoorDash": (
        "Timestamp local time,Store name,Transaction type,DoorDash order ID,Subtotal,"
        "Tax (subtotal),Commission,Customer discounts from marketing | (funded by you),"
        "Customer discounts from marketing | (funded by DoorDash),DoorDash marketing credit,"
        "Net total\n"
        "2026-03-14 12:10:00,Elm St,Order,a1,30.00,2.40,-6.00,0,0,0,26.40\n"
        "2026-03-14 13:20:00,Elm St,Order,a2,40.00,2.80,-7.00,-5.00,0,0,30.80\n"
        "2026-03-15 19:05:00,Elm St,Order,a3,20.00,1.60,-4.00,0,-3.00,3.00,17.60\n",
        3,
        30 + 35 + 20,
    ),
    "DoorDash summary": (
        "Store Name,Transactions Start Local Date,Transactions End Local Date,Subtotal,Commission,"
        "Estimated Payout,Discounts,Customer Discounts from Marketing | (Funded by You),"
        "Customer Discounts from Marketing | (Funded by DoorDash),DoorDash Marketing Credit\n"
        "Elm St,2026-03-09,2026-03-15,900.00,90.00,770.00,-12.00,-40.00,-5.00,5.00\n"
        "Oak St,2026-03-09,2026-03-15,500.00,50.00,450.00,0.00,0.00,0.00,0.00\n",
        None,
        860 + 500,
    ),
    "Flipdish overview": (
        "Order time,Gross sales,Tax on gross sales,Tips,Revenue\n"
        "2026-03-13,500.00,67.50,12.00,579.50\n"
        "2026-03-14,620.00,83.70,0.00,703.70\n"
        "2026-03-15,410.00,55.35,8.00,473.35\n",
        None,
        500 + 620 + 410,
    ),
    "Flipdish": (
        "Order ID,Order time,Property name,Dispatch type,Discounts,Gross sales,"
        "Tax on gross sales,Tips,Revenue\n"
        "901,2026-03-14 12:10,Quay,Pickup,0.00,20.00,2.70,1.00,23.70\n"
        "902,2026-03-14 12:40,Quay,Delivery,4.00,36.00,4.86,0.00,40.86\n"
        "903,2026-03-15 18:15,Quay,Pickup,0.00,10.00,1.35,0.00,11.35\n",
        3,
        20 + 36 + 10,
    ),
    "Petpooja item-wise": (
        "restaurant_name,invoice_no,date,status,discount,item_name,item_price,item_quantity\n"
        "Dosa Hut,1,2026-03-14 12:10:00,Success,20,Dosa,90,2\n"
        "Dosa Hut,1,2026-03-14 12:10:00,Success,20,Coffee,30,1\n"
        "Dosa Hut,2,2026-03-14 12:30:00,Cancelled,0,Dosa,90,1\n"
        "Dosa Hut,3,2026-03-14 13:00:00,Success,0,Coffee,30,3\n",
        2,
        180 + 30 - 20 + 90,
    ),
    "Square transactions": (
        "Date,Time,Gross Sales,Discounts,Net Sales,Tax,Tip,Total Collected,Fees,Net Total,"
        "Transaction ID,Description\n"
        '2026-03-14,09:10:00,$10.00,$0.00,$10.00,$0.80,$1.00,$11.80,-$0.41,$11.39,t1,"Tea, Bun"\n'
        "2026-03-14,09:25:00,$20.00,-$2.00,$18.00,$1.44,$0.00,$19.44,-$0.61,$18.83,t2,Cake\n",
        2,
        10 + 18,
    ),
    "Swiggy payout": (
        "Order ID,Order Date,Order Status,Item Total,Packaging Charges,"
        "Restaurant Discount Share [3a+3b],GST Collected,Net Bill Value (before taxes) [1+2-3],"
        "Commission,Net Payout\n"
        "2201,2026-03-14 12:10:00,delivered,400,20,60,18,360,72,288\n"
        "2202,2026-03-14 13:15:00,delivered,250,10,0,13,260,52,208\n"
        "2203,2026-03-15 20:00:00,cancelled,300,10,0,0,310,0,0\n",
        2,
        340 + 250,
    ),
    "Uber Eats": (
        "Store Name,Order ID,Order Date,Order Accept Time,Order Status,Sales (excl. tax),"
        "Tax on Sales,Offers on items (incl. tax),Tax On Offers on items,"
        "Order Error Adjustments,Marketplace Fee,Total payout\n"
        "Elm St,U1,3/14/2026,12:10 PM,Completed,30.00,3.00,0,0,0,-9.00,24.00\n"
        "Elm St,U2,3/14/2026,1:20 PM,Completed,40.00,4.00,-11.00,1.00,0,-9.00,24.00\n"
        "Elm St,U3,3/15/2026,7:05 PM,Completed,20.00,2.00,0,0,-5.00,-6.00,11.00\n",
        3,
        30 + (40 - 10) + (20 - 5),
    ),
    "WooCommerce": (
        "Order Number,Order Status,Order Date,Cart Discount Amount,Order Total Tax Amount,"
        "Order Refund Amount,Item Name,Quantity,Item Cost\n"
        "71,Completed,2026-03-14 10:00,5,4.50,0,Beans,2,15\n"
        "71,Completed,2026-03-14 10:00,5,4.50,0,Mug,1,20\n"
        "72,Pending,2026-03-14 11:00,0,1.50,0,Beans,1,15\n"
        "73,Processing,2026-03-15 09:00,0,2.00,0,Mug,1,20\n",
        2,
        30 + 20 - 5 + 20,
    ),
    "WooCommerce orders": (
        "Order ID,Order Date,Order Status,Total Amount,Tax,Refund Amount,Total (- Refund)\n"
        "71,2026-03-14 10:00,Completed,110.00,10.00,0,110.00\n"
        "72,2026-03-14 11:00,On hold,55.00,5.00,0,55.00\n"
        "73,2026-03-15 09:00,Completed,44.00,4.00,11.00,33.00\n",
        2,
        100 + 40 - 10,
    ),
}


@pytest.mark.parametrize("till", EXPORTS)
def test_totals(till):
    text, orders, net_sales = EXPORTS[till]
    found = as_json(f"check {write('export.csv', text)}")
    assert found["tables"][0]["layout"] == till
    assert (found["orders"], found["net_sales"]) == (orders, approx(net_sales))
