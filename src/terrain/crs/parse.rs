//! Reads a CRS from text, in whichever notation that is.

use std::str::FromStr;

use super::{Crs, arc_info, epsg_code, wkt};
use crate::message::Setting;
use crate::{Error, Result};

impl Crs {
    /// Reads an EPSG code, WKT (version 1, ESRI's or version 2), Arc/Info's keywords or a PROJ string.
    ///
    /// ```
    /// assert_eq!(switchback::Crs::parse("epsg:32610")?.name(), "EPSG:32610");
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let crs = if arc_info::is_arc_info(text) {
            arc_info::read(text).ok_or_else(|| "its unit, datum or shift is not known".to_owned())
        } else if text.contains('[') && !text.starts_with('{') {
            wkt::read(text)
        } else if let Some(crs) = epsg_code(text).and_then(Self::from_epsg) {
            Ok(crs)
        } else {
            proj_wkt::parse_crs(&with_proj_defaults(text))
                .map_err(|cause| cause.to_string())
                .and_then(|definition| {
                    Self::from_definition(&definition)
                        .ok_or_else(|| "it is not a map, nor degrees from Greenwich".to_owned())
                })
        };
        crs.map_err(|cause| {
            let start: String = text.chars().take(60).collect();
            let fix = "Give an EPSG code (as EPSG:32610), WKT or a PROJ string";
            Error::setting(
                Setting::Crs,
                format!("{start:?} is not a usable CRS: {cause}. {fix}"),
            )
        })
    }
}

impl FromStr for Crs {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

/// PROJ takes a Lambert cone with an origin and one parallel to touch there, where `proj_wkt` would cut it at the equator.
fn with_proj_defaults(text: &str) -> String {
    let value = |key: &str| {
        text.split_whitespace()
            .find_map(|term| term.strip_prefix(key))
    };
    match (
        value("+proj="),
        value("+lat_1="),
        value("+lat_2="),
        value("+lat_0="),
    ) {
        (Some("lcc"), Some(parallel), None, Some(_)) => format!("{text} +lat_2={parallel}"),
        _ => text.to_owned(),
    }
}
