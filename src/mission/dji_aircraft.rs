//! The models that a DJI mission's file can name.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::message::Setting;

/// A model of DJI's. It parses from `m3e`, `m3t`, `m3m`, `m3d`, `m3td`, `m30`, `m30t`, `m300`, `m350` or `mini4pro`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DjiAircraft {
    name: &'static str,
    /// WPML's `droneEnumValue` and `droneSubEnumValue`.
    pub(crate) numbers: [u8; 2],
    /// Its `payloadEnumValue`. Those that take many cameras name the H20.
    pub(crate) payload: Option<u8>,
}

impl DjiAircraft {
    const ALL: [Self; 10] = [
        Self::new("m3e", [77, 0], Some(66)),
        Self::new("m3t", [77, 1], Some(67)),
        Self::new("m3m", [77, 2], Some(68)),
        Self::new("m3d", [91, 0], Some(80)),
        Self::new("m3td", [91, 1], Some(81)),
        Self::new("m30", [67, 0], Some(52)),
        Self::new("m30t", [67, 1], Some(53)),
        Self::new("m300", [60, 0], Some(42)),
        Self::new("m350", [89, 0], Some(42)),
        Self::new("mini4pro", [68, 0], None),
    ];

    const fn new(name: &'static str, numbers: [u8; 2], payload: Option<u8>) -> Self {
        Self {
            name,
            numbers,
            payload,
        }
    }

    /// The name that it parses from.
    pub fn name(self) -> &'static str {
        self.name
    }
}

/// The Mavic 3 Enterprise.
impl Default for DjiAircraft {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl FromStr for DjiAircraft {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text
            .to_lowercase()
            .replace(|letter: char| !letter.is_alphanumeric(), "");
        let name = name.trim_start_matches("dji").trim_end_matches("rtk");
        let name = name
            .replace("matrice", "m")
            .replace("mavic", "m")
            .replace("enterprise", "e");
        Self::ALL
            .into_iter()
            .find(|it| it.name == name)
            .ok_or_else(|| {
                let names = Self::ALL.map(Self::name).join(", ");
                Error::setting(
                    Setting::Aircraft,
                    format!("'{text}' is unknown; give one of {names}"),
                )
            })
    }
}
