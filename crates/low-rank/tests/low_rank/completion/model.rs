//! New rows, and saved models.

use low_rank::{Completion, CompletionModel, Error, Mat, planted::Sampled};

use super::dense;

#[test]
fn folding_in_the_training_rows_gives_the_left_factor() {
    for (rows, columns) in [(90, 70), (70, 90)] {
        let known = Sampled::new(rows, columns, 3).noise(0.2).generate::<f32>().unwrap().known;
        for settings in
            [Completion::new(), Completion::new().rank(3), Completion::new().lambda(0.2)]
        {
            let completed = settings.fit_sparse(&known).unwrap();
            assert!(completed.model().transform_sparse(&known).unwrap().left() == completed.left());
            assert!(
                completed.model().transform(dense(&known, f32::NAN)).unwrap().left()
                    == completed.left()
            );
        }
    }
}

#[test]
fn new_rows_are_filled_in_and_those_with_too_few_entries_are_reported() {
    let truth = dense(&Sampled::new(44, 30, 3).known(1.0).generate().unwrap().known, 0.0);
    let completed = Completion::new().fit(truth.subrows(4, 40)).unwrap();
    let rows =
        Mat::from_fn(4, 30, |i, j| if j < [9, 5, 2, 0][i] { truth[(i, j)] } else { f64::NAN });
    let folded = completed.model().transform(&rows).unwrap();
    let filled = folded.fill(&rows).unwrap();
    assert_eq!(folded.undetermined_rows(), [2, 3]);
    assert!((filled.subrows(0, 2) - truth.subrows(0, 2)).norm_max() < 1e-5);
    assert!(filled.get(0, ..9) == rows.get(0, ..9) && filled.row(3).norm_max() == 0.0);
    assert!(matches!(completed.model().transform(rows.subcols(0, 29)), Err(Error::Shape { .. })));
}

/// It was fitted at rank 1 to the products of 1 to 4 and 1 to 3.
#[test]
fn a_model_of_format_version_1_still_opens() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models/completion-1.subspace");
    let row = Mat::from_fn(1, 3, |_, j| if j == 1 { 10.0 } else { f64::NAN });
    let folded = CompletionModel::<f64>::load(path).unwrap().transform(&row).unwrap();
    assert!(
        (folded.fill(&row).unwrap() - Mat::from_fn(1, 3, |_, j| 5.0 * (j + 1) as f64)).norm_max()
            < 1e-6
    );
    assert!(matches!(CompletionModel::<f32>::load(path), Err(Error::Model { .. })));
}
