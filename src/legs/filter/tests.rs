//! The floating-point filter against the exact check.

use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point2, Vector2};

use super::validity::{Validity, filter_leg};
use crate::layers::ZoneSet;
use crate::legs::{Constraints, GroundValidator, Obstacles};
use crate::terrain::{Crs, Frame, Terrain};
use crate::vehicle::{Limit, Vehicle};

/// More than a tile of heights each way.
const WIDTH: usize = 300;
const HEIGHT: usize = 280;

/// Hills with a few voids and cliffs, on a skewed grid or in degrees far to the north.
fn rough_ground(seed: u64) -> Terrain {
    let mut random = fastrand::Rng::with_seed(seed);
    let frame = if seed.is_multiple_of(2) {
        Frame::new(WIDTH, HEIGHT, [0.0, 10.0, 3.0, 0.0, 0.0, -8.0], None)
    } else {
        let degrees = Crs::parse("EPSG:4326").ok();
        Frame::new(WIDTH, HEIGHT, [10.0, 3e-4, 0.0, 70.0, 0.0, -1e-4], degrees)
    };
    let mut heights = Vec::new();
    for row in 0..HEIGHT {
        for column in 0..WIDTH {
            let hill_m = 3000.0 + 45.0 * (column as f32 / 19.0).sin() * (row as f32 / 23.0).cos();
            heights.push(match random.u16(..2000) {
                0 => f32::NAN,
                1 => hill_m + 400.0,
                _ => hill_m + 0.4 * random.f32(),
            });
        }
    }
    Terrain::from_heights(frame.unwrap(), heights).unwrap()
}

fn random_constraints(seed: u64) -> Constraints {
    let vehicle = match seed / 2 {
        0 => Vehicle::tank()
            .with(Limit::MaxClimb, 9.0)
            .with(Limit::MaxDescent, 14.0)
            .with(Limit::MaxSideSlope, 12.0),
        1 => Vehicle::rover().with(Limit::MaxSlope, 13.0),
        2 => Vehicle::hiker(),
        _ => Vehicle::land(),
    };
    // The filter tests the line alone, and the ground beside it is tested after that.
    let vehicle = vehicle.on_its_line();
    let terrain = rough_ground(seed);
    let obstacles = Obstacles::new(
        &terrain,
        &[],
        None,
        ZoneSet::for_land(&terrain, &[]).unwrap(),
    )
    .unwrap();
    let constraints = Constraints::new(&terrain, &vehicle, obstacles, None);
    if seed % 3 == 1 {
        constraints.reversed()
    } else {
        constraints
    }
}

/// Short, middling and long legs by turns.
fn random_leg(random: &mut fastrand::Rng, frame: &Frame, index: usize) -> [Point2<f64>; 2] {
    let mut scatter = |cells: f64| Vector2::new(random.f64(), random.f64()) * cells;
    let reach = [12.0, 40.0, 150.0][index % 3];
    let from = Point2::from(scatter((HEIGHT - 1) as f64));
    let to = frame.clamp(from + scatter(reach).add_scalar(-reach / 2.0));
    if !index.is_multiple_of(5) {
        return [from, to];
    }
    // Ends on centres, and a hair off them, make legs that graze corners.
    let hair = (index % 4) as f64 * 2e-5;
    [from, to].map(|end| end.map(f64::round) + scatter(hair))
}

#[test]
fn the_filter_never_contradicts_the_exact_check_and_settles_most_legs() {
    let mut valid = 0;
    let mut invalid = 0;
    let mut uncertain = 0;
    for seed in 0..8 {
        let constraints = GroundValidator::new(Arc::new(random_constraints(seed)));
        let mut random = fastrand::Rng::with_seed(seed);
        for index in 0..20_000 {
            let [from, to] = random_leg(&mut random, constraints.terrain.frame(), index);
            let validity = filter_leg(Level::new(), &constraints, from, to);
            let plainest = filter_leg(Level::baseline(), &constraints, from, to);
            assert_eq!(validity, plainest, "seed {seed}: {from} to {to}");
            let exact = constraints.cost_within([from, to], f64::INFINITY);
            match (validity, exact) {
                (Validity::Valid(cost), Some(exact)) if (cost / exact - 1.0).abs() < 1e-4 => {
                    valid += 1
                }
                (Validity::Invalid, None) => invalid += 1,
                (Validity::Uncertain, _) => uncertain += 1,
                _ => panic!("seed {seed}: {from} to {to} is {validity:?}, and exactly {exact:?}"),
            }
        }
    }
    assert!(
        valid > uncertain && invalid > uncertain / 2,
        "{valid} kept, {invalid} broken, {uncertain} unsure"
    );
}
