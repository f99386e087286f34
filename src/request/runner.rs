//! Runs a request, and reports on it as it goes.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::fields::Request;
use super::outcome::{Answer, Outcome};
use super::results::Row;
use super::task::Task;
use crate::error::Result;
use crate::message::Notice;
use crate::threads::lock;
use crate::{Cancel, InputFile, NoRoute, Place, Planner, Search, Setting, Terrain, Travel, Trip};
use crate::{Change, Edit, Error, WaterLevel, Zone};

/// What a run is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A step of unknown length has begun, such as "reading the DEM".
    Doing(&'static str),
    /// A search has expanded so many nodes.
    Searching(u64),
    /// So many of a known number of things are done.
    Counting {
        /// What is counted, in the plural.
        things: &'static str,
        /// How many are done.
        done: u64,
        /// How many there are.
        total: u64,
    },
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Doing(step) => f.write_str(step),
            Self::Searching(expanded) => write!(f, "searching: {expanded} nodes expanded"),
            Self::Counting {
                things,
                done,
                total,
            } => write!(f, "{done} of {total} {things}"),
        }
    }
}

/// Is told how a run is going. Any thread may call it, and each method does nothing unless it is given.
pub trait Watcher: Send + Sync {
    /// The work has moved on.
    fn progress(&self, _progress: Progress) {}

    /// So many bytes have been downloaded in all.
    fn downloaded(&self, _bytes: u64) {}

    /// A notice has come up for the first time. The outcome lists it too.
    fn notice(&self, _notice: &Notice) {}

    /// The search for a route is over, and its nodes can still be looked at.
    fn searched(&self, _search: &Search) {}

    /// The next row of a batch is done. A break ends the batch, and then no file is written.
    fn row(&self, _row: &Row) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

struct Unwatched;

impl Watcher for Unwatched {}

/// Passes on what is still of use when many runs report at once.
struct WithoutProgress(Arc<dyn Watcher>);

impl Watcher for WithoutProgress {
    fn downloaded(&self, bytes: u64) {
        self.0.downloaded(bytes);
    }

    fn notice(&self, notice: &Notice) {
        self.0.notice(notice);
    }
}

/// Runs requests. It can be cancelled and watched, and it can keep a terrain and a planner from one request to the
/// next. It is cheap to clone.
#[derive(Clone)]
pub struct Runner {
    pub(super) cancel: Cancel,
    pub(super) watcher: Arc<dyn Watcher>,
    pub(super) dem: Option<Terrain>,
    pub(super) planner: Option<Planner>,
    /// Those that came up when the terrain and the planner were made.
    notices: Vec<Notice>,
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("dem", &self.dem)
            .field("planner", &self.planner)
            .finish_non_exhaustive()
    }
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            cancel: Cancel::new(),
            watcher: Arc::new(Unwatched),
            dem: None,
            planner: None,
            notices: Vec::new(),
        }
    }
}

impl Request {
    /// Does what it asks, and writes its outputs. [`Runner`] does the same with more control.
    pub fn run(&self) -> Outcome {
        Runner::new().run(self)
    }
}

impl Runner {
    /// One that reads everything afresh for each request.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops its work with [`Error::Stopped`](crate::Error::Stopped) when the signal is given.
    #[must_use]
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Tells a watcher how its work is going.
    #[must_use]
    pub fn watched_by(mut self, watcher: Arc<dyn Watcher>) -> Self {
        self.watcher = watcher;
        self
    }

    /// Opens a request's DEM, and keeps it in place of that of any later request.
    pub fn with_terrain_of(&self, request: &Request) -> Result<Self> {
        let run = self.begin(request);
        let dem = run.dem()?;
        Ok(Self {
            dem: Some(dem),
            notices: run.into_notices(),
            ..self.clone()
        })
    }

    /// Makes a request's planner, and keeps it in place of the vehicle, ground and conditions of any later request.
    /// It remembers the edges that it has checked, and it is prepared if the request asks for that.
    pub fn with_planner_of(&self, request: &Request) -> Result<Self> {
        request.validate_dependencies()?;
        let run = self.begin(request);
        let dem = run.dem()?;
        let mut planner = run.tuned(run.assembled(&dem)?);
        if request.prepare == Some(true) {
            run.doing("preparing");
            planner = planner.prepared()?;
        }
        Ok(Self {
            dem: Some(dem),
            planner: Some(planner),
            notices: run.into_notices(),
            ..self.clone()
        })
    }

    /// Keeps a planner of the caller's own, as [`Runner::with_planner_of`] does. A request's settings of the search
    /// replace this planner's only where they are given.
    #[must_use]
    pub fn with_planner(mut self, planner: Planner) -> Self {
        self.dem.get_or_insert_with(|| planner.terrain().clone());
        self.planner = Some(planner);
        self
    }

    /// The same with only its terrain kept, so that the next request's vehicle and layers are read.
    #[must_use]
    pub fn without_planner(mut self) -> Self {
        self.planner = None;
        self
    }

    /// The same after an edit of the planner and the DEM that it keeps, which were made from `request`. With a planner it
    /// gives the change too.
    pub fn edited(&self, request: &Request, edit: &Edit) -> Result<(Self, Option<Change>)> {
        let mut dem = self.kept_dem()?.clone();
        if let Edit::Heights(window, heights_m) = edit {
            if matches!(request.water_level, Some(WaterLevel::At(_))) {
                let problem =
                    "was laid over the old heights, so they cannot be edited. Make a new planner";
                return Err(Error::setting(Setting::WaterLevel, problem));
            }
            dem = dem.edited(*window, heights_m)?;
        }
        let mut planner = self.planner.clone();
        let change = planner
            .as_mut()
            .map(|planner| planner.edit(edit))
            .transpose()?;
        Ok((
            Self {
                dem: Some(dem),
                planner,
                ..self.clone()
            },
            change,
        ))
    }

    /// The zones that a request asks to avoid, read as for its vehicle on the DEM that this keeps.
    pub fn zones(&self, request: &Request) -> Result<Vec<Zone>> {
        let (run, dem) = (self.begin(request), self.kept_dem()?);
        let planner =
            run.with_obstacles(Planner::new(dem, request.read_vehicle()?), run.home(dem)?)?;
        Ok(planner.zones().to_vec())
    }

    fn kept_dem(&self) -> Result<&Terrain> {
        let problem =
            "is chosen anew for each query, so it cannot be edited. Fetch a DEM, and open that";
        self.dem
            .as_ref()
            .ok_or_else(|| Error::setting(Setting::Dem, problem))
    }

    /// The DEM that it keeps, as that was opened and then edited.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.dem.as_ref()
    }

    /// The planner that it keeps.
    pub fn planner(&self) -> Option<&Planner> {
        self.planner.as_ref()
    }

    /// A request's trip, with its files of goals read.
    pub fn trip(&self, request: &Request) -> Result<Trip> {
        let run = self.begin(request);
        run.trip(&run.dem()?)
    }

    /// A request's via points, with its files of sites read.
    pub fn vias(&self, request: &Request) -> Result<Vec<Place>> {
        let run = self.begin(request);
        let sites = run.sites(Setting::Via, &request.via, Some(&run.dem()?))?;
        Ok(sites.into_iter().map(|it| it.place).collect())
    }

    /// A request's route or mission, with its line picked and its home and autopilot applied.
    pub fn travel(&self, request: &Request) -> Result<Travel> {
        let run = self.begin(request);
        run.travel(&run.dem()?)
    }

    /// Does what a request asks, and writes its outputs.
    pub fn run(&self, request: &Request) -> Outcome {
        let run = self.begin(request);
        let answer = request.validate().and_then(|()| run.answer());
        run.conclude(answer)
    }

    /// What a request to plan answers once it has met this failure. So a front end can run it with
    /// [`Request::explain`] off, show the failure at once, and then find out why without searching again.
    pub fn explain(&self, request: &Request, failure: NoRoute) -> Result<Answer> {
        let run = self.begin(request);
        run.explain(failure, &run.query()?)
    }

    pub(super) fn without_progress(mut self) -> Self {
        self.watcher = Arc::new(WithoutProgress(self.watcher));
        self
    }

    pub(super) fn begin<'a>(&'a self, request: &'a Request) -> Run<'a> {
        Run {
            runner: self,
            request,
            notices: Mutex::new(self.notices.clone()),
            opened: Mutex::new(self.dem.clone()),
            piped: OnceLock::new(),
            order: OnceLock::new(),
        }
    }
}

/// One request as it is being run.
pub(super) struct Run<'a> {
    pub runner: &'a Runner,
    pub request: &'a Request,
    notices: Mutex<Vec<Notice>>,
    /// The DEM, once it is open.
    opened: Mutex<Option<Terrain>>,
    piped: OnceLock<InputFile>,
    /// The index and the name of each site, in the order in which they are passed.
    pub order: OnceLock<Vec<(usize, String)>>,
}

impl Run<'_> {
    fn answer(&self) -> Result<Answer> {
        match self.request.task {
            Task::Plan => self.plan(),
            Task::Survey => self.survey(),
            Task::Smooth => self.smooth(),
            Task::Check => self.check(),
            Task::Lift => self.lift(),
            Task::Reach => self.reach(),
            Task::Corridor => self.corridor(),
            Task::Matrix => self.matrix(),
            Task::Batch => self.batch(),
            Task::Info => self.info(),
            Task::Fetch => self.fetch(),
        }
    }

    /// Writes the request's outputs. If they cannot be written, that is the outcome.
    pub fn conclude(self, answer: Result<Answer>) -> Outcome {
        let mut outcome = Outcome::of(answer);
        outcome.sites = self
            .order
            .get()
            .into_iter()
            .flatten()
            .map(|it| it.1.clone())
            .collect();
        // A brief lists them.
        outcome.notices.clone_from(&lock(&self.notices));
        if let Ok(answer) = &outcome.answer {
            self.doing("writing");
            let notices = answer.notices();
            match outcome.write(self.request) {
                Ok((files, of_files)) => {
                    outcome.files = files;
                    self.tell(notices.into_iter().chain(of_files));
                }
                Err(error) => outcome.answer = Err(error),
            }
        }
        // A large DEM is read only where it is used, so only now is it known what those cells held.
        let dem = lock(&self.opened).clone();
        self.tell(dem.and_then(|dem| dem.late_warning().cloned()));
        outcome.notices = self.into_notices();
        outcome
    }

    pub fn dem(&self) -> Result<Terrain> {
        let opened = lock(&self.opened).clone();
        let dem = opened.map_or_else(|| self.open_dem(), Ok)?;
        *lock(&self.opened) = Some(dem.clone());
        Ok(dem)
    }

    /// The request's route or table. A pipe can be read only once, so its content is kept.
    pub fn rereadable<'f>(&'f self, file: &'f InputFile) -> Result<&'f InputFile> {
        let is_pipe = |path: &Path| {
            path.metadata()
                .is_ok_and(|it| !it.is_file() && !it.is_dir())
        };
        match (file, self.piped.get()) {
            (_, Some(content)) => Ok(content),
            (InputFile::Path(path), None) if is_pipe(path) => {
                let content = InputFile::bytes(path, file.content()?);
                Ok(self.piped.get_or_init(|| content))
            }
            _ => Ok(file),
        }
    }

    pub fn doing(&self, step: &'static str) {
        self.progress(Progress::Doing(step));
    }

    pub fn progress(&self, progress: Progress) {
        self.runner.watcher.progress(progress);
    }

    /// Each is told once, since a run may read one file twice.
    pub fn tell(&self, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices {
            if !lock(&self.notices).contains(&notice) {
                self.runner.watcher.notice(&notice);
                lock(&self.notices).push(notice);
            }
        }
    }

    fn into_notices(self) -> Vec<Notice> {
        std::mem::take(&mut lock(&self.notices))
    }
}
