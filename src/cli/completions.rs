//! `completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Status, print};
use crate::error::Result;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Result<Status> {
        let mut script = Vec::new();
        let mut command = Arguments::command();
        clap_complete::generate(self.shell, &mut command, "switchback", &mut script);
        print::line(String::from_utf8_lossy(&script).trim_end());
        Ok(Status::Done)
    }
}
