"""What is raised and what is warned of."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Breach:
    """A place where a route breaks a limit."""

    limit: str
    """A vehicle's limit by the name of its argument, or another fault such as `avoid`, `no_data` or `fence`."""
    allowed: float | None
    """In the limit's own unit, as `value` is: degrees for a slope, and metres for a height or a length."""
    value: float | None
    at: tuple[float, float, float]
    """x and y in the DEM's coordinates, and altitude in metres."""
    leg: int
    """From 0. In a mission it is the item being flown to."""
    where: str | None = None
    """The leg or the item in words, as its file numbers it."""
    lat_lon: tuple[float, float] | None = None
    """Given by `check`, on a DEM with a known CRS."""


class SwitchbackWarning(UserWarning):
    """Something looked doubtful, such as a value that may mean no data."""


class SwitchbackError(Exception):
    """The base of every error that is raised here. All of them can be pickled."""


class ArgumentError(SwitchbackError, ValueError):
    """A place, a limit or another argument is wrong."""

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument


class FileError(SwitchbackError, OSError):
    """A file cannot be read or written, or what it holds is damaged or unsupported."""

    path: str | None = None


class AmbiguousError(ArgumentError):
    """A raster can be read in more than one way, and `argument` must say which."""


class StoppedError(SwitchbackError):
    """The search reached `max_expansions`, `max_time` or `max_memory` before it had an answer."""


class BreachError(SwitchbackError):
    """A path or a mission breaks limits in ways that `smooth` or `lift` cannot mend."""

    breaches: tuple[Breach, ...] = ()


class NoRouteError(SwitchbackError):
    """No route was found."""

    cause: str
    """Why, as one of "blocked", "sight", "walled_in", "dead_end", "too_steep", "too_high", "cut_off", "exhausted",
    "gave_up", "too_many_waypoints", "battery", "wind" and "mission". `details["cause_at"]` names any place at fault."""
    proved: bool = False
    """Whether none can exist."""
    gave_up: bool = False
    """Whether the search reached its limit of effort before it had tried every way, so that a route may well exist."""
    nearest: tuple[float, float, float] | None = None
    """The point reached that is nearest to the goal, in the DEM's coordinates and metres."""
    works_with: dict[str, Any]
    """Arguments with which a route was found, such as `{"max_slope": 27.0}`. Empty if none were, or none were tried."""
    details: dict[str, Any]
    """All that the command's `--json` gives."""
    _save_picture: Callable[[str | os.PathLike[str]], object] | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Draws the ground that is joined to each end, the partial path and the reason, as a `.png`."""
        if self._save_picture is None:
            raise SwitchbackError("there is no picture of a failure that was not explained, or that was pickled")
        self._save_picture(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**self.__dict__, "_save_picture": None}
