//! What a route minimises, and how users write that.

use std::str::FromStr;

use super::names::suggest;
use crate::error::Error;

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
}

impl Objective {
    const ALL: [Self; 3] = [Self::Distance, Self::Time, Self::Energy];

    /// Its name, as `--minimize` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Time => "time",
            Self::Energy => "energy",
        }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_named = |objective: &Self| objective.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            let help = suggest(text, &Self::ALL.map(Self::name));
            Error::setting("--minimize", format!("'{text}' is unknown. {help}"))
        })
    }
}
