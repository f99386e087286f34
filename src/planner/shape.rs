//! Gives a smoothed path its turn radius and least leg: by mending it if that is cheap, or else by a search with headings.

use std::cell::Cell;

use nalgebra::{Point2, Point3, Vector2};

use super::engine::GridQuery;
use super::finish::Stages;
use super::{NoRoute, Planner, Shared};
use crate::flight::{End, Guided, Track, lift_within_band};
use crate::route::check;
use crate::search::{AStar, Weight};
use crate::smooth::{Curved, Curves, Move, Plane, Pose, Posed, Smoother};
use crate::vehicle::Rules;
use crate::{Error, Limit, Result, Route};

type Path = Vec<Point3<f64>>;

/// A mended path that costs no more than this over the unshaped one is kept without a search.
const GOOD_ENOUGH: f64 = 1.015;
/// The fineness of each search with headings, its heuristic's weight, and the expansions after which it is given up.
const SEARCHES: [(f64, f64, u64); 2] = [(1.0, 1.08, 300_000), (2.0, 1.6, 900_000)];
/// The guide is exact for places on routes that cost up to this much more than the best.
const GUIDED_WITHIN: f64 = 1.2;

pub(super) struct Shaper<'a> {
    planner: &'a Planner,
    shared: &'a Shared,
    pub expanded: Cell<u64>,
    /// The end of the longest start that was found, when no whole path was.
    nearest: Cell<Path>,
}

impl<'a> Shaper<'a> {
    pub fn new(planner: &'a Planner, shared: &'a Shared, expanded: u64) -> Self {
        Self {
            planner,
            shared,
            expanded: Cell::new(expanded),
            nearest: Cell::default(),
        }
    }

    /// What to report when [`Self::shape`] has found nothing.
    pub fn no_route(&self, start: Point3<f64>) -> Error {
        let rules = &self.shared.rules;
        let limits = [Limit::TurnRadius, Limit::MinLeg]
            .into_iter()
            .filter(|&limit| rules.vehicle.limit(limit).is_some_and(|value| value > 0.0));
        let reason = format!(
            "one exists without {}, but none was found with it",
            limits.map(Limit::flag).collect::<Vec<_>>().join(" and ")
        );
        let mut nearest = self.nearest.take();
        nearest.resize(nearest.len().max(2), start);
        Error::NoRoute(Box::new(NoRoute {
            reason,
            proved: false,
            partial: Route::new(rules, nearest),
        }))
    }

    /// `headings_deg` are those at the start and the goal, from north.
    pub fn shape(&self, stages: &Stages, headings_deg: [Option<f64>; 2]) -> Result<Option<Stages>> {
        let rules = &*self.shared.rules;
        let (frame, places) = (
            rules.terrain.frame(),
            stages
                .iter()
                .flatten()
                .map(|at| at.xy())
                .collect::<Vec<_>>(),
        );
        let plane = Plane::over(frame, &places, rules.turn_radius_m, rules.min_leg_m);
        let end = |at: Point2<f64>, heading_deg: Option<f64>| {
            let ahead = |radians: f64| {
                Point2::from(frame.moved(at.into(), Vector2::new(radians.sin(), radians.cos())))
            };
            Pose {
                at,
                heading: heading_deg.map(|degrees| plane.heading(ahead(degrees.to_radians()) - at)),
                side: 0.0,
            }
        };
        let (mut from, mut shaped) = (end(places[0], headings_deg[0]), Stages::new());
        for (index, stage) in stages.iter().enumerate() {
            let [before, at] = [2, 1].map(|back| stage[stage.len() - back].xy());
            let to = match stages.get(index + 1) {
                Some(next) if plane.radius_m > 0.0 => {
                    plane.pose_at_corner([before, at, next[1].xy()]).0
                }
                Some(_) => end(at, None),
                None => end(at, headings_deg[1]),
            };
            // The heading at a via point is only a wish.
            let otherwise =
                Some(end(at, None)).filter(|_| index + 1 < stages.len() && plane.radius_m > 0.0);
            let mut tries = [to]
                .into_iter()
                .chain(otherwise)
                .map(|to| Ok(self.stage(plane, stage, [from, to])?.map(|path| (path, to))));
            let Some((path, to)) = tries.find_map(Result::<_>::transpose).transpose()? else {
                self.nearest
                    .set([shaped.concat(), self.nearest.take()].concat());
                return Ok(None);
            };
            let arriving = plane.heading(at - path[path.len() - 2].xy());
            from = Pose {
                heading: to.heading.or((plane.radius_m > 0.0).then_some(arriving)),
                ..to
            };
            shaped.push(path);
        }
        Ok(Some(shaped))
    }

    fn stage(&self, plane: Plane, path: &Path, ends: [Pose; 2]) -> Result<Option<Path>> {
        let (rules, smoother) = (
            &*self.shared.rules,
            self.planner.smoother(&self.shared.rules),
        );
        let keeps_limits = |path: &Path| check(rules, path).is_empty();
        let has_headings = ends.iter().any(|end| end.heading.is_some());
        if !has_headings && keeps_limits(path) {
            return Ok(Some(path.clone()));
        }
        let mended = if plane.radius_m > 0.0 {
            rounded(&smoother, plane, path, ends)
        } else {
            Some(without_short_legs(&smoother, path))
        };
        let (mended, unshaped_cost) = (mended.filter(keeps_limits), rules.path_price(path));
        let mended_cost = mended
            .as_ref()
            .map_or(f64::INFINITY, |mended| rules.path_price(mended));
        if mended_cost <= unshaped_cost * GOOD_ENOUGH {
            return Ok(mended);
        }
        let guide = self.guide(ends, unshaped_cost)?;
        for (fineness, weight, patience) in SEARCHES {
            let patience = if mended.is_some() {
                patience / 6
            } else {
                patience
            };
            let posed = self.search(plane, path, ends, &guide, (fineness, weight, patience))?;
            let found = posed
                .and_then(|posed| finished(&smoother, plane, path, posed, true))
                .filter(keeps_limits);
            if found.is_some() || mended.is_some() {
                return Ok(found
                    .filter(|found| rules.path_price(found) < mended_cost)
                    .or(mended));
            }
        }
        Ok(None)
    }

    /// The cost from a place to the goal for a vehicle that can pivot, from a search that runs back from the goal.
    fn guide(&self, ends: [Pose; 2], unshaped_cost: f64) -> Result<impl Fn(Point2<f64>) -> f64> {
        let (rules, bound) = (&*self.shared.rules, unshaped_cost * GUIDED_WITHIN);
        let is_of_use = !rules.vehicle.flies()
            || rules.ceiling_m.is_finite()
            || rules.obstacles.may_block
            || rules.cost_varies();
        let mut query = GridQuery::new(
            self.shared,
            self.shared.edges_from_goal(),
            ends[1].at,
            &[ends[0].at],
            Weight::EXACT,
        );
        query.search.run_past_goals();
        query
            .search
            .set_bound(if is_of_use { bound as f32 } else { 0.0 });
        while !query.search.run(4096) {
            self.must_go_on(query.search.expanded(), query.search.bytes())?;
        }
        self.expanded
            .set(self.expanded.get() + query.search.expanded());
        let (start, metric) = (
            rules.on_ground(ends[0].at),
            rules.terrain.frame().metric(ends[0].at),
        );
        let cost_per_m = rules.least_factor * rules.model.cost(1.0, 0.0);
        Ok(move |at: Point2<f64>| {
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)]
                .map(|(x, y)| at.coords.map(|cells| cells as u32) + Vector2::new(x, y));
            let costs = corners.iter().filter_map(|&cell| {
                Some(
                    f64::from(query.search.cost_to(cell)?)
                        + cost_per_m * metric.length_m(cell.cast() - at.coords),
                )
            });
            let beyond = || {
                if is_of_use {
                    bound - cost_per_m * metric.length_m(at - start.xy())
                } else {
                    0.0
                }
            };
            costs.reduce(f64::min).unwrap_or_else(beyond)
        })
    }

    fn search(
        &self,
        plane: Plane,
        path: &Path,
        [from, to]: [Pose; 2],
        guide: &dyn Fn(Point2<f64>) -> f64,
        (fineness, weight, patience): (f64, f64, u64),
    ) -> Result<Option<Posed>> {
        let rules = &self.shared.rules;
        let [start, goal] = [path[0], path[path.len() - 1]].map(|end| End {
            at: end.xy(),
            altitudes_m: [end.z; 2],
        });
        // A flight has no need of short moves unless it must follow the ground.
        let room_m =
            (rules.highest_m - rules.lowest_m).min(plane.metric.length_m(to.at - from.at) / 60.0);
        let step_m = (1.3 * plane.metric.cell_m())
            .min(plane.radius_m.max(plane.min_leg_m) * 2.0)
            .max(room_m)
            .max(plane.metric.cell_m() / 2.0);
        let problem = Guided::new(
            rules.clone(),
            Curves::new(plane, to, goal, guide, step_m, fineness),
            &start,
        );
        let first = problem.start(Move::start(from), start.altitudes_m);
        let mut search =
            AStar::approximate(problem, [first], Weight(weight.max(self.planner.weight.0)));
        while !search.run(1024) && search.expanded() < patience {
            self.must_go_on(search.expanded(), search.bytes())?;
        }
        self.expanded.set(self.expanded.get() + search.expanded());
        let Some((states, _)) = search.solution() else {
            let nearest =
                search
                    .problem()
                    .places(&search.path_to_nearest(|state| {
                        plane.metric.length_m(state.pose.pose.at - to.at)
                    }));
            self.nearest.set(super::finish::lift_as_far_as_it_goes(
                rules, &nearest, path[0], true,
            ));
            return Ok(None);
        };
        let (mut places, mut poses) = (vec![from.at], vec![(0, from)]);
        for (index, pair) in states.windows(2).enumerate() {
            places.extend(&search.problem().places(pair)[1..]);
            let side = states.get(index + 2).map(|next| next.pose.first_side());
            poses.push((
                places.len() - 1,
                side.map_or(to, |side| Pose {
                    side,
                    ..pair[1].pose.pose
                }),
            ));
        }
        Ok(Some((places, poses)))
    }

    fn must_go_on(&self, expanded: u64, bytes: usize) -> Result<()> {
        self.planner
            .must_stop(&self.shared.rules, self.expanded.get() + expanded, bytes)
            .map_or(Ok(()), |why| Err(Error::Stopped(why)))
    }
}

fn without_short_legs(smoother: &Smoother, path: &Path) -> Path {
    let (rules, frame) = (smoother.rules, smoother.rules.terrain.frame());
    let price = |&[from, to]: &[Point3<f64>; 2]| {
        if frame.run_m(from.xy(), to.xy()) < rules.min_leg_m {
            f64::INFINITY
        } else {
            rules.price(from, to)
        }
    };
    smoother.smooth_priced(
        path,
        &path.array_windows().map(price).collect::<Vec<_>>(),
        f64::INFINITY,
        rules.min_leg_m,
    )
}

/// Swings round each corner on a circle through it, which stays outside whatever the corner was going round.
fn rounded(smoother: &Smoother, plane: Plane, path: &Path, ends: [Pose; 2]) -> Option<Path> {
    let rules = smoother.rules;
    let attempt = |corners: &[Point2<f64>]| {
        let turns = corners
            .array_windows()
            .map(|&corner| plane.pose_at_corner(corner))
            .filter(|(_, turn)| turn.abs() > 0.003);
        let poses: Vec<_> = [ends[0]]
            .into_iter()
            .chain(turns.map(|(pose, _)| pose))
            .chain([ends[1]])
            .collect();
        finished(
            smoother,
            plane,
            path,
            plane.through(&poses)?,
            rules.has_roof(),
        )
    };
    let corners: Vec<_> = path.iter().map(|at| at.xy()).collect();
    // Arcs shift a flight a little, so one that climbs at its limit is planned again with something in hand.
    let with_pitch_in_hand = |share: f64| {
        let gentler = Rules {
            climb_grade: rules.climb_grade * share,
            descent_grade: rules.descent_grade * share,
            ..rules.clone()
        };
        let mut track = Track::new(
            &gentler,
            std::slice::from_ref(&corners),
            [path[0].z, path[path.len() - 1].z],
        )?;
        track.improve();
        attempt(track.with_circuits()?.places())
    };
    attempt(&corners).or_else(|| {
        [0.99, 0.95, 0.85]
            .into_iter()
            .filter(|_| rules.own_heights && !rules.has_roof())
            .find_map(with_pitch_in_hand)
    })
}

/// Gives a track the heights between those of `unshaped`'s ends, and refines it, unless it breaks a limit.
fn finished(
    smoother: &Smoother,
    plane: Plane,
    unshaped: &Path,
    (places, mut poses): Posed,
    is_banded: bool,
) -> Option<Path> {
    let (rules, ends_m) = (
        smoother.rules,
        [unshaped[0].z, unshaped[unshaped.len() - 1].z],
    );
    let taut = || {
        let parts: Vec<_> = poses
            .array_windows()
            .map(|[from, to]| places[from.0..=to.0].to_vec())
            .collect();
        Track::new(rules, &parts, ends_m)?.lift()
    };
    let path = if !rules.own_heights {
        let path: Path = places.iter().map(|&at| rules.on_ground(at)).collect();
        path.array_windows()
            .all(|&[from, to]| rules.leg(from, to).is_some())
            .then_some(path)?
    } else if let Some(parts) = (!rules.has_roof() && plane.radius_m > 0.0)
        .then(taut)
        .flatten()
    {
        (0..parts.len()).for_each(|part| poses[part + 1].0 = poses[part].0 + parts[part].len() - 1);
        super::finish::joined(&parts)
    } else {
        is_banded.then(|| lift_within_band(rules, &places, ends_m))??
    };
    Some(if plane.radius_m > 0.0 {
        smoother.smooth_curved(plane, &Curved { path, poses })
    } else {
        smoother.smooth(&path, f64::INFINITY, rules.min_leg_m)
    })
}
