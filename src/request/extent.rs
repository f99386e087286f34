//! The places of a request, which decide the area that is downloaded for it.

use nalgebra::Point3;

use super::input::Site;
use super::runner::Run;
use super::task::Task;
use crate::error::{Error, Result};
use crate::io::export::csv::queries::Queries;
use crate::message::Setting;
use crate::route::wgs84;
use crate::{Frame, InputFile, Location, MapPoint, Place, Terrain, Travel};

impl Run<'_> {
    /// Every place that the request names, read before there is any terrain.
    pub fn all_places(&self) -> Result<Vec<Location>> {
        let request = self.request;
        let mut places =
            Vec::from_iter(request.at.iter().chain(&request.rally).map(Place::location));
        places.extend(
            self.sites(Setting::Via, &request.via, None)?
                .iter()
                .map(|it| it.place.location()),
        );
        if request.shape.is_some() {
            let globe = globe()?;
            let lines = self
                .survey_shapes(&globe)?
                .into_iter()
                .flat_map(|it| it.0.shape.lines(globe.frame()));
            places.extend(
                lines
                    .flatten()
                    .filter_map(|at| wgs84::lat_lon(globe.frame(), at))
                    .map(Location::from),
            );
        }
        for site in request
            .from
            .iter()
            .chain(&request.to)
            .chain(&request.around)
        {
            match site {
                Site::Place(place, _) => places.push(place.location()),
                Site::File(_) | Site::Destinations(_) => {}
            }
        }
        let files = |sites: &[Site]| -> Vec<InputFile> {
            let file = |site: &Site| {
                if let Site::File(file) = site {
                    Some(file.clone())
                } else {
                    None
                }
            };
            sites.iter().filter_map(file).collect()
        };
        // A plan's lines and areas may cover a continent, of which only the part near the start matters.
        if request.task != Task::Plan {
            for file in [files(&request.from), files(&request.to)].concat() {
                places.extend(
                    self.sites_in(Setting::From, &file, None)?
                        .iter()
                        .map(|site| site.place.location()),
                );
            }
        }
        for file in files(&request.around) {
            places.extend(places_on(&Travel::open(&file, &globe()?)?));
        }
        if request.route.is_some() {
            places.extend(places_on(&self.travel_as_given(&globe()?)?));
        }
        if let Some(file) = &request.trips {
            let text = self.rereadable(file)?.text()?;
            let table =
                Queries::new(&text, true).map_err(|problem| Error::file(file.name(), problem))?;
            places.extend(table.rows().flat_map(|row| row.ends).flatten());
        }
        Ok(places)
    }
}

/// Level ground all over the world, whose coordinates are longitude and latitude.
fn globe() -> Result<Terrain> {
    const DEGREE_CELLS: [f64; 6] = [-180.5, 1.0, 0.0, 89.5, 0.0, -1.0];
    let frame = Frame::new(361, 179, DEGREE_CELLS, Some("EPSG:4326".parse()?))?;
    Ok(Terrain::from_fixed_fn(frame, |_, _| 0.0))
}

fn places_on(travel: &Travel) -> Vec<Location> {
    match travel {
        Travel::Mission(mission) => mission
            .places()
            .chain(mission.home)
            .chain(mission.rally_points().iter().map(|it| it.at))
            .map(Location::from)
            .collect(),
        Travel::Lines(lines) => {
            let points = lines.iter().flat_map(|line| &line.segments).flatten();
            points
                .map(|at: &Point3<f64>| MapPoint::new(at.x, at.y).into())
                .collect()
        }
    }
}
