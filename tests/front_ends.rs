//! The command and the viewer, compiled as modules of another crate, so that they can use only the public API.
//! Their unit tests run here too.

#![allow(
    dead_code,
    reason = "the library calls their entry points, and this crate does not"
)]

#[path = "../src/cli/mod.rs"]
mod cli;
#[path = "../src/viewer/mod.rs"]
mod viewer;
