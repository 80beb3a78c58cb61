//! For a model that has no formulas, the most accurate one that has: fitted to the same rows, judged on the same folds.

use jominy_base::Progress;
use jominy_learn::{Kind, Predictor, Procedure};
use serde::Serialize;

use crate::error::ExportError;
use crate::{Error, Pipeline};

/// The simplest first, which wins a tie.
const WITH_FORMULAS: [Kind; 6] = [Kind::Equation, Kind::Ridge, Kind::Pls, Kind::Svr, Kind::Gp, Kind::Mlp];

#[derive(Clone, Debug, Serialize)]
pub struct StandIn {
    pub saved: Kind,
    pub model: Kind,
    /// For each target, the held-out RMSE of the two.
    pub saved_rmse: Vec<f64>,
    pub rmse: Vec<f64>,
}

fn errors(pipeline: &Pipeline) -> Vec<f64> {
    pipeline.targets.iter().map(|target| target.predictor.validation.metrics().rmse).collect()
}

/// By the geometric mean of the targets' errors. As by default, only the equation is offered descriptors.
pub(super) fn best(saved: &Pipeline, progress: &Progress) -> Result<(Pipeline, StandIn), Error> {
    let refitted = |kind: Kind| {
        let mut pipeline = Pipeline { procedure: Procedure::new(kind), ..saved.clone() };
        pipeline.features.alloy.take_if(|_| kind != Kind::Equation);
        for at in 0..saved.targets.len() {
            let target = &pipeline.targets[at];
            let scheme = Some(target.predictor.validation.scheme);
            let data = pipeline.data(&target.measured);
            pipeline.targets[at].predictor =
                Predictor::fit(&pipeline.procedure, &data, scheme, pipeline.seed, progress)?;
        }
        Ok(pipeline)
    };
    let (fitted, failed): (Vec<Result<Pipeline, Error>>, _) =
        WITH_FORMULAS.map(refitted).into_iter().partition(Result::is_ok);
    progress.check()?;
    let loss = |pipeline: &Pipeline| errors(pipeline).iter().map(|error| error.ln()).sum::<f64>();
    let best = fitted.into_iter().flatten().min_by(|a, b| loss(a).total_cmp(&loss(b)));
    let best = best.map(Ok).or(failed.into_iter().next()).expect("each model was fitted or failed")?;
    let stand_in = StandIn {
        saved: saved.procedure.kind,
        model: best.procedure.kind,
        saved_rmse: errors(saved),
        rmse: errors(&best),
    };
    Ok((best, stand_in))
}

impl StandIn {
    pub(super) fn offer(self) -> ExportError {
        let Self { saved, model, saved_rmse, rmse } = self;
        ExportError::ModelHasNoFormulas { saved, model, saved_rmse, rmse }
    }
}
