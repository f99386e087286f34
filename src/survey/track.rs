//! Lines on the map, in metres east and north.

use nalgebra::{Point2, Vector2};

pub(super) type Track = Vec<Point2<f64>>;

/// A corner that is moved aside goes no further than this many times the offset.
const LONGEST_MITRE: f64 = 2.0;

pub(super) fn length_m(track: &[Point2<f64>]) -> f64 {
    track
        .array_windows()
        .map(|[from, to]| (to - from).norm())
        .sum()
}

/// To the right of a direction.
pub(super) fn across(along: Vector2<f64>) -> Vector2<f64> {
    Vector2::new(along.y, -along.x)
}

/// A place on a track.
#[derive(Clone, Copy)]
pub(super) struct Post {
    pub at: Point2<f64>,
    pub along_m: f64,
    pub course: Vector2<f64>,
}

/// Its corners, and places no more than `step_m` apart between them.
pub(super) fn posts(track: &[Point2<f64>], step_m: f64) -> Vec<Post> {
    let (mut posts, mut before_m) = (Vec::new(), 0.0);
    for [from, to] in track.array_windows() {
        let Some(course) = (to - from).try_normalize(0.0) else {
            continue;
        };
        let run_m = (to - from).norm();
        let steps = (run_m / step_m).ceil();
        for step in u32::from(!posts.is_empty())..=steps as u32 {
            let t = f64::from(step) / steps;
            posts.push(Post {
                at: from.lerp(to, t),
                along_m: before_m + t * run_m,
                course,
            });
        }
        before_m += run_m;
    }
    posts
}

/// The part between two distances from its start. It goes straight on beyond either end.
pub(super) fn part(track: &[Point2<f64>], [from_m, to_m]: [f64; 2]) -> Track {
    /// A corner this near to an end is left out.
    const NEAR_M: f64 = 1.0;
    let corners = posts(track, f64::MAX);
    let at = |along_m: f64| {
        let next = corners
            .iter()
            .skip(1)
            .find(|it| it.along_m >= along_m)
            .or(corners.last());
        next.map(|it| it.at + it.course * (along_m - it.along_m))
    };
    let inner = corners.iter().take(corners.len().saturating_sub(1)).skip(1);
    let inner = inner.filter(|it| (from_m + NEAR_M..to_m - NEAR_M).contains(&it.along_m));
    at(from_m)
        .into_iter()
        .chain(inner.map(|it| it.at))
        .chain(at(to_m))
        .collect()
}

/// The same track, so far to its right.
pub(super) fn beside(track: &[Point2<f64>], right_m: f64) -> Track {
    let corners = posts(track, f64::MAX);
    let moved = |(index, corner): (usize, &Post)| {
        let onwards = corners.get(index + 1).unwrap_or(corner).course;
        let mean = (corner.course + onwards) / 2.0;
        corner.at
            + across(mean) * right_m
                / mean
                    .norm_squared()
                    .max(mean.norm() / LONGEST_MITRE)
                    .max(f64::MIN_POSITIVE)
    };
    corners.iter().enumerate().map(moved).collect()
}

/// Where some outlines come within `reach_m` of the line at `y`: spans of x, in order, which may overlap.
pub(super) fn spans_near(outlines: &[Track], y: f64, reach_m: f64) -> Vec<[f64; 2]> {
    let (mut spans, mut crossings) = (Vec::new(), Vec::new());
    for [from, to] in outlines.iter().flat_map(|outline| outline.array_windows()) {
        let x_at =
            |y: f64| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
        if from.y.min(to.y) < y + reach_m && from.y.max(to.y) > y - reach_m {
            let [a, b] = if from.y == to.y {
                [from.x, to.x]
            } else {
                [y - reach_m, y + reach_m].map(x_at)
            };
            spans.push([a.min(b), a.max(b)]);
        }
        crossings.extend(((from.y <= y) != (to.y <= y)).then(|| x_at(y)));
    }
    crossings.sort_by(f64::total_cmp);
    spans.extend(crossings.as_chunks::<2>().0);
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans
}
