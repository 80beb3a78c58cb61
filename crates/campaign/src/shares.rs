//! How the profiler keeps a composition's total: the balance gives way or, without one, the parts that are not locked,
//! in proportion.

use jominy_data::schema::{Schema, tidy};

pub(crate) struct Shares<'a> {
    pub schema: &'a Schema,
    pub locked: &'a [usize],
}

impl Shares<'_> {
    /// Whether other parts give way to this variable, so that a lock means something.
    pub fn is_shared(&self, variable: usize) -> bool {
        self.total(variable).is_some() && !self.schema.has_rest()
    }

    fn total(&self, variable: usize) -> Option<f64> {
        self.schema.composition.as_ref().filter(|composition| composition.parts.contains(&variable))?.total
    }

    /// The other parts: those that give way, and those that stay.
    fn others(&self, variable: usize) -> (Vec<usize>, Vec<usize>) {
        let is_other = |&part: &usize| part != variable && Some(part) != self.schema.balance();
        let others = self.schema.parts().iter().copied().filter(is_other);
        others.partition(|part| !self.schema.has_rest() && !self.locked.contains(part))
    }

    /// The least and the most that a variable can be. It cannot move where several absent parts would have to appear.
    pub fn reach(&self, row: &[f64], variable: usize) -> [f64; 2] {
        let Some(total) = self.total(variable) else { return [f64::NEG_INFINITY, f64::INFINITY] };
        let (giving, staying) = self.others(variable);
        let most = tidy(total - sum(row, &staying)).max(0.0);
        let can_give = self.schema.has_rest() || giving.len() == 1 || sum(row, &giving) > TRACE * total;
        if can_give { [0.0, most] } else { [row[variable]; 2] }
    }

    /// `value` must be within reach.
    pub fn set(&self, row: &mut [f64], variable: usize, value: f64) {
        let (giving, staying) = self.others(variable);
        if let Some(total) = self.total(variable).filter(|_| value != row[variable]) {
            let left = total - value - sum(row, &staying);
            let left = if left > TRACE * total { left } else { 0.0 };
            let before = sum(row, &giving);
            giving.iter().for_each(|&part| row[part] = if before > 0.0 { left * row[part] / before } else { left });
        }
        row[variable] = value;
        self.schema.complete(row);
    }
}

/// A share of the total that only arithmetic leaves behind.
const TRACE: f64 = 1e-9;

fn sum(row: &[f64], parts: &[usize]) -> f64 {
    parts.iter().map(|&part| row[part]).sum()
}
