"""Commands as data. Whatever is pickled holds these, and makes its native parts again from them."""

from __future__ import annotations

import json
import os
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Arguments, Given, absolute, only_those_of, words
from ._arrays import CELL_TYPE, Array
from ._calls import Output, read_transcript, refusal, runner
from .errors import FileError, NoRouteError

AUTO = Given(None, "auto")
_TILE_LIKE = (".tif", ".tiff", ".png", ".csv")


def _with_arrays(session: _native.Session, arguments: Arguments) -> _native.Session:
    for given in arguments:
        if isinstance(given.value, Array):
            session = given.value.added_to(session)
    return session


class Setup:
    """The arguments of a terrain or of a planner, and the native session that is read from them on first use."""

    def __init__(self, arguments: Arguments) -> None:
        self.arguments = arguments
        self._session: _native.Session | None = None
        self._lock = threading.Lock()

    def session(self) -> _native.Session:
        with self._lock:
            if self._session is None:
                self._session = self._read()
            return self._session

    def _read(self) -> _native.Session:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _session=None, _lock=threading.Lock())


def _opened(transcript: str, session: _native.Session | None) -> _native.Session:
    read_transcript(transcript)
    assert session is not None, "a failure is raised from its transcript"
    return session


class TerrainSetup(Setup):
    def _read(self) -> _native.Session:
        session = _with_arrays(_native.Session(), self.arguments)
        if AUTO in self.arguments:
            # Each command then finds the ground around its own places.
            return session
        return _opened(*session.with_terrain(runner(), words(self.arguments)))


class PlannerSetup(Setup):
    def __init__(self, terrain: TerrainSetup, arguments: Arguments, prepare: bool, is_reused: bool) -> None:
        super().__init__(arguments)
        self.terrain = terrain
        self.prepare = prepare
        self.is_reused = is_reused

    def _read(self) -> _native.Session:
        session = _with_arrays(self.terrain.session(), self.arguments)
        if not self.is_reused:
            # A command's own planner keeps no edges, which is quicker for a single query.
            return session
        return _opened(*session.with_planner(runner(), words(self.arguments), self.prepare))


@dataclass(frozen=True)
class Job:
    """One command of a planner."""

    setup: PlannerSetup
    command: str
    arguments: Arguments

    def all_arguments(self) -> Arguments:
        own_flags = {given.flag for given in self.arguments}
        shared = only_those_of(self.command, self.setup.arguments)
        return self.setup.terrain.arguments + tuple(g for g in shared if g.flag not in own_flags) + self.arguments

    def run(self) -> tuple[Output, _native.Product | None]:
        session = _with_arrays(self.setup.session(), self.arguments)
        transcript, product = session.run(runner(), [self.command, *words(self.all_arguments())])
        output = read_transcript(transcript)
        status = output.result["status"]
        if status == "no-route" or (status == "breach" and self.command != "check"):
            error = refusal(output.notes[-1], output.result)
            if isinstance(error, NoRouteError) and product is not None:
                error._save_picture = partial(save, product, inputs=self.all_arguments())
            raise error
        return output, product


def ask(product: _native.Product, question: Any) -> Any:
    return read_transcript(product.ask(runner(threads=1), json.dumps(question))).result


def raster(product: _native.Product, name: str) -> NDArray[np.float32]:
    frame = ask(product, "frame")
    transcript, cells = product.raster(runner(), name)
    read_transcript(transcript)
    assert cells is not None, "a failure is raised from its transcript"
    return np.frombuffer(cells, CELL_TYPE).reshape(frame["height"], frame["width"])


def output_path(path: str | os.PathLike[str], inputs: Arguments) -> str:
    """Refuses to write over a file that one of the `inputs` names, or among its tiles, as the command does."""
    output = Path(absolute(path))
    texts = (given.value.split("::")[0] for given in inputs if isinstance(given.value, str))
    sources = [Path(text).resolve() for text in texts if os.path.isabs(text)]
    if output.resolve() in sources:
        problem = "is an input, and writing it would destroy it. Give the output another name"
    elif output.suffix.lower() in _TILE_LIKE and output.parent.resolve() in sources:
        problem = "would land among the tiles of an input, and be taken for one. Write it to another folder"
    else:
        return str(output)
    error = FileError(f"{output}: {problem}")
    error.path = str(output)
    raise error


def save(
    product: _native.Product, path: str | os.PathLike[str], inputs: Arguments, flags: Arguments = ()
) -> tuple[str, ...]:
    question = {"save": words((Given("output", output_path(path, inputs)), *flags))}
    return read_transcript(product.ask(runner(), json.dumps(question))).notes
