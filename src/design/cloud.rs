//! Candidates near a road that is known: circles of many radii, at random stations and offsets along it.

use std::ops::Range;

use fastrand::Rng;
use nalgebra::Point2;

use super::circle::{Circle, across, heading_of};
use super::line::{Bend, Line, Pin};
use super::search::Candidates;
use super::site::Site;
use crate::lattice::{Targets, turn_between, unit};

/// The radii that a designer would choose from. 50 m is left out, since it is just tight.
const RADII_M: [f64; 18] = [
    6.0, 8.0, 10.0, 12.0, 15.0, 20.0, 25.0, 30.0, 40.0, 55.0, 70.0, 100.0, 150.0, 200.0, 300.0,
    500.0, 750.0, 1000.0,
];
/// A chord turns by at least this many radians, or the points of its arc would pass for a straight.
const LEAST_CHORD_TURN: f64 = 0.005;
/// A curve is not made longer than this by widening it.
const LONGEST_ARC_M: f64 = 150.0;
/// A typical straight is the least leg, or this if that is more.
const TYPICAL_STRAIGHT_M: f64 = 40.0;
/// A straight may pass over so many typical ones.
const REACH_STRAIGHTS: f64 = 2.5;
/// Many small clouds gain more in the same time than a few large ones.
const CIRCLES_A_STRAIGHT: f64 = 9.0;
/// This fraction of the circles are anywhere along the road, and the rest are near its bends.
const SCATTERED_FRACTION: f64 = 0.3;
/// A bend is moved this many times as far along the road as across it.
const ELONGATION: f64 = 2.0;
/// A moved bend reaches this many typical offsets past the next bend, whose own copies lie about that far along.
const REACH_OFFSETS: f64 = 3.0;
/// One moved bend in so many is given a new radius.
const NEW_RADIUS_ONE_IN: u8 = 3;
/// A bend of under so many radians might as well turn the other way, and one in so many does.
const SLIGHT_TURN: f64 = 0.3;
const OTHER_WAY_ONE_IN: u8 = 4;
/// Past so many radians a bend's straights meet too far off for a wider curve to lie between them.
const HAIRPIN_TURN: f64 = 2.0;
/// A bend of so many radians is moved twice as far across the road as a slight one.
const DOUBLING_TURN: f64 = 3.0;

/// The road that a cloud is spread round.
pub(super) struct Guide {
    /// Its points, in metres, each with its station.
    points: Vec<(Point2<f64>, f64)>,
    anchors: Vec<Anchor>,
    /// That of the line that it is made from, or 0 if that is not known.
    whole_cost: f64,
}

/// A bend of a guide.
#[derive(Clone, Copy)]
struct Anchor {
    bend: Bend,
    /// Of its middle.
    station_m: f64,
    heading: f64,
    turn: f64,
    cost: f64,
}

impl Guide {
    pub fn of_line(site: &Site, line: &Line) -> Option<Self> {
        let traced = line.traced(site)?;
        let mut guide = Self::along(site, &traced.track, line.cost());
        for ((&bend, &cost), [first, last]) in line.bends.iter().zip(&line.costs).zip(traced.spans)
        {
            let [entry, exit] = [first.max(1) - 1, last].map(|leg| guide.heading_of_leg(leg));
            let turn = bend.circle.turn(entry, exit);
            let heading = match bend.circle.radius_m == 0.0 {
                true => entry + turn_between(entry, exit) / 2.0,
                false => entry + bend.circle.side() * turn / 2.0,
            };
            let station_m = guide.points[first].1.midpoint(guide.points[last].1);
            guide.anchors.push(Anchor {
                bend,
                station_m,
                heading,
                turn,
                cost,
            });
        }
        Some(guide)
    }

    /// From the track that another search found for each stage of a trip with one goal.
    pub fn of_tracks(site: &Site, targets: &Targets, tracks: &[Vec<Point2<f64>>]) -> Self {
        let mut track = tracks.concat();
        track.dedup();
        let mut guide = Self::along(site, &track, 0.0);
        let mut places = targets.rows.iter().map(|row| &row[0]).peekable();
        for (index, &cells) in track.iter().enumerate() {
            let [entry, exit] = [index.max(1) - 1, index].map(|leg| guide.heading_of_leg(leg));
            let turn = turn_between(entry, exit);
            let (heading, radius_m) = (entry + turn / 2.0, site.legs.turn_radius_m.copysign(turn));
            let bends = match places.next_if(|it| (it.at - cells).norm() < 1e-6) {
                Some(end) if index == 0 => Bend::at_end(site, end, 0),
                Some(end) if index + 1 == track.len() => {
                    Bend::at_end(site, end, 0).into_iter().rev().collect()
                }
                Some(via) => vec![Bend::at_via(site, via.at, heading, radius_m)],
                None if turn.abs() < 1e-4 => Vec::new(),
                None => vec![Bend::free(Circle::through(
                    site.metres(cells),
                    heading,
                    radius_m,
                ))],
            };
            for bend in bends {
                // The points of an arc all give the same circle.
                match guide.anchors.last_mut() {
                    Some(last)
                        if last.bend.pin.or(bend.pin).is_none()
                            && (last.bend.circle.centre - bend.circle.centre).norm() < 0.01 =>
                    {
                        last.turn += turn.abs()
                    }
                    _ => guide.anchors.push(Anchor {
                        bend,
                        station_m: guide.points[index].1,
                        heading,
                        turn: turn.abs(),
                        cost: 0.0,
                    }),
                }
            }
        }
        guide
    }

    fn along(site: &Site, track: &[Point2<f64>], whole_cost: f64) -> Self {
        let mut points: Vec<(Point2<f64>, f64)> = Vec::new();
        for &cells in track {
            let at = site.metres(cells);
            points.push((
                at,
                points
                    .last()
                    .map_or(0.0, |last| last.1 + (at - last.0).norm()),
            ));
        }
        Self {
            points,
            anchors: Vec::new(),
            whole_cost,
        }
    }

    fn heading_of_leg(&self, leg: usize) -> f64 {
        let leg = leg.min(self.points.len() - 2);
        heading_of(self.points[leg + 1].0 - self.points[leg].0)
    }

    pub fn length_m(&self) -> f64 {
        self.points[self.points.len() - 1].1
    }

    /// The place and the heading at a station.
    pub fn pose_at(&self, station_m: f64) -> (Point2<f64>, f64) {
        let leg = self
            .points
            .partition_point(|it| it.1 <= station_m)
            .clamp(1, self.points.len() - 1)
            - 1;
        let heading = self.heading_of_leg(leg);
        (
            self.points[leg].0 + unit(heading) * (station_m - self.points[leg].1),
            heading,
        )
    }

    /// The cost from a station on.
    fn cost_after(&self, station_m: f64) -> f64 {
        let next = self
            .anchors
            .partition_point(|it| it.station_m < station_m)
            .clamp(1, self.anchors.len() - 1);
        let [from, to] = [next - 1, next].map(|index| &self.anchors[index]);
        let fraction = ((station_m - from.station_m) / (to.station_m - from.station_m).max(1e-9))
            .clamp(0.0, 1.0);
        self.whole_cost - from.cost - fraction * (to.cost - from.cost)
    }
}

struct Member {
    bend: Bend,
    station_m: f64,
    /// How many via points a road has passed when it leaves this circle.
    stage: usize,
    /// The last station that a straight from it may lead to.
    reach_m: f64,
}

pub(super) struct Cloud<'a> {
    guide: &'a Guide,
    /// In order of station.
    members: Vec<Member>,
    /// A straight leads at least this far along the guide.
    least_advance_m: f64,
}

impl<'a> Cloud<'a> {
    /// `offset` is the typical one, as a fraction of a typical straight. `growth` multiplies the number of circles, and
    /// its root their offsets.
    pub fn new(site: &Site, guide: &'a Guide, offset: f64, growth: f64, random: &mut Rng) -> Self {
        let straight_m = site
            .legs
            .min_leg_m
            .max(TYPICAL_STRAIGHT_M)
            .max(site.legs.turn_radius_m);
        let offset_m = offset * growth.sqrt() * straight_m;
        let count = CIRCLES_A_STRAIGHT * growth;
        let mut scatter = Scatter {
            site,
            random,
            offset_m,
        };
        let mut members = Vec::new();
        let mut stage = 0;
        for (index, anchor) in guide.anchors.iter().enumerate() {
            stage += usize::from(matches!(anchor.bend.pin, Some(Pin::Via { .. })));
            // A straight may always pass over one bend.
            let beyond = guide
                .anchors
                .get(index + 2)
                .map_or(f64::INFINITY, |it| it.station_m);
            let next_m = guide
                .anchors
                .get(index + 1)
                .map_or(anchor.station_m, |it| it.station_m);
            let mut add = |bend: Bend, station_m: f64, reach_m: f64| {
                let reach_m = reach_m.max(station_m + REACH_STRAIGHTS * straight_m);
                members.push(Member {
                    bend,
                    station_m,
                    stage,
                    reach_m,
                });
            };
            add(anchor.bend, anchor.station_m, beyond + straight_m);
            for _ in 0..(count * (1.0 - SCATTERED_FRACTION)) as usize {
                if let Some((bend, along_m)) = scatter.near(anchor) {
                    add(
                        bend,
                        (anchor.station_m + along_m).clamp(0.0, guide.length_m()),
                        next_m + REACH_OFFSETS * offset_m,
                    );
                }
            }
            let length_m = next_m - anchor.station_m;
            for _ in 0..(count * SCATTERED_FRACTION * length_m / straight_m) as usize {
                let station_m = anchor.station_m + length_m * scatter.random.f64();
                add(scatter.beside(guide.pose_at(station_m)), station_m, next_m);
            }
        }
        // The sort is stable, so the start stays first. The goal is put last.
        let is_goal =
            |it: &Member| matches!(it.bend.pin, Some(Pin::End { .. })) && it.station_m > 0.0;
        members.sort_by(|a, b| {
            a.station_m
                .total_cmp(&b.station_m)
                .then(is_goal(a).cmp(&is_goal(b)))
        });
        Self {
            guide,
            members,
            least_advance_m: (site.legs.min_leg_m / 2.0 - offset_m).max(0.0),
        }
    }
}

impl Candidates for Cloud<'_> {
    #[inline]
    fn bend(&self, key: u64) -> Bend {
        self.members[key as usize].bend
    }

    fn starts(&self) -> Range<u64> {
        0..1
    }

    fn after(&self, key: u64, mut visit: impl FnMut(u64)) {
        let from = &self.members[key as usize];
        let later = (key + 1..).zip(&self.members[key as usize + 1..]);
        for (next, to) in later.take_while(|(_, to)| to.station_m <= from.reach_m) {
            let is_far_enough = from.bend.pin.or(to.bend.pin).is_some()
                || to.station_m >= from.station_m + self.least_advance_m;
            if is_far_enough
                && to.stage
                    == from.stage + usize::from(matches!(to.bend.pin, Some(Pin::Via { .. })))
            {
                visit(next);
            }
        }
    }

    fn cost_to_go(&self, key: u64) -> f64 {
        self.guide.cost_after(self.members[key as usize].station_m)
    }
}

/// Makes circles at random.
struct Scatter<'a> {
    site: &'a Site,
    random: &'a mut Rng,
    offset_m: f64,
}

impl Scatter<'_> {
    /// About normal, with a deviation of 1.
    fn deviate(&mut self) -> f64 {
        2.0 * (self.random.f64() + self.random.f64() + self.random.f64() - 1.5)
    }

    /// Any radius that suits a turn, to either side.
    fn radius_m(&mut self, turn: f64) -> f64 {
        let least_m = self.site.legs.turn_radius_m;
        let most_m = (LONGEST_ARC_M / turn).min(self.site.chord_m() / LEAST_CHORD_TURN);
        let wider = RADII_M.partition_point(|&it| it <= least_m)
            ..RADII_M.partition_point(|&it| it <= most_m);
        let wider = RADII_M.get(wider).unwrap_or_default();
        // The lesser of two draws favours the tighter.
        let index = self
            .random
            .usize(..=wider.len())
            .min(self.random.usize(..=wider.len()));
        index.checked_sub(1).map_or(least_m, |index| wider[index])
    }

    fn either_side(&mut self, radius_m: f64) -> f64 {
        if self.random.bool() {
            radius_m
        } else {
            -radius_m
        }
    }

    fn beside(&mut self, (at, heading): (Point2<f64>, f64)) -> Bend {
        let at = at + across(unit(heading)) * self.offset_m * self.deviate();
        let radius_m = self.radius_m(1.0);
        Bend::free(Circle::through(at, heading, self.either_side(radius_m)))
    }

    /// A bend like an anchor's, and how much further along the road it is.
    fn near(&mut self, anchor: &Anchor) -> Option<(Bend, f64)> {
        let circle = anchor.bend.circle;
        let mut radius_m = match self.random.u8(..NEW_RADIUS_ONE_IN) {
            0 => circle.side() * self.radius_m(anchor.turn),
            _ => circle.radius_m,
        };
        if anchor.turn < SLIGHT_TURN && self.random.u8(..OTHER_WAY_ONE_IN) == 0 {
            radius_m = -radius_m;
        }
        // Offsets of all sizes up to the typical one, since some bends have far less room than others.
        let offset_m = self.offset_m * self.random.f64().sqrt();
        match anchor.bend.pin {
            Some(Pin::Via { cells, heading }) if circle.radius_m != 0.0 => {
                let heading = heading + self.deviate() * offset_m / TYPICAL_STRAIGHT_M;
                let radius_m = self.either_side(radius_m);
                Some((Bend::at_via(self.site, cells, heading, radius_m), 0.0))
            }
            Some(_) => None,
            None => {
                let ahead = unit(anchor.heading);
                // A wider curve lies inside a tighter one between the same straights.
                let inwards = if anchor.turn < HAIRPIN_TURN && self.random.bool() {
                    1.0 / (anchor.turn / 2.0).cos() - 1.0
                } else {
                    0.0
                };
                let along_m = ELONGATION * offset_m * self.deviate();
                let across_m = offset_m * self.deviate() * (1.0 + anchor.turn / DOUBLING_TURN)
                    + inwards * (radius_m - circle.radius_m);
                let at = circle.facing(ahead) + ahead * along_m + across(ahead) * across_m;
                Some((
                    Bend::free(Circle::through(at, anchor.heading, radius_m)),
                    along_m,
                ))
            }
        }
    }
}
