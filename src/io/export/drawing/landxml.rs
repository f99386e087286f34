//! LandXML 1.2: the alignment, its profile and the ground under it. A point is its northing and then its easting.

use nalgebra::Point2;

use super::Drawing;
use crate::io::xml::escaped;
use crate::message::Message;

const FOOT_M: f64 = 0.3048;
const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;
/// The schema asks for a date and a time. They are fixed, so that the same road gives the same file.
const OPENING: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2" date="2000-01-01" time="00:00:00">
"#;

pub(in crate::io::export) fn write(drawing: &Drawing) -> Result<String, Message> {
    if drawing.elements.is_empty() {
        return Err("an alignment needs a route that goes somewhere".into());
    }
    let imperial = |unit: &str| {
        format!(
            r#"Imperial areaUnit="squareFoot" linearUnit="{unit}" volumeUnit="cubicYard" temperatureUnit="fahrenheit" pressureUnit="inHG""#
        )
    };
    let units = match drawing.unit_m {
        1.0 => r#"Metric areaUnit="squareMeter" linearUnit="meter" volumeUnit="cubicMeter" temperatureUnit="celsius" pressureUnit="milliBars""#.to_owned(),
        unit_m if (unit_m - FOOT_M).abs() < 1e-8 => imperial("foot"),
        unit_m if (unit_m - SURVEY_FOOT_M).abs() < 1e-8 => imperial("USSurveyFoot"),
        _ => return Err("LandXML has no name for the DEM's unit. Project the DEM into metres or feet".into()),
    };
    let mut text = format!("{OPENING}  <Units><{units}/></Units>\n");
    if let Some(name) = &drawing.crs_name {
        let code = name
            .strip_prefix("EPSG:")
            .and_then(|it| it.split(' ').next()?.parse::<u32>().ok());
        let code = code
            .map(|it| format!(r#" epsgCode="{it}""#))
            .unwrap_or_default();
        text += &format!("  <CoordinateSystem desc=\"{}\"{code}/>\n", escaped(name));
    }
    let name = escaped(drawing.route.vehicle().name());
    text += &format!(
        "  <Application name=\"Switchback\"/>\n  <Alignments>\n    <Alignment name=\"{name}\" length=\"{:.6}\" staStart=\"0\">\n      <CoordGeom>\n",
        drawing.length()
    );
    let point = |tag: &str, at: Point2<f64>| format!("<{tag}>{:.6} {:.6}</{tag}>", at.y, at.x);
    for element in &drawing.elements {
        let extent = format!(
            r#"staStart="{:.6}" length="{:.6}""#,
            element.station, element.length
        );
        let (start, end) = (
            point("Start", element.ends[0]),
            point("End", element.ends[1]),
        );
        text += &match element.arc {
            None => format!("        <Line {extent}>{start}{end}</Line>\n"),
            Some(arc) => {
                let (way, centre) = (
                    if arc.turn > 0.0 { "ccw" } else { "cw" },
                    point("Center", arc.centre),
                );
                format!(
                    "        <Curve crvType=\"arc\" rot=\"{way}\" radius=\"{:.6}\" {extent}>{start}{centre}{end}</Curve>\n",
                    arc.radius
                )
            }
        };
    }
    text += &format!("      </CoordGeom>\n      <Profile name=\"{name}\">\n");
    let ground = if drawing.route.vehicle().is_road() {
        drawing.sections_for_edges()
    } else {
        Vec::new()
    };
    let ground = ground.iter().filter_map(|it| {
        let ground_m = drawing.route.terrain().ground_m(it.staked.centre.xy());
        ground_m
            .is_finite()
            .then(|| format!("{:.3} {:.3}", it.station, ground_m / drawing.unit_m))
    });
    let ground = Vec::from_iter(ground).join(" ");
    if !ground.is_empty() {
        text += &format!(
            "        <ProfSurf name=\"ground\"><PntList2D>{ground}</PntList2D></ProfSurf>\n"
        );
    }
    text += "        <ProfAlign name=\"design\">\n";
    for pvi in drawing.pvis() {
        let at = format!("{:.6} {:.6}", pvi.station_m, pvi.altitude_m);
        text += &match pvi.curve_m {
            0.0 => format!("          <PVI>{at}</PVI>\n"),
            length => format!("          <ParaCurve length=\"{length:.3}\">{at}</ParaCurve>\n"),
        };
    }
    Ok(
        text + "        </ProfAlign>\n      </Profile>\n    </Alignment>\n  </Alignments>\n</LandXML>\n"
    )
}
