//! Where a raster lies: conversions between cells, map coordinates, latitude and longitude, and metres.

use std::sync::{Arc, OnceLock};

use nalgebra::{Matrix2, Point2, Point3, Vector2};

use super::body::EARTH_GRAVITY_M_S2;
use super::compass::Compass;
use super::metric::{Metric, MetricField};
use super::{Crs, GridPoint, LatLon, Location, MapPoint};
use crate::message::{Setting, message};
use crate::{Error, Result};

/// The most columns or rows of a raster.
pub(crate) const LONGEST_SIDE: usize = 1_000_000;
/// The most cells of a raster.
pub(crate) const MOST_CELLS: u64 = 50_000_000_000;
/// A point this near a cell's centre is that centre, written with too few digits.
const SNAP_CELLS: f64 = 1e-4;

/// A raster's size and its place in the world. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Frame {
    width: usize,
    height: usize,
    /// The map position of the top left cell's outer corner.
    corner: Point2<f64>,
    to_map: Matrix2<f64>,
    to_grid: Matrix2<f64>,
    crs: Option<Crs>,
    metric: Arc<MetricField>,
    compass: Arc<OnceLock<Compass>>,
}

impl Frame {
    /// Square cells with no georeference: the lower left corner is at 0,0 and y points north.
    pub fn local(width: usize, height: usize, cell_m: f64) -> Result<Self> {
        Self::new(
            width,
            height,
            [0.0, cell_m, 0.0, height as f64 * cell_m, 0.0, -cell_m],
            None,
        )
    }

    /// `transform` is in GDAL's order: the top left corner's x, x per column, x per row, then the same for y.
    /// With no `crs` its unit is the metre.
    pub fn new(width: usize, height: usize, transform: [f64; 6], crs: Option<Crs>) -> Result<Self> {
        Self::check_size(width, height)?;
        let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = transform;
        let (corner, to_map) = (
            Point2::new(x, y),
            Matrix2::new(x_per_column, x_per_row, y_per_column, y_per_row),
        );
        let to_grid = to_map
            .try_inverse()
            .filter(|m| m.iter().chain(&transform).all(|value| value.is_finite()));
        let to_grid = to_grid.ok_or_else(|| {
            Error::setting(
                Setting::CellSize,
                "the cells have no size; give one above 0",
            )
        })?;
        let on_map = |at: Point2<f64>| {
            let map = corner + to_map * at.coords.add_scalar(0.5);
            MapPoint::new(map.x, map.y)
        };
        let last = Vector2::new(width as f64 - 1.0, height as f64 - 1.0);
        let crs = crs.map(|crs| crs.near(on_map((last / 2.0).into())));
        let metric = MetricField::sample(last, |at| {
            let metres_per_unit = crs.as_ref().map_or(Some(Matrix2::identity()), |crs| {
                crs.metres_per_unit(on_map(at))
            })?;
            Some(Metric::of(metres_per_unit * to_map))
        });
        let metric =
            metric.filter(|field| (1e-6..1e7).contains(&field.at((last / 2.0).into()).cell_m()));
        let metric = metric.ok_or_else(|| {
            Error::setting(
                Setting::Crs,
                "the raster's coordinates and cell size do not fit its CRS; give the right one",
            )
        })?;
        Ok(Self {
            width,
            height,
            corner,
            to_map,
            to_grid,
            crs,
            metric: Arc::new(metric),
            compass: Arc::default(),
        })
    }

    pub(crate) fn check_size(width: usize, height: usize) -> Result<()> {
        let problem = if width.min(height) < 2 {
            "ground needs at least 2 x 2".to_owned()
        } else if width.max(height) > LONGEST_SIDE || width as u64 * height as u64 > MOST_CELLS {
            format!("the most is {LONGEST_SIDE} a side and {MOST_CELLS} in all. Crop it")
        } else {
            return Ok(());
        };
        Err(Error::setting(
            Setting::Frame,
            format!("the raster has {width} x {height} cells; {problem}"),
        ))
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The coordinate reference system, if there is one.
    pub fn crs(&self) -> Option<&Crs> {
        self.crs.as_ref()
    }

    /// The transform from cells to the map, as [`Frame::new`] takes it.
    pub fn transform(&self) -> [f64; 6] {
        [
            self.corner.x,
            self.to_map.m11,
            self.to_map.m12,
            self.corner.y,
            self.to_map.m21,
            self.to_map.m22,
        ]
    }

    /// A cell's width and height on the ground, in metres, at the raster's middle.
    pub fn cell_m(&self) -> [f64; 2] {
        let metric = self.middle_metric();
        [metric.length_m(Vector2::x()), metric.length_m(Vector2::y())]
    }

    /// Gravity on the body that the map is of. It is the Earth's if the body is not known.
    pub fn gravity_m_s2(&self) -> f64 {
        self.crs
            .as_ref()
            .and_then(Crs::gravity_m_s2)
            .unwrap_or(EARTH_GRAVITY_M_S2)
    }

    /// From cells to the DEM's coordinates.
    pub fn to_map(&self, at: GridPoint) -> MapPoint {
        let map = self.corner + self.to_map * Vector2::new(at.column + 0.5, at.row + 0.5);
        MapPoint::new(map.x, map.y)
    }

    /// From the DEM's coordinates to cells. The result may be outside the raster.
    pub fn to_grid(&self, at: MapPoint) -> GridPoint {
        let cells = self.to_grid * (Point2::new(at.x, at.y) - self.corner);
        GridPoint::new(cells.x - 0.5, cells.y - 0.5)
    }

    /// From the DEM's coordinates to WGS84, if the CRS is known.
    pub fn to_lat_lon(&self, at: MapPoint) -> Option<LatLon> {
        self.crs.as_ref()?.to_lat_lon(at)
    }

    /// From WGS84 to the DEM's coordinates, if the CRS is known.
    pub fn from_lat_lon(&self, at: LatLon) -> Option<MapPoint> {
        let crs = self.crs.as_ref()?;
        let mut map = crs.to_map(at)?;
        if crs.is_geographic() {
            // Some rasters count longitude from 0 to 360, or run across the date line.
            let middle = self.to_map(Point2::from(self.last() / 2.0).into());
            map.x += ((middle.x - map.x) / 360.0).round() * 360.0;
        }
        Some(map)
    }

    /// The place in cells. One in the outer half cell moves onto the ground; one beyond it is an error.
    pub fn locate(&self, at: impl Into<Location>) -> Result<GridPoint> {
        let at = at.into();
        if let Some(inside) = self.inside(at) {
            return Ok(inside.into());
        }
        let extent = self.extent();
        let problem = match at {
            Location::LatLon(_)
                if self
                    .to_lat_lon(self.to_map(Point2::from(self.last() / 2.0).into()))
                    .is_none() =>
            {
                message!(
                    "the DEM has no known CRS, so {at} cannot be placed on it. Give {}, or a point as xy:X,Y or \
                 cell:COLUMN,ROW. It covers {extent}",
                    Setting::Crs
                )
            }
            Location::LatLon(LatLon { lat, lon })
                if self.inside(LatLon::new(lon, lat).into()).is_some() =>
            {
                message!(
                    "{at} has latitude and longitude swapped; write {lon},{lat}. The DEM covers {extent}"
                )
            }
            Location::LatLon(LatLon { lat, lon })
                if self.inside(MapPoint::new(lat, lon).into()).is_some() =>
            {
                message!(
                    "{at} is outside the DEM as LAT,LON; for its own coordinates write xy:{at}. It covers {extent}"
                )
            }
            _ => message!("{at} is outside the DEM, which covers {extent}"),
        };
        Err(Error::setting(Setting::Point, problem))
    }

    fn inside(&self, at: Location) -> Option<Point2<f64>> {
        let cells = Point2::from(match at {
            Location::LatLon(at) if at.lat.abs() > 90.0 || at.lon.abs() > 360.0 => return None,
            Location::LatLon(at) => self.to_grid(self.from_lat_lon(at)?),
            Location::Map(at) => self.to_grid(at),
            Location::Grid(at) => at,
        });
        let (on_ground, centre) = (self.clamp(cells), self.clamp(cells.map(f64::round)));
        let within = (on_ground - cells)
            .iter()
            .all(|cells| cells.abs() <= 0.5 + SNAP_CELLS);
        within.then(|| {
            if (centre - on_ground).amax() < SNAP_CELLS {
                centre
            } else {
                on_ground
            }
        })
    }

    /// The raster's bounds in words, in each way that a point may be given.
    pub(crate) fn extent(&self) -> String {
        let (right, bottom) = (self.width as f64 - 0.5, self.height as f64 - 0.5);
        let corners = [(-0.5, -0.5), (right, -0.5), (-0.5, bottom), (right, bottom)]
            .map(|(column, row)| self.to_map(GridPoint::new(column, row)));
        let span = |values: [f64; 4], digits: usize| {
            let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| {
                (low.min(v), high.max(v))
            });
            format!("{low:.digits$} to {high:.digits$}")
        };
        let digits = if self.crs.as_ref().is_some_and(Crs::is_geographic) {
            4
        } else {
            0
        };
        let own = format!(
            "x {}, y {}; cells 0,0 to {},{}",
            span(corners.map(|at| at.x), digits),
            span(corners.map(|at| at.y), digits),
            self.width - 1,
            self.height - 1
        );
        match corners.map(|at| self.to_lat_lon(at)) {
            [Some(a), Some(b), Some(c), Some(d)] => {
                let [lat, lon] = [[a, b, c, d].map(|at| at.lat), [a, b, c, d].map(|at| at.lon)];
                format!(
                    "latitude {}, longitude {} ({own})",
                    span(lat, 4),
                    span(lon, 4)
                )
            }
            _ => own,
        }
    }

    /// The metres east and north from one place to another, measured midway between them.
    pub fn offset_m(&self, from: GridPoint, to: GridPoint) -> Vector2<f64> {
        let (from, to) = (Point2::from(from), Point2::from(to));
        self.east_north_per_cell(nalgebra::center(&from, &to)) * (to - from)
    }

    /// From columns and rows to metres east and north, near a place.
    pub(crate) fn to_metres(&self, at: Point2<f64>) -> Matrix2<f64> {
        let step_m = |cells: Vector2<f64>| self.offset_m((at - cells).into(), (at + cells).into());
        Matrix2::from_columns(&[step_m(Vector2::x() / 2.0), step_m(Vector2::y() / 2.0)])
    }

    /// A place in cells, on the raster or beyond it, if the CRS can hold it.
    pub(crate) fn position(&self, at: Location) -> Option<Point2<f64>> {
        let cell = match at {
            Location::LatLon(at) => self.to_grid(self.from_lat_lon(at)?),
            Location::Map(at) => self.to_grid(at),
            Location::Grid(at) => at,
        };
        (cell.column + cell.row).is_finite().then(|| cell.into())
    }

    /// The metres from one place to another seen from above: the length of [`Frame::offset_m`].
    pub fn distance_m(&self, from: GridPoint, to: GridPoint) -> f64 {
        self.offset_m(from, to).norm()
    }

    /// The place that lies so many metres east and north of another, for distances of up to a few kilometres.
    pub fn moved(&self, from: GridPoint, east_north_m: Vector2<f64>) -> GridPoint {
        let to_cells = self
            .east_north_per_cell(from.into())
            .try_inverse()
            .unwrap_or_else(Matrix2::zeros);
        (Point2::from(from) + to_cells * east_north_m).into()
    }

    fn east_north_per_cell(&self, at: Point2<f64>) -> Matrix2<f64> {
        if self.crs.is_none() {
            return self.to_map;
        }
        let exact = |at| self.exact_east_north_per_cell(at);
        self.compass
            .get_or_init(|| Compass::sample(self.last(), exact))
            .at(at)
            .unwrap_or_else(|| exact(at))
    }

    fn exact_east_north_per_cell(&self, at: Point2<f64>) -> Matrix2<f64> {
        let metres_per_unit = self
            .crs
            .as_ref()
            .and_then(|crs| crs.metres_per_unit(self.to_map(at.into())));
        metres_per_unit.unwrap_or_else(Matrix2::identity) * self.to_map
    }

    /// The last cell's column and row, where the ground ends.
    pub fn last(&self) -> Vector2<f64> {
        Vector2::new(self.width as f64 - 1.0, self.height as f64 - 1.0)
    }

    /// The nearest column and row that are on the ground.
    pub fn clamp(&self, at: Point2<f64>) -> Point2<f64> {
        Point2::new(
            at.x.clamp(0.0, self.last().x),
            at.y.clamp(0.0, self.last().y),
        )
    }

    #[inline]
    pub(crate) fn holds(&self, at: Point2<f64>) -> bool {
        at.x >= 0.0 && at.y >= 0.0 && at.x <= self.last().x && at.y <= self.last().y
    }

    #[inline]
    pub(crate) fn metric(&self, at: Point2<f64>) -> Metric {
        self.metric.at(at)
    }

    /// How many columns and rows a circle of this radius reaches to each side of a place.
    pub fn span_cells(&self, at: Point2<f64>, radius_m: f64) -> Vector2<f64> {
        self.metric(at).span(radius_m)
    }

    pub(crate) fn middle_metric(&self) -> Metric {
        self.metric((self.last() / 2.0).into())
    }

    pub(crate) fn metric_field(&self) -> &MetricField {
        &self.metric
    }

    /// Into how many equal parts a leg must be cut for one metric to measure a margin beside each.
    #[inline]
    pub(crate) fn steady_parts(&self, [from, to]: [Point2<f64>; 2]) -> u32 {
        /// Half of what the planner adds to a margin, either side of a part's middle.
        const SCALE_CHANGE: f64 = 1e-3;
        /// Beside a pole the scale changes without bound.
        const MOST_PARTS: f64 = 4096.0;
        ((to - from).abs().sum() * self.metric.change_per_cell / SCALE_CHANGE).min(MOST_PARTS)
            as u32
            + 1
    }

    /// The length of a leg seen from above.
    #[inline]
    pub(crate) fn run_m(&self, from: Point2<f64>, to: Point2<f64>) -> f64 {
        self.metric(nalgebra::center(&from, &to))
            .length_m(to - from)
    }

    /// A point of a path, from cells to the DEM's coordinates.
    pub fn point_to_map(&self, at: Point3<f64>) -> Point3<f64> {
        let map = self.to_map(at.xy().into());
        Point3::new(map.x, map.y, at.z)
    }

    /// A point of a path, from the DEM's coordinates to cells.
    pub fn point_to_grid(&self, at: Point3<f64>) -> Point3<f64> {
        let cells = self.to_grid(MapPoint::new(at.x, at.y));
        Point3::new(cells.column, cells.row, at.z)
    }
}
