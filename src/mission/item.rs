//! One item of a mission, and MAVLink's numbers for commands and frames.

use super::altitude::Altitude;
use crate::terrain::LatLon;

/// What a [`MissionItem`](crate::MissionItem) tells the vehicle to do. It converts from its number in MAVLink.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// `NAV_WAYPOINT`: go to the place. The first parameter is a wait in seconds.
    Waypoint,
    /// `NAV_LOITER_UNLIM`: wait at the place without end.
    Loiter,
    /// `NAV_LOITER_TURNS`: circle. The first parameter is the laps, and the third the radius in metres.
    LoiterTurns,
    /// `NAV_LOITER_TIME`: wait at the place for the first parameter, in seconds.
    LoiterTime,
    /// `NAV_RETURN_TO_LAUNCH`: go home.
    ReturnToLaunch,
    /// `NAV_LAND`: land at the place.
    Land,
    /// `NAV_TAKEOFF`: climb from the ground to the altitude.
    TakeOff,
    /// `NAV_LOITER_TO_ALT`: circle until the altitude is reached.
    LoiterToAltitude,
    /// `NAV_SPLINE_WAYPOINT`: go to the place along a curve.
    Spline,
    /// `DO_JUMP`: go on at another item. The second parameter is the number of repeats.
    Jump,
    /// `DO_CHANGE_SPEED`: the first parameter is 0 for airspeed or 1 for ground speed, and the second is in m/s.
    ChangeSpeed,
    /// Any other, by its number in `MAV_CMD`.
    Other(u16),
}

impl Command {
    const NAMED: [Self; 11] = [
        Self::Waypoint,
        Self::Loiter,
        Self::LoiterTurns,
        Self::LoiterTime,
        Self::ReturnToLaunch,
        Self::Land,
        Self::TakeOff,
        Self::LoiterToAltitude,
        Self::Spline,
        Self::Jump,
        Self::ChangeSpeed,
    ];

    /// Its number in `MAV_CMD`.
    pub fn number(self) -> u16 {
        match self {
            Self::Waypoint => command::WAYPOINT,
            Self::Loiter => command::LOITER,
            Self::LoiterTurns => command::LOITER_TURNS,
            Self::LoiterTime => command::LOITER_TIME,
            Self::ReturnToLaunch => command::RETURN_TO_LAUNCH,
            Self::Land => command::LAND,
            Self::TakeOff => command::TAKE_OFF,
            Self::LoiterToAltitude => command::LOITER_TO_ALTITUDE,
            Self::Spline => command::SPLINE,
            Self::Jump => command::JUMP,
            Self::ChangeSpeed => command::CHANGE_SPEED,
            Self::Other(number) => number,
        }
    }
}

impl From<u16> for Command {
    fn from(number: u16) -> Self {
        let named = Self::NAMED.into_iter().find(|it| it.number() == number);
        named.unwrap_or(Self::Other(number))
    }
}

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
    pub const RETURN_PATH_START: u16 = 188;
    pub const LAND_START: u16 = 189;
    pub const SHOOT: u16 = 203;
    pub const AIM_MOUNT: u16 = 205;
    pub const CAMERA_BY_DISTANCE: u16 = 206;
    pub const CAMERA_MODE: u16 = 530;
    pub const TAG: u16 = 600;
    pub const JUMP_TO_TAG: u16 = 601;
    pub const AIM_GIMBAL: u16 = 1000;
    pub const TAKE_PHOTOS: u16 = 2000;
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

    /// Whether a command is known to leave the path as it is. Any other may end the flight or change it, as one for a
    /// parachute, a switch or a transition does.
    pub fn is_harmless(command: u16) -> bool {
        matches!(
            command,
            // Conditions and yaw; relays, servos and marks; points of interest, cameras and mounts.
            112 | 114 | 115 | 181..=184 | 187..=189 | 195..=198 | 200..=206
            // A gripper, a sprayer and a winch, and more of cameras and gimbals.
            | 211 | 214..=216 | 220 | 260 | 530..=534 | TAG | 1000 | 1001 | 2000..=2005 | 2500..=2503 | 4501 | 42600
        )
    }

    /// Whether a command moves the vehicle to no place of its own: a camera's, a servo's, a change of speed.
    pub fn is_aside(command: u16) -> bool {
        command != PATTERN
            && name(command).is_none()
            && (command == DELAY || command > LAST_NAVIGATION)
    }
}

/// The numbers of MAVLink's frames (`MAV_FRAME`), which say what an altitude is measured from.
pub(crate) mod frame {
    use super::Altitude;

    pub const SEA: u16 = 0;
    /// For a command that has no place.
    pub const NONE: u16 = 2;
    pub const HOME: u16 = 3;
    pub const TERRAIN: u16 = 10;

    pub fn of(altitude: Altitude) -> u16 {
        match altitude {
            Altitude::Sea => SEA,
            Altitude::Home => HOME,
            Altitude::Terrain => TERRAIN,
        }
    }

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

/// One item of a [`Mission`](crate::Mission): a MAVLink command, with its place, its altitude and its parameters.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub(crate) command: u16,
    pub(crate) frame: u16,
    /// NaN leaves a choice to the autopilot. A jump's target is a place in the list, counted from 1.
    pub(crate) params: [f64; 4],
    /// Zeros or NaN mean where the vehicle already is.
    pub(crate) at: LatLon,
    pub(crate) altitude_m: f64,
    pub(crate) continues: bool,
    /// DJI and Litchi: how far before and after the waypoint its corner is cut.
    pub(crate) curve_m: f64,
    /// DJI and Litchi: the speed from here on.
    pub(crate) speed_m_s: Option<f64>,
    /// DJI and Litchi: what its camera does.
    pub(crate) camera: CameraWork,
    /// What else its file said of it, to be written back: actions, a heading, a pattern's name.
    pub(crate) kept: Vec<String>,
}

/// What is done at a waypoint of DJI's or Litchi's. MAVLink has items of their own for this.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct CameraWork {
    /// The gimbal is turned to this pitch first. Straight down is -90.
    pub pitch_deg: Option<f64>,
    pub takes_photo: bool,
    /// From here to the next waypoint.
    pub photo_every_m: Option<f64>,
    /// The name of any further action, which only its own file can hold.
    pub other: Option<String>,
}

impl Item {
    /// An item that has a place and an altitude, such as a waypoint, a take-off or a landing.
    pub fn navigation(command: Command, place: LatLon, altitude_m: f64, frame: Altitude) -> Self {
        Self::new(command.number(), frame::of(frame), place, altitude_m)
    }

    /// An item that has only parameters, such as a change of speed, a jump or a return to launch.
    pub fn action(command: Command, params: [f64; 4]) -> Self {
        Self::aside(command.number(), params)
    }

    /// The same item with other parameters. See [`params`](Self::params).
    #[must_use]
    pub fn with_params(self, params: [f64; 4]) -> Self {
        Self { params, ..self }
    }

    /// The same item at another altitude.
    #[must_use]
    pub fn with_altitude_m(self, altitude_m: f64, frame: Altitude) -> Self {
        Self {
            altitude_m,
            frame: frame::of(frame),
            ..self
        }
    }

    /// What it tells the vehicle to do.
    pub fn command(&self) -> Command {
        self.command.into()
    }

    /// What its altitude is measured from, unless its frame is none of those, as for an item with no place.
    pub fn frame(&self) -> Option<Altitude> {
        let frames = [Altitude::Sea, Altitude::Home, Altitude::Terrain];
        frames
            .into_iter()
            .find(|&it| frame::of(it) == frame::plain(self.frame))
    }

    /// Its altitude, in its [`frame`](Self::frame).
    pub fn altitude_m(&self) -> f64 {
        self.altitude_m
    }

    /// MAVLink's parameters 1 to 4, whose meaning depends on the command. NaN leaves a choice to the autopilot.
    /// A jump's first is the position of its target among the items, counted from 1.
    pub fn params(&self) -> [f64; 4] {
        self.params
    }

    pub(crate) fn new(command: u16, frame: u16, at: LatLon, altitude_m: f64) -> Self {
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
            camera: CameraWork::default(),
            kept: Vec::new(),
        }
    }

    /// A command that has no place.
    pub(crate) fn aside(command: u16, params: [f64; 4]) -> Self {
        Self {
            params,
            ..Self::new(command, frame::NONE, LatLon::new(0.0, 0.0), 0.0)
        }
    }

    pub(crate) fn is_take_off(&self) -> bool {
        matches!(self.command, command::TAKE_OFF | command::VTOL_TAKE_OFF)
    }

    /// Whether its altitude is one that the vehicle goes to.
    pub(crate) fn has_altitude(&self) -> bool {
        let has_none = [
            command::RETURN_TO_LAUNCH,
            command::JUMP,
            command::JUMP_TO_TAG,
            command::SET_HOME,
        ];
        !command::is_aside(self.command) && !has_none.contains(&self.command)
    }

    /// Its place. An item with none is carried out wherever the vehicle is.
    pub fn place(&self) -> Option<LatLon> {
        given(self.at)
    }

    /// Why its path is unknown, for an item that is not followed.
    pub(crate) fn describe(&self) -> String {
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
