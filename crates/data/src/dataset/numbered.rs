//! Sets of numbered columns, which may hold repeated readings of one target.

use jominy_learn::Readings;
use jominy_table::{Kind, Table};

use crate::vocabulary;

/// Columns such as `HV1` to `HV10`.
pub(crate) struct Numbered {
    /// The name without its number, as words run together.
    pub stem: String,
    pub columns: Vec<usize>,
}

impl Numbered {
    /// Whether a column is the mean of these, as far as rounding lets one tell.
    pub fn averages_to(&self, table: &Table, column: usize) -> bool {
        let differs = |row: usize| {
            let (mean, scatter) =
                Readings::of(self.columns.iter().filter_map(|&reading| table.columns[reading].cell(row).number()));
            let value = table.columns[column].cell(row).number().filter(|_| scatter.is_mean())?;
            Some((value - mean).abs() > 0.005 * mean.abs())
        };
        let rows: Vec<bool> = (0..table.rows().min(200)).filter_map(differs).collect();
        // Readings of one thing are also alike, which inputs that happen to average to the target are not.
        let is_alike = self.stem.is_empty() || self.stem.len() > 1;
        is_alike && rows.len() >= 3 && 10 * rows.iter().filter(|&&differs| differs).count() <= rows.len()
    }
}

/// The sets of number columns that share a name and are numbered from 1. `HV5` and `HV10` are loads, and no such set.
pub(crate) fn sets(table: &Table) -> Vec<Numbered> {
    let mut sets: Vec<Numbered> = Vec::new();
    for (index, column) in table.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Number) {
        let header = &column.header;
        // One header merged over several columns, or written again in each.
        if let Some(left) = index
            .checked_sub(1)
            .filter(|&left| !header.name.is_empty() && table.columns[left].header.full == header.full)
        {
            match sets.last_mut().filter(|set| set.columns.last() == Some(&left)) {
                Some(set) => set.columns.push(index),
                None => {
                    sets.push(Numbered { stem: vocabulary::words(&header.name).concat(), columns: vec![left, index] })
                }
            }
            continue;
        }
        let is_bracketed = header.unit.as_deref().is_some_and(|unit| unit.parse::<usize>().is_ok());
        let mut words = vocabulary::words(if is_bracketed { &header.text } else { &header.name });
        words.retain(|word| word != "#");
        let Some(at) = words.iter().rposition(|word| word.parse::<usize>().is_ok()) else { continue };
        let number = words.remove(at).parse::<usize>().unwrap_or(0);
        let stem = words.concat();
        match sets.iter_mut().rfind(|set| set.stem == stem) {
            _ if number == 1 => sets.push(Numbered { stem, columns: vec![index] }),
            Some(set) if number == set.columns.len() + 1 => set.columns.push(index),
            _ => {}
        }
    }
    sets.retain(|set| set.columns.len() > 1);
    sets
}
