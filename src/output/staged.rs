//! Files that are written whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

const TEMPORARY_PREFIX: &str = ".switchback-";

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
        let folder = folder_of(path);
        if folder.try_exists().is_ok_and(|exists| !exists) {
            let problem = format!(
                "cannot be written, because the folder {} does not exist. Make it, or name another",
                folder.display()
            );
            return Err(Error::file(path, problem));
        }
        let mut paths = unfinished();
        // Made as any other file is, so that it gets the user's usual permissions.
        let file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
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
        Self::keep_all(vec![self])
    }

    /// Moves every file into place. If one cannot be moved, the files that the others replaced are put back.
    pub fn keep_all(files: Vec<Self>) -> Result<()> {
        // The entries are dropped last, since that takes the lock.
        let (files, _entries): (Vec<_>, Vec<_>) = files
            .into_iter()
            .map(|it| ((it.path, it.file), it._listed))
            .unzip();
        // An exit waits for this, and so finds all of them in place or none.
        let _paths = unfinished();
        let count = files.len();
        let mut moved = Vec::new();
        for (path, file) in files {
            let is_last = moved.len() + 1 == count;
            match move_into_place(file, &path, !is_last) {
                Ok(old) => moved.push((path, old)),
                Err(cause) => {
                    for (path, old) in moved.into_iter().rev() {
                        undo(&path, old);
                    }
                    return Err(not_moved(&path, &cause));
                }
            }
        }
        Ok(())
    }
}

/// With `keeps_old`, gives the file that was there, under a temporary name.
fn move_into_place(
    file: NamedTempFile,
    path: &Path,
    keeps_old: bool,
) -> io::Result<Option<TempPath>> {
    let set_aside = || {
        tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder_of(path), |aside| std::fs::rename(path, aside))
            .map(NamedTempFile::into_temp_path)
    };
    let old = (keeps_old && path.is_file()).then(set_aside).transpose()?;
    if let Err(failure) = file.persist(path) {
        if old.is_some() {
            undo(path, old);
        }
        return Err(failure.error);
    }
    Ok(old)
}

fn undo(path: &Path, old: Option<TempPath>) {
    let Some(old) = old else {
        let _ = std::fs::remove_file(path);
        return;
    };
    if let Err(failure) = old.persist(path) {
        // It is better left under its temporary name than lost.
        let _ = failure.path.keep();
    }
}

/// Writes each file beside its place, and moves them all into place only when every one is complete.
pub(crate) fn write_whole(files: &[(&Path, &[u8])]) -> Result<()> {
    let staged = files
        .iter()
        .map(|(path, bytes)| Staged::of_bytes(path, bytes));
    Staged::keep_all(staged.collect::<Result<_>>()?)
}

fn folder_of(path: &Path) -> &Path {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

/// Windows does not replace a file that another program has open.
fn not_moved(path: &Path, cause: &io::Error) -> Error {
    if !path.exists() {
        return failed(path, cause);
    }
    let fix =
        "If a program such as QGIS has it open, close it there, or give the output another name";
    Error::file(path, format!("cannot be replaced: {}. {fix}", cause.kind()))
}

fn failed(path: &Path, cause: &io::Error) -> Error {
    let cause = cause.kind();
    Error::file(
        path,
        format!("cannot be written: {cause}. Check that its folder has room and may be written to"),
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::Staged;

    #[test]
    fn one_file_that_cannot_be_replaced_leaves_the_others_as_they_were() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["old", "new", "stuck", "last"].map(|name| folder.path().join(name));
        let [old, new, stuck, _] = &paths;
        fs::write(old, "before").unwrap();
        let staged = paths
            .iter()
            .map(|path| Staged::of_bytes(path, b"after").unwrap())
            .collect();
        fs::create_dir(stuck).unwrap();

        let error = Staged::keep_all(staged).unwrap_err().to_string();
        assert!(error.contains("stuck: cannot be replaced"), "{error}");
        assert_eq!(fs::read_to_string(old).unwrap(), "before");
        assert!(!new.exists());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
