//! Ready-made vehicles. They are starting values, not makers' ratings.

use super::description::{Kind, Vehicle};
use super::limit::Limit::{
    Clearance, MaxAgl, MaxClimb, MaxCutFill, MaxDescent, MaxEndGrade, MaxSideSlope, MaxSlope,
    MinLeg, Tolerance, TurnRadius, VerticalRadius,
};
use super::objective::Objective;
use super::spec::Spec;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::names::{normal_name, suggest};

const ALL: [fn() -> Vehicle; 12] = [
    Vehicle::land,
    Vehicle::tank,
    Vehicle::offroad,
    Vehicle::rover,
    Vehicle::hiker,
    Vehicle::truck,
    Vehicle::road,
    Vehicle::air,
    Vehicle::helicopter,
    Vehicle::multirotor,
    Vehicle::fixed_wing,
    Vehicle::vtol,
];

/// Every vehicle has every figure. This one is for those whose models do not use it.
const UNUSED_ROLLING_RESISTANCE: f64 = 0.05;
/// A land vehicle slows on a descent that is steeper than about this, as a driver would in a low gear.
const BRAKING_GRADE: f64 = 0.15;
/// The top speed in Tobler's function, 6 km/h.
const WALKING_M_S: f64 = 6.0 / 3.6;
/// How far a driver or a walker strays from a line that a GPS shows...
const STEERED_M: f64 = 2.0;
/// ...and how far a robot does.
const GUIDED_M: f64 = 0.5;
const MULTIROTOR_M_S: f64 = 12.0;
const HELICOPTER_M_S: f64 = 50.0;

/// The figures of a land vehicle or a walker. See [`Spec`].
struct Driven {
    speed_m_s: f64,
    mass_kg: f64,
    power_w: f64,
    rolling_resistance: f64,
}

impl Driven {
    fn named(self, name: &str) -> Vehicle {
        Vehicle::blank(name, Kind::Land)
            .with_spec(Spec::Speed, self.speed_m_s)
            .with_spec(Spec::Mass, self.mass_kg)
            .with_spec(Spec::Power, self.power_w)
            .with_spec(Spec::RollingResistance, self.rolling_resistance)
            .with_spec(Spec::ClimbRate, self.speed_m_s)
            .with_spec(Spec::DescentRate, BRAKING_GRADE * self.speed_m_s)
    }
}

/// The figures of an aircraft.
struct Flown {
    speed_m_s: f64,
    mass_kg: f64,
    power_w: f64,
    climb_m_s: f64,
    descent_m_s: f64,
}

impl Flown {
    fn named(self, name: &str) -> Vehicle {
        Vehicle::blank(name, Kind::Air)
            .with_spec(Spec::Speed, self.speed_m_s)
            .with_spec(Spec::Mass, self.mass_kg)
            .with_spec(Spec::Power, self.power_w)
            .with_spec(Spec::RollingResistance, UNUSED_ROLLING_RESISTANCE)
            .with_spec(Spec::ClimbRate, self.climb_m_s)
            .with_spec(Spec::DescentRate, self.descent_m_s)
    }
}

impl Vehicle {
    /// Every preset.
    pub fn presets() -> Vec<Self> {
        ALL.map(|preset| preset()).into()
    }

    /// The preset of this name.
    pub fn preset(name: &str) -> Result<Self> {
        let wanted = normal_name(name);
        let presets = Self::presets();
        if let Some(preset) = presets.iter().find(|preset| preset.name() == wanted) {
            return Ok(preset.clone());
        }
        let names: Vec<&str> = presets.iter().map(Self::name).collect();
        let help = suggest(&wanted, &names);
        let problem = format!("'{name}' is not a preset. {help}, or a .toml file");
        Err(Error::setting(Setting::Vehicle, problem))
    }

    /// A land vehicle with no limits.
    pub fn land() -> Self {
        let figures = Driven {
            speed_m_s: 10.0,
            mass_kg: 2_000.0,
            power_w: 80_000.0,
            rolling_resistance: 0.05,
        };
        figures.named("land")
    }

    /// A tracked vehicle: climb and descent 31°, side slope 17°, tolerance 2 m, and safe pivots.
    pub fn tank() -> Self {
        let figures = Driven {
            speed_m_s: 11.0,
            mass_kg: 60_000.0,
            power_w: 800_000.0,
            rolling_resistance: 0.08,
        };
        figures
            .named("tank")
            .pitched(31.0)
            .with(MaxSideSlope, 17.0)
            .with(Tolerance, STEERED_M)
            .with_safe_pivots(true)
    }

    /// A four-wheel drive: climb and descent 25°, side slope 20°, any slope 25°, tolerance 2 m, and safe pivots.
    pub fn offroad() -> Self {
        let figures = Driven {
            speed_m_s: 8.0,
            mass_kg: 2_500.0,
            power_w: 90_000.0,
            rolling_resistance: 0.06,
        };
        figures
            .named("offroad")
            .pitched(25.0)
            .with(MaxSideSlope, 20.0)
            .with(MaxSlope, 25.0)
            .with(Tolerance, STEERED_M)
            .with_safe_pivots(true)
    }

    /// A slow robot: any slope 20°, tolerance 0.5 m.
    pub fn rover() -> Self {
        let figures = Driven {
            speed_m_s: 1.0,
            mass_kg: 200.0,
            power_w: 500.0,
            rolling_resistance: 0.12,
        };
        figures
            .named("rover")
            .with(MaxSlope, 20.0)
            .with(Tolerance, GUIDED_M)
    }

    /// A walker: climb and descent 30°, side slope 35°, tolerance 2 m. Minimises time, by Tobler's function.
    pub fn hiker() -> Self {
        let figures = Driven {
            speed_m_s: WALKING_M_S,
            mass_kg: 80.0,
            power_w: 330.0,
            rolling_resistance: UNUSED_ROLLING_RESISTANCE,
        };
        let mut walker = figures.named("hiker");
        walker.kind = Kind::Foot;
        walker
            .pitched(30.0)
            .with(MaxSideSlope, 35.0)
            .with(Tolerance, STEERED_M)
            .minimizing(Objective::Time)
    }

    /// A lorry: climb and descent 12°, side slope 10°, turn radius 15 m, tolerance 2 m.
    pub fn truck() -> Self {
        let figures = Driven {
            speed_m_s: 8.0,
            mass_kg: 20_000.0,
            power_w: 250_000.0,
            rolling_resistance: 0.03,
        };
        figures
            .named("truck")
            .pitched(12.0)
            .with(MaxSideSlope, 10.0)
            .with(TurnRadius, 15.0)
            .with(Tolerance, STEERED_M)
    }

    /// A road to be built: grade 10%, side slope 35°, legs of 60 m or more, cut and fill 4 m.
    pub fn road() -> Self {
        let traffic = Driven {
            speed_m_s: 11.0,
            mass_kg: 20_000.0,
            power_w: 250_000.0,
            rolling_resistance: 0.015,
        };
        let grade: f64 = 0.1;
        traffic
            .named("road")
            .pitched(grade.atan().to_degrees())
            .with(MaxSideSlope, 35.0)
            .with(MinLeg, 60.0)
            .with(MaxCutFill, 4.0)
            .with(VerticalRadius, 200.0)
            .with(MaxEndGrade, 0.06_f64.atan().to_degrees())
    }

    /// An aircraft with no limits.
    pub fn air() -> Self {
        let figures = Flown {
            speed_m_s: 20.0,
            mass_kg: 10.0,
            power_w: 800.0,
            climb_m_s: 5.0,
            descent_m_s: 5.0,
        };
        figures.named("air")
    }

    /// Climb and descent 25°, clearance 50 m.
    pub fn helicopter() -> Self {
        let figures = Flown {
            speed_m_s: HELICOPTER_M_S,
            mass_kg: 2_200.0,
            power_w: 350_000.0,
            climb_m_s: 8.0,
            descent_m_s: 8.0,
        };
        figures
            .named("helicopter")
            .with_spec(Spec::MaxAirspeed, HELICOPTER_M_S)
            .pitched(25.0)
            .with(Clearance, 50.0)
    }

    /// A drone that stays 30 to 120 m above the ground. Minimises time, climbing at 3 m/s and descending at 1.5.
    pub fn multirotor() -> Self {
        let figures = Flown {
            speed_m_s: MULTIROTOR_M_S,
            mass_kg: 4.0,
            power_w: 450.0,
            climb_m_s: 3.0,
            descent_m_s: 1.5,
        };
        figures
            .named("multirotor")
            .with_spec(Spec::MaxAirspeed, MULTIROTOR_M_S)
            .pitched(90.0)
            .with(Clearance, 30.0)
            .with(MaxAgl, 120.0)
            .minimizing(Objective::Time)
    }

    /// A small aeroplane: climb and descent 8.5°, clearance 50 m, turn radius 80 m.
    pub fn fixed_wing() -> Self {
        let figures = Flown {
            speed_m_s: 20.0,
            mass_kg: 5.0,
            power_w: 150.0,
            climb_m_s: 3.0,
            descent_m_s: 3.0,
        };
        figures
            .named("fixed-wing")
            .pitched(8.5)
            .with(Clearance, 50.0)
            .with(TurnRadius, 80.0)
    }

    /// An aeroplane with the limits of [`Vehicle::fixed_wing`], which takes off and lands on rotors that use 1,200 W.
    pub fn vtol() -> Self {
        let mut vtol = Self::fixed_wing()
            .with_spec(Spec::Mass, 8.0)
            .with_spec(Spec::Power, 250.0);
        "vtol".clone_into(&mut vtol.name);
        vtol.with_spec(Spec::HoverPower, 1200.0)
    }

    /// With the same limit on climb and on descent.
    fn pitched(self, degrees: f64) -> Self {
        self.with(MaxClimb, degrees).with(MaxDescent, degrees)
    }
}
