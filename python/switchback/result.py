"""What every result has: its figures, its words, its picture and its files."""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from . import _native
from ._arguments import absolute
from ._jobs import Done
from .errors import SwitchbackError
from .options import File
from .route import Route


class Result:
    """The answer to one query. `print` gives the command's summary, and a notebook shows the picture.

    A pickle holds its figures and its query. To save or draw it after that, the query is run again, and it is an error
    if the answer is no longer the same.
    """

    details: dict[str, Any]
    """All that the command's `--json` gives."""
    summary: str
    """The result in words and tables, as the command prints it."""
    notes: tuple[str, ...]
    """What was assumed, and any warnings, for whoever uses the result."""

    def __init__(self, done: Done) -> None:
        self._job = done.job
        self._outcome: _native.Outcome | None = done.outcome
        self.summary = done.facts.summary
        self.details = done.facts.details
        self.notes = tuple(done.facts.notes)

    def save(self, path: File) -> tuple[str, ...]:
        """Writes a file, whole or not at all, in the format that its extension names. Returns notes for its user."""
        return tuple(self._native().write(self._job.writing(path).request()))

    def save_request(self, path: File) -> None:
        """Writes the query as a `.toml` file, which `switchback run` repeats. It cannot hold an array or an edit."""
        if self._job.setup.is_edited():
            raise SwitchbackError("the planner has been edited, and a request cannot hold that. Pickle the result")
        self._job.request().save(absolute(path))

    def picture(self) -> bytes:
        """The picture, as PNG."""
        return self._file_content(".png")

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.notes])

    def _repr_png_(self) -> bytes | None:
        return self.picture()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_outcome": None}

    def _file_content(self, extension: str) -> bytes:
        return next((content for _, content in self._files(extension)), b"")

    def _files(self, extension: str) -> list[tuple[str, bytes]]:
        """The name and the content of the file itself, and then of any that go beside it."""
        return self._native().encode(self._job.request(), "result" + extension)

    def _ground(self) -> _native.Terrain:
        terrain = self._native().terrain()
        assert terrain is not None, "only a matrix keeps none"
        return terrain

    def _route(self, path: dict[str, Any], index: int) -> Route:
        return Route(path, json.loads(self._ground().frame())["crs"], partial(_geometry, self._native(), index))

    def _routes(self) -> tuple[Route, ...]:
        return tuple(self._route(path, index) for index, path in enumerate(json.loads(self._native().routes())))

    def _native(self) -> _native.Outcome:
        if self._outcome is None:
            done = self._job.run()
            if _answer(done.facts.details) != _answer(self.details):
                raise SwitchbackError(
                    "this result was pickled, and its query now gives another. Its files or Switchback's version have "
                    "changed, so run the query again"
                )
            self._outcome = done.outcome
        return self._outcome


def _geometry(outcome: _native.Outcome, index: int) -> Any:
    return json.loads(outcome.geometry(index))


def _answer(details: dict[str, Any]) -> dict[str, Any]:
    """All but how it was found."""
    return {name: value for name, value in details.items() if name not in ("search", "notices")}
