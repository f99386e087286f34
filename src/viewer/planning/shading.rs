//! The colours of a route by its grade, its clearance or its speed.

use switchback::drawing::{Rgb, ramp};

use super::shown::{Shown, Station};
use crate::viewer::presentation::Colouring;

/// From the least to the greatest. Both ends are dark enough to show in a white casing.
const RISING: [Rgb; 5] = [
    [200, 20, 40],
    [240, 130, 20],
    [190, 180, 20],
    [20, 160, 130],
    [30, 60, 170],
];
/// From below zero to above it.
const SIGNED: [Rgb; 5] = [
    [20, 50, 180],
    [60, 160, 230],
    [120, 120, 120],
    [245, 150, 30],
    [200, 20, 30],
];
pub(super) const CUT: Rgb = [225, 30, 90];
pub(super) const FILL: Rgb = [20, 130, 225];
const EARTHWORK: [Rgb; 3] = [CUT, [150, 150, 150], FILL];
/// A line is cut wherever its colour changes, so there are only this many.
const SHADES: f64 = 24.0;
/// Anything steeper is a vertical take-off or landing, which would leave the rest all one colour.
const VERTICAL_DEG: f64 = 89.0;

impl Colouring {
    pub(super) const ALL: [(Self, &str); 4] = [
        (Self::Plain, "plain"),
        (Self::Grade, "grade"),
        (Self::Clearance, "clearance"),
        (Self::Speed, "speed"),
    ];
}

pub(super) struct Shading {
    pub title: &'static str,
    unit: &'static str,
    value: fn(&Station) -> f64,
    range: [f64; 2],
    stops: &'static [Rgb],
}

impl Shading {
    /// `None` if the path is to be plain, or has no such figure.
    pub fn of(colouring: Colouring, path: &Shown) -> Option<Self> {
        let new = |title, unit, value: fn(&Station) -> f64, stops: &'static [Rgb]| {
            let sloping = path
                .stations
                .iter()
                .filter(|station| station.pitch_deg.abs() < VERTICAL_DEG);
            let [least, most] = switchback::drawing::span(sloping.map(value))?;
            // At least 1 wide, so that rounding is not painted as a difference.
            let reach = most.max(-least).max(1.0);
            let range = if stops == RISING {
                [least, most.max(least + 1.0)]
            } else {
                [-reach, reach]
            };
            Some(Self {
                title,
                unit,
                value,
                range,
                stops,
            })
        };
        match colouring {
            Colouring::Plain => None,
            Colouring::Grade => new(
                "descent and climb",
                "°",
                |station| station.pitch_deg,
                &SIGNED,
            ),
            Colouring::Speed => new("speed", " m/s", |station| station.speed_m_s, &RISING),
            Colouring::Clearance if path.is_built_road() => {
                new("cut and fill", " m", Station::height_m, &EARTHWORK)
            }
            Colouring::Clearance if path.vehicle().flies() => {
                new("above the ground", " m", Station::height_m, &RISING)
            }
            Colouring::Clearance => None,
        }
    }

    /// At a share of its range.
    pub fn colour(&self, share: f64) -> Rgb {
        ramp(self.stops, (share * SHADES).round() / SHADES)
    }

    pub fn colour_of(&self, station: &Station) -> Rgb {
        let [least, most] = self.range;
        let share = ((self.value)(station) - least) / (most - least);
        self.colour(if share.is_nan() { 0.0 } else { share })
    }

    pub fn ends(&self) -> [String; 2] {
        let decimals = usize::from(self.range[1] - self.range[0] < 20.0);
        self.range
            .map(|value| format!("{value:.decimals$}{}", self.unit))
    }
}

/// The runs of stations that have one value of `key`. Each ends with the first station of the next, so that they join.
pub(super) fn runs_by<Key: PartialEq>(
    stations: &[Station],
    key: impl Fn(&Station) -> Key,
) -> Vec<(Key, &[Station])> {
    let mut runs = Vec::new();
    let mut first = 0;
    for run in stations.chunk_by(|one, next| key(one) == key(next)) {
        let end = first + run.len();
        runs.push((key(&run[0]), &stations[first..stations.len().min(end + 1)]));
        first = end;
    }
    runs
}
