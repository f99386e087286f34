//! The room above a ground track, for a route whose heights are yet to be chosen.

use nalgebra::Point2;

use super::band::HEIGHT_SLACK_M;
use super::collision::Strictness;
use super::raised::RaisedValidator;
use crate::layers::ZoneSpan;
use crate::terrain::{Parabola, TOUCH_CELLS};

/// Curved ground is bounded by straight lines, which give up this fraction of the band's depth...
const BAND_FRACTION_GIVEN_UP: f64 = 0.01;
/// ...and never more than this.
const MOST_GIVEN_UP_M: f64 = 0.25;

/// An altitude that a profile must keep to one side of.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bound {
    /// Where it applies: 0 at the start of the leg and 1 at its end.
    pub t: f64,
    pub altitude_m: f64,
}

/// How the cost of a leg differs from that which the vehicle's model gives in still air.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Rate {
    /// What cost factors or a custom cost multiply it by, on average.
    pub factor: f64,
    /// What the wind multiplies its run by: see [`Constraints::slowness`](super::Constraints::slowness).
    pub slowness: f64,
}

/// What a straight profile over one leg must stay above and below.
#[derive(Debug, Default, Clone)]
pub(crate) struct VerticalCorridor {
    /// In order along the leg.
    pub floor: Vec<Bound>,
    /// Without the ceiling, which holds everywhere.
    pub roof: Vec<Bound>,
    /// The stretches in zones. Each is passed wholly over or wholly under.
    pub zones: Vec<ZoneSpan>,
    pub run_m: f64,
    /// A custom cost is asked at the floor.
    pub rate: Rate,
    /// Whether it is in a tight curve of a road. That takes its neighbours to tell, so the caller sets it.
    pub is_eased: bool,
}

impl VerticalCorridor {
    /// The highest altitude that a profile may have to reach.
    pub fn highest_m(&self) -> f64 {
        let floors_m = self.floor.iter().map(|bound| bound.altitude_m);
        let tops_m = self.zones.iter().map(|span| span.top_m);
        let finite_m = floors_m.chain(tops_m.filter(|top_m| top_m.is_finite()));
        finite_m.fold(f64::NEG_INFINITY, f64::max)
    }
}

impl RaisedValidator {
    /// Fills in the corridor of a leg. Returns false if the leg is plainly closed at every height.
    pub fn corridor(&self, leg: [Point2<f64>; 2], corridor: &mut VerticalCorridor) -> bool {
        let is_open = self.unsorted_corridor(leg, corridor, |at| {
            self.highest_in_margin_m(at, Strictness::Planning)
        });
        if self.has_margin() {
            corridor.floor.sort_unstable_by(|a, b| a.t.total_cmp(&b.t));
        }
        is_open
    }

    /// The same with only the last of its floor in order. The caller gives [`Self::highest_in_margin_m`], which it may
    /// have kept.
    pub fn unsorted_corridor(
        &self,
        leg: [Point2<f64>; 2],
        corridor: &mut VerticalCorridor,
        highest_m: impl FnMut(Point2<f64>) -> f64,
    ) -> bool {
        self.corridor_without_margin(leg, true, corridor)
            && (!self.has_margin() || self.add_ground_beside(leg, leg.map(highest_m), corridor))
    }

    /// The same from the [`Floor`](super::floor::Floor), which is quicker and a little too high. `None` if that cannot tell.
    pub fn rough_corridor(
        &self,
        leg: [Point2<f64>; 2],
        corridor: &mut VerticalCorridor,
    ) -> Option<bool> {
        let floor = self.floor()?;
        if !self.corridor_without_margin(leg, false, corridor) {
            return Some(false);
        }
        let (slack_m, highest_ground_m) = (self.cover_slack_m(), self.highest_ground_m());
        let is_known = floor.along(leg, |[entry_t, exit_t], ground| {
            let is_first = corridor.floor.is_empty();
            visit_cover(
                [entry_t, exit_t],
                ground,
                is_first,
                slack_m,
                |t, ground_m| {
                    let altitude_m = ground_m + self.band.lowest_m;
                    corridor.floor.push(Bound { t, altitude_m });
                },
            );
            ground.highest().1 <= highest_ground_m
        });
        (is_known && !corridor.floor.is_empty()).then_some(true)
    }

    fn corridor_without_margin(
        &self,
        leg: [Point2<f64>; 2],
        with_floor: bool,
        corridor: &mut VerticalCorridor,
    ) -> bool {
        corridor.floor.clear();
        corridor.roof.clear();
        corridor.zones.clear();
        corridor.is_eased = false;
        let frame = self.terrain.frame();
        frame.holds(leg[0])
            && frame.holds(leg[1])
            && self.add_ground_beneath(leg, with_floor, corridor)
            && self.first_closed_cell(leg, Strictness::Planning).is_none()
            && self.add_zones(leg, corridor)
    }

    /// The cost of flying a ground track on the level, unless it is closed at every height.
    pub fn level_cost(&self, leg: [Point2<f64>; 2]) -> Option<f64> {
        let mut corridor = VerticalCorridor::default();
        // Only a ceiling lets the ground beside a leg close it.
        let is_open = match self.band.ceiling_m.is_finite() {
            true => (self.rough_corridor(leg, &mut corridor))
                .unwrap_or_else(|| self.corridor(leg, &mut corridor)),
            false => self.corridor_without_margin(leg, false, &mut corridor),
        };
        is_open.then(|| {
            corridor.rate.factor
                * self
                    .model
                    .cost(corridor.run_m * corridor.rate.slowness, 0.0)
        })
    }

    fn cover_slack_m(&self) -> f64 {
        (self.band.depth_m() * BAND_FRACTION_GIVEN_UP).min(MOST_GIVEN_UP_M)
    }

    /// The highest ground that can be crossed under the ceiling.
    fn highest_ground_m(&self) -> f64 {
        self.band.ceiling_m - self.band.lowest_m + HEIGHT_SLACK_M / 2.0
    }

    fn add_ground_beneath(
        &self,
        leg: [Point2<f64>; 2],
        with_floor: bool,
        corridor: &mut VerticalCorridor,
    ) -> bool {
        let band = self.band;
        let slack_m = self.cover_slack_m();
        let highest_ground_m = self.highest_ground_m();
        let cost_varies = self.cost_varies();
        let mut run_m = 0.0;
        let mut cost = 0.0;
        let is_open = self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            let ground = piece.ground();
            // Ground with no data is NaN, and fails the comparison.
            if !(ground.highest().1 <= highest_ground_m && self.tilt_allows_piece(piece)) {
                return false;
            }
            if piece.crossing.is_twin {
                return true;
            }
            let is_first = run_m == 0.0;
            let fractions = piece.crossing.t;
            if with_floor {
                visit_cover(fractions, ground, is_first, slack_m, |t, ground_m| {
                    let altitude_m = ground_m + band.lowest_m;
                    corridor.floor.push(Bound { t, altitude_m });
                });
            }
            if band.follows_ground() {
                visit_cover(
                    fractions,
                    ground.negated(),
                    is_first,
                    slack_m,
                    |t, depth_m| {
                        let altitude_m = band.highest_m - depth_m;
                        corridor.roof.push(Bound { t, altitude_m });
                    },
                );
            }
            run_m += piece.run_m();
            if cost_varies {
                let altitude_m = |t| ground.at(t) + band.lowest_m.max(0.0);
                cost += self.piece_cost(piece, [0.0; 2], altitude_m);
            }
            true
        });
        corridor.run_m = run_m;
        corridor.rate.slowness = self.slowness(leg[1] - leg[0]);
        corridor.rate.factor = if cost_varies && run_m > 0.0 {
            cost / self.model.cost(run_m, 0.0)
        } else {
            1.0
        };
        is_open && cost.is_finite()
    }

    fn add_ground_beside(
        &self,
        leg: [Point2<f64>; 2],
        highest_m: [f64; 2],
        corridor: &mut VerticalCorridor,
    ) -> bool {
        let floor = &mut corridor.floor;
        let [first_m, last_m] = highest_m.map(|ground_m| ground_m + self.band.lowest_m);
        if (first_m + last_m).is_finite() {
            floor.retain(|it| it.altitude_m > first_m + (last_m - first_m) * it.t);
        }
        let mut add = |t: f64, ground_m: f64| {
            floor.extend(ground_m.is_finite().then_some(Bound {
                t,
                altitude_m: ground_m + self.band.lowest_m,
            }));
            ground_m <= self.highest_ground_m()
        };
        add(0.0, highest_m[0])
            && self.ground_between(leg, highest_m, Strictness::Planning, &mut add)
            && add(1.0, highest_m[1])
    }

    fn add_zones(&self, leg: [Point2<f64>; 2], corridor: &mut VerticalCorridor) -> bool {
        let mut is_open = true;
        self.zones_met(leg, Strictness::Planning, |span| {
            is_open &= self.can_pass(&span);
            corridor.zones.push(span);
        });
        is_open
    }

    /// Whether a zone leaves any altitude open, the ground aside.
    pub fn can_pass(&self, span: &ZoneSpan) -> bool {
        let can_pass_over = span.top_m.is_finite() && span.top_m <= self.band.ceiling_m;
        can_pass_over || span.floor_m.is_finite()
    }
}

/// Visits the corners of a polyline that is nowhere under `curve`, each with its fraction of the leg.
/// A piece's entry is the exit of the one before, so only the first piece gives it.
#[inline]
fn visit_cover(
    [entry_t, exit_t]: [f64; 2],
    curve: Parabola,
    is_first: bool,
    slack_m: f64,
    mut visit: impl FnMut(f64, f64),
) {
    if is_first {
        visit(entry_t, curve.entry);
    }
    curve.cover(slack_m, |t, height_m| {
        visit(entry_t + (exit_t - entry_t) * t, height_m)
    });
    visit(exit_t, curve.exit);
}
