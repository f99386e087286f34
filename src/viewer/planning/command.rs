//! The `plan` command that gives the plan in the window.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Planning;
use super::draft::{Draft, DrawnZone, Stop};
use super::saving::own_extension;
use crate::error::{Error, Result};
use crate::export::Format;
use crate::mission::Altitude;
use crate::output::write_whole;
use crate::planner::HEADINGS;
use crate::terrain::Location;
use crate::units::JOULES_PER_WATT_HOUR;
use crate::vehicle::{Limit, Spec, Vehicle};
use crate::viewer::origin::Origin;
use crate::viewer::scene::unused_name;

#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    fn flag(&mut self, flag: impl ToString, value: impl ToString) {
        self.0.extend([flag.to_string(), value.to_string()]);
    }
}

impl Planning {
    pub(super) fn copy_command(&mut self) {
        match self.command(unused_name) {
            Ok(command) => self.scene.wanted_copy = Some(command),
            Err(error) => self.scene.notice = format!("Not copied: {error}"),
        }
    }

    /// For a POSIX shell. What was drawn or painted is first saved, to files that `name` gives for a stem and an
    /// extension.
    pub(super) fn command(&self, name: impl Fn(&str, &str) -> PathBuf) -> Result<String> {
        let refusal = |problem: &str| Error::setting("the command", problem);
        let origin = self
            .outfit
            .origin
            .as_ref()
            .ok_or_else(|| refusal("is known only to `switchback view`"))?;
        let draft = self.draft();
        draft
            .trip()
            .ok_or_else(|| refusal("needs a start and a goal"))?;
        let mut words = Words(vec!["switchback".to_owned(), "plan".to_owned()]);
        words.0.extend_from_slice(&origin.arguments);
        add_trip(&mut words, draft);
        for file in origin
            .goal_files
            .iter()
            .filter(|_| !draft.destinations.is_empty())
        {
            words.flag("--to", file);
        }
        add_vehicle(&mut words, draft, origin)?;
        if !draft.zones.is_empty() {
            let path = name("zones", "geojson");
            write_whole(&[(&path, format!("{:#}\n", geojson(&draft.zones)).as_bytes())])?;
            words.flag("--avoid", path.display());
        }
        if !draft.paint.is_empty() {
            let path = name("painted", "tif");
            draft.paint.save(self.scene.stage.terrain.frame(), &path)?;
            words.flag("--avoid", path.display());
        }
        self.add_outputs(&mut words, name);
        shlex::try_join(words.0.iter().map(String::as_str))
            .map_err(|cause| refusal(&cause.to_string()))
    }

    /// A file that would make `plan` plan something else is left out.
    fn add_outputs(&self, words: &mut Words, name: impl Fn(&str, &str) -> PathBuf) {
        let draft = self.draft();
        if let Some(count) = draft.max_waypoints {
            words.flag("--max-waypoints", count);
        }
        let mut paths = self.saving.paths(draft.mission);
        paths.retain(|path| {
            let needed = self
                .saving
                .mission_for(std::slice::from_ref(path), draft.mission);
            needed.is_ok_and(|needed| needed == draft.mission)
        });
        if let Some(choice) = draft.mission {
            let is_mission =
                |path: &Path| Format::of(path).is_ok_and(|format| format.is_mission(None));
            match choice.autopilot {
                Some(autopilot) => words.flag("--autopilot", autopilot.name()),
                None if paths.iter().any(|path| is_mission(path)) => {}
                None => paths.push(name("mission", own_extension(choice))),
            }
            if choice.altitude != Altitude::default() {
                words.flag("--altitude", choice.altitude.name());
            }
        }
        let is_geojson = |path: &PathBuf| matches!(Format::of(path), Ok(Format::GeoJson));
        if self.saving.options.feature_per_leg && paths.iter().any(is_geojson) {
            words.0.push("--legs".to_owned());
        }
        for path in paths {
            words.flag("-o", path.display());
        }
    }
}

fn add_trip(words: &mut Words, draft: &Draft) {
    for (stop, place) in draft.stops() {
        let flag = match stop {
            Stop::Start => "--from",
            Stop::Via(_) => "--via",
            Stop::Goal(_) => "--to",
        };
        words.flag(flag, place);
    }
    if let Some(within_m) = draft.snap_m {
        words.flag("--snap", within_m);
    }
    for (flag, heading_deg) in HEADINGS.into_iter().zip(draft.headings_deg) {
        if let Some(heading_deg) = heading_deg {
            words.flag(flag, heading_deg);
        }
    }
}

/// Its preset or file, and a flag for each way in which it differs from that.
fn add_vehicle(words: &mut Words, draft: &Draft, origin: &Origin) -> Result<()> {
    let vehicle = &draft.vehicle;
    let bare = if draft.is_preset {
        words.flag("--vehicle", vehicle.name());
        Vehicle::preset(vehicle.name())?
    } else {
        words.flag("--vehicle", &origin.vehicle_argument);
        words.0.extend_from_slice(&origin.vehicle_arguments);
        origin.bare_vehicle.clone()
    };
    let or_none = |text: Option<String>| text.unwrap_or_else(|| "none".to_owned());
    for &limit in Limit::ALL
        .iter()
        .filter(|&&limit| vehicle.limit(limit) != bare.limit(limit))
    {
        words.flag(
            limit.setting(),
            or_none(vehicle.limit(limit).map(|value| value.to_string())),
        );
    }
    if vehicle.objective() != bare.objective() {
        words.flag("--minimize", vehicle.objective().name());
    }
    if vehicle.spec(Spec::Speed) != bare.spec(Spec::Speed) {
        words.flag("--speed", vehicle.spec(Spec::Speed));
    }
    if vehicle.battery_j() != bare.battery_j() {
        let capacity = vehicle
            .battery_j()
            .map(|joules| format!("{}Wh", joules / JOULES_PER_WATT_HOUR));
        words.flag("--battery", or_none(capacity));
    }
    if vehicle.battery_j().is_some() && vehicle.reserve_share() != bare.reserve_share() {
        // In single precision, so that 0.07 is 7% and not 7.000000000000001%.
        words.flag(
            "--reserve",
            format!("{}%", (100.0 * vehicle.reserve_share()) as f32),
        );
    }
    let wind = vehicle.wind();
    if wind.blows() {
        words.flag(
            "--wind",
            format!("{},{}", wind.from_deg(), wind.speed_m_s()),
        );
    }
    Ok(())
}

fn geojson(zones: &[DrawnZone]) -> Value {
    let position = |corner: &Location| match *corner {
        Location::LatLon(at) => [at.lon, at.lat],
        Location::Map(at) => [at.x, at.y],
        Location::Grid(at) => [at.column, at.row],
    };
    let feature = |(index, zone): (usize, &DrawnZone)| {
        let ring: Vec<_> = zone
            .corners
            .iter()
            .chain(zone.corners.first())
            .map(position)
            .collect();
        let mut properties = json!({"name": DrawnZone::name(index)});
        let datum = if zone.is_above_ground {
            "_agl"
        } else {
            "_amsl"
        };
        for (key, height_m) in [("floor_m", zone.real_floor_m()), ("top_m", zone.top_m)] {
            if let Some(height_m) = height_m {
                properties[format!("{key}{datum}")] = height_m.into();
            }
        }
        json!({"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    json!({"type": "FeatureCollection", "features": zones.iter().enumerate().map(feature).collect::<Value>()})
}
