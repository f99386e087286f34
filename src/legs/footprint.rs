//! A vehicle's footprint: the ground that it is planned on, and the rough spots that it keeps off.

use nalgebra::Point2;

use super::constraints::Constraints;
use super::obstacles::Obstacles;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::terrain::Terrain;
use crate::vehicle::{Limit, Vehicle};

/// With no limit on steps, one of this fraction of the footprint is a wall. Smoothing would hide a thin one.
const WALL_FRACTION: f64 = 0.25;

/// Its footprint and its highest step, in metres.
fn footprint_of(vehicle: &Vehicle) -> Option<[f64; 2]> {
    let size_m = vehicle.limit(Limit::Footprint)?;
    let step_m = vehicle.limit(Limit::MaxStep);
    Some([size_m, step_m.unwrap_or(WALL_FRACTION * size_m)])
}

fn is_for(terrain: &Terrain, footprint: [f64; 2]) -> bool {
    let footing = terrain.footing();
    footing.is_some_and(|it| [it.size_m, it.step_m] == footprint)
}

impl Terrain {
    /// Whether it was made for a footprint that spans several of the DEM's cells.
    pub(crate) fn resolves_footprint(&self) -> bool {
        self.footing().is_some_and(|it| it.roughness.is_some())
    }

    /// The ground to plan on for a vehicle that has a [`Limit::Footprint`]. For any other it is this ground.
    ///
    /// It is smoothed over the footprint, on cells of about a third of that, and closed where it is rougher than
    /// [`Limit::MaxStep`]. Masks, cost factors and a [`GridPoint`](crate::GridPoint) then go by its frame.
    ///
    /// ```
    /// use switchback::{Frame, Limit, MapPoint, Planner, Terrain, Vehicle};
    ///
    /// let gravel = Terrain::from_fn(Frame::local(200, 80, 0.1)?, |x, y| 0.05 * ((x + y) % 2) as f32);
    /// let rover = Vehicle::rover().with(Limit::Footprint, 1.5).with(Limit::MaxStep, 0.2);
    /// let planner = Planner::new(&gravel.for_vehicle(&rover)?, rover);
    /// let plan = planner.plan(MapPoint::new(2.0, 4.0), MapPoint::new(18.0, 4.0))?;
    /// assert_eq!(plan.route().len(), 2);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn for_vehicle(&self, vehicle: &Vehicle) -> Result<Self> {
        vehicle.validate()?;
        let Some(footprint) = footprint_of(vehicle).filter(|&it| !is_for(self, it)) else {
            return Ok(self.clone());
        };
        if self.footing().is_some() {
            let problem =
                "needs the DEM's own cells, and this terrain was made for another footprint";
            return Err(Error::setting(Setting::Footprint, problem));
        }
        self.under_footprint(footprint[0], footprint[1])
    }
}

impl Obstacles {
    /// The same with the terrain's rough spots. Refuses a terrain that was not made for the vehicle's footprint.
    pub fn with_rough_spots(mut self, terrain: &Terrain, vehicle: &Vehicle) -> Result<Self> {
        if footprint_of(vehicle).is_some_and(|footprint| !is_for(terrain, footprint)) {
            let problem =
                "the terrain was not made for it. Plan on the one that Terrain::for_vehicle gives";
            return Err(Error::setting(Setting::Footprint, problem));
        }
        if let Some(roughness) = terrain.footing().and_then(|it| it.roughness.clone()) {
            self.masks.push(roughness);
            self.may_block = true;
        }
        Ok(self)
    }
}

impl Constraints {
    /// The highest step allowed and the highest there is, if the vehicle meets a rough spot at this place.
    pub fn step_near(&self, at: Point2<f64>) -> Option<[f64; 2]> {
        let footing = self.terrain.footing()?;
        let roughness = footing.roughness.as_ref()?.values();
        let reach = self
            .terrain
            .frame()
            .metric(at)
            .span(self.margin_m)
            .add_scalar(1.0);
        let near =
            |axis: usize| (at[axis] - reach[axis]).ceil() as i64..=(at[axis] + reach[axis]) as i64;
        let steps_m = near(1).flat_map(|row| near(0).map(move |column| roughness.get(column, row)));
        let step_m = f64::from(steps_m.fold(0.0, f32::max));
        (step_m > 0.0).then_some([footing.step_m, step_m])
    }
}
