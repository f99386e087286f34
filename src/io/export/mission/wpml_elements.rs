//! The elements of DJI's WPML, by its Cloud API documentation.

use std::fmt::Display;

use crate::mission::DjiAircraft;
use crate::mission::model::{Item, frame};
use crate::terrain::geoid_height_m;

/// It keeps to straight legs, and stops at each waypoint.
pub(super) const STOPS: &str = "toPointAndStopWithDiscontinuityCurvature";
/// With `useStraightLine` it keeps to straight legs too, and cuts each corner.
const PASSES: &str = "toPointAndPassWithContinuityCurvature";

pub(super) fn element(name: &str, content: impl Display) -> String {
    format!("<wpml:{name}>{content}</wpml:{name}>\n")
}

/// What a frame is called in a template, which knows sea level, and in what is flown, which knows only the ellipsoid.
pub(super) fn height_modes(frame: u16) -> [&'static str; 2] {
    match frame {
        frame::SEA => ["EGM96", "WGS84"],
        frame::TERRAIN => ["realTimeFollowSurface"; 2],
        _ => ["relativeToStartPoint"; 2],
    }
}

pub(super) fn flown_heights(item: &Item) -> String {
    element("executeHeight", flown_height_m(item))
}

pub(super) fn template_heights(item: &Item) -> String {
    element("useGlobalHeight", 0)
        + &element("height", item.altitude_m)
        + &element("ellipsoidHeight", flown_height_m(item))
}

fn flown_height_m(item: &Item) -> f64 {
    if item.frame == frame::SEA {
        item.altitude_m + geoid_height_m(item.at)
    } else {
        item.altitude_m
    }
}

pub(super) fn heading() -> String {
    element("waypointHeadingMode", "followWayline")
        + &element("waypointHeadingPathMode", "followBadArc")
}

/// The speed, the heading and the turn of a new waypoint.
pub(super) fn motion(item: &Item, speed_m_s: f64) -> String {
    let mode = if item.curve_m > 0.0 { PASSES } else { STOPS };
    [
        element("waypointSpeed", item.speed_m_s.unwrap_or(speed_m_s)),
        element("waypointHeadingParam", heading()),
        element(
            "waypointTurnParam",
            element("waypointTurnMode", mode) + &element("waypointTurnDampingDist", item.curve_m),
        ),
        element("useStraightLine", 1),
    ]
    .concat()
}

/// The aircraft, and then its camera if it names one.
pub(super) fn aircraft(aircraft: DjiAircraft) -> [String; 2] {
    let [model, kind] = aircraft.numbers;
    let payload = |number| {
        element(
            "payloadInfo",
            element("payloadEnumValue", number) + &element("payloadPositionIndex", 0),
        )
    };
    [
        element(
            "droneInfo",
            element("droneEnumValue", model) + &element("droneSubEnumValue", kind),
        ),
        aircraft.payload.map(payload).unwrap_or_default(),
    ]
}

/// The groups of actions that start at a waypoint of a new mission. Each has an id of its own in the route.
pub(super) fn action_groups(items: &[Item], index: usize) -> String {
    let camera = &items[index].camera;
    let payload = element("payloadPositionIndex", 0);
    let photo = ("takePhoto", payload.clone());
    let tilt = |pitch_deg| {
        let axes = [("Pitch", 1, pitch_deg), ("Roll", 0, 0.0), ("Yaw", 0, 0.0)].map(
            |(axis, is_on, angle_deg)| {
                element(&format!("gimbal{axis}RotateEnable"), is_on)
                    + &element(&format!("gimbal{axis}RotateAngle"), angle_deg)
            },
        );
        let modes = element("gimbalHeadingYawBase", "north")
            + &element("gimbalRotateMode", "absoluteAngle");
        let timing = element("gimbalRotateTimeEnable", 0) + &element("gimbalRotateTime", 0);
        (
            "gimbalRotate",
            [modes, axes.concat(), timing, payload.clone()].concat(),
        )
    };
    let wait_s = items[index].params[0];
    let run = items[index..]
        .iter()
        .take_while(|it| it.camera.photo_every_m == camera.photo_every_m)
        .count();
    let before_m = index
        .checked_sub(1)
        .and_then(|before| items[before].camera.photo_every_m);
    // A line has a photo at each of its ends.
    let takes_photo = camera.takes_photo || before_m != camera.photo_every_m;
    let on_arrival = [
        camera.pitch_deg.map(tilt),
        (wait_s > 0.0).then(|| ("hover", element("hoverTime", wait_s))),
        takes_photo.then(|| photo.clone()),
    ];
    let mut groups = group(
        2 * index,
        [index, index],
        element("actionTriggerType", "reachPoint"),
        on_arrival.into_iter().flatten(),
    );
    if let Some(every_m) = camera
        .photo_every_m
        .filter(|_| before_m != camera.photo_every_m)
    {
        let trigger = element("actionTriggerType", "multipleDistance")
            + &element("actionTriggerParam", every_m);
        groups += &group(
            2 * index + 1,
            [index, (index + run).min(items.len() - 1)],
            trigger,
            [photo].into_iter(),
        );
    }
    groups
}

/// Nothing, if it has no actions.
fn group(
    id: usize,
    [first, last]: [usize; 2],
    trigger: String,
    actions: impl Iterator<Item = (&'static str, String)>,
) -> String {
    let action = |(id, (function, params))| {
        element(
            "action",
            element("actionId", id)
                + &element("actionActuatorFunc", function)
                + &element("actionActuatorFuncParam", params),
        )
    };
    let actions = String::from_iter(actions.enumerate().map(action));
    if actions.is_empty() {
        return actions;
    }
    let head = [
        element("actionGroupId", id),
        element("actionGroupStartIndex", first),
        element("actionGroupEndIndex", last),
        element("actionGroupMode", "sequence"),
        element("actionTrigger", trigger),
    ];
    element("actionGroup", head.concat() + &actions)
}
