//! The one table of all that a user can set. Flags, Python's arguments and the keys of files are all made from it.

/// The settings that belong together in a help text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Group {
    /// What one task or another takes: its places, its files and its outputs.
    Task,
    /// The vehicle and its limits.
    Vehicle,
    /// Zones, roads and costs.
    Ground,
    /// The air, water and sight.
    Conditions,
    /// What steers and bounds the search.
    Search,
    /// The DEM, and how it is read.
    Dem,
    /// How a DEM is downloaded.
    Downloads,
    /// What only the viewer or the generator of terrain takes.
    Tool,
    /// An argument of a function of the library.
    Argument,
}

/// Each row is a help text, a name, a key and the form of its value. The help text names no other setting.
macro_rules! settings {
    ($($group:ident { $(#[doc = $help:literal] $name:ident $key:literal $value:literal,)* })*) => {
        /// Something that a user can set. Errors and notices name it, and each front end spells it in its own way.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(rustdoc::invalid_html_tags, rustdoc::broken_intra_doc_links, reason = "these are help texts too")]
        pub enum Setting {
            $($(#[doc = $help] $name,)*)*
        }

        impl Setting {
            /// Every setting, in the order of a help text.
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            const fn row(self) -> (Group, [&'static str; 3]) {
                match self {
                    $($(Self::$name => (Group::$group, [$key, $value, $help]),)*)*
                }
            }
        }
    };
}

settings! {
    Task {
        /// The start, or for a plan a file of lines and areas to start anywhere on
        From "from" "POINT|FILE",
        /// The goal, or a file of lines and areas to end anywhere on. Of several, the route ends at the cheapest
        To "to" "POINT|FILE",
        /// A place to pass on the way, or a table or a layer of sites, which may each have a hold and a photo
        Via "via" "POINT|FILE",
        /// Pass the via points in whichever order costs least
        AnyOrder "any-order" "",
        /// What to photograph: polygons as areas, and lines as corridors, in any format of zones
        Shape "shape" "SHAPE",
        /// The camera: a .toml file, or a preset: m3e, phantom4pro, p1, mini4pro
        Sensor "sensor" "NAME|FILE",
        /// The ground that a pixel takes in, as 3cm
        Gsd "gsd" "LENGTH",
        /// The metres above the ground to photograph from, as the other way to give the scale
        Height "height" "METRES",
        /// The percentages by which photos overlap along a line and between lines [default: 75,70]
        Overlap "overlap" "FRONT,SIDE",
        /// The whole width of a corridor, in metres
        Width "width" "METRES",
        /// The direction of an area's lines, in degrees clockwise from north [default: that of least flight time]
        Angle "angle" "DEGREES",
        /// Fly a second grid, at right angles to the first
        Crosshatch "crosshatch" "",
        /// With a turn radius: the heading at the start, in degrees clockwise from north
        FromHeading "from-heading" "DEGREES",
        /// With a turn radius: the heading at the goal, in degrees clockwise from north
        ToHeading "to-heading" "DEGREES",
        /// If there is no route: look for a proof, try looser limits and draw a picture
        Explain "explain" "",
        /// A route, a track or a mission
        Route "route" "ROUTE",
        /// Take only this line of the file, counted from 1
        Line "line" "N",
        /// Where the mission takes off, in place of the file's home. DJI's and Litchi's files have none
        Home "home" "POINT",
        /// Write the result, in the format that the extension names: .json, .geojson, .gpkg, .gpx, .kml, .csv, .dxf; .plan, .waypoints or DJI's .kmz for a mission; .png for a picture; or .html for a brief
        Output "output" "FILE",
        /// Plan from take-off to landing, as an autopilot flies it. A mission's file or an autopilot implies this
        Mission "mission" "",
        /// What flies the mission. Without it a mission suits both ArduPilot and PX4. With litchi, a .csv is its mission
        Autopilot "autopilot" "ardupilot|px4|dji|litchi",
        /// What a mission's altitudes are measured from [default: home]
        Altitude "altitude" "sea|home|terrain",
        /// The aircraft's parameters, as Mission Planner or QGroundControl saves them [default: the file beside the mission, or else the firmware's own]
        Params "params" "FILE",
        /// The metres above home at which the aircraft is set to return
        ReturnAltitude "return-altitude" "METRES",
        /// A place that the aircraft may return to instead of home. Only a .plan holds it
        Rally "rally" "POINT",
        /// Plan a mission from which the aircraft's return is safe everywhere, with no parameter changed for it
        SafeReturn "safe-return" "",
        /// The model that a DJI file names: m3e, m3t, m3m, m3d, m3td, m30, m30t, m300, m350 or mini4pro [default: m3e]
        Aircraft "aircraft" "MODEL",
        /// Return a route of at most this many points that keeps every limit, or none
        MaxWaypoints "max-waypoints" "N",
        /// In a .geojson, write a feature for each leg, with its grade
        Legs "legs" "",
        /// Also find up to this many routes that really differ. Each goes to a numbered file, and the picture shows them all
        Alternatives "alternatives" "N",
        /// Road: write a table of its horizontal and vertical curves, as CSV
        Curves "curves" "FILE",
        /// Road: write its slope stakes by station, as CSV
        Stakes "stakes" "FILE",
        /// Write which start or goal is cheapest, numbered from 1, as a GeoTIFF (.tif) or polygons (.geojson or .gpkg)
        Nearest "nearest" "FILE",
        /// A raster of people, or of any amount in each cell, to total by band of cost and by nearest site. An output .csv holds the table
        Count "count" "RASTER",
        /// The costs at which the bands of polygons, pictures and counts end, as in 30min,1h,2h [default: up to ten round steps]
        Isochrones "isochrones" "COST,...",
        /// Go no further than this: metres, seconds or joules, or with a unit, as in 5km, 90min, 2h or 3kWh
        MaxCost "max-cost" "COST",
        /// How many percent dearer than the best a route may be [default: 5%]
        Within "within" "PERCENT",
        /// Also give the height at this point
        At "at" "POINT",
        /// A CSV file with the columns id,from_lat,from_lon,to_lat,to_lon or id,from_x,from_y,to_x,to_y
        Trips "trips" "QUERIES.csv",
        /// How many trips to plan at once [default: one a core]
        Threads "threads" "N",
        /// Plan only every Nth row, starting at row K (from 1)
        Shard "shard" "K/N",
        /// Search the whole terrain first, to speed up each land query [default: when the trips are worth it]
        Prepare "prepare" "yes|no",
    }
    Vehicle {
        /// A .toml file, or a preset: land, tank, offroad, rover, hiker, truck, road, air, helicopter, multirotor, fixed-wing, vtol
        Vehicle "vehicle" "VEHICLE",
        /// The steepest climb, in degrees or as a grade such as 10%. For any limit, `none` lifts the preset's
        MaxClimb "max-climb" "ANGLE",
        /// The steepest descent, in degrees or as a grade
        MaxDescent "max-descent" "ANGLE",
        /// Land: the steepest ground across the direction of travel, in degrees or as a grade
        MaxSideSlope "max-side-slope" "ANGLE",
        /// Land: the steepest ground in any direction, in degrees or as a grade
        MaxSlope "max-slope" "ANGLE",
        /// Land: how many metres a road to be built may lie above or below the ground
        MaxCutFill "max-cut-fill" "METRES",
        /// Air: the least height above the ground, in metres
        Clearance "clearance" "METRES",
        /// Air: the greatest height above the ground, in metres
        MaxAgl "max-agl" "METRES",
        /// Air: the greatest altitude, in metres above sea level
        Ceiling "ceiling" "METRES",
        /// The metres kept from obstacles; in the air also the radius within which the clearance holds
        Margin "margin" "METRES",
        /// Land: how many metres the vehicle may be off its line. Its slope limits hold, and it keeps out of obstacles, wherever it strays within this
        Tolerance "tolerance" "METRES",
        /// Land: whether the slope limits hold on every heading that the vehicle swings through at a corner [default: yes for tank and offroad]
        SafePivots "safe-pivots" "yes|no",
        /// The radius of the tightest turn, in metres
        TurnRadius "turn-radius" "METRES",
        /// The shortest leg seen from above, in metres
        MinLeg "min-leg" "METRES",
        /// Road: the steepest grade in a tight curve, in degrees or as a grade
        MaxCurveGrade "max-curve-grade" "ANGLE",
        /// Road with a turn radius: the least radius of a crest or a sag in metres, which is 100 times K
        VerticalRadius "vertical-radius" "METRES",
        /// Road with a turn radius: the steepest grade within 15 m of either end
        MaxEndGrade "max-end-grade" "ANGLE",
        /// Land: the vehicle's size in metres. Slopes are taken over it, and all of it keeps clear of obstacles
        Footprint "footprint" "METRES",
        /// Land: the roughest ground within the footprint, in metres [default: a quarter of the footprint]
        MaxStep "max-step" "METRES",
        /// What to minimise: distance, time, energy, or for a road earthwork
        Minimize "minimize" "WHAT",
        /// The top speed, in metres a second
        Speed "speed" "M/S",
        /// Rotorcraft: how many metres a second it can make against a wind, where that is more than its speed
        MaxAirspeed "max-airspeed" "M/S",
        /// The mass, in kilograms
        Mass "mass" "KG",
        /// In watts: the most power at the wheels, or what an aircraft or a walker uses on the level
        Power "power" "WATTS",
        /// Aeroplane: the watts that it uses on rotors of its own, which make it a VTOL
        HoverPower "hover-power" "WATTS",
        /// Land: the rolling resistance, as a share of the weight
        RollingResistance "rolling-resistance" "SHARE",
        /// Air: the rate of climb, in metres a second
        ClimbRate "climb-rate" "M/S",
        /// The rate of descent in metres a second, which slows a land vehicle too
        DescentRate "descent-rate" "M/S",
        /// For the times in a CSV: how fast it gains or loses speed, in metres a second squared [default: 2]
        Acceleration "acceleration" "M/S2",
        /// For the times in a CSV: the most sideways acceleration in a turn [default: 3]
        LateralAcceleration "lateral-acceleration" "M/S2",
        /// For the times in a CSV: how fast it turns, in degrees a second [default: 60]
        TurnRate "turn-rate" "DEG/S",
        /// Road: its width in metres [default: 5]
        RoadWidth "road-width" "METRES",
        /// Road: the bank of a cutting, in metres across for one up [default: 1]
        CutSlope "cut-slope" "RATIO",
        /// Road: the bank of a fill, in metres across for one up [default: 1.5]
        FillSlope "fill-slope" "RATIO",
        /// Road: where earthwork is minimised, the cubic metres that a metre of length is worth [default: 5]
        LengthPrice "length-price" "M3",
        /// The energy on board, as 90Wh. A route may use all but the reserve
        Battery "battery" "ENERGY",
        /// The share of the battery to end with [default: 20%]
        Reserve "reserve" "PERCENT",
    }
    Ground {
        /// Polygons and circles to keep out of and lines not to cross (GeoJSON, KML, shapefile, GeoPackage, airspace or a fence), or a mask raster whose cells that are not 0 are blocked. Pick features with FILE::LAYER or FILE::KEY=VALUE
        Avoid "avoid" "FILE",
        /// Polygons and circles to stay inside, in the same formats. Of several files, each must hold
        KeepWithin "keep-within" "FILE",
        /// Air: the metres of height kept from the floors and tops of zones
        VerticalBuffer "vertical-buffer" "METRES",
        /// Air: the pressure at sea level in hPa, or its lowest and highest, which places the flight levels of zones [default: 950,1050]
        Qnh "qnh" "HPA[,HPA]",
        /// Land: lines that may be followed whatever the slope, and that bridge barriers, or an .osm.pbf. OpenStreetMap's tags say who may use each, and how
        Roads "roads" "FILE",
        /// The speed on a road that gives none, in metres a second or as 50km/h [default: the vehicle's own]
        RoadSpeed "road-speed" "M/S",
        /// The attribute that holds each road's speed, as KEY or KEY:km/h [default: speed_kmh, speed_mph or maxspeed]
        RoadSpeedFrom "road-speed-from" "KEY",
        /// A CSV file of kind,speed_kmh that replaces the speeds of OpenStreetMap's kinds of road, for those with no maxspeed. 0 closes a kind
        RoadKinds "road-kinds" "FILE",
        /// A walker rides along the roads that are open to cars, at their speed
        Ride "ride" "",
        /// Land: a raster of land cover classes, which slow the vehicle or close the ground
        LandCover "land-cover" "FILE",
        /// The speed on each class: worldcover, nlcd, or a CSV file of class,speed (a share of the vehicle's, or as 4km/h; 0 is closed)
        Classes "classes" "TABLE",
        /// A raster of factors, 0 or more, that multiply the cost. No data blocks a cell
        Cost "cost" "FILE",
        /// Look for the way on cells of this many metres first. The route still keeps its limits on the full DEM
        Resolution "resolution" "METRES",
    }
    Conditions {
        /// Air: a steady wind, by the degrees that it blows from and its speed in metres a second, as 270,6 or 270,12kt
        Wind "wind" "FROM_DEG,SPEED",
        /// Air: the temperature at home in degrees Celsius, or `standard`. A mission's altitudes are corrected for it [default: within 15 degrees of standard]
        Temperature "temperature" "DEGREES",
        /// The height in metres of the water's surface (0 for the sea) where the DEM holds its bed, or `none` for dry land below sea level. Aircraft clear it, and land vehicles keep out of it
        WaterLevel "water-level" "METRES",
        /// Keep the whole route in line of sight of this pilot or mast
        StayVisible "stay-visible" "POINT@HEIGHT",
        /// Keep the whole route out of sight of this place
        StayHidden "stay-hidden" "POINT@HEIGHT",
    }
    Search {
        /// Fix the grid's moves (4, 8, 16, 32 or 48); a raw land path is then that graph's exact optimum
        Moves "moves" "N",
        /// Move a place that has no route by up to this many metres, to the nearest place that has one
        Snap "snap" "METRES",
        /// Straighten the raw path into the route
        Smooth "smooth" "",
        /// Weight the heuristic: 0 is Dijkstra, 1 is A*, more is faster but not exact, inf is greedy
        Weight "weight" "W",
        /// Stop a search after it has expanded this many nodes
        MaxExpansions "max-expansions" "N",
        /// Stop a search after this many seconds, with the best route so far
        MaxTime "max-time" "SECONDS",
        /// Stop a search that needs more bytes of memory than this, such as 500M or 2G [default: 80% of what is free]
        MaxMemory "max-memory" "SIZE",
    }
    Dem {
        /// The elevation data: GeoTIFF, .hgt, .dem, DTED, ESRI ASCII, BIL, FLT, XYZ, PNG, VRT, a folder of tiles, the URL of a GeoTIFF, or `auto` to download the Copernicus DEM round the places given
        Dem "dem" "DEM",
        /// The DEM's CRS, where the file lacks it or has it wrong: EPSG:32610, WKT or a PROJ string
        Crs "crs" "CRS",
        /// The size of a cell in metres, for a file with no georeference
        CellSize "cell-size" "METRES",
        /// The unit of the heights: m, ft or us-ft
        ZUnit "z-unit" "UNIT",
        /// What the heights are measured from, where the file does not say: sea or ellipsoid
        Heights "heights" "sea|ellipsoid",
        /// The heights of an image's black and white, in metres
        ZRange "z-range" "LOW,HIGH",
        /// How a colour image holds heights: terrarium or terrain-rgb
        Encoding "encoding" "NAME",
        /// A stored value that means no data, or `none` to say that cells of exactly 0 are real ground
        Nodata "nodata" "VALUE",
        /// The height in metres to assume where there is no data (0 for the sea); without it such ground is closed
        VoidHeight "void-height" "METRES",
        /// An orthophoto or a map to drape over the ground in pictures: a GeoTIFF, or a PNG or JPEG with a world file, in any CRS
        Imagery "imagery" "FILE",
    }
    Downloads {
        /// A place that downloaded ground must hold, or a route, track, mission or table of them
        Around "around" "POINT|FILE",
        /// How many metres downloaded ground reaches beyond the places given [default: 10km, or more if they are far apart]
        Surround "surround" "METRES",
        /// Use only what is in the cache [env: SWITCHBACK_OFFLINE]
        Offline "offline" "",
        /// A mirror of the Copernicus DEM [env: SWITCHBACK_SOURCE]
        Source "source" "URL",
        /// Where downloads are kept [default: switchback, in your cache folder] [env: SWITCHBACK_CACHE]
        Cache "cache" "FOLDER",
        /// The most bytes that are kept [default: 2G] [env: SWITCHBACK_CACHE_SIZE]
        CacheSize "cache-size" "SIZE",
        /// How many seconds a server may be silent before it is tried again [default: 30]
        Timeout "timeout" "SECONDS",
    }
    Tool {
        /// The size of the viewer's window, or of generated terrain
        Size "size" "",
        /// Where the viewer's camera stands
        Camera "camera" "",
        /// The place that the viewer's camera looks at
        LookAt "look-at" "",
        /// The interval of the viewer's contours
        Contours "contours" "",
        /// The factor by which the viewer stretches heights
        Exaggerate "exaggerate" "",
        /// A picture of the view, in place of a window
        Screenshot "screenshot" "",
        /// The relief of generated terrain
        Relief "relief" "",
        /// The roughness of generated terrain
        Roughness "roughness" "",
    }
    Argument {
        /// A place that is asked about
        Point "point" "",
        /// The values of a raster in memory
        Values "values" "",
        /// The grid of a raster
        Frame "frame" "",
        /// An area of the globe
        Area "area" "",
        /// A window of a raster
        Window "window" "",
        /// The settings of a simulated sensor
        RangeFinder "range finder" "",
        /// The proxy that the environment names
        Proxy "proxy" "",
        /// The items and fences of a mission that is built in code
        Items "mission items" "",
        /// A cost of the caller's own
        CustomCost "custom cost" "",
    }
}

impl Setting {
    /// Its key in a request file or a vehicle file.
    pub const fn key(self) -> &'static str {
        self.row().1[0]
    }

    /// The form of its value, such as `METRES` or `POINT`. A switch has none.
    pub fn value_name(self) -> &'static str {
        self.row().1[1]
    }

    /// What it does, with the unit of its value.
    pub fn help(self) -> &'static str {
        self.row().1[2].trim_start()
    }

    /// The settings that it belongs with.
    pub fn group(self) -> Group {
        self.row().0
    }

    /// The setting that has this key.
    pub fn with_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.key() == key)
    }
}
