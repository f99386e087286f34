//! What a user of the command gets, beside petgraph's A* on an 8-move graph that is already built.

use std::io::Write;
use std::process::Command;

use serde_json::Value;
use switchback::{Limit, Moves, Planner, Smoothing, Terrain, Vehicle};

use crate::Result;
use crate::pairs::{Pair, with_and_without_routes};
use crate::peers::Stored;
use crate::table::{assert_equal, each, heading, mean, median, row, timed};

const BATCH_ROWS: usize = 1000;
/// A pair with no route can cost petgraph a search of everything, so fewer are timed.
const ONE_WITHOUT_ROUTE_IN: usize = 5;
const SLOPE_LIMITS: [Limit; 3] = [Limit::MaxClimb, Limit::MaxDescent, Limit::MaxSideSlope];
const SLOPE_DEG: f64 = 31.0;

/// The binary, with the DEM and the vehicle of one table.
struct Runner<'a> {
    dem: &'a str,
    terrain: &'a Terrain,
    vehicle: Vehicle,
    flags: Vec<String>,
}

pub fn compare(dem: &str, terrain: &Terrain, pair_count: usize) -> Result<()> {
    let runner = |vehicle: Vehicle| Runner {
        dem,
        terrain,
        flags: vec![format!("--vehicle={}", vehicle.name())],
        vehicle,
    };
    let mut limited = runner(Vehicle::land());
    for limit in SLOPE_LIMITS {
        limited.vehicle = limited.vehicle.with(limit, SLOPE_DEG);
        limited
            .flags
            .push(format!("--{}={SLOPE_DEG}", limit.name()));
    }
    limited.table(pair_count)?;
    // petgraph's graph is that of the exact line.
    let mut hiker = runner(Vehicle::hiker().on_its_line());
    hiker.flags.push("--tolerance=0".to_owned());
    hiker.table(pair_count)
}

impl Runner<'_> {
    fn table(&self, pair_count: usize) -> Result<()> {
        let exact = Planner::new(self.terrain, self.vehicle.clone())
            .moves(Moves::Eight)
            .smoothing(Smoothing::Off);
        let stored = Stored::build(&exact)?;
        let (batch, refused) = with_and_without_routes(&exact.prepared()?, BATCH_ROWS)?;
        let pairs = &batch[..pair_count.min(BATCH_ROWS)];
        let flags = self.flags.join(" ");
        heading(&format!(
            "{} {flags}: {} random pairs that have an 8-move route",
            self.dem,
            pairs.len()
        ));

        let (their_costs, petgraph) = each(pairs, |pair| stored.petgraph(pair));
        let mut planning = Vec::new();
        let mut whole = Vec::new();
        for &pair in pairs {
            let (result, seconds) = self.plan(pair)?;
            let figure = |name| {
                result["search"][name]
                    .as_f64()
                    .ok_or("a plan found no route")
            };
            planning.push(figure("seconds")? + figure("smoothing_seconds")?);
            whole.push(seconds);
        }
        let work = "A default plan, search plus smoothing, median";
        row(work, median(&planning), "petgraph", median(&petgraph));
        row(
            "The same, whole process",
            median(&whole),
            "petgraph",
            median(&petgraph),
        );

        let their_batch_s = mean(&petgraph) * BATCH_ROWS as f64;
        let peer = format!("petgraph, scaled from {}", pairs.len());
        let (_, default_s) = self.batch(&batch, &[])?;
        let work = format!("`batch` of {BATCH_ROWS} with the defaults, 2 threads, whole process");
        row(&work, default_s, &peer, their_batch_s);
        let (costs, exact_s) = self.batch(&batch, &["--moves=8", "--no-smooth"])?;
        assert_equal(&costs, &their_costs, "petgraph");
        row(
            "The same with `--moves 8 --no-smooth`",
            exact_s,
            &peer,
            their_batch_s,
        );
        self.without_routes(&stored, &refused, pair_count / ONE_WITHOUT_ROUTE_IN)
    }

    /// Of the pairs with no 8-move route, it times the first `most` for which the default moves find none either.
    fn without_routes(&self, stored: &Stored, refused: &[Pair], most: usize) -> Result<()> {
        let mut pairs = Vec::new();
        let mut ours = Vec::new();
        for &pair in refused {
            if pairs.len() == most {
                break;
            }
            let (result, seconds) = self.plan(pair)?;
            if result["status"] == "no-route" {
                pairs.push(pair);
                ours.push(seconds);
            }
        }
        let (_, petgraph) = each(&pairs, |pair| stored.petgraph(pair));
        let work = format!("{} pairs with no route, whole process, mean", pairs.len());
        row(&work, mean(&ours), "petgraph", mean(&petgraph));
        Ok(())
    }

    /// The result, and the seconds that the process took.
    fn plan(&self, pair: Pair) -> Result<(Value, f64)> {
        let [from, to] = pair.map(|end| format!("cell:{},{}", end.column, end.row));
        let ends = ["--from", &from, "--to", &to, "--json", "--no-explain"];
        let (output, seconds) = self.run("plan", &ends)?;
        Ok((serde_json::from_str(&output)?, seconds))
    }

    /// Each raw path's cost, and the seconds that the process took.
    fn batch(&self, pairs: &[Pair], flags: &[&str]) -> Result<(Vec<Option<f64>>, f64)> {
        let mut table = tempfile::NamedTempFile::with_suffix(".csv")?;
        writeln!(table, "id,from_x,from_y,to_x,to_y")?;
        for (id, pair) in pairs.iter().enumerate() {
            let [from, to] = pair.map(|end| self.terrain.frame().to_map(end));
            writeln!(table, "{id},{},{},{},{}", from.x, from.y, to.x, to.y)?;
        }
        let path = table.path().to_string_lossy();
        let (output, seconds) = self.run("batch", &[&[&*path, "--threads=2"], flags].concat())?;
        let mut costs = Vec::new();
        for line in output.lines() {
            costs.push(serde_json::from_str::<Value>(line)?["raw"]["cost"].as_f64());
        }
        if costs.iter().flatten().count() != pairs.len() {
            return Err("a batch did not route every row".into());
        }
        Ok((costs, seconds))
    }

    fn run(&self, command: &str, arguments: &[&str]) -> Result<(String, f64)> {
        let mut process = Command::new(env!("CARGO_BIN_EXE_switchback"));
        process
            .args([command, self.dem])
            .args(arguments)
            .args(&self.flags);
        let (output, seconds) = timed(|| process.output());
        Ok((String::from_utf8(output?.stdout)?, seconds))
    }
}
