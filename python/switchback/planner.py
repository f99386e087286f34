"""The planner, and the shortcut for a single plan."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Arguments, Value, absolute, convert, named_sites
from ._documents import features_in_degrees, features_of, geojson, is_shapes, route_json
from ._edits import Added, Cells, Edit, Removed
from ._jobs import Done, Job, Setup
from ._settings import OF_MISSIONS, OF_PLANNER, OF_TERRAIN, describe, of_task
from .analyses import Corridor, Matrix, Reach
from .errors import ArgumentError, SwitchbackError
from .options import (
    CheckOptions,
    File,
    LiftOptions,
    MissionOptions,
    Places,
    PlannerOptions,
    PlanOptions,
    Quantity,
    Sensor,
    Shapes,
    Sites,
    SurveyOptions,
    TripOptions,
    Vehicle,
)
from .places import Place
from .plans import Mission, Plan, Report, Sorties
from .route import Route
from .terrain import Source, Terrain

if TYPE_CHECKING:
    from affine import Affine
    from typing_extensions import Unpack

Path: TypeAlias = Route | Plan | Shapes | ArrayLike
"""A route of any planner, a file, lines in longitude and latitude, or rows of x, y and perhaps altitude."""

# Edits take turns, so that none is lost when threads share a planner.
_EDITING = threading.Lock()


class Change:
    """What an edit of a planner touched."""

    def __init__(self, native: _native.Change) -> None:
        self._native = native

    def breaks(self, route: Route | Plan | Mission) -> bool:
        """Whether a route that kept the planner's limits before the edit broke one after it.

        A route that is far from the edit costs next to nothing to ask about.
        """
        return self._native.breaks((route if isinstance(route, Route) else route.route).points.tolist())


class Planner:
    """Plans for one vehicle over one terrain.

        planner = Planner("dem/san_gabriel.tif", "tank", max_climb=25, avoid=lakes)
        plan = planner.plan((34.25, -118.15), (34.35, -118.05))

    Keep it between queries, since it remembers the edges that it has checked. Threads may share it, and it can be
    pickled: files by their absolute paths, and arrays and shapes whole. `prepare` searches the whole terrain first,
    which makes each plan on land quicker. The vehicle and `classes` may be dictionaries, as
    `{"base": "tank", "max_climb": 25}` and `{10: 0.5, 80: 0}`. The arguments are:

    """

    __doc__ = (__doc__ or "").rstrip(" ") + describe(OF_PLANNER)
    terrain: Terrain

    def __init__(
        self, terrain: Terrain | Source, vehicle: Vehicle, *, prepare: bool = False, **options: Unpack[PlannerOptions]
    ) -> None:
        self._set_up(terrain, {"vehicle": vehicle, **options}, prepare, is_reused=True)

    def _set_up(self, terrain: Terrain | Source, options: Mapping[str, Any], prepare: bool, is_reused: bool) -> None:
        self.terrain = terrain if isinstance(terrain, Terrain) else Terrain(terrain)
        self._is_local = self.terrain._is_local()
        self._vehicle = options["vehicle"]
        arguments = convert(options, OF_PLANNER, self._is_local) + ((("prepare", "yes"),) if prepare else ())
        self._setup = Setup(arguments, self.terrain._setup, is_kept=is_reused)
        self._setup.runner()

    def plan(self, start: Place | Shapes, goal: Places | Shapes, **options: Unpack[TripOptions]) -> Plan:
        """Plans a route. With a list of goals it ends at the cheapest, and with lines or areas anywhere on them.

        `via` is places to pass in order, or in the cheapest order with `any_order=True`. Headings are degrees clockwise
        from north, for a vehicle with a turn radius.
        The start may be lines or areas too. `alternatives` is how many other routes to look for.
        `max_waypoints` gives up cost for fewer points. With `explain=False`, `NoRouteError` is raised at once, with no
        proof and no trial of looser limits.
        """
        return Plan(self._trip(start, goal, options).run())

    def plan_mission(self, start: Place, goal: Places | Shapes, **options: Unpack[MissionOptions]) -> Mission:
        """Plans from take-off to landing, within the limits as an autopilot flies them.

        With no `autopilot` it suits both ArduPilot and PX4. `altitude` is what the file's altitudes are measured from,
        which is home unless given. `params` is a file of the aircraft's parameters, `return_altitude` the metres above
        home that it is set to return at, and `rally` other places to return to. With `safe_return=True` the route suits
        the return, and no parameter is changed for it. The other options are those of `plan`.
        """
        done = self._missions(start, goal, options)
        if "sorties" in done.facts.details:
            count = len(done.facts.details["sorties"])
            raise ArgumentError(f"`via`: the sites take {count} sorties. Give them to plan_sorties()", "via")
        return Mission(done)

    def plan_sorties(self, home: Place, **options: Unpack[MissionOptions]) -> Sorties:
        """Plans a round of the sites in `via`, as several missions if it is too much for the battery or the autopilot.

        The sites are visited in the cheapest order. With `any_order=False` they keep their own, and are shared between
        sorties only if they are a file or a GeoDataFrame. The other options are those of `plan_mission`.
        """
        return Sorties(self._missions(home, home, {"any_order": True, **options}))

    def survey(self, shape: Shapes, home: Place, *, sensor: Sensor, **options: Unpack[SurveyOptions]) -> Sorties:
        """Plans the flights that photograph polygons, or corridors of a `width` along lines.

        `gsd` is the ground that a pixel takes in, as "3cm", and `height` is the other way to give the scale. `overlap`
        is the percentages along a line and between lines, which are 75 and 70 unless given. `angle` is the lines'
        direction, which is otherwise that of least flight time. The other options are those of `plan_mission`.
        """
        return Sorties(self._run("survey", {"shape": shape, "start": home, "sensor": sensor, **options}))

    def batch(
        self, trips: Iterable[tuple[Place, Places]], *, threads: int | None = None, **options: Unpack[TripOptions]
    ) -> list[Plan | SwitchbackError]:
        """Plans each pair of start and goal, on one thread a core unless told otherwise.

        The results are in order. A trip that fails gives its error, which is not raised, and is explained only with
        `explain=True`. The threads divide `max_memory`, and a trip that needs more than its share runs again alone.
        """
        options.setdefault("explain", False)
        batch = _native.Request("batch", convert({"threads": threads}, ["threads"]))
        results: dict[int, Plan | SwitchbackError] = {}
        sound: list[tuple[int, Job, _native.Request]] = []
        for index, (start, goal) in enumerate(trips):
            try:
                job = self._trip(start, goal, options)
                sound.append((index, job, job.request()))
            except SwitchbackError as error:
                results[index] = error
        outcomes = self._setup.runner().run_all([request for _, _, request in sound], batch)
        for (index, job, _), outcome in zip(sound, outcomes, strict=True):
            try:
                results[index] = Plan(job.conclude(*outcome))
            except SwitchbackError as error:
                results[index] = error
        return [results[index] for index in range(len(results))]

    def check(self, route: Path | Mission, **options: Unpack[CheckOptions]) -> Report:
        """Measures a route, a track or a mission, and lists each breach of the limits.

        `line` picks one of a file's lines, from 1. `autopilot` and `home` replace what a mission's file says, and
        `rally` adds to it. `params` is a file of the aircraft's parameters. `return_altitude` is in metres above home.
        """
        return Report(self._run("check", options, self._route_arguments(route, "route", options)))

    def smooth(self, route: Path, *, line: int | None = None, max_waypoints: int | None = None) -> Plan:
        """Shortens and simplifies a path. Raises `BreachError` if it breaks limits that this cannot mend."""
        options = {"line": line, "max_waypoints": max_waypoints}
        return Plan(self._run("smooth", options, (("route", self._readable(route, "route")),)))

    def lift(self, mission: Path | Mission, **options: Unpack[LiftOptions]) -> Mission:
        """Changes only a mission's heights, so that it keeps the limits. Raises `BreachError` if none do.

        With another `autopilot` than its own it is converted, and a plain line is made a mission. The other options are
        those of `check`.
        """
        return Mission(self._run("lift", options, self._route_arguments(mission, "mission", options)))

    def fit_profile(self, route: Path, *, line: int | None = None) -> Plan:
        """Gives a road's line the profile of least earthwork. Raises `BreachError` if none keeps the limits."""
        return Plan(self._run("lift", {"line": line}, (("route", self._readable(route, "route")),)))

    def reach(
        self,
        start: Sites | None = None,
        *,
        goal: Sites | None = None,
        max_cost: Quantity = None,
        count: File | None = None,
        costs: str | None = None,
    ) -> Reach:
        """The cost from the cheapest start to everywhere, or from everywhere to the cheapest goal, on the ground.

        `max_cost` is metres, seconds or joules, by what the vehicle minimises, or as "5km", "90min" or "3kWh".
        `count` is a raster of people, or of any amount. `Reach.count` then has its totals by nearest site and by the
        bands of cost that end at `costs`, such as "30min,1h".
        """
        if (start is None) == (goal is None):
            raise ArgumentError("`start`: give either that or a `goal`", "start")
        sites = {"start": named_sites("start", start), "goal": named_sites("goal", goal)}
        return Reach(self._run("reach", {**sites, "max_cost": max_cost, "count": count, "costs": costs}))

    def corridor(self, start: Place, goal: Place, *, within: Quantity = None) -> Corridor:
        """The ground on routes that cost at most `within` percent more than the best, which is 5 unless given."""
        return Corridor(self._run("corridor", {"start": start, "goal": goal, "within": within}))

    def matrix(self, start: Sites, goal: Sites | None = None, *, max_cost: Quantity = None) -> Matrix:
        """The cost from each start to each goal. With no `goal` it is between the starts.

        `max_cost` is metres, seconds or joules, as for `reach`.
        """
        sites = {"start": named_sites("start", start), "goal": named_sites("goal", goal)}
        return Matrix(self._run("matrix", {**sites, "max_cost": max_cost}))

    def set_heights(self, values: ArrayLike, *, row: int, column: int) -> Change:
        """Gives a window of the ground new heights in metres, with NaN for no data. They are copied.

        `row` and `column` are those of its first cell. Only the tiles that an edit touches are built again, and from
        then on the planner answers as a new one would. Earlier results keep the world as it was, and so do other
        planners that share its terrain.
        """
        return self._edit(Cells.of("heights", values, row, column))

    def set_costs(self, values: ArrayLike, *, row: int, column: int) -> Change:
        """The same for cost factors. If the planner had none, those outside the window are 1."""
        return self._edit(Cells.of("costs", values, row, column))

    def set_mask(self, values: ArrayLike, *, row: int, column: int) -> Change:
        """The same for blocked cells. Those that are False or 0 are opened in all of the planner's masks."""
        return self._edit(Cells.of("mask", values, row, column))

    def add_zone(self, name: str, shapes: Shapes) -> Change:
        """Keeps out of more shapes, which are given as for `avoid`, until `remove_zone` is given their name."""
        return self._edit(Added(name, convert({"avoid": shapes}, ["avoid"], self._is_local)))

    def remove_zone(self, name: str) -> Change:
        """Removes every zone that has this name, whether it was added or came from a file."""
        return self._edit(Removed(name))

    def _edit(self, edit: Edit) -> Change:
        with _EDITING:
            setup, change = self._setup.edited(edit)
            if isinstance(edit, Cells) and edit.layer == "heights":
                terrain = copy.copy(self.terrain)
                terrain._setup, _ = terrain._setup.edited(edit)
                self.terrain = terrain
            self._setup = setup
        return Change(change)

    def __repr__(self) -> str:
        return f"<Planner for {self._vehicle} on {self.terrain!r}>"

    def _trip(self, start: Place | Shapes, goal: Places | Shapes, options: Mapping[str, Any]) -> Job:
        for name in OF_MISSIONS:
            if name in options:
                raise TypeError(f"unexpected keyword argument {name!r}. Give it to plan_mission() or Plan.save()")
        return self._job("plan", _trip_options(start, goal, options))

    def _missions(self, start: Place, goal: Places | Shapes, options: Mapping[str, Any]) -> Done:
        return self._run("plan", _trip_options(start, goal, options), (("mission", "yes"),))

    def _job(self, task: str, options: Mapping[str, Any], others: Arguments = ()) -> Job:
        return Job(self._setup, task, convert(options, of_task(task), self._is_local, task) + others)

    def _run(self, task: str, options: Mapping[str, Any], others: Arguments = ()) -> Done:
        return self._job(task, options, others).run()

    def _route_arguments(self, route: Any, argument: str, options: Mapping[str, Any]) -> Arguments:
        """A mission brings its parameters with it, as its file does."""
        if not isinstance(route, Mission):
            return (("route", self._readable(route, argument)),)
        own, *beside = route._documents(argument)
        arguments: list[tuple[str, Value]] = [("route", own)]
        if options.get("params") is None:
            arguments += [("params", it) for it in beside]
        if options.get("return_altitude") is None and route.autopilot == "litchi" and route.returns:
            arguments.append(("return-altitude", str(route.returns["altitude_m"])))
        return tuple(arguments)

    def _readable(self, route: Any, argument: str) -> Value:
        """Any kind of route as a file."""
        if isinstance(route, str | os.PathLike):
            return absolute(route)
        if isinstance(route, Mission):
            return route._documents(argument)[0]
        if isinstance(route, Plan):
            route = route.route
        if isinstance(route, Route) and self.terrain._has_grid() and route.crs == self.terrain.crs:
            return route_json(route.points, argument)
        if not is_shapes(route):
            return route_json(route, argument)
        if not self._is_local:
            return geojson(features_in_degrees(route, argument), argument)
        features = features_of(route)
        if len(features) != 1 or features[0]["geometry"]["type"] != "LineString":
            raise ArgumentError(f"`{argument}`: on a DEM with no CRS, give a single LineString", argument)
        return route_json(features[0]["geometry"]["coordinates"], argument)


def _trip_options(start: Place | Shapes, goal: Places | Shapes, options: Mapping[str, Any]) -> dict[str, Any]:
    return {"start": start, "goal": goal, **options, "via": named_sites("via", options.get("via"))}


def plan(
    terrain: Terrain | Source,
    start: Place | Shapes,
    goal: Places | Shapes,
    *,
    vehicle: Vehicle,
    transform: Affine | None = None,
    **options: Unpack[PlanOptions],
) -> Plan:
    """Plans one route. The options are those of `Terrain`, `Planner` and `Planner.plan`.

    For more than one, keep a `Planner`.
    """
    given: dict[str, Any] = dict(options)
    # An unknown name is refused before any work is done.
    convert(dict.fromkeys(given), [*OF_TERRAIN, *OF_PLANNER, *of_task("plan")])
    of_terrain = {name: given.pop(name) for name in OF_TERRAIN if name in given}
    of_planner = {name: given.pop(name) for name in OF_PLANNER if name in given}
    if not isinstance(terrain, Terrain):
        terrain = Terrain(terrain, transform=transform, **of_terrain)
    elif of_terrain or transform is not None:
        raise TypeError(f"unexpected keyword argument {next(iter(of_terrain), 'transform')!r}. Give it to Terrain()")
    planner = Planner.__new__(Planner)
    planner._set_up(terrain, {"vehicle": vehicle, **of_planner}, prepare=False, is_reused=False)
    return planner.plan(start, goal, **given)
