//! Gives a mission the parameters that it needs: those that it is flown by, and those that make its returns safe.

use super::airframe::{Airframe, rates_m_s};
use super::autopilot::Autopilot;
use super::check::bad_mission;
use super::model::{Item, Mission, RallyPoint, command};
use super::parameters::*;
use super::returns::rule::{
    ARDUPLANE_ALONG_MISSION, FENCE_AREAS, FOLLOWS_TERRAIN_HOME, PX4_ALONG_MISSION,
};
use super::returns::{Findings, Manner};
use super::sequencer::speeds::CLIMB_SPEED;
use super::simulate::flights;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::planner::{Place, Planner};
use crate::route::wgs84;
use crate::vehicle::{Spec, Vehicle};

/// Turning this early keeps PX4's aeroplane about as near to a corner as ArduPlane.
const PX4_TURN_M: f64 = 70.0;
/// The most that PX4's `MPC_XY_VEL_MAX` takes.
const PX4_FASTEST_M_S: f64 = 20.0;
/// ArduCopter's steepest cone, and none at all.
const CONE_SLOPES: [f64; 2] = [10.0, 0.0];
/// How far above the ground ArduPlane circles at a rally point that has no height of its own.
const RALLY_CIRCLE_M: f64 = 100.0;
/// The bits of ArduCopter's `FS_OPTIONS` for going on without the radio, and without the ground station.
const GOES_ON_BITS: i64 = 0b11;
const GOES_ON: &str =
    "On a lost link it goes on with the mission, since a straight return would break a limit";

impl Mission {
    /// Changes a parameter, unless it has that value already.
    fn set(&mut self, parameter: Parameter, airframe: Airframe, value: f64, reason: &str) {
        if (self.parameters.get(parameter, airframe) - value).abs() > 1e-6 {
            let changes = self.parameters.set(parameter, value, reason);
            self.changes
                .retain(|old| changes.iter().all(|new| new.name != old.name));
            self.changes.extend(changes);
        }
    }

    /// Sets what bears on how the mission itself is flown. From here on its parameters count as given.
    pub(super) fn set_handling(&mut self, vehicle: &Vehicle, airframe: Airframe) {
        if airframe == Airframe::Rover {
            return;
        }
        let given = self.parameters.clone();
        let (speed_m_s, rates) = (vehicle.spec(Spec::Speed), rates_m_s(vehicle));
        let commands_rates = self
            .items
            .iter()
            .any(|it| it.command == command::CHANGE_SPEED && it.params[0] == CLIMB_SPEED);
        for autopilot in self.autopilots() {
            let mut wanted = match (autopilot, airframe) {
                (Autopilot::ArduPilot, Airframe::Rotorcraft) if commands_rates => vec![],
                (Autopilot::ArduPilot, Airframe::Rotorcraft) => {
                    vec![(WPNAV_SPEED_UP, rates.up), (WPNAV_SPEED_DN, rates.down)]
                }
                (Autopilot::Px4, Airframe::Rotorcraft) => {
                    vec![(MPC_Z_V_AUTO_UP, rates.up), (MPC_Z_V_AUTO_DN, rates.down)]
                }
                _ => vec![],
            };
            // A rate that the aircraft is known to be set to is never raised.
            wanted.retain(|&(parameter, value)| given.given(parameter).is_none_or(|it| it > value));
            for (parameter, value) in wanted {
                self.set(
                    parameter,
                    airframe,
                    value,
                    "It climbs and descends at the vehicle's rates",
                );
            }
            let caps = match (autopilot, airframe) {
                (Autopilot::ArduPilot, Airframe::Aeroplane) => {
                    [Some((AIRSPEED_MIN, -1.0)), Some((AIRSPEED_MAX, 1.0))]
                }
                (Autopilot::Px4, Airframe::Aeroplane) => {
                    [Some((FW_AIRSPD_MIN, -1.0)), Some((FW_AIRSPD_MAX, 1.0))]
                }
                (Autopilot::Px4, _) => [None, Some((MPC_XY_VEL_MAX, 1.0))],
                _ => [None; 2],
            };
            for (parameter, sign) in caps.into_iter().flatten() {
                let value = if parameter == MPC_XY_VEL_MAX {
                    speed_m_s.min(PX4_FASTEST_M_S)
                } else {
                    speed_m_s
                };
                if given.given(parameter).is_none()
                    && sign * (value - given.get(parameter, airframe)) > 0.0
                {
                    self.set(
                        parameter,
                        airframe,
                        value,
                        "It is allowed the vehicle's speed",
                    );
                }
            }
            if (autopilot, airframe) == (Autopilot::Px4, Airframe::Aeroplane) {
                self.set(
                    NAV_ACC_RAD,
                    airframe,
                    PX4_TURN_M,
                    "It turns as early as was planned",
                );
                if given.given(FW_LND_USETER).is_none() {
                    self.set(
                        FW_LND_USETER,
                        airframe,
                        0.0,
                        "It lands without a range finder",
                    );
                }
            }
        }
        for autopilot in self
            .autopilots()
            .into_iter()
            .filter(|it| it.speaks_mavlink())
        {
            self.parameters.speak_for(autopilot);
            if let (Some(parameter), Some(altitude_m)) = (
                autopilot.return_parameter(airframe),
                given.return_altitude_m,
            ) {
                let go_with_mission = self.parameters.go_with_mission;
                self.parameters.set(parameter, altitude_m, "");
                self.parameters.go_with_mission = go_with_mission;
                self.parameters.return_altitude_m = None;
            }
        }
    }

    /// The same mission for one of its two autopilots, without the changes that the other needed.
    pub(super) fn only_for(mut self, autopilot: Autopilot) -> Self {
        self.changes.retain(|it| it.autopilot == autopilot);
        Self {
            autopilot: Some(autopilot),
            ..self
        }
    }

    /// Makes ArduPilot heed the mission's fences, and none that it was not set to have.
    pub(super) fn set_fences(&mut self, airframe: Airframe) {
        if self.fences.is_empty() || !self.autopilots().contains(&Autopilot::ArduPilot) {
            return;
        }
        let is_on = self.parameters.get(FENCE_ENABLE, airframe) == 1.0;
        let others = self.parameters.get(FENCE_TYPE, airframe) as i64 * i64::from(is_on);
        let reason = "It heeds the fences of the .plan, with no circle or top added";
        self.set(
            FENCE_TYPE,
            airframe,
            (others | 1 << FENCE_AREAS) as f64,
            reason,
        );
        self.set(FENCE_ENABLE, airframe, 1.0, reason);
    }

    /// Makes ArduPilot return to the nearest of home and the rally points, however far that is.
    pub(crate) fn use_rally_points(&mut self, airframe: Airframe) {
        if self.autopilots().contains(&Autopilot::ArduPilot) {
            let reason = "It returns to the nearest of home and the rally points";
            self.set(RALLY_LIMIT_KM, airframe, 0.0, reason);
            self.set(RALLY_INCL_HOME, airframe, 1.0, reason);
        }
    }
}

impl Planner {
    /// The mission with more rally points. A place with no height is on the ground, or where ArduPlane can circle.
    pub(crate) fn with_rally_places(&self, mission: Mission, places: &[Place]) -> Result<Mission> {
        let (terrain, vehicle) = (self.terrain(), self.vehicle());
        let mut points = mission.rally_points.clone();
        for place in places {
            let home = mission.home_point(terrain).map_err(bad_mission)?;
            let autopilot = mission.autopilots()[0];
            let refusal = |problem| Error::setting(Setting::Rally, problem);
            let at = terrain
                .frame()
                .locate(place.location())
                .map_err(|error| error.for_setting(Setting::Rally))?;
            let ground_m = terrain
                .height_m(at)
                .ok_or(refusal("is where the DEM has no data. Move it".into()))?;
            let circles =
                autopilot == Autopilot::ArduPilot && Airframe::of(vehicle) == Airframe::Aeroplane;
            let true_m = place
                .altitude_over_m(ground_m)
                .unwrap_or(ground_m + RALLY_CIRCLE_M * f64::from(circles));
            points.push(RallyPoint {
                at: wgs84::lat_lon(terrain.frame(), at.into()).ok_or(refusal(wgs84::no_crs()))?,
                altitude_m: (mission
                    .altimeter(home.z, vehicle, autopilot)
                    .indicated_m(true_m)
                    - home.z)
                    .round(),
            });
        }
        match places {
            [] => Ok(mission),
            _ => mission.with_rally_points(points),
        }
    }

    /// Changes what it takes for every return to keep the clearance, as far as any parameter can.
    pub(super) fn make_returns_safe(&self, mission: &mut Mission, energy_j: f64) -> Result<()> {
        for autopilot in mission.autopilots() {
            let mut equipper = Equipper {
                planner: self,
                airframe: mission
                    .flight_plan(self.terrain(), self.vehicle(), autopilot)
                    .map_err(bad_mission)?
                    .airframe,
                mission,
                autopilot,
                energy_j,
            };
            equipper.run()?;
        }
        Ok(())
    }
}

struct Equipper<'a> {
    planner: &'a Planner,
    mission: &'a mut Mission,
    autopilot: Autopilot,
    airframe: Airframe,
    energy_j: f64,
}

impl Equipper<'_> {
    fn run(&mut self) -> Result<()> {
        // Litchi's file can change nothing.
        if self.airframe == Airframe::Rover || self.autopilot == Autopilot::Litchi {
            return Ok(());
        }
        let mut findings = self.findings()?;
        if self.raise_altitudes(&findings) {
            findings = self.findings()?;
        }
        if (self.autopilot, self.airframe) == (Autopilot::ArduPilot, Airframe::Rotorcraft) {
            for slope in CONE_SLOPES {
                if !findings.breaches.is_empty() {
                    self.set(
                        RTL_CONE_SLOPE,
                        slope,
                        "It climbs to that height close to home too",
                    );
                    findings = self.findings()?;
                }
            }
        }
        if !findings.breaches.is_empty() && self.airframe == Airframe::Aeroplane {
            self.return_along_mission();
        }
        if !findings.returns.stretches.is_empty() {
            self.go_on_without_link();
        }
        Ok(())
    }

    fn set(&mut self, parameter: Parameter, value: f64, reason: &str) {
        self.mission.set(parameter, self.airframe, value, reason);
    }

    fn get(&self, parameter: Parameter) -> f64 {
        self.mission.parameters.get(parameter, self.airframe)
    }

    /// A return that is not modelled is first set back to a straight one.
    fn findings(&mut self) -> Result<Findings> {
        let (terrain, vehicle) = (self.planner.terrain(), self.planner.vehicle());
        let flight_plan = |mission: &Mission, autopilot| {
            mission
                .flight_plan(terrain, vehicle, autopilot)
                .map_err(bad_mission)
        };
        if let Manner::Unknown(_) = flight_plan(self.mission, self.autopilot)?.manner_of_return() {
            let reason = "It returns in a straight line, as was checked";
            match (self.autopilot, self.airframe) {
                (Autopilot::Px4, _) => self.set(RTL_TYPE, 0.0, reason),
                (_, Airframe::Aeroplane) => {
                    let others = FOLLOWS_TERRAIN_HOME
                        .iter()
                        .fold(self.get(TERRAIN_FOLLOW) as i64, |bits, bit| {
                            bits & !(1 << bit)
                        });
                    self.set(TERRAIN_FOLLOW, others as f64, reason);
                    self.set(RTL_AUTOLAND, self.get(RTL_AUTOLAND).min(1.0), reason);
                }
                _ => self.set(RTL_ALT_TYPE, 0.0, reason),
            }
        }
        let flight_plan = flight_plan(self.mission, self.autopilot)?;
        let flights = flights(&flight_plan, terrain, vehicle, &self.mission.autopilots());
        self.planner
            .fly_returns(self.mission, &flight_plan, &flights[0], self.energy_j)
    }

    /// Says whether it changed anything.
    fn raise_altitudes(&mut self, findings: &Findings) -> bool {
        let mut is_changed = false;
        for (point, &least_m) in self
            .mission
            .rally_points
            .iter_mut()
            .zip(&findings.rally_altitudes_m)
        {
            if least_m > point.altitude_m && least_m.is_finite() {
                (point.altitude_m, is_changed) = (least_m, true);
            }
        }
        let (Some(now_m), Some(least_m)) = (
            findings.returns.altitude_m,
            findings.returns.least_safe_altitude_m,
        ) else {
            return is_changed;
        };
        // Under 0, ArduPlane keeps the altitude that it has.
        if least_m <= now_m || now_m < 0.0 && findings.breaches.is_empty() {
            return is_changed;
        }
        let least_m = least_m.min(self.autopilot.highest_m());
        match self.autopilot.return_parameter(self.airframe) {
            Some(parameter) => self.set(
                parameter,
                least_m,
                &format!("It returns at {least_m} m above home, which clears the ground"),
            ),
            None => self.mission.parameters.return_altitude_m = Some(least_m),
        }
        true
    }

    /// ArduPlane needs a mark in the mission for this, which PX4 would refuse.
    fn return_along_mission(&mut self) {
        let items = &self.mission.items;
        let lands = items
            .iter()
            .any(|it| matches!(it.command, command::LAND | command::VTOL_LAND));
        let reason = "A return follows the mission to its landing, since the aeroplane cannot climb over the ground on a straight one";
        match self.autopilot {
            Autopilot::Px4 if lands => self.set(RTL_TYPE, PX4_ALONG_MISSION, reason),
            Autopilot::ArduPilot
                if lands && self.mission.autopilots() == [Autopilot::ArduPilot] =>
            {
                let first = items
                    .iter()
                    .position(|it| it.has_altitude() && !it.is_take_off())
                    .unwrap_or(0);
                self.mission
                    .insert(first, Item::aside(command::RETURN_PATH_START, [0.0; 4]));
                self.mission.autopilot = Some(Autopilot::ArduPilot);
                self.set(RTL_AUTOLAND, ARDUPLANE_ALONG_MISSION, reason);
            }
            _ => {}
        }
    }

    fn go_on_without_link(&mut self) {
        match (self.autopilot, self.airframe) {
            (Autopilot::ArduPilot, Airframe::Aeroplane) => {
                self.set(FS_SHORT_ACTN, 0.0, GOES_ON);
                self.set(FS_LONG_ACTN, 0.0, GOES_ON);
            }
            (Autopilot::ArduPilot, _) => self.set(
                FS_OPTIONS,
                (self.get(FS_OPTIONS) as i64 | GOES_ON_BITS) as f64,
                GOES_ON,
            ),
            (Autopilot::Px4, _) => self.set(
                COM_RCL_EXCEPT,
                (self.get(COM_RCL_EXCEPT) as i64 | 1) as f64,
                GOES_ON,
            ),
            _ => self.mission.goes_on_without_link = true,
        }
    }
}
