//! MAVLink missions, whichever file holds them: from a route, and back to the path that is travelled.

use nalgebra::Point3;

use super::{Altitude, ExportOptions, rounded_m, wgs84};
use crate::{LatLon, Route, Terrain};

pub(super) const WAYPOINT: u16 = 16;
const LOITER: u16 = 17;
const LOITER_TIME: u16 = 19;
const RETURN_TO_LAUNCH: u16 = 20;
const LAND: u16 = 21;
const TAKE_OFF: u16 = 22;
const VTOL_TAKE_OFF: u16 = 84;
const VTOL_LAND: u16 = 85;
const DELAY: u16 = 93;
/// Commands above this one do not navigate.
const LAST_NAVIGATION: u16 = 95;

/// Commands whose path the file does not give as straight legs.
const REFUSED: [(u16, &str); 10] = [
    (18, "NAV_LOITER_TURNS"),
    (30, "NAV_CONTINUE_AND_CHANGE_ALT"),
    (31, "NAV_LOITER_TO_ALT"),
    (82, "NAV_SPLINE_WAYPOINT"),
    (113, "CONDITION_CHANGE_ALT"),
    (177, "DO_JUMP"),
    (179, "DO_SET_HOME"),
    (186, "DO_CHANGE_ALTITUDE"),
    (192, "DO_REPOSITION"),
    (601, "DO_JUMP_TAG"),
];

pub(super) const FRAME_SEA: u16 = 0;
pub(super) const FRAME_HOME: u16 = 3;
const FRAME_TERRAIN: u16 = 10;

const ITEM_CAPS: [(usize, &str); 3] = [
    (99, "99 in DJI's first waypoint API"),
    (500, "500 in PX4 by default"),
    (700, "about 700 in ArduPilot"),
];

#[derive(Debug, Clone, Copy)]
pub(super) struct Item {
    pub command: u16,
    pub frame: u16,
    /// Zeros or NaN mean where the vehicle already is.
    pub at: LatLon,
    pub altitude_m: f64,
}

pub(super) struct Mission {
    pub home: LatLon,
    /// Above sea level.
    pub home_m: f64,
    pub items: Vec<Item>,
}

impl Mission {
    pub fn of(
        route: &Route,
        options: &ExportOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, String> {
        let flies = route.vehicle().flies();
        // Home, take-off and landing take up items too.
        let line = wgs84::line(
            route,
            options
                .max_waypoints
                .saturating_sub(if flies { 3 } else { 1 }),
            notes,
        )?;
        let ground_m =
            |index: usize| rounded_m(wgs84::ground_m(route.terrain(), route.points()[index]));
        let (home_m, landing_m) = (ground_m(0), ground_m(route.len() - 1));
        if line
            .iter()
            .map(|fix| fix.altitude_m)
            .chain([home_m, landing_m])
            .any(|height_m| !height_m.is_finite())
        {
            return Err("a mission needs the ground's height, and the route meets no data. Keep it on the DEM".into());
        }
        let (frame, zero_m, datum) = match options.altitude {
            Altitude::Sea => (FRAME_SEA, 0.0, "sea level, on the DEM's datum".to_owned()),
            Altitude::Home => (
                FRAME_HOME,
                home_m,
                format!("home, the ground at the start ({home_m:.1} m)"),
            ),
        };
        let item = |command, at, above_sea_m: f64| Item {
            command,
            frame,
            at,
            altitude_m: rounded_m(above_sea_m - zero_m),
        };
        let (start, end) = (line[0], line[line.len() - 1]);
        // The start is a waypoint too: an autopilot may end its take-off elsewhere, which would skew the first leg.
        let mut items = Vec::from_iter(flies.then(|| item(TAKE_OFF, start.at, start.altitude_m)));
        items.extend(
            line.iter()
                .map(|fix| item(WAYPOINT, fix.at, fix.altitude_m)),
        );
        items.extend(flies.then(|| item(LAND, end.at, landing_m)));
        notes.push(format!(
            "note: mission altitudes are above {datum}. A DEM does not know trees, wires, buildings, wind or its own \
             height error"
        ));
        let passed: Vec<_> = ITEM_CAPS
            .iter()
            .filter(|(cap, _)| items.len() > *cap)
            .map(|&(_, name)| name)
            .collect();
        if !passed.is_empty() {
            let (count, caps) = (items.len(), passed.join(", "));
            notes.push(format!("warning: the mission has {count} items, over the cap of {caps}. Try --max-waypoints"));
        }
        Ok(Self {
            home: start.at,
            home_m,
            items,
        })
    }

    /// The path that the vehicle takes, in the DEM's coordinates and metres above sea level.
    pub fn path(&self, terrain: &Terrain) -> Result<Vec<Point3<f64>>, String> {
        let mut path = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let points = self.follow(item, path.last().copied(), terrain);
            path.extend(points.map_err(|problem| format!("item {}: {problem}", index + 1))?);
        }
        if path.len() > 2 {
            let first = path[0];
            path.dedup();
            path.resize(path.len().max(2), first);
        }
        Ok(path)
    }

    /// Home, on the ground: an autopilot measures from where it is armed, whatever height the file gives.
    fn home(&self, terrain: &Terrain) -> Result<Point3<f64>, String> {
        let first = self
            .items
            .iter()
            .find(|item| matches!(item.command, TAKE_OFF | VTOL_TAKE_OFF));
        let home = [Some(self.home), first.map(|item| item.at)]
            .into_iter()
            .flatten()
            .find(is_given);
        let home = home.ok_or(
            "needs the home position, which the file lacks. Set home in the ground station",
        )?;
        Ok(grounded(
            terrain,
            wgs84::on_map(terrain.frame(), home, self.home_m)?,
        ))
    }

    /// The points that one item adds to a path that has reached `last`.
    fn follow(
        &self,
        item: &Item,
        last: Option<Point3<f64>>,
        terrain: &Terrain,
    ) -> Result<Vec<Point3<f64>>, String> {
        let here = || last.map_or_else(|| self.home(terrain), Ok);
        let place = || {
            if is_given(&item.at) {
                wgs84::on_map(terrain.frame(), item.at, f64::NAN)
            } else {
                here()
            }
        };
        let target = || {
            let at = place()?;
            // Each frame has a twin with integer coordinates.
            let zero_m = match item.frame {
                FRAME_SEA | 5 => 0.0,
                FRAME_HOME | 6 => self.home(terrain)?.z,
                FRAME_TERRAIN | 11 => wgs84::ground_m(terrain, at),
                other => {
                    return Err(format!(
                        "frame {other} is not above sea (0), home (3) or terrain (10). Use one"
                    ));
                }
            };
            Ok(at_height(at, zero_m + item.altitude_m))
        };
        let land_at = |at: Point3<f64>| {
            let above = at_height(at, here()?.z);
            Ok(vec![above, grounded(terrain, above)])
        };
        let refused = REFUSED
            .iter()
            .find(|(command, _)| *command == item.command)
            .map(|&(_, name)| name);
        match item.command {
            WAYPOINT | LOITER | LOITER_TIME => Ok(vec![target()?]),
            TAKE_OFF | VTOL_TAKE_OFF => {
                let (from, to) = (here()?, target()?);
                Ok(vec![from, at_height(from, to.z), to])
            }
            LAND | VTOL_LAND => land_at(place()?),
            RETURN_TO_LAUNCH => land_at(self.home(terrain)?),
            command if refused.is_none() && (command == DELAY || command > LAST_NAVIGATION) => {
                Ok(Vec::new())
            }
            command => Err(format!(
                "command {command} ({}) takes a path that cannot be checked. Replace it with plain waypoints",
                refused.unwrap_or("navigation of another kind")
            )),
        }
    }
}

fn is_given(at: &LatLon) -> bool {
    !(at.lat == 0.0 && at.lon == 0.0 || at.lat.is_nan() && at.lon.is_nan())
}

/// Rounded, so that one height reached in two frames is the same point.
fn at_height(at: Point3<f64>, altitude_m: f64) -> Point3<f64> {
    Point3::new(at.x, at.y, rounded_m(altitude_m))
}

fn grounded(terrain: &Terrain, at: Point3<f64>) -> Point3<f64> {
    at_height(
        at,
        Some(wgs84::ground_m(terrain, at))
            .filter(|ground_m| !ground_m.is_nan())
            .unwrap_or(at.z),
    )
}
