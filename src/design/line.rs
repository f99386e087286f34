//! A road's line, as the circles that it turns on. Each straight is the tangent from one circle to the next.

use std::f64::consts::TAU;

use nalgebra::Point2;

use super::circle::{Circle, Straight, heading_of};
use super::site::Site;
use crate::lattice::{Target, unit};

/// No straight between two bends is shorter, whatever the least leg.
const LEAST_STRAIGHT_M: f64 = 1.0;
/// A via point is tried on this many headings.
const VIA_HEADINGS: u32 = 24;

/// Why a bend cannot move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pin {
    /// The start, or the goal that has this index. `cells` is where it is, exactly.
    End {
        cells: Point2<f64>,
        altitude_m: f64,
        index: usize,
        heading: Option<f64>,
    },
    /// The curve by which a road leaves or meets an end that has a heading.
    AtEnd,
    /// It passes a via point on this heading.
    Via { cells: Point2<f64>, heading: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Bend {
    pub circle: Circle,
    pub pin: Option<Pin>,
}

impl Bend {
    pub fn free(circle: Circle) -> Self {
        Self { circle, pin: None }
    }

    /// The straight from this bend to another, if the road may take it.
    #[inline]
    pub fn straight_to(&self, next: &Self, site: &Site) -> Option<Straight> {
        let has_arcs = site.legs.turn_radius_m > 0.0;
        let mut least_m = site.legs.min_leg_m.max(LEAST_STRAIGHT_M);
        for (end, other) in [(self, next), (next, self)] {
            match end.pin {
                Some(Pin::End {
                    heading: Some(heading),
                    ..
                }) => {
                    let (at, ahead) = (end.circle.centre, unit(heading));
                    let is_its_curve = other.pin == Some(Pin::AtEnd)
                        && (other.circle.facing(ahead) - at).norm() < 1e-6;
                    return is_its_curve.then_some(Straight {
                        ends: [at; 2],
                        ahead,
                        length_m: 0.0,
                    });
                }
                // The least leg is between two curves.
                Some(Pin::End { .. }) if has_arcs => least_m = LEAST_STRAIGHT_M,
                _ => {}
            }
        }
        self.circle
            .straight_to(&next.circle)
            .filter(|it| it.length_m >= least_m)
    }

    /// A start or a goal, and then any curves that it needs.
    pub fn at_end(site: &Site, target: &Target, index: usize) -> Vec<Self> {
        let (at, radius_m) = (site.metres(target.at), site.legs.turn_radius_m);
        let heading = target
            .facing
            .filter(|_| radius_m > 0.0)
            .map(|step| heading_of(site.metric.metres(step)));
        let pin = Some(Pin::End {
            cells: target.at,
            altitude_m: target.altitudes.low_m,
            index,
            heading,
        });
        let mut bends = vec![Self {
            circle: Circle::corner(at),
            pin,
        }];
        for heading in heading.into_iter() {
            let curve = |radius_m| Self {
                circle: Circle::through(at, heading, radius_m),
                pin: Some(Pin::AtEnd),
            };
            bends.extend([radius_m, -radius_m].map(curve));
        }
        bends
    }

    pub fn at_via(site: &Site, cells: Point2<f64>, heading: f64, radius_m: f64) -> Self {
        let circle = Circle::through(site.metres(cells), heading, radius_m);
        Self {
            circle,
            pin: Some(Pin::Via { cells, heading }),
        }
    }

    /// The bends that pass a via point, on headings all round from the first.
    pub fn round_via(site: &Site, cells: Point2<f64>, first_heading: f64) -> Vec<Self> {
        let radius_m = site.legs.turn_radius_m;
        if radius_m == 0.0 {
            return vec![Self::at_via(site, cells, 0.0, 0.0)];
        }
        let headings = (0..VIA_HEADINGS)
            .map(|index| first_heading + TAU * f64::from(index) / f64::from(VIA_HEADINGS));
        headings
            .flat_map(|heading| {
                [radius_m, -radius_m].map(|it| Self::at_via(site, cells, heading, it))
            })
            .collect()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Line {
    pub bends: Vec<Bend>,
    /// What the search found the road to cost as far as each bend.
    pub costs: Vec<f64>,
}

/// A line as points.
pub(super) struct Traced {
    /// In cells.
    pub track: Vec<Point2<f64>>,
    /// For each bend, the indices of its first and last points.
    pub spans: Vec<[usize; 2]>,
}

impl Line {
    pub fn cost(&self) -> f64 {
        self.costs[self.costs.len() - 1]
    }

    /// The index of the goal that it ends at.
    pub fn goal(&self) -> usize {
        match self.bends[self.bends.len() - 1].pin {
            Some(Pin::End { index, .. }) => index,
            _ => 0,
        }
    }

    pub fn traced(&self, site: &Site) -> Option<Traced> {
        let straights = self
            .bends
            .array_windows()
            .map(|[from, to]| from.straight_to(to, site));
        let straights: Vec<Straight> = straights.collect::<Option<_>>()?;
        let mut traced = Traced {
            track: Vec::new(),
            spans: Vec::new(),
        };
        for (index, &Bend { circle, pin }) in self.bends.iter().enumerate() {
            if let Some(Pin::End { cells, .. }) = pin {
                traced.add(cells, site, true);
                traced.spans.push([traced.track.len() - 1; 2]);
                continue;
            }
            traced.add(site.cells(straights[index - 1].ends[1]), site, false);
            let first = traced.track.len() - 1;
            let mut heading = straights[index - 1].heading();
            let mut turn_to = |traced: &mut Traced, next: f64| {
                for at in site.arc(circle, heading, circle.turn(heading, next)) {
                    traced.add(site.cells(at), site, false);
                }
                heading = next;
            };
            if let Some(Pin::Via { cells, heading }) = pin {
                turn_to(&mut traced, heading);
                traced.add(cells, site, true);
            }
            turn_to(&mut traced, straights[index].heading());
            traced.spans.push([first, traced.track.len() - 1]);
        }
        Some(traced)
    }
}

impl Traced {
    /// Of two points that are as good as one, a place of the trip is kept.
    fn add(&mut self, at: Point2<f64>, site: &Site, is_exact: bool) {
        match self.track.last_mut() {
            Some(last) if site.metric.length_m(*last - at) < 0.01 => {
                *last = if is_exact { at } else { *last }
            }
            _ => self.track.push(at),
        }
    }
}
