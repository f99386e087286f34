//! Mission Planner's `.waypoints`.

use super::mission::{FRAME_SEA, Item, Mission, WAYPOINT};
use crate::LatLon;

pub(super) fn write(mission: &Mission) -> String {
    let home = Item {
        command: WAYPOINT,
        frame: FRAME_SEA,
        at: mission.home,
        altitude_m: mission.home_m,
    };
    let rows = [home].into_iter().chain(mission.items.iter().copied()).enumerate().map(|(index, item)| {
        let (Item { command, frame, at: LatLon { lat, lon }, altitude_m }, current) = (item, u8::from(index == 0));
        format!("{index}\t{current}\t{frame}\t{command}\t0\t0\t0\t0\t{lat:.12}\t{lon:.12}\t{altitude_m:.6}\t1\n")
    });
    format!("QGC WPL 110\n{}", rows.collect::<String>())
}

pub(super) fn read(text: &str) -> Result<Mission, String> {
    let mut lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    if let Some((_, header)) = lines.next().filter(|(_, header)| *header != "QGC WPL 110") {
        return Err(format!(
            "starts with '{header:.30}', and only QGC WPL 110 is read. Save it in that form"
        ));
    }
    let mut mission = Mission {
        home: LatLon::new(0.0, 0.0),
        home_m: f64::NAN,
        items: Vec::new(),
    };
    for (position, (number, line)) in lines.enumerate() {
        let (index, item) = row(line).ok_or_else(|| {
            format!(
                "line {number} is not a mission item. Give 12 numbers: index, current, frame, command, four \
                 parameters, latitude, longitude, altitude and autocontinue"
            )
        })?;
        if position == 0 && index == 0 && item.command == WAYPOINT {
            (mission.home, mission.home_m) = (item.at, item.altitude_m);
        } else {
            mission.items.push(item);
        }
    }
    Ok(mission)
}

fn row(line: &str) -> Option<(u32, Item)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let &[index, _, frame, command, _, _, _, _, lat, lon, altitude, _] = fields.as_slice() else {
        return None;
    };
    // Older stations wrote the decimal comma of their locale.
    let number = |text: &str| text.replace(',', ".").parse::<f64>().ok();
    let (at, altitude_m) = (LatLon::new(number(lat)?, number(lon)?), number(altitude)?);
    Some((
        index.parse().ok()?,
        Item {
            command: command.parse().ok()?,
            frame: frame.parse().ok()?,
            at,
            altitude_m,
        },
    ))
}
