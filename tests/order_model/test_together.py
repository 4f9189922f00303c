"""An owner's questions that each bring two or three inputs together. All are worked by hand."""

from conftest import estimate, old, plan_of, pune, pune_refused, takings, till
from pytest import approx

MENU = "item,price,category\nPasta,10,Mains\nFish,18,Mains\nBread,2,Sides\nWine,6,Drinks\n"
OPENED = {"opening_date": "2026-04-06"}
COSTS = {"orders_per_day": 100, "days_per_month": 30, "food_cost": "30%", "fixed_costs": 0}


def bistro(day, n, fish=10, dearer=1, **more):
    """Half have pasta and half fish; half have bread, and a quarter wine: 14 + 1 + 1.50."""
    lines = [f"Fish,1,{18 * dearer}" if n < fish else f"Pasta,1,{10 * dearer}"]
    lines += [f"Bread,1,{2 * dearer}"] * (n % 2) + [f"Wine,1,{6 * dearer}"] * (n % 4 == 0)
    return [*lines, more]


def since_opening(order):
    return till(120, order, first="2026-04-06")


def by_channel(n, delivered, price=10, marked_up=14, name="Delivery"):
    channel, paid = (name, marked_up) if n < delivered else ("Dine-in", price)
    return [f"Pasta,1,{paid}", {"channel": channel}]


def near(value):
    return approx(value, rel=0.015)


def profit(city):
    return city["monthly_profit"]["estimate"]


def test_tax_and_tiers():
    def order(day, n):
        price, outlet = (10, "Town") if n < 15 else (15, "Airport")
        return [f"Pasta,1,{price}", {"outlet": outlet, "tax": price / 10}]

    source = old(orders=till(40, order))
    city = pune(source, menu="item,price\nPasta,13.20\n", plan=plan_of(sales_tax="10%"))
    assert estimate(city) == near(12)


def test_tax_and_a_delivery_markup():
    def order(day, n):
        line, more = by_channel(n, 10)
        return [line, more | {"tax": 2.8 if n < 10 else 2}]

    city = pune(
        old(orders=till(40, order)), menu="item,price\nPasta,18\n", plan=plan_of(sales_tax="20%")
    )
    assert estimate(city) == near(15 * 1.2)


def test_tax_and_a_new_dish():
    source = old(
        orders=till(40, lambda day, n: ["Pasta,1,10", {"tax": 2}]), menu="item,price\nPasta,12\n"
    )
    city = pune(source, menu="item,price\nPizza,24\n", mix="item,new share\nPizza,50%\n")
    assert estimate(city) == near(15)


def test_tax_and_a_change_to_all_prices():
    source = old(orders=till(40, bistro))
    city = pune(
        source, menu="item,price\nFish,24\n", plan=plan_of(sales_tax="20%", price_change="10%")
    )
    assert estimate(city) == near(17.5 * 1.1)


def test_tax_and_another_currency():
    settings = plan_of(sales_tax="25%", exchange_rate=4)
    city = pune(old(orders=till(40, bistro)), menu="item,price\nPasta,60\n", plan=settings)
    assert estimate(city) == near(4 * 16.5 + 0.5 * 8)


def test_a_pilot_and_a_withdrawn_main():
    pilot = till(60, lambda day, n: bistro(day, n, fish=16))
    city = pune(old(orders=till(40, bistro), menu=MENU), orders=pilot, mix="item,ratio\nFish,0\n")
    assert estimate(city) == near(12.5)


def test_a_pilot_and_a_withdrawn_side():
    pilot = till(60, lambda day, n: bistro(day, n, fish=16))
    city = pune(old(orders=till(40, bistro), menu=MENU), orders=pilot, mix="item,ratio\nBread,0\n")
    assert estimate(city) == near(16.4 + 1.5)


def test_a_pilot_that_shows_a_guess_does_not_double_it():
    pilot = till(60, lambda day, n: [*bistro(day, n)[:-1], *["Bread,1,2"] * (1 - n % 2)])
    city = pune(old(orders=till(40, bistro)), orders=pilot, mix="item,ratio\nBread,2\n")
    assert estimate(city) == near(17.5)


def test_a_pilot_overrules_a_guess():
    city = pune(old(orders=till(40, bistro)), orders=till(60, bistro), mix="item,ratio\nWine,3\n")
    assert estimate(city) == near(16.5)


def test_a_pilot_and_a_new_dish_that_it_did_not_sell():
    tables = {
        "menu": "item,price,category\nTart,5,Desserts\n",
        "mix": "item,new share\nTart,12.5%\n",
    }
    city = pune(old(orders=till(40, bistro), menu=MENU), orders=till(60, bistro), **tables)
    assert estimate(city) == near(16.5 + 0.25 * 5)


def test_a_pilot_and_items_per_order():
    city = pune(
        old(orders=till(40, bistro)), orders=till(60, bistro), plan=plan_of(items_per_order=3.5)
    )
    assert estimate(city) == near(33)


def test_a_pilot_at_a_discount_and_a_menu():
    pilot = till(60, lambda day, n: bistro(day, n, dearer=0.5))
    assert estimate(pune(old(orders=till(40, bistro)), orders=pilot, menu=MENU)) == near(16.5)


def test_a_pilot_of_lunches_and_a_planned_dinner():
    def order(day, n, lunch=10):
        return [
            f"Pasta,{1 if n < 10 else 3},{lunch if n < 10 else 30}",
            {"hour": 12 if n < 10 else 20},
        ]

    pilot = till(60, lambda day, n: n < 10 and order(day, n, 12))
    city = pune(
        old(orders=till(40, order)), orders=pilot, mix="daypart,share\nlunch,25%\ndinner,75%\n"
    )
    assert estimate(city) == near(0.25 * 12 + 0.75 * 30)


def test_a_pilot_of_deliveries_and_no_word_on_channels():
    source = old(orders=till(40, lambda day, n: by_channel(n, 5)))
    city = pune(source, orders=till(60, lambda day, n: by_channel(n, 20, marked_up=16)))
    assert estimate(city) == near(0.75 * 10 + 0.25 * 16)


def test_a_pilot_and_then_trading():
    def order(day, n):
        return bistro(day, n, fish=20 if day < 91 else 0)

    city = pune(old(orders=till(40, bistro)), orders=till(211, order), plan=plan_of(**OPENED))
    assert estimate(city) == near(12.5)


def test_trading_and_a_new_menu_that_it_does_not_charge():
    tables = {
        "orders": since_opening(bistro),
        "menu": "item,price\nFish,30\n",
        "plan": plan_of(**OPENED),
    }
    assert estimate(pune(old(orders=till(40, bistro)), **tables)) == near(16.5)


def test_trading_and_a_withdrawn_dish_that_it_still_sells():
    tables = {
        "orders": since_opening(bistro),
        "mix": "item,ratio\nFish,0\n",
        "plan": plan_of(**OPENED),
    }
    assert estimate(pune(old(orders=till(40, bistro)), **tables)) == near(16.5)


def test_trading_a_planned_rise_and_a_further_one():
    orders = since_opening(lambda day, n: bistro(day, n, dearer=1.1))
    city = pune(
        old(orders=till(40, bistro)),
        "--set price_change=21%",
        orders=orders,
        plan=plan_of(**OPENED, price_change="10%"),
    )
    assert estimate(city) == near(16.5 * 1.21)
    assert city["orders_per_day"]["estimate"] == approx(20 * 1.1**-0.6, rel=0.04)


def test_trading_that_has_raised_its_own_prices():
    orders = since_opening(lambda day, n: bistro(day, n, dearer=1.2 if day >= 70 else 1))
    assert estimate(
        pune(old(orders=till(40, bistro)), orders=orders, plan=plan_of(**OPENED))
    ) == near(19.8)


def test_trading_at_dearer_prices_takes_no_more_food():
    orders = since_opening(lambda day, n: bistro(day, n, dearer=1.5))
    city = pune(old(orders=till(40, bistro)), orders=orders, plan=plan_of(**OPENED, **COSTS))
    assert profit(city) / city["monthly_revenue"]["estimate"] == near(0.8)


def test_trading_through_a_platform_that_the_source_calls_delivery():
    source = old(orders=till(40, lambda day, n: by_channel(n, 5)))
    orders = since_opening(lambda day, n: by_channel(n, 10, marked_up=10, name="Swiggy"))
    city = pune(source, orders=orders, plan=plan_of(**OPENED, **COSTS, commission_delivery="20%"))
    assert profit(city) / city["monthly_revenue"]["estimate"] == near(0.6)


def test_commission_on_delivery_reaches_each_platform_but_one_with_its_own_rate():
    def order(day, n):
        return by_channel(n, 10, marked_up=10, name="Zomato" if n % 2 else "Swiggy")

    settings = plan_of(**COSTS, commission_delivery="20%", commission_swiggy="40%")
    assert profit(pune(old(orders=till(40, order)), plan=settings)) == near(30_000 * (0.7 - 0.15))


def test_a_share_of_delivery_its_markup_and_its_commission():
    source = old(orders=till(40, lambda day, n: by_channel(n, 4)))
    city = pune(
        source,
        mix="channel,share\nDelivery,50%\n",
        plan=plan_of(**COSTS, commission_delivery="25%"),
    )
    assert profit(city) == near(3000 * (12 - 3 - 0.5 * 14 * 0.25))


def test_a_survey_of_mains_and_a_dearer_wine():
    survey, menu = "item,count\nFish,3000\nPasta,1000\n", "item,price\nWine,10\n"
    assert estimate(pune(old(orders=till(40, bistro), menu=MENU), mix=survey, menu=menu)) == near(
        16 + 1 + 2.5
    )


def test_a_survey_and_a_main_that_replaces_another():
    survey, menu = "item,count\nFish,3000\nPasta,1000\n", "item,price,replaces\nLobster,30,Fish\n"
    assert estimate(pune(old(orders=till(40, bistro), menu=MENU), mix=survey, menu=menu)) == near(
        25 + 2.5
    )


def test_more_fish_and_no_wine():
    city = pune(old(orders=till(40, bistro), menu=MENU), mix="item,ratio\nFish,1.5\nWine,0\n")
    assert estimate(city) == near(16 + 1)


def test_twice_the_drinks_at_a_new_price():
    tables = {"mix": "category,ratio\nDrinks,2\n", "menu": "item,price\nWine,8\n"}
    assert estimate(pune(old(orders=till(40, bistro), menu=MENU), **tables)) == near(15 + 4)


def test_a_rise_in_later_totals_and_a_menu_that_has_it():
    totals = takings(
        "2026-01-05", "2026-12-31", A=lambda day: (20, 16.5 if day.month < 7 else 19.8)
    )
    menu = "item,price\nPasta,12\nFish,21.60\nBread,2.40\nWine,7.20\n"
    assert estimate(pune(old(orders=till(20, bistro), totals=totals), menu=menu)) == near(19.8)


def test_a_rise_in_bills_that_name_no_items_and_a_change_to_all_prices():
    def bill(day, n):
        return (10 + 3 * (n % 7)) * (1.2 if day >= 200 else 1)

    lines = till(300, lambda day, n: [f"-,-,{bill(day, n):.2f}"], each_day=14).replace(",-,-", "")
    source = old(bills=lines.replace(",item,quantity", ""))
    assert estimate(pune(source, plan=plan_of(price_change="5%"))) == near(19 * 1.2 * 1.05)


def test_rent_as_a_share_and_a_scenario_of_price():
    tables = {
        "plan": plan_of(**COSTS, cost_rent="10%", elasticity=0),
        "scenarios": "setting,Dear\nprice_change,20%\n",
    }
    (dear,) = pune(old(orders=till(40, bistro)), **tables)["scenarios"]
    assert profit(dear) == near(3000 * 16.5 * (1.2 * 0.9 - 0.3))


def test_a_channel_that_may_be_one_of_the_sources_is_asked_about():
    source = old(orders=till(20, lambda day, n: by_channel(n, 5, name="App")))
    assert "App" in pune_refused(source, mix="channel,share\nDelivery,50%\n")
    assert estimate(pune(source, mix="channel,share\nDelivery (new),50%\n")) == near(11)
