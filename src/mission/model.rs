//! A mission as a list of MAVLink items. DJI's and Litchi's files are read into the same list.

use super::airframe::Airframe;
use super::autopilot::Autopilot;
use super::fence::Fence;
use crate::terrain::LatLon;

/// The numbers of MAVLink's commands (`MAV_CMD` in `common.xml`).
pub(crate) mod command {
    pub const WAYPOINT: u16 = 16;
    pub const LOITER: u16 = 17;
    pub const LOITER_TURNS: u16 = 18;
    pub const LOITER_TIME: u16 = 19;
    pub const RETURN_TO_LAUNCH: u16 = 20;
    pub const LAND: u16 = 21;
    pub const TAKE_OFF: u16 = 22;
    pub const LOITER_TO_ALTITUDE: u16 = 31;
    pub const SPLINE: u16 = 82;
    pub const VTOL_TAKE_OFF: u16 = 84;
    pub const VTOL_LAND: u16 = 85;
    pub const DELAY: u16 = 93;
    /// The standard's commands above this one do not navigate.
    pub const LAST_NAVIGATION: u16 = 95;
    pub const JUMP: u16 = 177;
    pub const CHANGE_SPEED: u16 = 178;
    pub const SET_HOME: u16 = 179;
    pub const LAND_START: u16 = 189;
    pub const CAMERA_BY_DISTANCE: u16 = 206;
    pub const TAG: u16 = 600;
    pub const JUMP_TO_TAG: u16 = 601;
    pub const STOP_PHOTOS: u16 = 2001;
    pub const STOP_VIDEO: u16 = 2501;
    /// Not MAVLink's: a pattern of a ground station's own, whose file does not list its waypoints.
    pub const PATTERN: u16 = u16::MAX;

    const NAMES: [(u16, &str); 15] = [
        (LOITER_TURNS, "NAV_LOITER_TURNS"),
        (30, "NAV_CONTINUE_AND_CHANGE_ALT"),
        (LOITER_TO_ALTITUDE, "NAV_LOITER_TO_ALT"),
        (34, "DO_ORBIT"),
        (SPLINE, "NAV_SPLINE_WAYPOINT"),
        (92, "NAV_GUIDED_ENABLE"),
        (94, "NAV_PAYLOAD_PLACE"),
        (113, "CONDITION_CHANGE_ALT"),
        (JUMP, "DO_JUMP"),
        (SET_HOME, "DO_SET_HOME"),
        (186, "DO_CHANGE_ALTITUDE"),
        (192, "DO_REPOSITION"),
        (JUMP_TO_TAG, "DO_JUMP_TAG"),
        (42702, "NAV_SCRIPT_TIME"),
        (42703, "NAV_ATTITUDE_TIME"),
    ];

    /// The name of a command that has a bearing on the path other than by a straight leg.
    pub fn name(command: u16) -> Option<&'static str> {
        NAMES
            .iter()
            .find(|(number, _)| *number == command)
            .map(|&(_, name)| name)
    }

    /// Whether a command leaves the path as it is: a camera's, a servo's, a change of speed.
    pub fn is_aside(command: u16) -> bool {
        command != PATTERN
            && name(command).is_none()
            && (command == DELAY || command > LAST_NAVIGATION)
    }
}

/// The numbers of MAVLink's frames (`MAV_FRAME`), which say what an altitude is measured from.
pub(crate) mod frame {
    pub const SEA: u16 = 0;
    /// For a command that has no place.
    pub const NONE: u16 = 2;
    pub const HOME: u16 = 3;
    pub const TERRAIN: u16 = 10;

    /// Each frame has a twin with whole-number coordinates, which means the same.
    pub fn plain(frame: u16) -> u16 {
        match frame {
            5 => SEA,
            6 => HOME,
            11 => TERRAIN,
            other => other,
        }
    }
}

/// One line of a mission.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Item {
    pub command: u16,
    pub frame: u16,
    /// NaN leaves a choice to the autopilot. A jump's target is a place in the list, counted from 1.
    pub params: [f64; 4],
    /// Zeros or NaN mean where the vehicle already is.
    pub at: LatLon,
    pub altitude_m: f64,
    pub continues: bool,
    /// DJI and Litchi: how far before and after the waypoint its corner is cut.
    pub curve_m: f64,
    /// DJI and Litchi: the speed from here on.
    pub speed_m_s: Option<f64>,
    /// What else its file said of it, to be written back: actions, a heading, a pattern's name.
    pub kept: Vec<String>,
}

impl Item {
    pub fn new(command: u16, frame: u16, at: LatLon, altitude_m: f64) -> Self {
        Self {
            command,
            frame,
            // The fourth is the yaw, where 0 would hold the nose north.
            params: [0.0, 0.0, 0.0, f64::NAN],
            at,
            altitude_m,
            continues: true,
            curve_m: 0.0,
            speed_m_s: None,
            kept: Vec::new(),
        }
    }

    /// A command that has no place.
    pub fn aside(command: u16, params: [f64; 4]) -> Self {
        Self {
            params,
            ..Self::new(command, frame::NONE, LatLon::new(0.0, 0.0), 0.0)
        }
    }

    pub fn place(&self) -> Option<LatLon> {
        given(self.at)
    }

    /// Why its path is unknown, for an item that is not followed.
    pub fn describe(&self) -> String {
        match (self.command, command::name(self.command)) {
            (command::PATTERN, _) => format!(
                "the complex item {} does not list its waypoints",
                self.kept.concat()
            ),
            (number, Some(name)) => format!("command {number} ({name})"),
            (number, None) => format!("command {number} (navigation of another kind)"),
        }
    }
}

/// The place, unless it is one of the two ways of giving none.
pub(crate) fn given(at: LatLon) -> Option<LatLon> {
    let is_blank = at.lat == 0.0 && at.lon == 0.0 || at.lat.is_nan() && at.lon.is_nan();
    (!is_blank).then_some(at)
}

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
    ReturnHome {
        least_height_m: f64,
    },
    FirstWaypoint,
}

/// What a mission's file held besides its items, to be written back.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) enum Kept {
    #[default]
    Nothing,
    Plan(serde_json::Value),
    LitchiHeader(Vec<String>),
    Dji {
        namespace: String,
        config: String,
    },
}

/// What an autopilot is told to do. Read one with [`Mission::open`], or plan one with
/// [`Planner::plan_mission`](crate::Planner::plan_mission).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Mission {
    pub(crate) home: Option<LatLon>,
    /// Above sea level, as the file has it. The DEM's height is used wherever there is one.
    pub(crate) home_m: Option<f64>,
    pub(crate) items: Vec<Item>,
    pub(crate) launch: Launch,
    pub(crate) finish: Finish,
    pub(crate) fences: Vec<Fence>,
    pub(crate) autopilot: Option<Autopilot>,
    pub(crate) airframe: Option<Airframe>,
    /// The speed that it was planned for.
    pub(crate) speed_m_s: Option<f64>,
    /// The parts of its file that were not understood.
    pub(crate) unread: Vec<String>,
    /// What had to be assumed in reading it, and what writing it back will change.
    pub(crate) notes: Vec<String>,
    pub(crate) kept: Kept,
}

impl Mission {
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

    /// Whether it is a list of MAVLink commands, rather than of DJI's or Litchi's waypoints.
    pub(crate) fn is_mavlink(&self) -> bool {
        self.autopilot.is_none_or(Autopilot::speaks_mavlink)
    }

    /// The places of the items that move the vehicle.
    pub(crate) fn places(&self) -> impl Iterator<Item = LatLon> {
        let moves = |item: &&Item| {
            !command::is_aside(item.command) && item.command != command::RETURN_TO_LAUNCH
        };
        self.items.iter().filter(moves).filter_map(Item::place)
    }

    /// Whether it works a camera or a payload as it goes, so that where it goes matters.
    #[cfg(feature = "cli")]
    pub(crate) fn has_work_on_the_way(&self) -> bool {
        let is_work = |number| {
            command::is_aside(number)
                && ![command::CHANGE_SPEED, command::LAND_START].contains(&number)
        };
        self.items.iter().any(|item| {
            is_work(item.command) || item.kept.iter().any(|text| text.contains("actionGroup"))
        })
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

    /// The autopilots that may fly it.
    pub(super) fn autopilots(&self) -> Vec<Autopilot> {
        self.autopilot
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
