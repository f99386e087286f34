//! Reads DJI's WPML: a zip with `waylines.wpml`, which is flown, and `template.kml`, which is for editing.

use roxmltree::Node;

use crate::io::number::finite;
use crate::io::text::decode;
use crate::io::vector::format::LARGEST_WPML_BYTES;
use crate::io::vector::opened_file::OpenedFile;
use crate::io::xml;
use crate::message::{Message, Notice, NoticeKind, message};
use crate::mission::model::{Finish, Item, Kept, Launch, command, frame};
use crate::mission::{Autopilot, Mission};
use crate::terrain::{LatLon, geoid_height_m};

/// The elements of a waypoint that are written anew.
const REWRITTEN: [&str; 3] = ["Point", "index", "executeHeight"];

pub(super) fn read(input: &OpenedFile) -> Result<Mission, Message> {
    let mut archive = input.archive()?;
    let mut unzipped = |name| {
        archive
            .content_named(name, LARGEST_WPML_BYTES)
            .map(|it| it.map(|bytes| decode(&bytes)))
    };
    let template = unzipped("template.kml")?.filter(|text| text.contains("dji.com/wpmz"));
    let waylines = unzipped("waylines.wpml")?.ok_or(
        "is a DJI mission with no waylines.wpml, which holds what is flown. Open it in DJI Pilot, and export it again",
    )?;
    let waylines = xml::parse(&waylines)?;
    let template = template.as_deref().map(xml::parse).transpose()?;
    let roots = [
        Some(waylines.root_element()),
        template.as_ref().map(|template| template.root_element()),
    ];
    let configs: Vec<Node> = roots
        .into_iter()
        .flatten()
        .flat_map(|root| xml::all(root, "missionConfig"))
        .collect();

    let folders: Vec<Node> = xml::all(waylines.root_element(), "Folder").collect();
    let &folder = folders
        .first()
        .ok_or("has no route in its waylines.wpml. Export it again")?;
    let mut mission = Mission {
        autopilot: Some(Autopilot::Dji),
        items: waypoints(folder)?,
        ..Mission::default()
    };
    if folders.len() > 1 {
        mission.unread.push(message!(
            "its routes 2 to {} are not checked: save each in a file of its own",
            folders.len()
        ));
    }
    read_config(&configs, &mut mission)?;
    let namespace = waylines.root_element().lookup_namespace_uri(Some("wpml"));
    if let Some((namespace, &config)) = namespace.zip(configs.first()) {
        mission.kept = Kept::Dji {
            namespace: namespace.to_owned(),
            config: source(config),
        };
    }
    Ok(mission)
}

/// An element as the file spells it.
fn source(node: Node) -> String {
    node.document().input_text()[node.range()].to_owned()
}

fn text_of(node: Node, name: &'static str) -> Option<String> {
    xml::all(node, name).next().map(xml::text)
}

fn number_of(node: Node, name: &'static str) -> Result<Option<f64>, Message> {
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
    mission.finish = match text("finishAction").as_deref() {
        None | Some("noAction") => Finish::Unsaid,
        Some("autoLand") => Finish::Land,
        Some("gotoFirstWaypoint") => Finish::FirstWaypoint,
        Some("goHome") => {
            let return_m = height_m("globalRTHHeight")?;
            if return_m.is_none() {
                mission.notes.push(Notice::note(NoticeKind::Interpretation, "the file gives no height for the return home, so it is flown at that of the last waypoint"));
            }
            Finish::ReturnHome {
                least_height_m: return_m.unwrap_or(0.0),
            }
        }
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
    Ok(indexed.into_iter().map(|(_, item)| item).collect())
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
