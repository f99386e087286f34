//! A vehicle as users describe it: data only, with no terrain in it.

use super::limit::Limit;
use super::objective::Objective;
use super::spec::Spec;
use super::temperature::Temperature;
use super::wind::Wind;
use crate::error::{Error, Result};
use crate::message::{Setting, message};

/// How a vehicle moves, which decides the limits that it can have and its model of time and energy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// On wheels or tracks.
    Land,
    Foot,
    Air,
}

/// A land vehicle, a walker or an aircraft: its limits, and the figures that give its time and energy.
///
/// ```
/// use switchback::{Limit, Vehicle};
///
/// let low_flyer = Vehicle::helicopter().with(Limit::Ceiling, 1900.0);
/// assert_eq!(low_flyer.limit(Limit::Clearance), Some(50.0));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Vehicle {
    pub(crate) name: String,
    pub(super) kind: Kind,
    /// Indexed by [`Limit`].
    limits: [Option<f64>; Limit::COUNT],
    /// Indexed by [`Spec`].
    specs: [f64; Spec::COUNT],
    objective: Objective,
    has_safe_pivots: bool,
    pub(super) conditions: Conditions,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Conditions {
    pub(super) wind: Wind,
    pub(super) temperature: Option<Temperature>,
    pub(super) battery_j: Option<f64>,
    pub(super) reserve_fraction: Option<f64>,
}

impl Vehicle {
    /// With no limits, and with the figures of its time and energy yet to be set.
    pub(super) fn blank(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            limits: [None; Limit::COUNT],
            specs: std::array::from_fn(|index| Spec::ALL[index].usual()),
            objective: Objective::Distance,
            has_safe_pivots: false,
            conditions: Conditions::default(),
        }
    }

    /// The preset's name, or the one given in its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is an aircraft.
    pub fn flies(&self) -> bool {
        self.kind == Kind::Air
    }

    /// Whether it goes on foot.
    pub fn walks(&self) -> bool {
        self.kind == Kind::Foot
    }

    /// Whether it turns in arcs, and not on the spot.
    pub(crate) fn has_turn_radius(&self) -> bool {
        self.limit(Limit::TurnRadius)
            .is_some_and(|radius_m| radius_m > 0.0)
    }

    /// Whether its route has heights of its own, as a flight or a built road has, or else lies on the ground.
    pub fn has_own_heights(&self) -> bool {
        let cut_and_fill_m = self.limit(Limit::MaxCutFill).unwrap_or(0.0);
        self.flies() || cut_and_fill_m > 0.0
    }

    /// Whether it stands for a road to be built.
    pub fn is_road(&self) -> bool {
        self.has_own_heights() && !self.flies()
    }

    /// The value of a limit in degrees or metres, if the vehicle has it.
    pub fn limit(&self, limit: Limit) -> Option<f64> {
        self.limits[limit as usize]
    }

    /// The same, unless the limit is one of an alignment and the vehicle is not a road with a turn radius.
    pub(crate) fn limit_in_force(&self, limit: Limit) -> Option<f64> {
        let is_of_an_alignment = matches!(limit, Limit::VerticalRadius | Limit::MaxEndGrade);
        let has_alignment = self.is_road() && self.limit(Limit::TurnRadius) > Some(0.0);
        self.limit(limit)
            .filter(|_| has_alignment || !is_of_an_alignment)
    }

    /// Sets a limit, in degrees or metres. A bad value is reported when the vehicle is used.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: f64) -> Self {
        self.limits[limit as usize] = Some(value);
        self
    }

    /// Lifts a limit.
    #[must_use]
    pub fn without(mut self, limit: Limit) -> Self {
        self.limits[limit as usize] = None;
        self
    }

    /// Whether its limits of slope hold on every heading that it swings through as it turns on the spot.
    pub fn has_safe_pivots(&self) -> bool {
        self.has_safe_pivots
    }

    /// Sets [`Vehicle::has_safe_pivots`]. It means nothing for a vehicle with a turn radius or with heights of its own.
    #[must_use]
    pub fn with_safe_pivots(self, has_safe_pivots: bool) -> Self {
        Self {
            has_safe_pivots,
            ..self
        }
    }

    /// The same vehicle held to its limits only on the exact line of each leg: with no tolerance, and free to pivot.
    #[must_use]
    pub fn on_its_line(self) -> Self {
        self.without(Limit::Tolerance).with_safe_pivots(false)
    }

    /// A figure of its time and energy model.
    pub fn spec(&self, spec: Spec) -> f64 {
        self.specs[spec as usize]
    }

    /// Sets a figure of its time and energy model.
    #[must_use]
    pub fn with_spec(mut self, spec: Spec, value: f64) -> Self {
        self.specs[spec as usize] = value;
        self
    }

    /// What its routes minimise.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// Sets what its routes minimise.
    #[must_use]
    pub fn minimizing(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// Whether it is an aeroplane that takes off and lands on rotors.
    pub fn is_vtol(&self) -> bool {
        self.flies()
            && self.limit(Limit::TurnRadius) > Some(0.0)
            && self.spec(Spec::HoverPower) > 0.0
    }

    /// Checks that each value is in range, fits this kind of vehicle, and contradicts no other.
    pub fn validate(&self) -> Result<()> {
        for &limit in Limit::ALL {
            if let Some(value) = self.limit(limit) {
                limit.validate(value)?;
                self.validate_kind(limit)?;
            }
        }
        for &spec in Spec::ALL {
            spec.validate(self.spec(spec))?;
        }
        self.validate_conditions()?;
        self.validate_needs()?;
        self.validate_band()
    }

    /// Refuses a setting that means nothing without another.
    fn validate_needs(&self) -> Result<()> {
        let for_roads = message!(
            "is for a road to be built. Give {}, or {}",
            Setting::Vehicle.at("road"),
            Setting::MaxCutFill
        );
        let has = |limit: Limit| self.limit(limit).is_some();
        // The preset's own wait for a turn radius.
        let is_idle = |&&limit: &&Limit| {
            let is_the_presets = |value: f64| {
                Self::road()
                    .limit(limit)
                    .is_some_and(|it| (it - value).abs() < 0.01)
            };
            self.limit_in_force(limit).is_none()
                && self
                    .limit(Limit::TurnRadius)
                    .is_none_or(|_| !self.is_road())
                && self.limit(limit).is_some_and(|it| !is_the_presets(it))
        };
        let (setting, problem) = if self.objective == Objective::Earthwork && !self.is_road() {
            (Setting::Minimize, message!("earthwork {}", for_roads))
        } else if has(Limit::MaxCurveGrade) && !self.is_road() {
            (Limit::MaxCurveGrade.setting(), for_roads)
        } else if let Some(limit) = Limit::ALL.iter().find(is_idle) {
            let problem = message!(
                "is for a road to be built that has arcs. Give {} and {}",
                Setting::Vehicle.at("road"),
                Setting::TurnRadius
            );
            (limit.setting(), problem)
        } else if has(Limit::Footprint) && self.is_road() {
            let problem = message!(
                "is for a vehicle on the ground as it is. A road to be built has {}",
                Setting::RoadWidth
            );
            (Limit::Footprint.setting(), problem)
        } else if self.has_safe_pivots && self.flies() {
            (
                Setting::SafePivots,
                message!(
                    "is for a land vehicle, and {} flies. Drop one of the two",
                    Setting::Vehicle.at(&self.name)
                ),
            )
        } else if has(Limit::MaxStep) && self.limit(Limit::Footprint).unwrap_or(0.0) == 0.0 {
            let problem = message!(
                "is measured within the vehicle's footprint. Give {} too",
                Setting::Footprint
            );
            (Limit::MaxStep.setting(), problem)
        } else {
            return Ok(());
        };
        Err(Error::setting(setting, problem))
    }

    /// Refuses a limit that means nothing for this kind of vehicle.
    fn validate_kind(&self, limit: Limit) -> Result<()> {
        if limit.applies(self.flies()) {
            return Ok(());
        }
        let name = &self.name;
        let clash = if self.flies() {
            message!("a land vehicle, and {} flies", Setting::Vehicle.at(name))
        } else {
            message!(
                "an aircraft, and {} does not fly",
                Setting::Vehicle.at(name)
            )
        };
        let problem = message!("is a limit of {}. Drop one of the two", clash);
        Err(Error::setting(limit.setting(), problem))
    }

    /// Refuses a roof that is not above the floor.
    fn validate_band(&self) -> Result<()> {
        let clearance_m = self.limit(Limit::Clearance).unwrap_or(0.0);
        if let Some(max_agl_m) = self.limit(Limit::MaxAgl)
            && max_agl_m <= clearance_m
        {
            let problem = message!(
                "{max_agl_m} m leaves no room above {} m. Raise one or lower the other",
                Setting::Clearance.at(clearance_m)
            );
            return Err(Error::setting(Limit::MaxAgl.setting(), problem));
        }
        Ok(())
    }
}
