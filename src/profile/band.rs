//! Heights between a floor and a roof, by interval propagation.
//!
//! A straight leg is a pair of altitudes, one at each end. Its pitch limits, its floor and its roof
//! are each linear in that pair, so the pairs that keep them all form a convex polygon, which is
//! found by clipping (Sutherland and Hodgman, 1974). The polygon's shadow on either axis is the
//! interval of altitudes that the leg can have at that end.
//!
//! A zone with a floor and a top cuts the polygon in two: over it, and under it. Each half is
//! carried on separately, so every zone is passed by its own choice.

use nalgebra::Point2;

use crate::layers::ZoneSpan;
use crate::legs::{
    Bound, HEIGHT_SLACK_M, HeightBand, RaisedValidator, Rate, Strictness, VerticalCorridor,
};
use crate::vehicle::{Objective, Spec};

/// A bound is kept within this, so that a profile that touches it survives rounding.
pub(super) const ROUNDING_M: f64 = 1e-7;
/// Stands in for the rise of a leg with no pitch limit, and for an altitude with no bound.
const ANY_RISE_M: f64 = 1e5;
/// Enough for all but the roughest legs. Further corners are dropped, which only loses a sliver.
const MOST_CORNERS: usize = 12;
/// A clip adds one corner. Where rounding has dented the polygon, it may add one for every two.
const CORNER_ROOM: usize = MOST_CORNERS + MOST_CORNERS / 2;
/// A bound this near a leg's start was kept by the leg before.
const AT_START: f64 = 1e-9;
/// Height that is owed is priced as if it were spread over this many times as much run.
const GENTLE_RUN_PER_RISE: f64 = 5.0;

/// A range of altitudes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Interval {
    pub low_m: f64,
    pub high_m: f64,
}

impl Interval {
    pub const ANY: Self = Self {
        low_m: f64::NEG_INFINITY,
        high_m: f64::INFINITY,
    };
    const EMPTY: Self = Self {
        low_m: f64::INFINITY,
        high_m: f64::NEG_INFINITY,
    };

    pub fn only(altitude_m: f64) -> Self {
        Self {
            low_m: altitude_m,
            high_m: altitude_m,
        }
    }

    /// The altitudes that a band allows over ground of this height, unless there are none.
    #[inline]
    pub fn of_band(band: HeightBand, ground_m: f64) -> Option<Self> {
        let low_m = ground_m + band.lowest_m;
        let high_m = (ground_m + band.highest_m).min(band.ceiling_m);
        // Ground with no data is NaN, and fails.
        (low_m <= high_m + HEIGHT_SLACK_M).then_some(Self { low_m, high_m })
    }

    /// The part of it that the zones on a leg leave. Where one can be passed both over and
    /// under, the choice is left to the search itself.
    pub fn past_zones(self, legs: &RaisedValidator, leg: [Point2<f64>; 2]) -> Option<Self> {
        let mut room = self;
        let mut is_open = true;
        legs.zones_met(leg, Strictness::Planning, |span| {
            let fits_over = span.top_m.is_finite() && span.top_m <= room.high_m;
            let fits_under = span.floor_m >= room.low_m;
            is_open &= legs.can_pass(&span) && (fits_over || fits_under);
            if !fits_under {
                room.low_m = room.low_m.max(span.top_m);
            }
            if !fits_over {
                room.high_m = room.high_m.min(span.floor_m);
            }
        });
        is_open.then_some(room)
    }

    pub fn is_single(self) -> bool {
        self.low_m == self.high_m
    }

    /// The altitude within it that is nearest to this one.
    #[inline]
    pub fn nearest_m(self, altitude_m: f64) -> f64 {
        altitude_m.max(self.low_m).min(self.high_m)
    }

    /// Whether it holds all of `other`, but for `slack_m` at either end.
    #[inline]
    pub fn holds(self, other: Self, slack_m: f64) -> bool {
        self.low_m <= other.low_m + slack_m && self.high_m >= other.high_m - slack_m
    }

    /// The altitudes that are in both, unless the two are further apart than `slack_m`.
    #[inline]
    pub fn overlap(self, other: Self, slack_m: f64) -> Option<Self> {
        let meets = self.low_m <= other.high_m + slack_m && self.high_m >= other.low_m - slack_m;
        meets.then(|| Self {
            low_m: other.nearest_m(self.low_m),
            high_m: other.nearest_m(self.high_m),
        })
    }

    pub fn shifted(self, rise_m: f64) -> Self {
        Self {
            low_m: self.low_m + rise_m,
            high_m: self.high_m + rise_m,
        }
    }

    /// All the altitudes that can be reached from it in so much run, in the open.
    #[inline]
    pub fn after_run(self, legs: &RaisedValidator, run_m: f64) -> Self {
        self.at_grades([legs.climb_grade, legs.descent_grade], run_m)
    }

    /// The same along a leg, which may be eased for a curve.
    #[inline]
    fn after_leg(self, legs: &RaisedValidator, corridor: &VerticalCorridor) -> Self {
        self.at_grades(legs.grades(corridor.is_eased), corridor.run_m)
    }

    #[inline]
    fn at_grades(self, [climb_grade, descent_grade]: [f64; 2], run_m: f64) -> Self {
        // With no pitch limit and no run the product is NaN, which `min` passes over.
        Self {
            low_m: self.low_m - (descent_grade * run_m).min(ANY_RISE_M),
            high_m: self.high_m + (climb_grade * run_m).min(ANY_RISE_M),
        }
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            low_m: self.low_m.min(other.low_m),
            high_m: self.high_m.max(other.high_m),
        }
    }
}

/// The state that is propagated along a ground track: the reachable altitudes, and the cost so far.
#[derive(Debug, Clone, Copy)]
pub(crate) struct AltitudeState {
    /// The altitudes that can be reached here.
    pub reachable: Interval,
    /// The altitude at which the cost is counted. It climbs and descends only when it must.
    pub nominal_m: f64,
    /// The offsets from the nominal altitude that could have been reached at no extra cost. An aircraft that minimises
    /// time climbs for free as long as it stays within its climb rate.
    spare: Interval,
    pub cost: f64,
}

impl AltitudeState {
    pub fn at(altitude_m: f64) -> Self {
        Self {
            reachable: Interval::only(altitude_m),
            nominal_m: altitude_m,
            spare: Interval::only(0.0),
            cost: 0.0,
        }
    }

    /// Restricts the state to the `allowed` altitudes. `None` if none of them is reachable.
    pub fn restricted_to(self, legs: &RaisedValidator, allowed: Interval) -> Option<Self> {
        let reachable = self.reachable.overlap(allowed, ROUNDING_M)?;
        Some(Self {
            reachable,
            ..self.with_nominal(legs, allowed.nearest_m(self.nominal_m))
        })
    }

    /// The same at another cost.
    pub fn with_cost(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// The part of the rise to an altitude that has to be paid for.
    #[inline]
    pub fn paid_rise_m(&self, altitude_m: f64) -> f64 {
        let rise_m = altitude_m - self.nominal_m;
        rise_m - self.spare.nearest_m(rise_m)
    }

    /// Moves the nominal altitude, and adds the cost of having climbed or descended to it on the way here.
    pub fn with_nominal(self, legs: &RaisedValidator, altitude_m: f64) -> Self {
        let paid_m = self.paid_rise_m(altitude_m);
        // Where some rise is free, all the run so far has been spent on that.
        let has_free_rise = free_grades(legs).nearest_m(paid_m) != 0.0;
        let run_m = if has_free_rise {
            0.0
        } else {
            GENTLE_RUN_PER_RISE * paid_m.abs()
        };
        let owed = legs.model.cost(run_m, paid_m * legs.sense()) - legs.model.cost(run_m, 0.0);
        Self {
            nominal_m: altitude_m,
            spare: Interval::only(0.0),
            cost: self.cost + legs.least_factor * owed.max(0.0),
            ..self
        }
    }

    /// The state after `run_m` more of travel, at the end of which the altitudes `reachable` are reachable.
    #[inline]
    pub fn after(
        self,
        legs: &RaisedValidator,
        run_m: f64,
        Rate { factor, slowness }: Rate,
        reachable: Interval,
    ) -> Self {
        let wanted_m = reachable.nearest_m(self.nominal_m);
        let in_time = Interval::only(self.nominal_m).after_run(legs, run_m);
        let nominal_m = in_time.nearest_m(wanted_m);
        let paid_m = self.paid_rise_m(nominal_m);
        let air_run_m = run_m * slowness;
        let free = free_grades(legs);
        let spare = Interval {
            low_m: reachable.nearest_m(self.nominal_m + self.spare.low_m + free.low_m * air_run_m),
            high_m: reachable
                .nearest_m(self.nominal_m + self.spare.high_m + free.high_m * air_run_m),
        };
        let is_spare = free != Interval::only(0.0) && nominal_m == wanted_m;
        Self {
            reachable,
            nominal_m,
            spare: if is_spare {
                spare.shifted(-nominal_m)
            } else {
                Interval::only(0.0)
            },
            cost: self.cost + factor * legs.model.cost(air_run_m, paid_m * legs.sense()),
        }
    }
}

/// The rises in a metre of run that cost next to nothing: those within an aircraft's rates, where
/// its cost is time. Where it is energy, only a descent is free.
#[inline]
fn free_grades(legs: &RaisedValidator) -> Interval {
    let vehicle = &legs.vehicle;
    let objective = vehicle.objective();
    if !vehicle.flies() || objective == Objective::Distance || legs.custom.is_some() {
        return Interval::only(0.0);
    }
    let grade = |rate: Spec| vehicle.spec(rate) / vehicle.spec(Spec::Speed);
    let climbing = if objective == Objective::Time {
        grade(Spec::ClimbRate)
    } else {
        0.0
    };
    let descending = grade(Spec::DescentRate);
    let [up, down] = if legs.backwards {
        [descending, climbing]
    } else {
        [climbing, descending]
    };
    Interval {
        low_m: -down,
        high_m: up,
    }
}

/// Propagates a state along one leg. It visits one result for each branch over or under the leg's zones, and none if
/// the leg is invalid.
pub(crate) fn propagate_altitudes(
    legs: &RaisedValidator,
    corridor: &VerticalCorridor,
    from: AltitudeState,
    mut visit: impl FnMut(AltitudeState),
) {
    let wanted = Ends {
        start: from.reachable,
        end: Interval::ANY,
    };
    narrow(legs, corridor, wanted, ROUNDING_M, &mut |ends| {
        visit(from.after(legs, corridor.run_m, corridor.rate, ends.end));
    });
}

/// The altitudes within `start` from which one leg can end within `end`.
pub(super) fn propagate_back(
    legs: &RaisedValidator,
    corridor: &VerticalCorridor,
    start: Interval,
    end: Interval,
) -> Option<Interval> {
    // The end was itself found with rounding, so it is given more room.
    const END_ROUNDING_M: f64 = 10.0 * ROUNDING_M;
    let end = Interval {
        low_m: end.low_m - END_ROUNDING_M,
        high_m: end.high_m + END_ROUNDING_M,
    };
    let mut widest: Option<Interval> = None;
    let depth_m = |interval: Interval| interval.high_m - interval.low_m;
    narrow(
        legs,
        corridor,
        Ends { start, end },
        ROUNDING_M,
        &mut |ends| {
            if widest.is_none_or(|widest| depth_m(ends.start) > depth_m(widest)) {
                widest = Some(ends.start);
            }
        },
    );
    widest
}

/// The altitudes at both ends of a leg.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ends {
    pub start: Interval,
    pub end: Interval,
}

/// Visits the altitudes, within those `wanted`, that some straight profile joins: once for each way
/// over or under the leg's zones. The start must be finite. Bounds are kept within `slack_m`.
pub(super) fn narrow(
    legs: &RaisedValidator,
    corridor: &VerticalCorridor,
    wanted: Ends,
    slack_m: f64,
    visit: &mut impl FnMut(Ends),
) {
    let mut pairs = Pairs::within_pitch(legs, corridor, wanted.start, slack_m);
    let at_end = |altitude_m| Bound { t: 1.0, altitude_m };
    let is_ahead = |bound: &&Bound| bound.t > AT_START;
    // The far end's bounds cut the most, so they go first.
    let far_floor = corridor.floor.last().into_iter();
    let mut floor = far_floor.chain(&corridor.floor).filter(is_ahead);
    let mut roof = corridor.roof.iter().rev().filter(is_ahead);
    let is_open = pairs.keep(Side::Above, at_end(wanted.end.low_m))
        && pairs.keep(
            Side::Below,
            at_end(wanted.end.high_m.min(legs.band.ceiling_m)),
        )
        && roof.next().is_none_or(|&far| pairs.keep(Side::Below, far))
        && floor.all(|&bound| pairs.keep(Side::Above, bound))
        && roof.all(|&bound| pairs.keep(Side::Below, bound));
    if is_open {
        pass_zones(pairs, &corridor.zones, visit);
    }
}

/// Splits the pairs at the first stretch of zone, and goes on to the others with each part that is
/// left. Along one zone only one part is left after the first.
fn pass_zones(mut pairs: Pairs, spans: &[ZoneSpan], visit: &mut impl FnMut(Ends)) {
    for (index, span) in spans.iter().enumerate() {
        let part = |side: Side, altitude_m: f64| {
            let mut part = pairs;
            let mut bounds = span.fractions.into_iter().map(|t| Bound { t, altitude_m });
            (altitude_m.is_finite() && bounds.all(|bound| part.keep(side, bound))).then_some(part)
        };
        pairs = match (
            part(Side::Below, span.floor_m),
            part(Side::Above, span.top_m),
        ) {
            (Some(under), Some(over)) => {
                pass_zones(under, &spans[index + 1..], visit);
                over
            }
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => return,
        };
    }
    visit(pairs.ends());
}

/// The side of a bound that a profile keeps to.
#[derive(Debug, Clone, Copy)]
enum Side {
    Above,
    Below,
}

/// The altitudes at a leg's two ends: one straight profile.
#[derive(Debug, Clone, Copy, Default)]
struct Pair {
    start_m: f64,
    end_m: f64,
}

/// The pairs that keep the limits so far: a convex polygon.
#[derive(Clone, Copy)]
struct Pairs {
    corners: [Pair; CORNER_ROOM],
    count: usize,
    slack_m: f64,
}

impl Pairs {
    fn within_pitch(
        legs: &RaisedValidator,
        corridor: &VerticalCorridor,
        start: Interval,
        slack_m: f64,
    ) -> Self {
        let from_low = Interval::only(start.low_m).after_leg(legs, corridor);
        let from_high = Interval::only(start.high_m).after_leg(legs, corridor);
        let mut pairs = Self {
            corners: [Pair::default(); CORNER_ROOM],
            count: 0,
            slack_m,
        };
        let mut add = |start_m, end_m| pairs.push(Pair { start_m, end_m });
        add(start.low_m, from_low.low_m);
        add(start.high_m, from_high.low_m);
        add(start.high_m, from_high.high_m);
        add(start.low_m, from_low.high_m);
        pairs
    }

    /// Keeps the pairs whose profile is on this side of the bound, and returns whether any are left.
    #[inline]
    fn keep(&mut self, side: Side, bound: Bound) -> bool {
        let sign = match side {
            Side::Above => 1.0,
            Side::Below => -1.0,
        };
        let slack_m = self.slack_m;
        let room_m = |pair: &Pair| {
            let altitude_m = pair.start_m + (pair.end_m - pair.start_m) * bound.t;
            sign * (altitude_m - bound.altitude_m) + slack_m
        };
        let corners = &self.corners[..self.count];
        if corners.iter().any(|corner| room_m(corner) < 0.0) {
            self.clip(room_m);
        }
        self.count > 0
    }

    /// Cuts off the part in which `room_m`, which is linear, is negative.
    fn clip(&mut self, room_m: impl Fn(&Pair) -> f64) {
        let corners = self.corners;
        let count = std::mem::take(&mut self.count);
        let mut from = corners[count - 1];
        let mut from_room_m = room_m(&from);
        for &to in &corners[..count] {
            let to_room_m = room_m(&to);
            if (from_room_m >= 0.0) != (to_room_m >= 0.0) {
                let t = from_room_m / (from_room_m - to_room_m);
                self.push(Pair {
                    start_m: from.start_m + (to.start_m - from.start_m) * t,
                    end_m: from.end_m + (to.end_m - from.end_m) * t,
                });
            }
            if to_room_m >= 0.0 {
                self.push(to);
            }
            from = to;
            from_room_m = to_room_m;
        }
        while self.count > MOST_CORNERS {
            self.drop_flattest_corner();
        }
    }

    #[inline]
    fn push(&mut self, corner: Pair) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    /// Drops the corner that holds the least area, which only shrinks the polygon.
    #[cold]
    fn drop_flattest_corner(&mut self) {
        let corners = &self.corners[..self.count];
        let area = |index: usize| {
            let [before, at, after] =
                [corners.len() - 1, 0, 1].map(|step| corners[(index + step) % corners.len()]);
            let doubled = (at.start_m - before.start_m) * (after.end_m - before.end_m)
                - (at.end_m - before.end_m) * (after.start_m - before.start_m);
            doubled.abs()
        };
        let flattest = (0..corners.len()).min_by(|&a, &b| area(a).total_cmp(&area(b)));
        if let Some(index) = flattest {
            self.corners.copy_within(index + 1..self.count, index);
            self.count -= 1;
        }
    }

    fn ends(&self) -> Ends {
        let mut ends = Ends {
            start: Interval::EMPTY,
            end: Interval::EMPTY,
        };
        for corner in &self.corners[..self.count] {
            ends.start = ends.start.hull(Interval::only(corner.start_m));
            ends.end = ends.end.hull(Interval::only(corner.end_m));
        }
        ends
    }
}
