//! A ground track of arcs and straights, stored as the list of circles that it turns on.
//!
//! Each straight is the tangent from one circle to the next, so any list of circles is a smooth track. Moving a circle
//! changes only its own arc and those of its two neighbours.
//!
//! A *bend* is one circle. It is *pinned* if it must pass through the start, a via point or the goal, and otherwise
//! *free*. A *section* is the arc on one bend and the straight after it.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use nalgebra::Point2;

use crate::lattice::{Circle, Plane, Pose, PosedPath, Tangent, Target, turn_between};

/// A corner of less than this many radians is rounding error.
const LEAST_CORNER: f64 = 1e-4;
/// A point this near the previous one replaces it, so that no leg has zero length.
const DUPLICATE_POINT_CELLS: f64 = 1e-7;
/// A turn of more than this is a loop: the track should have turned a little the other way.
const LONG_WAY_ROUND: f64 = 0.85 * TAU;

/// The start, a via point or the goal, which a bend's circle must pass through.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pin {
    /// A pose with no heading lets the track start or end facing any way.
    pub pose: Pose,
    /// The index of the target: 0 for the start, then each via point, then the goal.
    pub target: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Bend {
    pub circle: Circle,
    pub pin: Option<Pin>,
}

impl Bend {
    pub fn free(circle: Circle) -> Self {
        Self { circle, pin: None }
    }

    pub fn pinned(plane: &Plane, pin: Pin, side: f64) -> Self {
        Self {
            circle: plane.circle(&pin.pose, side),
            pin: Some(pin),
        }
    }

    fn pinned_heading(&self) -> Option<f64> {
        self.pin?.pose.heading
    }
}

/// The points of one section.
#[derive(Debug, Clone, Default)]
pub(super) struct Section {
    /// The points from the start of this arc to the start of the next.
    pub places: Vec<Point2<f64>>,
    /// Where the section passes a target: (index in `places`, index of the target).
    pub target: Option<(usize, usize)>,
}

impl Section {
    fn push(&mut self, place: Point2<f64>) {
        self.places
            .pop_if(|last| (*last - place).amax() < DUPLICATE_POINT_CELLS);
        self.places.push(place);
    }
}

/// A sequence of bends, with the straights between them.
#[derive(Debug, Clone)]
pub(crate) struct ArcTrack {
    pub(super) plane: Plane,
    pub(super) bends: Vec<Bend>,
    /// The tangent from each bend to the next.
    pub(super) straights: Vec<Tangent>,
}

impl ArcTrack {
    /// `None` if two circles have no tangent, or one that is under the least leg.
    pub(super) fn new(plane: Plane, bends: Vec<Bend>) -> Option<Self> {
        let straight = |[from, to]: &[Bend; 2]| {
            let tangent = plane.tangent(&from.circle, &to.circle)?;
            plane.keeps_least_leg(&tangent).then_some(tangent)
        };
        let straights = bends.array_windows().map(straight).collect::<Option<_>>()?;
        Some(Self {
            plane,
            bends,
            straights,
        })
    }

    /// The same track from its other end.
    pub fn reversed(self) -> Option<Self> {
        let last_target = self.bends.last()?.pin?.target;
        let mut bends = self.bends;
        bends.reverse();
        for bend in &mut bends {
            bend.circle.side = -bend.circle.side;
            if let Some(pin) = &mut bend.pin {
                pin.pose.heading = pin.pose.heading.map(|heading| heading + PI);
                pin.target = last_target - pin.target;
            }
        }
        Self::new(self.plane, bends)
    }

    /// The track that a search over poses found to this goal.
    pub fn of_path(plane: Plane, path: &PosedPath, goal: &Target) -> Option<Self> {
        let side = |turn: f64| if turn < 0.0 { -1.0 } else { 1.0 };
        let mut bends = Vec::new();
        for (target, poses) in path.poses.iter().enumerate() {
            for (index, &[(pose, _), (_, dubins)]) in poses.array_windows().enumerate() {
                bends.push(match index {
                    0 => Bend::pinned(&plane, Pin { pose, target }, side(dubins.first_turn)),
                    _ => Bend::free(plane.circle(&pose, side(dubins.first_turn))),
                });
            }
        }
        let (_, last_dubins) = path.poses.last()?.last()?;
        let goal = Pin {
            pose: plane.pose(goal),
            target: path.poses.len(),
        };
        bends.push(Bend::pinned(&plane, goal, side(last_dubins.last_turn)));
        Self::new(plane, bends)
    }

    /// Rounds each corner of a polyline with a circle through that corner, so the arc stays outside the obstacle that
    /// the corner was avoiding. `stages` has a polyline from each of the `targets` to the next.
    pub fn round(plane: Plane, stages: &[Vec<Point2<f64>>], targets: &[Target]) -> Option<Self> {
        let mut corners: Vec<(Point2<f64>, Option<usize>)> = vec![(targets[0].at, Some(0))];
        for (stage, places) in stages.iter().enumerate() {
            let inner = places.get(1..places.len() - 1)?;
            corners.extend(inner.iter().map(|&at| (at, None)));
            corners.push((targets[stage + 1].at, Some(stage + 1)));
        }
        let mut inner = Vec::new();
        for &[(before, _), (at, target), (after, _)] in corners.array_windows() {
            let arriving = plane.heading(at - before);
            let turn = turn_between(arriving, plane.heading(after - at));
            let pose = Pose {
                at,
                heading: Some(arriving + turn / 2.0),
            };
            if target.is_some() || turn.abs() > LEAST_CORNER {
                inner.push(Bend {
                    circle: plane.circle(&pose, turn.signum()),
                    pin: target.map(|target| Pin { pose, target }),
                });
            }
        }
        let [start, goal] = [0, stages.len()].map(|target| Pin {
            pose: plane.pose(&targets[target]),
            target,
        });
        let sides = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
        let tracks = sides.into_iter().filter_map(|[first_side, last_side]| {
            let mut bends = vec![Bend::pinned(&plane, start, first_side)];
            bends.extend(&inner);
            bends.push(Bend::pinned(&plane, goal, last_side));
            Self::new(plane, bends)?.without_needless_loops()
        });
        let run_m = |track: &Self| track.run_m(0..track.bends.len());
        tracks.min_by(|a, b| run_m(a).total_cmp(&run_m(b)))
    }

    /// Removes each free bend that the track would have to loop around, since the track already passes outside it.
    fn without_needless_loops(mut self) -> Option<Self> {
        let is_needless =
            |track: &Self, index: usize| track.bends[index].pin.is_none() && track.loops_at(index);
        while let Some(index) = (0..self.bends.len()).find(|&index| is_needless(&self, index)) {
            self.bends.remove(index);
            self = Self::new(self.plane, self.bends)?;
        }
        Some(self)
    }

    /// The ground track of each stage. No straight is longer than `piece_m`, so that a profile can
    /// bend along it.
    pub fn tracks(&self, piece_m: f64) -> Vec<Vec<Point2<f64>>> {
        let mut tracks: Vec<Vec<Point2<f64>>> = Vec::new();
        for section in self.sections(piece_m) {
            for (index, &place) in section.places.iter().enumerate() {
                if let Some(track) = tracks.last_mut().filter(|_| index > 0) {
                    track.push(place);
                }
                if section.target.is_some_and(|(at, _)| at == index) {
                    tracks.push(vec![place]);
                }
            }
        }
        // The goal begins no stage.
        tracks.pop();
        tracks
    }

    pub(super) fn sections(&self, piece_m: f64) -> Vec<Section> {
        let indices = 0..self.bends.len();
        indices.map(|index| self.section(index, piece_m)).collect()
    }

    /// The headings on which the track joins a bend and leaves it. The first bend of the list is
    /// taken as the start, and the last as the goal.
    pub(super) fn headings(&self, index: usize) -> [f64; 2] {
        let pinned = self.bends[index].pinned_heading();
        let entry = index
            .checked_sub(1)
            .map(|before| self.straights[before].heading);
        let exit = self.straights.get(index).map(|straight| straight.heading);
        [entry.or(pinned).or(exit), exit.or(pinned).or(entry)].map(|heading| heading.unwrap_or(0.0))
    }

    /// The signed turns on a bend before and after its pin. A free bend has all of its turn in the second.
    fn turns(&self, index: usize) -> [f64; 2] {
        let bend = &self.bends[index];
        let [entry, exit] = self.headings(index);
        let middle = bend.pinned_heading().unwrap_or(entry);
        [
            bend.circle.turn(entry, middle),
            bend.circle.turn(middle, exit),
        ]
    }

    /// The whole signed turn on a bend.
    pub(super) fn turn(&self, index: usize) -> f64 {
        self.turns(index).iter().sum()
    }

    pub(super) fn loops_at(&self, index: usize) -> bool {
        self.turn(index).abs() > LONG_WAY_ROUND
    }

    /// The length of some sections, seen from above.
    pub(super) fn run_m(&self, sections: Range<usize>) -> f64 {
        let run_m = |index: usize| {
            let straight_m = self
                .straights
                .get(index)
                .map_or(0.0, |straight| straight.length_m);
            self.plane.radius_m * self.turn(index).abs() + straight_m
        };
        sections.map(run_m).sum()
    }

    /// Where the track joins a bend.
    pub(super) fn entry(&self, index: usize) -> Point2<f64> {
        let bend = &self.bends[index];
        match bend.pin {
            // Using the pin itself keeps rounding from moving the target.
            Some(pin) if self.turns(index)[0] == 0.0 => pin.pose.at,
            _ => self.plane.place_on(&bend.circle, self.headings(index)[0]),
        }
    }

    /// Where the track leaves a bend.
    pub(super) fn exit(&self, index: usize) -> Point2<f64> {
        let circle = &self.bends[index].circle;
        self.plane.place_on(circle, self.headings(index)[1])
    }

    pub(super) fn section(&self, index: usize, piece_m: f64) -> Section {
        let plane = &self.plane;
        let [before_pin, after_pin] = self.turns(index);
        let mut at = self.entry(index);
        let mut heading = self.headings(index)[0];
        let mut section = Section::default();
        section.push(at);
        if let Some(pin) = self.bends[index].pin {
            plane.trace_arc(at, heading, before_pin, &mut section.places);
            at = pin.pose.at;
            heading += before_pin;
            section.push(at);
            section.target = Some((section.places.len() - 1, pin.target));
        }
        plane.trace_arc(at, heading, after_pin, &mut section.places);
        if let Some(straight) = self.straights.get(index) {
            let start = if after_pin == 0.0 {
                at
            } else {
                self.exit(index)
            };
            let end = self.entry(index + 1);
            let pieces = (straight.length_m / piece_m).round().max(1.0);
            for piece in 1..pieces as u32 {
                section
                    .places
                    .push(start.lerp(&end, f64::from(piece) / pieces));
            }
            section.places.push(end);
        }
        section
    }
}
