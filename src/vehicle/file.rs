//! Vehicle files: TOML with a preset to start from and the values that differ.

use std::path::Path;

use toml::{Spanned, Value};

use super::{Limit, Spec, Vehicle, suggest};
use crate::text::{line_of, read_text};
use crate::{Error, Result};

const VERSION: i64 = 1;

impl Vehicle {
    /// Reads a vehicle file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        // Text copied from a web page has no-break spaces, which look like any other.
        from_toml(&read_text(path)?.replace('\u{a0}', " "), &name)
            .map_err(|problem| Error::file(path, problem))
    }

    /// Sets a limit, a figure of the model, `minimize` or `name`, by its key in a vehicle file and from text.
    /// The value `none` lifts a limit.
    pub fn with_setting(mut self, key: &str, value: &str) -> Result<Self> {
        let key = normal_key(key);
        if let Some(&limit) = Limit::ALL.iter().find(|limit| limit.name() == key) {
            let lifted = value.trim().eq_ignore_ascii_case("none");
            return Ok(if lifted {
                self.without(limit)
            } else {
                self.with(limit, limit.parse(value)?)
            });
        }
        if let Some(&spec) = Spec::ALL.iter().find(|spec| spec.name() == key) {
            let not_a_number = |_| {
                Error::setting(
                    format!("--{key}"),
                    format!("'{value}' is not a number such as 12.5"),
                )
            };
            let number = value.trim().parse().map_err(not_a_number)?;
            return spec.validate(number).map(|()| self.with_spec(spec, number));
        }
        match key.as_str() {
            "minimize" | "minimise" => self.objective = value.parse()?,
            "name" => value.clone_into(&mut self.name),
            _ => {
                let mut known = vec!["version", "name", "base", "minimize"];
                known.extend(
                    Limit::ALL
                        .iter()
                        .map(|limit| limit.name())
                        .chain(Spec::ALL.iter().map(|spec| spec.name())),
                );
                return Err(Error::setting(
                    &key,
                    format!("is not a setting of a vehicle. {}", suggest(&key, &known)),
                ));
            }
        }
        Ok(self)
    }
}

fn normal_key(key: &str) -> String {
    key.trim().to_lowercase().replace(['_', ' '], "-")
}

fn from_toml(text: &str, name: &str) -> Result<Vehicle, String> {
    let table: std::collections::BTreeMap<String, Spanned<Value>> =
        toml::from_str(text).map_err(|error| {
            let line = line_of(text, error.span().map_or(0, |span| span.start));
            let cause = error.message().trim();
            format!(
                "line {line}: {cause}. Write lines such as max-climb = 12.5 or max-climb = \"10%\""
            )
        })?;
    let mut entries: Vec<_> = table
        .iter()
        .map(|(key, value)| (normal_key(key), value))
        .collect();
    entries.sort_by_key(|(_, value)| value.span().start);
    let blame = |value: &Spanned<Value>, problem: &dyn ToString| {
        format!(
            "line {}: {}",
            line_of(text, value.span().start),
            problem.to_string().trim_start_matches("--")
        )
    };
    let words = |value: &Spanned<Value>| {
        value
            .get_ref()
            .as_str()
            .map_or_else(|| value.get_ref().to_string(), str::to_owned)
    };
    for (index, (key, value)) in entries.iter().enumerate() {
        if entries[..index].iter().any(|(earlier, _)| earlier == key) {
            return Err(blame(value, &format!("{key} is given twice; keep one")));
        }
    }
    let find = |wanted: &str| {
        entries
            .iter()
            .find(|(key, _)| key == wanted)
            .map(|(_, value)| *value)
    };
    if let Some(version) = find("version").filter(|version| words(version) != VERSION.to_string()) {
        return Err(blame(
            version,
            &format!(
                "version {} is not {VERSION}; use a newer Switchback",
                words(version)
            ),
        ));
    }
    let base = find("base")
        .ok_or("has no base. Add base = \"land\", base = \"air\" or the name of another preset")?;
    let preset =
        Vehicle::preset(&words(base)).map_err(|error| blame(base, &error.for_setting("base")))?;
    let mut vehicle = Vehicle {
        name: name.to_owned(),
        ..preset
    };
    for (key, value) in entries
        .iter()
        .filter(|(key, _)| key != "version" && key != "base")
    {
        vehicle = vehicle
            .with_setting(key, &words(value))
            .map_err(|error| blame(value, &error))?;
    }
    vehicle
        .validate()
        .map_err(|error| error.to_string().replace("--", ""))?;
    Ok(vehicle)
}
