//! Recorded tracks: several lines, gaps and jitter.

use switchback::{Line, Vehicle, read_lines};

use super::*;
use crate::support::{assert_near, between};

fn gpx(tracks: &[&[&[[f64; 2]]]]) -> Vec<Line> {
    let point = |&[east_m, north_m]: &[f64; 2]| {
        format!(
            "<trkpt lat='{}' lon='{}'/>",
            at(east_m, north_m).lat,
            at(east_m, north_m).lon
        )
    };
    let segment = |points: &&[[f64; 2]]| {
        format!(
            "<trkseg>{}</trkseg>",
            points.iter().map(point).collect::<String>()
        )
    };
    let track = |segments: &&[&[[f64; 2]]]| {
        format!(
            "<trk>{}</trk>",
            segments.iter().map(segment).collect::<String>()
        )
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        format!(
            "<gpx>{}</gpx>",
            tracks.iter().map(track).collect::<String>()
        ),
    )
    .unwrap();
    read_lines(&file, &plain()).unwrap()
}

#[test]
fn every_line_is_checked_and_no_gap_is_travelled() {
    let truck = Planner::new(&ridge(), Vehicle::truck());
    let west: &[[f64; 2]] = &[[-1500.0, 0.0], [-500.0, 0.0]];
    let east: &[[f64; 2]] = &[[500.0, 0.0], [1500.0, 0.0]];
    let paused = truck.check_lines(&gpx(&[&[west, east]])).unwrap();
    assert!(paused.keeps_every_limit());
    assert_near(
        paused.measures().length_m,
        2000.0,
        2.0,
        "the length without the gap",
    );
    let over: &[[f64; 2]] = &[[-500.0, 0.0], [-10.0, 0.0]];
    assert_eq!(
        names(&truck.check_lines(&gpx(&[&[west], &[over]])).unwrap()),
        ["max-climb"]
    );
}

#[test]
fn jitter_is_no_turn_and_hides_no_hairpin() {
    let truck = Planner::new(&plain(), Vehicle::truck());
    let mut rng = fastrand::Rng::with_seed(3);
    let mut recorded = |path: Vec<[f64; 2]>| {
        let points: Vec<_> = path
            .into_iter()
            .map(|place| place.map(|metres| metres + between(&mut rng, -1.5, 1.5)))
            .collect();
        names(&truck.check_lines(&gpx(&[&[&points]])).unwrap())
    };
    let along = |north_m: f64| (0..40).map(move |step| [f64::from(step) * 5.0 - 200.0, north_m]);
    let turn_round = |radius_m: f64| {
        let arc = (0..12)
            .map(|step| f64::from(step) * 15.0_f64.to_radians())
            .map(|angle| [radius_m * angle.sin(), -radius_m * angle.cos()]);
        along(-radius_m)
            .chain(arc)
            .chain(along(radius_m).rev())
            .collect()
    };
    assert_eq!(recorded(along(0.0).collect()), NONE);
    assert_eq!(recorded(turn_round(16.0)), NONE);
    assert_eq!(recorded(turn_round(3.0)), ["turn-radius"]);
    // A line that was drawn has no jitter to be forgiven.
    let corner: Vec<_> = along(0.0)
        .chain((0..40).map(|step| [0.0, f64::from(step) * 5.0]))
        .collect();
    assert_eq!(
        names(&truck.check_lines(&gpx(&[&[&corner]])).unwrap()),
        ["turn-radius"]
    );
}
