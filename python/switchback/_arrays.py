"""numpy and xarray arrays, as rasters for a request, and back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError

if TYPE_CHECKING:
    import xarray

CELL_TYPE = np.dtype("<f4")
_GdalTransform = tuple[float, ...]


@dataclass(frozen=True)
class Array:
    """A copy of an array, which later changes to the original do not reach."""

    name: str
    """What messages call it."""
    shape: tuple[int, ...]
    cells: bytes = field(repr=False)
    transform: _GdalTransform | None
    crs: str | None
    nodata: float | None
    unit: str | None


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or _is_xarray(value)


def _is_xarray(value: object) -> bool:
    return all(hasattr(value, name) for name in ("dims", "coords", "attrs", "values"))


def copy_array(value: Any, argument: str, transform: Any = None) -> Array:
    """`transform` is an `Affine`, and replaces any that the array has."""
    crs = nodata = unit = None
    if _is_xarray(value):
        rio = _rio(value, argument)
        crs, nodata, unit = rio.crs, rio.nodata, _unit(value)
        transform = rio.transform(recalc=True) if transform is None else transform
        value = value.transpose(..., rio.y_dim, rio.x_dim).values
    if value.ndim == 3 and len(value) == 1:
        value = value[0]
    if value.ndim != 2 or value.dtype.kind not in "biuf":
        problem = f"is an array of {value.dtype} with the shape {value.shape}; give numbers in rows and columns"
        raise ArgumentError(f"`{argument}`: {problem}", argument)
    # GDAL's mark for no data in doubles is beyond the range of floats. It becomes infinite, which is no data too.
    with np.errstate(over="ignore"):
        cells = np.ma.filled(value.astype(CELL_TYPE, copy=False), np.nan).tobytes()
    return Array(
        name=f"<{argument}>",
        shape=value.shape,
        cells=cells,
        transform=None if transform is None else _in_gdal_order(transform),
        crs=None if crs is None else crs_text(crs),
        nodata=None if nodata is None else float(nodata),
        unit=unit,
    )


def _unit(array: Any) -> str | None:
    """rioxarray puts the unit in `units`. If the bands of a file differ it lists them all, even for one band."""
    units = array.attrs.get("units")
    if isinstance(units, tuple | list):
        return " or ".join(dict.fromkeys(map(str, units)))
    return None if units is None else str(units)


def _rio(array: Any, argument: str) -> Any:
    """The georeference of an xarray array, which must be whole and regular."""

    def refuse(problem: str) -> ArgumentError:
        return ArgumentError(f"`{argument}`: {problem}", argument)

    if not hasattr(array, "rio"):
        raise refuse("an xarray array is placed by rioxarray. Import that first")
    if array.attrs.get("scale_factor", 1) != 1 or array.attrs.get("add_offset", 0) != 0:
        raise refuse("its values are packed with a scale or an offset. Open it with mask_and_scale=True")
    for dimension in (array.rio.x_dim, array.rio.y_dim):
        steps = np.diff(array[dimension].values)
        if not np.allclose(steps, steps[:1], rtol=0.05, atol=0):
            raise refuse(f"its {dimension} coordinates are not evenly spaced. Resample it with rio.reproject")
    return array.rio


def to_xarray(values: NDArray[Any], transform: Any, crs: str | None, name: str, unit: str) -> xarray.DataArray:
    """Its coordinates are those of the cells' centres, and it is placed as rioxarray expects."""
    import xarray

    a, b, c, d, e, f = transform[:6]
    rows, columns = np.arange(values.shape[0]) + 0.5, np.arange(values.shape[1]) + 0.5
    coordinates: dict[str, Any] = {"y": e * rows + f, "x": a * columns + c}
    if b or d:
        # On a rotated grid, each cell has its own x and y.
        xs, ys = a * columns + b * rows[:, None] + c, d * columns + e * rows[:, None] + f
        coordinates = {"xc": (("y", "x"), xs), "yc": (("y", "x"), ys)}
    place = {"GeoTransform": " ".join(map(str, transform.to_gdal()))} | ({"spatial_ref": crs} if crs else {})
    coordinates["spatial_ref"] = ((), 0, place)
    array = xarray.DataArray(values, coordinates, ("y", "x"), name, {"units": unit} if unit else {})
    array.encoding |= {"grid_mapping": "spatial_ref", "_FillValue": np.nan}
    return array


def _in_gdal_order(transform: Any) -> _GdalTransform:
    # Six bare numbers are refused, since rasterio and GDAL put them in different orders.
    if not hasattr(transform, "to_gdal"):
        problem = "give an affine.Affine, as rasterio does. For GDAL's six numbers use Affine.from_gdal(*numbers)"
        raise ArgumentError(f"`transform`: {problem}", "transform")
    return tuple(float(number) for number in transform.to_gdal())


def crs_text(crs: Any) -> str:
    """From an EPSG code, text, or a CRS of rasterio or pyproj."""
    if isinstance(crs, int | np.integer):
        return f"EPSG:{crs}"
    if not hasattr(crs, "to_wkt"):
        return str(crs)
    # Only WKT keeps the vertical part of a compound CRS.
    wkt = str(crs.to_wkt())
    code = None if wkt.startswith("COMP") else crs.to_epsg(100)
    return f"EPSG:{code}" if code else wkt
