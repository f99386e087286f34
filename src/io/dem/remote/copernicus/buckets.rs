//! Finds a square's tile in the buckets of GLO-30 and GLO-90.
//!
//! The sea has no tiles, but a server that lacks one proves nothing: it may be broken, or a mirror of one region. And
//! GLO-30 leaves out some land. So a square is sea only if neither bucket's own list of tiles names it,
//! and a list is believed only if it is long enough to be whole.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::lattice::{Lattice, Square};
use crate::error::Result;
use crate::io::dem::grid::{Grid, Purpose};
use crate::io::dem::remote::client::{Client, Failure};
use crate::io::dem::remote::file::RemoteFile;
use crate::io::dem::remote::url::Url;
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::terrain::{LateWarning, Source};

const TILE_PREFIX: &str = "Copernicus_DSM_COG_";
/// The lists take about a megabyte each.
const MOST_LIST_BYTES: u64 = 1 << 24;
/// GLO-30 has 26,450 tiles and GLO-90 has 26,475. This leaves a little room for a release that withdraws some.
const LEAST_TILES_ON_EARTH: usize = 26_400;
/// A tile's transform may be off by this many degrees, which is about a centimetre.
const PLACE_TOLERANCE_DEG: f64 = 1e-7;
/// The mark for no data in the product that the tiles were made from.
const VOID: f64 = -32767.0;

/// The heights of one square, in metres.
pub(super) struct Tile {
    pub lattice: Lattice,
    pub heights: Box<dyn Source>,
}

/// One product's tiles on a server.
struct Bucket {
    address: String,
    /// As the tiles' names give it.
    tenths_of_a_second: u32,
    list_url: Url,
    /// The names of its tiles.
    list: OnceLock<HashSet<String>>,
    client: Arc<Client>,
}

pub(super) struct Buckets {
    glo_30: Bucket,
    glo_90: Bucket,
    late_warning: LateWarning,
}

impl Buckets {
    pub fn new(
        client: Arc<Client>,
        mirror: Option<String>,
        late_warning: LateWarning,
    ) -> Result<Self> {
        let bucket = |name: &str, tenths_of_a_second| {
            let address = match &mirror {
                Some(mirror) => format!("{}/{name}", mirror.trim().trim_end_matches('/')),
                None => format!("https://{name}.s3.amazonaws.com"),
            };
            Bucket::new(client.clone(), address, tenths_of_a_second)
        };
        Ok(Self {
            glo_30: bucket("copernicus-dem-30m", 10)?,
            glo_90: bucket("copernicus-dem-90m", 30)?,
            late_warning,
        })
    }

    /// `None` for the sea.
    pub fn tile(&self, square: Square) -> Result<Option<Tile>> {
        if let Some(tile) = self.glo_30.tile(square)? {
            return Ok(Some(tile));
        }
        let name = square.name();
        if let Some(tile) = self.glo_90.tile(square)? {
            self.late_warning.get_or_init(|| {
                Notice::warning(NoticeKind::Raster, format!("GLO-30 lacks some of this land, such as {name}, so that is from GLO-90. Its cells of 90 m lower the peaks; allow more clearance"))
            });
            return Ok(Some(tile));
        }
        Ok(None)
    }
}

impl Bucket {
    fn new(client: Arc<Client>, address: String, tenths_of_a_second: u32) -> Result<Self> {
        let list_url = Url::new(&format!("{address}/tileList.txt")).map_err(|_| {
            let problem = "is not a web address. Give one that starts with https:// or http://";
            crate::Error::setting(Setting::Source, problem)
        })?;
        Ok(Self {
            address,
            tenths_of_a_second,
            list_url,
            list: OnceLock::new(),
            client,
        })
    }

    /// `None` if the bucket's list does not name it. The list is downloaded only when a tile is not found.
    fn tile(&self, square: Square) -> Result<Option<Tile>> {
        let name = format!(
            "{TILE_PREFIX}{}_{}_DEM",
            self.tenths_of_a_second,
            square.name()
        );
        let url = Url::new(&format!("{}/{name}/{name}.tif", self.address))?;
        let file = match RemoteFile::as_cached(&self.client, &url) {
            Some(file) => Some(file),
            None if self.known_list().is_some_and(|list| !list.contains(&name)) => None,
            None => RemoteFile::as_it_is_now(&self.client, &url)?,
        };
        match file {
            Some(file) => self.open(file, square).map(Some),
            None if self.list()?.contains(&name) => Err(url.error(
                message!("is in the source's list of tiles, and the server does not give it. It is land, so try again later, or use another {}", Setting::Source),
            )),
            None => Ok(None),
        }
    }

    fn open(&self, file: RemoteFile, square: Square) -> Result<Tile> {
        let file = Arc::new(file);
        let grid = crate::io::dem::remote::decode::read(&file, Purpose::Heights);
        let tile = grid.and_then(|grid| as_tile(grid, square, file.url()));
        // A tile in the cache is not asked about again, and no setting mends one.
        if let Err(error) = &tile
            && file.failure().is_none()
        {
            file.reject(error);
        }
        tile
    }

    /// The list, if that takes no request.
    fn known_list(&self) -> Option<&HashSet<String>> {
        self.list.get().or_else(|| {
            let Ok(list) = self.whole_list(&self.client.cache.get(&self.list_key())?) else {
                self.client.cache.remove(&self.list_key());
                return None;
            };
            Some(self.list.get_or_init(|| list))
        })
    }

    fn list(&self) -> Result<&HashSet<String>> {
        if let Some(list) = self.known_list() {
            return Ok(list);
        }
        let bytes = self
            .client
            .retrying(&self.list_url, || self.download_list())?;
        let list = self.whole_list(&bytes)?;
        self.client.cache.put(&self.list_key(), &bytes)?;
        Ok(self.list.get_or_init(|| list))
    }

    fn whole_list(&self, bytes: &[u8]) -> Result<HashSet<String>> {
        let list = parse_list(bytes)
            .ok_or_else(|| self.no_list("is not a list of tiles, or is cut short"))?;
        if list.len() < LEAST_TILES_ON_EARTH {
            let cause = format!(
                "is too short: the Earth has over {LEAST_TILES_ON_EARTH} tiles and it names {}",
                list.len()
            );
            return Err(self.no_list(&cause));
        }
        Ok(list)
    }

    fn download_list(&self) -> Result<Vec<u8>, Failure> {
        let reply = self.client.get(&self.list_url, None)?;
        let mut reply = reply.ok_or_else(|| self.no_list("is not on the server"))?;
        let bytes = self.client.receive(&mut reply, MOST_LIST_BYTES)?;
        if reply.part.is_some() || !reply.is_framed || bytes.len() as u64 == MOST_LIST_BYTES {
            return Err(self.no_list("may not have arrived whole").into());
        }
        Ok(bytes)
    }

    fn list_key(&self) -> String {
        self.list_url.key("whole")
    }

    fn no_list(&self, cause: &str) -> crate::Error {
        self.list_url.error(message!("{cause}, so a tile that was not found cannot be told from the sea. Check {}; a mirror needs each tileList.txt whole", Setting::Source))
    }
}

fn as_tile(grid: Grid, square: Square, url: &Url) -> Result<Tile> {
    let lattice = Lattice {
        columns: grid.width,
        rows: grid.height,
    };
    let expected = lattice.transform(lattice.window_of(square));
    let found = grid.transform.get()?.unwrap_or_default();
    // An error in the size of a cell adds up across the tile.
    let weights = [1, grid.width, grid.height, 1, grid.width, grid.height];
    let is_near = |term: usize| {
        (found[term] - expected[term]).abs() * weights[term] as f64 <= PLACE_TOLERANCE_DEG
    };
    if !(0..expected.len()).all(is_near) {
        return Err(url.error(message!(
            "does not cover the square that its name says. Check {}",
            Setting::Source
        )));
    }
    let (scale, offset) = (grid.scale, grid.offset);
    Ok(Tile {
        lattice,
        heights: Box::new(grid.into_source(scale, offset, &[VOID], f32::NAN)),
    })
}

/// The names in a `tileList.txt`, unless it is empty or has a line that is no tile's name.
pub(in crate::io::dem::remote) fn parse_list(bytes: &[u8]) -> Option<HashSet<String>> {
    const SHAPE: &str = "00_N00_00_E000_00_DEM";
    let shape = |letter| match letter {
        '0'..='9' => '0',
        'S' => 'N',
        'W' => 'E',
        other => other,
    };
    let name = |word: &str| {
        let name = word.trim_end_matches('/');
        let is_name = name
            .strip_prefix(TILE_PREFIX)?
            .chars()
            .map(shape)
            .eq(SHAPE.chars());
        is_name.then(|| name.to_owned())
    };
    let text = crate::io::text::decode(bytes);
    let names: HashSet<_> = text.split_whitespace().map(name).collect::<Option<_>>()?;
    (!names.is_empty()).then_some(names)
}
