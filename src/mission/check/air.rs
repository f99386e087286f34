//! Holds a flight to the limits in air that is colder or warmer than assumed.

use nalgebra::Point3;

use super::Checker;
use crate::error::Result;
use crate::mission::altimeter::Altimeter;
use crate::mission::flight::Fix;
use crate::mission::flight_plan::FlightPlan;
use crate::route::{Fault, HEIGHT_ALLOWANCE_M, TemperatureRange, check_leg};
use crate::vehicle::Limit;

/// The limits are not tried in air that is further than this from the assumed.
const MOST_TRIED_K: u32 = 40;

/// How many degrees colder, and how many warmer, the air may be with every limit kept.
pub(super) struct Tolerance {
    altimeter: Altimeter,
    degrees: [u32; 2],
}

impl Tolerance {
    pub fn range(&self) -> TemperatureRange {
        let assumed_c = self.altimeter.assumed_c();
        TemperatureRange {
            assumed_c,
            coldest_c: assumed_c - f64::from(self.degrees[0]),
            warmest_c: assumed_c + f64::from(self.degrees[1]),
        }
    }
}

impl Checker<'_> {
    /// `path` is in cells and metres, with a point for each fix of a cruise.
    pub(super) fn check_in_other_air(
        &mut self,
        flight_plan: &FlightPlan,
        fixes: &[Fix],
        path: &[Point3<f64>],
    ) -> Result<()> {
        let altimeter = flight_plan.altimeter;
        if altimeter.spread_k == 0.0 {
            return Ok(());
        }
        let legs = self.planner.legs()?;
        let half_m = legs.vehicle.limit(Limit::Clearance).unwrap_or(0.0) / 2.0;
        // A zone with a floor is a slab, which a larger error could pass right through.
        let has_slabs = legs.obstacles.zones.has_floors();
        let mut degrees = self
            .tolerance
            .as_ref()
            .map_or([MOST_TRIED_K; 2], |it| it.degrees);
        for (leg, fix) in path.array_windows::<2>().zip(&fixes[1..]) {
            let in_air = |warmer_k: f64| {
                leg.map(|end| Point3::new(end.x, end.y, altimeter.in_air_m(end.z, warmer_k)))
            };
            for (sign, most_k) in [-1.0, 1.0].into_iter().zip(&mut degrees) {
                let holds = |away_k: u32| {
                    let mut holds = true;
                    check_leg(
                        &legs,
                        in_air(sign * f64::from(away_k)),
                        false,
                        |_, fault| holds &= super::is_of_shape(fault),
                    );
                    holds
                };
                if has_slabs {
                    *most_k = (1..=*most_k)
                        .take_while(|&away_k| holds(away_k))
                        .last()
                        .unwrap_or(0);
                }
                while *most_k > 0 && !holds(*most_k) {
                    *most_k -= 1;
                }
                if f64::from(*most_k) >= altimeter.spread_k {
                    continue;
                }
                let [from, to] = in_air(sign * altimeter.spread_k);
                check_leg(&legs, [from, to], false, |t, fault| {
                    if let Fault::Limit {
                        limit: Limit::Clearance,
                        value,
                        ..
                    } = fault
                        && value < half_m - HEIGHT_ALLOWANCE_M
                    {
                        let fault = Fault::Temperature {
                            allowed_m: half_m,
                            clearance_m: value,
                            celsius: altimeter.assumed_c() + sign * altimeter.spread_k,
                        };
                        let at = self.planner.on_map(from.lerp(&to, t));
                        self.add(flight_plan.item_of(fix.setpoint), fault, at);
                    }
                });
            }
        }
        self.tolerance = Some(Tolerance { altimeter, degrees });
        Ok(())
    }
}
