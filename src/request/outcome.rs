//! What comes of a request.

use nalgebra::Point3;

use super::results::{CostTable, DemInfo, SiteReach, Tally, Written};
use super::summary;
use super::task::Task;
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::{
    Breach, Corridor, Diagnosis, Fault, Limit, Mission, MissionPlan, Photography, Plan, Report,
    Route, SmoothedMission, Snap, Terrain, Vehicle,
};

/// What came of a request.
#[non_exhaustive]
#[derive(Debug)]
pub struct Outcome {
    /// The result, or why there is none.
    pub answer: Result<Answer>,
    /// What the user should know, whether or not there is a result.
    pub notices: Vec<Notice>,
    /// The outputs that were written.
    pub files: Vec<Written>,
    /// The names of a plan's via points in the order in which they are passed, if they are from a file or in any order.
    pub sites: Vec<String>,
    /// Other routes for a plan's picture to show, each with its name.
    pub beside: Vec<(String, Route)>,
}

/// The result of a request.
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a request has only one")]
#[derive(Debug)]
pub enum Answer {
    /// A route that was planned or smoothed.
    Plan(Plan),
    /// A mission that was planned, or made from a path that was smoothed.
    Mission(MissionPlan),
    /// The missions of a survey, or of a round of sites that is too much for one.
    #[non_exhaustive]
    Sorties {
        /// In the order of flying. There is at least one.
        sorties: Vec<MissionPlan>,
        /// What they photograph, if they are a survey.
        photography: Option<Box<Photography>>,
    },
    /// A mission's path that was smoothed, and that keeps its fences.
    SmoothedMission(SmoothedMission),
    /// There is no route. This says why, and what is known to give one.
    NoRoute(Diagnosis),
    /// A check.
    #[non_exhaustive]
    Checked {
        /// What it found.
        report: Report,
        /// What was checked, if that is a mission.
        mission: Option<Mission>,
        /// Whose limits it was held to.
        vehicle: Vehicle,
        /// The DEM.
        terrain: Terrain,
    },
    /// A mission with new heights.
    #[non_exhaustive]
    Lifted {
        /// The mission.
        mission: Mission,
        /// Its check, which has a route for each of its own.
        report: Report,
        /// How many items the mission had as it was given.
        items_before: usize,
    },
    /// What was given breaks limits in ways that cannot be mended.
    #[non_exhaustive]
    Unmended {
        /// Whether it was to be smoothed or lifted.
        task: Task,
        /// The breaches.
        breaches: Vec<Breach>,
        /// The leg or the item of each, in words.
        labels: Vec<String>,
        /// The DEM.
        terrain: Terrain,
    },
    /// The cost between some sites and everywhere.
    Reach(SiteReach),
    /// The ground on routes that are nearly as good as the best.
    Corridor(Corridor),
    /// The costs between sites.
    Matrix(CostTable),
    /// How the rows of a batch ended. Each row went to [`Watcher::row`](crate::Watcher::row) and to the outputs.
    Batch(Tally),
    /// A description of a DEM.
    Info(DemInfo),
    /// An area of the Copernicus DEM.
    #[non_exhaustive]
    Fetched {
        /// Its ground.
        terrain: Terrain,
        /// Its south, west, north and east sides.
        sides_deg: [f64; 4],
    },
}

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It has its result, and that keeps every limit.
    Done,
    /// No route was found.
    NoRoute,
    /// What was given breaks a limit.
    Breach,
    /// A check found no breach, but could not follow all of a mission.
    Incomplete,
    /// A budget, a limit of memory or a signal ended it before it had an answer.
    Stopped,
    /// A file or a setting is wrong.
    BadInput,
}

impl Status {
    /// That of a request which ends with this error.
    pub fn of_error(error: &Error) -> Self {
        match error {
            Error::NoRoute(_) => Self::NoRoute,
            Error::Breaches(_) => Self::Breach,
            Error::Stopped(_) => Self::Stopped,
            _ => Self::BadInput,
        }
    }

    /// As the JSON's `status` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "ok",
            Self::NoRoute => "no-route",
            Self::Breach => "breach",
            Self::Incomplete => "incomplete",
            Self::Stopped => "stopped",
            Self::BadInput => "error",
        }
    }
}

impl Outcome {
    /// One with no notices and no files.
    pub fn of(answer: Result<Answer>) -> Self {
        Self {
            answer,
            notices: Vec::new(),
            files: Vec::new(),
            sites: Vec::new(),
            beside: Vec::new(),
        }
    }

    /// How it ended.
    pub fn status(&self) -> Status {
        match &self.answer {
            Err(error) => Status::of_error(error),
            Ok(Answer::NoRoute(_)) => Status::NoRoute,
            Ok(Answer::Unmended { .. }) => Status::Breach,
            Ok(Answer::Mission(plan)) if !plan.report().breaches().is_empty() => Status::Breach,
            Ok(Answer::Checked { report, .. }) if !report.breaches().is_empty() => Status::Breach,
            Ok(Answer::Checked { report, .. }) if !report.unchecked().is_empty() => {
                Status::Incomplete
            }
            Ok(Answer::Sorties { sorties, .. })
                if sorties.iter().any(|it| !it.report().breaches().is_empty()) =>
            {
                Status::Breach
            }
            Ok(_) => Status::Done,
        }
    }

    /// Why it has no result, if it has none. A check that finds a breach has a result.
    pub fn failure(&self) -> Option<Message> {
        Some(match &self.answer {
            Err(error) => error.message(),
            Ok(Answer::NoRoute(why)) => Error::NoRoute(Box::new(why.failure().clone())).message(),
            Ok(Answer::Unmended {
                task: Task::Lift,
                breaches,
                labels,
                ..
            }) => {
                let trouble = breaches
                    .iter()
                    .position(|it| matches!(it.fault, Fault::NoAltitude { .. }));
                let (breach, label) = breaches.iter().zip(labels).nth(trouble.unwrap_or(0))?;
                let fix = match breach.fault {
                    Fault::NoAltitude { .. }
                    | Fault::Limit {
                        limit: Limit::MaxCutFill,
                        ..
                    } => "Move the track there, or loosen the limit".into(),
                    Fault::Temperature { .. } => message!(
                        "Give {}, or widen the band of heights",
                        Setting::Temperature
                    ),
                    _ => "Other heights do not mend that".into(),
                };
                message!(
                    "no heights were found that keep the limits. At {label}, {}. {}",
                    breach.fault.message(),
                    fix
                )
            }
            Ok(Answer::Unmended { breaches, .. }) => Error::Breaches(breaches.clone()).message(),
            Ok(_) => return None,
        })
    }
}

impl Answer {
    /// The ground that it is on. A matrix and a batch keep none.
    pub fn terrain(&self) -> Option<&Terrain> {
        match self {
            Self::Checked { terrain, .. }
            | Self::Unmended { terrain, .. }
            | Self::Fetched { terrain, .. } => Some(terrain),
            Self::Info(info) => Some(&info.terrain),
            Self::Reach(sites) => Some(sites.reach.terrain()),
            _ => self.routes().first().map(|route| route.terrain()),
        }
    }

    /// The route, any raw path and any alternatives; or each part of what was checked; or the way to the nearest point reached.
    pub fn routes(&self) -> Vec<&Route> {
        match self {
            Self::Plan(plan) => [plan.route(), plan.raw()]
                .into_iter()
                .chain(plan.alternatives())
                .collect(),
            Self::SmoothedMission(smoothed) => vec![smoothed.plan().route(), smoothed.plan().raw()],
            Self::Mission(plan) => vec![plan.route(), plan.cruise().raw()],
            Self::Lifted { report, .. } | Self::Checked { report, .. } => {
                report.routes().iter().collect()
            }
            Self::Sorties { sorties, .. } => sorties.iter().map(MissionPlan::route).collect(),
            Self::NoRoute(why) => vec![why.failure().partial()],
            Self::Corridor(corridor) => vec![corridor.best_path()],
            _ => Vec::new(),
        }
    }

    /// Those that the result itself carries.
    pub(super) fn notices(&self) -> Vec<Notice> {
        match self {
            Self::Plan(plan) => of_route(plan),
            Self::SmoothedMission(smoothed) => of_route(smoothed.plan()),
            Self::Mission(plan) => [plan.notes().to_vec(), of_search(plan.cruise())].concat(),
            Self::Lifted { report, .. } | Self::Checked { report, .. } => report.notes().to_vec(),
            Self::Sorties {
                sorties,
                photography,
            } => {
                let warnings = photography.iter().flat_map(|it| it.warnings(sorties));
                warnings
                    .chain(crate::mission::notes_of_sorties(sorties))
                    .collect()
            }
            Self::Reach(sites) => {
                let moved = sites.snaps.iter().map(|(index, snap)| {
                    let name = sites.names[*index].replace(char::is_control, " ");
                    of_snap(sites.reach.terrain(), snap, &format!(" ({name})"))
                });
                sites
                    .reach
                    .warnings()
                    .iter()
                    .cloned()
                    .chain(moved)
                    .collect()
            }
            Self::Corridor(corridor) => corridor.warnings().to_vec(),
            Self::Matrix(table) => table.matrix.warnings().to_vec(),
            _ => Vec::new(),
        }
    }
}

fn of_route(plan: &Plan) -> Vec<Notice> {
    let route = plan.route();
    let of_ground = route.below_sea_warning().or(route.wall_note());
    of_ground.into_iter().chain(of_search(plan)).collect()
}

fn of_search(plan: &Plan) -> Vec<Notice> {
    let snaps = plan.snaps().iter();
    let moved = snaps.map(|snap| of_snap(plan.route().terrain(), snap, ""));
    let stopped = plan.stopped().map(|why| {
        let words = message!(
            "the route keeps every limit, but a better one may exist, as {}",
            why.message()
        );
        Notice::warning(NoticeKind::SearchCutShort, words)
    });
    moved.chain(stopped).collect()
}

fn of_snap(terrain: &Terrain, snap: &Snap, whose: &str) -> Notice {
    let to = summary::place(terrain.frame(), Point3::new(snap.to().x, snap.to().y, 0.0));
    Notice::note(NoticeKind::Snapped, format!("{snap}, to {to}{whose}"))
}
