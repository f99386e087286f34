//! From a request to a draft, and back.

use std::path::Path;
use std::sync::Arc;

use switchback::{
    Altitude, Error, Input, InputFile, Layer, Obstacle, Place, Planner, Request, Result, Runner,
    Setting, Site, Task, Terrain, VectorFile,
};

use super::draft::{Draft, MissionChoice, SurveyDraft};
use super::drawn_zone;
use super::paint::Paint;

/// The name of the file, inside a request, that holds the drawn zones.
pub(super) const DRAWN_ZONES: &str = "drawn-zones.geojson";
/// How the name of a file of painted cells ends.
pub(super) const PAINTED: &str = "painted.tif";
/// Checked edges are kept, since one trip is planned many times over.
const CACHE_BYTES: usize = 256 << 20;

/// What the window cannot change about a plan.
pub(super) struct Base {
    /// Of the goals, it keeps only the lines and areas.
    pub request: Request,
    /// Its via points, with any files read.
    vias: Vec<Place>,
    /// It keeps the DEM, and the planner too if that is the caller's own.
    pub runner: Runner,
    pub dem: Terrain,
}

impl Base {
    fn has_vias(&self, vias: &[Place]) -> bool {
        self.vias == vias
            && self
                .request
                .via
                .iter()
                .any(|it| matches!(it, Site::File(_)))
    }
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// Whether the viewer drew or painted it.
pub(crate) fn is_drawing(input: &Input<Obstacle>) -> bool {
    match input {
        Input::File(InputFile::Bytes { name, .. }) => name == Path::new(DRAWN_ZONES),
        Input::File(InputFile::Path(path)) => {
            path.to_string_lossy().ends_with(&format!(".{PAINTED}"))
        }
        _ => false,
    }
}

impl MissionChoice {
    /// The mission that a request's settings and outputs ask for, if any.
    pub fn of(request: &Request) -> Result<Option<Self>> {
        let choice = Self {
            autopilot: request.implied_autopilot()?,
            altitude: request.altitude.unwrap_or_default(),
        };
        Ok(request.mission_options()?.map(|_| choice))
    }

    pub fn put(choice: Option<Self>, request: &mut Request) {
        request.mission = choice.map(|_| true);
        request.autopilot = choice.and_then(|it| it.autopilot);
        match choice {
            Some(choice) => {
                request.altitude = Some(choice.altitude).filter(|&it| it != Altitude::default())
            }
            None => Request::OF_MISSIONS
                .into_iter()
                .for_each(|it| request.clear(it)),
        }
    }
}

impl Draft {
    /// It opens the request's DEM, unless the runner keeps one.
    pub fn of(mut request: Request, runner: &Runner) -> Result<Self> {
        if !matches!(request.task, Task::Plan | Task::Survey) {
            let task = request.task.name();
            let problem = format!(
                "this request's task is `{task}`. Give one whose task is `plan` or `survey`"
            );
            return Err(Error::Viewer(problem.into()));
        }
        let vehicle = request.read_vehicle()?;
        let runner = runner.with_terrain_of(&request)?;
        let dem = runner.terrain().cloned();
        let dem = dem.ok_or_else(|| Error::setting(Setting::Dem, "is needed"))?;
        // Another vehicle may change the grid, so a cell is turned into the place that it now is.
        let fixed = |place: Place| match runner.planner() {
            Some(_) => place,
            None => place.off_the_grid(dem.frame()),
        };
        let place_of = |site: &Site| match site {
            Site::Place(place, _) => Some(fixed(*place)),
            _ => None,
        };
        let start = match request.from[..] {
            [] => None,
            [Site::Place(place, _)] => Some(fixed(place)),
            _ => Some(fixed(runner.trip(&request)?.start())),
        };
        let vias = Vec::from_iter(runner.vias(&request)?.into_iter().map(fixed));
        let goals = request.to.iter().filter_map(place_of).collect();
        request.to.retain(|site| place_of(site).is_none());

        let (mut zones, mut paint) = (Vec::new(), Paint::default());
        // What cannot be taken up again stays an obstacle like any other.
        request.avoid.retain(|input| match input {
            _ if !is_drawing(input) => true,
            Input::File(InputFile::Bytes { bytes, .. }) => {
                let drawn = drawn_zone::from_geojson((**bytes).as_ref(), dem.frame());
                drawn.map(|drawn| zones.extend(drawn)).is_none()
            }
            Input::File(file) => paint.take_up(file, &dem).is_none(),
            _ => true,
        });
        Ok(Self {
            start,
            vias: vias.clone(),
            survey: (request.task == Task::Survey).then(|| SurveyDraft::of(&request)),
            goals,
            ends_on_shapes: !request.to.is_empty(),
            snap_m: request.snap_m.filter(|&within_m| within_m != 0.0),
            alternatives: request.alternatives,
            headings_deg: [request.from_heading_deg, request.to_heading_deg],
            vehicle,
            is_preset: false,
            mission: MissionChoice::of(&request)?,
            return_altitude_m: request.return_altitude_m,
            max_waypoints: request.max_waypoints,
            zones,
            paint,
            base: Arc::new(Base {
                request,
                vias,
                runner,
                dem,
            }),
        })
    }

    /// All but its outputs, and what was drawn or painted.
    pub fn request(&self) -> Result<Request> {
        let mut request = self.base.request.clone();
        request.output.clear();
        request.legs = None;
        request.from = Vec::from_iter(self.start.map(Site::at));
        // A file of sites is kept until they are edited, since it alone can hold their names, holds and photos.
        if !self.base.has_vias(&self.vias) {
            request.via = self.vias.iter().copied().map(Site::at).collect();
        }
        request.to.retain(|_| self.ends_on_shapes);
        request
            .to
            .splice(..0, self.goals.iter().copied().map(Site::at));
        [request.from_heading_deg, request.to_heading_deg] = self.headings_deg;
        request.snap_m = self.snap_m;
        request.alternatives = self.alternatives.filter(|_| self.mission.is_none());
        (request.curves, request.stakes) = (None, None);
        request.return_altitude_m = self.return_altitude_m;
        request.max_waypoints = self.max_waypoints;
        MissionChoice::put(self.mission, &mut request);
        if self.is_preset {
            request.vehicle = Some(Input::Named(self.vehicle.name().to_owned()));
            request.vehicle_changes.clear();
        }
        request.change_vehicle_to(&self.vehicle)?;
        Ok(match &self.survey {
            Some(survey) => {
                survey.put(&mut request);
                request.for_task(Task::Survey)
            }
            None => request.for_task(Task::Plan),
        })
    }

    pub fn zones_text(&self) -> Option<String> {
        (!self.zones.is_empty()).then(|| format!("{}\n", drawn_zone::to_geojson(&self.zones)))
    }

    pub fn zones_file(&self) -> Option<InputFile> {
        Some(InputFile::bytes(DRAWN_ZONES, self.zones_text()?))
    }

    /// A runner that keeps its planner. What was drawn or painted is read from the very bytes that a save writes.
    pub fn assemble(&self) -> Result<Runner> {
        let Base { runner, dem, .. } = &*self.base;
        let painted = self.paint.to_geotiff(dem.frame())?;
        let painted = painted.map(|bytes| InputFile::bytes(PAINTED, bytes));
        if let Some(mut planner) = runner.planner().cloned() {
            // Each change costs a planner what it has cached, so only those that are needed are made.
            if *planner.vehicle() != self.vehicle {
                planner = planner.with_vehicle(self.vehicle.clone());
            }
            if let Some(file) = self.zones_file() {
                planner = planner.avoid_zones(VectorFile::with_choices(&file).zones(dem)?.items);
            }
            if let Some(file) = painted {
                planner = planner.avoid(Layer::open_mask(file, dem)?);
            }
            return Ok(runner.clone().with_planner(planner));
        }
        let mut request = self.request()?;
        // A planner that snapped could not be told to stop by a later request.
        request.snap_m = None;
        let drawings = self.zones_file().into_iter().chain(painted);
        request.avoid.extend(drawings.map(Input::File));
        let runner = runner.with_planner_of(&request)?;
        let planner = planner_of(&runner)?.cache_bytes(CACHE_BYTES);
        Ok(runner.with_planner(planner))
    }

    /// Whether the same planner serves both.
    pub fn has_planner_of(&self, other: &Self) -> bool {
        self.base == other.base
            && self.vehicle == other.vehicle
            && self.zones == other.zones
            && self.paint == other.paint
            && (self.start == other.start || !self.base.request.planner_depends_on_start())
    }
}

pub(crate) fn planner_of(runner: &Runner) -> Result<Planner> {
    let planner = runner.planner().cloned();
    planner.ok_or_else(|| Error::setting(Setting::Vehicle, "is needed"))
}
