//! The drawn ground: a quadtree that is coarse far from the routes, and has every patch that one crosses.

use nalgebra::{Point2, Point3, Vector2};
use rustc_hash::{FxHashMap, FxHashSet};
use switchback::Cancel;

use super::stage::{Cells, Stage};

/// A corner of a square, in half cells from the stage's first cell.
type Corner = Vector2<u32>;

pub(super) struct Mesh {
    /// In cells and metres.
    pub points: Vec<Point3<f64>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Some of its triangles, with only the points that they use.
    pub fn part(&self, mut triangles: Vec<[u32; 3]>) -> Self {
        let mut points = Vec::new();
        let mut new_indices = vec![None; self.points.len()];
        for index in triangles.as_flattened_mut() {
            let old_index = *index as usize;
            *index = *new_indices[old_index].get_or_insert_with(|| {
                points.push(self.points[old_index]);
                points.len() as u32 - 1
            });
        }
        Self { points, triangles }
    }
}

struct Builder<'a> {
    stage: &'a Stage,
    cancel: &'a Cancel,
    end: Corner,
    /// The side of a square far from any route.
    coarse: u32,
    /// The corners of the close-up, and the side of a square in it.
    close_up: Option<([Corner; 2], u32)>,
    /// The squares, by side and corner, that are next to a route.
    near_route: FxHashSet<(u32, Corner)>,
    squares: Vec<(Corner, u32)>,
    index_of: FxHashMap<Corner, Option<u32>>,
    mesh: Mesh,
}

/// Far from `places`, about `detail` squares lie along a side of the stage, and at most that along the close-up.
/// `None` if it was cancelled.
pub(super) fn build(
    stage: &Stage,
    places: &[Point2<f64>],
    detail: f64,
    close_up: Option<Cells>,
    cancel: &Cancel,
) -> Option<Mesh> {
    let corner = |at: Point2<f64>| (at - stage.cells[0]).map(|cells| 2 * cells as u32);
    let side_for = |size: Corner, most_squares: f64| {
        let side = f64::from(size.max()) / most_squares;
        (side as u32).next_power_of_two().max(2)
    };
    let end = corner(stage.cells[1]);
    let coarse = side_for(end, detail * std::f64::consts::SQRT_2);
    let close_up = close_up.map(|cells| cells.map(corner));
    let close_up = close_up.map(|[first, last]| ([first, last], side_for(last - first, detail)));
    let mut near_route = FxHashSet::default();
    for side in
        std::iter::successors(Some(2), |side| Some(side * 2)).take_while(|&side| side <= coarse)
    {
        let squares: FxHashSet<_> = places
            .iter()
            .map(|&at| ((at - stage.cells[0]) * 2.0).map(|half| half as i32 / side as i32))
            .collect();
        let around = squares.iter().flat_map(|square| {
            (0..9).map(move |index| square + Vector2::new(index % 3 - 1, index / 3 - 1))
        });
        near_route.extend(
            around
                .filter(|square| square.min() >= 0)
                .map(|square| (side, square.map(|index| index as u32 * side))),
        );
    }
    let mesh = Mesh {
        points: Vec::new(),
        triangles: Vec::new(),
    };
    let mut builder = Builder {
        stage,
        cancel,
        end,
        coarse,
        close_up,
        near_route,
        squares: Vec::new(),
        index_of: FxHashMap::default(),
        mesh,
    };
    builder.divide(Corner::zeros(), end.max().next_power_of_two());
    if cancel.is_cancelled() {
        return None;
    }
    for (corner, side) in std::mem::take(&mut builder.squares) {
        builder.cover(corner, side);
    }
    Some(builder.mesh)
}

fn corners(first: Corner, side: u32) -> [Corner; 4] {
    [(0, 0), (0, side), (side, side), (side, 0)].map(|(x, y)| first + Corner::new(x, y))
}

impl Builder<'_> {
    fn divide(&mut self, first: Corner, side: u32) {
        if first.x >= self.end.x || first.y >= self.end.y || self.cancel.is_cancelled() {
            return;
        }
        let known = || {
            corners(first, side)
                .iter()
                .filter(|&&corner| self.place(corner).is_some())
                .count()
        };
        let is_at_a_hole = || side > self.coarse / 4 && (1..4).contains(&known());
        let is_too_coarse_close_up = self.close_up.is_some_and(|([low, high], fine)| {
            side > fine && first < high && first.add_scalar(side) > low
        });
        if side > self.coarse
            || is_too_coarse_close_up
            || side > 2 && (self.near_route.contains(&(side, first)) || is_at_a_hole())
        {
            return corners(first, side / 2)
                .into_iter()
                .for_each(|quarter| self.divide(quarter, side / 2));
        }
        corners(first, side)
            .into_iter()
            .for_each(|corner| _ = self.vertex(corner));
        self.squares.push((first, side));
    }

    /// Fans from the middle to every corner on the outline, the smaller neighbours' included, so that no crack opens.
    fn cover(&mut self, first: Corner, side: u32) {
        let (corners, mut outline) = (corners(first, side), Vec::new());
        (0..4).for_each(|index| self.trace(corners[index], corners[(index + 1) % 4], &mut outline));
        let Some(outline) = outline.into_iter().collect::<Option<Vec<u32>>>() else {
            return;
        };
        if let [a, b, c, d] = outline[..]
            && !self.near_route.contains(&(side, first))
        {
            return self.mesh.triangles.extend([[a, b, c], [a, c, d]]);
        }
        let Some(middle) = self.vertex(first.add_scalar(side / 2)) else {
            return;
        };
        self.mesh.triangles.extend(
            (0..outline.len())
                .map(|index| [middle, outline[index], outline[(index + 1) % outline.len()]]),
        );
    }

    fn trace(&self, from: Corner, to: Corner, outline: &mut Vec<Option<u32>>) {
        let middle = (from + to) / 2;
        if middle != from && middle != to && self.index_of.contains_key(&middle) {
            self.trace(from, middle, outline);
            self.trace(middle, to, outline);
        } else {
            outline.push(self.index_of.get(&from).copied().flatten());
        }
    }

    fn place(&self, corner: Corner) -> Option<Point3<f64>> {
        let at = self.stage.cells[0] + corner.inf(&self.end).cast() / 2.0;
        Some(Point3::new(
            at.x,
            at.y,
            self.stage.terrain.height_m(at.into())?,
        ))
    }

    fn vertex(&mut self, corner: Corner) -> Option<u32> {
        self.index_of.get(&corner).copied().unwrap_or_else(|| {
            let index = self.place(corner).map(|point| {
                self.mesh.points.push(point);
                self.mesh.points.len() as u32 - 1
            });
            self.index_of.insert(corner, index);
            index
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use switchback::{Frame, Terrain};

    #[test]
    fn a_thinned_mesh_has_no_crack_and_lies_under_the_route() {
        let bumps = |column: usize, row: usize| {
            20.0 * (column as f32 * 0.9).sin() + 15.0 * (row as f32 * 1.3).cos()
        };
        let terrain = Terrain::from_fn(Frame::local(257, 257, 10.0).unwrap(), bumps);
        let places: Vec<_> = (0..400)
            .map(|step| Point2::new(20.3 + 0.5 * f64::from(step), 30.1 + 0.31 * f64::from(step)))
            .collect();
        let stage = Stage::new(&terrain, &[]);
        let mesh = build(&stage, &places, 16.0, None, &Cancel::new()).unwrap();
        assert!(mesh.triangles.len() < 256 * 256 / 4);
        for at in &places {
            let drawn_m = mesh.triangles.iter().find_map(|triangle| {
                let [a, b, c]: [Point3<f64>; 3] = triangle.map(|index| mesh.points[index as usize]);
                let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| {
                    (p.xy() - at).perp(&(q.xy() - at)) / (b - a).xy().perp(&(c - a).xy())
                });
                weights
                    .iter()
                    .all(|&weight| weight >= -1e-9)
                    .then(|| weights[0] * a.z + weights[1] * b.z + weights[2] * c.z)
            });
            assert!((drawn_m.unwrap() - terrain.height_m((*at).into()).unwrap()).abs() < 1e-3);
        }
        let sides: std::collections::HashSet<_> = mesh
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
            .collect();
        let is_on_rim = |index: u32| {
            mesh.points[index as usize]
                .xy()
                .iter()
                .any(|&cells| cells == 0.0 || cells == 256.0)
        };
        assert!(
            sides
                .iter()
                .all(|&(a, b)| sides.contains(&(b, a)) || is_on_rim(a) && is_on_rim(b))
        );
    }
}
