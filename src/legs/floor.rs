//! The highest ground within an aircraft's margin of every place, as a bilinear surface that is made once a tile.
//!
//! The exact answer takes 16 walks beside a leg, and this takes one. Its nodes hold the ground dilated by the margin, in
//! the terms of mathematical morphology. A ridge could pass between two nodes, so the ground is first raised by as much
//! as that could hide. The surface is therefore a little too high, and searches ask the exact check where that matters.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use nalgebra::{Point2, Point3, Vector2};

use super::collision::Strictness;
use super::margin::{WIDE_MARGIN_CELLS, polygon};
use super::raised::RaisedValidator;
use crate::error::Result;
use crate::terrain::{Parabola, Patch, Raster, Source, TOUCH_CELLS, Terrain, Window, crossings};

/// With a narrower margin than this the nodes are the cells' centres. With a wider one they are twice as dense.
const NARROW_MARGIN_CELLS: f64 = 0.125;
/// It is seldom too high by more than this many margins...
const DOUBT_MARGINS: f64 = 1.5;
/// ...or this fraction of a cell.
const DOUBT_CELLS: f64 = 0.25;
/// Beyond the margin, a node depends on this many cells: for the patches that the margin meets, and the bends round those.
const BEND_CELLS: usize = 4;
/// Covers the rounding of heights in single precision.
const ROUNDING_M: f32 = 0.005;

pub(crate) struct Floor {
    /// NaN near the raster's edge and near ground with no data.
    highest_m: Raster,
    radius_m: f64,
    nodes_a_cell: f64,
    last_node: Vector2<f64>,
    /// About the most by which it is too high.
    pub doubt_m: f64,
}

impl Floor {
    fn new(terrain: &Terrain, radius_m: f64) -> Option<Self> {
        let frame = terrain.frame();
        let span_cells = frame.metric_field().least.span(radius_m).max();
        if span_cells > WIDE_MARGIN_CELLS {
            return None;
        }
        let nodes_a_cell = if span_cells < NARROW_MARGIN_CELLS {
            1
        } else {
            2
        };
        let last_node = frame.last() * nodes_a_cell as f64;
        let dilation = Dilation {
            terrain: terrain.clone(),
            radius_m,
            nodes_a_cell,
        };
        Some(Self {
            highest_m: Raster::new(
                last_node.x as usize + 1,
                last_node.y as usize + 1,
                Arc::new(dilation),
            ),
            radius_m,
            nodes_a_cell: nodes_a_cell as f64,
            last_node,
            doubt_m: (DOUBT_MARGINS * radius_m).min(DOUBT_CELLS * frame.middle_metric().cell_m()),
        })
    }

    /// That of a terrain for which it holds outside a window of cells.
    pub(super) fn outside(&self, window: Window, terrain: &Terrain) -> Option<Self> {
        let [first, last] = window
            .grown(BEND_CELLS, terrain.frame())
            .corners()
            .map(|at| (at * self.nodes_a_cell).map(|it| it as usize));
        let in_nodes = Window::new(first.x, first.y, last.x - first.x + 1, last.y - first.y + 1);
        let mut floor = Self::new(terrain, self.radius_m)?;
        floor.highest_m.adopt_tiles(&self.highest_m, Some(in_nodes));
        Some(floor)
    }

    pub fn bytes(&self) -> usize {
        self.highest_m.bytes()
    }

    /// Its height at a place, unless that is not known.
    #[inline]
    pub fn at(&self, at: Point2<f64>) -> Option<f64> {
        let nodes = at.coords * self.nodes_a_cell;
        let corner = nodes.map(|it| it as i64);
        let patch = Patch::new(self.highest_m.corners(corner.x, corner.y));
        Some(patch.height(nodes - corner.cast())).filter(|it| !it.is_nan())
    }

    /// Visits its height along a leg, piece by piece with their fractions of the leg, until `visit` returns false. Where
    /// the height is not known it is NaN.
    #[inline]
    pub(super) fn along(
        &self,
        leg: [Point2<f64>; 2],
        mut visit: impl FnMut([f64; 2], Parabola) -> bool,
    ) -> bool {
        let in_nodes = leg.map(|end| end * self.nodes_a_cell);
        crossings(in_nodes, self.last_node, TOUCH_CELLS, |crossing| {
            let patch = Patch::new(self.highest_m.corners(crossing.column, crossing.row));
            crossing.is_twin || visit(crossing.t, patch.along(crossing.within))
        })
    }
}

impl RaisedValidator {
    /// `None` without a margin, and for one so wide that [`Peaks`](super::peaks::Peaks) is the quicker way.
    #[inline]
    pub fn floor(&self) -> Option<&Floor> {
        let make = || {
            let radius_m = self.radius_m(Strictness::Planning);
            self.has_margin()
                .then(|| Floor::new(&self.terrain, radius_m))?
        };
        self.hazards.floor.get_or_init(make).as_ref()
    }

    /// Whether a leg keeps its clearance over the ground within its margin. Only the stretches that are not above the
    /// floor get the exact check.
    pub(super) fn clears_ground_beside(&self, from: Point3<f64>, to: Point3<f64>) -> bool {
        /// Stretches that are nearer to each other than this are checked as one.
        const JOINED_CELLS: f64 = 2.0;
        let leg = [from.xy(), to.xy()];
        let altitude_m = |t: f64| from.z + (to.z - from.z) * t;
        let clears_exactly = |[first_t, last_t]: [f64; 2]| {
            let stretch = [first_t, last_t].map(|t| leg[0].lerp(&leg[1], t));
            self.ground_beside(stretch, Strictness::Planning, |t, ground_m| {
                !self
                    .band
                    .is_too_low(altitude_m(first_t + (last_t - first_t) * t) - ground_m)
            })
        };
        let joined_t = JOINED_CELLS / (leg[1] - leg[0]).norm();
        let Some(floor) = self.floor().filter(|_| joined_t < 1.0) else {
            return clears_exactly([0.0, 1.0]);
        };
        let mut doubtful: Option<[f64; 2]> = None;
        let is_clear = floor.along(leg, |[entry_t, exit_t], ground| {
            let (_, depth_m) = ground
                .above(altitude_m(entry_t), altitude_m(exit_t))
                .highest();
            if -depth_m >= self.band.lowest_m {
                return true;
            }
            let earlier = doubtful.take_if(|[_, last_t]| entry_t - *last_t > joined_t);
            doubtful.get_or_insert([entry_t; 2])[1] = exit_t;
            earlier.is_none_or(clears_exactly)
        });
        is_clear && doubtful.is_none_or(clears_exactly)
    }

    /// Raises each of some measures to its greatest over the ground within the margin of a leg, as a check sees that.
    /// `measures` is given a fraction of the leg and a height of the ground, and none of its results falls as that
    /// rises. So the floor bounds them, and the exact ground is asked for only where it may be the worst.
    pub fn raise_to_worst_beside<const COUNT: usize>(
        &self,
        leg: [Point2<f64>; 2],
        worst: &mut [f64; COUNT],
        measures: impl Fn(f64, f64) -> [f64; COUNT],
    ) {
        let greater = |one: [f64; COUNT], other: [f64; COUNT]| {
            std::array::from_fn(|it| one[it].max(other[it]))
        };
        let exactly = |[first_t, last_t]: [f64; 2], worst: &mut [f64; COUNT]| {
            let stretch = [first_t, last_t].map(|t| leg[0].lerp(&leg[1], t));
            self.ground_beside(stretch, Strictness::Checking, |t, ground_m| {
                *worst = greater(*worst, measures(first_t + (last_t - first_t) * t, ground_m));
                true
            });
        };
        let mut pieces = Vec::new();
        let is_bounded = self.floor().is_some_and(|floor| {
            floor.along(leg, |fractions, ground| {
                let (_, highest_m) = ground.highest();
                let [at_entry, at_exit] = fractions.map(|t| measures(t, highest_m));
                pieces.push((fractions, greater(at_entry, at_exit)));
                !highest_m.is_nan()
            })
        });
        if !is_bounded || pieces.is_empty() {
            return exactly([0.0, 1.0], worst);
        }
        let may_be_worse = |bounds: &[f64; COUNT], worst: &[f64; COUNT]| {
            (0..COUNT).any(|it| bounds[it] > worst[it])
        };
        // The likeliest piece for each measure goes first, and then rules out most of the others.
        for measure in 0..COUNT {
            let likeliest = pieces
                .iter()
                .max_by(|a, b| a.1[measure].total_cmp(&b.1[measure]));
            if let Some((fractions, _)) = likeliest.filter(|it| it.1[measure] > worst[measure]) {
                exactly(*fractions, worst);
            }
        }
        pieces.retain(|(_, bounds)| may_be_worse(bounds, worst));
        for run in pieces.chunk_by(|(one, _), (next, _)| one[1] == next[0]) {
            exactly([run[0].0[0], run[run.len() - 1].0[1]], worst);
        }
    }
}

struct Dilation {
    terrain: Terrain,
    radius_m: f64,
    nodes_a_cell: usize,
}

impl Source for Dilation {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        dispatch!(Level::new(), _simd => self.fill(window, values));
        Ok(())
    }
}

impl Dilation {
    /// The window begins at a cell's centre, as every tile does.
    #[inline(always)]
    fn fill(&self, window: Window, values: &mut [f32]) {
        let parts = self.nodes_a_cell;
        let first = Vector2::new(window.column, window.row) / parts;
        let size = Vector2::new(window.width, window.height).map(|nodes| nodes.div_ceil(parts));
        let frame = self.terrain.frame();
        let [metric, top, bottom] =
            [first + size / 2, first, first + size].map(|it| frame.metric(it.cast().into()));
        let radius_m = self.radius_m
            / top
                .least_stretch(&metric)
                .min(bottom.least_stretch(&metric))
                .min(1.0);
        let span_cells = metric.span(radius_m).max();
        let apron = span_cells as usize + BEND_CELLS;
        let stride = size.x + 2 * apron;
        let corner = first.map(|cells| cells as i64 - apron as i64);
        let ground_m = self.raised_ground_m(corner, stride, size.y + 2 * apron, span_cells);
        let mut line = vec![0.0; size.x];
        for phase in 0..parts * parts {
            let shift = Vector2::new(phase % parts, phase / parts);
            let node = Point2::from((shift.cast() / parts as f64).add_scalar(apron as f64));
            let is_within = |centre: &Point2<f64>| metric.length_m(centre - node) <= radius_m;
            let side = 2 * apron + 1;
            let centres =
                (0..side * side).map(|index| Point2::new(index % side, index / side).cast());
            let places = outline(&polygon(node, &metric, radius_m))
                .into_iter()
                .chain(centres.filter(is_within));
            let samples = Vec::from_iter(places.map(|at| Sample::at(at, stride)));
            for (row, out) in values
                .chunks_exact_mut(window.width)
                .skip(shift.y)
                .step_by(parts)
                .enumerate()
            {
                line.fill(f32::MIN);
                for sample in &samples {
                    sample.raise(&ground_m[row * stride..], stride, &mut line);
                }
                for (value, &highest_m) in out.iter_mut().skip(shift.x).step_by(parts).zip(&line) {
                    *value = highest_m;
                }
            }
        }
    }

    /// The ground of some rows, raised by what a ridge between nodes, or a bulge between samples, could add.
    #[inline(always)]
    fn raised_ground_m(
        &self,
        corner: Vector2<i64>,
        stride: usize,
        rows: usize,
        span_cells: f64,
    ) -> Vec<f32> {
        /// A side of the polygon is at most this many times its radius.
        const SIDE_RADII: f64 = 0.4;
        let mut ground_m = vec![0.0; stride * rows];
        for (row, line) in (corner.y..).zip(ground_m.chunks_exact_mut(stride)) {
            self.terrain.heights().copy_row(corner.x, row, line);
        }
        // A kink of one metre a cell rises above the chord between two nodes by no more than this.
        let spacing = 1.0 / self.nodes_a_cell as f64;
        let offset = span_cells.min(spacing / 2.0);
        let per_kink = (offset * (1.0 - offset / spacing)) as f32;
        let per_twist = ((SIDE_RADII * span_cells).min(1.0).powi(2) / 4.0) as f32;
        let inner = stride + 1..ground_m.len() - stride - 1;
        let mut hidden_m = vec![0.0; ground_m.len()];
        for at in inner.clone() {
            let kink_m = |step: usize| {
                (2.0 * ground_m[at] - ground_m[at - step] - ground_m[at + step]).max(0.0)
            };
            let twist_m =
                ground_m[at] - ground_m[at + 1] - ground_m[at + stride] + ground_m[at + stride + 1];
            hidden_m[at] = per_kink * (kink_m(1) + kink_m(stride)) + per_twist * twist_m.abs();
        }
        for at in inner {
            let of_row = |middle: usize| {
                hidden_m[middle - 1]
                    .max(hidden_m[middle])
                    .max(hidden_m[middle + 1])
            };
            ground_m[at] +=
                of_row(at - stride).max(of_row(at)).max(of_row(at + stride)) + ROUNDING_M;
        }
        ground_m
    }
}

/// The corners of a polygon, and the places where its sides pass from one patch to another.
fn outline(corners: &[Point2<f64>]) -> Vec<Point2<f64>> {
    let mut places = Vec::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        places.push(from);
        crossings(
            [from, to],
            Vector2::repeat(f64::MAX),
            TOUCH_CELLS,
            |crossing| {
                places.extend((crossing.t[0] > 0.0).then(|| from.lerp(&to, crossing.t[0])));
                true
            },
        );
    }
    places
}

/// A place at which the ground is read, relative to each node of a row in turn.
struct Sample {
    /// The index of the first corner of its patch.
    first: usize,
    weights: [f32; 4],
}

impl Sample {
    fn at(place: Point2<f64>, stride: usize) -> Self {
        let (u, v) = (place.x.fract() as f32, place.y.fract() as f32);
        Self {
            first: place.y as usize * stride + place.x as usize,
            weights: [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v],
        }
    }

    /// Raises each height of a line to the ground here. NaN stays, and spreads.
    #[inline(always)]
    fn raise(&self, ground_m: &[f32], stride: usize, line: &mut [f32]) {
        let [a, b, c, d] =
            [0, 1, stride, stride + 1].map(|step| &ground_m[self.first + step..][..line.len()]);
        let [wa, wb, wc, wd] = self.weights;
        for (x, highest_m) in line.iter_mut().enumerate() {
            let here_m = wa * a[x] + wb * b[x] + wc * c[x] + wd * d[x];
            *highest_m = if (here_m > *highest_m) | here_m.is_nan() {
                here_m
            } else {
                *highest_m
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Limit, Planner, Vehicle};

    #[test]
    fn it_is_never_under_the_ground_in_the_margin_and_seldom_far_over() {
        let terrain = Terrain::open("dem/san_gabriel.tif").unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for margin_m in [2.0, 10.0, 17.0, 60.0, 200.0] {
            let vehicle = Vehicle::helicopter().with(Limit::Margin, margin_m);
            let legs = Planner::new(&terrain, vehicle).legs().unwrap();
            let legs = legs.raised().unwrap();
            let floor = legs.floor().unwrap();
            let mut excesses_m = Vec::new();
            for _ in 0..20_000 {
                let at = Point2::new(400.0 + 200.0 * random.f64(), 700.0 + 200.0 * random.f64());
                let floor_m = floor.at(at).unwrap();
                excesses_m.push(floor_m - legs.highest_near_m(at));
                // A plan's exact check also takes in centres that lie just past the margin, and the floor need not.
                let on_rim = |step: u32| {
                    let (east, north) = (f64::from(step) * std::f64::consts::TAU / 96.0).sin_cos();
                    terrain.height_m(
                        terrain
                            .frame()
                            .moved(at.into(), Vector2::new(east, north) * margin_m),
                    )
                };
                let within_m = legs.highest_in_margin_m(at, Strictness::Checking);
                let highest_m = (0..96).filter_map(on_rim).fold(within_m, f64::max);
                assert!(floor_m >= highest_m, "{margin_m}: {}", floor_m - highest_m);
            }
            excesses_m.sort_by(f64::total_cmp);
            assert!(
                excesses_m[19_000] <= floor.doubt_m,
                "{margin_m}: {}",
                excesses_m[19_000]
            );
        }
    }
}
