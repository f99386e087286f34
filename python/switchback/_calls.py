"""What the native module reports to: a call's progress, its warnings and its errors."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from ._settings import BY_KEY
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


def tell_progress(doing: str) -> None:
    if watcher := WATCHER.get():
        watcher(doing)


def warn(message: str) -> None:
    """Blames the line of the user's own code, however far up the stack that is."""
    if warner := WARNER.get():
        warner(message)
        return
    package = os.path.dirname(__file__)
    depth = 1
    frame = sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        depth += 1
        frame = frame.f_back
    warnings.warn(message, SwitchbackWarning, stacklevel=depth)


def read_error(text: str) -> SwitchbackError:
    return Facts.read(text).error()


@dataclass(frozen=True)
class Facts:
    """An outcome's figures and words. An error has the `argument` and the `path` that it blames."""

    details: dict[str, Any]
    summary: str
    notes: list[str]
    failure: str | None
    argument: str | None
    path: str | None

    @classmethod
    def read(cls, text: str) -> Facts:
        return cls(**json.loads(text))

    def error(self) -> SwitchbackError:
        message, details = self.failure or "", self.details
        if details["status"] == "stopped":
            return StoppedError(message)
        if details["status"] == "breach":
            breached = BreachError(message)
            breached.breaches = tuple(read_breach(entry) for entry in details["breaches"])
            return breached
        if details["status"] == "no-route":
            return _no_route(message, details)
        if self.argument is not None:
            return (ArgumentError if self.path is None else AmbiguousError)(message, self.argument)
        if self.path is None:
            return SwitchbackError(message)
        # An input in memory is named for its argument, as <avoid> or <avoid[1]>. Every real path is absolute.
        if self.path.startswith("<"):
            return ArgumentError(message, self.path[1:].partition(">")[0].partition("[")[0])
        error = FileError(message)
        error.path = self.path
        return error


def _no_route(message: str, details: dict[str, Any]) -> NoRouteError:
    error = NoRouteError(message)
    error.cause = details["cause"].replace("-", "_")
    error.proved = details["proved"]
    error.gave_up = details["gave_up"]
    error.nearest = tuple(details["nearest"])
    error.works_with = {BY_KEY[key].name: value for key, value in details.get("works_with", {}).items()}
    error.details = details
    return error


def read_breach(entry: dict[str, Any], lat_lon: tuple[float, float] | None = None) -> Breach:
    return Breach(
        limit=entry["limit"].replace("-", "_"),
        allowed=entry["allowed"],
        value=entry["value"],
        at=tuple(entry["at"]),
        leg=entry["leg"],
        where=entry.get("where"),
        lat_lon=lat_lon,
    )
