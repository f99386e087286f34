//! The room above a ground track, for a route whose heights are yet to be chosen.

use nalgebra::Point2;

use super::{Fit, HEIGHT_SLACK_M, PlacedZone, Rules};
use crate::terrain::TOUCH_CELLS;

/// What a profile over one leg must stay above and below. Each bound is a share of the leg and an altitude.
#[derive(Debug, Default, Clone)]
pub(crate) struct Corridor {
    /// In order along the leg.
    pub floor: Vec<[f64; 2]>,
    /// Without the ceiling, which holds everywhere.
    pub roof: Vec<[f64; 2]>,
    pub run_m: f64,
    /// What cost factors or a custom cost multiply the model's cost by, on average.
    pub factor: f64,
}

impl Rules {
    /// Fills in the corridor of a leg, and says whether the leg is open at any height.
    pub fn corridor(&self, leg: [Point2<f64>; 2], out: &mut Corridor) -> bool {
        let frame = self.terrain.frame();
        out.floor.clear();
        out.roof.clear();
        if !frame.holds(leg[0]) || !frame.holds(leg[1]) {
            return false;
        }
        let (flies, varies) = (self.vehicle.flies(), self.cost_varies());
        let slack_m = ((self.highest_m - self.lowest_m) / 100.0).min(0.25);
        let highest_ground_m = self.ceiling_m - self.lowest_m + HEIGHT_SLACK_M / 2.0;
        let (mut run_m, mut cost) = (0.0, 0.0);
        let open = self.terrain.walk(leg, TOUCH_CELLS, |piece| {
            let ground = piece.ground();
            let tilt_kept = flies || {
                let (along, across) = piece.grades();
                self.tilt_allows(along, across)
            };
            if !piece.crossing.is_twin {
                let bound = |bounds: &mut Vec<[f64; 2]>, sign: f64, offset_m: f64| {
                    let mut add = |share, ground_m: f64| {
                        bounds.push([piece.t(share), sign * ground_m + offset_m])
                    };
                    let ground = if sign > 0.0 { ground } else { ground.negated() };
                    if run_m == 0.0 {
                        add(0.0, ground.entry);
                    }
                    ground.cover(slack_m, &mut add);
                    add(1.0, ground.exit);
                };
                bound(&mut out.floor, 1.0, self.lowest_m);
                if self.highest_m.is_finite() {
                    bound(&mut out.roof, -1.0, self.highest_m);
                }
                run_m += piece.run_m();
                if varies {
                    cost += self.piece_cost(
                        piece,
                        [0.0; 2],
                        [ground.entry + self.lowest_m.max(0.0); 2],
                    );
                }
            }
            tilt_kept && ground.highest().1 <= highest_ground_m
        });
        if !open || !cost.is_finite() || self.first_closed_cell(leg, Fit::Outer).is_some() {
            return false;
        }
        (out.run_m, out.factor) = (
            run_m,
            if varies && run_m > 0.0 {
                cost / self.model.cost(run_m, 0.0)
            } else {
                1.0
            },
        );
        self.add_surroundings(leg, highest_ground_m, out)
    }

    fn add_surroundings(
        &self,
        leg: [Point2<f64>; 2],
        highest_ground_m: f64,
        out: &mut Corridor,
    ) -> bool {
        let beneath = out.floor.len();
        let mut open = self.ground_beside(leg, Fit::Outer, |t, ground_m| {
            out.floor.push([t, ground_m + self.lowest_m]);
            ground_m <= highest_ground_m
        });
        self.zones_met(leg, Fit::Outer, |zone, span| {
            if self.is_passed_under(zone) {
                out.roof.extend(span.map(|t| [t, zone.floor_m]));
            } else if self.can_pass_over(zone) {
                out.floor.extend(span.map(|t| [t, zone.top_m]));
            } else {
                open = false;
            }
        });
        if open && out.floor.len() > beneath {
            out.floor.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        }
        open
    }

    /// Whether a route with its own heights has anything above it but the ceiling.
    pub fn has_roof(&self) -> bool {
        self.highest_m.is_finite()
            || self
                .obstacles
                .zones
                .iter()
                .any(|zone| self.is_passed_under(zone))
    }

    fn can_pass_over(&self, zone: &PlacedZone) -> bool {
        self.vehicle.flies() && zone.top_m.is_finite() && zone.top_m <= self.ceiling_m
    }

    fn is_passed_under(&self, zone: &PlacedZone) -> bool {
        self.vehicle.flies()
            && zone.floor_m.is_finite()
            && (self.passes_under || !self.can_pass_over(zone))
    }
}
