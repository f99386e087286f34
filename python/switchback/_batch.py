"""Many queries on several threads."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

from ._calls import THREADS, WARNER, WATCHER
from .errors import SwitchbackError

Item = TypeVar("Item")
Done = TypeVar("Done")
_SECONDS_PER_LOOK = 0.05


def map_in_order(
    work: Callable[[Item], Done], items: Sequence[Item], threads: int | None
) -> list[Done | SwitchbackError]:
    """An item's own error takes the place of its result. Any other exception cancels them all."""
    is_over = threading.Event()
    watcher = WATCHER.get()
    warner = WARNER.get()

    def stop_if_over(_doing: str) -> None:
        if is_over.is_set():
            raise CancelledError

    def start_thread() -> None:
        WATCHER.set(stop_if_over)
        WARNER.set(warner)
        THREADS.set(1)

    def attempt(item: Item) -> Done | SwitchbackError:
        try:
            return work(item)
        except SwitchbackError as error:
            return error

    results: list[Done | SwitchbackError] = []
    pool = ThreadPoolExecutor(os.cpu_count() if threads is None else threads, initializer=start_thread)
    try:
        for future in [pool.submit(attempt, item) for item in items]:
            is_done = False
            while not is_done:
                if watcher:
                    watcher(f"{len(results)} of {len(items)} trips")
                is_done = bool(wait([future], _SECONDS_PER_LOOK).done)
            results.append(future.result())
    finally:
        is_over.set()
        pool.shutdown(cancel_futures=True)
    return results
