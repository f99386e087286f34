//! Finds the straights and the arcs that a route's points were taken from.

use nalgebra::{Point2, Rotation2, Vector2};

/// A point at which the track turns by fewer radians is on a straight.
const COLLINEAR: f64 = 2e-4;
/// The chords of an arc, and its turns, are equal to within this fraction.
const EQUAL_FRACTION: f64 = 0.02;
/// No chord lies further inside its arc.
const MOST_SAGITTA_M: f64 = 0.5;

pub(super) struct Element {
    pub station: f64,
    pub length: f64,
    pub ends: [Point2<f64>; 2],
    pub arc: Option<Arc>,
}

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub centre: Point2<f64>,
    pub radius: f64,
    /// In radians, anticlockwise.
    pub turn: f64,
}

impl Element {
    /// The place and the direction at a station.
    pub fn pose_at(&self, station: f64) -> (Point2<f64>, Vector2<f64>) {
        let [from, to] = self.ends;
        let fraction = (station - self.station) / self.length;
        let Some(Arc { centre, turn, .. }) = self.arc else {
            return (from.lerp(&to, fraction), (to - from).normalize());
        };
        let spoke = Rotation2::new(turn * fraction) * (from - centre);
        (
            centre + spoke,
            Vector2::new(-spoke.y, spoke.x).normalize() * turn.signum(),
        )
    }
}

fn turn_at([before, at, after]: [Point2<f64>; 3]) -> f64 {
    (at - before)
        .perp(&(after - at))
        .atan2((at - before).dot(&(after - at)))
}

/// The elements of a track in units of `unit_m`, and the station of each of its points along them.
pub(super) fn elements(
    track: &[Point2<f64>],
    has_arcs: bool,
    unit_m: f64,
) -> (Vec<Element>, Vec<f64>) {
    let mut corners: Vec<usize> = Vec::new();
    for (index, &at) in track.iter().enumerate() {
        match corners[..] {
            [.., last] if (at - track[last]).norm() < 1e-6 => continue,
            [.., before, last] if turn_at([track[before], track[last], at]).abs() < COLLINEAR => {
                corners.truncate(corners.len() - 1)
            }
            _ => {}
        }
        corners.push(index);
    }
    let places = Vec::from_iter(corners.iter().map(|&it| track[it]));
    let (mut elements, mut stations) = (Vec::<Element>::new(), vec![0.0; track.len()]);
    let mut first = 0;
    while first + 1 < places.len() {
        let arc = has_arcs.then(|| arc_from(&places, first, unit_m)).flatten();
        let last = arc.map_or(first + 1, |it| it.0);
        let ends = [places[first], places[last]];
        let station = elements.last().map_or(0.0, |it| it.station + it.length);
        let length = arc.map_or((ends[1] - ends[0]).norm(), |(_, it)| {
            it.radius * it.turn.abs()
        });
        let own = &track[corners[first]..=corners[last]];
        let chords = Vec::from_iter(own.array_windows().map(|[from, to]| (to - from).norm()));
        let scale = length / chords.iter().sum::<f64>();
        for (index, chord) in (corners[first]..).zip(chords) {
            stations[index + 1] = stations[index] + scale * chord;
        }
        elements.push(Element {
            station,
            length,
            ends,
            arc: arc.map(|it| it.1),
        });
        first = last;
    }
    if let Some(&last) = corners.last() {
        let length = stations[last];
        stations[last..].fill(length);
    }
    (elements, stations)
}

/// The arc of two equal chords or more that begins at a place, and the index of its last place.
fn arc_from(places: &[Point2<f64>], first: usize, unit_m: f64) -> Option<(usize, Arc)> {
    let chord = |index: usize| Some((places.get(index + 1)? - places[index]).norm());
    let turn = |index: usize| {
        Some(turn_at([
            *places.get(index.checked_sub(1)?)?,
            places[index],
            *places.get(index + 1)?,
        ]))
    };
    let (length, step) = (chord(first)?, turn(first + 1)?);
    let is_like = |value: Option<f64>, model: f64| {
        value.is_some_and(|it| (it / model - 1.0).abs() < EQUAL_FRACTION)
    };
    let last = (first + 1..places.len())
        .find(|&it| !is_like(chord(it), length) || !is_like(turn(it), step))?;
    // It is tangent to what comes before and after, or is at an end.
    let is_smooth = |index: usize| turn(index).is_none_or(|it| it / step > 0.4);
    let sagitta_m = length * step.abs() / 8.0 * unit_m;
    if last < first + 2 || sagitta_m > MOST_SAGITTA_M || !is_smooth(first) || !is_smooth(last) {
        return None;
    }
    let inner: f64 = (first + 1..last).filter_map(turn).sum();
    let whole = inner * (last - first) as f64 / (last - first - 1) as f64;
    let across = places[last] - places[first];
    let radius = across.norm() / (2.0 * (whole / 2.0).sin().abs());
    let centre = places[first]
        + across / 2.0
        + Vector2::new(-across.y, across.x) / (2.0 * (whole / 2.0).tan());
    // A whole circle has no one chord to be set by.
    (across.norm() > length / 2.0).then_some((
        last,
        Arc {
            centre,
            radius,
            turn: whole,
        },
    ))
}
