//! What a check found of the returns that an autopilot may make from a mission.

use nalgebra::Point3;

/// What a return does wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReturnHazard {
    /// It hits the ground, at least in air as cold or as warm as it may be.
    Ground,
    /// It clears the ground by less than the clearance.
    Clearance,
    /// It crosses ground that the DEM does not have.
    NoData,
    /// It crosses a zone, a fence or a blocked cell.
    Zone,
    /// It goes over the greatest height above the ground, or over the ceiling.
    Height,
    /// It takes more than is left in the battery above its reserve.
    Battery,
}

impl ReturnHazard {
    pub(crate) const ALL: [Self; 6] = [
        Self::Ground,
        Self::Clearance,
        Self::NoData,
        Self::Zone,
        Self::Height,
        Self::Battery,
    ];

    /// As the JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Clearance => "clearance",
            Self::NoData => "no-data",
            Self::Zone => "zone",
            Self::Height => "height",
            Self::Battery => "battery",
        }
    }

    /// What such a return does, as in "hits the ground".
    pub fn words(self) -> &'static str {
        match self {
            Self::Ground => "hits the ground",
            Self::Clearance => "loses the clearance",
            Self::NoData => "crosses unknown ground",
            Self::Zone => "crosses a zone",
            Self::Height => "goes too high",
            Self::Battery => "runs the battery down",
        }
    }

    /// Whether it comes too near the ground.
    pub fn is_unsafe(self) -> bool {
        matches!(self, Self::Ground | Self::Clearance)
    }
}

/// A part of a flight from which the return has a hazard. Points are the DEM's coordinates and metres.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ReturnStretch {
    /// What the return does wrong.
    pub hazard: ReturnHazard,
    /// Whose return it is, as in `PX4`.
    pub autopilot: &'static str,
    /// How far along the flight it starts and ends, seen from above.
    pub along_m: [f64; 2],
    /// That part of the flight.
    pub flight: Vec<Point3<f64>>,
    /// The return from it that comes nearest to the ground.
    pub lowest_return: Vec<Point3<f64>>,
    /// That return's least height above the ground, which is negative under it.
    pub least_clearance_m: f64,
    /// The seconds from the launch at which that return starts.
    pub lowest_at_s: f64,
}

/// The returns from every point of a mission, by each autopilot that may fly it.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Returns {
    /// Whether the aircraft's parameters were given. If not, they are the firmware's defaults.
    pub has_parameters: bool,
    /// The height above home that the aircraft is set to return at. There is none if a return follows the mission.
    pub altitude_m: Option<f64>,
    /// The least such height at which every return keeps the clearance, in cold air too. There is none if no height
    /// does, as when an aeroplane cannot climb in time, or if a return follows the mission.
    pub least_safe_altitude_m: Option<f64>,
    /// Whether the aircraft goes on with the mission when its radio link is lost.
    pub goes_on_without_link: bool,
    /// The least height above the ground on any return.
    pub least_clearance_m: Option<f64>,
    /// The greatest height above the ground on any return.
    pub greatest_height_m: Option<f64>,
    /// The parts of the flight from which a return has a hazard.
    pub stretches: Vec<ReturnStretch>,
    /// The names of the zones and fences that returns cross.
    pub zones_crossed: Vec<String>,
}

impl Returns {
    /// The stretches from which a return hits the ground or loses the clearance.
    pub fn unsafe_stretches(&self) -> impl Iterator<Item = &ReturnStretch> {
        self.stretches.iter().filter(|it| it.hazard.is_unsafe())
    }

    /// The first stretch from which the battery no longer gets the aircraft back.
    pub fn point_of_no_return(&self) -> Option<&ReturnStretch> {
        let stretches = self.stretches.iter();
        let drained = stretches.filter(|it| it.hazard == ReturnHazard::Battery);
        drained.min_by(|a, b| a.along_m[0].total_cmp(&b.along_m[0]))
    }

    /// The worse of two in each respect.
    pub(crate) fn and(mut self, other: Self) -> Self {
        let both = |one: Option<f64>, other: Option<f64>| one.into_iter().chain(other);
        let is_beyond_help =
            |it: &Self| it.altitude_m.is_some() && it.least_safe_altitude_m.is_none();
        self.least_safe_altitude_m = both(self.least_safe_altitude_m, other.least_safe_altitude_m)
            .reduce(f64::max)
            .filter(|_| !is_beyond_help(&self) && !is_beyond_help(&other));
        self.has_parameters &= other.has_parameters;
        self.goes_on_without_link &= other.goes_on_without_link;
        self.altitude_m = both(self.altitude_m, other.altitude_m).reduce(f64::min);
        self.least_clearance_m =
            both(self.least_clearance_m, other.least_clearance_m).reduce(f64::min);
        self.greatest_height_m =
            both(self.greatest_height_m, other.greatest_height_m).reduce(f64::max);
        self.stretches.extend(other.stretches);
        self.zones_crossed.extend(other.zones_crossed);
        self.zones_crossed.sort();
        self.zones_crossed.dedup();
        self
    }
}
