//! Hands a file of shapes to the reader of its format.

use std::path::Path;

use super::format::{Format, is_file_of_shapes};
use super::gather::{Gatherer, NO_SHAPES};
use super::opened_file::OpenedFile;
use super::{fence, gpx, json, kml, openair, shp};
use crate::io::text::LARGEST_BYTES;
use crate::message::{Message, message};

const SHAPEFILE_SIDECARS: [&str; 4] = ["shx", "dbf", "prj", "cpg"];
const FORMATS: &str =
    "GeoJSON, KML, KMZ, GPX, shapefile, GeoPackage, ED-269, ED-318, OpenAIP, OpenAir, or a fence";

pub(super) fn read(
    input: &OpenedFile,
    format: Format,
    gatherer: &mut Gatherer,
) -> Result<(), Message> {
    match format {
        Format::Zip | Format::DjiMission => read_packed(input, gatherer),
        #[cfg(feature = "geopackage")]
        Format::GeoPackage => super::geopackage::read(input, gatherer),
        #[cfg(not(feature = "geopackage"))]
        Format::GeoPackage => Err("is a GeoPackage, and this program was built without the Cargo feature `geopackage`. Turn that on, or convert the file with ogr2ogr".into()),
        #[cfg(feature = "osm")]
        Format::OsmPbf => super::osm_pbf::read(input, gatherer),
        #[cfg(not(feature = "osm"))]
        Format::OsmPbf => Err("is an OpenStreetMap PBF file, and this program was built without the Cargo feature `osm`. Turn that on, or convert the file with ogr2ogr".into()),
        Format::Shapefile => shp::read(&input.bytes()?, |it| input.sidecar(it), gatherer),
        Format::GeoJson => json::read(input.text()?, gatherer),
        Format::Kml => kml::read(input.text()?, gatherer),
        Format::Gpx => gpx::read(input.text()?, gatherer),
        Format::OpenAir => openair::read(input.text()?, gatherer),
        Format::QgcPlan => fence::read_plan(&json::parse(input.text()?)?, gatherer),
        Format::Waypoints => fence::read_waypoints(input.text()?, gatherer),
        Format::Corners => fence::read_corners(input.text()?, &input.extension(), gatherer),
        Format::RouteJson => Err(NO_SHAPES.into()),
        _ if SHAPEFILE_SIDECARS.contains(&&*input.extension()) => {
            Err("is only a part of a shapefile. Give the .shp beside it".into())
        }
        Format::Foreign(other) => Err(other.not_shapes().into()),
        Format::Text => Err(message!(
            "is not in a format of shapes that can be read ({FORMATS}). Convert it: ogr2ogr out.gpkg FILE"
        )),
    }
}

fn read_packed(input: &OpenedFile, gatherer: &mut Gatherer) -> Result<(), Message> {
    let mut archive = input.archive()?;
    let all = archive.members().to_vec();
    let files: Vec<_> = all.iter().filter(|it| is_file_of_shapes(it)).collect();
    let member = match files[..] {
        [] => return Err("is a zip file with no shapefile, KML or GeoJSON in it. Unpack it, and give what is inside".into()),
        // These have layers of their own.
        [only] if !only.file_name().ends_with(".shp") && !only.file_name().ends_with(".geojson") => only,
        _ => {
            let stems = files.iter().map(|it| Path::new(&it.path).file_stem().unwrap_or_default());
            let names: Vec<_> = stems.map(|stem| stem.to_string_lossy().into_owned()).collect();
            files[gatherer.one_layer(&names)?]
        }
    };
    let mut inner = OpenedFile::in_memory(&member.path, archive.content(member, LARGEST_BYTES)?);
    for extension in SHAPEFILE_SIDECARS {
        let path = Path::new(&member.path).with_extension(extension);
        if let Some(sidecar) = all
            .iter()
            .find(|it| path.as_os_str().eq_ignore_ascii_case(&it.path))
        {
            inner.add_sidecar(extension, archive.content(sidecar, LARGEST_BYTES)?);
        }
    }
    match Format::of(&inner)? {
        Format::Zip | Format::DjiMission => Err("holds another zip file. Unpack it".into()),
        format => read(&inner, format, gatherer),
    }
}
