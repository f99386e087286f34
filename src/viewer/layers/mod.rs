//! Zones, barriers, roads and lookouts, as lines, names and translucent volumes.

mod lid;
mod volume;

use nalgebra::{Point2, Point3};
use rustc_hash::FxHashSet;

use super::sketch::{INK, Rank, Sketch, Veil};
use super::stage::Stage;
use crate::layers::{Figure, Stay};
use crate::legs::LegValidator;
use crate::picture::palette::Rgb;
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

    fn nearest_first<'a, Thing, Points: Iterator<Item = Point2<f64>>>(
        &self,
        things: &'a [Thing],
        points: impl Fn(&'a Thing) -> Points,
    ) -> Vec<&'a Thing> {
        let measured = things
            .iter()
            .map(|thing| (self.distance_to(points(thing)), thing));
        let mut measured: Vec<_> = measured.collect();
        measured.sort_by(|a, b| a.0.total_cmp(&b.0));
        measured.into_iter().map(|(_, thing)| thing).collect()
    }
}

impl Layers {
    pub fn of(legs: &LegValidator, stage: &Stage, interest: Interest) -> Self {
        let mut layers = Self::default();
        layers.add_zones(legs, stage, interest);
        layers.add_roads(legs, stage, interest);
        let mut names = FxHashSet::default();
        let marks = &mut layers.sketch.marks;
        marks.retain(|mark| names.len() < MOST_NAMES && names.insert(mark.label.clone()));
        // The nearest get the first choice of a place.
        marks.reverse();
        layers.add_lookouts(legs, stage);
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

    fn add_zones(&mut self, legs: &LegValidator, stage: &Stage, interest: Interest) {
        let mut corners_left = MOST_ZONE_CORNERS;
        let figures = interest.nearest_first(legs.obstacles.zones.figures(), Figure::points);
        for (number, figure) in figures.into_iter().enumerate() {
            match corners_left.checked_sub(figure.points().count()) {
                Some(left) if number < MOST_ZONES => {
                    corners_left = left;
                    Volume::new(figure, legs, stage, interest.highest_m).add_to(self);
                }
                _ => self.zones_left_out += 1,
            }
        }
    }

    fn add_roads(&mut self, legs: &LegValidator, stage: &Stage, interest: Interest) {
        let Some(roads) = &legs.obstacles.roads else {
            return;
        };
        let mut points_drawn = 0;
        for road in interest.nearest_first(roads.set.roads(), |road| road.line.iter().copied()) {
            if points_drawn > MOST_ROAD_POINTS {
                self.roads_left_out += 1;
                continue;
            }
            for run in stage.draped(&road.line, 1.0) {
                points_drawn += run.len();
                if let Some(name) = &road.name {
                    self.sketch.name(run[run.len() / 2], INK, name);
                }
                self.sketch
                    .line(run.clone(), VERGE, 5.0)
                    .ranked(Rank::Verge);
                self.sketch.line(run, ROAD, 3.0).ranked(Rank::Road);
            }
        }
    }

    fn add_lookouts(&mut self, legs: &LegValidator, stage: &Stage) {
        for sight in legs.obstacles.sights.iter() {
            let label = match sight.stay {
                Stay::Visible => "stay in sight of",
                Stay::Hidden => "stay hidden from",
            };
            let mast = [stage.on_ground(sight.eye.xy()), sight.eye];
            self.sketch.line(mast, LOOKOUT, 2.5);
            self.sketch.mark(sight.eye, LOOKOUT, 6.0, label);
        }
    }
}
