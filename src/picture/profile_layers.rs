//! The zones that a route passes over or under, and the roads that it follows, on its profile.

use std::collections::BTreeMap;

use nalgebra::Point2;

use super::canvas::{Lettering, PAPER, Pen, Pixel, pixel};
use super::chart::{Chart, WIDTH_PX};
use super::legend::Symbol;
use super::map_layers::{ROAD, ZONE, words};
use super::palette::mix;
use crate::route::{Route, Sample};
use crate::vehicle::Limit;

const ZONE_FRACTION: f32 = 0.25;
const ROAD_FRACTION: f32 = 0.12;
/// A floor is brought into the chart if it is within this of the route's top, or within the chart's own height.
const NEAR_M: f64 = 150.0;
const MOST_LABELS: usize = 8;
const LETTER_PX: f64 = 14.0;

/// A stretch of the route, and the altitudes that a zone closes over it.
#[derive(Clone, Copy)]
struct Block {
    distances_m: [f64; 2],
    floor_m: f64,
    top_m: f64,
}

/// The blocks of each zone, in order along the route.
pub(super) struct Airspace<'a> {
    route: &'a Route,
    zones: BTreeMap<usize, Vec<Block>>,
}

/// Each step from one sample to the next, as places and as distances.
fn steps(samples: &[Sample]) -> impl Iterator<Item = ([Point2<f64>; 2], [f64; 2])> {
    let steps = samples
        .array_windows()
        .filter(|[from, to]| to.distance_m > from.distance_m);
    steps.map(|ends: &[Sample; 2]| {
        (
            ends.map(|end| end.at.into()),
            ends.map(|end| end.distance_m),
        )
    })
}

fn at_fractions([from_m, to_m]: [f64; 2], fractions: [f64; 2]) -> [f64; 2] {
    fractions.map(|fraction| from_m + (to_m - from_m) * fraction)
}

impl<'a> Airspace<'a> {
    pub fn along(route: &'a Route, samples: &[Sample]) -> Self {
        let set = &route.obstacles().zones;
        let margin_m = route.vehicle().limit(Limit::Margin).unwrap_or(0.0);
        let mut zones = BTreeMap::<usize, Vec<Block>>::new();
        for (leg, distances_m) in steps(samples).filter(|_| route.vehicle().flies()) {
            set.met(
                leg,
                &route.terrain().frame().metric(leg[0]),
                margin_m,
                |span| {
                    zones.entry(span.zone).or_default().push(Block {
                        distances_m: at_fractions(distances_m, span.fractions),
                        floor_m: span.floor_m,
                        top_m: span.top_m,
                    });
                },
            );
        }
        // Rules of sight come as spans too, and are no zones.
        zones.retain(|&zone, _| set.figures().iter().any(|figure| figure.zone == zone));
        Self { route, zones }
    }

    /// The top of a chart from `low_m` to `high_m`, raised to show the floors that are near.
    pub fn raised_top_m(&self, [low_m, high_m]: [f64; 2]) -> f64 {
        let farthest_m = high_m + (high_m - low_m).max(NEAR_M);
        let floors_m = self.zones.values().flatten().map(|block| block.floor_m);
        floors_m
            .filter(|&floor_m| floor_m <= farthest_m)
            .fold(high_m, f64::max)
    }

    /// Gives its entry in the chart's key, if anything was drawn. `range_m` is the chart's.
    pub fn draw(&self, chart: &mut Chart, range_m: [f64; 2]) -> Option<(Symbol, String)> {
        let gap = pixel(f64::NAN, f64::NAN);
        for blocks in self.zones.values() {
            let mut area = Vec::new();
            let mut edges = Vec::new();
            // A barrier has no width to fill.
            let width_m: f64 = blocks
                .iter()
                .map(|block| block.distances_m[1] - block.distances_m[0])
                .sum();
            let is_thin = chart.pixel(width_m, 0.0).x - chart.pixel(0.0, 0.0).x < 2.0;
            for block in blocks {
                let edge = |altitude_m: f64| {
                    block
                        .distances_m
                        .map(|at_m| chart.pixel(at_m, altitude_m.clamp(range_m[0], range_m[1])))
                };
                let [floor, top] = [block.floor_m, block.top_m].map(edge);
                area.extend([floor[0], floor[1], top[1], top[0], gap]);
                if is_thin {
                    edges.extend([floor[0], top[0], gap]);
                }
                for (altitude_m, [from, to]) in [(block.floor_m, floor), (block.top_m, top)] {
                    if (range_m[0]..range_m[1]).contains(&altitude_m) {
                        edges.extend([from, to, gap]);
                    }
                }
            }
            chart.canvas.polygon(&area, ZONE, ZONE_FRACTION);
            chart.canvas.line(&edges, Pen::new(ZONE, 1.8));
        }
        let symbol = Symbol::Area(mix(PAPER, ZONE, ZONE_FRACTION.into()));
        (!self.zones.is_empty()).then(|| (symbol, "closed".to_owned()))
    }

    /// Names each zone beside its floor or top, or at the chart's edge if it is beyond that.
    pub fn label(&self, chart: &mut Chart, range_m: [f64; 2]) {
        let figures = self.route.obstacles().zones.figures();
        let mut taken: Vec<(Pixel, f64)> = Vec::new();
        for (&zone, blocks) in self.zones.iter().take(MOST_LABELS) {
            let mut own = figures.iter().filter(|figure| figure.zone == zone);
            let mut text = match (own.next(), own.next()) {
                (Some(figure), None) => words(figure).join(", "),
                _ => "areas to keep within".to_owned(),
            };
            let block = blocks[blocks.len() / 2];
            let middle_m = block.distances_m[0].midpoint(block.distances_m[1]);
            let [bottom, top] = range_m.map(|altitude_m| chart.pixel(middle_m, altitude_m).y);
            let is_overhead = block.floor_m > range_m[0] && block.top_m >= range_m[1];
            let mut at = match is_overhead {
                true => chart.pixel(middle_m, block.floor_m) - pixel(0.0, LETTER_PX).coords,
                false => chart.pixel(middle_m, block.top_m) + pixel(0.0, 2.0 * LETTER_PX).coords,
            };
            if block.floor_m >= range_m[1] {
                text += " (above this chart)";
            }
            let half_px = text.chars().count() as f64 * LETTER_PX / 4.0;
            at = pixel(
                at.x.min(WIDTH_PX - half_px).max(half_px),
                at.y.clamp(top + LETTER_PX, bottom - LETTER_PX),
            );
            while taken.iter().any(|(other, other_px)| {
                (other.x - at.x).abs() < half_px + other_px && (other.y - at.y).abs() < LETTER_PX
            }) {
                at.y += LETTER_PX + 2.0;
            }
            chart.canvas.text(
                &text,
                at,
                Lettering::new(LETTER_PX, ZONE).bold().haloed().centred(),
            );
            taken.push((at, half_px));
        }
    }
}

/// Shades the stretches that are on roads, where the limits of slope do not apply. Gives the key's entry, if any.
pub(super) fn shade_roads(
    chart: &mut Chart,
    route: &Route,
    samples: &[Sample],
) -> Option<(Symbol, String)> {
    /// Below any chart.
    const BOTTOM_PX: f64 = 1000.0;
    let roads = &route.obstacles().roads.as_ref()?.set;
    let mut area = Vec::new();
    for (leg, distances_m) in steps(samples) {
        for part in roads
            .parts(leg)
            .into_iter()
            .filter(|part| part.road.is_some())
        {
            let [left, right] =
                at_fractions(distances_m, part.fractions).map(|at_m| chart.pixel(at_m, 0.0).x);
            area.extend(
                [
                    (left, 0.0),
                    (right, 0.0),
                    (right, BOTTOM_PX),
                    (left, BOTTOM_PX),
                    (f64::NAN, f64::NAN),
                ]
                .map(|(x, y)| pixel(x, y)),
            );
        }
    }
    chart.canvas.polygon(&area, ROAD.colour, ROAD_FRACTION);
    let symbol = Symbol::Area(mix(PAPER, ROAD.colour, ROAD_FRACTION.into()));
    (!area.is_empty()).then(|| (symbol, "on a road, where no slope is limited".to_owned()))
}
