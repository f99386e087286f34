//! The altitude envelope, which is the altitudes that are open at stations along a flight plan, and
//! a profile of few straight legs within them.
//!
//! Intervals of altitude are carried forwards and backwards under the limits of grade, which leaves only altitudes
//! from which the end can be reached. Each leg then takes the farthest shortcuts along a line that keeps off the edges.

use std::ops::RangeInclusive;

use super::airframe::UpDown;
use crate::profile::Interval;
use crate::vehicle::Limit;

/// Where a profile must leave the line that was asked for, it keeps this far off the edge, so that long legs fit.
const COMFORT_M: f64 = 8.0;
/// Forgives the rounding in a sum of grades.
const ROUNDING_M: f64 = 1e-6;

impl Interval {
    /// The altitudes that are in both, which may be none.
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            low_m: self.low_m.max(other.low_m),
            high_m: self.high_m.min(other.high_m),
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.low_m > self.high_m + ROUNDING_M
    }

    pub(super) fn contains(self, altitude_m: f64) -> bool {
        self.holds(Self::only(altitude_m), ROUNDING_M)
    }

    fn inner(self) -> Self {
        let inset_m = COMFORT_M.min((self.high_m - self.low_m) / 3.0).max(0.0);
        Self {
            low_m: self.low_m + inset_m,
            high_m: self.high_m - inset_m,
        }
    }

    /// What can be reached from it with these changes of height.
    fn onwards(self, change_m: UpDown) -> Self {
        Self {
            low_m: self.low_m - change_m.down,
            high_m: self.high_m + change_m.up,
        }
    }

    /// What it can be reached from.
    pub(super) fn backwards(self, change_m: UpDown) -> Self {
        Self {
            low_m: self.low_m - change_m.up,
            high_m: self.high_m + change_m.down,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Station {
    /// Where the flight may be.
    pub air: Interval,
    /// Where the profile may be: that, less what the flight has been seen to stray from it.
    pub open: Interval,
    /// The most height that can be gained and lost since the station before.
    pub change_m: UpDown,
}

/// The stations of one leg of a flight plan are evenly spaced.
#[derive(Debug, Clone)]
pub(super) struct Leg {
    /// From the station of the setpoint before to that of its own setpoint.
    pub stations: RangeInclusive<usize>,
    /// The altitude that its setpoint has now.
    pub wanted_m: f64,
    /// A waypoint added among this many of its last stations would disturb the turn.
    pub stations_in_turn: usize,
    /// For an aeroplane.
    pub lead: Option<AltitudeLead>,
}

/// The ways in which an autopilot gets to a waypoint's altitude sooner than the straight line does.
#[derive(Debug, Clone, Copy)]
pub(super) struct AltitudeLead {
    /// It means to be there this many stations early.
    pub lead_stations: f64,
    /// From under this altitude it climbs at once...
    pub prompt_under_m: f64,
    /// ...by this much a station.
    pub prompt_climb_m: f64,
}

impl AltitudeLead {
    /// Whether a straight leg between two altitudes, over these stations, stays in the open air when it is hurried.
    fn allows(&self, stations: &[Station], from_m: f64, to_m: f64) -> bool {
        let ramp_stations =
            ((stations.len() - 1) as f64 - self.lead_stations).max(f64::MIN_POSITIVE);
        let is_prompt = from_m < self.prompt_under_m;
        stations.iter().enumerate().skip(1).all(|(index, station)| {
            let leading_m = from_m + (to_m - from_m) * (index as f64 / ramp_stations).min(1.0);
            let prompt_m = to_m.min(from_m + self.prompt_climb_m * index as f64);
            station.air.contains(leading_m) && !(is_prompt && prompt_m > station.air.high_m)
        })
    }
}

/// A point of a profile.
#[derive(Debug, Clone, Copy)]
pub(super) struct Knot {
    pub station: usize,
    pub altitude_m: f64,
}

/// A knot for each setpoint and for each waypoint to be added, or else a station at which no altitude is open,
/// with the limit of pitch that would have to be broken to reach one.
/// The first leg is the first setpoint alone.
pub(super) fn profile(stations: &[Station], legs: &[Leg]) -> Result<Vec<Knot>, (usize, Limit)> {
    let mut envelope: Vec<_> = stations.iter().map(|station| station.open).collect();
    narrow(&mut envelope, stations, 0..=stations.len() - 1)?;
    let mut knots = Vec::new();
    for leg in legs {
        let last = *leg.stations.end();
        narrow(&mut envelope, stations, leg.stations.clone())?;
        let altitude_m = if envelope[last].contains(leg.wanted_m) {
            leg.wanted_m
        } else {
            envelope[last].inner().nearest_m(leg.wanted_m)
        };
        envelope[last] = Interval::only(altitude_m);
        narrow(&mut envelope, stations, leg.stations.clone())?;
        if knots.is_empty() {
            knots.push(Knot {
                station: last,
                altitude_m,
            });
        } else {
            knots.extend(shortcuts(
                leg,
                &envelope[leg.stations.clone()],
                &stations[leg.stations.clone()],
            ));
        }
    }
    Ok(knots)
}

/// Keeps only the altitudes that lie on some profile from the first of these stations to the last.
fn narrow(
    envelope: &mut [Interval],
    stations: &[Station],
    range: RangeInclusive<usize>,
) -> Result<(), (usize, Limit)> {
    let (first, last) = range.into_inner();
    for index in first..=last {
        if index > first {
            envelope[index] =
                envelope[index].and(envelope[index - 1].onwards(stations[index].change_m));
        }
        if envelope[index].is_empty() {
            let must_climb = envelope[index].low_m == stations[index].open.low_m;
            return Err((
                index,
                if must_climb {
                    Limit::MaxClimb
                } else {
                    Limit::MaxDescent
                },
            ));
        }
    }
    for index in (first..last).rev() {
        envelope[index] =
            envelope[index].and(envelope[index + 1].backwards(stations[index + 1].change_m));
    }
    Ok(())
}

/// The knots of one leg but its first. The envelope has one altitude at each end.
fn shortcuts(leg: &Leg, envelope: &[Interval], stations: &[Station]) -> Vec<Knot> {
    let last = envelope.len() - 1;
    let mut guide_m = vec![envelope[0].low_m];
    for index in 1..=last {
        let straight_m = envelope[0].low_m
            + (envelope[last].low_m - envelope[0].low_m) * index as f64 / last as f64;
        let reachable = Interval::only(guide_m[index - 1]).onwards(stations[index].change_m);
        guide_m.push(
            reachable
                .and(envelope[index])
                .nearest_m(envelope[index].inner().nearest_m(straight_m)),
        );
    }
    let mut knots = Vec::new();
    let mut from = 0;
    while from < last {
        from = farthest_in_view(leg, stations, &guide_m, from);
        knots.push(Knot {
            station: leg.stations.start() + from,
            altitude_m: guide_m[from],
        });
    }
    knots
}

/// The farthest station whose guide can be reached in one straight leg, by a sweep of the slopes still open.
fn farthest_in_view(leg: &Leg, stations: &[Station], guide_m: &[f64], from: usize) -> usize {
    let last = stations.len() - 1;
    let start_m = guide_m[from];
    let mut slopes = Interval::ANY;
    let mut in_view = Vec::new();
    for to in from + 1..=last {
        let slope = |altitude_m: f64| (altitude_m - start_m) / (to - from) as f64;
        let open = stations[to].open;
        slopes = slopes.and(Interval {
            low_m: slope(open.low_m),
            high_m: slope(open.high_m),
        });
        if slopes.is_empty() {
            break;
        }
        if slopes.contains(slope(guide_m[to])) {
            in_view.push(to);
        }
    }
    let is_flown = |&to: &usize| {
        leg.lead
            .is_none_or(|lead| lead.allows(&stations[from..=to], start_m, guide_m[to]))
    };
    let is_out_of_turn = |&to: &usize| to == last || to + leg.stations_in_turn <= last;
    let farthest_first = || in_view.iter().copied().rev();
    let best = farthest_first().filter(is_out_of_turn).find(is_flown);
    best.or_else(|| farthest_first().find(is_flown))
        .unwrap_or(from + 1)
}
