//! Land cover and roads: what is underfoot, as opposed to the shape of the ground.
//!
//! Land cover becomes a mask, or cost factors where time or energy is minimised, so no search knows of it.

use std::sync::Arc;

use super::obstacles::{Obstacles, Roads};
use crate::error::{Error, Result};
use crate::layers::{LandCover, Pace, Road, RoadSet, Traffic};
use crate::message::{Message, Setting, message};
use crate::terrain::{Layer, Source, Terrain, Window};
use crate::vehicle::{Objective, Spec, Vehicle};

/// The speed of a ride on a road of which nothing is known, 30 km/h.
const USUAL_RIDE_M_S: f64 = 30.0 * crate::units::KM_H_M_S;

/// A planner's settings for what is underfoot.
#[derive(Clone, Default)]
pub(crate) struct Surfaces {
    pub cover: Option<LandCover>,
    pub roads: Arc<[Road]>,
    pub road_speed_m_s: Option<f64>,
    /// A walker is carried along the roads that are open to cars.
    pub rides: bool,
}

impl Obstacles {
    /// `objective` is what the legs minimise, unless that is a custom cost.
    pub fn with_surfaces(
        mut self,
        terrain: &Terrain,
        vehicle: &Vehicle,
        objective: Option<Objective>,
        surfaces: &Surfaces,
    ) -> Result<Self> {
        if !surfaces.roads.is_empty() {
            let set = Arc::new(road_set(terrain, vehicle, surfaces)?);
            let zones = self.zones.bridged();
            let obstacles = Self {
                zones,
                ..self.clone()
            };
            self.roads = Some(Arc::new(Roads { set, obstacles }));
        }
        let Some(LandCover { slowness }) = &surfaces.cover else {
            return Ok(self);
        };
        let refuse = |problem: Message| Err(Error::setting(Setting::LandCover, problem));
        if vehicle.flies() {
            return refuse(message!(
                "is for land vehicles, and {} flies. Drop one of the two",
                Setting::Vehicle.at(vehicle.name())
            ));
        } else if !slowness.fits(terrain.frame()) {
            return refuse("was made for another grid; open it with this terrain".into());
        }
        self.slowness = Some(slowness.clone());
        let derived = |factors, value| {
            Layer::from_source(
                terrain.frame(),
                Derived {
                    slowness: slowness.clone(),
                    factors,
                    value,
                },
            )
        };
        if matches!(objective, Some(Objective::Time | Objective::Energy)) {
            let combined = derived(self.factors.take(), |slowness| slowness);
            return self.with_factors(combined);
        }
        if slowness.values().statistics()?.void_cells > 0 {
            // A mask blocks where it has no data.
            self.masks.push(derived(None, |slowness| slowness * 0.0));
            self.may_block = true;
        }
        Ok(self)
    }
}

fn road_set(terrain: &Terrain, vehicle: &Vehicle, surfaces: &Surfaces) -> Result<RoadSet> {
    if vehicle.has_own_heights() {
        let problem = message!(
            "are for vehicles that stay on the ground, and {} does not. Drop one of the two",
            Setting::Vehicle.at(vehicle.name())
        );
        return Err(Error::setting(Setting::Roads, problem));
    }
    if surfaces.rides && (!vehicle.walks() || vehicle.objective() == Objective::Energy) {
        let problem = message!(
            "is for a walker who minimises time or distance. Give {}",
            Setting::Vehicle.at("hiker")
        );
        return Err(Error::setting(Setting::Ride, problem));
    }
    let own_m_s = vehicle.spec(Spec::Speed);
    let usual_m_s = surfaces.road_speed_m_s.unwrap_or(own_m_s);
    if !(usual_m_s > 0.0 && usual_m_s.is_finite()) {
        return Err(Error::setting(
            Setting::RoadSpeed,
            format!("is {usual_m_s} m/s; it must be above 0"),
        ));
    }
    let traffic = Traffic::of(vehicle);
    let pace = |road: &Road, way: usize| {
        let admits = |traffic: Traffic| {
            road.is_open_to[traffic as usize]
                && (way == 0 || !road.is_one_way || traffic == Traffic::Foot)
        };
        let given_m_s = road.speeds_m_s[way];
        if surfaces.rides && admits(Traffic::Car) {
            let most_m_s = surfaces.road_speed_m_s;
            let speed_m_s = given_m_s
                .or(most_m_s)
                .unwrap_or(USUAL_RIDE_M_S)
                .min(most_m_s.unwrap_or(f64::INFINITY));
            return Some(Pace {
                speed_m_s,
                is_ridden: true,
            });
        }
        let speed_m_s = given_m_s.unwrap_or(usual_m_s).min(own_m_s.max(usual_m_s));
        (admits(traffic) && vehicle.spec(Spec::Mass) <= road.heaviest_kg).then_some(Pace {
            speed_m_s,
            is_ridden: false,
        })
    };
    RoadSet::new(terrain, &surfaces.roads, |road| {
        [0, 1].map(|way| pace(road, way))
    })
}

/// A function of the land cover's slowness, times any cost factors.
struct Derived {
    slowness: Layer,
    value: fn(f32) -> f32,
    factors: Option<Layer>,
}

impl Source for Derived {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        match &self.factors {
            Some(factors) => factors.values().read_without_keeping(window, values)?,
            None => values.fill(1.0),
        }
        let mut line = vec![0.0; window.width];
        for (row, out) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            self.slowness
                .values()
                .copy_row(window.column as i64, row as i64, &mut line);
            for (out, &slowness) in out.iter_mut().zip(&line) {
                *out *= (self.value)(slowness);
            }
        }
        self.slowness.values().health()
    }
}
