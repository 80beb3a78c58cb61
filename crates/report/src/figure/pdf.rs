//! A figure as a one-page vector PDF. Letters are outlines, so it needs no font wherever it is opened.
//!
//! Figures hold only flat paths and text, so a walk over them does the work of a general converter.

use std::collections::BTreeSet;

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref};
use resvg::tiny_skia::{PathSegment, Point};
use resvg::usvg::{Group, Node, Opacity, Paint, Path, Tree};

const POINTS_A_PIXEL: f32 = 72.0 / 96.0;

struct Page {
    content: Content,
    /// In hundredths. Each needs a named graphics state.
    opacities: BTreeSet<u8>,
}

pub fn from_tree(tree: &Tree) -> Vec<u8> {
    let [width, height] = [tree.size().width(), tree.size().height()].map(|pixels| pixels * POINTS_A_PIXEL);
    let mut page = Page { content: Content::new(), opacities: BTreeSet::new() };
    page.content.transform([POINTS_A_PIXEL, 0.0, 0.0, -POINTS_A_PIXEL, 0.0, height]);
    page.content.set_line_cap(LineCapStyle::RoundCap).set_line_join(LineJoinStyle::RoundJoin);
    page.group(tree.root());

    let [catalogue, pages, only, drawing] = [1, 2, 3, 4].map(Ref::new);
    let state = |opacity: u8| Ref::new(5 + i32::from(opacity));
    let mut pdf = Pdf::new();
    pdf.catalog(catalogue).pages(pages);
    pdf.pages(pages).kids([only]).count(1);
    let names: Vec<String> = page.opacities.iter().copied().map(state_name).collect();
    let states = names.iter().zip(&page.opacities).map(|(name, &opacity)| (Name(name.as_bytes()), state(opacity)));
    let whole = Rect::new(0.0, 0.0, width, height);
    pdf.page(only).parent(pages).media_box(whole).contents(drawing).resources().ext_g_states().pairs(states);
    for &opacity in &page.opacities {
        let alpha = f32::from(opacity) / 100.0;
        pdf.ext_graphics(state(opacity)).stroking_alpha(alpha).non_stroking_alpha(alpha);
    }
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&page.content.finish(), 1);
    pdf.stream(drawing, &packed).filter(Filter::FlateDecode);
    pdf.finish()
}

fn state_name(opacity: u8) -> String {
    format!("a{opacity}")
}

fn rgb(paint: &Paint) -> [f32; 3] {
    let Paint::Color(colour) = paint else { return [0.0; 3] };
    [colour.red, colour.green, colour.blue].map(|part| f32::from(part) / 255.0)
}

impl Page {
    fn group(&mut self, group: &Group) {
        let place = group.transform();
        self.content.save_state().transform([place.sx, place.ky, place.kx, place.sy, place.tx, place.ty]);
        for node in group.children() {
            match node {
                Node::Group(inner) => self.group(inner),
                Node::Text(text) => self.group(text.flattened()),
                Node::Path(path) => self.path(path),
                Node::Image(_) => {}
            }
        }
        self.content.restore_state();
    }

    fn path(&mut self, path: &Path) {
        if let Some(fill) = path.fill() {
            let [red, green, blue] = rgb(fill.paint());
            self.opacity(fill.opacity()).set_fill_rgb(red, green, blue);
            self.outline(path).fill_nonzero();
        }
        if let Some(stroke) = path.stroke() {
            let [red, green, blue] = rgb(stroke.paint());
            self.opacity(stroke.opacity()).set_stroke_rgb(red, green, blue).set_line_width(stroke.width().get());
            self.content.set_dash_pattern(stroke.dasharray().unwrap_or_default().iter().copied(), 0.0);
            self.outline(path).stroke();
        }
    }

    fn opacity(&mut self, opacity: Opacity) -> &mut Content {
        let hundredths = (100.0 * opacity.get()).round() as u8;
        self.opacities.insert(hundredths);
        self.content.set_parameters(Name(state_name(hundredths).as_bytes()))
    }

    fn outline(&mut self, path: &Path) -> &mut Content {
        // Hundredths of a pixel are finer than any printer, and make a much smaller file.
        let short = |point: Point| [point.x, point.y].map(|along| (100.0 * along).round() / 100.0);
        let mut last = Point::zero();
        for segment in path.data().segments() {
            let mut curve = |points: [Point; 3]| {
                let [[x1, y1], [x2, y2], [x, y]] = points.map(short);
                self.content.cubic_to(x1, y1, x2, y2, x, y);
                points[2]
            };
            last = match segment {
                PathSegment::CubicTo(first, second, end) => curve([first, second, end]),
                PathSegment::QuadTo(control, end) => {
                    let toward = |from: Point| {
                        Point::from_xy((from.x + 2.0 * control.x) / 3.0, (from.y + 2.0 * control.y) / 3.0)
                    };
                    curve([toward(last), toward(end), end])
                }
                PathSegment::MoveTo(end) => {
                    let [x, y] = short(end);
                    self.content.move_to(x, y);
                    end
                }
                PathSegment::LineTo(end) => {
                    let [x, y] = short(end);
                    self.content.line_to(x, y);
                    end
                }
                PathSegment::Close => {
                    self.content.close_path();
                    last
                }
            };
        }
        &mut self.content
    }
}
