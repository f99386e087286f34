"""A path and its figures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import geopandas


def data_frame(features: list[tuple[dict[str, Any] | None, dict[str, Any]]], crs: str | None) -> geopandas.GeoDataFrame:
    """From pairs of a GeoJSON geometry and its row."""
    import geopandas
    from shapely.geometry import shape

    shapes = [shape(geometry) if geometry else None for geometry, _ in features]
    return geopandas.GeoDataFrame([row for _, row in features], geometry=shapes, crs=crs)


class Route:
    """A path over a terrain. It is plain data, so its pickle is small whatever the terrain is."""

    points: NDArray[np.float64]
    """N x 3: x and y in the DEM's coordinates, and altitude in metres. Legs are straight in the DEM's grid."""
    crs: str | None
    """That of `points`, as pyproj takes it."""
    length_m: float
    """In three dimensions. Each figure's name ends with its unit."""
    cost: float
    """What was minimised: metres, seconds, joules or cubic metres. With cost factors it has no unit."""
    time_s: float
    energy_j: float
    ascent_m: float
    climb_deg: float
    descent_deg: float
    side_slope_deg: float | None
    pivot_tilt_deg: float | None
    least_clearance_m: float | None
    greatest_clearance_m: float | None
    on_road_m: float | None = None
    """With `roads`."""
    cut_m3: float | None = None
    """For a road to be built, as are the next three."""
    fill_m3: float | None = None
    wall_m: float | None = None
    hairpins: int | None = None
    figures: dict[str, Any]
    """The figures above and all others that the command's JSON has for a path, ready to be a row of a table."""

    def __init__(self, path: dict[str, Any], crs: str | None, geometry: Callable[[], dict[str, Any] | None]) -> None:
        self.figures = {name: value for name, value in path.items() if name != "points"}
        self.__dict__.update(self.figures)
        self.points = np.array(path["points"], dtype=np.float64)
        self.crs = crs
        self._geometry: dict[str, Any] | Callable[[], dict[str, Any] | None] = geometry

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A LineString of longitude, latitude and altitude, as in the `.geojson` file.

        Long legs have points added, so that it keeps to the route. With no known CRS it is in the DEM's coordinates.
        """
        if callable(self._geometry):
            self._geometry = self._geometry() or self._line()
        return self._geometry

    def to_geodataframe(self) -> geopandas.GeoDataFrame:
        """One row with its figures and its line, in the DEM's CRS and with altitudes in metres. It needs geopandas."""
        return data_frame([(self._line(), self.figures)], self.crs)

    def _line(self) -> dict[str, Any]:
        return {"type": "LineString", "coordinates": self.points.tolist()}

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"<Route of {len(self)} points, {self.length_m:.0f} m>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_geometry": self.__geo_interface__}
