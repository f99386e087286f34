//! From a file's raster and the user's settings to ground in metres. Whatever is ambiguous stops here.

use std::sync::Arc;

use super::grid::{Grid, Stated};
use super::options::{DemOptions, HeightDatum};
use crate::message::{Message, Setting, message};
use crate::terrain::{AboveGeoid, GridPoint, LateWarning, UnmarkedZeros, Vertical};
use crate::{Crs, Error, Frame, Result, Terrain};

/// A picture's value above this is a shade, as no ground on Earth is so high.
const HIGHEST_GROUND_M: f32 = 9000.0;
const DEEPEST_GROUND_M: f32 = -11_100.0;
/// The largest encoded image that is read at once, to see that its heights make sense.
const MOST_CELLS_CHECKED: usize = 1 << 22;

pub(super) fn terrain(mut grid: Grid, options: &DemOptions) -> Result<Terrain> {
    let mut warnings = std::mem::take(&mut grid.warnings);
    let frame = frame(&grid, options, &mut warnings)?;
    let (mut scale_m, mut offset_m) = to_metres(&grid, options, frame.crs())?;
    let vertical = vertical(&grid, options, &frame)?;
    if vertical == Vertical::Depth && options.z_range_m.is_none() {
        (scale_m, offset_m) = (-scale_m, -offset_m);
        let words = message!(
            "its CRS says that its values are depths, so a value of 10 is read as 10 below sea level. \
                     Give {} if they are heights",
            Setting::Heights.at("sea")
        );
        warnings.push(words.to_owned());
    }
    let mut late = LateWarning::default();
    let holds_heights = !grid.is_picture && options.z_range_m.is_none();
    if holds_heights {
        late = super::untagged::inspect(&mut grid, options, &mut warnings);
    }
    let (path, is_guess) = (
        grid.path.clone(),
        grid.is_picture && options.z_range_m.is_none() && options.z_unit.is_none(),
    );
    let void_m = options
        .void_height_m
        .map_or(f32::NAN, |height_m| height_m as f32);
    let nodata = options.nodata.as_slice();
    let (mut terrain, stored) = if vertical == Vertical::Ellipsoid {
        let words = "its heights are above the ellipsoid, and are brought to sea level with the EGM96 geoid";
        warnings.push(words.into());
        let source = Arc::new(grid.into_source(scale_m, offset_m, nodata, f32::NAN));
        let above_sea = AboveGeoid::new(source.clone(), &frame, void_m);
        let stored = Terrain::from_shared_source(frame.clone(), source);
        (Terrain::from_source(frame, above_sea), stored)
    } else {
        let terrain =
            Terrain::from_source(frame, grid.into_source(scale_m, offset_m, nodata, void_m));
        (terrain.clone(), terrain)
    };
    let zero_m = offset_m as f32;
    // Whoever gives that height to cells with no data has said what a hole of zeros would be.
    if holds_heights && !options.zeros_are_ground && void_m != zero_m {
        terrain = terrain.wary_of(UnmarkedZeros::new(&path, &stored, zero_m));
    }
    let terrain = terrain.watched_by(late);
    if options.encoding.is_some()
        && terrain.frame().width() * terrain.frame().height() <= MOST_CELLS_CHECKED
    {
        let is_wild = |&(lowest, highest): &(f32, f32)| {
            highest > HIGHEST_GROUND_M || lowest < DEEPEST_GROUND_M
        };
        if let Some((lowest, highest)) = terrain.statistics()?.range.filter(is_wild) {
            warnings.push(message!(
                "its heights run from {lowest} to {highest} m. Check {}, or give {}",
                Setting::Encoding,
                Setting::Nodata
            ));
        }
    }
    if is_guess {
        let fix = message!(
            "Give {} LOW,HIGH, the heights of black and white",
            Setting::ZRange
        );
        if let Some((_, highest)) = terrain
            .statistics()?
            .range
            .filter(|range| range.1 > HIGHEST_GROUND_M)
        {
            let problem = message!("its values reach {highest}, too high to be metres. {}", fix);
            return Err(Error::ambiguous(&path, Setting::ZRange, problem));
        }
        warnings.push(message!(
            "its values are taken as metres. {}, if they are not",
            fix
        ));
    }
    Ok(terrain.with_warnings(
        warnings
            .iter()
            .map(|warning| message!("{}: {}", path.display(), warning))
            .collect(),
    ))
}

fn vertical(grid: &Grid, options: &DemOptions, frame: &Frame) -> Result<Vertical> {
    let vertical = match options.heights {
        Some(HeightDatum::Sea) => Vertical::Sea,
        Some(HeightDatum::Ellipsoid) => Vertical::Ellipsoid,
        None => options
            .crs
            .as_ref()
            .map_or(Vertical::Sea, Crs::vertical)
            .or(grid.stated_vertical()),
    };
    let corner = frame.to_map(GridPoint::new(0.0, 0.0));
    let problem = match vertical {
        Vertical::Ellipsoid if frame.to_lat_lon(corner).is_none() => message!(
            "has heights above the ellipsoid, and no known CRS by which to find sea level. \
             Give {}, or {} to use them as they are",
            Setting::Crs,
            Setting::Heights.at("sea")
        )
        .to_owned(),
        Vertical::Unknown(code) => message!(
            "has heights in EPSG:{code}, which is not known. Give {} sea or {} ellipsoid to say what they are measured from",
            Setting::Heights,
            Setting::Heights
        ),
        _ => return Ok(vertical),
    };
    Err(Error::ambiguous(&grid.path, Setting::Heights, problem))
}

fn frame(grid: &Grid, options: &DemOptions, warnings: &mut Vec<Message>) -> Result<Frame> {
    if let Some(cell_m) = options.cell_size_m {
        if matches!(grid.transform, Stated::Known(_)) {
            warnings.push(
                message!(
                    "{} replaces its georeference; drop it to use the file's own",
                    Setting::CellSize
                )
                .to_owned(),
            );
        }
        return Frame::local(grid.width, grid.height, cell_m);
    }
    let Some(transform) = grid.transform.get()? else {
        let problem = message!(
            "does not say how large its cells are. Give {} in metres, or put a world file beside it",
            Setting::CellSize
        );
        return Err(Error::ambiguous(&grid.path, Setting::CellSize, problem));
    };
    let crs = options
        .crs
        .clone()
        .map_or_else(|| grid.crs.get(), |crs| Ok(Some(crs)))?;
    if looks_like_degrees(grid, transform) {
        match &crs {
            None => {
                let problem = message!("has no CRS, and its coordinates look like degrees. Give {} if they are \
                               WGS84 longitude and latitude, or {} if they are metres", Setting::Crs.at("EPSG:4326"), Setting::CellSize);
                return Err(Error::ambiguous(&grid.path, Setting::Crs, problem));
            }
            Some(crs) if !crs.is_geographic() => warnings.push(message!("its coordinates look like degrees, but those of {} are not. Give {} if that is wrong", crs.name(), Setting::Crs)),
            Some(_) => {}
        }
    }
    let frame =
        Frame::new(grid.width, grid.height, transform, crs).map_err(|error| match error {
            Error::Setting { setting, problem } => {
                Error::file(&grid.path, message!("{} with {}", problem, setting))
            }
            other => other,
        })?;
    let doubt = frame.crs().and_then(Crs::doubt);
    warnings.extend(doubt.map(|doubt| message!("{doubt}. Give {} if you know it", Setting::Crs)));
    Ok(frame)
}

fn looks_like_degrees(
    grid: &Grid,
    [x, x_per_column, x_per_row, y, y_per_column, y_per_row]: [f64; 6],
) -> bool {
    let (width, height) = (grid.width as f64, grid.height as f64);
    let fits = |(column, row): (f64, f64)| {
        (-180.1..=360.1).contains(&(x + column * x_per_column + row * x_per_row))
            && (y + column * y_per_column + row * y_per_row).abs() <= 90.1
    };
    x_per_column
        .hypot(y_per_column)
        .max(x_per_row.hypot(y_per_row))
        < 0.1
        && [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)]
            .into_iter()
            .all(fits)
}

/// The scale and offset from a stored value to metres.
fn to_metres(grid: &Grid, options: &DemOptions, crs: Option<&Crs>) -> Result<(f64, f64)> {
    if let Some((low_m, high_m)) = options.z_range_m {
        let problem = || {
            format!(
                "is for grey images of 8 or 16 bits, and {} is not one; drop it",
                grid.path.display()
            )
        };
        let white = grid
            .white
            .ok_or_else(|| Error::setting(Setting::ZRange, problem()))?;
        return Ok(((high_m - low_m) / white, low_m));
    }
    let own_crs = grid.crs.get().ok().flatten();
    let given_m = options
        .z_unit
        .map(|unit| unit.length_m())
        .or_else(|| options.crs.as_ref()?.height_unit_m());
    let stated_m = if given_m.is_some() {
        given_m
    } else {
        grid.height_unit_m.get()?
    };
    let unit_m = match (
        stated_m.or_else(|| own_crs.as_ref()?.height_unit_m()),
        crs.or(own_crs.as_ref()),
    ) {
        (Some(unit_m), _) => unit_m,
        (None, Some(crs)) if crs.unit_m().is_some_and(|unit_m| unit_m != 1.0) => {
            let problem = message!(
                "its CRS ({}) is not in metres, and it does not say whether its heights are in feet or metres. \
                 Give {} m, ft or us-ft",
                crs.name(),
                Setting::ZUnit
            );
            return Err(Error::ambiguous(&grid.path, Setting::ZUnit, problem));
        }
        (None, _) => 1.0,
    };
    Ok((grid.scale * unit_m, grid.offset * unit_m))
}
