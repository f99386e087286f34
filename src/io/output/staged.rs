//! Files that are written whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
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

/// Deletes the temporary file of every output that is being written, for a program that is about to exit without
/// running its destructors. No other is made while the result is held.
pub fn discard_unfinished_files() -> impl Sized {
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

/// Where a result goes. Its name's extension picks the format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    /// A file on disk.
    Path(PathBuf),
    /// Bytes in memory, under this name.
    Memory(PathBuf),
}

impl Deref for Output {
    type Target = Path;

    fn deref(&self) -> &Path {
        let (Self::Path(name) | Self::Memory(name)) = self;
        name
    }
}

impl AsRef<Path> for Output {
    fn as_ref(&self) -> &Path {
        self
    }
}

impl From<&Path> for Output {
    fn from(path: &Path) -> Self {
        Self::Path(path.to_owned())
    }
}

/// A complete output that is not yet in its place. It is deleted unless it is kept.
pub(crate) struct Staged {
    path: PathBuf,
    content: Content,
}

enum Content {
    /// The entry is last, so that the file is gone before it.
    Beside(NamedTempFile, Listed),
    Memory(Vec<u8>),
}

impl Staged {
    pub fn new(
        output: &Output,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let content = match output {
            Output::Path(path) => temporary_beside(path)?,
            Output::Memory(_) => Content::Memory(Vec::new()),
        };
        let mut staged = Self {
            path: output.to_path_buf(),
            content,
        };
        write(staged.writer()).map_err(|cause| failed(output, cause))?;
        Ok(staged)
    }

    pub fn of_bytes(output: &Output, bytes: &[u8]) -> Result<Self> {
        let staged = Self::new(output, |file| file.write_all(bytes))?;
        if let Content::Beside(file, _) = &staged.content {
            file.as_file()
                .sync_all()
                .map_err(|cause| failed(output, cause))?;
        }
        Ok(staged)
    }

    pub fn name(&self) -> &Path {
        &self.path
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.content {
            Content::Beside(file, _) => file.as_file_mut(),
            Content::Memory(bytes) => bytes,
        }
    }

    pub fn append(&mut self, text: &str) -> Result<()> {
        let written = self.writer().write_all(text.as_bytes());
        written.map_err(|cause| failed(&self.path, cause))
    }

    /// Moves it into place.
    pub fn keep(self) -> Result<()> {
        Self::keep_all(vec![self]).map(drop)
    }

    /// Moves every file into place. If one cannot be moved, the files that the others replaced are put back.
    /// Gives the name of each output, with its bytes if it is in memory.
    pub fn keep_all(outputs: Vec<Self>) -> Result<Vec<(PathBuf, Option<Vec<u8>>)>> {
        // The entries are dropped last, since that takes the lock.
        let (mut entries, mut files, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for Self { path, content } in outputs {
            match content {
                Content::Memory(bytes) => kept.push((path, Some(bytes))),
                Content::Beside(file, entry) => {
                    entries.push(entry);
                    files.push((path.clone(), file));
                    kept.push((path, None));
                }
            }
        }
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
                    return Err(not_moved(&path, cause));
                }
            }
        }
        Ok(kept)
    }
}

fn temporary_beside(path: &Path) -> Result<Content> {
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
    let file = file.map_err(|cause| failed(path, cause))?;
    let temporary = file.path().to_owned();
    paths.push(temporary.clone());
    Ok(Content::Beside(file, Listed(temporary)))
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
pub fn write_whole(files: &[(&Path, &[u8])]) -> Result<()> {
    let staged = files
        .iter()
        .map(|(path, bytes)| Staged::of_bytes(&(*path).into(), bytes));
    Staged::keep_all(staged.collect::<Result<_>>()?).map(drop)
}

fn folder_of(path: &Path) -> &Path {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

/// Windows does not replace a file that another program has open.
fn not_moved(path: &Path, cause: io::Error) -> Error {
    if !path.exists() {
        return failed(path, cause);
    }
    let fix =
        "If a program such as QGIS has it open, close it there, or give the output another name";
    Error::file(path, format!("cannot be replaced: {}. {fix}", cause.kind())).caused_by(cause)
}

fn failed(path: &Path, cause: io::Error) -> Error {
    let kind = cause.kind();
    let problem =
        format!("cannot be written: {kind}. Check that its folder has room and may be written to");
    Error::file(path, problem).caused_by(cause)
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
            .map(|path| Staged::of_bytes(&path.as_path().into(), b"after").unwrap())
            .collect();
        fs::create_dir(stuck).unwrap();

        let error = Staged::keep_all(staged).unwrap_err().to_string();
        assert!(error.contains("stuck: cannot be replaced"), "{error}");
        assert_eq!(fs::read_to_string(old).unwrap(), "before");
        assert!(!new.exists());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
