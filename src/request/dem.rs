//! Opens a request's DEM, and describes it.

use super::fields::missing;
use super::ground::maybe;
use super::input::Input;
use super::outcome::Answer;
use super::results::{DemInfo, Spot};
use super::runner::Run;
use super::task::Task;
use super::value::AUTO;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::{DemOptions, Request, Terrain};

impl Request {
    /// Whether its DEM is downloaded round its places, so that another request's may differ.
    pub fn has_auto_dem(&self) -> bool {
        self.task == Task::Fetch || matches!(&self.dem, Some(Input::Named(name)) if name == AUTO)
    }

    fn dem_options(&self) -> Result<DemOptions> {
        let crs = self.crs.as_deref().map(str::parse).transpose()?;
        let mut options = maybe(DemOptions::default(), crs, DemOptions::crs);
        options = maybe(options, self.cell_size_m, DemOptions::cell_size_m);
        options = maybe(options, self.z_unit, DemOptions::z_unit);
        options = maybe(options, self.z_range_m, |it, (low, high)| {
            it.z_range_m(low, high)
        });
        options = maybe(options, self.encoding, DemOptions::encoding);
        options = maybe(options, self.heights, DemOptions::heights);
        options = maybe(options, self.nodata, |options, nodata| match nodata {
            Some(value) => options.nodata(value),
            None => options.zeros_are_ground(),
        });
        Ok(maybe(
            options,
            self.void_height_m,
            DemOptions::void_height_m,
        ))
    }
}

impl Run<'_> {
    pub fn open_dem(&self) -> Result<Terrain> {
        let request = self.request;
        let options = request.dem_options()?;
        let only_for_auto = [Setting::Surround, Setting::Around].into_iter();
        if let Some(setting) = only_for_auto
            .filter(|_| !request.has_auto_dem())
            .find(|&it| request.has(it))
        {
            return Err(Error::setting(setting, "is for `auto` as the DEM. Drop it"));
        }
        self.doing("reading the DEM");
        let terrain = match &request.dem {
            Some(Input::File(file)) => Terrain::open_with(file, &options)?,
            Some(Input::Value(terrain)) => terrain.clone(),
            Some(Input::Named(name)) => self.download(name, &options)?,
            None if request.task == Task::Fetch => self.download(AUTO, &options)?,
            None => return Err(missing(Setting::Dem)),
        };
        self.tell(terrain.warnings().iter().cloned());
        let Some(path) = &request.imagery else {
            return Ok(terrain);
        };
        self.doing("reading the imagery");
        terrain.with_imagery(path)
    }

    #[cfg(not(feature = "download"))]
    fn download(&self, _: &str, _: &DemOptions) -> Result<Terrain> {
        let problem = "is a download, and this program was built without the Cargo feature `download`. Give a file";
        Err(Error::setting(Setting::Dem, problem))
    }

    pub fn info(&self) -> Result<Answer> {
        let terrain = self.dem()?;
        let frame = terrain.frame();
        let spot = |place: &crate::Place| {
            let cell = frame.locate(place.location());
            let cell = cell.map_err(|error| error.for_setting(Setting::At))?;
            let map = frame.to_map(cell);
            Ok(Spot {
                cell,
                map,
                lat_lon: frame.to_lat_lon(map),
                height_m: terrain.height_m(cell),
                slope_deg: terrain.slope_deg(cell),
            })
        };
        let spots = self.request.at.iter().map(spot).collect::<Result<_>>()?;
        self.doing("reading the heights");
        Ok(Answer::Info(DemInfo {
            statistics: terrain.statistics()?,
            terrain,
            spots,
        }))
    }

    #[cfg(not(feature = "download"))]
    pub fn fetch(&self) -> Result<Answer> {
        self.dem().and(Err(missing(Setting::Dem)))
    }
}
