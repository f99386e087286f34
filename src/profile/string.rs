//! The best profile over a ground track with nothing overhead: a string pulled taut over the floor.
//!
//! The string is the upper convex hull of the floor, found by Andrew's monotone chain (1979). Every
//! cost model is convex in the grade, so no profile costs less. The string is steepest at its two
//! ends, so only there can it break a pitch limit, and that is mended by adding run.

use nalgebra::{Point2, Point3};

use crate::legs::{Bound, Corridor, RaisedLegs, run_to_rise_m};

/// A bend this near a point of the track is at that point.
const SAME_PLACE_M: f64 = 1e-6;
/// A peg that is proud of the string by less, or run that is lacking by less, is rounding.
const ROUNDING_M: f64 = 1e-9;

/// A point of a floor or of a string.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peg {
    /// The distance along the leg or the track.
    pub along_m: f64,
    pub altitude_m: f64,
}

impl Peg {
    pub fn new(along_m: f64, altitude_m: f64) -> Self {
        Self {
            along_m,
            altitude_m,
        }
    }

    /// The cost of a straight string from here to another peg.
    #[inline]
    pub fn cost_to(self, legs: &RaisedLegs, other: Self) -> f64 {
        let rise_m = other.altitude_m - self.altitude_m;
        let run_m = other.along_m - self.along_m;
        legs.model.cost(run_m, rise_m * legs.sense())
    }
}

/// Whether a string from `before` to `after` passes over `peg` without touching it.
#[inline]
pub(crate) fn passes_over(before: Peg, peg: Peg, after: Peg) -> bool {
    let peg_rise_m = peg.altitude_m - before.altitude_m - ROUNDING_M;
    let string_rise_m = after.altitude_m - before.altitude_m;
    peg_rise_m * (after.along_m - before.along_m) <= string_rise_m * (peg.along_m - before.along_m)
}

/// Draws a string on to one more peg, which lifts it off those that it then passes over.
#[inline]
fn stretch_to(string: &mut Vec<Peg>, next: Peg) {
    while let [.., before, peg] = string[..]
        && passes_over(before, peg, next)
    {
        string.pop();
    }
    string.push(next);
}

/// The only part of a leg's floor that a taut string can touch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Skyline {
    pub pegs: Vec<Peg>,
    pub run_m: f64,
    /// What cost factors multiply the leg's cost by.
    pub factor: f64,
}

impl Skyline {
    /// Becomes the skyline of a leg, and says whether the leg is open. A string passes over every
    /// zone, so one that it cannot pass over closes the leg. `corridor` is working memory.
    pub fn survey(
        &mut self,
        legs: &RaisedLegs,
        leg: [Point2<f64>; 2],
        corridor: &mut Corridor,
    ) -> bool {
        if !legs.corridor(leg, corridor) {
            return false;
        }
        for span in &corridor.zones {
            let altitude_m = span.top_m;
            if altitude_m.is_infinite() || altitude_m > legs.band.ceiling_m {
                return false;
            }
            let top = span.shares.map(|share| Bound { share, altitude_m });
            corridor.floor.extend(top);
        }
        if !corridor.zones.is_empty() {
            corridor.floor.sort_by(|a, b| a.share.total_cmp(&b.share));
        }
        self.pegs.clear();
        for bound in &corridor.floor {
            let peg = Peg::new(bound.share * corridor.run_m, bound.altitude_m);
            stretch_to(&mut self.pegs, peg);
        }
        self.run_m = corridor.run_m;
        self.factor = corridor.factor;
        true
    }

    /// Becomes the skyline of the same leg from its other end.
    pub(super) fn reverse(&mut self) {
        self.pegs.reverse();
        for peg in &mut self.pegs {
            peg.along_m = self.run_m - peg.along_m;
        }
    }
}

/// The run that one end of a track lacks for its pitch limit.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shortfall {
    pub run_m: f64,
    /// How far from that end the ground lies that calls for it.
    pub binding_m: f64,
}

impl Shortfall {
    /// Takes in a peg that is `rise_m` above the end and `away_m` from it.
    fn include(&mut self, rise_m: f64, away_m: f64, grade: f64) {
        let run_m = run_to_rise_m(rise_m, grade) - away_m;
        if run_m > self.run_m + ROUNDING_M {
            self.run_m = run_m;
            self.binding_m = away_m;
        }
    }
}

pub(super) struct TautString {
    /// From the start to the end, counted from the track's start.
    pegs: Vec<Peg>,
    /// What must be added at the start to climb in time.
    pub climb_out: Shortfall,
    /// What must be added at the end to descend in time.
    pub let_down: Shortfall,
    /// With the lacking run flown.
    pub cost: f64,
}

impl TautString {
    pub fn over<'a>(
        legs: &RaisedLegs,
        skylines: impl Iterator<Item = &'a Skyline>,
        start_m: f64,
        goal_m: f64,
    ) -> Self {
        let mut hull = vec![Peg::new(0.0, start_m)];
        let mut run_m = 0.0;
        let mut weighted_m = 0.0;
        for skyline in skylines {
            for peg in &skyline.pegs {
                let along_m = run_m + peg.along_m;
                if along_m > SAME_PLACE_M {
                    stretch_to(&mut hull, Peg { along_m, ..*peg });
                }
            }
            run_m += skyline.run_m;
            weighted_m += skyline.run_m * skyline.factor;
        }
        while hull.len() > 1 && hull[hull.len() - 1].along_m > run_m - SAME_PLACE_M {
            hull.pop();
        }
        stretch_to(&mut hull, Peg::new(run_m, goal_m));

        let mut climb_out = Shortfall::default();
        let mut let_down = Shortfall::default();
        for peg in &hull {
            let left_m = run_m - peg.along_m;
            climb_out.include(peg.altitude_m - start_m, peg.along_m, legs.climb_grade);
            let_down.include(peg.altitude_m - goal_m, left_m, legs.descent_grade);
        }

        // The ends move outwards by the run that they lack.
        let mut pegs = vec![Peg::new(-climb_out.run_m, start_m)];
        for &peg in &hull[1..hull.len() - 1] {
            stretch_to(&mut pegs, peg);
        }
        stretch_to(&mut pegs, Peg::new(run_m + let_down.run_m, goal_m));
        let mean_factor = if run_m > 0.0 { weighted_m / run_m } else { 1.0 };
        let cost = if (climb_out.run_m + let_down.run_m).is_finite() {
            let spans = pegs.array_windows();
            mean_factor * spans.map(|&[a, b]| a.cost_to(legs, b)).sum::<f64>()
        } else {
            f64::INFINITY
        };
        Self {
            pegs,
            climb_out,
            let_down,
            cost,
        }
    }

    pub fn lacking_m(&self) -> f64 {
        self.climb_out.run_m + self.let_down.run_m
    }

    /// For each leg of the track: the bends of the string within it, and then its end.
    pub fn lift(&self, track: &[Point2<f64>], skylines: &[Skyline]) -> Vec<Vec<Point3<f64>>> {
        let mut lifted = Vec::new();
        let mut start_m = 0.0;
        let mut next = 1;
        for ([from, to], skyline) in track.array_windows().zip(skylines) {
            let end_m = start_m + skyline.run_m;
            let mut points = Vec::new();
            while next + 1 < self.pegs.len() && self.pegs[next].along_m < end_m - SAME_PLACE_M {
                let bend = self.pegs[next];
                if bend.along_m > start_m + SAME_PLACE_M {
                    let place = from.lerp(to, (bend.along_m - start_m) / skyline.run_m);
                    points.push(place.coords.push(bend.altitude_m).into());
                }
                next += 1;
            }
            let altitude_m = altitude_between_m(self.pegs[next - 1], self.pegs[next], end_m);
            points.push(to.coords.push(altitude_m).into());
            lifted.push(points);
            start_m = end_m;
        }
        lifted
    }
}

fn altitude_between_m(before: Peg, after: Peg, along_m: f64) -> f64 {
    let span_m = after.along_m - before.along_m;
    let share = if span_m > 0.0 {
        ((along_m - before.along_m) / span_m).min(1.0)
    } else {
        1.0
    };
    before.altitude_m + (after.altitude_m - before.altitude_m) * share
}
