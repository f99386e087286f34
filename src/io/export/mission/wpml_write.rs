//! Writes DJI's WPML, by its Cloud API documentation.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use crate::io::xml;
use crate::message::{Message, Notice, NoticeKind, message};
use crate::mission::Mission;
use crate::mission::model::{Item, Kept, frame};
use crate::terrain::geoid_height_m;

const NAMESPACE: &str = "http://www.dji.com/wpmz/1.0.2";
/// What `takeOffSecurityHeight` and `globalRTHHeight` may be.
const SETTING_HEIGHTS_M: [f64; 2] = [2.0, 1500.0];
/// For a mission that states no speed at all.
const SLOW_M_S: f64 = 5.0;
/// The only mode that keeps to straight legs.
const STRAIGHT_TURNS: &str = "toPointAndStopWithDiscontinuityCurvature";

pub(super) fn write(mission: &Mission, notes: &mut Vec<Notice>) -> Result<Vec<u8>, Message> {
    let first = mission
        .items
        .first()
        .ok_or("cannot hold a mission with no waypoints")?;
    // A template knows sea level, while what is flown knows only the ellipsoid.
    let (template_mode, flown_mode) = match first.frame {
        frame::SEA => ("EGM96", "WGS84"),
        frame::TERRAIN => ("realTimeFollowSurface", "realTimeFollowSurface"),
        _ => ("relativeToStartPoint", "relativeToStartPoint"),
    };
    let speed_m_s = first.speed_m_s.unwrap_or(SLOW_M_S);
    let (namespace, config) = match &mission.kept {
        Kept::Dji { namespace, config } => (xml::escaped(namespace), config.clone()),
        _ => {
            notes.push(
                Notice::note(NoticeKind::Operation, "take off at the first waypoint. The mission goes on if the link is lost, since a straight \
                 return has not been checked. It names no model of aircraft, so choose yours when you import it"),
            );
            (NAMESPACE.to_owned(), config(mission, speed_m_s))
        }
    };
    if first.frame == frame::TERRAIN {
        notes.push(Notice::warning(
            NoticeKind::Operation,
            "by DJI's documentation only the Mavic 3 Enterprise follows the terrain",
        ));
    }
    let new_indices = (0..)
        .zip(&mission.items)
        .filter_map(|(index, item)| Some((item.kept.first()?.as_str(), index)));
    let writer = Writer {
        mission,
        new_indices: new_indices.collect(),
        speed_m_s,
    };
    let template_head = [
        element("templateType", "waypoint"),
        element("templateId", 0),
        element(
            "waylineCoordinateSysParam",
            element("coordinateMode", "WGS84") + &element("heightMode", template_mode),
        ),
        element("autoFlightSpeed", speed_m_s),
        element("globalHeight", first.altitude_m),
        element("gimbalPitchMode", "manual"),
        element(
            "globalWaypointHeadingParam",
            element("waypointHeadingMode", "followWayline"),
        ),
        element("globalWaypointTurnMode", STRAIGHT_TURNS),
        element("globalUseStraightLine", 1),
    ];
    let waylines_head = [
        element("templateId", 0),
        element("waylineId", 0),
        element("executeHeightMode", flown_mode),
        element("autoFlightSpeed", speed_m_s),
    ];
    let document = |head: &[String], heights: &dyn Fn(&Item) -> String| {
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <kml xmlns=\"http://www.opengis.net/kml/2.2\" xmlns:wpml=\"{namespace}\">\n\
             <Document>\n{config}\n<Folder>\n{}{}</Folder>\n</Document>\n</kml>\n",
            head.concat(),
            writer.placemarks(heights)
        )
    };
    zipped([
        (
            "wpmz/template.kml",
            document(&template_head, &template_heights),
        ),
        (
            "wpmz/waylines.wpml",
            document(&waylines_head, &|item| {
                element("executeHeight", flown_height_m(item))
            }),
        ),
    ])
}

fn element(name: &str, content: impl std::fmt::Display) -> String {
    format!("<wpml:{name}>{content}</wpml:{name}>\n")
}

fn flown_height_m(item: &Item) -> f64 {
    if item.frame == frame::SEA {
        item.altitude_m + geoid_height_m(item.at)
    } else {
        item.altitude_m
    }
}

fn template_heights(item: &Item) -> String {
    let own = [
        "useGlobalHeight",
        "useGlobalSpeed",
        "useGlobalHeadingParam",
        "useGlobalTurnParam",
    ];
    own.map(|name| element(name, 0)).concat()
        + &element("height", item.altitude_m)
        + &element("ellipsoidHeight", flown_height_m(item))
}

fn config(mission: &Mission, speed_m_s: f64) -> String {
    let above_home_m = |item: &Item| {
        item.altitude_m
            - if item.frame == frame::SEA {
                mission.home_m.unwrap_or(0.0)
            } else {
                0.0
            }
    };
    let [least_m, most_m] = SETTING_HEIGHTS_M;
    let highest_m = mission
        .items
        .iter()
        .map(above_home_m)
        .fold(least_m, f64::max);
    let settings = [
        element("flyToWaylineMode", "safely"),
        element("finishAction", "autoLand"),
        element("exitOnRCLost", "goContinue"),
        element(
            "takeOffSecurityHeight",
            above_home_m(&mission.items[0])
                .floor()
                .clamp(least_m, most_m),
        ),
        element("globalTransitionalSpeed", speed_m_s),
        element("globalRTHHeight", highest_m.ceil().min(most_m)),
    ];
    element("missionConfig", format!("\n{}", settings.concat()))
}

struct Writer<'a> {
    mission: &'a Mission,
    /// By the index that each waypoint had in the file that it came from.
    new_indices: HashMap<&'a str, usize>,
    speed_m_s: f64,
}

impl Writer<'_> {
    fn placemarks(&self, heights: &dyn Fn(&Item) -> String) -> String {
        let placemark = |(index, item): (usize, &Item)| {
            let point = format!(
                "<Point><coordinates>{},{}</coordinates></Point>\n",
                item.at.lon, item.at.lat
            );
            format!(
                "<Placemark>\n{point}{}{}{}</Placemark>\n",
                element("index", index),
                heights(item),
                self.settings(item)
            )
        };
        self.mission
            .items
            .iter()
            .enumerate()
            .map(placemark)
            .collect()
    }

    fn settings(&self, item: &Item) -> String {
        if let [_, kept @ ..] = &item.kept[..] {
            return kept
                .iter()
                .map(|text| self.renumbered(text) + "\n")
                .collect();
        }
        let turn =
            element("waypointTurnMode", STRAIGHT_TURNS) + &element("waypointTurnDampingDist", 0);
        [
            element("waypointSpeed", item.speed_m_s.unwrap_or(self.speed_m_s)),
            element(
                "waypointHeadingParam",
                element("waypointHeadingMode", "followWayline"),
            ),
            element("waypointTurnParam", turn),
            element("useStraightLine", 1),
        ]
        .concat()
    }

    /// A group of actions names the waypoints at which it starts and ends.
    fn renumbered(&self, text: &str) -> String {
        let renumber = |part: &str| {
            let (tag, old) = part.split_once('>')?;
            let is_index = matches!(
                tag,
                "wpml:actionGroupStartIndex" | "wpml:actionGroupEndIndex"
            );
            let new = self.new_indices.get(old.trim()).filter(|_| is_index)?;
            Some(format!("{tag}>{new}"))
        };
        let parts = text
            .split('<')
            .map(|part| renumber(part).unwrap_or_else(|| part.to_owned()));
        parts.collect::<Vec<_>>().join("<")
    }
}

fn zipped(files: [(&str, String); 2]) -> Result<Vec<u8>, Message> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        // What was kept from another file may lean on a namespace that this one does not declare.
        xml::parse(&text)
            .map_err(|problem| message!("cannot be written, as its {name} {}", problem))?;
        // A fixed date, so that the same mission makes the same file.
        let options =
            zip::write::SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        archive
            .start_file(name, options)
            .map_err(|cause| cause.to_string())?;
        archive
            .write_all(text.as_bytes())
            .map_err(|cause| cause.to_string())?;
    }
    archive
        .finish()
        .map(Cursor::into_inner)
        .map_err(|cause| message!("{cause}"))
}
