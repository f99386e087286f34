//! Lengths, speeds and energies as people type and read them: a number, and perhaps a unit.

pub(crate) const METRES_PER_FOOT: f64 = 0.3048;
pub(crate) const JOULES_PER_WATT_HOUR: f64 = 3600.0;
pub(crate) const KM_H_M_S: f64 = 1.0 / 3.6;
const METRES_PER_NAUTICAL_MILE: f64 = 1852.0;
const METRES_PER_MILE: f64 = 1609.344;
const SECONDS_PER_HOUR: f64 = 3600.0;

/// The spellings of a unit, and its size in the unit that is used inside.
type Unit = (&'static [&'static str], f64);

// Miles are left out of lengths: `mi`, `nm` and `m` are too easily mistyped for one another.
const LENGTHS: &[Unit] = &[
    (&["", "m", "metres", "meters"], 1.0),
    (&["km"], 1000.0),
    (&["ft", "feet"], METRES_PER_FOOT),
];

const PIXELS: &[Unit] = &[
    (&["", "m", "m/px"], 1.0),
    (&["cm", "cm/px"], 0.01),
    (&["mm", "mm/px"], 0.001),
    (&["in", "in/px"], METRES_PER_FOOT / 12.0),
];

const DURATIONS: &[Unit] = &[(&["", "s", "sec"], 1.0), (&["min"], 60.0)];

const SPEEDS: &[Unit] = &[
    (&["", "m/s", "mps"], 1.0),
    (&["km/h", "kmh", "kph"], 1000.0 / SECONDS_PER_HOUR),
    (
        &["kt", "kts", "kn", "knots"],
        METRES_PER_NAUTICAL_MILE / SECONDS_PER_HOUR,
    ),
    (&["mph"], METRES_PER_MILE / SECONDS_PER_HOUR),
    (&["ft/min", "fpm"], METRES_PER_FOOT / 60.0),
];

// A bare number is refused: it is as likely to be in mAh as in Wh.
const ENERGIES: &[Unit] = &[
    (&["wh"], JOULES_PER_WATT_HOUR),
    (&["kwh"], 1000.0 * JOULES_PER_WATT_HOUR),
    (&["j"], 1.0),
    (&["kj"], 1e3),
];

/// Metres, from `150`, `150 m`, `1.2km` or `500ft`.
pub(crate) fn length_m(text: &str) -> Option<f64> {
    quantity(text, LENGTHS)
}

/// The metres of ground in a pixel, from `0.03`, `3cm`, `30 mm/px` or `1in`.
pub(crate) fn pixel_m(text: &str) -> Option<f64> {
    quantity(text, PIXELS)
}

/// Seconds, from `5`, `5 s` or `2min`.
pub(crate) fn duration_s(text: &str) -> Option<f64> {
    quantity(text, DURATIONS)
}

/// Metres a second, from `20`, `72km/h`, `110kt`, `45mph` or `500fpm`.
pub(crate) fn speed_m_s(text: &str) -> Option<f64> {
    quantity(text, SPEEDS)
}

/// Joules, from `90Wh`, `1.5kWh` or `300kJ`.
pub(crate) fn energy_j(text: &str) -> Option<f64> {
    quantity(text, ENERGIES)
}

/// Bytes, from `500M`, `2G` or `2GiB`, or else the fix.
pub(crate) fn size_bytes(text: &str) -> Result<usize, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].trim_end_matches('B');
    let (prefix, base) = unit
        .strip_suffix('I')
        .map_or((unit, 1000.0_f64), |prefix| (prefix, 1024.0));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&known| known == prefix);
    let bytes = power
        .zip(number.trim().parse::<f64>().ok())
        .map(|(power, count)| count * base.powi(power as i32));
    // A smaller size has most likely lost its unit.
    bytes
        .filter(|&bytes| bytes >= 1e6)
        .map(|bytes| bytes as usize)
        .ok_or("give a size of 1M or more, such as 500M or 2G")
}

fn quantity(text: &str, units: &[Unit]) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '/');
    let spelling = &text[number.len()..];
    let (_, size) = units.iter().find(|(names, _)| names.contains(&spelling))?;
    let value = number.trim().parse::<f64>().ok()? * size;
    value.is_finite().then_some(value)
}

/// A time in words, such as `4 min 05 s`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        whole @ ..60 => format!("{whole} s"),
        whole @ ..3600 => format!("{} min {:02} s", whole / 60, whole % 60),
        whole => format!("{} h {:02} min", whole / 3600, whole % 3600 / 60),
    }
}

/// An energy in words, such as `61.5 Wh`.
pub fn energy(joules: f64) -> String {
    let watt_hours = joules / JOULES_PER_WATT_HOUR;
    if watt_hours < 1e3 {
        format!("{watt_hours:.1} Wh")
    } else {
        format!("{:.1} kWh", watt_hours / 1e3)
    }
}

/// A station as surveyors write it, given in units of `unit_m`: `1+250` in metres, and `12+50` in feet.
pub(crate) fn station_name(station: f64, unit_m: f64, decimals: usize) -> String {
    let digits = if unit_m == 1.0 { 3 } else { 2 };
    let width = digits + 1 + decimals + usize::from(decimals > 0);
    let mut name = format!("{station:0width$.decimals$}");
    name.insert(name.len() + 1 - width, '+');
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_convert_and_those_of_another_kind_are_refused() {
        assert_eq!(length_m(" 500 FT"), Some(152.4));
        assert_eq!(length_m("1e3"), Some(1000.0));
        assert_eq!(speed_m_s("72km/h").map(f64::round), Some(20.0));
        assert!(speed_m_s("110kt").is_some_and(|speed| (speed - 56.5889).abs() < 1e-4));
        assert_eq!(energy_j("90Wh"), Some(324_000.0));
        for wrong in [
            length_m("5kt"),
            length_m("nan"),
            speed_m_s("5ft"),
            energy_j("5000"),
            energy_j("5000mAh"),
        ] {
            assert_eq!(wrong, None);
        }
    }
}
