//! A file to read, which need not be on disk.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::io::text;

/// Bytes that are cheap to clone, whoever owns them.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A file to read. It is cheap to clone.
#[derive(Clone)]
pub enum InputFile {
    /// A file or a folder on disk. For a file of shapes, `::LAYER` and `::KEY=VALUE` may follow its name.
    Path(PathBuf),
    /// The content of a file.
    Bytes {
        /// What messages call it. Its extension counts as a file's does.
        name: PathBuf,
        /// Its content.
        bytes: SharedBytes,
    },
    /// A raster that is already numbers. It goes through the same settings, checks and alignment as a file's does.
    Array(Array),
}

/// A raster in memory. It is cheap to clone.
#[derive(Clone)]
pub struct Array {
    /// What messages call it.
    pub name: PathBuf,
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// Little-endian 32-bit floats, row by row from the top left, with NaN for no data.
    pub cells: SharedBytes,
    /// As [`Frame::new`](crate::Frame::new) takes it.
    pub transform: Option<[f64; 6]>,
    /// As [`Crs::parse`](crate::Crs::parse) takes it.
    pub crs: Option<String>,
    /// A value that also means no data.
    pub nodata: Option<f64>,
    /// The unit of its values, as GDAL names a band's.
    pub unit: Option<String>,
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Array")
            .field("name", &self.name)
            .field("width", &self.width)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}

impl InputFile {
    /// A file's content, with a name whose extension counts as a file's does.
    pub fn bytes(
        name: impl Into<PathBuf>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Self {
        Self::Bytes {
            name: name.into(),
            bytes: Arc::new(bytes),
        }
    }

    /// Its path, or what messages call it.
    pub fn name(&self) -> &Path {
        match self {
            Self::Path(name) | Self::Bytes { name, .. } | Self::Array(Array { name, .. }) => name,
        }
    }

    /// All of a file that is no larger than text would be.
    pub(crate) fn content(&self) -> Result<Vec<u8>> {
        match self {
            Self::Path(path) => text::read_bytes(path),
            Self::Bytes { name, bytes } => match (**bytes).as_ref() {
                bytes if bytes.len() as u64 > text::LARGEST_BYTES => {
                    Err(Error::file(name, text::TOO_LARGE))
                }
                bytes => Ok(bytes.to_vec()),
            },
            Self::Array(array) => Err(Error::file(
                &array.name,
                "is an array, which can only be a raster",
            )),
        }
    }

    pub(crate) fn text(&self) -> Result<String> {
        self.content().map(|bytes| text::decode(&bytes))
    }
}

/// What a reader takes: a path of any kind, or an [`InputFile`].
///
/// It is not `Into`, since that would drop a temporary file, and so delete it, before it was opened.
pub trait AsInputFile {
    /// The file that it stands for.
    fn as_input_file(&self) -> InputFile;
}

impl<P: AsRef<Path>> AsInputFile for P {
    fn as_input_file(&self) -> InputFile {
        InputFile::Path(self.as_ref().to_owned())
    }
}

impl AsInputFile for InputFile {
    fn as_input_file(&self) -> InputFile {
        self.clone()
    }
}

impl AsInputFile for &InputFile {
    fn as_input_file(&self) -> InputFile {
        InputFile::clone(self)
    }
}

impl fmt::Debug for InputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InputFile").field(&self.name()).finish()
    }
}
