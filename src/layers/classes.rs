//! A table of land cover classes and their speeds.

use std::collections::BTreeMap;

use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};

/// Rasters are read as `f32`, which holds whole numbers exactly up to here.
pub(crate) const HIGHEST_CLASS: u32 = (1 << 24) - 1;
/// Any slower is as good as closed, and would swamp the precision of a route's cost.
const SLOWEST_FRACTION: f64 = 0.001;

/// The speed on each class of land cover, as a fraction of a vehicle's own: 1 for open ground and 0 for closed.
#[derive(Debug, Clone, PartialEq)]
pub struct Classes {
    pub(crate) speeds: BTreeMap<u32, f64>,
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

    pub(crate) fn empty(name: &str) -> Self {
        Self {
            speeds: BTreeMap::new(),
            name: name.to_owned(),
        }
    }

    pub(crate) fn add(&mut self, class: u32, speed: f64) -> Result<(), Message> {
        if speed != 0.0 && !(SLOWEST_FRACTION..=1.0).contains(&speed) {
            return Err(message!(
                "class {class} has the speed {speed}. Give a share of the vehicle's speed from {SLOWEST_FRACTION} to 1, or 0 for closed"
            ));
        }
        match self.speeds.insert(class, speed) {
            Some(other) if other != speed => Err(message!(
                "class {class} is listed twice, with different speeds. Remove one"
            )),
            _ => Ok(()),
        }
    }
}
