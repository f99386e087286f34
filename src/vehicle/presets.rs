//! Ready-made vehicles. They are starting values, not makers' ratings.

use super::Limit::{
    self, Clearance, MaxAgl, MaxClimb, MaxCutFill, MaxDescent, MaxSideSlope, MaxSlope, MinLeg,
    TurnRadius,
};
use super::{Kind, Objective, Vehicle, suggest};
use crate::{Error, Result};

const ALL: [fn() -> Vehicle; 11] = [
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
];

impl Vehicle {
    /// Every preset.
    pub fn presets() -> Vec<Self> {
        ALL.map(|preset| preset()).into()
    }

    /// The preset of this name.
    pub fn preset(name: &str) -> Result<Self> {
        let (wanted, presets) = (
            name.trim().to_lowercase().replace(['_', ' '], "-"),
            Self::presets(),
        );
        presets
            .iter()
            .find(|preset| preset.name == wanted)
            .cloned()
            .ok_or_else(|| {
                let names: Vec<&str> = presets.iter().map(Self::name).collect();
                Error::setting(
                    "--vehicle",
                    format!(
                        "'{name}' is not a preset. {}, or a .toml file",
                        suggest(&wanted, &names)
                    ),
                )
            })
    }

    /// A land vehicle with no limits.
    pub fn land() -> Self {
        Self::driven("land", 10.0, 2_000.0, 80_000.0, 0.05)
    }

    /// A tracked vehicle: climb and descent 31°, side slope 17°.
    pub fn tank() -> Self {
        Self::driven("tank", 11.0, 60_000.0, 800_000.0, 0.08)
            .pitched(31.0)
            .with(MaxSideSlope, 17.0)
    }

    /// A four-wheel drive: climb and descent 25°, side slope 20°, any slope 25°.
    pub fn offroad() -> Self {
        Self::driven("offroad", 8.0, 2_500.0, 90_000.0, 0.06)
            .pitched(25.0)
            .with(MaxSideSlope, 20.0)
            .with(MaxSlope, 25.0)
    }

    /// A slow robot: any slope 20°.
    pub fn rover() -> Self {
        Self::driven("rover", 1.0, 200.0, 500.0, 0.12).with(MaxSlope, 20.0)
    }

    /// A walker: climb and descent 30°, side slope 35°. Minimises time, by Tobler's function.
    pub fn hiker() -> Self {
        let walker = Self {
            kind: Kind::Foot,
            ..Self::driven("hiker", 6.0 / 3.6, 80.0, 330.0, 0.05)
        };
        walker
            .pitched(30.0)
            .with(MaxSideSlope, 35.0)
            .minimizing(Objective::Time)
    }

    /// A lorry: climb and descent 12°, side slope 10°, turn radius 15 m.
    pub fn truck() -> Self {
        Self::driven("truck", 8.0, 20_000.0, 250_000.0, 0.03)
            .pitched(12.0)
            .with(MaxSideSlope, 10.0)
            .with(TurnRadius, 15.0)
    }

    /// A road to be built: grade 10%, side slope 35°, legs of 60 m or more, cut and fill 4 m.
    pub fn road() -> Self {
        let traffic = Self::driven("road", 11.0, 20_000.0, 250_000.0, 0.015);
        traffic
            .pitched(0.1_f64.atan().to_degrees())
            .with(MaxSideSlope, 35.0)
            .with(MinLeg, 60.0)
            .with(MaxCutFill, 4.0)
    }

    /// An aircraft with no limits.
    pub fn air() -> Self {
        Self::flown("air", 20.0, 10.0, 800.0, [5.0, 5.0])
    }

    /// Climb and descent 25°, clearance 50 m.
    pub fn helicopter() -> Self {
        Self::flown("helicopter", 50.0, 2_200.0, 350_000.0, [8.0, 8.0])
            .pitched(25.0)
            .with(Clearance, 50.0)
    }

    /// A drone that stays 30 to 120 m above the ground. Minimises time, climbing at 3 m/s and descending at 1.5.
    pub fn multirotor() -> Self {
        let drone = Self::flown("multirotor", 12.0, 4.0, 450.0, [3.0, 1.5]).pitched(90.0);
        drone
            .with(Clearance, 30.0)
            .with(MaxAgl, 120.0)
            .minimizing(Objective::Time)
    }

    /// A small aeroplane: climb and descent 8.5°, clearance 50 m, turn radius 80 m.
    pub fn fixed_wing() -> Self {
        Self::flown("fixed-wing", 20.0, 5.0, 150.0, [3.0, 3.0])
            .pitched(8.5)
            .with(Clearance, 50.0)
            .with(TurnRadius, 80.0)
    }

    fn driven(
        name: &str,
        speed_m_s: f64,
        mass_kg: f64,
        power_w: f64,
        rolling_resistance: f64,
    ) -> Self {
        let specs = [
            speed_m_s,
            mass_kg,
            power_w,
            rolling_resistance,
            speed_m_s,
            speed_m_s,
        ];
        Self {
            name: name.into(),
            kind: Kind::Land,
            limits: [None; Limit::COUNT],
            specs,
            objective: Objective::Distance,
        }
    }

    fn flown(
        name: &str,
        speed_m_s: f64,
        mass_kg: f64,
        power_w: f64,
        [climb_m_s, descent_m_s]: [f64; 2],
    ) -> Self {
        let specs = [speed_m_s, mass_kg, power_w, 0.05, climb_m_s, descent_m_s];
        Self {
            name: name.into(),
            kind: Kind::Air,
            specs,
            ..Self::land()
        }
    }

    fn pitched(self, degrees: f64) -> Self {
        self.with(MaxClimb, degrees).with(MaxDescent, degrees)
    }
}
