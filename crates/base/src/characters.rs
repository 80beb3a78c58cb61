//! What a Chinese keyboard or a word processor types in place of plain characters.

/// The ASCII twin of a full-width or typographic character. One for one, so that positions are kept.
pub fn ordinary(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(u32::from(character) - 0xFEE0).unwrap_or(character),
        '‐'..='―' | '−' | '─' => '-',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '【' | '〔' => '[',
        '】' | '〕' => ']',
        '。' => '.',
        '〜' => '~',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}
