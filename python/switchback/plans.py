"""Plans, missions, sorties and the reports of checks."""

from __future__ import annotations

import io
import json
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import convert
from ._calls import read_breach
from ._documents import Document
from ._jobs import Done
from ._settings import OF_SAVE
from .errors import Breach
from .options import File, SaveOptions
from .result import Result
from .route import Route, data_frame
from .trajectory import Trajectory

if TYPE_CHECKING:
    import geopandas
    from typing_extensions import Unpack

_OWN_EXTENSIONS = {"dji": ".kmz", "litchi": ".csv"}


class _Routed(Result):
    """A result that is one route."""

    route: Route

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The route as a Feature, with its figures."""
        return {"type": "Feature", "geometry": self.route.__geo_interface__, "properties": dict(self.route.figures)}

    def to_geodataframe(self) -> geopandas.GeoDataFrame:
        """The same as `route.to_geodataframe()`: one row, in the DEM's CRS. It needs geopandas."""
        return self.route.to_geodataframe()

    def trajectory(self) -> Trajectory:
        """The vehicle's place, velocity, heading, pitch, roll and curvature on the route, by time or by distance."""
        native = self._native().trajectory()
        assert native is not None, "the result has a route"
        return Trajectory(native)


class Plan(_Routed):
    """A route, and the raw path that it was made from."""

    route: Route
    """It keeps every limit."""
    raw: Route
    """As the search found it, or as it was given to `smooth`."""
    alternatives: tuple[Route, ...]
    """Other routes that really differ, the cheapest first, if `alternatives` were asked for."""
    goal: int
    """Which of the goals it ends at, from 0."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.route = self._route(self.details["route"], 0)
        self.raw = self._route(self.details["raw"], 1)
        others = enumerate(self.details.get("alternatives", ()), start=2)
        self.alternatives = tuple(self._route(path, index) for index, path in others)
        self.goal = self.details["goal"]

    def save(self, path: File, **options: Unpack[SaveOptions]) -> tuple[str, ...]:
        """Writes what the command's `-o` does, whole or not at all. Returns notes for the file's user.

        For `.plan`, `.waypoints`, `.kmz` or an `autopilot`, the trip is planned again as a mission, with a take-off, a
        landing and room for how it is flown. That flight is not `route`; to see it first, use `Planner.plan_mission`.
        A path that was smoothed is made into a mission as it stands, with the fences of any mission that it came from.
        With `legs=True` a `.geojson` has a feature for each leg.
        """
        job = self._job.writing(path, convert(options, OF_SAVE))
        request = job.request()
        if job.task == "plan" and request.is_for_mission():
            # Run as a request, it can be cancelled, and a failure is explained.
            return tuple(job.run().facts.notes)
        return tuple(self._native().write(request))

    def save_curves(self, path: File) -> tuple[str, ...]:
        """Writes a road's horizontal and vertical curves as `.csv`, in the CRS and the unit of its DXF."""
        return tuple(self._native().write(self._job.writing(path, key="curves").request()))

    def save_stakes(self, path: File) -> tuple[str, ...]:
        """The same for its slope stakes."""
        return tuple(self._native().write(self._job.writing(path, key="stakes").request()))

    def profile(self) -> NDArray[Any]:
        """A structured array with the columns of the `.csv` file, such as `distance_m`, `ground_m`, `grade_percent`."""
        return np.genfromtxt(io.BytesIO(self._file_content(".csv")), delimiter=",", names=True)

    def __repr__(self) -> str:
        return f"<Plan for {self.details['vehicle']}: {len(self.route)} points, {self.route.length_m:.0f} m>"


class Mission(_Routed):
    """What an autopilot is told, and how it flies that. Read its `notes`: an aeroplane's give the launch heading.

    `save` writes the mission in a format of its autopilot, with its parameters beside it, or its flight in any other.
    """

    route: Route
    """The flight, from take-off to landing."""
    autopilot: str | None
    """None if it suits both ArduPilot and PX4."""
    items: int
    parameters: tuple[dict[str, Any], ...]
    """Those that the aircraft must be given, each with its `autopilot`, `name`, `value` and `reason`."""
    returns: dict[str, Any] | None
    """What the autopilot's return would do from each point. A land vehicle has none."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.route = self._route(self.details["route"], 0)
        self.autopilot = self.details["mission"]["autopilot"]
        self.items = self.details["mission"]["items"]
        self.parameters = tuple(self.details["mission"]["parameters"])
        self.returns = self.details.get("returns")

    def __repr__(self) -> str:
        return f"<Mission for {self.details['vehicle']}: {self.items} items, {self.route.length_m:.0f} m>"

    def _documents(self, argument: str) -> list[Document]:
        """Its own file, and then those of its parameters."""
        files = self._files(_OWN_EXTENSIONS.get((self.autopilot or "").lower(), ".plan"))
        return [Document(f"<{argument}>{os.path.splitext(name)[1]}", content) for name, content in files]


class Sorties(Result):
    """A job as one mission or more, each from home and back.

    `save` writes a mission's format once for each, as `NAME-1.plan`, and all of them in one `.html`, `.kml`,
    `.geojson`, `.json` or `.png`.
    """

    routes: tuple[Route, ...]
    """Each flight, from take-off to landing."""
    survey: dict[str, Any] | None
    """The figures of the photos, if it is a survey."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        self.routes = self._routes()
        self.survey = self.details.get("survey")

    def __repr__(self) -> str:
        return f"<Sorties: {len(self.routes)}, {sum(route.length_m for route in self.routes):.0f} m>"


class Report(Result):
    """What a check found. It is true only if all was checked and no limit is broken.

    `save` writes a `.png` or an `.html`.
    """

    breaches: tuple[Breach, ...]
    unchecked: tuple[str, ...]
    """The parts of a mission that could not be followed, in words."""
    routes: tuple[Route, ...]
    """The path that is travelled, in as many parts as it has."""
    figures: dict[str, Any]
    """Those of all its parts together."""
    returns: dict[str, Any] | None
    """For an aircraft's mission, what the autopilot's return would do from each point."""

    def __init__(self, done: Done) -> None:
        super().__init__(done)
        ground = self._ground()
        self._crs = json.loads(ground.frame())["crs"]
        self.breaches = tuple(read_breach(it, ground.lat_lon(*it["at"][:2])) for it in self.details["breaches"])
        self.unchecked = tuple(self.details["unchecked"])
        self.routes = self._routes()
        self.figures = self.details["route"]
        self.returns = self.details.get("returns")

    def to_geodataframe(self) -> geopandas.GeoDataFrame:
        """A point for each breach, in the DEM's CRS, with the fields of `Breach` as columns. It needs geopandas."""
        columns = ["limit", "allowed", "value", "leg", "where"]
        points = ({"type": "Point", "coordinates": np.array(it.at, dtype=float)} for it in self.breaches)
        rows = ({name: getattr(it, name) for name in columns} for it in self.breaches)
        return data_frame(list(zip(points, rows, strict=True)), self._crs).reindex(columns=[*columns, "geometry"])

    def __bool__(self) -> bool:
        return not self.breaches and not self.unchecked

    def __repr__(self) -> str:
        return f"<Report: {self.details['status']}, {len(self.breaches)} breaches>"
