//! Places that must see the whole route, or none of it.

use super::trip::Place;
use crate::error::{Error, Result};
use crate::layers::{SEEN_HEIGHT_M, Sight, Stay};
use crate::terrain::{Location, Terrain};

#[derive(Debug, Clone, Copy)]
pub(super) struct Observer {
    pub(super) stay: Stay,
    pub(super) place: Place,
}

impl Observer {
    /// What hides a vehicle is the DEM's own ground, and not that which was smoothed over its footprint.
    pub fn sight(&self, terrain: &Terrain) -> Result<Sight> {
        let Some((own, factors)) = terrain.footing().and_then(|it| it.unsmoothed.as_ref()) else {
            return self.sight_over(terrain);
        };
        let place = match self.place.location() {
            Location::Grid(at) => self.place.moved_to(terrain.frame().to_map(at)),
            _ => self.place,
        };
        let sight = Self { place, ..*self }.sight_over(own)?;
        Ok(sight.coarsened(terrain.frame(), *factors))
    }

    fn sight_over(&self, terrain: &Terrain) -> Result<Sight> {
        let setting = self.stay.setting();
        let location = self.place.location();
        let at = terrain
            .frame()
            .locate(location)
            .map_err(|error| error.for_setting(setting))?;
        let no_data = || {
            Error::setting(
                setting,
                format!("the DEM has no data at {location}. Move the point"),
            )
        };
        let ground_m = terrain.height_m(at).ok_or_else(no_data)?;
        let eye_m = self
            .place
            .altitude_over_m(ground_m)
            .unwrap_or(ground_m + SEEN_HEIGHT_M);
        if !(ground_m..f64::INFINITY).contains(&eye_m) {
            return Err(Error::setting(
                setting,
                format!("is under the ground, which is at {ground_m:.1} m there. Raise it"),
            ));
        }
        Ok(Sight::new(terrain, self.stay, at.into(), eye_m))
    }
}
