"""A planner whose world changes, next steps and trajectories."""

import pickle

import numpy as np
import pytest
import shapely

from switchback import ArgumentError, Cell, NoRouteError, Planner, SwitchbackError, Terrain

START, GOAL = Cell(column=5, row=20), Cell(column=55, row=20)


def level():
    return Terrain(np.zeros((40, 60)), cell_size=10)


def test_edits_give_the_routes_of_a_new_planner():
    terrain = level()
    planner = Planner(terrain, "tank")
    before = planner.plan(START, GOAL)
    heights, costs = np.zeros((40, 60)), np.ones((40, 60))
    heights[15:26, 28:31], costs[:20, 35:45] = -30, 5

    assert not planner.set_heights([[-30.0]], row=2, column=2).breaks(before)
    planner.set_heights([[0]], row=2, column=2)
    assert planner.set_heights(heights[15:26, 28:31], row=15, column=28).breaks(before)
    planner.set_costs(costs[:20, 35:45], row=0, column=35)
    expected = Planner(Terrain(heights, cell_size=10), "tank", cost=costs).plan(START, GOAL).route.points
    for same in (planner, pickle.loads(pickle.dumps(planner)), Planner(planner.terrain, "tank", cost=costs)):
        assert np.array_equal(same.plan(START, GOAL).route.points, expected)
        assert np.array_equal(same.terrain.read(), heights)
    assert not terrain.read().any()
    assert pickle.loads(pickle.dumps(before)).profile()["ground_m"].min() == 0


def test_a_zone_and_a_wall_come_and_go():
    planner = Planner(level(), "land")
    plan = planner.plan(START, GOAL)
    x, y, _ = plan.route.points.mean(axis=0)
    assert planner.add_zone("fire", shapely.Point(x, y).buffer(60)).breaks(plan)
    assert planner.plan(START, GOAL).route.length_m > 510
    planner.remove_zone("fire")
    planner.set_mask(np.ones((40, 1), bool), row=0, column=30)
    with pytest.raises(NoRouteError):
        planner.plan(START, GOAL)
    planner.set_mask(np.zeros((9, 1), bool), row=16, column=30)
    assert planner.plan(START, GOAL).route.length_m == pytest.approx(500)


def test_edits_that_are_refused():
    planner = Planner(level(), "land")
    with pytest.raises(ArgumentError, match="outside"):
        planner.set_heights(np.ones((5, 5)), row=38, column=0)
    with pytest.raises(ArgumentError, match="from 0"):
        planner.set_costs([[2]], row=-1, column=0)
    with pytest.raises(ArgumentError, match="no zone is named"):
        planner.remove_zone("fire")
    with pytest.raises(ArgumentError, match="old heights"):
        Planner(level(), "land", water_level=-5).set_heights([[-9]], row=1, column=1)
    planner.set_costs([[2]], row=1, column=1)
    with pytest.raises(SwitchbackError, match="edited"):
        planner.plan(START, GOAL).save_request("job.toml")


def test_next_steps_reach_the_goal():
    reach = Planner(level(), "tank").reach(goal=GOAL)
    steps = [reach.next_step(START, 0)]
    while not steps[-1].is_last:
        steps.append(reach.next_step(steps[-1].to, steps[-1].heading_deg))
    assert [step.heading_deg for step in steps] == pytest.approx([90] * len(steps))
    assert reach.cost_at(steps[-1].to) == steps[-1].cost_left == 0


def test_a_trajectory_agrees_with_the_csv():
    plan = Planner(level(), "land", speed=10, acceleration=1).plan(START, GOAL)
    trajectory, rows = plan.trajectory(), plan.profile()
    assert (trajectory.duration_s, trajectory.length_m) == pytest.approx((60, 500))
    assert trajectory.at_time(4)["distance_m"] == pytest.approx(8)
    motions = trajectory.at_distance(rows["distance_m"])
    for name in ("time_s", "x", "speed_m_s", "east_m_s", "heading_deg", "curvature_per_m"):
        assert motions[name] == pytest.approx(rows[name], abs=1e-3)
