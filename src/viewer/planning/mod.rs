//! The view in which routes are planned: its state, and what each control does to it.

mod job;
mod paint;
mod panels;
mod profile;
mod replay;
mod sketch;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use kiss3d::egui;
use kiss3d::event::Key;
use nalgebra::{Point2, Point3, Vector2};

use super::Viewer;
use super::background::Background;
use super::scene::{Gesture, Scene, Show, Sketch, unused_name};
use super::skin::Skin;
use super::stage::Stage;
use crate::picture::palette::OTHERS;
use crate::{ExportOptions, Layer, Place, Planner, Trip, Vehicle};
use job::{Answer, Shown};
use paint::Paint;
use replay::Replay;

/// The vehicle takes this long over a whole route.
const PLAY_SECONDS: f64 = 20.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tool {
    Ends,
    Paint,
    Erase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Overlay {
    Height,
    Slope,
    Closed,
    Searched,
}

impl Overlay {
    const ALL: [(Self, &str); 4] = [
        (Self::Height, "height"),
        (Self::Slope, "slope"),
        (Self::Closed, "no-go"),
        (Self::Searched, "searched"),
    ];
}

/// The vehicle on its way along one of the paths.
#[derive(Default)]
struct Ride {
    on_raw: bool,
    /// Of the path's run, once it has set off.
    share: Option<f64>,
    is_moving: bool,
    is_chased: bool,
}

pub(super) struct Planning {
    scene: Scene,
    /// As it was given, with no paint.
    base: Planner,
    planner: Planner,
    /// What was asked for at first. Its via points and headings outlast a change of the ends.
    given: Option<Trip>,
    start: Option<Place>,
    goals: Vec<Place>,
    planning: Background<Answer>,
    answer: Option<Answer>,
    frames_next_answer: bool,
    others: Vec<Shown>,
    /// The names of the paths that are switched off.
    hidden: Vec<String>,
    shows_straight: bool,
    tool: Tool,
    brush_m: f64,
    paint: Paint,
    overlay: Overlay,
    tinting: Background<Skin>,
    tint: Skin,
    needs_repaint: bool,
    replay: Option<Replay>,
    ride: Ride,
    /// The place that is pointed at in the profile.
    profile_mark: Option<Point3<f64>>,
    save_to: Vec<PathBuf>,
    export_options: ExportOptions,
    window_size: egui::Vec2,
}

impl Planning {
    pub fn new(viewer: Viewer, window_px: Vector2<f64>, detail: f64) -> Self {
        let Viewer {
            planner,
            trip,
            routes,
            save_to,
            export_options,
        } = viewer;
        let colours = OTHERS.into_iter().cycle();
        let others: Vec<_> = routes
            .iter()
            .zip(colours)
            .map(|((name, route), colour)| Shown::new(name, colour, route))
            .collect();
        let (start, goals) = (
            trip.as_ref().map(Trip::start),
            trip.as_ref()
                .map_or(Vec::new(), |trip| trip.goals().to_vec()),
        );
        let ends = start
            .iter()
            .chain(&goals)
            .filter_map(|end| planner.terrain().frame().locate(end.location()).ok());
        let on_routes = others
            .iter()
            .flat_map(|other| other.route.in_cells())
            .map(|at| at.xy());
        let stage = Stage::new(
            planner.terrain(),
            &ends.map(Point2::from).chain(on_routes).collect::<Vec<_>>(),
        );
        let mut view = Self {
            brush_m: stage.size_m / 60.0,
            tint: Skin::clear(&stage),
            scene: Scene::new(stage, window_px, detail),
            base: planner.clone(),
            planner,
            frames_next_answer: trip.is_some(),
            given: trip,
            start,
            goals,
            planning: Background::default(),
            answer: None,
            others,
            hidden: Vec::new(),
            shows_straight: false,
            tool: Tool::Ends,
            paint: Paint::default(),
            overlay: Overlay::Height,
            tinting: Background::default(),
            needs_repaint: false,
            replay: None,
            ride: Ride::default(),
            profile_mark: None,
            save_to,
            export_options,
            window_size: egui::Vec2::ZERO,
        };
        view.show_paths(true);
        view.retint();
        view.replan();
        view
    }

    fn trip(&self) -> Option<Trip> {
        let (start, (&goal, others)) = (self.start?, self.goals.split_first()?);
        let trip = self.given.clone().map_or_else(
            || Trip::new(start, goal),
            |given| given.between(start, goal),
        );
        Some(others.iter().fold(trip, |trip, &other| trip.or_to(other)))
    }

    /// Every path, the most important last.
    fn paths(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        self.others
            .iter()
            .chain(self.answer.iter().flat_map(|answer| &answer.paths))
    }

    fn visible_paths(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        self.paths()
            .filter(|path| !self.hidden.contains(&path.name))
    }

    fn ridden(&self) -> Option<&Shown> {
        self.paths()
            .rfind(|path| !self.ride.on_raw || path.name != "smoothed")
    }

    fn toggle(&mut self, name: &str) {
        match self.hidden.iter().position(|hidden| hidden == name) {
            Some(index) => drop(self.hidden.remove(index)),
            None => self.hidden.push(name.to_owned()),
        }
    }

    fn replan(&mut self) {
        self.stop_replay();
        let Some(trip) = self.trip() else { return };
        let (planner, stage) = (self.planner.clone(), self.scene.stage.clone());
        self.planning
            .start(move |cancel| job::answer(&planner.cancel_with(cancel), &trip, &stage));
    }

    fn set_vehicle(&mut self, vehicle: Vehicle) {
        if !vehicle.flies() {
            self.start
                .iter_mut()
                .chain(&mut self.goals)
                .for_each(|end| *end = Place::new(end.location()));
        }
        self.base = self.base.clone().with_vehicle(vehicle);
        self.apply_paint();
        self.retint();
    }

    fn apply_paint(&mut self) {
        self.planner = self.base.clone();
        if !self.paint.is_empty() {
            self.planner = self.base.clone().avoid(Layer::from_source(
                self.base.terrain().frame(),
                self.paint.clone(),
            ));
        }
        self.replan();
    }

    fn set_tool(&mut self, tool: Tool) {
        (self.tool, self.scene.paints) = (tool, tool != Tool::Ends);
    }

    fn set_overlay(&mut self, overlay: Overlay) {
        self.overlay = overlay;
        self.retint();
    }

    fn retint(&mut self) {
        let (planner, stage, overlay) = (self.base.clone(), self.scene.stage.clone(), self.overlay);
        self.tinting.start(
            move |_| match (Skin::clear(&stage), planner.legs(), overlay) {
                (skin, Ok(legs), Overlay::Slope) => skin.with_slopes(&stage).with_obstacles(&legs),
                (skin, Ok(legs), Overlay::Closed) => {
                    skin.with_closed_ground(&legs).with_obstacles(&legs)
                }
                (skin, Ok(legs), _) => skin.with_obstacles(&legs),
                (skin, Err(_), _) => skin,
            },
        );
    }

    fn repaint(&mut self) {
        let mut skin = self.tint.clone();
        match (&self.replay, &self.answer) {
            (Some(replay), _) => skin.cover_with(&replay.skin()),
            (None, Some(answer)) if self.overlay == Overlay::Searched => {
                skin.cover_with(&answer.searched)
            }
            _ => {}
        }
        skin.cover_with(&self.paint.show_on(Skin::clear(&self.scene.stage)));
        self.scene.new_overlay = Some(skin);
    }

    /// Gives the ground its full detail under the paths, and may frame them.
    fn show_paths(&mut self, frames: bool) {
        self.scene.detail_near(
            self.paths()
                .flat_map(|path| &path.profile)
                .map(|sample| sample.at.into())
                .collect(),
        );
        if frames {
            self.frame();
        }
    }

    fn frame(&mut self) {
        let stage = &self.scene.stage;
        let points = self
            .paths()
            .flat_map(|path| path.route.in_cells())
            .flat_map(|&at| [at, stage.on_ground(at.xy())]);
        let ends = self
            .goals
            .iter()
            .filter_map(|&goal| self.locate(goal))
            .map(|at| stage.on_ground(at));
        self.scene
            .frame(points.chain(ends).filter(|at| at.z.is_finite()).collect());
        self.ride.is_chased = false;
    }

    fn locate(&self, place: Place) -> Option<Point2<f64>> {
        self.base
            .terrain()
            .frame()
            .locate(place.location())
            .ok()
            .map(Point2::from)
    }

    fn set_end(&mut self, is_start: bool, at: Point2<f64>) {
        let old = if is_start {
            self.start
        } else {
            self.goals.first().copied()
        };
        let place = Place::new(crate::GridPoint::from(
            self.base.terrain().frame().clamp(at),
        ));
        let place = old
            .and_then(|old| old.height_m())
            .map_or(place, |height_m| place.above_ground_m(height_m));
        if is_start {
            self.start = Some(place)
        } else {
            self.goals = vec![place]
        }
        self.replan();
    }

    /// Moves an end to the right and up on the screen, by a cell or by a few pixels if that is more.
    fn nudge(&mut self, is_start: bool, [right, up]: [f64; 2]) {
        let Some(at) = (if is_start {
            self.start
        } else {
            self.goals.first().copied()
        })
        .and_then(|end| self.locate(end)) else {
            return;
        };
        let (stage, camera) = (&self.scene.stage, &self.scene.camera);
        let east_north = nalgebra::Rotation2::new(-camera.bearing)
            * Vector2::new(right, up)
            * (camera.distance * stage.size_m / 200.0);
        let step = stage.metres_per_cell.try_inverse().unwrap_or_default() * east_north;
        self.set_end(is_start, at + step / step.norm().min(1.0));
    }

    /// Starts the replay if there is none, then runs or pauses it, or takes one step.
    fn replay(&mut self, by_one_step: bool) {
        if self.replay.as_ref().is_none_or(|replay| replay.is_over) {
            let nodes = self
                .answer
                .as_ref()
                .and_then(|answer| answer.plan.as_ref().ok())
                .map_or(100_000, |plan| plan.expanded());
            self.replay = self
                .trip()
                .and_then(|trip| Replay::new(&self.planner, &trip, &self.scene.stage, nodes).ok());
        }
        if let Some(replay) = &mut self.replay {
            replay.is_running = !by_one_step && !replay.is_running;
            replay.advance(by_one_step.into());
            self.repaint();
        }
    }

    fn stop_replay(&mut self) {
        if self.replay.take().is_some() {
            self.repaint();
        }
    }

    fn play(&mut self) {
        self.ride.share = self.ride.share.filter(|&share| share < 1.0).or(Some(0.0));
        self.ride.is_moving = !self.ride.is_moving;
    }

    fn toggle_chase(&mut self) {
        let Some(run_m) = self
            .ridden()
            .map(Shown::run_m)
            .filter(|_| !self.ride.is_chased)
        else {
            return self.frame();
        };
        (self.ride.is_chased, self.ride.share) = (true, self.ride.share.or(Some(0.0)));
        (self.scene.camera.distance, self.scene.camera.tilt) =
            ((run_m / 7.0 / self.scene.stage.size_m).max(1e-3), 0.42);
    }

    fn move_vehicle(&mut self, seconds: f64) {
        let Some(share) = &mut self.ride.share else {
            return;
        };
        *share = (*share
            + if self.ride.is_moving {
                seconds / PLAY_SECONDS
            } else {
                0.0
            })
        .min(1.0);
        self.ride.is_moving &= *share < 1.0;
        let share = *share;
        let Some(path) = self.ridden().filter(|_| self.ride.is_chased) else {
            return;
        };
        let [behind, at, ahead] =
            [-0.03, 0.0, 0.03].map(|lead| path.at((share + lead) * path.run_m()));
        let travel = self.scene.stage.metres_per_cell * (ahead - behind).xy();
        self.scene
            .chase(at, travel.x.atan2(travel.y), 3.0 * seconds);
    }

    fn save(&mut self) {
        let paths = if self.save_to.is_empty() {
            vec![unused_name("route", "json")]
        } else {
            self.save_to.clone()
        };
        let names: Vec<_> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        self.scene.notice = match self.answer.as_ref().map(|answer| &answer.plan) {
            _ if self.planning.is_busy() => {
                "Not saved: the route is still being planned".to_owned()
            }
            Some(Ok(plan)) => {
                match paths
                    .iter()
                    .map(|path| plan.save_with(path, &self.export_options))
                    .collect::<Result<Vec<_>, _>>()
                {
                    Ok(notes) => {
                        format!("Saved {}\n{}", names.join(", "), notes.concat().join("\n"))
                    }
                    Err(error) => error.to_string(),
                }
            }
            _ => "Not saved: there is no route".to_owned(),
        };
    }

    fn press(&mut self, key: Key, shift: bool) {
        let tool = |wanted: Tool| {
            if self.tool == wanted {
                Tool::Ends
            } else {
                wanted
            }
        };
        match key {
            Key::Left => self.nudge(shift, [-1.0, 0.0]),
            Key::Right => self.nudge(shift, [1.0, 0.0]),
            Key::Up => self.nudge(shift, [0.0, 1.0]),
            Key::Down => self.nudge(shift, [0.0, -1.0]),
            Key::R => self.toggle("raw"),
            Key::S => self.toggle("smoothed"),
            Key::N => self.shows_straight = !self.shows_straight,
            Key::B => self.set_tool(tool(Tool::Paint)),
            Key::E => self.set_tool(tool(Tool::Erase)),
            Key::O => {
                self.set_overlay(Overlay::ALL[(self.overlay as usize + 1) % Overlay::ALL.len()].0)
            }
            Key::T if shift => self.stop_replay(),
            Key::T => self.replay(false),
            Key::Period => self.replay(true),
            Key::Space => self.play(),
            Key::C => self.toggle_chase(),
            Key::F => self.frame(),
            Key::W => self.save(),
            _ => {}
        }
    }
}

impl Show for Planning {
    fn scene(&mut self) -> &mut Scene {
        &mut self.scene
    }

    fn act(&mut self, gesture: Gesture) {
        match gesture {
            Gesture::Click(at) => {
                self.set_end(self.start.is_none() || !self.goals.is_empty(), at.into())
            }
            Gesture::RightClick(at) => self.set_end(false, at.into()),
            Gesture::Stroke(at) => {
                let radius = self
                    .base
                    .terrain()
                    .frame()
                    .metric(at.into())
                    .span(self.brush_m);
                self.paint.stroke_to(at, radius, self.tool == Tool::Paint);
                self.needs_repaint = true;
            }
            Gesture::StrokeEnded => {
                self.paint.end_stroke();
                self.apply_paint();
            }
            Gesture::Press { key, shift } => self.press(key, shift),
            Gesture::Release(_) => {}
        }
    }

    fn tick(&mut self, seconds: f64) {
        if let Some(answer) = self.planning.poll() {
            self.answer = Some(answer);
            let frames = std::mem::take(&mut self.frames_next_answer);
            self.show_paths(frames);
            self.needs_repaint |= self.overlay == Overlay::Searched;
        }
        if let Some(tint) = self.tinting.poll() {
            (self.tint, self.needs_repaint) = (tint, true);
        }
        self.needs_repaint |= self
            .replay
            .as_mut()
            .is_some_and(|replay| replay.tick(seconds));
        if std::mem::take(&mut self.needs_repaint) {
            self.repaint();
        }
        self.move_vehicle(seconds);
        self.scene.tick();
    }

    fn is_busy(&self) -> bool {
        self.planning.is_busy() || self.tinting.is_busy() || self.scene.is_busy()
    }

    fn panels(&mut self, context: &egui::Context) {
        panels::show(self, context);
    }

    fn sketch(&self) -> Sketch {
        sketch::of(self)
    }
}
