//! The view in which a simulation is watched.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use kiss3d::egui::{self, Align2, vec2};
use kiss3d::event::Key;
use nalgebra::{Point2, Point3, Vector2};
use switchback::drawing::{GOAL, Overlays, RAW, Rgb, SMOOTHED, START, mix};
use switchback::sim::{Mode, Simulation, Unit};
use switchback::{GridPoint, Result};

use super::bearings;
use super::input::Gesture;
use super::model::{Attitude, Model, Shape};
use super::presentation::WINDOW_PX;
use super::scene::{Scene, Show};
use super::sketch::Sketch;
use super::skin::Skin;
use super::stage::Stage;
use super::stage::bounds;
use super::widgets::{self, GAP, card, heading, swatch};
use super::window::{self, Graphics};

const TEAMS: [Rgb; 5] = [RAW, SMOOTHED, START, GOAL, [226, 196, 0]];
/// A frame spends no longer than this on steps, so that a slow simulation does not freeze the window.
const MOST_TIME_A_FRAME: Duration = Duration::from_millis(40);
/// With more vehicles than this, only the chosen one shows its name and sensors.
const FEW_VEHICLES: usize = 10;
const MOST_ROUTES_DRAWN: usize = 100;
/// The models' sizes when they are few, and when they are many. Past `MOST_ROUTES_DRAWN` they are dots.
const MODEL_SCALES: [f64; 2] = [0.7, 0.3];
/// The view has at least so many cells round the vehicles.
const SURROUND_CELLS: f64 = 12.0;
const EVENTS_SHOWN: usize = 7;
const HELP: [(&str, &str); 6] = [
    ("Space, full stop", "Run or pause; one step"),
    ("S, Shift S", "Faster, slower"),
    ("Click", "Choose the nearest vehicle"),
    ("Arrows", "Drive the chosen vehicle"),
    ("A", "Hand it back to its own orders"),
    ("C", "Chase camera"),
];

pub(crate) fn show(simulation: &mut Simulation) -> Result<()> {
    let graphics = Graphics::find(true)?;
    let mut view = Watching::new(simulation, graphics.detail(true));
    window::run(&mut view, graphics, WINDOW_PX)
}

pub(crate) fn screenshot(simulation: &mut Simulation, path: &Path) -> Result<()> {
    let graphics = Graphics::find(false)?;
    let mut view = Watching::new(simulation, graphics.detail(false));
    view.is_running = false;
    window::screenshot(&mut view, graphics, WINDOW_PX, path)
}

struct Watching<'a> {
    simulation: &'a mut Simulation,
    scene: Scene,
    is_running: bool,
    /// Simulated seconds to a real one.
    speed: f64,
    owed_s: f64,
    chosen: usize,
    is_chased: bool,
    held: Vec<Key>,
    events: VecDeque<String>,
}

impl<'a> Watching<'a> {
    fn new(simulation: &'a mut Simulation, detail: f64) -> Self {
        let places: Vec<_> = simulation
            .vehicles()
            .map(|vehicle| Point2::from(vehicle.body().at))
            .collect();
        let mut scene = Scene::new(
            Stage::new(simulation.scenario().terrain(), &places),
            Vector2::from(WINDOW_PX).cast(),
            detail,
        );
        let overlays = simulation
            .vehicles()
            .next()
            .and_then(|vehicle| Overlays::of(vehicle.planner()).ok());
        scene.new_overlay = overlays.map(|overlays| {
            Skin::clear(&scene.stage)
                .with_obstacles(&overlays)
                .with_zones(&overlays)
        });

        scene.frame(action(simulation, &scene.stage));
        Self {
            simulation,
            scene,
            is_running: true,
            speed: 1.0,
            owed_s: 0.0,
            chosen: 0,
            is_chased: false,
            held: Vec::new(),
            events: VecDeque::new(),
        }
    }

    fn step(&mut self) {
        for event in self.simulation.step() {
            self.events.truncate(EVENTS_SHOWN - 1);
            let other = event
                .other
                .map(|other| format!(" ({other})"))
                .unwrap_or_default();
            self.events.push_front(format!(
                "{:.0} s, {}: {}{other}; {}",
                event.time_s, event.vehicle, event.event, event.reason
            ));
        }
    }

    fn steer(&mut self, key: Key, is_down: bool) {
        self.held.retain(|&held| held != key);
        self.held.extend(is_down.then_some(key));
        let axis = |more: Key, less: Key| {
            f64::from(i8::from(self.held.contains(&more)) - i8::from(self.held.contains(&less)))
        };
        self.simulation.drive(
            self.chosen,
            axis(Key::Up, Key::Down),
            axis(Key::Right, Key::Left),
        );
    }

    fn choose(&mut self, index: usize) {
        self.simulation
            .release(std::mem::replace(&mut self.chosen, index));
    }

    fn place(&self, vehicle: Unit) -> Point3<f64> {
        self.scene
            .stage
            .terrain
            .frame()
            .point_to_grid(vehicle.point())
    }

    fn sketch_sensors(&self, vehicle: Unit, colour: Rgb, sketch: &mut Sketch) {
        let (stage, body) = (&self.scene.stage, vehicle.body());
        let towards = |degrees: f64, distance_m: f64| {
            let radians = (body.heading_deg + degrees).to_radians();
            stage.terrain.frame().moved(
                body.at,
                Vector2::new(radians.sin(), radians.cos()) * distance_m,
            )
        };
        let level = |at: GridPoint| Point3::new(at.column, at.row, body.altitude_m);
        let draped = |at: GridPoint| stage.terrain.height_m(at).map(|_| stage.on_ground(at));
        if let Some(radius_m) = vehicle.neighbours_m() {
            let ring: Vec<_> = (0..=120)
                .map(|step| draped(towards(3.0 * f64::from(step), radius_m)))
                .collect();
            for arc in ring.split(Option::is_none) {
                sketch.line(
                    arc.iter().flatten().copied(),
                    mix(colour, [255; 3], 0.35),
                    1.2,
                );
            }
        }
        if let Some(((ranges, bearings_deg), range_m)) = vehicle.ranges().zip(vehicle.range_m()) {
            for (hit_m, bearing_deg) in ranges.distances_m().iter().zip(bearings_deg) {
                sketch.line(
                    [body.at, towards(bearing_deg, hit_m.unwrap_or(range_m))].map(level),
                    [240, 228, 66],
                    1.5,
                );
            }
        }
        let counts = vehicle.sectors().unwrap_or_default();
        for (sector, &count) in counts.iter().enumerate() {
            let [start_deg, middle_deg] =
                [0.0, 0.5].map(|part| 360.0 * (sector as f64 + part) / counts.len() as f64);
            let spoke_m = stage.size_m / 25.0;
            sketch.line(
                [body.at, towards(start_deg, spoke_m)].map(level),
                [255; 3],
                1.0,
            );
            if count > 0 {
                sketch.mark(
                    level(towards(middle_deg, spoke_m)),
                    colour,
                    1.0,
                    count.to_string(),
                );
            }
        }
    }

    fn table(&mut self, ui: &mut egui::Ui) {
        let mut clicked = None;
        egui::Grid::new("vehicles")
            .striped(true)
            .min_col_width(10.0)
            .show(ui, |ui| {
                ["", "vehicle", "mode", "goal", "fuel", "jobs", "trust"]
                    .into_iter()
                    .for_each(|title| _ = ui.label(title));
                ui.end_row();
                for (index, vehicle) in self
                    .simulation
                    .vehicles()
                    .enumerate()
                    .take(MOST_ROUTES_DRAWN)
                {
                    swatch(ui, colour(vehicle));
                    clicked = ui
                        .selectable_label(index == self.chosen, vehicle.name())
                        .clicked()
                        .then_some(index)
                        .or(clicked);
                    let trust: Vec<_> = vehicle
                        .trust()
                        .iter()
                        .map(|(_, trust)| format!("{trust:+.2}"))
                        .collect();
                    let (fuel, jobs) = (
                        vehicle.fuel_m().map(|fuel_m| format!("{fuel_m:.0} m")),
                        vehicle.delivered().map(|jobs| jobs.to_string()),
                    );
                    for cell in [
                        vehicle.mode().name().to_owned(),
                        vehicle.activity(),
                        fuel.unwrap_or_default(),
                        jobs.unwrap_or_default(),
                        trust.join(" "),
                    ] {
                        ui.label(cell);
                    }
                    ui.end_row();
                }
            });
        clicked.inspect(|&index| self.choose(index));
    }
}

/// The points that the camera frames: the vehicles, with some ground round them, and the fleet's depots.
fn action(simulation: &Simulation, stage: &Stage) -> Vec<Point3<f64>> {
    let vehicles = simulation
        .vehicles()
        .map(|vehicle| stage.terrain.frame().point_to_grid(vehicle.point()));
    let mut points =
        Vec::from_iter(vehicles.chain(simulation.depots().map(|at| stage.on_ground(at))));
    if let Some([low, high]) = bounds(points.iter().map(|at| at.xy())) {
        let [low, high] = [(low, -SURROUND_CELLS), (high, SURROUND_CELLS)]
            .map(|(at, by)| stage.clamp(at.map(|it| it + by)));
        let corners = [
            low,
            high,
            Point2::new(low.x, high.y),
            Point2::new(high.x, low.y),
        ];
        points.extend(corners.map(|at| stage.on_ground(at)));
    }
    points
}

fn colour(vehicle: Unit) -> Rgb {
    TEAMS[vehicle.team() % TEAMS.len()]
}

impl Show for Watching<'_> {
    fn scene(&mut self) -> &mut Scene {
        &mut self.scene
    }

    fn act(&mut self, gesture: Gesture) {
        match gesture {
            Gesture::Click(at) | Gesture::ShiftClick(at) => {
                let distances = self
                    .simulation
                    .vehicles()
                    .map(|vehicle| (Point2::from(vehicle.body().at) - Point2::from(at)).norm());
                distances
                    .enumerate()
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .inspect(|&(index, _)| self.choose(index));
            }
            Gesture::Press {
                key: key @ (Key::Up | Key::Down | Key::Left | Key::Right),
                ..
            } => self.steer(key, true),
            Gesture::Release(key) if self.held.contains(&key) => self.steer(key, false),
            Gesture::Press {
                key: Key::Space, ..
            } => self.is_running = !self.is_running,
            Gesture::Press {
                key: Key::Period, ..
            } => self.step(),
            Gesture::Press { key: Key::S, shift } => {
                self.speed = (self.speed * if shift { 0.5 } else { 2.0 }).clamp(0.125, 128.0)
            }
            Gesture::Press { key: Key::A, .. } => self.simulation.release(self.chosen),
            Gesture::Press { key: Key::C, .. } if !self.is_chased => {
                (self.is_chased, self.scene.camera.distance) = (true, 0.3)
            }
            Gesture::Press {
                key: Key::C | Key::F,
                ..
            } => {
                self.is_chased = false;
                self.scene.frame(action(self.simulation, &self.scene.stage));
            }
            _ => {}
        }
    }

    fn tick(&mut self, seconds: f64) {
        let (began, step_s) = (Instant::now(), self.simulation.scenario().step_s());
        self.owed_s += if self.is_running {
            seconds * self.speed
        } else {
            0.0
        };
        while self.owed_s >= step_s && began.elapsed() < MOST_TIME_A_FRAME {
            self.owed_s -= step_s;
            self.step();
        }
        self.owed_s = self.owed_s.min(step_s);
        if let Some(vehicle) = self
            .simulation
            .vehicles()
            .nth(self.chosen)
            .filter(|_| self.is_chased)
        {
            self.scene.chase(
                self.place(vehicle),
                vehicle.body().heading_deg.to_radians(),
                2.0 * seconds,
            );
        }
        if self.is_running {
            self.scene
                .keep_in_view(action(self.simulation, &self.scene.stage), seconds);
        }
        self.scene.tick();
    }

    fn is_busy(&self) -> bool {
        self.scene.is_busy()
    }

    fn panels(&mut self, context: &egui::Context) {
        let side = widgets::side_card(context, |ui| {
            heading(
                ui,
                &format!(
                    "{:.1} s, step {}",
                    self.simulation.time_s(),
                    self.simulation.tick()
                ),
            );
            ui.horizontal(|ui| {
                self.is_running ^= ui
                    .button(if self.is_running { "pause" } else { "run" })
                    .clicked();
                ui.button("step").clicked().then(|| self.step());
                self.scene.shows_help ^= ui.button("help").clicked();
            });
            ui.add(
                egui::Slider::new(&mut self.speed, 0.125..=128.0)
                    .logarithmic(true)
                    .max_decimals(1)
                    .text("speed"),
            );
            widgets::exaggeration(ui, &mut self.scene);
            if let Some(vehicle) = self.simulation.vehicles().nth(self.chosen) {
                heading(ui, vehicle.name());
                ui.label(if vehicle.mode() == Mode::Driven {
                    "You are driving. A hands it back."
                } else {
                    "The arrow keys take it over."
                });
                vehicle
                    .ranges()
                    .and_then(|(ranges, _)| ranges.nearest_m())
                    .map(|hit_m| ui.label(format!("nearest range {hit_m:.0} m")));
                vehicle
                    .neighbours()
                    .map(|all| ui.label(format!("vehicles sensed: {}", all.len())));
                vehicle.trust().iter().for_each(|(name, trust)| {
                    _ = ui.label(format!("trust in {name}: {trust:+.2}"))
                });
            }
            heading(ui, "Events");
            self.events
                .iter()
                .chain([&self.scene.notice])
                .for_each(|event| _ = ui.label(event));
        });
        let table = card(
            context,
            "vehicles",
            Align2::RIGHT_BOTTOM,
            vec2(-GAP, -GAP),
            |ui| {
                ui.set_width(
                    (context.content_rect().right() - side.right() - 4.0 * GAP).max(100.0),
                );
                ui.set_height(170.0);
                egui::ScrollArea::both()
                    .max_height(170.0)
                    .auto_shrink(false)
                    .show(ui, |ui| self.table(ui));
            },
        );
        bearings::show(context, &self.scene, egui::pos2(side.right(), table.top()));
        widgets::help(context, &self.scene, &HELP);
        widgets::leave_free(
            context,
            &mut self.scene,
            egui::Rect::from_min_max(egui::pos2(side.right(), 0.0), table.right_top()),
        );
    }

    fn sketch(&self) -> Sketch {
        let (mut sketch, stage) = (Sketch::default(), &self.scene.stage);
        let is_few = self.simulation.vehicles().len() <= FEW_VEHICLES;
        for at in self.simulation.depots() {
            sketch.mark(stage.on_ground(at), START, 5.0, "depot");
        }
        for at in self.simulation.waiting_jobs() {
            sketch.mark(stage.on_ground(at), GOAL, 4.0, "job");
        }
        for (index, vehicle) in self.simulation.vehicles().enumerate() {
            let (colour, is_shown) = (colour(vehicle), is_few || index == self.chosen);
            let route = (index < MOST_ROUTES_DRAWN || is_shown)
                .then(|| vehicle.planner().route(&vehicle.way_ahead()).ok())
                .flatten();
            let points = route
                .iter()
                .flat_map(|route| route.profile())
                .map(|at| Point3::new(at.at.column, at.at.row, at.altitude_m));
            sketch.line(
                points,
                if vehicle.is_partial() {
                    mix(colour, [128; 3], 0.7)
                } else {
                    colour
                },
                if is_shown { 2.5 } else { 1.0 },
            );
            if is_shown {
                self.sketch_sensors(vehicle, colour, &mut sketch);
                sketch.line(
                    [self.place(vehicle), stage.on_ground(vehicle.body().at)],
                    colour,
                    1.0,
                );
            }
            let has_model = is_shown || index < MOST_ROUTES_DRAWN;
            if has_model {
                sketch.models.push(Model {
                    shape: Shape::of(vehicle.planner().vehicle()),
                    at: self.place(vehicle),
                    attitude: Attitude {
                        heading: vehicle.body().heading_deg.to_radians(),
                        pitch: 0.0,
                        bank: 0.0,
                    },
                    scale: MODEL_SCALES[usize::from(!is_shown)],
                    paint: Some(colour),
                });
            }
            if is_shown || !has_model {
                sketch.mark(
                    self.place(vehicle),
                    colour,
                    4.0,
                    if is_shown { vehicle.name() } else { "" },
                );
            }
        }
        sketch
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use switchback::sim::Scenario;

    #[test]
    fn keys_pause_step_hurry_and_drive() {
        let mut simulation =
            Simulation::new(Scenario::open("examples/scenarios/horde.toml").unwrap());
        let mut view = Watching::new(&mut simulation, 20.0);
        let press = |view: &mut Watching, key| view.act(Gesture::Press { key, shift: false });
        press(&mut view, Key::Space);
        view.tick(1.0);
        press(&mut view, Key::Period);
        press(&mut view, Key::S);
        assert_eq!((view.simulation.tick(), view.speed), (1, 2.0));
        let runner = |view: &Watching| {
            view.simulation
                .vehicles()
                .next()
                .map(|runner| (runner.mode(), runner.body()))
                .unwrap()
        };
        let before = runner(&view).1;
        press(&mut view, Key::Up);
        (0..5).for_each(|_| view.step());
        view.act(Gesture::Release(Key::Up));
        (0..5).for_each(|_| view.step());
        let (mode, after) = runner(&view);
        assert!(
            mode == Mode::Driven
                && ((Point2::from(after.at) - Point2::from(before.at)).norm() - 2.5).abs() < 1e-6
        );
        press(&mut view, Key::A);
        assert_eq!(runner(&view).0, Mode::Rejoin);
    }
}
