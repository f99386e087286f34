//! Lines as other programs draw or record them, and their check.

mod jitter;

use nalgebra::Point3;

use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::planner::Planner;
use crate::route::{Breach, Fault, LowPoint, Report};
use crate::units::station_name;
use crate::vehicle::Limit;

/// Segments whose ends are this close, in cells, were cut for some reason other than a gap.
const JOINED_CELLS: f64 = 1e-3;

/// One line of a file: a drawn route, or a recorded track with a gap wherever the recording paused.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub(crate) segments: Vec<Vec<Point3<f64>>>,
    /// Its format is one that GPS receivers write.
    pub(crate) may_be_recorded: bool,
    /// Its points have times, so it was recorded.
    pub(crate) has_times: bool,
    /// What was doubtful in reading its file.
    pub(crate) notes: Vec<Notice>,
}

impl Line {
    /// A line through these points, in the DEM's coordinates and metres.
    pub fn new(points: Vec<Point3<f64>>) -> Self {
        Self::in_segments(vec![points])
    }

    /// A line that is not travelled from the end of one segment to the start of the next.
    pub fn in_segments(mut segments: Vec<Vec<Point3<f64>>>) -> Self {
        segments.retain(|segment| !segment.is_empty());
        Self {
            segments,
            may_be_recorded: false,
            has_times: false,
            notes: Vec::new(),
        }
    }

    /// Marks it as one that a GPS may have recorded, so that any jitter found in it is not taken for turns.
    #[must_use]
    pub fn recorded(self) -> Self {
        Self {
            may_be_recorded: true,
            ..self
        }
    }

    /// Its points, segment by segment.
    pub fn segments(&self) -> &[Vec<Point3<f64>>] {
        &self.segments
    }
}

impl Planner {
    /// Measures each segment of each line, and finds each place where one breaks a limit.
    pub fn check_lines(&self, lines: &[Line]) -> Result<Report> {
        let mut report = Report::default();
        report
            .notes
            .extend(lines.iter().flat_map(|line| line.notes.clone()));
        report.notes.sort_by_key(ToString::to_string);
        report.notes.dedup();
        for (number, line) in (1..).zip(lines) {
            let prefix = if lines.len() > 1 {
                format!("line {number}, ")
            } else {
                String::new()
            };
            self.check_line(line, &prefix, &mut report)?;
        }
        if report.routes.is_empty() {
            return Err(Error::setting(
                Setting::Route,
                "has no two points in a row; it needs 2 or more",
            ));
        }
        report.notes.extend(
            report
                .routes
                .iter()
                .find_map(|route| route.below_sea_warning()),
        );
        let wall_notes = report.routes.iter().filter_map(|route| route.wall_note());
        report.notes.extend(wall_notes);
        Ok(report)
    }

    fn check_line(&self, line: &Line, prefix: &str, report: &mut Report) -> Result<()> {
        let segments = self.joined(line);
        if segments.len() > 1 {
            let count = segments.len();
            report.notes.push(Notice::note(
                NoticeKind::Interpretation,
                format!(
                    "{prefix}the {count} segments are checked apart, with no travel between them"
                ),
            ));
        }
        let mut energy_j = 0.0;
        let mut is_spent = false;
        for (first, points) in segments.iter().filter(|(_, points)| points.len() > 1) {
            let fitted = self.fitted_if_flat(points)?;
            let is_fitted = fitted.is_some();
            let route = fitted.map_or_else(|| self.route(points), Ok)?;
            let points = if is_fitted { route.points() } else { points };
            if is_fitted {
                let words = format!(
                    "{prefix}the line has no heights, so it is given the profile of least earthwork"
                );
                report
                    .notes
                    .push(Notice::note(NoticeKind::Interpretation, words));
            }
            let jitter_m = jitter::estimate_m(&route).filter(|_| line.may_be_recorded);
            let is_recorded = line.has_times || jitter_m.is_some();
            let on_its_line = self.vehicle().clone().on_its_line();
            let mut breaches = if is_recorded && on_its_line != *self.vehicle() {
                let words = message!(
                    "{prefix}a recorded track shows where the vehicle really went, so it is checked with no {} and its pivots are not",
                    Setting::Tolerance
                );
                report
                    .notes
                    .push(Notice::note(NoticeKind::Interpretation, words));
                self.trying(on_its_line).check(points)?
            } else {
                self.check(points)?
            };
            if let Some(jitter_m) = jitter_m {
                let is_of_shape = |fault| {
                    matches!(
                        fault,
                        Fault::Limit {
                            limit: Limit::TurnRadius | Limit::MinLeg,
                            ..
                        }
                    )
                };
                let count = breaches.len();
                breaches.retain(|breach| !is_of_shape(breach.fault));
                if breaches.len() < count {
                    report.notes.push(Notice::note(NoticeKind::Interpretation, format!("{prefix}turns are judged allowing for the {jitter_m:.1} m of GPS jitter in the track")));
                    let legs = self.legs()?;
                    let is_off_road = |breach: &Breach| {
                        let at = legs.terrain.frame().point_to_grid(breach.at);
                        !legs.surface_parts(at, at)[0].is_on_road()
                    };
                    breaches.extend(
                        jitter::breaches(&route, jitter_m)
                            .into_iter()
                            .filter(is_off_road),
                    );
                    breaches.sort_by_key(|breach| breach.leg);
                }
            }
            // One battery has to last the whole line.
            breaches.retain(|breach| !matches!(breach.fault, Fault::Battery { .. }));
            energy_j += route.measures().energy_j;
            if let Some(fault) = Fault::of_battery(self.vehicle(), energy_j).filter(|_| !is_spent) {
                is_spent = true;
                breaches.push(Breach {
                    fault,
                    at: route.points()[route.len() - 1],
                    leg: route.len() - 2,
                });
            }
            let stations_m = route.stations_of_points_m();
            for breach in breaches {
                let leg = first + breach.leg;
                // A fitted road has more points than the line.
                let label = match is_fitted {
                    true => format!(
                        "{prefix}station {}",
                        station_name(stations_m[breach.leg], 1.0, 0)
                    ),
                    false => format!("{prefix}leg {}", leg + 1),
                };
                report.add(Breach { leg, ..breach }, label);
            }
            report.low_point = LowPoint::lower(report.low_point, route.low_point());
            report.routes.push(route);
        }
        Ok(())
    }

    /// The line's segments with those that touch made one, each with the index in the line of its first point.
    fn joined(&self, line: &Line) -> Vec<(usize, Vec<Point3<f64>>)> {
        let in_cells = |point| self.terrain().frame().point_to_grid(point).xy();
        let mut joined: Vec<(usize, Vec<Point3<f64>>)> = Vec::new();
        let mut first = 0;
        for segment in &line.segments {
            let touches = |points: &[Point3<f64>]| {
                (in_cells(points[points.len() - 1]) - in_cells(segment[0])).norm() <= JOINED_CELLS
            };
            match joined.last_mut() {
                Some((_, points)) if touches(points) => points.extend(segment),
                _ => joined.push((first, segment.clone())),
            }
            first += segment.len();
        }
        joined
    }
}
