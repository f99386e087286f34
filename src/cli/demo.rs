//! `demo`: a helicopter crosses Mount St. Helens three ways.

use clap::Args;
use nalgebra::{Point2, Point3};
use serde_json::json;

use super::output::OutputFlags;
use super::print::Printer;
use super::{Status, summary};
use crate::export::json::path;
use crate::{LatLon, Limit, Planner, Result, Smoothing, Terrain, Vehicle};

const ST_HELENS: &[u8] = include_bytes!("../../dem/st_helens.tif");
const PICTURE: &str = "switchback-demo.png";
const WEST: LatLon = LatLon::new(46.2005, -122.2420);
const EAST: LatLon = LatLon::new(46.2005, -122.1350);

#[derive(Args)]
pub(super) struct Demo {
    #[command(flatten)]
    output: OutputFlags,
}

impl Demo {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.validate()?;
        let terrain = Terrain::from_geotiff_bytes(ST_HELENS)?;
        let planner = Planner::new(&terrain, Vehicle::helicopter());
        let hugging = hug_terrain(
            &terrain,
            planner.vehicle().limit(Limit::Clearance).unwrap_or(0.0),
        )?;
        let too_steep = planner.check(&hugging)?.len();
        let sighted = planner
            .clone()
            .smoothing(Smoothing::LineOfSight)
            .smooth(&hugging)?;
        let best = self.output.capped(planner.clone()).plan(WEST, EAST)?;

        let routes = [
            ("hugging", sighted.raw()),
            ("line of sight", sighted.route()),
            ("planned", best.route()),
        ];
        printer.json(&json!({
            "status": "ok", "hugging": path(sighted.raw()), "line_of_sight": path(sighted.route()), "route": path(best.route()),
        }));
        printer.text(format!(
            "Across Mount St. Helens, from {},{} to {},{}\n{}\n\n{}\n\
             hugging        follows the ground straight across, down into the crater; {too_steep} of its legs break a limit\n\
             line of sight  is that path smoothed: it passes from rim to rim, within the limits\n\
             planned        is the planner's own best, free to leave the straight line",
            WEST.lat,
            WEST.lon,
            EAST.lat,
            EAST.lon,
            summary::vehicle(planner.vehicle()),
            summary::table(&routes)
        ));
        let others = &routes[..2];
        if !self.output.output.is_empty() {
            return self
                .output
                .write(&best, others, printer)
                .map(|()| Status::Done);
        }
        #[cfg(feature = "viewer")]
        if !printer.wants_json {
            let viewer = crate::Viewer::new(planner).trip(crate::Trip::new(WEST, EAST));
            match others.iter().fold(viewer, |viewer, &(name, route)| viewer.route(name, route.clone())).show() {
                Err(crate::Error::Viewer(_)) => {
                    printer.note("\nThe viewer cannot open here (`switchback view` says why), so here is a picture.")
                }
                shown => return shown.map(|()| Status::Done),
            }
        }
        OutputFlags {
            output: vec![PICTURE.into()],
            ..OutputFlags::default()
        }
        .write(&best, others, printer)
        .map(|()| Status::Done)
    }
}

/// A point for each cell of the straight line, each raised until the legs beside it keep the clearance.
fn hug_terrain(terrain: &Terrain, clearance_m: f64) -> Result<Vec<Point3<f64>>> {
    let frame = terrain.frame();
    let (from, to) = (
        Point2::from(frame.locate(WEST)?),
        Point2::from(frame.locate(EAST)?),
    );
    let legs = (to - from).amax().ceil() as usize;
    let places = (0..=legs).map(|leg| from.lerp(&to, leg as f64 / legs as f64));
    let mut points: Vec<_> = places
        .map(|at| frame.point_to_map(at.coords.push(terrain.ground_m(at) + clearance_m).into()))
        .collect();
    let unlimited = Planner::new(terrain, Vehicle::air());
    for leg in 0..legs {
        let least_m = unlimited
            .route(&points[leg..leg + 2])?
            .measures()
            .least_clearance_m
            .unwrap_or(clearance_m);
        points[leg..leg + 2]
            .iter_mut()
            .for_each(|point| point.z += (clearance_m - least_m).max(0.0));
    }
    Ok(points)
}
