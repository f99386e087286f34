//! The aircraft's parameters that bear on a mission, and the firmware's defaults for them.

use std::collections::BTreeMap;

use super::airframe::Airframe;
use super::autopilot::Autopilot;

/// One parameter of ArduPilot or of PX4.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Parameter {
    pub autopilot: Autopilot,
    /// Each name that it has had in some firmware, with what a unit of its value is worth in metres and seconds.
    pub names: &'static [(&'static str, f64)],
    /// The defaults for a rotorcraft and for an aeroplane, in metres and seconds.
    usual: [f64; 2],
    /// PX4 refuses a value of the wrong type.
    pub is_whole: bool,
}

const CM: f64 = 0.01;

macro_rules! parameters {
    ($($autopilot:ident { $($(#[$doc:meta])* $id:ident: $kind:ident = $usual:expr, [$($name:literal $unit:expr),+];)* })*) => {
        $($(
            $(#[$doc])*
            pub(crate) const $id: Parameter = Parameter {
                autopilot: Autopilot::$autopilot,
                names: &[$(($name, $unit)),+],
                usual: $usual,
                is_whole: parameters!(@is_whole $kind),
            };
        )*)*
        const ALL: &[Parameter] = &[$($($id,)*)*];
    };
    (@is_whole i32) => { true };
    (@is_whole f32) => { false };
}

parameters! {
    ArduPilot {
        RTL_ALT: f32 = [15.0; 2], ["RTL_ALT" CM, "RTL_ALT_M" 1.0];
        RTL_CLIMB_MIN: f32 = [0.0; 2], ["RTL_CLIMB_MIN" CM, "RTL_CLIMB_MIN_M" 1.0];
        RTL_CONE_SLOPE: f32 = [3.0; 2], ["RTL_CONE_SLOPE" 1.0];
        RTL_ALT_TYPE: i32 = [0.0; 2], ["RTL_ALT_TYPE" 1.0];
        /// ArduPlane's. Under 0 it keeps the altitude that it has.
        RTL_ALTITUDE: f32 = [100.0; 2], ["RTL_ALTITUDE" 1.0, "ALT_HOLD_RTL" CM];
        RTL_AUTOLAND: i32 = [0.0; 2], ["RTL_AUTOLAND" 1.0];
        RALLY_LIMIT_KM: f32 = [300.0, 5000.0], ["RALLY_LIMIT_KM" 1000.0];
        RALLY_INCL_HOME: i32 = [1.0, 0.0], ["RALLY_INCL_HOME" 1.0];
        FS_OPTIONS: i32 = [16.0; 2], ["FS_OPTIONS" 1.0];
        FS_SHORT_ACTN: i32 = [0.0; 2], ["FS_SHORT_ACTN" 1.0];
        FS_LONG_ACTN: i32 = [0.0; 2], ["FS_LONG_ACTN" 1.0];
        FENCE_ENABLE: i32 = [0.0; 2], ["FENCE_ENABLE" 1.0];
        FENCE_TYPE: i32 = [7.0, 4.0], ["FENCE_TYPE" 1.0];
        FENCE_ALT_MAX: f32 = [100.0; 2], ["FENCE_ALT_MAX" 1.0];
        FENCE_RADIUS: f32 = [300.0; 2], ["FENCE_RADIUS" 1.0];
        WPNAV_SPEED: f32 = [10.0; 2], ["WPNAV_SPEED" CM, "WP_SPD" 1.0];
        WPNAV_SPEED_UP: f32 = [2.5; 2], ["WPNAV_SPEED_UP" CM, "WP_SPD_UP" 1.0];
        WPNAV_SPEED_DN: f32 = [1.5; 2], ["WPNAV_SPEED_DN" CM, "WP_SPD_DN" 1.0];
        WPNAV_ACCEL: f32 = [2.5; 2], ["WPNAV_ACCEL" CM];
        WPNAV_ACCEL_Z: f32 = [1.0; 2], ["WPNAV_ACCEL_Z" CM];
        LAND_SPEED: f32 = [0.5; 2], ["LAND_SPEED" CM];
        AIRSPEED_MIN: f32 = [9.0; 2], ["AIRSPEED_MIN" 1.0, "ARSPD_FBW_MIN" 1.0];
        AIRSPEED_MAX: f32 = [22.0; 2], ["AIRSPEED_MAX" 1.0, "ARSPD_FBW_MAX" 1.0];
        TERRAIN_SPACING: f32 = [100.0; 2], ["TERRAIN_SPACING" 1.0];
        TERRAIN_OFS_MAX: f32 = [30.0; 2], ["TERRAIN_OFS_MAX" 1.0];
        TERRAIN_FOLLOW: i32 = [0.0; 2], ["TERRAIN_FOLLOW" 1.0];
        MIS_OPTIONS: i32 = [0.0; 2], ["MIS_OPTIONS" 1.0];
        EK3_SRC1_POSZ: i32 = [1.0; 2], ["EK3_SRC1_POSZ" 1.0];
    }
    Px4 {
        /// Its own default is 60 m, and an airframe's file may set another. This is the low side.
        RTL_RETURN_ALT: f32 = [30.0, 60.0], ["RTL_RETURN_ALT" 1.0];
        RTL_MIN_DIST: f32 = [10.0; 2], ["RTL_MIN_DIST" 1.0];
        RTL_DESCEND_ALT: f32 = [10.0, 100.0], ["RTL_DESCEND_ALT" 1.0];
        RTL_TYPE: i32 = [0.0, 1.0], ["RTL_TYPE" 1.0];
        COM_RCL_EXCEPT: i32 = [0.0; 2], ["COM_RCL_EXCEPT" 1.0];
        MPC_XY_CRUISE: f32 = [5.0; 2], ["MPC_XY_CRUISE" 1.0];
        MPC_XY_VEL_MAX: f32 = [12.0; 2], ["MPC_XY_VEL_MAX" 1.0];
        MPC_Z_V_AUTO_UP: f32 = [3.0; 2], ["MPC_Z_V_AUTO_UP" 1.0];
        MPC_Z_V_AUTO_DN: f32 = [1.5; 2], ["MPC_Z_V_AUTO_DN" 1.0];
        NAV_ACC_RAD: f32 = [10.0; 2], ["NAV_ACC_RAD" 1.0];
        FW_LND_USETER: i32 = [1.0; 2], ["FW_LND_USETER" 1.0];
        FW_AIRSPD_MIN: f32 = [10.0; 2], ["FW_AIRSPD_MIN" 1.0];
        FW_AIRSPD_MAX: f32 = [20.0; 2], ["FW_AIRSPD_MAX" 1.0];
        /// Newer firmware has 1, for GPS. The barometer is assumed unless the aircraft's file says so.
        EKF2_HGT_REF: i32 = [0.0; 2], ["EKF2_HGT_REF" 1.0];
    }
}

impl Parameter {
    pub fn named(name: &str) -> Option<Self> {
        let has_name = |parameter: &Self| parameter.names.iter().any(|it| it.0 == name);
        ALL.iter().copied().find(has_name)
    }
}

/// What an aircraft is set to do. Read it with [`Parameters::open`]. What it does not give has the firmware's default.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Parameters {
    /// By name, in the unit of that name. Only those that bear on a mission are kept.
    pub(crate) values: BTreeMap<String, f64>,
    /// The autopilots that it speaks for.
    pub(crate) autopilots: Vec<Autopilot>,
    /// In place of whichever parameter holds it. It is all that DJI and Litchi have.
    pub(crate) return_altitude_m: Option<f64>,
    /// Whether the aircraft may not have them yet, so that they are written beside the mission.
    pub(crate) go_with_mission: bool,
}

impl Parameters {
    /// The firmware's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same, for an aircraft that is set to return at this height above home.
    #[must_use]
    pub fn with_return_altitude_m(self, altitude_m: f64) -> Self {
        Self {
            return_altitude_m: Some(altitude_m),
            ..self
        }
    }

    /// These and some more, which take the place of any of the same name.
    #[must_use]
    pub fn and(mut self, more: Self) -> Self {
        self.values.extend(more.values);
        more.autopilots
            .into_iter()
            .for_each(|it| self.speak_for(it));
        self.return_altitude_m = more.return_altitude_m.or(self.return_altitude_m);
        self.go_with_mission |= more.go_with_mission;
        self
    }

    /// A value by its name and in its own unit, if it was given or changed and bears on a mission.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.values.get(name).copied()
    }

    pub(crate) fn speak_for(&mut self, autopilot: Autopilot) {
        if !self.autopilots.contains(&autopilot) {
            self.autopilots.push(autopilot);
        }
    }

    /// The autopilot that they are for, if they are for just one.
    pub(crate) fn autopilot(&self) -> Option<Autopilot> {
        self.autopilots
            .first()
            .copied()
            .filter(|_| self.autopilots.len() == 1)
    }

    pub(super) fn are_given_for(&self, autopilot: Autopilot) -> bool {
        self.autopilots.contains(&autopilot) || self.return_altitude_m.is_some()
    }

    /// In metres and seconds.
    pub(super) fn given(&self, parameter: Parameter) -> Option<f64> {
        let mut names = parameter.names.iter();
        names.find_map(|&(name, unit)| Some(self.value(name)? * unit))
    }

    /// In metres and seconds.
    pub(super) fn get(&self, parameter: Parameter, airframe: Airframe) -> f64 {
        let usual = parameter.usual[usize::from(airframe == Airframe::Aeroplane)];
        self.given(parameter).unwrap_or(usual)
    }

    /// Sets it under the name that the aircraft has for it, or under every name if that is unknown.
    pub(super) fn set(
        &mut self,
        parameter: Parameter,
        value: f64,
        reason: &str,
    ) -> Vec<ParameterChange> {
        let is_known = self.given(parameter).is_some();
        let names = parameter.names.iter();
        let names = names.filter(|(name, _)| !is_known || self.values.contains_key(*name));
        let changes = Vec::from_iter(names.map(|&(name, unit)| ParameterChange {
            autopilot: parameter.autopilot,
            name,
            value: (value / unit * 100.0).round() / 100.0,
            reason: reason.to_owned(),
        }));
        self.values
            .extend(changes.iter().map(|it| (it.name.to_owned(), it.value)));
        self.go_with_mission = true;
        changes
    }
}

/// A parameter that the aircraft must be given before it flies a mission.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ParameterChange {
    /// Whose it is.
    pub autopilot: Autopilot,
    /// Its name. One that firmware has renamed is listed under each name, and the aircraft takes the one that it knows.
    pub name: &'static str,
    /// Its value, in its own unit.
    pub value: f64,
    /// What it does for the mission.
    pub reason: String,
}
