"""Wall time and peak memory of fresh processes."""

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass

Command = Sequence[object]


class BenchError(Exception):
    """The comparison cannot be made, or its sides disagree."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int
    output: str


def require(program: str, package: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise BenchError(f"{program} is missing: run `apt-get install {package}`")
    return path


def run(command: Command, allowed: Sequence[int] = (0,)) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode not in allowed:
        raise BenchError(f"`{' '.join(words)}` exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def sample(command: Command, allowed: Sequence[int] = (0,)) -> Sample:
    # A child's ru_maxrss starts at its parent's size, so a tiny parent, GNU time, calls wait4.
    launcher = require("time", "time")
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        output = run([launcher, "--quiet", "--format=%M", f"--output={report.name}", *command], allowed)
        seconds = time.perf_counter() - start
        return Sample(seconds, int(report.read()) * 1024, output)


def side_by_side(commands: Sequence[Command], repeats: int) -> list[Sample]:
    """Each command's median time and greatest peak. They take turns, so that all meet the same load."""
    rounds = [[sample(command) for command in commands] for _ in range(repeats)]
    return [
        Sample(statistics.median(s.seconds for s in side), max(s.peak_bytes for s in side), side[-1].output)
        for side in zip(*rounds, strict=True)
    ]
