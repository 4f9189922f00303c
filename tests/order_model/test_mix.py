"""Each way of saying what a city orders, against values worked by hand."""

import pytest
from conftest import BANGALORE, estimate, log, pune, pune_refused, write
from pytest import approx

CATEGORIES = "item,category\nTaco,Light\nBurrito,Light\nQuesadilla,Rich\nNachos,Rich\n"


@pytest.fixture
def cafe():
    write(
        "data/cafe.csv",
        log(
            (40, "2026-03-14 08:30,Dine-in,Tea,1,10"),
            (40, "2026-03-14 13:00,Dine-in,Cake,1,50"),
            (20, "2026-03-14 19:00,Delivery,Pie,1,100"),
            header="order_id,timestamp,channel,item,quantity,amount",
        ),
    )
    return "cafe"


def width(city):
    return city["revenue_per_order"]["high"] / city["revenue_per_order"]["low"]


def test_one_ratio_holds_and_the_rest_share_what_is_left():
    city = pune(mix="item,ratio\nNachos,2\n")
    assert city["mix"]["Nachos"] == approx(0.3)
    assert estimate(city) == approx(75 + 95 * 0.7 / 0.85)


def test_ratios_for_every_item():
    assert estimate(
        pune(mix="item,ratio\nTaco,0.25\nBurrito,0.5\nQuesadilla,2\nNachos,3x\n")
    ) == approx(192.5)
    city = pune(mix="item,ratio\nTaco,0.5\nBurrito,1\nQuesadilla,4\nNachos,6\n")
    assert estimate(city) == approx(192.5)
    assert "rescaled" in city["notes"]


def test_ratios_that_pass_the_whole_or_are_of_nothing():
    assert "105%" in pune_refused(mix="item,ratio\nNachos,7\n")
    assert "never sold" in pune_refused(mix="item,ratio,price\nPie,2,10\n")
    assert "Nachos" in pune_refused(mix="item,ratio\nNachoes,0\n")


def test_a_new_share_holds_and_the_rest_adjust():
    assert estimate(pune(mix="item,new share,price\nPie,20%,300\n")) == approx(0.8 * 132.5 + 60)


def test_few_answers_give_a_wider_range_than_many():
    few, many = (
        pune(mix=f"item,count\nTaco,{2 * n}\nBurrito,{3 * n}\nQuesadilla,{6 * n}\nNachos,{9 * n}\n")
        for n in (1, 100)
    )
    assert 180 < estimate(few) < estimate(many) == approx(192.5, rel=1e-3)
    assert "not counts" in pune_refused(mix="item,count\nTaco,0.3\nNachos,0.2\n")
    assert width(few) > 1.1 * width(many)
    assert width(pune(mix="item,count\nTaco,3\n")) > width(few)


@pytest.mark.parametrize(
    "said",
    [
        "share\nLight,0.4\nRich,0.6",
        "share\nrich,60%",
        "ratio\nRich,2",
        "count\nLight,4e8\nRich,6e8",
    ],
)
def test_categories_split_as_in_the_source(said):
    assert estimate(pune(menu=CATEGORIES, mix=f"category,{said}\n")) == approx(
        0.4 * 68 / 0.7 + 0.6 * 215
    )


def test_an_items_ratio_within_its_category():
    city = pune(
        menu=CATEGORIES, mix="item,ratio\nNachos,3\n", mix_category="category,share\nRich,0.6\n"
    )
    assert estimate(city) == approx(0.4 * 68 / 0.7 + 0.15 * 180 + 0.45 * 250)


def test_contradictions_name_the_pair():
    said = pune_refused(menu=CATEGORIES, mix=BANGALORE, mix_category="category,share\nRich,0.5\n")
    assert all(part in said for part in ("mix.csv", "mix-category.csv", "Rich", "75.0%", "50.0%"))
    said = pune_refused(mix_category="item,ratio\nNachos,2\n")
    assert all(part in said for part in ("mix.csv", "mix-category.csv", "Nachos"))


@pytest.mark.parametrize(
    "said", ["share\ndelivery,60%", "count\nDelivery,6e8\nDINE IN,4e8", "ratio\nDelivery,3"]
)
def test_channels_alone_move_the_mix(cafe, said):
    city = pune(cafe, mix=f"channel,{said}\n")
    assert city["mix"] == approx({"Pie": 0.6, "Cake": 0.2, "Tea": 0.2})
    assert estimate(city) == approx(72)


def test_dayparts_and_their_hours(cafe):
    assert estimate(pune(cafe, mix="daypart,share\nBreakfast,0.7\n")) == approx(7 + 10 + 10)
    assert estimate(pune(cafe, plan="setting,value\nlunch_from,1:30 pm\n")) == approx(0.7 * 30 + 30)
    assert "lunch" in pune_refused(cafe, mix="daypart,share\nlunch,0.5\n")


def test_impossible_pairs(cafe):
    said = pune_refused(
        cafe, mix_channel="channel,share\nDelivery,0.6\n", mix="daypart,share\nDinner,0.1\n"
    )
    assert all(part in said for part in ("mix-channel.csv", "mix.csv", "Delivery"))
    said = pune_refused(cafe, mix="item,share\nTea,0.1\nCake,0.1\nPie,0.8\n")
    assert all(part in said for part in ("mix-channel.csv", "mix.csv", "Pie", "Delivery"))


def test_channels_that_the_source_lacks(cafe):
    plan = "setting,value\norders_per_day,10\nfixed_costs,0\nfood_cost,0\ncommission_delivery,25%\n"
    city = pune(mix="channel,share\nDelivery,0.6\n", plan=plan)
    assert city["monthly_profit"]["estimate"] == approx(300 * 132.5 * (1 - 0.6 * 0.25))
    assert 'Did you mean "Delivery"' in pune_refused(cafe, mix="channel,share\nDelivry,0.6\n")


@pytest.mark.parametrize(
    "said",
    [
        "item,ratio\nTaco,0",
        "item,share\nTaco,0",
        "item,share\nBurrito,50\nQuesadilla,25\nNachos,25",
    ],
)
def test_a_withdrawn_item(said):
    city = pune(mix=said)
    assert (estimate(city), city["effective_orders"]) == approx((100.5 / 0.6, 1200))


def test_a_menu_alone_keeps_the_mix_and_demand_does_not_react():
    city = pune(menu="item,price\nNachos,500\n")
    assert estimate(city) == approx(170)
    assert "keeps Mysore's mix" in city["notes"]
    assert "assumed not to react" in city["notes"]


@pytest.mark.parametrize("elasticity", ["-1", "1"])
def test_elasticity_moves_the_mix_and_the_orders(elasticity):
    plan = f"setting,value\nelasticity,{elasticity}\norders_per_day,100\n"
    city = pune(menu="item,price\nNachos,500\n", plan=plan)
    assert estimate(city) == approx(132.5 / 0.925)
    assert city["monthly_revenue"]["estimate"] == approx(132.5 * 100 * 30)  # unit elasticity


def test_near_names_are_suggested_and_merged_only_by_aliases():
    city = pune(mix="item,share,price\nQuesadila,1,200\n")
    assert city["unseen_share"] == 1
    assert "aliases" in city["notes"]
    assert pune(aliases="alias,item\nquesadila,Quesadilla\n")["mix"]["Quesadilla"] == 1


def test_a_new_item_with_no_share_is_flagged_but_a_footer_is_not():
    city = pune(mix=BANGALORE + "From the spring survey,\n", menu="item,price\nPie,100\n")
    assert estimate(city) == approx(192.5)
    assert "not counted: Pie." in city["notes"]
