//! Which of the input's names each array of results takes.

use matrix_io::Names;

/// A row for each sample, and a column for each feature.
const LIKE_INPUT: [&str; 5] = ["low_rank", "sparse", "error", "corrected", "completed"];
const SAMPLE_ROWS: [&str; 8] =
    ["scores", "x_scores", "y_scores", "sources", "labels", "left", "outlier_scores", "errors"];
const FEATURE_ROWS: [&str; 3] = ["mean", "noise_variances", "mixing"];
const FEATURE_COLUMNS: [&str; 9] = [
    "components",
    "loadings",
    "directions",
    "x_weights",
    "unmixing",
    "dictionary",
    "centres",
    "bases",
    "origins",
];

pub(super) fn is_of_samples(array: &str) -> bool {
    LIKE_INPUT.contains(&array) || SAMPLE_ROWS.contains(&array)
}

/// `y` names the features of a second view.
pub(super) fn of(
    array: &str,
    (rows, columns): (usize, usize),
    input: &Names,
    y: &[String],
) -> Names {
    let fitting =
        |names: &[String], count| if names.len() == count { names.to_vec() } else { Vec::new() };
    let mut names = Names::default();
    if is_of_samples(array) {
        (names.rows, names.corner) = (fitting(&input.rows, rows), input.corner.clone());
    } else if FEATURE_ROWS.contains(&array) {
        (names.rows, names.corner) = (fitting(&input.columns, rows), "feature".into());
    }
    if LIKE_INPUT.contains(&array) || FEATURE_COLUMNS.contains(&array) {
        names.columns = fitting(&input.columns, columns);
    } else if array == "y_weights" {
        names.columns = fitting(y, columns);
    }
    // Named rows get a header, without which a spreadsheet would take the first of them for one.
    if names.columns.is_empty() && !names.rows.is_empty() {
        let name = |column| if columns == 1 { array.into() } else { format!("{array} {column}") };
        names.columns = (1..=columns).map(name).collect();
    }
    names
}
