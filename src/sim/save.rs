//! Saving a simulation, and going on from a save.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::simulation::State;
use super::{Scenario, Simulation};
use crate::io::output::write_whole;
use crate::io::text::read_text;
use crate::{Error, Result};

const FORMAT: &str = "switchback-simulation";
const VERSION: u64 = 2;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Save<Held> {
    format: String,
    version: u64,
    /// What the scenario must still have for the state to mean anything.
    cells: [usize; 2],
    vehicles: Vec<String>,
    /// Version 1 has none.
    #[serde(default)]
    edits: u64,
    state: Held,
}

fn outline(scenario: &Scenario) -> ([usize; 2], Vec<String>) {
    let frame = scenario.terrain.frame();
    (
        [frame.width(), frame.height()],
        scenario
            .roles
            .iter()
            .map(|role| role.name.clone())
            .collect(),
    )
}

impl Simulation {
    /// Writes its state as JSON, whole or not at all. The same steps always give the same bytes.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (cells, vehicles) = outline(&self.scenario);
        let save = Save {
            format: FORMAT.to_owned(),
            version: VERSION,
            cells,
            vehicles,
            edits: self.scenario.edits,
            state: &self.state,
        };
        let bytes = serde_json::to_vec(&save)
            .map_err(|cause| Error::file(&path, format!("cannot be written: {cause}")))?;
        write_whole(&[(path.as_ref(), &bytes)])
    }

    /// Goes on from a save of this scenario, exactly as if it had not stopped.
    ///
    /// A save holds neither ground nor vehicles. After spawns or edits, give the [`scenario`](Self::scenario) of a simulation
    /// that has had the same ones. A search that was under way during an edit starts again on the new ground.
    pub fn resume(scenario: Scenario, path: impl AsRef<Path>) -> Result<Self> {
        let (text, refuse) = (read_text(path.as_ref())?, |problem: String| {
            Error::file(&path, problem)
        });
        let damaged = |cause: &dyn std::fmt::Display| {
            refuse(format!(
                "is damaged, or is not a saved simulation: {cause}. Use another save, or start afresh"
            ))
        };
        let header: Header = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        if header.format != FORMAT {
            return Err(damaged(&format!("its format is '{}'", header.format)));
        }
        if !(1..=VERSION).contains(&header.version) {
            return Err(refuse(format!(
                "is a save of version {}, and this Switchback reads 1 to {VERSION}. Use a newer one",
                header.version
            )));
        }
        let Save::<State> {
            cells,
            vehicles,
            edits,
            state,
            ..
        } = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        if (cells, vehicles) != outline(&scenario) {
            return Err(refuse(
                "was saved from a scenario with other ground or other vehicles. Give the scenario that made it".into(),
            ));
        }
        if edits != scenario.edits {
            return Err(refuse(format!(
                "was saved after {edits} edits of its world, and this scenario has had {}. Make the same edits first",
                scenario.edits
            )));
        }
        let (count, members) = (
            scenario.roles.len(),
            scenario
                .roles
                .iter()
                .filter(|role| role.member.is_some())
                .count(),
        );
        let is_sound = state.agents.len() == count
            && state.tick < 1 << 52
            && state.fleet.is_sound(members)
            && state
                .chases
                .iter()
                .all(|chase| chase.planner < scenario.planners.len() && chase.prey < count)
            && state
                .agents
                .iter()
                .zip(&scenario.roles)
                .all(|(agent, role)| {
                    agent.follower.is_sound(scenario.terrain.frame())
                        && agent.prey.is_none_or(|prey| prey < count)
                        && agent.next_patrol_point < role.patrol.len().max(1)
                        && agent.engagements.max(state.shared_searches) < 1 << 52
                });
        if is_sound {
            Ok(Self::at(scenario, state))
        } else {
            Err(damaged(&"its values do not fit the scenario"))
        }
    }
}
