"""The settings that a plan may hold."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

from forecast.frozen import frozen
from forecast.records.basics import InputError, Setting

DAYPARTS = {"breakfast": 4, "lunch": 11, "afternoon": 15, "dinner": 18, "late": 22}  # from, o'clock

# Published estimates for eating out are -0.4 to -0.8. One outlet's may lie further out.
USUAL_ELASTICITY = Setting(-0.6, -1.2, -0.2)
Plan = Mapping[str, Setting]


@frozen
class Rule:
    label: str
    meaning: str
    default: float | None = None
    least: float = 0
    most: float = inf
    percent: bool = False
    kind: str = "number"  # or date, or text
    exact: bool = False  # it takes no range
    money: bool = False


SETTINGS = {
    "items_per_order": Rule(
        "Items per order",
        "Items on an average bill. Blank: it follows the mix.",
        None,
        0.01,
        10_000,
    ),
    "orders_per_day": Rule(
        "Orders per day",
        "For one outlet, once it has settled. Blank: like your outlets.",
        None,
        0,
        1e7,
    ),
    "opening_date": Rule(
        "Opening date",
        "The first day of trading. Blank: the month after the source's sales end.",
        kind="date",
    ),
    "months": Rule(
        "Months", "How many to show. Blank: 36, or the loan's term.", 36, 1, 120, exact=True
    ),
    "country": Rule("Country", "For its holidays and festivals, as in India or GB.", kind="text"),
    "growth": Rule(
        "Growth", "Of sales, from each year to the next. Blank: none.", 0, -0.9, 5, True
    ),
    "cost_growth": Rule(
        "Cost growth", "Of fixed costs, from each year to the next. Blank: none.", 0, -0.9, 5, True
    ),
    "outlets": Rule("Outlets", "How many will open. Blank: 1.", 1, 1, 1e6),
    "days_per_month": Rule(
        "Days per month", "Trading days in a month. Blank: as in the source.", None, 1, 31
    ),
    "ramp_up_months": Rule(
        "Ramp-up months", "Months until full volume. Blank: like your own openings.", 0, 0, 60
    ),
    "ramp_up_start": Rule(
        "First month's volume", "Month 1's share of full volume. Blank: 50%.", 0.5, 0, 5, True
    ),
    "fixed_costs": Rule(
        "Fixed costs", "Rent, wages and the like, for one outlet and one month.", money=True
    ),
    "opening_cost": Rule("Opening cost", "Spent once, for each outlet.", money=True),
    "deposit": Rule(
        "Deposit", "Paid to the landlord on opening, and returned at the end.", 0, money=True
    ),
    "loan": Rule("Loan", "Borrowed on opening, for each outlet. Blank: none.", 0, money=True),
    "interest_rate": Rule("Interest rate", "On the loan, for a year, as in 12%.", 0, 0, 2, True),
    "loan_months": Rule(
        "Loan's term", "Months until the loan is repaid. Blank: 60.", 60, 1, 360, exact=True
    ),
    "grace_months": Rule(
        "Grace months", "First months, that pay interest alone. Blank: 0.", 0, 0, 360, exact=True
    ),
    "tax_rate": Rule("Tax rate", "On each year's profit, as in 25%. Blank: none.", 0, 0, 1, True),
    "depreciation_years": Rule(
        "Depreciation years", "Over which the opening cost is written off. Blank: 5.", 5, 1 / 12, 50
    ),
    "cannibalisation": Rule(
        "Taken from your other outlets",
        "The share of its sales that your other outlets lose. Blank: none.",
        0,
        0,
        1,
        True,
    ),
    "currency": Rule("Currency", "As in INR or £, if no file shows one.", kind="text"),
    "food_cost": Rule(
        "Food cost",
        "A percentage of the source's prices, for items with no cost on the menu.",
        None,
        0,
        1,
        True,
    ),
    "commission": Rule(
        "Commission",
        "A percentage of net sales, on channels with no rate of their own.",
        0,
        0,
        1,
        True,
    ),
    "elasticity": Rule(
        "Price elasticity",
        "-0.5: a 10% price rise loses about 5% of orders. Blank: -0.6, for price_change.",
        0,
        -10,
        10,
    ),
    "allowance": Rule(
        "Allowance", "How far a place may differ, as in 15%. Blank: worked out.", None, 0, 1, True
    ),
    "price_change": Rule(
        "Change to all prices", "10% raises every price, on top of the menu.", 0, -0.95, 10, True
    ),
    "exchange_rate": Rule(
        "Exchange rate",
        "This city's money for one of the source's. Blank: the same currency.",
        1,
        1e-9,
        1e9,
        exact=True,
    ),
    "sales_tax": Rule(
        "Sales tax",
        "The tax that this menu's prices include. Blank: as in the source.",
        None,
        0,
        1,
        True,
    ),
    **{
        f"{part}_from": Rule(
            f"Start of {part}", f"The hour at which {part} starts. Blank: {hour}.", hour, 0, 24
        )
        for part, hour in DAYPARTS.items()
    },
}


def rule(name: str) -> Rule:
    """commission_delivery follows the rule for commission, and cost_rent that for fixed costs."""
    if name.startswith("cost_") and name not in SETTINGS:
        return replace(SETTINGS["fixed_costs"], label=name[5:].replace("_", " ").capitalize())
    return SETTINGS["commission" if name.startswith("commission_") else name]


def checked(name: str, setting: Setting) -> Setting:
    limits = rule(name)
    if setting.low < setting.high and (limits.exact or name == "sales_tax"):
        raise InputError(f"{setting.where}: {name} takes no range. Try other values as scenarios.")
    if not setting.low <= setting.value <= setting.high and setting.value == setting.value:
        raise InputError(f"{setting.where}: {name} needs low ≤ value ≤ high. Correct one of them.")
    if name in ("outlets", "months", "loan_months", "grace_months") and setting.value % 1:
        raise InputError(f"{setting.where}: {name} must be a whole number.")
    if not limits.least <= setting.low <= setting.high <= min(limits.most, 1e15):
        span = f"between {limits.least:g} and {limits.most:,.0f}"
        if limits.most == inf:
            span = "0 or more"
        elif limits.percent:
            span = f"between {limits.least:.0%} and {limits.most:.0%}"
        raise InputError(f"{setting.where}: {name} must be {span}.")
    return setting


def setting(plan: Plan, name: str) -> Setting | None:
    """The plan's setting, else its default, if it has one."""
    default = rule(name).default
    return plan.get(name) or (None if default is None else Setting.certain(default))


def value_of(plan: Plan, name: str) -> float:
    given = setting(plan, name)
    return given.value if given else 0.0


def is_cost(name: str) -> bool:
    return name == "fixed_costs" or (name.startswith("cost_") and name != "cost_growth")


def is_share(name: str, given: Setting) -> bool:
    """A cost written as a percentage is that share of revenue."""
    return rule(name).percent or (is_cost(name) and name != "fixed_costs" and 0 < given.high < 1)


def loan_term(plan: Plan) -> int:
    """In months, as far as can be shown; 0 with no loan."""
    if "loan" not in plan or not plan["loan"].high:
        return 0
    return int(min(value_of(plan, "loan_months"), SETTINGS["months"].most))


def months_shown(plan: Plan) -> int:
    if "months" in plan:
        return int(plan["months"].value)
    return max(int(value_of(plan, "months")), loan_term(plan))


def refuse_unclear_loan(plan: Plan) -> None:
    if not loan_term(plan):
        return
    if "interest_rate" not in plan:
        raise InputError(
            f"{plan['loan'].where}: the loan has no interest_rate. Add that setting, as in 12% "
            "for a year; or 0% if it bears none."
        )
    if (grace := value_of(plan, "grace_months")) > (term := value_of(plan, "loan_months")):
        raise InputError(
            f"{plan['grace_months'].where}: grace_months is {grace:g}, but loan_months is only "
            f"{term:g}. The term includes the months of grace, so correct one of them."
        )
