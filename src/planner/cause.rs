//! Why a trip has no route, and which of its places is to blame.

use std::fmt;

/// One of the places of a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TripPoint {
    /// Where it starts.
    Start,
    /// The via point of this index, from 0.
    Via(usize),
    /// Where it ends: all of its goals, if it has several.
    Goal,
}

impl fmt::Display for TripPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the start"),
            Self::Via(index) => write!(f, "via point {}", index + 1),
            Self::Goal => f.write_str("the goal"),
        }
    }
}

/// Why a trip has no route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// This place is on an obstacle, or within the margin of one.
    Blocked(TripPoint),
    /// This place is out of sight of an observer who must see it, or in sight of one who must not.
    Sight(TripPoint),
    /// The ground that is joined to this place does not reach the next one.
    WalledIn(TripPoint),
    /// Every way out of this place, or into it, is a dead end for the vehicle's turns or its least leg.
    DeadEnd(TripPoint),
    /// The ground between the places is too steep for the limits of slope.
    TooSteep,
    /// The ground between the places is too high for the ceiling.
    TooHigh,
    /// Blocked cells or missing data part the places.
    CutOff,
    /// The search tried every way that its moves allow, and no more is known.
    Exhausted,
    /// The search reached its limit of effort before it had tried every way, so a route may well exist.
    GaveUp,
    /// Every route that was found has more points than are allowed.
    TooManyWaypoints,
    /// Even the route of least energy takes more than the battery has.
    Battery,
    /// The wind is too strong for the aircraft.
    Wind,
    /// The limits leave no room for what the barometer may be wrong by in cold or warm air.
    Temperature,
    /// No mission was found from which every return is safe.
    Return,
    /// No take-off, landing or altitudes were found that make a mission of the route.
    Mission,
}

impl Cause {
    /// As the JSON's `cause` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked(_) => "blocked",
            Self::Sight(_) => "sight",
            Self::WalledIn(_) => "walled-in",
            Self::DeadEnd(_) => "dead-end",
            Self::TooSteep => "too-steep",
            Self::TooHigh => "too-high",
            Self::CutOff => "cut-off",
            Self::Exhausted => "exhausted",
            Self::GaveUp => "gave-up",
            Self::TooManyWaypoints => "too-many-waypoints",
            Self::Battery => "battery",
            Self::Wind => "wind",
            Self::Temperature => "temperature",
            Self::Return => "return",
            Self::Mission => "mission",
        }
    }

    /// The place of the trip that is to blame, if one is.
    pub fn point(self) -> Option<TripPoint> {
        match self {
            Self::Blocked(point)
            | Self::Sight(point)
            | Self::WalledIn(point)
            | Self::DeadEnd(point) => Some(point),
            _ => None,
        }
    }
}
