//! From a survey's lines to its missions: cut by whatever is closed, and shared between sorties.

use std::ops::RangeInclusive;

use nalgebra::{Point2, Point3};

use super::direction::SLACK_FRACTION;
use super::layout::{FlightLine, Layout};
use super::track::{Post, length_m, part, posts};
use crate::error::Result;
use crate::legs::Strictness;
use crate::mission::{
    Airframe, Allowance, ITEMS_OF_A_PASS, Load, MissionOptions, MissionPlan, Pass, Piece,
};
use crate::planner::Planner;
use crate::vehicle::Limit;

/// A line is tested against what is closed in steps of this.
const TEST_STEP_M: f64 = 5.0;
/// A line ends this much further from a zone than a route may come, so that a transit can start there.
const ROTORCRAFT_ROOM_M: f64 = 3.0;
/// The same for an aeroplane, in the radii of its turns.
const AEROPLANE_ROOM_RADII: f64 = 1.5;
/// A sortie may end this often along a line, or less often in a job that would have more such places than this.
const CUTS_APART_M: f64 = 250.0;
const MOST_CUTS: f64 = 2000.0;
/// A line that is cut is taken up again this many photos earlier.
const PHOTOS_REPEATED: f64 = 2.0;

/// A part of one line, between two distances from its start.
type Stretch = (usize, [f64; 2]);

impl Layout<'_> {
    /// The parts of some lines that can be flown at the survey's height.
    pub fn open_parts(&self, planner: &Planner, lines: Vec<FlightLine>) -> Result<Vec<FlightLine>> {
        let mut allowance = Allowance::for_flight(self.vehicle, Airframe::of(self.vehicle));
        allowance.side_m += ROTORCRAFT_ROOM_M + AEROPLANE_ROOM_RADII * self.estimator.radius_m;
        let narrowed = allowance.narrow_planner(planner);
        let (legs, terrain, height_m) =
            (narrowed.legs()?, planner.terrain(), self.survey.height_m());
        let roof_m = |limit| narrowed.vehicle().limit(limit).unwrap_or(f64::INFINITY);
        let slack_m = SLACK_FRACTION * height_m + allowance.height_m;
        let mut open = Vec::new();
        for line in lines {
            let point = |post: &Post| {
                let at =
                    Some(self.ground.cells(post.at)).filter(|&at| terrain.frame().holds(at))?;
                let altitude_m = (line.datum)(at)? + height_m;
                let highest_m = roof_m(Limit::Ceiling)
                    .min(terrain.height_m(at.into())? + roof_m(Limit::MaxAgl));
                terrain
                    .slope_deg(at.into())
                    .filter(|_| altitude_m - slack_m <= highest_m)?;
                Some(Point3::new(at.x, at.y, altitude_m))
            };
            let is_open = |[from, to]: &[Post; 2]| {
                let is_clear = |from: Point3<f64>, to: Point3<f64>, up_m: f64| {
                    let [from, to] = [from, to].map(|it| it + nalgebra::Vector3::z() * up_m);
                    !narrowed.has_obstacles()
                        || legs
                            .first_obstacle(from, to, Strictness::Planning)
                            .is_none()
                };
                point(from).zip(point(to)).is_some_and(|(from, to)| {
                    [-slack_m, 0.0, slack_m]
                        .iter()
                        .all(|&it| is_clear(from, to, it))
                })
            };
            let steps = Vec::from_iter(
                posts(&line.track, TEST_STEP_M)
                    .array_windows()
                    .map(|step| (is_open(step), step.map(|it| it.along_m))),
            );
            for run in steps.chunk_by(|one, next| one.0 == next.0) {
                let ends_m = [run[0].1[0], run[run.len() - 1].1[1]];
                if run[0].0
                    && ends_m[1] - ends_m[0] > line.photo_every_m + 2.0 * self.estimator.settling_m
                {
                    open.push(FlightLine {
                        track: part(&line.track, ends_m),
                        ..line.clone()
                    });
                }
            }
        }
        legs.health()?;
        Ok(open)
    }

    /// `lines` are in the order in which they are flown, and `home` is in cells.
    pub fn sorties(
        &self,
        planner: &Planner,
        lines: &[FlightLine],
        home: Point2<f64>,
        options: &MissionOptions,
    ) -> Result<Vec<MissionPlan>> {
        let apart_m = (CUTS_APART_M + 4.0 * self.estimator.radius_m)
            .max(lines.iter().map(|it| length_m(&it.track)).sum::<f64>() / MOST_CUTS);
        let mut stretches = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let whole_m = length_m(&line.track);
            let count = (whole_m / apart_m).ceil();
            stretches.extend((0..count as u32).map(|cut| {
                (
                    index,
                    [cut, cut + 1].map(|it| whole_m * f64::from(it) / count),
                )
            }));
        }
        let pieces = self.pieces(lines, &stretches, home, options);
        let trip = &self.survey.trip;
        planner.split(&pieces, trip, options, |run| {
            planner.plan_passes(trip, &self.passes(lines, &stretches, run), options)
        })
    }

    fn pieces(
        &self,
        lines: &[FlightLine],
        stretches: &[Stretch],
        home: Point2<f64>,
        options: &MissionOptions,
    ) -> Vec<Piece> {
        let (estimator, height_m) = (self.estimator, self.survey.height_m());
        let slack_m = SLACK_FRACTION * height_m;
        let of_camera =
            ITEMS_OF_A_PASS * usize::from(options.autopilot.is_none_or(|it| it.speaks_mavlink()));
        let mut before = home;
        let piece = |&(index, ends_m): &Stretch| {
            let (line, is_first) = (&lines[index], ends_m[0] == 0.0);
            let track = self.ground.in_cells(&part(&line.track, ends_m));
            let (first, last) = (track[0], track[track.len() - 1]);
            let profile = estimator.profile(&track, &*line.datum, slack_m / 2.0);
            let repeated = estimator.waiting(
                PHOTOS_REPEATED * line.photo_every_m / self.speed_m_s(line) * f64::from(!is_first),
            );
            let link = estimator.transit([std::mem::replace(&mut before, last), first])
                + Load::z() * (1 + of_camera) as f64;
            Piece {
                at: first,
                own: estimator.load(&profile, self.speed_m_s(line), slack_m),
                link: link * f64::from(is_first),
                out: estimator.with_the_ground([home, first], height_m, false) + repeated,
                back: estimator.with_the_ground([last, home], height_m, true),
            }
        };
        stretches.iter().map(piece).collect()
    }

    fn passes(
        &self,
        lines: &[FlightLine],
        stretches: &[Stretch],
        run: RangeInclusive<usize>,
    ) -> Vec<Pass> {
        let pass = |parts: &[Stretch]| {
            let line = &lines[parts[0].0];
            let from_m = parts[0].1[0]
                - PHOTOS_REPEATED * line.photo_every_m
                - 2.0 * self.estimator.settling_m;
            Pass {
                track: self.ground.in_cells(&part(
                    &line.track,
                    [from_m.max(0.0), parts[parts.len() - 1].1[1]],
                )),
                datum: line.datum.clone(),
                height_m: self.survey.height_m(),
                photo_every_m: line.photo_every_m,
                speed_m_s: self.speed_m_s(line),
            }
        };
        stretches[run]
            .chunk_by(|one, next| one.0 == next.0)
            .map(pass)
            .collect()
    }
}
