"""Route planning for land and air vehicles over real elevation data.

    import switchback

    plan = switchback.plan("dem/st_helens.tif", (46.2005, -122.242), (46.2005, -122.135), vehicle="helicopter")
    print(plan.route.length_m, plan.route.points)
    plan.save("flight.geojson")

A `Planner` does all that the command does. Work releases the GIL, and Ctrl-C stops it.
"""

from . import _native
from ._calls import watch
from .analyses import Corridor, Matrix, NextStep, Reach, Region
from .errors import (
    AmbiguousError,
    ArgumentError,
    Breach,
    BreachError,
    FileError,
    NoRouteError,
    StoppedError,
    SwitchbackError,
    SwitchbackWarning,
)
from .places import XY, Cell
from .planner import Change, Planner, plan
from .plans import Mission, Plan, Report, Sorties
from .route import Route
from .terrain import Terrain, fetch
from .trajectory import Trajectory

__version__ = _native.VERSION
__all__ = [
    "XY",
    "AmbiguousError",
    "ArgumentError",
    "Breach",
    "BreachError",
    "Cell",
    "Change",
    "Corridor",
    "FileError",
    "Matrix",
    "Mission",
    "NextStep",
    "NoRouteError",
    "Plan",
    "Planner",
    "Reach",
    "Region",
    "Report",
    "Route",
    "Sorties",
    "StoppedError",
    "SwitchbackError",
    "SwitchbackWarning",
    "Terrain",
    "Trajectory",
    "fetch",
    "plan",
    "watch",
]
