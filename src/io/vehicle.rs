//! Vehicle files: TOML with a preset to start from and the values that differ.

use std::collections::BTreeMap;
use std::fmt::Display;

use toml::{Spanned, Value};

use crate::error::{Error, Result};
use crate::io::text::{line_of, require_intact_toml};
use crate::message::{Mention, message};
use crate::names::normal_name;
use crate::vehicle::Vehicle;

/// The only version of the format. A file need not state it.
const VERSION: &str = "1";
/// Text copied from a web page has these, which look like any other space.
const NO_BREAK_SPACE: char = '\u{a0}';

impl Vehicle {
    /// Reads a vehicle file.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let file = file.as_input_file();
        let path = file.name();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        from_toml(&file.text()?, &name).map_err(|problem| Error::file(path, problem))
    }
}

/// One `key = value` of a file.
pub(crate) struct Entry {
    /// In its normal spelling.
    pub key: String,
    /// As a user would type it, whether the file has a number or a string.
    pub value: String,
    line: usize,
}

impl Entry {
    pub fn blame(&self, problem: impl Display) -> String {
        format!("line {}: {problem}", self.line)
    }
}

/// An error with its settings spelt as the file's keys, whichever front end shows it.
fn in_a_file(error: &Error) -> String {
    error.message().spelled(&|mention| match mention {
        Mention::Setting(setting) => setting.key().to_owned(),
        Mention::Value(setting, value) => format!("{} {value}", setting.key()),
        other => other.plain(),
    })
}

/// `name` is the vehicle's unless the text gives another.
fn from_toml(text: &str, name: &str) -> Result<Vehicle, String> {
    let settings = read_settings(text, "max-climb = 12.5 or max-climb = \"10%\"")?;
    let find = |key: &str| settings.iter().find(|setting| setting.key == key);
    let base = find("base")
        .ok_or("has no base. Add base = \"land\", base = \"air\" or the name of another preset")?;
    let mut vehicle = Vehicle::preset(&base.value)
        .map_err(|error| base.blame(message!("base: {}", error.problem()).plain()))?;
    vehicle.name = name.to_owned();
    for setting in &settings {
        if setting.key != "base" {
            let changed = vehicle.with_setting(&setting.key, &setting.value);
            vehicle = changed.map_err(|error| setting.blame(in_a_file(&error)))?;
        }
    }
    match vehicle.validate() {
        Ok(()) => Ok(vehicle),
        Err(error) => Err(in_a_file(&error)),
    }
}

/// A file's settings in the order of their lines. No two have the same key, and its version is left out.
/// `example` shows how a line is written.
pub(crate) fn read_settings(text: &str, example: &str) -> Result<Vec<Entry>, String> {
    let text = &text.replace(NO_BREAK_SPACE, " ");
    require_intact_toml(text).map_err(|it| it.plain())?;
    let table: BTreeMap<String, Spanned<Value>> = toml::from_str(text).map_err(|error| {
        let line = line_of(text, error.span().map_or(0, |span| span.start));
        let cause = error.message().trim();
        format!("line {line}: {cause}. Write lines such as {example}")
    })?;
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(_, value)| value.span().start);

    let mut settings: Vec<Entry> = Vec::new();
    for (key, value) in entries {
        let setting = Entry {
            key: normal_name(&key),
            line: line_of(text, value.span().start),
            value: match value.into_inner() {
                Value::String(words) => words,
                other => other.to_string(),
            },
        };
        // TOML refuses a key that is repeated, but not one that is spelt two ways.
        if settings.iter().any(|earlier| earlier.key == setting.key) {
            return Err(setting.blame(format!("{} is given twice; keep one", setting.key)));
        }
        settings.push(setting);
    }
    let version = settings.iter().position(|it| it.key == "version");
    match version.map(|index| settings.remove(index)) {
        Some(version) if version.value != VERSION => Err(version.blame(format!(
            "version {} is not {VERSION}; use a newer Switchback",
            version.value
        ))),
        _ => Ok(settings),
    }
}
