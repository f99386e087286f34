//! Output files: written whole or not at all, and never over an input.

mod guard;
mod staged;

#[cfg(feature = "cli")]
pub(crate) use guard::{announce, check_announced};
pub(crate) use guard::{refuse_among_tiles, refuse_as_output};
#[cfg(feature = "cli")]
pub(crate) use staged::discard_unfinished;
pub(crate) use staged::{Staged, write_whole};
