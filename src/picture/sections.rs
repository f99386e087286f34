//! A road's stations on its map, and a few of its cross-sections.

use super::canvas::{Canvas, FAINT_INK, INK, Lettering, Pen, Pixel, pixel};
use super::chart::WIDTH_PX;
use super::earthwork::{CUT, FILL};
use super::labels::Label;
use super::map::Map;
use super::profile::{GROUND, GROUND_EDGE};
use super::scale::{round_step, span};
use crate::route::Staked;
use crate::units::station_name;
use crate::{Result, Route, Spec};

pub(super) const HEIGHT_PX: f64 = TITLE_PX + PANEL_PX + 44.0;
const TITLE_PX: f64 = 36.0;
const PANEL_PX: f64 = 170.0;
const PANELS: f64 = 4.0;
const GAP_PX: f64 = 16.0;
/// A panel shows this much ground beyond the widest bank, in so many steps.
const BEYOND_M: f64 = 3.0;
const STEPS: i32 = 80;
/// The sections are chosen from so many.
const TRIED: u32 = 400;
/// A map's stations are a round step apart, chosen for a road of so many steps.
const STEPS_ON_A_MAP: f64 = 5.0;
/// A station within this fraction of a step of the goal would print over it.
const CLEAR_OF_GOAL_STEPS: f64 = 0.3;
/// Where a station's label is tried, in turn: to the left and to the right, ever further off.
const LABEL_SIDES: [f64; 6] = [1.0, -1.0, 1.6, -1.6, 2.2, -2.2];

pub(super) fn add_stations(map: &mut Map, route: &Route) {
    let step_m = round_step(route.length_m() / STEPS_ON_A_MAP).max(1.0);
    let stations_m = (1..(route.length_m() / step_m - CLEAR_OF_GOAL_STEPS).ceil() as u32)
        .map(|index| step_m * f64::from(index));
    for staked in route.staked(stations_m) {
        let at = map.window.pixel(staked.centre.xy().into());
        let left = (map.window.pixel((staked.centre.xy() + staked.left).into()) - at).normalize();
        let places =
            LABEL_SIDES.map(|side| at + left.component_mul(&pixel(36.0, 18.0).coords) * side);
        map.dots.push((staked.centre.xy().into(), INK));
        map.labels.push(Label::new(
            vec![station_name(staked.station_m, 1.0, 0)],
            INK,
            places.to_vec(),
        ));
    }
}

/// The sections with the most cut and the most fill, and two that are typical. All are at one scale, both ways.
pub(super) fn draw(page: &mut Canvas, corner: Pixel, route: &Route) -> Result<()> {
    let length_m = route.stations_of_points_m()[route.len() - 1];
    let mut sections = route
        .staked((0..=TRIED).map(|index| (length_m * f64::from(index) / f64::from(TRIED)).floor()));
    let areas_m2 = |it: &Staked| {
        [
            it.stakes[0].earth.cut + it.stakes[1].earth.cut,
            it.stakes[0].earth.fill + it.stakes[1].earth.fill,
        ]
    };
    sections.sort_by(|a, b| {
        areas_m2(a)
            .iter()
            .sum::<f64>()
            .total_cmp(&areas_m2(b).iter().sum())
    });
    let most = |kind: usize| {
        sections
            .iter()
            .max_by(|a, b| areas_m2(a)[kind].total_cmp(&areas_m2(b)[kind]))
    };
    let chosen = [
        ("median", sections.get(sections.len() / 2)),
        (
            "heavier than 9 in 10",
            sections.get(sections.len() * 9 / 10),
        ),
        ("most cut", most(0)),
        ("most fill", most(1)),
    ];
    let chosen = Vec::from_iter(
        chosen
            .into_iter()
            .filter_map(|(name, it)| Some((name, it?))),
    );
    let stakes = || chosen.iter().flat_map(|it| it.1.stakes);
    let Some([_, widest_m]) = span(stakes().map(|it| it.offset_m)) else {
        return Ok(());
    };
    let tallest_m = stakes().map(|it| it.rise_m.abs()).fold(0.0, f64::max);
    let size = pixel((WIDTH_PX - (PANELS - 1.0) * GAP_PX) / PANELS, PANEL_PX);
    let px_a_metre = (size.x / (widest_m + BEYOND_M)).min(size.y / (tallest_m + 1.0)) / 2.0;
    let title = format!(
        "Cross-sections, looking ahead, with a roadway {} m wide",
        route.vehicle().spec(Spec::RoadWidth)
    );
    page.text(
        &title,
        pixel(corner.x, corner.y + TITLE_PX - 16.0),
        Lettering::new(17.0, INK).bold(),
    );
    for (index, (name, section)) in chosen.into_iter().enumerate() {
        let at = pixel(
            corner.x + index as f64 * (size.x + GAP_PX),
            corner.y + TITLE_PX,
        );
        let mut panel = panel(route, section, size, px_a_metre)?;
        panel.text(
            &format!("{}, {name}", station_name(section.station_m, 1.0, 0)),
            pixel(8.0, 14.0),
            Lettering::new(15.0, INK).haloed(),
        );
        page.inset(&panel, at);
        let [cut_m2, fill_m2] = areas_m2(section);
        let figures = format!("cut {cut_m2:.1} m², fill {fill_m2:.1} m²");
        page.text(
            &figures,
            pixel(at.x + size.x / 2.0, at.y + size.y + 16.0),
            Lettering::new(14.0, FAINT_INK).centred(),
        );
    }
    Ok(())
}

fn panel(route: &Route, section: &Staked, size: Pixel, px_a_metre: f64) -> Result<Canvas> {
    let mut canvas = Canvas::new(size.x, size.y)?;
    let place = |right_m: f64, above_m: f64| {
        pixel(
            size.x / 2.0 + right_m * px_a_metre,
            size.y / 2.0 - above_m * px_a_metre,
        )
    };
    let ground_m = |right_m: f64| {
        route
            .terrain()
            .ground_m(section.centre.xy() - section.left * right_m)
            - section.centre.z
    };
    let across = |[from_m, to_m]: [f64; 2]| {
        (0..=STEPS).map(move |step| from_m + (to_m - from_m) * f64::from(step) / f64::from(STEPS))
    };
    let half_m = size.x / 2.0 / px_a_metre;
    let ground = Vec::from_iter(
        across([-half_m, half_m])
            .map(|it| place(it, ground_m(it)))
            .filter(|it| it.y.is_finite()),
    );
    canvas.polygon(
        &[&ground[..], &[size, pixel(0.0, size.y)]].concat(),
        GROUND,
        0.8,
    );

    let [left, right] = section.stakes;
    let edge_m = route.vehicle().spec(Spec::RoadWidth) / 2.0;
    let built_m = |right_m: f64| {
        let bank = if right_m < 0.0 { left } else { right };
        bank.rise_m
            * ((right_m.abs() - edge_m) / (bank.offset_m - edge_m).max(1e-9)).clamp(0.0, 1.0)
    };
    let within = || across([-left.offset_m, right.offset_m]);
    for (colour, bound) in [(CUT, f64::max as fn(f64, f64) -> f64), (FILL, f64::min)] {
        let built = within().map(|it| place(it, built_m(it)));
        let moved = within()
            .rev()
            .map(|it| place(it, bound(built_m(it), ground_m(it))));
        canvas.polygon(&Vec::from_iter(built.chain(moved)), colour, 0.85);
    }
    canvas.line(&ground, Pen::new(GROUND_EDGE, 1.0));
    let built = [-left.offset_m, -edge_m, edge_m, right.offset_m].map(|it| place(it, built_m(it)));
    canvas.line(&built, Pen::new(INK, 2.0));
    Ok(canvas)
}
