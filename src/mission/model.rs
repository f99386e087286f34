//! A mission as a list of MAVLink items. DJI's and Litchi's files are read into the same list.

use super::autopilot::Autopilot;
use super::dji_aircraft::DjiAircraft;
use super::fence::{Fence, FenceShape};
pub(crate) use super::item::{CameraWork, Item, command, frame, given};
use super::parameters::{ParameterChange, Parameters};
use crate::error::{Error, Result};
use crate::message::{Message, Notice, Setting};
use crate::mission::Airframe;
use crate::terrain::LatLon;

/// The most that ArduCopter's `RTL_ALT` takes.
pub(super) const HIGHEST_RETURN_M: f64 = 3000.0;
/// What ArduPilot holds on a usual board.
const MOST_RALLY_POINTS: usize = 10;

/// How a vehicle that has no take-off item gets to its first waypoint.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Launch {
    /// It rises at least this far above home first.
    pub least_height_m: f64,
    /// It then goes straight to the waypoint. Otherwise it rises to that one's altitude before it sets off.
    pub is_direct: bool,
}

/// What follows the last item.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) enum Finish {
    #[default]
    Unsaid,
    Land,
    ReturnHome,
    FirstWaypoint,
}

/// What a mission's file held besides its items, to be written back.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) enum Kept {
    #[default]
    Nothing,
    Plan(serde_json::Value),
    LitchiHeader(Vec<String>),
    /// The path and the content of each file in its archive.
    Dji(Vec<(String, Vec<u8>)>),
}

/// A place that an aircraft may return to instead of home.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RallyPoint {
    /// Where it is.
    pub at: LatLon,
    /// Above home. ArduPilot returns there at no less than this, and PX4 takes it for the ground.
    pub altitude_m: f64,
}

/// What an autopilot is told to do. Read one with [`Mission::open`], plan one with
/// [`Planner::plan_mission`](crate::Planner::plan_mission), or build one from its items. One that you build is saved as
/// it is, so check it first.
///
/// ```
/// use switchback::{Altitude, Command, LatLon, Mission, MissionItem, Planner, Terrain, Vehicle};
///
/// let (home, goal) = (LatLon::new(46.2005, -122.2420), LatLon::new(46.2005, -122.2440));
/// let item = |command, place, altitude_m| MissionItem::navigation(command, place, altitude_m, Altitude::Home);
/// let mission = Mission::new(home).with_items([
///     item(Command::TakeOff, home, 150.0),
///     item(Command::Waypoint, goal, 150.0),
///     item(Command::Land, goal, 0.0),
/// ])?;
/// assert_eq!(mission.items()[1].place(), Some(goal));
///
/// let planner = Planner::new(&Terrain::open("dem/st_helens.tif")?, Vehicle::helicopter());
/// assert!(planner.check_mission(&mission)?.keeps_every_limit());
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("hop.plan");
/// mission.save(path)?;
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Mission {
    pub(crate) home: Option<LatLon>,
    /// Above sea level, as the file has it. The DEM's height is used wherever there is one.
    pub(crate) home_m: Option<f64>,
    pub(crate) items: Vec<Item>,
    pub(crate) launch: Launch,
    pub(crate) finish: Finish,
    /// Only a DJI file holds this. For the others it is a parameter.
    pub(crate) goes_on_without_link: bool,
    pub(crate) fences: Vec<Fence>,
    pub(crate) rally_points: Vec<RallyPoint>,
    pub(crate) autopilot: Option<Autopilot>,
    /// What the aircraft is set to do, with the `changes` made.
    pub(crate) parameters: Parameters,
    pub(crate) changes: Vec<ParameterChange>,
    /// The model that a DJI file is to name, in place of any that it had.
    pub(crate) aircraft: Option<DjiAircraft>,
    /// The later routes of a DJI file. Each is a flight of its own.
    pub(crate) further_routes: Vec<Mission>,
    pub(crate) airframe: Option<Airframe>,
    /// The speed that it was planned for.
    pub(crate) speed_m_s: Option<f64>,
    /// The parts of its file that were not understood.
    pub(crate) unread: Vec<Message>,
    /// What had to be assumed in reading it, and what writing it back will change.
    pub(crate) notes: Vec<Notice>,
    pub(crate) kept: Kept,
}

impl Mission {
    /// A mission for ArduPilot or PX4 that starts on the ground at `home`, and has no items yet.
    pub fn new(home: LatLon) -> Self {
        Self::default().launched_from(home)
    }

    /// Where it is launched, if its file says.
    pub fn home(&self) -> Option<LatLon> {
        self.home
    }

    /// Its items in order, without home. DJI's and Litchi's missions have only waypoints.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The areas that it must stay in or out of.
    pub fn fences(&self) -> &[Fence] {
        &self.fences
    }

    /// The places that it may return to instead of home.
    pub fn rally_points(&self) -> &[RallyPoint] {
        &self.rally_points
    }

    /// The parameters that it is checked under.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The parameters that planning or lifting it had to change. They are written beside its file.
    pub fn parameter_changes(&self) -> &[ParameterChange] {
        &self.changes
    }

    /// The same mission, for an aircraft with these parameters, in place of any that were beside its file.
    pub fn with_parameters(self, mut parameters: Parameters) -> Result<Self> {
        let mut theirs = parameters.autopilots.iter();
        if let (Some(own), Some(other)) = (self.autopilot, theirs.next_back())
            && !parameters.autopilots.contains(&own)
        {
            let (own, other) = (own.title(), other.title());
            let problem = format!(
                "are {other}'s, and the mission is for {own}. Give those of its own aircraft"
            );
            return Err(Error::setting(Setting::Params, problem));
        }
        match parameters.return_altitude_m {
            Some(altitude_m) if !(0.0..=HIGHEST_RETURN_M).contains(&altitude_m) => {
                let problem =
                    format!("is {altitude_m}; give 0 to {HIGHEST_RETURN_M} metres above home");
                return Err(Error::setting(Setting::ReturnAltitude, problem));
            }
            // It is all that changes, so what lay beside the file still holds.
            Some(_) if parameters.autopilots.is_empty() => {
                parameters = self.parameters.clone().and(parameters)
            }
            _ => {}
        }
        Ok(Self {
            parameters,
            changes: Vec::new(),
            ..self
        })
    }

    /// The same mission with these rally points in place of its own. Only a `.plan` file holds them.
    pub fn with_rally_points(
        mut self,
        points: impl IntoIterator<Item = RallyPoint>,
    ) -> Result<Self> {
        self.rally_points = points.into_iter().collect();
        let is_sound = |point: &RallyPoint| is_on_earth(point.at) && point.altitude_m.is_finite();
        let problem = match self.rally_points.len() {
            1.. if !self.is_mavlink() => {
                "is for ArduPilot and PX4. DJI's and Litchi's missions return only to home"
                    .to_owned()
            }
            count if count > MOST_RALLY_POINTS => {
                format!("{count} points were given, and an autopilot holds {MOST_RALLY_POINTS}")
            }
            _ if !self.rally_points.iter().all(is_sound) => {
                "is not on Earth. Give WGS84 degrees and metres".to_owned()
            }
            _ => return Ok(self),
        };
        Err(Error::setting(Setting::Rally, problem))
    }

    /// The same mission, whose DJI file names this model.
    pub fn for_aircraft(self, aircraft: DjiAircraft) -> Result<Self> {
        if self.autopilot != Some(Autopilot::Dji) {
            return Err(Error::setting(
                Setting::Aircraft,
                "is for a DJI mission. Write a .kmz, or drop it",
            ));
        }
        Ok(Self {
            aircraft: Some(aircraft),
            ..self
        })
    }

    /// What was assumed or found doubtful as it was read or made.
    pub fn notes(&self) -> &[Notice] {
        &self.notes
    }

    /// The same mission with these items in place of its own. It refuses an item that its file could not hold.
    pub fn with_items(self, items: impl IntoIterator<Item = Item>) -> Result<Self> {
        let items: Vec<_> = items.into_iter().collect();
        for (number, item) in (1..).zip(&items) {
            let has_frame = match self.autopilot {
                Some(Autopilot::Dji) => item.frame == items[0].frame,
                _ => item.frame != frame::SEA,
            };
            let is_waypoint = item.command == command::WAYPOINT && item.frame().is_some();
            let problem = if !item.place().is_none_or(is_on_earth) || item.altitude_m.is_infinite()
            {
                "has a place or an altitude that is not on Earth. Give WGS84 degrees and metres"
            } else if !(self.is_mavlink() || is_waypoint && has_frame) {
                "cannot be written. DJI takes only waypoints in one frame, and Litchi only waypoints above home or the terrain"
            } else {
                continue;
            };
            return Err(Error::setting(
                Setting::Items,
                format!("item {number} {problem}"),
            ));
        }
        Ok(Self { items, ..self })
    }

    /// The same mission with these fences in place of its own. Only a `.plan` file holds fences.
    pub fn with_fences(mut self, fences: impl IntoIterator<Item = Fence>) -> Result<Self> {
        self.fences = fences.into_iter().collect();
        let is_sound = |fence: &Fence| match fence.shape {
            FenceShape::Polygon(ref corners) => {
                corners.len() >= 3 && corners.iter().copied().all(is_on_earth)
            }
            FenceShape::Circle { centre, radius_m } => {
                is_on_earth(centre) && radius_m > 0.0 && radius_m.is_finite()
            }
        };
        if let Some(index) = self.fences.iter().position(|fence| !is_sound(fence)) {
            let problem = format!(
                "fence {} is not an area. Give three corners or more, or a centre and a positive radius, in WGS84 degrees",
                index + 1
            );
            return Err(Error::setting(Setting::Items, problem));
        }
        if let Kept::Plan(document) = &mut self.kept {
            document["geoFence"].take();
            self.unread.clear();
        }
        Ok(self)
    }

    /// The number of its items, without home.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// The autopilot that it is for. With none, it is taken to be for both ArduPilot and PX4.
    pub fn autopilot(&self) -> Option<Autopilot> {
        self.autopilot
    }

    /// The same mission, launched from this place. DJI's and Litchi's files do not say where that is.
    #[must_use]
    pub fn launched_from(self, home: LatLon) -> Self {
        Self {
            home: Some(home),
            home_m: None,
            ..self
        }
    }

    /// The same mission, for ArduPilot alone or for PX4 alone. A DJI or Litchi mission stays what it is.
    pub fn flown_by(self, autopilot: Autopilot) -> Result<Self> {
        if self.autopilot == Some(autopilot) || self.is_mavlink() && autopilot.speaks_mavlink() {
            return Ok(Self {
                autopilot: Some(autopilot),
                ..self
            });
        }
        let problem = format!(
            "{} does not fly a mission of this kind. Drop the setting",
            autopilot.name()
        );
        Err(Error::setting(Setting::Autopilot, problem))
    }

    /// Whether it is a list of MAVLink commands, rather than of DJI's or Litchi's waypoints.
    pub(crate) fn is_mavlink(&self) -> bool {
        self.autopilot.is_none_or(Autopilot::speaks_mavlink)
    }

    /// The places of the items that move the vehicle.
    pub fn places(&self) -> impl Iterator<Item = LatLon> {
        let routes = std::iter::once(self).chain(&self.further_routes);
        let items = routes.flat_map(|route| &route.items);
        items
            .filter(|item| item.has_altitude())
            .filter_map(Item::place)
    }

    /// Each of the further routes of its file, for the same aircraft.
    pub(super) fn further_routes(&self) -> impl Iterator<Item = Self> {
        self.further_routes.iter().map(|route| Self {
            home: self.home,
            parameters: self.parameters.clone(),
            ..route.clone()
        })
    }

    /// Puts an item before the one at `index`. Jumps still go where they did.
    pub(super) fn insert(&mut self, index: usize, item: Item) {
        self.items.insert(index, item);
        self.move_jumps_beyond(index, 1.0);
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.items.remove(index);
        self.move_jumps_beyond(index + 1, -1.0);
    }

    fn move_jumps_beyond(&mut self, number: usize, by: f64) {
        let is_moved =
            |jump: &&mut Item| jump.command == command::JUMP && jump.params[0] > number as f64;
        for jump in self.items.iter_mut().filter(is_moved) {
            jump.params[0] += by;
        }
    }

    /// Turns each jump's target from its file's own number, one for each item, into a place in the list.
    pub(crate) fn aim_jumps(&mut self, numbers: &[f64]) {
        let places = numbers
            .iter()
            .enumerate()
            .rev()
            .map(|(index, number)| (number.to_bits(), index as f64 + 1.0));
        let places: std::collections::HashMap<_, _> = places.collect();
        for jump in self
            .items
            .iter_mut()
            .filter(|item| item.command == command::JUMP)
        {
            jump.params[0] = places
                .get(&jump.params[0].to_bits())
                .copied()
                .unwrap_or(0.0);
        }
    }

    /// The autopilots that may fly it. Where it names none, the aircraft's parameters may.
    pub(crate) fn autopilots(&self) -> Vec<Autopilot> {
        self.autopilot
            .or(self.parameters.autopilot())
            .map_or(vec![Autopilot::ArduPilot, Autopilot::Px4], |only| {
                vec![only]
            })
    }

    /// How its ground station numbers an item.
    pub(crate) fn label(&self, item: usize) -> String {
        match (item < self.items.len(), self.is_mavlink()) {
            (false, _) => "the finishing action".to_owned(),
            (true, true) => format!("item {}", item + 1),
            (true, false) => format!("waypoint {}", item + 1),
        }
    }
}

fn is_on_earth(at: LatLon) -> bool {
    at.lat.abs() <= 90.0 && at.lon.abs() <= 360.0
}
