//! `plan`.

use std::time::Duration;

use clap::Args;
use indicatif::HumanCount;
use serde_json::Value;

use super::embedded::{Made, call};
use super::flags::downloads::locations;
use super::flags::{DemFlags, SearchFlags, TripFlags, VehicleFlags};
use super::output::{OutputFlags, write_all};
use super::print::Printer;
use super::progress::{self, Progress};
use super::{Status, no_route, summary};
use crate::error::{Error, Result};
use crate::export::Subject;
use crate::mission::{Diagnosis, MissionOptions, MissionPlan};
use crate::planner::{Plan, Planner, Trip};

use crate::terrain::Terrain;

const TIME_PER_REPORT: Duration = Duration::from_millis(100);

#[derive(Args)]
pub(super) struct PlanRoute {
    #[command(flatten)]
    trip: TripFlags,
    /// If there is no route, say so at once: look for no proof, try no looser limits and draw no picture
    #[arg(long)]
    no_explain: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    dem: DemFlags,
}

impl PlanRoute {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.validate()?;
        let trip = self.trip.trip()?;
        let terrain = self.dem.open(printer, || Ok(locations(&trip)))?;
        let trip = self
            .trip
            .completed(trip, &terrain, &self.vehicle.vehicle()?)?;
        self.vehicle.take_off_at(trip.start().location());
        if let Some(options) = self.output.mission_options()? {
            return self.run_mission(&terrain, &trip, options, printer);
        }
        let planner = match call::warm_planner() {
            Some(planner) => planner,
            None => self.for_one_query(self.vehicle.planner(&terrain)?)?,
        };
        let planner = self.output.capped(planner);
        match plan_in_view(&planner, &trip) {
            Err(Error::NoRoute(failure)) if !self.no_explain => {
                self.explain(|| planner.explain_route(&trip, &failure), printer)
            }
            plan => deliver(&plan?, &self.output, printer),
        }
    }

    fn run_mission(
        &self,
        terrain: &Terrain,
        trip: &Trip,
        mut options: MissionOptions,
        printer: &Printer,
    ) -> Result<Status> {
        let (planner, coarse) = self.vehicle.full_and_coarse_planners(terrain)?;
        let planner = self.for_one_query(planner)?;
        if let Some(coarse) = coarse {
            options = options.search_first_with(self.for_one_query(coarse)?);
        }
        match progress::during("planning the mission", || {
            planner.plan_mission(trip, &options)
        }) {
            Err(Error::NoRoute(failure)) if !self.no_explain => self.explain(
                || planner.explain_mission(trip, &options, &failure),
                printer,
            ),
            plan => deliver_mission(&plan?, &self.output, printer),
        }
    }

    fn for_one_query(&self, planner: Planner) -> Result<Planner> {
        Ok(self.search.apply(planner)?.cache_bytes(0))
    }

    fn explain(
        &self,
        diagnose: impl FnOnce() -> Result<Diagnosis>,
        printer: &Printer,
    ) -> Result<Status> {
        let why = progress::during("no route; finding out why", diagnose)?;
        no_route::deliver(&why, &self.output.output, printer)
    }
}

fn plan_in_view(planner: &Planner, trip: &Trip) -> Result<Plan> {
    let spinner = Progress::spinner("searching");
    let mut search = planner.search(trip)?;
    while !search.run_for(TIME_PER_REPORT) {
        spinner.say(format!(
            "searching: {} nodes expanded",
            HumanCount(search.expanded())
        ));
    }
    search.finish()
}

pub(super) fn deliver(plan: &Plan, output: &OutputFlags, printer: &Printer) -> Result<Status> {
    output.write(plan, &[], printer)?;
    call::keep(|| Made::Plan(plan.clone()));
    warn_of_search(plan, printer);
    printer.json(&result(plan));
    printer.text(summary::of_plan(plan));
    Ok(Status::Done)
}

pub(super) fn deliver_mission(
    plan: &MissionPlan,
    output: &OutputFlags,
    printer: &Printer,
) -> Result<Status> {
    let subject = Subject::Mission(plan);
    // The cap was on the mission's waypoints, and the line that it flies has more points.
    let options = output.options()?.max_waypoints(usize::MAX);
    write_all(&output.output, subject, &options, plan.notes(), printer)?;
    call::keep(|| Made::Mission(plan.clone()));
    warn_of_search(plan.cruise(), printer);
    printer.json(&with_timings(subject.json(), plan.cruise()));
    printer.text(summary::of_mission(plan.mission(), plan.report()));
    Ok(Status::Done)
}

fn warn_of_search(plan: &Plan, printer: &Printer) {
    for snap in plan.snaps() {
        printer.note(summary::of_snap(plan.route().terrain().frame(), snap));
    }
    if let Some(why) = plan.stopped() {
        printer.note(format!(
            "warning: the route keeps every limit, but a better one may exist, as {why}"
        ));
    }
}

pub(super) fn result(plan: &Plan) -> Value {
    with_timings(Subject::Plan(plan, &[]).json(), plan)
}

fn with_timings(mut result: Value, plan: &Plan) -> Value {
    if let Some(why) = plan.stopped() {
        result["search"]["stopped"] = why.to_string().into();
    }
    result["search"]["seconds"] = plan.search_time().as_secs_f64().into();
    result["search"]["smoothing_seconds"] = plan.smoothing_time().as_secs_f64().into();
    result
}
