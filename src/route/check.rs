//! Finds each place where a path breaks a limit, allowing for rounding in files.

use nalgebra::{Point2, Point3};

use super::allowance::{ANGLE_ALLOWANCE_DEG, HEIGHT_ALLOWANCE_M, LEG_ALLOWANCE, RADIUS_ALLOWANCE};
use super::banks::Banks;
use super::corners::{Corner, corners, seen_from_above};
use super::ends::{STRIP_SLACK_M, without_take_off_and_landing};
use super::fault::{Breach, Fault};
use super::grades::{check_curve_grades, check_end_grades, check_vertical_curves};
use super::measure::measure;
use super::staircase::{Staircase, without_creep};
use super::survey::{Peak, Survey};
use crate::layers::Stay;
use crate::legs::{LegValidator, Strictness, SurfacePart};
use crate::vehicle::Limit;

/// A point this far beyond the outermost centres is still on the DEM.
const OUTER_HALF_CELL: f64 = 0.5;
/// The most that an arc turns at one of its points.
pub(crate) const ARC_STEP_DEG: f64 = 10.0;

type CornerTest = fn(&LegValidator, &[Corner], &mut dyn FnMut(usize, Fault));
type PathTest = fn(&LegValidator, &[Point3<f64>], &mut dyn FnMut(usize, f64, Fault));

/// How a limit is checked.
enum Test {
    /// By the worst value on each leg, in degrees or metres. That of a least height is negated.
    OnEachLeg(fn(&Survey, [Point3<f64>; 2]) -> Peak),
    /// On each run of corners off the roads. It reports the index of a point.
    AtCorners(CornerTest),
    /// On the whole path. It reports the index of a leg and a fraction of that.
    OnPath(PathTest),
    /// It widens the ground on which the limits of slope hold, and the obstacles.
    Beside,
    /// It widens the obstacles or adds to them, and [`first_obstacle`] finds those.
    AsObstacle,
}

/// A limit that has no test here does not compile.
#[deny(clippy::wildcard_enum_match_arm)]
fn test_of(limit: Limit) -> Test {
    match limit {
        Limit::MaxClimb => Test::OnEachLeg(|survey, _| survey.climb.in_degrees()),
        Limit::MaxDescent => Test::OnEachLeg(|survey, _| survey.descent.in_degrees()),
        Limit::MaxSideSlope => Test::OnEachLeg(|survey, _| survey.side.in_degrees()),
        Limit::MaxSlope => Test::OnEachLeg(|survey, _| survey.slope.in_degrees()),
        Limit::MaxCutFill => Test::OnEachLeg(|survey, _| survey.off_the_ground()),
        Limit::Clearance => Test::OnEachLeg(|survey, _| survey.depth),
        Limit::MaxAgl => Test::OnEachLeg(|survey, _| survey.height),
        Limit::Ceiling => Test::OnEachLeg(|_, [from, to]| Peak {
            value: from.z.max(to.z),
            t: f64::from(to.z > from.z),
        }),
        Limit::TurnRadius => Test::AtCorners(check_turns),
        Limit::MinLeg => Test::AtCorners(check_leg_lengths),
        Limit::MaxCurveGrade => Test::OnPath(check_curve_grades),
        Limit::VerticalRadius => Test::OnPath(check_vertical_curves),
        Limit::MaxEndGrade => Test::OnPath(check_end_grades),
        Limit::Margin | Limit::Footprint | Limit::MaxStep => Test::AsObstacle,
        Limit::Tolerance => Test::Beside,
    }
}

/// The faults of each leg and each turn. `path` is in cells.
pub(crate) fn check(legs: &LegValidator, path: &[Point3<f64>]) -> Vec<Breach> {
    let frame = legs.terrain.frame();
    let path = &without_creep(path)[..];
    let flown = without_take_off_and_landing(legs, path);
    let mut breaches = Vec::new();
    let mut report = |leg: usize, t: f64, fault: Fault| {
        let at = legs.settled(path[leg].lerp(&path[(leg + 1).min(path.len() - 1)], t));
        breaches.push(Breach {
            fault,
            at: frame.point_to_map(at),
            leg,
        });
    };
    let mut staircases = Staircase::up_and_down();
    let mut was_on_a_deck = None;
    for (leg, &[from, to]) in path.array_windows().enumerate() {
        let is_near_ground = !(flown.contains(&leg) && flown.contains(&(leg + 1)));
        for part in legs.surface_parts(from, to) {
            let [first, last] = part.fractions;
            let mut report = |t: f64, fault| report(leg, first + (last - first) * t, fault);
            let holding = &legs.holding_on(&part);
            let is_on_a_deck = part.deck_m().is_some();
            check_leg(holding, part.ends, is_near_ground, |t, fault| {
                if !(is_on_a_deck && fault == Fault::NoData) {
                    report(t, fault);
                }
            });
            if was_on_a_deck.replace(is_on_a_deck) == Some(!is_on_a_deck)
                && !legs
                    .on_road
                    .iter()
                    .any(|roads| roads.set.is_at_a_portal(part.ends[0].xy()))
            {
                report(0.0, Fault::Deck);
            }
            for staircase in staircases.iter_mut().filter(|_| !is_near_ground) {
                let limit = staircase.limit;
                let allowed = allowed(holding, limit, part.ends);
                if let (Some(value), Some(allowed)) =
                    (staircase.add(holding, part.ends, allowed), allowed)
                    && value > allowed + ANGLE_ALLOWANCE_DEG
                {
                    report(
                        1.0,
                        Fault::Limit {
                            limit,
                            allowed,
                            value,
                        },
                    );
                }
            }
        }
    }
    // A vehicle may turn as it likes on a road, and where it joins or leaves one.
    let is_by_road = |corner: &Corner| {
        let surface_parts = |leg: usize| {
            path.get(leg..leg + 2)
                .map_or(Vec::new(), |ends| legs.surface_parts(ends[0], ends[1]))
        };
        let arriving = corner
            .index
            .checked_sub(1)
            .and_then(|leg| surface_parts(leg).pop());
        arriving
            .iter()
            .chain(surface_parts(corner.index).first())
            .any(SurfacePart::is_on_road)
    };
    let corners = corners(legs, &seen_from_above(path));
    for &limit in Limit::ALL {
        match test_of(limit) {
            Test::AtCorners(test) => {
                for run in corners.split(|corner| legs.on_road.is_some() && is_by_road(corner)) {
                    test(legs, run, &mut |leg, fault| report(leg, 0.0, fault));
                }
            }
            Test::OnPath(test) => test(legs, path, &mut report),
            Test::OnEachLeg(_) | Test::Beside | Test::AsObstacle => {}
        }
    }
    if legs.checks_pivots {
        for [before, corner, after] in corners.array_windows().filter(|[_, it, _]| !is_by_road(it))
        {
            let places = [before, corner, after].map(|it| path[it.index].xy());
            pivot_fault(legs, places)
                .into_iter()
                .for_each(|fault| report(corner.index, 0.0, fault));
        }
    }
    check_banks(legs, path, &mut report);
    breaches.sort_by_key(|breach| breach.leg);
    breaches
}

/// The limit that a turn on the spot breaks by the most, if it breaks any.
fn pivot_fault(legs: &LegValidator, [before, at, after]: [Point2<f64>; 3]) -> Option<Fault> {
    let mut worst = (ANGLE_ALLOWANCE_DEG, None);
    legs.barred_between(
        at,
        [at - before, after - at],
        Strictness::Checking,
        |barred| {
            let limit = barred.limit;
            let allowed = legs.vehicle.limit(limit).unwrap_or(f64::INFINITY);
            let value = barred.grade.atan().to_degrees();
            if value - allowed > worst.0 {
                worst = (
                    value - allowed,
                    Some(Fault::Pivot {
                        limit,
                        allowed,
                        value,
                    }),
                );
            }
        },
    );
    worst.1
}

fn check_banks(
    legs: &LegValidator,
    path: &[Point3<f64>],
    mut report: impl FnMut(usize, f64, Fault),
) {
    let Some(banks) = Banks::near(legs, path[0].xy()).map(Banks::for_checking) else {
        return;
    };
    for (leg, crowding) in banks.crowdings(&banks.posts(path), 0..path.len() - 1) {
        let fault = Fault::Banks {
            needed_m: crowding.needed_m,
            apart_m: crowding.apart_m,
        };
        report(leg, crowding.fraction, fault);
    }
}

/// The faults that no one leg has: too much wind, and too little battery. They are put at the end of the path.
pub(crate) fn check_whole(legs: &LegValidator, path: &[Point3<f64>]) -> Vec<Breach> {
    let vehicle = &legs.vehicle;
    let of_battery = vehicle
        .usable_energy_j()
        .and_then(|_| Fault::of_battery(vehicle, measure(legs, path).0.energy_j));
    let at = legs
        .terrain
        .frame()
        .point_to_map(legs.settled(path[path.len() - 1]));
    let faults = Fault::of_wind(vehicle).into_iter().chain(of_battery);
    faults
        .map(|fault| Breach {
            fault,
            at,
            leg: path.len() - 2,
        })
        .collect()
}

/// A take-off or a landing is held to neither the clearance nor the pitch, and must still stay out of the ground.
pub(crate) fn check_leg(
    legs: &LegValidator,
    leg: [Point3<f64>; 2],
    is_near_ground: bool,
    mut report: impl FnMut(f64, Fault),
) {
    let frame = legs.terrain.frame();
    let ends = leg.map(|end| Point3::from(frame.clamp(end.xy()).coords.push(end.z)));
    if let Some(end) = (0..2).find(|&end| (ends[end].xy() - leg[end].xy()).amax() > OUTER_HALF_CELL)
    {
        return report(end as f64, Fault::OffMap);
    }
    let [from, to] = ends;
    let survey = Survey::of(legs, from, to);
    let mut beside = Survey::default();
    if legs.tolerance_m > 0.0 {
        beside = Survey::beside(legs, [from.xy(), to.xy()]);
        let may_leave = |&end: &usize| !legs.stays_on_the_dem(ends[end].xy(), Strictness::Checking);
        if let Some(end) = (0..2).find(may_leave) {
            report(end as f64, Fault::OffMap);
        }
    }
    if let Some(t) = survey.first_void_t.or(beside.first_void_t) {
        report(t, Fault::NoData);
    }
    if let Some((t, fault)) = first_obstacle(legs, from, to) {
        report(t, fault);
    }
    if is_near_ground && survey.depth_beneath.value > STRIP_SLACK_M {
        let value = -survey.depth_beneath.value;
        report(
            survey.depth_beneath.t,
            Fault::Limit {
                limit: Limit::Clearance,
                allowed: 0.0,
                value,
            },
        );
    }
    for &limit in Limit::ALL {
        let Test::OnEachLeg(worst) = test_of(limit) else {
            continue;
        };
        let is_waived = is_near_ground
            && matches!(
                limit,
                Limit::MaxClimb | Limit::MaxDescent | Limit::Clearance
            );
        let Some(allowed) = allowed(legs, limit, ends).filter(|_| !is_waived) else {
            continue;
        };
        let peak = worst(&survey, ends);
        let sign = if limit == Limit::Clearance { -1.0 } else { 1.0 };
        let rounding = if limit.is_angle() {
            ANGLE_ALLOWANCE_DEG
        } else {
            HEIGHT_ALLOWANCE_M
        };
        if peak.value - sign * allowed > rounding {
            report(
                peak.t,
                Fault::Limit {
                    limit,
                    allowed,
                    value: sign * peak.value,
                },
            );
        } else if legs.tolerance_m > 0.0 && limit.is_angle() {
            let Peak { value, t } = worst(&beside, ends);
            if value - allowed > rounding {
                report(
                    t,
                    Fault::Strayed {
                        limit,
                        allowed,
                        value,
                    },
                );
            }
        }
    }
}

fn first_obstacle(legs: &LegValidator, from: Point3<f64>, to: Point3<f64>) -> Option<(f64, Fault)> {
    match legs.broken_sight(from, to) {
        Some((Stay::Visible, t)) => return Some((t, Fault::OutOfSight)),
        Some((Stay::Hidden, t)) => return Some((t, Fault::InSight)),
        None => {}
    }
    // A custom cost does not say where it closes a leg.
    let closed_by_cost =
        || (legs.custom.is_some() && legs.price(from, to).is_infinite()).then_some(0.5);
    let t = legs
        .first_obstacle(from, to, Strictness::Checking)
        .or_else(closed_by_cost)?;
    let step = legs.step_near(from.lerp(&to, t).xy());
    let fault = step.map_or(Fault::Obstacle, |[allowed, value]| Fault::Limit {
        limit: Limit::MaxStep,
        allowed,
        value,
    });
    Some((t, fault))
}

/// A limit's value on one leg.
fn allowed(legs: &LegValidator, limit: Limit, [from, to]: [Point3<f64>; 2]) -> Option<f64> {
    let vehicle = &legs.vehicle;
    match (limit, vehicle.limit(limit)) {
        // An aircraft with no clearance still stays out of the ground.
        (Limit::Clearance, None) if vehicle.flies() => Some(0.0),
        (Limit::MaxClimb | Limit::MaxDescent, Some(degrees)) if vehicle.wind().blows() => {
            let course = legs
                .terrain
                .frame()
                .offset_m(from.xy().into(), to.xy().into());
            let grade = degrees.to_radians().tan() * vehicle.pitch_fraction_in_wind(course);
            Some(grade.atan().to_degrees())
        }
        (_, value) => value,
    }
}

/// No stretch may turn by more than its length over the radius, plus one step of an arc.
/// In a wind, lengths are taken as those in which the same bank would turn as far in still air.
fn check_turns(legs: &LegValidator, corners: &[Corner], report: &mut dyn FnMut(usize, Fault)) {
    let Some(allowed) = legs
        .vehicle
        .limit(Limit::TurnRadius)
        .filter(|_| legs.turn_radius_m > 0.0)
    else {
        return;
    };
    let least_m = allowed * (1.0 - RADIUS_ALLOWANCE);
    let step = (ARC_STEP_DEG + ANGLE_ALLOWANCE_DEG).to_radians();
    let mut report_tightest = |tightest: Option<(usize, f64)>| {
        if let Some((index, value)) = tightest {
            report(
                index,
                Fault::Limit {
                    limit: Limit::TurnRadius,
                    allowed,
                    value,
                },
            );
        }
    };
    let mut turned = 0.0;
    let mut stretch_m = 0.0;
    let mut tightest = None;
    for corner in corners {
        stretch_m += corner.run_m / corner.widening;
        if turned <= stretch_m / least_m {
            turned = 0.0;
            stretch_m = 0.0;
            report_tightest(tightest.take());
        }
        turned += corner.turn.abs();
        let needed_m = if corner.turn.abs() > step {
            0.0
        } else {
            stretch_m / (turned - step)
        };
        if turned > step && needed_m < tightest.map_or(least_m, |(_, radius_m)| radius_m) {
            tightest = Some((corner.index, needed_m));
        }
    }
    report_tightest(tightest);
}

fn check_leg_lengths(
    legs: &LegValidator,
    corners: &[Corner],
    report: &mut dyn FnMut(usize, Fault),
) {
    let longest_arc_side_m = 2.0 * legs.turn_radius_m * ARC_STEP_DEG.to_radians();
    for (position, [from, to]) in corners.array_windows().enumerate() {
        let is_end = position == 0 || position + 2 == corners.len();
        let is_in_arc = from.turn * to.turn > 0.0 && to.run_m <= longest_arc_side_m;
        let is_exempt = legs.turn_radius_m > 0.0 && (is_end || is_in_arc);
        if !is_exempt && to.run_m < legs.min_leg_m * (1.0 - LEG_ALLOWANCE) {
            report(
                from.index,
                Fault::Limit {
                    limit: Limit::MinLeg,
                    allowed: legs.min_leg_m,
                    value: to.run_m,
                },
            );
        }
    }
}
