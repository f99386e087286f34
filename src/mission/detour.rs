//! Mends a cruise that cannot be flown at one place, by planning only the part round that place again.

use nalgebra::{Point2, Point3, Vector2};

use super::allowance::at_altitude;
use super::pipeline::Pipeline;
use super::plan_aeroplane::{QUICK_WORK, run_for};
use crate::error::{Error, Result};
use crate::geometry::nearest_fraction;
use crate::layers::Zone;
use crate::planner::{Place, Plan, Planner, Trip};
use crate::terrain::Location;

/// Half the side of the square that is closed round the place.
const CLOSED_M: f64 = 50.0;
/// A detour leaves the cruise this many turn radii before the place, and rejoins it as far after. Each is tried in turn.
const REACHES_RADII: [f64; 2] = [6.0, 20.0];
/// It keeps this far from the via points and the ends.
const SPARED_M: f64 = 1.0;

/// A place at which a path is cut.
struct Cut {
    /// The index of the point before it.
    leg: usize,
    point: Point3<f64>,
    heading_deg: f64,
}

impl Pipeline<'_> {
    /// The cruise with a detour round a place, by the first of the `searchers` that finds one. A survey gets none, since
    /// its lines must stay where they are.
    pub(super) fn with_detour(
        &self,
        cruise: &Plan,
        trouble: Point2<f64>,
        radius_m: f64,
        searchers: [&Planner; 2],
    ) -> Result<Option<Plan>> {
        if !self.passes.is_empty() {
            return Ok(None);
        }
        let grid = self.planner.terrain().frame();
        let path = self.path_of(cruise);
        let mut along_m = vec![0.0];
        let mut nearest = (f64::INFINITY, 0.0);
        for [from, to] in path.array_windows() {
            let (start_m, run_m) = (along_m[along_m.len() - 1], grid.run_m(from.xy(), to.xy()));
            let step = to.xy() - from.xy();
            let t = nearest_fraction(trouble - from.xy(), step);
            let off_m = grid.run_m(from.xy() + step * t, trouble);
            if off_m < nearest.0 {
                nearest = (off_m, start_m + t * run_m);
            }
            along_m.push(start_m + run_m);
        }
        let trouble_m = nearest.1;
        let vias_m = Vec::from_iter(
            self.via_indices(&path)?
                .into_iter()
                .map(|index| along_m[index]),
        );
        let earliest_m = vias_m.iter().rfind(|&&it| it <= trouble_m).unwrap_or(&0.0) + SPARED_M;
        let end_m = along_m[along_m.len() - 1];
        let latest_m = vias_m.iter().find(|&&it| it > trouble_m).unwrap_or(&end_m) - SPARED_M;
        if earliest_m >= latest_m {
            return Ok(None);
        }
        let cut_at = |cut_m: f64| {
            let cut_m = cut_m.clamp(earliest_m, latest_m);
            let leg = along_m.partition_point(|&it| it <= cut_m) - 1;
            let t = (cut_m - along_m[leg]) / (along_m[leg + 1] - along_m[leg]);
            let course = grid.offset_m(path[leg].xy().into(), path[leg + 1].xy().into());
            Cut {
                leg,
                point: path[leg].lerp(&path[leg + 1], t),
                heading_deg: course.x.atan2(course.y).to_degrees().rem_euclid(360.0),
            }
        };
        for searcher in searchers {
            for radii in REACHES_RADII {
                let [leaving, rejoining] =
                    [-radii, radii].map(|it| cut_at(trouble_m + it * radius_m));
                if let Some(detour) = self.between_cuts(searcher, &leaving, &rejoining)? {
                    let points =
                        [&path[..=leaving.leg], &detour, &path[rejoining.leg + 1..]].concat();
                    let on_map = Vec::from_iter(points.into_iter().map(|it| grid.point_to_map(it)));
                    return Ok(Some(
                        cruise.clone().with_route(searchers[1].route(&on_map)?),
                    ));
                }
            }
        }
        Ok(None)
    }

    fn between_cuts(
        &self,
        searcher: &Planner,
        from: &Cut,
        to: &Cut,
    ) -> Result<Option<Vec<Point3<f64>>>> {
        let grid = self.planner.terrain().frame();
        let place = |cut: &Cut| {
            at_altitude(
                searcher,
                Place::new(grid.to_map(cut.point.xy().into())),
                cut.point.z,
            )
        };
        let trip = Trip::new(place(from)?, place(to)?)
            .leaving_deg(from.heading_deg)
            .arriving_deg(to.heading_deg);
        match self
            .search(searcher, &trip)
            .and_then(|search| run_for(search, QUICK_WORK))
        {
            Err(Error::NoRoute(_)) => Ok(None),
            detour => Ok(detour?.map(|it| self.path_of(&it))),
        }
    }

    pub(super) fn square_round(&self, at: Point2<f64>) -> Zone {
        let grid = self.planner.terrain().frame();
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        Zone::new(corners.map(|corner| {
            Location::from(grid.to_map(grid.moved(at.into(), Vector2::from(corner) * CLOSED_M)))
        }))
    }
}
