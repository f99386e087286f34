//! Where each autopilot returns to, and at what altitude, as its parameters have it.

use nalgebra::{Point2, Point3};

use crate::mission::Airframe;
use crate::mission::autopilot::Autopilot;
use crate::mission::flight_plan::FlightPlan;
use crate::mission::model::command;
use crate::mission::parameters::*;
use crate::terrain::Frame;

/// DJI's aircraft cannot be set to return lower.
const DJI_LOWEST_RETURN_M: f64 = 20.0;
/// An aircraft that is this close to where it is going lands without climbing.
pub(super) const AT_HAVEN_M: f64 = 5.0;
/// ArduCopter has no cone if its slope is under this.
const LEAST_CONE_SLOPE: f64 = 0.5;
/// `FENCE_MARGIN`: ArduCopter returns this far under the top of its fence.
const FENCE_MARGIN_M: f64 = 2.0;
/// The bits of `FENCE_TYPE`.
pub(in crate::mission) const FENCE_TOP: u32 = 0;
pub(in crate::mission) const FENCE_CIRCLE: u32 = 1;
pub(in crate::mission) const FENCE_AREAS: u32 = 2;
/// The bits of `TERRAIN_FOLLOW` that make ArduPlane follow the ground in a return: that for all modes, and its own.
pub(in crate::mission) const FOLLOWS_TERRAIN_HOME: [u32; 2] = [0, 4];
/// The values of `RTL_AUTOLAND` and of `RTL_TYPE` that make a return follow the mission to its landing.
pub(in crate::mission) const ARDUPLANE_ALONG_MISSION: f64 = 4.0;
pub(in crate::mission) const PX4_ALONG_MISSION: f64 = 2.0;

pub(in crate::mission) enum Manner {
    /// In a line, whatever is in the way.
    Straight,
    /// Onwards along the mission, which has been checked.
    AlongMission,
    /// In some way that is not modelled, for this reason.
    Unknown(&'static str),
}

/// The end of one return. Altitudes are true ones.
#[derive(Debug, Clone, Copy)]
pub(in crate::mission) struct Haven {
    /// In cells.
    pub at: Point2<f64>,
    /// The altitude that is flown there. Only ArduPlane comes down to it on the way.
    pub level_m: f64,
    /// What the setting of that altitude is measured from.
    pub datum_m: f64,
    /// The highest at which an aeroplane circles there.
    pub circle_m: f64,
    /// The index of the rally point whose own altitude is flown, in place of the return altitude.
    pub by_rally: Option<usize>,
}

impl Autopilot {
    /// The parameter that holds its return altitude. DJI and Litchi have none.
    pub(in crate::mission) fn return_parameter(self, airframe: Airframe) -> Option<Parameter> {
        match (self, airframe) {
            (Self::ArduPilot, Airframe::Aeroplane) => Some(RTL_ALTITUDE),
            (Self::ArduPilot, _) => Some(RTL_ALT),
            (Self::Px4, _) => Some(RTL_RETURN_ALT),
            _ => None,
        }
    }
}

impl FlightPlan {
    /// The indicated height that the aircraft is set to return at.
    pub(in crate::mission) fn return_altitude_m(&self) -> f64 {
        let parameter = self.autopilot.return_parameter(self.airframe);
        let own_m = parameter.map_or(DJI_LOWEST_RETURN_M, |it| self.get(it));
        self.parameters.return_altitude_m.unwrap_or(own_m)
    }

    pub(in crate::mission) fn manner_of_return(&self) -> Manner {
        let has_mark = |command| self.marks.iter().any(|mark| mark.0 == command);
        match (self.autopilot, self.airframe) {
            (Autopilot::ArduPilot, Airframe::Aeroplane) => match self.get(RTL_AUTOLAND) {
                ARDUPLANE_ALONG_MISSION
                    if self.marks.contains(&(command::RETURN_PATH_START, true)) =>
                {
                    Manner::AlongMission
                }
                ARDUPLANE_ALONG_MISSION if has_mark(command::RETURN_PATH_START) => {
                    Manner::Unknown("RTL_AUTOLAND makes a return join a part of the mission")
                }
                2.0 if has_mark(command::LAND_START) => {
                    Manner::Unknown("RTL_AUTOLAND makes a return go straight to a landing")
                }
                _ if FOLLOWS_TERRAIN_HOME
                    .iter()
                    .any(|&bit| self.has_bit(TERRAIN_FOLLOW, bit)) =>
                {
                    Manner::Unknown(
                        "TERRAIN_FOLLOW makes a return depend on the terrain data on board",
                    )
                }
                _ => Manner::Straight,
            },
            (Autopilot::ArduPilot, _) if self.get(RTL_ALT_TYPE) != 0.0 => {
                Manner::Unknown("RTL_ALT_TYPE makes a return depend on the terrain data on board")
            }
            (Autopilot::Px4, _) => match self.get(RTL_TYPE) {
                0.0 | 1.0 | 3.0 => Manner::Straight,
                PX4_ALONG_MISSION if self.landing.is_some() => Manner::AlongMission,
                _ => Manner::Unknown("this RTL_TYPE is not modelled for such a mission"),
            },
            _ => Manner::Straight,
        }
    }

    /// Whether the mission goes on when the radio link is lost. DJI's file says that for itself.
    pub(in crate::mission) fn goes_on_without_link(&self) -> bool {
        match (self.autopilot, self.airframe) {
            (Autopilot::ArduPilot, Airframe::Aeroplane) => {
                self.get(FS_SHORT_ACTN) == 0.0 && self.get(FS_LONG_ACTN) == 0.0
            }
            (Autopilot::ArduPilot, _) => self.has_bit(FS_OPTIONS, 0),
            (Autopilot::Px4, _) => self.has_bit(COM_RCL_EXCEPT, 0),
            _ => self.goes_on_by_its_file,
        }
    }

    /// Whether the aircraft's own fence of this kind is switched on.
    pub(in crate::mission) fn has_own_fence(&self, bit: u32) -> bool {
        self.autopilot == Autopilot::ArduPilot
            && self.get(FENCE_ENABLE) == 1.0
            && self.has_bit(FENCE_TYPE, bit)
    }

    /// Where a straight return from a point ends.
    pub(in crate::mission) fn haven(
        &self,
        grid: &Frame,
        from: Point3<f64>,
        home: Point3<f64>,
    ) -> Haven {
        let away_m = |to: &Point3<f64>| grid.distance_m(from.xy().into(), to.xy().into());
        let scale = self.altimeter.scale();
        let set_m = self.return_altitude_m() * scale;
        let rally_points = self
            .rally_points
            .iter()
            .map(|point| Point3::new(point.x, point.y, home.z + point.z * scale));
        let nearest = rally_points
            .enumerate()
            .min_by(|a, b| away_m(&a.1).total_cmp(&away_m(&b.1)));
        let haven = |to: Point3<f64>, level_m: f64| Haven {
            at: to.xy(),
            level_m,
            datum_m: home.z,
            circle_m: f64::INFINITY,
            by_rally: None,
        };
        match self.autopilot {
            Autopilot::ArduPilot => {
                let limit_m = self.get(RALLY_LIMIT_KM);
                let rally = nearest
                    .filter(|(_, point)| limit_m <= 0.0 || away_m(point) <= limit_m)
                    .filter(|(_, point)| {
                        self.get(RALLY_INCL_HOME) == 0.0 || away_m(point) < away_m(&home)
                    });
                let to = rally.map_or(home, |(_, point)| point);
                match rally {
                    _ if self.airframe != Airframe::Aeroplane => haven(
                        to,
                        self.arducopter_level_m(from.z, home.z, to.z, away_m(&to)),
                    ),
                    Some((index, _)) => Haven {
                        by_rally: Some(index),
                        ..haven(to, to.z)
                    },
                    None if set_m < 0.0 => haven(to, from.z),
                    None => haven(to, home.z + set_m),
                }
            }
            Autopilot::Px4 => {
                let kind = self.get(RTL_TYPE);
                let places = [
                    nearest.map(|it| it.1),
                    self.landing.filter(|_| kind != 0.0),
                    Some(home).filter(|_| kind != 1.0),
                ];
                let to = places
                    .into_iter()
                    .flatten()
                    .min_by(|a, b| away_m(a).total_cmp(&away_m(b)))
                    .unwrap_or(home);
                let climbs =
                    self.airframe == Airframe::Aeroplane || away_m(&to) > self.get(RTL_MIN_DIST);
                Haven {
                    datum_m: to.z,
                    circle_m: to.z + self.get(RTL_DESCEND_ALT) * scale,
                    ..haven(
                        to,
                        if climbs {
                            from.z.max(to.z + set_m)
                        } else {
                            from.z
                        },
                    )
                }
            }
            _ if away_m(&home) > AT_HAVEN_M => haven(home, from.z.max(home.z + set_m)),
            _ => haven(home, from.z),
        }
    }

    /// A cone round the end of the return and the top of the fence both lower it, but never under where it is.
    fn arducopter_level_m(&self, from_m: f64, home_m: f64, rally_m: f64, away_m: f64) -> f64 {
        let scale = self.altimeter.scale();
        let mut level_m = (home_m + self.return_altitude_m() * scale).max(rally_m);
        let slope = self.get(RTL_CONE_SLOPE);
        if slope >= LEAST_CONE_SLOPE {
            level_m = level_m.min(home_m + slope * away_m * scale);
        }
        level_m = level_m.max(from_m + self.get(RTL_CLIMB_MIN).max(0.0));
        if self.has_own_fence(FENCE_TOP) {
            level_m = level_m.min(home_m + (self.get(FENCE_ALT_MAX) - FENCE_MARGIN_M) * scale);
        }
        level_m.max(from_m)
    }
}
