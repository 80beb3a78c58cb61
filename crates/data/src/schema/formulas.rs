//! A column of formulas as one variable for each element, and back.

use jominy_alloy::{Element, Formula, Notation, Unit};
use jominy_table::{Table, Value};

use super::values::Tally;
use super::{Composition, Kind, Schema, Variable, tidy};
use crate::error::DataNotice;

pub(crate) fn variable(element: Element, unit: Option<Unit>) -> Variable {
    let unit = unit.map(|unit| unit.to_string());
    Variable { unit, element: Some(element), ..Variable::new(element.symbol(), Kind::Number { decimals: 1 }) }
}

/// Adds an element to the schema if it lacks it, and gives its variable.
pub(crate) fn include(schema: &mut Schema, element: Element) -> usize {
    schema.variables.iter().position(|variable| variable.element == Some(element)).unwrap_or_else(|| {
        let composition = schema.composition.get_or_insert_default();
        composition.parts.push(schema.variables.len());
        schema.variables.push(variable(element, composition.unit));
        schema.variables.len() - 1
    })
}

/// The values of every part, by variable. Elements that the schema lacks are appended to it.
pub(crate) fn read(schema: &mut Schema, table: &Table, column: usize, tally: &mut Tally) -> Vec<(usize, Vec<f64>)> {
    let composition = schema.composition.clone().unwrap_or_default();
    let (texts, rows) = table.columns[column].distinct();
    let stated = table.columns[column].header.unit.as_deref().and_then(Unit::parse);
    let alloys: Vec<Option<Alloy>> = texts.iter().map(|text| Alloy::read(text, &composition, stated)).collect();
    for (element, _) in alloys.iter().flatten().flat_map(|alloy| &alloy.amounts) {
        if Some(*element) != composition.base {
            include(schema, *element);
        }
    }
    for (row, alloy) in rows.iter().enumerate().filter_map(|(row, text)| Some((row, &alloys[(*text)?]))) {
        match alloy {
            None => tally.count(DataNotice::NotAFormula, table, row, column),
            Some(Alloy { converted: true, .. }) => tally.count(DataNotice::FormulasConverted, table, row, column),
            Some(Alloy { base_assumed: true, .. }) => tally.count(DataNotice::BaseAssumed, table, row, column),
            Some(_) => {}
        }
    }
    let values = |&part: &usize| {
        let amount = |alloy: &Alloy| {
            let found = alloy.amounts.iter().find(|(element, _)| Some(*element) == schema.variables[part].element);
            found.map_or(0.0, |(_, amount)| *amount)
        };
        (part, rows.iter().map(|text| text.and_then(|text| alloys[text].as_ref()).map_or(f64::NAN, amount)).collect())
    };
    schema.composition.iter().flat_map(|composition| &composition.parts).map(values).collect()
}

struct Alloy {
    amounts: Vec<(Element, f64)>,
    converted: bool,
    base_assumed: bool,
}

impl Alloy {
    fn read(text: &str, composition: &Composition, stated: Option<Unit>) -> Option<Self> {
        let mut formula = Formula::parse(text).or_else(|| pure(text))?;
        let written: f64 = formula.amounts.iter().map(|(_, amount)| amount).sum();
        let is_dashed = formula.notation == Notation::Dashes;
        let base_assumed = is_dashed && formula.balance.is_none() && written < 100.0 * (1.0 - super::amounts::SLACK);
        if base_assumed {
            let base = composition.dashed_base.or(composition.base);
            formula.balance = Some(base.filter(|base| formula.amounts.iter().all(|(element, _)| element != base))?);
        }
        // Percentages that were written out stay exact, so that a sheet reads back as it was written.
        let is_exact = formula.balance.is_none() && (written - 100.0).abs() < 1e-7;
        let (elements, mut amounts): (Vec<_>, Vec<_>) =
            if is_exact { formula.amounts.clone() } else { formula.percentages() }.into_iter().unzip();
        // A formula in the other notation keeps that notation's unit: Mg97Zn1Y2 among Mg-3Al-1Zn is in at%.
        let is_like_column = composition.formula.is_some() && is_dashed == composition.dashed_base.is_some();
        let of_column =
            if is_like_column { stated.or(composition.unit) } else { stated.filter(|_| composition.formula.is_none()) };
        let own = formula.unit.or(of_column).unwrap_or(formula.notation.usual_unit());
        let wanted = composition.unit.filter(|&unit| unit != own && elements.len() > 1);
        if let Some(wanted) = wanted {
            own.convert(wanted, &elements, &mut amounts);
            amounts.iter_mut().for_each(|amount| *amount *= 100.0);
        }
        let scale = composition.total.unwrap_or(100.0) / 100.0;
        let amounts = elements.into_iter().zip(amounts.into_iter().map(|amount| tidy(amount * scale))).collect();
        Some(Self { amounts, converted: wanted.is_some(), base_assumed })
    }
}

/// `pure Mg`, `纯镁`
fn pure(text: &str) -> Option<Formula> {
    let name = ["pure", "Pure", "纯", "CP"].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
    let amounts = vec![(Element::from_name(name.trim_start_matches([' ', '-']))?, 1.0)];
    Some(Formula { amounts, balance: None, notation: Notation::Subscripts, unit: None })
}

pub(crate) fn write(schema: &Schema, composition: &Composition, row: &[f64]) -> Value {
    let amounts = composition.parts.iter().filter_map(|&part| Some((schema.variables[part].element?, tidy(row[part]))));
    let mut amounts: Vec<(Element, f64)> = amounts.filter(|(_, amount)| *amount != 0.0).collect();
    if amounts.is_empty() || amounts.iter().any(|(_, amount)| amount.is_nan()) {
        return Value::Blank;
    }
    let is_dashed = composition.dashed_base.is_some() && amounts.len() > 1;
    let balance = is_dashed.then(|| {
        amounts.sort_by(|one, other| other.1.total_cmp(&one.1));
        amounts.remove(0).0
    });
    let notation = if is_dashed { Notation::Dashes } else { Notation::Subscripts };
    Formula { amounts, balance, notation, unit: None }.to_string().into()
}
