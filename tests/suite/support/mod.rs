//! Terrains, vehicles and assertions that several topics share.

pub mod judge;
pub mod oracle;

use std::path::{Path, PathBuf};

use fastrand::Rng;
use switchback::nalgebra::Point3;
use switchback::{Frame, GridPoint, Layer, Limit, Planner, Route, Terrain, Vehicle};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn cell(column: usize, row: usize) -> GridPoint {
    GridPoint::new(column as f64, row as f64)
}

pub fn random_cell(rng: &mut Rng, frame: &Frame) -> GridPoint {
    cell(rng.usize(..frame.width()), rng.usize(..frame.height()))
}

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// A route's point, from column, row and altitude.
pub fn point(frame: &Frame, [column, row, altitude_m]: [f64; 3]) -> Point3<f64> {
    let at = frame.to_map(GridPoint::new(column, row));
    Point3::new(at.x, at.y, altitude_m)
}

/// Square, oblong or skewed cells, by turns.
pub fn varied_frame(seed: u64, width: usize, height: usize) -> Frame {
    let [a, b, c, d] = [
        [10.0, 0.0, 0.0, -10.0],
        [8.0, 0.0, 0.0, -19.0],
        [11.0, 4.0, 3.0, -9.0],
    ][seed as usize % 3];
    Frame::new(width, height, [500.0, a, b, 900.0, c, d], None).unwrap()
}

/// Ground with 10 m cells.
pub fn shaped(width: usize, height: usize, height_m: fn(f32, f32) -> f32) -> Terrain {
    Terrain::from_fn(
        Frame::local(width, height, 10.0).unwrap(),
        move |column, row| height_m(column as f32, row as f32),
    )
}

pub fn flat(width: usize, height: usize) -> Terrain {
    shaped(width, height, |_, _| 0.0)
}

/// Rolling ground with noise on it, steep enough in places to stop a [`climber`].
pub fn hills(seed: u64, width: usize, height: usize) -> Terrain {
    let mut rng = Rng::with_seed(seed);
    let (east, south) = (6.0 * rng.f32(), 6.0 * rng.f32());
    let heights = (0..width * height).map(|index| {
        let (column, row) = ((index % width) as f32, (index / width) as f32);
        100.0 + 16.0 * (column / 4.0 + east).sin() * (row / 5.0 + south).cos() + 1.5 * rng.f32()
    });
    Terrain::from_heights(varied_frame(seed, width, height), heights.collect()).unwrap()
}

pub fn random_layer(frame: &Frame, value: impl FnMut() -> f32) -> Layer {
    Layer::from_values(
        frame,
        std::iter::repeat_with(value)
            .take(frame.width() * frame.height())
            .collect(),
    )
    .unwrap()
}

pub fn pitched(vehicle: Vehicle, climb_deg: f64, descent_deg: f64) -> Vehicle {
    vehicle
        .with(Limit::MaxClimb, climb_deg)
        .with(Limit::MaxDescent, descent_deg)
}

/// Its climb and descent differ, so that an edge and its reverse do.
pub fn climber() -> Vehicle {
    pitched(Vehicle::land(), 16.0, 20.0).with(Limit::MaxSideSlope, 18.0)
}

/// The names of the limits that a path breaks, each once, in alphabetical order.
pub fn faults(planner: &Planner, points: &[Point3<f64>]) -> Vec<&'static str> {
    let mut names: Vec<_> = planner
        .check(points)
        .unwrap()
        .iter()
        .map(|breach| breach.fault.name())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[track_caller]
pub fn assert_keeps_limits(planner: &Planner, route: &Route) {
    assert_eq!(planner.check(route.points()).unwrap(), []);
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Display) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{what}: found {found}, expected {expected} within {tolerance}"
    );
}

/// Damages a file in one place.
pub fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    const WORDS: [&[u8]; 8] = [
        b"999999",
        b"-1",
        b"0",
        b"nan",
        b"1e308",
        b"\xFF\xFF\xFF\x7F",
        b"\n",
        b"\xC3\xA9",
    ];
    // Most of a fixed-width record is padding.
    let Some(at) = (0..8)
        .filter_map(|_| rng.choice(0..bytes.len()))
        .find(|&at| bytes[at] != b' ')
    else {
        return;
    };
    let word = WORDS[rng.usize(..WORDS.len())];
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, word.iter().copied())),
        2 | 3 => bytes[at..]
            .iter_mut()
            .zip(word)
            .for_each(|(byte, new)| *byte = *new),
        4 | 5 => bytes[at] ^= 1 << rng.u8(..8),
        _ => bytes[at] = rng.u8(..),
    }
}

pub fn lines_of(notices: &[switchback::Notice]) -> Vec<String> {
    notices.iter().map(ToString::to_string).collect()
}
