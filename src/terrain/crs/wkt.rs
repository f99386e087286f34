//! Well-known text. Its EPSG code is preferred, then `proj_wkt`, then its parameters, which `proj_wkt` often refuses.

use proj_core::Datum;

use super::datum::datum_of;
use super::parameters::{Method, Parameters};
use super::{Crs, Vertical};

const DEEPEST: usize = 16;
const PROJECTED: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: &[&str] = &[
    "GEOGCS",
    "GEOGCRS",
    "GEOGRAPHICCRS",
    "GEODCRS",
    "BASEGEOGCRS",
    "BASEGEODCRS",
];
const LOCAL: &[&str] = &["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: &[&str] = &["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
const UNIT: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT"];

pub(super) fn read(text: &str) -> Result<Crs, String> {
    let root = Node::parse(&mut { text }, 0).ok_or("its brackets or quotes do not match")?;
    let node = [PROJECTED, GEOGRAPHIC, LOCAL]
        .into_iter()
        .find_map(|keywords| root.find(keywords));
    let node = node.ok_or("it does not describe a map")?;
    let by_library = || {
        let crs = Crs::from_definition(&proj_wkt::parse_crs(text).ok()?)?;
        Some(if crs.name.starts_with("EPSG:") {
            crs
        } else {
            Crs {
                name: node.name().into(),
                ..crs
            }
        })
    };
    let by_code = node
        .epsg()
        .and_then(Crs::from_epsg)
        .and_then(|crs| match node.unit() {
            Some(unit_m) => crs.in_unit(unit_m),
            None => Some(crs),
        });
    let crs = by_code
        .or_else(by_library)
        .or_else(|| by_parameters(node))
        .or_else(|| {
            let unit_m = node.unit().filter(|_| !node.is(GEOGRAPHIC))?;
            Some(Crs {
                source: Some(text.into()),
                ..Crs::unknown(node.name(), unit_m)
            })
        });
    let crs = crs.ok_or("its datum, prime meridian or unit is not supported")?;
    Ok(Crs {
        height_unit_m: root
            .find(VERTICAL)
            .and_then(Node::unit)
            .or(crs.height_unit_m),
        vertical: vertical(&root, node).or(crs.vertical),
        ..crs
    })
}

fn vertical(root: &Node, horizontal: &Node) -> Vertical {
    /// The type of a vertical datum that is an ellipsoid, in version 1.
    const ELLIPSOIDAL_DATUM: f64 = 2002.0;
    let Some(node) = root.find(VERTICAL) else {
        // ESRI marks a third axis of a geographic CRS by its unit alone.
        let is_3d =
            horizontal.all(&["AXIS"]).count() == 3 || horizontal.child(&["LINUNIT"]).is_some();
        return if is_3d {
            Vertical::Ellipsoid
        } else {
            Vertical::Sea
        };
    };
    let axis_says = |word: &str| {
        let mut values = node.all(&["AXIS"]).flat_map(|axis| &axis.values);
        values.any(|value| plain(value).starts_with(word))
    };
    let is_reversed = |parameter: &Node| {
        plain(parameter.name()) == "direction" && parameter.number(1) == Some(-1.0)
    };
    let datum_type = node
        .child(&["VERT_DATUM"])
        .and_then(|datum| datum.number(1));
    if axis_says("down") || node.all(&["PARAMETER"]).any(is_reversed) {
        Vertical::Depth
    } else if axis_says("ellipsoidal")
        || datum_type == Some(ELLIPSOIDAL_DATUM)
        || node.find(&["SPHEROID"]).is_some()
    {
        Vertical::Ellipsoid
    } else {
        node.epsg().map_or(Vertical::Sea, |code| {
            Vertical::of_geo_key(code, node.name())
        })
    }
}

fn by_parameters(node: &Node) -> Option<Crs> {
    let degrees = node.find(GEOGRAPHIC)?;
    let is_degree = |radians: f64| (radians.to_degrees() - 1.0).abs() < 1e-9;
    let meridian = degrees
        .child(&["PRIMEM"])
        .and_then(|meridian| meridian.number(1));
    if !degrees.unit().is_none_or(is_degree) || meridian.is_some_and(|lon| lon != 0.0) {
        return None;
    }
    if node.is(GEOGRAPHIC) {
        return Some(Crs::geographic(node.name(), datum(degrees)?));
    }
    let unit_m = node.unit()?;
    let conversion = node.child(&["CONVERSION"]).unwrap_or(node);
    let mut given = Parameters::default();
    for parameter in conversion.all(&["PARAMETER"]) {
        let value = parameter.number(1)?;
        let angle_deg = Some(parameter.unit().map_or(value, |radians| {
            (value * radians.to_degrees() * 1e11).round() / 1e11
        }));
        let length_m = Some(value * parameter.unit().unwrap_or(unit_m));
        match plain(parameter.name()).as_str() {
            "auxiliaryspheretype" if value == 0.0 => {}
            "standardparallel2" | "latitudeof2ndstandardparallel" => {
                given.parallels_deg[1] = angle_deg
            }
            "rectifiedgridangle" | "anglefromrectifiedtoskewgrid" => {
                given.grid_angle_deg = angle_deg
            }
            name if name.starts_with("scalefactor") => given.scale = Some(value),
            name if name.contains("standardparallel") => given.parallels_deg[0] = angle_deg,
            name if name.starts_with("azimuth") => given.azimuth_deg = angle_deg,
            name if name.starts_with("latitudeof") => given.lat_deg = angle_deg,
            name if name.starts_with("longitudeof") || name == "centralmeridian" => {
                given.lon_deg = angle_deg
            }
            name if name.contains("easting") => given.false_easting_m = length_m,
            name if name.contains("northing") => given.false_northing_m = length_m,
            _ => return None,
        }
    }
    let name = plain(conversion.child(&["PROJECTION", "METHOD"])?.name());
    let is_on_a_pole = given.lat_deg.is_some_and(|lat| lat.abs() == 90.0);
    let method = if name == "stereographic" && is_on_a_pole {
        Method::PolarStereographic
    } else {
        method(&name)?
    };
    Crs::projected(
        node.name(),
        datum(degrees)?,
        given.projection(method)?,
        unit_m,
    )
}

fn method(name: &str) -> Option<Method> {
    Some(match name {
        "albers" | "albersconicequalarea" | "albersequalarea" => Method::Albers,
        "azimuthalequidistant" => Method::AzimuthalEquidistant,
        "cassini" | "cassinisoldner" => Method::Cassini,
        "equirectangular" | "equidistantcylindrical" | "platecarree" => Method::Equirectangular,
        "lambertazimuthalequalarea" => Method::LambertAzimuthal,
        "lambertconformalconic" | "lambertconformalconic1sp" | "lambertconformalconic2sp" => {
            Method::LambertConic
        }
        "lambertconicconformal1sp" | "lambertconicconformal2sp" => Method::LambertConic,
        "mercator" | "mercator1sp" | "mercator2sp" | "mercatorvarianta" | "mercatorvariantb" => {
            Method::Mercator
        }
        "hotineobliquemercator"
        | "hotineobliquemercatorvarianta"
        | "hotineobliquemercatorazimuthnaturalorigin" => {
            Method::ObliqueMercator { from_centre: false }
        }
        "hotineobliquemercatorazimuthcenter" | "hotineobliquemercatorvariantb" => {
            Method::ObliqueMercator { from_centre: true }
        }
        "obliquestereographic" | "doublestereographic" => Method::ObliqueStereographic,
        "polarstereographic" | "polarstereographicvarianta" | "polarstereographicvariantb" => {
            Method::PolarStereographic
        }
        "stereographicnorthpole" | "stereographicsouthpole" => Method::PolarStereographic,
        "polyconic" | "americanpolyconic" => Method::Polyconic,
        "transversemercator" | "gausskruger" => Method::TransverseMercator,
        "mercatorauxiliarysphere" | "popularvisualisationpseudomercator" => Method::WebMercator,
        _ => return None,
    })
}

fn datum(degrees: &Node) -> Option<Datum> {
    let node = degrees.child(&["DATUM", "GEODETICDATUM", "ENSEMBLE"])?;
    let code = degrees
        .epsg()
        .and_then(proj_core::lookup_datum_code_for_crs)
        .or_else(|| node.epsg());
    let names = [node.name(), node.name().trim_start_matches("D_")];
    let code = code.or_else(|| {
        names
            .into_iter()
            .find_map(proj_core::lookup_datum_code_for_name)
    });
    code.and_then(proj_core::lookup_datum_epsg).or_else(|| {
        let ellipsoid = node.child(&["SPHEROID", "ELLIPSOID"])?;
        let to_wgs84 = node
            .child(&["TOWGS84"])
            .map(|shift| (0..7).map_while(|i| shift.number(i)).collect::<Vec<_>>());
        let semi_major_m = ellipsoid.number(1)? * ellipsoid.unit().unwrap_or(1.0);
        datum_of(
            semi_major_m,
            ellipsoid.number(2)?,
            &to_wgs84.unwrap_or_default(),
        )
    })
}

/// Dialects differ in case and punctuation.
fn plain(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

/// `KEYWORD[value, ..., CHILD[...], ...]`.
#[derive(Default)]
struct Node<'a> {
    keyword: &'a str,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// Reads the contents of a node up to its closing bracket, or at depth 0 up to the end.
    fn parse(rest: &mut &'a str, depth: usize) -> Option<Self> {
        let mut node = Self::default();
        loop {
            *rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if rest.is_empty() || depth > DEEPEST {
                return (depth == 0).then_some(node);
            } else if let Some(after) = rest.strip_prefix(']') {
                *rest = after;
                return (depth > 0).then_some(node);
            } else if let Some(quoted) = rest.strip_prefix('"') {
                let (value, after) = quoted.split_once('"')?;
                node.values.push(value);
                *rest = after;
            } else {
                let (word, after) = rest.split_at(rest.find([',', '[', ']']).unwrap_or(rest.len()));
                *rest = after.strip_prefix('[').unwrap_or(after);
                if after.starts_with('[') {
                    node.children.push(Self {
                        keyword: word.trim(),
                        ..Self::parse(rest, depth + 1)?
                    });
                } else {
                    node.values.push(word.trim());
                }
            }
        }
    }

    fn is(&self, keywords: &[&str]) -> bool {
        keywords
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(self.keyword))
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    fn all(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.is(keywords))
    }

    /// The first such node at any depth, this one included.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        if self.is(keywords) {
            Some(self)
        } else {
            self.children.iter().find_map(|child| child.find(keywords))
        }
    }

    fn name(&self) -> &'a str {
        self.values.first().copied().unwrap_or("custom")
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.values
            .get(index)?
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }

    /// In metres or radians.
    fn unit(&self) -> Option<f64> {
        self.child(UNIT)
            .or_else(|| self.child(&["AXIS"])?.child(UNIT))?
            .number(1)
            .filter(|size| *size > 0.0)
    }

    fn epsg(&self) -> Option<u32> {
        let id = self
            .child(&["AUTHORITY", "ID"])
            .filter(|id| id.name().eq_ignore_ascii_case("EPSG"))?;
        id.values.get(1)?.parse().ok()
    }
}
