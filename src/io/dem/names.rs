//! What a file's name says about it.

use std::path::Path;

/// The extensions of the formats that are read, each in lower case.
const RASTER_EXTENSIONS: [&str; 14] = [
    "tif", "tiff", "png", "dt0", "dt1", "dt2", "dem", "hgt", "bil", "bip", "bsq", "flt", "asc",
    "xyz",
];

/// In lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(super) fn is_raster_extension(extension: &str) -> bool {
    RASTER_EXTENSIONS.contains(&extension)
}

/// Without its folder, for a message.
pub(super) fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
