"""Requests as data. Whatever is pickled holds these, and makes its native parts again from them."""

from __future__ import annotations

import copy
import threading
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from . import _native
from ._arguments import Arguments, absolute
from ._calls import Facts
from ._edits import Added, Edit
from ._settings import BY_KEY
from .errors import FileError, NoRouteError
from .options import File


class Setup:
    """The arguments of a terrain or of a planner, and the runner that is made from them on first use."""

    edits: tuple[Edit, ...] = ()
    """What has been done to it since, in order."""

    def __init__(self, arguments: Arguments, terrain: Setup | None = None, *, is_kept: bool = True) -> None:
        self.arguments: Arguments = (terrain.arguments if terrain else ()) + arguments
        self.terrain = terrain
        self.is_kept = is_kept
        self._runner: _native.Runner | None = None
        self._lock = threading.Lock()

    def request(self) -> _native.Request:
        # A batch takes every setting of a terrain and of a planner.
        return _native.Request("batch", self.arguments)

    def runner(self) -> _native.Runner:
        with self._lock:
            if self._runner is None:
                if self.terrain is None:
                    runner = _native.Runner().with_terrain_of(self.request())
                elif self.is_kept:
                    runner = self.terrain.runner().with_planner_of(self.request())
                else:
                    # A request's own planner keeps no edges, which is quicker for a single query.
                    runner = self.terrain.runner()
                for edit in self.edits:
                    runner, _ = self._apply(runner, edit)
                self._runner = runner
            return self._runner

    def edited(self, edit: Edit) -> tuple[Setup, _native.Change]:
        """Another with one more edit. Results that hold this one keep their world."""
        runner, change = self._apply(self.runner(), edit)
        setup = copy.copy(self)
        setup.edits, setup._runner = (*self.edits, edit), runner
        return setup, change

    def is_edited(self) -> bool:
        return bool(self.edits) or (self.terrain is not None and self.terrain.is_edited())

    def _apply(self, runner: _native.Runner, edit: Edit) -> tuple[_native.Runner, _native.Change]:
        arguments = self.arguments
        if isinstance(edit, Added):
            arguments = (*(it for it in arguments if it[0] not in ("avoid", "keep-within")), *edit.arguments)
        return runner.edited(_native.Request("batch", arguments), edit)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _runner=None, _lock=threading.Lock())


@dataclass(frozen=True)
class Job:
    """One task of a planner."""

    setup: Setup
    task: str
    arguments: Arguments

    def request(self) -> _native.Request:
        shared = tuple((key, value) for key, value in self.setup.arguments if self.task in BY_KEY[key].tasks)
        return _native.Request(self.task, shared + self.arguments)

    def writing(self, path: File, options: Arguments = (), key: str = "output") -> Job:
        """The same with an output. Its `options` replace any that the job has."""
        return replace(self, arguments=(*self.arguments, *options, (key, absolute(path))))

    def run(self) -> Done:
        return self.conclude(*self.setup.runner().run(self.request()))

    def conclude(self, outcome: _native.Outcome, text: str) -> Done:
        """Raises the outcome's error, if it has one."""
        facts = Facts.read(text)
        if facts.failure is None:
            return Done(self, outcome, facts)
        error = facts.error()
        if isinstance(error, NoRouteError) and "reachable" in facts.details:
            error._save_picture = partial(self._save_picture, outcome)
        raise error

    def _save_picture(self, outcome: _native.Outcome, path: File) -> None:
        if not absolute(path).lower().endswith(".png"):
            error = FileError(f"{absolute(path)}: a failure is saved as a picture. End its name with .png")
            error.path = absolute(path)
            raise error
        # The job may have been to write a mission.
        kept = tuple((key, value) for key, value in self.arguments if key not in ("output", "legs"))
        outcome.write(replace(self, arguments=kept).writing(path).request())


@dataclass(frozen=True)
class Done:
    """A job that has a result."""

    job: Job
    outcome: _native.Outcome
    facts: Facts
