//! The `cost` of a recipe, from a study's prices: of a unit of its weight, plus what any other priced input adds.

use jominy_alloy::{Element, Unit};
use jominy_base::Expr;
use jominy_base::expr::Operator;

use super::{Computed, Dataset, declared, targets};
use crate::error::{DataError, DataNotice};
use crate::schema::Schema;
use crate::{Error, Spec};

const COST: &str = "cost";

/// Whether a name means the cost that the prices give. A formula of the user's own by that name wins.
pub fn is_cost(spec: &Spec, name: &str) -> bool {
    let is_named = |name: &str| declared::is_same_name(name, COST);
    !spec.prices.is_empty() && is_named(name) && !spec.derived.keys().any(|derived| is_named(derived))
}

/// Adds the cost to the computed targets, where there are prices.
pub(super) fn with_cost(mut dataset: Dataset, spec: &Spec) -> Result<Dataset, Error> {
    if !is_cost(spec, COST) {
        return Ok(dataset);
    }
    let (expr, unpriced) = cost(&dataset.schema, spec)?;
    let mut wish = Default::default();
    spec.targets.iter().filter(|(name, _)| is_cost(spec, name)).for_each(|(_, more)| targets::merge(&mut wish, more));
    dataset.computed.push(Computed { name: COST.into(), expr, spec: wish });
    dataset.notices.extend((!unpriced.is_empty()).then(|| DataNotice::Unpriced { columns: unpriced }.into()));
    Ok(dataset)
}

/// The formula, and the parts of the composition that have no price.
fn cost(schema: &Schema, spec: &Spec) -> Result<(Expr, Vec<String>), Error> {
    let composition = schema.composition.clone().unwrap_or_default();
    let mut prices: Vec<Option<f64>> = vec![None; schema.variables.len()];
    let mut of_base = None;
    for (name, &price) in &spec.prices {
        let element = Element::from_name(name);
        let is_its_own =
            |at: &usize| element.is_none() || schema.variables[*at].element.is_none_or(|own| Some(own) == element);
        match schema.find(name) {
            Ok(at) if !schema.variables[at].levels().is_empty() => {
                return Err(DataError::PriceOfCategory { column: schema.variables[at].header.clone() }.into());
            }
            Ok(at) if is_its_own(&at) => prices[at] = Some(price),
            _ if element.is_some() && element == composition.base => of_base = Some(price),
            // One price list serves many tables, so an element that this one lacks is no mistake.
            Err(error) if element.is_none() => return Err(error),
            _ => {}
        }
    }
    let whole = composition.total.unwrap_or(100.0);
    let part = |&at: &usize| {
        let variable = &schema.variables[at];
        Part { name: variable.name.clone(), element: variable.element, amount: Expr::Variable(at), price: prices[at] }
    };
    let mut parts: Vec<Part> = composition.parts.iter().map(part).collect();
    let rest =
        Expr::binary(Operator::Subtract, Expr::Number(whole), Expr::sum(parts.iter().map(|part| part.amount.clone())));
    parts.extend(composition.base.map(|base| Part {
        name: base.into(),
        element: Some(base),
        amount: rest,
        price: of_base,
    }));

    let is_atomic = composition.unit == Some(Unit::Atomic);
    let weight = |part: &Part| part.element.filter(|_| is_atomic).map_or(1.0, Element::atomic_weight);
    let times = |factor: f64, amount: &Expr| Expr::binary(Operator::Multiply, Expr::Number(factor), amount.clone());
    let paid = Expr::sum(parts.iter().filter_map(|part| Some(times(part.price? * weight(part), &part.amount))));
    let weighed = match is_atomic {
        true => Expr::sum(parts.iter().map(|part| times(weight(part), &part.amount))),
        false => Expr::Number(whole),
    };
    let others = (0..prices.len()).filter(|at| !composition.parts.contains(at));
    let others = others.filter_map(|at| Some(times(prices[at]?, &Expr::Variable(at))));
    let expr = Expr::sum([Expr::binary(Operator::Divide, paid, weighed)].into_iter().chain(others));
    Ok((expr, parts.into_iter().filter(|part| part.price.is_none()).map(|part| part.name).collect()))
}

struct Part {
    name: String,
    element: Option<Element>,
    amount: Expr,
    price: Option<f64>,
}
