//! What the study file declares about the inputs, and the schema of a study that has no table yet.

use jominy_alloy::Element;
use jominy_base::Expr;
use jominy_table::{Header, key};

use super::{composition, inputs};
use crate::elements::{among, element_of, stated_unit};
use crate::error::DataError;
use crate::schema::values::decimals;
use crate::schema::{Composition, Kind, Role, Schema, Variable, formulas};
use crate::spec::{ConditionSpec, InputSpec, Level};
use crate::{Error, Spec};

pub fn is_same_name(one: &str, other: &str) -> bool {
    key(one) == key(other) || key(&Header::parse(one).name) == key(other) || key(one) == key(&Header::parse(other).name)
}

pub(crate) fn is_target(spec: &Spec, name: &str) -> bool {
    spec.targets.keys().any(|target| is_same_name(target, name))
}

/// Makes a variable derived, adding it if no column that its formula leaves alone has that name. Gives its index.
pub(crate) fn define(schema: &mut Schema, name: &str, expr: Expr, decimals: u8) -> usize {
    let known = schema.variables.iter().position(|variable| variable.header == name || variable.name == name);
    let index = known.filter(|index| !expr.variables().contains(index)).unwrap_or_else(|| {
        // `Mg/Si` and `P/V` are names, whatever they end in.
        let variable = Variable::new(name, Kind::Number { decimals });
        let is_whole = !name.ends_with([')', ']']);
        schema.variables.push(if is_whole { Variable { name: name.into(), unit: None, ..variable } } else { variable });
        schema.variables.len() - 1
    });
    // A formula over derived variables is spelt out, so that the order of recomputing does not matter.
    let expanded = expr.substitute(&|source| match &schema.variables[source].role {
        Role::Derived(own) => own.clone(),
        _ => Expr::Variable(source),
    });
    schema.variables[index].role = Role::Derived(expanded);
    index
}

fn declared_decimals(input: &InputSpec) -> u8 {
    let listed = input
        .values
        .iter()
        .flatten()
        .filter_map(|value| if let Level::Number(number) = value { Some(*number) } else { None });
    let numbers = input.range.into_iter().flatten().chain(input.step).chain(listed);
    let written = numbers.map(|number| decimals([number].into_iter())).max().unwrap_or(0);
    // Without a step, a range is open to about a hundredth of its width.
    let open = input.range.filter(|[low, high]| input.step.is_none() && input.values.is_none() && high > low);
    written.max(open.map_or(0, |[low, high]| (2.0 - (high - low).log10()).ceil().max(0.0) as u8))
}

/// Adds the declared levels and precision to the variables. `is_column` excuses a name that is no variable.
pub(crate) fn apply(schema: &mut Schema, spec: &Spec, is_column: impl Fn(&str) -> bool) -> Result<(), Error> {
    for (name, input) in &spec.inputs {
        let variable = match schema.find(name) {
            Err(_) if is_column(name) => continue,
            found => &mut schema.variables[found?],
        };
        match &mut variable.kind {
            Kind::Number { decimals } if input.step.is_some() || input.values.is_some() => {
                *decimals = declared_decimals(input).max(*decimals)
            }
            Kind::Number { .. } => {}
            Kind::Category { levels } => {
                for level in input.values.iter().flatten().map(Level::to_string) {
                    if !levels.iter().any(|known| key(known) == key(&level)) {
                        levels.push(level);
                    }
                }
            }
        }
    }
    Ok(())
}

/// The schema of a study that has only its file.
pub(crate) fn schema(spec: &Spec) -> Result<Schema, Error> {
    let mut schema = Schema { words: spec.table.words.clone(), ..Schema::default() };
    for (name, input) in &spec.inputs {
        let has_words = input.values.iter().flatten().any(|value| matches!(value, Level::Text(_)));
        let kind = if has_words {
            Kind::Category { levels: Vec::new() }
        } else {
            Kind::Number { decimals: declared_decimals(input) }
        };
        schema.variables.push(Variable::new(name, kind));
    }
    if schema.variables.is_empty() {
        return Err(DataError::NoInputsDeclared.into());
    }
    compose(&mut schema, spec)?;
    for (name, condition) in spec.conditions.iter().filter(|(name, _)| !spec.inputs.contains_key(*name)) {
        let kind = match condition {
            ConditionSpec::At(Level::Text(text)) if jominy_table::Cell::parse(text).number().is_none() => {
                Kind::Category {
                    levels: text.split([',', '，', '、']).map(|level| level.trim().to_owned()).collect()
                }
            }
            ConditionSpec::Each(levels) => Kind::Category { levels: levels.iter().map(Level::to_string).collect() },
            ConditionSpec::At(Level::Number(number)) => Kind::Number { decimals: decimals([*number].into_iter()) },
            ConditionSpec::Over(ends) => Kind::Number { decimals: decimals(ends.iter().copied()) },
            ConditionSpec::At(Level::Text(_)) => Kind::Number { decimals: 2 },
        };
        schema.variables.push(Variable::new(name, kind));
    }
    apply(&mut schema, spec, |_| false)?;
    for (name, text) in spec.derived.iter().filter(|(name, _)| !is_target(spec, name)) {
        let expr = schema.expression(text)?;
        define(&mut schema, name, expr, 4);
    }
    Ok(schema)
}

/// Finds the elements among the declared inputs, and gives the balance a variable so that sheets show it.
fn compose(schema: &mut Schema, spec: &Spec) -> Result<(), Error> {
    let headers: Vec<Header> = spec.inputs.keys().map(|name| Header::parse(name)).collect();
    let told = &spec.composition;
    let is_declared = told.balance.is_some() || told.unit.is_some() || told.total.is_some();
    let is_amount = |index: usize| {
        let input = &spec.inputs[index];
        input.range.is_none_or(|[low, high]| low >= 0.0 && high <= 100.0)
            && !matches!(schema.variables[index].kind, Kind::Category { .. })
    };
    let element = |(index, header): (usize, &Header)| {
        element_of(header, false).filter(|_| is_amount(index)).map(|(element, sure)| (element, sure || is_declared))
    };
    let found: Vec<_> = headers.iter().enumerate().map(element).collect();
    let elements = among(&found, Vec::new, |index| is_declared || stated_unit(&headers[index]).is_some());
    let mut parts: Vec<usize> = elements.iter().map(|&(index, _)| index).collect();
    if parts.is_empty() && (told.balance.is_some() || told.total.is_some()) {
        // A mixture of anything else: the inputs that share the first one's unit.
        let amounts = (0..headers.len()).filter(|&index| matches!(schema.variables[index].kind, Kind::Number { .. }));
        let unit = amounts.clone().next().and_then(|first| headers[first].unit.clone());
        parts = amounts.filter(|&index| headers[index].unit == unit).collect();
    }
    let unit = composition::told_unit(told)?.or_else(|| parts.iter().find_map(|&index| stated_unit(&headers[index])));
    if parts.is_empty() {
        return Ok(());
    }
    elements.iter().for_each(|&(index, element)| schema.variables[index].element = Some(element));
    if let Some(name) = &told.balance {
        let balance = schema.find(name).unwrap_or_else(|_| {
            let variable = Variable::new(name, Kind::Number { decimals: 0 });
            schema.variables.push(
                Element::from_name(name)
                    .map_or(variable.clone(), |element| Variable { element: Some(element), ..variable }),
            );
            schema.variables.len() - 1
        });
        schema.variables[balance].role = Role::Balance;
        parts.extend((!parts.contains(&balance)).then_some(balance));
    }
    for &part in &parts {
        let variable = &mut schema.variables[part];
        variable.unit = variable.unit.take().or_else(|| formulas::variable(variable.element?, unit).unit);
    }
    let total = told.total.or(told.balance.as_ref().map(|_| 100.0));
    let is_alloy = total.is_some() && parts.iter().all(|&part| schema.variables[part].element.is_some());
    schema.composition = Some(Composition { unit: unit.filter(|_| is_alloy), total, parts, ..Composition::default() });
    inputs::finest_for_balance(schema);
    Ok(())
}
