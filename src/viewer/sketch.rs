//! What a view wants drawn over the ground, as plain data in cells and metres.

use nalgebra::Point3;
use switchback::drawing::Rgb;

use super::model::Model;

pub(super) const WHITE: Rgb = [255; 3];
pub(super) const INK: Rgb = [30, 30, 35];

#[derive(Default, Clone)]
pub(super) struct Sketch {
    pub lines: Vec<Line>,
    /// Later ones lie over earlier ones, and have the first choice of a place for their labels.
    pub marks: Vec<Mark>,
    pub models: Vec<Model>,
}

/// Which of two lines in one place is seen: the later in this list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Verge,
    Road,
    Aid,
    Casing,
    Path,
    Route,
}

#[derive(Clone)]
pub(super) struct Line {
    pub points: Vec<Point3<f64>>,
    pub colour: Rgb,
    pub width_px: f32,
    pub rank: Rank,
    /// Whether it is still seen, dimmed, under the ground and behind it.
    pub shows_through: bool,
}

#[derive(Clone)]
pub(super) struct Mark {
    pub at: Point3<f64>,
    pub colour: Rgb,
    /// With none it is only a label, in the mark's colour, which is left out where there is no room.
    pub radius_px: f32,
    /// A mark with a label or a sign shows even behind a hill.
    pub label: String,
    /// A letter or a number on the dot.
    pub sign: String,
    /// Unless it has a label, it is left out where it would cover an earlier mark that also gives way.
    pub gives_way: bool,
}

/// Triangles of one colour, through which what is behind them shows.
pub(super) struct Veil {
    pub colour: Rgb,
    pub opacity: f32,
    pub triangles: Vec<[Point3<f64>; 3]>,
}

impl Sketch {
    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = Point3<f64>>,
        colour: Rgb,
        width_px: f32,
    ) -> &mut Line {
        self.lines.push_mut(Line {
            points: points.into_iter().collect(),
            colour,
            width_px,
            rank: Rank::Aid,
            shows_through: false,
        })
    }

    pub fn mark(
        &mut self,
        at: Point3<f64>,
        colour: Rgb,
        radius_px: f32,
        label: impl Into<String>,
    ) -> &mut Mark {
        self.marks.push_mut(Mark {
            at,
            colour,
            radius_px,
            label: label.into(),
            sign: String::new(),
            gives_way: false,
        })
    }

    pub fn name(&mut self, at: Point3<f64>, colour: Rgb, name: impl Into<String>) {
        self.mark(at, colour, 0.0, name);
    }
}

impl Line {
    pub fn ranked(&mut self, rank: Rank) -> &mut Self {
        self.rank = rank;
        self
    }

    pub fn showing_through(&mut self) -> &mut Self {
        self.shows_through = true;
        self
    }
}

impl Mark {
    pub fn signed(&mut self, sign: impl Into<String>) -> &mut Self {
        self.sign = sign.into();
        self
    }

    pub fn giving_way(&mut self) {
        self.gives_way = true;
    }
}
