//! From features to roads, with the speeds that their attributes give.

use super::feature::{Feature, Geometry};
use super::found::Found;
use super::locate::Distance;
use super::values::{letters, text_of};
use super::warnings::Warnings;
use crate::io::number;
use crate::io::text::{require_comparable, require_intact};
use crate::layers::Road;
use crate::message::{Message, Setting, message};
use crate::terrain::Location;

const KM_H_M_S: f64 = 1.0 / 3.6;
const MPH_M_S: f64 = 0.44704;
/// Each without its punctuation.
const UNITS: [(&str, f64); 6] = [
    ("kmh", KM_H_M_S),
    ("kph", KM_H_M_S),
    ("kmph", KM_H_M_S),
    ("mph", MPH_M_S),
    ("ms", 1.0),
    ("mps", 1.0),
];

pub(super) fn roads(
    found: &[Found],
    speed_key: Option<&str>,
    warnings: &mut Warnings,
) -> Result<Vec<Road>, Message> {
    let named = speed_key.map(Source::named);
    if let Some(source) = &named {
        let mut properties = found.iter().flat_map(|found| &found.feature.properties);
        properties.try_for_each(|(key, _)| require_comparable(key, &source.key))?;
    }
    if let Some(Source { key, .. }) = &named
        && !found.is_empty()
        && found.iter().all(|found| found.feature.text(key).is_none())
    {
        return Err(message!(
            "has no road near the DEM with an attribute '{key}'. Check {}",
            Setting::RoadSpeedFrom
        ));
    }
    let mut roads = Vec::new();
    for Found { feature, .. } in found
        .iter()
        .filter(|found| found.distance == Distance::Over)
    {
        let usual = named.is_none().then(|| Source::usual(feature)).flatten();
        let source = named.as_ref().or(usual.as_ref());
        let given = source.and_then(|source| Some((source, feature.text(&source.key)?)));
        given
            .iter()
            .try_for_each(|(_, text)| require_intact(text))?;
        let speed_m_s = given.map_or(Ok(None), |(source, text)| speed_m_s(source, &text));
        let speed_m_s = speed_m_s.unwrap_or_else(|problem| {
            warnings.add(
                feature,
                message!("{}, so the road has the default speed", problem),
            );
            None
        });
        for part in &feature.parts {
            match &part.geometry {
                Geometry::Line(line) if line.len() > 1 => roads.push(Road {
                    line: line.clone(),
                    speed_m_s,
                    name: feature.name(),
                }),
                _ => warnings.add(feature, "it is not a line, and is passed over".to_owned()),
            }
        }
    }
    Ok(roads)
}

/// An attribute that holds speeds.
struct Source {
    key: String,
    /// The unit of a value that names none.
    unit_m_s: Option<f64>,
}

impl Source {
    /// From `KEY` or `KEY:UNIT`.
    fn named(text: &str) -> Self {
        let with_unit = text
            .rsplit_once(':')
            .and_then(|(key, unit)| Some((key, unit_m_s(unit)?)));
        match with_unit {
            Some((key, unit_m_s)) => Self {
                key: key.to_owned(),
                unit_m_s: Some(unit_m_s),
            },
            None => Self::of_key(text),
        }
    }

    /// A name such as `speed_mph` gives the unit. OpenStreetMap's `maxspeed` is in km/h.
    fn of_key(key: &str) -> Self {
        let plain = letters(key);
        let by_ending = UNITS
            .iter()
            .find(|(unit, _)| plain.ends_with(unit))
            .map(|unit| unit.1);
        Self {
            key: key.to_owned(),
            unit_m_s: by_ending.or((plain == "maxspeed").then_some(KM_H_M_S)),
        }
    }

    /// The attribute of a feature that is plainly its speed, or else its speed limit.
    fn usual(feature: &Feature<Location>) -> Option<Self> {
        ["speed", "maxspeed"].iter().find_map(|stem| {
            let is_speed = |key: &str| {
                letters(key)
                    .strip_prefix(stem)
                    .is_some_and(|unit| unit.is_empty() || unit_m_s(unit).is_some())
            };
            let mut filled = feature
                .properties
                .iter()
                .filter(|(_, value)| text_of(value).is_some());
            filled
                .find(|(key, _)| is_speed(key))
                .map(|(key, _)| Self::of_key(key))
        })
    }
}

fn unit_m_s(name: &str) -> Option<f64> {
    UNITS
        .iter()
        .find(|(unit, _)| *unit == letters(name))
        .map(|unit| unit.1)
}

fn speed_m_s(source: &Source, text: &str) -> Result<Option<f64>, Message> {
    let key = &source.key;
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number =
        number::plain(digits.trim()).filter(|number| (0.0..f64::INFINITY).contains(number));
    match (
        number,
        if unit.is_empty() {
            source.unit_m_s
        } else {
            unit_m_s(unit)
        },
    ) {
        // Extracts of OpenStreetMap write 0 where the limit is not known.
        (Some(0.0), _) => Ok(None),
        (Some(number), Some(unit_m_s)) => Ok(Some(number * unit_m_s)),
        (Some(_), None) if unit.is_empty() => Err(message!(
            "'{key}' has no unit (give one, as in {}:km/h)",
            Setting::RoadSpeedFrom.at(key)
        )),
        _ => Err(message!("'{key}' ({text:.40}) is not a speed")),
    }
}
