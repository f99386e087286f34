//! What every view has, with no window: the ground, a camera that the pointer moves, and things drawn over them.

use std::path::PathBuf;

use kiss3d::egui;
use kiss3d::event::{Action, Key, Modifiers, MouseButton, WindowEvent};
use nalgebra::{Point2, Point3, Vector2};

use super::background::Background;
use super::camera::Camera;
use super::mesh::{self, Mesh};
use super::skin::Skin;
use super::stage::Stage;
use crate::GridPoint;
use crate::picture::palette::Rgb;

/// A press that moves further than this is a drag and not a click.
const CLICK_PX: f64 = 5.0;
/// What kiss3d reports for one notch of a wheel.
const NOTCH: f64 = 10.0;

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

/// What the user did, other than move the camera.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Gesture {
    Click(GridPoint),
    RightClick(GridPoint),
    /// The pointer is held down here while [`Scene::paints`].
    Stroke(GridPoint),
    StrokeEnded,
    Press {
        key: Key,
        shift: bool,
    },
    Release(Key),
}

/// Lines and marks, in cells and metres. Later ones lie over earlier ones.
#[derive(Default)]
pub(super) struct Sketch {
    pub lines: Vec<Line>,
    pub marks: Vec<Mark>,
}

pub(super) struct Line {
    pub points: Vec<Point3<f64>>,
    pub colour: Rgb,
    pub width_px: f32,
}

pub(super) struct Mark {
    pub at: Point3<f64>,
    pub colour: Rgb,
    pub radius_px: f32,
    /// A mark with a label shows even behind a hill.
    pub label: String,
}

impl Sketch {
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = Point3<f64>>,
        colour: Rgb,
        width_px: f32,
    ) {
        self.lines.push(Line {
            points: points.into_iter().collect(),
            colour,
            width_px,
        });
    }

    pub fn mark(&mut self, at: Point3<f64>, colour: Rgb, radius_px: f32, label: impl Into<String>) {
        self.marks.push(Mark {
            at,
            colour,
            radius_px,
            label: label.into(),
        });
    }
}

struct Press {
    button: MouseButton,
    at_px: Point2<f64>,
    is_drag: bool,
}

pub(super) struct Scene {
    pub stage: Stage,
    pub camera: Camera,
    /// About how many squares of the mesh lie along a side.
    pub detail: f64,
    /// Whether the left button paints in place of turning the camera.
    pub paints: bool,
    pub shows_help: bool,
    /// The last thing that was saved, or why it was not.
    pub notice: String,
    /// Requests to the window, which takes them.
    pub new_mesh: Option<Mesh>,
    pub new_overlay: Option<Skin>,
    pub wanted_screenshot: Option<PathBuf>,
    pub wants_to_close: bool,
    /// What the camera was last framed on. It is framed again when the window changes, until the user moves it.
    subject: Vec<Point3<f64>>,
    follows_subject: bool,
    meshing: Background<Mesh>,
    pointer_px: Option<Point2<f64>>,
    press: Option<Press>,
}

impl Scene {
    pub fn new(stage: Stage, window_px: Vector2<f64>, detail: f64) -> Self {
        let mut scene = Self {
            stage,
            camera: Camera::new(window_px),
            detail,
            paints: false,
            shows_help: true,
            notice: String::new(),
            new_mesh: None,
            new_overlay: None,
            wanted_screenshot: None,
            wants_to_close: false,
            subject: Vec::new(),
            follows_subject: true,
            meshing: Background::default(),
            pointer_px: None,
            press: None,
        };
        scene.detail_near(Vec::new());
        scene.frame(Vec::new());
        scene
    }

    /// Rebuilds the drawn ground, in full near these places.
    pub fn detail_near(&mut self, places: Vec<Point2<f64>>) {
        let (stage, detail) = (self.stage.clone(), self.detail);
        self.meshing
            .start(move |_| mesh::build(&stage, &places, detail));
    }

    /// Frames these points, or with none the whole stage.
    pub fn frame(&mut self, mut subject: Vec<Point3<f64>>) {
        let is_whole_stage = subject.is_empty();
        if is_whole_stage {
            let [low, high] = self.stage.cells;
            subject.extend(
                [
                    low,
                    high,
                    Point2::new(low.x, high.y),
                    Point2::new(high.x, low.y),
                ]
                .map(|at| self.stage.on_ground(at)),
            );
        }
        (self.subject, self.follows_subject) = (subject, true);
        // From the south and fairly low, unless hills would hide the subject from there.
        let views = [0.62, 0.85, 1.1]
            .into_iter()
            .flat_map(|tilt| [0.0, 0.6, -0.6].map(|bearing| (bearing, tilt)));
        for (bearing, tilt) in views {
            (self.camera.bearing, self.camera.tilt) =
                (bearing, if is_whole_stage { 0.8 } else { tilt });
            self.reframe();
            let sampled = self.subject.iter().step_by(1 + self.subject.len() / 200);
            if is_whole_stage
                || sampled.clone().filter(|&&at| self.hides(at)).count() * 40 <= sampled.count()
            {
                break;
            }
        }
    }

    /// Looks at a point, and turns a share `easing` of the way to a bearing in radians.
    pub fn chase(&mut self, at: Point3<f64>, bearing: f64, easing: f64) {
        let turn = (bearing - self.camera.bearing + std::f64::consts::PI)
            .rem_euclid(std::f64::consts::TAU)
            - std::f64::consts::PI;
        self.camera.bearing += turn * easing.min(1.0);
        (self.camera.target, self.follows_subject) = (self.stage.to_world(at), false);
    }

    pub fn resize(&mut self, window_px: Vector2<f64>, free_px: [Point2<f64>; 2]) {
        if (window_px, free_px) != (self.camera.window_px, self.camera.free_px) {
            (self.camera.window_px, self.camera.free_px) = (window_px, free_px);
            self.reframe();
        }
    }

    pub fn exaggerate(&mut self, exaggeration: f64) {
        let target = self.stage.to_cells(self.camera.target);
        self.stage.exaggeration = exaggeration.clamp(0.5, 10.0);
        self.camera.target = self.stage.to_world(target);
    }

    pub fn tick(&mut self) {
        self.new_mesh = self.meshing.poll().or(self.new_mesh.take());
    }

    pub fn is_busy(&self) -> bool {
        self.meshing.is_busy()
    }

    /// The ground under the pointer.
    pub fn pointed_at(&self) -> Option<GridPoint> {
        self.stage.hit(
            self.camera.eye(),
            self.camera.ray(self.pointer_px?),
            f64::INFINITY,
        )
    }

    /// Whether ground stands between the camera and a point.
    pub fn hides(&self, at: Point3<f64>) -> bool {
        self.stage
            .hit(
                self.camera.eye(),
                self.stage.to_world(at) - self.camera.eye(),
                0.985,
            )
            .is_some()
    }

    /// Takes events in order, since at a low frame rate the latest pointer position is not that of a click.
    pub fn handle(
        &mut self,
        event: WindowEvent,
        is_over_panel: impl Fn(Point2<f64>) -> bool,
    ) -> Option<Gesture> {
        let is_free = self.pointer_px.is_some_and(|at_px| !is_over_panel(at_px));
        match event {
            WindowEvent::CursorPos(x, y, _) => return self.move_pointer(Point2::new(x, y)),
            WindowEvent::Scroll(_, amount, _) if is_free => {
                self.camera.zoom(amount / NOTCH);
                self.follows_subject = false;
            }
            WindowEvent::MouseButton(button, Action::Press, _) if is_free => {
                self.press = Some(Press {
                    button,
                    at_px: self.pointer_px?,
                    is_drag: false,
                });
                self.shows_help = false;
                return self
                    .pointed_at()
                    .filter(|_| self.is_painting())
                    .map(Gesture::Stroke);
            }
            WindowEvent::MouseButton(_, Action::Release, _) => return self.release(),
            WindowEvent::Key(key, Action::Press, modifiers) => {
                return self.press_key(key, modifiers.contains(Modifiers::Shift));
            }
            WindowEvent::Key(key, Action::Release, _) => return Some(Gesture::Release(key)),
            _ => {}
        }
        None
    }

    fn is_painting(&self) -> bool {
        self.paints
            && self
                .press
                .as_ref()
                .is_some_and(|press| press.button == MouseButton::Button1)
    }

    fn move_pointer(&mut self, at_px: Point2<f64>) -> Option<Gesture> {
        let drag_px = at_px - self.pointer_px.replace(at_px)?;
        if self.is_painting() {
            return self.pointed_at().map(Gesture::Stroke);
        }
        let press = self.press.as_mut()?;
        press.is_drag |= (at_px - press.at_px).norm() > CLICK_PX;
        if press.is_drag {
            if press.button == MouseButton::Button1 {
                self.camera.orbit(drag_px)
            } else {
                self.camera.pan(drag_px)
            }
            self.follows_subject = false;
        }
        None
    }

    fn release(&mut self) -> Option<Gesture> {
        let (was_painting, press) = (self.is_painting(), self.press.take()?);
        match press.button {
            _ if was_painting => Some(Gesture::StrokeEnded),
            MouseButton::Button1 if !press.is_drag => self.pointed_at().map(Gesture::Click),
            MouseButton::Button2 if !press.is_drag => self.pointed_at().map(Gesture::RightClick),
            _ => None,
        }
    }

    fn press_key(&mut self, key: Key, shift: bool) -> Option<Gesture> {
        match key {
            Key::H | Key::F1 => self.shows_help = !self.shows_help,
            Key::Escape => self.shows_help = false,
            Key::Q => self.wants_to_close = true,
            Key::P => self.wanted_screenshot = Some(unused_name("view", "png")),
            Key::V => self.exaggerate(self.stage.exaggeration * if shift { 0.8 } else { 1.25 }),
            _ => return Some(Gesture::Press { key, shift }),
        }
        None
    }

    fn reframe(&mut self) {
        if self.follows_subject {
            self.camera.frame(
                &self
                    .subject
                    .iter()
                    .map(|&at| self.stage.to_world(at))
                    .collect::<Vec<_>>(),
            );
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
