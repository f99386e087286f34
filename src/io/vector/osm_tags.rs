//! What OpenStreetMap's tags say of a road: who may use it, which way, how fast, and whether it is on the ground.

use super::feature::Feature;
use super::road_kinds::{Kind, RoadKinds};
use crate::io::number;
use crate::io::text::truth;
use crate::layers::{Road, Structure, Traffic};
use crate::units::KM_H_M_S;

/// A line with one of these, and no `highway`, is something else.
const OTHER_LINES: [&str; 7] = [
    "waterway",
    "railway",
    "aerialway",
    "power",
    "barrier",
    "natural",
    "man_made",
];
/// The values of Geofabrik's `fclass` for waterways and railways.
const OTHER_CLASSES: [&str; 9] = [
    "river",
    "stream",
    "canal",
    "drain",
    "rail",
    "tram",
    "subway",
    "light_rail",
    "narrow_gauge",
];
/// The values by which a tag names open water.
const WATERS: [&str; 9] = [
    "water",
    "wetland",
    "bay",
    "strait",
    "reservoir",
    "basin",
    "river",
    "riverbank",
    "lake",
];
/// The keys that say who has access, for each kind of [`Traffic`], the most particular first.
const ACCESS_KEYS: [&[&str]; Traffic::ALL.len()] = [
    &["foot", "access"],
    &["vehicle", "access"],
    &["motorcar", "motor_vehicle", "vehicle", "access"],
    &["hgv", "motor_vehicle", "vehicle", "access"],
];
/// Limits that are given in words, in km/h. Countries differ, so each is at the low end.
const WORDED_SPEEDS_KM_H: [(&str, f64); 5] = [
    ("walk", 5.0),
    ("living_street", 7.0),
    ("bicycle_road", 30.0),
    ("urban", 50.0),
    ("rural", 80.0),
];
/// Each unit of `maxweight`, in kilograms. With none it is tonnes.
const WEIGHT_UNITS_KG: [(&str, f64); 5] = [
    ("", 1000.0),
    ("t", 1000.0),
    ("kg", 1.0),
    ("st", 907.185),
    ("lbs", 0.453_592),
];

/// Adds the tags that GDAL packs into `other_tags`, as in `"surface"=>"gravel","oneway"=>"yes"`.
pub(super) fn unpack_other_tags(feature: &mut Feature) {
    let Some(packed) = feature.text("other_tags") else {
        return;
    };
    let mut quoted: Vec<String> = Vec::new();
    let mut letters = packed.chars();
    while letters.any(|letter| letter == '"') {
        let word = quoted.push_mut(String::new());
        while let Some(letter) = letters.next().filter(|&letter| letter != '"') {
            word.extend(if letter == '\\' {
                letters.next()
            } else {
                Some(letter)
            });
        }
    }
    let (pairs, _) = quoted.as_chunks();
    feature.properties.extend(
        pairs
            .iter()
            .map(|[key, value]| (key.clone(), value.as_str().into())),
    );
}

/// Its value of `highway`, or of the `fclass` that Geofabrik's shapefiles have in its place.
pub(super) fn kind_of<P>(feature: &Feature<P>) -> Option<String> {
    let kind = feature
        .text("highway")
        .or_else(|| feature.text("fclass"))?
        .to_lowercase();
    Some(if kind.starts_with("track_grade") {
        "track".to_owned()
    } else {
        kind
    })
}

/// Whether its tags say that it is some other kind of line than a road.
pub(super) fn is_other_line<P>(feature: &Feature<P>) -> bool {
    match kind_of(feature) {
        Some(kind) => feature.text("highway").is_none() && OTHER_CLASSES.contains(&&*kind),
        None => OTHER_LINES.iter().any(|key| feature.text(key).is_some()),
    }
}

/// Whether its tags say that it is a lake or a river.
pub(super) fn is_water<P>(feature: &Feature<P>) -> bool {
    let is_wet = |value: String| WATERS.contains(&&*value.to_lowercase());
    ["water", "waterway"]
        .iter()
        .any(|key| feature.text(key).is_some())
        || ["natural", "landuse", "fclass", "type"]
            .iter()
            .any(|key| feature.text(key).is_some_and(is_wet))
}

/// A road with no line yet, as the tags describe it. Its speed is that of its kind.
pub(super) fn described<P>(feature: &Feature<P>, kinds: &RoadKinds) -> Road {
    let name = kind_of(feature).unwrap_or_default();
    let kind = kinds.get(&name).unwrap_or(Kind::OPEN);
    let admits = |traffic: usize| {
        let given = ACCESS_KEYS[traffic]
            .iter()
            .find_map(|&key| Some((key, feature.text(key)?.to_lowercase())));
        let is_barred_by = |value: &str| {
            kinds
                .get(&format!("access={}", value.trim()))
                .is_some_and(|it| !it.is_open_to[traffic])
        };
        match given {
            _ if kind.speed_m_s == Some(0.0) => false,
            Some((_, values)) if values.split(';').all(is_barred_by) => false,
            // A path may be opened to cars, and a motorway to walkers, only by name.
            Some((key, _)) if key != "access" && name != "steps" => true,
            _ => kind.is_open_to[traffic],
        }
    };
    let is = |key: &str| {
        feature.text(key).is_some_and(|value| {
            !matches!(&*value.to_lowercase(), "f" | "0") && truth(&value) != Some(false)
        })
    };
    let structure = [("tunnel", Structure::Tunnel), ("bridge", Structure::Bridge)]
        .into_iter()
        .find(|(key, _)| is(key));
    Road {
        line: Vec::new(),
        speeds_m_s: [kind.speed_m_s; 2],
        name: feature.name(),
        is_one_way: false,
        structure: structure.map(|(_, structure)| structure),
        is_open_to: std::array::from_fn(admits),
        heaviest_kg: feature
            .text("maxweight")
            .and_then(|text| weight_kg(&text))
            .unwrap_or(f64::INFINITY),
    }
}

/// For a one-way road, whether it runs along its line.
pub(super) fn one_way<P>(feature: &Feature<P>) -> Option<bool> {
    let Some(value) = feature.text("oneway") else {
        let is_a_roundabout = feature
            .text("junction")
            .is_some_and(|it| it == "roundabout" || it == "circular");
        return (is_a_roundabout || feature.text("highway").is_some_and(|it| it == "motorway"))
            .then_some(true);
    };
    // Geofabrik writes the end that traffic comes from: the line's first (from) or its last (to).
    let is_geofabrik = feature.text("fclass").is_some();
    match &*value.to_lowercase() {
        "-1" | "reverse" | "tf" => Some(false),
        "t" => Some(!is_geofabrik),
        "f" => is_geofabrik.then_some(true),
        "1" | "ft" => Some(true),
        other => (truth(other) == Some(true)).then_some(true),
    }
}

/// A `maxspeed` that is a word or a code, such as `walk`, `DE:urban` or `DE:zone:30`. The inner `None` is for one that
/// sets no number, such as `none` or `signals`.
pub(super) fn worded_speed_m_s(text: &str) -> Option<Option<f64>> {
    let text = text.to_lowercase();
    let (country, word) = text.split_once(':').unwrap_or(("", &text));
    let zone_km_h = word
        .strip_prefix("zone")
        .and_then(|km_h| number::plain(km_h.trim_start_matches(':')));
    let worded_km_h = WORDED_SPEEDS_KM_H
        .iter()
        .find(|(own, _)| *own == word)
        .map(|&(_, km_h)| km_h);
    let sets_none = country.starts_with(char::is_alphabetic)
        || [
            "none", "signals", "variable", "unknown", "default", "unposted",
        ]
        .contains(&word);
    let speed_m_s = zone_km_h
        .or(worded_km_h)
        .filter(|km_h| (1.0..f64::INFINITY).contains(km_h))
        .map(|km_h| km_h * KM_H_M_S);
    (speed_m_s.is_some() || sets_none).then_some(speed_m_s)
}

fn weight_kg(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (_, unit_kg) = WEIGHT_UNITS_KG.iter().find(|(name, _)| *name == unit)?;
    Some(number::plain(&digits.trim().replace(',', "."))? * unit_kg).filter(|kg| *kg > 0.0)
}
