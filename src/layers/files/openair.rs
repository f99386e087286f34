//! OpenAir, the text format in which gliding clubs publish airspace. Each line is a command, and `AC` opens a zone.

use geographiclib_rs::{Geodesic, InverseGeodesic};
use nalgebra::Point2;

use super::feature::{Feature, Geometry, Part};
use super::gather::{Gatherer, NAUTICAL_MILE_M};
use super::heights::{Bound, Given, Heights, interpret};
use super::locate::Coordinates;
use super::wording::{Reference, Wording, split_number};
use crate::layers::globe::{TURN_DEG, towards};
use crate::layers::level::FOOT_M;
use crate::number;
use crate::terrain::LatLon;

/// How far the chords of an arc may lie inside it.
const ARC_STRAY_M: f64 = 0.1;
/// No airspace has a longer radius. It also bounds the corners of an arc.
const LONGEST_RADIUS_M: f64 = 2_000_000.0;
/// Commands that do not change a zone's shape: labels, radio, times and styles.
const IGNORED: [&str; 10] = ["AF", "AG", "AI", "AX", "AA", "AT", "SP", "SB", "TO", "TC"];

/// Each command and its argument, by the number of its line.
fn commands(text: &str) -> impl Iterator<Item = (usize, String, &str)> {
    (1..).zip(text.lines()).filter_map(|(line_number, line)| {
        let line = line.split('*').next()?.trim();
        let (command, argument) = line.split_at(
            line.find(|it: char| !it.is_ascii_alphabetic())
                .unwrap_or(line.len()),
        );
        (!line.is_empty()).then(|| (line_number, command.to_uppercase(), argument.trim()))
    })
}

pub(super) fn is_openair(start: &str) -> bool {
    commands(start).any(|(_, command, class)| command == "AC" && !class.is_empty())
}

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), String> {
    gatherer.expect(Coordinates::Degrees)?;
    let earth = Geodesic::wgs84();
    let mut zone: Option<Airspace> = None;
    for (line, command, argument) in commands(text) {
        if command == "AC"
            && let Some(done) = zone.replace(Airspace::new(line))
        {
            done.finish(gatherer)?;
        }
        match &mut zone {
            Some(zone) => {
                if let Err(problem) = zone.obey(&command, argument, &earth) {
                    zone.feature.spoil(format!(
                        "line {line}, '{command} {argument:.60}', {problem}"
                    ));
                }
            }
            None if matches!(&*command, "DP" | "DA" | "DB" | "DC") => {
                return Err(format!(
                    "line {line} draws a zone before any AC line. Add one"
                ));
            }
            None => {}
        }
    }
    zone.map_or(Ok(()), |done| done.finish(gatherer))
}

/// A zone as far as it has been read.
struct Airspace {
    feature: Feature,
    outline: Vec<Point2<f64>>,
    centre: Option<LatLon>,
    is_clockwise: bool,
    floor: Result<Option<Given>, String>,
    top: Result<Option<Given>, String>,
}

impl Airspace {
    fn new(line: usize) -> Self {
        Self {
            feature: Feature::new(format!("the zone at line {line}")),
            outline: Vec::new(),
            centre: None,
            is_clockwise: true,
            floor: Ok(None),
            top: Ok(None),
        }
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
        let mut describe = |key: &str| {
            self.feature
                .properties
                .push((key.to_owned(), argument.into()))
        };
        match command {
            "AC" => describe("class"),
            "AY" => describe("type"),
            "AN" => describe("name"),
            "AL" => self.floor = height("AL", argument, Bound::Floor),
            "AH" => self.top = height("AH", argument, Bound::Top),
            "V" => self.set(argument)?,
            "DP" => {
                let [corner] = places(argument)?;
                self.outline.push(degrees(corner));
            }
            "DC" => {
                let [radius_nm] = numbers(argument)?;
                let centre = degrees(centre?);
                self.feature.add(Geometry::Circle {
                    centre,
                    radius_m: radius_nm * NAUTICAL_MILE_M,
                });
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
            "DY" => {
                self.outline.extend(places::<1>(argument)?.map(degrees));
                return Err("is an airway, which is not read. Draw it with DP lines");
            }
            _ if IGNORED.contains(&command) => {}
            _ => return Err("is not a command of OpenAir. Correct it, or start it with *"),
        }
        Ok(())
    }

    fn set(&mut self, assignment: &str) -> Result<(), &'static str> {
        let (name, value) = assignment.split_once('=').unwrap_or_default();
        match (&*name.trim().to_uppercase(), value.trim()) {
            ("X", place) => self.centre = Some(places::<1>(place)?[0]),
            ("D", "+") => self.is_clockwise = true,
            ("D", "-") => self.is_clockwise = false,
            ("W" | "Z", _) => {}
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
            let share = f64::from(step) / steps;
            let radius_m = radii_m[0] + (radii_m[1] - radii_m[0]) * share;
            let bearing_deg = bearings_deg[0] + sense * sweep_deg * share;
            self.outline
                .push(degrees(towards(earth, centre, bearing_deg, radius_m)));
        }
        Ok(())
    }

    fn finish(mut self, gatherer: &mut Gatherer) -> Result<(), String> {
        if !self.outline.is_empty() {
            self.feature.add(Geometry::Polygon(vec![self.outline]));
        }
        if self.feature.parts.is_empty() {
            // Files open with such records to set each class's colours. One with heights has lost its outline.
            if self.feature.problem.is_none()
                && matches!((&self.floor, &self.top), (Ok(None), Ok(None)))
            {
                return Ok(());
            }
            self.feature
                .spoil("it has no outline. Complete or remove it");
            if let Some(centre) = self.centre {
                self.feature.add(Geometry::Point(degrees(centre)));
            }
        }
        let all = match (self.floor, self.top) {
            (Ok(floor), Ok(top)) => Heights::between(floor, top),
            (Err(problem), _) | (_, Err(problem)) => Heights::Unclear(problem),
        };
        for Part { heights, .. } in &mut self.feature.parts {
            *heights = Some(all.clone());
        }
        gatherer.add(self.feature)
    }
}

/// In this format a bare number is in feet, and feet are above sea level.
fn height(command: &str, text: &str, bound: Bound) -> Result<Option<Given>, String> {
    let read = || {
        let (number, words) = split_number(text).ok_or("is not an altitude")?;
        let words = words.to_lowercase().replace("alt", "msl");
        let mut wording = Wording::default()
            .and(&words)
            .ok_or("has a unit or a datum that is unknown")?;
        wording.unit_m.get_or_insert(FOOT_M);
        if number.is_some() {
            wording.reference.get_or_insert(Reference::Sea);
        }
        interpret(number, wording, bound)
    };
    read()
        .map(Some)
        .map_err(|problem| format!("'{command}' ({text:.40}) {problem}"))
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
