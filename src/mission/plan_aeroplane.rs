//! An aeroplane's mission: a climb-out, a cruise planned with room to spare, its arcs as corners, and an approach.
//!
//! The room only has to lead the search to a track that can be flown. The heights are then set from the flight itself.

use nalgebra::{Point3, Vector2};

use super::aeroplane::look_ahead_m;
use super::airframe::UpDown;
use super::allowance::{Allowance, at_altitude, height_range_m, within};
use super::altitude_solver::asked_grades;
use super::approach_path::{ApproachPath, End, Runway, WANTED_SPARE_DEG};
use super::corners::fly_by;
use super::draft::MissionDraft;
use super::mission_plan::MissionPlan;
use super::pipeline::Pipeline;
use super::sorties::excess_of;
use crate::error::{Error, Result};

use crate::message::{Notice, NoticeKind, Setting, message};
use crate::planner::{Cause, Place, Plan, Planner, Search};

use crate::vehicle::{Limit, Spec, Vehicle};

/// What the cruise is planned with, beyond the allowance.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Room {
    /// Above the clearance, for lag in height.
    floor_m: f64,
    /// Under the greatest height, for that and for ground that falls away beside the line, which no margin covers.
    roof_m: f64,
    /// For the corners that are cut.
    side_m: f64,
    /// The arcs' radius, in look-aheads or in the vehicle's own radii, whichever is more.
    radii: f64,
    /// The fraction that is used of the grades that may be asked for. Cut corners shorten the way.
    grade_fraction: f64,
}

/// First what nearly always flies, then what finds a way through tighter places and may not.
const ROOMS: [Room; 3] = [
    Room {
        floor_m: 6.0,
        roof_m: 16.0,
        side_m: 12.0,
        radii: 1.6,
        grade_fraction: 0.88,
    },
    Room {
        floor_m: 4.0,
        roof_m: 9.0,
        side_m: 10.0,
        radii: 1.5,
        grade_fraction: 0.92,
    },
    Room {
        floor_m: 1.0,
        roof_m: 3.0,
        side_m: 5.0,
        radii: 1.25,
        grade_fraction: 0.96,
    },
];
const LEAST_ROOM: Room = ROOMS[ROOMS.len() - 1];
/// The rooms are for a band at least this deep, and shrink with a shallower one.
const USUAL_HEIGHT_RANGE_M: f64 = 70.0;
/// Wind widens the arcs anyway. They are never planned tighter than this many of the radii that it leaves.
const LEAST_RADII: f64 = 1.1;
/// How many pairs of headings are tried, where the trip leaves them open.
const MOST_CHOICES: usize = 3;
/// How often a track that cannot be flown is mended, with the place of the trouble closed...
const MOST_DETOURS: usize = 3;
/// ...and how many of those times the whole of it may be planned again, if a detour cannot mend it.
const MOST_FRESH_STARTS: usize = 2;
/// A lighter tail wind than this is not worth a warning.
const NOTICED_TAIL_WIND_M_S: f64 = 1.0;

/// A search that takes more work than this has too little room, and another attempt is likelier to succeed sooner.
pub(super) const QUICK_WORK: u64 = 300_000;
/// A quick attempt takes the best route that there is at the end of a slice.
const EXPANSIONS_PER_SLICE: u64 = 100;

/// One try at the mission.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    searcher: &'a Planner,
    /// Which of each end's headings, the best first.
    choice: usize,
    room: Room,
    most_work: u64,
}

impl Pipeline<'_> {
    pub(super) fn plan_for_aeroplane(&self) -> Result<MissionPlan> {
        let mut failure = None;
        let mut given_up_choice = None;
        for attempt in self.quick_attempts() {
            // Where the widest room was too hard, only the least is worth another search.
            if given_up_choice == Some(attempt.choice) && attempt.room != LEAST_ROOM {
                continue;
            }
            let made = self.make(attempt);
            if matches!(made, Ok(None)) {
                given_up_choice = Some(attempt.choice);
            }
            match made {
                Ok(Some(plan)) => return Ok(plan),
                // Other room makes the barometer no better, and a sortie no shorter.
                Err(Error::NoRoute(why))
                    if why.cause == Cause::Temperature
                        || self.options.is_sortie && excess_of(why.cause).is_some() =>
                {
                    return Err(Error::NoRoute(why));
                }
                // The best headings with the least room say best what is in the way.
                Err(Error::NoRoute(why)) if attempt.choice == 0 => failure = Some(why),
                Ok(None) if attempt.choice == 0 => failure = None,
                Ok(None) | Err(Error::NoRoute(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(why) = failure {
            return Err(Error::NoRoute(why));
        }
        let thorough = Attempt {
            searcher: self.planner,
            choice: 0,
            room: LEAST_ROOM,
            most_work: u64::MAX,
        };
        self.make(thorough)?
            .ok_or_else(|| self.no_mission("no climb-out and approach were found"))
    }

    fn quick_attempts(&self) -> Vec<Attempt<'_>> {
        let quick = |searcher, choice, room| Attempt {
            searcher,
            choice,
            room,
            most_work: QUICK_WORK,
        };
        let mut attempts = Vec::new();
        for choice in 0..MOST_CHOICES {
            attempts.extend(ROOMS.map(|room| quick(self.planner, choice, room)));
        }
        attempts
    }

    /// `None` if there are not so many choices of heading, or the search used up its work.
    fn make(&self, attempt: Attempt) -> Result<Option<MissionPlan>> {
        let [climb_outs, approaches] =
            self.approach_paths(&self.padded(self.planner, attempt.room))?;
        if attempt.choice >= climb_outs.len().max(approaches.len()) {
            return Ok(None);
        }
        let approach_paths = [climb_outs, approaches]
            .map(|approach_paths| approach_paths[attempt.choice.min(approach_paths.len() - 1)]);
        self.plan_between(approach_paths, attempt)
    }

    fn padded(&self, planner: &Planner, room: Room) -> Planner {
        let vehicle = self.planner.vehicle();
        let scale = (height_range_m(vehicle) / USUAL_HEIGHT_RANGE_M).min(1.0);
        let padding = Allowance {
            height_m: self.allowance.height_m + scale * room.floor_m,
            side_m: self.allowance.side_m + room.side_m,
        };
        // The planner takes the wind off these grades, and adds it to the radius.
        let UpDown { up, down } =
            asked_grades(vehicle, Vector2::zeros()).times(room.grade_fraction);
        let own_m = vehicle
            .limit(Limit::TurnRadius)
            .unwrap_or(0.0)
            .max(look_ahead_m(vehicle.spec(Spec::Speed)));
        let radii = (room.radii / vehicle.turn_widening_in_wind()).max(LEAST_RADII);
        let mut padded = padding
            .narrow(vehicle)
            .with(Limit::MaxClimb, up.atan().to_degrees())
            .with(Limit::MaxDescent, down.atan().to_degrees())
            .with(Limit::TurnRadius, radii * own_m);
        if let Some(most_m) = vehicle.limit(Limit::MaxAgl) {
            padded = padded.with(
                Limit::MaxAgl,
                most_m - self.allowance.height_m - scale * room.roof_m,
            );
        }
        planner.trying(padded).max_waypoints(usize::MAX)
    }

    /// A planner whose every route leaves a mission some room.
    pub(super) fn with_least_room(&self) -> Planner {
        self.padded(self.planner, LEAST_ROOM)
    }

    /// Whether an aeroplane can take off from a place, or land at it, on the trip's heading or on any.
    pub(super) fn has_approach_path(&self, place: Place, end: End) -> Result<bool> {
        let heading_deg = self.trip.headings_deg()[usize::from(end == End::Landing)];
        match self.approach_paths_at(
            end,
            place,
            heading_deg,
            place,
            &self.padded(self.planner, ROOMS[0]),
        ) {
            Err(Error::NoRoute(_)) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// The climb-outs and the approaches, the best first. Neither list is empty.
    fn approach_paths(&self, padded: &Planner) -> Result<[Vec<ApproachPath>; 2]> {
        let start = self.trip.start();
        let goal = self.trip.goals()[0];
        let [leaving_deg, arriving_deg] = self.trip.headings_deg();
        let next = self.trip.vias().first().unwrap_or(&goal);
        let last = self.trip.vias().last().unwrap_or(&start);
        Ok([
            self.approach_paths_at(End::TakeOff, start, leaving_deg, *next, padded)?,
            self.approach_paths_at(End::Landing, goal, arriving_deg, *last, padded)?,
        ])
    }

    fn approach_paths_at(
        &self,
        end: End,
        place: Place,
        heading_deg: Option<f64>,
        other: Place,
        padded: &Planner,
    ) -> Result<Vec<ApproachPath>> {
        let asked_m = self
            .planner
            .resting_altitude_m(place)?
            .filter(|_| place.has_height());
        let runway = Runway {
            end,
            point: self.ground_at(place)?,
            least_top_m: asked_m.unwrap_or(f64::NEG_INFINITY),
            allowance: self.allowance,
            narrowed: &self.padded(self.planner, LEAST_ROOM),
            given: self.planner,
            padded,
        };
        let other = self.ground_at(other)?.xy();
        let approach_paths = runway.approach_paths(heading_deg, other)?;
        if !approach_paths.is_empty() {
            return Ok(approach_paths);
        }
        let (what, place, heading) = match end {
            End::TakeOff => (
                "climb-out from the start",
                Setting::From,
                Setting::FromHeading,
            ),
            End::Landing => ("approach to the goal", Setting::To, Setting::ToHeading),
        };
        let open = if heading_deg.is_some() {
            runway.approach_paths(None, other)?
        } else {
            Vec::new()
        };
        Err(self.no_mission(match (heading_deg, open.first()) {
            (Some(given_deg), Some(approach_path)) => message!(
                "no straight {what} on a heading of {given_deg}° keeps clear of the ground and within the limits. One on {}° does: give that as {}, or no heading",
                approach_path.heading_deg, heading
            ),
            _ => message!("no straight {what} keeps clear of the ground and within the limits, on any heading. Move {} to more open ground, or loosen the limits", place),
        }))
    }

    fn plan_between(
        &self,
        [climb_out, approach]: [ApproachPath; 2],
        attempt: Attempt,
    ) -> Result<Option<MissionPlan>> {
        let mut searcher = self.with_safe_returns(self.padded(attempt.searcher, attempt.room))?;
        let grid = self.planner.terrain().frame();
        let gate = |approach_path: &ApproachPath| {
            at_altitude(
                &searcher,
                Place::new(grid.to_map(approach_path.gate.xy().into())),
                approach_path.gate.z,
            )
        };
        let off_the_grid =
            |_| self.no_mission("the climb-out or the approach ends off the coarsened DEM");
        let trip = self
            .trip
            .with_places(|place| within(&searcher, self.planner, place))?;
        let trip = trip.between(
            gate(&climb_out).map_err(off_the_grid)?,
            gate(&approach).map_err(off_the_grid)?,
        );
        let trip = trip
            .leaving_deg(climb_out.heading_deg)
            .arriving_deg(approach.heading_deg);
        let radius_m = searcher.vehicle().limit(Limit::TurnRadius).unwrap_or(0.0)
            * searcher.vehicle().turn_widening_in_wind();
        let (mut closed, mut fresh_starts) = (Vec::new(), 0);
        let mut mended = None;
        loop {
            let cruise = match mended.take() {
                Some(cruise) => Ok(Some(cruise)),
                None => self.cruise(&searcher, &trip, attempt.most_work),
            };
            let Some(cruise) = cruise
                .map_err(|error| blame_cruise(self.blame_returns(error), [climb_out, approach]))?
            else {
                return Ok(None);
            };
            let path = [
                vec![climb_out.top],
                self.path_of(&cruise),
                vec![approach.top],
            ]
            .concat();
            let (draft, pinned) = self.draft_between_runways(path, radius_m)?;
            let draft = self.split(draft);
            let trouble = match self.solve_altitudes(&draft, &pinned)? {
                Ok(solved) => {
                    let finish = |pipeline: &Pipeline, solved| {
                        pipeline.finish(
                            solved,
                            cruise.clone(),
                            notes(self.planner.vehicle(), climb_out, approach),
                        )
                    };
                    return self
                        .finish_with_returns(finish, [&draft, &solved], &pinned)
                        .map(Some);
                }
                Err(trouble) => trouble,
            };
            let is_at_an_end = [climb_out, approach].iter().any(|approach_path| {
                grid.distance_m(approach_path.gate.xy().into(), trouble.at.into()) < 2.0 * radius_m
            });
            if closed.len() == MOST_DETOURS || attempt.choice > 0 || is_at_an_end {
                return Err(self.no_heights(trouble));
            }
            let square = self.square_round(trouble.at);
            searcher = searcher.avoid_zones([square.clone()]);
            closed.push(square);
            // The widest room is tried first, since that is what the flight lacked there.
            let roomiest = self.with_safe_returns(self.padded(self.planner, ROOMS[0]))?;
            let searchers = [&roomiest.avoid_zones(closed.clone()), &searcher];
            mended = self.with_detour(&cruise, trouble.at, radius_m, searchers)?;
            if mended.is_none() {
                // A thorough search takes too long to be done again.
                let is_affordable = attempt.most_work < u64::MAX || !self.passes.is_empty();
                if fresh_starts == MOST_FRESH_STARTS || !is_affordable {
                    return Err(self.no_heights(trouble));
                }
                fresh_starts += 1;
            }
        }
    }

    /// The corners of a path from the top of the climb-out to that of the approach, and the points that keep their altitudes.
    fn draft_between_runways(
        &self,
        mut path: Vec<Point3<f64>>,
        radius_m: f64,
    ) -> Result<(MissionDraft, Vec<Point3<f64>>)> {
        let mut kept = self.via_indices(&path)?;
        let with_heights = kept
            .iter()
            .zip(self.trip.vias())
            .filter(|(_, via)| via.has_height());
        let mut pinned: Vec<_> = with_heights.map(|(&index, _)| path[index]).collect();
        let last = path.len() - 1;
        if self.planner.vehicle().is_vtol() {
            // Each transition is straight and level.
            (path[0].z, path[last].z) = (path[1].z, path[last - 1].z);
            kept.extend([1, last - 1]);
            pinned.extend([0, 1, last - 1, last].map(|index| path[index]));
        }
        let mut waypoints =
            fly_by(self.planner.terrain().frame(), &path, &kept, radius_m).split_off(1);
        if self.planner.vehicle().is_vtol() {
            // Its landing takes it there, braking on the way.
            waypoints.pop();
        }
        let draft = MissionDraft {
            home: self.ground_at(self.trip.start())?,
            take_off: Some(path[0]),
            waypoints,
            landing: Some(self.ground_at(self.trip.goals()[0])?),
        };
        Ok((draft, pinned))
    }

    /// The index in the path of each via point.
    pub(super) fn via_indices(&self, path: &[Point3<f64>]) -> Result<Vec<usize>> {
        /// The route has a point at each, but for rounding and a coarse grid's edge.
        const NEAR_CELLS: f64 = 0.01;
        let mut indices: Vec<usize> = Vec::new();
        for &via in self.trip.vias() {
            let at = self.ground_at(via)?.xy();
            let from = indices.last().copied().unwrap_or(1);
            let off = |index: &usize| (path[*index].xy() - at).norm().max(NEAR_CELLS);
            indices.extend((from..path.len() - 1).min_by(|a, b| off(a).total_cmp(&off(b))));
        }
        Ok(indices)
    }
}

fn notes(vehicle: &Vehicle, climb_out: ApproachPath, approach: ApproachPath) -> Vec<Notice> {
    let [first_deg, last_deg] = [climb_out, approach].map(|it| it.heading_deg.rem_euclid(360.0));
    let headings = match vehicle.is_vtol() {
        true => format!(
            "it changes to its wing on a heading of {first_deg:.0}°, and brakes for its landing on {last_deg:.0}°"
        ),
        false => format!(
            "launch on a heading of {first_deg:.0}°, as ArduPlane holds whichever it is launched on. It lands on {last_deg:.0}°"
        ),
    };
    let mut notes = vec![Notice::note(NoticeKind::Operation, headings)];
    for (approach_path, what) in [(climb_out, "climb-out"), (approach, "approach")] {
        if approach_path.spare_deg < WANTED_SPARE_DEG {
            notes.push(Notice::warning(
                NoticeKind::Operation,
                format!(
                    "the {what} clears the ground by only {:.1}°",
                    approach_path.spare_deg.max(0.0)
                ),
            ));
        }
        if approach_path.tail_wind_m_s > NOTICED_TAIL_WIND_M_S {
            notes.push(Notice::warning(
                NoticeKind::Operation,
                format!(
                    "the {what} has a tail wind of {:.1} m/s",
                    approach_path.tail_wind_m_s
                ),
            ));
        }
    }
    notes
}

/// The search's plan, or `None` if it has none after so much work.
pub(super) fn run_for(mut search: Search, most_work: u64) -> Result<Option<Plan>> {
    while !search.run(EXPANSIONS_PER_SLICE) {
        // Under a margin, polishing takes seconds, and the attempt may yet be thrown away.
        if let Some(plan) = search.best().filter(|_| most_work < u64::MAX) {
            return Ok(Some(plan));
        }
        if search.work() > most_work {
            return Ok(None);
        }
    }
    search.finish().map(Some)
}

/// The search's own words are about headings and limits that the user may never have given.
fn blame_cruise(error: Error, [climb_out, approach]: [ApproachPath; 2]) -> Error {
    match error {
        Error::NoRoute(why) if !why.is_explained() => {
            let reason = format!(
                "no way was found from a climb-out on {:.0}° to an approach on {:.0}° that leaves room for turns and lag",
                climb_out.heading_deg, approach.heading_deg
            );
            Error::NoRoute(Box::new(why.reworded(reason.into())))
        }
        other => other,
    }
}
