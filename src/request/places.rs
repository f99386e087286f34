//! From a request to its places: a trip, a list of named sites, or a path that is given.

use super::fields::missing;
use super::ground::{maybe, no_presets};
use super::input::{Input, Site};
use super::runner::Run;
use super::task::Task;
use crate::error::{Error, Result};
use crate::io::export::Format;
use crate::io::export::csv::queries::Queries;
use crate::io::vector::found::Purpose;
use crate::io::vector::{ListedSite, points};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::route::wgs84;
use crate::{Frame, InputFile, Location, Mission, Place, Terrain, Travel, Trip, VectorFile};

pub(super) struct NamedPlace {
    pub name: String,
    pub place: Place,
}

impl Run<'_> {
    pub fn trip(&self, dem: &Terrain) -> Result<Trip> {
        let trip = self.trip_to_start(dem)?;
        let starts = match &self.request.from[..] {
            [Site::File(file)] => self.told(VectorFile::with_choices(file).destinations(dem)?),
            [Site::Destinations(shapes)] => shapes.clone(),
            _ => return Ok(trip),
        };
        self.doing("choosing the start");
        let start = self.planner()?.best_start(&starts, &trip)?;
        Ok(trip.starting_at(start))
    }

    fn trip_to_start(&self, dem: &Terrain) -> Result<Trip> {
        let request = self.request;
        // A start on lines and areas is chosen later, by a planner.
        let start = match request.from[..] {
            [Site::File(_) | Site::Destinations(_)] => Place::new(crate::GridPoint::new(0.0, 0.0)),
            _ => one_place(Setting::From, &request.from)?,
        };
        let mut trip = Trip::towards(start, []);
        for goal in &request.to {
            trip = match goal {
                Site::Place(place, _) => trip.or_to(*place),
                Site::File(file) => {
                    trip.or_towards(self.told(VectorFile::with_choices(file).destinations(dem)?))
                }
                Site::Destinations(shapes) => trip.or_towards(shapes.iter().cloned()),
            };
        }
        let vias = self.sites(Setting::Via, &request.via, Some(dem))?;
        trip = trip.with_vias(vias.iter().map(|it| it.place));
        // A point that was typed is named by its own text.
        for via in vias
            .into_iter()
            .filter(|it| it.name.parse::<Place>().is_err() && !it.name.is_empty())
        {
            trip = trip.naming(via.place, via.name);
        }
        trip = maybe(trip, request.from_heading_deg, Trip::leaving_deg);
        trip = maybe(trip, request.to_heading_deg, Trip::arriving_deg);
        trip.with_places(|place| self.on_the_dem(place, dem))
    }

    /// A footprint changes the grid unasked, so a cell is still one of the DEM's own.
    pub fn on_the_dem(&self, place: Place, dem: &Terrain) -> Result<Place> {
        let is_cell = matches!(place.location(), Location::Grid(_));
        let is_moved = is_cell && self.vehicle()?.limit(crate::Limit::Footprint).is_some();
        Ok(if is_moved {
            place.off_the_grid(dem.frame())
        } else {
            place
        })
    }

    /// The places of a list of sites. With no `dem`, a file's degrees are preferred.
    pub fn sites(
        &self,
        setting: Setting,
        sites: &[Site],
        dem: Option<&Terrain>,
    ) -> Result<Vec<NamedPlace>> {
        let mut all = Vec::new();
        for site in sites {
            match site {
                Site::Place(place, name) => all.push(NamedPlace {
                    name: name.clone(),
                    place: dem.map_or(Ok(*place), |dem| self.on_the_dem(*place, dem))?,
                }),
                Site::File(file) => {
                    all.extend(self.sites_in(setting, file, dem.map(Terrain::frame))?)
                }
                Site::Destinations(_) => {
                    return Err(Error::setting(
                        setting,
                        "takes points here, and not lines or areas",
                    ));
                }
            }
        }
        Ok(all)
    }

    pub fn sites_in(
        &self,
        setting: Setting,
        file: &InputFile,
        frame: Option<&Frame>,
    ) -> Result<Vec<NamedPlace>> {
        let shapes = VectorFile::with_choices(file);
        let named =
            if shapes.holds_shapes() {
                let gathered = shapes.gather(frame, Purpose::Places)?;
                self.tell(gathered.warnings.iter().map(|it| {
                    Notice::warning(NoticeKind::Shapes, it).about(file.name().display())
                }));
                points(&gathered)
            } else {
                sites_in_table(
                    &file.text()?,
                    frame.is_none_or(|frame| frame.crs().is_some()),
                )
            };
        let named = named.map_err(|problem| Error::file(file.name(), problem))?;
        if named.is_empty() {
            return Err(Error::file(
                file.name(),
                "holds no site. Add a row for each",
            ));
        }
        let site = |site: ListedSite| {
            let place = if setting == Setting::Via {
                site.to_via()
            } else {
                Ok(site.at.into())
            };
            Ok(NamedPlace {
                place: place.map_err(|problem| Error::file(file.name(), problem))?,
                name: site.name,
            })
        };
        named.into_iter().map(site).collect()
    }

    /// The request's route or mission, with its line picked and its home and autopilot applied.
    pub fn travel(&self, dem: &Terrain) -> Result<Travel> {
        let request = self.request;
        match (self.travel_as_given(dem)?, request.line) {
            (Travel::Mission(_), Some(_)) => {
                let problem = "is for a file of lines, and this one is a mission. Drop it";
                Err(Error::setting(Setting::Line, problem))
            }
            (Travel::Mission(mission), None) => {
                Ok(Travel::Mission(Box::new(self.as_flown(*mission, dem)?)))
            }
            (Travel::Lines(lines), None) => Ok(Travel::Lines(lines)),
            (Travel::Lines(mut lines), Some(number)) if (1..=lines.len()).contains(&number) => {
                Ok(Travel::Lines(vec![lines.swap_remove(number - 1)]))
            }
            (Travel::Lines(lines), Some(number)) => {
                let problem = format!("is {number}; the file's lines are 1 to {}", lines.len());
                Err(Error::setting(Setting::Line, problem))
            }
        }
    }

    pub fn travel_as_given(&self, dem: &Terrain) -> Result<Travel> {
        match self
            .request
            .route
            .as_ref()
            .ok_or_else(|| missing(Setting::Route))?
        {
            Input::File(file) => Travel::open(self.rereadable(file)?, dem),
            Input::Value(travel) => Ok(travel.clone()),
            Input::Named(name) => Err(no_presets(Setting::Route, name)),
        }
    }

    /// With what its file may leave unsaid.
    fn as_flown(&self, mut mission: Mission, dem: &Terrain) -> Result<Mission> {
        // For a mission that is smoothed or lifted, the autopilot is that of the output.
        let is_remade = matches!(self.request.task, Task::Smooth | Task::Lift);
        if let Some(autopilot) = self.request.autopilot.filter(|_| !is_remade) {
            mission = mission.flown_by(autopilot)?;
        }
        if let Some(parameters) = self.request.read_parameters()?.filter(|_| !is_remade) {
            mission = mission.with_parameters(parameters)?;
        }
        if is_remade && self.request.writes(Format::Waypoints) && !mission.rally_points().is_empty()
        {
            let words = "a .waypoints file holds no rally points, so the mission's are dropped and it returns to home";
            self.tell([Notice::warning(NoticeKind::Return, words)]);
            mission = mission.with_rally_points([])?;
        }
        let Some(home) = self.request.home else {
            return Ok(mission);
        };
        if home.has_height() {
            return Err(Error::setting(
                Setting::Home,
                "is on the ground. Drop its height",
            ));
        }
        let at = dem.frame().locate(home.location());
        let at = at.map_err(|error| error.for_setting(Setting::Home))?;
        let at = wgs84::lat_lon(dem.frame(), at.into());
        Ok(
            mission
                .launched_from(at.ok_or_else(|| Error::setting(Setting::Home, wgs84::no_crs()))?),
        )
    }

    /// Where the vehicle takes off, if the request has one such place. A fence's circle round home needs it.
    pub fn home(&self, dem: &Terrain) -> Result<Option<Location>> {
        let request = self.request;
        Ok(match (&request.from[..], &request.route) {
            ([Site::Place(start, _)], _) => Some(start.off_the_grid(dem.frame()).location()),
            ([], Some(_)) if request.has(Setting::Avoid) || request.has(Setting::KeepWithin) => {
                self.travel(dem)?.home()
            }
            _ => None,
        })
    }

    /// An error about a route's points names the file that they came from.
    pub fn blame_route(&self, error: Error) -> Error {
        match &self.request.route {
            Some(Input::File(file)) => error.for_file(Setting::Route, file.name()),
            _ => error,
        }
    }
}

pub(super) fn one_place(setting: Setting, sites: &[Site]) -> Result<Place> {
    match sites {
        [Site::Place(place, _)] => Ok(*place),
        [] => Err(missing(setting)),
        _ => Err(Error::setting(
            setting,
            message!("takes a single point here, such as 46.2,-122.19"),
        )),
    }
}

fn sites_in_table(text: &str, has_crs: bool) -> Result<Vec<ListedSite>, Message> {
    let table = Queries::of_sites(text, has_crs)?;
    let rows = table.rows().zip(table.fields());
    rows.map(|(row, fields)| {
        Ok(ListedSite {
            name: row.id,
            at: row.ends?[0],
            fields,
        })
    })
    .collect()
}
