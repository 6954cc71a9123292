//! OMP against Gram–Schmidt on the signals themselves.

use core_linalg::random::Random;
use proptest::prelude::*;
use sparse_coding::{Control, Dictionary, Mat, Missing, Omp, Real, Rule, faer::Row};

use crate::{cast, dense, random_atoms, residuals, with_gaps};

/// The atoms chosen for one signal, rising, and the length of its residual.
fn textbook(atoms: &Mat<f64>, signal: &[f64], steps: usize, rule: Rule) -> (Vec<u32>, f64) {
    let observed = |values: &dyn Fn(usize) -> f64| {
        Row::from_fn(signal.len(), |j| if signal[j].is_nan() { 0.0 } else { values(j) })
    };
    let whole: Vec<Row<f64>> = atoms.row_iter().map(|atom| observed(&|j| atom[j])).collect();
    let (mut rests, mut residual, mut chosen) =
        (whole.clone(), observed(&|j| signal[j]), Vec::new());
    let damping = 0.5 * signal.iter().filter(|x| x.is_nan()).count() as f64 / signal.len() as f64;
    for _ in 0..steps {
        let lengths = if rule == Rule::Correlation { &whole } else { &rests };
        let score = |atom: usize| {
            (&rests[atom] * residual.transpose()).abs()
                / (lengths[atom].squared_norm_l2() + damping * atoms.row(atom).squared_norm_l2())
                    .sqrt()
        };
        let free = (0..atoms.nrows()).filter(|&atom| !chosen.contains(&(atom as u32)));
        let best = free.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap();
        let unit = &rests[best] / rests[best].norm_l2();
        for vector in rests.iter_mut().chain([&mut residual]) {
            *vector -= &unit * (&*vector * unit.transpose());
        }
        chosen.push(best as u32);
    }
    chosen.sort_unstable();
    (chosen, residual.norm_l2())
}

fn assert_least_squares<T: Real>(atoms: &Mat<f64>, signals: &Mat<f64>, omp: Omp, tolerance: f64) {
    let codes = Dictionary::new(cast::<T>(atoms)).unwrap().encode(cast::<T>(signals), omp).unwrap();
    let (weights, empty) = (dense(&codes), Mat::zeros(signals.nrows(), atoms.nrows()));
    let (left, whole) = (residuals(signals, &weights, atoms), residuals(signals, &empty, atoms));
    for (row, error) in codes.errors().iter().enumerate() {
        // Rounding a weight moves the fit in proportion to its term.
        let terms: f64 = (0..atoms.nrows())
            .map(|atom| weights[(row, atom)].abs() * atoms.row(atom).norm_l2())
            .sum();
        let allowed = tolerance * (whole.row(row).norm_l2() + terms);
        assert!(
            (left.row(row).norm_l2() - error).abs() <= allowed
                && *error <= whole.row(row).norm_l2() + allowed
        );
        for atom in codes.matrix().row(row).0.iter().map(|&atom| atoms.row(atom as usize)) {
            assert!(
                (left.row(row) * atom.transpose()).abs() <= allowed * atom.norm_l2(),
                "in {}",
                T::NAME
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    #[test]
    fn both_rules_choose_as_the_textbook_does(features in 20..70_usize, count in 8..150_usize, seed: u64, gaps: bool) {
        let mut random = Random::new(seed);
        let atoms = random_atoms(count, features, false, &mut random);
        let signals = with_gaps(&random.normal_matrix(7, features), if gaps { 0.2 } else { 0.0 }, &mut random);
        for rule in [Rule::OrderRecursive, Rule::Correlation] {
            let omp = Omp::new().sparsity(6).rule(rule).missing(Missing::Nan);
            let codes = Dictionary::new(&atoms).unwrap().encode(&signals, omp).unwrap();
            for (row, signal) in signals.row_iter().enumerate() {
                let (chosen, error) = textbook(&atoms, &signal.iter().copied().collect::<Vec<_>>(), 6, rule);
                prop_assert_eq!(codes.matrix().row(row).0, chosen);
                prop_assert!((codes.errors()[row] - error).abs() < 1e-10);
            }
        }
    }

    #[test]
    fn weights_are_least_squares_on_awkward_atoms(features in 1..40_usize, count in 1..90_usize, sparsity in 1..50_usize, seed: u64, gaps: bool) {
        let mut random = Random::new(seed);
        let atoms = random_atoms(count, features, true, &mut random);
        let signals = with_gaps(&random.normal_matrix(30, features), if gaps { 0.3 } else { 0.0 }, &mut random);
        for rule in [Rule::OrderRecursive, Rule::Correlation] {
            let omp = Omp::new().sparsity(sparsity).rule(rule).missing(Missing::Nan);
            assert_least_squares::<f64>(&atoms, &signals, omp, 1e-12);
            assert_least_squares::<f32>(&atoms, &signals, omp, 1e-5);
        }
    }
}

#[test]
fn an_error_target_is_met_by_the_last_atom_and_no_sooner() {
    let mut random = Random::new(1);
    let dictionary = Dictionary::<f32>::dct((6, 6), 36).unwrap();
    // The target is far below what the difference of two squared lengths can show in f32.
    let signals = Mat::from_fn(40, 36, |_, _| (2e4 + random.normal()) as f32);
    for signal in signals.row_iter().map(|signal| signal.as_mat()) {
        let met = dictionary.encode(signal, Omp::new().max_error(3.0)).unwrap();
        let fewer = Omp::new().sparsity(met.matrix().values().len() - 1);
        assert!(
            met.errors()[0] <= 3.0 && dictionary.encode(signal, fewer).unwrap().errors()[0] > 3.0
        );
    }
}

#[test]
fn many_atoms_need_no_gram_matrix_and_a_sample_can_be_coded_by_the_others() {
    let samples: Mat<f64> = Random::new(1).normal_matrix(8200, 12);
    let (dictionary, own) =
        (Dictionary::new(&samples).unwrap(), Vec::from_iter((0..8200).map(Some)));
    let codes = dictionary
        .encode_excluding(&samples, Omp::new().sparsity(3), &own, Control::idle())
        .unwrap();
    assert!(codes.matrix().triplets().all(|(row, atom, _)| row != atom));
    let signal: Vec<f64> = samples.row(8199).iter().copied().collect();
    let (chosen, _) =
        textbook(&samples.subrows(0, 8199).to_owned(), &signal, 3, Rule::OrderRecursive);
    assert_eq!(codes.matrix().row(8199).0, chosen);
}

#[test]
fn atoms_that_lie_in_a_gap_are_not_blown_up_to_fit_noise() {
    let (bump, mut random) = (
        |centre: usize, at: usize| (-0.1 * (at.abs_diff(centre) as f64).powi(2)).exp(),
        Random::new(1),
    );
    let dictionary = Dictionary::new(Mat::from_fn(64, 64, bump)).unwrap();
    let signals = Mat::from_fn(50, 64, |_, j| {
        if (22..42).contains(&j) { f64::NAN } else { bump(10, j) + 0.01 * random.normal() }
    });
    for rule in [Rule::OrderRecursive, Rule::Correlation] {
        let codes = dictionary
            .encode(&signals, Omp::new().sparsity(6).rule(rule).missing(Missing::Nan))
            .unwrap();
        assert!(dictionary.decode(codes.matrix()).unwrap().subcols(22, 20).norm_max() < 0.1);
    }
}
