use fastrand::Rng;
use switchback::{Limit, Planner, Spec, Vehicle};

use super::{ground, path};
use crate::support::{assert_near, hills, random_cell};

#[test]
fn the_tilt_at_a_pivot_is_that_of_the_headings_swept() {
    let planner = Planner::new(&ground(400.0, 10.0, |_, y| 0.4 * y), Vehicle::land());
    let tilt_grade = |[x, y]: [f64; 2]| {
        let points = path(&[
            [203.0, 103.0, 0.0],
            [203.0, 203.0, 0.0],
            [203.0 + x, 203.0 + y, 0.0],
        ]);
        let tilt_deg = planner.route(&points).unwrap().measures().pivot_tilt_deg;
        tilt_deg.unwrap().to_radians().tan()
    };
    assert_near(tilt_grade([30.0, 40.0]), 0.4 * 0.6, 1e-4, "still climbing");
    assert_near(tilt_grade([-30.0, -40.0]), 0.4, 1e-4, "through the contour");
}

#[test]
fn the_tilt_at_a_pivot_never_passes_the_greatest_slope() {
    let mut rng = Rng::with_seed(3);
    let mut pivoting_routes = 0;
    for seed in 0..30 {
        let terrain = hills(seed, 40, 40);
        let planner = Planner::new(&terrain, Vehicle::land().with(Limit::MaxSlope, 19.0));
        let [from, to] = [0; 2].map(|_| random_cell(&mut rng, terrain.frame()));
        let Ok(plan) = planner.plan(from, to) else {
            continue;
        };
        for tilt_deg in [plan.raw(), plan.route()]
            .iter()
            .filter_map(|it| it.measures().pivot_tilt_deg)
        {
            pivoting_routes += 1;
            assert!(tilt_deg < 19.01, "{tilt_deg} with seed {seed}");
        }
    }
    assert!(pivoting_routes >= 10, "{pivoting_routes}");
}

#[test]
fn a_vehicle_slows_on_a_steep_descent_and_not_on_a_gentle_one() {
    let time_s = |vehicle: Vehicle, grade: f64| {
        let planner = Planner::new(&ground(400.0, 10.0, move |x, _| -grade * x), vehicle);
        let route = planner.route(&path(&[[100.0, 200.0, 0.0], [200.0, 200.0, 0.0]]));
        route.unwrap().measures().time_s
    };
    assert_near(
        time_s(Vehicle::offroad(), 0.1),
        101.0_f64.sqrt() * 10.0 / 8.0,
        1e-3,
        "gentle",
    );
    assert_near(time_s(Vehicle::offroad(), 0.45), 45.0 / 1.2, 1e-3, "steep");
    assert_near(
        time_s(Vehicle::offroad().with_spec(Spec::DescentRate, 0.5), 0.45),
        90.0,
        1e-3,
        "careful",
    );
}
