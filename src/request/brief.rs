//! The brief: one HTML file that tells a crew all that they need of a route, a mission, a survey or a check.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::fields::Request;
use super::input::Input;
use super::outcome::{Answer, Outcome};
use super::{safety, sorties, summary, words};
use crate::error::Result;
use crate::io::vehicle::read_settings;
use crate::io::xml::escaped;
use crate::picture::report::render_numbered;
use crate::picture::scale::length;
use crate::picture::sorties::render_sorties;
use crate::units::{duration, energy};
use crate::{Level, Limit, Mission, Report, Route, Setting, Spec, Vehicle, Waypoint};

/// It may load nothing but its own style and pictures, whatever text is in it.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
/// A recorded track has far more points than anyone reads.
const MOST_ROWS: usize = 1000;
const CAUTION: &str = "A DEM shows only the shape of the ground. Look at the ground itself, and at the weather, before you rely on this.";

/// Every text goes through a method that escapes it.
#[derive(Default)]
struct Page(String);

impl Page {
    fn element(&mut self, tag: &str, class: &str, text: &str) {
        self.0 += &format!("<{tag} class=\"{class}\">{}</{tag}>\n", escaped(text));
    }

    fn heading(&mut self, tag: &str, text: &str) {
        self.element(tag, "title", text);
    }

    fn paragraphs(&mut self, text: &str) {
        text.lines()
            .filter(|line| !line.is_empty())
            .for_each(|line| self.element("p", "text", line.trim()));
    }

    /// The first row is its header.
    fn table(&mut self, rows: &[Vec<String>]) {
        let row = |cells: &Vec<String>, tag: &str| {
            format!(
                "<tr>{}</tr>\n",
                String::from_iter(
                    cells
                        .iter()
                        .map(|it| format!("<{tag}>{}</{tag}>", escaped(it)))
                )
            )
        };
        if let [header, body @ ..] = rows {
            let body = String::from_iter(body.iter().map(|cells| row(cells, "td")));
            self.0 += &format!(
                "<table><thead>{}</thead><tbody>\n{body}</tbody></table>\n",
                row(header, "th")
            );
        }
    }

    fn picture(&mut self, png: &[u8], what: &'static str) {
        self.0 += &format!(
            "<img alt=\"{what}\" src=\"data:image/png;base64,{}\">\n",
            STANDARD.encode(png)
        );
    }
}

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

impl Outcome {
    /// `None` if it has no route to tell of.
    pub(super) fn brief(&self, answer: &Answer, request: &Request) -> Result<Option<String>> {
        let planned = |route: &Route| vec![(Report::of_planned(route.clone()), None)];
        let (kind, parts) = match answer {
            Answer::Plan(plan) => ("Route", planned(plan.route())),
            Answer::SmoothedMission(it) => ("Route", planned(it.plan().route())),
            Answer::Mission(plan) => (
                "Mission",
                vec![(plan.report().clone(), Some(plan.mission()))],
            ),
            Answer::Lifted {
                mission, report, ..
            } => ("Mission", vec![(report.clone(), Some(mission))]),
            Answer::Checked {
                report, mission, ..
            } => ("Check", vec![(report.clone(), mission.as_ref())]),
            Answer::Sorties {
                sorties,
                photography,
            } => (
                if photography.is_some() {
                    "Survey"
                } else {
                    "Job"
                },
                sorties
                    .iter()
                    .map(|it| (it.report().clone(), Some(it.mission())))
                    .collect(),
            ),
            _ => return Ok(None),
        };
        let Some(first) = parts[0].0.routes().first() else {
            return Ok(None);
        };
        let (mut page, title) = (
            Page::default(),
            format!("{kind} brief: {}", first.vehicle().name()),
        );
        page.heading("h1", &title);
        let mut notices = self.notices.clone();
        notices.extend(
            answer
                .notices()
                .into_iter()
                .filter(|it| !self.notices.contains(it)),
        );
        let of_level = |level| {
            notices
                .iter()
                .filter(move |it| it.level == level)
                .map(|it| sentence(&it.message.plain()))
        };
        for (report, _) in parts
            .iter()
            .filter(|it| kind == "Check" || !it.0.keeps_every_limit())
        {
            let class = if report.keeps_every_limit() {
                "text"
            } else {
                "warning"
            };
            words::verdict(report, first.terrain().frame())
                .plain()
                .lines()
                .for_each(|line| page.element("p", class, line));
        }
        of_level(Level::Warning).for_each(|warning| page.element("p", "warning", &warning));
        add_parameters(
            &mut page,
            &Vec::from_iter(parts.iter().filter_map(|it| it.1)),
        );
        if let Answer::Sorties {
            sorties,
            photography,
        } = answer
        {
            page.heading("h2", "The whole job");
            photography
                .iter()
                .for_each(|it| page.paragraphs(&sorties::of_photography(it)));
            page.table(&sorties::table(sorties, photography.as_deref()));
            page.picture(
                &render_sorties(sorties, photography.as_deref())?,
                "Every sortie, over any cover of the photos",
            );
        }
        if !self.sites.is_empty() {
            page.heading("h2", "The sites, in order");
            page.paragraphs(&self.sites.join(", "));
        }
        add_limits(&mut page, first.vehicle(), request)?;
        page.heading("h2", "What it rests on");
        add_ground(&mut page, first, request);
        of_level(Level::Note).for_each(|note| page.paragraphs(&note));
        page.paragraphs(CAUTION);
        for (number, (report, mission)) in (1..).zip(&parts) {
            page.heading(
                "h2",
                &if parts.len() > 1 {
                    format!("Sortie {number}")
                } else {
                    "The way".to_owned()
                },
            );
            add_way(&mut page, report, *mission)?;
        }
        Ok(Some(format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width\"><link rel=\"icon\" href=\"data:,\">\n\
             <title>{}</title>\n<style>\n{}</style></head><body>\n{}</body></html>\n",
            escaped(&title),
            include_str!("brief.css"),
            page.0
        )))
    }
}

fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    // A file's name keeps its case.
    match words
        .split(' ')
        .next()
        .is_some_and(|word| word.contains('.'))
    {
        true => format!("{words}."),
        false => first.chain(letters).chain(['.']).collect(),
    }
}

fn add_parameters(page: &mut Page, missions: &[&Mission]) {
    let is_shared = missions
        .iter()
        .all(|it| it.parameter_changes() == missions[0].parameter_changes());
    let mut rows = vec![row(["Sortie", "Autopilot", "Parameter", "Value", "Why"])];
    for (number, mission) in (1..)
        .zip(missions)
        .take(if is_shared { 1 } else { missions.len() })
    {
        let sortie = if is_shared {
            "all".to_owned()
        } else {
            number.to_string()
        };
        let changes = mission.parameter_changes().iter();
        rows.extend(changes.map(|it| {
            row([
                &sortie,
                it.autopilot.title(),
                it.name,
                &it.value.to_string(),
                &it.reason,
            ])
        }));
    }
    if rows.len() > 1 {
        page.heading("h2", "Load these before you fly");
        page.paragraphs("They are in the .param or .params file beside each mission. The returns are safe only with them.");
        page.table(&rows);
    }
}

fn add_limits(page: &mut Page, vehicle: &Vehicle, request: &Request) -> Result<()> {
    let in_file = match &request.vehicle {
        Some(Input::File(file)) => read_settings(&file.text()?, "").unwrap_or_default(),
        _ => Vec::new(),
    };
    let typed = |setting: Setting| {
        let of_file = || {
            in_file
                .iter()
                .find(|it| it.key == setting.key())
                .map(|it| &it.value)
        };
        request
            .vehicle_changes
            .get(&setting)
            .or_else(of_file)
            .cloned()
            .unwrap_or_default()
    };
    let limits = Limit::ALL
        .iter()
        .filter_map(|&it| Some((it.setting(), it.show(vehicle.limit_in_force(it)?))));
    let battery = vehicle.battery_j().into_iter().flat_map(|it| {
        [
            (Setting::Battery, energy(it)),
            (
                Setting::Reserve,
                format!("{:.0}%", 100.0 * vehicle.reserve_fraction()),
            ),
        ]
    });
    let wind = Some(vehicle.wind()).filter(|it| it.blows());
    let others = [(
        Setting::Speed,
        format!("{:.1} m/s", vehicle.spec(Spec::Speed)),
    )]
    .into_iter()
    .chain(battery);
    let others = others.chain(wind.map(|it| {
        (
            Setting::Wind,
            format!("{:.1} m/s from {}°", it.speed_m_s(), it.from_deg()),
        )
    }));
    let mut rows = vec![row(["Limit", "As typed", "As used"])];
    rows.extend(
        limits
            .chain(others)
            .map(|(setting, used)| row([setting.key(), &typed(setting), &used])),
    );
    page.heading("h2", "Limits");
    page.table(&rows);
    Ok(())
}

fn add_ground(page: &mut Page, route: &Route, request: &Request) {
    let name = match &request.dem {
        Some(Input::File(file)) => file
            .name()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        // An address may hold a password or a token.
        Some(Input::Named(_)) => "a download".to_owned(),
        _ => "held in memory".to_owned(),
    };
    let frame = route.terrain().frame();
    let ([width_m, height_m], crs) = (frame.cell_m(), frame.crs().map_or("no CRS", |it| it.name()));
    page.paragraphs(&format!("The DEM is {name}, with cells of {width_m:.1} x {height_m:.1} m in {crs}. Altitudes are metres above sea level, on its datum."));
}

fn add_way(page: &mut Page, report: &Report, mission: Option<&Mission>) -> Result<()> {
    let (measures, all) = (report.measures(), report.waypoints());
    let waypoints = &all[..all.len().min(MOST_ROWS)];
    let (whole, time, used) = (
        length(measures.length_m),
        duration(measures.time_s),
        energy(measures.energy_j),
    );
    page.paragraphs(&format!(
        "It is {whole} long, gains {:.0} m, and takes {time} and {used}.",
        measures.ascent_m
    ));
    page.paragraphs(&safety::of_report(report));
    page.picture(
        &render_numbered(report, mission, waypoints)?,
        "The map with its numbered waypoints, and the profile",
    );
    let route = &report.routes()[0];
    let mut before_m = 0.0;
    let cells = |it: &Waypoint| {
        let leg_m = it.distance_m - std::mem::replace(&mut before_m, it.distance_m);
        let cells = [
            ("Waypoint", Some(it.number.to_string())),
            (
                "Place",
                Some(summary::place(route.terrain().frame(), it.at)),
            ),
            ("Altitude", Some(format!("{:.0} m", it.at.z))),
            (
                "Above ground",
                route.vehicle().has_own_heights().then(|| {
                    it.height_m.map_or("unknown".to_owned(), |it| {
                        format!("{:.0} m", it.round() + 0.0)
                    })
                }),
            ),
            ("Leg", Some(format!("{leg_m:.0} m"))),
            ("So far", Some(length(it.distance_m.round()))),
            ("Time", Some(duration(it.time_s))),
            (
                "Battery",
                route.vehicle().battery_j().map(|full_j| {
                    format!("{:.0}%", (100.0 * (1.0 - it.energy_j / full_j)).floor())
                }),
            ),
        ];
        Vec::from_iter(
            cells
                .into_iter()
                .filter_map(|(title, cell)| Some((title, cell?))),
        )
    };
    page.table(&sorties::with_header(&Vec::from_iter(
        waypoints.iter().map(cells),
    )));
    if all.len() > MOST_ROWS {
        page.paragraphs(&format!(
            "The other {} waypoints are not listed.",
            all.len() - MOST_ROWS
        ));
    }
    Ok(())
}
