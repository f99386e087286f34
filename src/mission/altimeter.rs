//! The barometric altimeter, which is right only in the standard atmosphere.
//!
//! It measures the weight of the air between home and the aircraft. Cold air is denser, so in it the true height above
//! home is less than the indicated one, in proportion to the absolute temperature.

use crate::profile::Interval;
use crate::vehicle::Temperature;

const ZERO_CELSIUS_K: f64 = 273.15;
const SEA_LEVEL_K: f64 = 288.15;
const LAPSE_K_PER_M: f64 = 0.0065;
const TROPOPAUSE_M: f64 = 11_000.0;
/// How far the air may be from a temperature that was given, and from the standard one if none was.
const GIVEN_SPREAD_K: f64 = 5.0;
const USUAL_SPREAD_K: f64 = 15.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Altimeter {
    /// The altitude at which it is set, and so is right in any air.
    datum_m: f64,
    standard_k: f64,
    assumed_k: f64,
    /// How much colder or warmer than assumed the air may be. It is 0 if heights do not come from a barometer.
    pub spread_k: f64,
}

impl Altimeter {
    pub fn barometric(datum_m: f64, temperature: Option<Temperature>) -> Self {
        let standard_k = SEA_LEVEL_K - LAPSE_K_PER_M * datum_m.clamp(-TROPOPAUSE_M, TROPOPAUSE_M);
        let (assumed_k, spread_k) = match temperature {
            None => (standard_k, USUAL_SPREAD_K),
            Some(Temperature::Standard) => (standard_k, GIVEN_SPREAD_K),
            Some(Temperature::Celsius(degrees)) => (degrees + ZERO_CELSIUS_K, GIVEN_SPREAD_K),
        };
        Self {
            datum_m,
            standard_k,
            assumed_k,
            spread_k,
        }
    }

    /// One that is right in any air, as GPS is.
    pub fn exact() -> Self {
        Self {
            spread_k: 0.0,
            ..Self::barometric(0.0, None)
        }
    }

    pub fn assumed_c(self) -> f64 {
        self.assumed_k - ZERO_CELSIUS_K
    }

    /// The true metres in an indicated one.
    pub fn scale(self) -> f64 {
        self.assumed_k / self.standard_k
    }

    pub fn true_m(self, indicated_m: f64) -> f64 {
        self.scaled_m(indicated_m, self.scale())
    }

    pub fn indicated_m(self, true_m: f64) -> f64 {
        self.scaled_m(true_m, 1.0 / self.scale())
    }

    /// Where an aircraft that should be at a true altitude is, if the air is so much warmer than assumed.
    pub fn in_air_m(self, true_m: f64, warmer_k: f64) -> f64 {
        self.scaled_m(true_m, 1.0 + warmer_k / self.assumed_k)
    }

    /// All the altitudes at which it may be instead of these, in air up to so much colder or warmer.
    pub fn widened(self, altitudes: Interval, spread_k: f64) -> Interval {
        let both = |true_m| [-spread_k, spread_k].map(|warmer_k| self.in_air_m(true_m, warmer_k));
        let ([cold_low_m, warm_low_m], [cold_high_m, warm_high_m]) =
            (both(altitudes.low_m), both(altitudes.high_m));
        Interval {
            low_m: cold_low_m.min(warm_low_m),
            high_m: cold_high_m.max(warm_high_m),
        }
    }

    /// The altitudes that stay within these, in air up to so much colder or warmer.
    pub fn narrowed(self, open: Interval, spread_k: f64) -> Interval {
        let both = |true_m| {
            [-spread_k, spread_k]
                .map(|warmer_k| self.scaled_m(true_m, 1.0 / (1.0 + warmer_k / self.assumed_k)))
        };
        let ([cold_low_m, warm_low_m], [cold_high_m, warm_high_m]) =
            (both(open.low_m), both(open.high_m));
        Interval {
            low_m: cold_low_m.max(warm_low_m),
            high_m: cold_high_m.min(warm_high_m),
        }
    }

    /// A scale of 1 changes no bit, so that standard air leaves a mission's altitudes as they are.
    fn scaled_m(self, altitude_m: f64, scale: f64) -> f64 {
        if scale == 1.0 {
            return altitude_m;
        }
        self.datum_m + (altitude_m - self.datum_m) * scale
    }
}
