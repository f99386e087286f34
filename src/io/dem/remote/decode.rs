//! Decodes a GeoTIFF on a server, and drops it from the cache if it is damaged.

use std::sync::Arc;

use super::file::RemoteFile;
use crate::error::Result;
use crate::io::dem::bytes::Bytes;
use crate::io::dem::geotiff;
use crate::io::dem::grid::{Grid, Purpose};
use crate::terrain::{Source, Window};

/// What cannot be decoded, now or later, leaves the cache. It may be a hotel's sign-in page, or damaged on the way.
pub(super) fn read(file: &Arc<RemoteFile>, purpose: Purpose) -> Result<Grid> {
    let grid = file.reject_if_unreadable(read_geotiff(file, purpose))?;
    let source = RejectOnDamage {
        cells: grid.source,
        file: file.clone(),
    };
    Ok(Grid {
        source: Box::new(source),
        is_remote: true,
        ..grid
    })
}

fn read_geotiff(file: &Arc<RemoteFile>, purpose: Purpose) -> Result<Grid> {
    let bytes = Bytes::remote(file.clone());
    if !geotiff::is_tiff(&bytes.start()?) {
        return Err(file.url().error(
            "is not a GeoTIFF. It may be a web page or a sign-in; a DEM in another format must be downloaded first",
        ));
    }
    geotiff::read(bytes, purpose)
}

struct RejectOnDamage {
    cells: Box<dyn Source>,
    file: Arc<RemoteFile>,
}

impl Source for RejectOnDamage {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.file
            .reject_if_unreadable(self.cells.read(window, values))
    }

    fn block(&self) -> (usize, usize) {
        self.cells.block()
    }
}
