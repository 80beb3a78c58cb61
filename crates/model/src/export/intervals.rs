//! The 90% intervals, as `Predictor` gives them: each model's own doubt, the distance from the data, and the calibration.

use jominy_learn::blend::Blend;
use jominy_learn::blend::consensus::ROUNDS;
use jominy_learn::gp::Process;
use jominy_learn::kernel::{Expansion, Kernel};
use jominy_learn::reach::{Extent, Reach};
use jominy_learn::{Model, Predictor, UNMEASURED};

use super::interface::Interface;
use super::models::array;
use super::source::Source;
use crate::Pipeline;
use crate::pipeline::TargetModel;

impl Source {
    /// `opening` are the lines that fill the columns `x`.
    pub(super) fn interval_entry_point(&mut self, pipeline: &Pipeline, interface: &Interface, opening: &[String]) {
        let mut body = if pipeline.targets.is_empty() { Vec::new() } else { opening.to_vec() };
        body.push(format!("const int outside = {}_predict(in, low);", interface.prefix));
        body.push(format!("for (int i = 0; i < {}; i++) high[i] = low[i];", interface.outputs.len()));
        for (target, output) in pipeline.targets.iter().zip(&interface.outputs) {
            body.push(format!("{}(x, low + {output}, high + {output});", self.interval(target, output)));
        }
        body.push("return outside;".into());
        self.define(
            "A chance, and what is computed from the inputs, has no width.",
            &interface.interval_signature(),
            &body,
        );
    }

    fn interval(&mut self, target: &TargetModel, output: &str) -> String {
        let Predictor { fitted, calibration, reach, target_sd, furthest, .. } = &target.predictor;
        let [unit, width] = [calibration.unit, fitted.preprocessing.target.width];
        let [constant, by_spread, by_distance, by_size] = calibration.mix;
        let mix =
            self.numbers(&[constant * unit * unit, by_spread * width * width, by_distance * unit * unit, by_size]);
        let (mut body, mean) = self.on_its_scale(fitted);
        body.extend(self.remoteness(reach));

        body.extend([
            format!("const real mix[4] = {{{mix}}};"),
            format!("const real mean = {mean};"),
            format!("const real spread = {};", self.spread(&fitted.model).unwrap_or_else(|| "0".into())),
            format!(
                "const real sd = calibrated_sd(mix, mean, spread, distance, overshoot, {});",
                self.number(*target_sd)
            ),
        ]);
        let past = furthest.iter().map(|&(side, end)| {
            format!(" + expected_excess({} * (mean - {}), sd)", self.number(side.excess(1.0, 0.0)), self.number(end))
        });
        let unmeasured = format!("{} * (0{})", self.number(UNMEASURED), past.collect::<String>());
        body.push(format!(
            "const real half = {} * MATH(hypot)(sd, {unmeasured});",
            self.number(calibration.deviations)
        ));
        let [middle, low, high] =
            ["mean", "mean - half", "mean + half"].map(|value| self.off_scale(target.scale(), value));
        let bounds = target.bounds();
        body.extend([
            format!("*low = {low};"),
            format!("*high = {high};"),
            format!("keep_possible({middle}, low, high, {});", self.numbers(&[bounds.low, bounds.high])),
        ]);
        self.function(
            &format!("{output}: its 90% interval."),
            ["void", "interval", "const real *x, real *low, real *high"],
            &body,
        )
    }

    /// The lines that define `distance` and `overshoot`.
    fn remoteness(&mut self, reach: &Reach) -> Vec<String> {
        let changed =
            |constant: &Extent| format!(" + has_changed(x[{}], {})", constant.column, self.number(constant.fill));
        let changed =
            format!("const real changed = (real)(0{});", reach.constants.iter().map(changed).collect::<String>());
        let inputs = reach.extents.len();
        let table = self.points("training_rows", reach.points.transposed().values());
        let mut lines = self.shares(&reach.extents);
        lines.extend([
            changed,
            format!(
                "const real distance = MATH(sqrt)(nearest_squared(shares, {inputs}, {table}, {}) + changed);",
                reach.points.cols()
            ),
            format!("const real overshoot = (squares_beyond(shares, {inputs}) + changed) / {};", inputs.max(1)),
        ]);
        lines
    }

    /// As `Model::estimate`. None for a model that has no doubt of its own.
    fn spread(&mut self, model: &Model) -> Option<String> {
        let body = match model {
            Model::Trees(forest) if forest.averaged => {
                let mut body = self.votes_of_trees(forest);
                body.push(format!("return deviation_of(votes, {});", forest.trees.len()));
                body
            }
            Model::Bag(bag) => {
                let mut body = array("votes", "z", bag.members.iter().map(|member| self.model(member)).collect());
                body.push(format!("return deviation_of(votes, {});", bag.members.len()));
                body
            }
            Model::Chain(chain) => {
                let spread = self.spread(&chain.model)?;
                [self.widened(chain), vec![format!("return {spread};")]].concat()
            }
            Model::Kernel(expansion) => self.expansion_spread(expansion)?,
            Model::Process(process) => self.process_spread(process),
            Model::Blend(blend) => self.blend_spread(blend),
            _ => return None,
        };
        Some(self.of_z("The model's own doubt.", "spread", &body))
    }

    fn blend_spread(&mut self, blend: &Blend) -> Vec<String> {
        let own = blend.members.first().and_then(|first| self.spread(&first.model)).unwrap_or_else(|| "0".into());
        let (mut body, weights, count) = self.votes(blend);
        let centre = format!("consensus(votes, {weights}, {count}, {}, {ROUNDS})", self.number(blend.tolerance));
        body.push(format!("return MATH(hypot)({own}, discord(votes, {weights}, {count}, {centre}));"));
        body
    }

    fn expansion_spread(&mut self, Expansion { kernel, vectors, scatter, .. }: &Expansion) -> Option<Vec<String>> {
        let scatter = scatter.as_ref()?;
        let [count, inputs] = [vectors.rows(), vectors.cols()];
        let vector = format!("{} + i * {inputs}", self.reals("vectors", vectors.values()));
        let term = match *kernel {
            Kernel::Rbf { gamma } => {
                format!("rbf_machine(z, {inputs}, {vector}, k + {count}, 1, {})", self.number(gamma))
            }
            Kernel::Polynomial { gamma, degree } => {
                format!("polynomial_machine(z, {inputs}, {vector}, k + {count}, 1, {}, {degree})", self.number(gamma))
            }
            Kernel::Linear => format!("dot_product(z, {vector}, {inputs})"),
        };
        let table = self.reals("scatter", scatter.values());
        Some(vec![
            format!("real k[{}];", count + 1),
            format!("k[{count}] = 1;"),
            format!("for (long i = 0; i < {count}; i++) k[i] = {term};"),
            format!("return MATH(sqrt)(squared_image({table}, {}, {}, 0, k));", scatter.rows(), count + 1),
        ])
    }

    fn process_spread(&mut self, process: &Process) -> Vec<String> {
        let Process { covariance, points, weights, link, .. } = process;
        let [count, inputs] = [points.rows(), points.cols()];
        let point = format!("{} + i * {inputs}", self.reals("points", points.values()));
        let slopes = self.reals("slopes", &covariance.slopes);
        let terms: String =
            self.kernel_terms(process, &point, "&one", 1).iter().map(|term| format!(" + {term}")).collect();
        let whitener = process.whitener();
        let triangle: Vec<f64> =
            whitener.iter_rows().take(count).zip(1..).flat_map(|(row, length)| &row[..length]).copied().collect();
        let triangle = self.reals("whitener", &triangle);
        let constant = self.number(covariance.constant);
        let prior = self.number(covariance.constant + covariance.signal + covariance.roughness);
        let [centre, scale, bend, size] =
            [link.centre, link.scale, link.bend, link.width * link.scale].map(|value| self.number(value));
        let mut body = self.warped_inputs(process);
        body.extend([
            "const real one = 1;".into(),
            format!("real k[{}];", count.max(1)),
            format!("for (long i = 0; i < {count}; i++) k[i] = {constant} + trend_product(w, {point}, {slopes}, {inputs}){terms};"),
            format!("const real known = squared_image({triangle}, {}, 1, 1, k);", whitener.rows().min(count)),
            format!("const real variance = {prior} + trend_product(w, w, {slopes}, {inputs}) - known;"),
            format!("const real latent = dot_product(k, {}, {count});", self.reals("weights", weights)),
            format!("return {size} * curve_slope({centre} + {scale} * latent, {bend}) * MATH(sqrt)(greatest_of(variance, 0));"),
        ]);
        body
    }
}
