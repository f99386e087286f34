//! Splits a job that is too much for the battery, or for the autopilot's cap on items, into whole missions.
//!
//! The cuts are chosen on estimates, by dynamic programming. Each sortie is then planned, and if one is too much after
//! all, the cuts are chosen again under a lower cap.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use nalgebra::Point2;

use super::estimate::{ENERGY, Estimator, ITEMS, Load, TIME};
use super::mission_plan::MissionPlan;
use super::options::MissionOptions;
use super::parameters::{Parameter, ParameterChange, RTL_ALT, RTL_ALTITUDE, RTL_RETURN_ALT};
use super::pipeline::Pipeline;
use super::work::Pass;
use crate::error::{Error, Result};
use crate::message::{Notice, Setting, message};
use crate::planner::{Cause, Place, Planner, Trip};
use crate::terrain::GridPoint;
use crate::units::energy;
use crate::vehicle::Limit;

/// The first cuts trust a sortie to take this much more than the cap, since one fewer is worth a try.
const FIRST_HOPE: f64 = 1.08;
/// After a sortie has proved too much, none is allowed more than this fraction of its estimate.
const RETREAT: f64 = 0.95;
const MOST_ROUNDS: usize = 30;

/// The least part of a job: it is never cut.
pub(crate) struct Piece {
    /// In cells.
    pub at: Point2<f64>,
    pub own: Load,
    /// From the piece before.
    pub link: Load,
    /// From the ground at home, and to it.
    pub out: Load,
    pub back: Load,
}

impl Planner {
    /// Plans a trip as a mission. If an aircraft's trip ends at its start, and is too much for the battery or for the
    /// autopilot, its via points are shared in order between several missions of about equal length.
    pub fn plan_sorties(&self, trip: &Trip, options: &MissionOptions) -> Result<Vec<MissionPlan>> {
        let is_round = matches!(trip.goals(), [goal] if goal.location() == trip.start().location());
        if !is_round
            || !trip.destinations().is_empty()
            || trip.vias().len() < 2
            || !self.vehicle().flies()
        {
            return Ok(vec![self.plan_mission(trip, options)?]);
        }
        let options = &MissionOptions {
            is_sortie: true,
            ..options.clone()
        };
        match self.plan_mission(trip, options) {
            Err(Error::NoRoute(why)) if excess_of(why.cause).is_some() => {}
            whole => return Ok(vec![whole?]),
        }
        let (pipeline, estimator) = (
            Pipeline::new(self, trip.clone(), options)?,
            Estimator::new(self),
        );
        let home = pipeline.ground_at(trip.start())?.xy();
        let height_m = self.vehicle().limit(Limit::Clearance).unwrap_or(0.0);
        let mut pieces: Vec<Piece> = Vec::new();
        for &site in trip.vias() {
            let at = pipeline.ground_at(site)?.xy();
            pieces.push(Piece {
                at,
                own: estimator.waiting(site.hold_s) + Load::z() * f64::from(site.takes_photo),
                link: estimator.transit([pieces.last().map_or(at, |before| before.at), at]),
                out: estimator.with_the_ground([home, at], height_m, false),
                back: estimator.with_the_ground([at, home], height_m, true),
            });
        }
        self.split(&pieces, trip, options, |sites| {
            self.plan_mission(
                &trip.clone().with_vias(trip.vias()[sites].iter().copied()),
                options,
            )
        })
    }

    /// One mission through some passes. `trip` gives its ends.
    pub(crate) fn plan_passes(
        &self,
        trip: &Trip,
        passes: &[Pass],
        options: &MissionOptions,
    ) -> Result<MissionPlan> {
        let options = MissionOptions {
            is_sortie: true,
            ..options.clone()
        };
        let corners = passes.iter().flat_map(|pass| &pass.track);
        let trip = trip
            .clone()
            .with_vias(corners.map(|&at| Place::new(GridPoint::from(at))));
        Pipeline {
            passes,
            ..Pipeline::new(self, trip, &options)?
        }
        .run()
    }

    /// `plan` makes the mission for a run of pieces.
    pub(crate) fn split(
        &self,
        pieces: &[Piece],
        trip: &Trip,
        options: &MissionOptions,
        plan: impl Fn(RangeInclusive<usize>) -> Result<MissionPlan> + Sync,
    ) -> Result<Vec<MissionPlan>> {
        let pipeline = Pipeline::new(self, trip.clone().with_vias([]), options)?;
        let usable_j = self.vehicle().usable_energy_j().unwrap_or(f64::INFINITY);
        let mut most =
            Load::new(f64::INFINITY, usable_j, pipeline.most_waypoints() as f64) * FIRST_HOPE;
        let loads = Loads::of(pieces);
        let (mut planned, mut failure) = (BTreeMap::new(), None);
        for _ in 0..MOST_ROUNDS {
            let Some(runs) = loads.balanced(most) else {
                break;
            };
            let new = Vec::from_iter(
                runs.iter()
                    .filter(|run| !planned.contains_key(*run))
                    .copied(),
            );
            let results = self
                .threads()
                .map(&new, |&[first, last]| plan(first..=last));
            for (run, result) in new.into_iter().zip(results) {
                match result {
                    Ok(sortie) => drop(planned.insert(run, sortie)),
                    Err(Error::NoRoute(why)) => {
                        let Some(excess) = excess_of(why.cause) else {
                            return Err(Error::NoRoute(why));
                        };
                        most[excess] = most[excess].min(RETREAT * loads.of_run(run)[excess]);
                        failure = Some(why);
                    }
                    Err(error) => return Err(error),
                }
            }
            if runs.iter().all(|run| planned.contains_key(run)) {
                return self.with_one_return_altitude(
                    runs.iter().filter_map(|run| planned.remove(run)).collect(),
                );
            }
        }
        let alone = |index: &usize| loads.of_run([*index; 2])[ENERGY];
        let furthest = (0..pieces.len())
            .max_by(|a, b| alone(a).total_cmp(&alone(b)))
            .unwrap_or(0);
        Err(match failure {
            Some(why) if alone(&furthest) <= most[ENERGY] => Error::NoRoute(why),
            _ if usable_j.is_infinite() || alone(&furthest) <= most[ENERGY] => pipeline.failure(
                Cause::TooManyWaypoints,
                message!(
                    "no sortie can do any of the work in so few waypoints. Raise {}",
                    Setting::MaxWaypoints
                ),
            ),
            _ => {
                let (place, usable) = (pipeline.name(pieces[furthest].at), energy(usable_j));
                let reason = message!(
                    "a sortie to {place} and back takes more than the {usable} that the battery has above its reserve. Move {} nearer, or give a larger {}",
                    Setting::From,
                    Setting::Battery
                );
                pipeline.failure(Cause::Battery, reason)
            }
        })
    }

    /// Gives every sortie the highest return altitude that any needs, so that forgetting to load it anew does no harm.
    fn with_one_return_altitude(&self, mut sorties: Vec<MissionPlan>) -> Result<Vec<MissionPlan>> {
        let is_altitude = |change: &&ParameterChange| {
            Parameter::named(change.name)
                .is_some_and(|it| [RTL_ALT, RTL_ALTITUDE, RTL_RETURN_ALT].contains(&it))
        };
        let mut highest = Vec::from_iter(
            sorties
                .iter()
                .flat_map(|it| &it.mission.changes)
                .filter(is_altitude)
                .cloned(),
        );
        highest.sort_by(|a, b| a.name.cmp(b.name).then(b.value.total_cmp(&a.value)));
        highest.dedup_by_key(|it| it.name);
        let raise = |sortie: &mut MissionPlan| {
            let mut mission = sortie.mission.clone();
            for change in highest
                .iter()
                .filter(|it| sortie.mission.autopilots().contains(&it.autopilot))
            {
                mission
                    .parameters
                    .values
                    .insert(change.name.to_owned(), change.value);
                mission.parameters.go_with_mission = true;
                match mission.changes.iter_mut().find(|it| it.name == change.name) {
                    Some(own) => *own = change.clone(),
                    None => mission.changes.push(change.clone()),
                }
            }
            if mission != sortie.mission {
                let report = self.check_mission(&mission)?;
                if report.keeps_every_limit() {
                    (sortie.mission, sortie.report) = (mission, report);
                }
            }
            Ok(())
        };
        self.threads()
            .map(&mut sorties, raise)
            .into_iter()
            .collect::<Result<()>>()?;
        Ok(sorties)
    }
}

/// The notes of some sorties. One that they do not all have says whose it is.
pub(crate) fn notes_of_sorties(sorties: &[MissionPlan]) -> Vec<Notice> {
    let mut notes = Vec::new();
    for (number, sortie) in (1..).zip(sorties) {
        for note in sortie.notes() {
            match sorties.iter().all(|other| other.notes().contains(note)) {
                true => notes.extend((number == 1).then(|| note.clone())),
                false => notes.push(note.clone().about(format!("sortie {number}"))),
            }
        }
    }
    notes
}

/// Which part of its load a sortie that fails for this cause has too much of.
pub(super) fn excess_of(cause: Cause) -> Option<usize> {
    match cause {
        Cause::Battery => Some(ENERGY),
        Cause::TooManyWaypoints => Some(ITEMS),
        _ => None,
    }
}

struct Loads<'a> {
    pieces: &'a [Piece],
    /// From the start of the job to the end of each piece.
    so_far: Vec<Load>,
}

impl<'a> Loads<'a> {
    fn of(pieces: &'a [Piece]) -> Self {
        let so_far = pieces.iter().scan(Load::zeros(), |sum, piece| {
            *sum += piece.link + piece.own;
            Some(*sum)
        });
        Self {
            pieces,
            so_far: so_far.collect(),
        }
    }

    fn of_run(&self, [first, last]: [usize; 2]) -> Load {
        self.pieces[first].out + self.pieces[first].own + self.so_far[last] - self.so_far[first]
            + self.pieces[last].back
    }

    /// The fewest runs that are each within a load. Of those it takes the least sum of squared times, which both evens
    /// the runs and keeps their transits short.
    fn balanced(&self, most: Load) -> Option<Vec<[usize; 2]>> {
        // For each number of pieces: the count of runs, their sum, and where the last one starts.
        let mut best: Vec<Option<(usize, f64, usize)>> = vec![Some((0, 0.0, 0))];
        for last in 0..self.pieces.len() {
            let ending_here = (0..=last).filter_map(|first| {
                let ((count, sum, _), load) = (best[first]?, self.of_run([first, last]));
                (load <= most).then(|| (count + 1, sum + load[TIME].powi(2), first))
            });
            best.push(ending_here.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))));
        }
        let (mut runs, mut end) = (Vec::new(), self.pieces.len());
        while end > 0 {
            let (_, _, first) = best[end]?;
            runs.push([first, end - 1]);
            end = first;
        }
        runs.reverse();
        Some(runs)
    }
}
