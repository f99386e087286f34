//! Reads and checks a scenario file.

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use fastrand::Rng;
use nalgebra::Vector2;
use toml::Spanned;

use super::fleet::{Job, Member};
use super::scenario::{METRES, Role, STEPS_S, refuse_unsimulated, resting_point, spot};
use super::script::{Count, Ground, Group, Jobs, Number, Script, Text};
use super::{Landscape, RangeFinder, Scenario, Sectors};
use crate::io::text::{line_of, read_text, require_intact_toml};
use crate::{
    Error, GridPoint, Layer, Limit, Location, Planner, Result, Smoothing, Terrain, Vehicle, Zone,
};

const VERSION: usize = 1;
const ANYWHERE: &str = "anywhere";
const WANDER_POINTS: usize = 4;

impl Scenario {
    /// Reads a scenario file. The files that it names are looked for beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(path.as_ref())?, path)
    }

    /// Reads a scenario from text, as if it were the file at `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let (path, text) = (path.as_ref(), &text.replace('\u{a0}', " "));
        require_intact_toml(text).map_err(|problem| Error::file(path, problem))?;
        let script: Script = toml::from_str(text).map_err(|error| {
            let line = line_of(text, error.span().map_or(0, |span| span.start));
            Error::file(
                path,
                format!(
                    "line {line}: {}. The keys are listed in docs/simulation.md",
                    error.message().trim()
                ),
            )
        })?;
        Reader {
            text,
            path,
            rng: Rng::with_seed(script.seed),
            crossings: Vec::new(),
        }
        .scenario(&script)
    }
}

struct Reader<'a> {
    text: &'a str,
    path: &'a Path,
    rng: Rng,
    /// Where "anywhere" is in a city.
    crossings: Vec<GridPoint>,
}

impl Reader<'_> {
    fn blame<T>(&self, value: &Spanned<T>, problem: impl Display) -> Error {
        Error::file(
            self.path,
            format!(
                "line {}: {}",
                line_of(self.text, value.span().start),
                problem
            ),
        )
    }

    fn number(&self, given: &Number, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let wrong = given
            .as_ref()
            .filter(|value| !range.contains(value.get_ref()));
        let refuse = |value: &Spanned<f64>| {
            self.blame(
                value,
                format!(
                    "{} is out of range; give {} to {}",
                    value.get_ref(),
                    range.start(),
                    range.end()
                ),
            )
        };
        wrong.map_or(Ok(given.as_ref().map(|value| *value.get_ref())), |value| {
            Err(refuse(value))
        })
    }

    fn count(&self, given: &Count, most: usize) -> Result<Option<usize>> {
        let as_number = given
            .as_ref()
            .map(|count| Spanned::new(count.span(), *count.get_ref() as f64));
        Ok(self
            .number(&as_number, 1.0..=most as f64)?
            .map(|count| count as usize))
    }

    fn beside(&self, file: &Text) -> std::path::PathBuf {
        self.path
            .parent()
            .unwrap_or(Path::new(""))
            .join(file.get_ref())
    }

    fn scenario(&mut self, script: &Script) -> Result<Scenario> {
        if let Some(version) = script
            .version
            .as_ref()
            .filter(|version| *version.get_ref() != VERSION)
        {
            return Err(self.blame(
                version,
                format!(
                    "version {} is not {VERSION}; use a newer Switchback",
                    version.get_ref()
                ),
            ));
        }
        let ground = self.ground(&script.terrain)?;
        let (mut scenario, mut roles, mut names) =
            (Scenario::among(&ground), Vec::new(), HashSet::new());
        for group in &script.vehicles {
            let planner = scenario.planner_for(self.vehicle(group)?);
            let count = self.count(&group.count, 100_000)?;
            for number in 1..=count.unwrap_or(1) {
                let name = count.map_or(group.name.get_ref().clone(), |_| {
                    format!("{} {number}", group.name.get_ref())
                });
                if !names.insert(name.clone()) {
                    return Err(self.blame(
                        &group.name,
                        format!("there is already a vehicle named '{name}'; choose another name"),
                    ));
                }
                roles.push(Role {
                    planner,
                    ..self.role(script, group, name, &scenario.planners[planner])?
                });
            }
        }
        let haulier = roles
            .iter()
            .find(|role| role.member.is_some())
            .map(|role| &scenario.planners[role.planner]);
        if let Some(first) = script
            .jobs
            .first()
            .map(|jobs| &jobs.from)
            .or(script.depots.first())
            .filter(|_| haulier.is_none())
        {
            return Err(self.blame(
                first,
                "no vehicle can take jobs; give one a fuel range, as in tank = 5000",
            ));
        }
        if let Some(tank) = script
            .vehicles
            .iter()
            .find_map(|group| group.tank.as_ref())
            .filter(|_| script.depots.is_empty())
        {
            return Err(self
                .blame(tank, "a vehicle with a tank needs somewhere to fill it; add depots = [\"POINT\"] at the top"));
        }
        let haulier = haulier.unwrap_or(&ground);
        let depots = script
            .depots
            .iter()
            .map(|depot| self.place(depot, haulier).map(spot))
            .collect::<Result<_>>()?;
        let jobs = script
            .jobs
            .iter()
            .map(|jobs| self.jobs(jobs, haulier))
            .collect::<Result<Vec<_>>>()?
            .concat();
        Ok(Scenario {
            teams: script
                .teams
                .keys()
                .cloned()
                .map(Some)
                .chain([None])
                .collect(),
            roles,
            depots,
            jobs,
            seed: script.seed,
            step_s: self
                .number(&script.step, STEPS_S)?
                .unwrap_or(scenario.step_s),
            search_budget: self
                .count(&script.search_budget, 1 << 30)?
                .map_or(scenario.search_budget, |it| it as u64),
            ticks: script.ticks.unwrap_or(scenario.ticks),
            files: self.files(script),
            ..scenario
        })
    }

    fn files(&self, script: &Script) -> Vec<std::path::PathBuf> {
        let vehicles = script.vehicles.iter().map(|group| &group.vehicle);
        let ground = script.terrain.get_ref();
        let named = ground.file.iter().chain(&ground.avoid).chain(vehicles);
        let paths = named
            .map(|file| self.beside(file))
            .chain([self.path.to_owned()]);
        paths
            .flat_map(|path| crate::io::dem::files_of(&path))
            .collect()
    }

    /// A planner that knows the ground and its obstacles.
    fn ground(&mut self, table: &Spanned<Ground>) -> Result<Planner> {
        let ground = table.get_ref();
        let (terrain, blocks) = match (&ground.file, &ground.generate) {
            (Some(file), None) => (
                Terrain::open(self.beside(file)).map_err(|error| self.blame(file, error))?,
                None,
            ),
            (None, Some(table)) => {
                let wanted = table.get_ref();
                let mut landscape =
                    Landscape::new(wanted.seed.unwrap_or(self.rng.get_seed())).city(wanted.city);
                landscape = wanted
                    .size
                    .into_iter()
                    .fold(landscape, |landscape, [columns, rows]| {
                        landscape.size(columns, rows)
                    });
                landscape = wanted
                    .cell_size
                    .into_iter()
                    .fold(landscape, Landscape::cell_m);
                landscape = wanted
                    .relief
                    .into_iter()
                    .fold(landscape, Landscape::relief_m);
                landscape = wanted
                    .roughness
                    .into_iter()
                    .fold(landscape, Landscape::roughness);
                let generated = landscape
                    .generate()
                    .map_err(|error| self.blame(table, error))?;
                self.crossings = generated.crossings().to_vec();
                (generated.terrain().clone(), generated.blocks().cloned())
            }
            _ => {
                return Err(self
                    .blame(table, "the terrain needs one of file = \"dem.tif\" and generate = { size = [200, 200] }"));
            }
        };
        let mut planner = blocks
            .into_iter()
            .fold(Planner::new(&terrain, Vehicle::land()), Planner::avoid);
        for file in &ground.avoid {
            let path = self.beside(file);
            let is_polygons = path.extension().is_some_and(|end| {
                ["geojson", "json", "kml", "kmz", "shp", "gpkg"]
                    .iter()
                    .any(|known| end.eq_ignore_ascii_case(known))
            });
            let added = if is_polygons {
                Zone::read(path).map(|zones| planner.avoid_zones(zones))
            } else {
                Layer::open_mask(path, &terrain).map(|mask| planner.avoid(mask))
            };
            planner = added.map_err(|error| self.blame(file, error))?;
        }
        for wall in &ground.walls {
            let corner = |text: &Text| {
                text.get_ref()
                    .parse::<Location>()
                    .map_err(|error| self.blame(text, error))
            };
            planner = planner.avoid_zones([Zone::new(
                wall.get_ref()
                    .iter()
                    .map(corner)
                    .collect::<Result<Vec<_>>>()?,
            )]);
            planner.graph().map_err(|error| self.blame(wall, error))?;
        }
        Ok(planner.smoothing(Smoothing::LineOfSight))
    }

    fn vehicle(&self, group: &Group) -> Result<Vehicle> {
        let is_file = Path::new(group.vehicle.get_ref()).extension().is_some();
        let base = if is_file {
            Vehicle::open(self.beside(&group.vehicle))
        } else {
            Vehicle::preset(group.vehicle.get_ref())
        };
        // A simulated vehicle follows its line exactly, unless the group's settings say otherwise.
        let mut vehicle = base
            .map_err(|error| self.blame(&group.vehicle, error))?
            .on_its_line();
        for (key, value) in &group.settings {
            let words = value
                .get_ref()
                .as_str()
                .map_or_else(|| value.get_ref().to_string(), str::to_owned);
            vehicle = vehicle
                .with_setting(key, &words)
                .map_err(|error| self.blame(value, error))?;
        }
        refuse_unsimulated(&vehicle).map_err(|error| self.blame(&group.vehicle, error))?;
        Ok(vehicle)
    }

    fn role(
        &mut self,
        script: &Script,
        group: &Group,
        name: String,
        planner: &Planner,
    ) -> Result<Role> {
        let team = |name: &Text| {
            let known = || script.teams.keys().cloned().collect::<Vec<_>>().join(", ");
            let unknown = || {
                self.blame(
                    name,
                    format!(
                        "there is no team '{0}'. Add [teams.{0}], or choose from: {1}",
                        name.get_ref(),
                        known()
                    ),
                )
            };
            script
                .teams
                .keys()
                .position(|known| known == name.get_ref())
                .ok_or_else(unknown)
        };
        let prey = group
            .team
            .iter()
            .filter_map(|name| script.teams.get(name.get_ref()))
            .flat_map(|team| &team.hunts);
        let (prey_teams, team) = (
            prey.map(team).collect::<Result<_>>()?,
            group.team.as_ref().map_or(Ok(script.teams.len()), team)?,
        );
        let mut start = self.place(&group.start, planner)?;
        if let Some(scatter_m) = self.number(&group.scatter, METRES)? {
            start = self.open_place(&group.start, planner, Some((start, scatter_m)))?;
        }
        let mut patrol = group
            .patrol
            .iter()
            .map(|point| self.place(point, planner))
            .collect::<Result<Vec<_>>>()?;
        if let Some(wander_m) = self.number(&group.wander, METRES)? {
            (0..WANDER_POINTS).try_for_each(|_| {
                self.open_place(&group.start, planner, Some((start, wander_m)))
                    .map(|at| patrol.push(at))
            })?;
        }
        let (rays, neighbours_m, tank_m) = (
            self.count(&group.rays, 360)?,
            self.number(&group.neighbours, METRES)?,
            self.number(&group.tank, 1.0..=1e9)?,
        );
        let sector_radius_m = self
            .number(&group.sector_radius, METRES)?
            .or(neighbours_m)
            .unwrap_or(100.0);
        let (fuel_m, greed) = (
            self.number(&group.fuel, 0.0..=tank_m.unwrap_or(0.0))?,
            self.number(&group.greed, 0.0..=1.0)?.unwrap_or(0.0),
        );
        let plain = Role::new(name.clone(), planner.vehicle(), start);
        Ok(Role {
            member: tank_m.map(|tank_m| Member {
                name: name.clone(),
                tank_m,
                fuel_m: fuel_m.unwrap_or(tank_m),
                greed,
            }),
            team,
            prey_teams,
            heading_deg: self.number(&group.heading, -360.0..=360.0)?.unwrap_or(0.0),
            turn_deg_s: self
                .number(&group.turn_rate, 0.1..=1e4)?
                .unwrap_or(plain.turn_deg_s),
            radius_m: self
                .number(&group.radius, METRES)?
                .unwrap_or(plain.radius_m),
            patrol,
            neighbours_m,
            range_finder_m: self.number(&group.range_finder, METRES)?,
            range_finder: self
                .number(&group.range_finder, METRES)?
                .map(|range_m| RangeFinder::new(range_m).rays(rays.unwrap_or(3))),
            sectors: self
                .count(&group.sectors, 360)?
                .map(|count| Sectors::new(count, sector_radius_m)),
            always_knows: group.always_knows,
            engage_m: self
                .number(&group.engage_range, METRES)?
                .unwrap_or(neighbours_m.map_or(plain.engage_m, |it| it / 4.0)),
            engage_cone_deg: self
                .number(&group.engage_cone, 0.0..=360.0)?
                .unwrap_or(plain.engage_cone_deg),
            ..plain
        })
    }

    fn jobs(&mut self, jobs: &Jobs, planner: &Planner) -> Result<Vec<Job>> {
        let (first_s, every_s) = (
            self.number(&jobs.at, 0.0..=1e9)?.unwrap_or(0.0),
            self.number(&jobs.every, 0.0..=1e9)?.unwrap_or(0.0),
        );
        let count = self.count(&jobs.count, 100_000)?.unwrap_or(1);
        let mut job = |number: usize| {
            let (pickup, dropoff) = (
                spot(self.place(&jobs.from, planner)?),
                spot(self.place(&jobs.to, planner)?),
            );
            Ok(Job {
                pickup,
                dropoff,
                at_s: first_s + every_s * number as f64,
            })
        };
        (0..count).map(&mut job).collect()
    }

    fn place(&mut self, text: &Text, planner: &Planner) -> Result<GridPoint> {
        if text.get_ref().eq_ignore_ascii_case(ANYWHERE) {
            return self.open_place(text, planner, None);
        }
        let at = text
            .get_ref()
            .parse::<Location>()
            .and_then(|at| planner.terrain().frame().locate(at));
        let at = at.map_err(|error| self.blame(text, error))?;
        let problem = || {
            format!(
                "the vehicle cannot stand at {}: it is blocked, too high or has no data. Move the point",
                text.get_ref()
            )
        };
        resting_point(planner, at)
            .map(|_| at)
            .ok_or_else(|| self.blame(text, problem()))
    }

    /// A place by chance at which the vehicle can stand: within a distance of another, or anywhere.
    fn open_place(
        &mut self,
        blamed: &Text,
        planner: &Planner,
        near: Option<(GridPoint, f64)>,
    ) -> Result<GridPoint> {
        let frame = planner.terrain().frame();
        let steepest_deg = [
            Limit::MaxClimb,
            Limit::MaxDescent,
            Limit::MaxSideSlope,
            Limit::MaxSlope,
        ]
        .map(|limit| planner.vehicle().limit(limit));
        let steepest_deg = steepest_deg
            .into_iter()
            .flatten()
            .filter(|_| !planner.vehicle().flies())
            .fold(90.0, f64::min);
        for _ in 0..2000 {
            let (x, y) = (self.rng.f64(), self.rng.f64());
            let at = match (near, self.rng.choice(&self.crossings)) {
                (Some(_), _) if (2.0 * x - 1.0).hypot(2.0 * y - 1.0) > 1.0 => continue,
                (Some((centre, radius_m)), _) => frame.moved(
                    centre,
                    Vector2::new(2.0 * x - 1.0, 2.0 * y - 1.0) * radius_m,
                ),
                (None, Some(&crossing)) => crossing,
                (None, None) => GridPoint::new(
                    x * (frame.width() - 1) as f64,
                    y * (frame.height() - 1) as f64,
                ),
            };
            let is_gentle = |at: &GridPoint| {
                planner
                    .terrain()
                    .slope_deg(*at)
                    .is_some_and(|slope_deg| slope_deg <= steepest_deg)
            };
            if let Some(at) = frame
                .locate(at)
                .ok()
                .filter(is_gentle)
                .filter(|&at| resting_point(planner, at).is_some())
            {
                return Ok(at);
            }
        }
        Err(self.blame(
            blamed,
            "no open, gentle ground was found for the vehicle there; widen the area or move it",
        ))
    }
}
