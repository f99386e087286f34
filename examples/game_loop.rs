//! A tank crosses a map on which craters keep falling. It plans for half a millisecond in each frame.

use std::time::Duration;

use switchback::sim::{Follower, Landscape};
use switchback::{Edit, GridPoint, Planner, Search, Trip, Vehicle, Window};

const FRAME_S: f64 = 1.0 / 60.0;
const SLICE: Duration = Duration::from_micros(500);
const FRAMES_A_CRATER: u32 = 600;

fn main() -> switchback::Result<()> {
    let map = Landscape::new(3)
        .size(256, 256)
        .cell_m(2.0)
        .relief_m(25.0)
        .generate()?;
    let frame = map.terrain().frame();
    let mut planner = Planner::new(map.terrain(), Vehicle::tank()).on_the_callers_thread();
    let goal = GridPoint::new(235.0, 225.0);
    let mut tank = Follower::new(GridPoint::new(20.0, 30.0), 0.0, 90.0, 60.0);
    let mut search: Option<Search> = None;

    for frame_number in 1.. {
        let time_s = f64::from(frame_number) * FRAME_S;
        let at = tank.at();
        // A shell lands a little way ahead.
        if frame_number % FRAMES_A_CRATER == 0 && frame.distance_m(at, goal) > 120.0 {
            let window = Window::new(at.column as usize + 12, at.row as usize + 12, 9, 9);
            let change = planner.edit(&Edit::Heights(window, vec![-10.0; 81]))?;
            if planner.is_broken_by(&change, &tank.way_ahead(frame))? {
                println!("{time_s:5.1} s: a crater has broken the route");
                tank.halt();
            }
        }

        if tank.has_arrived() && search.is_none() {
            if frame.distance_m(at, goal) < 0.01 {
                println!("{time_s:5.1} s: arrived");
                break;
            }
            search = Some(planner.search(&Trip::new(tank.end(&planner), goal))?);
        }
        if let Some(done) = search.take_if(|search| search.run_for(SLICE)) {
            let plan = done.finish()?;
            // The search saw the world as it was when it began.
            if planner.check(plan.route().points())?.is_empty() {
                println!(
                    "{time_s:5.1} s: following a route of {:.0} m",
                    plan.route().length_m()
                );
                tank.follow(plan.route())?;
            }
        }
        tank.advance(&planner, FRAME_S, f64::INFINITY);
    }
    Ok(())
}
