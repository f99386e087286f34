//! The highways of an OpenStreetMap PBF file.

use std::io::BufReader;

use nalgebra::Point2;
use osmpbf::{Element, ElementReader};
use rustc_hash::FxHashMap;

use super::feature::{Feature, Geometry, Properties};
use super::found::Purpose;
use super::gather::Gatherer;
use super::locate::Coordinates;
use super::opened_file::OpenedFile;
use crate::message::{Message, message};

/// The most corners of highways that a file may have, near the DEM or not. They take about 4 GB.
const MOST_CORNERS: usize = 100_000_000;

struct Way {
    id: i64,
    tags: Properties,
    nodes: Vec<i64>,
}

pub(super) fn read(input: &OpenedFile, gatherer: &mut Gatherer) -> Result<(), Message> {
    if gatherer.purpose != Purpose::Roads {
        // A lake may be a relation of many ways, and one that was missed would be left open.
        return Err("is an OpenStreetMap PBF file, of which only the roads are read. For other shapes, convert it: ogr2ogr out.gpkg FILE".into());
    }
    gatherer.expect(Coordinates::Degrees)?;
    let mut ways = Vec::new();
    let mut corners = 0;
    each_element(input, |element| {
        if let Element::Way(way) = element
            && corners <= MOST_CORNERS
            && way.tags().any(|(key, _)| key == "highway")
        {
            corners += way.raw_refs().len();
            let tags = way
                .tags()
                .map(|(key, value)| (key.to_owned(), value.into()))
                .collect();
            ways.push(Way {
                id: way.id(),
                tags,
                nodes: way.refs().collect(),
            });
        }
    })?;
    if corners > MOST_CORNERS {
        return Err(message!(
            "has over {MOST_CORNERS} corners of roads. Cut out the area with osmium extract"
        ));
    }
    // A way names its nodes, which come before it in the file.
    let mut places: FxHashMap<i64, Option<Point2<f64>>> = ways
        .iter()
        .flat_map(|way| &way.nodes)
        .map(|&id| (id, None))
        .collect();
    each_element(input, |element| {
        let (id, lon, lat) = match element {
            Element::Node(node) => (node.id(), node.lon(), node.lat()),
            Element::DenseNode(node) => (node.id(), node.lon(), node.lat()),
            _ => return,
        };
        places
            .entry(id)
            .and_modify(|place| *place = Some(Point2::new(lon, lat)));
    })?;
    for Way { id, tags, nodes } in ways {
        let mut feature = Feature::new(format!("way {id}"));
        feature.properties = tags;
        // An extract may lack the nodes that lie outside it.
        let line = Vec::from_iter(nodes.iter().map(|id| places[id]));
        for known in line.split(Option::is_none).filter(|known| known.len() > 1) {
            feature.add(Geometry::Line(known.iter().flatten().copied().collect()));
        }
        if !feature.parts.is_empty() {
            gatherer.add(feature)?;
        }
    }
    Ok(())
}

fn each_element(input: &OpenedFile, visit: impl FnMut(Element)) -> Result<(), Message> {
    let read = ElementReader::new(BufReader::new(input.reader()?)).for_each(visit);
    read.map_err(|cause| message!("is damaged or cut short ({cause}). Download it again"))
}
