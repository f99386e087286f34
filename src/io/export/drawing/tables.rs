//! A road's curves and its slope stakes, as CSV. The header ends each length with its unit.

use super::Drawing;
use crate::io::export::csv::number_field;

const CURVES: &str = "curve,kind,begins,ends,begin_station_U,end_station_U,length_U,radius_U,deflection_deg,tangent_U,\
                      begin_x,begin_y,end_x,end_y,centre_x,centre_y,pvi_station_U,pvi_height_U,grade_in_percent,grade_out_percent";
const STAKES: &str = "station,point,station_U,x,y,height_U,ground_U,cut_U,fill_U,\
                      left_bank,left_offset_U,left_depth_U,left_x,left_y,left_height_U,\
                      right_bank,right_offset_U,right_depth_U,right_x,right_y,right_height_U";

fn table(drawing: &Drawing, header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let unit = match drawing.unit_m {
        1.0 => "_m",
        0.304..0.305 => "_ft",
        _ => "_units",
    };
    rows.fold(header.replace("_U", unit) + "\n", |text, row| {
        text + &row.join(",") + "\n"
    })
}

/// The horizontal curves, and then the vertical ones.
pub(in crate::io::export) fn curves(drawing: &Drawing) -> String {
    let row = |name: String, kind: &str, [begin, end]: [f64; 2], figures: &[f64]| {
        let mut row = vec![
            name,
            kind.to_owned(),
            drawing.name_of(begin, 2),
            drawing.name_of(end, 2),
        ];
        row.extend(
            [begin, end, end - begin]
                .iter()
                .chain(figures)
                .map(|&it| number_field(it)),
        );
        row.resize(CURVES.split(',').count(), String::new());
        row
    };
    let arcs = drawing.elements.iter().filter_map(|it| Some((it, it.arc?)));
    let horizontal = (1..).zip(arcs).map(|(number, (element, arc))| {
        // The tangents of a hairpin meet far away, or behind it.
        let tangent = Some(arc.turn.abs())
            .filter(|&it| it < 3.0)
            .map_or(f64::NAN, |it| arc.radius * (it / 2.0).tan());
        let [begin, end] = element.ends;
        let figures = [
            arc.radius,
            arc.turn.abs().to_degrees(),
            tangent,
            begin.x,
            begin.y,
            end.x,
            end.y,
            arc.centre.x,
            arc.centre.y,
        ];
        let kind = if arc.turn > 0.0 { "left" } else { "right" };
        row(
            format!("H{number}"),
            kind,
            [element.station, element.station + element.length],
            &figures,
        )
    });
    let pvis = drawing.pvis();
    let curved = pvis.array_windows().filter(|[_, it, _]| it.curve_m > 0.0);
    let vertical = (1..).zip(curved).map(|(number, [before, pvi, after])| {
        let [entering, leaving] = [before, after]
            .map(|it| (it.altitude_m - pvi.altitude_m) / (it.station_m - pvi.station_m));
        let mut figures = vec![pvi.curve_m / (leaving - entering).abs()];
        figures.extend([f64::NAN; 8].into_iter().chain([
            pvi.station_m,
            pvi.altitude_m,
            100.0 * entering,
            100.0 * leaving,
        ]));
        let kind = if leaving > entering { "sag" } else { "crest" };
        row(
            format!("V{number}"),
            kind,
            [-0.5, 0.5].map(|it| pvi.station_m + it * pvi.curve_m),
            &figures,
        )
    });
    table(drawing, CURVES, horizontal.chain(vertical))
}

pub(in crate::io::export) fn stakes(drawing: &Drawing) -> String {
    let unit_m = drawing.unit_m;
    let rows = drawing.stakes().into_iter().map(|stake| {
        let centre = stake.centre;
        let ground = drawing.route.terrain().ground_m(stake.staked.centre.xy()) / unit_m;
        let depths = [ground - centre.z, centre.z - ground].map(|it| it.clamp(0.0, f64::INFINITY));
        let mut row = vec![drawing.name_of(stake.station, 2), stake.name.to_owned()];
        row.extend(
            [
                stake.station,
                centre.x,
                centre.y,
                centre.z,
                ground,
                depths[0],
                depths[1],
            ]
            .map(number_field),
        );
        for (side, bank) in stake.staked.stakes.iter().enumerate() {
            let kind = if bank.rise_m > 0.0 { "cut" } else { "fill" };
            row.push(match (bank.earth.wall > 0.0, bank.rise_m == 0.0) {
                (true, _) => format!("{kind} to a wall"),
                (false, true) => "none".to_owned(),
                (false, false) => kind.to_owned(),
            });
            let at = stake.catch_point(side, unit_m);
            row.extend(
                [
                    bank.offset_m / unit_m,
                    bank.rise_m.abs() / unit_m,
                    at.x,
                    at.y,
                    at.z,
                ]
                .map(number_field),
            );
        }
        row
    });
    table(drawing, STAKES, rows)
}
