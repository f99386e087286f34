"""Results with a value for each cell."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import _jobs
from .places import Place
from .result import Result
from .route import Route
from .terrain import Gridded


class Reach(Result, Gridded):
    """The least cost to every cell, by raw paths. `save` writes a `.tif` or a `.png`."""

    unit: str
    """Of its costs: "m", "s" or "J", by what the vehicle minimises."""
    area_m2: float

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.unit = self.details["unit"]
        self.area_m2 = self.details["area_m2"]

    @cached_property
    def costs(self) -> NDArray[np.float32]:
        """A cost for each cell of the DEM, with NaN where it was not reached."""
        return _jobs.raster(self._native(), "costs")

    def cost_at(self, place: Place) -> float | None:
        """The cost for a place, which need not be a cell's centre, or None if it was not reached."""
        cost: float | None = self._ask_at("value_at", place)
        return cost

    def path(self, place: Place) -> Route | None:
        """The raw path for a place, in the direction of travel. `Planner.smooth` can finish it."""
        answer = self._ask_at("path", place)
        if answer is None:
            return None
        path, geometry = answer
        return Route(path, self.crs, lambda: geometry)

    def __repr__(self) -> str:
        return f"<Reach of {self.area_m2 / 1e6:.2f} km²>"

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "costs": self.costs, "_frame": self._frame}
