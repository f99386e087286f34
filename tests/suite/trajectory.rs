//! Motion along a route, by time and by distance.

use fastrand::Rng;
use switchback::{Limit, Planner, Spec, Terrain, Trajectory, Trip, Vehicle};

use crate::support::{assert_near, cell, flat, hills, point, random_cell, shaped};

fn along(terrain: &Terrain, vehicle: Vehicle, cells: &[[f64; 3]]) -> Trajectory {
    let points = Vec::from_iter(cells.iter().map(|&it| point(terrain.frame(), it)));
    Planner::new(terrain, vehicle)
        .route(&points)
        .unwrap()
        .trajectory()
}

#[test]
fn on_a_straight_it_gains_speed_cruises_and_brakes() {
    let rover = Vehicle::land()
        .with_spec(Spec::Speed, 10.0)
        .with_spec(Spec::Acceleration, 1.0);
    let trajectory = along(&flat(60, 9), rover, &[[5.0, 4.0, 0.0], [55.0, 4.0, 0.0]]);
    assert_near(trajectory.duration_s(), 60.0, 1e-6, "seconds");
    for [time_s, distance_m, speed_m_s] in [
        [0.0; 3],
        [4.0, 8.0, 4.0],
        [30.0, 250.0, 10.0],
        [58.0, 498.0, 2.0],
        [60.0, 500.0, 0.0],
    ] {
        for motion in [
            trajectory.at_time(time_s),
            trajectory.at_distance(distance_m),
        ] {
            let found = [
                motion.time_s,
                motion.at.column,
                motion.velocity_m_s.x,
                motion.heading_deg,
            ];
            for (found, expected) in
                found
                    .into_iter()
                    .zip([time_s, 5.0 + distance_m / 10.0, speed_m_s, 90.0])
            {
                assert_near(found, expected, 1e-3, format!("{motion:?}"));
            }
        }
    }
    assert_eq!(trajectory.at_time(-5.0), trajectory.at_time(0.0));
    assert_eq!(
        trajectory.at_time(f64::INFINITY),
        trajectory.at_distance(1e9)
    );
}

#[test]
fn on_a_plane_pitch_and_roll_are_those_of_the_ground() {
    let ramp = shaped(40, 40, |column, _| column);
    let slope_deg = ((ramp.height_m(cell(1, 0)).unwrap() - ramp.height_m(cell(0, 0)).unwrap())
        / 10.0)
        .atan()
        .to_degrees();
    // East and uphill, then south with the hill on its left.
    let trajectory = along(
        &ramp,
        Vehicle::land(),
        &[[5.0, 5.0, 0.0], [25.0, 5.0, 0.0], [25.0, 30.0, 0.0]],
    );
    let [up, across] = [50.0, trajectory.length_m() - 50.0].map(|it| trajectory.at_distance(it));
    for (found, expected) in [
        (up.pitch_deg, slope_deg),
        (up.roll_deg, 0.0),
        (across.pitch_deg, 0.0),
        (across.roll_deg, slope_deg),
    ] {
        assert_near(found, expected, 1e-6, "degrees");
    }
    let corner = trajectory.at_distance(trajectory.length_m() - 250.0);
    assert!(
        corner.curvature_per_m > 0.0 && corner.speed_m_s > 0.5,
        "{corner:?}"
    );
    assert_near(corner.heading_deg, 135.0, 1e-3, "halfway round");
}

#[test]
fn an_aeroplane_banks_as_its_turn_radius_needs() {
    let vehicle = Vehicle::air()
        .with_spec(Spec::Speed, 20.0)
        .with(Limit::TurnRadius, 100.0);
    let trip = Trip::new(cell(30, 50), cell(70, 50))
        .leaving_deg(0.0)
        .arriving_deg(180.0);
    let plan = Planner::new(&flat(100, 100), vehicle)
        .search(&trip)
        .unwrap()
        .finish()
        .unwrap();
    let motion = plan.route().trajectory().at_distance(70.0);
    assert_near(motion.speed_m_s, 20.0, 0.01, "speed");
    assert_near(motion.curvature_per_m, 0.01, 5e-4, "curvature");
    assert_near(
        motion.roll_deg,
        (4.0_f64 / 9.81).atan().to_degrees(),
        1.0,
        "bank",
    );
}

#[test]
fn any_trajectory_keeps_its_limits_and_stays_on_its_route() {
    const STEP_S: f64 = 0.05;
    let mut tried = 0;
    for seed in 0..12 {
        let (mut rng, terrain) = (Rng::with_seed(seed), hills(seed, 60, 60));
        let vehicle =
            [Vehicle::tank(), Vehicle::hiker(), Vehicle::multirotor()][seed as usize % 3].clone();
        let [from, via, to] = [0; 3].map(|_| random_cell(&mut rng, terrain.frame()));
        let Ok(plan) = Planner::new(&terrain, vehicle)
            .search(&Trip::new(from, to).via(via))
            .and_then(|it| it.finish())
        else {
            continue;
        };
        let (route, trajectory) = (plan.route(), plan.route().trajectory());
        assert_near(
            trajectory.length_m(),
            route.length_m(),
            1e-3 * route.length_m(),
            "length",
        );
        assert!(trajectory.duration_s() > route.measures().time_s);
        let steps = (trajectory.duration_s() / STEP_S).ceil() as u32;
        let motions =
            Vec::from_iter((0..=steps).map(|it| trajectory.at_time(f64::from(it) * STEP_S)));
        for [before, after] in motions.array_windows() {
            let turn_deg =
                (after.heading_deg - before.heading_deg + 180.0).rem_euclid(360.0) - 180.0;
            assert!(
                (after.speed_m_s - before.speed_m_s).abs() <= 2.0 * STEP_S + 1e-6,
                "{before:?} {after:?}"
            );
            assert!(
                turn_deg.abs() <= 60.0 * STEP_S + 1e-6,
                "{before:?} {after:?}"
            );
            assert!(
                after.speed_m_s.powi(2) * after.curvature_per_m.abs() <= 3.0 + 1e-6,
                "{after:?}"
            );
            assert!(
                terrain.frame().distance_m(before.at, after.at)
                    <= 1.2 * (after.distance_m - before.distance_m) + 1e-6
            );
            let off = |[from, to]: &[switchback::nalgebra::Point3<f64>; 2]| {
                (after.point - from).xy().norm() + (to - after.point).xy().norm()
                    - (to - from).xy().norm()
            };
            assert!(
                route.points().array_windows().any(|leg| off(leg) < 1e-6),
                "{after:?}"
            );
        }
        assert!((motions[motions.len() - 1].point - route.points()[route.len() - 1]).norm() < 1e-6);
        tried += 1;
    }
    assert!(tried >= 8, "{tried}");
}

#[test]
fn a_route_of_no_length_takes_no_time() {
    let trajectory = along(&flat(9, 9), Vehicle::tank(), &[[4.0, 4.0, 0.0]; 2]);
    let motion = trajectory.at_time(3.0);
    assert_eq!(
        (
            trajectory.duration_s(),
            motion.speed_m_s,
            motion.pitch_deg,
            motion.at
        ),
        (0.0, 0.0, 0.0, cell(4, 4))
    );
}
