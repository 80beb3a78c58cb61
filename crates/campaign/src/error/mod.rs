//! Every error and notice of this crate and of those below it.

mod analysis;
mod ledger;
mod planning;

pub use analysis::AnalysisError;
use jominy_base::gather;
pub use ledger::{LedgerError, LedgerNotice, Mention};
pub use planning::{
    BacktestError, DemandError, DesignError, DesignNotice, SpaceError, SpaceNotice, SuggestError, SuggestNotice,
};

gather! {
    /// Why a job stopped.
    Error over Model(jominy_model::Error) {
        Analysis(AnalysisError),
        Demands(DemandError),
        Space(SpaceError),
        Design(DesignError),
        Suggest(SuggestError),
        Backtest(BacktestError),
        Ledger(LedgerError),
    }
}

gather! {
    /// What the user should know about a result. Notices travel with it.
    Notice over Model(jominy_model::Notice) {
        Ledger(LedgerNotice),
        Space(SpaceNotice),
        Design(DesignNotice),
        Suggest(SuggestNotice),
    }
}

jominy_base::errors!(
    Error,
    AnalysisError,
    DemandError,
    SpaceError,
    DesignError,
    SuggestError,
    BacktestError,
    LedgerError
);

impl Notice {
    /// Whether it tells how the table's cells and columns were read.
    pub fn is_about_reading(&self) -> bool {
        use jominy_data::Notice::{Data, Table};
        use jominy_data::error::DataNotice::{LedgerCopyDiffers, LedgerLacksInputs, LedgerResultsUnused};
        match self {
            Self::Model(jominy_model::Notice::Data(Data(notice))) => {
                !matches!(notice, LedgerCopyDiffers { .. } | LedgerLacksInputs { .. } | LedgerResultsUnused { .. })
            }
            other => matches!(other, Self::Model(jominy_model::Notice::Data(Table(_)))),
        }
    }
}
