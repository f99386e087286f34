//! A route in a picture, with its name and its pen.

use super::canvas::Pen;
use super::legend::{LegendRow, Symbol};
use super::scale;
use crate::{GridPoint, Route};

pub(super) struct NamedPath<'a> {
    pub(super) name: &'a str,
    pub(super) route: &'a Route,
    pub(super) pen: Pen,
}

impl NamedPath<'_> {
    pub(super) fn places(&self) -> Vec<GridPoint> {
        self.route
            .in_cells()
            .iter()
            .map(|point| point.xy().into())
            .collect()
    }

    pub(super) fn legend_row(&self) -> LegendRow {
        let detail = format!(
            "{} points, {}",
            self.route.len(),
            scale::length(self.route.length_m())
        );
        LegendRow {
            detail,
            ..LegendRow::new(Symbol::Line(self.pen), self.name)
        }
    }
}
