//! The same ground on other grids: in other CRSs.

use switchback::{Crs, Error, Frame, LatLon, Planner, Terrain, Vehicle};

use crate::support::{assert_keeps_limits, assert_near, cell, climber, hills};

const SUMMIT: LatLon = LatLon::new(47.0, -122.0);

/// One hill, sampled on a grid of 120 x 120 cells of `size` units around its summit.
fn hill(crs: &str, size: [f64; 2]) -> Terrain {
    let crs = Crs::parse(crs).unwrap();
    let frame = |[x, y]: [f64; 2]| {
        Frame::new(
            120,
            120,
            [x, size[0], 0.0, y, 0.0, -size[1]],
            Some(crs.clone()),
        )
        .unwrap()
    };
    let near = if crs.is_geographic() {
        [-122.0, 47.0]
    } else {
        [500_000.0, 5_000_000.0]
    };
    let summit = frame(near).from_lat_lon(SUMMIT).unwrap();
    let frame = frame([summit.x - 60.0 * size[0], summit.y + 60.0 * size[1]]);
    Terrain::from_fn(frame.clone(), move |column, row| {
        let at = frame.to_lat_lon(frame.to_map(cell(column, row))).unwrap();
        let away_m = ((at.lat - SUMMIT.lat) * 111_170.0).hypot((at.lon - SUMMIT.lon) * 76_056.0);
        (300.0 * (-(away_m / 400.0).powi(2)).exp()) as f32
    })
}

#[test]
fn one_hill_gives_one_length_in_utm_degrees_web_mercator_and_feet() {
    let grids = [
        ("EPSG:32610", [20.0; 2]),
        ("EPSG:4326", [0.00025, 0.0002]),
        ("EPSG:3857", [30.0; 2]),
        ("EPSG:2286", [66.0; 2]),
    ];
    let (from, to) = (LatLon::new(47.0005, -122.012), LatLon::new(47.0, -121.988));
    for vehicle in [Vehicle::rover(), Vehicle::helicopter(), climber()] {
        let lengths_m = grids.map(|(crs, size)| {
            Planner::new(&hill(crs, size), vehicle.clone())
                .plan(from, to)
                .unwrap()
                .route()
                .length_m()
        });
        assert!(lengths_m[0] > 1850.0, "the hill should be in the way");
        lengths_m.iter().for_each(|&length_m| {
            assert_near(length_m / lengths_m[0], 1.0, 0.01, format!("{lengths_m:?}"))
        });
    }
}

#[test]
fn a_cap_on_waypoints_is_met_within_the_limits_or_refused() {
    let planner = Planner::new(
        &hills(3, 90, 90),
        Vehicle::multirotor().with(switchback::Limit::MaxAgl, 42.0),
    );
    let plan = |planner: &Planner| planner.plan(cell(2, 3), cell(86, 85));
    let free = plan(&planner).unwrap().route().len();
    let capped = plan(&planner.clone().max_waypoints(free - 1)).unwrap();
    assert!(capped.route().len() < free);
    assert_keeps_limits(&planner, capped.route());
    let Err(Error::NoRoute(failure)) = plan(&planner.clone().max_waypoints(2)) else {
        panic!("two points cannot follow hills")
    };
    assert!(failure.reason().plain().contains("`max-waypoints"));
    assert!(matches!(
        plan(&planner.max_waypoints(1)),
        Err(Error::Setting { .. })
    ));
}
