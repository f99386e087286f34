//! `check` finds a breach of each limit, however the path is cut into legs.

use switchback::nalgebra::Point3;
use switchback::{Fault, Frame, Layer, Limit, Planner, Terrain, Vehicle};

use crate::support::{faults, point};

/// 60 by 60 cells.
fn ground(cell_m: f64, height_m: fn(usize, usize) -> f32) -> Terrain {
    Terrain::from_fn(Frame::local(60, 60, cell_m).unwrap(), height_m)
}

fn level() -> Terrain {
    ground(10.0, |_, _| 0.0)
}

/// It rises to the east at 26.6 degrees.
fn ramp() -> Terrain {
    ground(10.0, |column, _| 5.0 * column as f32)
}

fn on_map(terrain: &Terrain, path: &[[f64; 3]]) -> Vec<Point3<f64>> {
    path.iter().map(|&at| point(terrain.frame(), at)).collect()
}

/// A path in cells, which keeps a limit at one value and breaks it at another.
struct Case {
    terrain: Terrain,
    vehicle: Vehicle,
    path: Vec<[f64; 3]>,
    kept: f64,
    broken: f64,
}

fn case(limit: Limit) -> Case {
    let east = |altitude_m| vec![[10.0, 30.0, altitude_m], [50.0, 30.0, altitude_m]];
    let west = vec![[50.0, 30.0, 0.0], [10.0, 30.0, 0.0]];
    let south = vec![[30.0, 10.0, 0.0], [30.0, 50.0, 0.0]];
    let corner = vec![[10.0, 30.0, 0.0], [20.0, 30.0, 4.0], [20.0, 50.0, 4.0]];
    // Nine degrees at each point, on a radius of 100 m.
    let on_arc = |step: u32| (9.0 * f64::from(step)).to_radians().sin_cos();
    let arc = (0..=20)
        .map(on_arc)
        .map(|(x, y)| [30.0 + 10.0 * x, 30.0 + 10.0 * y, 0.0]);
    let kerb = ground(0.1, |column, _| if column < 30 { 0.0 } else { 0.2 });
    let (land, air) = (Vehicle::land(), Vehicle::air());
    let road = land.clone().with(Limit::MaxCutFill, 10.0);
    let curved_road = road.clone().with(Limit::TurnRadius, 15.0);
    let crest = vec![[10.0, 30.0, 0.0], [15.0, 30.0, 5.0], [20.0, 30.0, 0.0]];
    let rover = land.clone().with(Limit::Footprint, 1.2);
    let (terrain, vehicle, path, [kept, broken]) = match limit {
        Limit::MaxClimb | Limit::MaxSlope => (ramp(), land, east(0.0), [27.0, 26.0]),
        Limit::MaxDescent => (ramp(), land, west, [27.0, 26.0]),
        Limit::MaxSideSlope => (ramp(), land, south, [27.0, 26.0]),
        Limit::MaxCutFill => (level(), land, east(3.0), [3.0, 2.9]),
        Limit::Clearance => (level(), air, east(50.0), [50.0, 50.1]),
        Limit::MaxAgl | Limit::Ceiling => (level(), air, east(50.0), [50.0, 49.9]),
        Limit::Margin | Limit::Footprint => {
            let room_m = if limit == Limit::Margin { 45.0 } else { 90.0 };
            (level(), land, east(0.0), [0.6 * room_m, 1.4 * room_m])
        }
        Limit::Tolerance => (level(), land, east(0.0), [27.0, 63.0]),
        Limit::TurnRadius => (level(), land, arc.collect(), [100.0, 110.0]),
        Limit::MinLeg => (level(), land, corner, [100.0, 102.0]),
        Limit::MaxCurveGrade => (level(), road, corner, [2.3, 2.1]),
        // From 10% up to 10% down at one point, which a chord of 6 m turns on a radius of 30 m.
        Limit::VerticalRadius => (level(), curved_road, crest, [30.0, 32.0]),
        Limit::MaxEndGrade => (level(), curved_road, crest, [5.8, 5.5]),
        Limit::MaxStep => (kerb, rover, east(0.0), [0.3, 0.1]),
        _ => panic!("{} needs a path that breaks it", limit.name()),
    };
    Case {
        terrain,
        vehicle,
        path,
        kept,
        broken,
    }
}

#[test]
fn each_limit_is_broken_by_a_path_and_kept_with_a_looser_value() {
    for &limit in Limit::ALL {
        let case = case(limit);
        // These are distances from an obstacle, here a row of cells that begins 45 m from the path.
        let is_room = matches!(limit, Limit::Margin | Limit::Footprint | Limit::Tolerance);
        let faults_with = |value: f64| {
            let vehicle = case.vehicle.clone().with(limit, value);
            let terrain = case.terrain.for_vehicle(&vehicle).unwrap();
            let mut planner = Planner::new(&terrain, vehicle);
            if is_room {
                let factor = case.terrain.frame().height() / terrain.frame().height();
                let is_blocked = move |_, row| f32::from(row == 35 / factor);
                planner = planner.avoid(Layer::from_fn(terrain.frame(), is_blocked));
            }
            faults(&planner, &on_map(&case.terrain, &case.path))
        };
        let name = if is_room { "avoid" } else { limit.name() };
        assert_eq!(faults_with(case.broken), [name], "{limit:?}");
        assert_eq!(faults_with(case.kept), [""; 0], "{limit:?}");
    }
}

/// A level flight, then `count` legs that take turns at each of the `steps`, and a level flight again.
fn stairs(terrain: &Terrain, count: usize, steps: &[[f64; 2]]) -> Vec<Point3<f64>> {
    let mut path = vec![[5.0, 30.0, 200.0], [10.0, 30.0, 200.0]];
    let level_flight = [[5.0, 0.0]];
    for [cells, rise_m] in steps.iter().cycle().take(count).chain(&level_flight) {
        let [column, row, altitude_m] = path[path.len() - 1];
        path.push([column + cells, row, altitude_m + rise_m]);
    }
    on_map(terrain, &path)
}

#[test]
fn vertical_steps_that_are_each_within_rounding_add_up() {
    let terrain = level();
    let planner = Planner::new(&terrain, Vehicle::helicopter());
    let climb = stairs(&terrain, 1000, &[[0.0, 0.03]]);
    let breaches = planner.check(&climb).unwrap();
    assert_eq!(breaches.len(), 1);
    assert!(matches!(
        breaches[0].fault,
        Fault::Limit {
            limit: Limit::MaxClimb,
            value: 90.0,
            ..
        }
    ));
    assert_eq!(planner.route(&climb).unwrap().measures().climb_deg, 90.0);

    let of = |count, steps: &[[f64; 2]]| faults(&planner, &stairs(&terrain, count, steps));
    assert_eq!(of(1000, &[[0.0, -0.03]]), ["max-descent"]);
    // Treads of 1 cm make a climb of 72 degrees, and those of 10 cm one of 17.
    assert_eq!(of(1000, &[[0.0, 0.03], [0.001, 0.0]]), ["max-climb"]);
    assert_eq!(of(1000, &[[0.0, 0.03], [0.01, 0.0]]), [""; 0]);
    assert_eq!(of(1000, &[[0.0, 0.03], [0.0, -0.03]]), [""; 0]);
    assert_eq!(of(1, &[[0.0, 0.03]]), [""; 0]);
    let multirotor = Planner::new(&terrain, Vehicle::multirotor().with(Limit::MaxAgl, 300.0));
    assert_eq!(faults(&multirotor, &climb), [""; 0]);
}

#[test]
fn a_take_off_cannot_creep_along_the_ground() {
    let terrain = level();
    let planner = Planner::new(&terrain, Vehicle::multirotor());
    let taking_off = |cells_a_step: f64| {
        let step = |step: u32| {
            [
                10.0 + cells_a_step * f64::from(step),
                30.0,
                0.03 * f64::from(step),
            ]
        };
        let mut path: Vec<_> = (0..=1000).map(step).collect();
        path.push([50.0, 30.0, 30.0]);
        faults(&planner, &on_map(&terrain, &path))
    };
    assert_eq!(taking_off(0.0), [""; 0]);
    assert_eq!(taking_off(0.0009), ["clearance"]);
}

#[test]
fn legs_too_short_to_walk_do_not_hide_a_slope() {
    let terrain = ramp();
    let planner = Planner::new(&terrain, Vehicle::land().with(Limit::MaxClimb, 20.0));
    let step = |step: u32| [10.2 + 9e-7 * f64::from(step), 30.3, 0.0];
    let path: Vec<_> = (0..100).map(step).collect();
    assert_eq!(faults(&planner, &on_map(&terrain, &path)), ["max-climb"]);
}
