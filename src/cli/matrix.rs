//! `matrix`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use serde_json::json;

use super::embedded::{Made, call};
use super::flags::sites::{self, Site};
use super::flags::{DemFlags, SpreadFlags, VehicleFlags, spread};
use super::output::keep_all;
use super::print::{Printer, warn};
use super::{Status, progress};
use crate::error::{Error, Result};
use crate::export::csv::{number_field, text_field};
use crate::export::reach::noting_ignored;
use crate::output::Staged;
use crate::planner::CostMatrix;
use crate::terrain::Frame;

/// A wider table would not fit a terminal.
const MOST_COLUMNS_SHOWN: usize = 12;

#[derive(Args)]
#[command(group(ArgGroup::new("starts").required(true)))]
pub(super) struct Matrix {
    #[command(flatten)]
    dem: DemFlags,
    /// The starts: a CSV file with the columns name,lat,lon or name,x,y, or a layer of points
    #[arg(value_name = "SITES", group = "starts")]
    sites: Option<PathBuf>,
    /// A start, or a file of them, in place of SITES. May be repeated
    #[arg(
        long,
        value_name = "POINT|FILE",
        allow_hyphen_values = true,
        group = "starts"
    )]
    from: Vec<String>,
    /// A goal, or a file of them [default: the starts themselves]. May be repeated
    #[arg(long, value_name = "POINT|FILE", allow_hyphen_values = true)]
    to: Vec<String>,
    /// Write the table as .csv, with a row for each start and a column for each goal
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out costs over this: metres, seconds or joules, or with a unit, as in 5km, 90min, 2h or 3kWh
    #[arg(long, value_name = "COST", allow_hyphen_values = true)]
    max_cost: Option<String>,
    #[command(flatten)]
    vehicle: VehicleFlags,
    #[command(flatten)]
    search: SpreadFlags,
}

impl Matrix {
    pub fn run(&self, printer: &Printer) -> Result<Status> {
        self.output.as_deref().map(check_name).transpose()?;
        let max_cost = spread::max_cost(self.max_cost.as_deref(), self.vehicle.cost_kind()?)?;
        let terrain = self.dem.open(printer, || {
            let mut all = self.starts(None)?;
            all.extend(sites::sites("--to", &self.to, None)?);
            Ok(sites::locations(&all))
        })?;
        let starts = self.starts(Some(terrain.frame()))?;
        let others = sites::sites("--to", &self.to, Some(terrain.frame()))?;
        let goals = if others.is_empty() { &starts } else { &others };
        let planner = self.search.apply(self.vehicle.planner(&terrain)?)?;
        let [from, to] = [&starts, goals].map(|it| sites::places(it, &terrain, planner.vehicle()));
        let matrix = progress::during("searching", || planner.matrix(&from, &to, max_cost));
        let matrix = matrix.map_err(|error| match (error, &self.sites) {
            (Error::Setting { setting, problem }, Some(path)) if setting == "--from" => {
                Error::file(path, problem)
            }
            (other, _) => other,
        })?;
        warn(matrix.warnings());

        let table = Table {
            matrix,
            starts: &starts,
            goals,
        };
        let outputs = self.output.iter();
        keep_all(
            outputs.map(|path| Staged::of_bytes(path, table.csv().as_bytes())),
            printer,
        )?;
        printer.json(&noting_ignored(
            table.json(),
            &table.matrix.ignored_limits(),
        ));
        printer.text(table.summary());
        call::keep(|| Made::Matrix(terrain, table.csv()));
        Ok(Status::Done)
    }

    fn starts(&self, frame: Option<&Frame>) -> Result<Vec<Site>> {
        match &self.sites {
            Some(path) => sites::in_file(path, frame),
            None => sites::sites("--from", &self.from, frame),
        }
    }
}

/// Refuses an output that is not named as CSV.
pub(super) fn check_name(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("csv") {
        return Ok(());
    }
    Err(Error::file(
        path,
        "is written as CSV. End its name with .csv",
    ))
}

/// A matrix with the names of its rows and columns.
struct Table<'a> {
    matrix: CostMatrix,
    starts: &'a [Site],
    goals: &'a [Site],
}

impl Table<'_> {
    fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.matrix.costs().chunks_exact(self.goals.len())
    }

    /// The header and then each row, with every name and cost put into words.
    fn fields(
        &self,
        corner: String,
        name: impl Fn(&str) -> String,
        cost: impl Fn(f64) -> String,
    ) -> Vec<Vec<String>> {
        let mut header = vec![corner];
        header.extend(self.goals.iter().map(|goal| name(&goal.name)));
        let mut lines = vec![header];
        for (start, costs) in self.starts.iter().zip(self.rows()) {
            let mut line = vec![name(&start.name)];
            line.extend(costs.iter().copied().map(&cost));
            lines.push(line);
        }
        lines
    }

    fn csv(&self) -> String {
        let corner = self.matrix.cost_kind().column_name();
        let lines = self.fields(corner, text_field, number_field);
        lines.iter().map(|line| line.join(",") + "\n").collect()
    }

    fn json(&self) -> serde_json::Value {
        let names = |sites: &[Site]| Vec::from_iter(sites.iter().map(|site| site.name.clone()));
        json!({
            "status": "ok", "version": 1, "objective": self.matrix.cost_kind().name(), "unit": self.matrix.unit(),
            "from": names(self.starts), "to": names(self.goals), "costs": Vec::from_iter(self.rows()),
        })
    }

    fn summary(&self) -> String {
        let costs = self.matrix.costs();
        let routed = costs.iter().filter(|cost| !cost.is_nan()).count();
        let count = match self.matrix.ignored_limits()[..] {
            [] => format!("{routed} of {} pairs have a route.", costs.len()),
            _ => format!(
                "At most {routed} of {} pairs have a route, and each cost is a lower bound.",
                costs.len()
            ),
        };
        if self.goals.len() > MOST_COLUMNS_SHOWN {
            return format!("{count} The table is too wide to show; -o FILE.csv writes it.");
        }
        let name = |name: &str| name.replace(char::is_control, " ");
        let cost = |cost: f64| match cost {
            0.0.. => self.matrix.cost_kind().show(cost),
            _ => "none".to_owned(),
        };
        let lines = self.fields("from \\ to".to_owned(), name, cost);
        format!("{}\n{count}", aligned(&lines))
    }
}

/// In columns: the first to the left, and the others to the right.
fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let mut text = String::new();
    for line in lines {
        text += &format!("{:1$}", line[0], widths[0]);
        for (field, width) in line.iter().zip(&widths).skip(1) {
            text += &format!("  {field:>width$}");
        }
        text.push('\n');
    }
    text
}
