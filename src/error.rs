//! The one error type of the library.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::{Breach, NoRoute, Stopped};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the file or setting, the cause and the fix.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or what it holds is damaged or unsupported.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The cause and the fix.
        problem: String,
    },
    /// A file can be read in more than one way, and a setting must say which.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    Ambiguous {
        /// The file or folder.
        path: PathBuf,
        /// The command line flag that settles it, with its dashes.
        flag: &'static str,
        /// The cause and the fix.
        problem: String,
    },
    /// A point, limit or other setting is wrong.
    #[error("{setting}: {problem}")]
    #[non_exhaustive]
    Setting {
        /// The setting, by the name of its command line flag where it has one.
        setting: String,
        /// The cause and the fix.
        problem: String,
    },
    /// The search ended without a route.
    #[error("no route: {0}")]
    NoRoute(Box<NoRoute>),
    /// A path that was given breaks limits in ways that smoothing cannot mend.
    #[error("the path breaks the vehicle's limits in {} places that smoothing cannot mend. Plan between its ends instead", .0.len())]
    Breaches(Vec<Breach>),
    /// The search was stopped before it had an answer.
    #[error("stopped: {0}")]
    Stopped(Stopped),
    /// The viewer has nothing to draw on.
    #[error("the viewer cannot start: {0}")]
    Viewer(String),
}

impl Error {
    /// An [`Error::File`], for a [`Source`](crate::Source) of your own that fails.
    pub fn file(path: impl AsRef<Path>, problem: impl Display) -> Self {
        Self::File {
            path: path.as_ref().to_owned(),
            problem: problem.to_string(),
        }
    }

    /// An [`Error::Setting`].
    pub fn setting(setting: impl Into<String>, problem: impl Display) -> Self {
        Self::Setting {
            setting: setting.into(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn ambiguous(path: &Path, flag: &'static str, problem: impl Display) -> Self {
        Self::Ambiguous {
            path: path.to_owned(),
            flag,
            problem: problem.to_string(),
        }
    }

    pub(crate) fn unreadable(path: &Path, cause: &std::io::Error) -> Self {
        Self::file(
            path,
            format!("cannot be read: {cause}. Check the path and its permissions"),
        )
    }

    /// The same error, blamed on another setting.
    pub(crate) fn for_setting(self, name: &str) -> Self {
        match self {
            Self::Setting { problem, .. } => Self::setting(name, problem),
            other => other,
        }
    }
}
