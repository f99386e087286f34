//! OpenAir, the text format in which gliding clubs publish airspace. Each line is a command, and `AC` opens a zone.

use geographiclib_rs::{Geodesic, InverseGeodesic};
use nalgebra::Point2;

use super::feature::{Feature, Geometry, Part};
use super::gather::{Gatherer, NAUTICAL_MILE_M};
use super::heights::{Bound, Given, Heights, KnownHeights, interpret};
use super::locate::Coordinates;
use super::wording::{Wording, split_number};
use crate::io::number;
use crate::layers::globe::{TURN_DEG, towards};
use crate::layers::level::FOOT_M;
use crate::message::{Message, message};
use crate::terrain::LatLon;

/// How far the chords of an arc may lie inside it.
const ARC_STRAY_M: f64 = 0.1;
/// No airspace has a longer radius. It also bounds the corners of an arc.
const LONGEST_RADIUS_M: f64 = 2_000_000.0;
/// Commands that do not change a zone's shape: radio, identifiers, labels, times of activity and styles.
const IGNORED: [&str; 15] = [
    "AF", "AG", "AR", "AX", "AI", "AT", "AA", "AP", "AW", "TW", "TP", "SP", "SB", "TO", "TC",
];
const QUARTER_TURN_DEG: f64 = TURN_DEG / 4.0;

/// Each command and its argument, by the number of its line.
fn commands(text: &str) -> impl Iterator<Item = (usize, String, &str)> {
    // Files that were joined together keep their byte order marks and DOS's end-of-file marks.
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}');
    (1..)
        .zip(text.lines())
        .filter_map(move |(line_number, line)| {
            let line = line.split('*').next()?.trim_matches(is_blank);
            if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//") {
                return None;
            }
            let (command, argument) = line.split_at(
                line.find(|it: char| !it.is_ascii_alphabetic())
                    .unwrap_or(line.len()),
            );
            let command = command.to_uppercase();
            // A name may have a semicolon of its own.
            let comment_mark = if command == "AN" { " ;" } else { ";" };
            Some((
                line_number,
                command,
                argument.split(comment_mark).next()?.trim(),
            ))
        })
}

pub(super) fn is_openair(start: &str) -> bool {
    commands(start).any(|(_, command, class)| command == "AC" && !class.is_empty())
}

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), Message> {
    gatherer.expect(Coordinates::MarkedDegrees)?;
    let earth = Geodesic::wgs84();
    let mut zone = Airspace::new(1, None);
    let mut has_begun = false;
    for (line, command, argument) in commands(text) {
        if command == "AC" || has_begun && zone.is_ended_by(&command) {
            let mut next = Airspace::new(line, zone.centre);
            if command != "AC" {
                next.describe("class", &zone.feature.text("class").unwrap_or_default());
            }
            let done = std::mem::replace(&mut zone, next);
            if has_begun {
                done.finish(gatherer)?;
            }
            has_begun = true;
        }
        if !has_begun && matches!(&*command, "DP" | "DA" | "DB" | "DC" | "DY") {
            return Err(message!(
                "line {line} draws a zone before any AC line. Add one"
            ));
        }
        if let Err(problem) = zone.obey(&command, argument, &earth) {
            zone.feature.spoil(format!(
                "line {line}, '{command} {argument:.60}', {problem}"
            ));
            zone.is_outline_unknown |= command.starts_with(['D', 'V']) || has_place(argument);
        }
    }
    if has_begun {
        zone.finish(gatherer)
    } else {
        Ok(())
    }
}

/// A zone as far as it has been read.
struct Airspace {
    feature: Feature,
    outline: Vec<Point2<f64>>,
    /// A line that may have drawn a part of it could not be read, so it may reach anywhere.
    is_outline_unknown: bool,
    /// It holds until the next `V X=`, even in later zones.
    centre: Option<LatLon>,
    is_clockwise: bool,
    airway_width_m: Option<f64>,
    airway_end: Option<LatLon>,
    /// The arguments of its `AL` and `AH` lines.
    floors: Vec<String>,
    tops: Vec<String>,
    /// An unknown attribute with a number in it, which may be a misspelt `AL` or `AH`.
    unknown: Option<String>,
}

impl Airspace {
    fn new(line: usize, centre: Option<LatLon>) -> Self {
        Self {
            feature: Feature::new(format!("the zone at line {line}")),
            outline: Vec::new(),
            is_outline_unknown: false,
            centre,
            is_clockwise: true,
            airway_width_m: None,
            airway_end: None,
            floors: Vec::new(),
            tops: Vec::new(),
            unknown: None,
        }
    }

    /// Whether this command starts the next zone although no `AC` came: it repeats one that preceded the outline.
    fn is_ended_by(&self, command: &str) -> bool {
        let is_repeated = match command {
            "AN" => self.feature.name().is_some(),
            "AL" => !self.floors.is_empty(),
            "AH" => !self.tops.is_empty(),
            _ => false,
        };
        is_repeated && !(self.outline.is_empty() && self.feature.parts.is_empty())
    }

    fn describe(&mut self, key: &str, text: &str) {
        self.feature.properties.push((key.to_owned(), text.into()));
    }

    fn obey(
        &mut self,
        command: &str,
        argument: &str,
        earth: &Geodesic,
    ) -> Result<(), &'static str> {
        let centre = self
            .centre
            .ok_or("has no centre. Put a line V X= before it");
        match command {
            "AC" => self.describe("class", argument),
            "AY" => self.describe("type", argument),
            "AN" => self.describe("name", argument),
            "AL" => self.floors.push(argument.to_owned()),
            "AH" => self.tops.push(argument.to_owned()),
            "V" => self.set(argument)?,
            "DP" => {
                let [corner] = places(argument)?;
                self.outline.push(degrees(corner));
            }
            "DC" => {
                let radius_m = length_m(argument)?;
                let centre = degrees(centre?);
                self.feature.add(Geometry::Circle { centre, radius_m });
            }
            "DA" => {
                let [radius_nm, from_deg, to_deg] = numbers(argument)?;
                self.arc(
                    earth,
                    centre?,
                    [from_deg, to_deg],
                    [radius_nm * NAUTICAL_MILE_M; 2],
                )?;
            }
            "DB" => {
                let centre = centre?;
                let polar = places(argument)?.map(|end: LatLon| {
                    let (radius_m, bearing_deg, _, _): (f64, f64, f64, f64) =
                        earth.inverse(centre.lat, centre.lon, end.lat, end.lon);
                    [bearing_deg, radius_m]
                });
                self.arc(
                    earth,
                    centre,
                    polar.map(|end| end[0]),
                    polar.map(|end| end[1]),
                )?;
            }
            "DY" => self.extend_airway(earth, places::<1>(argument)?[0])?,
            _ if IGNORED.contains(&command) => {}
            // Publishers add attributes of their own, and the format gives all attributes this first letter.
            _ if command.len() == 2 && command.starts_with('A') && !has_place(argument) => {
                if argument.contains(|letter: char| letter.is_ascii_digit()) {
                    self.unknown = Some(format!("'{command}' ({argument:.40})"));
                }
            }
            _ => return Err("is not a command of OpenAir. Correct it, or start it with *"),
        }
        Ok(())
    }

    fn set(&mut self, assignment: &str) -> Result<(), &'static str> {
        let (name, value) = assignment.split_once('=').unwrap_or_default();
        match (&*name.trim().to_uppercase(), value.trim()) {
            ("X", place) => {
                // If it cannot be read, later zones must not be drawn round the one before.
                self.centre = None;
                self.centre = Some(places::<1>(place)?[0]);
            }
            ("D", "+") => self.is_clockwise = true,
            ("D", "-") => self.is_clockwise = false,
            ("W", width) => self.airway_width_m = Some(length_m(width)?),
            ("Z", _) => {}
            _ => return Err("sets nothing that is known. Write V X=, V D=+ or V D=-"),
        }
        Ok(())
    }

    /// Published ends are seldom at quite the same distance from the centre, so the radius changes evenly.
    fn arc(
        &mut self,
        earth: &Geodesic,
        centre: LatLon,
        bearings_deg: [f64; 2],
        radii_m: [f64; 2],
    ) -> Result<(), &'static str> {
        let longest_m = radii_m[0].max(radii_m[1]);
        if !(longest_m > ARC_STRAY_M && longest_m <= LONGEST_RADIUS_M) {
            return Err("has a radius that no airspace has. Correct it");
        }
        let sense = if self.is_clockwise { 1.0 } else { -1.0 };
        let sweep_deg = match (sense * (bearings_deg[1] - bearings_deg[0])).rem_euclid(TURN_DEG) {
            0.0 => TURN_DEG,
            sweep_deg => sweep_deg,
        };
        let step_deg = 2.0 * (1.0 - ARC_STRAY_M / longest_m).acos().to_degrees();
        let steps = (sweep_deg / step_deg).ceil();
        for step in 0..=steps as u32 {
            let fraction = f64::from(step) / steps;
            let radius_m = radii_m[0] + (radii_m[1] - radii_m[0]) * fraction;
            let bearing_deg = bearings_deg[0] + sense * sweep_deg * fraction;
            self.outline
                .push(degrees(towards(earth, centre, bearing_deg, radius_m)));
        }
        Ok(())
    }

    /// An airway is a strip along each segment, and a circle at each end of one.
    fn extend_airway(&mut self, earth: &Geodesic, to: LatLon) -> Result<(), &'static str> {
        let width_m = self
            .airway_width_m
            .ok_or("has no width. Put a line V W= before it")?;
        let radius_m = width_m / 2.0;
        let centre = degrees(to);
        self.feature.add(Geometry::Circle { centre, radius_m });
        if let Some(from) = self.airway_end.replace(to).filter(|from| *from != to) {
            let (_, start_deg, end_deg, _): (f64, f64, f64, f64) =
                earth.inverse(from.lat, from.lon, to.lat, to.lon);
            let corners = [
                (from, start_deg - QUARTER_TURN_DEG),
                (to, end_deg - QUARTER_TURN_DEG),
                (to, end_deg + QUARTER_TURN_DEG),
                (from, start_deg + QUARTER_TURN_DEG),
            ];
            let strip = corners
                .map(|(end, bearing_deg)| degrees(towards(earth, end, bearing_deg, radius_m)));
            self.feature.add(Geometry::Polygon(vec![strip.to_vec()]));
        }
        Ok(())
    }

    fn heights(&self) -> Result<KnownHeights, Message> {
        let lacks_one = self.floors.is_empty() || self.tops.is_empty();
        KnownHeights::new(
            heights("AL", &self.floors, Bound::Floor)?,
            heights("AH", &self.tops, Bound::Top)?,
            self.unknown.clone().filter(|_| lacks_one),
        )
    }

    fn finish(mut self, gatherer: &mut Gatherer) -> Result<(), Message> {
        let all = self.heights().map_or_else(Heights::Unclear, Heights::Known);
        if matches!(self.outline[..], [start, _, end] if start == end) {
            // Published zones that follow a frontier sometimes have only a comment in its place.
            self.feature.spoil(
                "its outline has only 2 corners, so a part is missing. Complete or remove it",
            );
        }
        match self.outline.len() {
            0 => {}
            // Cables are published as their two ends.
            2 => self.feature.add(Geometry::Line(self.outline)),
            _ => self.feature.add(Geometry::Polygon(vec![self.outline])),
        }
        if self.is_outline_unknown {
            // What could be read says nothing of how far away the rest is.
            self.feature.parts.clear();
        }
        if self.feature.parts.is_empty() {
            // Files open with such records to set each class's colours. One with heights has lost its outline.
            if self.feature.problem.is_none() && self.floors.is_empty() && self.tops.is_empty() {
                return Ok(());
            }
            self.feature
                .spoil("it has no outline. Complete or remove it");
        }
        for Part { heights, .. } in &mut self.feature.parts {
            *heights = Some(all.clone());
        }
        gatherer.add(self.feature)
    }
}

/// A line may give two heights, as `1000 ft AGL / 4500 ft AMSL`. A number with no unit is in feet.
fn heights(command: &str, lines: &[String], bound: Bound) -> Result<Vec<Given>, Message> {
    let read = |text: &str| {
        let (number, words) = split_number(text).ok_or("is not an altitude")?;
        let mut wording = Wording::default()
            .and(&words.replace("alt", "msl"))
            .ok_or("has a unit or a datum that is unknown")?;
        wording.unit_m.get_or_insert(FOOT_M);
        interpret(command, number, wording, bound)
    };
    let mut all = Vec::new();
    for line in lines {
        for text in line.to_lowercase().replace(" or ", "/").split('/') {
            all.push(read(text).map_err(|problem| format!("'{command}' ({line:.40}) {problem}"))?);
        }
    }
    Ok(all)
}

/// Whether a text has a latitude in it, or something like one.
fn has_place(text: &str) -> bool {
    let latitude = |start: &str| {
        let number = start.trim_end().rsplit(' ').next().unwrap_or_default();
        number.contains([':', '.']) && number.ends_with(|last: char| last.is_ascii_digit())
    };
    text.match_indices(['N', 'S', 'n', 's'])
        .any(|(at, _)| latitude(&text[..at]) && !text[at + 1..].starts_with(char::is_alphabetic))
}

/// From nautical miles.
fn length_m(text: &str) -> Result<f64, &'static str> {
    let text = text.to_lowercase();
    let miles = number::plain(text.trim_end_matches("nm").trim());
    miles
        .map(|miles| miles * NAUTICAL_MILE_M)
        .filter(|length_m| (0.0..=LONGEST_RADIUS_M).contains(length_m))
        .ok_or("has no length that can be read. Give one number, in nautical miles")
}

fn degrees(at: LatLon) -> Point2<f64> {
    Point2::new(at.lon, at.lat)
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], &'static str> {
    let finite = |word: &str| number::plain(word.trim()).filter(|number| number.is_finite());
    let numbers: Option<Vec<f64>> = text.split(',').map(finite).collect();
    numbers
        .and_then(|all| all.try_into().ok())
        .ok_or("has not the numbers that the command takes. Correct it")
}

/// Each is a latitude and a longitude such as `47:00:18 N 008:01.2 E`.
fn places<const N: usize>(text: &str) -> Result<[LatLon; N], &'static str> {
    const MISUSE: &str =
        "has not the places that the command takes. Write each as 47:00:18 N 008:01:12 E";
    let text = text.to_uppercase();
    let angles: Vec<&str> = text
        .trim_end_matches([',', ' '])
        .split_inclusive(['N', 'S', 'E', 'W'])
        .collect();
    let (pairs, []) = angles.as_chunks() else {
        return Err(MISUSE);
    };
    let place = |[lat, lon]: &[&str; 2]| {
        Some(LatLon::new(
            angle_deg(lat, ['N', 'S'], 90.0)?,
            angle_deg(lon, ['E', 'W'], 180.0)?,
        ))
    };
    let places: Option<Vec<_>> = pairs.iter().map(place).collect();
    places.and_then(|all| all.try_into().ok()).ok_or(MISUSE)
}

fn angle_deg(text: &str, [positive, negative]: [char; 2], most_deg: f64) -> Option<f64> {
    let sign = if text.ends_with(positive) { 1.0 } else { -1.0 };
    let digits = text
        .strip_suffix([positive, negative])?
        .trim_start_matches([',', ' ', '\t']);
    let mut angle_deg = 0.0;
    for (index, part) in digits.split(':').enumerate() {
        let value = number::plain(part.trim())
            .filter(|&value| value >= 0.0 && (index == 0 || value <= 60.0))?;
        angle_deg += value / [1.0, 60.0, 3600.0].get(index)?;
    }
    (angle_deg <= most_deg).then_some(sign * angle_deg)
}
