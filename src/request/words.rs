//! An outcome in words.

use super::outcome::{Answer, Outcome};
use super::results::{CostTable, DemInfo, SiteReach, Spot};
use super::summary::{self, angle, place};
use crate::message::{Message, message};
use crate::{Breach, Corridor, Frame, Report};

/// A wider table would not fit a terminal.
const MOST_COLUMNS_SHOWN: usize = 12;

impl Outcome {
    /// Its result in words and tables, if it has one. See [`Outcome::failure`] for why it has none.
    pub fn summary(&self) -> Option<Message> {
        let order = self.sites.join(", ").replace(char::is_control, " ");
        let order =
            (!order.is_empty()).then(|| message!("The sites are passed in this order: {order}."));
        Some(Message::join(
            [self.summary_of_answer()?].into_iter().chain(order),
            "\n",
        ))
    }

    fn summary_of_answer(&self) -> Option<Message> {
        Some(match self.answer.as_ref().ok()? {
            Answer::Plan(plan) => summary::of_plan(plan).into(),
            Answer::SmoothedMission(smoothed) => summary::of_plan(smoothed.plan()).into(),
            Answer::Mission(plan) => summary::of_mission(plan.mission(), plan.report()).into(),
            Answer::Sorties {
                sorties,
                photography,
            } => super::sorties::summary(sorties, photography.as_deref()).into(),
            Answer::NoRoute(_) => return None,
            Answer::Checked {
                report,
                vehicle,
                terrain,
                ..
            } => {
                let (limits, figures) = (summary::vehicle(vehicle), summary::of_report(report));
                message!(
                    "{limits}\n\n{figures}\n{}",
                    verdict(report, terrain.frame())
                )
            }
            Answer::Lifted {
                mission,
                report,
                items_before,
            } => format!(
                "{}\nIt had {items_before} items.",
                summary::of_mission(mission, report)
            )
            .into(),
            Answer::Unmended {
                breaches,
                labels,
                terrain,
                ..
            } => listing(breaches, labels, terrain.frame()),
            Answer::Reach(sites) => of_reach(sites).into(),
            Answer::Corridor(corridor) => of_corridor(corridor).into(),
            Answer::Matrix(table) => of_matrix(table).into(),
            Answer::Batch(tally) => {
                let (count, routed, no_route) = (tally.rows(), tally.routed, tally.no_route);
                let (rows, stopped, bad) = (
                    if count == 1 { "row" } else { "rows" },
                    tally.stopped,
                    tally.bad,
                );
                message!(
                    "{count} {rows}: {routed} routed, {no_route} with no route, {stopped} stopped, {bad} bad"
                )
            }
            Answer::Info(info) => of_info(info).into(),
            Answer::Fetched { terrain, .. } => format!("{}.", size(terrain.frame())).into(),
        })
    }
}

pub(super) fn verdict(report: &Report, frame: &Frame) -> Message {
    let conclusion = match report.breaches() {
        _ if report.keeps_every_limit() => "The route keeps every limit.".into(),
        [] => "The check is incomplete. No breach was found in the rest.".into(),
        breaches => listing(breaches, &report.labels, frame),
    };
    Message::join(report.unchecked().iter().cloned().chain([conclusion]), "\n")
}

fn listing(breaches: &[Breach], labels: &[String], frame: &Frame) -> Message {
    let lines = breaches.iter().zip(labels).map(|(breach, label)| {
        let at = place(frame, breach.at);
        message!("{label} at {at}: {}", breach.fault.message())
    });
    let total = match breaches.len() {
        1 => message!("1 breach."),
        count => message!("{count} breaches."),
    };
    Message::join(lines.chain([total]), "\n")
}

fn of_reach(sites: &SiteReach) -> String {
    let (reach, coverage) = (&sites.reach, sites.reach.coverage());
    let frame = reach.terrain().frame();
    let cells = frame.width() as u64 * frame.height() as u64;
    let kind = reach.cost_kind();
    let summary = format!(
        "Reached {}{}{} of {cells} cells ({:.1}%), {:.2} km². The greatest {} is {}.",
        if reach.is_inward() { "from " } else { "" },
        if reach.ignored_limits().is_empty() {
            ""
        } else {
            "at most "
        },
        coverage.cells,
        100.0 * coverage.cells as f64 / cells as f64,
        coverage.area_m2 / 1e6,
        kind.name(),
        kind.show(coverage.greatest_cost),
    );
    summary
        + &sites
            .served
            .as_ref()
            .map_or_else(String::new, |served| of_served(served, kind))
}

/// A line for each band, with its count and its share of all.
fn of_served(served: &crate::Served, kind: crate::CostKind) -> String {
    let total = served.total();
    let mut names = Vec::from_iter(
        served
            .levels
            .iter()
            .map(|&level| format!("up to {}", kind.show(level))),
    );
    names.extend(["beyond that", "not reached"].map(str::to_owned));
    let decimals = if total.abs() < 1000.0 { 2 } else { 0 };
    let rows = names
        .iter()
        .zip(served.by_band().into_iter().chain([served.unreached]));
    let shown = rows
        .enumerate()
        .filter(|&(band, (_, amount))| band < served.levels.len() || amount != 0.0);
    let lines = shown.map(|(_, (name, amount))| {
        let percent = if total == 0.0 {
            0.0
        } else {
            100.0 * amount / total
        };
        format!("\n  {name:<16}{amount:>12.decimals$}{percent:>7.1}%")
    });
    format!(
        "\nOf the {total:.decimals$} counted on the DEM:{}",
        String::from_iter(lines)
    )
}

fn of_corridor(corridor: &Corridor) -> String {
    let kind = corridor.cost_kind();
    format!(
        "The least {}{} is {}. Routes within {}% of that cover {:.2} km².",
        kind.name(),
        if corridor.ignored_limits().is_empty() {
            ""
        } else {
            ", with turns left free,"
        },
        kind.show(corridor.best_cost()),
        corridor.within_percent(),
        corridor.region().area_m2() / 1e6,
    )
}

fn of_matrix(table: &CostTable) -> String {
    let costs = table.matrix.costs();
    let routed = costs.iter().filter(|cost| !cost.is_nan()).count();
    let count = match table.matrix.ignored_limits()[..] {
        [] => format!("{routed} of {} pairs have a route.", costs.len()),
        _ => format!(
            "At most {routed} of {} pairs have a route, and each cost is a lower bound.",
            costs.len()
        ),
    };
    if table.goals.len() > MOST_COLUMNS_SHOWN {
        return format!("{count} The table is too wide to show; write it to a .csv file.");
    }
    let name = |name: &str| name.replace(char::is_control, " ");
    let cost = |cost: f64| match cost {
        0.0.. => table.matrix.cost_kind().show(cost),
        _ => "none".to_owned(),
    };
    format!(
        "{}\n{count}",
        aligned(&table.fields("from \\ to".to_owned(), name, cost))
    )
}

/// In columns: the first to the left, and the others to the right.
pub(super) fn aligned(lines: &[Vec<String>]) -> String {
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

fn size(frame: &Frame) -> String {
    let (columns, rows, [width_m, height_m]) = (frame.width(), frame.height(), frame.cell_m());
    let (width_km, height_km) = (columns as f64 * width_m / 1e3, rows as f64 * height_m / 1e3);
    format!("{columns} x {rows} cells, {width_km:.2} x {height_km:.2} km")
}

fn of_info(info: &DemInfo) -> String {
    let frame = info.terrain.frame();
    let [width_m, height_m] = frame.cell_m();
    let void_cells = info.statistics.void_cells;
    let void_percent = 100.0 * void_cells as f64 / (frame.width() * frame.height()) as f64;
    let range = info
        .statistics
        .range
        .map(|(low, high)| format!("{low:.1} to {high:.1} m"));
    let mut lines = vec![
        format!("size     {}", size(frame)),
        format!("cell     {width_m:.2} x {height_m:.2} m"),
        format!(
            "CRS      {}",
            frame
                .crs()
                .map_or("none; coordinates are metres", |crs| crs.name())
        ),
        format!("covers   {}", frame.extent()),
        format!("heights  {}", range.as_deref().unwrap_or("none")),
        format!("no data  {void_cells} cells ({void_percent:.1}%)"),
    ];
    lines.extend(info.spots.iter().map(|spot: &Spot| {
        let ground = spot
            .height_m
            .map_or("no data".into(), |ground_m| format!("{ground_m:.1} m"));
        let slope = spot.slope_deg.map_or(String::new(), |slope_deg| {
            format!(", slope {}", angle(slope_deg))
        });
        let at = place(frame, nalgebra::Point3::new(spot.map.x, spot.map.y, 0.0));
        format!(
            "at       {at} (cell:{:.1},{:.1}): {ground}{slope}",
            spot.cell.column, spot.cell.row
        )
    }));
    lines.join("\n")
}
