import numpy as np
import pandas as pd
import pytest
from conftest import as_json, refused, run, write
from pytest import approx
from simulated import WEEK, daily_sales

import forecast


def flat(first, last, outlets=("A",), sales=100.0):
    days = pd.date_range(first, last)
    rows = [(day, outlet, sales) for day in days for outlet in outlets]
    return pd.DataFrame(rows, columns=["date", "outlet", "net_sales"])


def command(table, options=""):
    write("data/a/sales.csv", table.to_csv(index=False))
    return as_json(f"sales a {options}")


def test_a_steady_shop_closed_on_mondays():
    table = flat("2026-01-01", "2026-04-20")
    result = command(table[table["date"].dt.day_of_week > 0], "--months 1")
    (outlet,) = result["outlets"]
    # The sales end on Sunday 19 April. Then April has 9 open days, and May 27.
    assert [month["month"] for month in outlet["months"]] == ["2026-04", "2026-05"]
    assert [month["estimate"] for month in outlet["months"]] == approx([900, 2700], rel=0.01)
    assert [day["estimate"] for day in outlet["days"][:2]] == approx([0, 100], abs=1)
    assert result["chain"]["total"]["estimate"] == approx(3600, rel=0.01)
    assert "season is unknown" in " ".join(result["notes"])


def test_a_holiday_that_may_be_closed_ranges_from_nothing_to_a_whole_day():
    table = flat("2025-08-01", "2026-12-20")
    result = command(table[table["date"] != "2025-12-25"], "--months 1 --country GB")
    christmas_eve, christmas = result["chain"]["days"][3:5]
    assert christmas_eve["low"] == approx(100, rel=0.15)
    assert christmas["estimate"] < 30
    assert christmas["low"] == 0
    assert christmas["high"] == approx(100, rel=0.35)


@pytest.mark.parametrize(("closed_lately", "open_days"), [(True, 27), (False, 31)])
def test_a_change_of_opening_days_carries_forward(closed_lately, open_days):
    table = flat("2026-01-01", "2026-12-31")
    lately = table["date"] > "2026-11-20"
    closed = (table["date"].dt.day_of_week == 0) & (lately == closed_lately)
    january = command(table[~closed], "--months 1")["chain"]["months"][-1]
    assert january["estimate"] == approx(100 * open_days, rel=0.02)  # it has four Mondays


def test_a_wedding_in_the_last_week_is_no_new_level():
    table = flat("2026-01-01", "2026-10-31")
    table.loc[table["date"] == "2026-10-27", "net_sales"] = 5000
    november = command(table, "--months 1")["chain"]["months"][-1]
    assert november["estimate"] == approx(3000, rel=0.04)
    assert november["high"] < 3600


def test_a_refit_a_part_day_and_a_day_of_refunds_are_no_slump():
    table = flat("2026-01-01", "2026-06-30")
    table.loc[table["date"] == "2026-06-30", "net_sales"] = 12
    table.loc[table["date"] == "2026-06-25", "net_sales"] = -40
    result = command(table[~table["date"].between("2026-05-25", "2026-06-14")], "--months 1")
    assert result["chain"]["months"][-1]["estimate"] == approx(3100, rel=0.03)


def test_an_outlet_that_has_shut_is_not_forecast():
    table = pd.concat([flat("2026-01-01", "2026-06-30"), flat("2026-01-01", "2026-03-15", "B")])
    result = command(table, "--months 1")
    assert [outlet["name"] for outlet in result["outlets"]] == ["A"]
    assert result["chain"]["total"]["estimate"] == approx(3100, rel=0.01)


def test_a_price_rise_carries_forward():
    table = flat("2025-01-01", "2026-06-30").assign(orders=10)
    table.loc[table["date"] >= "2026-05-20", "net_sales"] = 120
    months = command(table)["chain"]["months"]
    assert [month["revenue_per_order"] for month in months] == approx([12] * 12, rel=0.01)
    assert months[0]["orders"] == approx(310, rel=0.01)


def test_a_planned_closure_and_a_repeated_event():
    table = flat("2026-01-01", "2026-06-30")
    fairs = ["2026-02-14", "2026-03-18", "2026-04-23", "2026-05-15"]
    table.loc[table["date"].isin(pd.to_datetime(fairs)), "net_sales"] = 200
    events = "".join(f"{day},,Fair\n" for day in [*fairs, "2026-07-02"])
    write("data/a/events.csv", f"date,until,name\n{events}2026-07-03,2026-07-04,closed\n")
    days = command(table)["chain"]["days"][:5]
    assert [day["estimate"] for day in days] == approx([100, 200, 0, 0, 100], rel=0.08)


def test_season_festival_growth_and_weekdays_are_recovered():
    table, truth = daily_sales(np.random.default_rng(0))
    found = forecast.forecast_sales(table, country="IT")
    assert found.growth == approx(0.1, abs=0.045)
    assert found.season["effect"].to_numpy() == approx(
        0.2 * np.cos((np.arange(12) + 0.5) * np.pi / 6), abs=0.04
    )
    assert found.weekdays["share"].to_numpy() == approx(WEEK / WEEK.sum(), abs=0.005)
    days = found.chain_days.set_index("day")["estimate"]
    assert days["2027-03-28"] == approx(truth["2027-03-28"], rel=0.1)  # Easter, which has moved
    assert days["2027-04-04"] == approx(truth["2027-04-04"], rel=0.1)
    assert found.chain_months["estimate"].to_numpy() == approx(truth.resample("MS").sum(), rel=0.06)


def test_a_young_outlet_borrows_the_chains_season():
    table, truth = daily_sales(np.random.default_rng(1))
    young = table[(table["outlet"] != "Shop 0") | (table["date"] >= "2026-11-20")]
    sites = pd.DataFrame({"outlet": ["Shop 0"], "opened": ["2020-01-01"]})
    months = forecast.forecast_sales({"sales": young, "sites": sites}, outlets="shop 0").months[
        "estimate"
    ]
    whole = truth.resample("MS").sum().to_numpy()
    assert months[6] / months[0] == approx(whole[6] / whole[0], rel=0.1)


def test_nothing_after_a_cut_reaches_its_forecast():
    table, _ = daily_sales(np.random.default_rng(2), outlets=3)
    later = table.assign(
        net_sales=table["net_sales"] * np.where(table["date"] > "2026-03-31", 5, 1)
    )
    alone = forecast.forecast_sales(table[table["date"] <= "2026-03-31"])
    pd.testing.assert_frame_equal(
        forecast.forecast_sales(later, until="2026-03-31").months, alone.months
    )
    # A replay that saw the future would not miss a rise to five times by four fifths.
    jumped = table.assign(
        net_sales=table["net_sales"] * np.where(table["date"] > "2026-11-30", 5, 1)
    )
    missed = (
        forecast.forecast_sales(own).track_record["months"]["forecast"] for own in (table, jumped)
    )
    assert next(missed) < 0.08 < 0.25 < next(missed)


@pytest.mark.parametrize("period", ["W-SUN", "M"])
def test_weeks_and_months_agree_with_days(period):
    table, _ = daily_sales(np.random.default_rng(3))
    table = table[table["date"].between("2024-01-01", "2026-05-31")]  # whole weeks and months
    summed = table.groupby([table["date"].dt.to_period(period).dt.start_time, "outlet"])[
        "net_sales"
    ].sum()
    by_day, coarse = (forecast.forecast_sales(own) for own in (table, summed.reset_index()))
    assert coarse.days is None
    for one, other in ((by_day, coarse), (coarse, by_day)):
        assert (
            one.chain_months["estimate"]
            .between(other.chain_months["low"], other.chain_months["high"])
            .all()
        )


def test_a_months_range_is_not_the_sum_of_its_days():
    found = forecast.forecast_sales(daily_sales(np.random.default_rng(4))[0])
    month, days = found.months.iloc[0], found.days.iloc[:31]
    assert month["estimate"] == approx(days["estimate"].sum())
    assert days["low"].sum() < month["low"] < month["high"] < days["high"].sum()


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ("--country Itlay", "Italy"),
        ("--outlet Fortt", '"Fort"'),
        ("--months 99", "1 to 36"),
        ("--until 2024-01-05", "at least"),
        ("--since 5/1", "2026-03-14"),
    ],
)
def test_bad_requests(options, part):
    assert part in refused(f"sales kochi {options}")


def test_two_totals_for_one_day_are_refused_and_a_stray_date_is_set_aside():
    table = flat("2026-01-01", "2026-03-31")
    result = command(pd.concat([table, flat("2062-01-15", "2062-01-15")]))
    assert "2062-01-15" in " ".join(result["notes"])
    assert result["chain"]["months"][0]["month"] == "2026-04"
    write(
        "data/a/sales.csv",
        pd.concat([table, flat("2026-01-15", "2026-01-15", sales=70)]).to_csv(index=False),
    )
    assert "row 92" in refused("sales a")


def test_portions_and_hours_from_a_log():
    days = pd.date_range("2026-03-01", "2026-04-30")
    rows = [
        f"{n}{hour},{day:%Y-%m-%d} {hour}:30,{line}"
        for n, day in enumerate(days)
        for hour, line in ((12, "Pie,3,30"), (19, "Tea,1,2"))
    ]
    write("data/a.csv", "\n".join(["order_id,date,item,quantity,amount", *rows]))
    found = forecast.forecast_sales("a")
    assert found.portions.to_numpy() == approx(np.array([[3] * 14, [1] * 14]), rel=0.02)
    assert found.hours.query("orders > 0")["hour"].tolist() == [12, 19]
    assert "twelve months from 1 May 2026" in run("sales a").stdout


def next_year(first, last, factor, by_month):
    """The forecast ÷ what the next 365 days bring, where a day takes 100 × factor(day)."""
    table = flat(first, last)
    table["net_sales"] *= factor(pd.DatetimeIndex(table["date"]))
    if by_month:
        months = table["date"].dt.strftime("%Y-%m").rename("month")
        table = table.groupby(months)["net_sales"].sum().reset_index()
    truth = 100 * factor(pd.date_range(last, periods=366)[1:]).sum()
    return forecast.forecast_sales(table).next_year.estimate / truth


@pytest.mark.parametrize("by_month", [False, True])
@pytest.mark.parametrize(
    ("first", "last", "months", "times"),
    [
        ("2026-01-01", "2026-12-31", [12], 1.6),
        ("2026-01-01", "2026-12-31", [11, 12], 1.5),
        ("2025-12-01", "2026-12-31", [12], 1.6),
        ("2025-11-01", "2026-12-31", [12], 1.3),
        ("2025-07-01", "2026-08-31", [6, 7, 8], 2),
        ("2025-08-01", "2026-08-31", [8], 0.4),
    ],
)
def test_records_that_end_in_a_season_do_not_stay_at_its_level(
    first, last, months, times, by_month
):
    def factor(days):
        return np.where(days.month.isin(months), times, 1)

    assert next_year(first, last, factor, by_month) == approx(1, abs=0.05)


def test_a_step_on_new_years_day_is_neither_season_nor_growth():
    def factor(days):
        return np.where(days.year > 2024, 1.15, 1)

    assert next_year("2024-01-01", "2025-12-31", factor, False) == approx(1, abs=0.03)


def test_a_first_year_that_ends_in_a_peak_has_a_range_that_holds_a_season_too():
    table = flat("2025-09-01", "2026-08-31")
    table.loc[table["date"] >= "2026-06-01", "net_sales"] = 150
    year = forecast.forecast_sales(table).next_year
    assert year.low < 273 * 100 + 92 * 150 < 365 * 150 < year.high


def test_one_winter_without_sales_is_named():
    table = flat("2025-09-01", "2026-08-31")
    table = table[~table["date"].dt.month.isin([12, 1, 2])]
    assert "no sales from 2025-12-01 to 2026-02-28" in " ".join(command(table)["notes"])
