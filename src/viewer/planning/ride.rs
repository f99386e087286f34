//! The vehicle on its way along a path.

use nalgebra::{Point3, Vector2};
use switchback::Limit;

use super::shown::{Shown, Station};
use crate::viewer::model::{Attitude, Model, Shape};
use crate::viewer::scene::Scene;
use crate::viewer::stage::Stage;

/// The vehicle takes this long over a whole route.
const PLAY_SECONDS: f64 = 20.0;
/// Until it is played it waits here, clear of the marks at the ends and of the middle, where a via point often is.
const PARKED_SHARE: f64 = 0.3;
/// Its heading and its turn are measured over this share of the run to each side, or half its turn radius.
const LOOK_SHARE: f64 = 0.004;
const STEEPEST_BANK_DEG: f64 = 45.0;
/// A rotorcraft leans into its travel, and does not point along its climb.
const ROTORCRAFT_LEAN_DEG: f64 = -12.0;
/// The chase camera looks along this share of the run to each side, and turns by this share of the way in a second.
const CHASE_LOOK_SHARE: f64 = 0.03;
pub(super) const CHASE_EASING: f64 = 3.0;
const CHASE_DISTANCE_SHARE: f64 = 0.14;
const CHASE_TILT: f64 = 0.42;

#[derive(Default)]
pub(super) struct Ride {
    /// Of the path's length, once it has set off.
    pub share: Option<f64>,
    pub is_moving: bool,
    pub is_chased: bool,
}

impl Ride {
    pub fn play_or_pause(&mut self) {
        self.share = self.share.filter(|&share| share < 1.0).or(Some(0.0));
        self.is_moving = !self.is_moving;
    }

    pub fn start_chase(&mut self, path: &Shown, scene: &mut Scene) {
        self.is_chased = true;
        scene.look_at(self.station(path).at, CHASE_DISTANCE_SHARE * path.run_m());
        scene.camera.set_tilt(CHASE_TILT);
    }

    pub fn station(&self, path: &Shown) -> Station {
        path.at_share(self.share.unwrap_or(PARKED_SHARE))
    }

    pub fn advance(&mut self, seconds: f64) {
        if let Some(share) = self.share.as_mut().filter(|_| self.is_moving) {
            *share = (*share + seconds / PLAY_SECONDS).min(1.0);
            self.is_moving = *share < 1.0;
        }
    }

    /// Where the vehicle is, and the bearing in radians of its way thereabouts.
    pub fn course(&self, path: &Shown, stage: &Stage) -> (Point3<f64>, f64) {
        let station = self.station(path);
        let [behind, ahead] = steps_m(path, stage, &station, CHASE_LOOK_SHARE * path.run_m());
        (station.at, bearing(behind + ahead))
    }

    pub fn model(&self, path: &Shown, stage: &Stage) -> Model {
        let station = self.station(path);
        let shape = Shape::of(path.vehicle());
        let radius_m = path.vehicle().limit(Limit::TurnRadius).unwrap_or(0.0);
        let look_m = (LOOK_SHARE * path.run_m()).max(radius_m / 2.0);
        let [behind, ahead] = steps_m(path, stage, &station, look_m);
        let heading = bearing(behind + ahead);
        let pitch_deg = match shape {
            Shape::Walker => 0.0,
            Shape::Aeroplane | Shape::Truck | Shape::Tank => station.pitch_deg,
            Shape::Helicopter | Shape::Multirotor => {
                ROTORCRAFT_LEAN_DEG * station.pitch_deg.to_radians().cos()
            }
        };
        let bank = match shape {
            Shape::Walker => 0.0,
            Shape::Truck | Shape::Tank if path.is_built_road() => 0.0,
            Shape::Truck | Shape::Tank => side_slope(stage, &station, heading),
            _ => {
                // That of a balanced turn.
                let turn_right = (-behind.perp(&ahead)).atan2(behind.dot(&ahead));
                let sideways_m_s2 =
                    station.speed_m_s.powi(2) * turn_right / look_m.max(f64::MIN_POSITIVE);
                let most = STEEPEST_BANK_DEG.to_radians();
                (sideways_m_s2 / stage.terrain.frame().gravity_m_s2())
                    .atan()
                    .clamp(-most, most)
            }
        };
        Model {
            shape,
            at: station.at,
            scale: 1.0,
            paint: None,
            attitude: Attitude {
                heading,
                pitch: pitch_deg.to_radians(),
                bank,
            },
        }
    }
}

/// The metres east and north by which the path comes to a station from `look_m` before it, and goes on as far.
fn steps_m(path: &Shown, stage: &Stage, station: &Station, look_m: f64) -> [Vector2<f64>; 2] {
    let [behind, ahead] = [-look_m, look_m].map(|lead_m| path.at(station.distance_m + lead_m).at);
    [station.at - behind, ahead - station.at].map(|step| stage.metres_per_cell * step.xy())
}

/// In radians clockwise from north.
fn bearing(east_north: Vector2<f64>) -> f64 {
    east_north.x.atan2(east_north.y)
}

/// How steeply the ground falls to the right of a heading, in radians.
fn side_slope(stage: &Stage, station: &Station, heading: f64) -> f64 {
    let right_m = Vector2::new(heading.cos(), -heading.sin());
    let frame = stage.terrain.frame();
    let beside = |side: f64| {
        stage
            .terrain
            .height_m(frame.moved(station.at.xy().into(), right_m * side))
    };
    let fall_m = beside(-1.0)
        .zip(beside(1.0))
        .map(|(left_m, right_m)| left_m - right_m);
    (fall_m.unwrap_or(0.0) / 2.0).atan()
}
