//! What a command made, and the questions that the host may ask of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Session, call, parse, regions};
use crate::cli::flags::place;
use crate::cli::matrix;
use crate::cli::output::{OutputFlags, write_all};
use crate::cli::print::Printer;
use crate::error::{Error, Result};
use crate::export::{self, ExportOptions, Format, Subject};
use crate::mission::{Mission, MissionPlan, SmoothedMission};
use crate::output::write_whole;
use crate::picture::render_report;
use crate::planner::{Corridor, Explanation, Plan, Reach};
use crate::route::{Report, Route};
use crate::terrain::{Crs, MapPoint, Terrain};

/// What a command made. It is cheap to clone.
#[derive(Clone)]
pub struct Product(Arc<Made>);

#[expect(clippy::large_enum_variant, reason = "it is only held in an Arc")]
pub(in crate::cli) enum Made {
    Terrain(Terrain),
    Plan(Plan),
    Smoothed(SmoothedMission),
    Mission(MissionPlan),
    Lifted(Mission, Report),
    Checked(Terrain, Report, Option<Mission>),
    NoRoute(Explanation),
    /// With the names of its sites.
    Reach(Reach, Vec<String>),
    Corridor(Corridor),
    /// As CSV.
    Matrix(Terrain, String),
}

impl From<Made> for Product {
    fn from(made: Made) -> Self {
        Self(Arc::new(made))
    }
}

/// Places are as they are typed, and coordinates are the DEM's.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// The grid's size, transform and CRS.
    Frame,
    /// The points and figures of each of its routes.
    Routes,
    /// One of those routes as a geometry of GeoJSON, or null if the DEM has no known CRS.
    Geometry(usize),
    /// The latitude and longitude of each x and y.
    LatLon(Vec<[f64; 2]>),
    /// A terrain's height, or a reach's cost.
    ValueAt(String),
    /// The points and figures of a reach's path.
    Path(String),
    /// A reach's isochrones at these costs, or at round steps.
    Isochrones(Option<Vec<String>>),
    /// A reach's catchments, or a corridor as a list of one.
    Regions,
    /// Writes the files that these flags name.
    Save(Vec<String>),
    /// Writes a reach's isochrones at these costs.
    SaveIsochrones(PathBuf, Option<Vec<String>>),
    /// Writes which of a reach's sites is the cheapest.
    SaveNearest(PathBuf),
}

impl Product {
    /// Answers a question that is given as JSON. The answer is the call's result.
    pub fn ask(&self, call: &Call, question: &str) {
        call.run(&Session::default(), || {
            let question = serde_json::from_str(question)
                .map_err(|cause| Error::setting("question", cause))?;
            Ok(call::takes_result(&self.0.answer(question)?))
        });
    }

    /// One of its rasters, row by row, with NaN for no data.
    pub fn raster(&self, call: &Call, name: &str) -> Option<Vec<f32>> {
        call.run(&Session::default(), || self.0.raster(name))
    }
}

impl Made {
    fn answer(&self, question: Question) -> Result<Value> {
        let frame = self.terrain().frame();
        Ok(match (question, self) {
            (Question::Frame, _) => json!({
                "width": frame.width(), "height": frame.height(), "cell_m": frame.cell_m(),
                "transform": frame.transform(), "crs": frame.crs().map(Crs::name),
            }),
            (Question::Routes, _) => self.routes().into_iter().map(export::json::path).collect(),
            (Question::Geometry(index), _) => {
                let route = self.routes().get(index).copied();
                route.and_then(geometry).into()
            }
            (Question::LatLon(points), _) => {
                let lat_lon = |[x, y]: [f64; 2]| frame.to_lat_lon(MapPoint::new(x, y));
                let places = points.into_iter().map(lat_lon);
                places
                    .map(|at| json!(at.map(|at| [at.lat, at.lon])))
                    .collect()
            }
            (Question::ValueAt(text), Self::Reach(reach, _)) => {
                reach.cost_at(place("place", &text)?).into()
            }
            (Question::ValueAt(text), _) => {
                let at = frame.locate(place("place", &text)?.location());
                let at = at.map_err(|error| error.for_setting("place"))?;
                let height_m = self.terrain().height_m(at);
                self.terrain().heights().health()?;
                height_m.into()
            }
            (Question::Path(text), Self::Reach(reach, _)) => {
                let route = reach.path(place("place", &text)?);
                let described =
                    |route: Route| json!([export::json::path(&route), geometry(&route)]);
                route.map(described).into()
            }
            (Question::Isochrones(costs), Self::Reach(reach, _)) => {
                regions::isochrones(reach, &regions::levels(reach, costs.as_deref())?)?
            }
            (Question::Regions, Self::Reach(reach, _)) => regions::catchments(reach)?,
            (Question::Regions, Self::Corridor(corridor)) => {
                json!([regions::describe(frame, &corridor.region())])
            }
            (Question::SaveIsochrones(path, costs), Self::Reach(reach, _)) => {
                let levels = regions::levels(reach, costs.as_deref())?;
                reach.save_isochrones(path, &levels)?.into()
            }
            (Question::SaveNearest(path), Self::Reach(reach, names)) => {
                let names = Vec::from_iter(names.iter().map(String::as_str));
                reach.stage_nearest(&path, &names)?.keep()?.into()
            }
            (Question::Save(flags), _) => self.save(&parse(&flags)?)?.into(),
            _ => return Err(Error::setting("question", "does not suit this result")),
        })
    }

    fn terrain(&self) -> &Terrain {
        match self {
            Self::Terrain(terrain) | Self::Checked(terrain, ..) | Self::Matrix(terrain, _) => {
                terrain
            }
            Self::Plan(plan) => plan.route().terrain(),
            Self::Smoothed(smoothed) => smoothed.plan().route().terrain(),
            Self::Mission(plan) => plan.route().terrain(),
            Self::Lifted(_, report) => report.routes()[0].terrain(),
            Self::NoRoute(why) => why.partial().terrain(),
            Self::Reach(reach, _) => reach.terrain(),
            Self::Corridor(corridor) => corridor.terrain(),
        }
    }

    /// The route, then any raw path; or each part of what was checked.
    fn routes(&self) -> Vec<&Route> {
        match self {
            Self::Plan(plan) => vec![plan.route(), plan.raw()],
            Self::Smoothed(smoothed) => vec![smoothed.plan().route(), smoothed.plan().raw()],
            Self::Mission(plan) => vec![plan.route(), plan.cruise().raw()],
            Self::Lifted(_, report) | Self::Checked(_, report, _) => {
                report.routes().iter().collect()
            }
            Self::NoRoute(why) => vec![why.partial()],
            Self::Corridor(corridor) => vec![corridor.best_path()],
            _ => Vec::new(),
        }
    }

    fn raster(&self, name: &str) -> Result<Vec<f32>> {
        match (name, self) {
            ("heights", _) => heights(self.terrain()),
            ("costs", Self::Reach(reach, _)) => reach.costs(),
            // Single precision holds every index up to 16 million.
            ("nearest", Self::Reach(reach, _)) => Ok(reach
                .nearest()?
                .into_iter()
                .map(|site| site as f32)
                .collect()),
            ("excess_percent", Self::Corridor(corridor)) => corridor.excess_percent(),
            _ => Err(Error::setting(name, "is not a raster of this result")),
        }
    }

    fn save(&self, flags: &OutputFlags) -> Result<()> {
        let printer = Printer::new(true);
        let mut paths = flags.output.iter();
        let write = |subject| {
            flags.validate()?;
            write_all(&flags.output, subject, &flags.options()?, &[], &printer)
        };
        match self {
            Self::Terrain(terrain) => paths.try_for_each(|path| terrain.save(path)),
            Self::Plan(plan) => write(Subject::Plan(plan, &[])),
            Self::Smoothed(smoothed) => write(Subject::Smoothed(smoothed)),
            Self::Mission(plan) => write(Subject::Mission(plan)),
            Self::Lifted(mission, report) => write(Subject::Lifted(mission, report)),
            Self::Checked(_, report, mission) => paths
                .try_for_each(|path| save_picture(path, &render_report(report, mission.as_ref())?)),
            Self::NoRoute(why) => paths.try_for_each(|path| save_picture(path, &why.to_png()?)),
            Self::Reach(reach, _) => paths.try_for_each(|path| reach.save(path)),
            Self::Corridor(corridor) => paths.try_for_each(|path| corridor.save(path)),
            Self::Matrix(_, csv) => paths.try_for_each(|path| {
                matrix::check_name(path)?;
                write_whole(&[(path, csv.as_bytes())])
            }),
        }
    }
}

fn geometry(route: &Route) -> Option<Value> {
    let file = Subject::Route(route).encode(Path::new("route.geojson"), &ExportOptions::new());
    let mut document: Value = serde_json::from_slice(&file.ok()?.bytes).ok()?;
    Some(document["features"][0]["geometry"].take())
}

fn heights(terrain: &Terrain) -> Result<Vec<f32>> {
    /// 4 GiB of heights. A larger DEM is opened to be searched, and could not be held whole.
    const MOST_CELLS: usize = 1 << 30;
    let frame = terrain.frame();
    let count = frame.width() * frame.height();
    if count > MOST_CELLS {
        let problem = format!("has {count} cells, which is too many for one array. Cut it down");
        return Err(Error::setting("terrain", problem));
    }
    let mut heights_m = vec![0.0; count];
    for (row, line) in (0..).zip(heights_m.chunks_exact_mut(frame.width())) {
        call::carry_on()?;
        terrain.heights().copy_row(0, row, line);
    }
    terrain.heights().health().map(|()| heights_m)
}

fn save_picture(path: &Path, png: &[u8]) -> Result<()> {
    if !matches!(Format::of(path), Ok(Format::Png)) {
        return Err(Error::file(
            path,
            "this is saved as a picture. Name it .png",
        ));
    }
    write_whole(&[(path, png)])
}
