"""Calls of the native module: how they are watched, and how their transcripts become warnings and errors."""

from __future__ import annotations

import json
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from . import _native
from ._flags import in_python_words, python_name
from .errors import (
    AmbiguousError,
    ArgumentError,
    Breach,
    BreachError,
    FileError,
    NoRouteError,
    StoppedError,
    SwitchbackError,
    SwitchbackWarning,
)

WATCHER: ContextVar[Callable[[str], object] | None] = ContextVar("watcher", default=None)
WARNER: ContextVar[Callable[[str], object] | None] = ContextVar("warner", default=None)
THREADS: ContextVar[int] = ContextVar("threads", default=0)
_WARNING = "warning: "
# The temporary file of a `Document`, which is named for its argument.
_DOCUMENT = re.compile(r"(?:[A-Za-z]:)?[/\\][^:]*?switchback-\w{8}[/\\](\w+)\.\w+")


@contextmanager
def watch(callback: Callable[[str], object], *, warn: Callable[[str], object] | None = None) -> Iterator[None]:
    """Tells `callback` what is being done, in words, about 20 times a second.

    An exception that it raises cancels the work and is passed on, just as with Ctrl-C:

        def give_up_at_noon(doing):
            if datetime.now().hour >= 12:
                raise TimeoutError

        with switchback.watch(give_up_at_noon):
            plan = planner.plan(start, goal)

    `warn` takes the warnings in place of the `warnings` module, whose settings all threads share.
    """
    outer_watcher = WATCHER.set(callback)
    outer_warner = WARNER.set(warn)
    try:
        yield
    finally:
        WATCHER.reset(outer_watcher)
        WARNER.reset(outer_warner)


def runner(threads: int | None = None) -> _native.Runner:
    return _native.Runner(THREADS.get() if threads is None else threads, WATCHER.get())


@dataclass(frozen=True)
class Output:
    """What a command would have printed."""

    result: Any
    text: str
    notes: tuple[str, ...]


def read_transcript(transcript: str) -> Output:
    """Gives its warnings, and raises its error."""
    parts = json.loads(transcript)
    notes = tuple(_reworded(note) for note in parts["notes"] if not note.startswith("wrote "))
    warn = WARNER.get() or _warn_caller
    for note in notes:
        if note.startswith(_WARNING):
            warn(note.removeprefix(_WARNING))
    if parts["error"]:
        raise _error(parts["error"], parts["result"])
    return Output(parts["result"], _reworded(parts["text"]), notes)


def _reworded(message: str) -> str:
    return in_python_words(_DOCUMENT.sub(r"<\1>", message))


def _warn_caller(message: str) -> None:
    """Blames the line of the user's own code, however far up the stack that is."""
    package = os.path.dirname(__file__)
    depth = 1
    frame = sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        depth += 1
        frame = frame.f_back
    warnings.warn(message, SwitchbackWarning, stacklevel=depth)


def _error(facts: dict[str, str], result: dict[str, Any]) -> SwitchbackError:
    message = _reworded(facts["message"])
    if result["status"] != "error":
        return refusal(message, result)
    if "flag" in facts:
        kind = AmbiguousError if "path" in facts else ArgumentError
        # These are arguments that no command has a flag for.
        message = re.sub(r"\A(costs|place|terrain):", r"`\1`:", message)
        return kind(message, python_name(facts["flag"].split(" ")[0].removeprefix("--")))
    if "path" not in facts:
        return SwitchbackError(message)
    if in_memory := re.fullmatch(r"<(\w+).*>", _reworded(facts["path"])):
        return ArgumentError(message, in_memory[1])
    error = FileError(message)
    error.path = facts["path"]
    return error


def refusal(message: str, result: dict[str, Any]) -> SwitchbackError:
    """The error for sound input that has no answer."""
    if result["status"] == "stopped":
        return StoppedError(message)
    if result["status"] == "breach":
        breached = BreachError(message)
        breached.breaches = tuple(read_breach(entry) for entry in result["breaches"])
        return breached
    error = NoRouteError(message)
    error.proved = result["proved"]
    error.gave_up = result["gave_up"]
    error.nearest = tuple(result["nearest"])
    error.works_with = {python_name(flag): value for flag, value in result.get("works_with", {}).items()}
    error.details = result
    return error


def read_breach(entry: dict[str, Any], lat_lon: list[float] | None = None) -> Breach:
    return Breach(
        limit=entry["limit"].replace("-", "_"),
        allowed=entry["allowed"],
        value=entry["value"],
        at=tuple(entry["at"]),
        leg=entry["leg"],
        where=entry.get("where"),
        lat_lon=(lat_lon[0], lat_lon[1]) if lat_lon else None,
    )
