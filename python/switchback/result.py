"""What every result has: its figures, its words, its picture and its files."""

from __future__ import annotations

import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from . import _jobs, _native
from .errors import SwitchbackError
from .route import Route


class Result:
    """The answer to one query. `print` gives the command's summary, and a notebook shows the picture.

    A pickle holds its figures and its query. To save or draw it after that, the query is run again, and it is an error
    if the answer is no longer the same.
    """

    details: dict[str, Any]
    """All that the command's `--json` gives."""
    notes: tuple[str, ...]
    """What was assumed, and any warnings, for whoever uses the result."""

    def __init__(self, job: _jobs.Job) -> None:
        output, self._product = job.run()
        self._job = job
        self._summary = output.text
        self.details = output.result
        self.notes = output.notes

    def save(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Writes a file, whole or not at all, in the format that its extension names. Returns notes for its user."""
        return _jobs.save(self._native(), path, self._job.all_arguments())

    def picture(self) -> bytes:
        """The picture, as PNG."""
        return self._file_content(".png")

    def __str__(self) -> str:
        return "\n".join([self._summary, *self.notes])

    def _repr_png_(self) -> bytes | None:
        return self.picture()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_product": None}

    def _file_content(self, extension: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result" + extension)
            self.save(path)
            return path.read_bytes()

    def _route(self, path: dict[str, Any], index: int, crs: str | None) -> Route:
        return Route(path, crs, partial(_jobs.ask, self._native(), {"geometry": index}))

    def _native(self) -> _native.Product:
        if self._product is None:
            output, product = self._job.run()
            if product is None or _answer(output.result) != _answer(self.details):
                raise SwitchbackError(
                    "this result was pickled, and its query now gives another. Its files or Switchback's version have "
                    "changed, so run the query again"
                )
            self._product = product
        return self._product


def _answer(details: dict[str, Any]) -> dict[str, Any]:
    """All but how it was found."""
    return {name: value for name, value in details.items() if name != "search"}
