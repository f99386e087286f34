//! The tasks that search outwards from their sites: reach, corridor and matrix.

use super::ground::no_presets;
use super::input::{Input, Site};
use super::outcome::Answer;
use super::places::{NamedPlace, one_place};
use super::results::{CostTable, SiteReach};
use super::runner::Run;
use crate::clock::Stopwatch;
use crate::error::{Error, Result};
use crate::io::export::reach::Format;
use crate::io::export::regions::require_crs;
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::{Amounts, CostKind, Frame, Place, Planner, Reach, Snap};

const USUAL_WITHIN_PERCENT: f64 = 5.0;

impl Run<'_> {
    pub fn reach(&self) -> Result<Answer> {
        let request = self.request;
        let (setting, sites) = match (&request.from[..], &request.to[..]) {
            (starts @ [_, ..], []) => (Setting::From, starts),
            ([], goals @ [_, ..]) => (Setting::To, goals),
            _ => {
                return Err(Error::setting(
                    Setting::From,
                    message!("give either that or {}", Setting::To),
                ));
            }
        };
        let max_cost = self.max_cost()?;
        levels(&request.isochrones, self.cost_kind()?, max_cost)?;
        let dem = self.dem()?;
        self.require_crs_for_polygons(dem.frame())?;
        let (names, mut places) = split(self.sites(setting, sites, Some(&dem))?);
        let planner = self.planner_for_analysis()?;

        let amounts = match &request.count {
            None => None,
            Some(Input::File(file)) => Some(Amounts::open(file, planner.terrain())?),
            Some(Input::Value(amounts)) => Some(amounts.clone()),
            Some(Input::Named(name)) => return Err(no_presets(Setting::Count, name)),
        };

        let began = Stopwatch::start();
        let snaps = self.snap_all(&planner, setting, &mut places)?;
        self.doing("searching");
        let reach = match setting {
            Setting::From => planner.reach_from_any(&places, max_cost),
            _ => planner.reach_to_any(&places, max_cost),
        }?;
        let search_time = began.elapsed();
        if request.has_auto_dem() && touches_the_edge(&reach) {
            let words = message!(
                "it reaches the edge of the area, and may go further. Raise {}, or lower {}",
                Setting::Surround,
                Setting::MaxCost
            );
            self.tell([Notice::warning(NoticeKind::SearchCutShort, words)]);
        }
        let served = amounts.map(|it| reach.served(&it, &reach.parse_levels(&request.isochrones)?));
        Ok(Answer::Reach(SiteReach {
            served: served.transpose()?,
            reach,
            names,
            snaps,
            search_time,
        }))
    }

    /// Moves the places that are shut in. Gives each move with the index of its place.
    fn snap_all(
        &self,
        planner: &Planner,
        setting: Setting,
        places: &mut [Place],
    ) -> Result<Vec<(usize, Snap)>> {
        self.doing("snapping");
        let mut moves = Vec::new();
        for (index, place) in places.iter_mut().enumerate() {
            let snap = match setting {
                Setting::From => planner.snap_start(*place)?,
                _ => planner.snap_goal(*place)?,
            };
            if let Some(snap) = snap {
                *place = place.moved_to(snap.to());
                moves.push((index, snap));
            }
        }
        Ok(moves)
    }

    fn snap_and_tell(
        &self,
        planner: &Planner,
        setting: Setting,
        names: &[String],
        places: &mut [Place],
    ) -> Result<()> {
        for (index, snap) in self.snap_all(planner, setting, places)? {
            let words = format!(
                "{} was shut in, and is moved by {:.1} m",
                names[index],
                snap.distance_m()
            );
            self.tell([Notice::note(NoticeKind::Interpretation, words)]);
        }
        Ok(())
    }

    pub fn corridor(&self) -> Result<Answer> {
        let from = one_place(Setting::From, &self.request.from)?;
        let to = one_place(Setting::To, &self.request.to)?;
        let dem = self.dem()?;
        self.require_crs_for_polygons(dem.frame())?;
        let planner = self.planner_for_analysis()?;
        let within_percent = self.request.within_percent.unwrap_or(USUAL_WITHIN_PERCENT);
        let [mut from, mut to] = [[self.on_the_dem(from, &dem)?], [self.on_the_dem(to, &dem)?]];
        self.snap_and_tell(
            &planner,
            Setting::From,
            &["the start".to_owned()],
            &mut from,
        )?;
        self.snap_and_tell(&planner, Setting::To, &["the goal".to_owned()], &mut to)?;
        self.doing("searching");
        let corridor = planner.corridor(from[0], to[0], within_percent);
        corridor.map(Answer::Corridor)
    }

    pub fn matrix(&self) -> Result<Answer> {
        let request = self.request;
        let max_cost = self.max_cost()?;
        let dem = self.dem()?;
        let (starts, mut from) = split(self.sites(Setting::From, &request.from, Some(&dem))?);
        let others =
            (!request.to.is_empty()).then(|| self.sites(Setting::To, &request.to, Some(&dem)));
        let others = others.transpose()?.map(split);
        self.note_unused_resolution();
        let planner = self.planner()?;
        self.snap_and_tell(&planner, Setting::From, &starts, &mut from)?;
        let (goals, mut to) = others.unwrap_or_else(|| (starts.clone(), from.clone()));
        self.snap_and_tell(&planner, Setting::To, &goals, &mut to)?;
        self.doing("searching");
        let matrix =
            planner
                .matrix(&from, &to, max_cost)
                .map_err(|error| match &request.from[..] {
                    [Site::File(file)] => error.for_file(Setting::From, file.name()),
                    _ => error,
                })?;
        Ok(Answer::Matrix(CostTable {
            matrix,
            starts,
            goals,
        }))
    }

    /// What the planner's costs will measure, which is needed before the DEM is read.
    pub fn cost_kind(&self) -> Result<CostKind> {
        match (&self.runner.planner, &self.request.cost) {
            (Some(planner), _) => planner.cost_kind(),
            (None, Some(_)) => Ok(CostKind::Weighted(self.vehicle()?.objective())),
            (None, None) => Ok(CostKind::Plain(self.vehicle()?.objective())),
        }
    }

    /// It is infinite unless it is given.
    pub fn max_cost(&self) -> Result<f64> {
        let text = self.request.max_cost.as_deref();
        text.map_or(Ok(f64::INFINITY), |text| {
            self.cost_kind()?.parse(Setting::MaxCost, text)
        })
    }

    fn planner_for_analysis(&self) -> Result<Planner> {
        self.note_unused_resolution();
        self.planner_for_one_search()
    }

    fn note_unused_resolution(&self) {
        let words = message!(
            "{} speeds up only the search for a route. These costs are found on the full DEM, so that they keep the limits",
            Setting::Resolution
        );
        self.tell(
            self.request
                .resolution_m
                .map(|_| Notice::note(NoticeKind::SettingUnused, words)),
        );
    }

    /// So that it is refused before the search, and not after it.
    fn require_crs_for_polygons(&self, frame: &Frame) -> Result<()> {
        let outputs = self.request.output.iter().chain(&self.request.nearest);
        let mut polygons =
            outputs.filter(|output| matches!(Format::of(output), Ok(Format::GeoJson)));
        polygons.try_for_each(|output| require_crs(output, frame))
    }
}

fn split(sites: Vec<NamedPlace>) -> (Vec<String>, Vec<Place>) {
    sites
        .into_iter()
        .map(|site| (site.name, site.place))
        .unzip()
}

fn touches_the_edge(reach: &Reach) -> bool {
    let last = reach.terrain().frame().last();
    let mut outline = reach.coverage().outline.into_iter();
    outline.any(|at| at.column.min(at.row) == 0.0 || at.column == last.x || at.row == last.y)
}

impl Reach {
    /// The costs of some isochrones, from text such as `30min` or `1h,2h`. With none, they are round steps.
    pub fn parse_levels(&self, texts: &[String]) -> Result<Vec<f64>> {
        match texts {
            [] => Ok(self.default_levels()),
            _ => levels(texts, self.cost_kind(), self.max_cost()),
        }
    }
}

fn levels(texts: &[String], kind: CostKind, max_cost: f64) -> Result<Vec<f64>> {
    let refusal = |problem| Error::setting(Setting::Isochrones, problem);
    let level = |text: &str| match kind.parse(Setting::Isochrones, text)? {
        // The search holds its costs in single precision.
        cost if cost > 0.0 && cost as f32 <= max_cost as f32 => Ok(cost),
        _ => Err(refusal(message!(
            "{text} is not allowed; give costs above 0 and within {}",
            Setting::MaxCost
        ))),
    };
    let has_unit = |text: &str| text.trim_end().ends_with(char::is_alphabetic);
    // In `1,5h` the comma may be a decimal one.
    if texts
        .iter()
        .any(|list| list.split(',').any(has_unit) && !list.split(',').all(has_unit))
    {
        return Err(refusal(
            "give each cost its unit, as in 1h,2h, and write decimals with a point".into(),
        ));
    }
    texts
        .iter()
        .flat_map(|list| list.split(','))
        .map(level)
        .collect()
}
