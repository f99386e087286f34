//! A zone's floor and top, from its properties.
//!
//! One grammar serves ED-269, ED-318, OpenAIP, the FAA's files and those that people make: a property whose name
//! says floor or top, with a unit and a datum in its name, its value, or other properties. Nothing is guessed.

use serde_json::Value;

use super::values::{letters, text_of};
use super::wording::{Reference, Wording, split_number};
use crate::layers::level::{Extent, FLIGHT_LEVEL_M, FOOT_M, LOWEST_AIRSPACE_TOP_M};
use crate::message::{Message, message};

const FLOOR_NAMES: [&str; 15] = [
    "floor",
    "lower",
    "lowerlimit",
    "lowerlimitmin",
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
const TOP_NAMES: [&str; 14] = [
    "top",
    "upper",
    "upperlimit",
    "upperlimitmax",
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
/// OpenAIP's second floor and top, which are meant to differ from the first.
const SECOND_NAMES: [&str; 2] = ["lowerlimitmin", "upperlimitmax"];
/// This program's own names, `floor_m` and `top_m`, which stand for altitudes above sea level.
const OWN_NAMES: [&str; 2] = ["floorm", "topm"];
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
/// Words that hint at a height at the start or the end of a name.
const HINTS_AT_ENDS: [&str; 9] = [
    "alt", "ceil", "floor", "lower", "upper", "agl", "msl", "zmax", "maxz",
];
/// Words that hint at a height anywhere in a name.
const HINTS_WITHIN: [&str; 5] = ["height", "altitude", "ceiling", "maxalt", "maxelev"];
/// A shapefile cuts names to this length.
const SHAPEFILE_NAME_LETTERS: usize = 10;
/// The FAA's value for a top that has no number.
const FAA_NO_NUMBER: f64 = -9998.0;
/// Files write "unlimited" as 99,999 m or ft, or FL999. All are over this.
const UNLIMITED_M: f64 = 30_000.0;

/// Facility maps never allow more than the 400 ft of Part 107.
const HIGHEST_FACILITY_CEILING_M: f64 = 400.0 * FOOT_M;
/// Two heights agree if they differ by no more than rounding does: 120 m is often written as 400 ft.
const ROUNDING_M: f64 = 1.0;
const ROUNDING_FRACTION: f64 = 0.02;

/// What a file says of a zone's heights.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Heights {
    Known(KnownHeights),
    /// An FAA facility map: flight may be authorised up to this height above the ground.
    FacilityMap {
        ceiling_m: f64,
    },
    /// A floor or a top is given, but not plainly. The text names the property and says why.
    Unclear(Message),
    /// No floor or top is given, but something else may be one. The text says what.
    Unrecognised(Message),
}

/// A file may give no floor or top, or several.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct KnownHeights {
    pub(super) floors: Vec<Given>,
    pub(super) tops: Vec<Given>,
    /// Another property that may be a limit of height, with its value.
    pub(super) unread: Option<String>,
    /// The heights between which the shape is drawn. They hold where no floor or no top is given.
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Floor,
    Top,
}

/// One floor or top, as it was given.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Given {
    /// The property or the command that gave it.
    pub key: String,
    /// Infinite for a floor on the ground, or a top that is unlimited.
    pub height_m: f64,
    /// `None` if the file names no datum.
    pub reference: Option<Reference>,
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
        if let Some(ceiling_m) = facility_ceiling_m(&properties) {
            return Self::FacilityMap { ceiling_m };
        }
        match KnownHeights::of(&properties) {
            Ok(KnownHeights {
                floors,
                tops,
                unread: Some(property),
                ..
            }) if floors.is_empty() && tops.is_empty() => {
                Self::Unrecognised(message!("{property} is not a floor or top that is known"))
            }
            Ok(known) => Self::Known(known),
            Err(problem) => Self::Unclear(problem),
        }
    }
}

impl KnownHeights {
    fn of(properties: &[Property]) -> Result<Self, Message> {
        let mut floors = find(properties, Bound::Floor)?;
        let mut tops = find(properties, Bound::Top)?;
        if let ([], [top]) = (&floors[..], &tops[..])
            && let Some(ceiling) = properties.iter().find(|it| it.plain_key == "ceiling")
            && top.reference.is_none()
            && top.height_m <= HIGHEST_FACILITY_CEILING_M
        {
            return Err(message!(
                "{} may be the zone's top, or the greatest height at which flight is allowed",
                ceiling.quoted()
            ));
        }
        let may_mean_ground = tops.iter().any(|top| top.height_m <= LOWEST_AIRSPACE_TOP_M)
            || properties.iter().any(|other| letters(&other.text) == "agl");
        for given in floors.iter_mut().chain(&mut tops) {
            if !may_mean_ground && OWN_NAMES.contains(&&*letters(&given.key)) {
                given.reference.get_or_insert(Reference::Sea);
            }
        }
        // Beside a top, other heights are usually mere facts, such as that of the ground.
        let is_unread = |property: &&Property| {
            let names_limit = ["limit", "max"]
                .iter()
                .any(|word| property.plain_key.contains(word));
            property.hints_at_height()
                && (tops.is_empty() || names_limit)
                && [Bound::Floor, Bound::Top].into_iter().all(|bound| {
                    property.wording_of_name(bound).is_none() && !property.qualifies(bound)
                })
        };
        let unread = properties.iter().find(is_unread).map(Property::quoted);
        Self::new(floors, tops, unread)
    }

    pub(super) fn new(
        floors: Vec<Given>,
        tops: Vec<Given>,
        unread: Option<String>,
    ) -> Result<Self, Message> {
        // Published files have such slips, and a zone of no thickness would close nothing.
        if let ([floor], [top]) = (&floors[..], &tops[..])
            && (floor.height_m, floor.reference) == (top.height_m, top.reference)
        {
            return Err(message!(
                "'{}' and '{}' are the same height",
                floor.key,
                top.key
            ));
        }
        Ok(Self {
            floors,
            tops,
            unread,
            extent: Extent::EVERY_HEIGHT,
        })
    }
}

impl Given {
    fn is_near(&self, height_m: f64) -> bool {
        let rounding_m =
            ROUNDING_M.max(ROUNDING_FRACTION * height_m.abs().min(self.height_m.abs()));
        self.height_m == height_m
            || height_m.is_finite() && (self.height_m - height_m).abs() <= rounding_m
    }

    /// Heights from different datums cannot be compared, so neither contradicts the other.
    fn contradicts(&self, other: &Self) -> bool {
        let is_comparable = match (self.reference, other.reference) {
            (Some(own), Some(other)) => own == other,
            _ => true,
        };
        let is_second = [self, other]
            .iter()
            .any(|given| SECOND_NAMES.contains(&&*letters(&given.key)));
        is_comparable && !is_second && !self.is_near(other.height_m)
    }
}

impl Property<'_> {
    fn quoted(&self) -> String {
        format!("'{}' ({:.40})", self.key, self.text)
    }

    fn hints_at_height(&self) -> bool {
        let key = &self.plain_key;
        let is_at_end = |hint: &&str| key.starts_with(hint) || key.ends_with(hint);
        let by_name = HINTS_WITHIN.iter().any(|hint| key.contains(hint))
            // Not `alt_name`.
            || HINTS_AT_ENDS.iter().any(is_at_end) && !key.contains("name");
        let text = self.text.to_lowercase();
        let mut words = text.split(|letter: char| !letter.is_alphabetic());
        let by_value = self.value.is_string()
            && words.any(|word| ["agl", "magl", "ftagl", "amsl", "msl"].contains(&word));
        (by_name || by_value) && text.contains(|letter: char| ('1'..='9').contains(&letter))
    }

    /// What follows each name of a floor, or of a top, with which its own name starts.
    fn endings(&self, bound: Bound) -> impl Iterator<Item = &str> {
        let names: &[&str] = match bound {
            Bound::Floor => &FLOOR_NAMES,
            Bound::Top => &TOP_NAMES,
        };
        names
            .iter()
            .filter_map(|name| self.plain_key.strip_prefix(name))
    }

    /// The unit and the datum in its name, if that is the name of a floor or a top.
    fn wording_of_name(&self, bound: Bound) -> Option<Wording> {
        self.endings(bound).find_map(|ending| match ending {
            "val" | "value" => Some(Wording::default()),
            words => Wording::default().and(words),
        })
    }

    /// Whether it holds the unit or the datum of a floor or a top.
    fn qualifies(&self, bound: Bound) -> bool {
        let is_plain = |words: Wording| words.reference != Some(Reference::Ellipsoid);
        self.endings(bound)
            .any(|ending| self.is_among(ending, &QUALIFIERS))
            || self.is_among(&self.plain_key, &SHARED_QUALIFIERS)
            || LOOSE_QUALIFIERS.contains(&&*self.plain_key)
                && Wording::default().and(&self.text).is_some_and(is_plain)
    }

    /// Whether it is a bare number that gives this height again, in metres or in feet.
    fn repeats(&self, given: &Given) -> bool {
        let is_same = |number: f64| given.is_near(number) || given.is_near(number * FOOT_M);
        self.text.parse().is_ok_and(is_same)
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
    let ceiling_m = ceiling.text.parse::<f64>().ok()? * FOOT_M;
    let is_possible = (0.0..=HIGHEST_FACILITY_CEILING_M).contains(&ceiling_m);
    (is_faa && !has_floor && is_possible).then_some(ceiling_m)
}

/// Every floor, or every top, among a feature's properties.
fn find(properties: &[Property], bound: Bound) -> Result<Vec<Given>, Message> {
    let (qualifiers, others): (Vec<_>, Vec<_>) = properties
        .iter()
        .partition(|property| property.qualifies(bound));
    let mut found: Vec<(&Property, Given)> = Vec::new();
    let mut unclear = Vec::new();
    for property in others {
        let Some(by_key) = property.wording_of_name(bound) else {
            continue;
        };
        match read(property, by_key, &qualifiers, bound) {
            Ok(given) => {
                if let Some((other, _)) = found.iter().find(|(_, other)| other.contradicts(&given))
                {
                    return Err(message!(
                        "{} and {} give different altitudes",
                        other.quoted(),
                        property.quoted()
                    ));
                }
                found.push((property, given));
            }
            Err(problem) => unclear.push((property, problem)),
        }
    }
    let mut all: Vec<_> = found.into_iter().map(|(_, given)| given).collect();
    unclear.retain(|(property, _)| !all.iter().any(|given| property.repeats(given)));
    if let Some((property, problem)) = unclear.first() {
        return Err(message!("{} {problem}", property.quoted()));
    }
    // A height that is given twice needs its datum only once.
    let stated: Vec<_> = all
        .iter()
        .filter(|given| given.reference.is_some())
        .cloned()
        .collect();
    for given in all.iter_mut().filter(|given| given.reference.is_none()) {
        let same = stated.iter().find(|other| other.is_near(given.height_m));
        given.reference = same.and_then(|same| same.reference);
    }
    Ok(all)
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
    interpret(property.key, number, wording, bound)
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
    key: &str,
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
    let given = |height_m, reference| Given {
        key: key.to_owned(),
        height_m,
        reference,
    };
    let absent = match bound {
        Bound::Floor => given(f64::NEG_INFINITY, Some(Reference::Sea)),
        Bound::Top => given(f64::INFINITY, Some(Reference::Sea)),
    };
    if is_absent {
        return Ok(absent);
    }
    let number = number
        .filter(|_| !wording.is_unlimited)
        .ok_or("is not an altitude")?;
    let unit_m = wording.unit_m.ok_or("may be metres or feet")?;
    let reference = match wording.reference {
        Some(Reference::Ground | Reference::Ellipsoid) if unit_m == FLIGHT_LEVEL_M => {
            return Err("is a flight level with another datum");
        }
        _ if unit_m == FLIGHT_LEVEL_M => Some(Reference::Pressure),
        reference => reference,
    };
    let height_m = number * unit_m;
    match bound {
        Bound::Top if height_m >= UNLIMITED_M => Ok(absent),
        // Files use it for "not given" too, and a zone of no height would close nothing.
        Bound::Top if height_m == 0.0 => Err("is a top at 0"),
        _ => Ok(given(height_m, reference)),
    }
}
