//! One zone or barrier as walls between its floor and its top, with lids where it has them.

use nalgebra::{Point2, Point3};
use switchback::drawing::{FigureKind, Rgb, ZoneFigure, mix};

use super::{Layers, lid};
use crate::viewer::sketch::WHITE;
use crate::viewer::stage::{Stage, bounds};

const WALL_OPACITY: f32 = 0.2;
const LID_OPACITY: f32 = 0.17;
/// A wall with no top fades out in bands of these opacities, from the bottom up.
const FADING: [f32; 6] = [0.26, 0.22, 0.17, 0.12, 0.07, 0.03];
/// The walls of an area to keep within are round all else, so they are this much fainter.
const OPEN_AREA_SHARE: f32 = 0.5;
/// About how many pieces a wall or a lid is cut into across the zone, to follow the ground.
const PIECES_ACROSS: f64 = 48.0;
/// As shares of the stage: how high a land vehicle's zones are drawn, and how far over all else a top may be.
const FENCE_SHARE: f64 = 0.012;
const HIGHEST_TOP_SHARE: f64 = 0.3;
/// A top that is no higher than this over all else is drawn, however small the stage.
const NEAR_TOP_M: f64 = 1500.0;
/// How far a wall with no top rises over the ground and the routes, as a share of the zone's width.
const OPEN_TOP_SHARE: f64 = 0.3;
/// An outline that turns by more than this, in radians, has an upright edge there.
const CORNER_TURN: f64 = 0.4;
const MOST_UPRIGHTS: usize = 24;

/// Where the walls end.
#[derive(Clone, Copy)]
enum Top {
    /// At the zone's own top.
    Own,
    /// So far above the ground. For a land vehicle a zone has no heights.
    Fence { height_m: f64 },
    /// They fade out by this altitude.
    Open { altitude_m: f64 },
}

pub(super) struct Volume<'a> {
    figure: ZoneFigure<'a>,
    flies: bool,
    stage: &'a Stage,
    colour: Rgb,
    /// The parts of its border that are on the stage, on the ground.
    borders: Vec<Vec<Point3<f64>>>,
    step_cells: f64,
    top: Top,
}

impl<'a> Volume<'a> {
    /// `highest_m` is the greatest altitude of the routes.
    pub fn new(figure: ZoneFigure<'a>, flies: bool, stage: &'a Stage, highest_m: f64) -> Self {
        let [low, high] = bounds(figure.points().map(|at| stage.clamp(at))).unwrap_or(stage.cells);
        let step_cells = ((high - low).max() / PIECES_ACROSS).max(0.5);
        let mut borders = Vec::new();
        for line in figure.borders() {
            borders.extend(stage.draped(&line, step_cells));
        }
        let width_m = (stage.metres_per_cell * (high - low)).amax();
        let floors_m = borders.iter().flatten().map(|at| floor_m(figure, at.z));
        let over_all_m = floors_m.fold(highest_m, f64::max);
        let most_over_m = NEAR_TOP_M.max(HIGHEST_TOP_SHARE * stage.size_m);
        let top = if !flies {
            let height_m = FENCE_SHARE * stage.size_m.min(10.0 * width_m);
            Top::Fence { height_m }
        } else if figure.top().altitude_m(stage.heights_m[0]) <= over_all_m + most_over_m {
            Top::Own
        } else {
            let over_m = OPEN_TOP_SHARE * width_m.min(stage.size_m / 4.0);
            Top::Open {
                altitude_m: over_all_m + over_m,
            }
        };
        Self {
            figure,
            flies,
            stage,
            colour: figure.colour(),
            borders,
            step_cells,
            top,
        }
    }

    pub fn add_to(&self, layers: &mut Layers) {
        for border in &self.borders {
            self.add_wall(layers, border);
            self.add_edges(layers, border);
        }
        self.add_uprights(layers);
        if self.figure.kind() == FigureKind::Closed {
            self.add_lids(layers);
        }
        self.add_name(layers);
    }

    /// The point that is a share of the way from the floor to the top, over a point on the ground.
    fn over(&self, ground: Point3<f64>, share: f64) -> Point3<f64> {
        let floor_m = match self.top {
            Top::Fence { .. } => ground.z,
            _ => floor_m(self.figure, ground.z),
        };
        let top_m = match self.top {
            Top::Own => self.figure.top().altitude_m(ground.z),
            Top::Fence { height_m } => ground.z + height_m,
            Top::Open { altitude_m } => altitude_m,
        };
        Point3::new(
            ground.x,
            ground.y,
            floor_m + (top_m - floor_m).max(0.0) * share,
        )
    }

    fn is_closed_above(&self) -> bool {
        !matches!(self.top, Top::Open { .. })
    }

    fn floats(&self) -> bool {
        self.flies && self.figure.floor().exists()
    }

    /// Lighter than its edges, so that what is seen through it stays bright.
    fn tint(&self) -> Rgb {
        mix(self.colour, WHITE, 0.15)
    }

    fn add_wall(&self, layers: &mut Layers, border: &[Point3<f64>]) {
        let bands = if self.is_closed_above() {
            &[WALL_OPACITY][..]
        } else {
            &FADING
        };
        let strength = if self.figure.kind() == FigureKind::Open {
            OPEN_AREA_SHARE
        } else {
            1.0
        };
        for (band, opacity) in bands.iter().enumerate() {
            let shares = [band, band + 1].map(|edge| edge as f64 / bands.len() as f64);
            let triangles = layers.veil(self.tint(), opacity * strength);
            for &[from, to] in border.array_windows() {
                let [from_low, from_high] = shares.map(|share| self.over(from, share));
                let [to_low, to_high] = shares.map(|share| self.over(to, share));
                triangles.extend([[from_low, to_low, to_high], [from_low, to_high, from_high]]);
            }
        }
    }

    fn add_edges(&self, layers: &mut Layers, border: &[Point3<f64>]) {
        let edge = |share: f64| border.iter().map(move |&ground| self.over(ground, share));
        let is_barrier = self.figure.kind() == FigureKind::Barrier;
        layers
            .sketch
            .line(edge(0.0), self.colour, if is_barrier { 3.5 } else { 1.8 });
        if matches!(self.top, Top::Own) {
            layers.sketch.line(edge(1.0), self.colour, 1.8);
        }
        if self.floats() {
            layers
                .sketch
                .line(border.iter().copied(), self.shadow(), 1.0);
        }
    }

    /// The colour of what ties a floating zone to the ground.
    fn shadow(&self) -> Rgb {
        mix(self.colour, WHITE, 0.55)
    }

    fn add_uprights(&self, layers: &mut Layers) {
        let mut corners = Vec::new();
        for line in self.figure.borders() {
            // With the second point again, so that a ring's first corner is found too.
            let again = line.get(1).filter(|_| line.first() == line.last());
            let line: Vec<_> = line.iter().chain(again).copied().collect();
            let turning = line.array_windows().filter(|&&[before, at, after]| {
                let [into, out] =
                    [at - before, after - at].map(|step| self.stage.metres_per_cell * step);
                into.angle(&out) > CORNER_TURN && self.stage.clamp(at) == at
            });
            corners.extend(turning.map(|&[_, at, _]| self.stage.on_ground(at)));
        }
        if corners.len() > MOST_UPRIGHTS {
            return;
        }
        let top_share = if self.is_closed_above() { 1.0 } else { 0.6 };
        for ground in corners {
            let floor = self.over(ground, 0.0);
            layers
                .sketch
                .line([floor, self.over(ground, top_share)], self.colour, 1.3);
            if self.floats() {
                layers.sketch.line([ground, floor], self.shadow(), 1.0);
            }
        }
    }

    fn add_lids(&self, layers: &mut Layers) {
        let is_fence = matches!(self.top, Top::Fence { .. });
        let lids = [
            (self.floats(), self.figure.floor(), 0.0),
            (self.is_closed_above(), self.figure.top(), 1.0),
        ];
        for (_, level, share) in lids.into_iter().filter(|&(exists, ..)| exists) {
            let is_level = !is_fence && !level.follows_ground();
            let step_cells = (!is_level).then_some(self.step_cells);
            let raised = |at: Point2<f64>| match is_level {
                // Where a hill rises through it, the hill hides it.
                true => Point3::new(at.x, at.y, level.altitude_m(0.0)),
                false => self.over(self.stage.on_ground(at), share),
            };
            let triangles = lid::triangles(&self.figure.rings(), self.stage.cells, step_cells);
            let veil = layers.veil(self.tint(), LID_OPACITY);
            veil.extend(triangles.into_iter().map(|corners| corners.map(raised)));
        }
    }

    /// Over its middle, or over its border if the middle is not in it.
    fn add_name(&self, layers: &mut Layers) {
        let words = self.figure.label().join("\n");
        let points = || self.borders.iter().flatten();
        let Some([low, high]) = bounds(points().map(|at| at.xy())).filter(|_| !words.is_empty())
        else {
            return;
        };
        let middle = nalgebra::center(&low, &high);
        let ground = if self.figure.contains(middle) {
            Some(self.stage.on_ground(middle))
        } else {
            let off = |at: &&Point3<f64>| (at.xy() - middle).norm();
            points().min_by(|a, b| off(a).total_cmp(&off(b))).copied()
        };
        let share = if self.is_closed_above() { 1.0 } else { 0.7 };
        if let Some(ground) = ground {
            layers
                .sketch
                .name(self.over(ground, share), self.colour, words);
        }
    }
}

/// The altitude of a zone's floor, or of the ground if that is higher.
fn floor_m(figure: ZoneFigure, ground_m: f64) -> f64 {
    figure.floor().altitude_m(ground_m).max(ground_m)
}
