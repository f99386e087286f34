//! Adds the run that a flight lacks to gain or lose its height, as a few long legs near one end.
//!
//! A dog-leg on the way is tried first. Where there is no room for one, circuits are flown from the
//! start and back to it until there is. Descending to the goal is the same, seen backwards.

use std::f64::consts::TAU;

use nalgebra::{Point2, Rotation2, Vector2};

use super::string::TautString;
use super::track::{Detour, SkyTrack};
use crate::legs::run_to_rise_m;

/// Lengthening one end changes the ground under it, which may call for more at the other.
const MOST_ROUNDS: usize = 4;
/// Bounds the work in a shaft so narrow that it takes this many turns to climb out.
const MOST_CIRCUITS: usize = 200;
/// The directions in which a circuit is tried. A dog-leg tries every other one.
const DIRECTIONS: usize = 48;
/// Added to the run that is lacking, so that rounding leaves none.
const SPARE_M: f64 = 1e-3;
/// A dog-leg is made this much longer again, as the map's scale changes along it...
const DOG_LEG_SPARE: f64 = 1.0002;
/// ...and a circuit, which strays further, this much.
const CIRCUIT_SPARE: f64 = 1.0005;
/// Where a dog-leg may join the track again, as fractions of the way to the ground that binds.
const JOIN_FRACTIONS: [f64; 4] = [1.0, 0.9, 0.5, 0.2];
/// A join this near the end of a leg, as a fraction of it, is at that end.
const JOIN_AT_END_FRACTION: f64 = 1e-6;
/// Of dog-legs that cost about the same, this prefers the one whose two legs are most alike, which
/// is the widest.
const UNEVENNESS_PRICE: f64 = 1e-3;
/// A dog-leg may cost this many times what the lacking run would on its own.
const DEAREST_DOG_LEG: f64 = 1.01;
/// A circuit that does not fit is tried again at this fraction of its size...
const SHRINKING: f64 = 0.8;
/// ...down to this fraction of a cell.
const SMALLEST_CIRCUIT_FRACTION: f64 = 0.05;
/// Run that is lacking by less is rounding.
const ROUNDING_M: f64 = 1e-9;

/// A closed figure whose corners lie at one distance from the start.
struct Figure {
    /// The direction of each corner, in radians from the first.
    corner_angles: &'static [f64],
    /// Its length when that distance is 1.
    perimeter: f64,
    /// How many times its run it counts for.
    preference: f64,
}

/// A triangle is preferred to a leg out and back, whose turns are about-faces.
const FIGURES: [Figure; 2] = [
    Figure {
        corner_angles: &[0.0, TAU / 3.0],
        // Two radii and the square root of 3.
        perimeter: 3.732_050_807_568_877,
        preference: 1.5,
    },
    Figure {
        corner_angles: &[0.0],
        perimeter: 2.0,
        preference: 1.0,
    },
];

impl SkyTrack {
    /// The track with run added where it lacks some, unless there is no room for that.
    pub fn with_circuits(mut self) -> Option<Self> {
        for _ in 0..MOST_ROUNDS {
            let string = self.string();
            if string.climb_out.run_m > 0.0 {
                self.add_climb_out()?;
            } else if string.let_down.run_m > 0.0 {
                self.reverse();
                self.add_climb_out()?;
                self.reverse();
            } else {
                return Some(self);
            }
        }
        None
    }

    fn add_climb_out(&mut self) -> Option<()> {
        // The circuits so far lead from the start back to it, and end at this place of the track.
        let mut home = 0;
        for _ in 0..MOST_CIRCUITS {
            let string = self.string();
            if !string.cost.is_finite() {
                return None;
            }
            if string.climb_out.run_m == 0.0 {
                return Some(());
            }
            if let Some(dog_leg) = self.best_dog_leg(home, &string) {
                self.take(dog_leg);
                return Some(());
            }
            let mut circuit = self.longest_circuit(home, string.climb_out.run_m + SPARE_M)?;
            circuit.push(self.places[home]);
            let detour = self.detour(home..home + 1, &circuit)?;
            self.take(detour);
            home += circuit.len();
        }
        None
    }

    /// Two legs in place of the track's first stretch, just so much longer as is lacking.
    fn best_dog_leg(&mut self, home: usize, string: &TautString) -> Option<Detour> {
        let start = self.places[home];
        let metric = self.legs.terrain.frame().metric(start);
        let flown_m = self.run_to_m(home);
        let mut least_score = string.cost * DEAREST_DOG_LEG;
        let mut best = None;
        for fraction in JOIN_FRACTIONS {
            let join_m = flown_m + (string.climb_out.binding_m - flown_m) * fraction;
            let (end, join) = self.place_after(home, join_m);
            let chord = metric.metres(join - start);
            let both_m = (join_m - flown_m + string.climb_out.run_m) * DOG_LEG_SPARE + SPARE_M;
            for direction in directions().step_by(2) {
                // The corners that make the two legs that long lie on an ellipse.
                let first_m = (both_m * both_m - chord.norm_squared())
                    / (2.0 * (both_m - chord.dot(&direction)));
                let mut between = vec![start + metric.cells(direction * first_m)];
                if join != self.places[end] {
                    between.push(join);
                }
                let Some(detour) = self.detour(home..end, &between) else {
                    continue;
                };
                let unevenness = (first_m / both_m - 0.5).abs();
                let score = detour.string.cost * (1.0 + UNEVENNESS_PRICE * unevenness);
                if detour.string.climb_out.run_m == 0.0 && score < least_score {
                    least_score = score;
                    best = Some(detour);
                }
            }
        }
        best
    }

    /// The place at so much run from the start, and the index of the end of its leg, which is after
    /// `home`.
    fn place_after(&self, home: usize, run_m: f64) -> (usize, Point2<f64>) {
        let last = self.places.len() - 1;
        let end = (home + 1..last)
            .find(|&place| self.run_to_m(place) >= run_m)
            .unwrap_or(last);
        let short_fraction = (self.run_to_m(end) - run_m) / self.skylines[end - 1].run_m;
        let mut place = self.places[end];
        if short_fraction > JOIN_AT_END_FRACTION {
            place = place.lerp(&self.places[end - 1], short_fraction.min(1.0));
        }
        (end, place)
    }

    /// The corners of the longest circuit of at most `wanted_m` that can be flown from `home`.
    fn longest_circuit(&mut self, home: usize, wanted_m: f64) -> Option<Vec<Point2<f64>>> {
        let start = self.places[home];
        let metric = self.legs.terrain.frame().metric(start);
        let mut best_score = metric.cell_m().min(wanted_m) * SMALLEST_CIRCUIT_FRACTION;
        let mut best = None;
        for direction in directions() {
            for figure in &FIGURES {
                let mut size_m = wanted_m / figure.perimeter * CIRCUIT_SPARE;
                while size_m * figure.perimeter * figure.preference > best_score {
                    let corner = |&angle: &f64| {
                        start + metric.cells(Rotation2::new(angle) * direction * size_m)
                    };
                    let corners: Vec<_> = figure.corner_angles.iter().map(corner).collect();
                    if let Some(run_m) = self.circuit_run_m(home, &corners) {
                        best_score = run_m * figure.preference;
                        best = Some(corners);
                        break;
                    }
                    size_m *= SHRINKING;
                }
            }
        }
        best
    }

    /// The run of a circuit from `home`, if the aircraft climbs fast enough to clear its ground.
    fn circuit_run_m(&mut self, home: usize, corners: &[Point2<f64>]) -> Option<f64> {
        let start = [self.places[home]];
        let flown_m = self.run_to_m(home);
        let mut run_m = 0.0;
        for skyline in self.survey(&[&start, corners, &start].concat())? {
            for vertex in &skyline.vertices {
                let needed_m =
                    run_to_rise_m(vertex.altitude_m - self.start_m, self.legs.climb_grade);
                if needed_m > flown_m + run_m + vertex.along_m + ROUNDING_M {
                    return None;
                }
            }
            run_m += skyline.run_m;
        }
        Some(run_m)
    }
}

fn directions() -> impl Iterator<Item = Vector2<f64>> {
    (0..DIRECTIONS).map(|index| {
        let angle = TAU * index as f64 / DIRECTIONS as f64;
        Vector2::new(angle.cos(), angle.sin())
    })
}
