"""How the package declares a bundle of named values."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

Kind = TypeVar("Kind")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[Kind]) -> type[Kind]:
    """A dataclass that is equal only to itself, and whose fields the type checker keeps unchanged.

    Python's own check would be compiled for each class on every run, which takes a tenth as long
    as a small forecast does.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__  # or a slow one would be made up
    if cls.__repr__ is object.__repr__:
        cls.__repr__ = _shown  # type: ignore[method-assign]
    return dataclass(cls, eq=False, repr=False)


def _shown(self: Any) -> str:
    values = (f"{own.name}={getattr(self, own.name)!r}" for own in fields(self))
    return f"{type(self).__name__}({', '.join(values)})"
