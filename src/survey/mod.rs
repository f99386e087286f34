//! Plans the photographing of areas and corridors, as one mission or several.
//!
//! | File | Job |
//! | --- | --- |
//! | `job`, `camera` | What is asked for |
//! | `track`, `ground` | Lines and ground on a map in metres |
//! | `layout`, `direction` | Where the lines go, and in what order |
//! | `sorties` | Cuts them by what is closed, and has them flown |
//! | `cover` | Counts the photos that the ground is then in |

mod camera;
mod cover;
mod direction;
mod ground;
mod job;
mod layout;
mod sorties;
mod track;

use nalgebra::Point2;

pub use self::camera::Camera;
pub use self::cover::{MISSED_FRACTION, PhotoCover, THIN_FRACTION};
use self::ground::Ground;
pub use self::job::{Scale, Survey, SurveyShape};
use self::layout::{FlightLine, Layout, wire_of};
use self::track::{Track, length_m};
use crate::error::{Error, Result};
use crate::geometry::weighted_area;
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::mission::{
    Airframe, Allowance, Estimator, MissionOptions, MissionPlan, name_of, notes_of_sorties,
};
use crate::planner::{Cause, NoRoute, Planner};
use crate::route::Fault;
use crate::vehicle::Limit;

/// A job is refused at once if it would have more lines than this, or more metres of them.
const MOST_LINES: f64 = 2000.0;
const MOST_LENGTH_M: f64 = 3e6;
/// The cover is sampled about this many times across a photo.
const SAMPLES_OF_A_PHOTO: f64 = 12.0;
/// Ground that is photographed more coarsely than this many times the scale is warned of.
const COARSEST_FACTOR: f64 = 1.1;

/// The missions of a survey, and what they photograph.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SurveyPlan {
    /// In the order of flying. Each takes off and lands at home.
    pub sorties: Vec<MissionPlan>,
    /// Its lines and its photos.
    pub photography: Photography,
}

/// How a survey's ground is photographed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Photography {
    /// The camera's name.
    pub camera: String,
    /// The height above the ground that is aimed at.
    pub height_m: f64,
    /// The metres of ground in a pixel, from that height.
    pub gsd_m: f64,
    /// The same from the heights that are flown, which 98% of the photographed ground has or betters.
    pub usual_gsd_m: f64,
    /// Along the lines and between them, on level ground.
    pub overlap_percent: [f64; 2],
    /// From one photo to the next and from one line to the next, on level ground. Ridges bring them closer.
    pub spacing_m: [f64; 2],
    /// The direction of each area's lines, clockwise from north.
    pub angles_deg: Vec<f64>,
    /// The number of lines.
    pub lines: usize,
    /// The number of photos in each sortie.
    pub photos: Vec<usize>,
    /// The photos that the ground is in.
    pub cover: PhotoCover,
    /// The areas' outlines and the corridors' middles, in cells.
    pub outlines: Vec<Vec<Point2<f64>>>,
}

impl SurveyPlan {
    /// The notes and warnings to show to whoever flies it.
    pub fn notes(&self) -> Vec<Notice> {
        [
            self.photography.warnings(&self.sorties),
            notes_of_sorties(&self.sorties),
        ]
        .concat()
    }
}

impl Photography {
    pub(crate) fn warnings(&self, sorties: &[MissionPlan]) -> Vec<Notice> {
        let missed = self.cover.worst_place().zip(sorties.first()).map(|(at, sortie)| {
            let (hectares, percent) = (self.cover.missed_m2() / 1e4, 100.0 * self.cover.missed_m2() / self.cover.area_m2());
            let place = name_of(sortie.route().terrain().frame(), at);
            format!(
                "{hectares:.2} ha ({percent:.1}%) of the ground is in under half of the photos that it should be, as at {place}. \
                 A zone, a limit of height, a cliff or the end of the DEM is in the way. The picture shows where"
            )
        });
        let coarse = (self.usual_gsd_m > COARSEST_FACTOR * self.gsd_m).then(|| {
            let [usual_cm, asked_cm] = [self.usual_gsd_m, self.gsd_m].map(|it| 100.0 * it);
            format!("the aircraft cannot follow all of the ground down, so a pixel takes in up to {usual_cm:.1} cm, and not {asked_cm:.1}")
        });
        missed
            .into_iter()
            .chain(coarse)
            .map(|words| Notice::warning(NoticeKind::Photos, words))
            .collect()
    }
}

impl Planner {
    /// Plans the missions that photograph a survey's ground, as few as the battery and the autopilot allow.
    ///
    /// Each has passed the check of [`Planner::check_mission`]. Ground that could not be photographed is no error: it is
    /// in the plan's cover, and among its notes.
    ///
    /// ```
    /// use switchback::{Camera, LatLon, MissionOptions, Planner, Scale, Survey, SurveyShape, Terrain, Vehicle};
    ///
    /// let corners = [(46.160, -122.160), (46.163, -122.160), (46.163, -122.164), (46.160, -122.164)];
    /// let area = SurveyShape::area(corners.map(|(lat, lon)| LatLon::new(lat, lon)));
    /// let survey = Survey::new([area], LatLon::new(46.16, -122.159), Camera::preset("m3e")?, Scale::GsdM(0.025));
    /// let planner = Planner::new(&Terrain::open("dem/st_helens.tif")?, Vehicle::multirotor());
    /// let plan = planner.plan_survey(&survey, &MissionOptions::new())?;
    /// assert_eq!((plan.sorties.len(), plan.photography.cover.missed_m2()), (1, 0.0));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn plan_survey(&self, survey: &Survey, options: &MissionOptions) -> Result<SurveyPlan> {
        survey.validate()?;
        self.allow_height_of(survey)?;
        let grid = self.terrain().frame();
        let wires = survey
            .shapes
            .iter()
            .map(|it| &it.0)
            .filter(|it| it.is_spanned && it.extent.top.exists());
        let planner = wires.fold(self.clone().snap_m(0.0), |planner, wire| {
            planner.avoid_zones([wire.clone()])
        });
        planner.search(&survey.trip)?;
        let home = Point2::from(grid.locate(survey.trip.start().location())?);
        if let Some(fault) = Fault::of_wind(self.vehicle()) {
            return Err(self.no_survey(Cause::Wind, fault.message(), home));
        }
        let shapes = Vec::from_iter(survey.shapes.iter().map(|it| it.0.shape.lines(grid)));
        let origin = shapes
            .iter()
            .flatten()
            .flatten()
            .next()
            .map_or(home, |&at| grid.clamp(at));
        let (ground, estimator) = (
            Ground::around(self.terrain(), origin),
            Estimator::new(&planner),
        );
        let layout = Layout {
            ground: &ground,
            estimator: &estimator,
            vehicle: self.vehicle(),
            survey,
        };
        let in_metres = |line: &Track| Vec::from_iter(line.iter().map(|&at| ground.metres(at)));
        let tracks = Vec::from_iter(
            shapes
                .iter()
                .map(|lines| Vec::from_iter(lines.iter().map(in_metres))),
        );
        layout.allow(&tracks)?;

        let (lines, angles_deg, mut cover) = layout.of_shapes(&tracks, ground.metres(home));
        let lines = layout.in_order(layout.open_parts(&planner, lines)?, ground.metres(home));
        if lines.is_empty() {
            let reason = message!(
                "none of the survey's lines can be flown at its height. Check that {} is on the DEM, and outside every zone",
                Setting::Shape
            );
            return Err(self.no_survey(Cause::Mission, reason, home));
        }
        let sorties = layout.sorties(&planner, &lines, home, options)?;
        let (camera, height_m) = (&survey.camera, survey.height_m());
        for photo in sorties.iter().flat_map(|sortie| &sortie.photos) {
            cover.expose(photo, camera, height_m);
        }
        let photography = Photography {
            camera: camera.name.clone(),
            height_m,
            gsd_m: camera.gsd_m(height_m),
            usual_gsd_m: camera.gsd_m(cover.usual_depth_m()),
            overlap_percent: survey.overlap_percent,
            spacing_m: layout.spacing_m(),
            angles_deg,
            lines: lines.len(),
            photos: sorties.iter().map(|sortie| sortie.photos.len()).collect(),
            cover,
            outlines: shapes.concat(),
        };
        Ok(SurveyPlan {
            sorties,
            photography,
        })
    }

    fn allow_height_of(&self, survey: &Survey) -> Result<()> {
        let vehicle = self.vehicle();
        if !vehicle.flies() {
            return Err(Error::setting(
                Setting::Vehicle,
                "does not fly, and a survey is flown. Give an aircraft",
            ));
        }
        let narrowed = Allowance::for_flight(vehicle, Airframe::of(vehicle)).narrow(vehicle);
        let (height_m, is_over_wire) = (
            survey.height_m(),
            survey.shapes.iter().all(|it| it.0.is_spanned),
        );
        let (limit, nearest_m) =
            match [Limit::Clearance, Limit::MaxAgl].map(|it| narrowed.limit(it)) {
                [Some(least_m), _] if height_m < least_m && !is_over_wire => {
                    (Setting::Clearance, least_m)
                }
                [_, Some(most_m)] if height_m > most_m => (Setting::MaxAgl, most_m),
                _ => return Ok(()),
            };
        let gsd_cm = 100.0 * survey.camera.gsd_m(nearest_m);
        let problem = message!(
            "means flying {height_m:.1} m above the ground. With its allowance, {} admits {nearest_m:.1} m, where a pixel is {gsd_cm:.2} cm. Change one",
            limit
        );
        Err(Error::setting(survey.scale_setting(), problem))
    }

    fn no_survey(&self, cause: Cause, reason: crate::Message, home: Point2<f64>) -> Error {
        let home = self
            .terrain()
            .frame()
            .point_to_map(home.coords.push(self.terrain().ground_m(home)).into());
        match self.route(&[home; 2]) {
            Ok(at_home) => Error::NoRoute(Box::new(NoRoute::new(cause, reason, at_home))),
            Err(error) => error,
        }
    }
}

impl Layout<'_> {
    /// Refuses a job that is too large, has no extent, or is too quick for its camera. There are tracks for each shape.
    fn allow(&self, tracks: &[Vec<Track>]) -> Result<()> {
        let [photos_m, lines_m] = self.spacing_m();
        let (mut lines, mut whole_m) = (0.0, 0.0);
        for (shape, tracks) in self.survey.shapes.iter().zip(tracks) {
            let outline = tracks.first().map_or(&[][..], Vec::as_slice);
            let (width_m, area_m2) = match self.survey.width_m.filter(|_| shape.is_corridor()) {
                Some(width_m) => (width_m, length_m(outline) * width_m.max(lines_m)),
                None => (
                    length_m(outline) / 2.0,
                    weighted_area(outline, |_| 1.0).abs(),
                ),
            };
            if !(1.0..).contains(&area_m2) {
                return Err(Error::setting(
                    Setting::Shape,
                    "has a shape of no size, or an outline that crosses itself. Draw it again",
                ));
            }
            (lines, whole_m) = (lines + width_m / lines_m, whole_m + area_m2 / lines_m);
        }
        if lines > MOST_LINES || whole_m > MOST_LENGTH_M {
            let [km, most_km] = [whole_m, MOST_LENGTH_M].map(|it| it / 1e3);
            let problem = message!(
                "takes up to {lines:.0} lines and {km:.0} km, and a survey may have {MOST_LINES} and {most_km} km. Split it, or give a coarser {}",
                self.survey.scale_setting()
            );
            return Err(Error::setting(Setting::Shape, problem));
        }
        let least_m = self.least_photo_spacing_m();
        if photos_m < least_m {
            let problem = message!(
                "needs a photo every {photos_m:.1} m, and the aeroplane goes {least_m:.1} m in its camera's least interval. Lower it or {}, or fly higher",
                Setting::Speed
            );
            return Err(Error::setting(Setting::Overlap, problem));
        }
        Ok(())
    }

    /// The lines of every shape, the direction of each area's, and the cover with no photo in it yet.
    fn of_shapes(
        &self,
        tracks: &[Vec<Track>],
        home: Point2<f64>,
    ) -> (Vec<FlightLine>, Vec<f64>, PhotoCover) {
        let survey = self.survey;
        let [along, side] = survey
            .overlap_percent
            .map(|percent| (100.0 / (100.0 - percent)) as u32);
        let step_m = survey.camera.footprint_m(survey.height_m())[0] / SAMPLES_OF_A_PHOTO;
        let (mut lines, mut angles_deg, mut cover) =
            (Vec::new(), Vec::new(), PhotoCover::new(self.ground, step_m));
        for (shape, tracks) in survey.shapes.iter().zip(tracks) {
            if let Some(width_m) = survey.width_m.filter(|_| shape.is_corridor()) {
                let wire = wire_of(&shape.0, self.ground);
                let (own, abreast) = self.corridor(&tracks[0], width_m, wire.clone());
                cover.add_corridor(
                    &tracks[0],
                    width_m,
                    along * side.min(abreast as u32),
                    wire.as_ref(),
                );
                lines.extend(own);
            } else {
                let angle_deg = survey
                    .angle_deg
                    .unwrap_or_else(|| self.best_angle_deg(tracks, home));
                cover.add_area(
                    tracks,
                    along * side * (1 + u32::from(survey.is_crosshatched)),
                );
                lines.extend(self.grids(tracks, angle_deg, true));
                angles_deg.push(angle_deg.rem_euclid(180.0));
            }
        }
        (lines, angles_deg, cover)
    }
}
