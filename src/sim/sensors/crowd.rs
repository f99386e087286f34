//! Who is near whom.

use nalgebra::Vector2;

use super::Body;
use crate::{GridPoint, Planner, Terrain};

/// Covers the change of scale between the places at which it is sampled.
const SCALE_SLACK: f64 = 1.02;

/// A body that another one sees.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its place in [`Crowd::bodies`].
    pub index: usize,
    /// From centre to centre, seen from above.
    pub distance_m: f64,
    /// From the observer's heading, positive to the right: over -180 and up to 180.
    pub bearing_deg: f64,
}

/// Bodies at one moment, sorted into buckets so that a query looks only at those nearby.
#[derive(Debug, Clone)]
pub struct Crowd {
    terrain: Terrain,
    /// Its blocked cells and zones hide what is behind them.
    walls: Option<Planner>,
    bodies: Vec<Body>,
    buckets: Buckets,
    /// The most columns and rows that a metre spans among the bodies.
    cells_per_m: Vector2<f64>,
}

impl Crowd {
    /// Bodies that only the ground can hide. It takes time in proportion to the number of bodies.
    pub fn new(terrain: &Terrain, bodies: Vec<Body>) -> Self {
        let frame = terrain.frame();
        let places = bodies
            .iter()
            .map(|body| cells(body.at))
            .filter(|at| at.sum().is_finite());
        let bounds = places
            .map(|at| [at, at])
            .reduce(|[low, high], [at, _]| [low.inf(&at), high.sup(&at)]);
        let [low, high] = bounds.unwrap_or_default();
        let mut cells_per_m = Vector2::zeros();
        for sample in 0..9 {
            let at = low
                + (high - low).component_mul(&Vector2::new(sample % 3, sample / 3).map(f64::from))
                    / 2.0;
            let [east, north] = [Vector2::x(), Vector2::y()]
                .map(|metre| cells(frame.moved(GridPoint::new(at.x, at.y), metre)) - at);
            cells_per_m = cells_per_m.sup(&(east.zip_map(&north, f64::hypot) * SCALE_SLACK));
        }
        Self {
            terrain: terrain.clone(),
            walls: None,
            buckets: Buckets::new(&bodies, low, high),
            bodies,
            cells_per_m,
        }
    }

    /// The same on a planner's ground, where its blocked cells and zones block sight too.
    pub fn among(planner: &Planner, bodies: Vec<Body>) -> Self {
        Self {
            walls: planner.has_obstacles().then(|| planner.clone()),
            ..Self::new(planner.terrain(), bodies)
        }
    }

    /// The bodies, in the order given.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The others that body `me` sees within a radius: nearest first, and ties by index. None if there is no `me`.
    pub fn neighbours(&self, me: usize, radius_m: f64) -> Vec<Neighbour> {
        self.seen(me, radius_m, |_| true).collect()
    }

    /// The first of [`Crowd::neighbours`] whose index is `wanted`. No line of sight is tested beyond it.
    pub fn nearest(
        &self,
        me: usize,
        radius_m: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Neighbour> {
        self.seen(me, radius_m, wanted).next()
    }

    /// Whether nothing lies between the eyes of two of the bodies.
    pub(in crate::sim) fn is_in_sight(&self, one: usize, other: usize) -> bool {
        let [from, to] = [one, other].map(|index| self.bodies[index].eye());
        let is_clear = |walls: &Planner| {
            walls
                .first_obstacle(from, to)
                .is_ok_and(|hit| hit.is_none())
        };
        self.terrain.can_see(from, to) && self.walls.as_ref().is_none_or(is_clear)
    }

    /// The distance, the index and the offset in metres of each other within a radius, seen or not, nearest first.
    pub(in crate::sim) fn near(
        &self,
        me: usize,
        radius_m: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(f64, usize, Vector2<f64>)> {
        let mut near = Vec::new();
        if let Some(body) = self.bodies.get(me) {
            let (at, reach) = (cells(body.at), self.cells_per_m * radius_m.max(0.0));
            for index in self
                .buckets
                .within(at - reach, at + reach)
                .filter(|&index| index != me && wanted(index))
            {
                let offset_m = self
                    .terrain
                    .frame()
                    .offset_m(body.at, self.bodies[index].at);
                let distance_m = offset_m.norm();
                if distance_m <= radius_m {
                    near.push((distance_m, index, offset_m));
                }
            }
        }
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        near
    }

    fn seen(
        &self,
        me: usize,
        radius_m: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Neighbour> {
        self.near(me, radius_m, wanted).into_iter().filter_map(
            move |(distance_m, index, offset_m)| {
                let body = &self.bodies[me];
                self.is_in_sight(me, index).then(|| {
                    let turn_deg = (offset_m.x.atan2(offset_m.y).to_degrees() - body.heading_deg)
                        .rem_euclid(360.0);
                    let signed_deg = if turn_deg > 180.0 {
                        turn_deg - 360.0
                    } else {
                        turn_deg
                    };
                    Neighbour {
                        index,
                        distance_m,
                        bearing_deg: if distance_m > 0.0 { signed_deg } else { 0.0 },
                    }
                })
            },
        )
    }
}

fn cells(at: GridPoint) -> Vector2<f64> {
    Vector2::new(at.column, at.row)
}

/// A square grid over the bodies, with about one bucket for each.
#[derive(Debug, Clone)]
struct Buckets {
    low: Vector2<f64>,
    per_cell: Vector2<f64>,
    side: usize,
    /// Where each bucket starts in `members`, row by row, and where the last one ends.
    starts: Vec<usize>,
    members: Vec<usize>,
}

impl Buckets {
    fn new(bodies: &[Body], low: Vector2<f64>, high: Vector2<f64>) -> Self {
        let side = bodies.len().isqrt() + 1;
        let per_cell = (high - low).map(|span| side as f64 / span.max(1.0));
        let mut grid = Self {
            low,
            per_cell,
            side,
            starts: vec![0; side * side + 1],
            members: vec![0; bodies.len()],
        };
        let homes: Vec<_> = bodies
            .iter()
            .map(|body| grid.bucket(cells(body.at)))
            .map(|at| at.y * side + at.x)
            .collect();
        for &home in &homes {
            grid.starts[home] += 1;
        }
        for bucket in 1..grid.starts.len() {
            grid.starts[bucket] += grid.starts[bucket - 1];
        }
        // Each bucket fills from its end, which leaves its start behind.
        for (index, &home) in homes.iter().enumerate() {
            grid.starts[home] -= 1;
            grid.members[grid.starts[home]] = index;
        }
        grid
    }

    fn bucket(&self, at: Vector2<f64>) -> Vector2<usize> {
        (at - self.low)
            .component_mul(&self.per_cell)
            .map(|buckets| (buckets as usize).min(self.side - 1))
    }

    /// The members of every bucket that a box touches.
    fn within(&self, low: Vector2<f64>, high: Vector2<f64>) -> impl Iterator<Item = usize> {
        let (first, last) = (self.bucket(low), self.bucket(high));
        (first.y..=last.y).flat_map(move |row| {
            let [start, end] =
                [first.x, last.x + 1].map(|column| self.starts[row * self.side + column]);
            self.members
                .get(start..end)
                .unwrap_or_default()
                .iter()
                .copied()
        })
    }
}
