"""A recipe is plain data. A known till, a saved answer and inference all make one."""

from dataclasses import dataclass
from typing import Literal

Part = Literal["sales", "discount", "refund", "tax", "fee"]

Form = Literal["sum", "unit", "rate"]  # as it stands, × the quantity, or × the sales


@dataclass(frozen=True)
class Term:
    """One column's part in net sales."""

    header: str
    part: Part = "sales"
    sign: int = 1  # -1 if it comes off
    of_order: bool = False  # it counts once for each order, and not on each of its lines
    form: Form = "sum"
    negative: bool = False  # the file writes it with a minus sign
    taxed: bool = False  # a refund that gave back the tax too, or a fee that bore tax

    @property
    def words(self) -> str:
        name = f'"{self.header}"'
        forms = {"sum": name, "unit": f"quantity × {name}", "rate": f"{name} as a rate"}
        return forms[self.form] + (" (once an order)" if self.of_order else "")


@dataclass(frozen=True)
class Recipe:
    terms: tuple[Term, ...]  # net sales is their sum, and the first is always sales
    listed: Term | None = None  # sales before discounts, where the terms start after them
    taken_off: tuple[Term, ...] = ()  # the discounts and refunds that the terms start after
    taxes: tuple[Term, ...] = ()  # all the tax charged, whether it is inside the terms or not
    confirmed: bool = False  # another column agrees with it
    assumed: str = ""  # what nothing could confirm

    @property
    def words(self) -> str:
        signed = (f"{'+' if term.sign > 0 else '−'} {term.words}" for term in self.terms)
        return " ".join(signed).removeprefix("+ ")

    def answers(self, deductions: list[str]) -> list[tuple[str, str]]:
        """The (role, header) pairs that give this recipe. `deductions` could all come off."""
        start, roles = self.terms[0], dict[str, list[str]]()
        plain = all(term.part not in ("discount", "refund") for term in self.terms)
        for term in self.terms:
            roles.setdefault(_role(term, plain), []).append(term.header)
        if not plain or start.form == "unit" or start.of_order:
            used = {term.header for term in self.terms}
            roles["ignore"] = [header for header in deductions if header not in used]
        return [(role, "|".join(headers)) for role, headers in roles.items() if headers]


def _role(term: Term, plain: bool) -> str:
    """`plain` says that no discount or refund comes off."""
    if term.part == "sales":
        if term.form == "unit":
            return "unit_price"
        return "order_subtotal" if term.of_order else "amount" if plain else "gross"
    if term.part in ("tax", "fee"):
        return "included"
    if term.part == "refund":
        return "refund"
    if term.sign > 0:
        return "credit"
    if term.form != "sum":
        return "discount_rate" if term.form == "rate" else "unit_discount"
    return "order_discount" if term.of_order else "discount"
