//! A figure as a PNG for print, lettered in the fonts of this computer.

use std::io::Write;
use std::sync::LazyLock;

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{self, Font, FontData, FontKey, FontResolver, fontdb};

use super::canvas::FONTS;

const DOTS_AN_INCH: f32 = 300.0;
/// Only a figure with hundreds of rows is taller, and it is then drawn smaller so that viewers can open it.
const MOST_PIXELS_HIGH: f32 = 16_000.0;
/// Pixel rows drawn at a time. Whole figures, one on each thread, would be most of a run's memory.
const STRIP_HIGH: u32 = 384;

/// Those of a figure's font families that are installed, in order: a regular face, then a bold one.
///
/// usvg's own resolver copies each font file for each figure, and falls back on any face at all for Chinese.
struct Fonts(Vec<FontData>);

impl Fonts {
    fn installed() -> Self {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let families = FONTS.split(',').map(|name| [fontdb::Family::Name(name.trim_matches('\''))]);
        let mut faces = Vec::new();
        for families in families {
            let query = |weight| system.query(&fontdb::Query { families: &families, weight, ..Default::default() });
            faces.extend([fontdb::Weight::NORMAL, fontdb::Weight::BOLD].into_iter().filter_map(query));
        }
        faces.extend(system.faces().next().into_iter().flat_map(|any| [any.id; 2]));
        let mapped = |id| {
            // SAFETY: this maps a system font's file, which nothing rewrites in place while it is in use.
            let (data, index) = unsafe { system.make_shared_face_data(id) }?;
            Some(FontData { data, index })
        };
        Self(faces.into_iter().filter_map(mapped).collect())
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() > 500)))
    }

    fn select_fallback(&self, _: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        used.last().map(|last| FontKey(last.0 + 2))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.0.get(key.0 as usize).cloned()
    }
}

/// With its text set in outlines.
pub fn lettered(svg: &str) -> Option<usvg::Tree> {
    static INSTALLED: LazyLock<Fonts> = LazyLock::new(Fonts::installed);
    let resolvers = usvg::Resolvers { font: &*INSTALLED, ..Default::default() };
    usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).ok()
}

pub fn from_tree(tree: &usvg::Tree) -> Option<Vec<u8>> {
    let scale = (DOTS_AN_INCH / 96.0).min(MOST_PIXELS_HIGH / tree.size().height());
    let size = tree.size().to_int_size();
    let [width, height] = [size.width(), size.height()].map(|pixels| (pixels as f32 * scale) as u32);

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    let dots_a_metre = (96.0 * scale / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: dots_a_metre,
        yppu: dots_a_metre,
        unit: png::Unit::Meter,
    }));
    // The background is opaque, so premultiplied pixels are plain ones.
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().ok()?;
    let mut rows = writer.stream_writer().ok()?;
    let mut strip = Pixmap::new(width, STRIP_HIGH)?;
    for top in (0..height).step_by(STRIP_HIGH as usize) {
        strip.fill(Color::WHITE);
        let place = Transform::from_scale(scale, scale).post_translate(0.0, -(top as f32));
        resvg::render(tree, place, &mut strip.as_mut());
        rows.write_all(&strip.data()[..(4 * width * STRIP_HIGH.min(height - top)) as usize]).ok()?;
    }
    rows.finish().ok()?;
    writer.finish().ok()?;
    Some(bytes)
}
