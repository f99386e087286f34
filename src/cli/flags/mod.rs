//! The flags that several commands share, turned once into the library's types.

mod conditions;
mod dem;
pub(super) mod downloads;
mod ground;
mod search;
pub(super) mod sites;
pub(super) mod spread;
mod trip;
mod vehicle;

pub(super) use dem::DemFlags;
pub(super) use downloads::DownloadFlags;
pub(super) use search::SearchFlags;
pub(super) use spread::SpreadFlags;
#[cfg(feature = "viewer")]
pub(super) use trip::is_file;
pub(super) use trip::{TripFlags, on_the_dem, place};
pub(super) use vehicle::VehicleFlags;

/// Reads a flag's value as a length in metres, which may be typed with a unit.
pub(super) fn length_m(text: &str) -> Result<f64, &'static str> {
    crate::units::length_m(text).ok_or("give a length such as 30, 100ft or 1.5km")
}

/// Applies a builder's method if its flag was given.
pub(super) fn maybe<Builder, Value>(
    builder: Builder,
    value: Option<Value>,
    set: impl FnOnce(Builder, Value) -> Builder,
) -> Builder {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}
