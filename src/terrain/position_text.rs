//! Places as people type them.

use std::str::FromStr;

use super::{GridPoint, LatLon, Location, MapPoint};
use crate::message::Setting;
use crate::{Error, Result};

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).ok_or_else(|| {
            let forms = "LAT,LON (as 46.2,-122.19, 46.2N 122.19W or 46°12'N 122°11'24\"W), \
                         xy:X,Y in the DEM's coordinates, or cell:COLUMN,ROW";
            Error::setting(
                Setting::Point,
                format!("{text:?} is not a point; write {forms}"),
            )
        })
    }
}

fn parse(text: &str) -> Option<Location> {
    let tidy = text.to_uppercase().replace(['−', '–'], "-");
    let tidy = tidy
        .trim()
        .trim_start_matches(['(', '['])
        .trim_end_matches([')', ']']);
    match tidy
        .split_once(':')
        .map(|(prefix, numbers)| (prefix.trim(), numbers))
    {
        Some(("XY", numbers)) => pair(numbers).map(|[x, y]| MapPoint::new(x, y).into()),
        Some(("CELL", numbers)) => {
            pair(numbers).map(|[column, row]| GridPoint::new(column, row).into())
        }
        _ => pair(tidy)
            .or_else(|| angles(tidy))
            .map(|[lat, lon]| LatLon::new(lat, lon).into()),
    }
}

/// Two plain numbers. A comma is a decimal one only where something else parts the two.
fn pair(text: &str) -> Option<[f64; 2]> {
    let number = |text: &str| {
        text.trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    };
    let text = text.trim();
    let by_comma = || {
        text.split_once(", ").or_else(|| {
            text.split_once(',')
                .filter(|_| text.matches(',').count() == 1)
        })
    };
    let (first, second) = text
        .split_once(';')
        .or_else(by_comma)
        .or_else(|| text.split_once(char::is_whitespace))?;
    Some([number(first)?, number(second)?])
}

/// One angle as it is read: up to three numbers, and the letter of its hemisphere.
#[derive(Default)]
struct Angle<'a> {
    parts: Vec<&'a str>,
    hemisphere: Option<char>,
}

/// Latitude and longitude with hemispheres, in either order, or with minutes and seconds.
fn angles(text: &str) -> Option<[f64; 2]> {
    let letters_lead = text.starts_with(['N', 'S', 'E', 'W']);
    let (mut angles, mut rest) = (vec![Angle::default()], text);
    while let Some(next) = rest.chars().next() {
        let length = rest
            .find(|c: char| !(c.is_ascii_digit() || "+-.".contains(c)))
            .unwrap_or(rest.len());
        let (token, after) = rest.split_at(length.max(next.len_utf8()));
        let angle = angles.last_mut()?;
        let starts_another = match next {
            _ if length > 0 => {
                !angle.parts.is_empty()
                    && (token.starts_with(['+', '-']) || after.trim_start().starts_with(['°', 'º']))
                    || angle.hemisphere.is_some() && !letters_lead
            }
            'N' | 'S' | 'E' | 'W' => angle.hemisphere.is_some(),
            ',' | ';' | '/' => !angle.parts.is_empty(),
            _ if next.is_whitespace() || "°º'\"′″’”:".contains(next) => false,
            _ => return None,
        };
        angles.extend(starts_another.then(Angle::default));
        match next {
            _ if length > 0 => angles.last_mut()?.parts.push(token),
            'N' | 'S' | 'E' | 'W' => angles.last_mut()?.hemisphere = Some(next),
            _ => {}
        }
        rest = after;
    }
    let [first, second] = &angles[..] else {
        return None;
    };
    match (first.hemisphere, second.hemisphere) {
        (None, None) | (Some('N' | 'S'), Some('E' | 'W')) => {
            Some([first.degrees()?, second.degrees()?])
        }
        (Some('E' | 'W'), Some('N' | 'S')) => Some([second.degrees()?, first.degrees()?]),
        _ => None,
    }
}

impl Angle<'_> {
    fn degrees(&self) -> Option<f64> {
        let (&whole, finer) = self
            .parts
            .split_first()
            .filter(|(_, finer)| finer.len() <= 2)?;
        let is_signed = whole.starts_with('-');
        // Only the last part may have a fraction, and a sign beside a letter could mean either way.
        if self.parts[..finer.len()]
            .iter()
            .any(|part| part.contains('.'))
            || is_signed && self.hemisphere.is_some()
        {
            return None;
        }
        let mut degrees = whole.parse::<f64>().ok()?.abs();
        for (part, per_degree) in finer.iter().zip([60.0, 3600.0]) {
            degrees += part
                .parse::<f64>()
                .ok()
                .filter(|part| (0.0..60.0).contains(part))?
                / per_degree;
        }
        Some(if is_signed || matches!(self.hemisphere, Some('S' | 'W')) {
            -degrees
        } else {
            degrees
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_parses_with_spaces() {
        let parsed = |text: &str| text.parse::<Location>().unwrap();
        assert_eq!(parsed(" -122.19, 46.2 "), LatLon::new(-122.19, 46.2).into());
        assert_eq!(parsed("XY: 5e5 ,-3"), MapPoint::new(5e5, -3.0).into());
        assert_eq!(parsed("cell:3 4.5"), GridPoint::new(3.0, 4.5).into());
        assert_eq!(parsed("0°30'S 0°15'E"), LatLon::new(-0.5, 0.25).into());
        assert_eq!(parsed("-0°30' -0°15'"), LatLon::new(-0.5, -0.25).into());
    }

    #[test]
    fn one_place_parses_however_it_is_written() {
        for text in [
            "46.2 -122.19",
            "(46.2, −122.19)",
            "46,2; -122,19",
            "46,2, -122,19",
            "46,2 -122,19",
            "46.2N 122.19W",
            "46.2n,122.19w",
            "46.2° N, 122.19° W",
            "N46.2 W122.19",
            "122.19W 46.2N",
            "46°12'00.0\"N 122°11'24.0\"W",
            "46°12′N, 122°11′24″W",
            "N 46° 12.000 W 122° 11.400",
            "46 12 0 N 122 11 24 W",
            "46:12:00N 122:11:24W",
            "46°12' -122°11'24\"",
        ] {
            let Ok(Location::LatLon(at)) = text.parse() else {
                panic!("{text} was refused")
            };
            assert!(
                (at.lat - 46.2).abs() < 1e-9 && (at.lon + 122.19).abs() < 1e-9,
                "{text}: {at:?}"
            );
        }
    }

    #[test]
    fn anything_else_is_quoted_with_the_forms() {
        let doubtful = [
            "46.2N 122.19",
            "46.2N 12.1S",
            "46.2N -122.19W",
            "46°61'N 122°W",
            "46.5°10'N 1°E",
            "46,2,7,5",
        ];
        for text in ["", "46.2", "1,2,3", "1 2 3", "nan,1", "xy:1,inf", "utm:1,2"]
            .into_iter()
            .chain(doubtful)
        {
            let message = text.parse::<Location>().expect_err(text).to_string();
            assert!(
                message.contains(&format!("{text:?}")) && message.contains("cell:COLUMN,ROW"),
                "{message}"
            );
        }
    }
}
