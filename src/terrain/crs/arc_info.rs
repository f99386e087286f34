//! Arc/Info's `.prj` files: keywords, then a projection's parameters in a fixed order.

use proj_core::datum::{ETRS89, NAD27, NAD83, WGS84};

use super::Crs;
use super::parameters::{Method, Parameters};

/// Arc/Info's foot is the US survey foot.
const FOOT_M: f64 = 1200.0 / 3937.0;

pub(super) fn is_arc_info(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .is_some_and(|word| word.eq_ignore_ascii_case("projection"))
}

pub(super) fn read(text: &str) -> Option<Crs> {
    let text = text.to_uppercase();
    let lines = || {
        text.lines()
            .map(|line| line.split("/*").next().unwrap_or_default().trim())
    };
    let word =
        |key: &str| lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
    let number = |key: &str| word(key)?.parse::<f64>().ok();
    if ["XSHIFT", "YSHIFT"]
        .into_iter()
        .any(|key| number(key).is_some_and(|shift| shift != 0.0))
    {
        return None;
    }
    // A unit given as a number is how many of it make a metre.
    let unit_m = |word: &str| match word {
        "METERS" | "METER" | "METRES" => Some(1.0),
        "FEET" => Some(FOOT_M),
        _ => word
            .parse()
            .ok()
            .map(f64::recip)
            .filter(|unit_m| unit_m.is_normal() && *unit_m > 0.0),
    };
    let height_unit_m = match word("ZUNITS") {
        None | Some("NO") => None,
        Some(unit) => Some(unit_m(unit)?),
    };
    let datum = match word("DATUM").or(word("SPHEROID")) {
        Some("WGS84" | "WGE") => Some((WGS84, 4326, 32600)),
        Some("NAD83" | "NAR_C" | "GRS80" | "GRS1980") => Some((NAD83, 4269, 26900)),
        Some("NAD27" | "NAS_C" | "CLARKE1866") => Some((NAD27, 4267, 26700)),
        Some("ETRS89" | "EUREF89") => Some((ETRS89, 4258, 25800)),
        _ => None,
    };
    let name = word("PROJECTION")?;
    if name == "GEOGRAPHIC" {
        let crs =
            Crs::from_epsg(datum?.1).filter(|_| matches!(word("UNITS"), None | Some("DD")))?;
        return Some(Crs {
            height_unit_m,
            ..crs
        });
    }
    let unit_m = unit_m(word("UNITS").unwrap_or("METERS"))?;
    let known = datum.and_then(|(datum, _, utm_code)| {
        let (method, parameters) = if name == "UTM" {
            let zone = number("ZONE").filter(|zone| (1.0..=60.0).contains(&zone.abs()))?;
            let has_code = match utm_code {
                32600 => zone > 0.0,
                25800 => (28.0..=37.0).contains(&zone),
                _ => (1.0..=22.0).contains(&zone),
            };
            if has_code {
                return Crs::from_epsg(utm_code + zone as u32)?.in_unit(unit_m);
            }
            projection(
                "TRANSVERSE",
                &[
                    0.9996,
                    zone.abs() * 6.0 - 183.0,
                    0.0,
                    5e5,
                    if zone < 0.0 { 1e7 } else { 0.0 },
                ],
            )?
        } else {
            let values = lines()
                .skip_while(|line| *line != "PARAMETERS")
                .skip(1)
                .filter(|line| !line.is_empty());
            projection(name, &values.map(parameter).collect::<Option<Vec<_>>>()?)?
        };
        Crs::projected(name, datum, parameters.projection(method)?, unit_m)
    });
    Some(Crs {
        height_unit_m,
        ..known.unwrap_or_else(|| Crs::unknown(name, unit_m))
    })
}

/// A number, or degrees, minutes and seconds.
fn parameter(line: &str) -> Option<f64> {
    let parts = line.split_whitespace().zip([1.0, 60.0, 3600.0]);
    let size: f64 = parts
        .map(|(word, per_degree)| Some(word.parse::<f64>().ok()?.abs() / per_degree))
        .sum::<Option<_>>()?;
    Some(if line.starts_with('-') { -size } else { size }).filter(|value| value.is_finite())
}

fn projection(name: &str, values: &[f64]) -> Option<(Method, Parameters)> {
    let &[ref own @ .., lon_deg, lat_deg, easting_m, northing_m] = values else {
        return None;
    };
    let common = Parameters {
        lon_deg: Some(lon_deg),
        lat_deg: Some(lat_deg),
        false_easting_m: Some(easting_m),
        false_northing_m: Some(northing_m),
        ..Parameters::default()
    };
    Some(match (name, own) {
        ("ALBERS", &[one, other]) => (
            Method::Albers,
            Parameters {
                parallels_deg: [Some(one), Some(other)],
                ..common
            },
        ),
        ("LAMBERT", &[one, other]) => (
            Method::LambertConic,
            Parameters {
                parallels_deg: [Some(one), Some(other)],
                ..common
            },
        ),
        ("TRANSVERSE", &[scale]) => (
            Method::TransverseMercator,
            Parameters {
                scale: Some(scale),
                ..common
            },
        ),
        ("MERCATOR", []) => (
            Method::Mercator,
            Parameters {
                parallels_deg: [Some(lat_deg), None],
                ..common
            },
        ),
        ("POLYCONIC", []) => (Method::Polyconic, common),
        _ => return None,
    })
}
