"""The library's settings, by the names that they have in Python."""

import json
from dataclasses import dataclass
from textwrap import fill

from . import _native


@dataclass(frozen=True)
class Setting:
    """A row of the library's table. `group` and `form` are the names of its `Group` and its `Form`."""

    name: str
    key: str
    group: str
    help: str
    form: str
    default: bool | None
    """A switch's."""
    is_list: bool
    tasks: list[str]
    only_one_in: list[str]


SETTINGS = {row["name"]: Setting(**row) for row in json.loads(_native.settings())}
BY_KEY = {setting.key: setting for setting in SETTINGS.values()}


def _names_in(*groups: str) -> list[str]:
    return [name for name, setting in SETTINGS.items() if setting.group in groups and name != "terrain"]


OF_TERRAIN = _names_in("Dem", "Downloads")
OF_PLANNER = _names_in("Vehicle", "Ground", "Conditions", "Search")
OF_FETCH = _names_in("Downloads")
OF_MISSIONS = ["autopilot", "altitude", "params", "return_altitude", "rally", "safe_return", "aircraft"]
OF_SAVE = [*OF_MISSIONS, "max_waypoints", "legs"]


def of_task(task: str) -> list[str]:
    """Those that a task's method takes, as opposed to its terrain, its planner or its result."""
    later = ("path", "legs", "mission", "nearest", "curves", "stakes")
    return [name for name in _names_in("Task") if task in SETTINGS[name].tasks and name not in later]


def describe(names: list[str]) -> str:
    """A list of arguments, for a docstring."""
    settings = (SETTINGS[name] for name in names)
    lines = (f"{it.name}: {it.help}{'. May be a list' if it.is_list else ''}" for it in settings)
    return "\n".join(fill(line, 116, initial_indent=" " * 4, subsequent_indent=" " * 8) for line in lines)
