"""Starts QGIS with no display, and loads the plugin from its zip as a user's QGIS would."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

import pytest

# Without GDAL_PAM_ENABLED, QGIS would leave its statistics beside the sample DEM.
os.environ |= {"QT_QPA_PLATFORM": "offscreen", "GDAL_PAM_ENABLED": "NO"}

from mirror import mirror, server
from qgis.core import QgsApplication, QgsProject

__all__ = ["mirror", "server"]


@pytest.fixture(scope="session")
def home():
    """A folder of QGIS's settings with the plugin in it, by the command in the manual."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "switchback_qgis.zip")
        source = Path(__file__).resolve().parents[1] / "switchback_qgis"
        subprocess.run([sys.executable, "-m", "zipfile", "-c", archive, source], check=True)
        plugins = Path(folder, "profiles", "default", "python", "plugins")
        ZipFile(archive).extractall(plugins)
        os.environ["QGIS_CUSTOM_CONFIG_PATH"] = folder
        sys.path.insert(0, str(plugins))
        yield Path(folder)


@pytest.fixture(scope="session")
def plugin(home):
    application = QgsApplication([], False)
    application.initQgis()
    import switchback_qgis

    loaded = switchback_qgis.classFactory(None)
    loaded.initProcessing()
    yield loaded
    loaded.unload()
    application.exitQgis()


@pytest.fixture(autouse=True)
def project(plugin):
    yield QgsProject.instance()
    QgsProject.instance().clear()
