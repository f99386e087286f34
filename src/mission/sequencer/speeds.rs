//! The speeds and rates that are flown: those that a mission commands, within the autopilot's caps and the vehicle's own.

use super::Sequencer;
use crate::mission::Airframe;
use crate::mission::airframe::{UpDown, rates_m_s};
use crate::mission::autopilot::Autopilot;
use crate::mission::model::Item;
use crate::mission::parameters::{
    AIRSPEED_MAX, AIRSPEED_MIN, FW_AIRSPD_MAX, FW_AIRSPD_MIN, MPC_XY_CRUISE, MPC_XY_VEL_MAX,
    MPC_Z_V_AUTO_DN, MPC_Z_V_AUTO_UP, Parameter, WPNAV_SPEED, WPNAV_SPEED_DN, WPNAV_SPEED_UP,
};
use crate::vehicle::Spec;

/// `DO_CHANGE_SPEED`'s kinds.
pub(in crate::mission) const AIRSPEED: f64 = 0.0;
pub(in crate::mission) const GROUND_SPEED: f64 = 1.0;
pub(in crate::mission) const CLIMB_SPEED: f64 = 2.0;
pub(in crate::mission) const DESCENT_SPEED: f64 = 3.0;
/// Its value for going back to the usual speed.
const USUAL: f64 = -2.0;
/// A parameter of 0 would never end a leg.
const SLOWEST_M_S: f64 = 0.1;

impl Sequencer<'_> {
    /// A rotorcraft that is told no speed flies at those of its parameters.
    pub(super) fn start_at_usual_speeds(&mut self) {
        let usual = match (self.flight_plan.airframe, self.autopilot) {
            (Airframe::Rotorcraft, Autopilot::ArduPilot) => {
                [WPNAV_SPEED, WPNAV_SPEED_UP, WPNAV_SPEED_DN]
            }
            (Airframe::Rotorcraft, Autopilot::Px4) => {
                [MPC_XY_CRUISE, MPC_Z_V_AUTO_UP, MPC_Z_V_AUTO_DN]
            }
            _ => return,
        };
        let [speed_m_s, up, down] = usual.map(|parameter| self.speed_of(parameter));
        self.speed_m_s = speed_m_s.min(self.vehicle.spec(Spec::Speed));
        self.flight_plan.usual_speed_m_s = self.speed_m_s;
        self.rates_m_s = rates_m_s(self.vehicle).min(UpDown { up, down });
    }

    pub(super) fn change_speed(&mut self, item: &Item) {
        let [kind, speed_m_s, ..] = item.params;
        if speed_m_s == USUAL {
            self.speed_m_s = self.vehicle.spec(Spec::Speed);
            return self.start_at_usual_speeds();
        }
        if speed_m_s.is_nan() || speed_m_s <= 0.0 {
            return;
        }
        let own = rates_m_s(self.vehicle);
        match (self.flight_plan.airframe, self.autopilot) {
            // PX4 takes a rate of climb or descent for the cruising speed.
            (Airframe::Rotorcraft, Autopilot::Px4) => {
                self.speed_m_s = speed_m_s.min(self.speed_of(MPC_XY_VEL_MAX))
            }
            (Airframe::Aeroplane, Autopilot::Px4) => {
                let [least_m_s, most_m_s] = self.airspeeds_m_s([FW_AIRSPD_MIN, FW_AIRSPD_MAX]);
                self.speed_m_s = speed_m_s.min(most_m_s).max(least_m_s);
            }
            (Airframe::Rotorcraft, _) if kind == CLIMB_SPEED => {
                self.rates_m_s.up = speed_m_s.min(own.up)
            }
            (Airframe::Rotorcraft, _) if kind == DESCENT_SPEED => {
                self.rates_m_s.down = speed_m_s.min(own.down)
            }
            (Airframe::Aeroplane, _) => {
                let [least_m_s, most_m_s] = self.airspeeds_m_s([AIRSPEED_MIN, AIRSPEED_MAX]);
                if (least_m_s..=most_m_s).contains(&speed_m_s) && kind < CLIMB_SPEED {
                    self.speed_m_s = speed_m_s;
                } else if kind < CLIMB_SPEED {
                    self.speed_m_s = self.speed_m_s.min(most_m_s).max(least_m_s);
                    self.note(format!(
                        "ArduPlane ignores the airspeed of {speed_m_s} m/s, which is not between AIRSPEED_MIN and AIRSPEED_MAX"
                    ));
                }
            }
            _ => self.speed_m_s = speed_m_s,
        }
    }

    /// An aeroplane's least and greatest airspeeds. Unless they were given, they are taken to allow its own speed.
    fn airspeeds_m_s(&self, [least, most]: [Parameter; 2]) -> [f64; 2] {
        let own_m_s = self.vehicle.spec(Spec::Speed);
        let given = |parameter| {
            self.flight_plan
                .parameters
                .given(parameter)
                .map(|it| it.max(SLOWEST_M_S))
        };
        [
            given(least).unwrap_or(self.speed_of(least).min(own_m_s)),
            given(most).unwrap_or(self.speed_of(most).max(own_m_s)),
        ]
    }

    fn speed_of(&self, parameter: Parameter) -> f64 {
        self.flight_plan.get(parameter).max(SLOWEST_M_S)
    }
}
