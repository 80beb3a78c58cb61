//! Each kind of fitted model as formulas over `z`, its scaled inputs. Trees have no such form.
//!
//! Sums over training rows are matrix products inside SUMPRODUCT, which every Excel takes as arrays unasked.

use jominy_base::Matrix;
use jominy_learn::equation::{Factor, Form, Formula};
use jominy_learn::gp::{Process, Shape, Warp};
use jominy_learn::kernel::{Expansion, Kernel};
use jominy_learn::mlp::{Activation, Network};
use jominy_learn::ridge::Linear;
use jominy_learn::vector::dot;
use jominy_learn::{Fitted, Model};

use super::cells::{Cells, Span, number, off_scale};

pub(super) fn has_formulas(model: &Model) -> bool {
    match model {
        Model::Trees(_) | Model::Blend(_) | Model::Chance(_) => false,
        Model::Bag(bag) => bag.members.iter().all(has_formulas),
        Model::Chain(chain) => has_formulas(&chain.model),
        Model::Linear(_) | Model::Formula(_) | Model::Network(_) | Model::Kernel(_) | Model::Process(_) => true,
    }
}

impl Cells {
    /// From the columns `x` to one target in its own unit.
    pub fn fitted(&mut self, fitted: &Fitted, x: &[String]) -> String {
        if fitted.borrowed.is_none() {
            return off_scale(fitted.scale(), &self.part(fitted, x));
        }
        let parts =
            fitted.parts().map(|(factor, part)| format!("{}*({})", number(factor), self.part(part, x))).collect();
        off_scale(fitted.scale(), &format!("SUM({})", self.span(parts)))
    }

    /// Its own model alone, on its scale.
    fn part(&mut self, Fitted { preprocessing, model, limits, .. }: &Fitted, x: &[String]) -> String {
        let inputs = preprocessing.columns.iter().zip(&preprocessing.fills).zip(&preprocessing.scales);
        let scaled = inputs.map(|((&column, &fill), scale)| {
            format!("({}-{})/{}", filled(&x[column], fill), number(scale.centre), number(scale.width))
        });
        let z = self.span(scaled.collect());
        let value = if z.len == 0 { number(model.predict(&Matrix::zeros(1, 0))[0]) } else { self.model(model, z) };
        let target = preprocessing.target;
        let value = format!("{}+{}*({value})", number(target.centre), number(target.width));
        limits.map_or(value.clone(), |[low, high]| format!("MIN(MAX({value},{}),{})", number(low), number(high)))
    }

    fn model(&mut self, model: &Model, z: Span) -> String {
        match model {
            Model::Linear(linear) => self.linear(linear, z),
            Model::Formula(formula) => self.formula(formula, z),
            Model::Network(network) => self.network(network, z),
            Model::Kernel(expansion) => self.expansion(expansion, z),
            Model::Process(process) => self.process(process, z),
            Model::Chain(chain) => {
                let error = self.process(&chain.errors, z);
                let wider = self.span((0..z.len).map(|at| z.at(at)).chain([error]).collect());
                self.model(&chain.model, wider)
            }
            Model::Bag(bag) => {
                let members = bag.members.iter().map(|member| self.model(member, z)).collect();
                format!("AVERAGE({})", self.span(members))
            }
            Model::Trees(_) | Model::Blend(_) | Model::Chance(_) => {
                unreachable!("only models that have formulas are written")
            }
        }
    }

    fn linear(&mut self, Linear { offset, slopes }: &Linear, z: Span) -> String {
        format!("{}+SUMPRODUCT({z},{})", number(*offset), self.row(slopes))
    }

    fn formula(&mut self, formula: &Formula, z: Span) -> String {
        let factor = |&Factor { form, input: at }: &Factor| {
            let input = formula.inputs[at];
            let unscaled = format!("{}+{}*{}", number(input.affine.centre), number(input.affine.width), z.at(at));
            let value = off_scale(input.scale, &unscaled);
            match form {
                Form::Plain => format!("*{value}"),
                Form::Log => format!("*LN(MAX({value},{}))", number(input.floor)),
                Form::Inverse => format!("/MAX({value},{})", number(input.floor)),
            }
        };
        let terms =
            formula.terms.iter().map(|(size, term)| number(*size) + &term.iter().map(factor).collect::<String>());
        let sum = format!("SUM({})", self.span([number(formula.constant)].into_iter().chain(terms).collect()));
        let value = formula.log_ceiling.map_or(sum.clone(), |ceiling| format!("EXP(MIN({sum},{}))", number(ceiling)));
        format!("({value}-{})/{}", number(formula.target.centre), number(formula.target.width))
    }

    fn network(&mut self, Network { sizes, activation, parameters }: &Network, z: Span) -> String {
        let mut signals = z;
        let mut rest = &parameters[..];
        for (layer, &units) in sizes[1..].iter().enumerate() {
            let (own, later) = rest.split_at((signals.len + 1) * units);
            rest = later;
            let unit = |unit: usize| {
                let slopes = (0..signals.len).map(|input| own[input * units + unit]).collect();
                let sum = self.linear(&Linear { offset: own[signals.len * units + unit], slopes }, signals);
                match activation {
                    _ if layer + 2 == sizes.len() => sum,
                    Activation::Tanh => format!("TANH({sum})"),
                    Activation::Logistic => format!("(1+TANH(({sum})/2))/2"),
                    Activation::Relu => format!("MAX({sum},0)"),
                }
            };
            let outputs = (0..units).map(unit).collect();
            signals = self.span(outputs);
        }
        signals.at(0)
    }

    fn expansion(&mut self, Expansion { kernel, vectors, coefficients, offset, .. }: &Expansion, z: Span) -> String {
        if vectors.rows() == 0 {
            return number(*offset);
        }
        let vectors = self.matrix(vectors.clone());
        let ones = self.column(&vec![1.0; z.len]);
        let products = format!("MMULT({vectors}*{z},{ones})");
        let kernels = match *kernel {
            Kernel::Rbf { gamma } => format!("EXP({}*MMULT(({vectors}-{z})^2,{ones}))", number(-gamma)),
            Kernel::Polynomial { gamma, degree } => format!("({}*{products}+1)^{degree}", number(gamma)),
            Kernel::Linear => products,
        };
        format!("{}+SUMPRODUCT({},{kernels})", number(*offset), self.column(coefficients))
    }

    fn process(&mut self, Process { warps, covariance, points, weights, link, .. }: &Process, z: Span) -> String {
        let warped = warps.iter().map(|warp| self.warp(warp, z)).collect();
        let w = self.span(warped);
        // The covariance's constant and linear terms sum to one plane.
        let slope = |(column, slope): (&[f64], &f64)| slope * dot(column, weights);
        let slopes = points.transposed().iter_rows().zip(&covariance.slopes).map(slope).collect();
        let plane = self.linear(&Linear { offset: covariance.constant * weights.iter().sum::<f64>(), slopes }, w);
        let gaps = format!("({}-{w})", self.matrix(points.clone()));
        let rates: Vec<f64> = covariance.rates.iter().map(|rate| rate * rate).collect();
        let squared = format!("MMULT({gaps}^2,{})", self.column(&rates));
        let smooth = match covariance.shape {
            Shape::Rbf => format!("EXP({squared}/(-2))"),
            Shape::Matern => format!("(1+SQRT(5*{squared})+5*{squared}/3)*EXP(0-SQRT(5*{squared}))"),
        };
        let mut kernels = format!("{}*{smooth}", number(covariance.signal));
        if covariance.roughness > 0.0 {
            let rates = self.column(&covariance.rough_rates);
            kernels += &format!("+{}*EXP(0-MMULT(ABS{gaps},{rates}))", number(covariance.roughness));
        }
        if covariance.additive.iter().any(|&size| size > 0.0) {
            kernels += &format!("-MMULT(ABS{gaps},{})", self.column(&covariance.additive));
        }
        let latent = format!("{plane}+SUMPRODUCT({},{kernels})", self.column(weights));
        let value = self.step(format!("{}+{}*({latent})", number(link.centre), number(link.scale)));
        let unbent = if link.bend == 0.0 {
            value
        } else {
            let held = format!("MEDIAN(0,{value},1)");
            let [bend, whole] = [link.bend, link.bend.exp_m1()].map(number);
            format!("(EXP({bend}*{held})-1)/{whole}+({value}-{held})*MIN({bend}*EXP({bend}*{held})/{whole},2)")
        };
        format!("{}+{}*({unbent})", number(link.low), number(link.width))
    }

    /// A broken line, level beyond its ends, is the sum of each slope times how much of its piece lies below x.
    fn warp(&mut self, Warp { column, knots, values }: &Warp, z: Span) -> String {
        let x = z.at(*column);
        let pieces = || knots.windows(2).zip(values.windows(2));
        let slopes: Vec<f64> =
            pieces().map(|(knots, values)| (values[1] - values[0]) / (knots[1] - knots[0])).collect();
        let [starts, ends, slopes] = [&knots[..knots.len() - 1], &knots[1..], &slopes].map(|values| self.row(values));
        let covered = format!("({x}>{starts})*({x}<{ends})*({x}-{starts})+({x}>={ends})*({ends}-{starts})");
        format!("{}+SUMPRODUCT({slopes},{covered})", number(values[0]))
    }
}

/// Only a blank is filled. Text where a number belongs stays an error, and shows in the prediction.
pub(super) fn filled(value: &str, fill: f64) -> String {
    format!("IF(ISNA({value}),{},{value})", number(fill))
}
