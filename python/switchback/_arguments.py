"""Keyword arguments, turned once into a command's flags."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, copy_array, crs_text, is_array
from ._documents import LOCAL_CRS, Document, features_in_degrees, features_of, geojson, is_shapes, own_crs
from ._flags import FLAGS, Flag
from .errors import ArgumentError
from .places import XY, Cell, is_coordinates, place_text

Value: TypeAlias = str | Array | Document
# These take the name of a preset or the path of a file.
_PRESET_OR_FILE = ("vehicle", "classes")
# These take several numbers as one value.
_TUPLES = (tuple, list, np.ndarray)


@dataclass(frozen=True)
class Given:
    """A flag and its value. A switch has no value, and a positional argument has no flag."""

    flag: str | None
    value: Value | None = None

    def word(self) -> str:
        if isinstance(self.value, Array):
            text = self.value.name
        elif isinstance(self.value, Document):
            text = self.value.path()
        else:
            text = self.value or ""
        if self.flag is None:
            return text
        return f"--{self.flag}" if self.value is None else f"--{self.flag}={text}"


Arguments: TypeAlias = tuple[Given, ...]


def words(arguments: Arguments) -> list[str]:
    flags = [given.word() for given in arguments if given.flag is not None]
    return [*flags, "--", *(given.word() for given in arguments if given.flag is None)]


def only_those_of(group: str, arguments: Arguments) -> Arguments:
    names = {flag.name for flag in FLAGS[group].values()}
    return tuple(given for given in arguments if given.flag in names)


def absolute(path: str | os.PathLike[str]) -> str:
    """It then holds after a change of folder, and in another process. What follows a `::` is left as it is."""
    return os.path.join(os.getcwd(), os.path.expanduser(path))


def convert(options: Mapping[str, Any], flags: Mapping[str, Flag], is_local: bool = False) -> Arguments:
    """An option that is None is not given. With `is_local`, shapes are in the coordinates of a DEM with no CRS."""
    arguments: list[Given] = []
    for name, value in options.items():
        if name not in flags:
            raise TypeError(_unknown(name, flags))
        flag = flags[name]
        if value is None:
            continue
        if not flag.is_switch:
            arguments += [Given(flag.name, one) for one in _values(name, flag, value, is_local)]
        elif not isinstance(value, bool | np.bool_):
            raise ArgumentError(f"`{name}`: is {value!r:.80}; give True or False", name)
        elif value != flag.is_negative:
            arguments.append(Given(flag.name))
    return tuple(arguments)


def _unknown(name: str, known: Iterable[str]) -> str:
    problem = f"unexpected keyword argument {name!r}"
    for group in ("terrain", "planner"):
        if name in FLAGS[group]:
            return f"{problem}. Give it to {group.title()}()"
    similar = difflib.get_close_matches(name, list(known), n=1)
    return f"{problem}. Did you mean {similar[0]!r}?" if similar else problem


def _values(name: str, flag: Flag, value: Any, is_local: bool) -> list[Value]:
    value_name = flag.value_name or ""
    if "POINT" in value_name:
        values = places(name, value, is_local, takes_shapes="FILE" in value_name)
    elif value_name == "FILE":
        values = _layers(name, value, is_local)
    elif value_name == "FOLDER":
        values = [absolute(value)]
    elif flag.repeats and isinstance(value, _TUPLES):
        values = [_text(name, one) for one in value]
    else:
        values = [_text(name, value)]
    if len(values) != 1 and not flag.repeats:
        raise ArgumentError(f"`{name}`: takes one value, and {len(values)} were given", name)
    return values


def _text(name: str, value: Any) -> str:
    if name == "crs":
        return crs_text(value)
    if isinstance(value, os.PathLike) or (name in _PRESET_OR_FILE and os.path.splitext(str(value))[1]):
        return absolute(value)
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
        return [place_text(value, name)]
    return [place for one in value for place in places(name, one, is_local, takes_shapes)]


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
