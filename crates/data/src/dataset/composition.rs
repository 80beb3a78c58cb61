//! Works out a table's composition: its parts, their total and unit, and which of them is the balance.

use jominy_alloy::{Element, Formula, Notation, Unit};
use jominy_base::Matrix;
use jominy_table::{Cell, Table};

use super::residual;
use super::roles::{ColumnRole, Reason};
use crate::elements::{stated_unit, unit_within};
use crate::error::{DataError, DataNotice};
use crate::schema::amounts::{RATIOS, SLACK, sum};
use crate::schema::read::Sources;
use crate::schema::{Composition, Kind, Role, Schema, lookup};
use crate::spec::CompositionSpec;

/// The share of rows that must agree for something to hold of the table.
const NEARLY_ALL: f64 = 0.9;

fn share<T>(items: &[T], test: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| test(item)).count() as f64 / items.len().max(1) as f64
}

pub(crate) fn told_unit(spec: &CompositionSpec) -> Result<Option<Unit>, DataError> {
    if let Some(total) = spec.total.filter(|total| !(total.is_finite() && *total > 0.0)) {
        return Err(DataError::BadTotal { total });
    }
    Ok(spec.unit)
}

fn agreed(told: Option<Unit>, stated: Option<(Unit, &String)>) -> Result<Option<Unit>, DataError> {
    match (told, stated) {
        (Some(given), Some((stated, column))) if given != stated => Err(DataError::CompositionUnitClash {
            column: column.clone(),
            stated: stated.to_string(),
            given: given.to_string(),
        }),
        _ => Ok(told.or(stated.map(|(unit, _)| unit))),
    }
}

/// The composition of a column of formulas, as yet without parts.
pub(crate) fn of_formulas(table: &Table, column: usize, spec: &CompositionSpec) -> Result<Composition, DataError> {
    let header = &table.columns[column].header;
    let formulas: Vec<Formula> =
        table.columns[column].distinct().0.iter().filter_map(|text| Formula::parse(text)).collect();
    let is_dashed = share(&formulas, |formula| formula.notation == Notation::Dashes) > 0.5;
    let bases = Element::all()
        .map(|element| (formulas.iter().filter(|formula| formula.balance == Some(element)).count(), element));
    let first = formulas.iter().find_map(|formula| formula.amounts.first()).map(|(element, _)| *element);
    let commonest = bases.filter(|(count, _)| *count > 0).max().map(|(_, element)| element).or(first);
    let spelt = [Unit::Weight, Unit::Atomic]
        .into_iter()
        .find(|&unit| share(&formulas, |formula| formula.unit == Some(unit)) > 0.5);
    let usual = if is_dashed { Notation::Dashes } else { Notation::Subscripts }.usual_unit();
    let unit = agreed(told_unit(spec)?, stated_unit(header).map(|unit| (unit, &header.text)))?;
    Ok(Composition {
        unit: unit.or(spelt).or(Some(usual)),
        total: Some(100.0),
        formula: Some(header.text.clone()),
        dashed_base: spec.balance.as_deref().and_then(Element::from_name).or(commonest).filter(|_| is_dashed),
        ..Composition::default()
    })
}

/// Makes a balance of the part that the user names, or else of one that is the bulk of every row.
pub(crate) fn choose_balance(schema: &mut Schema, rows: &Matrix, spec: &CompositionSpec) -> Result<(), DataError> {
    let Some(Composition { parts, total: Some(total), base: None, .. }) = &schema.composition else { return Ok(()) };
    let is_bulk = |&part: &usize| {
        let amounts: Vec<f64> = rows.column(part).filter(|amount| !amount.is_nan()).collect();
        schema.variables[part].element.is_some()
            && parts.len() > 2
            && share(&amounts, |&amount| amount > total / 2.0) >= 0.98
    };
    let balance = match &spec.balance {
        Some(name) => Some(named_part(schema, name).ok_or_else(|| DataError::BadBalance { name: name.clone() })?),
        None => schema.balance().or_else(|| parts.iter().copied().find(is_bulk)),
    };
    balance.inspect(|&balance| schema.variables[balance].role = Role::Balance);
    Ok(())
}

fn named_part(schema: &Schema, name: &str) -> Option<usize> {
    let entries: Vec<_> = schema.variables.iter().map(lookup::Entry::from).collect();
    lookup::find(name, &entries).ok().filter(|&index| schema.variables[index].levels().is_empty())
}

/// A table's composition in columns, from their cells as written.
pub(crate) struct Survey<'a> {
    pub table: &'a Table,
    pub roles: &'a [ColumnRole],
    pub sources: &'a Sources,
    pub rows: &'a Matrix,
    pub spec: &'a CompositionSpec,
}

impl Survey<'_> {
    pub fn apply(&self, schema: &mut Schema, notices: &mut Vec<DataNotice>) -> Result<(), DataError> {
        let told = told_unit(self.spec)?;
        let parts = self.parts(schema);
        if parts.is_empty() {
            return self.spec.balance.clone().map_or(Ok(()), |name| Err(DataError::BadBalance { name }));
        }
        let has_elements = parts.iter().all(|&part| schema.variables[part].element.is_some());
        let left_out = self.roles.iter().filter(|role| !role.is_variable()).filter_map(|role| role.element).collect();
        let mut composition = Composition { parts, left_out, ..Composition::default() };
        let unit =
            agreed(told, self.stated_unit(&composition.parts)?)?.or_else(|| unit_within(&self.table.source.title));

        let is_marked = |&part: &usize| {
            2 * self.cells(part).filter(|&cell| cell == Cell::Balance).count() > self.given(&composition.parts).len()
        };
        let marked = composition.parts.iter().copied().find(is_marked);
        composition.base = self.base(schema, &composition.parts, marked, notices)?;
        let has_marks = composition.parts.iter().any(|&part| self.cells(part).any(|cell| cell == Cell::Balance));
        let has_rest = has_marks || composition.base.is_some() || self.spec.balance.is_some();
        let rows = self.given(&composition.parts);
        let sums: Vec<f64> = rows.iter().map(|row| sum(row, &composition.parts)).collect();
        let near = |total: f64| share(&sums, |sum| (sum - total).abs() <= total * SLACK);
        let observed = [100.0, 1.0].into_iter().find(|&total| composition.parts.len() > 1 && near(total) >= 0.8);
        composition.rescaled = has_elements
            && !has_rest
            && observed.is_none()
            && self.spec.total.is_none()
            && in_ratios(&rows, &composition.parts, unit);
        composition.total = self.spec.total.or(observed).or((has_rest || composition.rescaled).then_some(100.0));
        composition.optional =
            composition.parts.iter().copied().filter(|&part| self.is_optional(part, &rows)).collect();

        composition.residual = residual::pairs(schema, &composition.parts, &rows, self.roles, marked);

        let is_atomic = unit.is_none()
            && has_elements
            && !has_rest
            && composition.total.is_some()
            && is_equiatomic(&rows, &composition.parts);
        let unit = unit.or(is_atomic.then_some(Unit::Atomic));
        composition.unit = unit.filter(|_| has_elements && composition.total.is_some());
        notices.extend(match (unit, composition.total) {
            _ if !has_elements => None,
            _ if is_atomic => Some(DataNotice::UnitTakenAsAtomic),
            (_, None) => Some(DataNotice::CompositionBaseUnknown),
            (None, _) => Some(DataNotice::CompositionUnitUnknown),
            _ => None,
        });
        marked.filter(|_| self.spec.balance.is_none()).inspect(|&part| schema.variables[part].role = Role::Balance);
        if let Some(part) = self.spec.balance.as_ref().and_then(|name| named_part(schema, name)) {
            schema.variables[part].role = Role::Balance;
        }
        schema.composition = Some(composition);
        Ok(())
    }

    fn cells(&self, part: usize) -> impl Iterator<Item = Cell> {
        self.sources.columns[part].into_iter().flat_map(|column| self.table.columns[column].cells())
    }

    /// The rows that have any composition.
    fn given(&self, parts: &[usize]) -> Vec<&[f64]> {
        self.rows.iter_rows().filter(|row| parts.iter().any(|&part| !row[part].is_nan())).collect()
    }

    /// The elements, or else the neighbouring columns that make up a mixture.
    fn parts(&self, schema: &Schema) -> Vec<usize> {
        let all = 0..schema.variables.len();
        let told = self.spec.balance.as_ref().and_then(|name| named_part(schema, name));
        let marked = all.clone().find(|&part| {
            schema.variables[part].levels().is_empty() && self.cells(part).any(|cell| cell == Cell::Balance)
        });
        let rest = told.or(marked);
        let is_element = |&part: &usize| schema.variables[part].element.is_some();
        if all.clone().any(|part| is_element(&part)) {
            // `RE (wt%)` or `others (wt%)` is no element, but it takes its share.
            let is_share = |part: &usize| {
                schema.variables[*part].unit.as_deref().and_then(Unit::parse).is_some()
                    && schema.variables[*part].levels().is_empty()
            };
            let is_adjacent = |part: usize| {
                part > 0 && is_element(&(part - 1)) || all.contains(&(part + 1)) && is_element(&(part + 1))
            };
            return all
                .clone()
                .filter(|part| is_element(part) || Some(*part) == rest || is_share(part) && is_adjacent(*part))
                .collect();
        }
        let is_amount = |&part: &usize| {
            let variable = &schema.variables[part];
            matches!(variable.kind, Kind::Number { .. })
                && variable.role == Role::Free
                && !self.rows.column(part).any(|amount| amount < 0.0)
        };
        let amounts: Vec<usize> = all.filter(is_amount).collect();
        let alike = |like: usize| {
            amounts.iter().copied().filter(|&part| schema.variables[part].unit == schema.variables[like].unit).collect()
        };
        self.mixture(&amounts)
            .or(rest.map(alike))
            .or(self.spec.total.and(amounts.first().copied().map(alike)))
            .unwrap_or_default()
    }

    /// The longest run of columns whose every row adds up to 100, 1 or the total that the user gave.
    fn mixture(&self, amounts: &[usize]) -> Option<Vec<usize>> {
        let first = self.rows.iter_rows().next().filter(|_| self.rows.rows() >= 4)?;
        let totals = self.spec.total.map_or(vec![100.0, 1.0], |total| vec![total]);
        let adds_up = |row: &[f64], run: &[usize], total: f64| (sum(row, run) - total).abs() <= total * 0.011;
        let varies = |&part: &usize| {
            self.rows.column(part).any(|amount| (amount - first[part]).abs() > totals[totals.len() - 1] * 0.02)
        };
        let runs = (2..=amounts.len().min(40)).rev().flat_map(|length| amounts.windows(length));
        let mut runs = runs.filter_map(|run| Some((run, *totals.iter().find(|&&total| adds_up(first, run, total))?)));
        let holds = |(run, total): &(&[usize], f64)| {
            let spread = |part: usize| {
                self.rows.column(part).fold(0.0, |most: f64, amount| most.max((amount - first[part]).abs()))
            };
            self.rows.iter_rows().all(|row| adds_up(row, run, *total))
                && run.iter().filter(|&&part| varies(&part) && spread(part) > total * 0.03).count() >= 2
        };
        let (mut run, total) = runs.find(holds)?;
        // A small setting beside the mixture may fit within the slack, so shed what does not help the sum.
        let miss = |run: &[usize]| self.rows.iter_rows().map(|row| (sum(row, run) - total).abs()).sum::<f64>();
        while let Some(shorter) =
            [&run[1..], &run[..run.len() - 1]].into_iter().find(|shorter| miss(shorter) < miss(run))
        {
            run = shorter;
        }
        Some(run.to_vec())
    }

    fn stated_unit(&self, parts: &[usize]) -> Result<Option<(Unit, &String)>, DataError> {
        let headers = parts
            .iter()
            .filter_map(|&part| self.sources.columns[part])
            .map(|column| &self.table.columns[column].header);
        let stating = |unit: Unit| {
            headers.clone().find(|header| stated_unit(header) == Some(unit)).map(|header| (unit, &header.text))
        };
        match (stating(Unit::Weight), stating(Unit::Atomic)) {
            (Some((_, weight)), Some((_, atomic))) => {
                Err(DataError::MixedCompositionUnits { weight: weight.clone(), atomic: atomic.clone() })
            }
            (weight, atomic) => Ok(weight.or(atomic)),
        }
    }

    /// A balance without a variable: one that the user names, or the only element whose column is left empty.
    fn base(
        &self,
        schema: &Schema,
        parts: &[usize],
        marked: Option<usize>,
        notices: &mut Vec<DataNotice>,
    ) -> Result<Option<Element>, DataError> {
        if let Some(name) = &self.spec.balance {
            let element = || {
                Element::from_name(name)
                    .or(Element::from_any_case(name))
                    .ok_or_else(|| DataError::BadBalance { name: name.clone() })
            };
            return named_part(schema, name).is_none().then(element).transpose();
        }
        let empty: Vec<Element> =
            self.roles.iter().filter(|role| role.reason == Reason::Empty).filter_map(|role| role.element).collect();
        let leaves_room = share(&self.given(parts), |row| sum(row, parts) < 50.0) >= NEARLY_ALL;
        let is_usual_base = |element: &Element| ["Fe", "Al", "Mg", "Ti", "Ni", "Cu"].contains(&element.symbol());
        let base = empty
            .first()
            .copied()
            .filter(|element| empty.len() == 1 && is_usual_base(element) && marked.is_none() && leaves_room);
        notices.extend(base.map(|element| DataNotice::BalanceFound { element: element.symbol().into() }));
        Ok(base)
    }

    /// Often blank and never zero: the table's way of saying that none was added.
    fn is_optional(&self, part: usize, rows: &[&[f64]]) -> bool {
        let is_minor = rows
            .iter()
            .map(|row| row[part])
            .filter(|amount| !amount.is_nan())
            .all(|amount| amount > 0.0 && amount < 50.0);
        is_minor && share(rows, |row| row[part].is_nan()) >= 0.15
    }
}

/// Whether rows that do not add up to 100 are whole compositions on a scale of their own.
fn in_ratios(rows: &[&[f64]], parts: &[usize], unit: Option<Unit>) -> bool {
    let is_near = |row: &[f64], total: f64| (sum(row, parts) - total).abs() <= total * SLACK;
    let others: Vec<&[f64]> = rows.iter().copied().filter(|row| !is_near(row, 100.0)).collect();
    let count = |row: &[f64], test: fn(f64) -> bool| parts.iter().filter(|&&part| test(row[part])).count();
    let is_molar = |row: &[f64]| {
        sum(row, parts) < RATIOS && count(row, |amount| amount > 0.0) >= 3 && count(row, |amount| amount == 1.0) >= 2
    };
    let has_percents = 10 * others.len() <= 9 * rows.len();
    let molar = share(&others, |row| is_molar(row));
    let on_small_scale = share(&others, |row| is_near(row, 1.0) || is_molar(row));
    if has_percents { on_small_scale >= 0.6 } else { unit != Some(Unit::Weight) && parts.len() >= 4 && molar >= 0.75 }
}

/// Three or more main elements in equal amounts are equal by atoms: nobody weighs out such an alloy.
fn is_equiatomic(rows: &[&[f64]], parts: &[usize]) -> bool {
    let has_three_equal = |row: &&[f64]| {
        let amounts = || parts.iter().map(|&part| row[part]).filter(|&amount| amount > 0.08 * sum(row, parts));
        amounts().any(|amount| amounts().filter(|&other| other == amount).count() >= 3)
    };
    share(rows, has_three_equal) >= 0.4
}
