//! Reads a raster of land cover classes onto a terrain.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::io::dem;
use crate::layers::{Classes, HIGHEST_CLASS, LandCover};
use crate::message::{Message, Setting, message};
use crate::terrain::{Layer, Terrain};

/// The most unknown classes that a message lists.
const MOST_LISTED: usize = 20;
/// Stands for a value that cannot be a class. Others that are not in the table become `-2 - class`.
const NOT_A_CLASS: f32 = -1.0;
const FIRST_UNKNOWN: f32 = -2.0;

impl LandCover {
    /// Opens a raster of classes, on any grid and CRS, and reads the part that lies over the terrain.
    ///
    /// A cell of the terrain takes the mean time over its square. It is closed if any part of it is closed or has no
    /// data, or if the file does not cover it. A class that is not in the table is an error.
    pub fn open(
        path: impl crate::AsInputFile,
        classes: &Classes,
        terrain: &Terrain,
    ) -> Result<Self> {
        if !classes.speeds_m_s.is_empty() {
            return Err(Error::setting(
                Setting::Classes,
                "has speeds in km/h. Make them shares with Classes::for_vehicle",
            ));
        }
        let file = path.as_input_file();
        let table = classes.clone();
        let slowness = dem::open_classes(&file, terrain, move |value| slowness(&table, value))?;
        match slowness.values().statistics()?.range {
            Some((least, _)) if least < 0.0 => Err(Error::file(
                file.name(),
                unknown_classes(&slowness, classes, terrain),
            )),
            _ => Ok(Self { slowness }),
        }
    }
}

/// Negative for a value that the table lacks, so that it matters only if it lies over the terrain.
fn slowness(classes: &Classes, value: f32) -> f32 {
    if value.fract() != 0.0 || !(0.0..=HIGHEST_CLASS as f32).contains(&value) {
        return NOT_A_CLASS;
    }
    match classes.speed(value as u32) {
        None => FIRST_UNKNOWN - value,
        Some(0.0) => f32::NAN,
        Some(speed) => speed.recip() as f32,
    }
}

fn unknown_classes(slowness: &Layer, classes: &Classes, terrain: &Terrain) -> Message {
    let mut unknown = BTreeSet::new();
    for row in 0..terrain.frame().height() {
        for column in 0..terrain.frame().width() {
            match slowness.value(column, row) {
                Some(NOT_A_CLASS) => {
                    return message!(
                        "has values that are not whole numbers from 0 up, so they are not classes. \
                            Resample land cover by nearest neighbour, or give factors to {}",
                        Setting::Cost
                    )
                    .to_owned();
                }
                Some(coded) if coded < 0.0 => drop(unknown.insert((FIRST_UNKNOWN - coded) as u32)),
                _ => {}
            }
        }
    }
    let listed: Vec<_> = unknown
        .iter()
        .take(MOST_LISTED)
        .map(u32::to_string)
        .collect();
    let noun = if unknown.len() == 1 {
        "class"
    } else {
        "classes"
    };
    let more = if unknown.len() > MOST_LISTED {
        " and more"
    } else {
        ""
    };
    message!(
        "has {noun} {}{more}, which {} lacks. Add a row for each, with the speed 0 to close it",
        listed.join(", "),
        classes.name
    )
}
