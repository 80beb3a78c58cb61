//! How the three population methods make their next points. Lower scores are better; points lie in the unit cube.

use jominy_base::{Generator, Matrix};
use rand::RngExt;
use rand::seq::index;

use super::space::{Axis, Space};

/// Each member's best point so far, which is all that differential evolution keeps, and a swarm's speeds.
pub(super) struct Population {
    kept: Matrix,
    scores: Vec<f64>,
    speeds: Matrix,
}

impl Population {
    pub fn new(first: &Matrix) -> Self {
        let speeds = Matrix::zeros(first.rows(), first.cols());
        Self { kept: first.clone(), scores: vec![f64::INFINITY; first.rows()], speeds }
    }

    /// Each member keeps the better of its old point and its new one.
    pub fn keep_better(&mut self, points: &Matrix, scores: &[f64]) {
        for (member, &score) in scores.iter().enumerate() {
            if score <= self.scores[member] {
                self.scores[member] = score;
                self.kept.row_mut(member).copy_from_slice(points.row(member));
            }
        }
    }

    /// The children replace their parents, but for the best parent, who takes the worst child's place.
    pub fn replace(&mut self, points: &Matrix, scores: &[f64]) {
        let best = self.best();
        let worst = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let elite = self.kept.row(best).to_vec();
        let elite_score = self.scores[best];
        self.kept = points.clone();
        self.scores = scores.to_vec();
        if let Some(worst) = worst.filter(|&worst| elite_score < scores[worst]) {
            self.kept.row_mut(worst).copy_from_slice(&elite);
            self.scores[worst] = elite_score;
        }
    }

    /// Particle swarm: both pulls are 2, and inertia falls from 0.9 to 0.4 as `age` goes from 0 to 1.
    pub fn fly(&mut self, points: &Matrix, age: f64, rng: &mut Generator) -> Matrix {
        const PULL: f64 = 2.0;
        // Pulls this strong make a swarm diverge unless its speed is limited.
        const FASTEST: f64 = 0.3;
        let inertia = 0.9 - 0.5 * age;
        let best = self.best();
        Matrix::from_fn(points.rows(), points.cols(), |member, axis| {
            let at = points[(member, axis)];
            let pulls = [member, best].map(|toward| PULL * rng.random::<f64>() * (self.kept[(toward, axis)] - at));
            let speed = (inertia * self.speeds[(member, axis)] + pulls[0] + pulls[1]).clamp(-FASTEST, FASTEST);
            let next = (at + speed).clamp(0.0, 1.0);
            self.speeds[(member, axis)] = next - at;
            next
        })
    }

    /// Differential evolution, rand/1/bin: the step falls from 0.7 to 0.3, and a value out of bounds is drawn afresh.
    pub fn mutate(&self, age: f64, rng: &mut Generator) -> Matrix {
        const CROSSOVER: f64 = 0.5;
        let members = self.kept.rows();
        let axes = self.kept.cols();
        let step = 0.7 - 0.4 * age;
        let mut trials = self.kept.clone();
        for member in 0..members {
            let others = index::sample(rng, members - 1, 3);
            let [a, b, c] = [0, 1, 2].map(|at| self.kept.row((member + 1 + others.index(at)) % members));
            let certain = rng.random_range(0..axes);
            for axis in 0..axes {
                if axis == certain || rng.random_bool(CROSSOVER) {
                    let value = a[axis] + step * (b[axis] - c[axis]);
                    trials[(member, axis)] = if (0.0..=1.0).contains(&value) { value } else { rng.random() };
                }
            }
        }
        trials
    }

    /// A genetic algorithm: tournaments of two, blend crossover (a choice comes whole from one parent), and mutation.
    pub fn breed(&self, space: &Space, rng: &mut Generator) -> Matrix {
        const MUTATION: f64 = 0.1;
        let mut children = self.kept.clone();
        for child in 0..children.rows() {
            let [mother, father] = [(); 2].map(|()| {
                let [a, b] = [(); 2].map(|()| rng.random_range(0..self.scores.len()));
                self.kept.row(if self.scores[a] <= self.scores[b] { a } else { b })
            });
            for (gene, (_, axis)) in space.axes.iter().enumerate() {
                let share = match axis {
                    Axis::Among(_) => f64::from(u8::from(rng.random_bool(0.5))),
                    _ => rng.random_range(-0.5..1.5),
                };
                let inherited = (mother[gene] + share * (father[gene] - mother[gene])).clamp(0.0, 1.0);
                children[(child, gene)] = if rng.random_bool(MUTATION) { rng.random() } else { inherited };
            }
        }
        children
    }

    fn best(&self) -> usize {
        (0..self.scores.len()).min_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b])).unwrap_or(0)
    }
}
