//! DEMs on web servers, read by HTTP range requests into a cache. Nothing else in the crate uses the network.
//!
//! Each file uses those above it:
//!
//! | File | Holds |
//! | --- | --- |
//! | `downloads` | The user's settings |
//! | `url`, `proxy` | An address, and the proxy that leads to it |
//! | `cache` | Entries on disk, which processes share |
//! | `client` | One request, and when to try it again |
//! | `file` | A file on a server, read in blocks through the cache |
//! | `area`, `copernicus` | The ground anywhere on Earth, from the tiles of the Copernicus DEM |

mod area;
mod cache;
mod client;
mod copernicus;
mod decode;
mod downloads;
mod file;
mod proxy;
mod url;

use std::sync::Arc;

pub use self::area::Area;
use self::client::Client;
pub use self::copernicus::COPERNICUS_CREDIT;
pub use self::downloads::Downloads;
pub(super) use self::file::RemoteFile;
use self::url::Url;
use super::grid::Purpose;
use super::ground;
use super::options::DemOptions;
use crate::error::Result;
use crate::terrain::Terrain;
use decode::read;

impl Terrain {
    /// Opens a GeoTIFF at an `http` or `https` address. Only the parts that are used are downloaded, which is little
    /// if it is tiled, as a cloud-optimised GeoTIFF is.
    ///
    /// Unless `downloads` is offline, it asks the server whether the file has changed since it was cached.
    pub fn open_url(url: &str, options: &DemOptions, downloads: &Downloads) -> Result<Self> {
        options.check()?;
        let url = Url::new(url)?;
        let client = Arc::new(Client::new(downloads)?);
        let Some(file) = RemoteFile::as_it_is_now(&client, &url)? else {
            return Err(url.error(
                "the server has no such file, or does not allow it to be read. Check the address",
            ));
        };
        let purpose = options.encoding.map_or(Purpose::Heights, Purpose::Colours);
        let file = Arc::new(file);
        file.reject_if_unreadable(ground::terrain(read(&file, purpose)?, options))
    }
}

#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub fn parses_as_server_text(bytes: &[u8]) -> [bool; 2] {
    let _ = Url::new("https://example.org/a/b.tif")
        .and_then(|url| url.join(&String::from_utf8_lossy(bytes)));
    [
        copernicus::parse_list(bytes).is_some(),
        client::content_range(&String::from_utf8_lossy(bytes)).is_some(),
    ]
}
