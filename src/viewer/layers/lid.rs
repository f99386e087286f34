//! A polygon as triangles: by ear clipping, then cut to the stage and to a grid as Sutherland and Hodgman clip.

use nalgebra::Point2;

use crate::viewer::stage::{Cells, bounds};

type Convex = Vec<Point2<f64>>;
/// An outline or a hole, as one loop or several.
type Ring = Vec<Vec<Point2<f64>>>;

/// `rings` are an outline and its holes. With a step, no triangle spans more than a square of that side.
pub(super) fn triangles(
    rings: &[Ring],
    stage: Cells,
    step_cells: Option<f64>,
) -> Vec<[Point2<f64>; 3]> {
    let mut pieces: Vec<Convex> = ears(rings).into_iter().map(Vec::from).collect();
    let [low, high] = stage;
    for axis in 0..2 {
        for piece in &mut pieces {
            let [_, on_stage] = split(piece, axis, low[axis]);
            [*piece, _] = split(&on_stage, axis, high[axis]);
        }
        if let Some(step) = step_cells {
            pieces = pieces
                .into_iter()
                .flat_map(|piece| strips(piece, axis, step))
                .collect();
        }
    }
    let mut triangles = Vec::new();
    for piece in pieces {
        triangles.extend((2..piece.len()).map(|last| [piece[0], piece[last - 1], piece[last]]));
    }
    triangles
}

fn ears(rings: &[Ring]) -> Vec<[Point2<f64>; 3]> {
    let Some((outlines, holes)) = rings.split_first() else {
        return Vec::new();
    };
    let mut triangles = Vec::new();
    for outline in outlines {
        let mut points = outline.clone();
        let Some([low, high]) = bounds(points.iter().copied()) else {
            continue;
        };
        let mut hole_starts = Vec::new();
        for hole in holes.iter().flatten() {
            if hole.first().is_some_and(|&at| at >= low && at <= high) {
                hole_starts.push(points.len());
                points.extend(hole);
            }
        }
        let mut indices: Vec<usize> = Vec::new();
        let coordinates = points.iter().map(|at| [at.x, at.y]);
        earcut::Earcut::new().earcut(coordinates, &hole_starts, &mut indices);
        let corners = indices.as_chunks::<3>().0.iter();
        triangles.extend(corners.map(|corners| corners.map(|index| points[index])));
    }
    triangles
}

/// The parts of a polygon between the multiples of `step` along an axis.
fn strips(mut rest: Convex, axis: usize, step: f64) -> Vec<Convex> {
    let Some([low, high]) = bounds(rest.iter().copied()) else {
        return Vec::new();
    };
    let mut strips = Vec::new();
    for line in (low[axis] / step).floor() as i64 + 1..(high[axis] / step).ceil() as i64 {
        let [before, after] = split(&rest, axis, line as f64 * step);
        strips.push(before);
        rest = after;
    }
    strips.push(rest);
    strips
}

/// The parts of a polygon that are under and over a value of one coordinate.
fn split(polygon: &[Point2<f64>], axis: usize, value: f64) -> [Convex; 2] {
    let mut parts = [Vec::new(), Vec::new()];
    let side = |at: &Point2<f64>| usize::from(at[axis] > value);
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        parts[side(from)].push(*from);
        if side(from) != side(to) {
            let crossing = from.lerp(to, (value - from[axis]) / (to[axis] - from[axis]));
            parts[0].push(crossing);
            parts[1].push(crossing);
        }
    }
    parts
}
