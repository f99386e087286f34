//! A zone's floor and top, from its properties.

use crate::export::finite;

const FLOOR_NAMES: [&str; 9] = [
    "floor",
    "lower",
    "lowerlimit",
    "loweralt",
    "bottom",
    "base",
    "minalt",
    "minaltitude",
    "altmin",
];
const TOP_NAMES: [&str; 8] = [
    "top",
    "upper",
    "upperlimit",
    "upperalt",
    "ceiling",
    "maxalt",
    "maxaltitude",
    "altmax",
];
/// Endings of a property that holds another's unit or datum, as in `upper_uom`.
const QUALIFIERS: [&str; 8] = [
    "unit",
    "units",
    "uom",
    "ref",
    "reference",
    "verticalreference",
    "datum",
    "code",
];
const FOOT_M: f64 = 0.3048;
const UNITS: [(&str, f64); 5] = [
    ("meters", 1.0),
    ("metres", 1.0),
    ("feet", FOOT_M),
    ("ft", FOOT_M),
    ("m", 1.0),
];
const SEA: [&str; 3] = ["amsl", "msl", "asl"];
const GROUND: [&str; 5] = ["agl", "sfc", "gnd", "surface", "ground"];

/// Metres above sea level, where they are given.
#[derive(Clone, Copy, Default)]
pub(super) struct Heights {
    pub floor_m: Option<f64>,
    pub top_m: Option<f64>,
}

impl Heights {
    pub fn of<'a>(properties: impl Iterator<Item = (&'a str, String)>) -> Result<Self, String> {
        let properties: Vec<_> = properties
            .filter(|(_, value)| !value.trim().is_empty())
            .collect();
        Ok(Self {
            floor_m: bound(&properties, &FLOOR_NAMES)?,
            top_m: bound(&properties, &TOP_NAMES)?,
        })
    }
}

fn bound(properties: &[(&str, String)], names: &[&str]) -> Result<Option<f64>, String> {
    let is_floor = names == FLOOR_NAMES;
    let endings = properties.iter().flat_map(|(key, value)| {
        let plain = letters(key);
        names
            .iter()
            .filter_map(move |name| Some((key, plain.strip_prefix(name)?.to_owned(), value.trim())))
    });
    let qualifiers = endings
        .clone()
        .filter(|(_, ending, _)| QUALIFIERS.contains(&&**ending));
    let qualifiers: String = qualifiers.map(|(.., value)| letters(value)).collect();
    let mut found = None;
    for (key, ending, value) in endings {
        let Some(by_key) = Wording::default().and(if matches!(&*ending, "val" | "value") {
            ""
        } else {
            &ending
        }) else {
            continue;
        };
        let altitude_m = altitude_m(value, by_key, &qualifiers, is_floor).map_err(|problem| {
            let name = if is_floor { "floor_m" } else { "top_m" };
            format!("'{key}' is '{value:.40}', which {problem}. Replace it with {name}, in metres above sea level")
        })?;
        if let Some((other, other_m)) = found.replace((key, altitude_m))
            && (other_m - altitude_m).abs() > 1.0
        {
            return Err(format!(
                "'{other}' and '{key}' give different altitudes. Remove one"
            ));
        }
    }
    Ok(found.map(|(_, altitude_m)| altitude_m))
}

fn altitude_m(
    value: &str,
    by_key: Wording,
    qualifiers: &str,
    is_floor: bool,
) -> Result<f64, &'static str> {
    let (number, words) = value.split_at(
        value
            .trim_end_matches(|it: char| it.is_alphabetic() || it == ' ')
            .len(),
    );
    match (number, &*letters(words), is_floor) {
        ("", words, true) if GROUND.contains(&words) => return Ok(f64::NEG_INFINITY),
        ("", "unl" | "unltd" | "unlimited", false) => return Ok(f64::INFINITY),
        _ => {}
    }
    let number = finite(number).ok_or("is not an altitude")?;
    let wording = by_key
        .and(&letters(words))
        .and_then(|wording| wording.and(qualifiers));
    match wording.ok_or("has a unit or a datum that is unknown, or two that differ")? {
        // Airspace files write a floor on the ground as 0, and closing what is below sea level too is safe.
        _ if is_floor && number == 0.0 => Ok(f64::NEG_INFINITY),
        Wording {
            is_above_ground: true,
            ..
        } => Err("is a height above the ground, and a zone's ends are level"),
        Wording { unit_m: None, .. } => Err("may be metres or feet"),
        Wording {
            unit_m: Some(FOOT_M),
            is_above_sea: false,
            ..
        } if by_key.unit_m.is_none() => Err("may be above the ground or the sea"),
        Wording {
            unit_m: Some(unit_m),
            ..
        } => Ok(number * unit_m),
    }
}

/// What the words round a number say of it.
#[derive(Clone, Copy, Default)]
struct Wording {
    unit_m: Option<f64>,
    is_above_sea: bool,
    is_above_ground: bool,
}

impl Wording {
    /// Adds words that are run together, as `ftmsl`. `None` if one is unknown or gives another unit.
    fn and(mut self, mut words: &str) -> Option<Self> {
        while !words.is_empty() {
            let after = |known: &[&str]| known.iter().find_map(|word| words.strip_prefix(word));
            if let Some(rest) = after(&SEA) {
                (words, self.is_above_sea) = (rest, true);
            } else if let Some(rest) = after(&GROUND) {
                (words, self.is_above_ground) = (rest, true);
            } else {
                let (rest, unit_m) = UNITS
                    .iter()
                    .find_map(|&(name, unit_m)| Some((words.strip_prefix(name)?, unit_m)))?;
                if self
                    .unit_m
                    .replace(unit_m)
                    .is_some_and(|before_m| before_m != unit_m)
                {
                    return None;
                }
                words = rest;
            }
        }
        Some(self)
    }
}

fn letters(text: &str) -> String {
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
