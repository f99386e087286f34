//! The cut and fill of a road to be built, from cross-sections of the real ground.
//!
//! Each leg is cut into short strips, and a section through a strip's middle stands for it. At a
//! corner the strips are mitred on the inside, and a fan of sections fills the wedge on the outside,
//! so each part of the ground belongs to the nearest part of the centre line.

use nalgebra::{Point3, Rotation2, Vector2};

use super::cross_section::{Earth, half_section, section_step_m};
use super::sample::Sample;
use crate::legs::LegValidator;
use crate::terrain::{Metric, TOUCH_CELLS, Terrain};
use crate::vehicle::CrossSection;

/// Stations are this far apart...
const STATION_M: f64 = 10.0;
/// ...or ten times as far, as often as it takes to have no more than so many.
const MOST_STATIONS: f64 = 20_000.0;
/// A station that is nearer to one of the route's points gives way to it.
const LEAST_STATION_GAP_M: f64 = 1.0;
/// A strip is about this long.
const STRIP_CELLS: f64 = 0.5;
const MOST_STRIPS_A_STATION: f64 = 20.0;
/// The sections of a fan are this far apart, in radians.
const FAN_STEP: f64 = 0.25;
/// The sign of a turn towards each side of the road.
const SIDES: [f64; 2] = [1.0, -1.0];

/// A place along a road to be built, with its cross-section and the earth moved up to there.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// Where it is, and its heights and grades.
    pub sample: Sample,
    /// The area of cut in its cross-section.
    pub cut_m2: f64,
    /// The area of fill.
    pub fill_m2: f64,
    /// All the cut from the start.
    pub cut_m3: f64,
    /// All the fill from the start.
    pub fill_m3: f64,
    /// The length of bank from the start that does not meet the ground, and so needs a retaining wall.
    pub wall_m: f64,
}

impl Station {
    /// Cut less fill from the start: the height of a mass-haul diagram. Earth neither swells nor shrinks in it.
    pub fn mass_haul_m3(&self) -> f64 {
        self.cut_m3 - self.fill_m3
    }
}

pub(super) fn stations(
    terrain: &Terrain,
    section: CrossSection,
    path: &[Point3<f64>],
) -> Vec<Station> {
    let site = Site::new(terrain, section, path);
    let mut stations = Vec::new();
    site.dig(|mark| stations.push(site.station(mark)));
    stations
}

impl Earth {
    /// That of a whole road. `path` is in cells. Ground with no data adds nothing.
    pub fn of(terrain: &Terrain, section: CrossSection, path: &[Point3<f64>]) -> Self {
        Site::new(terrain, section, path).dig(|_| {})
    }
}

/// In the units of the searches, which count earthwork in metres of road.
pub(crate) fn price_with_earth(legs: &LegValidator, path: &[Point3<f64>]) -> f64 {
    let earth_price = legs.earth.map_or(0.0, |price| {
        let earth = Earth::of(&legs.terrain, price.section, path);
        (earth.cut + earth.fill) / price.m3_a_metre
    });
    earth_price + legs.path_price_with_roads(path)
}

/// A leg that has some run.
struct Leg {
    /// The index of its first point in the path.
    index: usize,
    ends: [Point3<f64>; 2],
    metric: Metric,
    /// A metre along it.
    ahead: Vector2<f64>,
    run_m: f64,
    /// The signed turns at its start and at its end.
    turns: [f64; 2],
}

impl Leg {
    fn at(&self, along_m: f64) -> Point3<f64> {
        self.ends[0].lerp(&self.ends[1], along_m / self.run_m)
    }

    /// A metre out to one side, in cells, after turning by `turn`.
    fn outwards(&self, side: f64, turn: f64) -> Vector2<f64> {
        let across = Vector2::new(-self.ahead.y, self.ahead.x) * side;
        self.metric.cells(Rotation2::new(turn) * across)
    }
}

/// Where a station is, and the earth up to there.
struct Mark<'a> {
    leg: &'a Leg,
    along_m: f64,
    distance_m: f64,
    waypoint: Option<usize>,
    earth: Earth,
}

struct Site<'a> {
    terrain: &'a Terrain,
    section: CrossSection,
    legs: Vec<Leg>,
}

impl<'a> Site<'a> {
    fn new(terrain: &'a Terrain, section: CrossSection, path: &[Point3<f64>]) -> Self {
        let mut legs: Vec<Leg> = Vec::new();
        for (index, &ends) in path.array_windows().enumerate() {
            let [from, to] = ends.map(|end: Point3<f64>| end.xy());
            if (to - from).norm() <= TOUCH_CELLS {
                continue;
            }
            let metric = terrain.frame().metric(nalgebra::center(&from, &to));
            let step_m = metric.metres(to - from);
            let mut turn = 0.0;
            if let Some(last) = legs.last_mut() {
                turn = last.ahead.perp(&step_m).atan2(last.ahead.dot(&step_m));
                last.turns[1] = turn;
            }
            legs.push(Leg {
                index,
                ends,
                metric,
                ahead: step_m.normalize(),
                run_m: step_m.norm(),
                turns: [turn, 0.0],
            });
        }
        Self {
            terrain,
            section,
            legs,
        }
    }

    /// Visits each station in order, and gives the whole road's earth.
    fn dig(&self, mut visit: impl FnMut(Mark)) -> Earth {
        let length_m: f64 = self.legs.iter().map(|leg| leg.run_m).sum();
        let tenfolds = (length_m / STATION_M / MOST_STATIONS)
            .log10()
            .ceil()
            .max(0.0);
        let interval_m = STATION_M * 10.0_f64.powf(tenfolds);
        let mut earth = Earth::default();
        let mut start_m = 0.0;
        for leg in &self.legs {
            let mut mark = |along_m: f64, waypoint: Option<usize>, earth: Earth| {
                visit(Mark {
                    leg,
                    along_m,
                    distance_m: start_m + along_m,
                    waypoint,
                    earth,
                });
            };
            mark(0.0, Some(leg.index), earth);
            let mut done_m = 0.0;
            let mut next_m =
                ((start_m + LEAST_STATION_GAP_M) / interval_m).ceil() * interval_m - start_m;
            while next_m < leg.run_m - LEAST_STATION_GAP_M {
                earth += self.between(leg, [done_m, next_m]);
                mark(next_m, None, earth);
                done_m = next_m;
                next_m += interval_m;
            }
            earth += self.between(leg, [done_m, leg.run_m]);
            earth += self.fan(leg);
            if self.legs.last().is_some_and(|last| last.index == leg.index) {
                mark(leg.run_m, Some(leg.index + 1), earth);
            }
            start_m += leg.run_m;
        }
        earth
    }

    fn station(&self, mark: Mark) -> Station {
        let Mark { leg, earth, .. } = mark;
        let at = leg.at(mark.along_m);
        let mut areas = Earth::default();
        for side in SIDES {
            areas += self.half_section(leg, at, leg.outwards(side, 0.0), |_| 1.0);
        }
        let [left_m, right_m] = SIDES.map(|side| {
            let edge = at.xy() + leg.outwards(side, 0.0) * self.section.width_m / 2.0;
            self.terrain.ground_m(edge)
        });
        Station {
            sample: Sample {
                distance_m: mark.distance_m,
                at: at.xy().into(),
                altitude_m: at.z,
                ground_m: self.terrain.ground_m(at.xy()),
                grade: (leg.ends[1].z - leg.ends[0].z) / leg.run_m,
                side_grade: (left_m - right_m).abs() / self.section.width_m,
                waypoint: mark.waypoint,
            },
            cut_m2: areas.cut,
            fill_m2: areas.fill,
            cut_m3: earth.cut,
            fill_m3: earth.fill,
            wall_m: earth.wall,
        }
    }

    /// The earth between two distances along a leg.
    fn between(&self, leg: &Leg, [from_m, to_m]: [f64; 2]) -> Earth {
        let strips = ((to_m - from_m) / (STRIP_CELLS * leg.metric.cell_m())).ceil();
        let strips = strips.clamp(1.0, MOST_STRIPS_A_STATION);
        let strip_m = (to_m - from_m) / strips;
        let mut earth = Earth::default();
        for side in SIDES {
            let outwards = leg.outwards(side, 0.0);
            let [first_mitre, last_mitre] =
                leg.turns.map(|turn| (side * turn / 2.0).max(0.0).tan());
            for strip in 0..strips as u32 {
                let start_m = from_m + strip_m * f64::from(strip);
                let length_m = |out_m: f64| {
                    let end_m = (start_m + strip_m).min(leg.run_m - out_m * last_mitre);
                    (end_m - start_m.max(out_m * first_mitre)).max(0.0)
                };
                earth +=
                    self.half_section(leg, leg.at(start_m + strip_m / 2.0), outwards, length_m);
            }
        }
        earth
    }

    /// The earth in the wedge outside the corner at which a leg ends.
    fn fan(&self, leg: &Leg) -> Earth {
        let turn = leg.turns[1];
        let count = (turn.abs() / FAN_STEP).ceil();
        let mut earth = Earth::default();
        for index in 0..count as u32 {
            let outwards = leg.outwards(-turn.signum(), turn * (f64::from(index) + 0.5) / count);
            earth += self.half_section(leg, leg.ends[1], outwards, |out_m| {
                out_m * turn.abs() / count
            });
        }
        earth
    }

    /// The earth on one side of the centre line. `length_m` is how much road the section stands
    /// for at each distance out.
    fn half_section(
        &self,
        leg: &Leg,
        centre: Point3<f64>,
        outwards: Vector2<f64>,
        length_m: impl Fn(f64) -> f64,
    ) -> Earth {
        let depth_at_m =
            |out_m: f64| self.terrain.ground_m(centre.xy() + outwards * out_m) - centre.z;
        half_section(
            &self.section,
            section_step_m(&leg.metric),
            depth_at_m,
            length_m,
        )
        .0
    }
}
