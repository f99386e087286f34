//! A file's bytes, which any number of threads may read at once.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
#[cfg(feature = "download")]
use std::sync::Arc;
use std::time::SystemTime;

#[cfg(feature = "download")]
use super::remote::RemoteFile;
use super::sidecar::Sidecars;
use crate::{Error, Result, SharedBytes};

/// How much of a file tells its format.
pub(super) const START_BYTES: u64 = 1024;
/// The largest file that is parsed whole.
const MOST_TEXT_BYTES: u64 = 1 << 31;

pub(super) struct Bytes {
    path: PathBuf,
    len: u64,
    store: Store,
    sidecars: Sidecars,
    is_for_header: bool,
}

enum Store {
    File(File, Stamp),
    Memory(SharedBytes),
    Inflated(Vec<u8>),
    #[cfg(feature = "download")]
    Remote(Arc<RemoteFile>),
}

/// What shows that a file has been written to. Cells are read as they are needed, perhaps long after the header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |cause| Error::unreadable(path, cause);
        // Asked first, as opening a pipe would wait for a writer.
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::file(
                path,
                "is a pipe or device. Give the path of a file",
            ));
        }
        let file = File::open(path).map_err(unreadable)?;
        let stamp = Stamp::of(&file.metadata().map_err(unreadable)?);
        Ok(Self {
            path: path.to_owned(),
            len: stamp.len,
            store: Store::File(file, stamp),
            sidecars: Sidecars::beside(path),
            is_for_header: false,
        })
    }

    pub fn in_memory(name: &Path, bytes: SharedBytes) -> Self {
        Self {
            path: name.into(),
            len: (*bytes).as_ref().len() as u64,
            store: Store::Memory(bytes),
            sidecars: Sidecars::none(name),
            is_for_header: false,
        }
    }

    #[cfg(feature = "download")]
    pub fn remote(file: Arc<RemoteFile>) -> Self {
        let path = PathBuf::from(file.url().name());
        Self {
            len: file.len(),
            store: Store::Remote(file),
            sidecars: Sidecars::beside(&path),
            is_for_header: false,
            path,
        }
    }

    /// What this archive holds. Errors still name the archive. `content` may be only the start of `len` bytes.
    pub fn inflated(&self, content: Vec<u8>, len: u64, sidecars: Sidecars) -> Self {
        Self {
            path: self.path.clone(),
            len,
            store: Store::Inflated(content),
            sidecars,
            is_for_header: self.is_for_header,
        }
    }

    /// Tells a reader that no cell will be asked for, so that it need not parse them.
    pub fn for_header(self) -> Self {
        Self {
            is_for_header: true,
            ..self
        }
    }

    pub fn is_for_header(&self) -> bool {
        self.is_for_header
    }

    pub fn sidecars(&self) -> &Sidecars {
        &self.sidecars
    }

    /// The raster's own name in lower case, which is not that of its archive.
    pub fn name(&self) -> String {
        self.sidecars
            .raster()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    }

    pub fn extension(&self) -> String {
        super::names::extension(self.sidecars.raster())
    }

    pub fn start(&self) -> Result<Cow<'static, [u8]>> {
        self.at(0, self.len.min(START_BYTES) as usize)
    }

    pub fn whole(&self) -> Result<Cow<'static, [u8]>> {
        if self.len > MOST_TEXT_BYTES {
            return Err(Error::file(
                &self.path,
                "is over 2 GiB of text. Convert it to GeoTIFF, as with gdal_translate",
            ));
        }
        self.at(0, self.len as usize)
    }

    pub fn text(&self) -> Result<String> {
        Ok(crate::io::text::decode(&self.whole()?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn holds(&self, offset: u64, len: u64) -> bool {
        offset.checked_add(len).is_some_and(|end| end <= self.len)
    }

    pub fn at(&self, offset: u64, len: usize) -> Result<Cow<'static, [u8]>> {
        self.read(offset, len).map_err(|cause| {
            // A download's failure, or a change to the file, is an error of this crate's already.
            let own = cause.downcast::<Error>();
            own.unwrap_or_else(|cause| Error::unreadable(&self.path, cause))
        })
    }

    fn read(&self, offset: u64, len: usize) -> io::Result<Cow<'static, [u8]>> {
        match &self.store {
            _ if !self.holds(offset, len as u64) => Err(ErrorKind::UnexpectedEof.into()),
            Store::Memory(bytes) => Ok(Cow::Owned(
                (**bytes).as_ref()[offset as usize..][..len].to_vec(),
            )),
            Store::Inflated(bytes) => {
                let part = bytes
                    .get(offset as usize..offset as usize + len)
                    .ok_or(ErrorKind::UnexpectedEof)?;
                Ok(Cow::Owned(part.to_vec()))
            }
            #[cfg(feature = "download")]
            Store::Remote(file) => file.read(offset, len).map(Cow::Owned),
            Store::File(file, stamp) => {
                let mut bytes = vec![0; len];
                let outcome = read_exact_at(file, &mut bytes, offset);
                // Asked afterwards, so that a write during the read is seen too.
                self.check_unchanged_since(*stamp)
                    .map_err(io::Error::other)?;
                outcome.map(|()| Cow::Owned(bytes))
            }
        }
    }

    /// Fails if this is a file on disk that is no longer as it was at `stamp`.
    pub fn check_unchanged_since(&self, stamp: Stamp) -> Result<()> {
        let Store::File(file, _) = &self.store else {
            return Ok(());
        };
        let metadata = file
            .metadata()
            .map_err(|cause| Error::unreadable(&self.path, cause))?;
        if Stamp::of(&metadata) != stamp {
            let problem = "has changed since it was opened, so its old and new cells would be mixed. Open it again once it is complete";
            return Err(Error::file(&self.path, problem));
        }
        Ok(())
    }

    /// A reader from the start, with a position of its own.
    pub fn reader(&self) -> BufReader<Cursor<'_>> {
        BufReader::new(Cursor {
            bytes: self,
            position: 0,
        })
    }

    /// An error for a file that breaks the rules of its format.
    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        // A parser cannot tell a file that changed, or a download that failed, from a file that ends.
        if let Store::File(_, stamp) = self.store
            && let Err(changed) = self.check_unchanged_since(stamp)
        {
            return changed;
        }
        #[cfg(feature = "download")]
        if let Store::Remote(file) = &self.store
            && let Some(failure) = file.failure()
        {
            return failure;
        }
        Error::file(
            &self.path,
            format!("is damaged or cut short: {cause}. Download or export it again"),
        )
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    static SEEKING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = SEEKING
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner);
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

pub(super) struct Cursor<'a> {
    bytes: &'a Bytes,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self
            .bytes
            .len
            .saturating_sub(self.position)
            .min(out.len() as u64) as usize;
        if len > 0 {
            out[..len].copy_from_slice(&self.bytes.read(self.position, len)?);
            self.position += len as u64;
        }
        Ok(len)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.bytes.len.checked_add_signed(step),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
