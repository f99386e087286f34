//! The work that the view has done off the drawing thread: a plan, the reason for there being none, and checks.

use nalgebra::{Point2, Vector2};

use super::draft::Draft;
use super::outfit::Outfit;
use super::shown::{Role, Shown, Travelled};
use super::straight::Straight;
use crate::error::{Error, Result};
use crate::mission::{Diagnosis, Mission, MissionOptions, MissionPlan};
use crate::picture::palette::{OTHERS, RAW, SMOOTHED};
use crate::planner::{Cancel, NoRoute, Plan, Planner, Trip};
use crate::route::Route;
use crate::search::Expansion;
use crate::terrain::Frame;
use crate::track::Line;
use crate::viewer::origin::Planners;
use crate::viewer::skin::{SEARCHED, Skin, Texel, texel};
use crate::viewer::stage::Stage;

pub(crate) enum Planned {
    Route(Box<Plan>),
    Mission(Box<MissionPlan>),
}

impl Planned {
    /// For a mission, the plan of its cruise.
    pub(super) fn plan(&self) -> &Plan {
        match self {
            Self::Route(plan) => plan,
            Self::Mission(plan) => plan.cruise(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Question {
    planner: Planner,
    coarse: Option<Planner>,
    trip: Trip,
    mission: Option<MissionOptions>,
}

pub(super) struct Answer {
    pub outcome: Result<Planned>,
    /// Raw and finished, or the path to the nearest point reached.
    pub paths: Vec<Shown>,
    pub searched: Option<Skin>,
    pub straight: Option<Straight>,
}

impl Question {
    /// `None` until the draft has a start and a goal.
    pub fn of(draft: &Draft, planners: &Planners) -> Option<Self> {
        let Planners { main, coarse } = planners.clone();
        let snapping = |planner: Planner| planner.snap_m(draft.snap_m.unwrap_or(0.0));
        // A mission's cap is on its items, and is among its options.
        let cap = draft.max_waypoints.filter(|_| draft.mission.is_none());
        Some(Self {
            planner: cap.into_iter().fold(snapping(main), Planner::max_waypoints),
            coarse: coarse.map(snapping),
            trip: draft.trip()?,
            mission: draft.mission_options(),
        })
    }

    fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.planner = self.planner.cancel_with(cancel);
        if let Some(coarse) = self.coarse.take() {
            let coarse = coarse.cancel_with(cancel);
            self.mission = self
                .mission
                .map(|options| options.search_first_with(coarse));
        }
        self
    }

    pub fn answer(self, stage: &Stage, cancel: &Cancel) -> Answer {
        let Self {
            planner,
            trip,
            mission,
            ..
        } = self.cancelled_by(cancel);
        let mut searched = None;
        let outcome = match mission {
            Some(options) => planner
                .plan_mission(&trip, &options)
                .map(Box::new)
                .map(Planned::Mission),
            None => {
                let skin = searched.insert(Skin::clear(stage));
                plan_and_paint(&planner, &trip, skin)
                    .map(Box::new)
                    .map(Planned::Route)
            }
        };
        if cancel.is_cancelled() {
            return Answer::of_error(Error::Stopped(crate::Stopped::Cancelled));
        }
        Answer {
            paths: paths_of(&outcome, stage),
            straight: trip
                .goals()
                .first()
                .and_then(|&goal| Straight::attempt(&planner, trip.start(), goal).ok()),
            outcome,
            searched,
        }
    }

    pub fn diagnose(self, failure: &NoRoute, cancel: &Cancel) -> Result<Diagnosis> {
        let question = self.cancelled_by(cancel);
        let (planner, trip) = (&question.planner, &question.trip);
        match &question.mission {
            Some(options) => planner.explain_mission(trip, options, failure),
            None => planner.explain_route(trip, failure),
        }
    }
}

impl Answer {
    pub fn of_error(error: Error) -> Self {
        Self {
            outcome: Err(error),
            paths: Vec::new(),
            searched: None,
            straight: None,
        }
    }
}

fn plan_and_paint(planner: &Planner, trip: &Trip, searched: &mut Skin) -> Result<Plan> {
    let mut search = planner.search(trip)?;
    search.run(u64::MAX);
    for node in search.reached() {
        paint_node(searched, &node, planner, texel(SEARCHED, 140));
    }
    search.finish()
}

fn paths_of(outcome: &Result<Planned>, stage: &Stage) -> Vec<Shown> {
    let raw =
        |name: &str, route: &Route| Shown::new(name, Role::Raw, RAW, Travelled::of(route), stage);
    let finished =
        |name: &str, travelled| Shown::new(name, Role::Finished, SMOOTHED, travelled, stage);
    let paths = match outcome {
        Ok(Planned::Route(plan)) => vec![
            raw("raw", plan.raw()),
            finished("route", Travelled::of(plan.route())),
        ],
        Ok(Planned::Mission(plan)) => {
            let flight = Travelled {
                report: plan.report().clone(),
                mission: Some(plan.mission().clone()),
            };
            vec![
                raw("raw cruise", plan.cruise().raw()),
                finished("mission", flight),
            ]
        }
        Err(Error::NoRoute(failure)) => {
            let partial = Travelled::of(failure.partial());
            vec![Shown::new("partial", Role::Partial, RAW, partial, stage)]
        }
        Err(_) => Vec::new(),
    };
    paths.into_iter().flatten().collect()
}

/// A flight's nodes may lie many cells apart, so each is a dot in proportion to the move that reached it.
pub(super) fn paint_node(skin: &mut Skin, node: &Expansion, planner: &Planner, colour: Texel) {
    let parent = node.parent.filter(|_| planner.vehicle().has_own_heights());
    let move_cells = parent.map_or(0.0, |parent| {
        (Point2::from(node.at) - Point2::from(parent)).amax()
    });
    skin.dab(node.at, Vector2::repeat(move_cells * 0.2), colour);
}

/// Something that the viewer was given to show beside its own plan.
pub(in crate::viewer) enum Given {
    Route(Box<Route>),
    Lines(Vec<Line>),
    Mission(Box<Mission>),
}

impl Given {
    /// Its places, in the cells of a frame.
    pub(super) fn places(&self, frame: &Frame) -> Vec<Point2<f64>> {
        let in_cells = |&point| frame.point_to_grid(point).xy();
        match self {
            Self::Route(route) => route.points().iter().map(in_cells).collect(),
            Self::Lines(lines) => lines
                .iter()
                .flat_map(Line::segments)
                .flatten()
                .map(in_cells)
                .collect(),
            Self::Mission(mission) => {
                let on_map = mission.places().filter_map(|at| frame.from_lat_lon(at));
                on_map.map(|at| frame.to_grid(at).into()).collect()
            }
        }
    }

    fn check(&self, outfit: &Outfit, draft: &Draft) -> Result<Travelled> {
        Ok(match self {
            Self::Route(route) => Travelled::of(route),
            Self::Lines(lines) => Travelled {
                report: outfit.planners(draft).main.check_lines(lines)?,
                mission: None,
            },
            Self::Mission(mission) => Travelled {
                report: outfit.on_full_ground(draft)?.check_mission(mission)?,
                mission: Some(Mission::clone(mission)),
            },
        })
    }
}

/// Each, as the draft's vehicle would travel it, or why that is not known.
pub(super) fn check_all(
    given: &[(String, Given)],
    outfit: &Outfit,
    draft: &Draft,
    stage: &Stage,
) -> Vec<Result<Shown, String>> {
    let check = |((name, given), colour): (&(String, Given), _)| {
        let travelled = given
            .check(outfit, draft)
            .map_err(|error| format!("{name}: {error}"))?;
        let unchecked = travelled.report.unchecked().join("; ");
        Shown::new(name, Role::Other, colour, travelled, stage)
            .ok_or_else(|| format!("{name}: none of it can be followed. {unchecked}"))
    };
    given
        .iter()
        .zip(OTHERS.into_iter().cycle())
        .map(check)
        .collect()
}
