//! A zone's floor and top, from its properties.
//!
//! One grammar serves ED-269, ED-318, OpenAIP, the FAA's files and those that people make: a property whose name
//! says floor or top, with a unit and a datum in its name, its value, or other properties. Nothing is guessed.

use serde_json::Value;

use super::values::{letters, text_of};
use super::wording::{Reference, Wording, split_number};
use crate::layers::level::{Datum, Extent, FLIGHT_LEVEL_M, FOOT_M, Level};

const FLOOR_NAMES: [&str; 14] = [
    "floor",
    "lower",
    "lowerlimit",
    "lowerceiling",
    "loweralt",
    "lowalt",
    "bottom",
    "base",
    "minalt",
    "minaltitude",
    "altmin",
    "minheight",
    "loweraltitude",
    "distvertlower",
];
const TOP_NAMES: [&str; 13] = [
    "top",
    "upper",
    "upperlimit",
    "upperceiling",
    "upperalt",
    "highalt",
    "ceiling",
    "maxalt",
    "maxaltitude",
    "altmax",
    "maxheight",
    "upperaltitude",
    "distvertupper",
];
/// Endings of a property that holds another's unit or datum, as in `upper_uom`.
const QUALIFIERS: [&str; 10] = [
    "unit",
    "units",
    "uom",
    "ref",
    "reference",
    "verticalreference",
    "referencedatum",
    "datum",
    "code",
    "type",
];
/// Properties that hold the unit or datum of both floor and top.
const SHARED_QUALIFIERS: [&str; 9] = [
    "uom",
    "uomdimensions",
    "verticalreference",
    "verticaldatum",
    "verticalunit",
    "altitudereference",
    "altitudeunit",
    "heightreference",
    "heightunit",
];
/// The same, unless they are about something else, which their value then shows.
const LOOSE_QUALIFIERS: [&str; 4] = ["unit", "units", "reference", "datum"];
/// Parts of a name that hint at a height.
const HINTS: [&str; 8] = [
    "alt", "height", "ceil", "floor", "lower", "upper", "agl", "msl",
];
/// A shapefile cuts names to this length.
const SHAPEFILE_NAME_LETTERS: usize = 10;
/// The FAA's value for a top that has no number.
const FAA_NO_NUMBER: f64 = -9998.0;
/// Files write "unlimited" as 99,999 m or ft, or FL999. All are over this.
const UNLIMITED_M: f64 = 30_000.0;

/// What a file says of a zone's heights.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Heights {
    Known(KnownHeights),
    /// An FAA facility map: flight is allowed up to this height above the ground.
    AllowedBelow {
        height_m: f64,
    },
    /// A floor or a top is given, but not plainly. The text names the property and says why.
    Unclear(String),
    /// No floor or top is given, but this property may be one.
    Unrecognised(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct KnownHeights {
    pub extent: Extent,
    /// Whether the floor, and the top, are still to be moved from the ellipsoid to sea level.
    pub is_on_ellipsoid: [bool; 2],
    /// A property that gave no datum, and was taken as above sea level.
    pub assumed: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Floor,
    Top,
}

/// One floor or top, as it was given.
#[derive(Clone, Copy)]
pub(super) struct Given {
    level: Level,
    is_on_ellipsoid: bool,
}

struct Property<'a> {
    key: &'a str,
    plain_key: String,
    value: &'a Value,
    text: String,
}

impl Heights {
    pub fn of<'a>(properties: impl IntoIterator<Item = (&'a String, &'a Value)>) -> Self {
        let filled = properties.into_iter().filter_map(|(key, value)| {
            Some(Property {
                key,
                plain_key: letters(key),
                value,
                text: text_of(value)?,
            })
        });
        let properties: Vec<_> = filled.collect();
        if let Some(height_m) = facility_ceiling_m(&properties) {
            return Self::AllowedBelow { height_m };
        }
        let bounds = [Bound::Floor, Bound::Top].map(|bound| find(&properties, bound));
        match bounds {
            [Err(problem), _] | [_, Err(problem)] => Self::Unclear(problem),
            [Ok(None), Ok(None)] => match properties
                .iter()
                .find(|property| property.hints_at_height())
            {
                Some(other) => Self::Unrecognised(format!(
                    "{} is not a floor or top that is known",
                    other.quoted()
                )),
                None => Self::between(None, None),
            },
            [Ok(floor), Ok(top)] => {
                let is_assumed = |(property, given): &&(&Property, Given)| {
                    given.level.datum == Datum::Unstated
                        && !["floorm", "topm"].contains(&&*property.plain_key)
                };
                let assumed = floor
                    .iter()
                    .chain(&top)
                    .find(is_assumed)
                    .map(|(property, _)| property.key.to_owned());
                let [floor, top] = [floor, top].map(|found| found.map(|(_, given)| given));
                Self::Known(KnownHeights {
                    assumed,
                    ..KnownHeights::between(floor, top)
                })
            }
        }
    }

    pub(super) fn between(floor: Option<Given>, top: Option<Given>) -> Self {
        Self::Known(KnownHeights::between(floor, top))
    }
}

impl KnownHeights {
    fn between(floor: Option<Given>, top: Option<Given>) -> Self {
        Self {
            extent: Extent {
                floor: floor.map_or(Level::NO_FLOOR, |floor| floor.level),
                top: top.map_or(Level::NO_TOP, |top| top.level),
            },
            is_on_ellipsoid: [floor, top]
                .map(|given| given.is_some_and(|given| given.is_on_ellipsoid)),
            assumed: None,
        }
    }
}

impl Property<'_> {
    fn quoted(&self) -> String {
        format!("'{}' ({:.40})", self.key, self.text)
    }

    fn hints_at_height(&self) -> bool {
        let has_hint =
            |hint: &&str| self.plain_key.starts_with(hint) || self.plain_key.ends_with(hint);
        HINTS.iter().any(has_hint)
            && self
                .text
                .contains(|letter: char| ('1'..='9').contains(&letter))
    }

    /// Whether `part`, the end of its name, is one of these, or what a shapefile has left of one.
    fn is_among(&self, part: &str, known: &[&str]) -> bool {
        let is_cut = self.key.len() == SHAPEFILE_NAME_LETTERS && !part.is_empty();
        known
            .iter()
            .any(|known| *known == part || is_cut && known.starts_with(part))
    }
}

/// `CEILING` elsewhere means a top, the very opposite, so the FAA's own spelling or its own fields must be there.
fn facility_ceiling_m(properties: &[Property]) -> Option<f64> {
    let named = |name: &str| {
        properties
            .iter()
            .find(|property| property.plain_key == name)
    };
    let ceiling = named("ceiling")?;
    let unit = named("unit").filter(|unit| unit.text.eq_ignore_ascii_case("feet"))?;
    let is_faa = ceiling.key == "CEILING" && unit.key == "UNIT" || named("apt1faaid").is_some();
    let has_floor = FLOOR_NAMES.iter().any(|name| named(name).is_some());
    let feet: f64 = ceiling.text.parse().ok()?;
    // The maps never allow more than the 400 ft of Part 107.
    (is_faa && !has_floor && (0.0..=400.0).contains(&feet)).then_some(feet * FOOT_M)
}

fn find<'p, 'a>(
    properties: &'p [Property<'a>],
    bound: Bound,
) -> Result<Option<(&'p Property<'a>, Given)>, String> {
    let names: &[&str] = if bound == Bound::Floor {
        &FLOOR_NAMES
    } else {
        &TOP_NAMES
    };
    let endings = |property: &'p Property| {
        names
            .iter()
            .filter_map(|name| property.plain_key.strip_prefix(name))
    };
    let qualifies = |property: &&'p Property<'a>| {
        let is_plain = |words: Wording| words.reference != Some(Reference::Ellipsoid);
        endings(property).any(|ending| property.is_among(ending, &QUALIFIERS))
            || property.is_among(&property.plain_key, &SHARED_QUALIFIERS)
            || LOOSE_QUALIFIERS.contains(&&*property.plain_key)
                && Wording::default().and(&property.text).is_some_and(is_plain)
    };
    let qualifiers: Vec<_> = properties.iter().filter(qualifies).collect();
    let mut found: Option<(&Property, Given)> = None;
    for property in properties.iter().filter(|property| !qualifies(property)) {
        let of_ending = |ending: &str| {
            Wording::default().and(if ["val", "value"].contains(&ending) {
                ""
            } else {
                ending
            })
        };
        let Some(by_key) = endings(property).find_map(of_ending) else {
            continue;
        };
        let given = read(property, by_key, &qualifiers, bound);
        let given = given.map_err(|problem| format!("{} {problem}", property.quoted()))?;
        if given.level.datum == Datum::Unstated
            && let Some(other) = properties
                .iter()
                .find(|other| letters(&other.text) == "agl")
        {
            return Err(format!(
                "{} may be above the ground, given {}",
                property.quoted(),
                other.quoted()
            ));
        }
        if let Some((other, other_given)) = found.replace((property, given))
            && !agree(given.level, other_given.level)
        {
            return Err(format!(
                "{} and {} give different altitudes",
                other.quoted(),
                property.quoted()
            ));
        }
    }
    Ok(found)
}

/// The same level may be given twice, in metres and in feet, each rounded.
fn agree(one: Level, other: Level) -> bool {
    let is_near = one.height_m == other.height_m || (one.height_m - other.height_m).abs() <= 1.0;
    is_near && one.follows_ground() == other.follows_ground()
}

fn read(
    property: &Property,
    by_key: Wording,
    qualifiers: &[&Property],
    bound: Bound,
) -> Result<Given, &'static str> {
    const NOT_KNOWN: &str = "has a unit or a datum that is unknown, or two that differ";
    let (number, words) = match property.value {
        Value::Number(number) => (number.as_f64(), String::new()),
        Value::Object(_) => open_aip(property.value).ok_or(NOT_KNOWN)?,
        _ => split_number(&property.text).ok_or("is not an altitude")?,
    };
    let mut wording = by_key.and(&words).ok_or(NOT_KNOWN)?;
    if number.is_some() {
        for qualifier in qualifiers {
            wording = wording.and(&qualifier.text).ok_or(NOT_KNOWN)?;
        }
    }
    let given = interpret(number, wording, bound)?;
    // Charts give feet from the ground as often as from the sea. A name such as `top_ft` is this program's own.
    if given.level.datum == Datum::Unstated
        && wording.unit_m == Some(FOOT_M)
        && by_key.unit_m.is_none()
    {
        return Err("may be above the ground or the sea");
    }
    Ok(given)
}

/// OpenAIP's limits are objects. Its API numbers the units and datums, and its converter spells them out.
fn open_aip(limit: &Value) -> Option<(Option<f64>, String)> {
    let word = |key: &str, codes: [(u64, &str); 3]| match &limit[key] {
        Value::String(word) => Some(word.clone()),
        code => codes
            .iter()
            .find(|known| code.as_u64() == Some(known.0))
            .map(|known| known.1.to_owned()),
    };
    let unit = word("unit", [(0, "m"), (1, "ft"), (6, "fl")])?;
    let datum = word("referenceDatum", [(0, "gnd"), (1, "msl"), (2, "std")])?;
    Some((Some(limit["value"].as_f64()?), unit + &datum))
}

pub(super) fn interpret(
    number: Option<f64>,
    wording: Wording,
    bound: Bound,
) -> Result<Given, &'static str> {
    let is_from_ground = wording.reference == Some(Reference::Ground);
    let is_absent = match (bound, number) {
        (Bound::Floor, None) => is_from_ground,
        // Airspace files write a floor on the ground as 0, and closing what is below sea level too is safe.
        (Bound::Floor, Some(number)) => number == 0.0,
        (Bound::Top, number) => wording.is_unlimited || number == Some(FAA_NO_NUMBER),
    };
    let absent = Given {
        level: if bound == Bound::Floor {
            Level::NO_FLOOR
        } else {
            Level::NO_TOP
        },
        is_on_ellipsoid: false,
    };
    if is_absent {
        return Ok(absent);
    }
    let number = number
        .filter(|_| !wording.is_unlimited)
        .ok_or("is not an altitude")?;
    let unit_m = wording.unit_m.ok_or("may be metres or feet")?;
    let datum = match wording.reference {
        Some(Reference::Ground | Reference::Ellipsoid) if unit_m == FLIGHT_LEVEL_M => {
            return Err("is a flight level with another datum");
        }
        _ if unit_m == FLIGHT_LEVEL_M => Datum::Pressure,
        Some(Reference::Pressure) => Datum::Pressure,
        Some(Reference::Ground) => Datum::Ground,
        Some(Reference::Sea | Reference::Ellipsoid) => Datum::Sea,
        None => Datum::Unstated,
    };
    let height_m = number * unit_m;
    match bound {
        Bound::Top if height_m >= UNLIMITED_M => Ok(absent),
        // Files use it for "not given" too, and a zone of no height would close nothing.
        Bound::Top if height_m == 0.0 => Err("is a top at 0"),
        _ => Ok(Given {
            level: Level::new(height_m, datum),
            is_on_ellipsoid: wording.reference == Some(Reference::Ellipsoid),
        }),
    }
}
