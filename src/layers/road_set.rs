//! Roads placed on a terrain and indexed, and which parts of a leg lie on them.

use std::sync::OnceLock;

use nalgebra::Point2;

use super::globe::Bounds;
use super::network::Network;
use super::outlines::{Outlines, OutlinesBuilder, joined};
use super::place::Placer;
use super::road::Road;
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::terrain::Frame;

/// A vehicle within this of a road's line is on the road. It covers rounding in files, and is within any track.
pub(crate) const ON_ROAD_M: f64 = 1.0;
/// A leg that is that near a road for less than this, and not all the way, only crosses or leaves it.
const LEAST_RUN_M: f64 = 10.0 * ON_ROAD_M;
/// The longest that all roads on a terrain may be. Their network has a node for each cell.
const MOST_CELLS_OF_ROAD: f64 = 2e7;

/// The part of a road that lies on the terrain, in cells.
#[derive(Debug)]
pub(crate) struct PlacedRoad {
    pub line: Vec<Point2<f64>>,
    pub speed_m_s: f64,
    pub name: Option<String>,
}

/// A part of a leg that is wholly on a road or wholly off them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LegPart {
    pub fractions: [f64; 2],
    pub road_speed_m_s: Option<f64>,
}

#[derive(Debug)]
pub(crate) struct RoadSet {
    frame: Frame,
    roads: Vec<PlacedRoad>,
    /// A shape's number is that of its road.
    lines: Outlines,
    /// Made for the first search. A check does not need it.
    network: OnceLock<Network>,
}

impl RoadSet {
    /// `speed_m_s` gives the speed that is kept on a road, from the road's own if it has one.
    pub fn new(
        frame: &Frame,
        roads: &[Road],
        speed_m_s: impl Fn(Option<f64>) -> f64,
    ) -> Result<Self> {
        let refuse = |problem: Message| Error::setting(Setting::Roads, problem);
        let placer = Placer::new(frame);
        let ground = Bounds::around([Point2::origin(), frame.last().into()]);
        let mut placed = Vec::new();
        for road in roads {
            if let Some(speed) = road
                .speed_m_s
                .filter(|speed| !(*speed > 0.0 && speed.is_finite()))
            {
                return Err(refuse(message!(
                    "a road's speed is {speed} m/s; it must be above 0"
                )));
            }
            for near in placer.line(&road.line).map_err(refuse)? {
                placed.extend(ground.clip_line(&near).into_iter().map(|line| PlacedRoad {
                    // Clipping may leave an end outside by rounding.
                    line: line.into_iter().map(|at| frame.clamp(at)).collect(),
                    speed_m_s: speed_m_s(road.speed_m_s),
                    name: road.name.clone(),
                }));
            }
        }
        let segments = placed.iter().flat_map(|road| road.line.array_windows());
        if segments.map(|[from, to]| (to - from).norm()).sum::<f64>() > MOST_CELLS_OF_ROAD {
            return Err(refuse(message!(
                "they are over {MOST_CELLS_OF_ROAD} cells long in all. Filter them"
            )));
        }
        let mut lines = OutlinesBuilder::default();
        for (number, road) in placed.iter().enumerate() {
            lines.add_line(number, &road.line);
        }
        Ok(Self {
            frame: frame.clone(),
            roads: placed,
            lines: lines.index(),
            network: OnceLock::new(),
        })
    }

    pub fn roads(&self) -> &[PlacedRoad] {
        &self.roads
    }

    pub fn network(&self) -> &Network {
        self.network
            .get_or_init(|| Network::new(&self.frame, &self.lines, ON_ROAD_M))
    }

    /// A leg cut wherever it joins a road, leaves one, or goes on by another. The parts are in order and cover it.
    pub fn parts(&self, leg: [Point2<f64>; 2]) -> Vec<LegPart> {
        let metric = self.frame.metric(nalgebra::center(&leg[0], &leg[1]));
        let length_m = metric.length_m(leg[1] - leg[0]);
        let mut parts = Vec::new();
        let mut reached = 0.0;
        let off_road = |fractions| LegPart {
            fractions,
            road_speed_m_s: None,
        };
        let mut near = Vec::new();
        self.lines
            .add_near(&self.frame, leg, &metric, ON_ROAD_M, &mut near);
        let near = joined(near).into_iter().map(|stretch| LegPart {
            fractions: stretch.fractions,
            road_speed_m_s: Some(self.roads[stretch.shape].speed_m_s),
        });
        for run in fewest_covering(near.collect()).chunk_by(|a, b| a.fractions[1] == b.fractions[0])
        {
            let fractions = [run[0].fractions[0], run[run.len() - 1].fractions[1]];
            if fractions != [0.0, 1.0] && (fractions[1] - fractions[0]) * length_m < LEAST_RUN_M {
                continue;
            }
            if fractions[0] > reached {
                parts.push(off_road([reached, fractions[0]]));
            }
            parts.extend(run);
            reached = fractions[1];
        }
        if reached < 1.0 {
            parts.push(off_road([reached, 1.0]));
        }
        parts
    }
}

/// Covers what some overlapping parts do with the fewest, by always taking the one that goes on furthest. So a side
/// road that is merely passed gives the leg none of its speed.
fn fewest_covering(mut parts: Vec<LegPart>) -> Vec<LegPart> {
    parts.sort_by(|a, b| a.fractions[0].total_cmp(&b.fractions[0]));
    let mut covering = Vec::new();
    let mut reached = 0.0_f64;
    let mut rest = &parts[..];
    while let Some(first) = rest.first() {
        let start = reached.max(first.fractions[0]);
        let (begun, later) = rest.split_at(rest.partition_point(|part| part.fractions[0] <= start));
        let rank = |part: &LegPart| (part.fractions[1], part.road_speed_m_s);
        let best = begun.iter().fold(
            first,
            |best, part| if rank(part) > rank(best) { part } else { best },
        );
        if best.fractions[1] > start {
            reached = best.fractions[1];
            covering.push(LegPart {
                fractions: [start, reached],
                ..*best
            });
        }
        rest = later;
    }
    covering
}
