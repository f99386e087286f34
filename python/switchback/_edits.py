"""Edits of a planner's world, as data."""

from __future__ import annotations

import operator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Arguments
from ._arrays import copy_array
from .errors import ArgumentError


@dataclass(frozen=True)
class Cells:
    """A copy of new values for a window of a layer, whose first row and column are its `corner`."""

    layer: str
    corner: tuple[int, int]
    shape: tuple[int, ...]
    cells: bytes = field(repr=False)

    @classmethod
    def of(cls, layer: str, values: ArrayLike, row: int, column: int) -> Cells:
        for name, index in (("row", row), ("column", column)):
            if operator.index(index) < 0:
                raise ArgumentError(f"`{name}`: is {index}; count from 0 at the top left", name)
        array = copy_array(np.asanyarray(values), "values")
        return cls(layer, (row, column), array.shape, array.cells)


@dataclass(frozen=True)
class Added:
    """Zones under a name. Their `arguments` stand in for the planner's own zones."""

    added: str
    arguments: Arguments


@dataclass(frozen=True)
class Removed:
    removed: str


Edit: TypeAlias = Cells | Added | Removed
