"""The ways to give a place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError


@runtime_checkable
class HasGeoInterface(Protocol):
    """A shapely geometry, a GeoDataFrame, a `Route` and the like."""

    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class XY:
    """A place in the DEM's own coordinates. An aircraft's `height` is metres above the ground, or as "1500msl"."""

    x: float
    y: float
    height: float | str | None = None


@dataclass(frozen=True)
class Cell:
    """A cell's centre, counted from 0 at the top left. numpy's index is `[row, column]`. `height` is as `XY`'s."""

    column: float
    row: float
    height: float | str | None = None


Place: TypeAlias = Sequence[float | str] | NDArray[Any] | XY | Cell | str | HasGeoInterface
"""`(lat, lon)` in degrees of WGS84, or `(lat, lon, height)` with metres above the ground; an `XY` or a `Cell`; text as
the command takes it; or a shapely `Point`, whose x is the longitude and whose z is not used."""


def is_coordinates(value: object) -> bool:
    """Whether it is `(lat, lon)` or `(lat, lon, height)`, and not a list of places."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, tuple | list) or len(value) not in (2, 3):
        return False
    return isinstance(value[0], Real) and isinstance(value[1], Real)


def place_text(place: Any, argument: str, is_local: bool = False) -> str:
    """A place as the library reads it. `is_local` says that the DEM has no CRS."""
    if isinstance(place, str):
        return place
    if isinstance(place, XY):
        return _text("xy:", place.x, place.y, place.height)
    if isinstance(place, Cell):
        return _text("cell:", place.column, place.row, place.height)
    if is_coordinates(place):
        # A latitude of up to 180 is more likely a longitude, which the library can tell from the DEM.
        if is_local or abs(place[0]) > 180 or abs(place[1]) > 360:
            why = "the DEM has no CRS" if is_local else "these numbers look projected"
            problem = f"({place[0]}, {place[1]}) is read as latitude and longitude, but {why}"
            raise ArgumentError(f"`{argument}`: {problem}. For the DEM's own coordinates give XY(x, y)", argument)
        return _text("", *place)
    forms = "(lat, lon), (lat, lon, height), XY(x, y), Cell(column, row) or a shapely Point"
    raise ArgumentError(f"`{argument}`: {place!r:.80} is not a place; give {forms}", argument)


def _text(prefix: str, first: float, second: float, height: float | str | None = None) -> str:
    location = f"{prefix}{float(first)!r},{float(second)!r}"
    return location if height is None else f"{location}@{height}"
