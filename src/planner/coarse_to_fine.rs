//! Coarse-to-fine search. A route over averaged ground shows the way, and the real search then runs on the DEM's
//! own cells within a strip along it. The limits are therefore kept on the full DEM, as they are without it.

use std::sync::Arc;

use nalgebra::Point2;

use super::driver::Search;
use super::front::Planner;
use super::outcome::Plan;
use super::trip::{Place, Trip};
use crate::error::Result;
use crate::layers::LandCover;
use crate::legs::LegValidator;
use crate::route::{Route, seen_from_above};
use crate::terrain::{Layer, Source, Terrain, Window};
use crate::vehicle::Limit;

/// Half the width of each strip that is tried, in coarse cells. The whole DEM comes after the last.
const HALF_WIDTHS_CELLS: [f64; 2] = [3.0, 12.0];
/// A strip leaves room for a full circle on either side of the coarse route.
const TURN_RADII: f64 = 2.0;
/// Averaging may block a place that is open, so the coarse search may move it by this many of its cells.
const SNAP_CELLS: f64 = 2.0;

impl Planner {
    /// Looks for the way on cells of about this size first, and then searches the DEM's own cells only near that way.
    ///
    /// On a fine DEM this takes less time and memory, and the route may be longer. It keeps the limits on the full DEM
    /// all the same. If there is no route near the coarse one, the whole DEM is searched.
    pub fn resolution_m(mut self, cell_m: f64) -> Result<Self> {
        let coarse = self.terrain().coarsened(cell_m)?;
        let is_coarser = coarse.frame().transform() != self.terrain().frame().transform();
        self.settings.coarse_ground = is_coarser.then_some((coarse, cell_m));
        Ok(self)
    }

    /// The same obstacles and costs on the coarse ground, apart from those that only the DEM's own cells can tell.
    fn on_coarse_ground(&self, coarse: &Terrain, cell_m: f64) -> Self {
        let fine = self.terrain();
        let averaged = |layer: &Layer| layer.coarsened(fine, cell_m);
        let mut planner = self.clone().with_config(|config| {
            let vehicle = config.vehicle.clone().without(Limit::Footprint);
            config.vehicle = vehicle.without(Limit::MaxStep);
            config.terrain = coarse.clone();
            config.masks = config.masks.iter().filter_map(averaged).collect();
            config.factors = config.factors.as_ref().and_then(averaged);
            let cover = config.surfaces.cover.take();
            let slowness = cover.and_then(|cover| averaged(&cover.slowness));
            config.surfaces.cover = slowness.map(|slowness| LandCover { slowness });
            config.observers.clear();
            config.custom = None;
            config.wants_landmarks = false;
        });
        planner.settings.snap_m += SNAP_CELLS * cell_m;
        planner.settings.max_waypoints = usize::MAX;
        planner
    }
}

/// What a search on coarse ground or in a strip needs in order to go on.
pub(super) struct Refinement {
    planner: Planner,
    trip: Trip,
    /// Those of the whole DEM, with no strip.
    legs: LegValidator,
    /// The search of the whole DEM, which is the last resort.
    whole: Search,
    coarse_cell_m: f64,
    /// The coarse route and the trip's own places, as segments in the DEM's cells. It is `None` until that is found.
    way: Option<Arc<[[Point2<f64>; 2]]>>,
    strips_tried: usize,
}

impl Refinement {
    /// The search to begin with. That is `whole` itself unless the planner has coarse ground to try first.
    pub fn begin(planner: &Planner, trip: &Trip, whole: Search) -> Result<Search> {
        let mut planner = planner.clone();
        let coarse = planner.settings.coarse_ground.take();
        let Some((coarse, coarse_cell_m)) = coarse.filter(|_| !whole.is_over()) else {
            return Ok(whole);
        };
        let fine = planner.terrain().frame();
        let coarse_trip = trip.with_places(|place| {
            let at = coarse
                .frame()
                .to_grid(fine.to_map(fine.locate(place.location())?));
            let at: crate::GridPoint = coarse.frame().clamp(at.into()).into();
            Ok(Place::new(at))
        })?;
        let coarse_planner = planner.on_coarse_ground(&coarse, coarse_cell_m);
        // The trip is sound, as `whole` shows. So an error here is only a fault of the averaged ground.
        let Ok(search) = coarse_planner.search(&coarse_trip) else {
            return Ok(whole);
        };
        Ok(search.refined_by(Self {
            legs: planner.legs()?,
            planner,
            trip: trip.clone(),
            whole,
            coarse_cell_m,
            way: None,
            strips_tried: 0,
        }))
    }

    /// A plan of the present search as a plan of the trip. One on the coarse ground is none.
    pub fn accept(&self, plan: Plan) -> Option<Plan> {
        let on_whole_dem = |route: &Route| Route::new(&self.legs, route.in_cells().to_vec());
        self.is_in_a_strip().then(|| Plan {
            raw: on_whole_dem(&plan.raw),
            route: on_whole_dem(&plan.route),
            ..plan
        })
    }

    pub fn is_in_a_strip(&self) -> bool {
        self.way.is_some()
    }

    /// The search that follows one on the coarse ground, which `found` a plan or none, or one that failed in a strip.
    pub fn next(mut self, found: Option<Plan>) -> Search {
        if let Some(coarse) = found {
            self.way = Some(self.way_along(coarse.route()));
        }
        match self.search_in_next_strip() {
            Some(search) => search.refined_by(self),
            None => self.whole,
        }
    }

    fn way_along(&self, coarse: &Route) -> Arc<[[Point2<f64>; 2]]> {
        let frame = self.planner.terrain().frame();
        let points = coarse.points().iter().map(|&at| frame.point_to_grid(at));
        let track = seen_from_above(&points.collect::<Vec<_>>());
        let places = [&[self.trip.start()], self.trip.vias(), self.trip.goals()].concat();
        let places = places.iter().flat_map(|it| frame.locate(it.location()));
        let legs = track.array_windows().copied();
        legs.chain(places.map(|at| [at.into(); 2])).collect()
    }

    fn search_in_next_strip(&mut self) -> Option<Search> {
        let segments = self.way.clone()?;
        let coarse_cells = HALF_WIDTHS_CELLS.get(self.strips_tried)?;
        self.strips_tried += 1;
        let limit_m = |limit| self.planner.vehicle().limit(limit).unwrap_or(0.0);
        let half_width_m = coarse_cells * self.coarse_cell_m
            + TURN_RADII * limit_m(Limit::TurnRadius)
            + limit_m(Limit::MinLeg)
            + limit_m(Limit::Margin);
        let frame = self.planner.terrain().frame();
        let [width_m, height_m] = frame.cell_m();
        let outside = OutsideStrip {
            segments,
            half_width_cells: half_width_m / width_m.min(height_m),
        };
        let mask = Layer::from_source(frame, outside);
        // A place is moved only if the whole DEM has no route from it.
        let planner = self.planner.clone().snap_m(0.0).with_config(|config| {
            config.masks.push(mask);
            config.wants_landmarks = false;
        });
        planner.search(&self.trip).ok()
    }
}

/// A mask that blocks every cell that is far from all of some segments.
struct OutsideStrip {
    segments: Arc<[[Point2<f64>; 2]]>,
    half_width_cells: f64,
}

impl Source for OutsideStrip {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let cell = |column: usize, row: usize| Point2::new(column as f64, row as f64);
        let is_within = |cells: f64, at: Point2<f64>, &[from, to]: &[Point2<f64>; 2]| {
            let along = (at - from).dot(&(to - from)) / (to - from).norm_squared().max(1e-12);
            (from.lerp(&to, along.clamp(0.0, 1.0)) - at).norm() <= cells
        };
        let corner = cell(window.column, window.row);
        let reach_cells = self.half_width_cells + cell(window.width, window.height).coords.norm();
        let is_near = |segment: &&[_; 2]| is_within(reach_cells, corner, segment);
        let near: Vec<_> = self.segments.iter().filter(is_near).collect();
        for (row, line) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            for (column, value) in (window.column..).zip(line) {
                let covers = |it: &&[_; 2]| is_within(self.half_width_cells, cell(column, row), it);
                *value = f32::from(!near.iter().any(covers));
            }
        }
        Ok(())
    }
}
