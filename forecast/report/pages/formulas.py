"""Live arithmetic between a page's cells. Every formula carries its value."""

from collections.abc import Callable
from math import nan
from typing import Any

from forecast.frozen import frozen


def _operator(sign: str, is_reflected: bool = False) -> Callable[["Term", Any], Any]:
    return lambda own, other: (
        formula(sign, other, own) if is_reflected else formula(sign, own, other)
    )


class Term:
    value: Any
    __array_ufunc__ = None  # so that numpy's numbers leave the arithmetic to it

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __gt__, __lt__, __pow__ = _operator(">"), _operator("<"), _operator("^")


@frozen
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
    "<": lambda a, b: a < b,
    "sum": sum,
    "max": max,
    "if": lambda test, then, otherwise: then if test else otherwise,
}


def formula(operation: str, *operands: Any) -> Any:
    """Adding 0 or multiplying by 1 is left out, so that a reader can follow what is left."""
    first, last = (
        own if isinstance(own, int | float) else None for own in (operands[0], operands[-1])
    )
    if (operation, last) in (("+", 0), ("-", 0), ("*", 1), ("/", 1)):
        return operands[0]
    if (operation, first) in (("+", 0), ("*", 1)):
        return operands[1]
    if (operation == "*" and 0 in (first, last)) or (operation, last) == ("^", 0):
        return int(operation == "^")

    def value(operand: Any) -> Any:
        if isinstance(operand, list):
            return [value(cell) for cell in operand]
        return (operand.value or 0) if isinstance(operand, Term) else operand

    values = [value(operand) for operand in operands]
    if operation != "if" and any(isinstance(v, str) for v in values):  # in a branch not taken
        return Formula(operation, operands, nan)
    return Formula(operation, operands, OPERATIONS[operation](*values))
