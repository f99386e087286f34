//! Roads placed on a terrain and indexed, and which parts of a leg lie on them.

use std::sync::OnceLock;

use nalgebra::{Point2, Vector2};

use super::deck::{DeckPoint, deck_points, key_of};
use super::globe::Bounds;
use super::network::{Link, Network};
use super::outlines::{Outlines, OutlinesBuilder, Stretch, joined};
use super::place::Placer;
use super::road::{Road, Structure};
use crate::error::{Error, Result};
use crate::geometry::{Segment, nearest_point};
use crate::message::{Message, Setting, message};
use crate::terrain::{Frame, Terrain};

/// A vehicle within this of a road's line is on the road. It covers rounding in files, and is within any track.
pub(crate) const ON_ROAD_M: f64 = 1.0;
/// A leg that is that near a road for less than this, and not all the way, only crosses or leaves it.
const LEAST_RUN_M: f64 = 10.0 * ON_ROAD_M;
/// The road that leads to a deck is taken to go on for as far as a leg is near it.
const AT_A_PORTAL_M: f64 = 3.0 * ON_ROAD_M;
/// The longest that all roads on a terrain may be. Their network has a node for each cell.
const MOST_CELLS_OF_ROAD: f64 = 2e7;

/// How a vehicle goes along a road.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Pace {
    pub speed_m_s: f64,
    /// A walker is carried at that speed.
    pub is_ridden: bool,
}

/// The part of a road that lies on the terrain, in cells.
#[derive(Debug)]
pub(crate) struct PlacedRoad {
    pub line: Vec<Point2<f64>>,
    pub name: Option<String>,
    pub structure: Option<Structure>,
    /// Along the line and against it, if the vehicle may go that way.
    pub paces: [Option<Pace>; 2],
}

/// One straight stretch of a road.
#[derive(Debug)]
pub(super) struct Straight {
    pub ends: Segment,
    road: usize,
    /// Its ends, if it is on a bridge or in a tunnel.
    pub deck: Option<[DeckPoint; 2]>,
}

/// What a stretch of a leg is like on a road.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OnRoad {
    pub pace: Pace,
    /// The heights of its two ends, if it is on a bridge or in a tunnel.
    pub deck_m: Option<[f64; 2]>,
}

/// A part of a leg that is wholly on a road or wholly off them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LegPart {
    pub fractions: [f64; 2],
    pub road: Option<OnRoad>,
}

/// A part of a leg that is near a straight.
#[derive(Clone, Copy)]
struct Near {
    fractions: [f64; 2],
    straight: usize,
    pace: Pace,
}

/// The roads that one vehicle may use.
#[derive(Debug)]
pub(crate) struct RoadSet {
    frame: Frame,
    roads: Vec<PlacedRoad>,
    straights: Vec<Straight>,
    /// A shape's number is that of its straight.
    lines: Outlines,
    /// Made for the first search. A check does not need it.
    network: OnceLock<Network>,
}

impl RoadSet {
    /// `paces` gives the vehicle's on a road.
    pub fn new(
        terrain: &Terrain,
        roads: &[Road],
        paces: impl Fn(&Road) -> [Option<Pace>; 2],
    ) -> Result<Self> {
        let frame = terrain.frame();
        let refuse = |problem: Message| Error::setting(Setting::Roads, problem);
        let placer = Placer::new(frame);
        let ground = Bounds::around([Point2::origin(), frame.last().into()]);
        let mut placed = Vec::new();
        for road in roads {
            let mut speeds_m_s = road.speeds_m_s.into_iter().flatten();
            if let Some(speed) = speeds_m_s.find(|speed| !(*speed > 0.0 && speed.is_finite())) {
                return Err(refuse(message!(
                    "a road's speed is {speed} m/s; it must be above 0"
                )));
            }
            for near in placer.line(&road.line).map_err(refuse)? {
                for line in ground.clip_line(&near) {
                    // Clipping may leave an end outside by rounding.
                    let mut line = Vec::from_iter(line.into_iter().map(|at| frame.clamp(at)));
                    line.dedup();
                    placed.extend((line.len() > 1).then(|| PlacedRoad {
                        line,
                        name: road.name.clone(),
                        structure: road.structure,
                        paces: paces(road),
                    }));
                }
            }
        }
        let decks = deck_points(terrain, &placed);
        placed.retain(|road| road.paces != [None; 2]);
        let segments = placed.iter().flat_map(|road| road.line.array_windows());
        if segments.map(|[from, to]| (to - from).norm()).sum::<f64>() > MOST_CELLS_OF_ROAD {
            return Err(refuse(message!(
                "they are over {MOST_CELLS_OF_ROAD} cells long in all. Filter them"
            )));
        }
        let mut lines = OutlinesBuilder::default();
        let mut straights = Vec::new();
        for (
            road,
            PlacedRoad {
                line, structure, ..
            },
        ) in placed.iter().enumerate()
        {
            for &ends in line.array_windows() {
                let deck = structure.map(|_| ends.map(|at| decks[&key_of(at)]));
                // Where a portal has no ground, nothing is known of the deck.
                if deck.iter().flatten().all(|end| end.height_m.is_finite()) {
                    lines.add_line(straights.len(), &ends);
                    straights.push(Straight { ends, road, deck });
                }
            }
        }
        Ok(Self {
            frame: frame.clone(),
            roads: placed,
            straights,
            lines: lines.index(),
            network: OnceLock::new(),
        })
    }

    pub fn roads(&self) -> &[PlacedRoad] {
        &self.roads
    }

    pub fn network(&self) -> &Network {
        self.network
            .get_or_init(|| Network::new(&self.frame, &self.straights, &self.lines, ON_ROAD_M))
    }

    /// What a leg along a link of the network is like, unless the vehicle may not go that way.
    pub fn on_link(&self, link: Link, leg: Segment) -> Option<OnRoad> {
        let straight = link.straight as usize;
        let pace = self.pace_on(straight, leg[1] - leg[0], link.is_gap)?;
        Some(self.on_straight(straight, pace, leg))
    }

    fn pace_on(&self, straight: usize, step: Vector2<f64>, is_either_way: bool) -> Option<Pace> {
        let Straight { ends, road, .. } = self.straights[straight];
        let [along, against] = self.roads[road].paces;
        let [own, other] = if step.dot(&(ends[1] - ends[0])) >= 0.0 {
            [along, against]
        } else {
            [against, along]
        };
        own.or(other.filter(|_| is_either_way))
    }

    fn on_straight(&self, straight: usize, pace: Pace, leg: Segment) -> OnRoad {
        let Straight { ends, deck, .. } = self.straights[straight];
        let t = |at: Point2<f64>| {
            (nearest_point(ends, at) - ends[0]).norm() / (ends[1] - ends[0]).norm()
        };
        let heights_m = |[first, last]: [DeckPoint; 2]| {
            leg.map(|at| first.height_m + (last.height_m - first.height_m) * t(at))
        };
        OnRoad {
            pace,
            deck_m: deck.map(heights_m),
        }
    }

    /// Whether a place is at an end of a bridge or a tunnel, by which that can be entered.
    pub fn is_at_a_portal(&self, at: Point2<f64>) -> bool {
        let metric = self.frame.metric(at);
        let mut near = self.lines.sides_near([at; 2], metric.span(AT_A_PORTAL_M));
        near.any(|straight| {
            self.straights[straight]
                .portals()
                .any(|portal| metric.length_m(portal - at) <= AT_A_PORTAL_M)
        })
    }

    /// A leg cut wherever it joins a road, leaves one, or goes on by another. The parts are in order and cover it.
    pub fn parts(&self, leg: [Point2<f64>; 2]) -> Vec<LegPart> {
        let metric = self.frame.metric(nalgebra::center(&leg[0], &leg[1]));
        let length_m = metric.length_m(leg[1] - leg[0]);
        let mut parts = Vec::new();
        let mut reached = 0.0;
        let off_road = |fractions| LegPart {
            fractions,
            road: None,
        };
        let mut near = Vec::new();
        self.lines
            .add_near(&self.frame, leg, &metric, ON_ROAD_M, &mut near);
        let is_passed =
            |&at: &Point2<f64>| metric.length_m(nearest_point(leg, at) - at) <= ON_ROAD_M;
        let near = joined(near)
            .into_iter()
            .filter_map(|Stretch { shape, fractions }| {
                let straight = &self.straights[shape];
                // A leg beside only a part of a deck is on the ground, under it or over it.
                if straight.deck.is_some() && !straight.ends.iter().all(is_passed) {
                    return None;
                }
                let pace = self.pace_on(shape, leg[1] - leg[0], length_m <= ON_ROAD_M)?;
                Some(Near {
                    fractions,
                    straight: shape,
                    pace,
                })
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
            parts.extend(run.iter().map(|near| {
                let ends = near.fractions.map(|t| leg[0] + (leg[1] - leg[0]) * t);
                LegPart {
                    fractions: near.fractions,
                    road: Some(self.on_straight(near.straight, near.pace, ends)),
                }
            }));
            reached = fractions[1];
        }
        if reached < 1.0 {
            parts.push(off_road([reached, 1.0]));
        }
        parts
    }
}

impl Straight {
    /// Those of its ends by which a bridge or a tunnel is entered.
    pub fn portals(&self) -> impl Iterator<Item = Point2<f64>> {
        let ends = self.ends.into_iter().zip(self.deck.into_iter().flatten());
        ends.filter_map(|(at, point)| point.is_portal.then_some(at))
    }
}

/// Covers what some overlapping parts do with the fewest, by always taking the one that goes on furthest. So a side
/// road that is merely passed gives the leg none of its speed.
fn fewest_covering(mut parts: Vec<Near>) -> Vec<Near> {
    parts.sort_by(|a, b| a.fractions[0].total_cmp(&b.fractions[0]));
    let mut covering = Vec::new();
    let mut reached = 0.0_f64;
    let mut rest = &parts[..];
    while let Some(first) = rest.first() {
        let start = reached.max(first.fractions[0]);
        let (begun, later) = rest.split_at(rest.partition_point(|part| part.fractions[0] <= start));
        let rank = |part: &Near| (part.fractions[1], part.pace);
        let best = begun.iter().fold(
            first,
            |best, part| if rank(part) > rank(best) { part } else { best },
        );
        if best.fractions[1] > start {
            reached = best.fractions[1];
            covering.push(Near {
                fractions: [start, reached],
                ..*best
            });
        }
        rest = later;
    }
    covering
}
