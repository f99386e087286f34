"""The types, the docstrings and the command that the wheel installs."""

import inspect
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import ACROSS, ROOT, ST_HELENS
from switchback._flags import FLAGS

import switchback
from switchback import options
from switchback.planner import _own_flags

MYPY_CONFIG = ["--mypy-config-file", str(ROOT / "python" / "pyproject.toml")]


def test_the_stubs_match_the_native_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "switchback._native", *MYPY_CONFIG], check=True)


def test_a_type_checker_sees_the_arguments_and_the_results():
    Path("use.py").write_text(
        "import switchback\n"
        "plan = switchback.plan('dem.tif', (46.2, -122.2), [(46.2, -122.1)], vehicle='tank', max_climb='10%')\n"
        "length: str = plan.route.length_m\n"
        "switchback.Planner('dem.tif', 'tank', max_clim=3)\n"
    )
    lines = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True).stdout.splitlines()
    assert [line.split(": error")[0] for line in lines if ": error" in line] == ["use.py:3", "use.py:4"]


def arguments_of(method):
    """Those that are named, and those of the typed dictionary that it unpacks."""
    names = set()
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            names |= set(getattr(options, parameter.annotation.removeprefix("Unpack[")[:-1]).__annotations__)
        else:
            names.add(name)
    return names - {"self", "dem", "transform", "terrain", "prepare", "route", "mission", "path"}


def test_each_flag_is_a_typed_argument():
    """When this fails after a flag was added, the flag already works. Add its line to options.py."""
    planner = switchback.Planner
    assert arguments_of(switchback.Terrain.__init__) == set(FLAGS["terrain"])
    assert arguments_of(planner.__init__) == set(FLAGS["planner"])
    assert arguments_of(switchback.Plan.save) == set(FLAGS["save"]) - {"path"}
    assert arguments_of(planner.plan_mission) == set(_own_flags("plan"))
    for command in ("check", "lift", "corridor", "matrix"):
        assert arguments_of(getattr(planner, command)) == set(_own_flags(command))
    assert arguments_of(planner.reach) == set(_own_flags("reach")) - {"isochrones", "nearest"}
    assert arguments_of(switchback.fetch) == set(FLAGS["fetch"]) - {"path"}


@pytest.mark.parametrize("name", switchback.__all__)
def test_all_that_is_public_has_a_docstring(name):
    item = getattr(switchback, name)
    methods = [member for own, member in vars(item).items() if not own.startswith("_") and callable(member)]
    for documented in (item, *methods):
        assert documented.__doc__
        assert "--" not in documented.__doc__.replace("`--json`", "")


def test_the_installed_command_plans_and_keeps_its_exit_statuses():
    program = Path(sysconfig.get_path("scripts"), "switchback")
    plan = [program, "plan", ST_HELENS, *ACROSS, "--vehicle"]
    assert subprocess.run([*plan, "helicopter", "-o", "flight.gpx"]).returncode == 0
    assert "<rte>" in Path("flight.gpx").read_text()
    assert subprocess.run([*plan, "rover", "--max-slope=1", "--no-explain"]).returncode == 1
    assert subprocess.run([*plan, "submarine"]).returncode == 2
    version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    assert version.split() == ["switchback", switchback.__version__]
