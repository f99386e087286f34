//! A JSON file of features: GeoJSON, ED-318, ED-269 or OpenAIP. It is read a feature at a time, since a whole
//! country's airspace takes ten times its size as a tree of values.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::gather::Gatherer;
use super::locate::Coordinates;
use super::{fence, geojson};
use crate::terrain::Crs;

/// The keys under which the formats list their features.
const LISTS: [&str; 3] = ["features", "UASZoneList", "items"];
/// The name of a CRS that stands for the coordinates of a DEM which has none.
const LOCAL_CRS: &str = "LOCAL";

/// What a document says of itself.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Head {
    r#type: Value,
    file_type: Value,
    crs: Value,
    properties: Value,
    exceeded_transfer_limit: Value,
    next_page: Value,
    spatial_reference: Option<IgnoredAny>,
}

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), String> {
    let not_json =
        |cause: serde_json::Error| format!("is not JSON as it should be: {cause}. Export it again");
    let is_list = text.starts_with('[');
    let head: Head = if is_list {
        Head::default()
    } else {
        serde_json::from_str(text).map_err(not_json)?
    };
    if head.spatial_reference.is_some() || head.r#type == "Topology" {
        return Err(
            "is Esri JSON or TopoJSON, which is not read. Convert it: ogr2ogr out.gpkg FILE"
                .to_owned(),
        );
    }
    if head.exceeded_transfer_limit == true
        || head.properties["exceededTransferLimit"] == true
        || head.next_page.is_number()
    {
        return Err(
            "is only one page of a server's answer, so zones are missing. Ask for a smaller area"
                .to_owned(),
        );
    }
    gatherer.expect(coordinates(&head.crs)?)?;
    let is_one_feature = head
        .r#type
        .as_str()
        .is_some_and(geojson::is_feature_or_geometry);
    if head.file_type.is_string() || is_one_feature {
        let document: Value = serde_json::from_str(text).map_err(not_json)?;
        return if is_one_feature {
            geojson::add(&document, 1, gatherer)
        } else {
            fence::read_plan(&document, gatherer)
        };
    }
    let mut refusal = None;
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let stream = Stream {
        gatherer,
        refusal: &mut refusal,
    };
    let streamed = stream
        .deserialize(&mut deserializer)
        .and_then(|()| deserializer.end());
    refusal.map_or_else(|| streamed.map_err(not_json), Err)
}

/// GeoJSON before RFC 7946 could name a CRS, and GDAL still writes one.
fn coordinates(crs: &Value) -> Result<Coordinates, String> {
    if crs.is_null() {
        return Ok(Coordinates::Degrees);
    }
    let name = crs["properties"]["name"]
        .as_str()
        .or(crs.as_str())
        .unwrap_or_default();
    if name == LOCAL_CRS {
        return Ok(Coordinates::Unstated("Give them a CRS"));
    }
    if ["CRS84", "CRS84h", ":4979"]
        .iter()
        .any(|end| name.ends_with(end))
    {
        return Ok(Coordinates::Degrees);
    }
    let code = name
        .rsplit([':', '/'])
        .next()
        .filter(|_| name.to_uppercase().contains("EPSG"));
    let is_wkt = name.contains('[');
    let known = if is_wkt {
        Crs::parse(name).ok()
    } else {
        code.and_then(|code| Crs::parse(&format!("EPSG:{code}")).ok())
    };
    known.map(Coordinates::Of).ok_or_else(|| {
        format!(
            "is in a CRS that is not known ({:.80}). Convert it with ogr2ogr -t_srs EPSG:4326",
            crs.to_string()
        )
    })
}

/// Hands on each feature of a list, or of the lists in an object.
struct Stream<'s, 'a> {
    gatherer: &'s mut Gatherer<'a>,
    /// Why the gatherer stopped, which is not the parser's to word.
    refusal: &'s mut Option<String>,
}

impl<'de> DeserializeSeed<'de> for Stream<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Stream<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of features")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut number = 0;
        while let Some(feature) = list.next_element::<Value>()? {
            number += 1;
            if let Err(refusal) = geojson::add(&feature, number, self.gatherer) {
                *self.refusal = Some(refusal);
                return Err(de::Error::custom("refused"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key::<String>()? {
            if LISTS.contains(&key.as_str()) {
                object.next_value_seed(Stream {
                    gatherer: self.gatherer,
                    refusal: self.refusal,
                })?;
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
