//! Legs where there are roads. A stretch on a road is checked by legs of their own, which have no limits of slope, no
//! land cover and no barriers.

use nalgebra::{Point2, Point3};

use super::LegValidator;
use super::collision::Strictness;
use super::constraints::RoadConstraints;
use crate::layers::{LegPart, Link, OnRoad};
use crate::terrain::TOUCH_CELLS;
use crate::vehicle::{Objective, Spec};

/// The grades, in steps of 1 in this many, at which the cheapest metre of run is looked for.
const GRADES_TRIED: i32 = 100;

/// A stretch of a path that is wholly on a road or wholly off them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SurfacePart {
    pub ends: [Point3<f64>; 2],
    /// The fractions of its leg at which it starts and ends.
    pub fractions: [f64; 2],
    pub road: Option<OnRoad>,
}

impl SurfacePart {
    pub fn is_on_road(&self) -> bool {
        self.road.is_some()
    }

    /// The heights of its ends, if it is on a bridge or in a tunnel.
    pub fn deck_m(&self) -> Option<[f64; 2]> {
        self.road?.deck_m
    }
}

impl LegValidator {
    /// A leg cut wherever it joins or leaves a road.
    pub fn surface_parts(&self, from: Point3<f64>, to: Point3<f64>) -> Vec<SurfacePart> {
        let parts = match &self.on_road {
            Some(on_road) => on_road.set.parts([from.xy(), to.xy()]),
            None => vec![LegPart {
                fractions: [0.0, 1.0],
                road: None,
            }],
        };
        let point = |t: f64| match t {
            0.0 => from,
            1.0 => to,
            _ => self.settled(from + (to - from) * t),
        };
        let part = |LegPart { fractions, road }| SurfacePart {
            ends: fractions.map(point),
            fractions,
            road,
        };
        parts.into_iter().map(part).collect()
    }

    /// Gives the points of a path that are on a bridge or in a tunnel their heights there.
    pub fn raise_to_decks(&self, path: &mut [Point3<f64>]) {
        for leg in (1..path.len()).filter(|_| self.on_road.is_some()) {
            let parts = self.surface_parts(path[leg - 1], path[leg]);
            if let Some([first_m, _]) = parts[0].deck_m() {
                path[leg - 1].z = first_m;
            }
            if let Some([_, last_m]) = parts[parts.len() - 1].deck_m() {
                path[leg].z = last_m;
            }
        }
    }

    /// The legs whose limits hold on a stretch.
    pub fn holding_on(&self, part: &SurfacePart) -> Self {
        match &self.on_road {
            Some(roads) if part.deck_m().is_some() => Self::sharing(roads.on_a_deck.clone()),
            Some(roads) if part.is_on_road() => Self::sharing(roads.constraints.clone()),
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
        match (&self.on_road, part.road) {
            (Some(roads), Some(road)) => self.road_cost(roads, [from.xy(), to.xy()], road),
            _ => self.cost(from, to),
        }
    }

    /// The cost of a leg along a link of the network, if the vehicle may go that way.
    pub fn link_cost(&self, link: Link, leg: [Point2<f64>; 2]) -> Option<f64> {
        let roads = self.on_road.as_ref()?;
        self.road_cost(roads, leg, roads.set.on_link(link, leg)?)
    }

    fn road_cost(
        &self,
        roads: &RoadConstraints,
        leg: [Point2<f64>; 2],
        road: OnRoad,
    ) -> Option<f64> {
        let holding = if road.deck_m.is_some() {
            &roads.on_a_deck
        } else {
            &roads.constraints
        };
        if holding
            .first_closed_cell(leg, Strictness::Planning)
            .is_some()
            || holding.is_shut_by_zone(leg)
        {
            return None;
        }
        let totals = self.road_totals(leg, road);
        let cost = self.road_price(leg, &totals);
        (totals.is_on_known_ground && cost.is_finite()).then_some(cost)
    }

    /// The cost of a stretch whatever limits it breaks.
    pub fn part_price(&self, part: &SurfacePart) -> f64 {
        let [from, to] = part.ends;
        let leg = [from.xy(), to.xy()];
        match part.road {
            Some(road) => self.road_price(leg, &self.road_totals(leg, road)),
            None => self.price(from, to),
        }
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

    /// The vehicle's objective on a road, times the mean of any cost factors, or else a custom cost.
    fn road_price(&self, leg: [Point2<f64>; 2], totals: &RoadTotals) -> f64 {
        let objective = if self.custom.is_some() {
            Objective::Distance
        } else {
            self.vehicle.objective()
        };
        let plain = totals.by_objective[objective as usize];
        let Some(roads) = self
            .on_road
            .as_ref()
            .filter(|it| it.constraints.cost_varies())
        else {
            return plain;
        };
        let [from, to] = leg.map(|at| self.on_ground(at));
        let weighted_m = Self::sharing(roads.constraints.clone()).price(from, to);
        let mut ground_m = 0.0;
        self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            if !piece.crossing.is_twin && !piece.patch.is_void() {
                ground_m += piece.run_m() * roads.constraints.model.rate(piece.grades().0);
            }
            true
        });
        if ground_m > 0.0 {
            plain * weighted_m / ground_m
        } else {
            plain
        }
    }

    /// The length, time and energy of a leg on a road.
    ///
    /// Wheels and tracks keep the road's speed, and so does a walker who rides. On foot a walker keeps a walker's pace,
    /// and is never faster than the road allows. Ground steeper than the vehicle's limits is the hillside and not the
    /// road, so it counts as at them.
    pub fn road_totals(
        &self,
        leg: [Point2<f64>; 2],
        OnRoad { pace, deck_m }: OnRoad,
    ) -> RoadTotals {
        let mut totals = RoadTotals {
            by_objective: [0.0; 3],
            is_on_known_ground: true,
        };
        let Some(roads) = &self.on_road else {
            return totals;
        };
        let [distance, time, energy] = &roads.models;
        let energy = energy.on_road(pace.speed_m_s);
        let mut add = |run_m: f64, grades: [f64; 2]| {
            let eased = grades.map(|grade| grade.clamp(-self.descent_grade, self.climb_grade));
            let length_m = run_m * distance.rate(grades);
            let is_walked = self.vehicle.walks() && !pace.is_ridden;
            let walked_s = if is_walked {
                run_m * time.rate(eased)
            } else {
                0.0
            };
            let [total_m, total_s, total_j] = &mut totals.by_objective;
            *total_m += length_m;
            *total_s += walked_s.max(length_m / pace.speed_m_s);
            *total_j += if pace.is_ridden {
                0.0
            } else {
                run_m * energy.rate(eased)
            };
        };
        if let Some([first_m, last_m]) = deck_m {
            let run_m = self.terrain.frame().run_m(leg[0], leg[1]);
            add(
                run_m,
                [(last_m - first_m) / run_m.max(f64::MIN_POSITIVE); 2],
            );
            return totals;
        }
        self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            let is_void = piece.patch.is_void();
            totals.is_on_known_ground &= !is_void;
            if !piece.crossing.is_twin {
                add(
                    piece.run_m(),
                    if is_void { [0.0; 2] } else { piece.grades().0 },
                );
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
        let paces = || {
            on_road
                .set
                .roads()
                .iter()
                .flat_map(|road| road.paces)
                .flatten()
        };
        let fastest_m_s = paces()
            .map(|pace| pace.speed_m_s)
            .fold(self.vehicle.spec(Spec::Speed), f64::max);
        let model = self.model.on_road(fastest_m_s);
        let grades =
            (-GRADES_TRIED..=GRADES_TRIED).map(|step| f64::from(step) / f64::from(GRADES_TRIED));
        let mut least_rate = grades
            .map(|grade| model.cost(1.0, grade))
            .fold(f64::INFINITY, f64::min);
        if self.vehicle.objective() == Objective::Time && paces().any(|pace| pace.is_ridden) {
            least_rate = least_rate.min(1.0 / fastest_m_s);
        }
        least_rate * self.least_factor.min(on_road.constraints.least_factor)
    }
}

pub(crate) struct RoadTotals {
    /// The metres, seconds and joules.
    pub by_objective: [f64; 3],
    is_on_known_ground: bool,
}
