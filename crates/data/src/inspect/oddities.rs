//! What a careful reader would query in a table. Nothing here changes a value.

use std::collections::HashSet;

use jominy_base::statistics::{correlation, known_pairs};
use jominy_table::{Kind, Table};

use crate::Dataset;
use crate::dataset::{ColumnRole, Use, holds_codes};
use crate::error::Oddity;
use crate::schema::amounts::{SLACK, sum};
use crate::schema::tidy;

const LISTED: usize = 6;
/// Columns are compared with each other on at most this many rows.
const COMPARED: usize = 500;

pub(super) fn find(table: &Table, dataset: &Dataset) -> Vec<Oddity> {
    let is_number = |column: usize| table.columns[column].kind == Kind::Number && !holds_codes(&table.columns[column]);
    let is_result =
        |role: &ColumnRole| role.role == Use::Property && (dataset.targets.is_empty() || !role.is_other_result());
    let used = dataset
        .columns
        .iter()
        .enumerate()
        .filter(|(column, role)| (role.is_variable() || is_result(role)) && is_number(*column));
    let mut oddities: Vec<Oddity> = used
        .flat_map(|(column, role)| {
            two_scales(table, column, role).map_or_else(|| typos(table, column, role, dataset), |oddity| vec![oddity])
        })
        .collect();
    oddities.extend(totals(dataset));
    oddities.extend(constants(dataset));
    oddities.extend(twins(dataset));
    oddities.extend(copies(dataset));
    oddities.extend(giveaways(dataset));
    oddities
}

/// One or two values that stand far from a tight body of others. Sizes are compared as ratios, so that a column
/// that spans decades is not odd. A setting may be extreme on purpose, so it must stand further out than a result.
fn typos(table: &Table, column: usize, role: &ColumnRole, dataset: &Dataset) -> Vec<Oddity> {
    let numbers = table.columns[column].numbers();
    let is_rescaled =
        role.element.is_some() && dataset.schema.composition.as_ref().is_some_and(|composition| composition.rescaled);
    let is_signed = numbers.clone().any(|value| value < 0.0);
    let mut values: Vec<f64> = numbers.clone().filter(|value| value.is_normal()).collect();
    if values.len() < 8 || is_rescaled {
        return Vec::new();
    }
    let count = values.len();
    let scale = |value: f64| if is_signed { value } else { value.ln() };
    let trimmed = (count / 8).clamp(1, 2.max(count / 200));
    let (lower, &mut low, _) = values.select_nth_unstable_by(trimmed, f64::total_cmp);
    let mut ends = lower.to_vec();
    let (_, &mut high, upper) = values.select_nth_unstable_by(count - 1 - trimmed, f64::total_cmp);
    ends.extend_from_slice(upper);
    // The fewer the rows, the less they say of what is usual.
    let (spreads, ratio): (f64, f64) = match (role.role, count) {
        _ if is_signed => (3.0, 1.0),
        (Use::Property, 50..) => (1.0, 1.25),
        (Use::Property, _) => (2.0, 4.0),
        _ => (2.0, 6.0),
    };
    let reach = if high > low { ((scale(high) - scale(low)) * spreads).max(ratio.ln()) } else { 0.0 };
    // A trace of an element is no typo, and neither is a level that several rows share.
    let is_far =
        |value: f64| scale(value) > scale(high) + reach || scale(value) < scale(low) - reach && role.element.is_none();
    let is_odd = |value: f64| {
        is_far(value)
            && reach > 0.0
            && (role.role == Use::Property || ends.iter().filter(|&&end| end == value).count() == 1)
    };
    let (low, high) =
        ends.iter().filter(|&&end| !is_odd(end)).fold((low, high), |(low, high), &end| (low.min(end), high.max(end)));
    let oddity = |(row, value): (usize, f64)| {
        let shifted = [0.1, 10.0, 0.01, 100.0, 0.001, 1000.0].map(|factor| tidy(value * factor));
        let probably = shifted.into_iter().find(|shifted| (low..=high).contains(shifted));
        Oddity::LikelyTypo {
            at: table.place(row, column),
            row: table.sheet_rows[row],
            column: role.header.clone(),
            value,
            low,
            high,
            probably,
        }
    };
    let odd: Vec<f64> = ends.iter().copied().filter(|&end| is_odd(end)).collect();
    numbers.enumerate().filter(|(_, value)| odd.contains(value)).take(3).map(oddity).collect()
}

/// Several values about a thousand times the rest, or a thousandth of them: micrometres in a column of millimetres.
fn two_scales(table: &Table, column: usize, role: &ColumnRole) -> Option<Oddity> {
    let numbers = table.columns[column].numbers();
    let mut values: Vec<f64> = numbers.clone().filter(|&value| value > 0.0).take(2000).collect();
    values.sort_by(f64::total_cmp);
    let gap = values.windows(2).position(|pair| pair[1] > 100.0 * pair[0]).filter(|_| role.element.is_none())?;
    let (small, large) = values.split_at(gap + 1);
    let (few, most, factor) = if small.len() < large.len() { (small, large, 1e3) } else { (large, small, 1e-3) };
    let low = most[0];
    let high = most[most.len() - 1];
    let would_fit = few.iter().all(|value| (low / 1.5..=high * 1.5).contains(&(value * factor)));
    let row = numbers
        .clone()
        .position(|value| few.contains(&value))
        .filter(|_| would_fit && few.len() > 1 && high > low && high < 100.0 * low)?;
    let value = table.columns[column].cell(row).number()?;
    Some(Oddity::TwoScales {
        at: table.place(row, column),
        column: role.header.clone(),
        count: few.len(),
        value,
        low,
        high,
    })
}

/// Rows short of a total that the others keep, or over 100 in any table of elements.
fn totals(dataset: &Dataset) -> Option<Oddity> {
    let composition = dataset.schema.composition.as_ref()?;
    let total = composition.total.unwrap_or(100.0);
    let is_whole = composition.total.is_some() && composition.base.is_none();
    let sums = dataset
        .rows
        .iter_rows()
        .map(|row| (sum(row, &composition.parts), composition.parts.iter().all(|&part| !row[part].is_nan())));
    let misses =
        |sum: f64, is_known: bool| sum > total * (1.0 + SLACK) || is_whole && is_known && sum < total * (1.0 - SLACK);
    let missed: Vec<(u32, f64)> = sums
        .enumerate()
        .filter(|&(_, (sum, is_known))| misses(sum * (1.0 - 1e-9), is_known) && misses(sum * (1.0 + 1e-9), is_known))
        .map(|(row, (sum, _))| (dataset.sheet_row(row), tidy(sum)))
        .collect();
    let (rows, sums) = missed.iter().copied().take(LISTED).unzip();
    (!missed.is_empty()).then_some(Oddity::TotalsMiss { count: missed.len(), total, rows, sums })
}

fn is_constant(values: impl Iterator<Item = f64>) -> bool {
    let mut known = values.filter(|value| !value.is_nan());
    known.next().is_some_and(|first| known.all(|value| value == first))
}

fn constants(dataset: &Dataset) -> Option<Oddity> {
    let variables = dataset
        .schema
        .variables
        .iter()
        .enumerate()
        .filter(|(index, _)| dataset.rows.rows() > 1 && is_constant(dataset.rows.column(*index)));
    let columns: Vec<String> = variables.map(|(_, variable)| variable.header.clone()).collect();
    (!columns.is_empty()).then_some(Oddity::ConstantColumns { columns })
}

fn sampled(values: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    let step = values.len() / COMPARED + 1;
    values.step_by(step).collect()
}

/// The number inputs that vary and are not known to follow from others.
fn free_numbers(dataset: &Dataset) -> Vec<(&String, Vec<f64>)> {
    let variables = dataset
        .schema
        .variables
        .iter()
        .enumerate()
        .filter(|(_, variable)| variable.levels().is_empty() && variable.is_given());
    let columns = variables.map(|(index, variable)| (&variable.header, sampled(dataset.rows.column(index))));
    columns.filter(|(_, values)| !is_constant(values.iter().copied())).collect()
}

fn twins(dataset: &Dataset) -> Vec<Oddity> {
    let columns = free_numbers(dataset);
    // A look at the first rows dismisses nearly every pair.
    let agree = |one: &[f64], other: &[f64], rows: usize| {
        let one = &one[..rows.min(one.len())];
        let r = correlation(one, other);
        let count = known_pairs(one, other).count();
        (r.abs() > 0.999_999 && count >= 8) || (rows < COMPARED && (r == 0.0 || count < 8))
    };
    let twin = |(index, (column, values)): (usize, &(&String, Vec<f64>))| {
        let (other, _) = columns[..index]
            .iter()
            .find(|(_, earlier)| agree(values, earlier, 12) && agree(values, earlier, COMPARED))?;
        Some(Oddity::TwinColumns { column: (*column).clone(), other: (*other).clone() })
    };
    columns.iter().enumerate().filter_map(twin).take(LISTED).collect()
}

fn copies(dataset: &Dataset) -> Option<Oddity> {
    let mut seen = HashSet::new();
    let is_copy = |&row: &usize| {
        let results = dataset.targets.iter().map(|target| target.observations[row].number());
        results.clone().any(|value| !value.is_nan())
            && !seen.insert(dataset.rows.row(row).iter().copied().chain(results).map(f64::to_bits).collect::<Vec<_>>())
    };
    let rows: Vec<u32> = (0..dataset.rows.rows()).filter(is_copy).map(|row| dataset.sheet_row(row)).collect();
    (!rows.is_empty() && dataset.rows.cols() > 0)
        .then(|| Oddity::CopiedRows { count: rows.len(), rows: rows.into_iter().take(LISTED).collect() })
}

/// An input that tracks a target. A setting with a few levels may do that honestly, and so may the only input.
fn giveaways(dataset: &Dataset) -> Vec<Oddity> {
    let mut found = Vec::new();
    let columns =
        if dataset.targets.is_empty() || dataset.rows.cols() < 2 { Vec::new() } else { free_numbers(dataset) };
    for target in &dataset.targets {
        let measured = sampled(target.numbers().into_iter());
        for (column, values) in &columns {
            let r = correlation(values, &measured);
            let count = known_pairs(values, &measured).count();
            let distinct = || values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len();
            if r.abs() >= 0.98 && count >= 8 && distinct() >= (count / 2).min(20) {
                found.push(Oddity::GivesTargetAway {
                    column: (*column).clone(),
                    target: target.header.clone(),
                    correlation: (r * 1e3).round() / 1e3,
                });
            }
        }
    }
    found
}
