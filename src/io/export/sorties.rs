//! A job of several missions to files: one for each sortie, or one for all where the format can hold that.

use std::path::Path;

use serde_json::{Value, json};

use super::format::Format;
use super::options::ExportOptions;
use super::write::Subject;
use super::{geojson, json, kml};
use crate::error::{Error, Result};
use crate::io::output::{Output, Staged};
use crate::message::{Message, Notice, NoticeKind};
use crate::mission::MissionPlan;
use crate::picture::sorties::render_sorties;
use crate::route::wgs84;
use crate::survey::{Photography, SurveyPlan};

impl SurveyPlan {
    /// Writes it in any format of [`MissionPlan::save`], with every file whole or none. If there are several sorties, a
    /// format that holds only one flight gets a file for each, as `NAME-1.plan`. Returns the notes for whoever flies it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<Notice>> {
        let mut notes = self.notes();
        let job = Sorties(&self.sorties, Some(&self.photography));
        Staged::keep_all(job.stage(&path.as_ref().into(), &mut notes)?)?;
        Ok(notes)
    }
}

/// One sortie or more, and what they photograph if they are a survey.
#[derive(Clone, Copy)]
pub(crate) struct Sorties<'a>(pub &'a [MissionPlan], pub Option<&'a Photography>);

impl Sorties<'_> {
    /// The output of each sortie.
    pub fn outputs(self, output: &Output) -> Vec<Output> {
        match self.0.len() {
            1 => vec![output.clone()],
            count => (1..=count).map(|number| numbered(output, number)).collect(),
        }
    }

    /// It adds only such notes as the sorties do not have already.
    pub fn stage(self, output: &Output, notes: &mut Vec<Notice>) -> Result<Vec<Staged>> {
        let Self(sorties, photography) = self;
        let lines = || {
            let line =
                |sortie: &MissionPlan| wgs84::line(sortie.route(), usize::MAX, &mut Vec::new());
            sorties
                .iter()
                .map(line)
                .collect::<Result<Vec<_>, Message>>()
                .map_err(|problem| Error::file(output, problem))
        };
        let bytes = match Format::of(output)? {
            Format::Png => render_sorties(sorties, photography)?,
            Format::Json => format!("{}\n", self.json()).into_bytes(),
            Format::Kml => {
                let parts = sorties
                    .iter()
                    .zip(lines()?)
                    .map(|(it, line)| (it.route(), line, it.report().waypoints()));
                kml::write(&Vec::from_iter(parts)).into_bytes()
            }
            Format::GeoJson => {
                let parts = (1..).zip(sorties).zip(lines()?);
                let features = parts.map(|((number, it), line)| {
                    geojson::feature(&format!("sortie {number}"), it.route(), &line)
                });
                let collection =
                    json!({"type": "FeatureCollection", "features": Value::from_iter(features)});
                super::geopackage::as_named(output, format!("{collection}\n").into_bytes())?
            }
            _ => return self.stage_each(output, notes),
        };
        Ok(vec![Staged::of_bytes(output, &bytes)?])
    }

    fn stage_each(self, output: &Output, notes: &mut Vec<Notice>) -> Result<Vec<Staged>> {
        let (outputs, mut staged) = (self.outputs(output), Vec::new());
        for (sortie, output) in self.0.iter().zip(&outputs) {
            let file = Subject::Mission(sortie).encode(output, &ExportOptions::new())?;
            for note in file.notes.iter().filter(|it| !sortie.notes().contains(it)) {
                notes.extend((!notes.contains(note)).then(|| note.clone()));
            }
            staged.extend(file.stage(output)?);
        }
        let others = [
            output.clone(),
            numbered(output, 1),
            numbered(output, outputs.len() + 1),
        ];
        let stale = others
            .iter()
            .filter(|it| matches!(it, Output::Path(_)) && it.exists() && !outputs.contains(it));
        notes.extend(stale.map(|it| {
            let words = format!(
                "{} is from an earlier job, and is no part of this one. Delete it",
                it.display()
            );
            Notice::warning(NoticeKind::OutputFile, words)
        }));
        Ok(staged)
    }

    pub fn json(self) -> Value {
        let Self(sorties, photography) = self;
        let sum = |figure: fn(&crate::Measures) -> f64| {
            sorties
                .iter()
                .map(|it| figure(it.route().measures()))
                .sum::<f64>()
        };
        let mut document = json::heading(sorties[0].route());
        document["length_m"] = sum(|it| it.length_m).into();
        document["time_s"] = sum(|it| it.time_s).into();
        document["energy_j"] = sum(|it| it.energy_j).into();
        if let Some(it) = photography {
            document["survey"] = json!({
                "camera": it.camera, "height_m": it.height_m, "gsd_m": it.gsd_m, "usual_gsd_m": it.usual_gsd_m,
                "overlap_percent": it.overlap_percent, "spacing_m": it.spacing_m, "angles_deg": it.angles_deg,
                "lines": it.lines, "photos": it.photos, "area_m2": it.cover.area_m2(), "missed_m2": it.cover.missed_m2(),
                "level_photos": it.cover.level_photos(), "usual_photos": it.cover.usual_photos(), "least_photos": it.cover.least_photos(),
            });
        }
        document["sorties"] = sorties
            .iter()
            .map(|it| Subject::Lifted(it.mission(), it.report()).json())
            .collect();
        document
    }
}

pub(crate) fn numbered(output: &Output, number: usize) -> Output {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}."));
    name.push(output.extension().unwrap_or_default());
    match output {
        Output::Path(path) => Output::Path(path.with_file_name(name)),
        Output::Memory(path) => Output::Memory(path.with_file_name(name)),
    }
}
