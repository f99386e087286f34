//! Litchi's CSV: a row for each waypoint, with its altitude above the take-off or the ground.

use csv::StringRecord;
use geo::{Bearing, Haversine, Point};

use crate::io::number;
use crate::io::table::{self, TOO_MANY_FIELDS, Table};
use crate::message::{Message, Notice, NoticeKind, message};
use crate::mission::model::{Item, Kept, command, frame};
use crate::mission::{Autopilot, Mission};
use crate::terrain::LatLon;
use crate::units;

const ACTIONS: usize = 15;
const BEFORE_ACTIONS: &str = "latitude,longitude,altitude(m),heading(deg),curvesize(m),rotationdir,gimbalmode,gimbalpitchangle";
const AFTER_ACTIONS: &str = "altitudemode,speed(m/s),poi_latitude,poi_longitude,poi_altitude(m),poi_altitudemode,photo_timeinterval,photo_distinterval";
/// For an action or an interval that is not used.
const UNUSED: &str = "-1";
/// The types of action that every autopilot has.
const WAIT: f64 = 0.0;
const PHOTO: f64 = 1.0;
const TILT: f64 = 5.0;
/// Litchi's longest wait in one action.
const LONGEST_WAIT_MS: f64 = 32_000.0;
/// The `gimbalmode` that turns the gimbal to each waypoint's own pitch. With 1 it looks at a point of interest.
const OWN_PITCH: f64 = 2.0;

/// A column's name without its unit, and the unit.
fn split(name: &str) -> (String, &str) {
    let (name, unit) = name.split_once('(').unwrap_or((name, ""));
    (
        name.replace(' ', "").to_lowercase(),
        unit.trim_end_matches(')'),
    )
}

/// A table's columns, by name.
struct Columns<'a>(&'a [String]);

impl Columns<'_> {
    fn find(&self, wanted: &str) -> Option<usize> {
        self.0.iter().position(|name| split(name).0 == wanted)
    }

    /// The metres, metres a second or degrees in a column's unit.
    fn unit(&self, column: usize) -> Result<f64, Message> {
        let name = &self.0[column];
        let one = format!("1{}", split(name).1);
        units::length_m(&one)
            .or(units::speed_m_s(&one))
            .or((one == "1deg").then_some(1.0))
            .ok_or_else(|| message!("the unit of '{name}' is unknown. Use (m) or (ft)"))
    }

    /// In metres where it has a unit; `None` if there is no such column.
    fn value(&self, row: &[String], wanted: &str) -> Result<Option<f64>, Message> {
        let Some(column) = self.find(wanted) else {
            return Ok(None);
        };
        let text = row.get(column).map_or("", String::as_str);
        let value = number::plain(text).filter(|value| value.is_finite());
        let value =
            value.ok_or_else(|| format!("{} is '{text:.40}'; give a number", self.0[column]))?;
        Ok(Some(value * self.unit(column)?))
    }
}

/// `None` for a table that is not Litchi's.
pub(super) fn read(text: &str) -> Result<Option<Mission>, Message> {
    let is_header = |row: &StringRecord| {
        let has = |wanted: &str| row.iter().any(|name| split(name).0 == wanted);
        has("latitude")
            && has("longitude")
            && ["curvesize", "altitudemode", "gimbalmode", "rotationdir"]
                .into_iter()
                .any(has)
    };
    let Some(table) = Table::find(text, is_header) else {
        return Ok(None);
    };
    let names: Vec<String> = table.header.iter().map(str::to_owned).collect();
    let mut mission = Mission {
        autopilot: Some(Autopilot::Litchi),
        ..Mission::default()
    };
    for row in table.rows() {
        let item = match table.overflows(&row) {
            true => Err(TOO_MANY_FIELDS.into()),
            false => waypoint(&Columns(&names), &row),
        };
        mission
            .items
            .push(item.map_err(|problem| table::blame(&row, problem))?);
    }
    if mission.items.is_empty() {
        return Err("has no waypoints under its header. Add a row for each".into());
    }
    mission.kept = Kept::LitchiHeader(names);
    Ok(Some(mission))
}

fn waypoint(columns: &Columns, row: &StringRecord) -> Result<Item, Message> {
    // Litchi itself reads only decimal points.
    let respelled = |field: &str| {
        number::plain(field).map_or_else(|| field.to_owned(), |value| value.to_string())
    };
    let fields: Vec<String> = row.iter().take(columns.0.len()).map(respelled).collect();
    let needed = |name: &str| {
        columns
            .value(&fields, name)?
            .ok_or_else(|| message!("there is no {name} column. Add it"))
    };
    let frame = match columns.value(&fields, "altitudemode")? {
        None | Some(0.0) => frame::HOME,
        Some(1.0) => frame::TERRAIN,
        Some(other) => {
            return Err(message!(
                "altitudemode is {other}; give 0 for above the take-off or 1 for above the ground"
            ));
        }
    };
    let at = LatLon::new(needed("latitude")?, needed("longitude")?);
    let mut item = Item::new(command::WAYPOINT, frame, at, needed("altitude")?);
    item.curve_m = columns.value(&fields, "curvesize")?.unwrap_or(0.0);
    item.speed_m_s = columns.value(&fields, "speed")?;
    read_actions(
        &|name| columns.value(&fields, name).ok().flatten(),
        &mut item,
    );
    Ok(Item {
        kept: fields,
        ..item
    })
}

fn read_actions(value: &dyn Fn(&str) -> Option<f64>, item: &mut Item) {
    let camera = &mut item.camera;
    let interval = |name| value(name).filter(|&it| it > 0.0);
    camera.photo_every_m = interval("photo_distinterval");
    camera.other = interval("photo_timeinterval").map(|_| "photo_timeinterval".to_owned());
    match value("gimbalmode") {
        Some(OWN_PITCH) => camera.pitch_deg = value("gimbalpitchangle"),
        Some(1.0) => camera.other = Some("gimbalmode 1".to_owned()),
        _ => {}
    }
    for number in 1..=ACTIONS {
        let param = value(&format!("actionparam{number}")).unwrap_or(0.0);
        match value(&format!("actiontype{number}")) {
            None | Some(..0.0) => {}
            Some(WAIT) => item.params[0] += param.max(0.0) / 1e3,
            Some(PHOTO) => camera.takes_photo = true,
            Some(TILT) => camera.pitch_deg = Some(param),
            Some(other) => camera.other = Some(format!("of type {other}")),
        }
    }
}

/// The columns of a new waypoint that hold its wait and its camera's work. The gimbal keeps `pitch_deg` between actions.
fn work_values(item: &Item, pitch_deg: &mut Option<f64>) -> Vec<(String, f64)> {
    let mut actions = Vec::from_iter(item.camera.pitch_deg.map(|pitch_deg| (TILT, pitch_deg)));
    let mut wait_ms = (item.params[0] * 1e3).round();
    while wait_ms > 0.0 && actions.len() + 1 < ACTIONS {
        actions.push((WAIT, wait_ms.min(LONGEST_WAIT_MS)));
        wait_ms -= LONGEST_WAIT_MS;
    }
    actions.extend(item.camera.takes_photo.then_some((PHOTO, 0.0)));
    let columns = |(number, (kind, param))| {
        [
            (format!("actiontype{number}"), kind),
            (format!("actionparam{number}"), param),
        ]
    };
    let mut values = Vec::from_iter((1..).zip(actions).flat_map(columns));
    *pitch_deg = item.camera.pitch_deg.or(*pitch_deg);
    values.extend(pitch_deg.iter().flat_map(|&it| {
        [
            ("gimbalmode".to_owned(), OWN_PITCH),
            ("gimbalpitchangle".to_owned(), it),
        ]
    }));
    values.push((
        "photo_distinterval".to_owned(),
        item.camera.photo_every_m.unwrap_or(-1.0),
    ));
    values
}

pub(super) fn write(mission: &Mission, notes: &mut Vec<Notice>) -> Result<Vec<u8>, Message> {
    let names = match &mission.kept {
        Kept::LitchiHeader(names) => names.clone(),
        _ => {
            notes.push(
                Notice::note(NoticeKind::Operation, "Litchi's file holds no mission settings. In the app set the path to straight lines \
                 and the finish action to land, and take off at the first waypoint"),
            );
            let actions =
                (1..=ACTIONS).map(|number| format!("actiontype{number},actionparam{number},"));
            format!(
                "{BEFORE_ACTIONS},{}{AFTER_ACTIONS}",
                actions.collect::<String>()
            )
            .split(',')
            .map(str::to_owned)
            .collect()
        }
    };
    let columns = Columns(&names);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(&names)
        .map_err(|cause| cause.to_string())?;
    let mut row: Vec<String> = Vec::new();
    let is_new = !matches!(mission.kept, Kept::LitchiHeader(_));
    let mut pitch_deg = None;
    for (index, item) in mission.items.iter().enumerate() {
        row = if item.kept.is_empty() {
            carried_on(&names, &row)
        } else {
            item.kept.clone()
        };
        row.resize(names.len(), String::new());
        let is_above_ground = f64::from(u8::from(item.frame == frame::TERRAIN));
        let values = [
            ("latitude", item.at.lat),
            ("longitude", item.at.lon),
            ("altitude", item.altitude_m),
            ("altitudemode", is_above_ground),
            ("speed", item.speed_m_s.unwrap_or(0.0)),
        ];
        let mut values = Vec::from_iter(values.map(|(name, value)| (name.to_owned(), value)));
        if is_new {
            values.push(("heading".to_owned(), course_deg(&mission.items, index)));
            values.extend(work_values(item, &mut pitch_deg));
        }
        if columns
            .value(&row, "curvesize")
            .ok()
            .flatten()
            .is_some_and(|own_m| own_m > item.curve_m)
        {
            values.push(("curvesize".to_owned(), item.curve_m));
        }
        for (name, value) in values {
            if let Some(column) = columns.find(&name) {
                row[column] = (value / columns.unit(column)?).to_string();
            }
        }
        writer
            .write_record(&row)
            .map_err(|cause| cause.to_string())?;
    }
    writer.into_inner().map_err(|cause| message!("{cause}"))
}

/// The course from a waypoint to the next one that is elsewhere, or else that on which it is reached, in whole degrees.
fn course_deg(items: &[Item], index: usize) -> f64 {
    let point = |item: &Item| Point::new(item.at.lon, item.at.lat);
    let here = point(&items[index]);
    let next = items[index..].iter().map(point).find(|&at| at != here);
    let before = items[..index].iter().map(point).rfind(|&at| at != here);
    let leg = next
        .map(|next| (here, next))
        .or(before.map(|before| (before, here)));
    leg.map_or(0.0, |(from, to)| {
        Haversine.bearing(from, to).round().rem_euclid(360.0)
    })
}

/// The row of a new waypoint: no action and no curve, and the camera and the heading as they were before it.
fn carried_on(names: &[String], before: &[String]) -> Vec<String> {
    let field = |(column, name): (usize, &String)| {
        let name = split(name).0;
        let blank = if name.starts_with("actiontype") || name.starts_with("photo_") {
            UNUSED
        } else {
            "0"
        };
        let is_its_own = name.starts_with("action") || name == "curvesize";
        before
            .get(column)
            .filter(|_| !is_its_own)
            .map_or(blank, String::as_str)
            .to_owned()
    };
    names.iter().enumerate().map(field).collect()
}
