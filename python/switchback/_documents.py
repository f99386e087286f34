"""Shapes, routes, vehicles and tables, as the bytes of the files that would hold them."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._arrays import crs_text
from .errors import ArgumentError

LOCAL_CRS = "LOCAL"
"""Stands for the coordinates of a DEM that has no CRS."""


@dataclass(frozen=True)
class Document:
    """A file's content, and what messages call it."""

    name: str
    content: bytes = field(repr=False)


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
    return Document(f"<{argument}>", text.encode())


def route_json(points: Any, argument: str) -> Document:
    """From N x 2 or N x 3 numbers in the DEM's coordinates. A height of NaN is not known."""
    points = np.asarray(points, dtype=float)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        problem = f"is an array with the shape {points.shape}; give a row of x, y and perhaps altitude for each point"
        raise ArgumentError(f"`{argument}`: {problem}", argument)
    rows = np.where(np.isfinite(points), points.astype(object), np.array(None)).tolist()
    return Document(f"<{argument}>", json.dumps({"points": rows}).encode())


def vehicle_toml(vehicle: Mapping[Any, Any]) -> Document:
    """From the keys and the values of a vehicle's file. It is named after its base, unless it has a name."""
    given = {key: value for key, value in vehicle.items() if value is not None}
    if "base" not in given:
        raise ArgumentError('`vehicle`: has no "base". Name the preset to start from, such as "land"', "vehicle")
    given.setdefault("name", given["base"])
    return settings_toml(given, "vehicle")


def settings_toml(settings: Mapping[Any, Any], argument: str) -> Document:
    lines = (" = ".join(json.dumps(str(part), ensure_ascii=False) for part in item) for item in settings.items())
    return Document(f"<{argument}>", "\n".join(lines).encode())


def classes_csv(speeds: Mapping[Any, Any]) -> Document:
    text = io.StringIO()
    csv.writer(text).writerows([("class", "speed"), *speeds.items()])
    return Document("<classes>", text.getvalue().encode())


def _plain(value: Any) -> Any:
    """For what the json module does not know: numpy's numbers and arrays, other mappings, dates."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
