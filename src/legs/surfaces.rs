//! Land cover and roads: what is underfoot, as opposed to the shape of the ground.
//!
//! Land cover becomes a mask, or cost factors where time or energy is minimised, so no search knows of it.
//! A leg on a road is checked by legs of their own, which have no limits of slope, no land cover and no barriers.

use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::LegValidator;
use super::obstacles::{Obstacles, Roads};
use crate::error::{Error, Result};
use crate::layers::{LandCover, LegPart, Road, RoadSet};
use crate::message::{Message, Setting, message};
use crate::terrain::{Layer, Source, TOUCH_CELLS, Terrain, Window};
use crate::vehicle::{CostModel, Objective, Spec, Vehicle};

/// The grades, in steps of 1 in this many, at which the cheapest metre of run is looked for.
const GRADES_TRIED: i32 = 100;

/// A planner's settings for what is underfoot.
#[derive(Clone, Default)]
pub(crate) struct Surfaces {
    pub cover: Option<LandCover>,
    pub roads: Arc<[Road]>,
    pub road_speed_m_s: Option<f64>,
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
    let own_m_s = vehicle.spec(Spec::Speed);
    let usual_m_s = surfaces.road_speed_m_s.unwrap_or(own_m_s);
    if !(usual_m_s > 0.0 && usual_m_s.is_finite()) {
        return Err(Error::setting(
            Setting::RoadSpeed,
            format!("is {usual_m_s} m/s; it must be above 0"),
        ));
    }
    let kept_m_s = |given: Option<f64>| given.unwrap_or(usual_m_s).min(own_m_s.max(usual_m_s));
    RoadSet::new(terrain.frame(), &surfaces.roads, kept_m_s)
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

/// A stretch of a path that is wholly on a road or wholly off them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SurfacePart {
    pub ends: [Point3<f64>; 2],
    /// The fractions of its leg at which it starts and ends.
    pub fractions: [f64; 2],
    pub road_speed_m_s: Option<f64>,
}

impl SurfacePart {
    pub fn is_on_road(&self) -> bool {
        self.road_speed_m_s.is_some()
    }
}

impl LegValidator {
    /// A leg cut wherever it joins or leaves a road.
    pub fn surface_parts(&self, from: Point3<f64>, to: Point3<f64>) -> Vec<SurfacePart> {
        let whole = LegPart {
            fractions: [0.0, 1.0],
            road_speed_m_s: None,
        };
        let parts = match &self.on_road {
            Some(on_road) => on_road.set.parts([from.xy(), to.xy()]),
            None => vec![whole],
        };
        let point = |t: f64| match t {
            0.0 => from,
            1.0 => to,
            _ => self.settled(from + (to - from) * t),
        };
        let part = |LegPart {
                        fractions,
                        road_speed_m_s,
                    }| SurfacePart {
            ends: fractions.map(point),
            fractions,
            road_speed_m_s,
        };
        parts.into_iter().map(part).collect()
    }

    /// The legs whose limits hold on a stretch.
    pub fn holding_on(&self, part: &SurfacePart) -> Self {
        match &self.on_road {
            Some(on_road) if part.is_on_road() => Self::sharing(on_road.constraints.clone()),
            _ => self.clone(),
        }
    }

    /// The legs whose limits hold at a place.
    pub fn holding_at(&self, at: Point3<f64>) -> Self {
        self.holding_on(&self.surface_parts(at, at)[0])
    }

    /// The cost of a stretch, if it keeps the limits that hold on it.
    pub fn part_cost(&self, part: &SurfacePart) -> Option<f64> {
        let [from, to] = part.ends;
        let cost = self.holding_on(part).cost(from, to)?;
        Some(self.at_road_speed(part, cost))
    }

    /// The cost of a stretch whatever limits it breaks.
    pub fn part_price(&self, part: &SurfacePart) -> f64 {
        let [from, to] = part.ends;
        self.at_road_speed(part, self.holding_on(part).price(from, to))
    }

    /// As [`Self::path_price`], with the parts that are on roads priced as such.
    pub fn path_price_with_roads(&self, path: &[Point3<f64>]) -> f64 {
        if self.on_road.is_none() {
            return self.path_price(path);
        }
        let surface_parts = path
            .array_windows()
            .flat_map(|&[from, to]| self.surface_parts(from, to));
        surface_parts.map(|part| self.part_price(&part)).sum()
    }

    /// Turns the cost that a road's own legs give into the vehicle's objective.
    fn at_road_speed(&self, part: &SurfacePart, cost: f64) -> f64 {
        let objective = self.vehicle.objective();
        match part.road_speed_m_s {
            Some(speed_m_s)
                if self.custom.is_none() && objective != Objective::Distance && cost > 0.0 =>
            {
                let totals = self.road_totals(part.ends.map(|end| end.xy()), speed_m_s);
                cost * totals[objective as usize] / totals[Objective::Distance as usize]
            }
            _ => cost,
        }
    }

    /// The length, time and energy of a leg on a road.
    ///
    /// Wheels and tracks keep the road's speed. A walker keeps a walker's pace, and is never faster than the road
    /// allows. Ground steeper than the vehicle's limits is the hillside and not the road, so it counts as at them.
    pub fn road_totals(&self, leg: [Point2<f64>; 2], speed_m_s: f64) -> [f64; 3] {
        let model = |objective| {
            CostModel::new(
                &self.vehicle,
                objective,
                self.terrain.frame().gravity_m_s2(),
            )
        };
        let distance = model(Objective::Distance);
        let time = model(Objective::Time).on_road(speed_m_s);
        let energy = model(Objective::Energy).on_road(speed_m_s);
        let mut totals = [0.0; 3];
        self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            if !piece.crossing.is_twin {
                let grades = if piece.patch.is_void() {
                    [0.0; 2]
                } else {
                    piece.grades().0
                };
                let eased = grades.map(|grade| grade.clamp(-self.descent_grade, self.climb_grade));
                let length_m = piece.run_m() * distance.rate(grades);
                let walked_s = if self.vehicle.walks() {
                    piece.run_m() * time.rate(eased)
                } else {
                    0.0
                };
                totals[Objective::Distance as usize] += length_m;
                totals[Objective::Time as usize] += walked_s.max(length_m / speed_m_s);
                totals[Objective::Energy as usize] += piece.run_m() * energy.rate(eased);
            }
            true
        });
        totals
    }

    /// No metre of run costs less, on a road or off.
    pub fn least_cost_per_m_with_roads(&self) -> f64 {
        let Some(on_road) = &self.on_road else {
            return 0.0;
        };
        let fastest_m_s = on_road
            .set
            .roads()
            .iter()
            .map(|road| road.speed_m_s)
            .fold(self.vehicle.spec(Spec::Speed), f64::max);
        let model = self.model.on_road(fastest_m_s);
        let grades =
            (-GRADES_TRIED..=GRADES_TRIED).map(|step| f64::from(step) / f64::from(GRADES_TRIED));
        let least_rate = grades
            .map(|grade| model.cost(1.0, grade))
            .fold(f64::INFINITY, f64::min);
        least_rate * self.least_factor.min(on_road.constraints.least_factor)
    }
}
