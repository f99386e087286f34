//! What a vehicle has on the day: the air that it flies in, and the charge that it carries.

use nalgebra::Vector2;

use super::description::{Conditions, Vehicle};
use super::limit::Limit;
use super::spec::Spec;
use super::temperature::Temperature;
use super::wind::Wind;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::units::{self, JOULES_PER_WATT_HOUR};

/// What drone pilots commonly land with, and what keeps a lithium cell from harm.
const USUAL_RESERVE_FRACTION: f64 = 0.2;

impl Vehicle {
    /// Flies in this wind, which changes its time and energy, its climb over the ground and the room for its turns.
    #[must_use]
    pub fn in_wind(mut self, wind: Wind) -> Self {
        self.conditions.wind = wind;
        self
    }

    /// The wind that it flies in: calm, unless one was given.
    pub fn wind(&self) -> Wind {
        self.conditions.wind
    }

    /// Flies in air of this temperature at home. A mission's altitudes are corrected for it. A bare route has true
    /// heights, and does not depend on it.
    #[must_use]
    pub fn at_temperature(mut self, temperature: Temperature) -> Self {
        self.conditions.temperature = Some(temperature);
        self
    }

    /// The temperature at home, if one was given.
    pub fn temperature(&self) -> Option<Temperature> {
        self.conditions.temperature
    }

    /// Limits a route's energy to what a battery of this many watt-hours holds, less the reserve.
    #[must_use]
    pub fn with_battery_wh(mut self, capacity_wh: f64) -> Self {
        self.conditions.battery_j = Some(capacity_wh * JOULES_PER_WATT_HOUR);
        self
    }

    /// Sets the fraction of the battery that is left at the end, from 0 to under 1. It is 0.2 unless set.
    #[must_use]
    pub fn with_reserve(mut self, fraction: f64) -> Self {
        self.conditions.reserve_fraction = Some(fraction);
        self
    }

    /// The most joules that a route may use, if it has a battery.
    pub fn usable_energy_j(&self) -> Option<f64> {
        Some(self.battery_j()? * (1.0 - self.reserve_fraction()))
    }

    /// The joules that its battery holds, if it has one.
    pub fn battery_j(&self) -> Option<f64> {
        self.conditions.battery_j
    }

    /// The fraction of the battery that must be left at the end.
    pub fn reserve_fraction(&self) -> f64 {
        self.conditions
            .reserve_fraction
            .unwrap_or(USUAL_RESERVE_FRACTION)
    }

    /// Lifts the limit on its energy.
    pub fn without_battery(mut self) -> Self {
        self.conditions.battery_j = None;
        self.conditions.reserve_fraction = None;
        self
    }

    /// Sets `battery` from text such as `90Wh`, or lifts it with `none`.
    pub(super) fn with_battery_text(mut self, text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(self.without_battery());
        }
        let problem = || {
            format!(
                "'{text}' is not an energy such as 90Wh or 1.5kWh. Watt-hours are mAh times volts, over 1000"
            )
        };
        self.conditions.battery_j =
            Some(units::energy_j(text).ok_or_else(|| Error::setting(Setting::Battery, problem()))?);
        Ok(self)
    }

    /// Sets `reserve` from text such as `20%`.
    pub(super) fn with_reserve_text(self, text: &str) -> Result<Self> {
        let text = text.trim();
        // A bare 0.2 or 20 could each be meant either way, and only 0 is the same in both.
        let percent = text
            .strip_suffix('%')
            .or(Some(text).filter(|&text| text == "0"));
        let percent = percent.and_then(|percent| percent.trim().parse::<f64>().ok());
        let problem = || format!("'{text}' is not a share of the battery such as 20%");
        Ok(self.with_reserve(
            percent.ok_or_else(|| Error::setting(Setting::Reserve, problem()))? / 100.0,
        ))
    }

    pub(super) fn validate_conditions(&self) -> Result<()> {
        let Conditions {
            wind,
            temperature,
            battery_j,
            reserve_fraction,
        } = self.conditions;
        temperature.map(Temperature::validate).transpose()?;
        if wind.blows() && !self.flies() {
            let problem = message!(
                "is for an aircraft, and {} does not fly. Drop one of the two",
                Setting::Vehicle.at(&self.name)
            );
            return Err(Error::setting(Setting::Wind, problem));
        }
        if battery_j.is_some_and(|battery_j| !(battery_j > 0.0 && battery_j.is_finite())) {
            return Err(Error::setting(
                Setting::Battery,
                "must hold more than nothing, such as 90Wh",
            ));
        }
        match reserve_fraction {
            Some(_) if battery_j.is_none() => Err(Error::setting(
                Setting::Reserve,
                message!("is a share of a battery. Give {} too", Setting::Battery),
            )),
            Some(fraction) if !(0.0..1.0).contains(&fraction) => Err(Error::setting(
                Setting::Reserve,
                "must be from 0% to under 100%",
            )),
            _ => Ok(()),
        }
    }

    /// What the wind leaves of a grade through the air, over the ground on a course east and north. A tail wind
    /// flattens it. A head wind would steepen it, and is not counted on.
    pub(crate) fn pitch_fraction_in_wind(&self, course: Vector2<f64>) -> f64 {
        let airspeed_m_s = self.spec(Spec::Speed);
        (airspeed_m_s / self.wind().ground_speed_m_s(course, airspeed_m_s)).min(1.0)
    }

    /// The least of [`Self::pitch_fraction_in_wind`] on any course: that straight downwind.
    pub(crate) fn least_pitch_fraction_in_wind(&self) -> f64 {
        1.0 / (1.0 + self.wind().speed_m_s() / self.spec(Spec::Speed))
    }

    /// How many times wider than in still air a turn is over the ground, on a course east and north. At one bank its
    /// radius goes by the square of the ground speed, over the cosine of the drift.
    pub(crate) fn turn_widening_on(&self, course: Vector2<f64>) -> f64 {
        let airspeed_m_s = self.spec(Spec::Speed);
        let ground_speed_m_s = self.wind().ground_speed_m_s(course, airspeed_m_s);
        let tail_m_s = self.wind().velocity_m_s().dot(&course.normalize());
        let widening = ground_speed_m_s.powi(2) / (airspeed_m_s * (ground_speed_m_s - tail_m_s));
        // A course that cannot be held is a fault of its own.
        if widening > 0.0 && widening.is_finite() {
            widening
        } else {
            1.0
        }
    }

    /// The fastest that it goes through the air. A rotorcraft that is told to go slowly still has all of its speed to
    /// set against a wind, while an aeroplane holds its airspeed.
    pub(crate) fn top_airspeed_m_s(&self) -> f64 {
        let is_rotorcraft = self.limit(Limit::TurnRadius).unwrap_or(0.0) == 0.0;
        let top_m_s = self.spec(Spec::MaxAirspeed) * f64::from(is_rotorcraft);
        self.spec(Spec::Speed).max(top_m_s)
    }

    /// How many times longer than in still air a course takes; 1 if the course cannot be held.
    pub(crate) fn slowness_in_wind(&self, course: Vector2<f64>) -> f64 {
        let speed_m_s = self.spec(Spec::Speed);
        let made_good = |airspeed_m_s| self.wind().ground_speed_m_s(course, airspeed_m_s);
        let ground_speed_m_s =
            made_good(speed_m_s).max(made_good(self.top_airspeed_m_s()).min(speed_m_s));
        if ground_speed_m_s > 0.0 {
            speed_m_s / ground_speed_m_s
        } else {
            1.0
        }
    }

    /// The greatest of [`Self::turn_widening_on`] on any course: that straight downwind.
    pub(crate) fn turn_widening_in_wind(&self) -> f64 {
        self.least_pitch_fraction_in_wind().powi(-2)
    }
}
