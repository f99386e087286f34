//! The flags that name the files to write, and the writing of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::maybe;
use super::print::Printer;
use super::progress;
use crate::error::{Error, Result};
use crate::export::{ExportOptions, Format, Subject};
use crate::mission::{Altitude, Autopilot, MissionOptions};
use crate::output::{Staged, write_whole};
use crate::planner::{Plan, Planner};
use crate::route::Route;

#[derive(Args, Clone, Default)]
pub(super) struct OutputFlags {
    /// Write the result, in the format that the extension names: .json, .geojson, .gpx, .kml, .csv, .dxf; .plan, .waypoints or DJI's .kmz for a mission; or .png for a picture. May be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// What flies the mission. Without it a mission suits both ArduPilot and PX4. With litchi, a .csv is its mission
    #[arg(long, value_name = "ardupilot|px4|dji|litchi")]
    pub autopilot: Option<String>,
    /// What a mission's altitudes are measured from [default: home]
    #[arg(long, value_name = "sea|home|terrain")]
    pub altitude: Option<String>,
    /// Return a route of at most this many points that keeps every limit, or none
    #[arg(long, value_name = "N")]
    pub max_waypoints: Option<usize>,
    /// In a .geojson, write a feature for each leg, with its grade
    #[arg(long)]
    pub legs: bool,
}

impl OutputFlags {
    /// Refuses an unknown format before any work is done.
    pub fn validate(&self) -> Result<()> {
        let is_geojson = |path: &PathBuf| matches!(Format::of(path), Ok(Format::GeoJson));
        if self.legs && !self.output.iter().any(is_geojson) {
            return Err(Error::setting(
                "--legs",
                "shapes a GeoJSON file. Give -o FILE.geojson too",
            ));
        }
        self.options().map(drop)
    }

    pub fn options(&self) -> Result<ExportOptions> {
        let options = ExportOptions::new()
            .altitude(self.altitude()?)
            .feature_per_leg(self.legs);
        let options = maybe(options, self.max_waypoints, ExportOptions::max_waypoints);
        Ok(maybe(options, self.autopilot()?, ExportOptions::autopilot))
    }

    /// `None` unless a mission is asked for, by its format or by its autopilot.
    pub fn mission_options(&self) -> Result<Option<MissionOptions>> {
        let autopilot = self.autopilot()?;
        let is_mission =
            |path: &PathBuf| Format::of(path).is_ok_and(|format| format.is_mission(autopilot));
        let options = MissionOptions::new().altitude(self.altitude()?);
        let options = maybe(options, self.max_waypoints, MissionOptions::max_waypoints);
        let options = maybe(options, autopilot, MissionOptions::autopilot);
        Ok((autopilot.is_some() || self.output.iter().any(is_mission)).then_some(options))
    }

    fn altitude(&self) -> Result<Altitude> {
        self.altitude
            .as_deref()
            .map_or(Ok(Altitude::default()), str::parse)
    }

    /// The one that is named, or that a format implies. It must suit every output.
    fn autopilot(&self) -> Result<Option<Autopilot>> {
        let mut autopilot = self.autopilot.as_deref().map(str::parse).transpose()?;
        // Twice, since a later file may name an autopilot that an earlier one does not suit.
        for path in self.output.iter().chain(&self.output) {
            autopilot = Format::autopilot_of(path, autopilot)?;
        }
        Ok(autopilot)
    }

    pub fn capped(&self, planner: Planner) -> Planner {
        planner.max_waypoints(self.max_waypoints.unwrap_or(usize::MAX))
    }

    /// A picture also shows the `others`.
    pub fn write(&self, plan: &Plan, others: &[(&str, &Route)], printer: &Printer) -> Result<()> {
        let route = plan.route();
        let warning = route.below_sea_warning().or(route.wall_note());
        write_all(
            &self.output,
            Subject::Plan(plan, others),
            &self.options()?,
            warning.as_slice(),
            printer,
        )
    }
}

/// Writes every file or none. Then it prints each note once, be it one of those given or a file's own.
pub(super) fn write_all(
    paths: &[PathBuf],
    subject: Subject,
    options: &ExportOptions,
    notes: &[String],
    printer: &Printer,
) -> Result<()> {
    let encoded = paths.iter().map(|path| subject.encode(path, options));
    let encoded = progress::during("writing", || encoded.collect::<Result<Vec<_>>>())?;
    let files: Vec<(&Path, &[u8])> = paths
        .iter()
        .zip(&encoded)
        .map(|(path, file)| (&**path, &*file.bytes))
        .collect();
    write_whole(&files)?;
    for path in paths {
        printer.note(format!("wrote {}", path.display()));
    }
    let mut said = HashSet::new();
    for note in notes
        .iter()
        .chain(encoded.iter().flat_map(|file| &file.notes))
    {
        if said.insert(note) {
            printer.note(note);
        }
    }
    Ok(())
}

/// Makes each file in turn, and moves them all into place only when every one is complete.
pub(super) fn keep_all(
    files: impl Iterator<Item = Result<Staged>>,
    printer: &Printer,
) -> Result<()> {
    let files = progress::during("writing", || files.collect::<Result<Vec<_>>>())?;
    let notes = Vec::from_iter(
        files
            .iter()
            .map(|file| format!("wrote {}", file.path().display())),
    );
    Staged::keep_all(files)?;
    notes.iter().for_each(|note| printer.note(note));
    Ok(())
}
