//! Obstacles that the user paints.

use nalgebra::{Point2, Vector2};

use crate::viewer::skin::{OBSTACLE, Skin, texel};
use crate::{GridPoint, Result, Source, Window};

#[derive(Clone, Copy)]
struct Dab {
    centre: Point2<f64>,
    /// In columns and rows.
    radius: Vector2<f64>,
    blocks: bool,
}

/// Discs that block or clear cells, the later over the earlier.
#[derive(Clone, Default)]
pub(super) struct Paint {
    dabs: Vec<Dab>,
    is_mid_stroke: bool,
}

impl Paint {
    /// Carries the stroke on to a place, with no gap however far the pointer has jumped.
    pub fn stroke_to(&mut self, at: GridPoint, radius: Vector2<f64>, blocks: bool) {
        let (to, radius) = (Point2::from(at), radius.map(|cells| cells.max(0.75)));
        let from = self
            .dabs
            .last()
            .filter(|_| self.is_mid_stroke)
            .map_or(to, |last| last.centre);
        let count = (2.0 * (to - from).component_div(&radius).norm())
            .ceil()
            .max(1.0) as u32;
        self.dabs.extend((1..=count).map(|step| Dab {
            centre: from.lerp(&to, f64::from(step) / f64::from(count)),
            radius,
            blocks,
        }));
        self.is_mid_stroke = true;
    }

    pub fn end_stroke(&mut self) {
        self.is_mid_stroke = false;
    }

    pub fn is_empty(&self) -> bool {
        self.dabs.is_empty()
    }

    pub fn show_on(&self, mut skin: Skin) -> Skin {
        self.dabs.iter().for_each(|dab| {
            skin.dab(
                dab.centre.into(),
                dab.radius,
                texel(OBSTACLE, if dab.blocks { 215 } else { 0 }),
            )
        });
        skin
    }
}

impl Source for Paint {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        values.fill(0.0);
        for dab in &self.dabs {
            let centre = dab.centre - Point2::new(window.column as f64, window.row as f64);
            let span = |axis: usize, size: usize| {
                (centre[axis] - dab.radius[axis]) as usize
                    ..((centre[axis] + dab.radius[axis] + 1.0) as usize).min(size)
            };
            for (x, y) in
                span(1, window.height).flat_map(|y| span(0, window.width).map(move |x| (x, y)))
            {
                if (Vector2::new(x as f64, y as f64) - centre)
                    .component_div(&dab.radius)
                    .norm()
                    <= 1.0
                {
                    values[y * window.width + x] = f32::from(dab.blocks);
                }
            }
        }
        Ok(())
    }
}
