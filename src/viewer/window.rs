//! Runs a view in a kiss3d window, or offscreen for one picture.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use kiss3d::post_processing::Tonemap;
use kiss3d::prelude::{CanvasSetup, Color, NumSamples, SceneNode3d, Window};
use switchback::{Error, Mention, Message, Result, Setting, write_whole};

use super::annotate::annotate;
use super::draw::{Lens, Solids, draw_lines};
use super::scene::Show;
use super::widgets;

const TITLE: &str = "Switchback";
/// The panels take some frames to learn their sizes, and the camera another to fit between them.
const FRAMES_TO_LAY_OUT: usize = 4;

/// The error for a lack of something to draw on.
fn cannot_draw(problem: impl Into<Message>) -> Error {
    let instead: [Message; 6] = [
        problem.into(),
        ". Without one, ".into(),
        Mention::Task("plan").into(),
        " with ".into(),
        Setting::Output.at("route.png").into(),
        " draws a map on the CPU".into(),
    ];
    Error::Viewer(Message::join(instead, ""))
}

/// What draws. In a window, a software renderer gets a coarser ground and no anti-aliasing.
#[derive(Clone, Copy)]
pub(super) struct Graphics {
    is_software: bool,
    is_opengl: bool,
}

impl Graphics {
    /// kiss3d panics without a display or an adapter, so both are looked for first.
    pub fn find(needs_display: bool) -> Result<Self> {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        if needs_display
            && cfg!(all(unix, not(target_os = "macos")))
            && !is_set("DISPLAY")
            && !is_set("WAYLAND_DISPLAY")
        {
            let problem: [Message; 3] = [
                "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set.".into(),
                Setting::Screenshot.at("view.png").into(),
                "needs none".into(),
            ];
            return Err(cannot_draw(Message::join(problem, " ")));
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = kiss3d::pollster::block_on(
            instance.request_adapter(&wgpu::RequestAdapterOptions::default()),
        )
        .map_err(|_| {
            let fix = "Install a Vulkan driver (on Debian: libvulkan1 and mesa-vulkan-drivers)";
            cannot_draw(format!("there is no graphics adapter. {fix}"))
        })?;
        let info = adapter.get_info();
        Ok(Self {
            is_software: info.device_type == wgpu::DeviceType::Cpu,
            is_opengl: info.backend == wgpu::Backend::Gl,
        })
    }

    /// About how many squares of the mesh lie along a side.
    pub fn detail(self, is_live: bool) -> f64 {
        if self.is_software && is_live {
            200.0
        } else {
            500.0
        }
    }

    fn setup(self, is_live: bool) -> CanvasSetup {
        // On OpenGL an anti-aliased scene comes out black, with no error.
        let is_plain = self.is_opengl || (self.is_software && is_live);
        CanvasSetup {
            samples: if is_plain {
                NumSamples::One
            } else {
                NumSamples::Four
            },
            ..CanvasSetup::default()
        }
    }
}

/// Shows the view until its window is closed.
pub(super) fn run(
    show: &mut impl Show,
    graphics: Graphics,
    [width, height]: [u32; 2],
) -> Result<()> {
    let setup = graphics.setup(true);
    let mut screen = Screen::open(|| Window::new_with_setup(TITLE, width, height, setup))?;
    // On X11, what was copied lasts only as long as this does.
    let mut clipboard = None;
    let mut last_frame = Instant::now();
    while !show.scene().wants_to_close {
        show.tick(
            std::mem::replace(&mut last_frame, Instant::now())
                .elapsed()
                .as_secs_f64(),
        );
        if !screen.frame(show) {
            break;
        }
        let scene = show.scene();
        if let Some(path) = scene.wanted_screenshot.take() {
            scene.notice = match screen.save(&path) {
                Ok(()) => format!("Saved {}", path.display()),
                Err(error) => error.to_string(),
            };
        }
        if let Some(text) = scene.wanted_copy.take() {
            scene.notice = match copy(&mut clipboard, &text) {
                Ok(()) => format!("Copied: {text}"),
                Err(cause) => {
                    format!("The clipboard cannot be used ({cause}). This is the text: {text}")
                }
            };
        }
        screen.take_events(show);
    }
    Ok(())
}

fn copy(clipboard: &mut Option<arboard::Clipboard>, text: &str) -> Result<(), arboard::Error> {
    let opened = clipboard.take().map_or_else(arboard::Clipboard::new, Ok)?;
    clipboard.insert(opened).set_text(text)
}

/// Draws the view once its work is done, with no window, and saves the picture.
pub(super) fn screenshot(
    show: &mut impl Show,
    graphics: Graphics,
    [width, height]: [u32; 2],
    path: &Path,
) -> Result<()> {
    if !path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    {
        return Err(Error::file(
            path,
            "a screenshot is a PNG; end its name in .png",
        ));
    }
    let setup = graphics.setup(false);
    let mut screen = Screen::open(|| Window::new_headless_with_setup(width, height, setup))?;
    show.scene().shows_help = false;
    settle(show);
    for _ in 0..FRAMES_TO_LAY_OUT {
        screen.window.draw_ui(|context| show.panels(context));
        screen.render(show);
    }
    // The camera has its place only now, and the close-up follows it.
    settle(show);
    if let Some(error) = show.scene().imagery_error.take() {
        return Err(error);
    }
    screen.frame(show);
    screen.save(path)
}

/// Waits until no work is left that changes the picture.
pub(super) fn settle(show: &mut impl Show) {
    show.tick(0.0);
    while show.is_busy() {
        std::thread::sleep(Duration::from_millis(2));
        show.tick(0.0);
    }
}

struct Screen {
    world: SceneNode3d,
    solids: Solids,
    window: Window,
}

impl Screen {
    fn open<Opening: Future<Output = Window>>(open: impl FnOnce() -> Opening) -> Result<Self> {
        // Even with a display and an adapter, kiss3d reports some failures only by a panic.
        let hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(|_| {}));
        let opened = catch_unwind(AssertUnwindSafe(|| kiss3d::pollster::block_on(open())));
        std::panic::set_hook(hook);
        let mut window = opened.map_err(|_| {
            let fix = "Check DISPLAY, and install a Vulkan driver and the X libraries (on Debian: libvulkan1, \
                       mesa-vulkan-drivers, libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0)";
            cannot_draw(format!("the window cannot be opened. {fix}"))
        })?;
        // The ground's light is painted on, and colours must match their legends.
        window.set_ambient(1.0);
        window.set_tonemap(Tonemap::None);
        window.set_shadows_enabled(false);
        window.set_shadow_atlas_layers(1);
        window.set_shadow_resolution(256);
        window.set_background_color(Color::new(0.72, 0.80, 0.88, 1.0));
        window.rebind_close_key(None);
        widgets::set_style(window.egui_context());
        Ok(Self {
            world: SceneNode3d::empty(),
            solids: Solids::default(),
            window,
        })
    }

    fn take_events(&mut self, show: &mut impl Show) {
        let context = self.window.egui_context().clone();
        let is_over_panel = |at_px| widgets::is_over_panel(&context, at_px);
        for event in self.window.events().iter() {
            let is_typed =
                event.value.is_keyboard_event() && self.window.is_egui_capturing_keyboard();
            if !is_typed && let Some(gesture) = show.scene().handle(event.value, is_over_panel) {
                show.act(gesture);
            }
        }
    }

    /// Says whether the window is still open.
    fn frame(&mut self, show: &mut impl Show) -> bool {
        self.window.draw_ui(|context| show.panels(context));
        let sketch = show.sketch();
        let scene = show.scene();
        self.solids.update(&mut self.world, scene);
        let sketches = [&scene.layers, &sketch];
        for sketch in sketches {
            draw_lines(&mut self.window, scene, &sketch.lines);
        }
        self.window
            .draw_ui(|context| annotate(context, scene, sketches));
        self.render(show)
    }

    fn render(&mut self, show: &mut impl Show) -> bool {
        let mut lens = Lens(&show.scene().camera);
        kiss3d::pollster::block_on(self.window.render_3d(&mut self.world, &mut lens))
    }

    fn save(&self, path: &Path) -> Result<()> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        let encoded = self
            .window
            .snap_image()
            .write_to(&mut bytes, image::ImageFormat::Png);
        encoded.map_err(|cause| Error::file(path, format!("cannot be encoded: {cause}")))?;
        write_whole(&[(path, bytes.get_ref())])
    }
}
