//! Every cap on how many rows, members or inputs a job uses. Work that is cut short by one says so with a [`Capped`].
//!
//! Limits past which a job is refused stand beside their errors.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cap {
    /// Rows for a search that nobody described. Kernel fits are quadratic, and a draw ranks settings about as well.
    QuickSearchRows,
    /// The same for `tune`, which fits 1,500 of them and holds out the rest.
    ThoroughSearchRows,
    /// Rows from which a selection judges mutual information and MIC.
    FilterRows,
    /// Members of a bag inside a validation fold. Its error hardly falls beyond this many.
    FoldMembers,
    /// Recipes from which a Gaussian process learns its settings.
    ProcessTuningRecipes,
    /// Up to this many recipes, each is a point of a Gaussian process.
    ProcessExactRecipes,
    /// Past that, so many points stand for them all.
    ProcessPoints,
    /// Recipes that those points are fitted to, before one correction by them all.
    ProcessFittedRecipes,
    /// Recipes that a new row is measured against, to tell whether it lies outside the data.
    ReachRecipes,
    /// Recipes up to which near-duplicates are sought. The search is quadratic.
    LinkedRecipes,
    /// Rows of another table, the nearest to the user's, that trees are grown on in every fold. Its own model sees all.
    PooledRows,
    /// Other properties that one target learns from. Each is a model to fit.
    LentProperties,
    /// Rows that are explained. More add nothing to a ranking or a figure.
    ExplainedRows,
    /// The same within `run`.
    QuicklyExplainedRows,
    /// Held-out recipes or groups after which permutation importance refits no further fold.
    ShuffledRows,
    /// Rows up to which `run` also tunes an SVR to compare with. Beyond, it would cost more than the rest of the job.
    TunedRivalRows,
    /// Inputs that get a slider and a curve in the profiler.
    ProfiledInputs,
    /// Properties that `init` takes up unasked. Each is a model to fit.
    ListedTargets,
}

/// A cap that bit: so many were used, of so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Capped {
    pub cap: Cap,
    pub used: usize,
    pub of: usize,
}

impl Cap {
    pub const fn most(self) -> usize {
        match self {
            Self::QuickSearchRows => 1_000,
            Self::ThoroughSearchRows => 3_750,
            Self::FilterRows => 600,
            Self::FoldMembers => 16,
            Self::ProcessTuningRecipes => 320,
            Self::ProcessExactRecipes => 2_000,
            Self::ProcessPoints => 800,
            Self::ProcessFittedRecipes => 20_000,
            Self::ReachRecipes => 1_000,
            Self::LinkedRecipes => 5_000,
            Self::PooledRows => 1_200,
            Self::LentProperties => 3,
            Self::ExplainedRows => 2_000,
            Self::QuicklyExplainedRows => 100,
            Self::ShuffledRows => 200,
            Self::TunedRivalRows => 400,
            Self::ProfiledInputs => 60,
            Self::ListedTargets => 8,
        }
    }

    /// None where all of them fit under the cap.
    pub fn on(self, count: usize) -> Option<Capped> {
        (count > self.most()).then_some(Capped { cap: self, used: self.most(), of: count })
    }
}
