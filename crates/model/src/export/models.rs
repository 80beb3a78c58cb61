//! Each kind of fitted model as a C expression over `z`, its scaled inputs.

use jominy_learn::blend::consensus::{LEAST_TOLERANCE, ROUNDS, TREE_TOLERANCE};
use jominy_learn::blend::{Blend, Brake};
use jominy_learn::chain::Chain;
use jominy_learn::chance::{Chance, Curve, Member};
use jominy_learn::equation::{Factor, Form, Formula};
use jominy_learn::gp::{Process, Shape, Warp};
use jominy_learn::kernel::{Expansion, Kernel};
use jominy_learn::mlp::{Activation, Network};
use jominy_learn::ridge::Linear;
use jominy_learn::tree::{Ensemble, Node};
use jominy_learn::vector::{add_scaled, dot};
use jominy_learn::{Borrowed, Fitted, Model, Preprocessing};

use super::source::Source;

impl Source {
    /// Adds a function from the columns `x` to one target in its own unit, and gives its name.
    pub fn fitted(&mut self, fitted: &Fitted, output: &str) -> String {
        let (mut body, value) = self.on_its_scale(fitted);
        body.push(format!("return {};", self.off_scale(fitted.scale(), &value)));
        self.function(
            &format!("{output}: fills blanks, scales, and runs the model."),
            ["real", "target", "const real *x"],
            &body,
        )
    }

    /// The lines that define `z`, and the prediction on the target's scale.
    pub fn on_its_scale(&mut self, fitted: &Fitted) -> (Vec<String>, String) {
        let target = fitted.preprocessing.target;
        let value = self.model(&fitted.model);
        let mut value = format!("{} + {} * ({value})", self.number(target.centre), self.number(target.width));
        if let Some([low, high]) = fitted.limits {
            value = format!("MATH(fmin)(MATH(fmax)({value}, {}), {})", self.number(low), self.number(high));
        }
        if let Some(Borrowed { own, terms }) = &fitted.borrowed {
            value = format!("{} * ({value})", self.number(*own));
            for (factor, term) in terms {
                let (mut body, part) = self.on_its_scale(term);
                body.push(format!("return {part};"));
                let part = self.function(
                    "A part that other tables or properties add.",
                    ["real", "borrowed", "const real *x"],
                    &body,
                );
                value += &format!(" + {} * {part}(x)", self.number(*factor));
            }
        }
        (self.scaled_inputs(&fitted.preprocessing), value)
    }

    /// The lines that define `z`.
    fn scaled_inputs(&self, preprocessing: &Preprocessing) -> Vec<String> {
        let inputs = preprocessing.columns.iter().zip(&preprocessing.fills).zip(&preprocessing.scales);
        let scaled = inputs.map(|((column, &fill), scale)| {
            format!("scaled_from(x[{column}], {})", self.numbers(&[fill, scale.centre, scale.width]))
        });
        array("z", "x", scaled.collect())
    }

    pub fn model(&mut self, model: &Model) -> String {
        match model {
            Model::Linear(linear) => self.linear(linear, "z"),
            Model::Formula(formula) => self.formula(formula),
            Model::Trees(trees) => self.trees(trees),
            Model::Network(network) => self.network(network),
            Model::Kernel(expansion) => self.expansion(expansion),
            Model::Process(process) => self.process(process),
            Model::Blend(blend) => self.blend(blend),
            Model::Chance(chance) => self.chance(chance),
            Model::Chain(chain) => {
                let mut body = self.widened(chain);
                body.push(format!("return {};", self.model(&chain.model)));
                self.of_z("Adds the predicted measurement error to the inputs.", "chain", &body)
            }
            Model::Bag(bag) => {
                let mut body = vec!["real sum = 0;".to_owned()];
                body.extend(bag.members.iter().map(|member| format!("sum += {};", self.model(member))));
                body.push(format!("return sum / {};", bag.members.len()));
                self.of_z("The mean of the bagged models.", "bag", &body)
            }
        }
    }

    /// The lines that give `z` one more input.
    pub fn widened(&mut self, chain: &Chain) -> Vec<String> {
        let inputs = (0..chain.errors.warps.len()).map(|column| format!("z[{column}]"));
        [array("wider", "z", inputs.chain([self.process(&chain.errors)]).collect()), vec!["z = wider;".into()]].concat()
    }

    fn formula(&mut self, formula: &Formula) -> String {
        let factor = |&Factor { form, input: at }: &Factor| {
            let input = formula.inputs[at];
            let [centre, width, floor] =
                [input.affine.centre, input.affine.width, input.floor].map(|value| self.number(value));
            let value = self.off_scale(input.scale, &format!("({centre} + {width} * z[{at}])"));
            match form {
                Form::Plain => format!(" * {value}"),
                Form::Log => format!(" * MATH(log)(greatest_of({value}, {floor}))"),
                Form::Inverse => format!(" / greatest_of({value}, {floor})"),
            }
        };
        let mut body = vec![format!("real sum = {};", self.number(formula.constant)), "(void)z;".into()];
        for (size, term) in &formula.terms {
            body.push(format!("sum += {}{};", self.number(*size), term.iter().map(factor).collect::<String>()));
        }
        body.extend(
            formula.log_ceiling.map(|ceiling| format!("sum = MATH(exp)(least_of(sum, {}));", self.number(ceiling))),
        );
        body.push(format!(
            "return (sum - {}) / {};",
            self.number(formula.target.centre),
            self.number(formula.target.width)
        ));
        self.of_z("The equation, in the table's own units.", "equation", &body)
    }

    /// Adds a function of `z`, and gives the call of it.
    pub fn of_z(&mut self, comment: &str, stem: &str, body: &[String]) -> String {
        format!("{}(z)", self.function(comment, ["real", stem, "const real *z"], body))
    }

    fn linear(&mut self, Linear { offset, slopes }: &Linear, of: &str) -> String {
        let table = self.reals("slopes", slopes);
        format!("{} + dot_product({of}, {table}, {})", self.number(*offset), slopes.len())
    }

    fn blend(&mut self, blend: &Blend) -> String {
        let (mut body, weights, count) = self.votes(blend);
        body.push(format!(
            "const real agreed = consensus(votes, {weights}, {count}, {}, {ROUNDS});",
            self.number(blend.tolerance)
        ));
        body.extend(blend.brake.map(|Brake { top, length }| {
            let [top, length] = [top, length].map(|value| self.number(value));
            format!("if (agreed > {top}) return {top} + {length} * MATH(log1p)((agreed - {top}) / {length});")
        }));
        body.push("return agreed;".into());
        self.of_z("The consensus of the blended models.", "blend", &body)
    }

    /// The lines that define `votes`, the table of their weights, and their count.
    pub fn votes(&mut self, Blend { members, .. }: &Blend) -> (Vec<String>, String, usize) {
        let voters = members.iter().filter(|member| member.weight > 0.0);
        let votes: Vec<String> = voters.clone().map(|member| self.vote(&member.model)).collect();
        let weights = self.reals("weights", &voters.map(|member| member.weight).collect::<Vec<_>>());
        let count = votes.len();
        (array("votes", "z", votes), weights, count)
    }

    fn chance(&mut self, Chance { members }: &Chance) -> String {
        let mut body = vec!["real sum = 0;".to_owned()];
        for Member { weight, model, curve } in members {
            let score = self.model(model);
            let chance = match curve {
                Some(Curve { offset, slope }) => {
                    format!("normal_below({} + {} * ({score}))", self.number(*offset), self.number(*slope))
                }
                None => score,
            };
            body.push(format!("sum += {} * ({chance});", self.number(*weight)));
        }
        body.push("return sum;".into());
        self.of_z("The weighted mean of the members' chances.", "chance", &body)
    }

    fn vote(&mut self, model: &Model) -> String {
        let Model::Trees(forest @ Ensemble { averaged: true, .. }) = model else { return self.model(model) };
        let count = forest.trees.len();
        let tolerances = self.numbers(&[TREE_TOLERANCE, LEAST_TOLERANCE]);
        let mut body = self.votes_of_trees(forest);
        body.push(format!(
            "return {} + among_equals(votes, {count}, {tolerances}, {ROUNDS});",
            self.number(forest.offset)
        ));
        self.of_z("The consensus of a forest's trees.", "forest", &body)
    }

    /// The lines that define `votes`, one for each tree.
    pub fn votes_of_trees(&mut self, forest: &Ensemble) -> Vec<String> {
        let (roots, nodes) = self.tree_tables(forest);
        let count = forest.trees.len();
        vec![
            format!("real votes[{count}];"),
            format!(
                "for (int tree = 0; tree < {count}; tree++) votes[tree] = sum_of_trees(z, {roots} + tree, 1, {nodes});"
            ),
        ]
    }

    fn trees(&mut self, ensemble: &Ensemble) -> String {
        let (roots, nodes) = self.tree_tables(ensemble);
        let offset = self.number(ensemble.offset);
        let weight = self.number(ensemble.weight());
        let count = ensemble.trees.len();
        format!("{offset} + {weight} * sum_of_trees(z, {roots}, {count}, {nodes})")
    }

    /// The name of the table of roots, and those of the nodes' tables as arguments.
    fn tree_tables(&mut self, ensemble: &Ensemble) -> (String, String) {
        let nodes = || ensemble.trees.iter().flat_map(|tree| tree.nodes().iter().enumerate());
        let starts = ensemble.trees.iter().scan(0, |end, tree| Some(std::mem::replace(end, *end + tree.nodes().len())));
        let number = |(_, node): (_, &Node)| if node.is_leaf() { node.value } else { node.threshold };
        let roots = self.counts("roots", starts);
        let steps = self.node_indices("steps", nodes().map(|(at, node)| node.left as usize - at).collect());
        let features = self.node_indices("features", nodes().map(|(_, node)| node.feature as usize).collect());
        let numbers = self.floats("numbers", nodes().map(number));
        (roots, format!("{steps}, {features}, {numbers}"))
    }

    fn network(&mut self, Network { sizes, activation, parameters }: &Network) -> String {
        self.scratch = sizes.iter().skip(1).copied().fold(self.scratch, usize::max);
        let unit = match activation {
            Activation::Tanh => "tanh_unit",
            Activation::Logistic => "logistic_unit",
            Activation::Relu => "relu_unit",
        };
        let table = self.counts("sizes", sizes.iter().copied());
        let parameters = self.reals("parameters", parameters);
        format!("feed_forward(z, {table}, {}, {parameters}, {unit})", sizes.len() - 1)
    }

    fn expansion(&mut self, Expansion { kernel, vectors, coefficients, offset, .. }: &Expansion) -> String {
        let (machine, settings) = match *kernel {
            Kernel::Rbf { gamma } => ("rbf_machine", self.number(gamma)),
            Kernel::Polynomial { gamma, degree } => ("polynomial_machine", format!("{}, {degree}", self.number(gamma))),
            Kernel::Linear => {
                let mut slopes = vec![0.0; vectors.cols()];
                vectors
                    .iter_rows()
                    .zip(coefficients)
                    .for_each(|(vector, &weight)| add_scaled(&mut slopes, weight, vector));
                return self.linear(&Linear { offset: *offset, slopes }, "z");
            }
        };
        let table = self.reals("vectors", vectors.values());
        let weights = self.reals("weights", coefficients);
        let offset = self.number(*offset);
        let inputs = vectors.cols();
        let count = vectors.rows();
        format!("{offset} + {machine}(z, {inputs}, {table}, {weights}, {count}, {settings})")
    }

    fn process(&mut self, process: &Process) -> String {
        let Process { covariance, points, weights, link, .. } = process;
        let mut body = self.warped_inputs(process);
        // The covariance's constant and linear terms sum to one plane, here and in full precision.
        let slope = |(column, slope): (&[f64], &f64)| slope * dot(column, weights);
        let slopes = points.transposed().iter_rows().zip(&covariance.slopes).map(slope).collect();
        let plane = self.linear(&Linear { offset: covariance.constant * weights.iter().sum::<f64>(), slopes }, "w");
        let table = self.reals("points", points.values());
        let factors = self.reals("weights", weights);
        let terms = self.kernel_terms(process, &table, &factors, weights.len());
        body.push(format!("real latent = {plane};"));
        body.extend(terms.iter().map(|term| format!("latent += {term};")));
        let [low, width, centre, scale, bend] =
            [link.low, link.width, link.centre, link.scale, link.bend].map(|value| self.number(value));
        body.push(format!("return {low} + {width} * unbent({centre} + {scale} * latent, {bend});"));
        self.of_z("The mean of a Gaussian process, over warped inputs.", "process", &body)
    }

    /// The lines that define `w`.
    pub fn warped_inputs(&mut self, process: &Process) -> Vec<String> {
        array("w", "z", process.warps.iter().map(|warp| self.warp(warp)).collect())
    }

    /// The covariance's curved terms between `w` and `count` points of `table`, each summed by `factors`.
    pub fn kernel_terms(&mut self, process: &Process, table: &str, factors: &str, count: usize) -> Vec<String> {
        let Process { warps, covariance, .. } = process;
        let shape = match covariance.shape {
            Shape::Rbf => "rbf_shape",
            Shape::Matern => "matern_shape",
        };
        let mut sum = |evaluator: &str, rates: &[f64], shape: &str| {
            let rates = self.reals("rates", rates);
            format!("{evaluator}(w, {}, {rates}, {table}, {factors}, {count}, {shape})", warps.len())
        };
        let mut terms = vec![(covariance.signal, sum("process_sum", &covariance.rates, shape))];
        if covariance.roughness > 0.0 {
            terms.push((covariance.roughness, sum("sum_by_gaps", &covariance.rough_rates, "rough_shape")));
        }
        if covariance.additive.iter().any(|&size| size > 0.0) {
            terms.push((1.0, sum("sum_by_gaps", &covariance.additive, "walk_shape")));
        }
        terms.into_iter().map(|(size, sum)| format!("{} * {sum}", self.number(size))).collect()
    }

    fn warp(&mut self, Warp { column, knots, values }: &Warp) -> String {
        format!(
            "warped(z[{column}], {}, {}, {})",
            self.reals("knots", knots),
            self.reals("values", values),
            knots.len()
        )
    }
}

/// The lines that define the array `name` from values that read the parameter `from`.
pub(super) fn array(name: &str, from: &str, values: Vec<String>) -> Vec<String> {
    if values.is_empty() {
        return vec![format!("const real {name}[1] = {{0}};"), format!("(void){from};")];
    }
    let opening = format!("const real {name}[{}] = {{", values.len());
    [opening].into_iter().chain(values.into_iter().map(|value| format!("    {value},"))).chain(["};".into()]).collect()
}

/// About how far single precision can move a prediction, on the scale of the model's target. Only kernel models
/// add up large terms that cancel.
pub(super) fn float_error(model: &Model) -> f64 {
    let of_terms =
        |weights: &[f64], size: f64| f64::from(f32::EPSILON) * size * weights.iter().map(|w| w.abs()).sum::<f64>();
    match model {
        Model::Linear(_) | Model::Formula(_) | Model::Trees(_) | Model::Network(_) => 0.0,
        Model::Kernel(Expansion { kernel, vectors, coefficients, .. }) => {
            of_terms(coefficients, vectors.iter_rows().map(|row| kernel.between(row, row)).fold(0.0, f64::max))
        }
        Model::Process(process) => {
            let covariance = &process.covariance;
            let walks = process.covariance.additive.iter().sum::<f64>();
            of_terms(&process.weights, (covariance.signal + covariance.roughness + walks) * process.link.slope(0.0))
        }
        Model::Blend(blend) => blend.members.iter().map(|member| member.weight * float_error(&member.model)).sum(),
        Model::Chance(chance) => chance.members.iter().map(|member| member.weight * float_error(&member.model)).sum(),
        Model::Chain(chain) => float_error(&chain.model),
        Model::Bag(bag) => bag.members.iter().map(float_error).fold(0.0, f64::max),
    }
}
