//! Hands a scene to kiss3d.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use kiss3d::egui;
use kiss3d::prelude::{
    AlphaMode, Camera3d, Canvas, Color, GpuMesh3d, Polyline3d, Pose3, Quat, SceneNode3d, Texture,
    Vec2, Vec3, Window, WindowEvent,
};
use nalgebra::{Matrix4, Point3};
use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};

use super::camera::Camera;
use super::mesh::Mesh;
use super::scene::{Scene, Sketch};
use super::skin::{Skin, Texel};
use super::stage::Stage;
use super::widgets::colour;
use crate::picture::palette::Rgb;

/// Lines are drawn this share of the way to the eye, which changes their depth and not their place on the screen.
const PULL: f64 = 0.006;

fn vec3(point: Point3<f64>) -> Vec3 {
    Vec3::new(point.x as f32, point.y as f32, point.z as f32)
}

fn mat4(matrix: Matrix4<f64>) -> kiss3d::glamx::Mat4 {
    kiss3d::glamx::Mat4::from_cols_slice(matrix.cast::<f32>().as_slice())
}

fn linear(colour: Rgb) -> Color {
    let [red, green, blue] = colour.map(egui::ecolor::linear_f32_from_gamma_u8);
    Color::new(red, green, blue, 1.0)
}

pub(super) struct Lens<'a>(pub &'a Camera);

impl Camera3d for Lens<'_> {
    fn handle_event(&mut self, _: &Canvas, _: &WindowEvent) {}

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        vec3(self.0.eye())
    }

    fn view_transform(&self) -> Pose3 {
        let view = self.0.view();
        Pose3::from_parts(
            vec3(view.translation.vector.into()),
            Quat::from_slice(view.rotation.coords.cast::<f32>().as_slice()),
        )
    }

    fn transformation(&self) -> kiss3d::glamx::Mat4 {
        mat4(self.0.projection() * self.0.view().to_homogeneous())
    }

    fn inverse_transformation(&self) -> kiss3d::glamx::Mat4 {
        self.transformation().inverse()
    }

    fn clip_planes(&self) -> (f32, f32) {
        self.0.clip_planes().map(|distance| distance as f32).into()
    }

    fn view_transform_pair(&self, _: usize) -> (Pose3, kiss3d::glamx::Mat4) {
        (self.view_transform(), mat4(self.0.projection()))
    }
}

/// The ground as kiss3d holds it.
pub(super) struct Ground {
    node: Option<SceneNode3d>,
    base: Arc<Texture>,
    /// The overlay as what it lets through and what it adds. kiss3d has no second colour layer, but these two make one.
    overlay: [Arc<Texture>; 2],
}

impl Ground {
    pub fn new(stage: &Stage) -> Self {
        let skin = Skin::shaded(stage);
        let ([width, height], clamp) = (
            skin.size.map(|side| side as u32).into(),
            wgpu::AddressMode::ClampToEdge,
        );
        let base = Texture::new(
            width,
            height,
            skin.texels.as_flattened(),
            Rgba8UnormSrgb,
            clamp,
            wgpu::FilterMode::Linear,
            true,
            4,
        );
        Self {
            node: None,
            base,
            overlay: overlay(&Skin::clear(stage)),
        }
    }

    pub fn update(&mut self, world: &mut SceneNode3d, scene: &mut Scene) {
        if let Some(skin) = scene.new_overlay.take() {
            self.overlay = overlay(&skin);
        }
        if let Some(mesh) = scene.new_mesh.take() {
            if let Some(mut old) = self.node.take() {
                old.remove();
            }
            self.node = (!mesh.triangles.is_empty())
                .then(|| world.add_mesh(upload(&scene.stage, mesh), Vec3::ONE));
        }
        if let Some(node) = &mut self.node {
            node.set_local_scale(1.0, scene.stage.exaggeration as f32, 1.0);
            node.set_alpha_mode(AlphaMode::Opaque)
                .enable_backface_culling(false)
                .set_texture(self.base.clone());
            node.set_ao_map(self.overlay[0].clone())
                .set_emissive_map(self.overlay[1].clone())
                .set_emissive(linear([255; 3]));
        }
    }
}

fn upload(stage: &Stage, mesh: Mesh) -> Rc<RefCell<GpuMesh3d>> {
    let true_scale = Stage {
        exaggeration: 1.0,
        ..stage.clone()
    };
    let share = |at: &Point3<f64>| {
        (at.xy() - stage.cells[0])
            .add_scalar(0.5)
            .component_div(&stage.size().add_scalar(1.0))
            .cast::<f32>()
    };
    let uvs = mesh
        .points
        .iter()
        .map(|at| Vec2::from_slice(share(at).as_slice()))
        .collect();
    let (points, normals) = mesh
        .points
        .iter()
        .map(|&at| (vec3(true_scale.to_world(at)), Vec3::Y))
        .unzip();
    Rc::new(RefCell::new(GpuMesh3d::new(
        points,
        mesh.triangles,
        Some(normals),
        Some(uvs),
        false,
    )))
}

fn overlay(skin: &Skin) -> [Arc<Texture>; 2] {
    let to_linear: [u16; 256] = std::array::from_fn(|value| {
        egui::ecolor::linear_u8_from_linear_f32(linear([value as u8; 3]).r).into()
    });
    let to_gamma: [u8; 256] =
        std::array::from_fn(|value| egui::ecolor::gamma_u8_from_linear_f32(value as f32 / 255.0));
    let lets_through = |texel: &Texel| [255 - texel[3]; 4];
    let adds = |texel: &Texel| {
        texel.map(|value| {
            to_gamma[usize::from(to_linear[usize::from(value)] * u16::from(texel[3]) / 255)]
        })
    };
    let layers: [(Vec<Texel>, _); 2] = [
        (skin.texels.iter().map(lets_through).collect(), Rgba8Unorm),
        (skin.texels.iter().map(adds).collect(), Rgba8UnormSrgb),
    ];
    // Cells that are large on the screen keep their edges.
    let filter = if skin.size.max() < 400 {
        wgpu::FilterMode::Nearest
    } else {
        wgpu::FilterMode::Linear
    };
    let ([width, height], clamp) = (
        skin.size.map(|side| side as u32).into(),
        wgpu::AddressMode::ClampToEdge,
    );
    layers.map(|(texels, format)| {
        Texture::new(
            width,
            height,
            texels.as_flattened(),
            format,
            clamp,
            filter,
            false,
            1,
        )
    })
}

pub(super) fn draw_sketch(window: &mut Window, scene: &Scene, sketch: &Sketch) {
    let (eye, scale) = (scene.camera.eye(), window.scale_factor() as f32);
    for (index, line) in sketch
        .lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.points.len() > 1)
    {
        let pull = PULL * (1.0 + index as f64 / sketch.lines.len() as f64);
        let points = line
            .points
            .iter()
            .map(|&at| vec3(scene.stage.to_world(at).lerp(&eye, pull)))
            .collect();
        let polyline = Polyline3d::new(points)
            .with_color(linear(line.colour))
            .with_width(line.width_px * scale);
        window.draw_polyline(&polyline.with_perspective(false));
    }
    window.draw_ui(|context| {
        let painter = context.layer_painter(egui::LayerId::background());
        let (mut labels, mut last) = (Vec::<egui::Rect>::new(), egui::Pos2::ZERO);
        for mark in sketch
            .marks
            .iter()
            .filter(|mark| !mark.label.is_empty() || !scene.hides(mark.at))
        {
            let Some(at_px) = scene.camera.project(scene.stage.to_world(mark.at)) else {
                continue;
            };
            let at = egui::pos2(at_px.x as f32 / scale, at_px.y as f32 / scale);
            // Waypoints that crowd together would hide their path.
            if mark.label.is_empty()
                && mark.radius_px < 4.0
                && at.distance(last) < 3.5 * mark.radius_px
            {
                continue;
            }
            last = at;
            painter.circle(
                at,
                mark.radius_px,
                colour(mark.colour),
                (mark.radius_px / 3.5, egui::Color32::WHITE),
            );
            if !mark.label.is_empty() {
                let text = painter.layout_no_wrap(
                    mark.label.clone(),
                    egui::FontId::proportional(14.0),
                    egui::Color32::BLACK,
                );
                let mut place = egui::Align2::CENTER_BOTTOM
                    .anchor_size(at - egui::vec2(0.0, mark.radius_px + 7.0), text.size());
                while labels
                    .iter()
                    .any(|other| other.expand(3.0).intersects(place))
                {
                    place = place.translate(egui::vec2(0.0, -4.0));
                }
                labels.push(place);
                painter.rect_filled(
                    place.expand2(egui::vec2(5.0, 2.0)),
                    4.0,
                    egui::Color32::from_white_alpha(225),
                );
                painter.galley(place.min, text, egui::Color32::BLACK);
            }
        }
    });
}
