//! Places that must see the whole route, or none of it.

use crate::error::{Error, Result};
use crate::layers::{SEEN_HEIGHT_M, Sight, Stay};
use crate::planner::Place;
use crate::planner::Planner;
use crate::terrain::{Location, Terrain};

#[derive(Debug, Clone, Copy)]
pub(super) struct Observer {
    stay: Stay,
    place: Place,
}

impl Planner {
    /// Keeps every point of a route in line of sight of a pilot or a mast. With no height, the eye is 2 m up.
    #[must_use]
    pub fn stay_visible(self, place: impl Into<Place>) -> Self {
        self.watched_from(Stay::Visible, place.into())
    }

    /// Keeps every point of a route out of sight of a place. With no height, the eye is 2 m up.
    #[must_use]
    pub fn stay_hidden(self, place: impl Into<Place>) -> Self {
        self.watched_from(Stay::Hidden, place.into())
    }

    fn watched_from(self, stay: Stay, place: Place) -> Self {
        self.with_config(|config| config.observers.push(Observer { stay, place }))
    }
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
