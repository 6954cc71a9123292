//! The lasso against its optimality conditions.

use core_linalg::random::Random;
use proptest::prelude::*;
use sparse_coding::{Control, Dictionary, Lasso, Mat, Missing};

use crate::{cast, dense, random_atoms, residuals, with_gaps};

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn codes_are_optimal(
        (features, count) in (1..40_usize, 1..90_usize),
        (digits, ridge) in (0.0..5.0, prop_oneof![Just(0.0), 0.0..2.0]),
        (seed, gaps, awkward, non_negative) in any::<(u64, bool, bool, bool)>(),
    ) {
        let (mut random, lambda) = (Random::new(seed), 10_f64.powf(1.0 - digits));
        let atoms = random_atoms(count, features, awkward, &mut random);
        let signals = with_gaps(&random.normal_matrix(9, features), if gaps { 0.3 } else { 0.0 }, &mut random);
        let lasso = Lasso::new(lambda).ridge(ridge).non_negative(non_negative).missing(Missing::Nan);
        let excluded: Vec<_> = (0..9).map(|row| (row % 2 == 0).then_some(row % count)).collect();
        let objective = |w: &Mat<f64>| {
            0.5 * (residuals(&signals, w, &atoms).squared_norm_l2() + ridge * w.squared_norm_l2()) + lambda * w.norm_l1()
        };

        let codes = Dictionary::new(&atoms).unwrap().encode_excluding(&signals, lasso, &excluded, Control::idle()).unwrap();
        let weights = dense(&codes);
        let pulls = residuals(&signals, &weights, &atoms) * atoms.transpose() - &weights * ridge;
        // Nearly dependent atoms can have huge weights, whose rounding shows in the pulls.
        let slack = 1e-7 + 1e-14 * weights.norm_l1() * atoms.squared_norm_l2() / lambda;
        for (row, atom) in (0..9).flat_map(|row| (0..count).map(move |atom| (row, atom))) {
            let (weight, pull) = (weights[(row, atom)], pulls[(row, atom)] / lambda);
            if excluded[row] == Some(atom) {
                prop_assert_eq!(weight, 0.0);
            } else if weight == 0.0 {
                let size = if non_negative { pull } else { pull.abs() };
                prop_assert!(size <= 1.0 + slack, "{}", pull);
            } else {
                prop_assert!((pull - weight.signum()).abs() < slack && (weight > 0.0 || !non_negative), "{}", pull);
            }
        }
        let least = objective(&weights);
        prop_assert!((codes.report().objective.unwrap() / least - 1.0).abs() < 1e-9 && codes.report().converged());

        // A loose fit and one in f32 are as near to the optimum as they say.
        let loose = Dictionary::new(&atoms).unwrap().encode_excluding(&signals, lasso.tolerance(0.5), &excluded, Control::idle()).unwrap();
        prop_assert!(objective(&dense(&loose)) * (1.0 - loose.report().gap.unwrap()) <= least * (1.0 + 1e-10));
        let narrow = Dictionary::new(cast::<f32>(&atoms)).unwrap().encode_excluding(cast::<f32>(&signals), lasso, &excluded, Control::idle());
        prop_assert!(objective(&dense(&narrow.unwrap())) <= least * (1.0 + 1e-4));
    }
}

#[test]
fn exact_ties_end_at_the_optimum() {
    let mut random = Random::new(3);
    let mut signs = |rows| Mat::from_fn(rows, 6, |_, _| (3.0 * random.uniform()).floor() - 1.0);
    let (dictionary, signals) = (Dictionary::new(signs(200)).unwrap(), signs(3000));
    for lambda in [1e-3, 0.5, 1.0, 2.0] {
        assert!(
            dictionary.encode(&signals, Lasso::new(lambda)).unwrap().report().gap <= Some(1e-8)
        );
    }
}
