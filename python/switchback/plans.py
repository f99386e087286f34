"""Plans, missions and the reports of checks."""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _jobs
from ._arguments import Given, convert, only_those_of
from ._calls import read_breach
from ._documents import Document
from ._flags import FLAGS
from .errors import Breach
from .options import SaveOptions
from .result import Result
from .route import Route

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MISSION_EXTENSIONS = (".plan", ".waypoints", ".kmz")
_OWN_EXTENSIONS = {"dji": ".kmz", "litchi": ".csv"}


class Plan(Result):
    """A route, and the raw path that it was made from."""

    route: Route
    """It keeps every limit."""
    raw: Route
    """As the search found it, or as it was given to `smooth`."""
    goal: int
    """Which of the goals it ends at, from 0."""

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.route = self._route(self.details["route"], 0, self.details["crs"])
        self.raw = self._route(self.details["raw"], 1, self.details["crs"])
        self.goal = self.details["goal"]

    def save(self, path: str | os.PathLike[str], **options: Unpack[SaveOptions]) -> tuple[str, ...]:
        """Writes what the command's `-o` does, whole or not at all. Returns notes for the file's user.

        For `.plan`, `.waypoints`, `.kmz` or an `autopilot`, the trip is planned again as a mission, with a take-off, a
        landing and room for how it is flown. That flight is not `route`; to see it first, use `Planner.plan_mission`.
        With `legs=True` a `.geojson` has a feature for each leg.
        """
        flags = convert(options, FLAGS["save"])
        replaced = {given.flag for given in flags}
        arguments = tuple(given for given in self._job.arguments if given.flag not in replaced) + flags
        inputs = self._job.all_arguments()
        is_mission = Path(path).suffix.lower() in _MISSION_EXTENSIONS or "autopilot" in replaced
        if self._job.command == "plan" and is_mission:
            output = Given("output", _jobs.output_path(path, inputs))
            return replace(self._job, arguments=(*arguments, output)).run()[0].notes
        return _jobs.save(self._native(), path, inputs, only_those_of("save", arguments))

    def profile(self) -> NDArray[Any]:
        """A structured array with the columns of the `.csv` file, such as `distance_m`, `ground_m`, `grade_percent`."""
        return np.genfromtxt(io.BytesIO(self._file_content(".csv")), delimiter=",", names=True)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The route as a Feature, with its figures."""
        return _feature(self.route)

    def __repr__(self) -> str:
        return f"<Plan for {self.details['vehicle']}: {len(self.route)} points, {self.route.length_m:.0f} m>"


class Mission(Result):
    """What an autopilot is told, and how it flies that. Read its `notes`: an aeroplane's give the launch heading.

    `save` writes the mission in a format of its autopilot, or its flight in any other.
    """

    route: Route
    """The flight, from take-off to landing."""
    autopilot: str | None
    """None if it suits both ArduPilot and PX4."""
    items: int

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        self.route = self._route(self.details["route"], 0, self.details["crs"])
        self.autopilot = self.details["mission"]["autopilot"]
        self.items = self.details["mission"]["items"]

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The flight as a Feature, with its figures."""
        return _feature(self.route)

    def __repr__(self) -> str:
        return f"<Mission for {self.details['vehicle']}: {self.items} items, {self.route.length_m:.0f} m>"

    def _document(self, argument: str) -> Document:
        extension = _OWN_EXTENSIONS.get((self.autopilot or "").lower(), ".plan")
        return Document(argument, extension, self._file_content(extension))


class Report(Result):
    """What a check found. It is true only if all was checked and no limit is broken. `save` writes a `.png`."""

    breaches: tuple[Breach, ...]
    unchecked: tuple[str, ...]
    """The parts of a mission that could not be followed, in words."""
    routes: tuple[Route, ...]
    """The path that is travelled, in as many parts as it has."""
    figures: dict[str, Any]
    """Those of all its parts together."""

    def __init__(self, job: _jobs.Job) -> None:
        super().__init__(job)
        product = self._native()
        entries = self.details["breaches"]
        places = _jobs.ask(product, {"lat_lon": [entry["at"][:2] for entry in entries]})
        crs = _jobs.ask(product, "frame")["crs"]
        self.breaches = tuple(map(read_breach, entries, places))
        self.unchecked = tuple(self.details["unchecked"])
        self.routes = tuple(self._route(path, index, crs) for index, path in enumerate(_jobs.ask(product, "routes")))
        self.figures = self.details["route"]

    def __bool__(self) -> bool:
        return not self.breaches and not self.unchecked

    def __repr__(self) -> str:
        return f"<Report: {self.details['status']}, {len(self.breaches)} breaches>"


def _feature(route: Route) -> dict[str, Any]:
    return {"type": "Feature", "geometry": route.__geo_interface__, "properties": dict(route.figures)}
