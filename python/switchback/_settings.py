"""The commands' flags, and the names that they have in Python."""

import json
import re
from dataclasses import dataclass
from textwrap import fill

from . import _native

_RENAMED = {"from": "start", "to": "goal", "from-heading": "start_heading", "to-heading": "goal_heading"}
_RENAMED |= {"output": "path"}
_NEGATIVE = "no-"


def python_name(flag: str) -> str:
    """`max-climb` is `max_climb`, and `no-smooth` is `smooth`."""
    return _RENAMED.get(flag, flag.removeprefix(_NEGATIVE).replace("-", "_"))


@dataclass(frozen=True)
class Flag:
    """A flag as its command declares it."""

    name: str
    value_name: str | None
    is_switch: bool
    repeats: bool
    help: str

    @property
    def is_negative(self) -> bool:
        return self.name.startswith(_NEGATIVE)


def _read_table() -> dict[str, dict[str, Flag]]:
    table = json.loads(_native.flag_table())
    return {
        group: {python_name(name): Flag(name, **facts) for name, facts in flags.items()}
        for group, flags in table.items()
    }


FLAGS = _read_table()
"""The flags of each command, and of the groups `terrain`, `planner` and `save`, by their names in Python."""

_BY_NAME = {flag.name: flag for flags in FLAGS.values() for flag in flags.values()}
# A flag in a message, and the value after it where that cannot be an ordinary word of the sentence.
_MENTION = re.compile(
    r"""(?<![^\s(`'"])--(?P<flag>[a-z][a-z-]*[a-z])
    (?:\ (?: (?P<number>-?\d+(?:\.\d+)?) (?=[.,;:]?(?:\s|$))
           | (?P<word>EPSG:\d+|none|sea|terrain|energy|time|ardupilot|px4|dji|litchi)\b ))?""",
    re.VERBOSE,
)
_COMMAND = re.compile(r"`switchback (check|lift|plan|smooth)`")


def in_python_words(message: str) -> str:
    """A command's message, with each flag replaced by its argument."""
    message = _COMMAND.sub(r"`Planner.\1`", _MENTION.sub(_as_argument, message))
    return re.sub(r"\b([Dd]rop the) flag\b", r"\1 argument", message)


def _as_argument(mention: re.Match[str]) -> str:
    flag = _BY_NAME.get(mention["flag"])
    if flag is None:
        return mention[0]
    name = python_name(flag.name)
    if flag.is_switch:
        return f"`{name}={not flag.is_negative}`{mention.string[mention.end('flag') : mention.end()]}"
    if mention["number"]:
        return f"`{name}={mention['number']}`"
    if mention["word"]:
        return f'`{name}="{mention["word"]}"`'
    return f"`{name}`"


def describe(group: str) -> str:
    """A list of a group's arguments, for a docstring."""
    lines = (
        f"{name}{'=False' if flag.is_negative else ''}: {in_python_words(flag.help)}"
        for name, flag in FLAGS[group].items()
    )
    lines = (line.replace("May be repeated", "May be a list") for line in lines)
    return "\n".join(fill(line, 116, initial_indent=" " * 4, subsequent_indent=" " * 8) for line in lines)
