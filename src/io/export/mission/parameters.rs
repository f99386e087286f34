//! An aircraft's parameters: Mission Planner's and MAVProxy's `.param`, and QGroundControl's `.params`.

use std::fmt::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::io::number::finite;
use crate::io::output::{Output, Staged};
use crate::io::text::{quoted, read_text};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::parameters::{FENCE_ENABLE, FENCE_TYPE, Parameter};
use crate::mission::{Autopilot, Mission, Parameters};

const VERSION: u32 = 1;
/// Starts each file that is written, with the version after it. A file without it is somebody's own.
const SIGNATURE: &str = "# Switchback parameters, version ";
const EXTENSIONS: [(&str, Autopilot); 2] =
    [("param", Autopilot::ArduPilot), ("params", Autopilot::Px4)];
/// MAVLink's number for the autopilot among a vehicle's components, and its types for a whole and a real number.
const AUTOPILOT_COMPONENT: &str = "1";
const INT32: u8 = 6;
const REAL32: u8 = 9;

impl Parameters {
    /// Reads a file as Mission Planner, MAVProxy or QGroundControl saves it. It may hold all parameters or a few.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let file = file.as_input_file();
        let mut parameters =
            read(&file.text()?).map_err(|problem| Error::file(file.name(), problem))?;
        if parameters.autopilots.is_empty() {
            let extension = file.name().extension().unwrap_or_default();
            let named = EXTENSIONS
                .iter()
                .find(|it| extension.eq_ignore_ascii_case(it.0));
            let problem = "holds no parameter of ArduPilot or PX4 that bears on a mission. Save them from the ground station";
            parameters.speak_for(named.ok_or_else(|| Error::file(file.name(), problem))?.1);
        }
        Ok(parameters)
    }
}

fn read(text: &str) -> Result<Parameters, Message> {
    let version = text
        .strip_prefix(SIGNATURE)
        .and_then(|rest| rest.split_whitespace().next()?.parse::<u32>().ok());
    if let Some(version) = version.filter(|&it| it > VERSION) {
        return Err(message!(
            "is of version {version}; this Switchback reads up to {VERSION}. Upgrade it"
        ));
    }
    let mut parameters = Parameters::default();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let content = line
            .split('#')
            .next()
            .unwrap_or_default()
            .replace('\u{2212}', "-");
        let words =
            content.split(|letter: char| letter.is_whitespace() || ",;=\"".contains(letter));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty() && !word.starts_with('@')));
        let (name, value) = match words[..] {
            [] | ["NOTE:", ..] => continue,
            [name, value] | [_, AUTOPILOT_COMPONENT, name, value, _] => {
                (name.to_uppercase(), finite(value))
            }
            [_, component, _, _, _] if component.parse::<u8>().is_ok() => continue,
            _ => (String::new(), None),
        };
        let is_name = name
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let Some(value) = value.filter(|_| is_name) else {
            return Err(message!(
                "line {number} is {}; give a name and a number with a decimal point, as RTL_ALT,1500",
                quoted(line.trim())
            ));
        };
        let Some(parameter) = Parameter::named(&name) else {
            continue;
        };
        parameters.speak_for(parameter.autopilot);
        if let Some(other) = parameters
            .values
            .insert(name.clone(), value)
            .filter(|&other| other != value)
        {
            return Err(message!(
                "line {number} gives {name} as {value}, and an earlier line as {other}. Remove one"
            ));
        }
    }
    Ok(parameters)
}

/// Gives a mission the parameters that lie beside its file, under the same name.
pub(super) fn read_beside(path: &Path, mission: &mut Mission) -> Result<(), Message> {
    for file in EXTENSIONS
        .map(|it| path.with_extension(it.0))
        .iter()
        .filter(|it| it.is_file())
    {
        let mut parameters = Parameters::open(file).map_err(|error| {
            message!(
                "the parameters beside it cannot be read: {}",
                error.message()
            )
        })?;
        if mission
            .autopilot
            .is_none_or(|own| parameters.autopilots.contains(&own))
        {
            parameters.go_with_mission = true;
            mission.parameters = std::mem::take(&mut mission.parameters).and(parameters);
            let words = format!(
                "the aircraft is taken to have the parameters in {}",
                file.display()
            );
            mission
                .notes
                .push(Notice::note(NoticeKind::Parameters, words));
        }
    }
    Ok(())
}

/// The file of one autopilot that goes beside a mission's.
pub(crate) struct ParameterFile {
    extension: &'static str,
    text: String,
    /// If not, it is written only to replace one from an earlier mission.
    is_needed: bool,
}

/// `holds_fences` says whether the mission's own file does. Without any, ArduPilot would not arm with its fence on.
pub(super) fn files(mission: &Mission, holds_fences: bool) -> Vec<ParameterFile> {
    let is_of_fences = |name: &str| {
        mission.changes.iter().any(|it| it.name == name)
            && [FENCE_ENABLE, FENCE_TYPE]
                .iter()
                .any(|it| it.names[0].0 == name)
    };
    let file = |&(extension, autopilot): &(&'static str, Autopilot)| {
        let mut text = format!(
            "{SIGNATURE}{VERSION}\n# Load this into {} before you fly the mission of the same name.\n",
            autopilot.title()
        );
        for (name, value) in &mission.parameters.values {
            let Some(parameter) = Parameter::named(name)
                .filter(|it| it.autopilot == autopilot && (holds_fences || !is_of_fences(name)))
            else {
                continue;
            };
            let kind = if parameter.is_whole { INT32 } else { REAL32 };
            let _ = match autopilot {
                Autopilot::Px4 => {
                    writeln!(text, "1\t{AUTOPILOT_COMPONENT}\t{name}\t{value}\t{kind}")
                }
                _ => writeln!(text, "{name},{value}"),
            };
        }
        ParameterFile {
            extension,
            text,
            is_needed: mission.parameters.go_with_mission,
        }
    };
    EXTENSIONS
        .iter()
        .filter(|it| mission.autopilots().contains(&it.1))
        .map(file)
        .collect()
}

impl ParameterFile {
    pub fn stage_beside(&self, mission: &Output) -> Result<Option<Staged>> {
        let path = mission.with_extension(self.extension);
        let is_on_disk = matches!(mission, Output::Path(_));
        let is_ours = (is_on_disk && path.exists())
            .then(|| read_text(&path).is_ok_and(|text| text.starts_with(SIGNATURE)));
        match (self.is_needed, is_ours) {
            (true, Some(false)) => Err(Error::file(
                path,
                message!(
                    "was not written by Switchback, and the mission's parameters would replace it. Give the mission \
                     another name, and this file as {} if it is the aircraft's",
                    Setting::Params
                ),
            )),
            (true, _) | (_, Some(true)) => {
                let output = if is_on_disk {
                    Output::Path(path)
                } else {
                    Output::Memory(path)
                };
                Staged::of_bytes(&output, self.text.as_bytes()).map(Some)
            }
            _ => Ok(None),
        }
    }
}
