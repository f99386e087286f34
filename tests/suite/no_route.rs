//! "No route" explained, on ground whose answers are known.

use switchback::{
    Cancel, Error, Explanation, Frame, GridPoint, Layer, Limit, Moves, Planner, Stopped, Terrain,
    Trip, TripPoint, Vehicle,
};

/// 40 by 20 cells of 10 m.
fn ground(height_m: impl Fn(usize, usize) -> f32 + Send + Sync + 'static) -> Terrain {
    Terrain::from_fn(Frame::local(40, 20, 10.0).unwrap(), height_m)
}

/// Level, but for a rise of 50% (26.6 degrees) from column 30 to 33.
fn step() -> Terrain {
    ground(|column, _| 5.0 * (column.clamp(30, 33) - 30) as f32)
}

fn at(column: f64) -> GridPoint {
    GridPoint::new(column, 10.0)
}

fn across() -> Trip {
    Trip::new(at(3.0), at(37.0))
}

/// Also checks that any limits that it suggests do give a route.
#[track_caller]
fn explain(planner: &Planner, trip: &Trip) -> Explanation {
    let Err(Error::NoRoute(failure)) = planner.plan_trip(trip) else {
        panic!("expected no route")
    };
    let why = planner.explain(trip, &failure).unwrap();
    if !why.working_limits().is_empty() {
        let set = |vehicle: Vehicle, &(limit, value): &(Limit, f64)| vehicle.with(limit, value);
        let vehicle = why
            .working_limits()
            .iter()
            .fold(planner.vehicle().clone(), set);
        planner
            .clone()
            .with_vehicle(vehicle)
            .plan_trip(trip)
            .unwrap();
    }
    why
}

#[test]
fn a_step_over_the_greatest_slope_shuts_in_the_smaller_side() {
    let planner = Planner::new(&step(), Vehicle::rover().on_its_line());
    let why = explain(&planner, &across());
    assert!(why.proved());
    assert_eq!(why.working_limits(), [(Limit::MaxSlope, 27.0)]);
    let pocket = why.shut_in().unwrap();
    assert_eq!(
        (pocket.point(), pocket.area_m2().round()),
        (TripPoint::Goal, 7.0 * 20.0 * 100.0)
    );
    assert_eq!(why.distance_left_m().round(), 70.0);
    assert_eq!(
        explain(&planner, &Trip::new(at(37.0), at(3.0)))
            .shut_in()
            .unwrap()
            .point(),
        TripPoint::Start
    );
    let by_way_of = Trip::new(at(3.0), at(5.0)).via(at(20.0)).via(at(37.0));
    assert_eq!(
        explain(&planner, &by_way_of).shut_in().unwrap().point(),
        TripPoint::Via(1)
    );
}

#[test]
fn a_route_that_other_moves_find_is_not_proved_impossible() {
    let planner = Planner::new(&step(), Vehicle::land().with(Limit::MaxClimb, 15.0));
    assert!(planner.plan_trip(&across()).is_ok());
    let why = explain(&planner.moves(Moves::Four), &across());
    assert!(!why.proved() && why.to_string().contains("not proved"));
    assert_eq!(why.working_limits(), [(Limit::MaxClimb, 27.0)]);
}

#[test]
fn climb_and_descent_bind_together_on_a_ridge() {
    let ridge = ground(|column, _| if column == 20 { 5.0 } else { 0.0 });
    let vehicle = Vehicle::land()
        .with(Limit::MaxClimb, 10.0)
        .with(Limit::MaxDescent, 10.0);
    let why = explain(&Planner::new(&ridge, vehicle).moves(Moves::Four), &across());
    assert_eq!(
        why.working_limits(),
        [(Limit::MaxClimb, 27.0), (Limit::MaxDescent, 27.0)]
    );
}

#[test]
fn a_ridge_over_the_ceiling_is_proved_and_a_higher_ceiling_tried() {
    let ridge = ground(|column, _| {
        if (19..22).contains(&column) {
            195.0
        } else {
            0.0
        }
    });
    let vehicle = Vehicle::air()
        .with(Limit::Clearance, 50.0)
        .with(Limit::Ceiling, 150.0);
    let why = explain(&Planner::new(&ridge, vehicle), &across());
    assert!(why.proved());
    assert_eq!(why.working_limits(), [(Limit::Ceiling, 250.0)]);
}

#[test]
fn missing_data_and_blocked_cells_are_told_apart() {
    let torn = ground(|column, _| if column == 20 { f32::NAN } else { 0.0 });
    let why = explain(&Planner::new(&torn, Vehicle::tank()), &across());
    let words = why.to_string();
    assert!(
        why.proved() && words.contains("`void-height") && !words.contains("`avoid"),
        "{words}"
    );

    let flat = ground(|_, _| 0.0);
    let diagonal = Layer::from_fn(flat.frame(), |column, row| f32::from(column == row + 10));
    let planner = Planner::new(&flat, Vehicle::tank()).avoid(diagonal);
    for (trip, cause) in [
        (across(), "meets blocked cells"),
        (Trip::new(at(3.0), at(20.0)), "goal is on an obstacle"),
    ] {
        let why = explain(&planner, &trip);
        let words = why.to_string();
        assert!(why.proved() && why.working_limits().is_empty(), "{words}");
        assert!(
            words.contains(cause) && words.contains("`avoid") && !words.contains("`void-height"),
            "{words}"
        );
    }
}

#[test]
fn a_gap_too_narrow_for_the_margin_names_one_that_fits() {
    let flat = ground(|_, _| 0.0);
    let wall = Layer::from_fn(flat.frame(), |column, row| {
        f32::from(column == 20 && row != 10)
    });
    let why = explain(
        &Planner::new(&flat, Vehicle::land().with(Limit::Margin, 12.0)).avoid(wall),
        &across(),
    );
    assert!(!why.proved());
    assert_eq!(why.working_limits(), [(Limit::Margin, 4.0)]);
}

#[test]
fn a_cap_on_waypoints_can_be_what_binds() {
    let holed = ground(|column, row| {
        if (column, row) == (20, 10) {
            f32::NAN
        } else {
            0.0
        }
    });
    let planner = Planner::new(&holed, Vehicle::land()).max_waypoints(2);
    let why = explain(&planner, &across());
    assert!(!why.proved() && why.shut_in().is_none());
    assert!(
        planner
            .max_waypoints(why.working_max_waypoints().unwrap())
            .plan_trip(&across())
            .is_ok()
    );
}

#[test]
fn explaining_can_be_cancelled() {
    let cancel = Cancel::new();
    let planner = Planner::new(&step(), Vehicle::rover()).cancel_with(&cancel);
    let Err(Error::NoRoute(failure)) = planner.plan_trip(&across()) else {
        panic!("expected no route")
    };
    cancel.cancel();
    assert!(matches!(
        planner.explain(&across(), &failure),
        Err(Error::Stopped(Stopped::Cancelled))
    ));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_writes_a_picture_and_no_route_file() {
    let folder = tempfile::tempdir().unwrap();
    let header = "ncols 6\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\n";
    std::fs::write(
        folder.path().join("step.asc"),
        format!("{header}{}", "0 0 0 0 5 5\n".repeat(3)),
    )
    .unwrap();
    let run = |more: &str| {
        let line =
            format!("plan step.asc --from cell:0,1 --to cell:5,1 --vehicle rover --json {more}");
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_switchback"));
        let output = command
            .args(line.split_whitespace())
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let result = run("-o why.png -o route.json");
    assert_eq!(
        (&result["status"], &result["proved"]),
        (&"no-route".into(), &true.into())
    );
    assert_eq!(
        (&result["shut_in"], &result["works_with"]["max-slope"]),
        (&"goal".into(), &27.0.into())
    );
    assert!(
        std::fs::read(folder.path().join("why.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    assert!(!folder.path().join("route.json").exists());
    assert!(run("--no-explain").get("works_with").is_none());
}

/// Level ground of 400 by 400 cells, on which the cells that `is_wall` picks are blocked.
fn walled(is_wall: fn(usize, usize) -> bool) -> Planner {
    let level = Terrain::from_fn(Frame::local(400, 400, 10.0).unwrap(), |_, _| 0.0);
    let walls = Layer::from_fn(level.frame(), move |x, y| f32::from(is_wall(x, y)));
    Planner::new(&level, Vehicle::land()).avoid(walls)
}

/// The cell at 300,20 is walled in, and the way to its wall leads round the far end of a long one.
fn long_way_round(x: usize, y: usize) -> bool {
    x == 200 && y < 390 || x.abs_diff(300).max(y.abs_diff(20)) == 3
}

#[test]
fn the_nearest_point_is_the_nearest_that_can_be_reached() {
    let [start, via, goal] = [190.0, 100.0, 300.0].map(|column| GridPoint::new(column, 20.0));
    let planner = walled(long_way_round);
    for planner in [
        planner.clone(),
        planner.clone().snap_m(10.0),
        planner.prepared().unwrap(),
    ] {
        for trip in [Trip::new(start, goal), Trip::new(start, goal).via(via)] {
            let why = explain(&planner, &trip);
            assert_eq!(why.distance_left_m().round(), 40.0);
            assert!(why.is_nearest_certain());
            assert!(why.to_string().contains("reached is 40 m from the goal.\n"));
            let failure = why.to_no_route();
            assert_eq!(failure.nearest(), why.nearest());
            assert_eq!(planner.check(failure.partial().points()).unwrap(), []);
        }
    }
}

#[test]
fn a_goal_on_an_obstacle_is_approached_through_the_via_points() {
    let trip = Trip::new(at(3.0), GridPoint::new(303.0, 20.0)).via(at(100.0));
    let why = explain(&walled(long_way_round), &trip);
    assert_eq!(why.distance_left_m().round(), 10.0);
    assert_eq!(why.surroundings()[1].point(), TripPoint::Goal);
}

#[test]
fn the_nearest_point_may_be_reached_from_a_snapped_start() {
    // The start can be moved out of its pen, and the goal is too deep in its own.
    let planner = walled(|x, y| {
        x.abs_diff(50).max(y.abs_diff(50)) == 2 || x.abs_diff(300).max(y.abs_diff(50)) == 20
    });
    let trip = Trip::new(GridPoint::new(50.0, 50.0), GridPoint::new(300.0, 50.0));
    assert_eq!(explain(&planner, &trip).distance_left_m().round(), 2490.0);
    let why = explain(&planner.snap_m(50.0), &trip);
    assert_eq!(why.distance_left_m().round(), 210.0);
    assert!(why.to_string().contains("with the start moved by"));
}
