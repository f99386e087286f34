//! The best profile over a ground track with nothing overhead: a string pulled taut over the floor.
//!
//! The string is the upper convex hull of the floor, found by Andrew's monotone chain (1979). Every
//! cost model is convex in the grade, so no profile costs less. The string is steepest at its two
//! ends, so only there can it break a pitch limit, and that is mended by adding run.

use nalgebra::{Point2, Point3};

use crate::legs::{Bound, RaisedValidator, Rate, VerticalCorridor, run_to_rise_m};

/// A bend this near a point of the track is at that point.
const BEND_AT_POINT_M: f64 = 1e-6;
/// A vertex that is above the string by less than this, or run that is lacking by less, is rounding error.
const ROUNDING_M: f64 = 1e-9;

/// A point of a floor or of a string.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HullVertex {
    /// The distance along the leg or the track.
    pub along_m: f64,
    pub altitude_m: f64,
}

impl HullVertex {
    pub fn new(along_m: f64, altitude_m: f64) -> Self {
        Self {
            along_m,
            altitude_m,
        }
    }

    /// The cost of a straight string from here to another vertex.
    #[inline]
    pub fn cost_to(self, legs: &RaisedValidator, other: Self) -> f64 {
        let rise_m = other.altitude_m - self.altitude_m;
        let run_m = other.along_m - self.along_m;
        legs.model.cost(run_m, rise_m * legs.sense())
    }
}

/// Whether a string from `before` to `after` passes over `vertex` without touching it.
#[inline]
pub(crate) fn passes_over(before: HullVertex, vertex: HullVertex, after: HullVertex) -> bool {
    let rise_m = vertex.altitude_m - before.altitude_m - ROUNDING_M;
    let string_rise_m = after.altitude_m - before.altitude_m;
    rise_m * (after.along_m - before.along_m) <= string_rise_m * (vertex.along_m - before.along_m)
}

/// Extends a string to one more vertex, and removes those that it then passes over.
#[inline]
fn stretch_to(string: &mut Vec<HullVertex>, next: HullVertex) {
    while let [.., before, vertex] = string[..]
        && passes_over(before, vertex, next)
    {
        string.pop();
    }
    string.push(next);
}

/// The upper convex hull of a leg's floor, which is the only part that a taut string can touch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Skyline {
    pub vertices: Vec<HullVertex>,
    pub run_m: f64,
    pub rate: Rate,
}

impl Skyline {
    /// Becomes the skyline of a leg, and returns whether the leg is open. A string passes over every
    /// zone, so one that it cannot pass over closes the leg. `corridor` is working memory.
    pub fn survey(
        &mut self,
        legs: &RaisedValidator,
        leg: [Point2<f64>; 2],
        corridor: &mut VerticalCorridor,
    ) -> bool {
        legs.corridor(leg, corridor) && self.trace(legs, corridor)
    }

    /// The same for a search, to which it does no harm if the skyline is a metre or so too high.
    pub fn survey_roughly(
        &mut self,
        legs: &RaisedValidator,
        leg: [Point2<f64>; 2],
        corridor: &mut VerticalCorridor,
    ) -> bool {
        // A vehicle that cannot climb, or cannot descend, must find its ends on the floor.
        let has_pitch = legs.climb_grade.min(legs.descent_grade) > 0.0;
        match has_pitch
            .then(|| legs.rough_corridor(leg, corridor))
            .flatten()
        {
            Some(is_open) => is_open && self.trace(legs, corridor),
            None => self.survey(legs, leg, corridor),
        }
    }

    fn trace(&mut self, legs: &RaisedValidator, corridor: &mut VerticalCorridor) -> bool {
        for span in &corridor.zones {
            let altitude_m = span.top_m;
            if altitude_m.is_infinite() || altitude_m > legs.band.ceiling_m {
                return false;
            }
            let top = span.fractions.map(|t| Bound { t, altitude_m });
            corridor.floor.extend(top);
        }
        if !corridor.zones.is_empty() {
            corridor.floor.sort_by(|a, b| a.t.total_cmp(&b.t));
        }
        self.vertices.clear();
        for bound in &corridor.floor {
            let vertex = HullVertex::new(bound.t * corridor.run_m, bound.altitude_m);
            stretch_to(&mut self.vertices, vertex);
        }
        self.run_m = corridor.run_m;
        self.rate = corridor.rate;
        true
    }

    /// Becomes the skyline of the same leg from its other end.
    pub(super) fn reverse(&mut self) {
        self.vertices.reverse();
        for vertex in &mut self.vertices {
            vertex.along_m = self.run_m - vertex.along_m;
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
    /// Takes in a vertex that is `rise_m` above the end and `away_m` from it.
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
    vertices: Vec<HullVertex>,
    /// What must be added at the start to climb in time.
    pub climb_out: Shortfall,
    /// What must be added at the end to descend in time.
    pub let_down: Shortfall,
    /// With the lacking run flown.
    pub cost: f64,
}

impl TautString {
    pub fn over<'a>(
        legs: &RaisedValidator,
        skylines: impl Iterator<Item = &'a Skyline>,
        start_m: f64,
        goal_m: f64,
    ) -> Self {
        let mut hull = vec![HullVertex::new(0.0, start_m)];
        let mut run_m = 0.0;
        let mut air_run_m = 0.0;
        let mut weighted_m = 0.0;
        for skyline in skylines {
            for vertex in &skyline.vertices {
                let along_m = run_m + vertex.along_m;
                if along_m > BEND_AT_POINT_M {
                    stretch_to(&mut hull, HullVertex { along_m, ..*vertex });
                }
            }
            run_m += skyline.run_m;
            air_run_m += skyline.run_m * skyline.rate.slowness;
            weighted_m += skyline.run_m * skyline.rate.slowness * skyline.rate.factor;
        }
        while hull.len() > 1 && hull[hull.len() - 1].along_m > run_m - BEND_AT_POINT_M {
            hull.pop();
        }
        stretch_to(&mut hull, HullVertex::new(run_m, goal_m));

        let mut climb_out = Shortfall::default();
        let mut let_down = Shortfall::default();
        for vertex in &hull {
            let left_m = run_m - vertex.along_m;
            climb_out.include(
                vertex.altitude_m - start_m,
                vertex.along_m,
                legs.climb_grade,
            );
            let_down.include(vertex.altitude_m - goal_m, left_m, legs.descent_grade);
        }

        // The ends move outwards by the run that they lack.
        let mut vertices = vec![HullVertex::new(-climb_out.run_m, start_m)];
        for &vertex in &hull[1..hull.len() - 1] {
            stretch_to(&mut vertices, vertex);
        }
        stretch_to(
            &mut vertices,
            HullVertex::new(run_m + let_down.run_m, goal_m),
        );
        let (mean_factor, mean_slowness) = match run_m > 0.0 {
            true => (weighted_m / air_run_m, air_run_m / run_m),
            false => (1.0, 1.0),
        };
        let in_the_air =
            |it: HullVertex| HullVertex::new(it.along_m * mean_slowness, it.altitude_m);
        let cost = if (climb_out.run_m + let_down.run_m).is_finite() {
            let spans = vertices.array_windows();
            mean_factor
                * spans
                    .map(|&[a, b]| in_the_air(a).cost_to(legs, in_the_air(b)))
                    .sum::<f64>()
        } else {
            f64::INFINITY
        };
        Self {
            vertices,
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
            while next + 1 < self.vertices.len()
                && self.vertices[next].along_m < end_m - BEND_AT_POINT_M
            {
                let bend = self.vertices[next];
                if bend.along_m > start_m + BEND_AT_POINT_M {
                    let place = from.lerp(to, (bend.along_m - start_m) / skyline.run_m);
                    points.push(place.coords.push(bend.altitude_m).into());
                }
                next += 1;
            }
            let altitude_m =
                altitude_between_m(self.vertices[next - 1], self.vertices[next], end_m);
            points.push(to.coords.push(altitude_m).into());
            lifted.push(points);
            start_m = end_m;
        }
        lifted
    }
}

fn altitude_between_m(before: HullVertex, after: HullVertex, along_m: f64) -> f64 {
    let span_m = after.along_m - before.along_m;
    let t = if span_m > 0.0 {
        ((along_m - before.along_m) / span_m).min(1.0)
    } else {
        1.0
    };
    before.altitude_m + (after.altitude_m - before.altitude_m) * t
}
