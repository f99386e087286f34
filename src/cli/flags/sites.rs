//! Lists of named places: points that are typed, tables of them, and point layers.

use std::path::Path;

use super::on_the_dem;
use crate::cli::print::warn;
use crate::error::{Error, Result};
use crate::export::csv::queries::Queries;
use crate::layers::files::gather::Purpose;
use crate::layers::{VectorFile, points};
use crate::planner::Place;
use crate::terrain::{Frame, Location, Terrain};
use crate::text;
use crate::vehicle::Vehicle;

pub(crate) struct Site {
    pub name: String,
    pub place: Place,
}

/// The sites of a flag, each of whose values is a point or a file. With no `frame`, a file's degrees are preferred.
pub(crate) fn sites(flag: &str, values: &[String], frame: Option<&Frame>) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    for value in values {
        match super::place(flag, value) {
            Ok(place) => sites.push(Site {
                name: value.clone(),
                place,
            }),
            Err(_) if looks_like_a_file(value) => sites.extend(in_file(value.as_ref(), frame)?),
            Err(error) => return Err(error),
        }
    }
    Ok(sites)
}

pub(crate) fn places(sites: &[Site], dem: &Terrain, vehicle: &Vehicle) -> Vec<Place> {
    let place = |site: &Site| on_the_dem(site.place, dem, vehicle);
    sites.iter().map(place).collect()
}

pub(crate) fn locations(sites: &[Site]) -> Vec<Location> {
    sites.iter().map(|site| site.place.location()).collect()
}

pub(crate) fn looks_like_a_file(value: &str) -> bool {
    let path = Path::new(value);
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    path.exists() || extension.starts_with(|letter: char| letter.is_ascii_alphabetic())
}

/// The sites of a table or a file of shapes.
pub(crate) fn in_file(path: &Path, frame: Option<&Frame>) -> Result<Vec<Site>> {
    let shapes = VectorFile::with_choices(path);
    let named = if shapes.holds_shapes() {
        let gathered = shapes.gather(frame, Purpose::Places)?;
        let name = path.display();
        warn(gathered.warnings.iter().map(|it| format!("{name}: {it}")));
        points(&gathered)
    } else {
        let has_crs = frame.is_none_or(|frame| frame.crs().is_some());
        in_table(&text::read_text(path)?, has_crs)
    };
    let named = named.map_err(|problem| Error::file(path, problem))?;
    if named.is_empty() {
        return Err(Error::file(path, "holds no site. Add a row for each"));
    }
    let site = |(name, at): (String, Location)| Site {
        name,
        place: at.into(),
    };
    Ok(named.into_iter().map(site).collect())
}

fn in_table(text: &str, has_crs: bool) -> Result<Vec<(String, Location)>, String> {
    let table = Queries::of_sites(text, has_crs)?;
    let sites = table.rows().map(|row| Ok((row.id, row.ends?[0])));
    sites.collect()
}
