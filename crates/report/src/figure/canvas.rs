//! SVG elements, and text that is measured before it is placed.
//!
//! The reader's fonts are unknown, so widths are estimates that err on the wide side.

use std::fmt::{self, Display, Write};

use unicode_width::UnicodeWidthChar;

use super::colours::{INK, SOFT};
use crate::text;

pub const FONTS: &str = "Arial,Helvetica,'Liberation Sans','PingFang SC','Microsoft YaHei','Noto Sans CJK SC',\
                         'Segoe UI','DejaVu Sans',sans-serif";

/// A coordinate, written to a tenth of a pixel.
#[derive(Clone, Copy)]
pub struct Px(pub f64);

impl Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let sign = if tenths < 0 { "-" } else { "" };
        let size = tenths.unsigned_abs();
        if size.is_multiple_of(10) {
            write!(f, "{sign}{}", size / 10)
        } else {
            write!(f, "{sign}{}.{}", size / 10, size % 10)
        }
    }
}

/// The `d` of a path.
#[derive(Clone, Default)]
pub struct Path(String);

impl Path {
    pub fn add(&mut self, commands: fmt::Arguments) {
        let _ = self.0.write_fmt(commands);
    }

    pub fn segment(&mut self, from: [f64; 2], to: [f64; 2]) {
        self.add(format_args!("M{} {}L{} {}", Px(from[0]), Px(from[1]), Px(to[0]), Px(to[1])));
    }

    pub fn rectangle(&mut self, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) {
        self.add(format_args!("M{0} {1}H{2}V{3}H{0}z", Px(left), Px(top), Px(right), Px(bottom)));
    }

    /// Breaks where a point is not finite, and skips points too close to be seen.
    pub fn through(&mut self, points: impl IntoIterator<Item = [f64; 2]>) {
        let mut last: Option<[f64; 2]> = None;
        for [x, y] in points {
            match last {
                _ if !(x + y).is_finite() => last = None,
                Some([from_x, from_y]) if (x - from_x).abs() + (y - from_y).abs() < 0.5 => {}
                _ => {
                    self.add(format_args!("{}{} {}", if last.is_some() { ' ' } else { 'M' }, Px(x), Px(y)));
                    last = Some([x, y]);
                }
            }
        }
    }

    pub fn line(from: [f64; 2], to: [f64; 2]) -> Self {
        let mut path = Self::default();
        path.segment(from, to);
        path
    }

    pub fn boxed(x: [f64; 2], y: [f64; 2]) -> Self {
        let mut path = Self::default();
        path.rectangle(x, y);
        path
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pen<'a> {
    pub colour: &'a str,
    pub width: f64,
    pub opacity: f64,
    pub dashed: bool,
}

impl<'a> Pen<'a> {
    pub const fn new(colour: &'a str, width: f64) -> Self {
        Self { colour, width, opacity: 1.0, dashed: false }
    }

    pub const fn faint(self, opacity: f64) -> Self {
        Self { opacity, ..self }
    }

    pub const fn dashed(self, dashed: bool) -> Self {
        Self { dashed, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: &'static str,
    pub bold: bool,
}

pub const TICK: Font = Font { size: 11.5, colour: SOFT, bold: false };
pub const LABEL: Font = Font { size: 12.5, colour: INK, bold: false };
pub const SUBTITLE: Font = Font { bold: true, ..LABEL };

impl Font {
    pub fn width(self, text: &str) -> f64 {
        let em = |c: char| match c {
            'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 0.29,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '/' | '-' => 0.39,
            'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
            'A'..='Z' | '=' | '<' | '>' | '+' => 0.71,
            c if c.is_ascii() => 0.6,
            c if c.width() == Some(2) || "…“”℃≥≤±×−".contains(c) => 1.0,
            _ => 0.68,
        };
        text.chars().map(em).sum::<f64>() * self.size * if self.bold { 1.08 } else { 1.0 }
    }

    pub fn widest<T: AsRef<str>>(self, texts: impl IntoIterator<Item = T>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    pub fn line_height(self) -> f64 {
        (self.size * 1.22).round()
    }

    /// Drops the middle of what does not fit, since names and units differ at their ends.
    pub fn shortened(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let within = |chars: &mut dyn Iterator<Item = char>, mut room: f64| -> Vec<char> {
            let fits = |c: &char| {
                room -= self.width(c.encode_utf8(&mut [0; 4]));
                room >= 0.0
            };
            chars.take_while(fits).collect()
        };
        let room = room - self.width("…");
        let head = within(&mut text.chars(), 0.6 * room);
        let tail = within(&mut text.chars().rev(), 0.4 * room);
        head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
    }

    /// At most `most` lines, none wider than `room`.
    pub fn lines(self, text: &str, room: f64, most: usize) -> Vec<String> {
        let mut lines = text::wrap(text, |line| self.width(line) <= room);
        if lines.len() > most {
            let rest = lines.split_off(most - 1).join(" ");
            lines.push(rest);
        }
        lines.iter().filter(|line| !line.is_empty()).map(|line| self.shortened(line, room)).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
}

#[derive(Default)]
pub struct Canvas {
    pub svg: String,
}

impl Canvas {
    fn add(&mut self, element: fmt::Arguments) {
        let _ = self.svg.write_fmt(element);
    }

    pub fn stroke(&mut self, path: &Path, pen: Pen) {
        if !path.0.is_empty() {
            let Pen { colour, width, opacity, dashed } = pen;
            let dashes = if dashed { r#" stroke-dasharray="5 5""# } else { "" };
            let look = format!(r#"stroke="{colour}" stroke-width="{}" stroke-opacity="{opacity:.2}""#, Px(width));
            self.add(format_args!(r#"<path d="{}" fill="none" {look}{dashes}/>"#, path.0));
        }
    }

    pub fn fill(&mut self, path: &Path, colour: &str, opacity: f64) {
        if !path.0.is_empty() {
            self.add(format_args!(r#"<path d="{}" fill="{colour}" fill-opacity="{opacity:.2}"/>"#, path.0));
        }
    }

    /// For shapes that abut, which smoothing would leave seams between.
    pub fn tile(&mut self, path: &Path, colour: &str) {
        if !path.0.is_empty() {
            self.add(format_args!(r#"<path d="{}" fill="{colour}" shape-rendering="crispEdges"/>"#, path.0));
        }
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, text: &str, at: [f64; 2], font: Font, align: Align) {
        self.turned(text, at, font, align, 0);
    }

    /// Turned anticlockwise about `at`.
    pub fn turned(&mut self, text: &str, [x, y]: [f64; 2], font: Font, align: Align, degrees: u32) {
        if text.is_empty() {
            return;
        }
        let baseline = Px(y + 0.35 * font.size);
        let size = font.size;
        let colour = font.colour;
        self.add(format_args!(r#"<text x="{}" y="{baseline}" font-size="{size}" fill="{colour}""#, Px(x)));
        self.svg += ["", r#" text-anchor="middle""#, r#" text-anchor="end""#][align as usize];
        self.svg += if font.bold { r#" font-weight="bold""# } else { "" };
        if degrees > 0 {
            self.add(format_args!(r#" transform="rotate(-{degrees} {} {})""#, Px(x), Px(y)));
        }
        self.add(format_args!(">{}</text>", escaped(text)));
    }

    /// Lines from `top` down. Returns their height.
    pub fn lines(&mut self, lines: &[String], [x, top]: [f64; 2], font: Font, align: Align) -> f64 {
        for (index, line) in lines.iter().enumerate() {
            self.text(line, [x, top + (index as f64 + 0.5) * font.line_height()], font, align);
        }
        lines.len() as f64 * font.line_height()
    }

    /// Lines that read upwards, side by side from `left`, centred on `middle`.
    pub fn upright(&mut self, lines: &[String], [left, middle]: [f64; 2], font: Font) {
        for (index, line) in lines.iter().enumerate() {
            self.turned(line, [left + (index as f64 + 0.5) * font.line_height(), middle], font, Align::Middle, 90);
        }
    }

    pub fn place(&mut self, other: &Self, [x, y]: [f64; 2]) {
        self.add(format_args!(r#"<g transform="translate({} {})">{}</g>"#, x.round(), y.round(), other.svg));
    }

    /// Dots, or with `shape` above zero squares, triangles or diamonds.
    pub fn markers(&mut self, centres: &[[f64; 2]], shape: usize, pen: Pen) {
        // A path does not darken where it overlaps itself, so a crowd is dealt out over several.
        let mut paths = vec![Path::default(); if pen.opacity < 1.0 { 6 } else { 1 }];
        let [radius, side, double] = [0.6, 0.86, 1.2].map(|share| Px(share * pen.width));
        for (index, &[x, y]) in centres.iter().enumerate() {
            let count = paths.len();
            let path = &mut paths[index % count];
            match shape % 4 {
                0 => path.add(format_args!("M{} {}h.01", Px(x), Px(y))),
                1 => {
                    path.add(format_args!("M{} {}h{side}v{side}h-{side}z", Px(x - side.0 / 2.0), Px(y - side.0 / 2.0)))
                }
                2 => path.add(format_args!("M{} {}l{radius} {}h-{double}z", Px(x), Px(y - radius.0), Px(pen.width))),
                _ => path.add(format_args!("M{} {}l{2} {2} -{2} {2} -{2} -{2}z", Px(x), Px(y - radius.0), radius)),
            }
        }
        for path in &paths {
            if shape.is_multiple_of(4) { self.stroke(path, pen) } else { self.fill(path, pen.colour, pen.opacity) }
        }
    }
}

pub fn escaped(text: &str) -> String {
    maud::html! { (text::harmless(text)) }.into_string()
}
