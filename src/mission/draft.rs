//! From the points of a flight or a drive to a mission's items.

use nalgebra::Point3;

use super::airframe::rates_m_s;
use super::altimeter::Altimeter;
use super::altitude::Altitude;
use super::autopilot::Autopilot;
use super::flight_plan::{Action, Setpoint};
use super::model::{Finish, Item, Mission, command, frame};
use super::sequencer::speeds::{AIRSPEED, CLIMB_SPEED, DESCENT_SPEED, GROUND_SPEED};
use crate::message::{Message, Notice, NoticeKind};
use crate::mission::Airframe;
use crate::route::wgs84;
use crate::terrain::Terrain;
use crate::vehicle::{Spec, Vehicle};

/// To ArduCopter an altitude of exactly 0 means "keep the present one", so this is written for it.
const NOT_ZERO_M: f64 = 0.01;
/// The pitch that ArduPlane holds at take-off, as flown in its simulator. With 0 it would take 4 degrees.
const TAKE_OFF_PITCH_DEG: f64 = 15.0;
/// Litchi's longest leg, less what rounding and a correction for the temperature may add.
const LITCHI_LONGEST_LEG_M: f64 = 1950.0;
/// DJI flies through a waypoint only if it may cut the corner, from this far before it. That stays within the allowance.
const DJI_CURVE_M: f64 = 2.0;
/// It takes no smaller distance, and the two on one leg must be less than its length.
const DJI_LEAST_CURVE_M: f64 = 0.2;
const MOST_OF_A_LEG: f64 = 0.45;
/// How far an aeroplane's leg may be flown from the line that is straight in the grid: a fifth of its allowance.
const AEROPLANE_STRAY_M: f64 = 1.0;
/// `DO_CHANGE_SPEED`'s value for leaving the throttle alone.
const UNCHANGED: f64 = -1.0;
/// A place moves by less than this on its way through latitude and longitude.
pub(super) const SAME_CELLS: f64 = 1e-3;
const NO_GROUND: &str =
    "a mission needs the ground's height, and the route meets no data. Keep it on the DEM";

/// A mission's points, in cells and metres.
#[derive(Debug, Clone)]
pub(super) struct MissionDraft {
    pub home: Point3<f64>,
    /// Where the take-off ends. A rover has none, and no landing.
    pub take_off: Option<Point3<f64>>,
    pub waypoints: Vec<Point3<f64>>,
    pub landing: Option<Point3<f64>>,
}

impl MissionDraft {
    /// A route as it stands, with a vertical take-off and landing if it is flown.
    pub fn along(
        terrain: &Terrain,
        vehicle: &Vehicle,
        path: &[Point3<f64>],
    ) -> Result<Self, Message> {
        let beneath = |point: Point3<f64>| {
            Ok::<_, String>(Point3::new(
                point.x,
                point.y,
                terrain.height_m(point.xy().into()).ok_or(NO_GROUND)?,
            ))
        };
        let home = beneath(path[0])?;
        let landing = beneath(path[path.len() - 1])?;
        let mut waypoints = path.to_vec();
        if vehicle.flies() {
            // A route that was read from a mission has its take-off and its landing already.
            waypoints.dedup();
            if waypoints.len() > 2
                && waypoints[0].xy() == waypoints[1].xy()
                && waypoints[0].z < waypoints[1].z
            {
                waypoints.remove(0);
            }
            if let [_, .., above, last] = waypoints[..]
                && above.xy() == last.xy()
                && above.z > last.z
            {
                waypoints.pop();
            }
        }
        let take_off = vehicle.flies().then_some(waypoints[0]);
        Ok(Self {
            home,
            take_off,
            waypoints,
            landing: vehicle.flies().then_some(landing),
        })
    }

    /// The same, with the altitudes and the waypoints of its solved flight plan.
    pub fn with_setpoints(&self, setpoints: &[Setpoint]) -> Self {
        let is_take_off =
            |setpoint: &&Setpoint| matches!(setpoint.action, Action::Rise | Action::ClimbOut);
        let is_unasked = |it: &Setpoint| {
            let ends = [self.waypoints.first().copied(), self.landing];
            !it.is_listed
                && ends
                    .iter()
                    .flatten()
                    .any(|end| (end.xy() - it.at).norm() < SAME_CELLS)
        };
        let waypoints = setpoints
            .iter()
            // A landing goes to its place by itself, and PX4 to that of its take-off.
            .filter(|setpoint| !setpoint.action.touches_ground() && !is_unasked(setpoint))
            .map(Setpoint::point)
            .collect();
        Self {
            take_off: setpoints.iter().find(is_take_off).map(Setpoint::point),
            waypoints,
            ..self.clone()
        }
    }

    /// Adds waypoints to each leg that an autopilot would fly off its line in the grid, or would find too long.
    pub fn with_long_legs_split(
        mut self,
        terrain: &Terrain,
        vehicle: &Vehicle,
        autopilot: Option<Autopilot>,
    ) -> Self {
        let grid = terrain.frame();
        let stray_m = if Airframe::of(vehicle) == Airframe::Aeroplane {
            AEROPLANE_STRAY_M
        } else {
            wgs84::STRAY_M
        };
        let longest_m = if autopilot == Some(Autopilot::Litchi) {
            LITCHI_LONGEST_LEG_M
        } else {
            f64::INFINITY
        };
        let mut from = self.take_off.unwrap_or(self.waypoints[0]);
        for to in std::mem::take(&mut self.waypoints) {
            let length_m = grid
                .distance_m(from.xy().into(), to.xy().into())
                .hypot(to.z - from.z);
            let pieces = wgs84::pieces(grid, [from.xy(), to.xy()], stray_m)
                .max((length_m / longest_m).ceil() as usize);
            self.waypoints
                .extend((1..pieces).map(|piece| from.lerp(&to, piece as f64 / pieces as f64)));
            self.waypoints.push(to);
            from = to;
        }
        self
    }

    /// `blank` is the mission with all but its items.
    pub fn to_mission(
        &self,
        terrain: &Terrain,
        vehicle: &Vehicle,
        blank: &Mission,
        altitude: Altitude,
    ) -> Result<Mission, Message> {
        let (autopilot, airframe) = (blank.autopilot, Airframe::of(vehicle));
        let is_dji_over_ground = autopilot == Some(Autopilot::Dji) && altitude == Altitude::Terrain;
        let writer = ItemWriter {
            terrain,
            home_m: self.home.z,
            altimeter: match is_dji_over_ground {
                true => Altimeter::exact(),
                false => blank.altimeter(self.home.z, vehicle, blank.autopilots()[0]),
            },
        };
        // At the ends the ground is known, so they need no terrain data on board.
        let end_frame = if altitude == Altitude::Sea {
            frame::SEA
        } else {
            frame::HOME
        };
        let speed_m_s = vehicle.spec(Spec::Speed);
        let waypoints = (1..).zip(&self.waypoints).map(|(number, &point)| {
            // ArduPlane dives on an approach that starts in another frame than it ends in.
            let starts_approach = airframe == Airframe::Aeroplane && number == self.waypoints.len();
            writer.item(
                command::WAYPOINT,
                if starts_approach {
                    end_frame
                } else {
                    frame::of(altitude)
                },
                point,
            )
        });
        let waypoints = waypoints.collect::<Result<Vec<_>, _>>()?;
        let mut mission = Mission {
            home: Some(writer.item(command::WAYPOINT, frame::SEA, self.home)?.at),
            home_m: Some(wgs84::rounded_m(self.home.z)),
            airframe: Some(airframe),
            speed_m_s: Some(speed_m_s),
            ..blank.clone()
        };
        if !mission.is_mavlink() {
            mission.items = waypoints
                .into_iter()
                .map(|item| Item {
                    speed_m_s: Some(speed_m_s),
                    ..item
                })
                .collect();
            mission.finish = Finish::Land;
            mission.fit_curves(terrain);
            return Ok(mission);
        }
        if let Some(point) = self.take_off {
            mission.items.push(match airframe {
                // PX4 changes to its wing towards the item's place.
                _ if vehicle.is_vtol() => {
                    let towards = self.waypoints.first().unwrap_or(&point);
                    writer.item(
                        command::VTOL_TAKE_OFF,
                        end_frame,
                        Point3::new(towards.x, towards.y, point.z),
                    )?
                }
                Airframe::Aeroplane => writer
                    .item(command::TAKE_OFF, end_frame, point)?
                    .with_params([TAKE_OFF_PITCH_DEG, 0.0, 0.0, f64::NAN]),
                _ => writer.item(command::TAKE_OFF, end_frame, point)?,
            });
        }
        mission.items.push(Item::speed(
            if airframe == Airframe::Aeroplane {
                AIRSPEED
            } else {
                GROUND_SPEED
            },
            speed_m_s,
        ));
        // PX4 would take these two for the cruising speed.
        if airframe == Airframe::Rotorcraft && autopilot == Some(Autopilot::ArduPilot) {
            let rates = rates_m_s(vehicle);
            mission.items.extend([
                Item::speed(CLIMB_SPEED, rates.up),
                Item::speed(DESCENT_SPEED, rates.down),
            ]);
        }
        mission.items.extend(waypoints);
        let landing = if vehicle.is_vtol() {
            command::VTOL_LAND
        } else {
            command::LAND
        };
        mission.items.extend(
            self.landing
                .map(|point| writer.item(landing, end_frame, point))
                .transpose()?,
        );
        Ok(mission)
    }
}

impl Item {
    pub(super) fn speed(kind: f64, speed_m_s: f64) -> Self {
        Self::aside(command::CHANGE_SPEED, [kind, speed_m_s, UNCHANGED, 0.0])
    }
}

/// Makes items of points in cells and true metres.
pub(super) struct ItemWriter<'a> {
    pub terrain: &'a Terrain,
    pub home_m: f64,
    pub altimeter: Altimeter,
}

impl ItemWriter<'_> {
    pub fn item(&self, command: u16, frame: u16, point: Point3<f64>) -> Result<Item, Message> {
        let at = wgs84::lat_lon(self.terrain.frame(), point.xy()).ok_or(wgs84::no_crs())?;
        let zero_m = match frame::plain(frame) {
            frame::SEA => 0.0,
            frame::TERRAIN => self.terrain.height_m(point.xy().into()).ok_or(NO_GROUND)?,
            _ => self.altimeter.indicated_m(self.home_m),
        };
        let altitude_m = Some(wgs84::rounded_m(
            self.altimeter.indicated_m(point.z) - zero_m,
        ))
        .filter(|it| it.is_finite())
        .ok_or(NO_GROUND)?;
        let is_misread =
            altitude_m == 0.0 && !matches!(command, command::LAND | command::VTOL_LAND);
        Ok(Item::new(
            command,
            frame,
            at,
            if is_misread { NOT_ZERO_M } else { altitude_m },
        ))
    }
}

impl Mission {
    /// Lets DJI fly through each new waypoint that it has no work at, and keeps every curve within its legs.
    pub(super) fn fit_curves(&mut self, terrain: &Terrain) {
        let place = |item: &Item| wgs84::in_cells(terrain, item.at).ok();
        let leg_m = |[from, to]: &[Item; 2]| {
            place(from)
                .zip(place(to))
                .map_or(0.0, |(from, to)| terrain.frame().run_m(from, to))
        };
        let legs_m = Vec::from_iter(self.items.array_windows().map(leg_m));
        let is_dji = self.autopilot == Some(Autopilot::Dji);
        for (item, [before_m, after_m]) in self.items.iter_mut().skip(1).zip(legs_m.array_windows())
        {
            let may_pass =
                is_dji && item.kept.is_empty() && item.params[0] == 0.0 && !item.camera.takes_photo;
            let wanted_m = if may_pass { DJI_CURVE_M } else { item.curve_m };
            let most_m = (MOST_OF_A_LEG * before_m.min(*after_m) * 100.0).floor() / 100.0;
            item.curve_m = if may_pass && most_m < DJI_LEAST_CURVE_M {
                0.0
            } else {
                wanted_m.min(most_m)
            };
        }
    }

    /// What whoever flies it must know.
    pub(super) fn caution(&self, altitude: Altitude) -> Notice {
        let datum = match altitude {
            Altitude::Sea => "sea level, on the DEM's datum".to_owned(),
            Altitude::Home => format!(
                "home, the ground at the start ({:.1} m)",
                self.home_m.unwrap_or(f64::NAN)
            ),
            Altitude::Terrain => {
                "the terrain as the vehicle knows it, which may differ from this DEM".to_owned()
            }
        };
        Notice::note(
            NoticeKind::Operation,
            format!(
                "mission altitudes are above {datum}. A DEM does not know trees, wires, buildings, gusts or its own height error"
            ),
        )
    }
}
