//! Which way east and north lie in the grid, without asking the projection each time.

use nalgebra::{Matrix2, Point2, Vector2};

const SQUARES: usize = 16;
/// Small enough that the errors along both axes together stay under 0.01%.
const MOST_ERROR: f64 = 2e-5;

/// The metres east and north in a column and a row, interpolated from a lattice of exact values.
#[derive(Debug)]
pub(super) struct Compass {
    /// The corners of each square, row by row, or `None` where the projection bends too much.
    squares: Vec<Option<[Matrix2<f64>; 4]>>,
    squares_per_cell: Vector2<f64>,
}

impl Compass {
    pub fn sample(last: Vector2<f64>, exact: impl Fn(Point2<f64>) -> Matrix2<f64>) -> Self {
        let spacing = last / SQUARES as f64;
        let exact = |x: f64, y: f64| exact(Point2::new(x * spacing.x, y * spacing.y));
        let nodes: Vec<Vec<_>> = (0..=SQUARES)
            .map(|j| (0..=SQUARES).map(|i| exact(i as f64, j as f64)).collect())
            .collect();
        let square = |index: usize| {
            let (i, j) = (index % SQUARES, index / SQUARES);
            let corners = [
                nodes[j][i],
                nodes[j][i + 1],
                nodes[j + 1][i],
                nodes[j + 1][i + 1],
            ];
            // Not only the middle, where the errors of a conformal projection cancel.
            let is_close = [(0.5, 0.0), (0.0, 0.5), (0.5, 0.5)]
                .into_iter()
                .all(|(right, down)| {
                    exact(i as f64 + right, j as f64 + down)
                        .try_inverse()
                        .is_some_and(|to_cells| {
                            (blend(&corners, right, down) * to_cells - Matrix2::identity()).norm()
                                <= MOST_ERROR
                        })
                });
            is_close.then_some(corners)
        };
        Self {
            squares: (0..SQUARES * SQUARES).map(square).collect(),
            squares_per_cell: spacing.map(f64::recip),
        }
    }

    /// `None` where only the projection is accurate enough.
    #[inline]
    pub fn at(&self, at: Point2<f64>) -> Option<Matrix2<f64>> {
        // A fifth of a square beyond the edge errs no more than a square's middle does.
        let place = |squares: f64| {
            let before = (squares as usize).min(SQUARES - 1);
            (-0.2..=SQUARES as f64 + 0.2)
                .contains(&squares)
                .then_some((before, squares - before as f64))
        };
        let ((i, right), (j, down)) = (
            place(at.x * self.squares_per_cell.x)?,
            place(at.y * self.squares_per_cell.y)?,
        );
        self.squares[j * SQUARES + i]
            .as_ref()
            .map(|corners| blend(corners, right, down))
    }
}

#[inline]
fn blend(
    [base, beside, below, opposite]: &[Matrix2<f64>; 4],
    right: f64,
    down: f64,
) -> Matrix2<f64> {
    let (top, bottom) = (
        base + (beside - base) * right,
        below + (opposite - below) * right,
    );
    top + (bottom - top) * down
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_answers_within_a_ten_thousandth_or_not_at_all() {
        for (span_deg, answers) in [(1.0_f64, true), (80.0, false)] {
            let exact = |at: Point2<f64>| {
                Matrix2::new((at.y * span_deg / 100.0).to_radians().cos(), 0.0, 0.0, -1.0)
            };
            let compass = Compass::sample(Vector2::repeat(100.0), exact);
            for at in (0..=100).map(|row| Point2::new(37.0, f64::from(row))) {
                assert_eq!(compass.at(at).is_some(), answers);
                assert!(
                    compass
                        .at(at)
                        .is_none_or(|quick| (quick - exact(at)).norm() < 1e-4)
                );
            }
            assert!(compass.at(Point2::new(0.0, 500.0)).is_none());
        }
    }
}
