//! The SVR against libsvm, and its short cuts against the long way round.

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::bag::Bag;
use jominy_learn::kernel::Kernel;
use jominy_learn::{Data, Kind, Learner, Model, Prepared, Resampling, Sample};
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem, SvmType};

use crate::simulated::{fit, friedman, largest_gap, prepare, procedure};

fn learner(settings: &str) -> Learner {
    Kind::Svr.learner(&fit(&procedure(Kind::Svr, settings), &friedman(5, 4, 0)).settings)
}

fn fit_rows(learner: &Learner, prepared: &Prepared, sample: &Sample) -> Model {
    learner.fit(prepared, sample, Seed::new(0), &Progress::new()).unwrap()
}

fn libsvm(prepared: &Prepared, kernel: Kernel, c: f64, p: f64) -> Vec<f64> {
    let nodes = |row: &[f64]| row.iter().zip(1..).map(|(&value, index)| SvmNode { index, value }).collect();
    let problem = SvmProblem { labels: prepared.y.clone(), instances: prepared.x.iter_rows().map(nodes).collect() };
    let (kernel_type, gamma, degree) = match kernel {
        Kernel::Rbf { gamma } => (KernelType::Rbf, gamma, 0),
        Kernel::Polynomial { gamma, degree } => (KernelType::Polynomial, gamma, degree as i32),
        Kernel::Linear => (KernelType::Linear, 1.0, 0),
    };
    let (svm_type, coef0, eps) = (SvmType::EpsilonSvr, 1.0, 1e-6);
    let settings = SvmParameter { svm_type, kernel_type, degree, gamma, coef0, eps, c, p, ..Default::default() };
    libsvm_rs::set_quiet(true);
    let model = libsvm_rs::train::svm_train(&problem, &settings);
    problem.instances.iter().map(|row| libsvm_rs::predict::predict(&model, row)).collect()
}

#[test]
fn predictions_agree_with_libsvm() {
    let kernels = ["gamma=0.08", "gamma=2", "gamma=0.005", "kernel=poly degree=2 gamma=0.2", "kernel=linear"];
    for (seed, rows) in [2, 9, 30, 90, 130, 300].into_iter().enumerate() {
        let prepared = prepare(&friedman(rows, 5, seed as u64));
        for kernel in kernels {
            for (cost, epsilon) in [(0.01, 0.1), (1.0, 0.0), (10.0, 0.1), (60.0, 0.3), (1.0, 5.0)] {
                let settings = format!("{kernel} C={cost} epsilon={epsilon}");
                let Model::Kernel(model) = fit_rows(&learner(&settings), &prepared, &Sample::all(rows)) else {
                    panic!("an SVR is a kernel model")
                };
                let gap = largest_gap(&model.predict(&prepared.x), &libsvm(&prepared, model.kernel, cost, epsilon));
                assert!(gap < 1e-3, "{rows} rows, {settings}: {gap}");
            }
        }
    }
}

#[test]
fn many_rows_solved_whole_or_in_parts_agree_with_libsvm() {
    let cases = [(1100, "gamma=3 C=2", 2.0), (1100, "kernel=linear C=0.1", 0.1), (3600, "gamma=0.2 C=0.3", 0.3)];
    for (rows, settings, cost) in cases {
        let prepared = prepare(&friedman(rows, 5, 1));
        let Model::Kernel(model) = fit_rows(&learner(settings), &prepared, &Sample::all(rows)) else { panic!() };
        let gap = largest_gap(&model.predict(&prepared.x), &libsvm(&prepared, model.kernel, cost, 0.1));
        assert!(gap < 1e-3, "{settings}: {gap}");
    }
}

#[test]
fn warm_started_folds_equal_fresh_fits() {
    let settings = ["C=10 gamma=0.08", "C=1000 gamma=0.001 epsilon=0.001", "C=0.1 gamma=5", "kernel=linear C=100"];
    for (rows, scheme) in
        [(4, "loo"), (26, "loo"), (32, "10x3"), (64, "2"), (120, "loo"), (200, "3"), (300, "holdout:0.3"), (1010, "2")]
    {
        let mut data = friedman(rows, 4, rows as u64);
        // Equal inputs with different results make the kernel singular.
        let first = data.x.row(0).to_vec();
        data.x.row_mut(1).copy_from_slice(&first);
        let prepared = prepare(&data);
        let resampling = Resampling::new(&prepared, scheme.parse().ok(), Seed::new(1)).unwrap();
        for settings in settings {
            let learner = learner(settings);
            let fresh = resampling.splits().iter().flat_map(|split| {
                let model = fit_rows(&learner, &prepared, &Sample::once(split.train.clone()));
                model.predict(&prepared.x.select_rows(&split.test))
            });
            let warm = resampling.predictions(&learner, &prepared, &Progress::new()).unwrap();
            let gap = largest_gap(&warm, &fresh.collect::<Vec<_>>());
            assert!(gap < 2e-3, "{rows} rows, {settings}: {gap}");
        }
    }
}

#[test]
fn a_bag_as_one_expansion_equals_its_members() {
    let (prepared, learner) = (prepare(&friedman(20, 4, 3)), learner("C=10"));
    let x = prepare(&friedman(50, 4, 4)).x;
    for count in [5, 60] {
        let member =
            |index| fit_rows(&learner, &prepared, &Sample::bootstrap(20, Seed::new(2).label("rows").index(index)));
        let slow = Bag { members: (0..count).map(member).collect() }.estimate(&x);
        let fast = learner.fit_bag(&prepared, count, Seed::new(2), &Progress::new()).unwrap().estimate(&x);
        assert!(slow.spread.iter().all(|&spread| spread > 0.01));
        assert!(largest_gap(&fast.mean, &slow.mean) < 1e-9 && largest_gap(&fast.spread, &slow.spread) < 1e-9);
    }
}

#[test]
fn extreme_settings_end_in_a_model_or_an_error() {
    for rows in [12, 150] {
        let line = Data::new(Matrix::from_fn(rows, 1, |row, _| (row / 2) as f64), friedman(rows, 4, 1).y);
        for settings in ["C=1e7 gamma=1e-9 epsilon=0", "C=1e7 gamma=0.5", "kernel=poly degree=10 gamma=1e6 C=1e7"] {
            match procedure(Kind::Svr, settings).fit(&line, Seed::new(1), &Progress::new()) {
                Ok(fitted) => assert!(fitted.predict(&line.x).iter().all(|y| y.abs() < 100.0), "{settings}"),
                Err(error) => assert_eq!(error, jominy_learn::Error::Unsolvable { model: "svr".into() }),
            }
        }
    }
}
