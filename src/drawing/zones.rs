//! Zones as shapes on a map, and as blocks on a profile.

use std::collections::BTreeMap;

use nalgebra::Point2;

use crate::layers::level::Level;
use crate::layers::{Figure, FigureKind, ZoneSet};
use crate::picture::map_layers::words;
use crate::picture::palette::{BARRIER_LINE, KEPT_AREA, Rgb, ZONE};
use crate::{Limit, Route, Sample};

type Line = Vec<Point2<f64>>;

/// A polygon, a circle or a barrier as it lies on the terrain. What is far from the terrain has been cut off.
#[derive(Debug, Clone, Copy)]
pub struct ZoneFigure<'a> {
    pub(super) set: &'a ZoneSet,
    pub(super) number: usize,
}

/// A zone's floor or its top.
#[derive(Debug, Clone, Copy)]
pub struct ZoneLevel(Level);

impl ZoneLevel {
    /// Whether the zone has one.
    pub fn exists(self) -> bool {
        self.0.exists()
    }

    /// Whether it rises and falls with the ground.
    pub fn follows_ground(self) -> bool {
        self.0.follows_ground()
    }

    /// Its altitude where the ground is this high. It is infinite if the zone has none.
    pub fn altitude_m(self, ground_m: f64) -> f64 {
        self.0.altitude_m(ground_m)
    }
}

impl<'a> ZoneFigure<'a> {
    fn figure(self) -> &'a Figure {
        &self.set.figures()[self.number]
    }

    /// Whether it is kept out of, not crossed, or kept within.
    pub fn kind(self) -> FigureKind {
        self.figure().kind
    }

    /// The colour of its kind.
    pub fn colour(self) -> Rgb {
        match self.kind() {
            FigureKind::Closed => ZONE,
            FigureKind::Barrier => BARRIER_LINE,
            FigureKind::Open => KEPT_AREA,
        }
    }

    /// Its name and its heights, where it has them, as lines of text.
    pub fn label(self) -> Vec<String> {
        words(self.figure())
    }

    /// Its floor.
    pub fn floor(self) -> ZoneLevel {
        ZoneLevel(self.figure().extent.floor)
    }

    /// Its top.
    pub fn top(self) -> ZoneLevel {
        ZoneLevel(self.figure().extent.top)
    }

    /// All its corners.
    pub fn points(self) -> impl Iterator<Item = Point2<f64>> + use<'a> {
        self.figure().points()
    }

    /// Whether a place is inside it, seen from above.
    pub fn contains(self, at: Point2<f64>) -> bool {
        self.set.figures_around(at).contains(&self.number)
    }

    /// An area's outline and then its holes. Each is several loops if the date line cuts it.
    pub fn rings(self) -> Vec<Vec<Line>> {
        let rings = self.figure().rings.iter().map(|ring| {
            let loops = ring.iter();
            loops
                .map(|corners| corners.iter().map(|it| it.at).collect())
                .collect()
        });
        rings.collect()
    }

    /// A barrier's lines, and the sides of an area that are not mere cuts.
    pub fn borders(self) -> Vec<Line> {
        let mut lines = self.figure().lines.clone();
        for corners in self.figure().rings.iter().flatten() {
            let mut line = Vec::new();
            for corner in corners.iter().chain(corners.first()) {
                line.push(corner.at);
                if !corner.starts_border {
                    lines.push(std::mem::take(&mut line));
                }
            }
            lines.push(line);
        }
        lines
    }
}

/// A stretch of a path, and the altitudes that are closed over it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Block {
    /// How far from the start it begins and ends, seen from above.
    pub distances_m: [f64; 2],
    /// Minus infinity if it cannot be passed under.
    pub floor_m: f64,
    /// Infinity if it cannot be passed over.
    pub top_m: f64,
}

/// A zone or a rule of sight that a flight passes over, under or through.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Passed {
    /// It is empty for a zone that has none.
    pub name: String,
    /// Whether it is a rule of sight.
    pub is_of_sight: bool,
    /// In the order of travel.
    pub blocks: Vec<Block>,
}

/// What a flight passes between the samples of its [profile](Route::profile), which starts `start_m` along the chart.
pub fn zones_passed(route: &Route, samples: &[Sample], start_m: f64) -> Vec<Passed> {
    let zones = &route.obstacles().zones;
    let margin_m = route.vehicle().limit(Limit::Margin).unwrap_or(0.0);
    let mut blocks = BTreeMap::<usize, Vec<Block>>::new();
    for [from, to] in samples
        .array_windows()
        .filter(|[from, to]| to.distance_m > from.distance_m)
    {
        let leg = [from.at.into(), to.at.into()];
        let along_m = |fraction: f64| {
            start_m + from.distance_m + (to.distance_m - from.distance_m) * fraction
        };
        let metric = route.terrain().frame().metric(leg[0]);
        zones.met(leg, &metric, margin_m, |span| {
            blocks.entry(span.zone).or_default().push(Block {
                distances_m: span.fractions.map(along_m),
                floor_m: span.floor_m,
                top_m: span.top_m,
            });
        });
    }
    let passed = |(zone, blocks)| {
        // Rules of sight come as zones too, and have no figures.
        let figure = zones.figures().iter().find(|figure| figure.zone == zone);
        let name = figure.map_or(Some("sight limit".to_owned()), |figure| figure.name.clone());
        Passed {
            name: name.unwrap_or_default(),
            is_of_sight: figure.is_none(),
            blocks,
        }
    };
    blocks.into_iter().map(passed).collect()
}
