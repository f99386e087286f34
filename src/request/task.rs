//! The jobs that a request can ask for, and the settings that each takes.

use crate::message::{Group, Setting};

/// The settings of each task that can make a mission.
const OF_A_NEW_MISSION: [Setting; 8] = [
    Setting::Autopilot,
    Setting::Altitude,
    Setting::Params,
    Setting::ReturnAltitude,
    Setting::Rally,
    Setting::SafeReturn,
    Setting::Aircraft,
    Setting::MaxWaypoints,
];

/// What a [`Request`](crate::Request) asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Task {
    /// A route from one place to another. It is a mission if an output or the autopilot calls for one.
    #[default]
    Plan,
    /// The missions that photograph an area or a corridor.
    Survey,
    /// A shorter and simpler form of a given path.
    Smooth,
    /// Each place where a route, a track or a mission breaks a limit.
    Check,
    /// A given mission, or a road's line, with heights that keep the limits.
    Lift,
    /// The cost between some sites and everywhere.
    Reach,
    /// The ground on routes that are nearly as good as the best.
    Corridor,
    /// The costs between sites.
    Matrix,
    /// A route for each row of a table.
    Batch,
    /// A description of a DEM.
    Info,
    /// An area of the Copernicus DEM, as a file.
    Fetch,
}

impl Task {
    /// Every task.
    pub const ALL: &[Self] = &[
        Self::Info,
        Self::Fetch,
        Self::Plan,
        Self::Survey,
        Self::Smooth,
        Self::Check,
        Self::Lift,
        Self::Reach,
        Self::Corridor,
        Self::Matrix,
        Self::Batch,
    ];

    /// Its name in a request file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Survey => "survey",
            Self::Smooth => "smooth",
            Self::Check => "check",
            Self::Lift => "lift",
            Self::Reach => "reach",
            Self::Corridor => "corridor",
            Self::Matrix => "matrix",
            Self::Batch => "batch",
            Self::Info => "info",
            Self::Fetch => "fetch",
        }
    }

    /// The task that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.name() == name)
    }

    /// The settings that it takes, in the order of a help text.
    pub fn settings(self) -> impl Iterator<Item = Setting> {
        let all = Setting::ALL.iter().copied();
        all.filter(move |&setting| self.takes(setting))
    }

    /// Whether a setting means anything for it.
    pub fn takes(self, setting: Setting) -> bool {
        match setting.group() {
            Group::Downloads => true,
            Group::Dem => self != Self::Fetch,
            Group::Vehicle | Group::Ground | Group::Conditions => {
                !matches!(self, Self::Info | Self::Fetch)
            }
            Group::Search if matches!(self, Self::Plan | Self::Batch) => true,
            Group::Task
                if matches!(self, Self::Plan | Self::Survey | Self::Smooth)
                    && OF_A_NEW_MISSION.contains(&setting) =>
            {
                true
            }
            Group::Search | Group::Task => self.own_settings().contains(&setting),
            Group::Tool | Group::Argument => false,
        }
    }

    fn own_settings(self) -> &'static [Setting] {
        use Setting::*;
        match self {
            Self::Plan => &[
                From,
                To,
                Via,
                AnyOrder,
                FromHeading,
                ToHeading,
                Explain,
                Output,
                Mission,
                Legs,
                Alternatives,
                Curves,
                Stakes,
            ],
            Self::Survey => &[
                From,
                Shape,
                Sensor,
                Gsd,
                Height,
                Overlap,
                Width,
                Angle,
                Crosshatch,
                FromHeading,
                ToHeading,
                Output,
                MaxExpansions,
                MaxMemory,
            ],
            Self::Smooth => &[Route, Line, Output, Mission, Legs, Curves, Stakes],
            Self::Check => &[
                Route,
                Line,
                Home,
                Output,
                Autopilot,
                Params,
                ReturnAltitude,
                Rally,
            ],
            Self::Lift => &[
                Route,
                Line,
                Home,
                Output,
                Autopilot,
                Params,
                ReturnAltitude,
                Rally,
                Aircraft,
                Curves,
                Stakes,
            ],
            Self::Reach => &[
                From,
                To,
                Output,
                Nearest,
                Count,
                Isochrones,
                MaxCost,
                Snap,
                Moves,
                MaxExpansions,
                MaxMemory,
            ],
            Self::Corridor => &[
                From,
                To,
                Within,
                Output,
                Snap,
                Moves,
                MaxExpansions,
                MaxMemory,
            ],
            Self::Matrix => &[
                From,
                To,
                Output,
                MaxCost,
                Snap,
                Moves,
                MaxExpansions,
                MaxMemory,
            ],
            Self::Batch => &[Trips, Output, Threads, Shard, Prepare],
            Self::Info => &[At],
            Self::Fetch => &[Output],
        }
    }

    /// The settings that it cannot do without. A reach needs either its starts or its goals as well.
    pub fn needs(self) -> &'static [Setting] {
        use Setting::*;
        match self {
            Self::Plan | Self::Corridor => &[Dem, Vehicle, From, To],
            Self::Smooth | Self::Check | Self::Lift => &[Dem, Vehicle, Route],
            Self::Survey => &[Dem, Vehicle, Shape, From, Sensor],
            Self::Reach => &[Dem, Vehicle],
            Self::Matrix => &[Dem, Vehicle, From],
            Self::Batch => &[Dem, Vehicle, Trips],
            Self::Info => &[Dem],
            Self::Fetch => &[Around, Output],
        }
    }

    /// Whether it takes just one of a setting of which other tasks take a list.
    pub fn takes_only_one(self, setting: Setting) -> bool {
        matches!(
            (self, setting),
            (Self::Plan | Self::Survey | Self::Corridor, Setting::From)
                | (Self::Corridor, Setting::To)
                | (Self::Fetch, Setting::Output)
        )
    }
}
