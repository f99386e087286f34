//! Sets a vehicle's values from text, by the keys of a vehicle file.

use super::description::Vehicle;
use super::limit::Limit;
use super::spec::Spec;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::names::{normal_name, suggest};

impl Vehicle {
    /// Sets a limit, a figure of the model, `minimize` or `name`, by its key in a vehicle file and from text.
    /// The value `none` lifts a limit.
    pub fn with_setting(mut self, key: &str, value: &str) -> Result<Self> {
        let key = normal_name(key);
        if let Some(&limit) = Limit::ALL.iter().find(|limit| limit.name() == key) {
            if value.trim().eq_ignore_ascii_case("none") {
                return Ok(self.without(limit));
            }
            return Ok(self.with(limit, limit.parse(value)?));
        }
        if let Some(&spec) = Spec::ALL.iter().find(|spec| spec.name() == key) {
            return Ok(self.with_spec(spec, spec.parse(value)?));
        }
        match key.as_str() {
            "minimize" | "minimise" => Ok(self.minimizing(value.parse()?)),
            "safe-pivots" => match value.trim().to_lowercase().as_str() {
                "yes" | "true" => Ok(self.with_safe_pivots(true)),
                "no" | "false" | "none" => Ok(self.with_safe_pivots(false)),
                _ => Err(Error::setting(
                    Setting::SafePivots,
                    format!("'{value}' is neither yes nor no"),
                )),
            },
            "battery" => self.with_battery_text(value),
            "reserve" => self.with_reserve_text(value),
            "name" => {
                self.name = value.to_owned();
                Ok(self)
            }
            _ => Err(unknown_setting(&key)),
        }
    }
}

fn unknown_setting(key: &str) -> Error {
    let mut known = vec![
        "version",
        "name",
        "base",
        "minimize",
        "battery",
        "reserve",
        "safe-pivots",
    ];
    known.extend(Limit::ALL.iter().map(|limit| limit.name()));
    known.extend(Spec::ALL.iter().map(|spec| spec.name()));
    let help = suggest(key, &known);
    Error::setting(
        Setting::Vehicle,
        format!("{key} is not a setting of a vehicle. {help}"),
    )
}
