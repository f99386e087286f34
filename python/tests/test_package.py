"""The types, the docstrings and the command that the wheel installs."""

import inspect
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import ACROSS, ROOT, ST_HELENS

import switchback
from switchback import options
from switchback._settings import OF_FETCH, OF_PLANNER, OF_SAVE, OF_TERRAIN, SETTINGS, of_task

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


def test_each_setting_is_a_typed_argument():
    """When this fails after a setting was added, the argument already works. Add its line to options.py."""
    planner = switchback.Planner
    assert arguments_of(switchback.Terrain.__init__) == set(OF_TERRAIN)
    assert arguments_of(planner.__init__) == set(OF_PLANNER)
    assert arguments_of(switchback.Plan.save) == set(OF_SAVE)
    assert arguments_of(switchback.fetch) == set(OF_FETCH)
    assert arguments_of(planner.plan_mission) == set(of_task("plan"))
    assert arguments_of(planner.smooth) | set(OF_SAVE) == {*of_task("smooth"), "legs"} - {"route"}
    for task in ("check", "lift", "reach", "corridor", "matrix"):
        assert arguments_of(getattr(planner, task)) == set(of_task(task)) - {"route"}
    groups = {"Task", "Vehicle", "Ground", "Conditions", "Search", "Dem", "Downloads", "Tool", "Argument"}
    assert {setting.group for setting in SETTINGS.values()} == groups, "say in _settings.py what takes the new group"


def test_importing_it_needs_no_optional_package():
    program = "import switchback, sys; sys.exit(bool({'affine', 'geopandas', 'shapely', 'xarray'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", program], check=True)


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
