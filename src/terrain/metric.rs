//! How long a step in the grid is on the ground.

use nalgebra::{Matrix2, Point2, Vector2};

/// Turns a step in cells into metres, in a square frame whose first axis runs along the rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Metric {
    pub column_m: f64,
    /// How far along the rows a step of one row moves: 0 unless the grid is skewed.
    pub skew_m: f64,
    pub row_m: f64,
}

impl Metric {
    /// From any matrix whose columns are one column's and one row's step in metres.
    pub fn of(steps: Matrix2<f64>) -> Self {
        let column_m = steps.column(0).norm();
        Self {
            column_m,
            skew_m: steps.column(0).dot(&steps.column(1)) / column_m,
            row_m: steps.determinant().abs() / column_m,
        }
    }

    #[inline]
    pub fn metres(&self, cells: Vector2<f64>) -> Vector2<f64> {
        Vector2::new(
            self.column_m * cells.x + self.skew_m * cells.y,
            self.row_m * cells.y,
        )
    }

    #[inline]
    pub fn cells(&self, metres: Vector2<f64>) -> Vector2<f64> {
        let rows = metres.y / self.row_m;
        Vector2::new((metres.x - self.skew_m * rows) / self.column_m, rows)
    }

    #[inline]
    pub fn length_m(&self, cells: Vector2<f64>) -> f64 {
        self.metres(cells).norm()
    }

    /// The side of a square cell of the same area.
    pub fn cell_m(&self) -> f64 {
        (self.column_m * self.row_m).sqrt()
    }

    /// The most columns and rows that a distance can span.
    pub fn span(&self, distance_m: f64) -> Vector2<f64> {
        Vector2::new(
            (self.skew_m / self.row_m).hypot(1.0) / self.column_m,
            1.0 / self.row_m,
        ) * distance_m
    }

    /// The steepest grade of ground that rises by `gradient` metres a column and a row.
    pub fn grade(&self, gradient: Vector2<f64>) -> f64 {
        self.uphill(gradient).norm()
    }

    /// The way up such ground, in metres. Its length is the grade.
    #[inline]
    pub fn uphill(&self, gradient: Vector2<f64>) -> Vector2<f64> {
        let along_rows = gradient.x / self.column_m;
        Vector2::new(
            along_rows,
            (gradient.y - self.skew_m * along_rows) / self.row_m,
        )
    }

    /// What turns a gradient into grades along and across `step`, which must not be zero.
    #[inline]
    pub fn heading(&self, step: Vector2<f64>) -> Heading {
        let metres = self.metres(step);
        let run_m = metres.norm();
        let per_m = 1.0 / run_m;
        Heading {
            run_m,
            along: step * per_m,
            across: self.cells(Vector2::new(metres.y, -metres.x) * per_m),
        }
    }

    #[inline]
    fn towards(&self, other: &Self, fraction: f64) -> Self {
        Self {
            column_m: self.column_m + (other.column_m - self.column_m) * fraction,
            skew_m: self.skew_m + (other.skew_m - self.skew_m) * fraction,
            row_m: self.row_m + (other.row_m - self.row_m) * fraction,
        }
    }

    /// The least factor by which this metric stretches a step, compared with `other`.
    pub fn least_stretch(&self, other: &Self) -> f64 {
        let relative = Matrix2::from_columns(
            &[Vector2::x(), Vector2::y()].map(|unit| self.metres(other.cells(unit))),
        );
        let sum = (relative.m11 + relative.m22).hypot(relative.m12);
        let difference = (relative.m11 - relative.m22).hypot(relative.m12);
        (sum - difference) / 2.0
    }
}

/// A step's length, and a metre along and across it in cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heading {
    pub run_m: f64,
    pub along: Vector2<f64>,
    pub across: Vector2<f64>,
}

/// The metric everywhere on a raster, interpolated from a lattice of exact values.
#[derive(Debug)]
pub(crate) struct MetricField {
    nodes: Box<[[Metric; NODES]; NODES]>,
    nodes_per_cell: Vector2<f64>,
    /// Never longer than the true metric, so that estimates made with it stay under the truth.
    pub least: Metric,
    /// How many cells a leg may cross on one metric.
    pub steady_cells: f64,
    /// The most that the scale changes from one cell to the next, as a fraction.
    pub change_per_cell: f64,
}

const NODES: usize = 17;
/// The change of scale that a leg may ignore: 0.003 degree of slope at most.
const IGNORED_SCALE_CHANGE: f64 = 1e-4;

impl MetricField {
    pub fn sample(
        last: Vector2<f64>,
        exact: impl Fn(Point2<f64>) -> Option<Metric>,
    ) -> Option<Self> {
        let spacing = last / (NODES - 1) as f64;
        let usable = |at: Point2<f64>| {
            exact(at).filter(|m| m.column_m > 0.0 && m.row_m > 0.0 && m.cell_m().is_finite())
        };
        let middle = usable((last / 2.0).into())?;
        let nodes: [[Metric; NODES]; NODES] = std::array::from_fn(|j| {
            // A corner may lie where the projection is undefined, or on a pole.
            std::array::from_fn(|i| {
                usable(Point2::new(i as f64 * spacing.x, j as f64 * spacing.y)).unwrap_or(middle)
            })
        });
        let all = || nodes.iter().flatten();
        let smallest = all().fold(middle, |least, node| Metric {
            column_m: least.column_m.min(node.column_m),
            row_m: least.row_m.min(node.row_m),
            ..least
        });
        let shrink = all()
            .map(|node| node.least_stretch(&smallest))
            .fold(1.0, f64::min);
        let least = Metric {
            column_m: 0.0,
            skew_m: 0.0,
            row_m: 0.0,
        }
        .towards(&smallest, shrink);
        let change = |a: &Metric, b: &Metric| 1.0 - a.least_stretch(b).min(b.least_stretch(a));
        let mut change_per_cell = 1e-12_f64;
        for (line, node) in (0..NODES).flat_map(|line| (1..NODES).map(move |node| (line, node))) {
            change_per_cell = change_per_cell
                .max(change(&nodes[line][node - 1], &nodes[line][node]) / spacing.x)
                .max(change(&nodes[node - 1][line], &nodes[node][line]) / spacing.y);
        }
        Some(Self {
            nodes: Box::new(nodes),
            nodes_per_cell: spacing.map(f64::recip),
            least,
            change_per_cell,
            steady_cells: (2.0 * IGNORED_SCALE_CHANGE / change_per_cell).max(8.0),
        })
    }

    #[inline]
    pub fn at(&self, at: Point2<f64>) -> Metric {
        let place = |nodes: f64| {
            let nodes = nodes.clamp(0.0, (NODES - 1) as f64);
            let before = (nodes as i32 as usize).min(NODES - 2);
            (before, nodes - before as f64)
        };
        let ((i, right), (j, down)) = (
            place(at.x * self.nodes_per_cell.x),
            place(at.y * self.nodes_per_cell.y),
        );
        let along = |line: &[Metric; NODES]| line[i].towards(&line[i + 1], right);
        along(&self.nodes[j]).towards(&along(&self.nodes[j + 1]), down)
    }
}
