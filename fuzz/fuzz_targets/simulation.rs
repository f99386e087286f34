#![no_main]

use switchback::sim::{Scenario, Simulation};

const SCENARIO: &str = include_str!("../../tests/fixtures/scenario_v1.toml");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // As a save of a known scenario, and then run, since a save may hold values that only a step trips over.
    let scenario = Scenario::parse(SCENARIO, "scenario.toml").expect("the fixture");
    if let Ok(mut simulation) =
        Simulation::resume(scenario, switchback_fuzz::save("save.json", bytes))
    {
        (0..5).for_each(|_| drop(simulation.step()));
    }
    // As a scenario, on small ground of its own.
    let text = String::from_utf8_lossy(bytes);
    let _ = Scenario::parse(
        &format!("{text}\n[terrain]\ngenerate = {{ size = [40, 40] }}"),
        "scenario.toml",
    );
});
