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
use switchback::drawing::Rgb;
use wgpu::FilterMode;
use wgpu::TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb};

use super::camera::Camera;
use super::mesh::Mesh;
use super::scene::Scene;
use super::sketch::{Line, Veil};
use super::skin::{Skin, Texel};
use super::stage::{Cells, Stage};

/// Lines are drawn this share of the way to the eye, which changes their depth and not their place on the screen...
const PULL: f64 = 0.005;
/// ...and each rank this much further.
const PULL_A_RANK: f64 = 0.0015;
/// An overlay with fewer texels than this along a side has cells that are large on the screen, and keeps their edges.
const FEW_TEXELS: usize = 400;
const ANISOTROPY: u16 = 4;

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

/// The colours of some of the ground, as kiss3d holds them.
struct Coat {
    cells: Cells,
    texture: Arc<Texture>,
}

impl Coat {
    fn of(skin: Skin) -> Self {
        let texture = Texture::new(
            skin.size.x as u32,
            skin.size.y as u32,
            skin.texels.as_flattened(),
            Rgba8UnormSrgb,
            wgpu::AddressMode::ClampToEdge,
            FilterMode::Linear,
            true,
            ANISOTROPY,
        );
        Self {
            cells: skin.cells,
            texture,
        }
    }
}

/// The ground and the zones as kiss3d holds them.
#[derive(Default)]
pub(super) struct Solids {
    mesh: Option<Mesh>,
    whole: Option<Coat>,
    close_up: Option<Coat>,
    overlay: Option<Skin>,
    /// Each with the cells that its textures cover.
    ground: Vec<(SceneNode3d, Cells)>,
    veils: Vec<SceneNode3d>,
}

impl Solids {
    pub fn update(&mut self, world: &mut SceneNode3d, scene: &mut Scene) {
        let changes = std::mem::take(&mut scene.landscape.changes);
        let has_new_ground =
            changes.mesh.is_some() || changes.whole.is_some() || changes.close_up.is_some();
        let has_new_overlay = scene.new_overlay.is_some();
        self.mesh = changes.mesh.or(self.mesh.take());
        self.whole = changes.whole.map(Coat::of).or(self.whole.take());
        self.overlay = scene.new_overlay.take().or(self.overlay.take());
        if let Some(close_up) = changes.close_up {
            self.close_up = close_up.map(Coat::of);
        }
        if has_new_ground {
            self.rebuild_ground(world, &scene.stage);
        }
        if has_new_ground || has_new_overlay {
            self.lay_overlay();
        }
        if let Some(veils) = scene.new_veils.take() {
            self.rebuild_veils(world, &scene.stage, veils);
        }
        for node in self
            .ground
            .iter_mut()
            .map(|(node, _)| node)
            .chain(&mut self.veils)
        {
            node.set_local_scale(1.0, scene.stage.exaggeration as f32, 1.0);
        }
    }

    fn rebuild_ground(&mut self, world: &mut SceneNode3d, stage: &Stage) {
        let (Some(mesh), Some(whole)) = (&self.mesh, &self.whole) else {
            return;
        };
        for (mut node, _) in self.ground.drain(..) {
            node.remove();
        }
        let is_close = |&index: &u32| {
            let at = mesh.points[index as usize].xy();
            self.close_up
                .as_ref()
                .is_some_and(|coat| at >= coat.cells[0] && at <= coat.cells[1])
        };
        let triangles = mesh.triangles.iter().copied();
        let (close, far): (Vec<_>, Vec<_>) =
            triangles.partition(|corners| corners.iter().all(is_close));
        for (triangles, coat) in [(far, Some(whole)), (close, self.close_up.as_ref())] {
            if let Some(coat) = coat.filter(|_| !triangles.is_empty()) {
                let part = mesh.part(triangles);
                let mut node = add_mesh(world, stage, &part.points, part.triangles, coat.cells);
                node.set_alpha_mode(AlphaMode::Opaque)
                    .set_texture(coat.texture.clone());
                self.ground.push((node, coat.cells));
            }
        }
    }

    /// kiss3d has no second layer of colour, but what an overlay lets through and what it adds make one.
    fn lay_overlay(&mut self) {
        let Some(overlay) = &self.overlay else {
            return;
        };
        let filter = if overlay.size.max() < FEW_TEXELS {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        };
        for (node, cells) in &mut self.ground {
            let [lets_through, adds] = overlay_textures(&overlay.part(*cells), filter);
            node.set_ao_map(lets_through)
                .set_emissive_map(adds)
                .set_emissive(linear([255; 3]));
        }
    }

    fn rebuild_veils(&mut self, world: &mut SceneNode3d, stage: &Stage, veils: Vec<Veil>) {
        for mut node in self.veils.drain(..) {
            node.remove();
        }
        for veil in veils.iter().filter(|veil| !veil.triangles.is_empty()) {
            let firsts = (0..veil.triangles.len() as u32).map(|triangle| 3 * triangle);
            let triangles = firsts.map(|first| [first, first + 1, first + 2]).collect();
            let mut node = add_mesh(
                world,
                stage,
                veil.triangles.as_flattened(),
                triangles,
                stage.cells,
            );
            let colour = linear(veil.colour);
            node.set_color(Color::new(colour.r, colour.g, colour.b, veil.opacity));
            self.veils.push(node);
        }
    }
}

/// Its textures cover the squares of `cells`.
fn add_mesh(
    world: &mut SceneNode3d,
    stage: &Stage,
    points: &[Point3<f64>],
    triangles: Vec<[u32; 3]>,
    [first, last]: Cells,
) -> SceneNode3d {
    let true_scale = Stage {
        exaggeration: 1.0,
        ..stage.clone()
    };
    let share = |at: &Point3<f64>| {
        let share = (at.xy() - first)
            .add_scalar(0.5)
            .component_div(&(last - first).add_scalar(1.0));
        Vec2::new(share.x as f32, share.y as f32)
    };
    let mesh = GpuMesh3d::new(
        points
            .iter()
            .map(|&at| vec3(true_scale.to_world(at)))
            .collect(),
        triangles,
        Some(vec![Vec3::Y; points.len()]),
        Some(points.iter().map(share).collect()),
        false,
    );
    let mut node = world.add_mesh(Rc::new(RefCell::new(mesh)), Vec3::ONE);
    node.enable_backface_culling(false);
    node
}

fn overlay_textures(skin: &Skin, filter: FilterMode) -> [Arc<Texture>; 2] {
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
    layers.map(|(texels, format)| {
        Texture::new(
            skin.size.x as u32,
            skin.size.y as u32,
            texels.as_flattened(),
            format,
            wgpu::AddressMode::ClampToEdge,
            filter,
            false,
            1,
        )
    })
}

pub(super) fn draw_lines(window: &mut Window, scene: &Scene, lines: &[Line]) {
    let eye = scene.camera.eye();
    let scale = window.scale_factor() as f32;
    for line in lines {
        let pull = PULL + PULL_A_RANK * f64::from(line.rank as u8);
        let pulled = |&at: &Point3<f64>| vec3(scene.stage.to_world(at).lerp(&eye, pull));
        let mut points: Vec<_> = line
            .points
            .iter()
            .map(pulled)
            .filter(|at| at.is_finite())
            .collect();
        points.dedup();
        if points.len() > 1 {
            let polyline = Polyline3d::new(points)
                .with_color(linear(line.colour))
                .with_width(line.width_px * scale);
            window.draw_polyline(&polyline.with_perspective(false));
        }
    }
}
