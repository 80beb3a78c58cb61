//! Delimited text to a grid. A large file is cut at line ends and its pieces are read in parallel.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use crate::grid::Grid;
use crate::number::{self, Decimal};
use crate::{Error, Place, ReadOptions, Source};

/// Below this many bytes a piece is not worth a thread.
const PIECE: usize = 128 * 1024;

pub(crate) fn read(bytes: &[u8], options: &ReadOptions, source: &mut Source) -> Result<Grid, Error> {
    let at = source.place.clone();
    let (text, encoding) = decode(bytes, options, &at)?;
    if let Some(format) = markup_format(&text) {
        return Err(Error::MarkupFile { at, format: format.into() });
    }
    let (text, delimiter) = with_delimiter(&text);
    source.encoding = Some(encoding.name().to_owned());
    source.delimiter = Some(char::from(delimiter));

    let has_commas = delimiter != b',' && text.contains(',');
    let is_in_doubt = has_commas || delimiter == b';';
    // Where the head of the file proves one mark, `1,234` further down need not be kept as text to be judged later.
    let proven = || {
        let head = head(&text);
        let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
        let evidence = parse(head, 0, delimiter, None, &at).ok()?.grid.evidence;
        evidence.verdict().filter(|_| evidence.points.min(evidence.commas) == 0)
    };
    let trusted = options.decimal.or_else(|| if is_in_doubt { proven() } else { Some(Decimal::Point) });
    // The first piece gets room for all, since the others are appended to it.
    let room = |piece: &str| if piece.as_ptr() == text.as_ptr() { text.len() } else { piece.len() };
    let parse = |piece: &&str| parse(piece, room(piece), delimiter, trusted, &at);
    let pieces = cut(&text);
    let pieces: Vec<_> =
        if pieces.len() > 1 { pieces.par_iter().map(parse).collect() } else { pieces.iter().map(parse).collect() };
    let mut grid = Grid::default();
    let mut lines = 0;
    for piece in pieces {
        let piece = piece?;
        if let Some((row, column)) = piece.unclosed {
            return Err(Error::UnclosedQuote { at: at.at(column, lines + row) });
        }
        if lines == 0 {
            grid = piece.grid
        } else {
            grid.append(piece.grid, lines, &at)?
        }
        lines += piece.lines;
    }
    grid.likely = (delimiter == b';' && has_commas).then_some(Decimal::Comma);
    Ok(grid)
}

fn decode<'a>(bytes: &'a [u8], options: &ReadOptions, at: &Place) -> Result<(Cow<'a, str>, &'static Encoding), Error> {
    let label = options.encoding.as_deref();
    let named =
        |name: &str| Encoding::for_label(name.as_bytes()).ok_or_else(|| Error::UnknownEncoding { name: name.into() });
    let (text, encoding, malformed) = match label.map(named).transpose()?.unwrap_or(UTF_8).decode(bytes) {
        // The detector would accept valid UTF-8 too, but hundreds of times more slowly.
        (_, _, true) if label.is_none() => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(100);
            let end = bytes.len().min(start + PIECE);
            detector.feed(&bytes[start..end], end == bytes.len());
            // The hint outweighs all else, so it is kept from text without Chinese's pairs of high bytes, such as `°C`.
            let has_pairs = bytes[start..end].windows(2).any(|pair| pair[0] > 0xa0 && pair[1] > 0xa0);
            let country = (options.language == "zh" && has_pairs).then_some(&b"cn"[..]);
            detector.guess(country, Utf8Detection::Allow).decode(bytes)
        }
        decoded => decoded,
    };
    if text.bytes().take(4096).filter(|&byte| byte < 8).count() > 2 {
        Err(Error::NotATable { at: at.clone() })
    } else if malformed {
        Err(Error::WrongEncoding { at: at.clone(), encoding: encoding.name().into() })
    } else {
        Ok((text, encoding))
    }
}

/// Laboratory systems and web sites export these under the name `.xls`.
fn markup_format(text: &str) -> Option<&'static str> {
    let start = head(text).trim_start().to_ascii_lowercase();
    let is_tagged = start.starts_with('<') && start.contains("</");
    if start.starts_with("mime-version:") {
        Some("MHTML")
    } else if is_tagged && ["<html", "<table"].iter().any(|tag| start.contains(tag)) && !start.contains("<workbook") {
        Some("HTML")
    } else if is_tagged || start.starts_with("<?xml") {
        Some("XML")
    } else {
        (start.starts_with("<html") || start.starts_with("<!doctype")).then_some("HTML")
    }
}

fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(32 * 1024)]
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The delimiter that gives the most lines one length. Commas lose a tie, since they may be decimal marks.
fn with_delimiter(text: &str) -> (Cow<'_, str>, u8) {
    let head = head(text);
    let agreement = |head: &str, delimiter: u8| {
        let lengths: Vec<usize> =
            reader(head, delimiter).byte_records().take(60).flatten().map(|row| row.len()).collect();
        let alike = |length: &usize| lengths.iter().filter(|&other| other == length).count();
        // Lines that lack their trailing blanks still count for something.
        let split = lengths.iter().filter(|&&length| length > 1);
        split.clone().map(alike).max().unwrap_or(0) + 2 * split.count()
    };
    let lines = || head.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(60);
    let is_one_number =
        |line: &str| number::leading(line.trim(), Decimal::Point).is_some_and(|number| number.rest.is_empty());
    if lines().next().is_some_and(|header| !header.contains([',', ';', '\t', '|']))
        && lines().skip(1).all(is_one_number)
    {
        return (text.into(), b'\t');
    }
    let scores = [b'|', b',', b';', b'\t'].map(|delimiter| (agreement(head, delimiter), delimiter));
    let (score, delimiter) = scores.into_iter().max_by_key(|&(score, _)| score).unwrap_or((0, b','));
    if agreement(&head.replace('，', ","), b',') > score.max(2 * lines().count()) {
        return (text.replace('，', ",").into(), b',');
    }
    let spaced_numbers = |line: &&str| line.split_whitespace().filter(|field| is_one_number(field)).count() > 1;
    if score < lines().count() && 2 * lines().filter(spaced_numbers).count() >= lines().count() {
        return (tabs_for_spaces(text).into(), b'\t');
    }
    (text.into(), delimiter)
}

/// Columns lined up with spaces. A bracketed unit stays with its name.
fn tabs_for_spaces(text: &str) -> String {
    let line =
        |line: &str| line.split_whitespace().collect::<Vec<_>>().join("\t").replace("\t(", " (").replace("\t[", " [");
    text.replace("\r\n", "\n").split(['\n', '\r']).map(line).collect::<Vec<_>>().join("\n")
}

/// One piece for each thread, ending at line ends outside quotes.
fn cut(text: &str) -> Vec<&str> {
    if text.len() < 2 * PIECE {
        return vec![text];
    }
    let size = (text.len() / rayon::current_num_threads()).max(PIECE);
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(line) = rest.as_bytes().get(size..).and_then(|tail| tail.iter().position(|&byte| byte == b'\n')) {
        let (piece, tail) = rest.split_at(size + line + 1);
        if piece.contains('"') && piece.bytes().filter(|&byte| byte == b'"').count() % 2 == 1 {
            break;
        }
        pieces.push(piece);
        rest = tail;
    }
    pieces.push(rest);
    pieces
}

struct Piece {
    grid: Grid,
    /// The rows that a spreadsheet would show, blank ones included.
    lines: u32,
    /// The row and column of a quote that swallowed the lines after it.
    unclosed: Option<(u32, u32)>,
}

/// `room` is the length of text that the columns should be able to hold without growing.
fn parse(text: &str, room: usize, delimiter: u8, trusted: Option<Decimal>, at: &Place) -> Result<Piece, Error> {
    let mut reader = reader(text, delimiter);
    let mut record = csv::ByteRecord::new();
    let mut grid = Grid::default();
    let mut row = 0;
    let mut unclosed = None;
    loop {
        let start = reader.position().byte() as usize;
        row += blank_lines(text.as_bytes(), start);
        let damaged = |error: csv::Error| Error::DamagedFile { at: at.clone(), cause: error.to_string() };
        if !reader.read_byte_record(&mut record).map_err(damaged)? {
            return Ok(Piece { grid, lines: row, unclosed });
        }
        row += 1;
        if row == 64 {
            let rows = room / (start / 64).max(grid.columns.len()).max(1);
            grid.columns.iter_mut().filter(|cells| cells.len() > 32).for_each(|cells| cells.reserve(rows + rows / 16));
        }
        for (column, field) in record.iter().enumerate() {
            // Between commas, a decimal comma is rare enough to deserve a closer look.
            let bare = number::bare(field.trim_ascii(), trusted)
                .filter(|(_, mark)| delimiter != b',' || *mark != Some(Decimal::Comma));
            if let Some((number, mark)) = bare {
                grid.evidence.see(mark);
                grid.put_number(row, column, number, at)?;
            } else if !field.is_empty() {
                let field = String::from_utf8_lossy(field);
                if field.contains('\n') && swallows_rows(&field, delimiter, grid.fields.last().copied()) {
                    unclosed = unclosed.or(Some((row, column as u32)));
                }
                grid.put_text(row, column, unguarded(&field), at)?;
            }
        }
        grid.fields.resize(grid.rows.len(), u16::try_from(record.len()).unwrap_or(u16::MAX));
    }
}

/// The empty lines at `start`, which the CSV reader passes over in silence.
fn blank_lines(bytes: &[u8], start: usize) -> u32 {
    let ends = (start..bytes.len()).take_while(|&at| matches!(bytes[at], b'\r' | b'\n'));
    ends.filter(|&at| !(bytes[at] == b'\n' && at > 0 && bytes[at - 1] == b'\r')).count() as u32
}

/// Whether a quoted field holds a line with just as many fields as the row above, some of them numbers.
fn swallows_rows(field: &str, delimiter: u8, fields: Option<u16>) -> bool {
    field.lines().skip(1).any(|line| {
        let mut parts = line.split(char::from(delimiter));
        fields.is_none_or(|fields| parts.clone().count() == usize::from(fields))
            && parts.clone().count() > 1
            && parts.any(|part| number::bare(part.as_bytes(), Some(Decimal::Point)).is_some())
    })
}

/// Undoes what keeps a text from being run as a formula: our own apostrophe, or Excel's `="007"`.
fn unguarded(field: &str) -> &str {
    match field.strip_prefix('\'') {
        Some(rest) if crate::write::looks_like_formula(rest) => rest,
        _ => field
            .strip_prefix("=\"")
            .and_then(|rest| rest.strip_suffix('"'))
            .filter(|text| !text.contains('"'))
            .unwrap_or(field),
    }
}
