//! What every view has, with no window: the ground, the layers on it, and a camera.

use std::f64::consts::{PI, TAU};
use std::path::PathBuf;

use kiss3d::egui;
use nalgebra::{Point2, Point3, Vector2};
use switchback::Error;

use super::camera::Camera;
use super::input::{Gesture, Pointer};
use super::landscape::Landscape;
use super::presentation::{EXAGGERATIONS, Viewpoint};
use super::sketch::{Sketch, Veil};
use super::skin::Skin;
use super::stage::Stage;

/// The tilts from which a subject is tried, in radians, the lowest first.
const TILTS: [f64; 3] = [0.62, 0.85, 1.1];
const BEARINGS: [f64; 3] = [0.0, 0.6, -0.6];
const WHOLE_STAGE_TILT: f64 = 0.8;
/// A view will do if hills hide no more of the subject than this.
const MOST_HIDDEN_SHARE: f64 = 0.025;
const MOST_POINTS_TRIED: usize = 200;

/// A view that the window runs.
pub(super) trait Show {
    fn scene(&mut self) -> &mut Scene;
    fn act(&mut self, gesture: Gesture);
    /// Moves on by so many seconds, and takes in finished work.
    fn tick(&mut self, seconds: f64);
    /// Whether work that changes the picture is still running.
    fn is_busy(&self) -> bool;
    fn panels(&mut self, context: &egui::Context);
    fn sketch(&self) -> Sketch;
}

pub(super) struct Scene {
    pub stage: Stage,
    pub camera: Camera,
    pub landscape: Landscape,
    /// The lines and names of zones, roads and the like, which do not change from frame to frame.
    pub layers: Sketch,
    pub pointer: Pointer,
    /// The points that can be dragged.
    pub handles: Vec<Point3<f64>>,
    /// Whether the left button paints in place of turning the camera.
    pub paints: bool,
    pub shows_help: bool,
    pub shows_panels: bool,
    /// The last thing that was saved, or why it was not.
    pub notice: String,
    /// Why the imagery is not shown.
    pub imagery_error: Option<Error>,
    /// Where the camera is put in place of choosing a view.
    pub viewpoint: Viewpoint,
    // Requests to the window, which takes them.
    pub new_overlay: Option<Skin>,
    pub new_veils: Option<Vec<Veil>>,
    pub wanted_screenshot: Option<PathBuf>,
    pub wanted_copy: Option<String>,
    pub wants_to_close: bool,
    /// What the camera was last framed on. It is framed again when the window changes, until the user moves it.
    subject: Vec<Point3<f64>>,
    follows_subject: bool,
}

impl Scene {
    /// `detail` is about how many squares of the mesh lie along a side.
    pub fn new(stage: Stage, window_px: Vector2<f64>, detail: f64) -> Self {
        let mut scene = Self {
            landscape: Landscape::new(&stage, detail),
            stage,
            camera: Camera::new(window_px),
            layers: Sketch::default(),
            pointer: Pointer::default(),
            handles: Vec::new(),
            paints: false,
            shows_help: true,
            shows_panels: true,
            notice: String::new(),
            imagery_error: None,
            viewpoint: Viewpoint::default(),
            new_overlay: None,
            new_veils: None,
            wanted_screenshot: None,
            wanted_copy: None,
            wants_to_close: false,
            subject: Vec::new(),
            follows_subject: true,
        };
        scene.frame(Vec::new());
        scene
    }

    /// Shows another stage of the same place, from where the camera is.
    pub fn restage(&mut self, mut stage: Stage) {
        let target = self.stage.to_cells(self.camera.target);
        let target = stage.adopt(self.stage.terrain.frame(), target);
        stage.exaggeration = self.stage.exaggeration;
        self.camera.target = stage.to_world(target);
        self.camera.distance *= self.stage.size_m / stage.size_m;
        let look = self.landscape.look;
        self.landscape = Landscape::new(&stage, self.landscape.detail);
        self.landscape.look = look;
        self.stage = stage;
        self.hold_camera();
    }

    /// Frames these points, or with none the whole stage.
    pub fn frame(&mut self, subject: Vec<Point3<f64>>) {
        self.follows_subject = true;
        self.subject = subject;
        if self.subject.is_empty() {
            let [low, high] = self.stage.cells;
            let corners = [
                low,
                high,
                Point2::new(low.x, high.y),
                Point2::new(high.x, low.y),
            ];
            self.subject = corners.map(|at| self.stage.on_ground(at)).into();
            return self.frame_from(0.0, WHOLE_STAGE_TILT);
        }
        // From the south and fairly low, unless hills would hide the subject from there.
        for tilt in TILTS {
            for bearing in BEARINGS {
                self.frame_from(bearing, tilt);
                if self.hidden_share() <= MOST_HIDDEN_SHARE {
                    return;
                }
            }
        }
        self.frame_from(BEARINGS[0], TILTS[1]);
    }

    /// Moves a share `easing` of the way to frame a subject that has moved, unless the user has taken the camera.
    pub fn keep_in_view(&mut self, subject: Vec<Point3<f64>>, easing: f64) {
        let Camera {
            target, distance, ..
        } = self.camera;
        self.subject = subject;
        self.reframe();
        self.camera.target = target.lerp(&self.camera.target, easing.min(1.0));
        self.camera.distance = distance + (self.camera.distance - distance) * easing.min(1.0);
    }

    /// Leaves the camera where it is, whatever the panels do.
    pub fn hold_camera(&mut self) {
        self.follows_subject = false;
    }

    /// Looks at a point from a distance.
    pub fn look_at(&mut self, at: Point3<f64>, distance_m: f64) {
        self.camera.target = self.stage.to_world(at);
        self.camera.set_distance(distance_m / self.stage.size_m);
        self.hold_camera();
    }

    /// Looks at a point, and turns a share `easing` of the way to a bearing in radians.
    pub fn chase(&mut self, at: Point3<f64>, bearing: f64, easing: f64) {
        let turn = (bearing - self.camera.bearing + PI).rem_euclid(TAU) - PI;
        self.camera.bearing += turn * easing.min(1.0);
        self.camera.target = self.stage.to_world(at);
        self.hold_camera();
    }

    pub fn resize(&mut self, window_px: Vector2<f64>, free_px: [Point2<f64>; 2]) {
        if (window_px, free_px) != (self.camera.window_px, self.camera.free_px) {
            self.camera.window_px = window_px;
            self.camera.free_px = free_px;
            self.reframe();
        }
    }

    pub fn exaggerate(&mut self, exaggeration: f64) {
        let target = self.stage.to_cells(self.camera.target);
        self.stage.exaggeration = exaggeration.clamp(*EXAGGERATIONS.start(), *EXAGGERATIONS.end());
        self.camera.target = self.stage.to_world(target);
    }

    pub fn tick(&mut self) {
        if let Err(error) = self.landscape.tick(&self.stage, &self.camera) {
            self.imagery_error = Some(error);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.landscape.is_busy()
    }

    /// Whether ground stands between the camera and a point.
    pub fn hides(&self, at: Point3<f64>) -> bool {
        /// Short of the point, which may itself be on the ground.
        const REACH_SHARE: f64 = 0.985;
        let eye = self.camera.eye();
        self.stage
            .hit(eye, self.stage.to_world(at) - eye, REACH_SHARE)
            .is_some()
    }

    fn hidden_share(&self) -> f64 {
        let tried = self
            .subject
            .iter()
            .step_by(1 + self.subject.len() / MOST_POINTS_TRIED);
        tried.clone().filter(|&&at| self.hides(at)).count() as f64 / tried.count() as f64
    }

    fn frame_from(&mut self, bearing: f64, tilt: f64) {
        let given = self
            .viewpoint
            .angles_deg
            .map(|angles| angles.map(f64::to_radians));
        let [bearing, tilt] = given.unwrap_or([bearing, tilt]);
        self.camera.bearing = bearing;
        self.camera.set_tilt(tilt);
        self.reframe();
    }

    fn reframe(&mut self) {
        if !self.follows_subject {
            return;
        }
        let points: Vec<_> = self
            .subject
            .iter()
            .map(|&at| self.stage.to_world(at))
            .collect();
        self.camera.frame(&points);
        if let Some(target) = self
            .viewpoint
            .target
            .and_then(|place| self.stage.point_of(place))
        {
            self.camera.target = self.stage.to_world(target);
        }
        if let Some(distance_m) = self.viewpoint.distance_m {
            self.camera.set_distance(distance_m / self.stage.size_m);
        }
    }
}

/// The first of `stem.extension`, `stem-2.extension` and so on that is not yet in the working folder.
pub(super) fn unused_name(stem: &str, extension: &str) -> PathBuf {
    let name = |number: u32| {
        if number == 1 {
            format!("{stem}.{extension}")
        } else {
            format!("{stem}-{number}.{extension}")
        }
    };
    (1..u32::MAX)
        .map(|number| PathBuf::from(name(number)))
        .find(|path| !path.exists())
        .unwrap_or_default()
}
