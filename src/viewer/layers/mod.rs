//! Zones, barriers, roads and lookouts, as lines, names and translucent volumes.

mod lid;
mod volume;

use nalgebra::{Point2, Point3};
use rustc_hash::FxHashSet;
use switchback::drawing::{Overlays, Rgb};

use super::sketch::{INK, Rank, Sketch, Veil};
use super::stage::Stage;
use volume::Volume;

pub(super) const ROAD: Rgb = [255, 236, 170];
const VERGE: Rgb = [70, 62, 52];
pub(super) const LOOKOUT: Rgb = [0, 110, 150];
/// Lines are sent to the adapter anew in each frame, so beyond these only the nearest to the routes are drawn.
const MOST_ZONES: usize = 300;
const MOST_ZONE_CORNERS: usize = 30_000;
const MOST_ROAD_POINTS: usize = 40_000;
/// More would hide the ground.
const MOST_NAMES: usize = 16;

#[derive(Default)]
pub(super) struct Layers {
    pub sketch: Sketch,
    pub veils: Vec<Veil>,
    pub zones_left_out: usize,
    pub roads_left_out: usize,
}

/// What the layers are drawn for.
#[derive(Clone, Copy)]
pub(super) struct Interest {
    /// The middle of the routes.
    pub middle: Point2<f64>,
    /// The greatest altitude of any, which a zone with no top is drawn up past.
    pub highest_m: f64,
}

impl Interest {
    fn distance_to(&self, points: impl Iterator<Item = Point2<f64>>) -> f64 {
        points
            .map(|at| (at - self.middle).norm())
            .fold(f64::INFINITY, f64::min)
    }

    fn nearest_first<Thing, Points: Iterator<Item = Point2<f64>>>(
        &self,
        things: impl Iterator<Item = Thing>,
        points: impl Fn(&Thing) -> Points,
    ) -> Vec<Thing> {
        let measured = things.map(|thing| (self.distance_to(points(&thing)), thing));
        let mut measured: Vec<_> = measured.collect();
        measured.sort_by(|a, b| a.0.total_cmp(&b.0));
        measured.into_iter().map(|(_, thing)| thing).collect()
    }
}

impl Layers {
    pub fn of(overlays: &Overlays, flies: bool, stage: &Stage, interest: Interest) -> Self {
        let mut layers = Self::default();
        layers.add_zones(overlays, flies, stage, interest);
        layers.add_roads(overlays, stage, interest);
        let mut names = FxHashSet::default();
        let marks = &mut layers.sketch.marks;
        marks.retain(|mark| names.len() < MOST_NAMES && names.insert(mark.label.clone()));
        // The nearest get the first choice of a place.
        marks.reverse();
        layers.add_lookouts(overlays, stage);
        layers
    }

    /// Adds a triangle to the veil of its colour and opacity.
    fn veil(&mut self, colour: Rgb, opacity: f32) -> &mut Vec<[Point3<f64>; 3]> {
        let is_alike = |veil: &Veil| veil.colour == colour && veil.opacity == opacity;
        let index = self.veils.iter().position(is_alike).unwrap_or_else(|| {
            self.veils.push(Veil {
                colour,
                opacity,
                triangles: Vec::new(),
            });
            self.veils.len() - 1
        });
        &mut self.veils[index].triangles
    }

    fn add_zones(&mut self, overlays: &Overlays, flies: bool, stage: &Stage, interest: Interest) {
        let mut corners_left = MOST_ZONE_CORNERS;
        let figures = interest.nearest_first(overlays.zones(), |figure| figure.points());
        for (number, figure) in figures.into_iter().enumerate() {
            match corners_left.checked_sub(figure.points().count()) {
                Some(left) if number < MOST_ZONES => {
                    corners_left = left;
                    Volume::new(figure, flies, stage, interest.highest_m).add_to(self);
                }
                _ => self.zones_left_out += 1,
            }
        }
    }

    fn add_roads(&mut self, overlays: &Overlays, stage: &Stage, interest: Interest) {
        let mut points_drawn = 0;
        for (name, line) in
            interest.nearest_first(overlays.roads(), |&(_, line)| line.iter().copied())
        {
            if points_drawn > MOST_ROAD_POINTS {
                self.roads_left_out += 1;
                continue;
            }
            for run in stage.draped(line, 1.0) {
                points_drawn += run.len();
                if let Some(name) = name {
                    self.sketch.name(run[run.len() / 2], INK, name);
                }
                self.sketch
                    .line(run.clone(), VERGE, 5.0)
                    .ranked(Rank::Verge);
                self.sketch.line(run, ROAD, 3.0).ranked(Rank::Road);
            }
        }
    }

    fn add_lookouts(&mut self, overlays: &Overlays, stage: &Stage) {
        for sight in overlays.lookouts() {
            let label = if sight.must_see {
                "stay in sight of"
            } else {
                "stay hidden from"
            };
            let mast = [stage.on_ground(sight.eye.xy()), sight.eye];
            self.sketch.line(mast, LOOKOUT, 2.5);
            self.sketch.mark(sight.eye, LOOKOUT, 6.0, label);
        }
    }
}
