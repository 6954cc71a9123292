//! The learners on planted dictionaries, and single updates against closed forms.

use core_linalg::{factor, random::Random};
use sparse_coding::{
    Dictionary, KSvd, Lasso, Mat, Missing, Omp, Online, OnlineLearner, Update,
    planted::{Instance, Mixtures},
};

use crate::{cast, dense, dictionary::assert_error, with_gaps};

fn planted() -> Instance<f64> {
    Mixtures::new(3000, 21, 33, 3).decibels(30.0).generate().unwrap()
}

#[test]
fn every_learner_finds_the_planted_atoms() {
    let (planted, ksvd, online) =
        (planted(), KSvd::new(33).sparsity(3).iterations(60), Online::new(33).sparsity(3));
    let whole = &planted.signals;
    let gappy = with_gaps(whole, 0.2, &mut Random::new(1));
    let fits = [
        ksvd.fit(whole),
        ksvd.update(Update::Exact).fit(whole),
        ksvd.update(Update::Mod).fit(whole),
        ksvd.parallel(true).fit(whole),
        ksvd.missing(Missing::Nan).fit(&gappy),
        ksvd.missing(Missing::Nan).update(Update::Exact).parallel(true).fit(&gappy),
        online.fit(whole),
        Online::new(33).coder(Omp::new().max_error(0.1)).fit(whole),
        online.coder(Lasso::new(0.2)).fit(whole),
        online.missing(Missing::Nan).fit(&gappy),
    ];
    let found = fits.map(|learned| planted.atoms_found(learned.unwrap().dictionary().atoms()));
    assert!(found.iter().all(|&found| found >= 30), "{found:?}");
}

#[test]
fn the_exact_update_of_one_atom_is_the_first_singular_vector() {
    let signals: Mat<f64> =
        Random::new(1).normal_matrix::<f64>(900, 5) * Random::new(2).normal_matrix::<f64>(5, 19);
    let learned = KSvd::new(1).update(Update::Exact).iterations(1).fit(&signals).unwrap();
    let cosine =
        learned.dictionary().atoms().row(0) * factor::svd(signals.as_ref()).unwrap().right.col(0);
    assert!((cosine.abs() - 1.0).abs() < 1e-12);
}

#[test]
fn a_step_of_mod_is_the_pseudo_inverse() {
    let (signals, start) =
        (planted().signals, Dictionary::new(Random::new(5).normal_matrix::<f64>(12, 21)).unwrap());
    let svd = factor::svd(dense(&start.encode(&signals, Omp::new().sparsity(3)).unwrap()).as_ref())
        .unwrap();
    let projected = svd.left.transpose() * &signals;
    let expected = svd.right * Mat::from_fn(12, 21, |i, j| projected[(i, j)] / svd.values[i]);
    let learned = KSvd::new(12)
        .sparsity(3)
        .update(Update::Mod)
        .iterations(1)
        .fit_from(&start, &signals)
        .unwrap();
    for (found, expected) in learned.dictionary().atoms().row_iter().zip(expected.row_iter()) {
        assert!((found - expected / expected.norm_l2()).norm_l2() < 1e-10);
    }
}

#[test]
fn fixed_atoms_keep_their_bits_and_the_others_are_learned() {
    let planted = planted();
    let start = Dictionary::new(planted.atoms.subrows(0, 5) * 7.0).unwrap();
    let ksvd = KSvd::new(33).sparsity(3).fixed(5).iterations(60);
    let online = Online::new(33).sparsity(3).fixed(5).fit_from(&start, &planted.signals);
    let fits = [ksvd, ksvd.parallel(true), ksvd.update(Update::Mod)]
        .map(|ksvd| ksvd.fit_from(&start, &planted.signals));
    for learned in fits.into_iter().chain([online]).map(Result::unwrap) {
        let (fixed, free) = learned.dictionary().atoms().split_at_row(5);
        assert!(fixed == start.atoms() && planted.atoms_found(free) >= 25);
    }
}

#[test]
fn a_stream_resumes_with_the_same_bits_and_survives_a_change_of_scale() {
    let (planted, folder) = (planted(), tempfile::tempdir().unwrap());
    let batch = |index: usize| {
        let scale =
            if index < 3 { [0.0, 1e-30, 1.0][index] } else { 1e25 * (1 + index % 5) as f64 };
        cast::<f32>(&(planted.signals.subrows(index % 20 * 150, 150) * scale))
    };
    let mut learner = Online::new(33).sparsity(3).learner(None, batch(0)).unwrap();
    for index in 0..50 {
        learner.update(batch(index)).unwrap();
    }
    learner.save(folder.path().join("learner")).unwrap();
    let mut loaded = OnlineLearner::load(folder.path().join("learner")).unwrap();
    assert_error(loaded.update(Mat::<f32>::ones(3, 20)), "is 20, but must be 21");
    for index in 50..400 {
        assert_eq!(learner.update(batch(index)).unwrap(), loaded.update(batch(index)).unwrap());
    }
    assert_eq!(learner.atoms(), loaded.atoms());
    assert!(planted.atoms_found(core_linalg::product::scaled(learner.atoms(), 1.0).as_ref()) >= 30);
}

#[test]
fn errors_name_their_cause() {
    let (signals, ksvd) = (planted().signals, KSvd::new(4));
    let start = Dictionary::new(Mat::ones(5, 21)).unwrap();
    assert_error(KSvd::new(0).fit(&signals), "the number of atoms is 0");
    assert_error(Online::new(usize::MAX).fit(&signals), "from 1 to 16384");
    assert_error(ksvd.iterations(0).fit(&signals), "iterations is 0");
    assert_error(ksvd.fixed(1).fit(&signals), "fixed is 1");
    assert_error(ksvd.fit_from(&start, &signals), "starting atoms is 5");
    assert_error(Online::new(4).batch_size(0).fit(&signals), "batch_size is 0");
    let gappy = with_gaps(&signals, 0.1, &mut Random::new(1));
    assert_error(ksvd.update(Update::Mod).missing(Missing::Nan).fit(&gappy), "entries are missing");
}
