//! Writes DJI's WPML. A mission that was read from a file is written by editing that, so that all else in it stays.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::ops::Range;

use roxmltree::Node;

use super::wpml_elements::{self as elements, STOPS, element, height_modes};
use super::wpml_read::{TEMPLATE, WAYLINES, is_named, number_of, source, text_of};
use crate::io::text::{decode, require_intact};
use crate::io::xml;
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Mission;
use crate::mission::model::{Finish, Item, Kept, frame};
use crate::terrain::LatLon;

const NAMESPACE: &str = "http://www.dji.com/wpmz/1.0.2";
/// What `takeOffSecurityHeight` may be.
const TAKE_OFF_HEIGHTS_M: [f64; 2] = [2.0, 1500.0];
/// For a mission that states no speed at all, and no height for a return.
const SLOW_M_S: f64 = 5.0;
const LOWEST_RETURN_M: f64 = 20.0;
/// The elements of a template's waypoint that are written anew.
const TEMPLATE_REWRITTEN: [&str; 5] = [
    "Point",
    "index",
    "useGlobalHeight",
    "height",
    "ellipsoidHeight",
];

/// A part of a text, and what takes its place.
type Edit = (Range<usize>, String);

pub(super) fn write(mission: &Mission, notes: &mut Vec<Notice>) -> Result<Vec<u8>, Message> {
    let first = mission
        .items
        .first()
        .ok_or("cannot hold a mission with no waypoints")?;
    if first.frame == frame::TERRAIN {
        let words = "by DJI's documentation only the Mavic 3 Enterprise follows the terrain";
        notes.push(Notice::warning(NoticeKind::Operation, words));
    }
    let mut files = match &mission.kept {
        Kept::Dji(files) => files.clone(),
        _ => {
            notes.push(Notice::note(
                NoticeKind::Operation,
                "take off under the first waypoint. The mission goes on if the link is lost",
            ));
            blank_files(mission, first)
        }
    };
    for (path, bytes) in &mut files {
        if is_named(path, TEMPLATE) || is_named(path, WAYLINES) {
            let text = decode(bytes);
            require_intact(&text)?;
            let edited = edited(mission, &text, is_named(path, TEMPLATE), notes);
            // What is added may lean on a namespace that the file does not declare.
            let checked = edited.and_then(|text| xml::parse(&text).map(drop).map(|()| text));
            *bytes = checked
                .map_err(|problem| message!("cannot be written, as its {path} {}", problem))?
                .into_bytes();
        }
    }
    zipped(&files)
}

/// The files of a mission that has no waypoints yet.
fn blank_files(mission: &Mission, first: &Item) -> Vec<(String, Vec<u8>)> {
    let speed_m_s = first.speed_m_s.unwrap_or(SLOW_M_S);
    let home_m = mission
        .home_m
        .filter(|_| first.frame == frame::SEA)
        .unwrap_or(0.0);
    let finish = match mission.finish {
        Finish::Unsaid => "noAction",
        Finish::Land => "autoLand",
        Finish::ReturnHome => "goHome",
        Finish::FirstWaypoint => "gotoFirstWaypoint",
    };
    let config = [
        element("flyToWaylineMode", "safely"),
        element("finishAction", finish),
        element("exitOnRCLost", "goContinue"),
        element(
            "takeOffSecurityHeight",
            (first.altitude_m - home_m)
                .floor()
                .clamp(TAKE_OFF_HEIGHTS_M[0], TAKE_OFF_HEIGHTS_M[1]),
        ),
        element("globalTransitionalSpeed", speed_m_s),
        element("globalRTHHeight", LOWEST_RETURN_M),
    ];
    let template_head = [
        element("templateType", "waypoint"),
        element("templateId", 0),
        element(
            "waylineCoordinateSysParam",
            element("coordinateMode", "WGS84") + &element("heightMode", ""),
        ),
        element("autoFlightSpeed", speed_m_s),
        element("globalHeight", first.altitude_m),
        element("gimbalPitchMode", "manual"),
        element("globalWaypointHeadingParam", elements::heading()),
        element("globalWaypointTurnMode", STOPS),
        element("globalUseStraightLine", 1),
    ];
    let waylines_head = [
        element("templateId", 0),
        element("waylineId", 0),
        element("executeHeightMode", ""),
        element("autoFlightSpeed", speed_m_s),
    ];
    let file = |name: &str, head: &[String]| {
        let text = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <kml xmlns=\"http://www.opengis.net/kml/2.2\" xmlns:wpml=\"{NAMESPACE}\">\n\
             <Document>\n{}<Folder>\n{}</Folder>\n</Document>\n</kml>\n",
            element("missionConfig", format!("\n{}", config.concat())),
            head.concat()
        );
        (format!("wpmz/{name}"), text.into_bytes())
    };
    vec![
        file(TEMPLATE, &template_head),
        file(WAYLINES, &waylines_head),
    ]
}

/// One of the two files, with the mission's settings and the waypoints of each of its routes.
fn edited(
    mission: &Mission,
    text: &str,
    is_template: bool,
    notes: &mut Vec<Notice>,
) -> Result<String, Message> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    let mut edits = Vec::from_iter(
        xml::all(root, "missionConfig").flat_map(|config| config_edits(mission, config, notes)),
    );
    let routes = std::iter::once(mission).chain(&mission.further_routes);
    for (folder, route) in xml::all(root, "Folder").zip(routes) {
        if is_template && text_of(folder, "templateType").is_some_and(|it| it != "waypoint") {
            let words = "the file keeps its mapping template. DJI's app makes the waypoints again if you edit that, and these heights are then lost";
            notes.push(Notice::warning(NoticeKind::OutputFile, words));
            continue;
        }
        let mode = if is_template {
            "heightMode"
        } else {
            "executeHeightMode"
        };
        let name = height_modes(route.items.first().map_or(frame::HOME, |it| it.frame))
            [usize::from(!is_template)];
        edits.extend(xml::all(folder, mode).map(|node| (node.range(), element(mode, name))));
        edits.extend(xml::all(folder, "Placemark").map(|node| (node.range(), String::new())));
        edits.push((end_of(folder), placemarks(route, folder, is_template)?));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (whole, mut edited, mut done) = (document.input_text(), String::new(), 0);
    for (range, text) in edits {
        if range.start >= done {
            edited.extend([&whole[done..range.start], text.trim_end()]);
            done = range.end;
        }
    }
    Ok(edited + &whole[done..])
}

/// The place after an element's last child.
fn end_of(node: Node) -> Range<usize> {
    let end = node.last_child().unwrap_or(node).range().end;
    end..end
}

fn config_edits(mission: &Mission, config: Node, notes: &mut Vec<Notice>) -> Vec<Edit> {
    let return_m = mission.parameters.return_altitude_m;
    let mut wanted = Vec::from_iter(return_m.map(|it| {
        (
            "globalRTHHeight",
            element("globalRTHHeight", it.max(LOWEST_RETURN_M)),
        )
    }));
    wanted.extend(
        mission
            .goes_on_without_link
            .then(|| ("exitOnRCLost", element("exitOnRCLost", "goContinue"))),
    );
    if mission.aircraft.is_some() || xml::child(config, "droneInfo").is_none() {
        let names = elements::aircraft(mission.aircraft.unwrap_or_default());
        wanted.extend(["droneInfo", "payloadInfo"].into_iter().zip(names));
        let words = message!(
            "the file names the Mavic 3 Enterprise. For another model, give {}",
            Setting::Aircraft
        );
        let note = Notice::note(NoticeKind::OutputFile, words);
        notes.extend(Some(note).filter(|it| mission.aircraft.is_none() && !notes.contains(it)));
    }
    let edit = |(name, text)| {
        (
            xml::child(config, name).map_or_else(|| end_of(config), |it| it.range()),
            text,
        )
    };
    wanted.into_iter().map(edit).collect()
}

/// `folder` is the route as the file had it.
fn placemarks(route: &Mission, folder: Node, is_template: bool) -> Result<String, Message> {
    let speed_m_s = number_of(folder, "autoFlightSpeed")?.unwrap_or(SLOW_M_S);
    // By the index that each waypoint had in the file.
    let new_indices = HashMap::from_iter(
        (0..)
            .zip(&route.items)
            .filter_map(|(index, item)| Some((item.kept.first()?.as_str(), index))),
    );
    let templates: HashMap<_, _> = xml::all(folder, "Placemark")
        .filter(|_| is_template)
        .filter_map(|it| Some((text_of(it, "index")?, it)))
        .collect();
    let placemark = |(index, item): (usize, &Item)| {
        let heights = if is_template {
            elements::template_heights(item)
        } else {
            elements::flown_heights(item)
        };
        let uses_its_own = [
            "useGlobalSpeed",
            "useGlobalHeadingParam",
            "useGlobalTurnParam",
        ]
        .map(|name| element(name, 0));
        let uses_its_own = if is_template {
            uses_its_own.concat()
        } else {
            String::new()
        };
        let rest = match (
            item.kept.first().and_then(|old| templates.get(old)),
            &item.kept[..],
        ) {
            (Some(own), _) => {
                let others = own.children().filter(|it| {
                    it.is_element() && !TEMPLATE_REWRITTEN.contains(&it.tag_name().name())
                });
                updated(&String::from_iter(others.map(source)), item, &new_indices)
            }
            (_, [_, kept @ ..]) => uses_its_own + &updated(&kept.join("\n"), item, &new_indices),
            _ if route.kept == Kept::Nothing => {
                uses_its_own
                    + &elements::motion(item, speed_m_s)
                    + &elements::action_groups(&route.items, index)
            }
            _ => uses_its_own + &elements::motion(item, speed_m_s),
        };
        let LatLon { lat, lon } = item.at;
        format!(
            "<Placemark>\n<Point><coordinates>{lon},{lat}</coordinates></Point>\n{}{heights}{rest}</Placemark>\n",
            element("index", index)
        )
    };
    Ok(route.items.iter().enumerate().map(placemark).collect())
}

/// A waypoint's own elements. A group of actions names the waypoints that it spans, and a curve must fit its legs.
fn updated(text: &str, item: &Item, new_indices: &HashMap<&str, usize>) -> String {
    let update = |part: &str| {
        let (tag, old) = part.split_once('>')?;
        match tag {
            "wpml:actionGroupStartIndex" | "wpml:actionGroupEndIndex" => {
                Some(format!("{tag}>{}", new_indices.get(old.trim())?))
            }
            "wpml:waypointTurnDampingDist" if item.curve_m > 0.0 => {
                Some(format!("{tag}>{}", item.curve_m))
            }
            _ => None,
        }
    };
    let parts = text
        .split('<')
        .map(|part| update(part).unwrap_or_else(|| part.to_owned()));
    parts.collect::<Vec<_>>().join("<")
}

fn zipped(files: &[(String, Vec<u8>)]) -> Result<Vec<u8>, Message> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        // A fixed date, so that the same mission makes the same file.
        let options =
            zip::write::SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        archive
            .start_file(name, options)
            .map_err(|cause| cause.to_string())?;
        archive
            .write_all(bytes)
            .map_err(|cause| cause.to_string())?;
    }
    archive
        .finish()
        .map(Cursor::into_inner)
        .map_err(|cause| message!("{cause}"))
}
