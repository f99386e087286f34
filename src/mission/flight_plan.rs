//! The setpoints that a vehicle visits on a mission, in order and on the DEM's grid.

use nalgebra::{Point2, Point3, Vector2};

use super::airframe::UpDown;
use super::altimeter::Altimeter;
use super::autopilot::Autopilot;
use super::parameters::{Parameter, Parameters};
use crate::message::{Message, Notice};
use crate::mission::Airframe;
use crate::terrain::Frame;

/// Places closer than this are one place: no autopilot tells them apart.
pub(super) const SAME_PLACE_M: f64 = 0.05;

/// How a setpoint is reached, and what is done there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    /// Straight up from the ground.
    Rise,
    /// An aeroplane's take-off. The setpoint's place is where its slowest climb ends.
    ClimbOut,
    /// Along a leg. The corner is cut from `curve_m` before it to as far after.
    Pass {
        curve_m: f64,
    },
    Spline,
    Circle(Circle),
    /// An aeroplane's approach and landing.
    Glide,
    /// Straight down to the ground.
    Sink,
}

impl Action {
    pub const PASS: Self = Self::Pass { curve_m: 0.0 };

    /// Whether it starts or ends on the ground, so that the clearance cannot hold.
    pub fn touches_ground(self) -> bool {
        matches!(self, Self::Rise | Self::ClimbOut | Self::Glide | Self::Sink)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Circle {
    /// With none, the autopilot uses its own.
    pub radius_m: Option<f64>,
    pub is_clockwise: bool,
    pub until: Until,
}

impl Circle {
    /// 1 for anticlockwise and -1 for clockwise: the sign of its turns.
    pub fn sense(&self) -> f64 {
        if self.is_clockwise { -1.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Until {
    Laps(f64),
    Seconds(f64),
    Altitude,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Setpoint {
    pub action: Action,
    /// In cells.
    pub at: Point2<f64>,
    /// The true altitude above sea level, in the air that is assumed.
    pub altitude_m: f64,
    /// On the way here it is the height above the ground that changes evenly, not the altitude.
    pub follows_ground: bool,
    /// The way here is unknown.
    pub follows_gap: bool,
    pub speed_m_s: f64,
    /// A rotorcraft's fastest climb and descent on the way here.
    pub rates_m_s: UpDown,
    /// A rotorcraft comes to rest here, even if it goes straight on.
    pub stops: bool,
    /// Where home is when the vehicle is on its way here, since an item may move it.
    pub home: Point3<f64>,
    pub hold_s: f64,
    /// The index in [`FlightPlan::steps`] of the item that it belongs to, or comes before.
    pub step: usize,
    /// Whether it is that item's own place and altitude. If not, the autopilot goes there unasked.
    pub is_listed: bool,
}

impl Setpoint {
    pub fn point(&self) -> Point3<f64> {
        Point3::new(self.at.x, self.at.y, self.altitude_m)
    }

    /// The metres east and north to another setpoint.
    pub fn offset_to_m(&self, next: &Self, grid: &Frame) -> Vector2<f64> {
        grid.offset_m(self.at.into(), next.at.into())
    }

    /// The length of the leg to the next setpoint, seen from above. From a circle that is the tangent.
    pub fn run_to_m(&self, next: &Self, grid: &Frame) -> f64 {
        let radius_m = match self.action {
            Action::Circle(circle) => circle.radius_m.unwrap_or(0.0),
            _ => 0.0,
        };
        (self.offset_to_m(next, grid).norm_squared() - radius_m * radius_m)
            .max(0.0)
            .sqrt()
    }
}

/// A mission, followed from item to item.
#[derive(Debug, Clone)]
pub(super) struct FlightPlan {
    pub airframe: Airframe,
    pub autopilot: Autopilot,
    pub parameters: Parameters,
    pub altimeter: Altimeter,
    /// Where it is launched: on the ground, in cells and metres.
    pub home: Point3<f64>,
    /// In cells, with the altitude above home that each is given.
    pub rally_points: Vec<Point3<f64>>,
    /// Where the mission's own landing is, if it has one.
    pub landing: Option<Point3<f64>>,
    /// The item that marks a landing or a return path for ArduPlane, and whether all of the cruise comes after it.
    pub marks: Vec<(u16, bool)>,
    /// Whether a DJI file says to go on when the link is lost.
    pub goes_on_by_its_file: bool,
    /// The speed that is flown when none is commanded, as in a return.
    pub usual_speed_m_s: f64,
    pub setpoints: Vec<Setpoint>,
    /// The indices of the items in the order in which they are carried out, with each repeat of a jump.
    pub steps: Vec<usize>,
    /// Whether it goes on until somebody ends it.
    pub is_endless: bool,
    /// What could not be followed.
    pub unchecked: Vec<Message>,
    /// What had to be assumed.
    pub notes: Vec<Notice>,
}

impl FlightPlan {
    /// A parameter of the aircraft, in metres and seconds.
    pub fn get(&self, parameter: Parameter) -> f64 {
        self.parameters.get(parameter, self.airframe)
    }

    /// Whether a bit of a parameter is set.
    pub fn has_bit(&self, parameter: Parameter, bit: u32) -> bool {
        self.get(parameter) as i64 >> bit & 1 == 1
    }

    /// The index of the item that a setpoint belongs to; `usize::MAX` for what follows the last.
    pub fn item_of(&self, setpoint: usize) -> usize {
        self.steps
            .get(self.setpoints[setpoint].step)
            .copied()
            .unwrap_or(usize::MAX)
    }
}
