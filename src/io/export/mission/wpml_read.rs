//! Reads DJI's WPML: a zip with `waylines.wpml`, which is flown, and `template.kml`, which is for editing.

use roxmltree::Node;

use crate::io::number::finite;
use crate::io::text::decode;
use crate::io::vector::format::LARGEST_WPML_BYTES;
use crate::io::vector::opened_file::OpenedFile;
use crate::io::xml;
use crate::message::{Message, message};
use crate::mission::model::{Finish, Item, Kept, Launch, command, frame};
use crate::mission::{Autopilot, Mission};
use crate::terrain::{LatLon, geoid_height_m};

pub(super) const TEMPLATE: &str = "template.kml";
pub(super) const WAYLINES: &str = "waylines.wpml";
/// The elements of a waypoint that are written anew.
const REWRITTEN: [&str; 3] = ["Point", "index", "executeHeight"];

pub(super) fn read(input: &OpenedFile) -> Result<Mission, Message> {
    let mut archive = input.archive()?;
    let (mut files, mut bytes_left) = (Vec::new(), LARGEST_WPML_BYTES);
    for member in archive
        .members()
        .to_vec()
        .iter()
        .filter(|it| !it.path.ends_with('/'))
    {
        let content = archive.content(member, bytes_left)?;
        bytes_left -= content.len() as u64;
        files.push((member.path.clone(), content));
    }
    let unzipped = |name| {
        files
            .iter()
            .find(|it| is_named(&it.0, name))
            .map(|it| decode(&it.1))
    };
    let template = unzipped(TEMPLATE).filter(|text| text.contains("dji.com/wpmz"));
    let waylines = unzipped(WAYLINES).ok_or(
        "is a DJI mission with no waylines.wpml, which holds what is flown. Open it in DJI Pilot, and export it again",
    )?;
    let waylines = xml::parse(&waylines)?;
    let template = template.as_deref().map(xml::parse).transpose()?;
    let roots = [Some(&waylines), template.as_ref()].into_iter().flatten();
    let configs = Vec::from_iter(roots.flat_map(|it| xml::all(it.root_element(), "missionConfig")));
    let mut blank = Mission {
        autopilot: Some(Autopilot::Dji),
        ..Mission::default()
    };
    read_config(&configs, &mut blank)?;
    let route = |folder| {
        Ok(Mission {
            items: waypoints(folder)?,
            ..blank.clone()
        })
    };
    let routes: Result<Vec<_>, Message> = xml::all(waylines.root_element(), "Folder")
        .map(route)
        .collect();
    let mut routes = routes?.into_iter();
    let first = routes
        .next()
        .ok_or("has no route in its waylines.wpml. Export it again")?;
    // Each is marked as read from a file, and the first holds that.
    let further = routes.map(|route| Mission {
        kept: Kept::Dji(Vec::new()),
        ..route
    });
    Ok(Mission {
        further_routes: further.collect(),
        kept: Kept::Dji(files),
        ..first
    })
}

/// Whether a path in the archive is that of this file, in any folder.
pub(super) fn is_named(path: &str, name: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// An element as the file spells it.
pub(super) fn source(node: Node) -> String {
    node.document().input_text()[node.range()].to_owned()
}

pub(super) fn text_of(node: Node, name: &'static str) -> Option<String> {
    xml::all(node, name).next().map(xml::text)
}

pub(super) fn number_of(node: Node, name: &'static str) -> Result<Option<f64>, Message> {
    let number = |text: String| {
        finite(&text)
            .ok_or_else(|| xml::blame(node, format!("{name} is '{text:.40}'; give a number")))
    };
    text_of(node, name).map(number).transpose()
}

fn read_config(configs: &[Node], mission: &mut Mission) -> Result<(), Message> {
    let text = |name| configs.iter().find_map(|&config| text_of(config, name));
    let height_m = |name| {
        configs
            .iter()
            .find_map(|&config| number_of(config, name).transpose())
            .transpose()
    };
    mission.launch = Launch {
        least_height_m: height_m("takeOffSecurityHeight")?.unwrap_or(0.0),
        is_direct: text("flyToWaylineMode").is_some_and(|mode| mode == "pointToPoint"),
    };
    mission.parameters.return_altitude_m = height_m("globalRTHHeight")?;
    mission.goes_on_without_link = text("exitOnRCLost").is_some_and(|it| it == "goContinue");
    mission.finish = match text("finishAction").as_deref() {
        None | Some("noAction") => Finish::Unsaid,
        Some("autoLand") => Finish::Land,
        Some("gotoFirstWaypoint") => Finish::FirstWaypoint,
        Some("goHome") => Finish::ReturnHome,
        Some(other) => {
            mission.unread.push(message!(
                "the finishing action is not checked: '{other:.40}' is unknown"
            ));
            Finish::Unsaid
        }
    };
    // Unlike a waypoint, this is latitude first.
    let reference = text("takeOffRefPoint").unwrap_or_default();
    if let [Some(lat), Some(lon), ..] = reference.split(',').map(finite).collect::<Vec<_>>()[..] {
        mission.home = Some(LatLon::new(lat, lon));
    }
    Ok(())
}

fn waypoints(folder: Node) -> Result<Vec<Item>, Message> {
    let mode = text_of(folder, "executeHeightMode").unwrap_or_default();
    let frame = match mode.as_str() {
        "relativeToStartPoint" => frame::HOME,
        "WGS84" | "EGM96" => frame::SEA,
        "realTimeFollowSurface" => frame::TERRAIN,
        _ => {
            return Err(message!(
                "executeHeightMode is '{mode:.40}'; give relativeToStartPoint, WGS84 or realTimeFollowSurface"
            ));
        }
    };
    let usual_m_s = number_of(folder, "autoFlightSpeed")?;
    let mut indexed = Vec::new();
    for placemark in xml::all(folder, "Placemark") {
        let index = number_of(placemark, "index")?.unwrap_or(indexed.len() as f64);
        let mut item = waypoint(placemark, frame, index)?;
        item.speed_m_s = item.speed_m_s.or(usual_m_s);
        if mode == "WGS84" {
            item.altitude_m -= geoid_height_m(item.at);
        }
        indexed.push((index, item));
    }
    if indexed.is_empty() {
        return Err("has no waypoints in its waylines.wpml. Export it again".into());
    }
    indexed.sort_by(|a, b| a.0.total_cmp(&b.0));
    for group in xml::all(folder, "startActionGroup").chain(xml::all(folder, "actionGroup")) {
        read_actions(group, &mut indexed)?;
    }
    Ok(indexed.into_iter().map(|(_, item)| item).collect())
}

/// Gives each waypoint the camera's work of a group that covers it. `indexed` is in the order of its indices.
fn read_actions(group: Node, indexed: &mut [(f64, Item)]) -> Result<(), Message> {
    let first = number_of(group, "actionGroupStartIndex")?.unwrap_or(indexed[0].0);
    let last = number_of(group, "actionGroupEndIndex")?.unwrap_or(first);
    let trigger = text_of(group, "actionTriggerType");
    let every = number_of(group, "actionTriggerParam")?;
    let covered = indexed.partition_point(|it| it.0 < first)
        ..indexed.partition_point(|it| it.0 <= last.max(first));
    for action in xml::all(group, "action") {
        let function = text_of(action, "actionActuatorFunc").unwrap_or_default();
        let pitch_deg = number_of(action, "gimbalPitchRotateAngle")?;
        for (index, item) in &mut indexed[covered.clone()] {
            let camera = &mut item.camera;
            match (function.as_str(), trigger.as_deref()) {
                ("takePhoto", Some("multipleDistance" | "multipleTiming")) if *index == last => {}
                ("takePhoto", Some("multipleDistance")) => camera.photo_every_m = every,
                ("takePhoto", Some("multipleTiming")) => {
                    camera.photo_every_m = every
                        .zip(item.speed_m_s)
                        .map(|(seconds, speed_m_s)| seconds * speed_m_s)
                }
                ("takePhoto", _) => camera.takes_photo = true,
                ("gimbalRotate", _) => camera.pitch_deg = pitch_deg,
                ("hover", _) => {}
                (other, _) => camera.other = Some(format!("{other:.40}")),
            }
        }
    }
    Ok(())
}

fn waypoint(placemark: Node, frame: u16, index: f64) -> Result<Item, Message> {
    let lacks = |what: &str| {
        xml::blame(
            placemark,
            format!("the waypoint has no {what}. Export it again"),
        )
    };
    let coordinates = text_of(placemark, "coordinates").unwrap_or_default();
    let [Some(lon), Some(lat), ..] = coordinates.split(',').map(finite).collect::<Vec<_>>()[..]
    else {
        return Err(lacks("longitude and latitude"));
    };
    let altitude_m =
        number_of(placemark, "executeHeight")?.ok_or_else(|| lacks("executeHeight"))?;
    let mut item = Item::new(command::WAYPOINT, frame, LatLon::new(lat, lon), altitude_m);
    item.speed_m_s = number_of(placemark, "waypointSpeed")?;
    item.params[0] = xml::all(placemark, "hoverTime")
        .filter_map(|node| finite(&xml::text(node)))
        .sum();
    let keeps_straight = text_of(placemark, "useStraightLine").is_some_and(|flag| flag == "1");
    match text_of(placemark, "waypointTurnMode").as_deref() {
        None | Some("toPointAndStopWithDiscontinuityCurvature") => {}
        Some("toPointAndStopWithContinuityCurvature") if keeps_straight => {}
        Some(mode) if mode == "coordinateTurn" || keeps_straight => {
            item.curve_m = number_of(placemark, "waypointTurnDampingDist")?.unwrap_or(0.0);
        }
        Some(_) => item.command = command::SPLINE,
    }
    // Its old index comes first, for the actions that refer to it.
    let others = placemark
        .children()
        .filter(|node| node.is_element() && !REWRITTEN.contains(&node.tag_name().name()));
    item.kept = [index.to_string()]
        .into_iter()
        .chain(others.map(source))
        .collect();
    Ok(item)
}
