//! Dictionaries of cosines.

use std::f64::consts::PI;

use core_linalg::{Mat, Real, Result, check};

use crate::coding::MOST_ATOMS;

/// The most entries of a dictionary that is made here: 2 GiB in `f64`.
pub(crate) const MOST_ENTRIES: usize = 1 << 28;

/// Products of a cosine down and a cosine across, with the frequencies shared between the two in
/// proportion to the sides. From as many atoms as pixels, they span all patches.
pub(crate) fn overcomplete<T: Real>(
    (height, width): (usize, usize),
    atoms: usize,
) -> Result<Mat<T>> {
    check::count("the height of a patch", height, MOST_ENTRIES)?;
    check::count("the width of a patch", width, MOST_ENTRIES / height)?;
    check::count("the number of atoms", atoms, MOST_ATOMS.min(MOST_ENTRIES / (height * width)))?;
    let down = match (height, width) {
        (1, _) => 1,
        (_, 1) => atoms,
        _ => (atoms * height / width).isqrt().clamp(1, atoms),
    };
    let across = atoms.div_ceil(down);
    // The surplus comes from one column of the grid, so that every row of it still spans a line.
    let (thinned, kept) =
        (if across > width { across / 2 } else { across - 1 }, down - (down * across - atoms));
    let pairs = (0..down).flat_map(|i| (0..across).map(move |j| (i, j)));
    let pairs: Vec<_> = pairs.filter(|&(i, j)| j != thinned || i < kept).collect();
    let (vertical, horizontal) = (cosines(height, down), cosines(width, across));
    Ok(Mat::from_fn(atoms, height * width, |atom, pixel| {
        let (i, j) = pairs[atom];
        T::of(vertical[i][pixel / width] * horizontal[j][pixel % width])
    }))
}

/// `count` cosines of `length` samples at unit length. All but the first have mean zero.
///
/// With no more cosines than samples they are the orthonormal DCT-II. With more they are those of
/// Elad and Aharon (2006), which start at their peak.
pub(crate) fn cosines(length: usize, count: usize) -> Vec<Vec<f64>> {
    let phase = if count > length { 0.0 } else { 0.5 };
    let wave = |frequency: usize| {
        let step = PI * frequency as f64 / count.max(length) as f64;
        let mut wave: Vec<_> = (0..length).map(|at| (step * (at as f64 + phase)).cos()).collect();
        if frequency > 0 && length > 1 {
            let mean = wave.iter().sum::<f64>() / length as f64;
            wave.iter_mut().for_each(|value| *value -= mean);
        }
        let norm = wave.iter().map(|value| value * value).sum::<f64>().sqrt();
        wave.into_iter().map(|value| value / norm).collect()
    };
    (0..count).map(wave).collect()
}
