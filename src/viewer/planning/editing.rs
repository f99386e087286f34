//! What each gesture and key does.

use kiss3d::event::Key;
use nalgebra::{Point2, Rotation2, Vector2};
use switchback::{GridPoint, Place};

use super::draft::{Draft, Stop, SurveyDraft};
use super::drawn_zone::DrawnZone;
use super::history::Run;
use super::shown::Role;
use super::{Overlay, Planning};
use crate::viewer::input::Gesture;
use crate::viewer::presentation::Colouring;

/// An arrow key moves a place by this share of the camera's distance, or by a cell if that is more.
const NUDGE_SHARE: f64 = 0.005;

/// What the left button does on the ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Ends,
    Via,
    Zone,
    Area,
    Paint,
    Erase,
}

impl Tool {
    pub fn draws_outline(self) -> bool {
        matches!(self, Self::Zone | Self::Area)
    }
}

impl Planning {
    pub(super) fn edit(&mut self, run: Option<Run>, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.draft().clone();
        change(&mut draft);
        draft.drop_what_does_not_apply();
        self.history.record(draft, run);
    }

    pub(super) fn obey(&mut self, gesture: Gesture) {
        match (gesture, self.tool) {
            (Gesture::Click(at) | Gesture::ShiftClick(at), Tool::Zone | Tool::Area) => {
                self.outline.push(self.scene.stage.location(at))
            }
            (Gesture::RightClick(_), Tool::Zone | Tool::Area) => self.close_zone(),
            (Gesture::Click(at), Tool::Via) | (Gesture::ShiftClick(at), _) => self.add_via(at),
            (Gesture::Click(at), _) => {
                let lacks_only_goal = self.draft().start.is_some() && !self.draft().has_goal();
                self.move_stop(
                    if lacks_only_goal {
                        Stop::Goal(0)
                    } else {
                        Stop::Start
                    },
                    at,
                    None,
                );
            }
            (Gesture::RightClick(at), _) => self.move_stop(Stop::Goal(0), at, None),
            (Gesture::ClickHandle(handle), _) => self.chosen_stop = self.stop_of(handle),
            (Gesture::RightClickHandle(handle), _) => self.remove(self.stop_of(handle)),
            (Gesture::Drag(handle, at), _) => {
                if let Some(stop) = self.stop_of(handle) {
                    self.chosen_stop = Some(stop);
                    self.move_stop(stop, at, Some(Run::OnGround));
                }
            }
            (Gesture::Stroke(at), tool) => {
                let frame = self.scene.stage.terrain.frame().clone();
                let brush_m = self.brush_m;
                self.edit(Some(Run::OnGround), |draft| {
                    draft
                        .paint
                        .stroke_to(&frame, at, brush_m, tool == Tool::Paint)
                });
                self.needs_repaint = true;
            }
            (Gesture::LetGo, _) => {
                self.edit(Some(Run::OnGround), |draft| {
                    draft.paint.is_mid_stroke = false
                });
                self.history.end(Run::OnGround);
            }
            (Gesture::Press { key, shift }, _) => self.press(key, shift),
            (Gesture::Shortcut { key, shift }, _) => self.shortcut(key, shift),
            (Gesture::Release(_), _) => {}
        }
        self.place_handles();
    }

    pub(super) fn set_tool(&mut self, tool: Tool) {
        self.tool = tool;
        self.scene.paints = matches!(tool, Tool::Paint | Tool::Erase);
        self.outline.clear();
    }

    /// Makes a zone, or an area to survey, of the corners that have been clicked.
    pub(super) fn close_zone(&mut self) {
        let mut corners = std::mem::take(&mut self.outline);
        corners.dedup();
        if corners.len() < 3 {
            self.outline = corners;
            return;
        }
        let (is_area, mission) = (self.tool == Tool::Area, self.mission_or_usual());
        self.edit(None, |draft| match is_area {
            true => {
                let before = draft
                    .survey
                    .take()
                    .unwrap_or_else(|| SurveyDraft::of(&draft.base.request));
                (draft.survey, draft.mission) =
                    (Some(SurveyDraft { corners, ..before }), Some(mission));
            }
            false => draft.zones.push(DrawnZone::new(corners)),
        });
        self.set_tool(Tool::Ends);
    }

    fn stop_of(&self, handle: usize) -> Option<Stop> {
        self.stop_points().get(handle).map(|&(stop, _)| stop)
    }

    fn move_stop(&mut self, stop: Stop, at: GridPoint, run: Option<Run>) {
        let to = self.scene.stage.location(at);
        self.edit(run, |draft| draft.move_stop(stop, to));
    }

    fn remove(&mut self, stop: Option<Stop>) {
        if let Some(stop) = stop {
            self.edit(None, |draft| draft.remove(stop));
            self.chosen_stop = None;
        }
    }

    /// It goes between the two places from which it is the least detour, or last while there is no goal.
    fn add_via(&mut self, at: GridPoint) {
        let stage = &self.scene.stage;
        let draft = self.draft();
        let in_order = draft
            .start
            .iter()
            .chain(&draft.vias)
            .chain(draft.goals.first());
        let places: Vec<GridPoint> = in_order
            .filter_map(|&place| Some(stage.point_of(place)?.xy().into()))
            .collect();
        let distance_m = |from, to| stage.terrain.frame().distance_m(from, to);
        let detours_m = places
            .array_windows()
            .map(|&[from, to]| distance_m(from, at) + distance_m(at, to) - distance_m(from, to));
        let cheapest = detours_m
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|_| draft.has_trip());
        let index = cheapest.map_or(draft.vias.len(), |(index, _)| index);
        let place = Place::new(stage.location(at));
        self.edit(None, |draft| draft.vias.insert(index, place));
        self.chosen_stop = Some(Stop::Via(index));
    }

    /// Moves a place to the right and up on the screen: the start with Shift, or else the chosen one, or the goal.
    fn nudge(&mut self, shift: bool, right_and_up: Vector2<f64>) {
        let stop = if shift {
            Stop::Start
        } else {
            self.chosen_stop.unwrap_or(Stop::Goal(0))
        };
        let Some(&(_, at)) = self.stop_points().iter().find(|(other, _)| *other == stop) else {
            return;
        };
        let stage = &self.scene.stage;
        let camera = &self.scene.camera;
        let length_m = NUDGE_SHARE * camera.distance * stage.size_m;
        let east_north = Rotation2::new(-camera.bearing) * right_and_up * length_m;
        let step = stage.metres_per_cell.try_inverse().unwrap_or_default() * east_north;
        let to: Point2<f64> = at.xy() + step / step.norm().min(1.0);
        self.move_stop(stop, to.into(), None);
    }

    fn take_up_or_put_down(&mut self, tool: Tool) {
        self.set_tool(if self.tool == tool { Tool::Ends } else { tool });
    }

    fn toggle_role(&mut self, role: Role) {
        let name = self
            .paths()
            .find(|path| path.role == role)
            .map(|path| path.name.clone());
        if let Some(name) = name {
            self.toggle(&name);
        }
    }

    fn press(&mut self, key: Key, shift: bool) {
        match key {
            Key::Left => self.nudge(shift, -Vector2::x()),
            Key::Right => self.nudge(shift, Vector2::x()),
            Key::Up => self.nudge(shift, Vector2::y()),
            Key::Down => self.nudge(shift, -Vector2::y()),
            Key::Back if self.tool.draws_outline() => _ = self.outline.pop(),
            Key::Delete | Key::Back => self.remove(self.chosen_stop),
            Key::Return | Key::NumpadEnter => self.close_zone(),
            Key::Escape => {
                self.set_tool(Tool::Ends);
                self.chosen_stop = None;
                self.chosen_spot = None;
            }
            Key::A => self.take_up_or_put_down(Tool::Via),
            Key::Z => self.take_up_or_put_down(Tool::Zone),
            Key::B => self.take_up_or_put_down(Tool::Paint),
            Key::E => self.take_up_or_put_down(Tool::Erase),
            Key::R => self.toggle_role(Role::Raw),
            Key::S => self.toggle_role(Role::Finished),
            Key::N => self.shows_straight = !self.shows_straight,
            Key::O => {
                self.overlay = Overlay::ALL[(self.overlay as usize + 1) % Overlay::ALL.len()].0
            }
            Key::G => {
                self.colouring =
                    Colouring::ALL[(self.colouring as usize + 1) % Colouring::ALL.len()].0
            }
            Key::L => self.toggle_contours(),
            Key::K => self.pin(),
            Key::J => self.go_to_spot(
                self.chosen_spot.map_or(0, |index| index + 1) % self.spots().count().max(1),
            ),
            Key::U => self.scene.shows_panels = !self.scene.shows_panels,
            Key::T if shift => self.stop_replay(),
            Key::T => self.replay(false),
            Key::Period => self.replay(true),
            Key::Space => self.ride.play_or_pause(),
            Key::C => self.toggle_chase(),
            Key::F => self.frame_afresh(),
            Key::W => self.save(),
            _ => {}
        }
    }

    fn shortcut(&mut self, key: Key, shift: bool) {
        match key {
            Key::Z if shift => self.history.redo(),
            Key::Z if !self.outline.is_empty() => _ = self.outline.pop(),
            Key::Z => self.history.undo(),
            Key::Y => self.history.redo(),
            Key::S => self.save(),
            Key::C => self.copy_command(),
            _ => {}
        }
    }
}
