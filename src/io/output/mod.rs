//! Output files: written whole or not at all, and never over an input.

mod guard;
mod staged;

pub use guard::refuse_to_write;
pub(crate) use staged::Staged;
pub use staged::{Output, discard_unfinished_files, write_whole};
