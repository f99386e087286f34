//! A table of land cover classes and their speeds.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::units::KM_H_M_S;
use crate::vehicle::{CostModel, Objective, Vehicle};

/// Rasters are read as `f32`, which holds whole numbers exactly up to here.
pub(crate) const HIGHEST_CLASS: u32 = (1 << 24) - 1;
/// Any slower is as good as closed, and would swamp the precision of a route's cost.
const SLOWEST_FRACTION: f64 = 0.001;

/// The speed on each class of land cover, as a fraction of a vehicle's own: 1 for open ground and 0 for closed.
#[derive(Debug, Clone, PartialEq)]
pub struct Classes {
    pub(crate) speeds: BTreeMap<u32, f64>,
    /// Those that are given in metres a second, and are fractions only once the vehicle is known.
    pub(crate) speeds_m_s: BTreeMap<u32, f64>,
    /// For messages.
    pub(crate) name: String,
}

impl Classes {
    /// From pairs of a class and its speed.
    pub fn new(speeds: impl IntoIterator<Item = (u32, f64)>) -> Result<Self> {
        let mut classes = Self::empty("the table");
        for (class, speed) in speeds {
            classes
                .add(class, speed)
                .map_err(|problem| Error::setting(Setting::Classes, problem))?;
        }
        Ok(classes)
    }

    /// The speed on a class, if the table has it.
    pub fn speed(&self, class: u32) -> Option<f64> {
        self.speeds.get(&class).copied()
    }

    /// The same table with each speed that is in km/h as a fraction of a vehicle's on level ground, and at most all of it.
    #[must_use]
    pub fn for_vehicle(mut self, vehicle: &Vehicle) -> Self {
        for (class, speed_m_s) in std::mem::take(&mut self.speeds_m_s) {
            self.speeds.insert(
                class,
                (speed_m_s / level_speed_m_s(vehicle)).clamp(SLOWEST_FRACTION, 1.0),
            );
        }
        self
    }

    /// Says if any class is faster than the vehicle can go.
    pub(crate) fn too_fast_for(&self, vehicle: &Vehicle) -> Option<Notice> {
        let own_m_s = level_speed_m_s(vehicle);
        let (class, _) = self
            .speeds_m_s
            .iter()
            .find(|&(_, &speed_m_s)| speed_m_s > own_m_s)?;
        let own_km_h = own_m_s / KM_H_M_S;
        let words = message!(
            "class {class} of {} is faster than the vehicle's {own_km_h:.2} km/h on level ground, and is taken at that. Raise {}",
            self.name,
            Setting::Speed
        );
        Some(Notice::warning(NoticeKind::Interpretation, words))
    }

    pub(crate) fn add_m_s(&mut self, class: u32, speed_m_s: f64) -> Result<(), Message> {
        if speed_m_s == 0.0 {
            return self.add(class, 0.0);
        }
        let is_other = self
            .speeds_m_s
            .insert(class, speed_m_s)
            .is_some_and(|other| other != speed_m_s);
        match is_other || self.speeds.contains_key(&class) {
            true => Err(listed_twice(class)),
            false => Ok(()),
        }
    }

    pub(crate) fn empty(name: &str) -> Self {
        Self {
            speeds: BTreeMap::new(),
            speeds_m_s: BTreeMap::new(),
            name: name.to_owned(),
        }
    }

    pub(crate) fn add(&mut self, class: u32, speed: f64) -> Result<(), Message> {
        if speed != 0.0 && !(SLOWEST_FRACTION..=1.0).contains(&speed) {
            return Err(message!(
                "class {class} has the speed {speed}. Give a share of the vehicle's speed from {SLOWEST_FRACTION} to 1, a speed such as 4km/h, or 0 for closed"
            ));
        }
        let is_other = self
            .speeds
            .insert(class, speed)
            .is_some_and(|other| other != speed);
        match is_other || self.speeds_m_s.contains_key(&class) {
            true => Err(listed_twice(class)),
            false => Ok(()),
        }
    }
}

fn listed_twice(class: u32) -> Message {
    message!("class {class} is listed twice, with different speeds. Remove one")
}

fn level_speed_m_s(vehicle: &Vehicle) -> f64 {
    /// Gravity matters only to a vehicle that lacks the power for its top speed.
    const EARTH_M_S2: f64 = 9.81;
    1.0 / CostModel::new(vehicle, Objective::Time, EARTH_M_S2).cost(1.0, 0.0)
}
