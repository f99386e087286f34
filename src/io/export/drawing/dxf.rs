//! DXF in AutoCAD's release 12, which every CAD program reads.

use std::fmt::{Display, Write};

use nalgebra::{Point2, Point3};

use super::Drawing;

/// Each with the number of its colour. Only a road has more than the first.
const LAYERS: [(&str, u8); 6] = [
    ("CENTRE_LINE", 8),
    ("ALIGNMENT", 1),
    ("STATIONS", 7),
    ("ROADWAY", 9),
    ("CUT", 30),
    ("FILL", 150),
];
/// The flags of a polyline in three dimensions, and of each of its vertices.
const POLYLINE_3D: u8 = 8;
const VERTEX_3D: u8 = 32;
/// One round station in so many is named, in letters this tall.
const NAMED_STATIONS: f64 = 5.0;
const LETTER_M: f64 = 2.5;

#[derive(Default)]
struct Dxf(String);

pub(in crate::io::export) fn write(drawing: &Drawing) -> String {
    let is_road = drawing.route.vehicle().is_road();
    let layers = if is_road { &LAYERS[..] } else { &LAYERS[..1] };
    let mut dxf = Dxf::default();
    let comment = drawing
        .about
        .replace(|letter: char| !letter.is_ascii_graphic(), " ");
    dxf.group(999, format_args!("A centre line {comment:.200}"));
    dxf.groups(&[
        (0, "SECTION"),
        (2, "HEADER"),
        (9, "$ACADVER"),
        (1, "AC1009"),
        (0, "ENDSEC"),
    ]);
    dxf.groups(&[
        (0, "SECTION"),
        (2, "TABLES"),
        (0, "TABLE"),
        (2, "LTYPE"),
        (70, "1"),
    ]);
    dxf.groups(&[
        (0, "LTYPE"),
        (2, "CONTINUOUS"),
        (70, "0"),
        (3, "Solid"),
        (72, "65"),
        (73, "0"),
        (40, "0.0"),
        (0, "ENDTAB"),
    ]);
    dxf.groups(&[(0, "TABLE"), (2, "LAYER")]);
    dxf.group(70, layers.len());
    for (name, colour) in layers {
        dxf.groups(&[(0, "LAYER"), (2, name), (70, "0"), (6, "CONTINUOUS")]);
        dxf.group(62, colour);
    }
    dxf.groups(&[
        (0, "ENDTAB"),
        (0, "ENDSEC"),
        (0, "SECTION"),
        (2, "ENTITIES"),
    ]);
    dxf.polyline("CENTRE_LINE", drawing.points.iter().copied());
    if is_road {
        dxf.alignment(drawing);
        dxf.stations(drawing);
        dxf.edges(drawing);
    }
    dxf.groups(&[(0, "ENDSEC"), (0, "EOF")]);
    dxf.0
}

impl Dxf {
    fn alignment(&mut self, drawing: &Drawing) {
        for element in &drawing.elements {
            let Some(arc) = element.arc else {
                self.line("ALIGNMENT", element.ends);
                continue;
            };
            let mut angles_deg = element.ends.map(|end| {
                (end.y - arc.centre.y)
                    .atan2(end.x - arc.centre.x)
                    .to_degrees()
                    .rem_euclid(360.0)
            });
            // An arc always runs anticlockwise.
            if arc.turn < 0.0 {
                angles_deg.reverse();
            }
            self.groups(&[(0, "ARC"), (8, "ALIGNMENT")]);
            self.numbers(&[
                (10, arc.centre.x),
                (20, arc.centre.y),
                (40, arc.radius),
                (50, angles_deg[0]),
                (51, angles_deg[1]),
            ]);
        }
    }

    fn stations(&mut self, drawing: &Drawing) {
        let (interval, letter) = (drawing.stake_interval(), LETTER_M / drawing.unit_m);
        for index in 0..=(drawing.length() / interval) as u32 {
            let station = interval * f64::from(index);
            let Some((at, ahead)) = drawing.pose_at(station) else {
                return;
            };
            let is_named = f64::from(index) % NAMED_STATIONS == 0.0;
            let left = nalgebra::Vector2::new(-ahead.y, ahead.x)
                * letter
                * if is_named { 2.0 } else { 0.6 };
            self.line("STATIONS", [at - left, at + left]);
            if is_named {
                // It reads from the left, on whichever side that puts it.
                let outwards = left * left.x.signum();
                let from = at + outwards * 1.3;
                self.groups(&[
                    (0, "TEXT"),
                    (8, "STATIONS"),
                    (1, &drawing.name_of(station, 0)),
                ]);
                self.numbers(&[
                    (10, from.x),
                    (20, from.y),
                    (40, letter),
                    (50, outwards.y.atan2(outwards.x).to_degrees()),
                ]);
            }
        }
    }

    /// The roadway's edges, and the lines where the banks meet the ground, through a cross-section every few metres.
    fn edges(&mut self, drawing: &Drawing) {
        let sections = drawing.sections_for_edges();
        let half_width =
            drawing.route.vehicle().spec(crate::Spec::RoadWidth) / 2.0 / drawing.unit_m;
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            self.polyline(
                "ROADWAY",
                sections
                    .iter()
                    .map(|it| it.centre + (it.left * sign * half_width).push(0.0)),
            );
            let is_cut = |index: usize| sections[index].staked.stakes[side].rise_m > 0.0;
            let mut first = 0;
            for last in 1..sections.len() {
                if last + 1 == sections.len() || is_cut(last + 1) != is_cut(last) {
                    let line = sections[first..=last]
                        .iter()
                        .map(|it| it.catch_point(side, drawing.unit_m));
                    self.polyline(if is_cut(last) { "CUT" } else { "FILL" }, line);
                    first = last;
                }
            }
        }
    }

    fn line(&mut self, layer: &str, [from, to]: [Point2<f64>; 2]) {
        self.groups(&[(0, "LINE"), (8, layer)]);
        self.numbers(&[(10, from.x), (20, from.y), (11, to.x), (21, to.y)]);
    }

    fn polyline(&mut self, layer: &str, points: impl Iterator<Item = Point3<f64>>) {
        self.groups(&[
            (0, "POLYLINE"),
            (8, layer),
            (66, "1"),
            (10, "0.0"),
            (20, "0.0"),
            (30, "0.0"),
        ]);
        self.group(70, POLYLINE_3D);
        for point in points {
            self.groups(&[(0, "VERTEX"), (8, layer)]);
            self.numbers(&[(10, point.x), (20, point.y), (30, point.z)]);
            self.group(70, VERTEX_3D);
        }
        self.groups(&[(0, "SEQEND"), (8, layer)]);
    }

    fn numbers(&mut self, groups: &[(u16, f64)]) {
        for (code, value) in groups {
            self.group(*code, format_args!("{value:.6}"));
        }
    }

    fn groups(&mut self, groups: &[(u16, &str)]) {
        for (code, value) in groups {
            self.group(*code, value);
        }
    }

    fn group(&mut self, code: u16, value: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.0, "{code:>3}\r\n{value}\r\n");
    }
}
