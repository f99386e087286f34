//! The cruise of a sortie: its passes as they are drawn, and planned routes to, between and from them.

use nalgebra::{Point2, Point3};

use super::airframe::{Airframe, pitch_grades};
use super::allowance::at_altitude;
use super::pipeline::Pipeline;
use super::plan_aeroplane::run_for;
use super::work::Pass;
use crate::error::Result;
use crate::planner::{Place, Plan, Planner, Trip};
use crate::route::{Breach, Fault};
use crate::terrain::GridPoint;
use crate::vehicle::Limit;

/// The ground along a pass is looked at this often, to choose the altitudes at its ends.
const STEP_M: f64 = 20.0;
/// A rotorcraft goes straight to a pass that is this near, over whatever ground there is.
const LONGEST_HOP_M: f64 = 300.0;
/// A transit's point that is this near to a pass's end is left to the altitude solver.
const AT_END_M: f64 = 1.0;

/// One end of a transit.
#[derive(Clone, Copy)]
struct Gate {
    place: Place,
    heading_deg: Option<f64>,
    /// If it is the end of a pass.
    point: Option<Point3<f64>>,
}

impl Pipeline<'_> {
    /// The way from the trip's start to its goal, through any passes. `None` if a search used up its work.
    pub(super) fn cruise(
        &self,
        searcher: &Planner,
        trip: &Trip,
        most_work: u64,
    ) -> Result<Option<Plan>> {
        if self.passes.is_empty() {
            return run_for(self.search(searcher, trip)?, most_work);
        }
        let lines = self
            .passes
            .iter()
            .map(|pass| self.line_of(pass, searcher))
            .collect::<Result<Vec<_>>>()?;
        let [leaving_deg, arriving_deg] = trip.headings_deg();
        let end = |place, heading_deg| Gate {
            place,
            heading_deg,
            point: None,
        };
        let mut gates = vec![end(trip.start(), leaving_deg)];
        for line in &lines {
            let last = line.len() - 1;
            gates.extend([
                self.gate(line[0], [line[0], line[1]]),
                self.gate(line[last], [line[last - 1], line[last]]),
            ]);
        }
        gates.push(end(trip.goals()[0], arriving_deg));
        let transit = |ends: &[Gate]| self.transit(searcher, [ends[0], ends[1]], most_work);
        let transits = searcher.threads().map(gates.chunks(2), transit);
        let mut path = Vec::new();
        for (index, transit) in transits.into_iter().enumerate() {
            let Some(transit) = transit? else {
                return Ok(None);
            };
            path.extend(
                transit
                    .into_iter()
                    .chain(lines.get(index).into_iter().flatten().copied()),
            );
        }
        let points = Vec::from_iter(path.into_iter().map(|point| self.planner.on_map(point)));
        Ok(Some(Plan::of(self.planner.route(&points)?)))
    }

    /// Its corners at its height, or higher where the aircraft could not otherwise climb and sink as the ground does.
    fn line_of(&self, pass: &Pass, searcher: &Planner) -> Result<Vec<Point3<f64>>> {
        let grid = self.planner.terrain().frame();
        let grades = pitch_grades(searcher.vehicle())
            .times(searcher.vehicle().least_pitch_fraction_in_wind());
        let wanted_m =
            |at| (pass.datum)(at).map_or(f64::NEG_INFINITY, |datum_m| datum_m + pass.height_m);
        let (mut corners_m, mut samples_m) = (vec![0.0], Vec::new());
        for &[from, to] in pass.track.array_windows() {
            let (before_m, run_m) = (corners_m[corners_m.len() - 1], grid.run_m(from, to));
            let steps = (run_m / STEP_M).ceil().max(1.0);
            let fractions = (0..=steps as u32).map(|step| f64::from(step) / steps);
            samples_m
                .extend(fractions.map(|t| [before_m + t * run_m, wanted_m(from.lerp(&to, t))]));
            corners_m.push(before_m + run_m);
        }
        let corner = |(&at, along_m): (&Point2<f64>, f64)| {
            let needed_m = |&[there_m, altitude_m]: &[f64; 2]| {
                altitude_m
                    - (grades.up * (there_m - along_m)).max(grades.down * (along_m - there_m))
            };
            let altitude_m = samples_m.iter().map(needed_m).fold(wanted_m(at), f64::max);
            let place = at_altitude(searcher, GridPoint::from(at).into(), altitude_m)?;
            Ok(at
                .coords
                .push(searcher.resting_altitude_m(place)?.unwrap_or(altitude_m))
                .into())
        };
        pass.track.iter().zip(corners_m).map(corner).collect()
    }

    fn gate(&self, point: Point3<f64>, [from, to]: [Point3<f64>; 2]) -> Gate {
        let course = self
            .planner
            .terrain()
            .frame()
            .offset_m(from.xy().into(), to.xy().into());
        let is_aeroplane = Airframe::of(self.planner.vehicle()) == Airframe::Aeroplane;
        Gate {
            place: Place::new(GridPoint::from(point.xy())).above_sea_m(point.z),
            heading_deg: is_aeroplane.then(|| course.x.atan2(course.y).to_degrees()),
            point: Some(point),
        }
    }

    /// Its points, but for those that are the ends of passes.
    fn transit(
        &self,
        searcher: &Planner,
        [from, to]: [Gate; 2],
        most_work: u64,
    ) -> Result<Option<Vec<Point3<f64>>>> {
        let grid = self.planner.terrain().frame();
        if let (Some(first), Some(last), None) = (from.point, to.point, from.heading_deg) {
            let is_mended_by_height = |breach: &Breach| {
                matches!(
                    breach.fault,
                    Fault::Limit {
                        limit: Limit::Clearance | Limit::MaxAgl,
                        ..
                    }
                ) && grid.run_m(first.xy(), last.xy()) <= LONGEST_HOP_M
            };
            if searcher
                .check(&[first, last].map(|it| searcher.on_map(it)))?
                .iter()
                .all(is_mended_by_height)
            {
                return Ok(Some(Vec::new()));
            }
        }
        let trip =
            Trip::new(from.place, to.place).on_headings_deg([from.heading_deg, to.heading_deg]);
        let is_at = |gate: Gate, point: &Point3<f64>| {
            gate.point
                .is_some_and(|it| grid.run_m(it.xy(), point.xy()) < AT_END_M)
        };
        Ok(
            run_for(self.search(searcher, &trip)?, most_work)?.map(|plan| {
                let mut path = self.path_of(&plan);
                path.retain(|point| !is_at(from, point) && !is_at(to, point));
                path
            }),
        )
    }
}
