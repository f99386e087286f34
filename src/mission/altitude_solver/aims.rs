//! What a profile is wanted to do beyond keeping the limits, and how much of that is given up if there is no room.

use nalgebra::Point2;

use super::{AltitudeSolver, Outcome, Side};
use crate::error::Result;
use crate::mission::Airframe;
use crate::mission::allowance::Allowance;
use crate::mission::autopilot::Autopilot;
use crate::mission::flight_plan::FlightPlan;
use crate::mission::onboard_terrain::OnboardTerrain;
use crate::mission::work::Datum;
use crate::planner::Planner;
use crate::profile::Interval;
use crate::vehicle::Limit;

/// No wish narrows the open air to less than this, for a rotorcraft and for an aeroplane, so that its legs stay long.
const LEAST_ROOM_M: [f64; 2] = [11.0, 32.0];
/// A height that was meant is kept to within these fractions of it, in turn.
const MEANT_FRACTIONS: [f64; 2] = [0.05, 0.15];
/// The limits are kept in full over these fractions of the range of temperatures, in turn.
const AIR_FRACTIONS: [f64; 3] = [1.0, 0.5, 0.0];

#[derive(Clone, Default)]
pub(in crate::mission) struct Aims {
    pub side: Side,
    pub autopilots: Vec<Autopilot>,
    /// The indices of the setpoints that keep their altitudes.
    pub pinned: Vec<usize>,
    /// The ground that the altitudes will be measured from, if that is not home.
    pub onboard: Option<OnboardTerrain>,
    /// The rules by which every return must be safe.
    pub returns: Vec<FlightPlan>,
    /// For the leg to each setpoint, the height above the ground that was meant.
    pub meant_m: Vec<Option<f64>>,
    /// For the leg to each setpoint of a survey, what that height is measured from in place of the ground.
    pub datums: Vec<Option<Datum>>,
    /// More setpoints than this are not spent on a wish.
    pub most_setpoints: usize,
}

/// How far one try goes towards the wishes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Effort {
    /// With none, other air is ignored. Otherwise half of the clearance holds in all of it.
    pub air_fraction: Option<f64>,
    pub meant_fraction: Option<f64>,
    /// It may fly any amount higher than was meant, where it cannot follow the ground down.
    pub is_only_floor: bool,
}

/// The altitudes that go furthest towards the wishes. `flight_plan` has a setpoint, and no gap.
pub(in crate::mission) fn solve(
    planner: &Planner,
    allowance: Allowance,
    flight_plan: &FlightPlan,
    aims: &Aims,
) -> Result<Outcome> {
    let solve_with =
        |effort| AltitudeSolver::new(planner, allowance, flight_plan, aims, effort).solve();
    let plain = solve_with(Effort::default())?;
    if let Outcome::Stuck(_) = plain {
        return Ok(plain);
    }
    let air_fractions = AIR_FRACTIONS
        .iter()
        .filter(|_| flight_plan.altimeter.spread_k > 0.0);
    let meant_fractions = MEANT_FRACTIONS
        .iter()
        .filter(|_| aims.meant_m.iter().any(Option::is_some));
    let meaning = |fraction, is_only_floor| Effort {
        air_fraction: Some(1.0),
        meant_fraction: Some(fraction),
        is_only_floor,
    };
    // A survey that is too high is only coarse, while one that is too low has gaps.
    let floors = (!aims.datums.is_empty()).then(|| meaning(MEANT_FRACTIONS[0], true));
    let efforts = meant_fractions
        .map(|&it| meaning(it, false))
        .chain(floors)
        .chain(floors.map(|it| Effort {
            air_fraction: Some(0.0),
            ..it
        }))
        .chain(air_fractions.map(|&it| Effort {
            air_fraction: Some(it),
            ..Effort::default()
        }));
    for effort in efforts {
        match solve_with(effort)? {
            Outcome::Solved(setpoints) if setpoints.len() <= aims.most_setpoints => {
                return Ok(Outcome::Solved(setpoints));
            }
            _ => {}
        }
    }
    Ok(plain)
}

impl AltitudeSolver<'_> {
    pub(super) fn least_room_m(&self) -> f64 {
        LEAST_ROOM_M[usize::from(self.flight_plan.airframe == Airframe::Aeroplane)]
    }

    /// The height that was meant on the way to one of the flight plan's own setpoints, if it is aimed at.
    pub(super) fn meant_m(&self, setpoint: usize) -> Option<f64> {
        self.effort.meant_fraction?;
        self.aims.meant_m.get(setpoint).copied()?
    }

    fn datum(&self, setpoint: usize) -> Option<&Datum> {
        self.aims.datums.get(setpoint)?.as_ref()
    }

    /// The altitude from which that height is measured, at a place.
    pub(super) fn datum_m(&self, setpoint: usize, at: Point2<f64>) -> Option<f64> {
        match self.datum(setpoint) {
            Some(datum) => datum(at),
            None => self.narrowed.terrain().height_m(at.into()),
        }
    }

    /// Narrows the open air over a short leg by the aims. `setpoint` is the flight plan's own that the leg leads to.
    pub(super) fn aimed(
        &self,
        mut open: Interval,
        leg: [Point2<f64>; 2],
        setpoint: usize,
    ) -> Interval {
        if let Some(onboard) = &self.aims.onboard {
            let [first, last] = leg.map(|end| onboard.error_m(end));
            open.low_m -= first.low_m.min(last.low_m);
            open.high_m -= first.high_m.max(last.high_m);
        }
        if let Some(fraction) = self.effort.air_fraction.filter(|_| !open.is_empty()) {
            // A survey's scale comes before room for other air.
            open = self.in_other_air(open, fraction * f64::from(self.datum(setpoint).is_none()));
        }
        let ground_m = self.datum_m(setpoint, nalgebra::center(&leg[0], &leg[1]));
        if let (Some(meant_m), Some(fraction), Some(ground_m)) =
            (self.meant_m(setpoint), self.effort.meant_fraction, ground_m)
        {
            let half_m = (fraction * meant_m).max(self.least_room_m() / 2.0);
            if open.high_m - open.low_m > 2.0 * half_m {
                let middle_m = (ground_m + meant_m)
                    .min(open.high_m - half_m)
                    .max(open.low_m + half_m);
                open = Interval {
                    low_m: middle_m - half_m,
                    high_m: if self.effort.is_only_floor {
                        open.high_m
                    } else {
                        middle_m + half_m
                    },
                };
            }
        }
        open
    }

    /// The error of a barometer may use up the allowance. What it needs beyond that is taken from the floor and the roof
    /// alike, as far as there is room.
    fn in_other_air(&self, open: Interval, fraction: f64) -> Interval {
        let altimeter = self.flight_plan.altimeter;
        let allowance_m = self.allowance.height_m;
        let limits = Interval {
            low_m: open.low_m - allowance_m,
            high_m: open.high_m + allowance_m,
        };
        let full = altimeter.narrowed(limits, fraction * altimeter.spread_k);
        // With no roof the difference is NaN, which `max` turns into 0.
        let (up_m, down_m) = (
            (full.low_m - open.low_m).max(0.0),
            (open.high_m - full.high_m).max(0.0),
        );
        let room_m = (open.high_m - open.low_m).min(self.least_room_m());
        let share = ((open.high_m - open.low_m - room_m) / (up_m + down_m)).min(1.0);
        let clearance_m = self
            .narrowed
            .vehicle()
            .limit(Limit::Clearance)
            .unwrap_or(0.0)
            - allowance_m;
        let half = Interval::only(limits.low_m - clearance_m / 2.0);
        let low_m =
            (open.low_m + share * up_m).max(altimeter.narrowed(half, altimeter.spread_k).low_m);
        Interval {
            low_m,
            high_m: (open.high_m - share * down_m)
                .max(low_m + room_m)
                .min(open.high_m),
        }
    }
}
