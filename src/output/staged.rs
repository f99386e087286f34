//! Files that are written whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// The temporary files that exist, for an exit that runs no destructors.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every temporary file. No other is made while the result is held.
#[cfg(feature = "cli")]
pub(crate) fn discard_unfinished() -> impl Sized {
    let paths = unfinished();
    paths
        .iter()
        .for_each(|path| drop(std::fs::remove_file(path)));
    paths
}

/// A file's entry in [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

/// A complete file beside its place. It is deleted unless it is kept.
pub(crate) struct Staged {
    path: PathBuf,
    file: NamedTempFile,
    /// Last, so that the file is gone before its entry.
    _listed: Listed,
}

impl Staged {
    pub fn new(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::file(path, "is a folder; name a file"));
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut paths = unfinished();
        // Made as any other file is, so that it gets the user's usual permissions.
        let file = tempfile::Builder::new()
            .prefix(".switchback-")
            .make_in(folder, |path| File::create_new(path));
        let file = file.map_err(|cause| failed(path, &cause))?;
        paths.push(file.path().to_owned());
        drop(paths);
        let mut staged = Self {
            path: path.to_owned(),
            _listed: Listed(file.path().to_owned()),
            file,
        };
        write(staged.file.as_file_mut()).map_err(|cause| failed(path, &cause))?;
        Ok(staged)
    }

    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::new(path, |file| {
            file.write_all(bytes).and_then(|()| file.sync_all())
        })
    }

    #[cfg(feature = "cli")]
    pub fn append(&mut self, text: &str) -> Result<()> {
        let written = self.file.write_all(text.as_bytes());
        written.map_err(|cause| failed(&self.path, &cause))
    }

    /// Where it is going.
    #[cfg(feature = "cli")]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves it into place.
    pub fn keep(self) -> Result<()> {
        // Waits out an exit in progress, which would otherwise be reported as a missing file.
        let _paths = unfinished();
        self.file
            .persist(&self.path)
            .map(drop)
            .map_err(|failure| failed(&self.path, &failure.error))
    }
}

/// Writes each file beside its place, and moves them all into place only when every one is complete.
pub(crate) fn write_whole(files: &[(&Path, &[u8])]) -> Result<()> {
    let staged = files
        .iter()
        .map(|(path, bytes)| Staged::of_bytes(path, bytes))
        .collect::<Result<Vec<_>>>()?;
    staged.into_iter().try_for_each(Staged::keep)
}

fn failed(path: &Path, cause: &io::Error) -> Error {
    let cause = cause.kind();
    Error::file(
        path,
        format!(
            "cannot be written: {cause}. Check that its folder exists, has room and may be written to"
        ),
    )
}
