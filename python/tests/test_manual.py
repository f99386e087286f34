"""Every `switchback` command in the README and the manual runs as it is written, and the guides make their files.

A page's commands run in order, in a folder of their own. The files that they read come from earlier commands, from
blocks of the page such as "this `huts.csv`:", or from `manual_inputs.py`.
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import manual_inputs
import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))]
PROMISED_FILES = {
    "docs/guides/drone-mission.md": "flight.plan flight.png",
    "docs/guides/survey.md": "job-1.plan job-2.plan job-1.param job.kml job.html",
    "docs/guides/forest-road.md": "shortest.png road.png road.dxf road.csv road.geojson",
}
# These build, install or measure. CI runs them, or the plugin's tests do.
OTHER_PROGRAMS = re.compile(r"^(cargo|pip|python3?|qgis_process|git|benches/\S+|\.ci/\S+)( .*)?$", re.MULTILINE)
BLOCK_OR_SPAN = re.compile(
    r"^ *```(?P<language>\w*)\n(?P<block>.*?)^ *```|(?<=\n\n)(?P<indented>(?: {4}[^\n]*\n)+)|`(?P<span>[^`]+)`",
    re.DOTALL | re.MULTILINE,
)
SHOWN_FILE = re.compile(r"`([\w-]+\.\w+)`:\n\n```(?!sh)\w*\n(.*?)```", re.DOTALL)
# A window would stay open until it was closed, so the view is saved as a picture.
PRELUDE = """
set -o pipefail
switchback() {
    local words=("${@/#--view/--screenshot=view.png}")
    if [[ $1 == view && " $* " != *" --screenshot"* ]]; then words+=(--screenshot view.png); fi
    %s "${words[@]}"
}
"""


def commands_in(text):
    """Each block of shell commands, and each command within a sentence or a table that has no placeholder."""
    for found in BLOCK_OR_SPAN.finditer(text):
        code = textwrap.dedent(found["block"] or found["indented"] or "").replace("\\\n", " ")
        code = re.sub(r"^cargo run (--release )?-- ", "switchback ", code, flags=re.MULTILINE)
        if found["language"] in ("sh", "bash", "shell"):
            if script := OTHER_PROGRAMS.sub("", code).strip():
                yield script
        elif found["span"] is None:
            yield from filter(is_whole_command, code.splitlines())
        elif completions := re.search(r"switchback completions [a-z]+", found["span"]):
            # The rest of the line would edit a profile.
            yield completions[0]
        elif is_whole_command(span := " ".join(found["span"].split())):
            yield span


def is_whole_command(line):
    words = line.split()
    has_placeholder = re.search(r"(?<![\w:$])([A-Z]{3,}|[NV])(?![\w:])|\.\.\.", line)
    # `switchback view` and `switchback plan --snap` only name a command or a flag.
    has_arguments = words[1:] == ["demo"] or any(not word.startswith("-") for word in words[2:])
    return words[:1] == ["switchback"] and has_arguments and not has_placeholder


def files_named_in(script):
    """All but the outputs."""
    script = re.sub(r"(-o|--output|--screenshot|--save|--nearest|>) \S+", "", script)
    return sorted(set(re.findall(r"(?<![^\s='\"])([\w/-]*[a-z][\w-]*\.[a-z]{3,})\b", script)))


def link_samples():
    for folder in ("dem", "examples", "tables"):
        Path(folder).symlink_to(ROOT / folder)
    Path("docs").mkdir()


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_in((ROOT / page).read_text()))])
def test_the_commands_of_a_page(page, mirror, monkeypatch):
    text = (ROOT / page).read_text()
    link_samples()
    for name, content in SHOWN_FILE.findall(text):
        Path(name).write_text(content)
    mirror.files |= manual_inputs.files_on_the_mirror()
    monkeypatch.setenv("HOME", os.getcwd())
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    # The Python package's command has no viewer, so CI names the binary that cargo built.
    binary = os.environ.get("SWITCHBACK_BINARY", str(ROOT / "target" / "debug" / "switchback"))
    assert Path(binary).is_file(), "Run cargo build, or name the binary in SWITCHBACK_BINARY"

    for script in commands_in(text):
        # Every address leads to the test's own server.
        script = re.sub(r"https?://[^/\s'\"]+", mirror.url, script)
        for name in files_named_in(script):
            if name in manual_inputs.MAKERS and not Path(name).exists():
                manual_inputs.MAKERS[name](name)
        shell = ["bash", "-e", "-c", PRELUDE % shlex.quote(binary) + script]
        done = subprocess.run(shell, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600)
        if done.returncode != 0:
            missing = [name for name in files_named_in(script) if not Path(name).exists()]
            advice = f"Nothing makes {missing}. Show it on the page, or add it to manual_inputs.py." if missing else ""
            said = done.stdout[-1000:] + done.stderr[-2000:]
            pytest.fail(f"{page}: status {done.returncode} from\n\n{script}\n\n{said}\n{advice}", pytrace=False)
    assert all(Path(name).stat().st_size > 100 for name in PROMISED_FILES.get(page, "").split())


def test_the_python_guide():
    link_samples()
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "guides" / "python.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True, timeout=600)
    assert all(
        Path(name).stat().st_size > 100 for name in ("huts.gpkg", "seconds.tif", "huts.png", "west_to_south.gpx")
    )


def test_commands_are_found_wherever_a_page_shows_them():
    page = """Run `switchback demo`, or `switchback plan DEM --from POINT`, or `switchback view`.

    switchback info a.tif --crs EPSG:4326

```sh
cargo test
switchback info \\
b.tif
```

| `switchback info c.tif` |

```text
switchback info d.tif
switchback info DEM
```
"""
    found = [" ".join(script.split()[1:3]) for script in commands_in(page)]
    assert found == ["demo", "info a.tif", "info b.tif", "info c.tif", "info d.tif"]
