//! Every error and notice of the crates below, gathered. Each serialises as its `code` and fields.

use jominy_base::Cancelled;
use schemars::JsonSchema;
use serde::Serialize;

macro_rules! gather {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($source:ty),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
        #[serde(untagged)]
        pub enum $name {
            $($variant($source),)*
        }

        $(impl From<$source> for $name {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        })*
    };
}

gather! {
    /// Why a job stopped.
    Error {
        Table(jominy_table::Error),
        Data(crate::dataset::DataError),
        Expr(jominy_base::ExprError),
        Demands(crate::demands::DemandError),
        Explain(crate::explain::ExplainError),
        Export(crate::export::ExportError),
        Features(crate::features::FeatureError),
        ModelFile(crate::model_file::Error),
        Overrides(crate::overrides::Error),
        Plan(jominy_plan::Error),
        Space(crate::space::SpaceError),
        Design(crate::design::DesignError),
        Suggest(crate::suggest::SuggestError),
        Backtest(crate::backtest::BacktestError),
        Tune(crate::tune::TuneError),
        Learn(jominy_learn::Error),
        StudyFile(crate::study_file::Error),
        Ledger(crate::ledger::Error),
    }
}

gather! {
    /// What the user should know about a result. Notices travel with it.
    Notice {
        Export(crate::export::ExportNotice),
        Ledger(crate::ledger::Notice),
        Descriptor(crate::descriptors::DescriptorNotice),
        Space(crate::space::SpaceNotice),
        Fit(crate::fit::FitNotice),
        Select(crate::select::SelectNotice),
        Design(crate::design::DesignNotice),
        Suggest(crate::suggest::SuggestNotice),
        Table(jominy_table::Notice),
        Features(crate::features::FeatureNotice),
        Data(crate::dataset::DataNotice),
        Oddity(crate::inspect::Oddity),
    }
}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Learn(cancelled.into())
    }
}
