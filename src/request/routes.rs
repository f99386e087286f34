//! The tasks that are about one route or mission: planning, smoothing, checking and lifting.

use super::ground::maybe;
use super::outcome::Answer;
use super::runner::{Progress, Run};
use super::task::Task;
use crate::error::{Error, Result};
use crate::io::export::Format;
use crate::message::{Mention, Notice, NoticeKind, Setting, message};
use crate::units::station_name;
use crate::{
    Airframe, Breach, Mission, MissionOptions, NoRoute, Plan, Planner, Request, Terrain, Travel,
    Trip,
};

const EXPANSIONS_PER_REPORT: u64 = 8192;

/// What a request to plan asks. With no options it is for a bare route.
type Query = (Planner, Trip, Option<MissionOptions>);

impl Run<'_> {
    pub fn plan(&self) -> Result<Answer> {
        let (planner, trip, options) = self.query()?;
        // Its alternatives and its explanation have only the time that is left.
        let planner = planner.timed().into_owned();
        let answer = match &options {
            Some(_) if self.request.alternatives > Some(0) => {
                let problem = message!(
                    "compares routes, and not missions. Write them as .json, and make a mission of the one that you choose with {}",
                    Mention::Task("lift")
                );
                return Err(Error::setting(Setting::Alternatives, problem));
            }
            Some(options) => {
                self.doing("planning the mission");
                self.mission_or_sorties(&planner, &trip, options)
            }
            None => self.search(&planner, &trip).map(Answer::Plan),
        };
        match answer {
            Err(Error::NoRoute(failure)) => self.explain(*failure, &(planner, trip, options)),
            other => other,
        }
    }

    pub fn query(&self) -> Result<Query> {
        let trip = self.trip(&self.dem()?)?;
        let planner = match self.request.any_order {
            Some(true) => self.planner()?,
            _ => self.planner_for_one_search()?,
        };
        let trip = self.ordered(&planner, trip)?;
        // A mission's cap is on its waypoints, and is among its options.
        Ok(match self.request.mission_options()? {
            None => (self.capped(planner), trip, None),
            options => (planner, trip, options),
        })
    }

    pub fn explain(&self, failure: NoRoute, (planner, trip, options): &Query) -> Result<Answer> {
        if self.request.explain == Some(false) {
            return Err(Error::NoRoute(Box::new(failure)));
        }
        self.doing("no route; finding out why");
        let diagnosis = match options {
            Some(options) => planner.explain_mission(trip, options, &failure),
            None => planner.explain_route(trip, &failure),
        };
        diagnosis.map(Answer::NoRoute)
    }

    fn capped(&self, planner: Planner) -> Planner {
        maybe(planner, self.request.max_waypoints, Planner::max_waypoints)
    }

    fn search(&self, planner: &Planner, trip: &Trip) -> Result<Plan> {
        self.doing("searching");
        let mut search = planner.search(trip)?;
        while !search.run(EXPANSIONS_PER_REPORT) {
            self.progress(Progress::Searching(search.expanded()));
        }
        self.runner.watcher.searched(&search);
        let plan = search.finish()?;
        let Some(count) = self.request.alternatives else {
            return Ok(plan);
        };
        self.doing("looking for alternatives");
        let plan = planner.with_alternatives(plan, trip, count)?;
        let found = plan.alternatives().len();
        if found < count {
            let words = format!(
                "{found} of the {count} alternatives were found. No other route really differs, at up to twice the cost"
            );
            self.tell([Notice::note(NoticeKind::Interpretation, words)]);
        }
        Ok(plan)
    }

    pub fn smooth(&self) -> Result<Answer> {
        let dem = self.dem()?;
        let travel = self.travel(&dem)?;
        if let Travel::Lines(lines) = &travel {
            self.tell(lines.iter().flat_map(|line| line.notes.clone()));
        }
        let planner = self.capped(self.planner()?);
        let options = self.request.mission_options()?;
        self.doing("smoothing");
        let answer = match (travel, &options) {
            (Travel::Mission(mission), None) => planner
                .smooth_mission(&mission)
                .map(Answer::SmoothedMission),
            (Travel::Mission(mission), Some(options)) => {
                let smoothed = planner.smooth_mission(&mission);
                smoothed
                    .and_then(|it| it.to_mission(options))
                    .map(Answer::Mission)
            }
            (lines, _) => {
                let points = lines
                    .into_points(&dem)
                    .map_err(|problem| Error::setting(Setting::Route, problem));
                match (points.and_then(|points| planner.smooth(&points)), &options) {
                    (Ok(plan), Some(options)) => plan.to_mission(options).map(Answer::Mission),
                    (plan, _) => plan.map(Answer::Plan),
                }
            }
        };
        self.unmended_or(answer, dem, None)
    }

    pub fn check(&self) -> Result<Answer> {
        let dem = self.dem()?;
        let travel = self.travel(&dem)?;
        let planner = self.planner()?;
        self.doing("checking");
        let (report, mission) = match travel {
            Travel::Mission(mission) => {
                let mission = planner.with_rally_places(*mission, &self.request.rally)?;
                (planner.check_mission(&mission), Some(mission))
            }
            Travel::Lines(lines) => {
                let mut of_missions = Request::OF_MISSIONS.into_iter();
                if let Some(setting) = of_missions.find(|&it| self.request.has(it)) {
                    return Err(Error::setting(
                        setting,
                        "is for a mission, and the file is a plain line. Drop it",
                    ));
                }
                (planner.check_lines(&lines), None)
            }
        };
        Ok(Answer::Checked {
            report: report.map_err(|error| self.blame_route(error))?,
            mission,
            vehicle: planner.vehicle().clone(),
            terrain: dem,
        })
    }

    pub fn lift(&self) -> Result<Answer> {
        let refusal = |problem| self.blame_route(Error::setting(Setting::Route, problem));
        let dem = self.dem()?;
        let planner = self.planner()?;
        if planner.vehicle().is_road() {
            return self
                .fit_profile(&planner, dem)
                .map_err(|error| self.blame_route(error));
        }
        let given = self
            .to_lift(&planner, &dem)
            .map_err(|error| self.blame_route(error))?;
        self.doing("lifting");
        let answer = planner.lift(&given).and_then(|mission| {
            let report = planner.check_mission(&mission)?;
            if report.routes().is_empty() {
                return Err(refusal("goes nowhere. Add waypoints"));
            }
            Ok(Answer::Lifted {
                mission,
                report,
                items_before: given.item_count(),
            })
        });
        self.unmended_or(answer, dem, Some(&given))
    }

    fn fit_profile(&self, planner: &Planner, dem: Terrain) -> Result<Answer> {
        let points = self
            .travel(&dem)?
            .into_points(&dem)
            .map_err(|problem| Error::setting(Setting::Route, problem))?;
        self.doing("fitting the profile");
        let route = planner.fit_profile(&points)?;
        let breaches = planner.check(route.points())?;
        if breaches.is_empty() {
            return Ok(Answer::Plan(Plan::of(route)));
        }
        let stations_m = route.stations_of_points_m();
        let label =
            |breach: &Breach| format!("station {}", station_name(stations_m[breach.leg], 1.0, 0));
        Ok(Answer::Unmended {
            task: Task::Lift,
            labels: breaches.iter().map(label).collect(),
            breaches,
            terrain: dem,
        })
    }

    /// The mission or the line that is given, as a mission for the autopilot that is named or that an output implies.
    fn to_lift(&self, planner: &Planner, dem: &Terrain) -> Result<Mission> {
        let request = self.request;
        let autopilot = request.implied_autopilot()?;
        let is_converted = autopilot.is_some()
            || request.writes(Format::QgcPlan)
            || request.writes(Format::Waypoints);
        let mut mission = match self.travel(dem)? {
            Travel::Mission(mission) if is_converted => {
                planner.convert_mission(&mission, autopilot)?
            }
            Travel::Mission(mission) => *mission,
            _ if request.home.is_some() => {
                return Err(Error::setting(
                    Setting::Home,
                    "is for a mission. A plain line takes off at its start",
                ));
            }
            lines => {
                let points = lines
                    .into_points(dem)
                    .map_err(|problem| Error::setting(Setting::Route, problem))?;
                planner.mission_of_line(&points, autopilot)?
            }
        };
        if let Some(parameters) = request.read_parameters()? {
            mission = mission.with_parameters(parameters)?;
        }
        if let Some(aircraft) = request.aircraft {
            mission = mission.for_aircraft(aircraft)?;
        }
        mission = planner.with_rally_places(mission, &request.rally)?;
        if !request.rally.is_empty() {
            mission.use_rally_points(Airframe::of(planner.vehicle()));
        }
        Ok(mission)
    }

    /// Breaches that could not be mended are an answer, with where each is in the path or the mission that was given.
    fn unmended_or(
        &self,
        answer: Result<Answer>,
        terrain: Terrain,
        mission: Option<&Mission>,
    ) -> Result<Answer> {
        let Err(Error::Breaches(breaches)) = answer else {
            return answer.map_err(|error| self.blame_route(error));
        };
        let label = |breach: &Breach| match mission {
            Some(mission) => mission.label(breach.leg),
            None => format!("leg {}", breach.leg + 1),
        };
        Ok(Answer::Unmended {
            task: self.request.task,
            labels: breaches.iter().map(label).collect(),
            breaches,
            terrain,
        })
    }
}
