//! Whether two stretches of a road lie far enough apart for the bank between them.
//!
//! They need the road's width, and the run that the steeper bank takes to climb from one to the
//! other. The two arms of one turn share a platform, and are held to this only beyond it.

use std::ops::Range;

use nalgebra::{Point2, Point3};

use crate::legs::{LegValidator, RaisedValidator};
use crate::terrain::Metric;
use crate::vehicle::CrossSection;

/// Places that are nearer along the road belong to one turn...
const ONE_TURN_M: f64 = 60.0;
/// ...as do those within so many of its widths, if that is more.
const ONE_TURN_WIDTHS: f64 = 12.0;
/// A road has not come back beside itself unless it is nearer than this fraction of the way along it.
const DOUBLED_BACK_FRACTION: f64 = 0.5;
/// A leg that comes near another is looked at in steps of this, and in no more than so many.
const STEP_M: f64 = 2.0;
const MOST_STEPS: f64 = 512.0;
/// A check forgives this much, for rounding and for those steps.
const CHECKED_SLACK_M: f64 = 0.5;

/// A point of a road whose height may be known only roughly.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Post {
    /// In metres.
    at: Point2<f64>,
    pub along_m: f64,
    low_m: f64,
    high_m: f64,
}

impl Post {
    fn towards(&self, other: &Self, fraction: f64) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * fraction;
        Self {
            at: self.at.lerp(&other.at, fraction),
            along_m: between(self.along_m, other.along_m),
            low_m: between(self.low_m, other.low_m),
            high_m: between(self.high_m, other.high_m),
        }
    }

    /// The most height that there can be between the two.
    fn rise_m(&self, other: &Self) -> f64 {
        (self.high_m - other.low_m).max(other.high_m - self.low_m)
    }
}

/// Where a leg is most short of room.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Crowding {
    pub fraction: f64,
    pub apart_m: f64,
    pub needed_m: f64,
}

impl Crowding {
    fn worse(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        let lack_m = |it: &Self| it.needed_m - it.apart_m;
        let both = one.into_iter().chain(other);
        both.max_by(|a, b| lack_m(a).total_cmp(&lack_m(b)))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Banks {
    width_m: f64,
    /// Metres across for each metre of height.
    slope: f64,
    one_turn_m: f64,
    metric: Metric,
    /// The road's steepest, which bounds the height between two posts.
    grade: f64,
    slack_m: f64,
}

impl Banks {
    /// For planning near a place. `None` unless the legs are a road's.
    pub fn near(legs: &LegValidator, at: Point2<f64>) -> Option<Self> {
        let section = CrossSection::of(&legs.vehicle)?;
        Some(Self {
            width_m: section.width_m,
            slope: section.cut_slope.min(section.fill_slope),
            one_turn_m: ONE_TURN_M.max(ONE_TURN_WIDTHS * section.width_m),
            metric: legs.terrain.frame().metric(at),
            grade: legs.climb_grade.max(legs.descent_grade),
            slack_m: 0.0,
        })
    }

    /// The same for a path that may be rounded, or break any other limit.
    pub(super) fn for_checking(self) -> Self {
        Self {
            grade: f64::INFINITY,
            slack_m: CHECKED_SLACK_M,
            ..self
        }
    }

    /// Stretches that are further apart than about this have room on any hillside that a road can take.
    pub fn widest_m(&self) -> f64 {
        self.one_turn_m
    }

    /// The posts of a path in cells.
    pub fn posts(&self, path: &[Point3<f64>]) -> Vec<Post> {
        let mut posts = Vec::with_capacity(path.len());
        for point in path {
            self.push(&mut posts, point.xy(), [point.z; 2]);
        }
        posts
    }

    /// Adds those of a track that may yet be given any heights within its band.
    pub fn add_loose_posts(
        &self,
        legs: &RaisedValidator,
        track: &[Point2<f64>],
        posts: &mut Vec<Post>,
    ) {
        for &at in track {
            let ground_m = legs.terrain.ground_m(at);
            let heights_m = [legs.band.lowest_m, legs.band.highest_m].map(|it| ground_m + it);
            self.push(posts, at, heights_m);
        }
    }

    fn push(&self, posts: &mut Vec<Post>, at: Point2<f64>, [low_m, high_m]: [f64; 2]) {
        let at = Point2::from(self.metric.metres(at.coords));
        let last = posts.last();
        posts.push(Post {
            at,
            along_m: last.map_or(0.0, |last| last.along_m + (at - last.at).norm()),
            low_m,
            high_m,
        });
    }

    /// Whether any of these `legs` of a road lacks room beside any other.
    pub fn are_crowded(&self, posts: &[Post], legs: Range<usize>) -> bool {
        self.crowdings(posts, legs).next().is_some()
    }

    /// Those of the `legs` that lack room, each with its worst place. Of two among them, the later is blamed.
    pub fn crowdings<'a>(
        &'a self,
        posts: &'a [Post],
        legs: Range<usize>,
    ) -> impl Iterator<Item = (usize, Crowding)> + 'a {
        // Room changes no faster than this measure along the road, so a leg with room to spare skips that far.
        let mut changes_m = vec![0.0];
        for (index, [from, to]) in posts.array_windows().enumerate() {
            let rise_m = (to.low_m - from.low_m)
                .abs()
                .max((to.high_m - from.high_m).abs());
            changes_m.push(changes_m[index] + to.along_m - from.along_m + self.slope * rise_m);
        }
        let after = legs.end..posts.len().saturating_sub(1);
        legs.filter_map(move |index| {
            let leg = [posts[index], posts[index + 1]];
            let middle = leg[0].towards(&leg[1], 0.5);
            let half_m = (changes_m[index + 1] - changes_m[index]) / 2.0;
            let mut worst = None;
            for others in [0..index, after.clone()] {
                let mut other = others.start;
                while other < others.end {
                    let post = &posts[other];
                    let needed_m = self.width_m + self.slope * middle.rise_m(post);
                    let clear_until_m =
                        changes_m[other] + (middle.at - post.at).norm() - needed_m - half_m;
                    let skipped = changes_m[other + 1..].partition_point(|&it| it < clear_until_m);
                    if skipped == 0 {
                        worst =
                            Crowding::worse(worst, self.crowding(leg, [*post, posts[other + 1]]));
                    }
                    other += skipped.max(1);
                }
            }
            Some((index, worst?))
        })
    }

    /// The worst place at which a leg lacks room beside another, if there is one.
    #[inline]
    pub fn crowding(&self, leg: [Post; 2], other: [Post; 2]) -> Option<Crowding> {
        let farthest_along_m =
            (leg[1].along_m - other[0].along_m).max(other[1].along_m - leg[0].along_m);
        if farthest_along_m < self.one_turn_m {
            return None;
        }
        let [run_m, other_run_m] = [leg, other].map(|[from, to]| to.along_m - from.along_m);
        let between = (leg[0].at - other[0].at + (leg[1].at - other[1].at)) / 2.0;
        let least_apart_m = between.norm() - (run_m + other_run_m) / 2.0;
        let rises_m = leg.map(|post| post.rise_m(&other[0]).max(post.rise_m(&other[1])));
        let most_needed_m = self.needed_m(rises_m[0].max(rises_m[1]), farthest_along_m);
        if least_apart_m >= most_needed_m {
            return None;
        }
        // Legs that meet at a corner of under 120 degrees never come back to within half of the way between them.
        let [ahead, other_ahead] = [leg, other].map(|[from, to]| to.at - from.at);
        let do_meet = leg[0].at == other[1].at || leg[1].at == other[0].at;
        if do_meet && ahead.dot(&other_ahead) > -0.49 * run_m * other_run_m {
            return None;
        }
        self.crowding_by_steps(leg, other, most_needed_m)
    }

    fn needed_m(&self, rise_m: f64, along_m: f64) -> f64 {
        let needed_m = self.width_m + self.slope * rise_m.min(self.grade * along_m);
        needed_m.min(DOUBLED_BACK_FRACTION * along_m)
    }

    /// Compares each step of the leg with the nearest place of the other that is not in the same turn.
    fn crowding_by_steps(
        &self,
        leg: [Post; 2],
        other: [Post; 2],
        most_needed_m: f64,
    ) -> Option<Crowding> {
        let side = other[1].at - other[0].at;
        let other_run_m = side.norm().max(f64::MIN_POSITIVE);
        let is_other_earlier = other[0].along_m < leg[0].along_m;
        let steps = ((leg[1].along_m - leg[0].along_m) / STEP_M)
            .ceil()
            .clamp(1.0, MOST_STEPS);
        let mut worst = None;
        let step_m = (leg[1].along_m - leg[0].along_m) / steps;
        let mut step = 0.0;
        while step <= steps {
            let fraction = step / steps;
            let post = leg[0].towards(&leg[1], fraction);
            let foot_m = (post.at - other[0].at).dot(&side) / other_run_m;
            let spare_m = (post.at - other[0].at - side * (foot_m / other_run_m).clamp(0.0, 1.0))
                .norm()
                - most_needed_m;
            // No step within the room that there is to spare can lack any.
            step += (spare_m / step_m).floor().max(0.0) + 1.0;
            let passed_m = post.along_m - other[0].along_m;
            let [first_m, last_m] = match is_other_earlier {
                true => [0.0, other_run_m.min(passed_m - self.one_turn_m)],
                false => [(passed_m + self.one_turn_m).max(0.0), other_run_m],
            };
            if first_m > last_m {
                continue;
            }
            let nearest =
                other[0].towards(&other[1], foot_m.max(first_m).min(last_m) / other_run_m);
            let apart_m = (post.at - nearest.at).norm();
            let needed_m = self.needed_m(
                post.rise_m(&nearest),
                (post.along_m - nearest.along_m).abs(),
            );
            if apart_m < needed_m - self.slack_m {
                let here = Crowding {
                    fraction,
                    apart_m,
                    needed_m,
                };
                worst = Crowding::worse(worst, Some(here));
            }
        }
        worst
    }
}
