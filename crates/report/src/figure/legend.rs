//! The key above a figure, where it can cover nothing.

use super::canvas::{Align, Canvas, LABEL, Path, Pen};

#[derive(Clone, Copy)]
pub enum Swatch {
    Marker(usize, &'static str),
    Line(Pen<'static>),
    Patch(&'static str, f64),
    /// A patch with this outline and so much of its colour inside.
    Outline(Pen<'static>, f64),
}

#[derive(Default)]
pub struct Legend(Vec<(String, Swatch)>);

impl Legend {
    /// A label that is empty, or there already, adds nothing.
    pub fn add(&mut self, label: &str, swatch: Swatch) {
        if !label.is_empty() && self.0.iter().all(|(known, _)| known != label) {
            self.0.push((label.to_owned(), swatch));
        }
    }

    /// Returns its height.
    pub fn draw(&self, canvas: &mut Canvas, width: f64) -> f64 {
        let mut x = 0.0;
        let mut y = 9.0;
        for (label, swatch) in &self.0 {
            let label = LABEL.shortened(label, width - 28.0);
            let length = 26.0 + LABEL.width(&label);
            if x > 0.0 && x + length > width {
                x = 0.0;
                y += 19.0;
            }
            let patch = Path::boxed([x + 3.0, x + 19.0], [y - 5.0, y + 5.0]);
            match *swatch {
                Swatch::Marker(shape, colour) => canvas.markers(&[[x + 13.0, y]], shape, Pen::new(colour, 8.0)),
                Swatch::Line(pen) => canvas.stroke(&Path::line([x + 3.0, y], [x + 19.0, y]), pen),
                Swatch::Patch(colour, opacity) => canvas.fill(&patch, colour, opacity),
                Swatch::Outline(pen, opacity) => {
                    canvas.fill(&patch, pen.colour, opacity);
                    canvas.stroke(&patch, pen);
                }
            }
            canvas.text(&label, [x + 26.0, y], LABEL, Align::Start);
            x += length + 12.0;
        }
        if self.0.is_empty() { 0.0 } else { y + 13.0 }
    }
}
