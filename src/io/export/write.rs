//! Plans, routes and missions to files, in the format that the extension names.

use std::path::Path;

use super::drawing::{Drawing, dxf, landxml, tables};
use super::format::Format;
use super::geopackage::as_named;
use super::options::ExportOptions;
use super::{Encoded, csv, geojson, gpx, json, kml, mission};
use crate::error::{Error, Result};
use crate::message::{Notice, Setting, message};
use crate::mission::{Mission, MissionPlan, SmoothedMission};
use crate::picture;
use crate::planner::Plan;
use crate::route::{Report, Route, Waypoint, wgs84};

impl Plan {
    /// Writes the plan, whole or not at all, in the format that the extension names: `.json`, `.geojson`, `.gpkg`, `.gpx`,
    /// `.kml`, `.csv`, `.dxf`, `.xml` (LandXML), `.plan`, `.waypoints`, `.kmz`, or `.png` for a picture of its map and profile.
    ///
    /// A mission's file holds what [`Plan::to_mission`] gives: a flight with its allowance, which has passed its check.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &ExportOptions::new()).map(drop)
    }

    /// As [`Plan::save`], with options. Returns the notes and warnings to show to whoever uses the file.
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<Vec<Notice>> {
        Subject::Plan(self, &[])
            .encode(path.as_ref(), options)?
            .save(path.as_ref())
    }
}

impl Route {
    /// Writes the route in any format of [`Plan::save`] but `.png`. A mission's file holds [`Route::to_mission`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &ExportOptions::new()).map(drop)
    }

    /// As [`Route::save`], with options. Returns the notes and warnings to show to whoever uses the file.
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<Vec<Notice>> {
        Subject::Route(self)
            .encode(path.as_ref(), options)?
            .save(path.as_ref())
    }
}

/// A table for setting out a road.
#[derive(Clone, Copy)]
pub(crate) enum RoadTable {
    Curves,
    Stakes,
}

impl RoadTable {
    pub fn encode(self, route: &Route, path: &Path) -> Result<Encoded> {
        if !route.vehicle().is_road() {
            let problem = message!(
                "is a table of a road to be built. Give {}",
                Setting::Vehicle.at("road")
            );
            return Err(Error::file(path, problem));
        }
        let mut notes = Vec::new();
        let drawing =
            Drawing::of(route, &mut notes).map_err(|problem| Error::file(path, problem))?;
        let text = match self {
            Self::Curves => tables::curves(&drawing),
            Self::Stakes => tables::stakes(&drawing),
        };
        Ok(Encoded::alone(text.into_bytes(), notes))
    }
}

impl Route {
    /// Writes a road's horizontal and vertical curves as CSV, in the CRS and the unit of its DXF. Returns a note of those.
    pub fn save_curves(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        RoadTable::Curves
            .encode(self, path.as_ref())?
            .save(path.as_ref())
    }

    /// The same for its slope stakes.
    pub fn save_stakes(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        RoadTable::Stakes
            .encode(self, path.as_ref())?
            .save(path.as_ref())
    }
}

impl MissionPlan {
    /// Writes the mission in a format of its autopilot's, or the route that it flies in any other of [`Plan::save`].
    /// Returns the notes and warnings to show to whoever uses the file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        Subject::Mission(self)
            .encode(path.as_ref(), &ExportOptions::new())?
            .save(path.as_ref())
    }
}

impl SmoothedMission {
    /// Writes it in any format of [`Plan::save`]. A mission's file holds [`SmoothedMission::to_mission`].
    /// Returns the notes and warnings to show to whoever uses the file.
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<Vec<Notice>> {
        Subject::Smoothed(self)
            .encode(path.as_ref(), options)?
            .save(path.as_ref())
    }
}

/// What a file is written from.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Route(&'a Route),
    /// A picture also shows the other routes, by name.
    Plan(&'a Plan, &'a [(&'a str, &'a Route)]),
    Mission(&'a MissionPlan),
    Smoothed(&'a SmoothedMission),
    /// A mission, and its check. The flight of its first route stands for it.
    Lifted(&'a Mission, &'a Report),
}

impl Subject<'_> {
    fn route(&self) -> &Route {
        match self {
            Self::Route(route) => route,
            Self::Plan(plan, _) => plan.route(),
            Self::Mission(plan) => plan.route(),
            Self::Smoothed(smoothed) => smoothed.plan().route(),
            Self::Lifted(_, report) => &report.routes[0],
        }
    }

    fn stops(&self) -> Vec<(usize, String)> {
        match self {
            Self::Plan(plan, _) => plan.stops(),
            _ => self.route().stops(),
        }
    }

    fn mission(&self) -> Option<&Mission> {
        match self {
            Self::Mission(plan) => Some(plan.mission()),
            Self::Lifted(mission, _) => Some(mission),
            _ => None,
        }
    }

    fn waypoints(&self) -> Vec<Waypoint> {
        match self {
            Self::Mission(plan) => plan.report().waypoints(),
            Self::Lifted(_, report) => report.waypoints(),
            _ => Report::of_planned(self.route().clone()).waypoints(),
        }
    }

    pub fn encode(self, path: &Path, options: &ExportOptions) -> Result<Encoded> {
        let format = Format::of(path)?;
        let route = self.route();
        if format.is_mission(
            self.mission()
                .map_or(options.mission.autopilot, Mission::autopilot),
        ) {
            if let Some(mission) = self.mission() {
                return mission::encode_checked(mission, format, path);
            }
            let options =
                options.for_mission(Format::autopilot_of(path, options.mission.autopilot)?);
            let made = match self {
                Self::Plan(plan, _) => plan.to_mission(&options),
                Self::Smoothed(smoothed) => smoothed.to_mission(&options),
                _ => route.to_mission(&options),
            };
            return mission::encode_checked(made?.mission(), format, path);
        }
        let mut notes = Vec::new();
        let mut line = || wgs84::line(route, options.max_waypoints, &mut notes);
        let raw = match self {
            Self::Plan(plan, _) => Some(plan.raw()),
            Self::Smoothed(smoothed) => Some(smoothed.plan().raw()),
            _ => None,
        };
        let text = match format {
            Format::GeoJson if options.feature_per_leg => {
                line().map(|line| geojson::write_legs(route, &line))
            }
            Format::GeoJson => line().and_then(|line| geojson::write(route, &line, raw)),
            Format::Gpx => line().map(|line| gpx::write(route, &line, &self.stops())),
            Format::Kml => line().map(|line| kml::write(&[(route, line, self.waypoints())])),
            Format::Html => {
                Err("a brief tells of a whole request. Make it an output of one".into())
            }
            Format::Csv => Ok(csv::write(route, options.max_waypoints)),
            Format::Dxf => Drawing::of(route, &mut notes).map(|it| dxf::write(&it)),
            Format::LandXml => Drawing::of(route, &mut notes).and_then(|it| landxml::write(&it)),
            Format::Png => return Ok(Encoded::alone(self.picture(path)?, notes)),
            _ => Ok(format!("{}\n", self.json())),
        };
        let text = text.map_err(|problem| Error::file(path, problem))?;
        Ok(Encoded::alone(as_named(path, text.into_bytes())?, notes))
    }

    pub fn json(self) -> serde_json::Value {
        match self {
            Self::Route(route) => json::route(route),
            Self::Plan(plan, _) => json::plan(plan),
            Self::Smoothed(smoothed) => json::plan(smoothed.plan()),
            Self::Mission(plan) => json::mission_plan(plan),
            Self::Lifted(mission, report) => {
                let mut document = json::route(self.route());
                json::add_mission_figures(&mut document, report);
                document["mission"] = json::mission(mission);
                document
            }
        }
    }

    fn picture(self, path: &Path) -> Result<Vec<u8>> {
        match self {
            Self::Route(_) => Err(Error::file(
                path,
                "a picture shows a whole plan. Save the plan, or choose another extension",
            )),
            Self::Plan(plan, others) => picture::render(plan, others),
            Self::Smoothed(smoothed) => picture::render(smoothed.plan(), &[]),
            Self::Mission(plan) => picture::render_report(plan.report(), Some(plan.mission())),
            Self::Lifted(mission, report) => picture::render_report(report, Some(mission)),
        }
    }
}
