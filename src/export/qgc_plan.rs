//! QGroundControl's `.plan`.

use serde_json::{Value, json};

use super::mission::{FRAME_HOME, Item, Mission};
use crate::{LatLon, Limit, Spec, Vehicle};

pub(super) fn write(mission: &Mission, vehicle: &Vehicle) -> String {
    let is_above_home = mission.items.iter().all(|item| item.frame == FRAME_HOME);
    let mode = if is_above_home { 1 } else { 2 };
    let items = mission.items.iter().enumerate().map(|(index, item)| {
        json!({
            "type": "SimpleItem", "command": item.command, "frame": item.frame, "doJumpId": index + 1,
            "autoContinue": true, "params": [0, 0, 0, null, item.at.lat, item.at.lon, item.altitude_m],
            "Altitude": item.altitude_m, "AltitudeMode": mode, "AMSLAltAboveTerrain": null,
        })
    });
    let (fixed_wing, quadrotor, rover) = (1, 2, 10);
    let aircraft = if vehicle.limit(Limit::TurnRadius).is_some_and(|it| it > 0.0) {
        fixed_wing
    } else {
        quadrotor
    };
    let document = json!({
        "fileType": "Plan", "version": 1, "groundStation": "Switchback",
        "mission": {
            "version": 2, "firmwareType": 0, "vehicleType": if vehicle.flies() { aircraft } else { rover },
            "cruiseSpeed": vehicle.spec(Spec::Speed), "hoverSpeed": vehicle.spec(Spec::Speed),
            "globalPlanAltitudeMode": mode,
            "plannedHomePosition": [mission.home.lat, mission.home.lon, mission.home_m],
            "items": items.collect::<Value>(),
        },
        "geoFence": {"version": 2, "circles": [], "polygons": []},
        "rallyPoints": {"version": 2, "points": []},
    });
    format!("{document:#}\n")
}

pub(super) fn read(document: &Value) -> Result<Mission, String> {
    let listed = document["mission"]["items"]
        .as_array()
        .ok_or("holds no mission items. Save it as a .plan")?;
    let mut items = Vec::new();
    for (index, entry) in listed.iter().enumerate() {
        let blame = |problem: String| format!("item {}: {problem}", index + 1);
        // A survey or a corridor scan lists the items that it stands for.
        let parts = match (
            entry["TransectStyleComplexItem"]["Items"].as_array(),
            entry["type"] == "ComplexItem",
        ) {
            (_, false) => std::slice::from_ref(entry),
            (Some(parts), true) if !parts.is_empty() => parts,
            _ => {
                return Err(blame(format!(
                    "the complex item {} does not list its waypoints. Upload the plan to a vehicle or simulator, \
                     download it and save that",
                    entry["complexItemType"]
                )));
            }
        };
        for part in parts {
            let needs =
                "needs a command, a frame and 7 numbers as params. Save it again in QGroundControl";
            items.push(item(part).ok_or_else(|| blame(needs.to_owned()))?);
        }
    }
    let [lat, lon, home_m] = [0, 1, 2]
        .map(|at| number(&document["mission"]["plannedHomePosition"][at]).unwrap_or(f64::NAN));
    Ok(Mission {
        home: LatLon::new(lat, lon),
        home_m,
        items,
    })
}

fn item(entry: &Value) -> Option<Item> {
    let code = |name: &str| u16::try_from(entry[name].as_u64()?).ok();
    // Early plans keep the place apart from the other four parameters.
    let place = entry["coordinate"]
        .as_array()
        .map(Vec::as_slice)
        .or_else(|| entry["params"].as_array()?.get(4..))?;
    let [lat, lon, altitude] = place else {
        return None;
    };
    let at = LatLon::new(number(lat)?, number(lon)?);
    Some(Item {
        command: code("command")?,
        frame: code("frame")?,
        at,
        altitude_m: number(altitude)?,
    })
}

fn number(value: &Value) -> Option<f64> {
    if value.is_null() {
        Some(f64::NAN)
    } else {
        value.as_f64()
    }
}
