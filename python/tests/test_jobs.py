"""Surveys and rounds of sites."""

import pickle
from pathlib import Path

import geopandas
import pytest
from shapely import box

import switchback

DEM = Path(__file__).resolve().parents[2] / "dem" / "st_helens.tif"
HOME = (46.16, -122.16)
CAMERA = {"sensor_width_mm": 17.3, "focal_length_mm": 12.29, "image_width": 5280, "image_height": 3956}


def test_a_survey_of_a_shape_is_saved_as_sorties_and_a_brief():
    planner = switchback.Planner(DEM, "multirotor", battery="90Wh")
    area = box(-122.166, 46.16, -122.161, 46.163)
    job = planner.survey(area, HOME, sensor=CAMERA | {"least_interval_s": 1}, gsd="2cm", overlap=(75, 70))
    assert job.survey["height_m"] == pytest.approx(0.02 * 5280 * 12.29 / 17.3)
    assert len(job.routes) >= 2
    pickle.loads(pickle.dumps(job)).save("job.plan")
    job.save("job.html")
    assert all(planner.check(f"job-{number + 1}.plan") for number in range(len(job.routes)))
    assert "Sortie 2" in Path("job.html").read_text()


def test_sites_keep_their_names_and_are_shared_between_sorties():
    places = geopandas.points_from_xy([-122.18, -122.145], [46.16, 46.15], crs=4326)
    sites = geopandas.GeoDataFrame({"name": ["west", "east"]}, geometry=places)
    planner = switchback.Planner(DEM, "multirotor", battery="80Wh")
    job = planner.plan_sorties(HOME, via=sites)
    assert len(job.routes) == 2
    assert sorted(job.details["sites"]) == ["east", "west"]
    with pytest.raises(switchback.ArgumentError, match="plan_sorties"):
        planner.plan_mission(HOME, HOME, via=sites)
