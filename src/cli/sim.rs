//! `sim`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use switchback::sim::{Scenario, Simulation, Unit};
use switchback::{Result, Status, refuse_to_write};

use super::console::Console;

/// Run a scenario of vehicles that patrol, hunt and haul, and print what happens as lines of JSON
#[derive(Args)]
pub(super) struct Sim {
    /// The scenario: a TOML file
    scenario: PathBuf,
    /// Run this many more steps [default: the scenario's ticks]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Save the state at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a save of this scenario
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Put each vehicle's track in the summary
    #[arg(long)]
    tracks: bool,
    /// Watch it in a window, until that is closed. With --ticks, those are run first
    #[cfg(feature = "viewer")]
    #[arg(long)]
    view: bool,
    /// Save a view of the last step as a PNG. Needs no display
    #[cfg(feature = "viewer")]
    #[arg(long, value_name = "FILE.png", conflicts_with = "view")]
    screenshot: Option<PathBuf>,
}

impl Sim {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let scenario = Scenario::open(&self.scenario)?;
        self.refuse_outputs(&scenario)?;
        let terrain = scenario.terrain().clone();
        terrain.warnings().iter().for_each(|it| console.notice(it));
        let ticks = self.ticks.unwrap_or(scenario.ticks());
        #[cfg(feature = "viewer")]
        let ticks = if self.view {
            self.ticks.unwrap_or(0)
        } else {
            ticks
        };
        let mut simulation = match &self.resume {
            Some(path) => Simulation::resume(scenario, path)?,
            None => Simulation::new(scenario),
        };
        for _ in 0..ticks {
            if console.has_no_reader() && self.only_prints() {
                return Ok(Status::Done);
            }
            simulation
                .step()
                .iter()
                .for_each(|event| console.line(json!(event)));
        }
        #[cfg(feature = "viewer")]
        match &self.screenshot {
            Some(path) => simulation.screenshot(path)?,
            None if self.view => simulation.view()?,
            None => {}
        }
        self.save
            .iter()
            .try_for_each(|path| simulation.save(path))?;
        let vehicles: Value = simulation
            .vehicles()
            .map(|vehicle| self.summary(vehicle))
            .collect();
        terrain.late_warning().inspect(|it| console.notice(it));
        console.line(json!({
            "status": "ok", "event": "summary", "tick": simulation.tick(), "time_s": simulation.time_s(),
            "shared_searches": simulation.shared_searches(), "vehicles": vehicles,
        }));
        Ok(Status::Done)
    }

    /// A simulation may be saved over the save that it resumes.
    fn refuse_outputs(&self, scenario: &Scenario) -> Result<()> {
        let outputs = self.save.iter();
        #[cfg(feature = "viewer")]
        let outputs = outputs.chain(&self.screenshot);
        refuse_to_write(
            &Vec::from_iter(outputs.map(PathBuf::as_path)),
            scenario.files(),
        )
    }

    fn only_prints(&self) -> bool {
        #[cfg(feature = "viewer")]
        if self.view || self.screenshot.is_some() {
            return false;
        }
        self.save.is_none()
    }

    fn summary(&self, vehicle: Unit) -> Value {
        let point = |at: switchback::nalgebra::Point3<f64>| json!([at.x, at.y, at.z]);
        let neighbours = vehicle.neighbours().map(|all| {
            all.iter().map(|other| json!({"vehicle": other.index, "distance_m": other.distance_m, "bearing_deg": other.bearing_deg})).collect::<Value>()
        });
        let mut summary = json!({
            "name": vehicle.name(), "mode": vehicle.mode().name(), "goal": vehicle.activity(), "partial": vehicle.is_partial(),
            "at": point(vehicle.point()), "heading_deg": vehicle.body().heading_deg, "travelled_m": vehicle.travelled_m(),
            "engagements": vehicle.engagements(), "fuel_m": vehicle.fuel_m(), "delivered": vehicle.delivered(),
            "trust": vehicle.delivered().map(|_| vehicle.trust().into_iter().collect::<Value>()),
            "ranges_m": vehicle.ranges().map(|(ranges, _)| ranges.distances_m().to_vec()),
            "neighbours": neighbours, "sectors": vehicle.sectors(),
            "points": self.tracks.then(|| vehicle.track().into_iter().map(point).collect::<Value>()),
        });
        summary
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, value| !value.is_null()));
        summary
    }
}
