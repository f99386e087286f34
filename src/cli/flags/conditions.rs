//! The flags for what a trip meets on the day: wind, water, a battery, and who can see it.

use clap::Args;

use super::trip::place;
use crate::error::Result;
use crate::planner::Planner;
use crate::terrain::{Terrain, WaterLevel};
use crate::vehicle::Vehicle;

#[derive(Args)]
pub(crate) struct ConditionFlags {
    /// Air: a steady wind, by where it blows from and its speed, as 270,6 or 270,12kt
    #[arg(
        long,
        value_name = "FROM_DEG,SPEED",
        allow_hyphen_values = true,
        help_heading = "Conditions"
    )]
    wind: Option<String>,
    /// The height of the water's surface (0 for the sea), where the DEM holds its bed. Aircraft clear it, and land vehicles keep out of it. Give none for dry land below sea level
    #[arg(
        long,
        value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "Conditions"
    )]
    water_level: Option<String>,
    /// Keep the whole route in line of sight of this pilot or mast. May be repeated
    #[arg(
        long,
        value_name = "POINT@HEIGHT",
        allow_hyphen_values = true,
        help_heading = "Conditions"
    )]
    stay_visible: Vec<String>,
    /// Keep the whole route out of sight of this place. May be repeated
    #[arg(
        long,
        value_name = "POINT@HEIGHT",
        allow_hyphen_values = true,
        help_heading = "Conditions"
    )]
    stay_hidden: Vec<String>,
}

impl ConditionFlags {
    pub fn apply_to_vehicle(&self, vehicle: Vehicle) -> Result<Vehicle> {
        Ok(match &self.wind {
            Some(wind) => vehicle.in_wind(wind.parse()?),
            None => vehicle,
        })
    }

    fn water_level(&self) -> Result<Option<WaterLevel>> {
        self.water_level.as_deref().map(str::parse).transpose()
    }

    /// The ground that an aircraft must clear.
    pub fn surface(&self, terrain: &Terrain, vehicle: &Vehicle) -> Result<Terrain> {
        match self.water_level()? {
            Some(WaterLevel::At(level_m)) if vehicle.flies() => terrain.flooded_to(level_m),
            // A land vehicle is kept out of the water, so the ground that it can reach is dry.
            Some(_) => Ok(terrain.dry()),
            None => Ok(terrain.clone()),
        }
    }

    pub fn apply_to_planner(&self, mut planner: Planner) -> Result<Planner> {
        if let Some(WaterLevel::At(level_m)) =
            self.water_level()?.filter(|_| !planner.vehicle().flies())
        {
            let water = planner.terrain().under_water(level_m)?;
            planner = planner.avoid(water);
        }
        // A footprint changes the grid unasked, so a cell is still one of the DEM's own.
        let dem = planner.terrain().native_frame().clone();
        let eye = |flag: &str, text: &str| {
            place(flag, text).map(|eye| match eye.location() {
                crate::Location::Grid(cell) => eye.moved_to(dem.to_map(cell)),
                _ => eye,
            })
        };
        for text in &self.stay_visible {
            planner = planner.stay_visible(eye("--stay-visible", text)?);
        }
        for text in &self.stay_hidden {
            planner = planner.stay_hidden(eye("--stay-hidden", text)?);
        }
        Ok(planner)
    }

    /// Whether they hold only on the DEM's own ground, and not on a coarser grid.
    pub fn need_full_ground(&self) -> bool {
        !self.stay_visible.is_empty() || !self.stay_hidden.is_empty()
    }
}
