//! A camera that looks straight down, and the ground that its photos take in.

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::names::{normal_name, suggest};

/// By name: the sensor's width and the true focal length in millimetres, the pixels, and the least interval in seconds.
const PRESETS: [(&str, f64, f64, [u32; 2], f64); 4] = [
    ("m3e", 17.3, 12.29, [5280, 3956], 0.7),
    ("phantom4pro", 13.2, 8.8, [5472, 3648], 2.0),
    ("p1", 35.9, 35.0, [8192, 5460], 0.7),
    ("mini4pro", 9.83, 6.72, [4000, 3000], 2.0),
];
/// Of the sensor's width to the focal length: from a telescope's to that of a lens of 150 degrees.
const WIDTHS_PER_HEIGHT: std::ops::RangeInclusive<f64> = 0.01..=7.5;

/// A mapping camera. Its pixels are square, and the width of its image lies across the flight.
#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    pub(crate) name: String,
    /// The metres of ground in a pixel, for each metre of height.
    pixel_per_height: f64,
    /// Along the flight, and across it.
    pixels: [f64; 2],
    pub(crate) least_interval_s: f64,
}

impl Camera {
    /// `focal_length_mm` is the true one, and not its equivalent for 35 mm film. `pixels` are the width and the height.
    pub fn new(
        sensor_width_mm: f64,
        focal_length_mm: f64,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        if focal_length_mm <= 0.0
            || !WIDTHS_PER_HEIGHT.contains(&(sensor_width_mm / focal_length_mm))
            || width.min(height) == 0
        {
            let problem = format!(
                "a sensor of {sensor_width_mm} mm and {width} x {height} pixels behind a lens of {focal_length_mm} mm is no camera. Check its units"
            );
            return Err(Error::setting(Setting::Sensor, problem));
        }
        Ok(Self {
            name: "camera".to_owned(),
            pixel_per_height: sensor_width_mm / focal_length_mm / f64::from(width),
            pixels: [height, width].map(f64::from),
            least_interval_s: 0.0,
        })
    }

    /// The same camera, which takes at least this long from one photo to the next.
    #[must_use]
    pub fn with_least_interval_s(self, least_interval_s: f64) -> Self {
        Self {
            least_interval_s,
            ..self
        }
    }

    /// The names of the presets.
    pub fn preset_names() -> [&'static str; 4] {
        PRESETS.map(|preset| preset.0)
    }

    /// The preset of this name: `m3e`, `phantom4pro`, `p1` or `mini4pro`.
    pub fn preset(name: &str) -> Result<Self> {
        let wanted = normal_name(name).replace('-', "");
        let Some(&(name, width_mm, focal_mm, pixels, interval_s)) =
            PRESETS.iter().find(|it| it.0 == wanted)
        else {
            let help = suggest(&wanted, &Self::preset_names());
            return Err(Error::setting(
                Setting::Sensor,
                format!("'{name}' is not a preset. {help}, or a .toml file"),
            ));
        };
        let camera = Self::new(width_mm, focal_mm, pixels)?.with_least_interval_s(interval_s);
        Ok(Self {
            name: name.to_owned(),
            ..camera
        })
    }

    /// The ground sample distance: the metres of ground in a pixel, from a height above that ground.
    pub fn gsd_m(&self, height_m: f64) -> f64 {
        self.pixel_per_height * height_m
    }

    /// The height that gives a ground sample distance.
    pub fn height_m(&self, gsd_m: f64) -> f64 {
        gsd_m / self.pixel_per_height
    }

    /// The level ground in a photo from a height: along the flight, and across it.
    pub fn footprint_m(&self, height_m: f64) -> [f64; 2] {
        self.pixels.map(|pixels| pixels * self.gsd_m(height_m))
    }
}
