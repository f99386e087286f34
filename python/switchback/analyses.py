"""Reach, corridors and tables of costs."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from ._arguments import absolute, one_place, place_texts
from ._documents import is_shapes
from ._jobs import Done
from .errors import ArgumentError, SwitchbackError
from .options import File, Places
from .places import XY, Cell, Place, is_coordinates
from .result import Result
from .route import Route, data_frame
from .terrain import Gridded

if TYPE_CHECKING:
    import geopandas
    import xarray

Costs: TypeAlias = Iterable[float | str] | float | str | None


class Region:
    """Some ground, as polygons. It is plain data."""

    polygons: list[list[NDArray[np.float64]]]
    """Each is its outline and then its holes, as N x 2 arrays in the DEM's coordinates."""
    area_m2: float
    name: str
    """An isochrone's cost in words, or a catchment's site."""
    cost: float | None
    """An isochrone's, in the `unit` of its reach."""
    crs: str | None
    """That of `polygons`."""

    def __init__(self, facts: dict[str, Any], name: str, crs: str | None) -> None:
        self.polygons = [[np.array(ring) for ring in rings] for rings in facts["polygons"]]
        self.area_m2 = facts["area_m2"]
        self.name = name
        self.crs = crs
        self.cost = facts.get("cost")
        self._coordinates = facts["degrees"] or facts["polygons"]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A Feature in longitude and latitude or, with no known CRS, in the DEM's coordinates."""
        return {"type": "Feature", "geometry": _multipolygon(self._coordinates), "properties": self._row()}

    def to_geodataframe(self) -> geopandas.GeoDataFrame:
        """One row with its name, its cost and its area in square metres, in the DEM's CRS. It needs geopandas."""
        return data_frame([(_multipolygon(self.polygons), self._row())], self.crs)

    def _row(self) -> dict[str, Any]:
        return {"name": self.name, "cost": self.cost, "area_m2": self.area_m2}

    def __repr__(self) -> str:
        return f"<Region {self.name!r} of {self.area_m2 / 1e6:.2f} km²>"


class NextStep(NamedTuple):
    """A straight leg that keeps the vehicle's limits."""

    to: XY
    heading_deg: float
    """Clockwise from north. Give it to the next call."""
    cost_left: float
    """From its end to the goal."""
    is_last: bool


class Reach(Result, Gridded):
    """The least cost between some sites and every cell, by raw paths.

    `save` writes the costs as `.tif`, isochrones at round steps as `.geojson`, or a map as `.png`.
    """

    unit: str
    """Of its costs: "m", "s" or "J", by what the vehicle minimises. With cost factors they have none, and it is ""."""
    area_m2: float
    sites: list[str]
    """The names of the starts, or of the goals."""
    count: dict[str, Any] | None
    """What was counted: `total`, `levels`, `by_band`, `by_site` and `unreached`."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.unit = self.details["unit"]
        self.area_m2 = self.details["area_m2"]
        self.sites = self.details["sites"]
        self.count = self.details.get("count")

    @cached_property
    def costs(self) -> NDArray[np.float32]:
        """A cost in `unit` for each cell of the DEM, with NaN where it was not reached."""
        return self._in_rows(self._native().raster())

    @cached_property
    def nearest(self) -> NDArray[np.int32]:
        """For each cell the index of its cheapest site, from 0, with -1 where it was not reached."""
        return self._in_rows(self._native().nearest(), "<i4")

    def to_xarray(self) -> xarray.DataArray:
        """The `costs` in `unit`, with the coordinates and the CRS that rioxarray reads. It needs xarray."""
        return self._labelled(self.costs, self.details["objective"], self.unit)

    @overload
    def cost_at(self, place: Sequence[float] | XY | Cell | str) -> float | None: ...
    @overload
    def cost_at(self, place: Places) -> Any: ...
    def cost_at(self, place: Places) -> Any:
        """The cost in `unit` for a place, which need not be a cell's centre, or None if it was not reached.

        For a list of places, an N x 2 array of latitudes and longitudes, or a GeoSeries of points, it is an array of
        costs with NaN for those that were not reached.
        """
        costs = self._native().costs_at(place_texts(place, self.crs is None))
        is_one = isinstance(place, str | XY | Cell) or is_coordinates(place)
        is_point = len(costs) == 1 and is_shapes(place) and not hasattr(place, "to_crs")
        return costs[0] if is_one or is_point else np.array(costs, dtype=np.float64)

    def next_step(self, place: Place, heading_deg: float) -> NextStep | None:
        """The next leg towards the goal for a traveller that faces a heading, or None if it cannot get there.

        Move along it as far as you like, and ask again. The reach must have been given a `goal`.
        """
        step = self._native().next_step(one_place(place, self.crs is None), heading_deg)
        return None if step is None else NextStep(XY(*step[0]), step[1], step[2], step[3])

    def path(self, place: Place) -> Route | None:
        """The raw path for a place, in the direction of travel. `Planner.smooth` can finish it."""
        answer = json.loads(self._native().path(one_place(place, self.crs is None)))
        if answer is None:
            return None
        path, geometry = answer
        return Route(path, self.crs, lambda: geometry)

    def isochrones(self, costs: Costs = None) -> list[Region]:
        """All the ground within each cost, in `unit` or as "30min". The default is up to ten round steps, rising."""
        texts = _texts(costs)
        regions = json.loads(self._native().isochrones(texts)) if texts or costs is None else []
        return [Region(facts, facts["name"], self.crs) for facts in regions]

    def catchments(self) -> list[Region]:
        """For each site, the ground for which it is the cheapest."""
        regions = json.loads(self._native().regions())
        return [Region(facts, site, self.crs) for facts, site in zip(regions, self.sites, strict=True)]

    def save_isochrones(self, path: File, costs: Costs = None) -> None:
        """Writes `isochrones(costs)` as `.geojson`, the largest first."""
        texts = _texts(costs)
        if not texts and costs is not None:
            raise ArgumentError("`costs`: is empty. Give some, or None for round steps", "costs")
        self._job.request().refuse_to_write(absolute(path))
        self._native().save_isochrones(absolute(path), texts)

    def save_nearest(self, path: File) -> None:
        """Writes `nearest` as `.tif`, or `catchments` as `.geojson`. In both files the sites are numbered from 1."""
        self._native().write(self._job.writing(path, key="nearest").request())

    def __repr__(self) -> str:
        return f"<Reach of {self.area_m2 / 1e6:.2f} km²>"

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "costs": self.costs, "_frame": self._frame}


class Corridor(Result, Gridded):
    """All the ground on routes that are nearly as good as the best. `save` writes `.tif`, `.geojson` or `.png`."""

    best: Route
    """The cheapest raw path."""
    unit: str
    """Of the cost of `best`, as a reach's."""
    area_m2: float

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.best = self._route(self.details["raw"], 0)
        self.unit = self.details["unit"]
        self.area_m2 = self.details["area_m2"]

    @cached_property
    def excess_percent(self) -> NDArray[np.float32]:
        """For each cell, how many percent dearer than the best the cheapest route through it is, with NaN outside."""
        return self._in_rows(self._native().raster())

    def to_xarray(self) -> xarray.DataArray:
        """The `excess_percent`, with the coordinates and the CRS that rioxarray reads. It needs xarray."""
        return self._labelled(self.excess_percent, "excess", "%")

    @cached_property
    def region(self) -> Region:
        """The corridor as polygons."""
        [facts] = json.loads(self._native().regions())
        return Region(facts, f"within {self.details['within_percent']:g}%", self.crs)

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
    """In `unit`, with a row for each start and a column for each goal, and NaN where there is no route."""
    starts: list[str]
    goals: list[str]
    unit: str
    """As a reach's."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.costs = np.array(self.details["costs"], dtype=np.float64)
        self.starts = self.details["from"]
        self.goals = self.details["to"]
        self.unit = self.details["unit"]

    def save(self, path: File) -> tuple[str, ...]:
        """Writes the table as `.csv`, whole or not at all."""
        return super().save(path)

    def picture(self) -> NoReturn:
        """A table has none."""
        raise SwitchbackError("a matrix has no picture. Print it, or plot its `costs`")

    def _repr_png_(self) -> None:
        return None

    def __repr__(self) -> str:
        return f"<Matrix of {len(self.starts)} starts and {len(self.goals)} goals>"


def _multipolygon(polygons: list[Any]) -> dict[str, Any] | None:
    return {"type": "MultiPolygon", "coordinates": polygons} if polygons else None


def _texts(costs: Costs) -> list[str]:
    if costs is None:
        return []
    if isinstance(costs, str) or not isinstance(costs, Iterable):
        return [str(costs)]
    return [str(cost) for cost in costs]
