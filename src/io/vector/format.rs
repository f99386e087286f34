//! The one place that tells files of shapes, routes and missions apart. It goes by their content wherever it can.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::opened_file::OpenedFile;
use super::{fence, json, openair};
use crate::io::archive::Member;
use crate::io::foreign::{self, Foreign, Holds};
use crate::io::text::decode;
use crate::message::Message;

/// What is looked for in a zip file.
const PACKED_EXTENSIONS: [&str; 5] = ["shp", "kml", "geojson", "gpkg", "gpx"];
/// The most that a part of a DJI mission may unpack to.
pub(crate) const LARGEST_WPML_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// A KMZ, or any other zip file.
    Zip,
    DjiMission,
    Shapefile,
    GeoPackage,
    OsmPbf,
    /// GeoJSON, or one of the airspace formats that borrow its geometry.
    GeoJson,
    /// QGroundControl's `.plan`, or its fence saved alone.
    QgcPlan,
    /// Switchback's own route, or a bare list of points.
    RouteJson,
    Kml,
    Gpx,
    OpenAir,
    /// `QGC WPL`: a mission or a fence.
    Waypoints,
    /// A latitude and a longitude on each line.
    Corners,
    /// Anything else, which may be CSV.
    Text,
    /// A format that is known, and is not read.
    Foreign(Foreign),
}

impl Format {
    pub fn of(input: &OpenedFile) -> Result<Self, Message> {
        match Self::by_start(input) {
            Self::GeoJson => json_format(input.text()?),
            Self::Zip if is_dji_mission(input)? => Ok(Self::DjiMission),
            format => Ok(format),
        }
    }

    /// Takes all JSON for GeoJSON, and a DJI mission for a zip file like any other.
    fn by_start(input: &OpenedFile) -> Self {
        let (start, extension) = (input.start(), input.extension());
        let text = decode(start);
        let text = text.trim_start();
        let is_xml = text.starts_with('<');
        match (start, foreign::identify(start, &extension)) {
            ([b'P', b'K', 3, 4, ..], _) => Self::Zip,
            ([0, 0, 0x27, 0x0a, 0, ..], _) if extension != "shx" => Self::Shapefile,
            _ if start.starts_with(b"SQLite format 3") => Self::GeoPackage,
            _ if start.get(6..15) == Some(b"OSMHeader") => Self::OsmPbf,
            _ if text.starts_with(['{', '[']) => Self::GeoJson,
            _ if is_xml && text.contains("<kml") => Self::Kml,
            _ if is_xml && (text.contains("<gpx") || text.contains(":gpx ")) => Self::Gpx,
            (_, Some(other)) => Self::Foreign(other),
            _ if is_xml => Self::Kml,
            // Its parser can say where it is damaged.
            _ if extension == "geojson" && !text.is_empty() => Self::GeoJson,
            _ if text.starts_with("QGC WPL") => Self::Waypoints,
            _ if matches!(&*extension, "fen" | "poly") => Self::Corners,
            _ if matches!(&*extension, "csv" | "tsv") || text.contains('\0') => Self::Text,
            _ if openair::is_openair(text) => Self::OpenAir,
            _ if fence::starts_with_corners(text) => Self::Corners,
            _ => Self::Text,
        }
    }

    /// Whether it has no signature, so that a table whose rows only look like it may have been taken for it.
    pub fn may_be_table(self) -> bool {
        matches!(self, Self::Text | Self::OpenAir | Self::Corners)
    }
}

fn is_dji_mission(input: &OpenedFile) -> Result<bool, Message> {
    let mut archive = input.archive()?;
    let has = |name: &str| archive.members().iter().any(|it| it.file_name() == name);
    if has("waylines.wpml") {
        return Ok(true);
    }
    let template = archive.content_named("template.kml", LARGEST_WPML_BYTES)?;
    Ok(template.is_some_and(|bytes| decode(&bytes).contains("dji.com/wpmz")))
}

pub(super) fn is_file_of_shapes(member: &Member) -> bool {
    let name = member.file_name();
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| PACKED_EXTENSIONS.contains(&extension))
}

/// Whether a file looks like one of shapes, and not like a raster or a table.
pub(super) fn holds_shapes(file: &crate::InputFile) -> bool {
    let Ok(input) = OpenedFile::open(file) else {
        return false;
    };
    match Format::by_start(&input) {
        // Bare numbers may start with any byte.
        _ if matches!(&*input.extension(), "bil" | "bip" | "bsq" | "flt" | "hgt") => false,
        Format::Zip => input
            .archive()
            .is_ok_and(|archive| archive.members().iter().any(is_file_of_shapes)),
        Format::Foreign(other) => other.holds == Holds::Shapes,
        Format::Text => false,
        _ => true,
    }
}

/// The keys that tell the formats in JSON apart.
#[derive(Deserialize)]
struct Signature {
    #[serde(rename = "fileType")]
    file_type: Option<IgnoredAny>,
    r#type: Option<IgnoredAny>,
    features: Option<IgnoredAny>,
    #[serde(rename = "UASZoneList")]
    zones: Option<IgnoredAny>,
    items: Option<IgnoredAny>,
}

/// Which of the formats in JSON a text is in.
fn json_format(text: &str) -> Result<Format, Message> {
    let has_features = match text.trim_start().strip_prefix('[') {
        Some(list) => list.trim_start().starts_with('{'),
        None => {
            let keys: Signature = json::parse(text)?;
            if keys.file_type.is_some() {
                return Ok(Format::QgcPlan);
            }
            keys.r#type
                .or(keys.features)
                .or(keys.zones)
                .or(keys.items)
                .is_some()
        }
    };
    Ok(if has_features {
        Format::GeoJson
    } else {
        Format::RouteJson
    })
}
