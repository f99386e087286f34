"""Shapes and routes in memory, as files that a command can read."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import crs_text
from .errors import ArgumentError

LOCAL_CRS = "LOCAL"
"""Stands for the coordinates of a DEM that has no CRS."""


class Document:
    """A file's content. It is written to a temporary folder on first use, which goes when the document does."""

    def __init__(self, argument: str, extension: str, content: bytes) -> None:
        self.argument = argument
        self.extension = extension
        self.content = content
        self._path: str | None = None
        self._lock = threading.Lock()

    def path(self) -> str:
        with self._lock:
            if self._path is None or not os.path.exists(self._path):
                folder = tempfile.mkdtemp(prefix="switchback-")
                weakref.finalize(self, _remove, folder, os.getpid())
                path = os.path.join(folder, self.argument + self.extension)
                with open(path, "wb") as file:
                    file.write(self.content)
                self._path = path
            return self._path

    def __reduce__(self) -> tuple[Any, ...]:
        return Document, (self.argument, self.extension, self.content)


def _remove(folder: str, owner: int) -> None:
    # A forked process shares its parent's files.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def is_shapes(value: object) -> bool:
    # Asked of the class first, because a GeoDataFrame builds its whole interface to answer.
    if hasattr(type(value), "__geo_interface__") or hasattr(value, "__geo_interface__"):
        return True
    return isinstance(value, Mapping) and "type" in value


def own_crs(shapes: Any) -> str | None:
    """That of a GeoDataFrame or a GeoSeries, or the one that GeoJSON names."""
    if isinstance(shapes, Mapping):
        return str(shapes["crs"]["properties"]["name"]) if shapes.get("crs") else None
    return crs_text(shapes.crs) if hasattr(shapes, "to_crs") and shapes.crs is not None else None


def features_in_degrees(shapes: Any, argument: str) -> list[dict[str, Any]]:
    """For points and routes, of which only the vertices matter."""
    crs = own_crs(shapes)
    if crs is None or crs.endswith((":4326", "CRS84")):
        return features_of(shapes)
    if isinstance(shapes, Mapping):
        raise ArgumentError(f"`{argument}`: is in {crs:.60}; give it in WGS84, or as a GeoDataFrame", argument)
    return features_of(shapes.to_crs("EPSG:4326"))


def features_of(shapes: Any) -> list[dict[str, Any]]:
    document = getattr(shapes, "__geo_interface__", shapes)
    if document["type"] == "FeatureCollection":
        return list(document["features"])
    if document["type"] == "Feature":
        return [dict(document)]
    return [{"type": "Feature", "properties": {}, "geometry": document}]


def geojson(features: list[dict[str, Any]], argument: str, crs: str | None = None) -> Document:
    collection: dict[str, Any] = {"type": "FeatureCollection", "features": features}
    if crs is not None:
        collection["crs"] = {"type": "name", "properties": {"name": crs}}
    try:
        text = json.dumps(collection, default=_plain, allow_nan=False)
    except ValueError as cause:
        raise ArgumentError(f"`{argument}`: holds a number that is not finite. Mend or drop it", argument) from cause
    return Document(argument, ".geojson", text.encode())


def route_json(points: Any, argument: str) -> Document:
    """From N x 2 or N x 3 numbers in the DEM's coordinates. A height of NaN is not known."""
    points = np.asarray(points, dtype=float)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        problem = f"is an array with the shape {points.shape}; give a row of x, y and perhaps altitude for each point"
        raise ArgumentError(f"`{argument}`: {problem}", argument)
    rows = np.where(np.isfinite(points), points.astype(object), np.array(None)).tolist()
    return Document(argument, ".json", json.dumps({"points": rows}).encode())


def _plain(value: Any) -> Any:
    """For what the json module does not know: numpy's numbers and arrays, other mappings, dates."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
