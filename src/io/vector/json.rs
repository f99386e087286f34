//! A JSON file of features: GeoJSON, ED-318, ED-269 or OpenAIP. It is read a feature at a time, since a whole
//! country's airspace takes ten times its size as a tree of values.

use std::fmt;

use serde::Deserialize;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;

use super::gather::Gatherer;
use super::geojson;
use super::locate::Coordinates;
use crate::message::{Message, message};
use crate::terrain::Crs;

/// The keys under which the formats list their features.
const LISTS: [&str; 3] = ["features", "UASZoneList", "items"];
/// The name of a CRS that stands for the coordinates of a DEM which has none.
const LOCAL_CRS: &str = "LOCAL";

const ONE_PAGE: &str = "is only one page of a server's answer, so features are missing. \
                        Ask for a smaller area, or for a higher limit";

/// What a document says of itself.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Head {
    r#type: Value,
    crs: Value,
    properties: Value,
    spatial_reference: Option<IgnoredAny>,
    /// Esri's servers.
    exceeded_transfer_limit: Value,
    /// WFS 2.0 and OGC API Features.
    number_matched: Value,
    links: Value,
    /// GeoServer.
    total_features: Value,
    /// OpenAIP.
    total_count: Value,
    total_pages: Value,
    next_page: Value,
}

impl Head {
    /// Whether the server had more features than the `listed` ones that the document holds.
    fn is_one_page(&self, listed: usize) -> bool {
        let count = |value: &Value| geojson::number(value).ok();
        let totals = [
            &self.number_matched,
            &self.total_features,
            &self.total_count,
        ];
        let turns_page =
            |link: &Value| matches!(link["rel"].as_str(), Some("next" | "prev" | "previous"));
        // A total settles it, since some servers link to a next page that is empty.
        let has_more = match totals.into_iter().filter_map(count).reduce(f64::max) {
            Some(total) if total > 0.0 => total > listed as f64,
            _ => {
                self.next_page.is_number()
                    || count(&self.total_pages) > Some(1.0)
                    || self
                        .links
                        .as_array()
                        .is_some_and(|links| links.iter().any(turns_page))
            }
        };
        has_more
            || self.exceeded_transfer_limit == true
            || self.properties["exceededTransferLimit"] == true
    }
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Message> {
    serde_json::from_str(text).map_err(not_json)
}

fn not_json(cause: serde_json::Error) -> Message {
    message!("is not JSON: {cause}. Export it again")
}

pub(super) fn read(text: &str, gatherer: &mut Gatherer) -> Result<(), Message> {
    let is_list = text.trim_start().starts_with('[');
    let head = if is_list {
        Head::default()
    } else {
        parse(text)?
    };
    if head.spatial_reference.is_some() || head.r#type == "Topology" {
        return Err(
            "is Esri JSON or TopoJSON, which is not read. Convert it: ogr2ogr out.gpkg FILE".into(),
        );
    }
    gatherer.expect(coordinates(&head.crs)?)?;
    let is_one_feature = head
        .r#type
        .as_str()
        .is_some_and(geojson::is_feature_or_geometry);
    if is_one_feature {
        return geojson::add(&parse(text)?, 1, gatherer);
    }
    let (mut refusal, mut listed) = (None, 0);
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let stream = Stream {
        gatherer,
        refusal: &mut refusal,
        listed: &mut listed,
    };
    let streamed = stream
        .deserialize(&mut deserializer)
        .and_then(|()| deserializer.end());
    refusal.map_or_else(|| streamed.map_err(not_json), Err)?;
    if head.is_one_page(listed) {
        return Err(ONE_PAGE.into());
    }
    Ok(())
}

/// GeoJSON before RFC 7946 could name a CRS, and GDAL still writes one.
fn coordinates(crs: &Value) -> Result<Coordinates, Message> {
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
    if name.ends_with("CRS84") {
        return Ok(Coordinates::Degrees);
    }
    let name = if name.ends_with("CRS84h") {
        "EPSG:4979"
    } else {
        name
    };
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
        message!(
            "is in a CRS that is not known ({:.80}). Convert it with ogr2ogr -t_srs EPSG:4326",
            crs.to_string()
        )
    })
}

/// Hands on each feature of a list, or of the lists in an object.
struct Stream<'s, 'a> {
    gatherer: &'s mut Gatherer<'a>,
    /// Why the gatherer stopped, which is not the parser's to word.
    refusal: &'s mut Option<Message>,
    /// How many features have been met.
    listed: &'s mut usize,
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
        while let Some(feature) = list.next_element::<Value>()? {
            *self.listed += 1;
            if let Err(refusal) = geojson::add(&feature, *self.listed, self.gatherer) {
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
                    listed: self.listed,
                })?;
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
