//! Reads the KML of DJI's first Pilot app. Its altitudes say that they are above the ground, and are above the take-off.

use roxmltree::Node;

use super::wpml_read::{number_of, text_of};
use crate::io::number::finite;
use crate::io::xml;
use crate::message::Message;
use crate::mission::model::{Finish, Item, command, frame};
use crate::mission::{Autopilot, Mission};
use crate::terrain::LatLon;

const NAMESPACE: &str = "www.dji.com";

/// `None` for any other KML.
pub(super) fn read(text: &str) -> Result<Option<Mission>, Message> {
    if !text.contains(NAMESPACE) {
        return Ok(None);
    }
    let document = xml::parse(text)?;
    let root = document.root_element();
    let is_djis = |node: &Node| {
        node.tag_name()
            .namespace()
            .is_some_and(|it| it.contains(NAMESPACE))
    };
    let placemarks = || xml::all(root, "Placemark");
    let points = Vec::from_iter(placemarks().filter(|&it| xml::child(it, "Point").is_some()));
    if points.is_empty() || !root.descendants().any(|node| is_djis(&node)) {
        return Ok(None);
    }
    if xml::all(root, "executeHeight")
        .chain(xml::all(root, "templateType"))
        .next()
        .is_some()
    {
        return Err("is one part of a DJI mission. Give the whole .kmz".into());
    }
    let wayline = placemarks()
        .find(|&it| xml::child(it, "LineString").is_some())
        .unwrap_or(root);
    let mut mission = Mission {
        autopilot: Some(Autopilot::Dji),
        items: points
            .iter()
            .map(|&point| waypoint(point, wayline))
            .collect::<Result<_, _>>()?,
        ..Mission::default()
    };
    mission.finish = match text_of(wayline, "actionOnFinish").as_deref() {
        Some("GoHome") => Finish::ReturnHome,
        Some("AutoLand") => Finish::Land,
        Some("GoFirstPoint") => Finish::FirstWaypoint,
        _ => Finish::Unsaid,
    };
    Ok(Some(mission))
}

fn waypoint(placemark: Node, wayline: Node) -> Result<Item, Message> {
    let coordinates = text_of(placemark, "coordinates").unwrap_or_default();
    let numbers = Vec::from_iter(coordinates.split(',').map(finite));
    let is_shared = |name| text_of(placemark, name).is_some_and(|it| it == "true");
    let shared_m = number_of(wayline, "altitude")?.filter(|_| is_shared("useWaylineAltitude"));
    let (&[Some(lon), Some(lat), ..], Some(altitude_m)) =
        (&numbers[..], shared_m.or(numbers.get(2).copied().flatten()))
    else {
        return Err(xml::blame(
            placemark,
            "the waypoint has no longitude, latitude and altitude. Export it again",
        ));
    };
    let mut item = Item::new(
        command::WAYPOINT,
        frame::HOME,
        LatLon::new(lat, lon),
        altitude_m,
    );
    let own_m_s = number_of(placemark, "speed")?.filter(|_| !is_shared("useWaylineSpeed"));
    item.speed_m_s = own_m_s.or(number_of(wayline, "autoFlightSpeed")?);
    for action in xml::all(placemark, "actions") {
        let param = action.attribute("param").and_then(finite).unwrap_or(0.0);
        match xml::text(action).as_str() {
            "Hovering" => item.params[0] += param.max(0.0) / 1e3,
            "ShootPhoto" => item.camera.takes_photo = true,
            "GimbalPitch" => item.camera.pitch_deg = Some(param),
            other => item.camera.other = Some(format!("{other:.40}")),
        }
    }
    Ok(item)
}
