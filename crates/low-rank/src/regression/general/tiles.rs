//! The matrices of the size of X, cut into tiles so that tall and wide data both stay in cache.

use std::ops::Range;

use core_linalg::{
    Mat, MatMut, MatRef, Real,
    faer::Accum,
    panel,
    product::{multiply_into, scale_columns},
    simd::{self, Tally},
};
use rayon::prelude::*;

use super::kernels::{Absorb, Distance};
use crate::regression::Problem;

/// A tile's share of a product has as many rows as W, so tiles are at least this much taller.
const ROWS_PER_RANK: usize = 8;
const SHORTEST: usize = 512;
/// Products with fewer columns than this run well below full speed.
const NARROWEST: usize = 96;

pub(super) struct Tile<W> {
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
    /// Its part of X and of V, column by column.
    pub(super) data: Vec<W>,
    pub(super) state: Vec<W>,
}

impl<W: Real> Tile<W> {
    /// `buffer` with this tile of `left` · `right`.
    pub(super) fn product<'b, U: Real>(
        &self,
        left: MatRef<'_, U>,
        right: MatRef<'_, U>,
        buffer: &'b mut Vec<U>,
    ) -> &'b mut [U] {
        buffer.resize(self.data.len(), U::zero());
        let out = MatMut::from_column_major_slice_mut(buffer, self.rows.len(), self.columns.len());
        let (left, right) = (left.get(self.rows.clone(), ..), right.get(.., self.columns.clone()));
        multiply_into(out, Accum::Replace, left, right);
        buffer
    }

    /// This tile's share of `left`ᵀ · M, where `values` is its part of M.
    pub(super) fn share_into<U: Real>(
        &self,
        left: MatRef<'_, U>,
        values: &[U],
        out: MatMut<'_, U>,
    ) {
        let part = MatRef::from_column_major_slice(values, self.rows.len(), self.columns.len());
        multiply_into(out, Accum::Replace, left.get(self.rows.clone(), ..).transpose(), part);
    }
}

pub(super) struct Tiles<W> {
    /// Band after band of rows, each from left to right.
    pub(super) tiles: Vec<Tile<W>>,
    /// BΣ.
    atoms: Mat<W>,
    /// Each band's share of C, side by side. The first holds their sum.
    shares: Vec<W>,
    count: usize,
}

impl<W: Real> Tiles<W> {
    /// With V = 0.
    pub(super) fn new<T: Real>(problem: &Problem<'_, T>) -> Self {
        let ((rows, count), rank) = (problem.samples.shape(), problem.rank());
        let even = |length: usize, most: usize| length.div_ceil(length.div_ceil(most));
        let height = even(rows, SHORTEST.max(ROWS_PER_RANK * rank));
        let width = even(count, NARROWEST.max(panel::length(height) / height));
        let (bands, across) = (rows.div_ceil(height), count.div_ceil(width));
        let tile = |index: usize| {
            let (top, left) = (index / across * height, index % across * width);
            let (rows, columns) = (top..rows.min(top + height), left..count.min(left + width));
            let data =
                panel::pack(problem.samples.get(rows.clone(), columns.clone()), problem.entry());
            Tile { rows, columns, state: vec![W::zero(); data.len()], data }
        };
        Self {
            tiles: (0..bands * across).into_par_iter().map(tile).collect(),
            atoms: scale_columns(problem.basis(), &problem.gains),
            shares: panel::zeros(bands * rank * count),
            count,
        }
    }

    /// C = ΣBᵀ(F + U − G), as of the last [`absorb`](Self::absorb).
    pub(super) fn pull(&self) -> &[W] {
        &self.shares[..self.atoms.ncols() * self.count]
    }

    /// Sets V to BΣW.
    pub(super) fn start_at(&mut self, free: MatRef<'_, W>) {
        self.tiles.par_iter_mut().for_each(|tile| {
            let mut state = std::mem::take(&mut tile.state);
            tile.product(self.atoms.as_ref(), free, &mut state);
            tile.state = state;
        });
    }

    /// Runs `kernel` against G = BΣW, and forms C while each tile is in cache.
    pub(super) fn absorb(&mut self, kernel: &Absorb<W>, free: MatRef<'_, W>) -> Tally<f64, 4> {
        let (atoms, rank) = (self.atoms.as_ref(), self.atoms.ncols());
        let shares =
            places(&mut self.shares, self.tiles.iter().map(|tile| rank * tile.columns.len()));
        let absorb_tile = |buffer: &mut Vec<W>, (tile, share): (&mut Tile<W>, &mut [W])| {
            let image = tile.product(atoms, free, buffer);
            let tally = simd::run(kernel, [&tile.data], [&mut tile.state, image]);
            tile.share_into(
                atoms,
                image,
                MatMut::from_column_major_slice_mut(share, rank, tile.columns.len()),
            );
            tally
        };
        let tallies: Vec<_> =
            self.tiles.par_iter_mut().zip(shares).map_init(Vec::new, absorb_tile).collect();
        add_bands(&mut self.shares, rank * self.count);
        tallies.into_iter().sum()
    }

    /// ‖X − BΣJ‖₁.
    pub(super) fn loss(&self, low_rank: MatRef<'_, W>) -> f64 {
        let distance = |buffer: &mut Vec<W>, tile: &Tile<W>| {
            simd::run(
                &Distance,
                [&tile.data, tile.product(self.atoms.as_ref(), low_rank, buffer)],
                [],
            )
            .sums[0]
        };
        self.tiles.par_iter().map_init(Vec::new, distance).collect::<Vec<_>>().iter().sum()
    }

    /// BᵀM, column by column, for the M whose tiles `fill` writes.
    pub(super) fn coordinates(
        &self,
        basis: MatRef<'_, f64>,
        fill: impl Fn(&Tile<W>, &mut Vec<f64>) + Sync,
    ) -> Vec<f64> {
        let (rank, mut all) = (basis.ncols(), panel::zeros(self.shares.len()));
        let shares = places(&mut all, self.tiles.iter().map(|tile| rank * tile.columns.len()));
        self.tiles.par_iter().zip(shares).for_each_init(Vec::new, |buffer, (tile, share)| {
            fill(tile, buffer);
            tile.share_into(
                basis,
                buffer,
                MatMut::from_column_major_slice_mut(share, rank, tile.columns.len()),
            );
        });
        add_bands(&mut all, rank * self.count);
        all.truncate(rank * self.count);
        all
    }
}

/// `values` cut into runs of these lengths.
fn places<U>(mut values: &mut [U], lengths: impl Iterator<Item = usize>) -> Vec<&mut [U]> {
    lengths.map(|length| values.split_off_mut(..length).unwrap_or_default()).collect()
}

/// Adds each later run of `length` entries to the first.
fn add_bands<U: Real>(shares: &mut [U], length: usize) {
    let (sum, others) = shares.split_at_mut(length);
    for band in others.chunks(length) {
        sum.iter_mut().zip(band).for_each(|(sum, &share)| *sum += share);
    }
}
