//! Numbers copied from a paper's LaTeX source or a web page: `345 $\pm$ 14`, `$1.2 \times 10^{-4}$`, `&lt;0.01`.

use std::borrow::Cow;

/// Tried in order, so a command stands before those that it starts with.
const SPELLINGS: &[(&str, &str)] = &[
    ("$", ""),
    ("^{\\circ}", "°"),
    ("^\\circ", "°"),
    ("\\pm", "±"),
    ("\\textpm", "±"),
    ("\\times", "×"),
    ("\\cdot", "·"),
    ("\\sim", "≈"),
    ("\\approx", "≈"),
    ("\\leq", "≤"),
    ("\\le", "≤"),
    ("\\geq", "≥"),
    ("\\ge", "≥"),
    ("\\textless", "<"),
    ("\\textgreater", ">"),
    ("\\mu ", "μ"),
    ("\\mu", "μ"),
    ("\\textbf", ""),
    ("\\mathbf", ""),
    ("\\mathrm", ""),
    ("\\text", ""),
    ("\\%", "%"),
    ("\\,", " "),
    ("\\;", " "),
    ("\\ ", " "),
    ("{", ""),
    ("}", ""),
    ("&plusmn;", "±"),
    ("&times;", "×"),
    ("&minus;", "-"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", " "),
];

/// The text as it would be printed. A lone `$` is money, and stays.
pub(crate) fn printed(text: &str) -> Cow<'_, str> {
    if text.contains(['\\', '&', '{']) || text.matches('$').count() > 1 {
        SPELLINGS.iter().fold(text.to_owned(), |text, (markup, sign)| text.replace(markup, sign)).into()
    } else {
        text.into()
    }
}
