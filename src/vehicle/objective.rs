//! What a route minimises, and how users write that.

use std::str::FromStr;

use crate::error::Error;
use crate::message::Setting;
use crate::names::suggest;

/// What a route minimises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Metres, in three dimensions.
    Distance,
    /// Seconds.
    Time,
    /// Joules.
    Energy,
    /// For a road to be built: cubic metres of cut and fill, plus [`Spec::LengthPrice`](crate::Spec) for each metre.
    Earthwork,
}

impl Objective {
    const ALL: [Self; 4] = [Self::Distance, Self::Time, Self::Energy, Self::Earthwork];

    /// The part of it that a leg has whatever lies under it: for earthwork, the length.
    pub(crate) fn of_travel(self) -> Self {
        match self {
            Self::Earthwork => Self::Distance,
            other => other,
        }
    }

    /// Its name, as the setting for what is minimised takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Time => "time",
            Self::Energy => "energy",
            Self::Earthwork => "earthwork",
        }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_named = |objective: &Self| objective.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let help = suggest(text, &Self::ALL.map(Self::name));
            Error::setting(Setting::Minimize, format!("'{text}' is unknown. {help}"))
        })
    }
}
