//! The experiments that can be made. A point is a lab row: one number for each variable, in the user's units.

mod axis;
mod branches;
mod constraint;
mod equations;
mod feasibility;
mod moves;
mod rounding;
mod sampling;

use std::sync::Arc;

use jominy_base::{Expr, Matrix};

pub use axis::Axis;
pub use constraint::Constraint;
use equations::Solved;

use crate::{Distance, Error, Seen};

/// A space of more points than this is searched, not listed.
const MOST_LISTED: f64 = 50_000.0;

#[derive(Clone, Debug)]
pub enum Dimension {
    Chosen(Axis),
    /// A condition, or an input that is held.
    Fixed(f64),
    /// Computed from the chosen and fixed variables, and from derived ones before it.
    Derived(Expr),
}

/// A set of lab rows that is known to hold at least one.
#[derive(Clone, Debug)]
pub struct Space {
    dimensions: Vec<Dimension>,
    constraints: Vec<Constraint>,
    /// Variables that equations settle, such as a balance.
    solved: Vec<Solved>,
    /// The chosen variables with more than one value, solved ones left out.
    free: Vec<usize>,
    /// `free`, then the solved variables.
    varying: Vec<usize>,
    shared: Vec<usize>,
    distance: Distance,
    near: Option<Arc<Neighbourhood>>,
    /// One allowed row, from which walks start.
    home: Vec<f64>,
    /// Empty unless the space is divided.
    branches: Vec<Space>,
}

/// Tells whether a row is near enough to what has been measured.
pub type IsNear = Arc<dyn Fn(&[f64]) -> bool + Send + Sync>;

/// The surroundings of some rows.
struct Neighbourhood {
    /// Allowed rows, from which samples set out.
    rows: Matrix,
    is_near: IsNear,
}

impl std::fmt::Debug for Neighbourhood {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Neighbourhood").field("rows", &self.rows).finish_non_exhaustive()
    }
}

impl Space {
    /// Fails, naming the constraints that clash, where no row meets them all.
    pub fn new(dimensions: Vec<Dimension>, constraints: Vec<Constraint>) -> Result<Self, Error> {
        let space = Self::unchecked(dimensions, constraints);
        match space.find_home() {
            Some(home) => Ok(Self { home, ..space }),
            None => Err(Error::ConstraintsClash { constraints: space.clash() }),
        }
    }

    /// The same where `rows` are likely to be allowed or nearly so. None, and soon, where no row is found.
    pub fn from_rows(dimensions: Vec<Dimension>, constraints: Vec<Constraint>, rows: &Matrix) -> Option<Self> {
        let space = Self::unchecked(dimensions, constraints);
        Some(Self { home: space.find_home_from(rows)?, ..space })
    }

    pub(crate) fn unchecked(mut dimensions: Vec<Dimension>, constraints: Vec<Constraint>) -> Self {
        for variable in constraints.iter().flat_map(Constraint::counted) {
            if let Some(Dimension::Chosen(axis)) = dimensions.get_mut(variable)
                && axis.contains(0.0)
            {
                *axis = axis.clone().or_zero();
            }
        }
        let solved = equations::solve(&dimensions, &constraints);
        let varies = |variable: &usize| matches!(&dimensions[*variable], Dimension::Chosen(axis) if axis.count() > 1);
        let is_free = |variable: &usize| solved.iter().all(|solved| solved.variable != *variable);
        let free: Vec<usize> = (0..dimensions.len()).filter(varies).filter(is_free).collect();
        let varying = free.iter().copied().chain(solved.iter().map(|solved| solved.variable)).collect();
        let first = |dimension: &Dimension| match dimension {
            Dimension::Chosen(axis) => axis.value(0),
            Dimension::Fixed(value) => *value,
            Dimension::Derived(_) => f64::NAN,
        };
        let home = dimensions.iter().map(first).collect();
        let distance = Distance::over_dimensions(&dimensions);
        Self {
            dimensions,
            constraints,
            solved,
            free,
            varying,
            shared: vec![],
            distance,
            near: None,
            home,
            branches: vec![],
        }
    }

    /// Makes all experiments of one batch agree on these variables.
    pub fn sharing(self, shared: Vec<usize>) -> Self {
        Self { shared, ..self }
    }

    /// Keeps an undivided space to the rows that pass `is_near`, which lie around `rows`. None where none is found.
    pub fn near(&self, rows: &Matrix, is_near: IsNear) -> Option<Self> {
        let mut mended = self.mend_each(rows);
        mended.retain(|row| is_near(row));
        let home = mended.first()?.clone();
        let near = Neighbourhood { rows: Matrix::from_rows(home.len(), mended), is_near };
        Some(Self { near: Some(Arc::new(near)), home, ..self.clone() })
    }

    /// What is left to the rest of a batch that holds the allowed row `first`.
    pub fn beside(&self, first: &[f64]) -> Self {
        let held = |space: &Self| {
            let mut dimensions = space.dimensions.clone();
            self.shared.iter().for_each(|&variable| dimensions[variable] = Dimension::Fixed(first[variable]));
            let narrowed = Self::unchecked(dimensions, space.constraints.clone());
            Self { home: first.to_vec(), near: space.near.clone(), distance: space.distance.clone(), ..narrowed }
        };
        let is_open = |branch: &&Self| {
            self.shared.iter().all(|&variable| branch.axis(variable).is_none_or(|axis| axis.contains(first[variable])))
        };
        let settled = |branch: &Self| {
            let narrowed = held(branch);
            let starts = Matrix::from_rows(first.len(), [first, &branch.home]);
            Some(Self { home: narrowed.find_home_from(&starts)?, ..narrowed })
        };
        let whole = held(self);
        whole.divided(self.branches.iter().filter(is_open).filter_map(settled).collect()).unwrap_or(whole)
    }

    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// None for a variable that is fixed or derived.
    pub fn axis(&self, variable: usize) -> Option<&Axis> {
        match &self.dimensions[variable] {
            Dimension::Chosen(axis) => Some(axis),
            _ => None,
        }
    }

    /// The variables that can be set at will. The rest follow by [`Self::complete`].
    pub fn free(&self) -> &[usize] {
        &self.free
    }

    pub fn shared(&self) -> &[usize] {
        &self.shared
    }

    /// Over the chosen variables, each scaled by its range.
    pub fn distance(&self) -> &Distance {
        &self.distance
    }

    /// One allowed row.
    pub fn home(&self) -> &[f64] {
        &self.home
    }

    /// How many rows there are before the constraints have their say.
    pub fn size(&self) -> f64 {
        let size = |branch: &Self| branch.axes().map(|(_, axis)| axis.count() as f64).product::<f64>();
        self.branches().iter().map(size).sum()
    }

    /// Fills in the variables that follow from the free ones. A solved variable stays on its axis, so where its
    /// equation cannot be met the row is simply not allowed.
    pub fn complete(&self, row: &mut [f64]) {
        for solved in &self.solved {
            row[solved.variable] = solved.value(row);
        }
        for (variable, dimension) in self.dimensions.iter().enumerate() {
            if let Dimension::Derived(expr) = dimension {
                row[variable] = Some(expr.eval(row)).filter(|value| value.is_finite()).unwrap_or(f64::NAN);
            }
        }
    }

    /// Moves each value to the nearest open one, and completes the row. It may still break a constraint.
    pub fn snap(&self, row: &mut [f64]) {
        let nearest = self.nearest_branches(row).next();
        if let Some(branch) = nearest {
            return branch.snap(row);
        }
        for (variable, dimension) in self.dimensions.iter().enumerate() {
            match dimension {
                Dimension::Chosen(_) if row[variable].is_nan() => row[variable] = self.home[variable],
                Dimension::Chosen(axis) => row[variable] = axis.snap(row[variable]),
                Dimension::Fixed(value) => row[variable] = *value,
                Dimension::Derived(_) => {}
            }
        }
        self.complete(row);
    }

    /// Whether a completed row is in the space.
    pub fn allows(&self, row: &[f64]) -> bool {
        self.branches().iter().any(|branch| branch.is_on_axes(row) && branch.admits(row))
    }

    fn is_on_axes(&self, row: &[f64]) -> bool {
        let open = |(dimension, &value): (&Dimension, &f64)| match dimension {
            Dimension::Chosen(axis) => axis.contains(value),
            Dimension::Fixed(fixed) => value == *fixed || fixed.is_nan(),
            Dimension::Derived(_) => true,
        };
        self.dimensions.iter().zip(row).all(open)
    }

    /// [`Self::allows`], for a row whose values are known to be on their axes.
    fn admits(&self, row: &[f64]) -> bool {
        self.meets_constraints(row) && self.near.as_ref().is_none_or(|near| (near.is_near)(row))
    }

    fn meets_constraints(&self, row: &[f64]) -> bool {
        self.constraints.iter().all(|constraint| constraint.holds(row))
    }

    /// Every allowed row, where there are few enough to list.
    pub fn list(&self) -> Option<Matrix> {
        let list = |branch: &Self| {
            let levels = |(_, axis): (usize, &Axis)| (0..axis.count()).map(|index| axis.value(index)).collect();
            branch.cross(&branch.axes().map(levels).collect::<Vec<_>>())
        };
        (self.size() <= MOST_LISTED).then(|| {
            let lists: Vec<Matrix> = self.branches().iter().map(list).collect();
            let mut seen = Seen::default();
            Matrix::from_rows(self.home.len(), lists.iter().flat_map(Matrix::iter_rows).filter(|row| seen.insert(row)))
        })
    }

    /// The allowed rows among all combinations of some levels of each free variable.
    pub(crate) fn cross(&self, levels: &[Vec<f64>]) -> Matrix {
        let mut rows = Matrix::zeros(0, self.home.len());
        let mut row = self.home.clone();
        for mut number in 0..levels.iter().map(Vec::len).product() {
            for (&variable, levels) in self.free.iter().zip(levels).rev() {
                row[variable] = levels[number % levels.len()];
                number /= levels.len();
            }
            self.complete(&mut row);
            if self.admits(&row) {
                rows.push_row(&row);
            }
        }
        rows
    }

    /// The free variables with their axes.
    pub(crate) fn axes(&self) -> impl Iterator<Item = (usize, &Axis)> {
        self.free.iter().filter_map(|&variable| Some((variable, self.axis(variable)?)))
    }
}
