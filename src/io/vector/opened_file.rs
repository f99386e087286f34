//! The bytes that a reader is given, from a file or from memory, with a name for messages.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use crate::InputFile;
use crate::error::{Error, Result};
use crate::io::archive::{self, Archive};
use crate::io::text::{self, LARGEST_BYTES, read_bytes};
use crate::message::{Message, message};

/// How much of a file tells its format. OpenAir files open with long comments.
const START_BYTES: usize = 1 << 16;

pub(crate) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub(crate) struct OpenedFile {
    name: PathBuf,
    /// Only the start, for a file on disk: a zip file or a GeoPackage may be far larger than the layer that is wanted.
    bytes: Vec<u8>,
    is_on_disk: bool,
    /// The other parts of a shapefile in memory, by their extensions.
    sidecars: Vec<(&'static str, Vec<u8>)>,
    text: OnceCell<String>,
}

impl OpenedFile {
    pub fn open(file: &InputFile) -> Result<Self> {
        let InputFile::Path(path) = file else {
            return Ok(Self::in_memory(file.name(), file.content()?));
        };
        let unreadable = |cause| Error::unreadable(path, cause);
        // Asked first, as opening a pipe would wait for a writer.
        if !path.metadata().map_err(unreadable)?.is_file() {
            let problem = "is a folder, pipe or device. Give the path of a file";
            return Err(Error::file(path, problem));
        }
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(START_BYTES as u64).read_to_end(&mut start))
            .map_err(unreadable)?;
        Ok(Self {
            is_on_disk: true,
            ..Self::in_memory(path, start)
        })
    }

    /// For an input that is read only once, and so may be a pipe.
    pub fn open_file_or_pipe(file: &InputFile) -> Result<Self> {
        match file {
            InputFile::Path(path) if path.is_file() => Self::open(file),
            _ => Ok(Self::in_memory(file.name(), file.content()?)),
        }
    }

    pub fn in_memory(name: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            bytes,
            is_on_disk: false,
            sidecars: Vec::new(),
            text: OnceCell::new(),
        }
    }

    pub fn add_sidecar(&mut self, extension: &'static str, bytes: Vec<u8>) {
        self.sidecars.push((extension, bytes));
    }

    /// The error for a problem with its content.
    pub fn blame(&self, problem: impl Into<Message>) -> Error {
        Error::file(&self.name, text::with_encoding_advice(problem.into()))
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        let extension = self.name.extension().unwrap_or_default();
        extension.to_string_lossy().to_lowercase()
    }

    pub fn path_on_disk(&self) -> Option<&Path> {
        self.is_on_disk.then_some(&self.name)
    }

    pub fn start(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(START_BYTES)]
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, Message> {
        let Some(path) = self.path_on_disk() else {
            return Ok(Cow::Borrowed(&self.bytes));
        };
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
            return Err(text::TOO_LARGE.to_owned().into());
        }
        std::fs::read(path).map(Cow::Owned).map_err(unreadable)
    }

    pub fn text(&self) -> Result<&str, Message> {
        if let Some(text) = self.text.get() {
            return Ok(text);
        }
        let text = text::decode(&self.bytes()?);
        Ok(self.text.get_or_init(|| text))
    }

    pub fn reader(&self) -> Result<Box<dyn Seekable + '_>, Message> {
        Ok(match self.path_on_disk() {
            Some(path) => Box::new(File::open(path).map_err(unreadable)?),
            None => Box::new(Cursor::new(&self.bytes)),
        })
    }

    pub fn archive(&self) -> Result<Archive<Box<dyn Seekable + '_>>, Message> {
        Archive::open(self.reader()?).map_err(archive::damaged)
    }

    /// The content of the file with the same name and this extension, if there is one.
    pub fn sidecar(&self, extension: &str) -> Result<Option<Vec<u8>>, Message> {
        let Some(path) = self.path_on_disk() else {
            let found = self.sidecars.iter().find(|(own, _)| *own == extension);
            return Ok(found.map(|(_, bytes)| bytes.clone()));
        };
        let spellings =
            [extension.to_owned(), extension.to_uppercase()].map(|it| path.with_extension(it));
        let found = spellings.into_iter().find(|other| other.is_file());
        found
            .map(|other| read_bytes(&other).map_err(|error| error.message()))
            .transpose()
    }
}

fn unreadable(cause: std::io::Error) -> Message {
    message!("cannot be read: {cause}")
}
