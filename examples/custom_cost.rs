//! A cost of your own: a walker who would go a long way round to stay below the snow.

use switchback::{LatLon, Planner, Step, StepCost, Terrain, Vehicle};

struct ShunSnow {
    snow_line_m: f64,
}

impl StepCost for ShunSnow {
    fn cost(&self, step: &Step) -> f64 {
        step.length_m()
            * if step.altitude_m > self.snow_line_m {
                5.0
            } else {
                1.0
            }
    }

    // True of every step, and it lets the search aim at the goal.
    fn least_per_m(&self) -> f64 {
        1.0
    }
}

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let quickest = Planner::new(&terrain, Vehicle::hiker());
    let below_snow = quickest.clone().custom_cost(ShunSnow {
        snow_line_m: 1400.0,
    });

    for (name, planner) in [("quickest", quickest), ("below the snow", below_snow)] {
        let plan = planner.plan(
            LatLon::new(46.2005, -122.242),
            LatLon::new(46.2005, -122.135),
        )?;
        let highest_m = plan
            .route()
            .points()
            .iter()
            .map(|point| point.z)
            .fold(f64::MIN, f64::max);
        println!(
            "{name:>14}: {:.0} m long, highest waypoint at {highest_m:.0} m",
            plan.route().length_m()
        );
    }
    Ok(())
}
