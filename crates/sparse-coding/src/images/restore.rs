//! What denoising and inpainting share: learning atoms from an image, and a pass over it in tiles.
//!
//! Patches are coded in `f32`. Their rounding is far below any noise or gap worth restoring.

use std::ops::Range;

use core_linalg::{
    Control, Error, Mat, MatRef, Monitor, Real, Report, Result, Stop, check, product::scaled,
};
use rayon::prelude::*;

use super::{Image, Patches};
use crate::{Dictionary, KSvd, Omp, dct};

/// The pixels that a thread restores at a time. A tile's border adds a tenth to its patches.
const TILE: (usize, usize) = (128, 256);
/// Tiles for each thread between two looks at the caller's [`Control`].
const TILES_PER_ROUND: usize = 6;
/// A patch of 32 x 32 has 1,024 pixels, and its dictionary four times as many atoms.
const LARGEST_PATCH: usize = 32;

/// A restored image, and the atoms that restored it.
#[derive(Clone, Debug)]
pub struct Restored<T: Real> {
    image: Image<T>,
    dictionary: Dictionary<T>,
    patch_size: usize,
    sigma: Option<f64>,
    report: Report,
}

impl<T: Real> Restored<T> {
    /// The image.
    pub fn image(&self) -> &Image<T> {
        &self.image
    }

    /// The image, without a copy.
    pub fn into_image(self) -> Image<T> {
        self.image
    }

    /// The atoms, laid out as [`Patches`] are.
    pub fn dictionary(&self) -> &Dictionary<T> {
        &self.dictionary
    }

    /// The side of a patch.
    pub fn patch_size(&self) -> usize {
        self.patch_size
    }

    /// For denoising, the standard deviation of the noise, as given or estimated.
    pub fn noise(&self) -> Option<f64> {
        self.sigma
    }

    /// The iterations are those of learning, and the residual is that of its last codes.
    ///
    /// After a cancellation or a time limit, the parts that were not reached are still noisy, or
    /// are filled in smoothly.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// The settings that both methods have.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Learning {
    pub(super) patch_size: Option<usize>,
    pub(super) atoms: Option<usize>,
    pub(super) iterations: usize,
    pub(super) training_patches: usize,
    pub(super) seed: u64,
}

/// Gives a settings type with a `learning` field the methods that set it.
macro_rules! learning_methods {
    () => {
        /// The side of a patch, from 2 to 32: by default 8, or the image's shorter side.
        pub fn patch_size(mut self, side: usize) -> Self {
            self.learning.patch_size = Some(side);
            self
        }

        /// The atoms for brightness: by default four for each pixel of a patch. Each further channel
        /// adds one for each pixel.
        pub fn atoms(mut self, atoms: usize) -> Self {
            self.learning.atoms = Some(atoms);
            self
        }

        /// The iterations of K-SVD, 10 by default. With 0, the starting atoms are used as they are.
        pub fn iterations(mut self, iterations: usize) -> Self {
            self.learning.iterations = iterations;
            self
        }

        /// The most patches to learn from.
        pub fn training_patches(mut self, count: usize) -> Self {
            self.learning.training_patches = count;
            self
        }

        /// The seed that draws them.
        pub fn seed(mut self, seed: u64) -> Self {
            self.learning.seed = seed;
            self
        }
    };
}

pub(super) use learning_methods;

/// One restoration in progress.
pub(super) struct Restoration<'a, T: Real> {
    image: &'a Image<T>,
    learning: Learning,
    pub(super) grid: Patches,
    pub(super) dictionary: Dictionary<f32>,
    monitor: Monitor<'a>,
    report: Report,
    /// The share of the work that learning takes.
    learning_share: f64,
}

impl<'a, T: Real> Restoration<'a, T> {
    pub(super) fn new(
        method: &'static str,
        image: &'a Image<T>,
        (learning, start): (Learning, Option<&Dictionary<T>>),
        control: &'a Control<'a>,
    ) -> Result<Self> {
        let (height, width, channels) = image.shape;
        let of_start = start.map(|start| (start.atoms().ncols() / channels).isqrt());
        if let (Some(start), Some(side)) = (start, learning.patch_size.or(of_start))
            && start.atoms().ncols() != Patches::new(side).length(image.shape)
        {
            let valid = format!(
                "that of a square patch of the size asked for, times the image's {channels} channel(s)"
            );
            return Err(Error::parameter("the length of the atoms", start.atoms().ncols(), valid));
        }
        let size = learning.patch_size.or(of_start).unwrap_or(height.min(width).min(8));
        if !(2..=LARGEST_PATCH.min(height).min(width)).contains(&size) {
            let valid =
                format!("from 2 to {LARGEST_PATCH}, and fit in the {height} x {width} image");
            return Err(Error::parameter("the patch size", size, valid));
        }
        check::count(
            "training_patches",
            learning.training_patches,
            dct::MOST_ENTRIES / (size * size * channels),
        )?;
        let grid = Patches::new(size).mean_free(true);
        let atoms = match start {
            Some(start) => scaled(start.bank().atoms.view(), 1.0),
            None => cosine_atoms(size, channels, learning.atoms.unwrap_or(4 * size * size))?,
        };
        let monitor = Monitor::start(method, control, None, usize::MAX)?;
        let learned =
            learning.iterations as f64 * learning.training_patches.min(height * width) as f64;
        let (report, learning_share) =
            (monitor.report(Stop::Completed, 0.0), learned / (learned + (height * width) as f64));
        Ok(Self {
            image,
            learning,
            grid,
            dictionary: Dictionary::new(atoms)?,
            monitor,
            report,
            learning_share,
        })
    }

    /// Improves the atoms on `convert` of random patches, of those that are `useful`.
    pub(super) fn learn(
        &mut self,
        coder: Omp,
        convert: impl Fn(T) -> f32 + Sync,
        useful: impl Fn(&[f32]) -> bool,
    ) -> Result<()> {
        let Learning { iterations, training_patches, seed, .. } = self.learning;
        if iterations == 0 {
            return Ok(());
        }
        let corners = self.grid.draw(self.image.shape, training_patches, seed)?;
        let mut patches = self.grid.cut_all(self.image, &corners, convert);
        let ((rows, length), stride, mut kept) = (patches.shape(), patches.stride(), 0);
        for row in 0..rows {
            if useful(&patches[row][..length]) {
                patches.values_mut().copy_within(row * stride..(row + 1) * stride, kept * stride);
                kept += 1;
            }
        }
        if kept > 0 {
            let ksvd =
                KSvd::new(self.dictionary.atoms().nrows()).coder(coder).iterations(iterations);
            let progress = |iteration, residual| {
                (self.report.iterations, self.report.residual) = (iteration, residual);
                self.monitor
                    .advance(self.learning_share * iteration as f64 / iterations as f64, residual)
            };
            let (atoms, _, stop) =
                ksvd.learn(Some(&self.dictionary), patches.view().subrows(0, kept), progress)?;
            (self.dictionary, self.report.stop) = (Dictionary::new(atoms.view())?, stop);
        }
        Ok(())
    }

    /// Goes over the image in tiles. `restore` is given the atoms and `convert` of a tile, with a
    /// border for all patches that touch it, and returns an image of that shape. `merge` is given each
    /// value of `out` with the one returned for it.
    pub(super) fn restore(
        &mut self,
        out: &mut Image<T>,
        convert: impl Fn(T) -> f32 + Sync,
        restore: impl Fn(&Dictionary<f32>, &Image<f32>) -> Result<Image<f32>> + Sync,
        merge: impl Fn(&mut T, f32),
    ) -> Result<()> {
        let (image, dictionary, border) = (self.image, &self.dictionary, self.grid.size - 1);
        let (height, width, channels) = image.shape;
        let cut = |side: usize, step: usize| {
            (0..side).step_by(step).map(move |first| first..side.min(first + step))
        };
        let widened = |range: &Range<usize>, side: usize| {
            range.start.saturating_sub(border)..side.min(range.end + border)
        };
        let tiles: Vec<_> = cut(height, TILE.0)
            .flat_map(|rows| cut(width, TILE.1).map(move |columns| (rows.clone(), columns)))
            .collect();
        let restore_tile = |(rows, columns): &(Range<usize>, Range<usize>)| {
            let (rows, columns) = (widened(rows, height), widened(columns, width));
            let values =
                rows.clone().flat_map(|row| image.line(row, &columns)).map(|&x| convert(x));
            restore(
                dictionary,
                &Image { values: values.collect(), shape: (rows.len(), columns.len(), channels) },
            )
        };
        let per_round = TILES_PER_ROUND * rayon::current_num_threads();
        let rounds = tiles.len().div_ceil(per_round);
        for (round, tiles) in tiles.chunks(per_round).enumerate() {
            if self.report.stop != Stop::Completed {
                break;
            }
            let restored: Result<Vec<_>> =
                tiles.par_iter().with_max_len(1).map(restore_tile).collect();
            for ((rows, columns), tile) in tiles.iter().zip(restored?) {
                let (top, left) =
                    (widened(rows, height).start, columns.start - widened(columns, width).start);
                for row in rows.clone() {
                    let (first, line) = (
                        out.offset(row, columns.start),
                        tile.line(row - top, &(left..left + columns.len())),
                    );
                    out.values[first..]
                        .iter_mut()
                        .zip(line)
                        .for_each(|(out, &value)| merge(out, value));
                }
            }
            let share =
                1.0 - (1.0 - self.learning_share) * (rounds - round - 1) as f64 / rounds as f64;
            self.report.stop =
                self.monitor.advance(share, self.report.residual).unwrap_or(Stop::Completed);
        }
        Ok(())
    }

    pub(super) fn finish(self, image: Image<T>, sigma: Option<f64>) -> Result<Restored<T>> {
        let dictionary = Dictionary::new(scaled::<f32, T>(self.dictionary.atoms(), 1.0))?;
        let restored = Restored {
            image,
            dictionary,
            patch_size: self.grid.size,
            sigma,
            report: self.report.clone(),
        };
        self.monitor.finish(self.report, restored)
    }
}

/// The overcomplete DCT for brightness, and a DCT basis for each contrast between the channels.
fn cosine_atoms(size: usize, channels: usize, atoms: usize) -> Result<Mat<f32>> {
    let (pixels, colours) = (size * size, dct::cosines(channels, channels));
    let (fine, basis) = (
        dct::overcomplete::<f64>((size, size), atoms)?,
        dct::overcomplete::<f64>((size, size), pixels)?,
    );
    Ok(Mat::from_fn(atoms + (channels - 1) * pixels, pixels * channels, |atom, at| {
        let (pattern, row, colour): (MatRef<'_, f64>, _, _) = match atom.checked_sub(atoms) {
            None => (fine.as_ref(), atom, 0),
            Some(extra) => (basis.as_ref(), extra % pixels, 1 + extra / pixels),
        };
        (pattern[(row, at / channels)] * colours[colour][at % channels]) as f32
    }))
}
