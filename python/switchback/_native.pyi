"""The commands, run in this process.

A method that takes a `Runner` releases the GIL. It returns a transcript, which is the JSON that `_calls.Output` reads,
and what it made, or None.
"""

from collections.abc import Callable, Sequence
from typing import final

__all__ = ["VERSION", "Product", "Runner", "Session", "flag_table", "main"]

VERSION: str

@final
class Runner:
    """How work is run: on so many threads (0 is one a core), and with a watcher that may stop it by raising."""

    def __new__(cls, threads: int, watcher: Callable[[str], object] | None) -> Runner: ...

@final
class Session:
    """Arrays, a terrain and a planner that commands use in place of reading them again. It never changes."""

    def __new__(cls) -> Session: ...
    def with_array(
        self,
        name: str,
        shape: Sequence[int],
        cells: bytes,
        transform: Sequence[float] | None,
        crs: str | None,
        nodata: float | None,
        unit: str | None,
    ) -> Session: ...
    def with_terrain(self, runner: Runner, flags: Sequence[str]) -> tuple[str, Session | None]: ...
    def with_planner(self, runner: Runner, flags: Sequence[str], prepare: bool) -> tuple[str, Session | None]: ...
    def run(self, runner: Runner, arguments: Sequence[str]) -> tuple[str, Product | None]: ...
    def terrain(self) -> Product | None: ...

@final
class Product:
    """What a command made. The questions are those of `src/cli/embedded/product.rs`."""

    def ask(self, runner: Runner, question: str) -> str: ...
    def raster(self, runner: Runner, name: str) -> tuple[str, bytearray | None]: ...

def flag_table() -> str: ...
def main(arguments: Sequence[str]) -> int: ...
