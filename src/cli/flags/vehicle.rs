//! The flags that choose a vehicle and change its limits.

use std::path::Path;

use clap::Args;

use super::conditions::ConditionFlags;
use super::ground::GroundFlags;
use crate::cli::embedded::call;
use crate::error::Result;
use crate::planner::Planner;
use crate::terrain::Terrain;
use crate::vehicle::Vehicle;

/// Declares a flag for each of a vehicle's settings, named as its key in a vehicle file is.
macro_rules! vehicle_settings {
    ($($(#[$help:meta])* $name:ident $value:literal,)*) => {
        #[derive(Args)]
        struct VehicleSettings {
            $($(#[$help])* #[arg(long, value_name = $value, allow_hyphen_values = true, help_heading = "Vehicle")] $name: Option<String>,)*
        }

        impl VehicleSettings {
            fn given(&self) -> impl Iterator<Item = (&str, &str)> {
                [$((stringify!($name), self.$name.as_deref())),*].into_iter().filter_map(|(key, value)| Some((key, value?)))
            }
        }
    };
}

vehicle_settings! {
    /// The steepest climb. For any limit, `none` lifts the preset's
    max_climb "ANGLE",
    /// The steepest descent
    max_descent "ANGLE",
    /// Land: the steepest ground across the direction of travel
    max_side_slope "ANGLE",
    /// Land: the steepest ground in any direction
    max_slope "ANGLE",
    /// Land: how far a road to be built may lie above or below the ground
    max_cut_fill "METRES",
    /// Air: the least height above the ground
    clearance "METRES",
    /// Air: the greatest height above the ground
    max_agl "METRES",
    /// Air: the greatest altitude
    ceiling "METRES",
    /// The distance kept from obstacles; in the air also the radius within which the clearance holds
    margin "METRES",
    /// The radius of the tightest turn
    turn_radius "METRES",
    /// The shortest leg, seen from above
    min_leg "METRES",
    /// Road: the steepest grade in a tight curve
    max_curve_grade "ANGLE",
    /// Land: the vehicle's size. Slopes are taken over it, and all of it keeps clear of obstacles
    footprint "METRES",
    /// Land: the roughest ground within the footprint [default: a quarter of that]
    max_step "METRES",
    /// What to minimise: distance, time, energy, or for a road earthwork
    minimize "WHAT",
    /// The top speed
    speed "M/S",
    /// The mass
    mass "KG",
    /// The most power at the wheels, or what an aircraft or a walker uses on the level
    power "WATTS",
    /// Land: the rolling resistance, as a share of the weight
    rolling_resistance "SHARE",
    /// Air: the rate of climb
    climb_rate "M/S",
    /// The rate of descent, which slows a land vehicle too
    descent_rate "M/S",
    /// Road: its width [default: 5]
    road_width "METRES",
    /// Road: the bank of a cutting, in metres across for one up [default: 1]
    cut_slope "RATIO",
    /// Road: the bank of a fill [default: 1.5]
    fill_slope "RATIO",
    /// Road: with --minimize earthwork, the cubic metres that a metre of length is worth [default: 5]
    length_price "M3",
    /// The energy on board, as 90Wh. A route may use all but the reserve
    battery "ENERGY",
    /// The share of the battery to end with [default: 20%]
    reserve "PERCENT",
}

#[derive(Args)]
pub(crate) struct VehicleFlags {
    /// A .toml file, or a preset: land, tank, offroad, rover, hiker, truck, road, air, helicopter, multirotor, fixed-wing
    #[arg(long, required = true, help_heading = "Vehicle")]
    pub vehicle: Option<String>,
    #[command(flatten)]
    settings: VehicleSettings,
    #[command(flatten)]
    ground: GroundFlags,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl VehicleFlags {
    /// As `--vehicle` names it, before any other flag changes it.
    pub fn bare_vehicle(&self) -> Result<Vehicle> {
        let name = self.vehicle.as_deref().unwrap_or("helicopter");
        let is_file =
            Path::new(name).extension().is_some() || name.contains(std::path::is_separator);
        if is_file {
            Vehicle::open(name)
        } else {
            Vehicle::preset(name)
        }
    }

    pub fn vehicle(&self) -> Result<Vehicle> {
        let vehicle = self
            .settings
            .given()
            .try_fold(self.bare_vehicle()?, |vehicle, (key, value)| {
                vehicle.with_setting(key, value)
            })?;
        let vehicle = self.conditions.apply_to_vehicle(vehicle)?;
        vehicle.validate().map(|()| vehicle)
    }

    /// What the planner's costs will measure, which is needed before the DEM is read.
    pub fn cost_kind(&self) -> Result<crate::CostKind> {
        if let Some(planner) = call::planner() {
            return planner.cost_kind();
        }
        let objective = self.vehicle()?.objective();
        Ok(match self.ground.cost {
            Some(_) => crate::CostKind::Weighted(objective),
            None => crate::CostKind::Plain(objective),
        })
    }

    pub fn planner(&self, terrain: &Terrain) -> Result<Planner> {
        if let Some(planner) = call::planner() {
            return Ok(planner);
        }
        self.planner_for(terrain, self.vehicle()?)
    }

    /// Tells a fence's circle round home where that is.
    pub fn take_off_at(&self, home: impl Into<crate::Location>) {
        self.ground.home.get_or_init(|| home.into());
    }

    /// With another vehicle in place of the flags' own.
    pub fn planner_for(&self, terrain: &Terrain, vehicle: Vehicle) -> Result<Planner> {
        let surface = self.conditions.surface(terrain, &vehicle)?;
        self.conditions
            .apply_to_planner(self.ground.planner(&surface, vehicle)?)
    }

    /// A planner on the DEM's own cells, and one on the coarser grid if `--resolution` asks for that.
    pub fn full_and_coarse_planners(
        &self,
        terrain: &Terrain,
    ) -> Result<(Planner, Option<Planner>)> {
        self.full_and_coarse_planners_for(terrain, self.vehicle()?)
    }

    pub fn full_and_coarse_planners_for(
        &self,
        terrain: &Terrain,
        vehicle: Vehicle,
    ) -> Result<(Planner, Option<Planner>)> {
        let surface = self.conditions.surface(terrain, &vehicle)?;
        let on = |terrain: &Terrain| {
            self.conditions
                .apply_to_planner(self.ground.planner_on(terrain, vehicle.clone())?)
        };
        let coarse = self.ground.coarsened(&surface, &vehicle)?;
        let is_of_use = coarse.is_coarsened() && !self.conditions.need_full_ground();
        Ok((on(&surface)?, is_of_use.then(|| on(&coarse)).transpose()?))
    }
}
