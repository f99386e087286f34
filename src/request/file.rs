//! A request as a TOML file, whose paths are relative to it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::{Spanned, Table, Value as Toml};

use super::fields::Request;
use super::input::Site;
use super::task::Task;
use super::value::{Form, Value};
use crate::error::{Error, Result};
use crate::io::output::write_whole;
use crate::io::text;
use crate::message::{Message, Setting, message};
use crate::names::{normal_name, similar, suggest};
use crate::{InputFile, Place};

const VERSION: i64 = 1;

impl Request {
    /// Reads a request file. Its paths are taken from the file's own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new(""));
        // Text that is copied from a web page has no-break spaces, which look like any other.
        let text = text::read_text(path)?.replace('\u{a0}', " ");
        Self::from_toml(&text, folder).map_err(|problem| Error::file(path, problem))
    }

    /// Writes it as a `.toml` file, whole or not at all, with each path relative to that file.
    ///
    /// Text that it holds as bytes is written into the file. An array, other bytes or an [`Input::Value`](crate::Input::Value) is an error.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_whole(&[(path, self.to_toml(path)?.as_bytes())])
    }

    /// What [`Request::save`] would write at this path, or the error that it would give.
    pub fn to_toml(&self, path: &Path) -> Result<String> {
        if !path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("toml"))
        {
            return Err(Error::file(
                path,
                "a request is saved as TOML. End its name with .toml",
            ));
        }
        self.refuse_to_write(&[path])?;
        let folder = real_folder_of(path);
        let entries = self.entries(|file| relative(file, &folder))?;
        Ok(entries
            .iter()
            .map(|(key, value)| format!("{key} = {value}\n"))
            .collect())
    }

    pub(crate) fn from_toml(text: &str, folder: &Path) -> Result<Self, Message> {
        let entries: BTreeMap<String, Spanned<Toml>> = toml::from_str(text).map_err(|error| {
            let line = text::line_of(text, error.span().map_or(0, |span| span.start));
            let cause = error.message().trim();
            format!("line {line}: {cause}. Write lines such as vehicle = \"tank\", and a Windows path in single quotes")
        })?;
        let located = |(key, value): (String, Spanned<Toml>)| {
            let place = format!("line {}: ", text::line_of(text, value.span().start));
            (key, value.into_inner(), place)
        };
        Self::from_entries(entries.into_iter().map(located), folder)
    }

    /// Each entry is a key, its value, and where to say that it stands.
    fn from_entries(
        entries: impl Iterator<Item = (String, Toml, String)>,
        folder: &Path,
    ) -> Result<Self, Message> {
        let mut entries: Vec<_> = entries
            .map(|(key, value, place)| (normal_name(&key), value, place))
            .collect();
        // A later version may have keys that this one would only complain of.
        entries.sort_by_key(|(key, ..)| (key != "version", key.clone()));
        if let Some([_, (key, _, place)]) = entries.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(format!("{place}{key} is given twice; keep one").into());
        }
        if !entries.iter().any(|(key, ..)| key == "task") {
            return Err(
                "has no task, so it is not a request. Add one, such as task = \"plan\"".into(),
            );
        }
        let mut request = Self::default();
        for (key, value, place) in entries {
            // A file's own keys are named as the file has them, in any front end.
            let read = request.read_entry(&key, value, folder);
            read.map_err(|problem| message!("{place}{key}: {}", problem.plain()))?;
        }
        Ok(request)
    }

    fn read_entry(&mut self, key: &str, value: Toml, folder: &Path) -> Result<(), Message> {
        if key == "version" {
            let problem = format!("{value} is not {VERSION}; use a newer Switchback");
            return (scalar(value)? == VERSION.to_string())
                .then_some(())
                .ok_or(problem.into());
        }
        if key == "task" {
            let name = normal_name(&scalar(value)?);
            let known: Vec<_> = Task::ALL.iter().map(|task| task.name()).collect();
            let unknown = || format!("'{name}' is unknown. {}", suggest(&name, &known));
            self.task = Task::named(&name).ok_or_else(unknown)?;
            return Ok(());
        }
        let setting = Setting::with_key(key).ok_or_else(|| {
            let known: Vec<_> = Setting::ALL.iter().map(|it| it.key()).collect();
            let guess = similar(key, &known).map(|name| format!(" Did you mean '{name}'?"));
            format!("is not a setting.{}", guess.unwrap_or_default())
        })?;
        let values = match value {
            // Two or three numbers are one place or one pair, as in `from = [46.2, -122.19]`.
            Toml::Array(numbers) if setting != Setting::Isochrones && is_tuple(&numbers) => {
                vec![Toml::Array(numbers)]
            }
            Toml::Array(values) if Self::is_list(setting) => values,
            other => vec![other],
        };
        for value in values {
            let value = from_toml(setting, value, folder)?;
            self.set(setting, value).map_err(|error| error.problem())?;
        }
        Ok(())
    }

    /// Each key with its value. `place` says how a path is written.
    fn entries(&self, place: impl Fn(&Path) -> PathBuf) -> Result<Vec<(&'static str, Toml)>> {
        let mut entries = vec![
            ("version", VERSION.into()),
            ("task", self.task.name().into()),
        ];
        let others = Setting::ALL.iter().filter(|&&it| it != Setting::Dem);
        for &setting in [Setting::Dem].iter().chain(others) {
            let written = |value: Option<Value>| {
                let problem = "is held in memory, so a request file cannot name it. Save it, and give its path";
                let value = value.and_then(|value| to_toml(setting, value, &place));
                value.ok_or_else(|| Error::setting(setting, problem))
            };
            let values = self.get(setting).into_iter().map(written);
            let mut values = values.collect::<Result<Vec<_>>>()?;
            let value = if values.len() > 1 {
                Some(values.into())
            } else {
                values.pop()
            };
            entries.extend(value.map(|value| (setting.key(), value)));
        }
        Ok(entries)
    }
}

fn is_tuple(values: &[Toml]) -> bool {
    !values.is_empty() && values.iter().all(|it| it.is_float() || it.is_integer())
}

/// A value as it would be typed.
fn scalar(value: Toml) -> Result<String, Message> {
    match value {
        Toml::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            Err("has a letter that could not be read. Save the file as UTF-8".into())
        }
        Toml::String(text) => Ok(text),
        Toml::Array(numbers) if is_tuple(&numbers) && numbers.len() == 2 => {
            Ok(format!("{},{}", numbers[0], numbers[1]))
        }
        Toml::Array(_) | Toml::Table(_) => {
            Err("takes one value, such as a number or text in quotes".into())
        }
        other => Ok(other.to_string()),
    }
}

fn from_toml(setting: Setting, value: Toml, folder: &Path) -> Result<Value, Message> {
    if let Toml::Table(mut table) = value {
        let mut field = |key| {
            table
                .remove(key)
                .ok_or("needs a name and a text, for a file that is written out here")
        };
        let (name, text) = (scalar(field("name")?)?, scalar(field("text")?)?);
        return Ok(InputFile::bytes(name, text.into_bytes()).into());
    }
    let text = scalar(value)?;
    let is_path = match Request::form_of(setting) {
        Form::File | Form::Path => true,
        Form::PlaceOrFile => text.parse::<Place>().is_err() && Site::parse(&text).is_ok(),
        Form::FileOrName => {
            let mut probe = Request::default();
            probe
                .set(setting, &*text)
                .map_err(|error| error.problem())?;
            matches!(probe.get(setting)[..], [Some(Value::File(_))])
        }
        _ => false,
    };
    Ok(match is_path {
        true => InputFile::Path(folder.join(text)).into(),
        false => text.into(),
    })
}

fn to_toml(setting: Setting, value: Value, place: impl Fn(&Path) -> PathBuf) -> Option<Toml> {
    Some(match value {
        Value::Text(text) if matches!(Request::form_of(setting), Form::Switch { .. }) => {
            (text == "true").into()
        }
        // Only a number that would be written back just so is left bare.
        Value::Text(text) => match text.parse::<Toml>() {
            Ok(number @ (Toml::Integer(_) | Toml::Float(_))) if number.to_string() == text => {
                number
            }
            _ => text.into(),
        },
        Value::File(InputFile::Path(path)) => {
            // Every system reads forward slashes.
            let path = place(&path);
            let text = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            let is_bare = path.extension().is_none() && path.is_relative();
            if is_bare { format!("./{text}") } else { text }.into()
        }
        Value::File(InputFile::Bytes { name, bytes }) => {
            let fields = [
                ("name", name.to_str()?),
                ("text", str::from_utf8((*bytes).as_ref()).ok()?),
            ];
            Table::from_iter(fields.map(|(key, text)| (key.to_owned(), text.into()))).into()
        }
        Value::File(InputFile::Array(_)) => return None,
    })
}

/// With links followed, since `..` from a linked folder leads to the parent of its target.
fn real_folder_of(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().unwrap_or(&file);
    folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
}

/// A path as it is reached from a folder. One that shares only the root with that folder stays absolute.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let real = match path.file_name() {
        Some(name) => real_folder_of(path).join(name),
        None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
    };
    let pairs = real.components().zip(folder.components());
    let mut shared = pairs.take_while(|(a, b)| a == b);
    let is_related = shared.any(|(part, _)| matches!(part, Component::Normal(_)));
    pathdiff::diff_paths(&real, folder)
        .filter(|_| is_related)
        .unwrap_or(real)
}

/// It has the keys of a request file, and its paths are as they stand.
impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.entries(Path::to_owned);
        serializer.collect_map(entries.map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Table::deserialize(deserializer)?.into_iter();
        let entries = entries.map(|(key, value)| (key, value, String::new()));
        Self::from_entries(entries, Path::new(""))
            .map_err(|it| serde::de::Error::custom(it.plain()))
    }
}
