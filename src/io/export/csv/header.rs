//! What a table's columns mean.

use crate::message::Message;
use crate::units::METRES_PER_FOOT;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Lat,
    Lon,
    X,
    Y,
    AboveSea,
    AboveGround,
}

/// Refuses the name of a column that is used, if a spoilt letter may have made it look like another.
/// One in brackets, as in `lat (°)`, cannot have.
pub(super) fn require_intact(name: &str) -> Result<(), Message> {
    crate::io::text::require_intact(name.split(['(', '[']).next().unwrap_or(name))
}

/// The meaning of a column's name, and for a height the metres in its unit.
pub(super) fn meaning(name: &str) -> Option<(Meaning, f64)> {
    let name: String = name
        .to_lowercase()
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .collect();
    let metric = ["", "m", "metres", "meters", "deg", "degrees"].map(|unit| (unit, 1.0));
    let mut units = metric
        .into_iter()
        .chain(["ft", "feet"].map(|unit| (unit, METRES_PER_FOOT)));
    units.find_map(|(unit, metres)| {
        let meaning = match name.strip_suffix(unit)? {
            "lat" | "latitude" => Meaning::Lat,
            "lon" | "lng" | "long" | "longitude" => Meaning::Lon,
            "x" | "easting" => Meaning::X,
            "y" | "northing" => Meaning::Y,
            "z" | "alt" | "altitude" | "ele" | "elev" | "elevation" | "altitudeabovesea"
            | "amsl" | "altitudeamsl" | "altitudemsl" | "asl" | "altasl" | "altitudeasl"
            | "altmsl" | "altamsl" => Meaning::AboveSea,
            "agl" | "heightaboveground" | "altitudeagl" | "heightagl" | "altagl" => {
                Meaning::AboveGround
            }
            _ => return None,
        };
        Some((meaning, metres))
    })
}
