//! `completions`.

use clap::Args;
use clap_complete::Shell;

use switchback::{Result, Status};

use super::console::Console;

/// The types that the script for PowerShell uses, by their names within `System.Management.Automation`.
const POWERSHELL_TYPES: [&str; 4] = [
    "CompletionResult",
    "CompletionResultType",
    "Language.StringConstantExpressionAst",
    "Language.StringConstantType",
];

/// Print a script that completes commands and flags in a shell
#[derive(Args)]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self, console: &Console) -> Result<Status> {
        let mut script = Vec::new();
        let mut command = super::command();
        clap_complete::generate(self.shell, &mut command, "switchback", &mut script);
        let mut script = String::from_utf8_lossy(&script).into_owned();
        if self.shell == Shell::PowerShell {
            script = without_using_statements(&script);
        }
        console.line(script.trim());
        Ok(Status::Done)
    }
}

/// PowerShell allows `using` only at the top of a file, and the script may be added to the end of a profile.
fn without_using_statements(script: &str) -> String {
    let lines = script.split_inclusive('\n');
    let script = lines
        .filter(|line| !line.starts_with("using namespace "))
        .collect();
    POWERSHELL_TYPES
        .iter()
        .fold(script, |script: String, name| {
            let short_name = name.trim_start_matches("Language.");
            script.replace(
                &format!("[{short_name}]"),
                &format!("[System.Management.Automation.{name}]"),
            )
        })
}
