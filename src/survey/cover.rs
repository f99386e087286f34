//! Counts the photos that each part of a survey's ground is in, from the altitudes that are really flown.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use super::camera::Camera;
use super::ground::Ground;
use super::track::{Track, across, posts, spans_near};
use crate::mission::{Datum, Photo};
use crate::terrain::GridPoint;

/// Ground that is in under these fractions of the photos that level ground would be in is missed, and thinly covered.
pub const MISSED_FRACTION: f64 = 0.5;
/// See [`MISSED_FRACTION`].
pub const THIN_FRACTION: f64 = 0.75;
/// The usual figures hold over all but this fraction of the ground.
const LEFT_OUT_FRACTION: f64 = 0.02;
/// A photo is counted for ground that is up to this many times the survey's height beneath it.
const DEEPEST_HEIGHTS: f64 = 2.0;

#[derive(Clone, Copy)]
struct Spot {
    /// Of the ground, or of the wire that is photographed.
    altitude_m: Option<f64>,
    level_photos: u32,
    photos: u32,
    least_depth_m: f64,
}

/// The photos that each part of a survey's ground is in. Ground that hides other ground is not allowed for.
#[derive(Clone)]
pub struct PhotoCover {
    ground: Ground,
    step_m: f64,
    /// By their column and row on a lattice.
    spots: FxHashMap<[i32; 2], Spot>,
}

impl std::fmt::Debug for PhotoCover {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PhotoCover").finish_non_exhaustive()
    }
}

impl PhotoCover {
    pub(super) fn new(ground: &Ground, step_m: f64) -> Self {
        Self {
            ground: ground.clone(),
            step_m,
            spots: FxHashMap::default(),
        }
    }

    fn node(&self, at: Point2<f64>) -> [i32; 2] {
        [at.x, at.y].map(|metres| (metres / self.step_m).round() as i32)
    }

    fn place(&self, node: [i32; 2]) -> Point2<f64> {
        node.map(|index| f64::from(index) * self.step_m).into()
    }

    fn add(&mut self, node: [i32; 2], level_photos: u32, datum: Option<&Datum>) {
        let at = self.place(node);
        let altitude_m = datum.map_or_else(
            || self.ground.height_m(at),
            |datum| datum(self.ground.cells(at)),
        );
        self.spots.insert(
            node,
            Spot {
                altitude_m,
                level_photos,
                photos: 0,
                least_depth_m: f64::INFINITY,
            },
        );
    }

    pub(super) fn add_area(&mut self, outlines: &[Track], level_photos: u32) {
        let rows = Vec::from_iter(outlines.iter().flatten().map(|&at| self.node(at)[1]));
        for row in rows
            .iter()
            .min()
            .zip(rows.iter().max())
            .into_iter()
            .flat_map(|(&first, &last)| first..=last)
        {
            for [from, to] in spans_near(outlines, f64::from(row) * self.step_m, 0.0) {
                for column in (from / self.step_m).ceil() as i32..=(to / self.step_m).floor() as i32
                {
                    self.add([column, row], level_photos, None);
                }
            }
        }
    }

    pub(super) fn add_corridor(
        &mut self,
        middle: &[Point2<f64>],
        width_m: f64,
        level_photos: u32,
        wire: Option<&Datum>,
    ) {
        let steps = (width_m / self.step_m).floor() as i32;
        for post in posts(middle, self.step_m / 2.0) {
            for step in -steps..=steps {
                let node = self
                    .node(post.at + across(post.course) * (f64::from(step) * self.step_m / 2.0));
                if !self.spots.contains_key(&node) {
                    self.add(node, level_photos, wire);
                }
            }
        }
    }

    pub(super) fn expose(&mut self, photo: &Photo, camera: &Camera, height_m: f64) {
        let halves = Vector2::from(camera.footprint_m(0.5));
        let at = self.ground.metres(photo.at.xy());
        let own_depth_m = self
            .ground
            .height_m(at)
            .map_or(0.0, |ground_m| photo.at.z - ground_m);
        let sides = [photo.course, across(photo.course)];
        let reach_m = (sides[0].abs() * halves.x + sides[1].abs() * halves.y)
            * (DEEPEST_HEIGHTS * height_m).max(own_depth_m);
        let [first, last] = [at - reach_m, at + reach_m].map(|corner| self.node(corner));
        for node in (first[1]..=last[1])
            .flat_map(|row| (first[0]..=last[0]).map(move |column| [column, row]))
        {
            let offset_m = self.place(node) - at;
            let Some(spot) = self.spots.get_mut(&node) else {
                continue;
            };
            let depth_m = spot
                .altitude_m
                .map_or(0.0, |altitude_m| photo.at.z - altitude_m);
            if (0..2).all(|axis| offset_m.dot(&sides[axis]).abs() < depth_m * halves[axis]) {
                spot.photos += 1;
                spot.least_depth_m = spot.least_depth_m.min(depth_m);
            }
        }
    }

    /// The photos that a place is in, as a fraction of those that level ground would be in. `None` outside the survey.
    pub fn fraction_at(&self, at: GridPoint) -> Option<f64> {
        self.spots
            .get(&self.node(self.ground.metres(at.into())))
            .map(Spot::fraction)
    }

    /// All the ground that was to be photographed.
    pub fn area_m2(&self) -> f64 {
        self.spots.len() as f64 * self.step_m.powi(2)
    }

    /// The ground that is in under half of the photos that level ground would be in.
    pub fn missed_m2(&self) -> f64 {
        self.missed().count() as f64 * self.step_m.powi(2)
    }

    /// The fewest photos that level ground would be in.
    pub fn level_photos(&self) -> u32 {
        self.spots
            .values()
            .map(|it| it.level_photos)
            .min()
            .unwrap_or(0)
    }

    /// The fewest photos that any of the ground is in.
    pub fn least_photos(&self) -> u32 {
        self.spots.values().map(|it| it.photos).min().unwrap_or(0)
    }

    /// The photos that 98% of the ground is in at least.
    pub fn usual_photos(&self) -> u32 {
        -quantile(self.spots.values().map(|it| -f64::from(it.photos))) as u32
    }

    /// The height from which 98% of the photographed ground is seen, or a lower one.
    pub(super) fn usual_depth_m(&self) -> f64 {
        quantile(
            self.spots
                .values()
                .map(|it| it.least_depth_m)
                .filter(|it| it.is_finite()),
        )
    }

    fn missed(&self) -> impl Iterator<Item = (&[i32; 2], &Spot)> {
        self.spots
            .iter()
            .filter(|(_, spot)| spot.fraction() < MISSED_FRACTION)
    }

    /// The least covered of the missed places, in cells.
    pub(super) fn worst_place(&self) -> Option<Point2<f64>> {
        let (&node, _) = self
            .missed()
            .min_by_key(|(node, spot)| (spot.photos, **node))?;
        Some(self.ground.cells(self.place(node)))
    }
}

impl Spot {
    fn fraction(&self) -> f64 {
        f64::from(self.photos) / f64::from(self.level_photos)
    }
}

/// The value that all but a few are under. It is 0 if there are none.
fn quantile(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| b.total_cmp(a));
    values
        .get((LEFT_OUT_FRACTION * values.len() as f64) as usize)
        .copied()
        .unwrap_or(0.0)
}
