//! What is drawn flat over the 3D picture: hidden stretches of lines, marks and their labels, and the vehicle.

use kiss3d::egui::{self, Align2, Color32, Context, FontId, Painter, Pos2, Rect, Shape, vec2};
use nalgebra::{Point3, Vector3};
use switchback::drawing::mix;

use super::model::Model;
use super::scene::Scene;
use super::sketch::{INK, Line, Mark, Sketch};
use super::widgets::colour;

/// How strongly a line shows through the ground.
const GHOST_OPACITY: f32 = 0.42;
/// A smaller dot is a waypoint, which is left out where it would crowd the one before.
const SMALL_DOT_PX: f32 = 5.0;
const LABEL_PADDING: egui::Vec2 = vec2(5.0, 2.0);
/// A label that finds no room within this many steps up is not shown.
const MOST_LABEL_STEPS: u8 = 10;
const LABEL_STEP_PX: f32 = 9.0;
/// The vehicle keeps its size on the screen, since at its true size it would seldom fill a pixel.
const HALF_VEHICLE_PX: f64 = 26.0;

struct Annotator<'a> {
    scene: &'a Scene,
    painter: Painter,
    pixels_per_point: f64,
    /// What a label must not cover.
    taken: Vec<Rect>,
    /// The places of the dots drawn so far that give way to each other.
    spaced: Vec<Pos2>,
}

pub(super) fn annotate(context: &Context, scene: &Scene, sketches: [&Sketch; 2]) {
    let mut annotator = Annotator {
        scene,
        painter: context.layer_painter(egui::LayerId::background()),
        pixels_per_point: context.pixels_per_point().into(),
        taken: Vec::new(),
        spaced: Vec::new(),
    };
    let lines = sketches.iter().flat_map(|sketch| &sketch.lines);
    for line in lines.filter(|line| line.shows_through) {
        annotator.ghost(line);
    }
    let mut labelled = Vec::new();
    for mark in sketches.iter().flat_map(|sketch| &sketch.marks) {
        labelled.extend(annotator.dot(mark).map(|at| (mark, at)));
    }
    for model in sketches.iter().flat_map(|sketch| &sketch.models) {
        annotator.vehicle(model);
    }
    for &(mark, at) in labelled.iter().rev() {
        annotator.label(mark, at);
    }
}

impl Annotator<'_> {
    fn project(&self, world: Point3<f64>) -> Option<Pos2> {
        let at = self.scene.camera.project(world)? / self.pixels_per_point;
        Some(egui::pos2(at.x as f32, at.y as f32)).filter(|at| at.is_finite())
    }

    fn on_screen(&self, at: Point3<f64>) -> Option<Pos2> {
        self.project(self.scene.stage.to_world(at))
    }

    /// The whole line again, faintly and with no test of depth. Where the line itself is seen that changes nothing.
    fn ghost(&self, line: &Line) {
        let stroke = (
            line.width_px,
            colour(line.colour).gamma_multiply(GHOST_OPACITY),
        );
        let points: Vec<_> = line.points.iter().map(|&at| self.on_screen(at)).collect();
        for run in points.split(Option::is_none) {
            let mut run: Vec<Pos2> = run.iter().flatten().copied().collect();
            run.dedup_by(|later, earlier| later.distance(*earlier) < 1.0);
            self.painter.add(Shape::line(run, stroke));
        }
    }

    /// Gives the place of the dot, if it is on the screen and has a label.
    fn dot(&mut self, mark: &Mark) -> Option<Pos2> {
        let at = self.on_screen(mark.at)?;
        if !self.painter.clip_rect().contains(at) {
            return None;
        }
        let room = Rect::from_center_size(at, egui::Vec2::splat(2.0 * mark.radius_px));
        if mark.label.is_empty() && mark.sign.is_empty() {
            let is_near = |last: &Rect| last.center().distance(at) < 3.5 * mark.radius_px;
            let is_crowded =
                mark.radius_px < SMALL_DOT_PX && self.taken.last().is_some_and(is_near);
            if is_crowded || self.scene.hides(mark.at) {
                return None;
            }
        }
        if mark.gives_way {
            let is_covered = |other: &Pos2| other.distance(at) < 2.0 * mark.radius_px;
            if mark.label.is_empty() && self.spaced.iter().any(is_covered) {
                return None;
            }
            self.spaced.push(at);
        }
        if mark.radius_px > 0.0 {
            let rim = ((mark.radius_px / 3.0).min(2.0), Color32::WHITE);
            self.painter
                .circle(at, mark.radius_px, colour(mark.colour), rim);
            let font = FontId::proportional(1.3 * mark.radius_px);
            if !mark.sign.is_empty() {
                self.painter
                    .text(at, Align2::CENTER_CENTER, &mark.sign, font, Color32::WHITE);
            }
            self.taken.push(room);
        }
        (!mark.label.is_empty()).then_some(at)
    }

    fn label(&mut self, mark: &Mark, at: Pos2) {
        let is_name = mark.radius_px == 0.0;
        let (ink, size_px) = if is_name {
            (mark.colour, 13.0)
        } else {
            (INK, 14.0)
        };
        let font = FontId::proportional(size_px);
        let text = self
            .painter
            .layout_no_wrap(mark.label.clone(), font, colour(ink));
        let lowest = at - vec2(0.0, mark.radius_px + 5.0);
        let lowest = Align2::CENTER_BOTTOM.anchor_size(lowest, text.size() + 2.0 * LABEL_PADDING);
        let window = self.painter.clip_rect();
        let inwards =
            (window.left() - lowest.left()).max(0.0) + (window.right() - lowest.right()).min(0.0);
        let raised = |steps: u8| lowest.translate(vec2(inwards, -LABEL_STEP_PX * f32::from(steps)));
        let is_free = |place: &Rect| !self.taken.iter().any(|other| other.intersects(*place));
        let Some(place) = (0..MOST_LABEL_STEPS).map(raised).find(is_free) else {
            return;
        };
        let paper = Color32::from_white_alpha(if is_name { 200 } else { 230 });
        if place.bottom() < lowest.bottom() {
            self.painter
                .vline(at.x, place.bottom()..=at.y - mark.radius_px, (1.2, paper));
        }
        self.painter.rect_filled(place, 4.0, paper);
        self.painter
            .galley(place.min + LABEL_PADDING, text, colour(ink));
        self.taken.push(place.expand(1.0));
    }

    /// By the painter's algorithm: the furthest face first.
    fn vehicle(&mut self, model: &Model) {
        let camera = &self.scene.camera;
        let centre = self.scene.stage.to_world(model.at);
        let Some(on_screen) = self.project(centre) else {
            return;
        };
        let eye = camera.eye();
        let scale = model.scale * HALF_VEHICLE_PX * self.pixels_per_point * camera.pixel_at(centre);
        let mut faces = model.faces();
        let distance = |corners: &[Vector3<f64>]| {
            let middle = corners.iter().sum::<Vector3<f64>>() / corners.len() as f64;
            (centre + middle * scale - eye).norm()
        };
        faces.sort_by(|a, b| distance(&b.corners).total_cmp(&distance(&a.corners)));
        for face in faces {
            let corners = face
                .corners
                .iter()
                .map(|corner| self.project(centre + corner * scale));
            let Some(corners) = corners.collect::<Option<Vec<_>>>() else {
                continue;
            };
            let [a, b, c] = [0, 1, 2].map(|index| face.corners[index]);
            let steepness = 1.0 - (b - a).cross(&(c - a)).normalize().y.abs();
            let fill = colour(mix(face.colour, INK, 0.3 * steepness));
            // A mesh, since egui's own polygons grow spikes when they are seen edge on.
            let mut mesh = egui::Mesh::default();
            for &corner in &corners {
                mesh.colored_vertex(corner, fill);
            }
            for index in 2..corners.len() as u32 {
                mesh.add_triangle(0, index - 1, index);
            }
            self.painter.add(mesh);
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                self.painter.line_segment([from, to], (0.9, colour(INK)));
            }
        }
        let size = egui::Vec2::splat((1.6 * model.scale * HALF_VEHICLE_PX) as f32);
        self.taken.push(Rect::from_center_size(on_screen, size));
    }
}
