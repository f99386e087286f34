"""The ground."""

from __future__ import annotations

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Value, absolute, convert, one_place
from ._arrays import CELL_TYPE, Array, copy_array, is_array, to_xarray
from ._calls import Facts
from ._jobs import Setup
from ._settings import OF_FETCH, OF_TERRAIN, describe
from .errors import ArgumentError
from .options import DownloadOptions, File, Sites, TerrainOptions
from .places import Place

if TYPE_CHECKING:
    import xarray
    from affine import Affine
    from typing_extensions import Unpack

Source: TypeAlias = str | os.PathLike[str] | ArrayLike


class Gridded:
    """Something with a value for each cell of a DEM."""

    def _ground(self) -> _native.Terrain:
        raise NotImplementedError

    @cached_property
    def _frame(self) -> dict[str, Any]:
        return dict(json.loads(self._ground().frame()))

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        rows, columns = self._frame["shape"]
        return rows, columns

    @property
    def transform(self) -> Affine:
        """From column and row to the DEM's coordinates, as in rasterio."""
        # Imported late, so that QGIS, which has numpy, needs nothing else.
        from affine import Affine

        return Affine.from_gdal(*self._frame["transform"])

    @property
    def crs(self) -> str | None:
        """As pyproj and rasterio take it: "EPSG:26710" where there is a code, or else WKT."""
        crs: str | None = self._frame["crs"]
        return crs

    @property
    def cell_m(self) -> tuple[float, float]:
        """A cell's width and height on the ground, in metres."""
        width_m, height_m = self._frame["cell_m"]
        return width_m, height_m

    def _in_rows(self, cells: bytearray, kind: Any = CELL_TYPE) -> NDArray[Any]:
        return np.frombuffer(cells, kind).reshape(self.shape)

    def _labelled(self, values: NDArray[Any], name: str, unit: str) -> xarray.DataArray:
        return to_xarray(values, self.transform, self.crs, name, unit)


class Terrain(Gridded):
    """A DEM. A file's heights are read as they are needed; an array is copied.

        Terrain("dem/st_helens.tif")
        Terrain(heights, transform=dataset.transform, crs=dataset.crs)
        Terrain(heights, cell_size=10)
        Terrain(rioxarray.open_rasterio("dem/st_helens.tif"))
        Terrain("auto")

    "auto" downloads the Copernicus DEM round the places of each query, and a URL is read in the same way. Nothing else
    uses the network. NaN and masked cells have no data. With no CRS, coordinates are metres. The options are:

    """

    __doc__ = (__doc__ or "").rstrip(" ") + describe(OF_TERRAIN)
    notes: tuple[str, ...] = ()
    """What `fetch` says of its source."""

    def __init__(self, dem: Source, /, *, transform: Affine | None = None, **options: Unpack[TerrainOptions]) -> None:
        self._dem = _dem(dem, transform)
        if isinstance(self._dem, Array) and self._dem.transform is None and options.get("cell_size") is None:
            raise ArgumentError("`transform`: an array needs one, or a `cell_size` in metres", "transform")
        self._setup = Setup((("dem", self._dem), *convert(options, OF_TERRAIN)))
        self._setup.runner()

    def read(self) -> NDArray[np.float32]:
        """Every height in metres, with NaN for no data."""
        return self._in_rows(self._ground().heights())

    def to_xarray(self) -> xarray.DataArray:
        """The heights in metres, with the coordinates and the CRS that rioxarray reads. It needs xarray."""
        return self._labelled(self.read(), "height", "m")

    def height_at(self, place: Place) -> float | None:
        """The height of the ground in metres, or None where there is no data."""
        return self._ground().height_at(one_place(place, self.crs is None))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the heights in metres as a GeoTIFF, whole or not at all."""
        self._setup.request().refuse_to_write(absolute(path))
        self._ground().save(absolute(path))

    def __repr__(self) -> str:
        name = "an array" if isinstance(self._dem, Array) else self._dem
        if not self._has_grid():
            return f"<Terrain {name}>"
        return f"<Terrain of {name}: {self.shape[1]} x {self.shape[0]} cells, {self._frame['crs_name'] or 'no CRS'}>"

    def _has_grid(self) -> bool:
        return self._setup.runner().terrain() is not None

    def _is_local(self) -> bool:
        return self._has_grid() and self.crs is None

    def _ground(self) -> _native.Terrain:
        terrain = self._setup.runner().terrain()
        if terrain is None:
            problem = '"auto" has no grid of its own, since each query takes the ground round its places. Use fetch()'
            raise ArgumentError(f"`terrain`: {problem}", "terrain")
        return terrain


def fetch(around: Sites, path: File, **options: Unpack[DownloadOptions]) -> Terrain:
    """Saves the Copernicus DEM round some places, or round a route's file, as a GeoTIFF, and opens that.

    The area reaches `surround` metres beyond them; with 0, two places are its corners. This model includes trees and
    buildings. The terrain's `notes` have its credit, which must be passed on with what is made from it.
    """
    request = _native.Request("fetch", (*convert({"around": around, **options}, OF_FETCH), ("output", absolute(path))))
    facts = Facts.read(_native.Runner().run(request)[1])
    if facts.failure is not None:
        raise facts.error()
    terrain = Terrain(absolute(path))
    terrain.notes = tuple(facts.notes)
    return terrain


def _dem(source: Any, transform: Affine | None) -> Value:
    if is_array(source):
        return copy_array(source, "terrain", transform)
    if not isinstance(source, str | os.PathLike):
        problem = f'is a {type(source).__name__}; give a path, "auto", a URL, or a numpy or rioxarray array'
        raise ArgumentError(f"`terrain`: {problem}", "terrain")
    if transform is not None:
        raise ArgumentError("`transform`: is for an array, and a file has its own. Drop it", "transform")
    if isinstance(source, str) and (source == "auto" or source.lower().startswith(("http://", "https://"))):
        return source
    return absolute(source)
