//! A setting's value as a front end has it, and its conversion to and from the field of a request.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use super::input::{Input, Shard, Site};
use crate::error::{Error, Result};
use crate::io::number;
use crate::message::Setting;
use crate::{
    Altitude, Autopilot, DjiAircraft, Encoding, HeightDatum, HeightUnit, InputFile, Moves, Output,
    Place, Temperature, WaterLevel, Wind, units,
};

const MOST_THREADS: usize = 1024;

/// A value for [`Request::set`](crate::Request::set).
#[derive(Debug, Clone)]
pub enum Value {
    /// As a user types it, such as `400ft`, `46.2,-122.19` or `true`.
    Text(String),
    /// A file, on disk or in memory.
    File(InputFile),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<InputFile> for Value {
    fn from(file: InputFile) -> Self {
        Self::File(file)
    }
}

/// The kind of value that a setting takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `true` or `false`.
    Switch {
        /// What it is unless it is set.
        default: bool,
    },
    /// A number, a quantity with a unit, or a word.
    Text,
    /// A place.
    Place,
    /// A place, or a file of places or shapes.
    PlaceOrFile,
    /// A file to read.
    File,
    /// A file to read, or a name such as that of a preset.
    FileOrName,
    /// A file to write, or a folder.
    Path,
}

/// Reads one value. Its error may blame any setting: the caller knows the right one.
pub(super) struct Parser<T>(pub Form, pub fn(Value) -> Result<T>);

/// Something that a field holds one or a list of.
pub(super) trait Item: Sized {
    /// What gives it again, unless it exists only in memory.
    fn value(&self) -> Option<Value>;
}

/// A field of a request.
pub(super) trait Field<T> {
    const IS_LIST: bool = false;
    fn add(&mut self, item: T);
    fn items(&self) -> &[T];
}

impl<T> Field<T> for Option<T> {
    fn add(&mut self, item: T) {
        *self = Some(item);
    }

    fn items(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T> Field<T> for Vec<T> {
    const IS_LIST: bool = true;

    fn add(&mut self, item: T) {
        self.push(item);
    }

    fn items(&self) -> &[T] {
        self
    }
}

macro_rules! items_as_text {
    ($($kind:ty => |$it:pat_param| $text:expr,)*) => {$(
        impl Item for $kind {
            fn value(&self) -> Option<Value> {
                let $it = self;
                Some(Value::Text($text.to_string()))
            }
        }
    )*};
}

items_as_text! {
    String => |it| it,
    bool => |it| it,
    f64 => |it| it,
    u64 => |it| it,
    usize => |it| it,
    Duration => |it| it.as_secs_f64(),
    (f64, f64) => |(low, high)| format!("{low},{high}"),
    Shard => |it| format!("{}/{}", it.number, it.of),
    Wind => |it| format!("{},{}", it.from_deg(), it.speed_m_s()),
    Moves => |it| it.list().len(),
    Autopilot => |it| it.name(),
    DjiAircraft => |it| it.name(),
    Temperature => |it| it,
    Altitude => |it| it.name(),
    Option<f64> => |it| it.map_or("none".to_owned(), |number| number.to_string()),
    WaterLevel => |it| match it {
        WaterLevel::Dry => "none".to_owned(),
        WaterLevel::At(level_m) => level_m.to_string(),
    },
    HeightUnit => |it| match it {
        HeightUnit::Metre => "m",
        HeightUnit::Foot => "ft",
        HeightUnit::UsSurveyFoot => "us-ft",
    },
    HeightDatum => |it| match it {
        HeightDatum::Sea => "sea",
        HeightDatum::Ellipsoid => "ellipsoid",
    },
    Encoding => |it| match it {
        Encoding::Terrarium => "terrarium",
        Encoding::TerrainRgb => "terrain-rgb",
    },
}

impl Item for Place {
    /// A hold and a photo cannot be typed.
    fn value(&self) -> Option<Value> {
        (!self.has_work()).then(|| self.to_string().into())
    }
}

impl Item for PathBuf {
    fn value(&self) -> Option<Value> {
        Some(InputFile::Path(self.clone()).into())
    }
}

impl Item for InputFile {
    fn value(&self) -> Option<Value> {
        Some(self.clone().into())
    }
}

impl Item for Output {
    fn value(&self) -> Option<Value> {
        match self {
            Self::Path(path) => path.value(),
            Self::Memory(_) => None,
        }
    }
}

impl<T> Item for Input<T> {
    fn value(&self) -> Option<Value> {
        match self {
            Self::File(file) => file.value(),
            Self::Named(name) => name.value(),
            Self::Value(_) => None,
        }
    }
}

impl Item for Site {
    fn value(&self) -> Option<Value> {
        match self {
            // Its name is kept where that is just how it was typed.
            Self::Place(place, name) if name.parse::<Place>().is_ok_and(|it| it == *place) => {
                name.value()
            }
            Self::Place(place, _) => place.value(),
            Self::File(file) => file.value(),
            Self::Destinations(_) => None,
        }
    }
}

fn refusal(problem: String) -> Error {
    Error::setting(Setting::Values, problem)
}

fn text(value: Value) -> Result<String> {
    match value {
        Value::Text(text) => Ok(text),
        Value::File(_) => Err(refusal("takes no file. Give its value as text".to_owned())),
    }
}

/// `read` gives `None` for text that is not what is `wanted`.
fn read_as<T>(value: Value, wanted: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
    let text = text(value)?;
    read(text.trim()).ok_or_else(|| refusal(format!("is '{text}'; give {wanted}")))
}

fn file(value: Value) -> InputFile {
    match value {
        Value::Text(text) => InputFile::Path(text.into()),
        Value::File(file) => file,
    }
}

fn path(value: Value) -> Result<PathBuf> {
    match file(value) {
        InputFile::Path(path) => Ok(path),
        _ => Err(refusal("takes a path".to_owned())),
    }
}

fn file_or_name<T>(value: Value, is_name: fn(&str) -> bool) -> Result<Input<T>> {
    Ok(match value {
        Value::Text(text) if is_name(&text) => Input::Named(text),
        other => Input::File(file(other)),
    })
}

fn truth(value: Value) -> Result<bool> {
    read_as(value, "yes or no", crate::io::text::truth)
}

fn length_m(value: Value) -> Result<f64> {
    let wanted = "a length such as 30, 100ft or 1.5km";
    read_as(value, wanted, units::length_m)
}

fn pair<T: FromStr>(text: &str, separator: char) -> Option<(T, T)> {
    let (first, second) = text.split_once(separator)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

/// For a type that reads itself from text.
pub(super) const fn word<T: FromStr<Err = Error>>() -> Parser<T> {
    Parser(Form::Text, |value| text(value)?.parse())
}

pub(super) const fn whole<T: FromStr>() -> Parser<T> {
    Parser(Form::Text, |value| {
        read_as(value, "a whole number", |text| text.parse().ok())
    })
}

pub(super) const fn input<T>() -> Parser<Input<T>> {
    Parser(Form::File, |value| Ok(Input::File(file(value))))
}

/// A preset has no extension and no folder.
pub(super) const fn preset<T>() -> Parser<Input<T>> {
    Parser(Form::FileOrName, |value| {
        file_or_name(value, |text| {
            Path::new(text).extension().is_none() && !text.contains(std::path::is_separator)
        })
    })
}

/// A file that is called `auto` is given as `./auto`.
pub(super) const fn dem<T>() -> Parser<Input<T>> {
    Parser(Form::FileOrName, |value| {
        file_or_name(value, |text| {
            // One letter before the colon is a drive of Windows.
            let is_scheme =
                |word: &str| word.len() > 1 && word.bytes().all(|it| it.is_ascii_alphanumeric());
            text == AUTO
                || text
                    .split_once("://")
                    .is_some_and(|(scheme, _)| is_scheme(scheme))
        })
    })
}

pub(super) const fn switch(default: bool) -> Parser<bool> {
    Parser(Form::Switch { default }, truth)
}

/// The name of the DEM that is downloaded round a request's places.
pub(super) const AUTO: &str = "auto";

pub(super) const TEXT: Parser<String> = Parser(Form::Text, text);
pub(super) const YES_OR_NO: Parser<bool> = Parser(Form::Text, truth);
pub(super) const FILE: Parser<InputFile> = Parser(Form::File, |value| Ok(file(value)));
pub(super) const PATH: Parser<PathBuf> = Parser(Form::Path, path);
pub(super) const OUTPUT: Parser<Output> = Parser(Form::Path, |value| path(value).map(Output::Path));
pub(super) const PLACE: Parser<Place> = Parser(Form::Place, |value| text(value)?.parse());
pub(super) const SITE: Parser<Site> = Parser(Form::PlaceOrFile, |value| match value {
    Value::Text(text) => Site::parse(&text),
    Value::File(file) => Ok(Site::File(file)),
});
pub(super) const LENGTH: Parser<f64> = Parser(Form::Text, length_m);
pub(super) const NUMBER_OR_NONE: Parser<Option<f64>> = Parser(Form::Text, |value| {
    read_as(value, "a number such as -9999, or none", |text| {
        let is_none = text.eq_ignore_ascii_case("none");
        text.parse().ok().map(Some).or(is_none.then_some(None))
    })
});
pub(super) const PRESSURES: Parser<(f64, f64)> = Parser(Form::Text, |value| {
    let wanted = "a pressure in hPa such as 1009, or a range such as 1005,1012";
    read_as(value, wanted, |text| {
        pair(text, ',').or(text.parse().ok().map(|hpa| (hpa, hpa)))
    })
});
pub(super) const NUMBER: Parser<f64> = Parser(Form::Text, |value| {
    read_as(value, "a number such as 12.5", |text| text.parse().ok())
});
pub(super) const SPEED: Parser<f64> = Parser(Form::Text, |value| {
    read_as(value, "a speed such as 15 or 50km/h", units::speed_m_s)
});
pub(super) const SIZE: Parser<usize> = Parser(Form::Text, |value| {
    let wanted = "a size of 1M or more, such as 500M or 2G";
    read_as(value, wanted, |text| units::size_bytes(text).ok())
});
pub(super) const SECONDS: Parser<Duration> = Parser(Form::Text, |value| {
    read_as(value, "a number of seconds, such as 30", |text| {
        Duration::try_from_secs_f64(number::plain(text.trim_end_matches('s').trim_end())?).ok()
    })
});
pub(super) const PERCENT: Parser<f64> = Parser(Form::Text, |value| {
    read_as(value, "a percentage of 0 or more, such as 5%", |text| {
        let percent = number::plain(text.trim_end_matches('%').trim_end());
        percent.filter(|percent| (0.0..f64::INFINITY).contains(percent))
    })
});
pub(super) const RANGE: Parser<(f64, f64)> = Parser(Form::Text, |value| {
    let wanted = "LOW,HIGH in metres, such as 450,4810";
    read_as(value, wanted, |text| pair(text, ','))
});
pub(super) const PIXEL: Parser<f64> = Parser(Form::Text, |value| {
    read_as(value, "a length such as 3cm", units::pixel_m)
});
pub(super) const OVERLAP: Parser<(f64, f64)> = Parser(Form::Text, |value| {
    read_as(
        value,
        "two percentages, front and side, such as 75,70",
        |text| {
            let text = text.replace('%', "");
            pair(&text, ',').or(pair(&text, '/')).or(text
                .trim()
                .parse()
                .ok()
                .map(|both| (both, both)))
        },
    )
});
pub(super) const THREADS: Parser<usize> = Parser(Form::Text, |value| {
    read_as(value, "a number from 1 to 1024", |text| {
        let count = text.parse().ok();
        count.filter(|count| (1..=MOST_THREADS).contains(count))
    })
});
pub(super) const SHARD: Parser<Shard> = Parser(Form::Text, |value| {
    read_as(value, "K/N with K from 1 to N, such as 2/8", |text| {
        let (number, of) = pair(text, '/')?;
        (1..=of).contains(&number).then_some(Shard { number, of })
    })
});
