"""What the plugin needs in order to load in other versions of QGIS and Python than these."""

import configparser
import enum
import re
import sys
from pathlib import Path

import qgis.core
from qgis.core import QgsApplication
from qgis.PyQt import QtCore

SOURCE = Path(__file__).resolve().parents[1] / "switchback_qgis"


def test_qgis_4_is_within_the_versions():
    metadata = configparser.ConfigParser()
    metadata.read(SOURCE / "metadata.txt")
    assert float(metadata["general"]["qgisMaximumVersion"]) >= 4.99


def test_every_enum_is_scoped_as_qt_6_demands():
    text = "".join(path.read_text() for path in SOURCE.glob("*.py"))
    classes = vars(qgis.core) | vars(QtCore)
    members = {name: getattr(classes[name[0]], name[1]) for name in re.findall(r"\b(Q[A-Za-z]\w+)\.(\w+)", text)}
    assert ("QgsProcessing", "SourceType") in members
    assert [name for name, it in members.items() if isinstance(it, (int, enum.Enum)) and type(it) is not int] == []


def test_an_old_python_gets_advice_in_place_of_the_tools(monkeypatch):
    tool = QgsApplication.processingRegistry().algorithmById("switchback:plan")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 9, 5))
        can_execute, advice = tool.canExecute()
    assert not can_execute
    assert "needs Python 3.10 or later, and this QGIS has 3.9" in advice
