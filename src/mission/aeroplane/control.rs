//! One tick of an aeroplane's flight: its bank, its climb, and what limits them.

use super::{
    Aeroplane, BANK_LAG_S, Demand, GUIDANCE_DAMPING, HEIGHT_LAG_S, Handling, NIMBLE_RATE_M_S,
    NIMBLE_TURN_M_S2, PX4_RATES_M_S, look_ahead_m, turn_rad,
};
use crate::mission::airframe::{UpDown, pitch_grades, rates_m_s};
use crate::mission::autopilot::Autopilot;
use crate::mission::flight::Phase;
use crate::mission::flight_plan::Action;
use crate::vehicle::{Limit, Spec};
use nalgebra::{Point3, Rotation2};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

const TICK_S: f64 = 0.1;
/// A fix is recorded this often, or sooner in a turn.
const TICKS_PER_FIX: u32 = 5;
const TURN_PER_FIX_RAD: f64 = 0.07;
/// PX4 feeds the slope forward, so its altitude lags less.
const PX4_HEIGHT_LAG_S: f64 = 1.0;

impl Aeroplane<'_> {
    pub(super) fn tick(&mut self, index: usize, demand: &Demand) {
        self.steer(demand);
        let velocity_m_s = self.velocity_m_s();
        let lag_s = if self.autopilot == Autopilot::Px4 {
            PX4_HEIGHT_LAG_S
        } else {
            HEIGHT_LAG_S
        };
        let is_landing = self.flight_plan.setpoints[index].action == Action::Glide;
        let rates = self.most_rates_m_s(velocity_m_s.norm(), is_landing);
        let climb_m_s = ((demand.altitude_m - self.point.z) / lag_s).clamp(-rates.down, rates.up);
        let at = self
            .terrain
            .frame()
            .moved(self.point.xy().into(), velocity_m_s * TICK_S);
        self.point = Point3::new(at.column, at.row, self.point.z + climb_m_s * TICK_S);
        self.flight.time_s += TICK_S;
        self.ticks += 1;
        if self.ticks >= TICKS_PER_FIX
            || turn_rad(self.recorded_heading, self.heading).abs() >= TURN_PER_FIX_RAD
        {
            self.record(
                index,
                demand.fraction,
                demand.leading_m,
                if is_landing {
                    Phase::NearGround
                } else {
                    Phase::Cruise
                },
            );
        }
    }

    /// Aims at the point of the line that is one look-ahead away, and closes on the line at no more than 45 degrees.
    fn steer(&mut self, demand: &Demand) {
        let velocity_m_s = self.velocity_m_s();
        let look_ahead_m = look_ahead_m(velocity_m_s.norm()).max(1.0);
        let closing_rad = (demand.left_m / look_ahead_m)
            .clamp(-FRAC_1_SQRT_2, FRAC_1_SQRT_2)
            .asin();
        let error_rad =
            (turn_rad(velocity_m_s, demand.direction) - closing_rad).clamp(-FRAC_PI_2, FRAC_PI_2);
        let gain_per_m = 4.0 * GUIDANCE_DAMPING * GUIDANCE_DAMPING / look_ahead_m;
        let wanted_m_s2 =
            velocity_m_s.norm_squared() * (gain_per_m * error_rad.sin() + demand.curvature_per_m);
        let most_m_s2 = self.most_turning_m_s2();
        self.turning_m_s2 +=
            (wanted_m_s2.clamp(-most_m_s2, most_m_s2) - self.turning_m_s2) * TICK_S / BANK_LAG_S;
        self.heading =
            Rotation2::new(self.turning_m_s2 / self.airspeed_m_s * TICK_S) * self.heading;
    }

    fn most_turning_m_s2(&self) -> f64 {
        let speed_m_s = self.airspeed_m_s.min(self.vehicle.spec(Spec::Speed));
        match self
            .vehicle
            .limit(Limit::TurnRadius)
            .filter(|&radius_m| radius_m > 0.0)
        {
            Some(radius_m) if self.handling != Handling::Nimble => {
                (speed_m_s * speed_m_s / radius_m).min(NIMBLE_TURN_M_S2)
            }
            _ => NIMBLE_TURN_M_S2,
        }
    }

    fn most_rates_m_s(&self, ground_speed_m_s: f64, is_landing: bool) -> UpDown {
        let by_pitch = pitch_grades(self.vehicle).times(self.airspeed_m_s.min(ground_speed_m_s));
        let own = rates_m_s(self.vehicle).min(by_pitch);
        match (self.autopilot, self.handling) {
            (Autopilot::Px4, _) if !is_landing => own.min(PX4_RATES_M_S),
            (_, Handling::Nimble) => UpDown {
                up: own.up.max(NIMBLE_RATE_M_S),
                down: own.down.max(NIMBLE_RATE_M_S),
            },
            _ => own,
        }
    }
}
