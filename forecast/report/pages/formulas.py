"""Live arithmetic between a page's cells. Every formula carries its value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any


class Term:
    value: Any

    def __add__(self, other: Any) -> "Formula":
        return formula("+", self, other)

    def __sub__(self, other: Any) -> "Formula":
        return formula("-", self, other)

    def __rsub__(self, other: Any) -> "Formula":
        return formula("-", other, self)

    def __mul__(self, other: Any) -> "Formula":
        return formula("*", self, other)

    def __truediv__(self, other: Any) -> "Formula":
        return formula("/", self, other)

    def __rtruediv__(self, other: Any) -> "Formula":
        return formula("/", other, self)

    def __lt__(self, other: Any) -> "Formula":
        return formula(">", other, self)

    def __pow__(self, other: Any) -> "Formula":
        return formula("^", self, other)

    def __gt__(self, other: Any) -> "Formula":
        return formula(">", self, other)


@dataclass(frozen=True, eq=False)
class Formula(Term):
    operation: str
    operands: tuple[Any, ...]  # terms, constants, or lists of neighbouring cells
    value: Any


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b if b else nan,
    "^": lambda a, b: a**b if a > 0 else nan,
    ">": lambda a, b: a > b,
    "sum": sum,
    "min": min,
    "max": max,
    "if": lambda test, then, otherwise: then if test else otherwise,
}


def formula(operation: str, *operands: Any) -> Formula:
    def value(operand: Any) -> Any:
        if isinstance(operand, list):
            return [value(cell) for cell in operand]
        return (operand.value or 0) if isinstance(operand, Term) else operand

    values = [value(operand) for operand in operands]
    if operation != "if" and any(isinstance(v, str) for v in values):  # in a branch not taken
        return Formula(operation, operands, nan)
    return Formula(operation, operands, OPERATIONS[operation](*values))


def total(cells: Sequence[Term]) -> Formula:
    return formula("sum", list(cells))


def when(test: Term, then: Any, otherwise: Any) -> Formula:
    return formula("if", test, then, otherwise)
