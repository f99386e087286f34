//! From features to roads, with the speeds that their attributes give.

use super::feature::{Feature, Geometry};
use super::found::Found;
use super::locate::Distance;
use super::osm_tags;
use super::road_kinds::RoadKinds;
use super::values::{letters, text_of};
use super::warnings::Warnings;
use crate::io::number;
use crate::io::text::{require_comparable, require_intact};
use crate::layers::Road;
use crate::message::{Message, Setting, message};
use crate::terrain::Location;
use crate::units::KM_H_M_S;

const MPH_M_S: f64 = 0.44704;
const KNOT_M_S: f64 = 1.852 * KM_H_M_S;
/// Each without its punctuation.
const UNITS: [(&str, f64); 7] = [
    ("knots", KNOT_M_S),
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
    kinds: &RoadKinds,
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
    let is_known_kind = |found: &Found| {
        osm_tags::kind_of(&found.feature).is_some_and(|kind| kinds.get(&kind).is_some())
    };
    // In an extract, what is not tagged as a highway is a stream, a wall or a border.
    let is_extract = found.iter().any(is_known_kind);
    let is_road = |feature: &Feature<Location>| {
        !osm_tags::is_other_line(feature) && (!is_extract || osm_tags::kind_of(feature).is_some())
    };
    let mut roads = Vec::new();
    for Found { feature, .. } in found
        .iter()
        .filter(|found| found.distance == Distance::Over && is_road(&found.feature))
    {
        let mut road = osm_tags::described(feature, kinds);
        let usual = named.is_none().then(|| Source::usual(feature)).flatten();
        let both_ways = given_speed_m_s(feature, named.as_ref().or(usual.as_ref()), warnings)?;
        for (speed_m_s, key) in road
            .speeds_m_s
            .iter_mut()
            .zip(["maxspeed:forward", "maxspeed:backward"])
        {
            let one_way = named.is_none().then(|| Source {
                key: key.to_owned(),
                unit_m_s: Some(KM_H_M_S),
            });
            *speed_m_s = given_speed_m_s(feature, one_way.as_ref(), warnings)?
                .or(both_ways)
                .or(speed_m_s.filter(|it| *it > 0.0));
        }
        let runs_along = osm_tags::one_way(feature);
        road.is_one_way = runs_along.is_some();
        for part in &feature.parts {
            match &part.geometry {
                Geometry::Line(line) if line.len() > 1 => {
                    let road = roads.push_mut(Road {
                        line: line.clone(),
                        ..road.clone()
                    });
                    if runs_along == Some(false) {
                        road.line.reverse();
                        road.speeds_m_s.reverse();
                    }
                }
                // Bus stops and squares are highways too.
                _ if is_extract => {}
                _ => warnings.add(feature, "it is not a line, and is passed over".to_owned()),
            }
        }
    }
    if roads.is_empty()
        && found
            .iter()
            .any(|found| found.distance == Distance::Over && !is_road(&found.feature))
    {
        return Err("has no road over the DEM: its lines there are tagged as other things. Check that it is the right layer".into());
    }
    Ok(roads)
}

/// A feature's own speed. One that is not understood gets a warning.
fn given_speed_m_s(
    feature: &Feature<Location>,
    source: Option<&Source>,
    warnings: &mut Warnings,
) -> Result<Option<f64>, Message> {
    let Some((source, text)) = source.and_then(|source| Some((source, feature.text(&source.key)?)))
    else {
        return Ok(None);
    };
    require_intact(&text)?;
    // Of several limits, as for the lanes of a road, the lowest is safe.
    let speeds_m_s = text
        .split([';', '|'])
        .map(|text| speed_m_s(source, text.trim()));
    match speeds_m_s.collect::<Result<Vec<_>, _>>() {
        Ok(speeds_m_s) => Ok(speeds_m_s.into_iter().flatten().reduce(f64::min)),
        Err(problem) => {
            warnings.add(
                feature,
                message!("{}, so the road has the default speed", problem),
            );
            Ok(None)
        }
    }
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
    if let Some(speed_m_s) = osm_tags::worded_speed_m_s(text) {
        return Ok(speed_m_s);
    }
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
