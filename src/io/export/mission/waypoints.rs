//! Mission Planner's `.waypoints`: a header, home, and a row of 12 fields for each item.

use std::fmt::Write;

use crate::error::Result;
use crate::io::vector::waypoints::{HEADER, rows};
use crate::message::{Message, message};
use crate::mission::model::{Item, command, frame, given};
use crate::mission::{Airframe, Autopilot, Mission};
use crate::terrain::LatLon;

pub(super) fn write(mission: &Mission) -> Result<String, Message> {
    refuse_patterns(mission)?;
    let home = mission.home.unwrap_or(LatLon::new(0.0, 0.0));
    let home = Item::new(
        command::WAYPOINT,
        frame::SEA,
        home,
        mission.home_m.unwrap_or(0.0),
    );
    let mut text = format!("{HEADER}\n");
    // Not every reader takes NaN, and to ArduPilot 0 means the same. To PX4 a yaw of 0 means north.
    let has_yaw = mission.autopilots().contains(&Autopilot::Px4)
        && mission.airframe.is_none_or(|it| it == Airframe::Rotorcraft);
    let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
    for (index, item) in [&home].into_iter().chain(&mission.items).enumerate() {
        let is_current = u8::from(index == 0);
        let mut params = item.params.map(or_zero);
        if has_yaw
            && index > 0
            && matches!(
                item.command,
                command::WAYPOINT | command::LAND | command::TAKE_OFF
            )
        {
            params[3] = item.params[3];
        }
        let params = params.map(|param| param.to_string()).join("\t");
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

pub(super) fn read(text: &str) -> Result<Mission, Message> {
    let mut mission = Mission::default();
    let mut indices = Vec::new();
    for (position, row) in rows(text)?.into_iter().enumerate() {
        let item = Item {
            params: row.params,
            continues: row.continues,
            ..Item::new(row.command, row.frame, row.at, row.altitude_m)
        };
        if position == 0 && row.index == 0 && item.command == command::WAYPOINT {
            mission.home = given(item.at);
            mission.home_m = Some(item.altitude_m).filter(|home_m| home_m.is_finite());
        } else {
            mission.items.push(item);
            indices.push(f64::from(row.index));
        }
    }
    mission.aim_jumps(&indices);
    Ok(mission)
}

/// A pattern that lists no waypoints has no MAVLink items to write.
pub(super) fn refuse_patterns(mission: &Mission) -> Result<(), Message> {
    let pattern = mission
        .items
        .iter()
        .find(|item| item.command == crate::mission::model::command::PATTERN);
    pattern.map_or(Ok(()), |item| {
        Err(message!(
            "cannot be written, as {}. Remove it first",
            item.describe()
        ))
    })
}
