//! Follows a mission's items as an autopilot does: through jumps, frames, returns and the items that have no place.

mod ends;
mod items;
pub(super) mod speeds;

use nalgebra::{Point2, Point3};

use super::airframe::{UpDown, rates_m_s};
use super::altimeter::Altimeter;
use super::altitude::Altitude;
use super::autopilot::Autopilot;
use super::flight_plan::{Action, FlightPlan, Setpoint};
use super::model::{Item, Mission, command};
use super::parameters::{EK3_SRC1_POSZ, EKF2_HGT_REF, MIS_OPTIONS};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::route::wgs84::{self, in_cells};
use crate::terrain::{LatLon, Terrain};
use crate::vehicle::{Spec, Vehicle};

/// More than any autopilot holds. Jumps are followed until this many items have been carried out.
const MOST_STEPS: usize = 100_000;
/// Commands that put fences and rally points among the items.
const FENCE_COMMANDS: std::ops::RangeInclusive<u16> = 5000..=5100;
/// The bit of `MIS_OPTIONS` that stops ArduPilot from counting a loop afresh each time that it is entered.
const KEEPS_JUMP_COUNTS: u32 = 3;
/// The values of `EK3_SRC1_POSZ` and `EKF2_HGT_REF` that take heights from GPS.
const ARDUPILOT_GPS: f64 = 3.0;
const PX4_GPS: f64 = 1.0;

impl Mission {
    /// The file's home, or else the place of its take-off. DJI and Litchi take off under the first waypoint.
    pub(super) fn home_place(&self) -> Option<LatLon> {
        let start = self
            .items
            .iter()
            .find(|item| !self.is_mavlink() || item.is_take_off());
        self.home.or_else(|| start?.place())
    }

    /// Home on the ground, in cells: an autopilot measures from where it is armed, whatever height the file gives.
    pub(super) fn home_point(&self, terrain: &Terrain) -> Result<Point3<f64>, Message> {
        let home = self.home_place();
        let at = in_cells(
            terrain,
            home.ok_or(message!(
                "has no home position. Set home in the ground station, or give {}",
                Setting::Home
            ))?,
        )?;
        let ground_m = terrain.height_m(at.into()).or(self.home_m);
        let ground_m =
            ground_m.ok_or("starts where the DEM has no height. Give a DEM that covers home")?;
        Ok(Point3::new(at.x, at.y, ground_m))
    }

    /// Altitudes above the sea or the terrain can be followed with no home, from the first place on.
    fn start_without_home(&self) -> Option<LatLon> {
        let needs_home =
            |item: &Item| item.place().is_some() && item.frame() == Some(Altitude::Home);
        let is_homeless = self.home_place().is_none() && !self.items.iter().any(needs_home);
        self.places().next().filter(|_| is_homeless)
    }

    /// The straight lines between its items, in the DEM's coordinates and metres above sea level.
    /// Take-off and landing are vertical. What the autopilot does unasked before the first item is left out, unless
    /// the lines are wanted `from_home`.
    pub(crate) fn points(
        &self,
        terrain: &Terrain,
        from_home: bool,
    ) -> Result<Vec<Point3<f64>>, Message> {
        const ADVICE: &str = "so the mission is not a list of straight legs. Use `check` or `lift` on it (Mission::open in Rust)";
        let bends =
            |item: &Item| item.command == command::PATTERN || command::name(item.command).is_some();
        if let Some(index) = self.items.iter().position(bends) {
            let (label, item) = (self.label(index), self.items[index].describe());
            return Err(message!("{label}: {item}, {ADVICE}"));
        }
        let straight = Self {
            home: self.home.or(self.start_without_home()),
            airframe: None,
            unread: Vec::new(),
            ..self.clone()
        };
        // PX4 goes to the place of a take-off, which ArduPilot ignores.
        let autopilot = self.autopilot.filter(|_| !self.is_mavlink());
        let flight_plan = straight.flight_plan(
            terrain,
            &Vehicle::air(),
            autopilot.unwrap_or(Autopilot::Px4),
        )?;
        if let Some(part) = flight_plan.unchecked.first() {
            return Err(message!("{}, {ADVICE}", part));
        }
        let has_take_off = flight_plan
            .setpoints
            .first()
            .is_some_and(|setpoint| setpoint.is_listed);
        let from_home = from_home || has_take_off;
        let setpoints = flight_plan
            .setpoints
            .iter()
            .filter(|setpoint| setpoint.step < flight_plan.steps.len());
        let setpoints = setpoints.skip_while(|setpoint| !from_home && !setpoint.is_listed);
        // Rounded, so that one height reached in two frames is the same point.
        let on_map = |at: Point3<f64>| {
            terrain
                .frame()
                .point_to_map(Point3::new(at.x, at.y, wgs84::rounded_m(at.z)))
        };
        let home = from_home.then_some(flight_plan.home);
        let mut path: Vec<_> = home
            .into_iter()
            .chain(setpoints.map(Setpoint::point))
            .map(on_map)
            .collect();
        if let [first, _, _, ..] = path[..] {
            path.dedup();
            path.resize(path.len().max(2), first);
        }
        Ok(path)
    }

    /// How the vehicle tells its altitude, when it is launched from ground of this height.
    pub(super) fn altimeter(
        &self,
        home_m: f64,
        vehicle: &Vehicle,
        autopilot: Autopilot,
    ) -> Altimeter {
        let is_exact = match autopilot {
            Autopilot::ArduPilot => self.parameters.given(EK3_SRC1_POSZ) == Some(ARDUPILOT_GPS),
            Autopilot::Px4 => self.parameters.given(EKF2_HGT_REF) == Some(PX4_GPS),
            // It sees the ground that it follows.
            Autopilot::Dji => self
                .items
                .first()
                .is_some_and(|it| it.frame() == Some(Altitude::Terrain)),
            Autopilot::Litchi => false,
        };
        if is_exact || !vehicle.flies() {
            return Altimeter::exact();
        }
        Altimeter::barometric(home_m, vehicle.temperature())
    }

    pub(super) fn flight_plan(
        &self,
        terrain: &Terrain,
        vehicle: &Vehicle,
        autopilot: Autopilot,
    ) -> Result<FlightPlan, Message> {
        let airframe = match (Airframe::of(vehicle), self.airframe) {
            (Airframe::Rotorcraft, Some(Airframe::Aeroplane)) => Airframe::Aeroplane,
            (airframe, _) => airframe,
        };
        let first = self.start_without_home();
        let home = match first {
            Some(first) => self.clone().launched_from(first).home_point(terrain)?,
            None => self.home_point(terrain)?,
        };
        let rally_point = |point: &super::RallyPoint| {
            Ok(in_cells(terrain, point.at)?
                .coords
                .push(point.altitude_m)
                .into())
        };
        let rally_points: Result<_, Message> = self.rally_points.iter().map(rally_point).collect();
        let mut flight_plan = FlightPlan {
            airframe,
            autopilot,
            parameters: self.parameters.clone(),
            altimeter: self.altimeter(home.z, vehicle, autopilot),
            home,
            rally_points: rally_points.map_err(|problem| message!("a rally point {}", problem))?,
            landing: None,
            marks: Vec::new(),
            usual_speed_m_s: vehicle.spec(Spec::Speed),
            goes_on_by_its_file: self.goes_on_without_link,
            setpoints: Vec::new(),
            steps: Vec::new(),
            is_endless: false,
            unchecked: self.unread.clone(),
            notes: self.notes.clone(),
        };
        if first.is_some() {
            flight_plan.unchecked.push(
                message!(
                    "the way from home is not checked: the file has no home. Give {}",
                    Setting::Home
                )
                .to_owned(),
            );
        }
        let mut sequencer = Sequencer {
            mission: self,
            terrain,
            vehicle,
            autopilot,
            flight_plan,
            speed_m_s: vehicle.spec(Spec::Speed),
            rates_m_s: rates_m_s(vehicle),
            is_in_gap: first.is_some(),
            home: first.is_none().then_some(home),
        };
        sequencer.start_at_usual_speeds();
        sequencer.run()?;
        Ok(sequencer.flight_plan)
    }
}

struct Sequencer<'a> {
    mission: &'a Mission,
    terrain: &'a Terrain,
    vehicle: &'a Vehicle,
    autopilot: Autopilot,
    flight_plan: FlightPlan,
    speed_m_s: f64,
    rates_m_s: UpDown,
    /// An item has taken the vehicle to an unknown place.
    is_in_gap: bool,
    /// Where it now is, if that is known.
    home: Option<Point3<f64>>,
}

impl Sequencer<'_> {
    fn run(&mut self) -> Result<(), Message> {
        let items = &self.mission.items;
        let mut jumps_taken = vec![0.0; items.len()];
        let mut index = 0;
        while let Some(item) = items.get(index) {
            if self.flight_plan.steps.len() == MOST_STEPS {
                self.skip(
                    index,
                    format!("the mission goes on past {MOST_STEPS} items, repeats included"),
                );
                return Ok(());
            }
            self.flight_plan.steps.push(index);
            if matches!(item.command, command::JUMP | command::JUMP_TO_TAG) {
                index = self.jump(index, &mut jumps_taken[index]);
                continue;
            }
            self.follow(index)
                .map_err(|problem| message!("{}: {}", self.mission.label(index), problem))?;
            if item.command == command::RETURN_TO_LAUNCH {
                break;
            }
            index += 1;
        }
        self.name_the_unreached();
        self.finish();
        Ok(())
    }

    /// The index of the item that comes after a jump.
    fn jump(&mut self, index: usize, taken: &mut f64) -> usize {
        let items = &self.mission.items;
        let [wanted, repeats, ..] = items[index].params;
        let target = match items[index].command {
            command::JUMP => (1.0..=items.len() as f64)
                .contains(&wanted)
                .then(|| wanted as usize - 1),
            _ => items
                .iter()
                .position(|item| item.command == command::TAG && item.params[0] == wanted),
        };
        let Some(target) = target else {
            self.skip(index, "it jumps to an item that is not there");
            return index + 1;
        };
        // One repeat of an endless loop takes every leg that it has.
        self.flight_plan.is_endless |= repeats < 0.0;
        let repeats = if repeats < 0.0 { 1.0 } else { repeats };
        if *taken < repeats {
            *taken += 1.0;
            return target;
        }
        if self.autopilot == Autopilot::ArduPilot
            && !self.flight_plan.has_bit(MIS_OPTIONS, KEEPS_JUMP_COUNTS)
        {
            *taken = 0.0;
        }
        index + 1
    }

    /// Items after a return, or jumped over, can still be flown from the ground station.
    fn name_the_unreached(&mut self) {
        let mut is_reached = vec![false; self.mission.items.len()];
        for &index in &self.flight_plan.steps {
            is_reached[index] = true;
        }
        let moves = |item: &Item| !command::is_aside(item.command) && item.place().is_some();
        let first = self
            .mission
            .items
            .iter()
            .zip(is_reached)
            .position(|(item, is_reached)| moves(item) && !is_reached);
        if let Some(index) = first {
            self.name(
                index,
                "it is never reached in order, so the way to it is unknown",
            );
        }
    }

    fn follow(&mut self, index: usize) -> Result<(), Message> {
        let item = &self.mission.items[index];
        match item.command {
            command::CHANGE_SPEED => self.change_speed(item),
            command::DELAY => self.hold(item.params[0]),
            command::SET_HOME => self.set_home(index)?,
            command::RETURN_TO_LAUNCH if self.home.is_some() => {
                self.return_home(index, self.step())
            }
            command::LAND_START | command::RETURN_PATH_START => {
                let setpoints = &self.flight_plan.setpoints;
                let is_first = setpoints.iter().all(|it| it.action.touches_ground());
                self.flight_plan.marks.push((item.command, is_first));
            }
            command::WAYPOINT..=command::TAKE_OFF
            | command::LOITER_TO_ALTITUDE
            | command::SPLINE
            | command::VTOL_TAKE_OFF
            | command::VTOL_LAND => self.go(index)?,
            number if FENCE_COMMANDS.contains(&number) => {
                self.name(index, "fences are read only from a .plan's geoFence")
            }
            number if command::is_harmless(number) => {}
            number if command::is_aside(number) => self.name(
                index,
                format!("command {number} may end the flight or change it"),
            ),
            _ => self.skip(index, item.describe()),
        }
        if let Some(speed_m_s) = item.speed_m_s.filter(|&speed_m_s| speed_m_s > 0.0) {
            self.speed_m_s = speed_m_s;
        }
        Ok(())
    }

    fn hold(&mut self, seconds: f64) {
        if let Some(last) = self
            .flight_plan
            .setpoints
            .last_mut()
            .filter(|_| seconds > 0.0 && seconds.is_finite())
        {
            last.hold_s += seconds;
        }
    }

    fn step(&self) -> usize {
        self.flight_plan.steps.len() - 1
    }

    fn here(&self) -> Point3<f64> {
        self.flight_plan
            .setpoints
            .last()
            .map_or(self.flight_plan.home, Setpoint::point)
    }

    fn is_on_ground(&self) -> bool {
        let has_landed =
            |setpoint: &Setpoint| matches!(setpoint.action, Action::Sink | Action::Glide);
        !self.is_in_gap && self.flight_plan.setpoints.last().is_none_or(has_landed)
    }

    fn distance_m(&self, from: Point2<f64>, to: Point2<f64>) -> f64 {
        self.terrain.frame().distance_m(from.into(), to.into())
    }

    fn setpoint(&self, action: Action, at: Point2<f64>, altitude_m: f64) -> Setpoint {
        Setpoint {
            action,
            at,
            altitude_m,
            follows_ground: false,
            follows_gap: false,
            speed_m_s: self.speed_m_s,
            rates_m_s: self.rates_m_s,
            stops: false,
            home: self.home.unwrap_or(self.flight_plan.home),
            hold_s: 0.0,
            step: self.step(),
            is_listed: false,
        }
    }

    fn push(&mut self, setpoint: Setpoint) {
        let follows_gap = std::mem::take(&mut self.is_in_gap);
        self.flight_plan.setpoints.push(Setpoint {
            follows_gap,
            ..setpoint
        });
    }

    /// Names an item that takes the vehicle to an unknown place.
    fn skip(&mut self, index: usize, why: impl Into<Message>) {
        self.is_in_gap = true;
        self.name(
            index,
            message!("{}; nor are the legs to and from it", why.into()),
        );
    }

    fn name(&mut self, index: usize, why: impl Into<Message>) {
        let words = message!(
            "{} is not checked: {}",
            self.mission.label(index),
            why.into()
        );
        if !self.flight_plan.unchecked.contains(&words) {
            self.flight_plan.unchecked.push(words);
        }
    }

    fn note(&mut self, assumption: impl Into<Message>) {
        let words = Notice::note(NoticeKind::Interpretation, assumption);
        if !self.flight_plan.notes.contains(&words) {
            self.flight_plan.notes.push(words);
        }
    }
}
