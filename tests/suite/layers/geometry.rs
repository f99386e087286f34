//! Zones against an independent point-in-polygon, anywhere on the globe, and the routes that they leave.

use fastrand::Rng;
use switchback::{Frame, GridPoint, LatLon, Limit, Planner, Terrain, Trip, Vehicle, Zone};

use super::{is_closed, plain};
use crate::support::{
    assert_keeps_limits, assert_near, between, cell, faults, flat, point, shaped,
};

type Ring = Vec<[f64; 2]>;

/// The even-odd rule, by a ray to the right.
fn encloses(ring: &Ring, [x, y]: [f64; 2]) -> bool {
    let mut is_inside = false;
    for (index, &[ax, ay]) in ring.iter().enumerate() {
        let [bx, by] = ring[(index + 1) % ring.len()];
        is_inside ^= (ay > y) != (by > y) && x < ax + (y - ay) * (bx - ax) / (by - ay);
    }
    is_inside
}

fn distance_to_segment([ax, ay]: [f64; 2], [bx, by]: [f64; 2], [x, y]: [f64; 2]) -> f64 {
    let share = (((x - ax) * (bx - ax) + (y - ay) * (by - ay))
        / ((bx - ax).powi(2) + (by - ay).powi(2)))
    .clamp(0.0, 1.0);
    (ax + share * (bx - ax) - x).hypot(ay + share * (by - ay) - y)
}

fn distance_to(ring: &Ring, at: [f64; 2]) -> f64 {
    let side = |index: usize| distance_to_segment(ring[index], ring[(index + 1) % ring.len()], at);
    (0..ring.len()).map(side).fold(f64::MAX, f64::min)
}

/// A simple polygon whose corners are between two distances from its middle.
fn star(rng: &mut Rng, [x, y]: [f64; 2], [least, most]: [f64; 2], corners: usize) -> Ring {
    let corner = |index: usize| {
        let angle = std::f64::consts::TAU * index as f64 / corners as f64;
        let radius = between(rng, least, most);
        [x + radius * angle.cos(), y + radius * angle.sin()]
    };
    (0..corners).map(corner).collect()
}

fn level(crs: &str, [left, top]: [f64; 2], cell_size: f64, [width, height]: [usize; 2]) -> Terrain {
    let frame = Frame::new(
        width,
        height,
        [left, cell_size, 0.0, top, 0.0, -cell_size],
        Some(crs.parse().unwrap()),
    );
    Terrain::from_fn(frame.unwrap(), |_, _| 0.0)
}

fn wrapped(lon: f64) -> f64 {
    (lon + 180.0).rem_euclid(360.0) - 180.0
}

fn on_globe(ring: &Ring) -> Vec<LatLon> {
    ring.iter()
        .map(|&[lon, lat]| LatLon::new(lat, wrapped(lon)))
        .collect()
}

fn lat_lon(terrain: &Terrain, at: GridPoint) -> LatLon {
    terrain
        .frame()
        .to_lat_lon(terrain.frame().to_map(at))
        .unwrap()
}

fn anywhere(rng: &mut Rng, terrain: &Terrain) -> LatLon {
    let [columns, rows] =
        [terrain.frame().width(), terrain.frame().height()].map(|cells| cells as f64 - 1.0);
    lat_lon(
        terrain,
        GridPoint::new(between(rng, 0.0, columns), between(rng, 0.0, rows)),
    )
}

/// Each with the size in degrees of the polygons that suit it.
fn terrains() -> [(Terrain, f64); 8] {
    [
        (level("EPSG:4326", [179.0, -16.0], 0.02, [100, 100]), 1.0),
        (level("EPSG:4326", [-181.0, 66.0], 0.02, [100, 100]), 1.0),
        (level("EPSG:4326", [0.0, 60.0], 2.0, [180, 60]), 28.0),
        (level("EPSG:4326", [-180.0, 60.0], 2.0, [180, 60]), 28.0),
        (
            level("EPSG:32760", [770_000.0, 8_170_000.0], 1000.0, [100, 100]),
            0.5,
        ),
        (
            level("EPSG:26911", [380_000.0, 3_820_000.0], 30.0, [100, 100]),
            0.02,
        ),
        (
            level(
                "EPSG:3857",
                [19_937_508.0, -1_900_000.0],
                1000.0,
                [100, 100],
            ),
            0.5,
        ),
        (
            level("EPSG:3413", [-900_000.0, 1_500_000.0], 5000.0, [100, 100]),
            4.0,
        ),
    ]
}

#[test]
fn a_point_is_closed_exactly_where_an_independent_test_says() {
    let mut rng = Rng::with_seed(1);
    for (number, (terrain, size_deg)) in terrains().into_iter().enumerate() {
        let mut counts = [0; 2];
        for trial in 0..24 {
            let middle = anywhere(&mut rng, &terrain);
            let middle = [middle.lon, middle.lat];
            let corners = rng.usize(8..200);
            let outline = star(&mut rng, middle, [0.5 * size_deg, size_deg], corners);
            let hole = star(&mut rng, middle, [0.1 * size_deg, 0.4 * size_deg], 5);
            let mut listed = on_globe(&outline);
            if trial % 2 == 0 {
                listed.reverse();
            }
            let area = match trial % 3 {
                0 => Zone::new(listed.repeat(2)),
                1 => Zone::new(listed.clone()).with_hole(listed),
                _ => Zone::new(listed),
            };
            let area = area.with_hole(on_globe(&hole));
            let keeps_within = trial % 4 == 3;
            let zone = if keeps_within {
                Zone::outside([area])
            } else {
                area
            };
            let planner = Planner::new(&terrain, Vehicle::land()).avoid_zones([zone]);
            for _ in 0..60 {
                let at = anywhere(&mut rng, &terrain);
                let beside = [middle[0] + wrapped(at.lon - middle[0]), at.lat];
                if distance_to(&outline, beside).min(distance_to(&hole, beside)) > 1e-4 * size_deg {
                    let is_inside = encloses(&outline, beside) && !encloses(&hole, beside);
                    assert_eq!(
                        is_closed(&planner, at, 0.0),
                        is_inside != keeps_within,
                        "terrain {number}, trial {trial}, {at:?}"
                    );
                    counts[usize::from(is_inside)] += 1;
                }
            }
        }
        assert!(
            counts.iter().all(|&count| count > 10),
            "terrain {number}: {counts:?}"
        );
    }
}

#[test]
fn the_world_is_closed_but_for_its_hole_and_the_far_side_closes_nothing() {
    let mut rng = Rng::with_seed(2);
    for (number, (terrain, size_deg)) in terrains().into_iter().enumerate() {
        let middle = lat_lon(&terrain, cell(50, 30));
        let hole = star(&mut rng, [middle.lon, middle.lat], [0.6 * size_deg; 2], 6);
        let east_deg = if number % 2 == 0 || wrapped(middle.lon).abs() > 170.0 {
            180.0
        } else {
            179.9
        };
        let world = [
            (-90.0, -east_deg),
            (-90.0, east_deg),
            (90.0, east_deg),
            (90.0, -east_deg),
        ];
        let world =
            Zone::new(world.map(|(lat, lon)| LatLon::new(lat, lon))).with_hole(on_globe(&hole));
        let masked = Planner::new(&terrain, Vehicle::land()).avoid_zones([world]);
        let far = [1.0, -1.0].map(|sign| {
            star(
                &mut rng,
                [middle.lon + 180.0, sign * middle.lat],
                [1.0, 3.0],
                9,
            )
        });
        let unbothered = Planner::new(&terrain, Vehicle::land())
            .avoid_zones(far.iter().map(|ring| Zone::new(on_globe(ring))));
        for _ in 0..100 {
            let at = anywhere(&mut rng, &terrain);
            let beside = [middle.lon + wrapped(at.lon - middle.lon), at.lat];
            let is_open = encloses(&hole, beside) || at.lon.abs() > east_deg;
            assert_eq!(
                is_closed(&masked, at, 0.0),
                !is_open,
                "terrain {number}, {at:?}"
            );
            assert!(
                size_deg > 10.0 || !is_closed(&unbothered, at, 0.0),
                "terrain {number}, {at:?}"
            );
        }
        // The world's own edge, at 180 degrees, is no wall across the hole.
        let [west, east] = [-0.3, 0.3]
            .map(|share| LatLon::new(middle.lat, wrapped(middle.lon + share * size_deg)));
        assert!(masked.plan(west, east).is_ok(), "terrain {number}");
    }
}

#[test]
fn a_ring_round_the_pole_closes_the_pole() {
    let terrain = level("EPSG:3031", [-500_000.0, 500_000.0], 10_000.0, [100, 100]);
    let cap = Zone::new((0..12).map(|step| LatLon::new(-88.0, f64::from(step) * 30.0 - 170.0)));
    let planner = Planner::new(&terrain, Vehicle::land()).avoid_zones([cap]);
    for lon in (-180..=180).step_by(10).map(f64::from) {
        assert!(
            is_closed(&planner, LatLon::new(-88.1, lon), 0.0)
                && !is_closed(&planner, LatLon::new(-87.9, lon), 0.0),
            "{lon}"
        );
    }
}

#[test]
fn routes_keep_their_margin_from_every_side_and_never_cross_a_barrier() {
    let terrain = flat(60, 60);
    let mut rng = Rng::with_seed(3);
    let in_cells = |ring: &Ring| Vec::from_iter(ring.iter().map(|&[x, y]| GridPoint::new(x, y)));
    for margin_m in [0.0, 4.0, 25.0].repeat(4) {
        let middles = [[20.0, 22.0], [38.0, 36.0]];
        let rings = middles.map(|middle| star(&mut rng, middle, [3.0, 9.0], 300));
        // It runs through cell centres and along diagonals, where a grid would leak.
        let barrier: Ring = vec![[-5.0, 50.0], [20.0, 50.0], [25.0, 45.0], [25.0, 40.0]];
        let zones = rings
            .iter()
            .map(|ring| Zone::new(in_cells(ring)))
            .chain([Zone::barrier(in_cells(&barrier))]);
        let planner = Planner::new(&terrain, Vehicle::land().with(Limit::Margin, margin_m))
            .avoid_zones(zones);
        let plan = planner
            .plan(cell(2, 57), cell(rng.usize(5..50), 3))
            .unwrap();
        for route in [plan.raw(), plan.route()] {
            assert_keeps_limits(&planner, route);
            for [from, to] in route.points().array_windows() {
                for step in 0..=100 {
                    let at = from.lerp(to, f64::from(step) / 100.0);
                    let at = [at.x / 10.0 - 0.5, 59.5 - at.y / 10.0];
                    let to_rings = rings.iter().map(|ring| {
                        if encloses(ring, at) {
                            0.0
                        } else {
                            distance_to(ring, at)
                        }
                    });
                    let to_barrier = barrier
                        .array_windows()
                        .map(|&[a, b]| distance_to_segment(a, b, at));
                    assert!(
                        to_rings
                            .chain(to_barrier)
                            .all(|cells| cells * 10.0 > margin_m),
                        "{at:?}"
                    );
                }
            }
            assert!(
                route.points().iter().any(|at| at.x > 255.0),
                "it did not go round the barrier"
            );
        }
    }
}

#[test]
fn a_margin_holds_at_the_far_end_of_a_long_leg_in_degrees() {
    let terrain = level("EPSG:4326", [0.0, 71.0], 0.1, [30, 320]);
    let line = [LatLon::new(69.9, 1.1), LatLon::new(70.0, 1.1)];
    let leg = [40.0, 70.0].map(|lat| super::placed(&terrain, LatLon::new(lat, 1.0), 0.0));
    // A tenth of a degree is 3.8 km there, and 6.4 km at the leg's middle.
    for (margin_m, expected) in [(3700.0, 0), (3900.0, 1)] {
        let planner = Planner::new(&terrain, Vehicle::land().with(Limit::Margin, margin_m));
        assert_eq!(
            planner
                .avoid_zones([Zone::barrier(line)])
                .check(&leg)
                .unwrap()
                .len(),
            expected
        );
    }
}

#[test]
fn a_circle_is_passed_by_its_tangents() {
    let planner =
        Planner::new(&plain(), Vehicle::land()).avoid_zones([Zone::circle(super::MIDDLE, 400.0)]);
    let plan = planner
        .plan(LatLon::new(47.01, 8.025), LatLon::new(47.03, 8.025))
        .unwrap();
    let half_m = 1111.7_f64;
    let shortest_m =
        2.0 * ((half_m * half_m - 400.0 * 400.0).sqrt() + 400.0 * (400.0 / half_m).asin());
    assert_near(
        plan.route().length_m(),
        shortest_m * 1.003,
        shortest_m * 0.003,
        "length",
    );
}

fn strip(left: f64, right: f64) -> Zone {
    Zone::new(
        [(left, 5.0), (right, 5.0), (right, 15.0), (left, 15.0)].map(|(x, y)| GridPoint::new(x, y)),
    )
}

#[test]
fn areas_that_touch_are_kept_within_as_one() {
    let terrain = flat(40, 20);
    let planner = |gap: f64| {
        Planner::new(&terrain, Vehicle::land().with(Limit::Margin, 30.0))
            .keep_within([strip(1.0, 20.3), strip(20.3 + gap, 38.0)])
    };
    assert_near(
        planner(0.0)
            .plan(cell(6, 10), cell(33, 10))
            .unwrap()
            .route()
            .length_m(),
        270.0,
        1e-6,
        "length",
    );
    assert!(planner(0.1).plan(cell(6, 10), cell(33, 10)).is_err());
    let near_the_edge = [[6.0, 7.0, 0.0], [33.0, 7.0, 0.0]].map(|at| point(terrain.frame(), at));
    assert_eq!(faults(&planner(0.0), &near_the_edge), ["avoid"]);
}

#[test]
fn a_flight_keeps_under_the_top_of_each_area() {
    let terrain = flat(40, 20);
    let areas = [
        strip(1.0, 15.0).top_m(200.0),
        strip(15.0, 25.0).top_agl_m(60.0),
        strip(25.0, 38.0).top_m(200.0),
    ];
    let planner =
        Planner::new(&terrain, Vehicle::air().with(Limit::Clearance, 20.0)).keep_within(areas);
    let [from, to] =
        ["cell:3,10@150", "cell:36,10@150"].map(|text| text.parse::<switchback::Place>().unwrap());
    let plan = planner.plan_trip(&Trip::new(from, to)).unwrap();
    let profile = plan.route().profile();
    let middle = profile
        .iter()
        .filter(|sample| (15.0..=25.0).contains(&sample.at.column));
    assert!(
        middle.clone().count() > 5 && middle.into_iter().all(|sample| sample.altitude_m <= 60.0)
    );
}

#[test]
fn a_floor_above_the_ground_follows_a_slope() {
    let terrain = shaped(40, 20, |column, _| 5.0 * column);
    let planner =
        Planner::new(&terrain, Vehicle::air()).avoid_zones([strip(10.0, 30.0).floor_agl_m(100.0)]);
    let at_height = |height_m: f64| {
        [2.0, 37.0].map(|column| point(terrain.frame(), [column, 10.0, 5.0 * column + height_m]))
    };
    assert!(faults(&planner, &at_height(99.9)).is_empty());
    assert_eq!(faults(&planner, &at_height(100.2)), ["avoid"]);
    let buffered = Planner::new(&terrain, Vehicle::air()).avoid_zones([strip(10.0, 30.0)
        .floor_agl_m(100.0)
        .with_vertical_buffer_m(15.0)]);
    assert_eq!(faults(&buffered, &at_height(86.0)), ["avoid"]);
}

#[test]
fn geojson_is_cut_at_180_degrees() {
    let terrain = level("EPSG:4326", [179.0, -16.0], 0.02, [100, 100]);
    let planner = Planner::new(&terrain, Vehicle::land());
    let plan = planner
        .plan(LatLon::new(-17.0, 179.9), LatLon::new(-17.1, -179.9))
        .unwrap();
    let (_folder, path) = super::saved("route.geojson", "");
    plan.save(&path).unwrap();
    let document: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let parts = document["features"][0]["geometry"]["coordinates"]
        .as_array()
        .unwrap();
    let ends = [parts[0].as_array().unwrap().last().unwrap(), &parts[1][0]];
    assert_eq!(ends.map(|end| end[0].as_f64()), [Some(180.0), Some(-180.0)]);
    let again = planner
        .route(&switchback::read_route(&path, &terrain).unwrap())
        .unwrap();
    assert_near(
        again.length_m(),
        plan.route().length_m(),
        1.0,
        "length read back",
    );
}
