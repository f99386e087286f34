"""CPU time of two builds over a file of trips: python -m benches.processes.trips CASES OURS [THEIRS].

CASES has a line of JSON a trip, with its `name` and the binary's `args`. Files in them are relative to CASES.
"""

import argparse
import json
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

CPU_CAP_S = 30


@dataclass(frozen=True)
class Run:
    cpu_s: float
    outcome: str


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cap_cpu() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))


def plan(binary: Path, args: list[str], folder: Path) -> Run:
    before_s = children_cpu_s()
    command = [str(binary.resolve()), *args, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, preexec_fn=cap_cpu)
    cpu_s = children_cpu_s() - before_s
    if done.returncode < 0:
        return Run(cpu_s, "capped" if cpu_s > CPU_CAP_S - 1 else "crashed")
    result = json.loads(done.stdout)
    return Run(cpu_s, f"{result['route']['length_m']:.0f} m" if result["status"] == "ok" else result["status"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("binaries", type=Path, nargs="+")
    options = parser.parse_args()
    totals_s = [0.0] * len(options.binaries)
    for case in map(json.loads, options.cases.read_text().splitlines()):
        runs = [plan(binary, case["args"], options.cases.parent) for binary in options.binaries]
        totals_s = [total_s + run.cpu_s for total_s, run in zip(totals_s, runs, strict=True)]
        print(f"{case['name']:32}", *(f"{run.cpu_s:7.2f} s {run.outcome:>10}" for run in runs), flush=True)
    print(f"{'all':32}", *(f"{total_s:7.2f} s {total_s / totals_s[0]:8.1f} x" for total_s in totals_s))


if __name__ == "__main__":
    main()
