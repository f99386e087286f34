//! Stands in for the window: it sends events, and lays the panels out with egui alone.

use kiss3d::egui::{self, Pos2};
use kiss3d::event::{Action, Key, Modifiers, MouseButton, WindowEvent};
use nalgebra::{Point2, Point3};
use switchback::drawing::Rgb;
use switchback::{GridPoint, Place, Plan};

use crate::viewer::planning::{Opening, Planning};
use crate::viewer::presentation::WINDOW_PX;
use crate::viewer::scene::Show;
use crate::viewer::window::settle;
use crate::viewer::{Viewer, widgets};

pub const LEFT: MouseButton = MouseButton::Button1;
pub const RIGHT: MouseButton = MouseButton::Button2;
const DETAIL: f64 = 20.0;
/// A card takes a frame to learn its size, and its table another.
const FRAMES_TO_LAY_OUT: usize = 4;

pub struct Rig {
    pub view: Planning,
    pub window_px: [u32; 2],
    context: egui::Context,
    /// Each text of the last frame, with its middle.
    texts: Vec<(String, Pos2)>,
}

impl Rig {
    /// With its work done, and the whole terrain in view.
    pub fn new(viewer: Viewer) -> Self {
        let mut rig = Self {
            view: Planning::new(Opening::of(viewer).unwrap(), DETAIL).unwrap(),
            window_px: WINDOW_PX,
            context: egui::Context::default(),
            texts: Vec::new(),
        };
        widgets::set_style(&rig.context);
        rig.view.scene.shows_help = false;
        rig.settle();
        rig.view.scene.frame(Vec::new());
        rig.view.scene.hold_camera();
        rig
    }

    pub fn settle(&mut self) {
        settle(&mut self.view);
        self.lay_out();
    }

    pub fn lay_out(&mut self) {
        for _ in 0..FRAMES_TO_LAY_OUT {
            self.frame(None);
        }
    }

    fn frame(&mut self, event: Option<egui::Event>) {
        let size = egui::Vec2::from(self.window_px.map(|side| side as f32));
        self.context.begin_pass(egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(Pos2::ZERO, size)),
            events: Vec::from_iter(event),
            ..egui::RawInput::default()
        });
        self.view.panels(&self.context);
        let mut output = self.context.end_pass();
        output.textures_delta.clear();
        self.texts.clear();
        for clipped in output.shapes {
            self.collect_texts(clipped.shape);
        }
    }

    fn collect_texts(&mut self, shape: egui::Shape) {
        match shape {
            egui::Shape::Text(text) => {
                let middle = text.visual_bounding_rect().center();
                self.texts.push((text.galley.text().to_owned(), middle));
            }
            egui::Shape::Vec(shapes) => {
                for shape in shapes {
                    self.collect_texts(shape);
                }
            }
            _ => {}
        }
    }

    pub fn says(&self, words: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(words))
    }

    /// Where the first text that starts with these words is.
    #[track_caller]
    pub fn find(&self, words: &str) -> Pos2 {
        match self.texts.iter().find(|(text, _)| text.starts_with(words)) {
            Some(&(_, at)) => at,
            None => panic!("no '{words}' in {:#?}", self.texts),
        }
    }

    /// The figure in the table's first row, under a heading.
    #[track_caller]
    pub fn figure(&self, heading: &str) -> &str {
        let title = self
            .texts
            .iter()
            .rfind(|(text, at)| text == heading && at.y < 40.0);
        let Some(&(_, title)) = title else {
            panic!("no column '{heading}' in {:#?}", self.texts)
        };
        let first_row = self
            .texts
            .iter()
            .filter(|(_, at)| (10.0..30.0).contains(&(at.y - title.y)));
        let off = |at: &Pos2| (at.x - title.x).abs();
        &first_row
            .min_by(|a, b| off(&a.1).total_cmp(&off(&b.1)))
            .unwrap()
            .0
    }

    /// Clicks a button, a box or a line of a list.
    #[track_caller]
    pub fn choose(&mut self, words: &str) {
        self.click_panel(self.find(words));
    }

    /// Clicks an entry of the open list, which is drawn last.
    pub fn choose_in_list(&mut self, words: &str) {
        let &(_, pos) = self.texts.iter().rfind(|(text, _)| text == words).unwrap();
        self.click_panel(pos);
    }

    fn click_panel(&mut self, pos: Pos2) {
        self.frame(Some(egui::Event::PointerMoved(pos)));
        for pressed in [true, false] {
            self.frame(Some(egui::Event::PointerButton {
                pos,
                button: egui::PointerButton::Primary,
                pressed,
                modifiers: egui::Modifiers::NONE,
            }));
        }
        self.settle();
    }

    pub fn send(&mut self, event: WindowEvent) {
        let is_over_panel = |at_px| widgets::is_over_panel(&self.context, at_px);
        if let Some(gesture) = self.view.scene.handle(event, is_over_panel) {
            self.view.act(gesture);
        }
    }

    pub fn pixel_of(&self, at: Point3<f64>) -> Point2<f64> {
        let scene = &self.view.scene;
        scene.camera.project(scene.stage.to_world(at)).unwrap()
    }

    pub fn ground_px(&self, at: GridPoint) -> Point2<f64> {
        self.pixel_of(self.view.scene.stage.on_ground(at))
    }

    pub fn point_at(&mut self, at_px: Point2<f64>) {
        self.send(WindowEvent::CursorPos(at_px.x, at_px.y, Modifiers::empty()));
    }

    /// Presses a button at the first pixel, and lets it go at the last.
    pub fn drag_px(&mut self, button: MouseButton, held: Modifiers, way_px: &[Point2<f64>]) {
        self.point_at(way_px[0]);
        self.send(WindowEvent::MouseButton(button, Action::Press, held));
        for &at_px in &way_px[1..] {
            self.point_at(at_px);
            self.view.tick(0.0);
        }
        self.send(WindowEvent::MouseButton(button, Action::Release, held));
        self.settle();
    }

    pub fn drag(&mut self, button: MouseButton, way: &[GridPoint]) {
        let way_px: Vec<_> = way.iter().map(|&at| self.ground_px(at)).collect();
        self.drag_px(button, Modifiers::empty(), &way_px);
    }

    pub fn click(&mut self, button: MouseButton, at: GridPoint) {
        self.drag(button, &[at]);
    }

    pub fn shift_click(&mut self, at: GridPoint) {
        self.drag_px(LEFT, Modifiers::Shift, &[self.ground_px(at)]);
    }

    pub fn press(&mut self, key: Key) {
        self.send(WindowEvent::Key(key, Action::Press, Modifiers::empty()));
        self.settle();
    }

    pub fn control(&mut self, key: Key) {
        self.send(WindowEvent::Key(key, Action::Press, Modifiers::Control));
        self.settle();
    }

    pub fn draw_zone(&mut self, corners: &[(f64, f64)]) {
        self.press(Key::Z);
        for &(column, row) in corners {
            self.click(LEFT, GridPoint::new(column, row));
        }
        self.press(Key::Return);
    }

    #[track_caller]
    pub fn plan(&self) -> &Plan {
        let reply = self.view.answer.as_ref().expect("nothing was planned");
        let failure = || panic!("{:?}", reply.outcome.failure());
        reply.plan().unwrap_or_else(failure)
    }

    #[track_caller]
    pub fn length_m(&self) -> f64 {
        self.plan().route().length_m()
    }

    pub fn route_in_cells(&self) -> Vec<Point3<f64>> {
        let route = self.plan().route();
        let in_cells = |&at| route.terrain().frame().point_to_grid(at);
        route.points().iter().map(in_cells).collect()
    }

    /// Whether the route comes within a twentieth of a cell of a place.
    pub fn passes(&self, at: GridPoint) -> bool {
        let nearest = self.view.finished().unwrap().nearest(at.into());
        is_at(nearest.at.xy(), at)
    }

    pub fn cell_of(&self, place: Place) -> Point2<f64> {
        self.view.scene.stage.point_of(place).unwrap().xy()
    }

    pub fn has_label(&self, words: &str) -> bool {
        let sketch = self.view.sketch();
        let mut marks = sketch.marks.iter().chain(&self.view.scene.layers.marks);
        marks.any(|mark| mark.label.contains(words))
    }

    pub fn has_line(&self, colour: Rgb) -> bool {
        let sketch = self.view.sketch();
        let mut lines = sketch.lines.iter().chain(&self.view.scene.layers.lines);
        lines.any(|line| line.colour == colour)
    }

    pub fn overlay_has(&self, colour: Rgb) -> bool {
        let texels = &self.view.scene.new_overlay.as_ref().unwrap().texels;
        texels
            .iter()
            .any(|texel| texel[..3] == colour && texel[3] > 0)
    }
}

/// A clicked place is rounded to about a hundredth of a cell.
pub fn is_at(found: Point2<f64>, wanted: GridPoint) -> bool {
    (found - Point2::from(wanted)).norm() < 0.05
}
