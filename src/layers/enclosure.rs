//! The union of the areas that a route keeps within, and what it leaves closed.
//!
//! The areas are not merged. A point is open at the heights of the areas that it is inside. A margin is kept from
//! *walls*: the pieces of border that have something closed on one side, which a border between neighbours has not.

use nalgebra::{Point2, Vector2};

use super::level::{Extent, Relief};
use super::outlines::{Outlines, OutlinesBuilder, Stretch, joined};
use crate::terrain::{Frame, Metric};

/// Areas this close are neighbours: their shared border was rounded differently, as to 7 decimals of a degree.
const SEAM_M: f64 = 0.02;

#[derive(Debug)]
pub(super) struct Enclosure {
    areas: Outlines,
    extents: Vec<Extent>,
    walls: Outlines,
    /// The areas on the closed side of each wall.
    beside_walls: Vec<Vec<usize>>,
}

/// A stretch of a leg, and the only areas whose heights are open along it.
pub(super) struct Confined {
    pub fractions: [f64; 2],
    pub areas: Vec<usize>,
}

impl Enclosure {
    pub fn new(frame: &Frame, areas: Outlines, extents: Vec<Extent>) -> Self {
        let mut enclosure = Self {
            areas,
            extents,
            walls: OutlinesBuilder::default().index(),
            beside_walls: Vec::new(),
        };
        let mut walls = OutlinesBuilder::default();
        let mut beside_walls: Vec<Vec<usize>> = Vec::new();
        for [from, to] in enclosure.areas.borders() {
            let metric = frame.metric(from);
            let Some(along) = metric.metres(to - from).try_normalize(0.0) else {
                continue;
            };
            let aside = metric.cells(Vector2::new(-along.y, along.x) * SEAM_M);
            for offset in [aside, -aside] {
                for piece in enclosure.confined_along([from + offset, to + offset], &metric) {
                    if beside_walls.last() != Some(&piece.areas) {
                        beside_walls.push(piece.areas);
                    }
                    let ends = piece
                        .fractions
                        .map(|fraction| from + (to - from) * fraction);
                    walls.add_line(beside_walls.len() - 1, &ends);
                }
            }
        }
        enclosure.walls = walls.index();
        enclosure.beside_walls = beside_walls;
        enclosure
    }

    /// The stretches of a leg along which something is closed, there or within `room_m`.
    pub fn confined(
        &self,
        frame: &Frame,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
    ) -> Vec<Confined> {
        let mut confined = self.confined_along(leg, metric);
        let mut near = Vec::new();
        self.walls.add_near(frame, leg, metric, room_m, &mut near);
        for Stretch { shape, fractions } in joined(near) {
            let areas = self.beside_walls[shape].clone();
            confined.push(Confined { fractions, areas });
        }
        confined
    }

    fn confined_along(&self, leg: [Point2<f64>; 2], metric: &Metric) -> Vec<Confined> {
        let mut inside = Vec::new();
        self.areas.add_inside(leg, &mut inside);
        let mut cuts = vec![0.0, 1.0];
        cuts.extend(inside.iter().flat_map(|stretch| stretch.fractions));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let length_m = metric.length_m(leg[1] - leg[0]);
        let mut confined = Vec::new();
        for &[start, end] in cuts.array_windows() {
            let covers =
                |stretch: &&Stretch| stretch.fractions[0] <= start && end <= stretch.fractions[1];
            let areas: Vec<_> = inside
                .iter()
                .filter(covers)
                .map(|stretch| stretch.shape)
                .collect();
            let is_seam = cuts.len() > 2 && (end - start) * length_m < SEAM_M;
            if !is_seam && !self.opens_every_height(&areas) {
                let fractions = [start, end];
                confined.push(Confined { fractions, areas });
            }
        }
        confined
    }

    pub fn areas(&self) -> &Outlines {
        &self.areas
    }

    pub fn opens_every_height(&self, areas: &[usize]) -> bool {
        areas
            .iter()
            .any(|&area| self.extents[area].is_every_height())
    }

    pub fn follows_ground(&self, areas: &[usize]) -> bool {
        areas
            .iter()
            .any(|&area| self.extents[area].follows_ground())
    }

    /// Visits the ranges of altitude that none of `areas` opens, from the lowest up.
    pub fn closed_m(&self, areas: &[usize], relief: Relief, mut visit: impl FnMut([f64; 2])) {
        let mut open: Vec<_> = areas
            .iter()
            .map(|&area| self.extents[area].everywhere_m(relief))
            .collect();
        open.retain(|[floor_m, top_m]| floor_m < top_m);
        open.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut open_up_to_m = f64::NEG_INFINITY;
        for [floor_m, top_m] in open {
            if floor_m > open_up_to_m {
                visit([open_up_to_m, floor_m]);
            }
            open_up_to_m = open_up_to_m.max(top_m);
        }
        if open_up_to_m < f64::INFINITY {
            visit([open_up_to_m, f64::INFINITY]);
        }
    }
}
