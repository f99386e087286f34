"""The ground."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _jobs, _native
from ._arguments import Given, Value, absolute, convert, words
from ._arrays import Array, copy_array, is_array
from ._calls import read_transcript, runner
from ._flags import FLAGS, describe
from .errors import ArgumentError
from .options import DownloadOptions, File, Sites, TerrainOptions
from .places import Place

if TYPE_CHECKING:
    from affine import Affine
    from typing_extensions import Unpack

Source: TypeAlias = str | os.PathLike[str] | ArrayLike
_REMOTE = re.compile(r"auto\Z|(?i:https?)://")
_ONE_PLACE = {"place": FLAGS["check"]["home"]}


class Gridded:
    """Something with a value for each cell of a DEM."""

    def _native(self) -> _native.Product:
        raise NotImplementedError

    @cached_property
    def _frame(self) -> dict[str, Any]:
        return dict(_jobs.ask(self._native(), "frame"))

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self._frame["height"], self._frame["width"]

    @property
    def transform(self) -> Affine:
        """From column and row to the DEM's coordinates, as in rasterio."""
        # Imported late, so that QGIS, which has numpy, needs nothing else.
        from affine import Affine

        return Affine.from_gdal(*self._frame["transform"])

    @property
    def crs(self) -> str | None:
        """As "EPSG:26710" where there is a code, or else the name in its definition."""
        crs: str | None = self._frame["crs"]
        return crs

    @property
    def cell_m(self) -> tuple[float, float]:
        """A cell's width and height on the ground."""
        width_m, height_m = self._frame["cell_m"]
        return width_m, height_m

    def _ask_at(self, question: str, place: Place) -> Any:
        [given] = convert({"place": place}, _ONE_PLACE, is_local=self.crs is None)
        return _jobs.ask(self._native(), {question: given.value})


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

    __doc__ = (__doc__ or "").rstrip(" ") + describe("terrain")
    notes: tuple[str, ...] = ()
    """What `fetch` says of its source."""

    def __init__(self, dem: Source, /, *, transform: Affine | None = None, **options: Unpack[TerrainOptions]) -> None:
        self._dem = _dem(dem, transform)
        if isinstance(self._dem, Array) and self._dem.transform is None and options.get("cell_size") is None:
            raise ArgumentError("`transform`: an array needs one, or a `cell_size` in metres", "transform")
        self._setup = _jobs.TerrainSetup((Given(None, self._dem), *convert(options, FLAGS["terrain"])))
        self._setup.session()

    def read(self) -> NDArray[np.float32]:
        """Every height in metres, with NaN for no data."""
        return _jobs.raster(self._native(), "heights")

    def height_at(self, place: Place) -> float | None:
        """The height of the ground in metres, or None where there is no data."""
        height_m: float | None = self._ask_at("value_at", place)
        return height_m

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the heights as a GeoTIFF, whole or not at all."""
        _jobs.save(self._native(), path, self._setup.arguments)

    def __repr__(self) -> str:
        name = "an array" if isinstance(self._dem, Array) else self._dem
        if not self._has_grid():
            return f"<Terrain {name}>"
        return f"<Terrain of {name}: {self.shape[1]} x {self.shape[0]} cells, {self.crs or 'no CRS'}>"

    def _has_grid(self) -> bool:
        return self._setup.session().terrain() is not None

    def _is_local(self) -> bool:
        return self._has_grid() and self.crs is None

    def _native(self) -> _native.Product:
        product = self._setup.session().terrain()
        if product is None:
            problem = '"auto" has no grid of its own, since each query takes the ground round its places. Use fetch()'
            raise ArgumentError(f"`terrain`: {problem}", "terrain")
        return product


def fetch(around: Sites, path: File, **options: Unpack[DownloadOptions]) -> Terrain:
    """Saves the Copernicus DEM round some places, or round a route's file, as a GeoTIFF, and opens that.

    The area reaches `surround` beyond them; with 0, two places are its corners. This model includes trees and
    buildings. The terrain's `notes` have its credit, which must be passed on with what is made from it.
    """
    arguments = (*convert({"around": around, **options}, FLAGS["fetch"]), Given("output", absolute(path)))
    transcript, _ = _native.Session().run(runner(), ["fetch", *words(arguments)])
    notes = read_transcript(transcript).notes
    terrain = Terrain(absolute(path))
    terrain.notes = notes
    return terrain


def _dem(source: Any, transform: Affine | None) -> Value:
    if is_array(source):
        return copy_array(source, "terrain", transform)
    if not isinstance(source, str | os.PathLike):
        problem = f'is a {type(source).__name__}; give a path, "auto", a URL, or a numpy or rioxarray array'
        raise ArgumentError(f"`terrain`: {problem}", "terrain")
    if transform is not None:
        raise ArgumentError("`transform`: is for an array, and a file has its own. Drop it", "transform")
    return source if isinstance(source, str) and _REMOTE.match(source) else absolute(source)
