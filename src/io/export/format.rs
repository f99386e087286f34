//! The formats that are written, and which of them are missions.

use std::path::Path;

use crate::error::{Error, Result};
use crate::mission::Autopilot;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    /// Features, which a `.gpkg` holds as a GeoPackage.
    GeoJson,
    Gpx,
    Kml,
    /// A profile, or for Litchi a mission.
    Csv,
    QgcPlan,
    Waypoints,
    /// DJI's WPML.
    Kmz,
    Png,
    Dxf,
    LandXml,
    /// A brief.
    Html,
}

impl Format {
    const BY_EXTENSION: [(&str, Self); 13] = [
        ("json", Self::Json),
        ("geojson", Self::GeoJson),
        ("gpkg", Self::GeoJson),
        ("gpx", Self::Gpx),
        ("kml", Self::Kml),
        ("csv", Self::Csv),
        ("dxf", Self::Dxf),
        ("xml", Self::LandXml),
        ("plan", Self::QgcPlan),
        ("waypoints", Self::Waypoints),
        ("kmz", Self::Kmz),
        ("png", Self::Png),
        ("html", Self::Html),
    ];

    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let known = Self::BY_EXTENSION
            .iter()
            .find(|(name, _)| extension == *name);
        known.map(|&(_, format)| format).ok_or_else(|| {
            let names = Self::BY_EXTENSION
                .map(|(name, _)| format!(".{name}"))
                .join(", ");
            Error::file(
                path,
                format!(
                    "the extension picks the format, and this one is unknown. Use one of {names}"
                ),
            )
        })
    }

    pub fn is_mission(self, autopilot: Option<Autopilot>) -> bool {
        match self {
            Self::QgcPlan | Self::Waypoints | Self::Kmz => true,
            Self::Csv => autopilot == Some(Autopilot::Litchi),
            _ => false,
        }
    }

    /// The autopilot that a file is for: the one named, or DJI for its own format. Refuses one that cannot read it.
    pub fn autopilot_of(path: &Path, named: Option<Autopilot>) -> Result<Option<Autopilot>> {
        match (Self::of(path)?, named) {
            (Self::Kmz, None | Some(Autopilot::Dji)) => Ok(Some(Autopilot::Dji)),
            (Self::Kmz, _)
            | (Self::QgcPlan | Self::Waypoints, Some(Autopilot::Dji | Autopilot::Litchi)) => {
                Err(Error::file(path, Self::advice_for(named)))
            }
            _ => Ok(named),
        }
    }

    /// What to say of a file that is not in a format of the mission's autopilot.
    pub fn advice_for(autopilot: Option<Autopilot>) -> String {
        let (whose, extensions) = match autopilot {
            Some(Autopilot::Dji) => ("DJI", ".kmz"),
            Some(Autopilot::Litchi) => ("Litchi", ".csv"),
            _ => ("ArduPilot or PX4", ".plan or .waypoints"),
        };
        format!("cannot hold a mission for {whose}. Name it {extensions}")
    }
}
