"""The keyword arguments, for editors and type checkers.

Each is a flag of the command, with `_` for `-`. None is the same as leaving it out. A quantity is a number in metres,
degrees, seconds and so on, or text with a unit, as "400ft", "10%" or "60km/h". The text "none" lifts a preset's limit.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from .places import HasGeoInterface, Place

Quantity: TypeAlias = float | str | None
File: TypeAlias = str | os.PathLike[str]
Raster: TypeAlias = File | ArrayLike
"""A numpy array lies on the DEM's own cells. A file or a rioxarray array may be on any grid."""
Shapes: TypeAlias = File | HasGeoInterface | Mapping[str, Any]
"""Shapes with no CRS of their own are longitudes and latitudes, or the DEM's coordinates if it has no CRS."""
Places: TypeAlias = Place | Sequence[Place]
Sites: TypeAlias = Places | Shapes
"""Places, a GeoDataFrame of points, or a file of them. The last two keep their names."""
Vehicle: TypeAlias = File | Mapping[str, Any]
"""A preset, a file, or what a file would hold, as `{"base": "tank", "max_climb": 25}`."""
Sensor: TypeAlias = File | Mapping[str, Any]
"""A camera's preset, its file, or what the file would hold."""
Autopilot: TypeAlias = Literal["ardupilot", "px4", "dji", "litchi"]


class DownloadOptions(TypedDict, total=False):
    """How "auto" or a URL is downloaded. `help(Terrain)` describes each."""

    surround: Quantity
    offline: bool
    source: str | None
    cache: File | None
    cache_size: int | str | None
    timeout: float | None


class TerrainOptions(DownloadOptions, total=False):
    """How a DEM is read. `help(Terrain)` describes each."""

    around: Sites | None
    crs: Any
    cell_size: Quantity
    z_unit: Literal["m", "ft", "us-ft"] | None
    heights: Literal["sea", "ellipsoid"] | None
    z_range: tuple[float, float] | None
    encoding: Literal["terrarium", "terrain-rgb"] | None
    nodata: float | str | None
    void_height: Quantity
    imagery: File | None


class PlannerOptions(TypedDict, total=False):
    """The vehicle's limits, the ground's layers, the day's conditions and the search. See `help(Planner)`."""

    max_climb: Quantity
    max_descent: Quantity
    max_side_slope: Quantity
    max_slope: Quantity
    max_cut_fill: Quantity
    clearance: Quantity
    max_agl: Quantity
    ceiling: Quantity
    margin: Quantity
    turn_radius: Quantity
    min_leg: Quantity
    max_curve_grade: Quantity
    vertical_radius: Quantity
    max_end_grade: Quantity
    footprint: Quantity
    max_step: Quantity
    tolerance: Quantity
    safe_pivots: bool | None
    minimize: Literal["distance", "time", "energy", "earthwork"] | None
    speed: Quantity
    max_airspeed: Quantity
    mass: Quantity
    power: Quantity
    hover_power: Quantity
    rolling_resistance: Quantity
    climb_rate: Quantity
    descent_rate: Quantity
    acceleration: Quantity
    lateral_acceleration: Quantity
    turn_rate: Quantity
    road_width: Quantity
    cut_slope: Quantity
    fill_slope: Quantity
    length_price: Quantity
    battery: Quantity
    reserve: Quantity

    avoid: Shapes | Raster | Sequence[Shapes | Raster] | None
    keep_within: Shapes | Sequence[Shapes] | None
    vertical_buffer: Quantity
    qnh: float | tuple[float, float] | str | None
    roads: Shapes | Sequence[Shapes] | None
    road_speed: Quantity
    road_speed_from: str | None
    road_kinds: File | None
    ride: bool | None
    land_cover: Raster | None
    classes: File | Mapping[int, float] | None
    cost: Raster | None
    resolution: Quantity

    wind: tuple[float, float | str] | str | None
    temperature: Quantity
    water_level: Quantity
    stay_visible: Places | None
    stay_hidden: Places | None

    moves: Literal[4, 8, 16, 32, 48] | None
    snap: Quantity
    smooth: bool
    weight: float | None
    max_expansions: int | None
    max_time: float | None
    max_memory: int | str | None


class AircraftOptions(TypedDict, total=False):
    """What flies a mission, and how it is set."""

    autopilot: Autopilot | None
    params: File | Sequence[File] | None
    return_altitude: Quantity
    rally: Places | None


class CheckOptions(AircraftOptions, total=False):
    """What the file of a route or a mission leaves open."""

    line: int | None
    home: Place | None


class LiftOptions(CheckOptions, total=False):
    """The same, and the model that a DJI file is to name."""

    aircraft: str | None


class AutopilotOptions(AircraftOptions, total=False):
    """What a mission's file leaves open."""

    safe_return: bool
    aircraft: str | None
    altitude: Literal["sea", "home", "terrain"] | None
    max_waypoints: int | None


class SaveOptions(AutopilotOptions, total=False):
    """What any file leaves open."""

    legs: bool


class TripOptions(TypedDict, total=False):
    """The rest of a trip."""

    via: Sites | None
    any_order: bool
    start_heading: float | None
    goal_heading: float | None
    max_waypoints: int | None
    alternatives: int | None
    explain: bool


class MissionOptions(TripOptions, AutopilotOptions, total=False):
    """A trip, and what flies it."""


class SurveyOptions(AircraftOptions, total=False):
    """The photos of a survey, and what flies it. It needs either `gsd` or `height`."""

    gsd: Quantity
    height: Quantity
    overlap: tuple[float, float] | str | None
    width: Quantity
    angle: float | None
    crosshatch: bool
    start_heading: float | None
    goal_heading: float | None
    safe_return: bool
    aircraft: str | None
    altitude: Literal["sea", "home", "terrain"] | None
    max_waypoints: int | None


class PlanOptions(TerrainOptions, PlannerOptions, TripOptions, total=False):
    """All that `switchback.plan` takes."""
