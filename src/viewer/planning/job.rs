//! The work that the view has done off the drawing thread: a plan, and checks.

use std::sync::{Arc, Mutex};

use nalgebra::{Point2, Vector2};
use switchback::drawing::{OTHERS, RAW, SMOOTHED, Straight};
use switchback::drawing::{cover_colour, sortie_colour};
use switchback::{
    Answer, Cancel, Error, Expansion, Frame, Line, Message, Mission, NoRoute, Outcome, Plan,
    Planner, Remedy, Request, Result, Route, Runner, Search, Watcher,
};

use super::request::planner_of;
use super::shown::{Role, Shown, Travelled};
use crate::viewer::dialect::Dialect;
use crate::viewer::skin::{SEARCHED, Skin, Texel, texel};
use crate::viewer::stage::Stage;

/// An outcome, and what is drawn of it.
pub(super) struct Reply {
    pub outcome: Outcome,
    /// Raw and finished, or the path to the nearest point reached.
    pub paths: Vec<Shown>,
    pub searched: Option<Skin>,
    /// The photos that a survey's ground is in.
    pub cover: Option<Skin>,
    pub straight: Option<Straight>,
}

/// Paints the nodes of a search when it ends.
struct SearchPainter {
    stage: Stage,
    planner: Planner,
    skin: Mutex<Option<Skin>>,
}

impl Watcher for SearchPainter {
    fn searched(&self, search: &Search) {
        let mut skin = Skin::clear(&self.stage);
        for node in search.reached() {
            paint_node(&mut skin, &node, &self.planner, texel(SEARCHED, 140));
        }
        if let Ok(mut kept) = self.skin.lock() {
            *kept = Some(skin);
        }
    }
}

impl Reply {
    /// A failure is not explained here, so that it shows at once.
    pub fn to(
        mut request: Request,
        runner: Runner,
        stage: &Stage,
        cancel: &Cancel,
    ) -> Result<Self> {
        request.explain = request
            .task
            .takes(switchback::Setting::Explain)
            .then_some(false);
        let painter = Arc::new(SearchPainter {
            stage: stage.clone(),
            planner: planner_of(&runner)?,
            skin: Mutex::default(),
        });
        let runner = runner.cancel_with(cancel).watched_by(painter.clone());
        let mut reply = Self::of(runner.run(&request));
        if !cancel.is_cancelled() {
            reply.paths = paths_of(&reply.outcome.answer, stage);
            reply.cover = cover_of(&reply.outcome.answer, stage);
            reply.searched = painter.skin.lock().ok().and_then(|mut skin| skin.take());
            let trip = runner.trip(&request)?;
            let attempt = |&goal| Straight::attempt(&painter.planner, trip.start(), goal).ok();
            reply.straight = trip.goals().first().and_then(attempt);
        }
        Ok(reply)
    }

    fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            paths: Vec::new(),
            searched: None,
            cover: None,
            straight: None,
        }
    }

    pub fn of_error(error: Error) -> Self {
        Self::of(Outcome::of(Err(error)))
    }

    /// For a mission, the plan of its cruise.
    pub fn plan(&self) -> Option<&Plan> {
        match &self.outcome.answer {
            Ok(Answer::Plan(plan)) => Some(plan),
            Ok(Answer::Mission(plan)) => Some(plan.cruise()),
            Ok(Answer::Sorties { sorties, .. }) => sorties.first().map(|it| it.cruise()),
            _ => None,
        }
    }

    pub fn no_route(&self) -> Option<&NoRoute> {
        match &self.outcome.answer {
            Ok(Answer::NoRoute(why)) => Some(why.failure()),
            Err(Error::NoRoute(failure)) => Some(failure),
            _ => None,
        }
    }

    /// Changes that are each known to give a route, when there is none.
    pub fn remedies(&self) -> &[Remedy] {
        match &self.outcome.answer {
            Ok(Answer::NoRoute(why)) => why.remedies(),
            _ => &[],
        }
    }
}

fn cover_of(answer: &Result<Answer>, stage: &Stage) -> Option<Skin> {
    const OPACITY: u8 = 140;
    let Ok(Answer::Sorties {
        photography: Some(it),
        ..
    }) = answer
    else {
        return None;
    };
    Some(
        Skin::clear(stage)
            .painted(|at| Some(texel(cover_colour(it.cover.fraction_at(at)?), OPACITY))),
    )
}

fn paths_of(answer: &Result<Answer>, stage: &Stage) -> Vec<Shown> {
    let raw =
        |name: &str, route: &Route| Shown::new(name, Role::Raw, RAW, Travelled::of(route), stage);
    let finished =
        |name: &str, travelled| Shown::new(name, Role::Finished, SMOOTHED, travelled, stage);
    let paths = match answer {
        Ok(Answer::Plan(plan)) => {
            let alternative = |(index, route): (usize, &Route)| {
                // Pins take the same colours, from the other end.
                let colour = super::PINS[super::PINS.len() - 1 - index % super::PINS.len()];
                Shown::new(
                    &format!("alternative {}", index + 1),
                    Role::Other,
                    colour,
                    Travelled::of(route),
                    stage,
                )
            };
            let alternatives = plan
                .alternatives()
                .iter()
                .enumerate()
                .rev()
                .map(alternative);
            alternatives
                .chain([
                    raw("raw", plan.raw()),
                    finished("route", Travelled::of(plan.route())),
                ])
                .collect()
        }
        Ok(Answer::Mission(plan)) => {
            let flight = Travelled {
                report: plan.report().clone(),
                mission: Some(plan.mission().clone()),
            };
            vec![
                raw("raw cruise", plan.cruise().raw()),
                finished("mission", flight),
            ]
        }
        Ok(Answer::Sorties { sorties, .. }) => {
            let shown = |(index, sortie): (usize, &switchback::MissionPlan)| {
                let flight = Travelled {
                    report: sortie.report().clone(),
                    mission: Some(sortie.mission().clone()),
                };
                Shown::new(
                    &format!("sortie {}", index + 1),
                    Role::Finished,
                    sortie_colour(index),
                    flight,
                    stage,
                )
            };
            // The last path is the first that is listed, and is drawn strongest.
            sorties.iter().enumerate().rev().map(shown).collect()
        }
        Err(Error::NoRoute(failure)) => {
            let partial = Travelled::of(failure.partial());
            vec![Shown::new("partial", Role::Partial, RAW, partial, stage)]
        }
        _ => Vec::new(),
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

    fn check(&self, planner: &Planner) -> Result<Travelled> {
        Ok(match self {
            Self::Route(route) => Travelled::of(route),
            Self::Lines(lines) => Travelled {
                report: planner.check_lines(lines)?,
                mission: None,
            },
            Self::Mission(mission) => Travelled {
                report: planner.check_mission(mission)?,
                mission: Some(Mission::clone(mission)),
            },
        })
    }
}

/// Each, as the planner's vehicle would travel it, or why that is not known.
pub(super) fn check_all(
    given: &[(String, Given)],
    planner: &Planner,
    stage: &Stage,
    dialect: Dialect,
) -> Vec<Result<Shown, String>> {
    let check = |((name, given), colour): (&(String, Given), _)| {
        let travelled = given
            .check(planner)
            .map_err(|error| format!("{name}: {}", dialect.say_error(&error)))?;
        let unchecked = dialect.say(&Message::join(travelled.report.unchecked(), "; "));
        Shown::new(name, Role::Other, colour, travelled, stage)
            .ok_or_else(|| format!("{name}: none of it can be followed. {unchecked}"))
    };
    given
        .iter()
        .zip(OTHERS.into_iter().cycle())
        .map(check)
        .collect()
}
