//! What the user should know about an answer.

use std::fmt;

use super::text::{Message, Spelling, message};

/// Something that was assumed, left out or found doubtful. It never stands in for an error.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// How much it matters.
    pub level: Level,
    /// What it is about.
    pub kind: NoticeKind,
    /// Its words.
    pub message: Message,
}

/// How much a notice matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// It says what was assumed or done.
    Note,
    /// It calls for a look before the answer is used.
    Warning,
}

/// What a notice is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoticeKind {
    /// The DEM or another raster: its heights, its missing data or its CRS.
    Raster,
    /// The source of downloaded ground, whose credit must be passed on.
    Credit,
    /// A file of shapes, or a zone in one.
    Shapes,
    /// A setting that has no effect here, or less than was asked.
    SettingUnused,
    /// A place was moved to where there is a route.
    Snapped,
    /// The search ended early, or at the edge of its ground.
    SearchCutShort,
    /// How a route, a track or a mission was understood.
    Interpretation,
    /// How a mission must be launched and flown.
    Operation,
    /// Where an aircraft's parameters were read from.
    Parameters,
    /// The autopilot's return to home or to a rally point.
    Return,
    /// What a survey photographs, or fails to.
    Photos,
    /// The fences of a mission.
    Fence,
    /// An autopilot would refuse the mission.
    AutopilotRejects,
    /// What a file that was written can or cannot hold.
    OutputFile,
}

impl Notice {
    pub(crate) fn note(kind: NoticeKind, message: impl Into<Message>) -> Self {
        Self {
            level: Level::Note,
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn warning(kind: NoticeKind, message: impl Into<Message>) -> Self {
        Self {
            level: Level::Warning,
            ..Self::note(kind, message)
        }
    }

    /// The same, said of a file or of another thing that has a name.
    pub(crate) fn about(self, name: impl fmt::Display) -> Self {
        Self {
            message: message!("{name}: {}", &self.message),
            ..self
        }
    }

    /// Its level and its words on one line, with settings as a front end spells them.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let level = match self.level {
            Level::Note => "note",
            Level::Warning => "warning",
        };
        format!("{level}: {}", self.message.spelled(spelling))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(&super::Mention::plain))
    }
}
