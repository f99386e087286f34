//! Vehicles as a few flat faces, which point, pitch and bank.

use std::f64::consts::TAU;
use switchback::Limit;

use nalgebra::{Point3, Rotation3, Vector3};
use switchback::drawing::Rgb;
use switchback::{Airframe, Spec, Vehicle};

const BODY: Rgb = [250, 250, 248];
const TRIM: Rgb = [240, 190, 30];
const DARK: Rgb = [52, 58, 70];
const ROTOR: Rgb = [170, 180, 195];
/// A rotorcraft that is heavier than this is drawn as a helicopter.
const HEAVIEST_MULTIROTOR_KG: f64 = 150.0;
/// A land vehicle that turns on the spot and is heavier than this is drawn as a tank.
const HEAVIEST_TRUCK_KG: f64 = 15_000.0;
const SIDES_OF_A_ROTOR: u8 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Aeroplane,
    Helicopter,
    Multirotor,
    Truck,
    Tank,
    Walker,
}

/// In radians.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Attitude {
    /// Clockwise from north.
    pub heading: f64,
    /// Nose up.
    pub pitch: f64,
    /// Right side down.
    pub bank: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Model {
    pub shape: Shape,
    /// In cells and metres.
    pub at: Point3<f64>,
    pub attitude: Attitude,
    /// Its size on the screen, as a share of the usual.
    pub scale: f64,
    /// The colour of its body, in place of white.
    pub paint: Option<Rgb>,
}

/// A flat, convex face. Its corners are right, ahead and up, and the vehicle is about 2 long.
pub(super) struct Face {
    pub corners: Vec<Vector3<f64>>,
    pub colour: Rgb,
}

impl Shape {
    pub fn of(vehicle: &Vehicle) -> Self {
        match Airframe::of(vehicle) {
            Airframe::Aeroplane => Self::Aeroplane,
            Airframe::Rover if vehicle.walks() => Self::Walker,
            Airframe::Rover
                if vehicle.spec(Spec::Mass) > HEAVIEST_TRUCK_KG
                    && vehicle.limit(Limit::TurnRadius).is_none() =>
            {
                Self::Tank
            }
            Airframe::Rover => Self::Truck,
            _ if vehicle.spec(Spec::Mass) > HEAVIEST_MULTIROTOR_KG => Self::Helicopter,
            _ => Self::Multirotor,
        }
    }
}

impl Model {
    /// Its faces, turned to its attitude, with their corners in the world's directions.
    pub fn faces(&self) -> Vec<Face> {
        let Attitude {
            heading,
            pitch,
            bank,
        } = self.attitude;
        let turn = Rotation3::from_axis_angle(&Vector3::z_axis(), -heading)
            * Rotation3::from_axis_angle(&Vector3::x_axis(), pitch)
            * Rotation3::from_axis_angle(&Vector3::y_axis(), bank);
        let mut faces = match self.shape {
            Shape::Aeroplane => aeroplane(),
            Shape::Helicopter => helicopter(),
            Shape::Multirotor => multirotor(),
            Shape::Truck => truck(),
            Shape::Tank => tank(),
            Shape::Walker => walker(),
        };
        for face in faces.iter_mut().filter(|face| face.colour == BODY) {
            face.colour = self.paint.unwrap_or(BODY);
        }
        for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
            let east_north_up = turn * *corner;
            *corner = Vector3::new(east_north_up.x, east_north_up.z, -east_north_up.y);
        }
        faces
    }
}

fn face(corners: &[[f64; 3]], colour: Rgb) -> Face {
    Face {
        corners: corners.iter().map(|&corner| corner.into()).collect(),
        colour,
    }
}

/// A face and its mirror image on the left.
fn pair(corners: &[[f64; 3]], colour: Rgb) -> [Face; 2] {
    let mirrored: Vec<_> = corners.iter().map(|&[x, y, z]| [-x, y, z]).collect();
    [face(corners, colour), face(&mirrored, colour)]
}

/// A body that comes to a point at its nose and its tail, and is widest at `waist`.
fn spindle([nose, waist, tail]: [f64; 3], radius: f64) -> Vec<Face> {
    let ring = [
        [radius, 0.0],
        [0.0, radius],
        [-radius, 0.0],
        [0.0, -radius],
        [radius, 0.0],
    ];
    let ring = ring.map(|[right, up]| [right, waist, up]);
    let mut faces = Vec::new();
    for &[one, next] in ring.array_windows() {
        faces.push(face(&[[0.0, nose, 0.0], one, next], TRIM));
        faces.push(face(&[[0.0, tail, 0.0], one, next], BODY));
    }
    faces
}

/// A box between two corners, with no bottom.
fn block([left, back, low]: [f64; 3], [right, front, high]: [f64; 3], colour: Rgb) -> Vec<Face> {
    let outline = [
        [left, back],
        [right, back],
        [right, front],
        [left, front],
        [left, back],
    ];
    let mut faces = vec![face(&outline.map(|[x, y]| [x, y, high])[..4], colour)];
    for &[[x, y], [next_x, next_y]] in outline.array_windows() {
        let side = [
            [x, y, low],
            [next_x, next_y, low],
            [next_x, next_y, high],
            [x, y, high],
        ];
        faces.push(face(&side, colour));
    }
    faces
}

fn rotor(centre: [f64; 3], radius: f64, colour: Rgb) -> Face {
    let corner = |side: u8| {
        let (sin, cos) = (TAU * f64::from(side) / f64::from(SIDES_OF_A_ROTOR)).sin_cos();
        Vector3::from(centre) + Vector3::new(cos, sin, 0.0) * radius
    };
    Face {
        corners: (0..SIDES_OF_A_ROTOR).map(corner).collect(),
        colour,
    }
}

fn aeroplane() -> Vec<Face> {
    let wing = [
        [0.1, 0.42, 0.04],
        [1.15, 0.2, 0.12],
        [1.15, -0.02, 0.12],
        [0.1, -0.02, 0.04],
    ];
    let tailplane = [
        [0.0, -0.66, 0.0],
        [0.42, -0.86, 0.0],
        [0.42, -1.0, 0.0],
        [0.0, -1.0, 0.0],
    ];
    let fin = [
        [0.0, -0.62, 0.03],
        [0.0, -0.88, 0.4],
        [0.0, -1.02, 0.4],
        [0.0, -1.0, 0.0],
    ];
    let mut faces = spindle([0.95, 0.42, -1.05], 0.16);
    faces.extend(pair(&wing, BODY));
    faces.extend(pair(&tailplane, BODY));
    faces.push(face(&fin, TRIM));
    faces
}

fn helicopter() -> Vec<Face> {
    let fin = [
        [0.0, -0.85, 0.0],
        [0.0, -1.1, 0.36],
        [0.0, -1.22, 0.36],
        [0.0, -1.1, -0.1],
    ];
    let blade = [
        [0.0, 0.14, 0.36],
        [0.7, 0.84, 0.36],
        [0.76, 0.76, 0.36],
        [0.06, 0.08, 0.36],
    ];
    let opposite = blade.map(|[x, y, z]| [x, 0.2 - y, z]);
    let mut faces = spindle([0.8, 0.2, -1.15], 0.3);
    faces.push(face(&fin, TRIM));
    faces.extend(pair(&blade, DARK));
    faces.extend(pair(&opposite, DARK));
    faces
}

fn multirotor() -> Vec<Face> {
    let mut faces = block([-0.2, -0.3, -0.1], [0.2, 0.3, 0.1], BODY);
    for (ahead, colour) in [(0.58, TRIM), (-0.58, ROTOR)] {
        let arm = [
            [0.1, 0.0, 0.0],
            [0.62, ahead, 0.0],
            [0.52, ahead, 0.0],
            [0.0, 0.0, 0.0],
        ];
        faces.extend(pair(&arm, DARK));
        faces.extend([-0.58, 0.58].map(|right| rotor([right, ahead, 0.1], 0.34, colour)));
    }
    faces
}

fn truck() -> Vec<Face> {
    let mut faces = block([-0.32, -0.75, 0.14], [0.32, 0.22, 0.62], BODY);
    faces.extend(block([-0.3, 0.26, 0.14], [0.3, 0.72, 0.48], TRIM));
    for back in [-0.62, 0.32] {
        let front = back + 0.28;
        let wheel = [
            [0.34, back, 0.0],
            [0.34, front, 0.0],
            [0.34, front, 0.24],
            [0.34, back, 0.24],
        ];
        faces.extend(pair(&wheel, DARK));
    }
    faces
}

fn tank() -> Vec<Face> {
    let mut faces = block([-0.3, -0.7, 0.1], [0.3, 0.7, 0.32], BODY);
    faces.extend(block([-0.48, -0.75, 0.0], [-0.3, 0.75, 0.24], DARK));
    faces.extend(block([0.3, -0.75, 0.0], [0.48, 0.75, 0.24], DARK));
    faces.extend(block([-0.22, -0.3, 0.33], [0.22, 0.22, 0.56], BODY));
    faces.extend(block([-0.04, 0.22, 0.42], [0.04, 1.1, 0.5], TRIM));
    faces
}

fn walker() -> Vec<Face> {
    let mut faces = block([-0.16, -0.08, 0.45], [0.16, 0.08, 0.9], TRIM);
    faces.extend(block([-0.09, -0.07, 0.93], [0.09, 0.11, 1.12], BODY));
    faces.extend(block([-0.13, -0.24, 0.52], [0.13, -0.09, 0.86], ROTOR));
    faces.extend(block([-0.15, 0.0, 0.0], [-0.03, 0.14, 0.45], DARK));
    faces.extend(block([0.03, -0.14, 0.0], [0.15, 0.0, 0.45], DARK));
    faces
}
