//! [`Request`]: a field for each setting, and access to those fields by [`Setting`].

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use super::input::{Input, Obstacle, Shard, Site};
use super::task::Task;
use super::value::{self, Field, Form, Item, Parser, Value};
use crate::error::{Error, Result};
use crate::message::{Group, Setting, message};
use crate::{
    Altitude, Amounts, Autopilot, Camera, Classes, DjiAircraft, Encoding, HeightDatum, HeightUnit,
    InputFile, LandCover, Layer, Moves, Output, Parameters, Place, Road, RoadKinds, SurveyShape,
    Temperature, Terrain, Travel, Vehicle, WaterLevel, Wind, Zone,
};

/// Each row is a setting, its field, and what reads its value.
macro_rules! request {
    ($($setting:ident $field:ident: $holder:ident<$item:ty> = $parser:expr,)*) => {
        /// A job as plain data: what is asked for, of which vehicle, over which ground, and where the answer goes.
        ///
        /// Fill in its fields, or [`set`](Self::set) them from text as a user types it. Each input may be a path, bytes or
        /// a value, and each output may go to memory.
        ///
        /// ```
        /// use switchback::{Answer, Input, LatLon, Output, Request, Setting, Site, Task, Vehicle};
        ///
        /// let mut request = Request::new(Task::Plan);
        /// request.dem = Some(Input::path("dem/st_helens.tif"));
        /// request.vehicle = Some(Input::Value(Vehicle::helicopter()));
        /// request.from.push(Site::at(LatLon::new(46.2005, -122.242)));
        /// request.set(Setting::To, "46.2005,-122.135")?;
        /// request.set(Setting::Clearance, "300ft")?;
        /// request.output.push(Output::Memory("flight.gpx".into()));
        ///
        /// let outcome = request.run();
        /// assert!(matches!(outcome.answer, Ok(Answer::Plan(_))));
        /// assert!(outcome.files[0].bytes.as_ref().is_some_and(|gpx| gpx.starts_with(b"<?xml")));
        /// # Ok::<(), switchback::Error>(())
        /// ```
        #[derive(Debug, Clone, Default)]
        #[non_exhaustive]
        pub struct Request {
            /// What is asked for.
            pub task: Task,
            /// Changes to the vehicle, as its file would have them, such as `10%` for [`Setting::MaxClimb`].
            pub vehicle_changes: BTreeMap<Setting, String>,
            $(
                #[doc = concat!("See [`Setting::", stringify!($setting), "`].")]
                pub $field: $holder<$item>,
            )*
        }

        impl Request {
            /// The kind of value that a setting takes.
            pub fn form_of(setting: Setting) -> Form {
                match setting {
                    $(Setting::$setting => { let Parser::<$item>(form, _) = $parser; form })*
                    _ => Form::Text,
                }
            }

            /// Whether a setting may be given several times.
            pub fn is_list(setting: Setting) -> bool {
                match setting {
                    $(Setting::$setting => <$holder<$item> as Field<$item>>::IS_LIST,)*
                    _ => false,
                }
            }

            /// Takes a setting back.
            pub fn clear(&mut self, setting: Setting) {
                match setting {
                    $(Setting::$setting => self.$field = Default::default(),)*
                    _ => drop(self.vehicle_changes.remove(&setting)),
                }
            }

            /// What a setting holds. An entry is `None` if it exists only as a value in memory.
            pub fn get(&self, setting: Setting) -> Vec<Option<Value>> {
                match setting {
                    $(Setting::$setting => self.$field.items().iter().map(Item::value).collect(),)*
                    _ => self.vehicle_changes.get(&setting).map(Item::value).into_iter().collect(),
                }
            }

            fn add(&mut self, setting: Setting, given: Value) -> Result<()> {
                match setting {
                    $(Setting::$setting => {
                        let Parser::<$item>(_, parse) = $parser;
                        self.$field.add(parse(given)?);
                    })*
                    _ if setting.group() == Group::Vehicle => {
                        self.vehicle_changes.insert(setting, value::TEXT.1(given)?);
                    }
                    _ => return Err(Error::setting(setting, "is no part of a request")),
                }
                Ok(())
            }
        }
    };
}

request! {
    From from: Vec<Site> = value::SITE,
    To to: Vec<Site> = value::SITE,
    Via via: Vec<Site> = value::SITE,
    AnyOrder any_order: Option<bool> = value::switch(false),
    Shape shape: Option<Input<Vec<SurveyShape>>> = value::input(),
    Sensor sensor: Option<Input<Camera>> = value::preset(),
    Gsd gsd_m: Option<f64> = value::PIXEL,
    Height height_m: Option<f64> = value::LENGTH,
    Overlap overlap_percent: Option<(f64, f64)> = value::OVERLAP,
    Width width_m: Option<f64> = value::LENGTH,
    Angle angle_deg: Option<f64> = value::NUMBER,
    Crosshatch crosshatch: Option<bool> = value::switch(false),
    FromHeading from_heading_deg: Option<f64> = value::NUMBER,
    ToHeading to_heading_deg: Option<f64> = value::NUMBER,
    Explain explain: Option<bool> = value::switch(true),
    Route route: Option<Input<Travel>> = value::input(),
    Line line: Option<usize> = value::whole(),
    Home home: Option<Place> = value::PLACE,
    Output output: Vec<Output> = value::OUTPUT,
    Mission mission: Option<bool> = value::switch(false),
    Autopilot autopilot: Option<Autopilot> = value::word(),
    Altitude altitude: Option<Altitude> = value::word(),
    Params params: Vec<Input<Parameters>> = value::input(),
    ReturnAltitude return_altitude_m: Option<f64> = value::LENGTH,
    Rally rally: Vec<Place> = value::PLACE,
    SafeReturn safe_return: Option<bool> = value::switch(false),
    Aircraft aircraft: Option<DjiAircraft> = value::word(),
    MaxWaypoints max_waypoints: Option<usize> = value::whole(),
    Legs legs: Option<bool> = value::switch(false),
    Alternatives alternatives: Option<usize> = value::whole(),
    Curves curves: Option<Output> = value::OUTPUT,
    Stakes stakes: Option<Output> = value::OUTPUT,
    Nearest nearest: Vec<Output> = value::OUTPUT,
    Count count: Option<Input<Amounts>> = value::input(),
    Isochrones isochrones: Vec<String> = value::TEXT,
    MaxCost max_cost: Option<String> = value::TEXT,
    Within within_percent: Option<f64> = value::PERCENT,
    At at: Vec<Place> = value::PLACE,
    Trips trips: Option<InputFile> = value::FILE,
    Threads threads: Option<usize> = value::THREADS,
    Shard shard: Option<Shard> = value::SHARD,
    Prepare prepare: Option<bool> = value::YES_OR_NO,

    Vehicle vehicle: Option<Input<Vehicle>> = value::preset(),

    Avoid avoid: Vec<Input<Obstacle>> = value::input(),
    KeepWithin keep_within: Vec<Input<Vec<Zone>>> = value::input(),
    VerticalBuffer vertical_buffer_m: Option<f64> = value::LENGTH,
    Qnh qnh_hpa: Option<(f64, f64)> = value::PRESSURES,
    Roads roads: Vec<Input<Vec<Road>>> = value::input(),
    RoadSpeed road_speed_m_s: Option<f64> = value::SPEED,
    RoadSpeedFrom road_speed_from: Option<String> = value::TEXT,
    RoadKinds road_kinds: Option<Input<RoadKinds>> = value::input(),
    Ride ride: Option<bool> = value::switch(false),
    LandCover land_cover: Option<Input<LandCover>> = value::input(),
    Classes classes: Option<Input<Classes>> = value::preset(),
    Cost cost: Option<Input<Layer>> = value::input(),
    Resolution resolution_m: Option<f64> = value::LENGTH,

    Wind wind: Option<Wind> = value::word(),
    Temperature temperature: Option<Temperature> = value::word(),
    WaterLevel water_level: Option<WaterLevel> = value::word(),
    StayVisible stay_visible: Vec<Place> = value::PLACE,
    StayHidden stay_hidden: Vec<Place> = value::PLACE,

    Moves moves: Option<Moves> = value::word(),
    Snap snap_m: Option<f64> = value::LENGTH,
    Smooth smooth: Option<bool> = value::switch(true),
    Weight weight: Option<f64> = value::NUMBER,
    MaxExpansions max_expansions: Option<u64> = value::whole(),
    MaxTime max_time: Option<Duration> = value::SECONDS,
    MaxMemory max_memory_bytes: Option<usize> = value::SIZE,

    Dem dem: Option<Input<Terrain>> = value::dem(),
    Crs crs: Option<String> = value::TEXT,
    CellSize cell_size_m: Option<f64> = value::LENGTH,
    ZUnit z_unit: Option<HeightUnit> = value::word(),
    Heights heights: Option<HeightDatum> = value::word(),
    ZRange z_range_m: Option<(f64, f64)> = value::RANGE,
    Encoding encoding: Option<Encoding> = value::word(),
    Nodata nodata: Option<Option<f64>> = value::NUMBER_OR_NONE,
    VoidHeight void_height_m: Option<f64> = value::LENGTH,
    Imagery imagery: Option<PathBuf> = value::PATH,

    Around around: Vec<Site> = value::SITE,
    Surround surround_m: Option<f64> = value::LENGTH,
    Offline offline: Option<bool> = value::switch(false),
    Source source: Option<String> = value::TEXT,
    Cache cache: Option<PathBuf> = value::PATH,
    CacheSize cache_bytes: Option<usize> = value::SIZE,
    Timeout timeout: Option<Duration> = value::SECONDS,
}

/// Each setting that means nothing without another.
const DEPENDENCIES: [(Setting, Setting); 5] = [
    (Setting::RoadKinds, Setting::Roads),
    (Setting::Ride, Setting::Roads),
    (Setting::RoadSpeed, Setting::Roads),
    (Setting::RoadSpeedFrom, Setting::Roads),
    (Setting::Classes, Setting::LandCover),
];

impl Request {
    /// A request with nothing set.
    pub fn new(task: Task) -> Self {
        Self {
            task,
            ..Self::default()
        }
    }

    /// Sets a field from text or a file. A list gets one more entry.
    pub fn set(&mut self, setting: Setting, value: impl Into<Value>) -> Result<()> {
        let added = self.add(setting, value.into());
        added.map_err(|error| error.for_setting(setting))
    }

    /// Whether a setting is given.
    pub fn has(&self, setting: Setting) -> bool {
        !self.get(setting).is_empty()
    }

    /// The same for another task, without the settings that this task does not take.
    #[must_use]
    pub fn for_task(mut self, task: Task) -> Self {
        self.task = task;
        for &setting in Setting::ALL.iter().filter(|&&it| !task.takes(it)) {
            self.clear(setting);
        }
        self
    }

    /// Refuses what is wrong with it whatever its files hold. Running it does this first.
    pub fn validate(&self) -> Result<()> {
        let task = self.task.name();
        for &setting in Setting::ALL {
            let problem = match self.get(setting).len() {
                0 if self.task.needs().contains(&setting) => return Err(missing(setting)),
                1.. if !self.task.takes(setting) => format!("means nothing for `{task}`. Drop it"),
                count @ 2.. if self.task.takes_only_one(setting) => {
                    format!("takes one value, and {count} were given")
                }
                _ => continue,
            };
            return Err(Error::setting(setting, problem));
        }
        self.validate_dependencies()?;
        self.validate_outputs()
    }

    pub(super) fn validate_dependencies(&self) -> Result<()> {
        let lacks = |&&(setting, other): &&_| self.has(setting) && !self.has(other);
        DEPENDENCIES
            .iter()
            .find(lacks)
            .map_or(Ok(()), |&(setting, other)| {
                let problem = message!("means nothing without {}. Give that too", other);
                Err(Error::setting(setting, problem))
            })
    }
}

/// The error for a setting that a task needs.
pub(super) fn missing(setting: Setting) -> Error {
    Error::setting(setting, "is needed, and was not given")
}
