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
        let (measures, length) = (self.route.measures(), scale::length(self.route.length_m()));
        let detail = match measures.cut_m3.zip(measures.fill_m3) {
            Some((cut_m3, fill_m3)) => format!("{length}, {:.0} m³ of earth", cut_m3 + fill_m3),
            None => format!("{} points, {length}", self.route.len()),
        };
        LegendRow {
            detail,
            ..LegendRow::new(Symbol::Line(self.pen), self.name)
        }
    }
}
