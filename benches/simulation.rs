//! How a step's cost grows with the number of vehicles: tanks and helicopters that patrol and hunt in the mountains.
//!
//!     cargo bench --no-default-features --bench simulation

use std::time::Instant;

use switchback::Result;
use switchback::sim::{Scenario, Simulation};

const STEPS: u32 = 600;

fn scenario(vehicles: usize) -> String {
    let mut text = "step = 0.1\n[terrain]\nfile = 'san_gabriel.tif'\n[teams.red]\nhunts = ['blue']\n[teams.blue]\nhunts = ['red']\n".to_owned();
    for team in ["red", "blue"] {
        for (vehicle, count) in [("tank", vehicles * 2 / 5), ("helicopter", vehicles / 10)] {
            text += &format!(
                "[[vehicles]]\nname = '{team} {vehicle}'\nteam = '{team}'\nvehicle = '{vehicle}'\ncount = {count}\n"
            );
            text += "start = 'anywhere'\nwander = 1500\nneighbours = 600\nrange-finder = 200\n";
        }
    }
    text
}

fn main() -> Result<()> {
    println!(
        "| Vehicles | Mean step | Slowest step | A vehicle's step | Times real time |\n| --- | --- | --- | --- | --- |"
    );
    for vehicles in [100, 300, 1000] {
        let mut simulation =
            Simulation::new(Scenario::parse(&scenario(vehicles), "dem/benchmark.toml")?);
        let steps_s = (0..STEPS).map(|_| {
            let began = Instant::now();
            simulation.step();
            began.elapsed().as_secs_f64()
        });
        let (total_s, slowest_s) = steps_s.fold((0.0, 0.0_f64), |(total_s, slowest_s), step_s| {
            (total_s + step_s, slowest_s.max(step_s))
        });
        let mean_s = total_s / f64::from(STEPS);
        let (each_us, pace) = (
            mean_s * 1e6 / vehicles as f64,
            simulation.time_s() / total_s,
        );
        println!(
            "| {vehicles} | {:.2} ms | {:.0} ms | {each_us:.1} µs | {pace:.0} |",
            mean_s * 1e3,
            slowest_s * 1e3
        );
    }
    Ok(())
}
