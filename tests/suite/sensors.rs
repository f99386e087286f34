//! Line of sight and sensors, against answers worked out on paper.

use switchback::nalgebra::Vector2;
use switchback::sim::{Body, Crowd, RangeFinder, Sectors};
use switchback::{Crs, Frame, GridPoint, Layer, Planner, Terrain, Vehicle, Zone};

const MIDDLE: GridPoint = GridPoint {
    column: 50.0,
    row: 50.0,
};

/// Square, oblong and geographic.
fn frames() -> [Frame; 3] {
    let degrees = Frame::new(
        101,
        101,
        [10.0, 2e-4, 0.0, 60.0, 0.0, -2e-4],
        Some(Crs::parse("EPSG:4326").unwrap()),
    );
    [
        Frame::local(101, 101, 10.0),
        Frame::new(101, 101, [0.0, 7.0, 0.0, 0.0, 0.0, -19.0], None),
        degrees,
    ]
    .map(Result::unwrap)
}

fn at(column: f64, row: f64, altitude_m: f64) -> (GridPoint, f64) {
    (GridPoint::new(column, row), altitude_m)
}

fn assert_near(found: Option<f64>, expected: Option<f64>, slack: f64) {
    let agree = found
        .zip(expected)
        .map_or(found == expected, |(a, b)| (a - b).abs() <= slack);
    assert!(agree, "{found:?} is not {expected:?}");
}

#[test]
fn a_line_meets_the_bulge_inside_a_patch() {
    // Along the diagonal the ground is 16 s (1 - s).
    let saddle =
        Terrain::from_heights(Frame::local(2, 2, 10.0).unwrap(), vec![0.0, 8.0, 8.0, 0.0]).unwrap();
    assert_near(
        saddle.first_hit(at(0.0, 0.0, 3.0), at(1.0, 1.0, 3.0)),
        Some(0.25),
        1e-9,
    );
    assert_near(
        saddle.first_hit(at(-1.0, -1.0, 3.0), at(3.0, 3.0, 3.0)),
        Some(1.25 / 4.0),
        1e-9,
    );
    assert_near(
        saddle.first_hit(at(0.5, 0.5, 8.0), at(0.5, 0.5, -8.0)),
        Some(0.25),
        1e-9,
    );
    assert!(saddle.can_see(at(0.0, 0.0, 4.0), at(1.0, 1.0, 4.0)));
    assert!(saddle.can_see(at(-9.0, 0.0, -5.0), at(-9.0, 1e15, -5.0)));
    let void = Terrain::from_fn(saddle.frame().clone(), |_, _| f32::NAN);
    assert!(void.can_see(at(0.0, 0.0, -3.0), at(1.0, 1.0, -3.0)));
}

#[test]
fn rays_measure_a_ramp_and_a_wall_at_every_heading() {
    for frame in frames() {
        // The eye is level with the ramp 10 columns east, and the wall's face is 9.5 rows north.
        let terrain = Terrain::from_fn(frame.clone(), |column, _| column as f32);
        let wall = Layer::from_fn(&frame, |_, row| f32::from(row == 40));
        let (planner, [column_m, row_m]) = (
            Planner::new(&terrain, Vehicle::tank()).avoid(wall),
            frame.cell_m(),
        );
        for heading_deg in (0..360).map(f64::from) {
            let ranges = RangeFinder::new(300.0)
                .read(&planner, &Body::new(MIDDLE, 60.0, heading_deg, 1.0))
                .unwrap();
            let expected_m = [-30.0, 0.0, 30.0].map(|bearing_deg| {
                let (east, north) = (heading_deg + bearing_deg).to_radians().sin_cos();
                let hits_m = [10.0 * column_m / east, 9.5 * row_m / north];
                hits_m
                    .into_iter()
                    .filter(|hit_m| (0.0..300.0).contains(hit_m))
                    .reduce(f64::min)
            });
            (0..3).for_each(|ray| assert_near(ranges.distances_m()[ray], expected_m[ray], 0.03));
            assert_near(
                ranges.nearest_m(),
                expected_m.into_iter().flatten().reduce(f64::min),
                0.03,
            );
        }
        let error = RangeFinder::new(9.0)
            .rays(0)
            .read(&planner, &Body::new(MIDDLE, 0.0, 0.0, 0.0))
            .unwrap_err();
        assert!(error.to_string().contains("rays"), "{error}");
    }
    assert_eq!(
        RangeFinder::new(9.0)
            .rays(4)
            .spread_deg(360.0)
            .bearings_deg(),
        [-180.0, -90.0, 0.0, 90.0]
    );
}

#[test]
fn an_aircraft_meets_a_zone_only_under_its_top() {
    let terrain = Terrain::from_fn(Frame::local(101, 101, 10.0).unwrap(), |_, _| 0.0);
    let outline =
        [(20.0, 0.0), (80.0, 0.0), (80.0, 90.0), (20.0, 90.0)].map(|(x, y)| GridPoint::new(x, y));
    let planner = Planner::new(&terrain, Vehicle::helicopter())
        .avoid_zones([Zone::new(outline).top_m(100.0)]);
    for (from_m, to_m, share) in [
        (50.0, 50.0, Some(0.2)),
        (150.0, 150.0, None),
        (200.0, 0.0, Some(0.5)),
    ] {
        assert_near(
            planner
                .first_obstacle(at(0.0, 9.0, from_m), at(100.0, 9.0, to_m))
                .unwrap(),
            share,
            1e-9,
        );
    }
}

#[test]
fn bearings_and_sectors_turn_with_the_vehicle() {
    for frame in frames() {
        let terrain = Terrain::from_fn(frame.clone(), |_, _| 0.0);
        for heading_deg in (0..360).map(f64::from) {
            let others = [
                (45.0, 90.0),
                (-100.0, 40.0),
                (91.0, 60.0),
                (0.0, 70.0),
                (10.0, 101.0),
            ];
            let others = others.map(|(bearing_deg, distance_m)| {
                let (east, north) = (heading_deg + bearing_deg).to_radians().sin_cos();
                frame.moved(MIDDLE, Vector2::new(east, north) * distance_m)
            });
            let bodies = [MIDDLE]
                .into_iter()
                .chain(others)
                .map(|at| Body::new(at, 2.0, heading_deg, 2.0));
            let crowd = Crowd::new(&terrain, bodies.collect());
            let seen = crowd.neighbours(0, 100.0);
            assert_eq!(
                seen.iter().map(|seen| seen.index).collect::<Vec<_>>(),
                [2, 3, 4, 1]
            );
            assert_near(Some(seen[0].bearing_deg), Some(-100.0), 0.01);
            assert_near(Some(seen[3].distance_m), Some(90.0), 0.01);
            assert_eq!(Sectors::new(4, 100.0).count(&crowd, 0), [3, 1, 1, 1]);
        }
    }
}

#[test]
fn a_crowd_finds_whom_a_search_of_everyone_finds() {
    for frame in frames() {
        let ridge = Terrain::from_fn(
            frame.clone(),
            |column, _| if column == 50 { 30.0 } else { 0.0 },
        );
        let places = (0..300)
            .map(|n| GridPoint::new(f64::from(n * 37 % 100) + 0.01, f64::from(n * 53 % 97)));
        let places: Vec<_> = places.filter(|at| (at.column - 50.0).abs() > 1.5).collect();
        let crowd = Crowd::new(
            &ridge,
            places
                .iter()
                .map(|&at| Body::new(at, 2.0, 0.0, 1.0))
                .collect(),
        );
        for (me, &here) in places.iter().enumerate() {
            let distance_m = |other: usize| frame.distance_m(here, places[other]);
            let is_seen = |other: usize| (places[other].column < 50.0) == (here.column < 50.0);
            let mut all: Vec<_> = (0..places.len())
                .filter(|&n| n != me && is_seen(n) && distance_m(n) <= 222.0)
                .collect();
            all.sort_by(|&a, &b| distance_m(a).total_cmp(&distance_m(b)));
            assert_eq!(
                crowd
                    .neighbours(me, 222.0)
                    .iter()
                    .map(|seen| seen.index)
                    .collect::<Vec<_>>(),
                all
            );
            let odd = crowd
                .nearest(me, 222.0, |other| other % 2 == 1)
                .map(|seen| seen.index);
            assert_eq!(odd, all.into_iter().find(|other| other % 2 == 1));
        }
    }
}
