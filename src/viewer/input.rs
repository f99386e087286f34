//! From a window's events to moves of the camera, and to gestures for the view to act on.

use kiss3d::event::{Action, Key, Modifiers, MouseButton, WindowEvent};
use nalgebra::{Point2, Point3, Vector2};
use switchback::GridPoint;

use super::scene::{Scene, unused_name};

/// A press that moves further than this is a drag and not a click.
const CLICK_PX: f64 = 5.0;
/// A press this near a handle takes hold of it.
const GRIP_PX: f64 = 14.0;
/// What kiss3d reports for one notch of a wheel.
const NOTCH: f64 = 10.0;
const LEFT: MouseButton = MouseButton::Button1;
const RIGHT: MouseButton = MouseButton::Button2;

/// What the user did, other than move the camera. A handle is named by its place in [`Scene::handles`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Gesture {
    Click(GridPoint),
    ShiftClick(GridPoint),
    RightClick(GridPoint),
    ClickHandle(usize),
    RightClickHandle(usize),
    /// A handle is held over this ground.
    Drag(usize, GridPoint),
    /// The pointer is held down here while [`Scene::paints`].
    Stroke(GridPoint),
    /// The end of a drag or a stroke.
    LetGo,
    Press {
        key: Key,
        shift: bool,
    },
    /// A key with Control, or with Command on a Mac.
    Shortcut {
        key: Key,
        shift: bool,
    },
    Release(Key),
}

#[derive(Default)]
pub(super) struct Pointer {
    /// In pixels, unless it is over a panel.
    pub free_at_px: Option<Point2<f64>>,
    at_px: Option<Point2<f64>>,
    press: Option<Press>,
}

#[derive(Clone, Copy)]
struct Press {
    button: MouseButton,
    at_px: Point2<f64>,
    is_shifted: bool,
    is_drag: bool,
    grip: Option<Grip>,
}

#[derive(Clone, Copy)]
struct Grip {
    handle: usize,
    /// From the pointer to the ground under the handle, which may be far below one in the air.
    to_foot_px: Vector2<f64>,
}

impl Scene {
    /// Takes events in order, since at a low frame rate the latest pointer position is not that of a click.
    pub fn handle(
        &mut self,
        event: WindowEvent,
        is_over_panel: impl Fn(Point2<f64>) -> bool,
    ) -> Option<Gesture> {
        match event {
            WindowEvent::CursorPos(x, y, _) => {
                let at_px = Point2::new(x, y);
                self.pointer.free_at_px = Some(at_px).filter(|&at_px| !is_over_panel(at_px));
                self.move_pointer(at_px)
            }
            WindowEvent::Scroll(_, amount, _) if self.pointer.free_at_px.is_some() => {
                self.camera.zoom(amount / NOTCH);
                self.hold_camera();
                None
            }
            WindowEvent::MouseButton(button, Action::Press, modifiers) => {
                self.shows_help &= self.pointer.free_at_px.is_none();
                let at_px = self.pointer.at_px.filter(|&at_px| !is_over_panel(at_px))?;
                self.press_button(button, at_px, modifiers)
            }
            WindowEvent::MouseButton(_, Action::Release, _) => self.release_button(),
            WindowEvent::Key(key, Action::Press, modifiers) => self.press_key(key, modifiers),
            WindowEvent::Key(key, Action::Release, _) => Some(Gesture::Release(key)),
            _ => None,
        }
    }

    /// The ground under the pointer.
    pub fn pointed_at(&self) -> Option<GridPoint> {
        self.ground_at(self.pointer.free_at_px?)
    }

    fn ground_at(&self, at_px: Point2<f64>) -> Option<GridPoint> {
        self.stage
            .hit(self.camera.eye(), self.camera.ray(at_px), f64::INFINITY)
    }

    fn grip_at(&self, at_px: Point2<f64>) -> Option<Grip> {
        let offset_px =
            |at: Point3<f64>| Some(self.camera.project(self.stage.to_world(at))? - at_px);
        let handles = self.handles.iter().enumerate();
        let distances = handles.filter_map(|(handle, &at)| Some((handle, offset_px(at)?.norm())));
        let (handle, _) = distances
            .filter(|&(_, distance_px)| distance_px <= GRIP_PX)
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        let to_foot_px = offset_px(self.stage.on_ground(self.handles[handle].xy()))?;
        Some(Grip { handle, to_foot_px })
    }

    fn press_button(
        &mut self,
        button: MouseButton,
        at_px: Point2<f64>,
        modifiers: Modifiers,
    ) -> Option<Gesture> {
        self.pointer.press = Some(Press {
            button,
            at_px,
            is_shifted: modifiers.contains(Modifiers::Shift),
            is_drag: false,
            grip: self.grip_at(at_px),
        });
        let paints = self.paints && button == LEFT;
        self.ground_at(at_px)
            .filter(|_| paints)
            .map(Gesture::Stroke)
    }

    fn move_pointer(&mut self, at_px: Point2<f64>) -> Option<Gesture> {
        let drag_px = at_px - self.pointer.at_px.replace(at_px)?;
        let press = self.pointer.press.as_mut()?;
        press.is_drag |= (at_px - press.at_px).norm() > CLICK_PX;
        let press = *press;
        match (press.button, press.grip) {
            (LEFT, _) if self.paints => return self.ground_at(at_px).map(Gesture::Stroke),
            _ if !press.is_drag => return None,
            (LEFT, Some(grip)) => {
                let at = self.ground_at(at_px + grip.to_foot_px)?;
                return Some(Gesture::Drag(grip.handle, at));
            }
            (LEFT, None) => self.camera.orbit(drag_px),
            _ => self.camera.pan(drag_px),
        }
        self.hold_camera();
        None
    }

    fn release_button(&mut self) -> Option<Gesture> {
        let press = self.pointer.press.take()?;
        let ground = self.ground_at(press.at_px);
        match (press.button, press.grip) {
            (LEFT, _) if self.paints => Some(Gesture::LetGo),
            (LEFT, Some(_)) if press.is_drag => Some(Gesture::LetGo),
            _ if press.is_drag => None,
            (LEFT, Some(grip)) => Some(Gesture::ClickHandle(grip.handle)),
            (RIGHT, Some(grip)) => Some(Gesture::RightClickHandle(grip.handle)),
            (LEFT, None) if press.is_shifted => ground.map(Gesture::ShiftClick),
            (LEFT, None) => ground.map(Gesture::Click),
            (RIGHT, None) => ground.map(Gesture::RightClick),
            _ => None,
        }
    }

    fn press_key(&mut self, key: Key, modifiers: Modifiers) -> Option<Gesture> {
        const EXAGGERATION_STEP: f64 = 1.25;
        let shift = modifiers.contains(Modifiers::Shift);
        if modifiers.intersects(Modifiers::Control | Modifiers::Super) {
            return Some(Gesture::Shortcut { key, shift });
        }
        match key {
            Key::H | Key::F1 => self.shows_help = !self.shows_help,
            Key::Escape if self.shows_help => self.shows_help = false,
            Key::Q => self.wants_to_close = true,
            Key::P => self.wanted_screenshot = Some(unused_name("view", "png")),
            Key::V if shift => self.exaggerate(self.stage.exaggeration / EXAGGERATION_STEP),
            Key::V => self.exaggerate(self.stage.exaggeration * EXAGGERATION_STEP),
            _ => return Some(Gesture::Press { key, shift }),
        }
        None
    }
}
