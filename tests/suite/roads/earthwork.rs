use switchback::nalgebra::Point3;
use switchback::{LatLon, Limit, Objective, Planner, Route, Spec, Terrain, Trip, Vehicle};

use super::{at, ground, hillside, path};
use crate::support::judge::Judge;
use crate::support::{assert_keeps_limits, assert_near, in_repository};

fn volumes_m3(route: &Route) -> [f64; 2] {
    [
        route.measures().cut_m3.unwrap(),
        route.measures().fill_m3.unwrap(),
    ]
}

fn earth_m3(route: &Route) -> f64 {
    volumes_m3(route).iter().sum()
}

/// Cut and fill as a GIS finds them, with no cross-sections: each pixel takes the finished surface
/// that the nearest point of the centre line gives it, and is compared with the ground.
fn by_raster_m3(terrain: &Terrain, points: &[Point3<f64>]) -> [f64; 2] {
    const PIXEL_M: f64 = 0.5;
    const REACH_M: f64 = 27.5;
    // For each pixel, the distance to the centre line and the road's height there.
    let mut nearest = std::collections::BTreeMap::<[i64; 2], (f64, Option<f64>)>::new();
    for (leg, [from, to]) in points.array_windows().enumerate() {
        let pixels = |a: f64, b: f64| {
            ((a.min(b) - REACH_M) / PIXEL_M) as i64..=((a.max(b) + REACH_M) / PIXEL_M) as i64
        };
        let step = to.xy() - from.xy();
        for column in pixels(from.x, to.x) {
            for row in pixels(from.y, to.y) {
                let pixel = Point3::new(column as f64, row as f64, 0.0).xy() * PIXEL_M;
                let share = (pixel - from.xy()).dot(&step) / step.norm_squared();
                let foot = from.lerp(to, share.clamp(0.0, 1.0));
                let is_past_an_end =
                    leg == 0 && share < 0.0 || leg + 2 == points.len() && share > 1.0;
                let here = (
                    (pixel - foot.xy()).norm(),
                    (!is_past_an_end).then_some(foot.z),
                );
                let known = nearest.entry([column, row]).or_insert(here);
                if here.0 < known.0 {
                    *known = here;
                }
            }
        }
    }
    let mut volumes_m3 = [0.0; 2];
    for ([column, row], (away_m, road_m)) in nearest {
        let place = terrain
            .frame()
            .to_grid(at(column as f64 * PIXEL_M, row as f64 * PIXEL_M));
        let (Some(road_m), Some(ground_m)) = (road_m, terrain.height_m(place)) else {
            continue;
        };
        let bank_m = (away_m - 2.5).max(0.0);
        let finished_m = ground_m.clamp(road_m - bank_m / 1.5, road_m + bank_m);
        volumes_m3[usize::from(finished_m > ground_m)] +=
            (finished_m - ground_m).abs() * PIXEL_M * PIXEL_M;
    }
    volumes_m3
}

#[test]
fn sections_on_a_plane_have_their_textbook_areas() {
    let wide = Vehicle::road()
        .with_setting("road-width", "8 m")
        .and_then(|it| it.with_setting("cut-slope", "0.5:1"))
        .and_then(|it| it.with_setting("fill-slope", "1V:2H"))
        .unwrap();
    // On a side slope s, half a width w takes s w² / 2 / (1 - s × the bank's slope).
    for (vehicle, side_grade, height_m, areas_m2) in [
        (Vehicle::road(), 0.0, 2.0, [0.0, 16.0]),
        (Vehicle::road(), 0.0, -2.0, [14.0, 0.0]),
        (Vehicle::road(), 0.4, 0.0, [1.25 / 0.6, 1.25 / 0.4]),
        (wide.clone(), 0.0, -2.0, [18.0, 0.0]),
        (wide, 0.25, 0.0, [2.0 / 0.875, 2.0 / 0.5]),
    ] {
        let plane = ground(400.0, 10.0, move |_, y| side_grade * (y - 200.0));
        let points = path(&[[100.0, 200.0, height_m], [300.0, 200.0, height_m]]);
        let route = Planner::new(&plane, vehicle).route(&points).unwrap();
        for (volume_m3, area_m2) in volumes_m3(&route).into_iter().zip(areas_m2) {
            assert_near(volume_m3, 200.0 * area_m2, 0.1, side_grade);
        }
        assert_eq!(route.measures().wall_m, Some(0.0));
    }
}

#[test]
fn a_fill_that_never_meets_the_hillside_ends_at_a_wall() {
    // The ground falls exactly as fast as the bank, so the fill is 5/3 m deep for all its 25 m.
    let plane = ground(400.0, 10.0, |_, y| (y - 200.0) / 1.5);
    let points = path(&[[100.0, 200.0, 0.0], [300.0, 200.0, 0.0]]);
    let route = Planner::new(&plane, Vehicle::road())
        .route(&points)
        .unwrap();
    assert_near(route.measures().wall_m.unwrap(), 200.0, 1e-6, "wall");
    assert_near(
        volumes_m3(&route)[1],
        200.0 * (5.0 / 3.0) * (25.0 + 1.25),
        1.0,
        "fill",
    );
}

#[test]
fn volumes_agree_with_a_raster_and_the_least_earthwork_is_under_half_the_shortest_roads() {
    let terrain = hillside();
    let trip = Trip::new(at(400.0, 100.0), at(700.0, 700.0)).via(at(800.0, 350.0));
    for vehicle in [
        Vehicle::road(),
        Vehicle::road().with(Limit::TurnRadius, 15.0),
    ] {
        let [shortest, least] = [Objective::Distance, Objective::Earthwork].map(|objective| {
            let planner = Planner::new(&terrain, vehicle.clone().minimizing(objective));
            let route = planner.plan_trip(&trip).unwrap().route().clone();
            assert_keeps_limits(&planner, &route);
            let judge = Judge::new(&terrain, &vehicle);
            assert_eq!(judge.fault(&judge.in_cells(route.points())), None);
            assert!(
                route
                    .points()
                    .iter()
                    .any(|it| (it.x - 800.0).hypot(it.y - 350.0) < 1e-6)
            );
            let expected_m3 = by_raster_m3(&terrain, route.points());
            for (found_m3, expected_m3) in volumes_m3(&route).into_iter().zip(expected_m3) {
                assert_near(found_m3, expected_m3, 0.02 * expected_m3, objective.name());
            }
            route
        });
        let share = earth_m3(&least) / earth_m3(&shortest);
        assert!(share < 0.5, "{share}");
        assert_near(
            least.cost(),
            earth_m3(&least) + 5.0 * least.length_m(),
            1e-3,
            "cost",
        );
    }
}

#[test]
fn a_road_that_climbs_at_its_limits_all_the_way_is_fitted_to_the_ground_too() {
    let terrain = Terrain::open(in_repository("dem/st_helens.tif")).unwrap();
    let road = Vehicle::road()
        .with(Limit::TurnRadius, 18.0)
        .with(Limit::MaxCurveGrade, 0.06_f64.atan().to_degrees())
        .minimizing(Objective::Earthwork);
    let planner = Planner::new(&terrain, road);
    let plan = planner.plan(LatLon::new(46.145, -122.20), LatLon::new(46.175, -122.19));
    let plan = plan.unwrap();
    assert_keeps_limits(&planner, plan.route());
    let shortest = planner
        .clone()
        .with_vehicle(planner.vehicle().clone().minimizing(Objective::Distance));
    let shortest = shortest.plan_trip(plan.trip().unwrap()).unwrap();
    let share = earth_m3(plan.route()) / earth_m3(shortest.route());
    assert!(share < 0.7, "{share}");
}

#[test]
fn the_price_of_a_metre_decides_between_a_cutting_and_a_way_round() {
    let knoll = ground(800.0, 10.0, |x, y| {
        (3.5 - 0.25 * ((x - 400.0).hypot(y - 400.0) - 70.0).max(0.0)).max(0.0)
    });
    let plan = |m3_a_metre| {
        let road = Vehicle::road()
            .minimizing(Objective::Earthwork)
            .with_spec(Spec::LengthPrice, m3_a_metre);
        let plan = Planner::new(&knoll, road).plan(at(100.0, 400.0), at(700.0, 400.0));
        plan.unwrap().route().clone()
    };
    let [round, through] = [0.5, 500.0].map(plan);
    assert!(
        earth_m3(&round) < 20.0 && round.length_m() > 615.0,
        "{:?}",
        round.measures()
    );
    assert!(
        earth_m3(&through) > 100.0 && through.length_m() < 602.0,
        "{:?}",
        through.measures()
    );
}

#[test]
fn stations_are_regular_and_add_up_to_the_whole() {
    let plan = Planner::new(&hillside(), Vehicle::road()).plan(at(400.0, 100.0), at(700.0, 400.0));
    let route = plan.unwrap().route().clone();
    let stations = route.stations();
    for [from, to] in stations.array_windows() {
        let step_m = to.sample.distance_m - from.sample.distance_m;
        assert!((1.0..=11.0).contains(&step_m) && to.cut_m3 >= from.cut_m3);
        let tens = to.sample.distance_m / 10.0;
        assert!(to.sample.waypoint.is_some() || (tens - tens.round()).abs() < 1e-9);
    }
    let end = stations.last().unwrap();
    assert_eq!([end.cut_m3, end.fill_m3], volumes_m3(&route));
    assert_eq!(end.sample.waypoint, Some(route.len() - 1));
}

#[test]
fn settings_that_are_doubtful_or_mean_nothing_are_refused() {
    for (key, value) in [
        ("fill-slope", "1:1.5"),
        ("cut-slope", "45"),
        ("cut-slope", "0"),
        ("road-width", "5000"),
    ] {
        let error = Vehicle::road().with_setting(key, value).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
    for vehicle in [
        Vehicle::tank().minimizing(Objective::Earthwork),
        Vehicle::helicopter().minimizing(Objective::Earthwork),
        Vehicle::truck().with(Limit::MaxCurveGrade, 3.0),
    ] {
        assert!(
            vehicle
                .validate()
                .unwrap_err()
                .to_string()
                .contains("road to be built")
        );
    }
}
