//! QGroundControl's `.plan`.

use serde_json::{Value, json};

use super::waypoints::refuse_patterns;
use crate::io::vector::fence::{FenceOutline, areas_of_plan};
use crate::message::{Message, Notice, NoticeKind, message};
use crate::mission::model::{Item, Kept, command, frame, given};
use crate::mission::{Airframe, Autopilot, Fence, FenceShape, Mission, RallyPoint};
use crate::terrain::LatLon;

/// MAVLink's `MAV_AUTOPILOT`. Any other is written as 0, for generic.
const FIRMWARES: [(u64, Autopilot); 2] = [(3, Autopilot::ArduPilot), (12, Autopilot::Px4)];
/// MAVLink's `MAV_TYPE`, for a fixed wing, a quadrotor and a rover.
const VEHICLE_TYPES: [(u64, Airframe); 3] = [
    (1, Airframe::Aeroplane),
    (2, Airframe::Rotorcraft),
    (10, Airframe::Rover),
];
/// The same for a VTOL with separate rotors for hovering.
const VTOL_TYPE: u64 = 22;
/// QGroundControl's own numbers for frames. It has 0 for a mission that mixes them.
const ALTITUDE_MODES: [(u16, u8); 3] = [(frame::HOME, 1), (frame::SEA, 2), (frame::TERRAIN, 4)];
/// Each fix of a flight is tested against each side. No autopilot holds this many.
const MOST_FENCE_CORNERS: usize = 2000;

pub(super) fn write(mission: &Mission, notes: &mut Vec<Notice>) -> Result<String, Message> {
    refuse_patterns(mission)?;
    let mut document = match &mission.kept {
        Kept::Plan(document) => document.clone(),
        _ => blank(mission),
    };
    if document["geoFence"].is_null() && !mission.fences.is_empty() {
        document["geoFence"] = blank(mission)["geoFence"].take();
    }
    if rally_points(&document, mission.home_m).is_ok_and(|own| own != mission.rally_points) {
        let points = mission
            .rally_points
            .iter()
            .map(|it| json!([it.at.lat, it.at.lon, it.altitude_m]));
        document["rallyPoints"] = json!({"version": 2, "points": Value::from_iter(points)});
    }
    if let Some((number, _)) = FIRMWARES.iter().find(|it| Some(it.1) == mission.autopilot) {
        document["mission"]["firmwareType"] = (*number).into();
    }
    let entries = document["mission"]["items"].as_array();
    if entries.is_some_and(|entries| entries.iter().any(|entry| entry["type"] == "ComplexItem")) {
        notes.push(Notice::note(
            NoticeKind::OutputFile,
            "surveys and other patterns are written as the plain items that they stand for",
        ));
    }
    let mut modes: Vec<_> = mission.items.iter().filter_map(altitude_mode).collect();
    modes.dedup();
    let plan = &mut document["mission"];
    plan["globalPlanAltitudeMode"] = if let [only] = modes[..] {
        only.into()
    } else {
        0.into()
    };
    if let Some(home) = mission.home {
        plan["plannedHomePosition"] = json!([home.lat, home.lon, mission.home_m.unwrap_or(0.0)]);
    }
    plan["items"] = (1..)
        .zip(&mission.items)
        .map(|(number, item)| entry(number, item))
        .collect();
    Ok(format!("{document:#}\n"))
}

fn blank(mission: &Mission) -> Value {
    let vehicle_type = VEHICLE_TYPES
        .iter()
        .find(|(_, airframe)| Some(*airframe) == mission.airframe);
    let is_vtol = mission
        .items
        .iter()
        .any(|it| it.command == command::VTOL_TAKE_OFF);
    let vehicle_type = if is_vtol {
        VTOL_TYPE
    } else {
        vehicle_type.map_or(0, |it| it.0)
    };
    let mut plan = json!({"version": 2, "firmwareType": 0, "vehicleType": vehicle_type});
    if let Some(speed_m_s) = mission.speed_m_s {
        plan["cruiseSpeed"] = speed_m_s.into();
        plan["hoverSpeed"] = speed_m_s.into();
    }
    let mut circles = Vec::new();
    let mut polygons = Vec::new();
    for fence in &mission.fences {
        match &fence.shape {
            FenceShape::Polygon(corners) => {
                let corners: Value = corners.iter().map(|at| json!([at.lat, at.lon])).collect();
                polygons.push(
                    json!({"version": 1, "inclusion": fence.is_inclusion, "polygon": corners}),
                );
            }
            FenceShape::Circle { centre, radius_m } => {
                let circle = json!({"center": [centre.lat, centre.lon], "radius": radius_m});
                circles
                    .push(json!({"version": 1, "inclusion": fence.is_inclusion, "circle": circle}));
            }
        }
    }
    json!({
        "fileType": "Plan", "version": 1, "groundStation": "Switchback", "mission": plan,
        "geoFence": {"version": 2, "circles": circles, "polygons": polygons},
        "rallyPoints": {"version": 2, "points": []},
    })
}

fn altitude_mode(item: &Item) -> Option<u8> {
    let mode = ALTITUDE_MODES
        .iter()
        .find(|(frame, _)| *frame == frame::plain(item.frame));
    mode.filter(|_| item.has_altitude()).map(|&(_, mode)| mode)
}

fn entry(number: usize, item: &Item) -> Value {
    let params = [
        &item.params[..],
        &[item.at.lat, item.at.lon, item.altitude_m],
    ]
    .concat();
    let mut entry = json!({
        "type": "SimpleItem", "command": item.command, "frame": item.frame, "doJumpId": number,
        "autoContinue": item.continues, "params": params,
    });
    if let Some(mode) = altitude_mode(item) {
        entry["Altitude"] = item.altitude_m.into();
        entry["AltitudeMode"] = mode.into();
        entry["AMSLAltAboveTerrain"] = Value::Null;
    }
    entry
}

pub(super) fn read(document: Value) -> Result<Mission, Message> {
    let plan = &document["mission"];
    let entries = plan["items"]
        .as_array()
        .ok_or("holds no mission items. Save it as a .plan")?;
    let mut mission = Mission::default();
    let mut jump_ids = Vec::new();
    for entry in entries {
        // A survey or a corridor scan lists the items that it stands for.
        let listed = entry["TransectStyleComplexItem"]["Items"]
            .as_array()
            .filter(|parts| !parts.is_empty());
        if entry["type"] == "ComplexItem" && listed.is_none() {
            mission
                .items
                .extend(landing_pattern(entry).unwrap_or_else(|| vec![unlisted_pattern(entry)]));
        } else {
            for part in listed.map_or(std::slice::from_ref(entry), Vec::as_slice) {
                let number = mission.items.len() + 1;
                let needs = "needs a command, a frame and 7 numbers as params. Save it again in QGroundControl";
                mission
                    .items
                    .push(item(part).ok_or_else(|| format!("item {number}: {needs}"))?);
                jump_ids.push(part["doJumpId"].as_f64().unwrap_or(number as f64));
            }
        }
        jump_ids.extend((jump_ids.len()..mission.items.len()).map(|index| index as f64 + 1.0));
    }
    mission.aim_jumps(&jump_ids);
    mission.home = lat_lon(&plan["plannedHomePosition"]).and_then(given);
    mission.home_m = plan["plannedHomePosition"][2].as_f64();
    mission.autopilot = FIRMWARES
        .iter()
        .find(|(number, _)| plan["firmwareType"] == *number)
        .map(|it| it.1);
    mission.airframe = VEHICLE_TYPES
        .iter()
        .find(|(number, _)| plan["vehicleType"] == *number)
        .map(|it| it.1);
    read_fences(&document["geoFence"], &mut mission);
    match rally_points(&document, mission.home_m) {
        Ok(points) => mission.rally_points = points,
        Err(number) => mission.unread.push(message!(
            "rally point {number} is not checked: it has no place and altitude above home"
        )),
    }
    mission.kept = Kept::Plan(document);
    Ok(mission)
}

/// They are above home in version 2, and have a frame in version 3. The error is the number of one that is unreadable.
fn rally_points(document: &Value, home_m: Option<f64>) -> Result<Vec<RallyPoint>, usize> {
    let point = |entry: &Value| {
        let place = entry.get("coordinate").unwrap_or(entry);
        let zero_m = match entry
            .get("frame")
            .map(|it| Some(frame::plain(u16::try_from(it.as_u64()?).ok()?)))
        {
            None | Some(Some(frame::HOME)) => 0.0,
            Some(Some(frame::SEA)) => home_m?,
            _ => return None,
        };
        Some(RallyPoint {
            at: lat_lon(place)?,
            altitude_m: place[2].as_f64()? - zero_m,
        })
    };
    let entries = document["rallyPoints"]["points"]
        .as_array()
        .into_iter()
        .flatten();
    (1..)
        .zip(entries)
        .map(|(number, entry)| point(entry).ok_or(number))
        .collect()
}

fn item(entry: &Value) -> Option<Item> {
    let code = |name: &str| u16::try_from(entry[name].as_u64()?).ok();
    let number = |value: &Value| {
        if value.is_null() {
            Some(f64::NAN)
        } else {
            value.as_f64()
        }
    };
    // Early plans keep the place apart from the other four parameters, and the earliest name each of those.
    let named = ["param1", "param2", "param3", "param4"].map(|name| entry[name].clone());
    let params = entry["params"].as_array().map_or(&named[..], Vec::as_slice);
    let place = entry["coordinate"]
        .as_array()
        .map(Vec::as_slice)
        .or_else(|| params.get(4..))?;
    let ([first, second, third, fourth, ..], [lat, lon, altitude]) = (params, place) else {
        return None;
    };
    let at = LatLon::new(number(lat)?, number(lon)?);
    Some(Item {
        params: [
            number(first)?,
            number(second)?,
            number(third)?,
            number(fourth)?,
        ],
        continues: entry["autoContinue"] != false,
        ..Item::new(code("command")?, code("frame")?, at, number(altitude)?)
    })
}

/// The items that QGroundControl uploads for an aeroplane's or a VTOL's landing pattern.
fn landing_pattern(entry: &Value) -> Option<Vec<Item>> {
    let landing_command = match entry["complexItemType"].as_str()? {
        "fwLandingPattern" => command::LAND,
        "vtolLandingPattern" => command::VTOL_LAND,
        _ => return None,
    };
    // Version 1 has a flag for each of its two altitudes.
    let item = |command: u16, place: &Value, own_flag: &str| {
        let is_relative = entry["altitudesAreRelative"]
            .as_bool()
            .or(entry[own_flag].as_bool())?;
        let frame = if is_relative { frame::HOME } else { frame::SEA };
        Some(Item::new(
            command,
            frame,
            lat_lon(place)?,
            place[2].as_f64()?,
        ))
    };
    let place = entry
        .get("landingApproachCoordinate")
        .or(entry.get("loiterCoordinate"))?;
    let mut approach = item(command::WAYPOINT, place, "loiterAltitudeRelative")?;
    if entry["useLoiterToAlt"] != false {
        let sense = if entry["loiterClockwise"] == false {
            -1.0
        } else {
            1.0
        };
        approach.command = command::LOITER_TO_ALTITUDE;
        approach.params = [1.0, sense * entry["loiterRadius"].as_f64()?, 0.0, 1.0];
    }
    let mut items = vec![Item::aside(command::LAND_START, [0.0; 4])];
    if let Some(speed_m_s) = entry["finalApproachSpeed"]
        .as_f64()
        .filter(|_| entry["useDoChangeSpeed"] == true)
    {
        items.push(Item::aside(
            command::CHANGE_SPEED,
            [0.0, speed_m_s, -1.0, 0.0],
        ));
    }
    if entry["stopTakingPhotos"] == true {
        items.extend(
            [command::CAMERA_BY_DISTANCE, command::STOP_PHOTOS]
                .map(|command| Item::aside(command, [0.0; 4])),
        );
    }
    if entry["stopVideoPhotos"] == true || entry["stopTakingVideo"] == true {
        items.push(Item::aside(command::STOP_VIDEO, [0.0; 4]));
    }
    items.extend([
        approach,
        item(
            landing_command,
            &entry["landCoordinate"],
            "landAltitudeRelative",
        )?,
    ]);
    Some(items)
}

fn unlisted_pattern(entry: &Value) -> Item {
    Item {
        kept: vec![entry["complexItemType"].to_string()],
        ..Item::aside(command::PATTERN, [0.0; 4])
    }
}

fn lat_lon(place: &Value) -> Option<LatLon> {
    Some(LatLon::new(place[0].as_f64()?, place[1].as_f64()?))
}

fn read_fences(geo_fence: &Value, mission: &mut Mission) {
    let mut corners = 0;
    for (number, area) in (1..).zip(areas_of_plan(geo_fence)) {
        let fence = area.and_then(|area| {
            let shape = match area.outline {
                FenceOutline::Polygon(corners) => FenceShape::Polygon(corners),
                FenceOutline::Circle { centre, radius_m } => FenceShape::Circle {
                    centre: centre
                        .or(mission.home)
                        .ok_or("it is round home, which the file does not give")?,
                    radius_m,
                },
            };
            let is_inclusion = area.is_inclusion;
            Ok(Fence {
                is_inclusion,
                shape,
            })
        });
        corners += fence.as_ref().map_or(0, |fence| fence.shape.corner_count());
        match fence {
            Ok(_) if corners > MOST_FENCE_CORNERS => {
                mission.unread.push(message!("fences from number {number} on are not checked: they have over {MOST_FENCE_CORNERS} corners in all"));
                return;
            }
            Ok(fence) => mission.fences.push(fence),
            Err(problem) => mission
                .unread
                .push(message!("fence {number} is not checked: {}", problem)),
        }
    }
}
