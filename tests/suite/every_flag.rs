//! Runs the real binary with each flag of each command in clap's own list. `tests/fixtures/flags.toml` has the samples.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rayon::prelude::*;
use serde::Deserialize;

use crate::downloads::Setup;
use crate::support::in_repository;

const SAMPLES: &str = "tests/fixtures/flags.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Samples {
    setup: Vec<String>,
    files: BTreeMap<String, String>,
    flags: BTreeMap<String, String>,
    commands: BTreeMap<String, CommandSamples>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommandSamples {
    line: String,
    #[serde(default)]
    flags: BTreeMap<String, String>,
    #[serde(default)]
    refuses: BTreeSet<String>,
}

struct Case {
    line: String,
    status: i32,
}

impl Samples {
    fn read() -> Self {
        toml::from_str(&fs::read_to_string(in_repository(SAMPLES)).unwrap()).unwrap()
    }

    fn cases(&self) -> Vec<Case> {
        let mut program = switchback::cli::command().disable_help_subcommand(true);
        // This gives each command the global flags.
        program.build();
        let mut cases = Vec::new();
        let mut missing = Vec::new();
        for command in program.get_subcommands() {
            let name = command.get_name();
            let Some(own) = self.commands.get(name) else {
                missing.push(name.to_owned());
                continue;
            };
            for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
                let sample = own.flags.get(flag).or(self.flags.get(flag));
                let line = sample.map(|sample| format!("{name} {}", merge(&own.line, sample)));
                match line.filter(|line| {
                    line.split(' ')
                        .any(|word| word.strip_prefix("--") == Some(flag))
                }) {
                    Some(line) => cases.push(Case {
                        line,
                        status: if own.refuses.contains(flag) { 2 } else { 0 },
                    }),
                    None => missing.push(format!("{name} --{flag}")),
                }
            }
        }
        assert!(
            missing.is_empty(),
            "Add a sample to {SAMPLES} for each of {missing:#?}"
        );
        cases
    }

    fn run(&self, cases: &[Case]) {
        assert!(!cases.is_empty());
        let setup = Setup::mirror();
        for (name, text) in &self.files {
            fs::write(setup.path(name), text).unwrap();
        }
        let picture = image::GrayImage::from_fn(40, 40, |column, _| [column as u8].into());
        for name in ["grey.png", "bare.png"] {
            picture.save(setup.path(name)).unwrap();
        }
        let ridge =
            image::GrayImage::from_fn(40, 40, |column, _| [255 * u8::from(column == 4)].into());
        ridge.save(setup.path("ridge.png")).unwrap();
        let level_100_m = image::RgbImage::from_pixel(40, 40, [128, 100, 0].into());
        level_100_m.save(setup.path("terrarium.png")).unwrap();

        let failure = |line: &str, status| {
            let mut command = setup.command(&line.replace("MIRROR", setup.address()));
            let output = command
                .env_remove("DISPLAY")
                .env_remove("WAYLAND_DISPLAY")
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            // A usage error has the status of a refusal.
            let is_right = output.status.code() == Some(status) && !said.contains("--help");
            (!is_right).then(|| {
                format!(
                    "switchback {line}\nshould end with {status}, and has {}\n{said}",
                    output.status
                )
            })
        };
        for line in &self.setup {
            if let Some(failure) = failure(line, 0) {
                panic!("{failure}");
            }
        }
        let failures = cases
            .par_iter()
            .filter_map(|case| failure(&case.line, case.status));
        let failures: Vec<_> = failures.collect();
        assert!(
            failures.is_empty(),
            "{} of {} fail:\n\n{}",
            failures.len(),
            cases.len(),
            failures.join("\n")
        );
    }
}

/// The sample's arguments take the place of the line's first ones, and its flags that of the flags of the same names.
fn merge(line: &str, sample: &str) -> String {
    let (line, sample) = (format!(" {line}"), format!(" {sample}"));
    let [(mut arguments, mut flags), (own_arguments, own_flags)] = [&line, &sample].map(|text| {
        let mut parts = text.split(" --");
        let arguments: Vec<_> = parts.next().unwrap().split_whitespace().collect();
        let flags: BTreeMap<_, _> = parts
            .map(|flag| flag.split_once(' ').unwrap_or((flag, "")))
            .collect();
        (arguments, flags)
    });
    arguments.splice(..own_arguments.len().min(arguments.len()), own_arguments);
    flags.extend(own_flags);
    flags.retain(|_, value| *value != "OMITTED");
    let vehicle = flags.get("vehicle").copied().unwrap_or_default();
    let flags = flags
        .iter()
        .map(|(name, value)| format!(" --{name} {value}"));
    (arguments.join(" ") + &flags.collect::<String>()).replace("VEHICLE", vehicle)
}

fn needs_graphics(case: &Case) -> bool {
    case.line
        .split(' ')
        .any(|word| matches!(word, "--screenshot" | "--view"))
}

#[test]
fn every_flag_of_every_command_takes_a_valid_value() {
    let samples = Samples::read();
    let mut cases = samples.cases();
    cases.retain(|case| !needs_graphics(case));
    samples.run(&cases);
}

#[test]
#[cfg(feature = "viewer")]
#[ignore = "needs a graphics adapter"]
fn every_flag_that_draws_takes_a_valid_value() {
    let samples = Samples::read();
    let mut cases = samples.cases();
    cases.retain(needs_graphics);
    samples.run(&cases);
}

#[test]
fn the_script_for_powershell_can_follow_other_lines_of_a_profile() {
    let output = Setup::mirror()
        .command("completions powershell")
        .output()
        .unwrap();
    let script = String::from_utf8(output.stdout).unwrap();
    assert!(script.starts_with("Register-ArgumentCompleter"));
    assert!(script.contains("[System.Management.Automation.CompletionResult]::new('--vehicle'"));
    for needs_using in ["using namespace", "[Completion", "[StringConstant"] {
        assert!(!script.contains(needs_using), "{needs_using}");
    }
}
