//! The one error type of the library.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::message::{Message, Setting, message};
use crate::{Breach, NoRoute, Stopped};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the file or setting, the cause and the fix.
///
/// It displays each setting by its key. A front end that has other names for them spells [`Error::message`] itself.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or what it holds is damaged or unsupported.
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The cause and the fix.
        problem: Message,
        /// The failure of the system or of a decoder that lies behind it, if there is one.
        source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    },
    /// A file can be read in more than one way, and a setting must say which.
    #[non_exhaustive]
    Ambiguous {
        /// The file or folder.
        path: PathBuf,
        /// The setting that settles it.
        setting: Setting,
        /// The cause and the fix.
        problem: Message,
    },
    /// A point, limit or other setting is wrong.
    #[non_exhaustive]
    Setting {
        /// The setting.
        setting: Setting,
        /// The cause and the fix.
        problem: Message,
    },
    /// The search ended without a route.
    NoRoute(Box<NoRoute>),
    /// A path that was given breaks limits in ways that smoothing cannot mend.
    Breaches(Vec<Breach>),
    /// The search was stopped before it had an answer.
    Stopped(Stopped),
    /// The viewer has nothing to draw on.
    Viewer(Message),
}

impl Error {
    /// An [`Error::File`], for a [`Source`](crate::Source) of your own that fails.
    pub fn file(path: impl AsRef<Path>, problem: impl Into<Message>) -> Self {
        Self::File {
            path: path.as_ref().to_owned(),
            problem: problem.into(),
            source: None,
        }
    }

    /// An [`Error::Setting`].
    pub fn setting(setting: Setting, problem: impl Into<Message>) -> Self {
        Self::Setting {
            setting,
            problem: problem.into(),
        }
    }

    /// An [`Error::File`] for a file that the system would not read.
    pub fn unreadable(path: impl AsRef<Path>, cause: std::io::Error) -> Self {
        let problem = format!("cannot be read: {cause}. Check the path and its permissions");
        Self::file(path, problem).caused_by(cause)
    }

    pub(crate) fn ambiguous(path: &Path, setting: Setting, problem: impl Into<Message>) -> Self {
        Self::Ambiguous {
            path: path.to_owned(),
            setting,
            problem: problem.into(),
        }
    }

    /// The same error about a file, with what lies behind it as its [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(mut self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        if let Self::File { source, .. } = &mut self {
            *source = Some(cause.into().into());
        }
        self
    }

    /// The same error about a setting, blamed on another one.
    #[must_use]
    pub fn for_setting(self, setting: Setting) -> Self {
        match self {
            Self::Setting { problem, .. } => Self::setting(setting, problem),
            other => other,
        }
    }

    /// The same error, blamed on a file if it is about the setting that named that file.
    #[must_use]
    pub fn for_file(self, named_by: Setting, path: &Path) -> Self {
        match self {
            Self::Setting { setting, problem } if setting == named_by => Self::file(path, problem),
            other => other,
        }
    }

    /// The setting that is wrong, or that would settle it.
    pub fn blamed_setting(&self) -> Option<Setting> {
        match self {
            Self::Ambiguous { setting, .. } | Self::Setting { setting, .. } => Some(*setting),
            _ => None,
        }
    }

    /// All that it says.
    pub fn message(&self) -> Message {
        match self {
            Self::File { path, .. } | Self::Ambiguous { path, .. } => {
                let path = path.display();
                message!("{path}: {}", self.problem())
            }
            Self::Setting { setting, problem } => message!("{}: {}", *setting, problem),
            Self::NoRoute(_) => message!("no route: {}", self.problem()),
            Self::Stopped(_) => message!("stopped: {}", self.problem()),
            Self::Viewer(_) => message!("the viewer cannot start: {}", self.problem()),
            Self::Breaches(_) => self.problem(),
        }
    }

    /// Its cause and its fix, without the file or the setting that it is about.
    pub(crate) fn problem(&self) -> Message {
        match self {
            Self::File { problem, .. }
            | Self::Ambiguous { problem, .. }
            | Self::Setting { problem, .. }
            | Self::Viewer(problem) => problem.clone(),
            Self::NoRoute(failure) => failure.reason().clone(),
            Self::Stopped(why) => why.message(),
            Self::Breaches(breaches) => {
                let count = breaches.len();
                message!(
                    "the path breaks the vehicle's limits in {count} places that smoothing cannot mend. Plan between its ends instead"
                )
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().plain())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::File { source, .. } => Some(&**source.as_ref()?),
            _ => None,
        }
    }
}
