//! Camera files: TOML with the sensor's size, the focal length and the pixels.

use super::number;
use super::vehicle::read_settings;
use crate::error::{Error, Result};
use crate::names::suggest;
use crate::survey::Camera;

const KEYS: [&str; 7] = [
    "name",
    "sensor-width-mm",
    "sensor-height-mm",
    "focal-length-mm",
    "image-width",
    "image-height",
    "least-interval-s",
];
/// How far from square a pixel may come out. Makers round the sensor's size.
const SQUARENESS: f64 = 0.05;

impl Camera {
    /// Reads a camera file.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let file = file.as_input_file();
        let name = file
            .name()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        from_toml(&file.text()?, &name).map_err(|problem| Error::file(file.name(), problem))
    }
}

/// `name` is the camera's unless the text gives another.
fn from_toml(text: &str, name: &str) -> Result<Camera, String> {
    let entries = read_settings(text, "focal-length-mm = 12.29")?;
    if let Some(unknown) = entries.iter().find(|it| !KEYS.contains(&&*it.key)) {
        return Err(unknown.blame(format!(
            "{} is not a figure of a camera. {}",
            unknown.key,
            suggest(&unknown.key, &KEYS)
        )));
    }
    let entry = |key: &str| entries.iter().find(|it| it.key == key);
    let optional = |key: &str| {
        let read = |entry: &super::vehicle::Entry| {
            let value = number::finite(entry.value.trim()).filter(|it| (0.0..1e6).contains(it));
            value.ok_or_else(|| {
                entry.blame(format!(
                    "{key} is '{:.40}'; give a number of 0 or more",
                    entry.value
                ))
            })
        };
        entry(key).map(read).transpose()
    };
    let needed = |key: &str| optional(key)?.ok_or(format!("has no {key}. Add it"));
    let (width_mm, [width, height]) = (
        needed("sensor-width-mm")?,
        [needed("image-width")?, needed("image-height")?],
    );
    let is_square =
        |height_mm: f64| (height_mm / height / (width_mm / width) - 1.0).abs() <= SQUARENESS;
    if optional("sensor-height-mm")?.is_some_and(|it| !is_square(it)) {
        return Err("its sensor has another shape than its image. Give the size of the part that takes the photo".to_owned());
    }
    let camera = Camera::new(
        width_mm,
        needed("focal-length-mm")?,
        [width as u32, height as u32],
    );
    let mut camera = camera
        .map_err(|error| error.problem().plain())?
        .with_least_interval_s(needed("least-interval-s")?);
    camera.name = entry("name").map_or(name, |it| &it.value).to_owned();
    Ok(camera)
}
