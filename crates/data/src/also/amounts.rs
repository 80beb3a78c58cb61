//! Another table's composition in our unit, and on our total.

use jominy_alloy::{Element, Unit};
use jominy_base::Matrix;
use jominy_base::statistics::median;

use crate::Dataset;
use crate::schema::amounts::sum;
use crate::schema::{Schema, formulas, tidy};

fn elements(schema: &Schema) -> impl Iterator<Item = (usize, Element)> {
    schema.variables.iter().enumerate().filter_map(|(at, variable)| Some((at, variable.element?)))
}

/// Headers may state it even where the rows add up to no total.
fn unit(schema: &Schema) -> Option<Unit> {
    let stated = || elements(schema).find_map(|(at, _)| Unit::parse(schema.variables[at].unit.as_deref()?));
    schema.composition.as_ref()?.unit.or_else(stated)
}

/// Our base metal, for a table that lists only what was added to an unnamed one.
pub(super) fn base_to_assume(ours: &Schema, theirs: &Schema) -> Option<Element> {
    let base = ours.composition.as_ref()?.base.or_else(|| ours.variables[ours.balance()?].element)?;
    let lacks_base = theirs.composition.as_ref()?.total.is_none() && elements(theirs).next().is_some();
    (lacks_base && elements(theirs).all(|(_, element)| element != base)).then_some(base)
}

/// The part that makes up most of our usual row.
pub(super) fn bulk(own: &Dataset) -> Option<usize> {
    let total = own.schema.composition.as_ref()?.total?;
    let is_bulk = |&part: &usize| {
        let amounts: Vec<f64> = own.rows.column(part).filter(|amount| !amount.is_nan()).collect();
        !amounts.is_empty() && median(&amounts) > total / 2.0
    };
    own.schema.balance().or_else(|| own.schema.parts().iter().copied().find(is_bulk))
}

/// Their schema and rows with the base metal as a variable, and the units that they were converted from and to. A
/// composition that adds up to no total is left as it is.
pub(super) fn converted(theirs: &Dataset, ours: &Schema) -> (Schema, Matrix, Option<[Unit; 2]>) {
    let mut schema = theirs.schema.clone();
    let whole = schema.composition.clone().filter(|_| elements(&schema).next().is_some());
    let Some((whole, total)) = whole.and_then(|whole| whole.total.map(|total| (whole, total))) else {
        return (schema, theirs.rows.clone(), None);
    };
    whole.base.inspect(|&base| _ = formulas::include(&mut schema, base));
    let with_base = |row: &[f64]| {
        let is_given = whole.parts.iter().any(|&part| !row[part].is_nan());
        let base = whole.base.map(|_| if is_given { total - sum(row, &whole.parts) } else { f64::NAN });
        [row, base.as_slice()].concat()
    };
    let mut rows = Matrix::from_rows(schema.variables.len(), theirs.rows.iter_rows().map(with_base));
    let units = unit(&schema).zip(unit(ours)).filter(|(from, to)| from != to);
    let our_total = ours.composition.as_ref().and_then(|whole| whole.total).unwrap_or(100.0);
    let (parts, elements): (Vec<usize>, Vec<Element>) = elements(&schema).unzip();
    for row in 0..rows.rows() {
        let row = rows.row_mut(row);
        // What was not reported stays blank, and is too little to change the rest.
        let mut shares: Vec<f64> = parts.iter().map(|&part| row[part].max(0.0) / total).collect();
        units.inspect(|(from, to)| from.convert(*to, &elements, &mut shares));
        for (&part, share) in parts.iter().zip(shares) {
            if !row[part].is_nan() {
                row[part] = tidy(share * our_total);
            }
        }
    }
    if let Some((_, to)) = units {
        parts.iter().for_each(|&part| schema.variables[part].unit = Some(to.to_string()));
    }
    (schema, rows, units.map(<[Unit; 2]>::from))
}
