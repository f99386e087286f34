"""Reach, corridors and tables of costs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _jobs
from .errors import SwitchbackError
from .places import Place
from .result import Result
from .route import Route
from .terrain import Gridded

Costs: TypeAlias = Iterable[float | str] | float | str | None


class Region:
    """Some ground, as polygons. It is plain data."""

    polygons: list[list[NDArray[np.float64]]]
    """Each is its outline and then its holes, as N x 2 arrays in the DEM's coordinates."""
    area_m2: float
    name: str
    """An isochrone's cost in words, or a catchment's site."""
    cost: float | None
    """An isochrone's."""

    def __init__(self, facts: dict[str, Any], name: str) -> None:
        self.polygons = [[np.array(ring) for ring in rings] for rings in facts["polygons"]]
        self.area_m2 = facts["area_m2"]
        self.name = name
        self.cost = facts.get("cost")
        self._coordinates = facts["degrees"] or facts["polygons"]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A Feature in longitude and latitude or, with no known CRS, in the DEM's coordinates."""
        geometry = {"type": "MultiPolygon", "coordinates": self._coordinates} if self._coordinates else None
        properties = {"name": self.name, "cost": self.cost, "area_m2": self.area_m2}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    def __repr__(self) -> str:
        return f"<Region {self.name!r} of {self.area_m2 / 1e6:.2f} km²>"


class Reach(Result, Gridded):
    """The least cost between some sites and every cell, by raw paths.

    `save` writes the costs as `.tif`, isochrones at round steps as `.geojson`, or a map as `.png`.
    """

    unit: str
    """Of its costs: "m", "s" or "J", by what the vehicle minimises."""
    area_m2: float
    sites: list[str]
    """The names of the starts, or of the goals."""

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.unit = self.details["unit"]
        self.area_m2 = self.details["area_m2"]
        self.sites = self.details["sites"]

    @cached_property
    def costs(self) -> NDArray[np.float32]:
        """A cost for each cell of the DEM, with NaN where it was not reached."""
        return _jobs.raster(self._native(), "costs")

    @cached_property
    def nearest(self) -> NDArray[np.int32]:
        """For each cell the index of its cheapest site, from 0, with -1 where it was not reached."""
        return _jobs.raster(self._native(), "nearest").astype(np.int32)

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

    def isochrones(self, costs: Costs = None) -> list[Region]:
        """All the ground within each cost, such as 1800 or "30min". The default is up to ten round steps, rising."""
        return [Region(facts, facts["name"]) for facts in _jobs.ask(self._native(), {"isochrones": _texts(costs)})]

    def catchments(self) -> list[Region]:
        """For each site, the ground for which it is the cheapest."""
        return list(map(Region, _jobs.ask(self._native(), "regions"), self.sites))

    def save_isochrones(self, path: str | os.PathLike[str], costs: Costs = None) -> None:
        """Writes `isochrones(costs)` as `.geojson`, the largest first."""
        output = _jobs.output_path(path, self._job.all_arguments())
        _jobs.ask(self._native(), {"save_isochrones": [output, _texts(costs)]})

    def save_nearest(self, path: str | os.PathLike[str]) -> None:
        """Writes `nearest` as `.tif`, or `catchments` as `.geojson`. In both files the sites are numbered from 1."""
        _jobs.ask(self._native(), {"save_nearest": _jobs.output_path(path, self._job.all_arguments())})

    def __repr__(self) -> str:
        return f"<Reach of {self.area_m2 / 1e6:.2f} km²>"

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "costs": self.costs, "_frame": self._frame}


class Corridor(Result, Gridded):
    """All the ground on routes that are nearly as good as the best. `save` writes `.tif`, `.geojson` or `.png`."""

    best: Route
    """The cheapest raw path."""
    unit: str
    area_m2: float

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.best = self._route(self.details["raw"], 0, self.details["crs"])
        self.unit = self.details["unit"]
        self.area_m2 = self.details["area_m2"]

    @cached_property
    def excess_percent(self) -> NDArray[np.float32]:
        """For each cell, how much dearer than the best the cheapest route through it is, with NaN outside."""
        return _jobs.raster(self._native(), "excess_percent")

    @cached_property
    def region(self) -> Region:
        """The corridor as polygons."""
        [facts] = _jobs.ask(self._native(), "regions")
        return Region(facts, f"within {self.details['within_percent']:g}%")

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        return self.region.__geo_interface__

    def __repr__(self) -> str:
        return f"<Corridor of {self.area_m2 / 1e6:.2f} km²>"

    def __getstate__(self) -> dict[str, Any]:
        kept = {"excess_percent": self.excess_percent, "region": self.region, "_frame": self._frame}
        return {**super().__getstate__(), **kept}


class Matrix(Result):
    """The cost of the raw path from each start to each goal."""

    costs: NDArray[np.float64]
    """A row for each start and a column for each goal, with NaN where there is no route."""
    starts: list[str]
    goals: list[str]
    unit: str

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.costs = np.array(self.details["costs"], dtype=np.float64)
        self.starts = self.details["from"]
        self.goals = self.details["to"]
        self.unit = self.details["unit"]

    def save(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Writes the table as `.csv`, whole or not at all."""
        return super().save(path)

    def picture(self) -> NoReturn:
        """A table has none."""
        raise SwitchbackError("a matrix has no picture. Print it, or plot its `costs`")

    def _repr_png_(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"<Matrix of {len(self.starts)} starts and {len(self.goals)} goals>"


def _texts(costs: Costs) -> list[str] | None:
    if costs is None:
        return None
    if isinstance(costs, str) or not isinstance(costs, Iterable):
        return [str(costs)]
    return [str(cost) for cost in costs]
