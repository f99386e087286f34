"""Keyword arguments, turned once into the values of a request's settings."""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, copy_array, crs_text, is_array
from ._documents import (
    LOCAL_CRS,
    Document,
    classes_csv,
    features_in_degrees,
    features_of,
    geojson,
    is_shapes,
    own_crs,
    settings_toml,
    vehicle_toml,
)
from ._settings import OF_PLANNER, OF_TERRAIN, SETTINGS, Setting
from .errors import ArgumentError
from .places import XY, Cell, is_coordinates, place_text

Value: TypeAlias = str | Array | Document
Arguments: TypeAlias = tuple[tuple[str, Value], ...]
"""Each is a setting's key and one value. A setting that takes a list has several."""
# These take several numbers as one value.
_TUPLES = (tuple, list, np.ndarray)


def absolute(path: str | os.PathLike[str]) -> str:
    """It then holds after a change of folder, and in another process. What follows a `::` is left as it is."""
    return os.path.join(os.getcwd(), os.path.expanduser(path))


def convert(options: Mapping[str, Any], known: Collection[str], is_local: bool = False, task: str = "") -> Arguments:
    """An option that is None is not given. With `is_local`, shapes are in the coordinates of a DEM with no CRS."""
    arguments: list[tuple[str, Value]] = []
    for name, value in options.items():
        if name not in known:
            raise TypeError(_unknown(name, known))
        if value is not None:
            arguments += [(SETTINGS[name].key, one) for one in _values(SETTINGS[name], value, is_local, task)]
    return tuple(arguments)


def _unknown(name: str, known: Iterable[str]) -> str:
    problem = f"unexpected keyword argument {name!r}"
    if name in OF_TERRAIN or name in OF_PLANNER:
        return f"{problem}. Give it to {'Terrain' if name in OF_TERRAIN else 'Planner'}()"
    similar = difflib.get_close_matches(name, list(known), n=1)
    return f"{problem}. Did you mean {similar[0]!r}?" if similar else problem


def _values(setting: Setting, value: Any, is_local: bool, task: str) -> list[Value]:
    name = setting.name
    if setting.form == "Switch":
        if not isinstance(value, bool | np.bool_):
            raise ArgumentError(f"`{name}`: is {value!r:.80}; give True or False", name)
        return [] if value == setting.default else [str(value)]
    if setting.form in ("Place", "PlaceOrFile"):
        takes_shapes = setting.form == "PlaceOrFile" and (task == "plan" or task not in setting.only_one_in)
        values = places(name, value, is_local, takes_shapes)
    elif setting.form == "File":
        values = _layers(name, value, is_local)
    elif setting.form == "FileOrName":
        values = [_preset_or_file(name, value)]
    else:
        values = [absolute(value) if setting.form == "Path" else _text(name, value)]
    if len(values) != 1 and not setting.is_list:
        raise ArgumentError(f"`{name}`: takes one value, and {len(values)} were given", name)
    return values


def _preset_or_file(name: str, value: Any) -> Value:
    if isinstance(value, Mapping) and name == "sensor":
        return settings_toml({"name": "camera", **value}, name)
    if isinstance(value, Mapping):
        return vehicle_toml(value) if name == "vehicle" else classes_csv(value)
    is_file = isinstance(value, os.PathLike) or os.path.splitext(str(value))[1] or os.path.dirname(str(value))
    return absolute(value) if is_file else str(value)


def _text(name: str, value: Any) -> str:
    if name == "crs":
        return crs_text(value)
    return ",".join(map(str, value)) if isinstance(value, _TUPLES) else str(value)


def places(name: str, value: Any, is_local: bool, takes_shapes: bool = False) -> list[Value]:
    """Each place of one or many. With `takes_shapes`, a file or lines and areas may stand for places."""
    if isinstance(value, Document):
        return [value]
    if takes_shapes and _is_file(value):
        return [absolute(value)]
    if is_shapes(value):
        features = features_of(value) if is_local else features_in_degrees(value, name)
        geometries = [feature["geometry"] or {"type": "feature with no geometry"} for feature in features]
        others = [geometry["type"] for geometry in geometries if geometry["type"] not in ("Point", "MultiPoint")]
        if others and takes_shapes:
            return _layers(name, value, is_local)
        if others:
            raise ArgumentError(f"`{name}`: holds a {others[0]}; give points", name)
        return [place_text(place, name) for geometry in geometries for place in _points(geometry, is_local)]
    if isinstance(value, str | XY | Cell) or is_coordinates(value) or not isinstance(value, Iterable):
        return [place_text(value, name, is_local)]
    return [place for one in value for place in places(name, one, is_local, takes_shapes)]


def place_texts(value: Any, is_local: bool) -> list[str]:
    return [str(text) for text in places("place", value, is_local)]


def one_place(value: Any, is_local: bool) -> str:
    texts = place_texts(value, is_local)
    if len(texts) != 1:
        raise ArgumentError(f"`place`: takes one value, and {len(texts)} were given", "place")
    return texts[0]


def _is_file(value: Any) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.exists(value.split("::")[0]))


def named_sites(name: str, sites: Any) -> Any:
    """A GeoDataFrame is passed on whole, so that its points keep their names."""
    crs = own_crs(sites) if is_shapes(sites) else None
    return sites if crs is None else geojson(features_of(sites), name, crs)


def _points(geometry: Mapping[str, Any], is_local: bool) -> list[Any]:
    positions = [geometry["coordinates"]] if geometry["type"] == "Point" else geometry["coordinates"]
    return [XY(*position[:2]) if is_local else tuple(position[:2])[::-1] for position in positions]


def _layers(name: str, value: Any, is_local: bool) -> list[Value]:
    """The shapes in a list that have no CRS of their own make one layer, as the features of a file do."""
    layers: list[Value] = []
    features: list[dict[str, Any]] = []
    is_list = isinstance(value, list | tuple)
    for index, one in enumerate(value if is_list else [value]):
        if isinstance(one, str | os.PathLike):
            layers.append(absolute(one))
        elif is_shapes(one):
            crs = own_crs(one)
            if crs is None:
                features += features_of(one)
            elif own_features := features_of(one):
                layers.append(geojson(own_features, name, crs))
        elif is_array(one):
            layers.append(copy_array(one, f"{name}[{index}]" if is_list else name))
        else:
            problem = f"is a {type(one).__name__}; give a path, an array, or shapes with __geo_interface__"
            raise ArgumentError(f"`{name}`: {problem}", name)
    if features:
        layers.append(geojson(features, name, LOCAL_CRS if is_local else None))
    elif name == "keep_within" and not layers:
        raise ArgumentError("`keep_within`: holds no shape, so there is nowhere to go", name)
    return layers
