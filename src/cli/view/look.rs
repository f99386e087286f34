//! The flags that say how the view is first shown.

use clap::Args;
use switchback::{Place, Request, Result, Setting};

use crate::viewer::presentation::{Colouring, Presentation, Viewpoint};

#[derive(Args)]
pub(super) struct LookFlags {
    /// Leave out the controls, the table and the profile
    #[arg(long, help_heading = "View")]
    no_panels: bool,
    /// The size of the window or the screenshot, in pixels [default: 1400x860]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size_px, help_heading = "View")]
    size: Option<[u32; 2]>,
    /// The compass direction that the camera looks in, how far it looks down, and how far away it is, as 45,30 or 45,30,2km
    #[arg(long, value_name = "BEARING,TILT[,DISTANCE]", value_parser = camera, allow_hyphen_values = true, help_heading = "View")]
    camera: Option<Viewpoint>,
    /// The place that the camera looks at [default: the middle of the routes]
    #[arg(
        long,
        value_name = "POINT",
        allow_hyphen_values = true,
        help_heading = "View"
    )]
    look_at: Option<String>,
    /// What the colour of the route shows
    #[arg(
        long,
        alias = "color-by",
        value_name = "WHAT",
        ignore_case = true,
        help_heading = "View"
    )]
    colour_by: Option<Colouring>,
    /// Draw contours, this far apart or at an interval that suits the ground
    #[arg(long, value_name = "METRES", value_parser = length_m, help_heading = "View")]
    contours: Option<Option<f64>>,
    /// Stretch heights by this factor, from 0.5 to 10
    #[arg(
        long,
        value_name = "FACTOR",
        default_value_t = 1.0,
        help_heading = "View"
    )]
    exaggerate: f64,
}

impl LookFlags {
    pub fn presentation(&self) -> Result<Presentation> {
        let target = self.look_at.as_deref().map(str::parse::<Place>);
        let presentation = Presentation {
            size_px: self.size.unwrap_or(Presentation::default().size_px),
            shows_panels: !self.no_panels,
            viewpoint: Viewpoint {
                target: target
                    .transpose()
                    .map_err(|it| it.for_setting(Setting::LookAt))?,
                ..self.camera.unwrap_or_default()
            },
            exaggeration: self.exaggerate,
            contours_m: self.contours,
            colouring: self.colour_by.unwrap_or_default(),
        };
        presentation.validate().map(|()| presentation)
    }
}

/// As any length of a request is read.
fn length_m(text: &str) -> Result<f64, &'static str> {
    let mut request = Request::default();
    let length_m = request.set(Setting::Snap, text).ok().and(request.snap_m);
    length_m.ok_or("give a length such as 30, 100ft or 1.5km")
}

fn size_px(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text.split_once(['x', 'X', '×', ',']);
    let size = sides.and_then(|(width, height)| {
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    });
    size.ok_or("give a width and a height in pixels, such as 1920x1080")
}

fn camera(text: &str) -> Result<Viewpoint, &'static str> {
    const WANTED: &str =
        "give a bearing and a tilt in degrees, and perhaps a distance, such as 45,30 or 45,30,2km";
    let degrees = |text: &str| {
        text.trim()
            .trim_end_matches('°')
            .parse()
            .map_err(|_| WANTED)
    };
    let parts: Vec<_> = text.split(',').collect();
    let (bearing, tilt, distance) = match parts[..] {
        [bearing, tilt] => (bearing, tilt, None),
        [bearing, tilt, distance] => (bearing, tilt, Some(distance)),
        _ => return Err(WANTED),
    };
    Ok(Viewpoint {
        angles_deg: Some([degrees(bearing)?, degrees(tilt)?]),
        distance_m: distance.map(length_m).transpose()?,
        target: None,
    })
}
