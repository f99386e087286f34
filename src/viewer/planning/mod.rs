//! The view in which routes and missions are planned.
//!
//! Gestures and panels change only the [`Draft`], and plain settings such as the overlay. Each tick then compares
//! those with what was last worked on, and starts whatever work is due. So undoing is just going back to a draft.

mod draft;
mod drawn_zone;
mod editing;
mod history;
mod job;
mod paint;
mod panels;
mod replay;
mod request;
mod ride;
mod saving;
mod shading;
mod shown;
mod sketch;
#[cfg(test)]
mod tests;
mod work;

use std::sync::Arc;

use kiss3d::egui;
use nalgebra::{Point2, Point3, Vector2};
use switchback::drawing::{Rgb, round_step};
use switchback::{
    Limit, Location, Outcome, Plan, Planner, Remedy, Result, Runner, Setting, Terrain,
};

use super::Viewer;
use super::dialect::Dialect;
use super::input::Gesture;
use super::presentation::{Colouring, Viewpoint};
use super::scene::{Scene, Show};
use super::sketch::Sketch;
use super::stage::Stage;
use draft::{Draft, Stop};
use editing::Tool;
use history::History;
pub(super) use job::Given;
use job::Reply;
use panels::Layout;
use replay::Replay;
use request::Base;
pub(crate) use request::{is_drawing, planner_of};
use ride::Ride;
use saving::Saving;
use shown::{Role, Shown, Spot};
use work::Work;

const PINS: [Rgb; 4] = [[51, 34, 136], [0, 130, 120], [136, 34, 85], [110, 110, 20]];
/// About how many contours there are between the lowest ground and the highest, unless an interval is given.
const USUAL_CONTOURS: f64 = 25.0;
/// A breach is looked at from this share of its path's run away, and from no less than so many cells.
const SPOT_DISTANCE_SHARE: f64 = 0.25;
const SPOT_DISTANCE_CELLS: f64 = 12.0;
/// A path passes through a place if it comes within this many cells. A mission cuts its corners.
const AT_STOP_CELLS: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Overlay {
    Height,
    Slope,
    Closed,
    Searched,
}

impl Overlay {
    const ALL: [(Self, &str); 4] = [
        (Self::Height, "plain"),
        (Self::Slope, "slope"),
        (Self::Closed, "no-go"),
        (Self::Searched, "searched"),
    ];
}

pub(super) struct Planning {
    scene: Scene,
    history: History<Draft>,
    /// It keeps the planner, which is that of the last draft to have one.
    runner: Runner,
    planner: Planner,
    /// That of the draft whose ground is on the stage.
    staged: Arc<Base>,
    dialect: Dialect,
    work: Work,
    saving: Saving,
    layout: Layout,

    answer: Option<Reply>,
    given: Arc<[(String, Given)]>,
    /// What was given, as it is shown, or why it is not.
    others: Vec<Result<Shown, String>>,
    pinned: Vec<Shown>,
    pins_made: usize,

    tool: Tool,
    brush_m: f64,
    /// The corners so far of a zone that is being drawn.
    outline: Vec<Location>,
    chosen_stop: Option<Stop>,
    /// By its place in [`Self::spots`].
    chosen_spot: Option<usize>,

    /// The names of the paths that are switched off, and of the one that was picked to be the strongest.
    hidden: Vec<String>,
    picked: Option<String>,
    shows_straight: bool,
    colouring: Colouring,
    overlay: Overlay,
    needs_repaint: bool,
    replay: Option<Replay>,
    ride: Ride,
    /// The place that is pointed at in the profile.
    profile_mark: Option<Point3<f64>>,
}

/// A viewer whose input has been read and found sound. It needs no graphics yet.
pub(super) struct Opening {
    viewer: Viewer,
    draft: Draft,
    runner: Runner,
    saving: Saving,
}

impl Opening {
    pub fn of(viewer: Viewer) -> Result<Self> {
        viewer.presentation.validate()?;
        let mut outputs = viewer.request.clone();
        // The window may yet save a file that has legs.
        outputs.legs = None;
        outputs.validate_outputs()?;
        let draft = Draft::of(viewer.request.clone(), &viewer.runner)?;
        let runner = draft.assemble()?;
        let planner = planner_of(&runner)?.snap_m(draft.snap_m.unwrap_or(0.0));
        planner.validate()?;
        if let Some(target) = viewer.presentation.viewpoint.target {
            let at = planner.terrain().frame().locate(target.location());
            at.map_err(|error| error.for_setting(Setting::LookAt))?;
        }
        if draft.has_trip() {
            let request = draft.request()?;
            request.validate()?;
            if draft.survey.is_none() {
                planner.search(&runner.trip(&request)?)?;
            }
        }
        let mut saving = Saving::new(&viewer.request, viewer.request_file.as_deref());
        if viewer.saves_request {
            saving.write_request(&draft)?;
        }
        Ok(Self {
            viewer,
            draft,
            runner,
            saving,
        })
    }
}

impl Planning {
    /// `detail` is about how many squares of the mesh lie along a side.
    pub fn new(opening: Opening, detail: f64) -> Result<Self> {
        let Opening {
            viewer,
            draft,
            runner,
            saving,
        } = opening;
        let presentation = viewer.presentation;
        let planner = planner_of(&runner)?;
        let stage = stage_for(planner.terrain(), &draft, &viewer.given);
        let mut view = Self {
            brush_m: stage.size_m / 60.0,
            scene: Scene::new(stage, Vector2::from(presentation.size_px).cast(), detail),
            runner,
            planner,
            staged: draft.base.clone(),
            dialect: viewer.dialect,
            work: Work::new(draft.clone(), draft.has_trip() || !viewer.given.is_empty()),
            history: History::new(draft),
            saving,
            layout: Layout::default(),
            answer: None,
            given: viewer.given.into(),
            others: Vec::new(),
            pinned: Vec::new(),
            pins_made: 0,
            tool: Tool::Ends,
            outline: Vec::new(),
            chosen_stop: None,
            chosen_spot: None,
            hidden: Vec::new(),
            picked: None,
            shows_straight: false,
            colouring: presentation.colouring,
            overlay: Overlay::Height,
            needs_repaint: true,
            replay: None,
            ride: Ride::default(),
            profile_mark: None,
        };
        view.scene.shows_panels = presentation.shows_panels;
        view.scene.viewpoint = presentation.viewpoint;
        view.scene.exaggerate(presentation.exaggeration);
        let contours_m = presentation
            .contours_m
            .map(|given_m| given_m.unwrap_or(view.usual_contours_m()));
        view.scene.landscape.look.contours_m = contours_m;
        view.frame();
        view.start_checks();
        Ok(view)
    }

    pub fn into_outcome(self) -> Option<Outcome> {
        self.answer.map(|answer| answer.outcome)
    }

    fn draft(&self) -> &Draft {
        self.history.present()
    }

    /// Every path, the most important last.
    fn paths(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        let planned = self.answer.iter().flat_map(|answer| &answer.paths);
        self.pinned
            .iter()
            .chain(self.others.iter().flatten())
            .chain(planned)
    }

    fn visible_paths(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        self.paths()
            .filter(|path| !self.hidden.contains(&path.name))
    }

    /// The path that is drawn strongest, coloured and ridden.
    fn focused(&self) -> Option<&Shown> {
        let picked = self
            .visible_paths()
            .find(|path| Some(&path.name) == self.picked.as_ref());
        let finished = || self.visible_paths().rfind(|path| path.role != Role::Raw);
        picked
            .or_else(finished)
            .or_else(|| self.visible_paths().next())
    }

    fn finished(&self) -> Option<&Shown> {
        self.paths().rfind(|path| path.role == Role::Finished)
    }

    /// The breaches of the paths that are shown.
    fn spots(&self) -> impl Iterator<Item = (&Shown, &Spot)> {
        self.visible_paths()
            .flat_map(|path| path.spots.iter().map(move |spot| (path, spot)))
    }

    /// The places of the trip that are on the terrain, each at the height at which it is passed.
    fn stop_points(&self) -> Vec<(Stop, Point3<f64>)> {
        let draft = self.draft();
        let point = |(stop, place)| {
            let mut at = self.scene.stage.point_of(place)?;
            let passing = self.finished().map(|path| path.nearest(at.xy()).at);
            let passing = passing.filter(|passing| (passing - at).xy().norm() < AT_STOP_CELLS);
            match (stop, passing) {
                (Stop::Start | Stop::Goal(_), _) if draft.mission.is_some() => {
                    at = self.scene.stage.on_ground(at.xy())
                }
                (_, Some(passing)) if !place.has_height() => at.z = passing.z,
                _ => {}
            }
            Some((stop, at))
        };
        draft.stops().into_iter().filter_map(point).collect()
    }

    fn place_handles(&mut self) {
        // While a zone is drawn, a click beside a place is one more corner.
        let points = self
            .stop_points()
            .into_iter()
            .filter(|_| !self.tool.draws_outline());
        self.scene.handles = points.map(|(_, at)| at).collect();
    }

    fn toggle(&mut self, name: &str) {
        match self.hidden.iter().position(|hidden| hidden == name) {
            Some(index) => drop(self.hidden.remove(index)),
            None => self.hidden.push(name.to_owned()),
        }
        self.chosen_spot = None;
    }

    /// Keeps the present route, to compare it with those that follow.
    fn pin(&mut self) {
        let Some(path) = self.finished().cloned() else {
            return;
        };
        self.pinned.push(Shown {
            name: format!("pin {}", self.pins_made + 1),
            role: Role::Pinned,
            colour: PINS[self.pins_made % PINS.len()],
            ..path
        });
        self.pins_made += 1;
    }

    fn apply_remedy(&mut self, remedy: &Remedy) {
        let mut draft = self.draft().clone();
        for (setting, value) in remedy.changes() {
            match setting {
                Setting::Snap => draft.snap_m = value,
                Setting::FromHeading => draft.headings_deg[0] = value,
                Setting::ToHeading => draft.headings_deg[1] = value,
                Setting::MaxWaypoints => draft.max_waypoints = value.map(|most| most as usize),
                _ => {
                    let limit = Limit::ALL.iter().find(|it| it.setting() == setting);
                    let change = limit.copied().zip(value);
                    draft.vehicle = draft.vehicle.with_limits(change.as_slice());
                }
            }
        }
        self.edit(None, |present| *present = draft);
    }

    fn plan(&self) -> Option<&Plan> {
        self.answer.as_ref()?.plan()
    }

    fn usual_contours_m(&self) -> f64 {
        let [low_m, high_m] = self.scene.stage.heights_m;
        round_step(((high_m - low_m) / USUAL_CONTOURS).max(0.1))
    }

    fn toggle_contours(&mut self) {
        let usual_m = self.usual_contours_m();
        let contours_m = &mut self.scene.landscape.look.contours_m;
        *contours_m = contours_m.xor(Some(usual_m));
    }

    fn go_to_spot(&mut self, index: usize) {
        let Some((run_m, at)) = self
            .spots()
            .nth(index)
            .map(|(path, spot)| (path.run_m(), spot.at))
        else {
            return;
        };
        let nearest_m = SPOT_DISTANCE_CELLS * self.scene.stage.terrain.frame().cell_m()[0];
        self.scene
            .look_at(at, (SPOT_DISTANCE_SHARE * run_m).max(nearest_m));
        self.chosen_spot = Some(index);
        self.ride.is_chased = false;
    }

    /// Frames the paths and the trip, from the viewpoint that was given if there is one.
    fn frame(&mut self) {
        let stations = self.visible_paths().flat_map(|path| &path.stations);
        let on_paths = stations.flat_map(|station| [station.at, station.on_ground()]);
        let stops = self.stop_points().into_iter().map(|(_, at)| at);
        let subject = on_paths
            .chain(stops)
            .filter(|at| at.z.is_finite())
            .collect();
        self.scene.frame(subject);
        self.ride.is_chased = false;
    }

    fn frame_afresh(&mut self) {
        self.scene.viewpoint = Viewpoint::default();
        self.frame();
    }

    fn toggle_chase(&mut self) {
        match self.focused().cloned().filter(|_| !self.ride.is_chased) {
            Some(path) => self.ride.start_chase(&path, &mut self.scene),
            None => self.frame(),
        }
    }

    /// Starts the replay if there is none, then runs or pauses it, or takes one step.
    fn replay(&mut self, by_one_step: bool) {
        /// The pace of a search that has found no route is set as if it had taken this many nodes.
        const USUAL_NODES: u64 = 100_000;
        if self.replay.as_ref().is_none_or(|replay| replay.is_over) {
            let nodes = self.plan().map_or(USUAL_NODES, Plan::expanded);
            let trip = self.draft().request().and_then(|it| self.runner.trip(&it));
            let new = |trip| Replay::new(&self.planner, &trip, &self.scene.stage, nodes);
            self.replay = trip.and_then(new).ok().filter(|_| self.draft().has_trip());
        }
        if let Some(replay) = &mut self.replay {
            replay.is_running = !by_one_step && !replay.is_running;
            replay.advance(by_one_step.into());
            self.needs_repaint = true;
        }
    }

    fn stop_replay(&mut self) {
        self.needs_repaint |= self.replay.take().is_some();
    }
}

/// A stage that holds the trip and all that was given.
fn stage_for(terrain: &Terrain, draft: &Draft, given: &[(String, Given)]) -> Stage {
    let stops = draft.stops().into_iter();
    let stops = stops.filter_map(|(_, place)| terrain.frame().locate(place.location()).ok());
    let of_given = given
        .iter()
        .flat_map(|(_, given)| given.places(terrain.frame()));
    Stage::new(
        terrain,
        &stops.map(Point2::from).chain(of_given).collect::<Vec<_>>(),
    )
}

impl Show for Planning {
    fn scene(&mut self) -> &mut Scene {
        &mut self.scene
    }

    fn act(&mut self, gesture: Gesture) {
        self.obey(gesture);
    }

    fn tick(&mut self, seconds: f64) {
        self.start_work();
        self.take_in_work();
        self.needs_repaint |= self
            .replay
            .as_mut()
            .is_some_and(|replay| replay.tick(seconds));
        if std::mem::take(&mut self.needs_repaint) {
            self.repaint();
        }
        self.ride.advance(seconds);
        if let Some(path) = self.focused().filter(|_| self.ride.is_chased) {
            let (at, bearing) = self.ride.course(path, &self.scene.stage);
            self.scene.chase(at, bearing, ride::CHASE_EASING * seconds);
        }
        self.place_handles();
        self.scene.tick();
    }

    fn is_busy(&self) -> bool {
        self.has_work() || self.scene.is_busy()
    }

    fn panels(&mut self, context: &egui::Context) {
        panels::show(self, context);
    }

    fn sketch(&self) -> Sketch {
        sketch::of(self)
    }
}
