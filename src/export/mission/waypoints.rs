//! Mission Planner's `.waypoints`: a header, home, and a row of 12 fields for each item.

use std::fmt::Write;

use super::refuse_patterns;
use crate::mission::Mission;
use crate::mission::model::{Item, command, frame, given};
use crate::number;
use crate::terrain::LatLon;

const HEADER: &str = "QGC WPL 110";

pub(super) fn write(mission: &Mission) -> Result<String, String> {
    refuse_patterns(mission)?;
    let home = mission.home.unwrap_or(LatLon::new(0.0, 0.0));
    let home = Item::new(
        command::WAYPOINT,
        frame::SEA,
        home,
        mission.home_m.unwrap_or(0.0),
    );
    let mut text = format!("{HEADER}\n");
    // Not every reader takes NaN, and to ArduPilot 0 means the same.
    let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
    for (index, item) in [&home].into_iter().chain(&mission.items).enumerate() {
        let is_current = u8::from(index == 0);
        let params = item
            .params
            .map(|param| or_zero(param).to_string())
            .join("\t");
        let [lat, lon, altitude_m] = [item.at.lat, item.at.lon, item.altitude_m].map(or_zero);
        let _ = writeln!(
            text,
            "{index}\t{is_current}\t{}\t{}\t{params}\t{lat:.12}\t{lon:.12}\t{altitude_m:.6}\t{}",
            item.frame,
            item.command,
            u8::from(item.continues)
        );
    }
    Ok(text)
}

pub(super) fn read(text: &str) -> Result<Mission, String> {
    let numbered = (1..).zip(text.lines().map(str::trim));
    let mut lines = numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    if let Some((_, header)) = lines.next().filter(|(_, header)| *header != HEADER) {
        return Err(format!(
            "starts with '{header:.30}', and only {HEADER} is read. Save it in that form"
        ));
    }
    let mut mission = Mission::default();
    let mut indices = Vec::new();
    for (position, (number, line)) in lines.enumerate() {
        let (index, item) = row(line).ok_or_else(|| {
            format!(
                "line {number} is not a mission item. Give 12 numbers: index, current, frame, command, four \
                 parameters, latitude, longitude, altitude and autocontinue"
            )
        })?;
        if position == 0 && index == 0 && item.command == command::WAYPOINT {
            mission.home = given(item.at);
            mission.home_m = Some(item.altitude_m).filter(|home_m| home_m.is_finite());
        } else {
            mission.items.push(item);
            indices.push(f64::from(index));
        }
    }
    mission.aim_jumps(&indices);
    Ok(mission)
}

fn row(line: &str) -> Option<(u32, Item)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let &[index, _, frame, command, ref numbers @ .., continues] = fields.as_slice() else {
        return None;
    };
    // Older stations wrote the decimal comma of their locale.
    let numbers: Vec<f64> = numbers
        .iter()
        .map(|text| number::plain(text))
        .collect::<Option<_>>()?;
    let &[first, second, third, fourth, lat, lon, altitude_m] = numbers.as_slice() else {
        return None;
    };
    let item = Item {
        params: [first, second, third, fourth],
        continues: continues != "0",
        ..Item::new(
            command.parse().ok()?,
            frame.parse().ok()?,
            LatLon::new(lat, lon),
            altitude_m,
        )
    };
    Some((index.parse().ok()?, item))
}
