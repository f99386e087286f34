//! A camera that orbits a point, with its picture centred in the part of the window that the panels leave free.

use nalgebra::{Isometry3, Matrix4, Point2, Point3, Vector2, Vector3};

use super::stage::bounds;

/// The tangent of half the field of view, from the top of the window to the bottom.
const HALF_VIEW: f64 = 0.36;
/// So that even a single point is framed with some ground round it.
const NEAREST_FRAMING: f64 = 0.003;

/// Pixels count from the window's top left.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Camera {
    pub target: Point3<f64>,
    /// The compass direction that it looks in, in radians.
    pub bearing: f64,
    /// How far it looks down, in radians.
    pub tilt: f64,
    pub distance: f64,
    pub window_px: Vector2<f64>,
    /// The corners of the part that no panel covers.
    pub free_px: [Point2<f64>; 2],
}

impl Camera {
    pub fn new(window_px: Vector2<f64>) -> Self {
        Self {
            target: Point3::origin(),
            bearing: 0.0,
            tilt: 0.62,
            distance: 1.8,
            window_px,
            free_px: [Point2::origin(), window_px.into()],
        }
    }

    pub fn eye(&self) -> Point3<f64> {
        let level = self.tilt.cos();
        self.target
            - Vector3::new(
                self.bearing.sin() * level,
                -self.tilt.sin(),
                -self.bearing.cos() * level,
            ) * self.distance
    }

    pub fn view(&self) -> Isometry3<f64> {
        Isometry3::look_at_rh(&self.eye(), &self.target, &Vector3::y())
    }

    pub fn clip_planes(&self) -> [f64; 2] {
        [self.distance * 0.03, self.distance * 2.0 + 4.0]
    }

    /// To clip space, with depth from 0 to 1.
    pub fn projection(&self) -> Matrix4<f64> {
        let ([near, far], scale) = (
            self.clip_planes(),
            self.window_px.map(|side| 2.0 * self.focal_px() / side),
        );
        let centre = self
            .centre_px()
            .coords
            .component_div(&self.window_px)
            .map(|share| 2.0 * share - 1.0);
        let depth = far / (near - far);
        Matrix4::from_row_slice(
            &[
                [scale.x, 0.0, -centre.x, 0.0],
                [0.0, scale.y, centre.y, 0.0],
                [0.0, 0.0, depth, depth * near],
                [0.0, 0.0, -1.0, 0.0],
            ]
            .concat(),
        )
    }

    /// The pixel at which a point appears, unless it is behind the camera.
    pub fn project(&self, world: Point3<f64>) -> Option<Point2<f64>> {
        let seen = self.view() * world;
        (-seen.z > self.clip_planes()[0])
            .then(|| self.centre_px() + Vector2::new(seen.x, -seen.y) * (self.focal_px() / -seen.z))
    }

    /// The direction from the eye through a pixel.
    pub fn ray(&self, at_px: Point2<f64>) -> Vector3<f64> {
        let offset = (at_px - self.centre_px()) / self.focal_px();
        self.view()
            .inverse_transform_vector(&Vector3::new(offset.x, -offset.y, -1.0))
    }

    pub fn orbit(&mut self, drag_px: Vector2<f64>) {
        self.bearing += drag_px.x * 0.006;
        self.set_tilt(self.tilt + drag_px.y * 0.005);
    }

    /// It stops just short of the level and of straight down.
    pub fn set_tilt(&mut self, tilt: f64) {
        self.tilt = tilt.clamp(0.03, 1.57);
    }

    pub fn set_distance(&mut self, distance: f64) {
        self.distance = distance.clamp(2e-4, 12.0);
    }

    /// The width in the world of one pixel, as far away as a point is.
    pub fn pixel_at(&self, world: Point3<f64>) -> f64 {
        -(self.view() * world).z / self.focal_px()
    }

    /// Drags the ground along with the pointer.
    pub fn pan(&mut self, drag_px: Vector2<f64>) {
        let (sin, cos) = self.bearing.sin_cos();
        let drag = Vector2::new(drag_px.x, drag_px.y / self.tilt.sin().max(0.3))
            * (self.distance / self.focal_px());
        self.target -= Vector3::new(cos, 0.0, sin) * drag.x + Vector3::new(-sin, 0.0, cos) * drag.y;
    }

    /// Comes nearer for a positive number of wheel notches.
    pub fn zoom(&mut self, notches: f64) {
        self.set_distance(self.distance * 0.87_f64.powf(notches));
    }

    /// Moves to where the points fill the free part of the window.
    pub fn frame(&mut self, points: &[Point3<f64>]) {
        let Some([low, high]) = bounds(points.iter().copied()) else {
            return;
        };
        self.target = nalgebra::center(&low, &high);
        self.distance = ((high - low).norm() * 3.0).max(NEAREST_FRAMING);
        let free_px = (self.free_px[1] - self.free_px[0]).map(|side| side.max(100.0));
        for _ in 0..6 {
            let Some([low, high]) = bounds(points.iter().filter_map(|&point| self.project(point)))
            else {
                return;
            };
            self.pan(self.centre_px() - nalgebra::center(&low, &high));
            self.distance = (self.distance
                * ((high - low).component_div(&free_px).max() / 0.8).powf(0.7))
            .max(NEAREST_FRAMING);
        }
    }

    fn focal_px(&self) -> f64 {
        self.window_px.y / 2.0 / HALF_VIEW
    }

    fn centre_px(&self) -> Point2<f64> {
        nalgebra::center(&self.free_px[0], &self.free_px[1])
    }
}
