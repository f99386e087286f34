//! What a path can do wrong.

use std::fmt;

use nalgebra::Point3;

use super::refusal::Refusal;
use crate::message::{Message, Setting, message};
use crate::units::JOULES_PER_WATT_HOUR;
use crate::vehicle::{Limit, Vehicle};

/// What a path does wrong.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// It breaks one of the vehicle's limits.
    #[non_exhaustive]
    Limit {
        /// The limit.
        limit: Limit,
        /// The limit's value, in degrees or metres.
        allowed: f64,
        /// The path's worst value there.
        value: f64,
    },
    /// It keeps a limit of slope on its line, and breaks it within its tolerance.
    #[non_exhaustive]
    Strayed {
        /// The limit.
        limit: Limit,
        /// The limit's value, in degrees.
        allowed: f64,
        /// The worst value within the tolerance.
        value: f64,
    },
    /// It breaks a limit of slope on a heading that it swings through at a corner.
    #[non_exhaustive]
    Pivot {
        /// The limit.
        limit: Limit,
        /// The limit's value, in degrees.
        allowed: f64,
        /// The worst value in the turn.
        value: f64,
    },
    /// It leaves the DEM.
    OffMap,
    /// It crosses ground with no data.
    NoData,
    /// It touches a blocked cell or a zone, or comes within the margin of one or of ground that is too steep.
    Obstacle,
    /// It enters or leaves a bridge or a tunnel between the ends of that.
    Deck,
    /// It breaks one of its mission's own fences, or one that the aircraft's parameters set.
    Fence,
    /// It is hidden from a place that must see it.
    OutOfSight,
    /// It can be seen from a place that must not.
    InSight,
    /// It takes more energy than the battery has to spare.
    #[non_exhaustive]
    Battery {
        /// What the battery holds, less its reserve.
        usable_j: f64,
        /// What the whole path takes.
        used_j: f64,
    },
    /// The wind is too strong for the aircraft to make way against.
    #[non_exhaustive]
    Wind {
        /// The aircraft's speed through the air.
        airspeed_m_s: f64,
        /// The wind's speed.
        wind_m_s: f64,
    },
    /// An aeroplane is still in the air when it reaches the place at which it is to land.
    #[non_exhaustive]
    Landing {
        /// Its height above the ground there.
        height_m: f64,
    },
    /// An aeroplane's last waypoint is above the terrain and its landing is not, which makes ArduPlane dive.
    ApproachFrame,
    /// The autopilot's return from here hits the ground, or loses the clearance under parameters that were given.
    #[non_exhaustive]
    Return {
        /// The least height above the ground that is allowed.
        allowed_m: f64,
        /// The return's least height above the ground, which is negative under it.
        clearance_m: f64,
    },
    /// In air that is as cold or as warm as it may be, the aircraft has under half of its clearance.
    #[non_exhaustive]
    Temperature {
        /// Half of the clearance.
        allowed_m: f64,
        /// Its height above the ground in that air.
        clearance_m: f64,
        /// The temperature of that air at home.
        celsius: f64,
    },
    /// No altitude here keeps this limit together with the others. With no limit, it is a zone that cannot be passed.
    #[non_exhaustive]
    NoAltitude {
        /// The limit that binds.
        limit: Option<Limit>,
    },
    /// The autopilot would not accept the mission.
    #[non_exhaustive]
    Refused {
        /// The autopilot's name, as in `PX4`.
        autopilot: &'static str,
        /// Why not.
        reason: Refusal,
    },
    /// A VTOL has too short a straight after its take-off, or before its landing.
    #[non_exhaustive]
    Transition {
        /// What it takes to gather speed, or to brake.
        needed_m: f64,
        /// The straight that it has.
        run_m: f64,
    },
    /// A road to be built comes too near another stretch of itself for the bank between them.
    #[non_exhaustive]
    Banks {
        /// The road's width, and the run that a bank takes from one to the other.
        needed_m: f64,
        /// The distance between their centre lines, seen from above.
        apart_m: f64,
    },
}

impl Fault {
    /// The limit's name, or `off-map`, `no-data`, `avoid`, `roads`, `fence`, `stay-visible`, `stay-hidden`, `battery`, `wind`,
    /// `landing`, `return`, `temperature`, `transition`, `autopilot` or `banks`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Limit { limit, .. }
            | Self::Strayed { limit, .. }
            | Self::Pivot { limit, .. }
            | Self::NoAltitude { limit: Some(limit) } => limit.name(),
            Self::OffMap => "off-map",
            Self::NoData => "no-data",
            Self::Obstacle | Self::NoAltitude { limit: None } => "avoid",
            Self::Deck => "roads",
            Self::Fence => "fence",
            Self::OutOfSight => "stay-visible",
            Self::InSight => "stay-hidden",
            Self::Battery { .. } => "battery",
            Self::Wind { .. } => "wind",
            Self::Landing { .. } | Self::ApproachFrame => "landing",
            Self::Return { .. } => "return",
            Self::Temperature { .. } => "temperature",
            Self::Refused { .. } => "autopilot",
            Self::Transition { .. } => "transition",
            Self::Banks { .. } => "banks",
        }
    }

    /// What is allowed and what the path has, for a fault that is a matter of degree.
    pub(crate) fn figures(&self) -> Option<(f64, f64)> {
        match *self {
            Self::Limit { allowed, value, .. }
            | Self::Strayed { allowed, value, .. }
            | Self::Pivot { allowed, value, .. } => Some((allowed, value)),
            Self::Battery { usable_j, used_j } => Some((usable_j, used_j)),
            Self::Wind {
                airspeed_m_s,
                wind_m_s,
            } => Some((airspeed_m_s, wind_m_s)),
            Self::Landing { height_m } => Some((0.0, height_m)),
            Self::Return {
                allowed_m,
                clearance_m,
            }
            | Self::Temperature {
                allowed_m,
                clearance_m,
                ..
            } => Some((allowed_m, clearance_m)),
            Self::Transition { needed_m, run_m } => Some((needed_m, run_m)),
            Self::Banks { needed_m, apart_m } => Some((needed_m, apart_m)),
            _ => None,
        }
    }

    /// Whatever its course, an aircraft that cannot hold its place against the wind is not under control.
    pub(crate) fn of_wind(vehicle: &Vehicle) -> Option<Self> {
        let airspeed_m_s = vehicle.top_airspeed_m_s();
        let wind_m_s = vehicle.wind().speed_m_s();
        (wind_m_s >= airspeed_m_s).then_some(Self::Wind {
            airspeed_m_s,
            wind_m_s,
        })
    }

    pub(crate) fn of_battery(vehicle: &Vehicle, used_j: f64) -> Option<Self> {
        let usable_j = vehicle
            .usable_energy_j()
            .filter(|&usable_j| used_j > usable_j)?;
        Some(Self::Battery { usable_j, used_j })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().plain())
    }
}

impl Fault {
    /// What is wrong, in words.
    pub fn message(&self) -> Message {
        match *self {
            Self::Limit {
                limit,
                allowed,
                value,
            } => {
                let [allowed, value] = [allowed, value].map(|figure| limit.show(figure));
                message!("{} is {allowed}, the route has {value}", limit.name())
            }
            Self::Strayed { limit, allowed, value } => {
                let [allowed, value] = [allowed, value].map(|figure| limit.show(figure));
                message!("{} is {allowed}, and the ground within {} of the route has {value}", limit.name(), Setting::Tolerance)
            }
            Self::Pivot { limit, allowed, value } => {
                let [allowed, value] = [allowed, value].map(|figure| limit.show(figure));
                message!("{} is {allowed}, and the vehicle meets {value} as it turns at this corner", limit.name())
            }
            Self::OffMap => "the route leaves the DEM".into(),
            Self::NoData => "the route crosses ground with no data".into(),
            Self::Obstacle => "the route meets an obstacle, or its margin".into(),
            Self::Deck => "the route enters or leaves a bridge or a tunnel between its ends".into(),
            Self::Fence => "the route breaks a fence of the mission or of the aircraft".into(),
            Self::OutOfSight => {
                message!(
                    "the route is out of sight of the {} point",
                    Setting::StayVisible
                )
            }
            Self::InSight => message!("the route is in sight of the {} point", Setting::StayHidden),
            Self::Battery { usable_j, used_j } => {
                let [usable_wh, used_wh] =
                    [usable_j, used_j].map(|joules| joules / JOULES_PER_WATT_HOUR);
                message!(
                    "the route takes {used_wh:.1} Wh, and the battery has {usable_wh:.1} Wh above its reserve"
                )
            }
            Self::Wind {
                airspeed_m_s,
                wind_m_s,
            } => {
                message!(
                    "the wind of {wind_m_s:.1} m/s is not under the aircraft's speed of {airspeed_m_s:.1} m/s"
                )
            }
            Self::Transition { needed_m, run_m } => message!("the change between rotors and wing needs a straight of {needed_m:.0} m, and has {run_m:.0} m"),
            Self::Banks { needed_m, apart_m } => message!(
                "the road lies {apart_m:.1} m from another stretch of itself, and the bank between them needs {needed_m:.1} m"
            ),
            Self::Refused { autopilot, reason } => {
                message!("{autopilot} would not accept the mission: {reason}")
            }
            Self::ApproachFrame => "the last waypoint is above the terrain and the landing is not, so ArduPlane dives on the approach. Give both in one frame".into(),
            Self::Return { clearance_m, .. } if clearance_m < 0.0 => {
                let depth_m = -clearance_m;
                message!("a return from here hits the ground, where it is up to {depth_m:.0} m too low")
            }
            Self::Return { allowed_m, clearance_m } => message!(
                "a return from here comes within {clearance_m:.1} m of the ground, and the clearance is {allowed_m} m"
            ),
            Self::Temperature { allowed_m, clearance_m, celsius } => message!(
                "at {celsius:.0} °C the barometer would leave the aircraft {clearance_m:.1} m above the ground, and half of its clearance is {allowed_m} m"
            ),
            Self::NoAltitude { limit: None } => "no altitude within the limits passes over or under the obstacle here".into(),
            Self::NoAltitude { limit: Some(limit @ (Limit::MaxClimb | Limit::MaxDescent)) } => message!(
                "the limits of height change faster here than the aircraft can follow within {} and its rates",
                limit.setting()
            ),
            Self::NoAltitude { limit: Some(limit) } => message!(
                "no altitude here is both under {} and clear of the ground by {}, with the allowance",
                limit.setting(),
                Setting::Clearance
            ),
            Self::Landing { height_m } => {
                message!("the aeroplane is still {height_m:.0} m up where it is to land")
            }
        }
    }
}

/// One fault on one leg, at its worst.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Breach {
    /// What is wrong.
    pub fault: Fault,
    /// Where, in the DEM's coordinates and metres.
    pub at: Point3<f64>,
    /// The index of the point at which the leg starts.
    pub leg: usize,
}
