//! `descriptors`: every row of a table again, with its alloy descriptors.

use jominy_alloy::Descriptors;
use jominy_base::Matrix;
use jominy_data::error::DataNotice;
use jominy_data::{Dataset, Spec};
use jominy_table::{Sheet, Table};
use serde::{Deserialize, Serialize};

use crate::error::{DescriptorNotice, FeatureError};
use crate::features::Alloy;
use crate::{Error, Notice};

pub use jominy_alloy::DescriptorSet;
pub use jominy_alloy::descriptors::Definition;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub set: DescriptorSet,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub rows: usize,
    pub elements: Vec<String>,
    /// The unit that the composition was read in.
    pub unit: String,
    pub descriptors: Vec<Definition>,
    /// A row for each of the table's, and a column for each descriptor.
    #[serde(serialize_with = "as_rows")]
    pub values: Matrix,
    pub notices: Vec<Notice>,
    /// The table's own columns.
    #[serde(skip)]
    pub given: Sheet,
}

pub fn descriptors(spec: &Spec, table: &Table, options: &Options) -> Result<Outcome, Error> {
    let mut spec = spec.clone();
    spec.model.descriptors = Some(true);
    let (dataset, table) = Dataset::survey(table, &spec)?;
    // The dataset may have merged or dropped rows, and here each must stay.
    let is_whole = dataset.rows.rows() == table.rows();
    let rows = if is_whole { dataset.rows } else { dataset.schema.read(&table)?.values };
    let alloy = Alloy::new(&dataset.schema, |elements| Descriptors::new(options.set, elements));
    let alloy = alloy.ok_or(FeatureError::DescriptorsNeedComposition)?;
    let fractions = alloy.mole_fractions(&rows);
    let mut notices: Vec<Notice> =
        dataset.notices.into_iter().filter(concerns_compositions).map(Notice::from).collect();
    notices.extend(blanks(&alloy.descriptors, &fractions, &table.sheet_rows).map(Notice::from));
    Ok(Outcome {
        rows: table.rows(),
        elements: alloy.descriptors.elements().iter().map(ToString::to_string).collect(),
        unit: alloy.unit.to_string(),
        descriptors: options.set.definitions(),
        values: alloy.descriptors.compute(&fractions),
        notices,
        given: table.sheet(),
    })
}

/// What is said of roles and of fitting does not bear on descriptors.
fn concerns_compositions(notice: &jominy_data::Notice) -> bool {
    use DataNotice::*;
    let jominy_data::Notice::Data(notice) = notice else { return true };
    matches!(
        notice,
        BoundsHalved(_)
            | RangeMiddles(_)
            | BlanksAsZero(_)
            | RowsRescaled(_)
            | NoRoomForBalance(_)
            | NotAFormula(_)
            | FormulasConverted(_)
            | BaseAssumed(_)
            | BalanceFound { .. }
            | UnitTakenAsAtomic
            | ExcludedRowGone { .. }
    )
}

fn blanks(descriptors: &Descriptors, fractions: &Matrix, sheet_rows: &[u32]) -> impl Iterator<Item = DescriptorNotice> {
    let unknown = fractions.iter_rows().zip(sheet_rows).filter(|(row, _)| row.iter().any(|share| share.is_nan()));
    let count = unknown.clone().count();
    let rows = unknown.take(6).map(|(_, row)| *row).collect();
    let gaps = descriptors.gaps().into_iter().filter_map(|gap| {
        let column = descriptors.elements().iter().position(|element| *element == gap.element)?;
        let rows = fractions.column(column).filter(|share| *share > 0.0).count();
        let element = gap.element.to_string();
        let descriptors = gap.descriptors.len();
        (rows > 0).then_some(DescriptorNotice::ElementLacksProperties {
            element,
            properties: gap.properties,
            descriptors,
            rows,
        })
    });
    gaps.chain((count > 0).then_some(DescriptorNotice::RowsWithoutComposition { count, rows }))
}

fn as_rows<S: serde::Serializer>(values: &Matrix, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter_rows())
}
