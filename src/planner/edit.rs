//! Edits of a live planner's world, and what each of them touched.
//!
//! Nothing is changed where it lies. An edit makes a new terrain, layer and grid that share every other tile with the
//! old, so searches, routes and clones that hold the old ones keep a consistent view.

use nalgebra::{Point2, Point3};

use super::front::Planner;
use super::graph_cache::{GraphCache, GraphConfig};
use crate::error::{Error, Result};
use crate::geometry::clipped;
use crate::grid::Direction;
use crate::layers::{Zone, ZoneSet};
use crate::legs::Constraints;
use crate::message::{Setting, message};
use crate::terrain::{Frame, Layer, Terrain, Window};

/// A change to a planner's world, for [`Planner::edit`]. Values are given row by row, one for each cell of the window.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// New heights in metres, with NaN for no data.
    Heights(Window, Vec<f32>),
    /// New cost factors. If the planner had none, those outside the window are 1.
    CostFactors(Window, Vec<f32>),
    /// Which cells are now blocked. The others are opened in all of the planner's masks.
    Mask(Window, Vec<bool>),
    /// One more zone to keep out of. Give it a [name](Zone::named) if it is to be removed again.
    AddZone(Zone),
    /// Removes every zone that has this name.
    RemoveZone(String),
    /// Says that a [fixed](crate::StepCost::is_fixed) custom cost now gives other answers for the steps in these cells.
    CustomCost(Window),
}

/// What an edit touched. [`Planner::is_broken_by`] uses it to pass over the routes that are far from that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Change {
    window: Option<Window>,
}

impl Change {
    /// The cells that a leg must pass through to be affected, with the vehicle's margin. `None` if there are none.
    pub fn window(&self) -> Option<Window> {
        self.window
    }

    fn is_near(&self, frame: &Frame, points: &[Point3<f64>]) -> bool {
        let Some([first, last]) = self.window.map(Window::corners) else {
            return false;
        };
        let in_window =
            |point: Point3<f64>| frame.clamp(frame.point_to_grid(point).xy()) - first.coords;
        points
            .array_windows()
            .any(|leg: &[_; 2]| clipped(leg.map(in_window), last - first).is_some())
    }
}

impl Planner {
    /// Changes its world, and from then on plans as a new planner for that world would. Only the tiles that the edit
    /// touches are built again. If the edit is refused, nothing changes.
    ///
    /// Clones of the planner, routes, maps of reach and searches that are under way keep the world as it was.
    ///
    /// ```
    /// use switchback::{Edit, Frame, GridPoint, Planner, Terrain, Vehicle, Window};
    ///
    /// let flat = Terrain::from_fn(Frame::local(60, 60, 10.0)?, |_, _| 0.0);
    /// let mut planner = Planner::new(&flat, Vehicle::tank());
    /// let (from, to) = (GridPoint::new(5.0, 30.0), GridPoint::new(55.0, 30.0));
    /// let before = planner.plan(from, to)?;
    /// let crater = planner.edit(&Edit::Heights(Window::new(28, 28, 5, 5), vec![-20.0; 25]))?;
    /// assert!(planner.is_broken_by(&crater, before.route().points())?);
    /// assert!(planner.plan(from, to)?.route().length_m() > before.route().length_m());
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn edit(&mut self, edit: &Edit) -> Result<Change> {
        let (planner, change) = self.threads().run(|| self.edited(edit))?;
        *self = planner;
        Ok(change)
    }

    /// Whether a path that kept the limits before a change, which this planner made, breaks one now. Points are the
    /// DEM's coordinates and metres. A path that is far from the change costs next to nothing to ask about.
    pub fn is_broken_by(&self, change: &Change, points: &[Point3<f64>]) -> Result<bool> {
        Ok(change.is_near(self.terrain().frame(), points) && !self.check(points)?.is_empty())
    }

    fn edited(&self, edit: &Edit) -> Result<(Self, Change)> {
        let grid = self.grid()?;
        let earlier = grid.legs(Direction::Forwards);
        let mut config = self.graph_cache.config.clone();
        config.apply(edit)?;
        let limits = &self.settings.limits;
        let placed = &earlier.obstacles.zones;
        let keeps_zones = match edit {
            Edit::AddZone(_) | Edit::RemoveZone(_) => false,
            // A floor or a top may be measured from the ground.
            Edit::Heights(..) => config.zones.iter().all(Zone::is_at_every_height),
            _ => true,
        };
        let mut constraints =
            config.first_constraints(keeps_zones.then_some(placed), limits.max_memory_bytes)?;
        let frame = self.terrain().frame();
        let touched = self.cells_touched(edit, placed, &constraints);
        let window = touched.map(|it| it.grown(constraints.influence_cells(), frame));
        // A zone that is far from the terrain touches nothing, but an empty window would still meet a tile.
        let least = Window::new(0, 0, 1, 1);
        constraints.inherit(earlier, touched.unwrap_or(least));
        let mut settings = self.settings.clone();
        if let (Some((coarse, cell_m)), Edit::Heights(..)) = (&mut settings.coarse_ground, edit) {
            *coarse = config.terrain.coarsened(*cell_m)?;
        }
        let graph_cache =
            GraphCache::edited(&grid, config, constraints, window.unwrap_or(least), limits)?;
        Ok((
            Self {
                graph_cache,
                settings,
            },
            Change { window },
        ))
    }

    /// The cells whose ground, costs or obstacles differ. `before` are the zones before the edit.
    fn cells_touched(&self, edit: &Edit, before: &ZoneSet, after: &Constraints) -> Option<Window> {
        let config = &self.graph_cache.config;
        let frame = config.terrain.frame();
        let whole = Some(Window::whole(frame));
        let of_zones = |set: &ZoneSet, is_changed: &dyn Fn(usize) -> bool| {
            let figures = set
                .figures()
                .iter()
                .filter(|figure| is_changed(figure.zone));
            Window::around(figures.flat_map(|figure| figure.points()), frame)
        };
        match edit {
            // A hill hides ground that is far from it.
            Edit::Heights(..) if !config.observers.is_empty() => whole,
            Edit::Heights(window, _) => {
                // A wire rises and falls with the ground under its towers.
                let meets = |zone: usize| {
                    of_zones(before, &|it| it == zone)
                        .and_then(|it| it.grown(1, frame).overlap(*window))
                };
                let wires = of_zones(before, &|zone| {
                    config.zones[zone].is_spanned && meets(zone).is_some()
                });
                let corners: Vec<Point2<f64>> = wires
                    .into_iter()
                    .chain([*window])
                    .flat_map(Window::corners)
                    .collect();
                Window::around(corners, frame)
            }
            // With factors an edge is priced by shorter stretches, which changes its last digits everywhere.
            Edit::CostFactors(..) if config.factors.is_none() => whole,
            Edit::CostFactors(window, _) | Edit::Mask(window, _) | Edit::CustomCost(window) => {
                Some(*window)
            }
            Edit::AddZone(zone) if zone.is_outside() => whole,
            Edit::AddZone(_) => {
                of_zones(&after.obstacles.zones, &|zone| zone == config.zones.len())
            }
            Edit::RemoveZone(name) => {
                let is_removed = |zone: &Zone| zone.name() == Some(name);
                match config
                    .zones
                    .iter()
                    .any(|zone| is_removed(zone) && zone.is_outside())
                {
                    true => whole,
                    false => of_zones(before, &|zone| is_removed(&config.zones[zone])),
                }
            }
        }
    }
}

impl GraphConfig {
    fn apply(&mut self, edit: &Edit) -> Result<()> {
        let frame = self.terrain.frame().clone();
        match edit {
            Edit::Heights(window, heights_m) => {
                self.terrain = self.terrain.edited(*window, heights_m)?
            }
            Edit::CostFactors(window, factors) => {
                allow_window(&frame, *window, Some(factors.len()))?;
                let layer = self
                    .factors
                    .take()
                    .unwrap_or_else(|| Layer::from_fixed_fn(&frame, |_, _| 1.0));
                self.factors = Some(layer.with_values(*window, factors)?);
            }
            Edit::Mask(window, blocked) => {
                allow_window(&frame, *window, Some(blocked.len()))?;
                if self.masks.is_empty() {
                    self.masks.push(Layer::from_fixed_fn(&frame, |_, _| 0.0));
                }
                let values =
                    Vec::from_iter(blocked.iter().map(|&is_blocked| f32::from(is_blocked)));
                for mask in &mut self.masks {
                    *mask = mask.with_values(*window, &values)?;
                }
            }
            Edit::AddZone(zone) => self.zones = self.zones.iter().chain([zone]).cloned().collect(),
            Edit::RemoveZone(name) => {
                let kept = Vec::from_iter(
                    self.zones
                        .iter()
                        .filter(|zone| zone.name() != Some(name))
                        .cloned(),
                );
                if kept.len() == self.zones.len() {
                    let problem = format!("no zone is named '{name}'. Name a zone when you add it");
                    return Err(Error::setting(Setting::Avoid, problem));
                }
                self.zones = kept.into();
            }
            Edit::CustomCost(window) => allow_window(&frame, *window, None)?,
        }
        Ok(())
    }
}

impl Terrain {
    /// The same ground with other heights in a window, as [`Edit::Heights`] gives them.
    pub(crate) fn edited(&self, window: Window, heights_m: &[f32]) -> Result<Self> {
        allow_window(self.frame(), window, Some(heights_m.len()))?;
        if self.resolves_footprint() {
            let problem = message!(
                "has smoothed this ground, so its heights cannot be edited. Give a {} in its place",
                Setting::Margin
            );
            return Err(Error::setting(Setting::Footprint, problem));
        }
        self.with_heights(window, heights_m)
    }
}

fn allow_window(frame: &Frame, window: Window, value_count: Option<usize>) -> Result<()> {
    let Window {
        column,
        row,
        width,
        height,
    } = window;
    if width == 0 || height == 0 || !window.lies_in(frame) {
        let problem = format!(
            "{width} x {height} cells from {column},{row} is empty, or reaches outside the {} x {} cells. Cut it to fit",
            frame.width(),
            frame.height()
        );
        return Err(Error::setting(Setting::Window, problem));
    }
    match value_count.filter(|&count| count != width * height) {
        Some(count) => Err(Error::setting(
            Setting::Values,
            format!("{count} were given for {width} x {height} cells"),
        )),
        None => Ok(()),
    }
}
