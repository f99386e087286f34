//! Zones that the user draws, and the GeoJSON in which a request holds them.

use serde_json::{Value, json};
use switchback::{Frame, LatLon, Location, MapPoint};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct DrawnZone {
    pub corners: Vec<Location>,
    pub floor_m: Option<f64>,
    pub top_m: Option<f64>,
    /// Otherwise its floor and top are above sea level.
    pub is_above_ground: bool,
}

/// The properties that hold a floor and a top.
fn height_keys(is_above_ground: bool) -> [&'static str; 2] {
    match is_above_ground {
        true => ["floor_m_agl", "top_m_agl"],
        false => ["floor_m_amsl", "top_m_amsl"],
    }
}

impl DrawnZone {
    /// Closed at every height.
    pub fn new(corners: Vec<Location>) -> Self {
        Self {
            corners,
            floor_m: None,
            top_m: None,
            is_above_ground: false,
        }
    }

    pub fn name(index: usize) -> String {
        format!("zone {}", index + 1)
    }

    /// Its floor and its top stay where they are over ground of this height. The same numbers above the sea might
    /// put it under a mountain, where it would close nothing.
    pub fn set_datum(&mut self, is_above_ground: bool, ground_m: f64) {
        let change_m = match (self.is_above_ground, is_above_ground) {
            (true, false) => ground_m,
            (false, true) => -ground_m,
            _ => return,
        };
        self.floor_m = self.real_floor_m().map(|floor_m| floor_m + change_m);
        self.top_m = self.top_m.map(|top_m| top_m + change_m);
        self.is_above_ground = is_above_ground;
    }

    /// In a file, a floor of 0 is none.
    fn real_floor_m(&self) -> Option<f64> {
        self.floor_m.filter(|&floor_m| floor_m != 0.0)
    }

    fn feature(&self, index: usize) -> Value {
        let position = |corner: &Location| match *corner {
            Location::LatLon(at) => [at.lon, at.lat],
            Location::Map(at) => [at.x, at.y],
            // No click gives any other kind, and a zone that had one would be refused.
            _ => [f64::NAN; 2],
        };
        let ring = self.corners.iter().chain(self.corners.first());
        let ring = Vec::from_iter(ring.map(position));
        let mut properties = json!({"name": Self::name(index)});
        let keys = height_keys(self.is_above_ground).into_iter();
        for (key, height_m) in keys.zip([self.real_floor_m(), self.top_m]) {
            if let Some(height_m) = height_m {
                properties[key] = height_m.into();
            }
        }
        json!({"type": "Feature", "properties": properties, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    }

    fn of_feature(feature: &Value, frame: &Frame) -> Option<Self> {
        let corner = |position: &Value| {
            let (x, y) = position[0].as_f64().zip(position[1].as_f64())?;
            let in_degrees = LatLon::new(y, x);
            Some(match frame.from_lat_lon(in_degrees) {
                Some(_) => Location::from(in_degrees),
                None => MapPoint::new(x, y).into(),
            })
        };
        let (_, ring) = feature["geometry"]["coordinates"][0]
            .as_array()?
            .split_last()?;
        let heights_m = |keys: [&str; 2]| keys.map(|key| feature["properties"][key].as_f64());
        let is_above_ground = heights_m(height_keys(true)) != [None; 2];
        let [floor_m, top_m] = heights_m(height_keys(is_above_ground));
        Some(Self {
            corners: ring.iter().map(corner).collect::<Option<_>>()?,
            floor_m,
            top_m,
            is_above_ground,
        })
    }
}

pub(super) fn to_geojson(zones: &[DrawnZone]) -> Value {
    let features = zones
        .iter()
        .zip(0..)
        .map(|(zone, index)| zone.feature(index));
    json!({"type": "FeatureCollection", "features": Value::from_iter(features)})
}

/// `None` if the text holds anything that drawn zones would lose, such as a hole that was added by hand.
pub(super) fn from_geojson(bytes: &[u8], frame: &Frame) -> Option<Vec<DrawnZone>> {
    let document: Value = serde_json::from_slice(bytes).ok()?;
    let features = document["features"].as_array()?.iter();
    let zones = features.map(|feature| DrawnZone::of_feature(feature, frame));
    let zones = zones.collect::<Option<Vec<_>>>()?;
    (to_geojson(&zones) == document).then_some(zones)
}
