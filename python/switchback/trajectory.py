"""Where a vehicle is on its route, by time or by distance."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .errors import ArgumentError

_PLACE = ("time_s", "distance_m", "x", "y", "altitude_m")
_VELOCITY = ("speed_m_s", "east_m_s", "north_m_s", "up_m_s")
_ATTITUDE = ("heading_deg", "pitch_deg", "roll_deg", "curvature_per_m")
MOTION = np.dtype([(name, np.float64) for name in _PLACE + _VELOCITY + _ATTITUDE])


class Trajectory:
    """A route with its times, within the vehicle's `acceleration`, `lateral_acceleration` and `turn_rate`.

    A motion has the fields `time_s`, `distance_m`, `x`, `y`, `altitude_m`, `speed_m_s`, `east_m_s`, `north_m_s`,
    `up_m_s`, `heading_deg`, `pitch_deg`, `roll_deg` and `curvature_per_m`. Roll and curvature are positive to the
    right.
    """

    duration_s: float
    length_m: float
    """In three dimensions, as are distances along it."""

    def __init__(self, native: _native.Trajectory) -> None:
        self._native = native
        self.duration_s = native.duration_s()
        self.length_m = native.length_m()

    def at_time(self, time_s: ArrayLike) -> NDArray[Any]:
        """A structured array of motions, in the shape of `time_s`. A time out of range gives its nearer end."""
        return _motions(self._native.at_times, time_s, "time_s")

    def at_distance(self, distance_m: ArrayLike) -> NDArray[Any]:
        """The same by the metres from the start."""
        return _motions(self._native.at_distances, distance_m, "distance_m")

    def __repr__(self) -> str:
        return f"<Trajectory of {self.length_m:.0f} m in {self.duration_s:.1f} s>"


def _motions(find: Callable[[list[float]], list[list[float]]], where: ArrayLike, argument: str) -> NDArray[Any]:
    values = np.asarray(where, dtype=np.float64)
    if np.isnan(values).any():
        raise ArgumentError(f"`{argument}`: holds NaN; give numbers", argument)
    return np.array([tuple(row) for row in find(values.ravel().tolist())], dtype=MOTION).reshape(values.shape)
