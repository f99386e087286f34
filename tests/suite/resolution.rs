//! A coarse search only shows the way: the route keeps its limits on the full DEM.

use switchback::{Frame, Layer, Limit, Planner, Setting, Terrain, Vehicle};

use crate::support::judge::Judge;
use crate::support::{assert_near, cell, flat, hills};

#[test]
fn a_route_keeps_its_limits_on_the_full_dem_and_none_is_lost() {
    let tank = Vehicle::land()
        .with(Limit::MaxClimb, 25.0)
        .with(Limit::MaxSideSlope, 17.0);
    let drone = Vehicle::multirotor().with(Limit::MaxAgl, 60.0);
    let mut routes = 0;
    for (seed, vehicle) in (0..4).flat_map(|seed| [(seed, tank.clone()), (seed, drone.clone())]) {
        let terrain = hills(seed, 120, 120);
        let planner = Planner::new(&terrain, vehicle.clone());
        let cell_m = 5.0 * terrain.frame().cell_m()[0];
        let [from, to] = [cell(8, 12), cell(110, 100)];
        let coarse = planner.clone().resolution_m(cell_m).unwrap().plan(from, to);
        assert_eq!(
            coarse.is_ok(),
            planner.plan(from, to).is_ok(),
            "seed {seed}"
        );
        if let Ok(plan) = coarse {
            let judge = Judge::new(&terrain, &vehicle);
            assert_eq!(
                judge.fault(&judge.in_cells(plan.route().points())),
                None,
                "seed {seed}"
            );
            assert_eq!(plan.route().terrain().frame().width(), 120);
            routes += 1;
        }
    }
    assert!(routes >= 6, "{routes}");
}

#[test]
fn a_wall_that_averaging_hides_is_still_gone_round() {
    // A ridge beside a ditch has a mean of 0. Its one gap is far outside every strip.
    let height_m = |column: usize, row: usize| match column {
        100 if row > 8 => 40.0,
        101 if row > 8 => -40.0,
        _ => 0.0,
    };
    let terrain = Terrain::from_fn(Frame::local(200, 200, 10.0).unwrap(), height_m);
    let planner = Planner::new(&terrain, Vehicle::rover());
    let [from, to] = [cell(20, 190), cell(180, 190)];
    let best_m = planner.plan(from, to).unwrap().route().length_m();
    let plan = planner.resolution_m(40.0).unwrap().plan(from, to).unwrap();
    assert!(best_m > 3900.0);
    assert_near(plan.route().length_m(), best_m, 1.0, "length");
}

#[test]
fn it_searches_less_ground_for_as_short_a_route() {
    let terrain = flat(600, 600);
    let wall = Layer::from_fn(terrain.frame(), |column, row| {
        f32::from(column / 10 == 30 && row > 60)
    });
    let planner = Planner::new(&terrain, Vehicle::land()).avoid(wall);
    let [from, to] = [cell(200, 500), cell(400, 500)];
    let whole = planner.plan(from, to).unwrap();
    let coarse = planner.resolution_m(100.0).unwrap().plan(from, to).unwrap();
    assert!(
        2 * coarse.expanded() < whole.expanded(),
        "{} and {}",
        coarse.expanded(),
        whole.expanded()
    );
    assert_near(
        coarse.route().length_m() / whole.route().length_m(),
        1.0,
        0.005,
        "length",
    );
}

#[test]
fn a_resolution_that_the_dem_cannot_have_is_refused() {
    for cell_m in [1.0, 1000.0, f64::NAN] {
        let refusal = Planner::new(&flat(60, 60), Vehicle::land())
            .resolution_m(cell_m)
            .err();
        assert_eq!(refusal.unwrap().blamed_setting(), Some(Setting::Resolution));
    }
}
