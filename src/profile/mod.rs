//! Heights for a given ground track: a flight, or a road that is yet to be built.
//!
//! | Overhead | Method | File |
//! | --- | --- | --- |
//! | Nothing but a ceiling | A string pulled taut over the floor, and circuits where run is lacking | `string`, `track`, `circuit` |
//! | A band's top, or zones | Intervals of altitude, carried from leg to leg | `band`, `lift` |

mod band;
mod circuit;
mod lift;
mod straighten;
mod string;
mod track;

pub(crate) use band::{AltitudeState, Interval, propagate_altitudes};
pub(crate) use lift::{intervals_within_band, lift_as_far_as_it_goes, lift_within_band};
pub(crate) use string::{HullVertex, Skyline, passes_over};
pub(crate) use track::SkyTrack;
