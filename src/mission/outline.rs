//! A mission as the straight lines between its items, for callers that want a list of points and have no vehicle.

use nalgebra::Point3;

use super::model::{Item, Mission, command, frame};
use crate::route::wgs84;
use crate::terrain::Terrain;

impl Mission {
    /// In the DEM's coordinates and metres above sea level. Take-off and landing are vertical.
    pub(crate) fn outline(&self, terrain: &Terrain) -> Result<Vec<Point3<f64>>, String> {
        let mut path = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let points = self.points_of(item, path.last().copied(), terrain);
            path.extend(points.map_err(|problem| format!("{}: {problem}", self.label(index)))?);
        }
        if path.len() > 2 {
            let first = path[0];
            path.dedup();
            path.resize(path.len().max(2), first);
        }
        Ok(path)
    }

    /// The points that one item adds to a path that has reached `last`.
    fn points_of(
        &self,
        item: &Item,
        last: Option<Point3<f64>>,
        terrain: &Terrain,
    ) -> Result<Vec<Point3<f64>>, String> {
        let home = || {
            self.home_point(terrain)
                .map(|home| at_height(terrain.frame().point_to_map(home), home.z))
        };
        let here = || last.map_or_else(home, Ok);
        let place = || {
            item.place()
                .map_or_else(here, |at| wgs84::on_map(terrain.frame(), at, f64::NAN))
        };
        let target = || {
            let at = place()?;
            let zero_m = match frame::plain(item.frame) {
                frame::SEA => 0.0,
                frame::HOME => home()?.z,
                frame::TERRAIN => wgs84::ground_m(terrain, at),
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
            let ground_m = Some(wgs84::ground_m(terrain, at)).filter(|ground_m| !ground_m.is_nan());
            Ok(vec![above, at_height(at, ground_m.unwrap_or(above.z))])
        };
        match item.command {
            command::WAYPOINT | command::LOITER | command::LOITER_TIME => Ok(vec![target()?]),
            command::TAKE_OFF | command::VTOL_TAKE_OFF => {
                let from = here()?;
                let to = target()?;
                Ok(vec![from, at_height(from, to.z), to])
            }
            command::LAND | command::VTOL_LAND => land_at(place()?),
            command::RETURN_TO_LAUNCH => land_at(home()?),
            number if command::is_aside(number) => Ok(Vec::new()),
            _ => Err(format!(
                "{}, so the mission is not a list of straight legs. Use `check` or `lift` on it (Mission::open in Rust)",
                item.describe()
            )),
        }
    }
}

/// Rounded, so that one height reached in two frames is the same point.
fn at_height(at: Point3<f64>, altitude_m: f64) -> Point3<f64> {
    Point3::new(at.x, at.y, wgs84::rounded_m(altitude_m))
}
