//! `switchback._native`: bindings to the library's requests, runners, outcomes and terrains.
//!
//! Everything that users see is written in Python, beside this crate. `_native.pyi` documents these classes.

#![forbid(unsafe_code)]

mod call;
mod edit;
mod outcome;
mod request;
mod terrain;
mod trajectory;
mod words;

use std::ffi::OsString;

use pyo3::prelude::*;

/// As in the binary, it spares most page faults. Python's own memory does not pass through it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| switchback::cli::run_as_program(&arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        edit::Change,
        main,
        outcome::Outcome,
        request::{Request, Runner},
        terrain::Terrain,
        trajectory::Trajectory,
        words::settings,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
