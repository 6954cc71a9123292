//! One parallel pass over the panels of a wide matrix M, collecting the little that a route needs.
//!
//! The columns are dealt to a few lanes. Each lane has its own sums, and the lanes are
//! added in order, so the result does not depend on which thread ran which.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use faer::{Accum, Mat, MatMut, MatRef, unzip, zip};

use crate::{
    Real, Result,
    factor::{symmetric_eigenvalues, triangular_factor},
    memory, panel,
    product::{beside, gram_into, multiply_into, scaled},
};

/// The lanes' sums may together hold this many entries, or half as many as M if that is more.
const SUMS_BUDGET: usize = 1 << 21;
/// Products with fewer columns than this run well below full speed.
const NARROWEST_PANEL: usize = 96;

/// What a pass collects.
pub(super) enum Probe<T> {
    Nothing,
    /// For this Q: B = Qᵀ·M, B·Bᵀ and M·Bᵀ.
    Block(Mat<T>),
    /// M·Mᵀ.
    Gram,
    /// For these leading left vectors U and C = Uᵀ·M: the Gram matrix of U·C − M stacked on C, in
    /// `T`. It gives M·Mᵀ without the rounding of the largest singular values.
    DeflatedGram(Mat<T>),
    /// R, where Mᵀ = Q·R.
    Triangle,
}

/// Where a panel lies, and the buffers for making it.
pub(super) struct Panel<'a, T> {
    /// Its entries in M, counted column by column.
    pub(super) entries: Range<usize>,
    /// Its columns, counted from the first of its lane.
    pub(super) columns_in_lane: Range<usize>,
    /// Takes the panel of M.
    pub(super) values: &'a mut [T],
}

pub(super) struct Sketcher<T> {
    rows: usize,
    columns: usize,
    probe: Probe<T>,
    lanes: Vec<Lane<T>>,
    /// Buffers that no lane is using. There are only as many as lanes have run at once.
    idle: Mutex<Vec<Buffers<T>>>,
    /// B, under a block probe.
    pub(super) projection: Vec<T>,
}

impl<T: Real> Sketcher<T> {
    pub(super) fn new(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            probe: Probe::Nothing,
            lanes: Vec::new(),
            idle: Mutex::default(),
            projection: Vec::new(),
        }
    }

    pub(super) fn probe(&self) -> &Probe<T> {
        &self.probe
    }

    /// Frees the probe's memory before the next one is made.
    pub(super) fn forget_probe(&mut self) {
        self.probe = Probe::Nothing;
    }

    /// Sets what the next pass collects.
    pub(super) fn aim(&mut self, probe: Probe<T>) {
        let sum_columns = match &probe {
            Probe::Nothing => 1,
            Probe::Block(block) => block.ncols(),
            Probe::Gram | Probe::DeflatedGram(_) | Probe::Triangle => self.rows,
        };
        let affordable = SUMS_BUDGET.max(self.rows * self.columns / 2) / (self.rows * sum_columns);
        let useful = affordable.min(self.columns.div_ceil(self.panel_width())).max(1);
        // Up to this many threads get the same lanes, and so the same bits.
        let usual = if 32 * sum_columns <= self.columns { 4 } else { 2 };
        let count = (1 << useful.ilog2()).min(rayon::current_num_threads().max(usual));
        self.lanes.resize_with(self.columns.div_ceil(self.columns.div_ceil(count)), Lane::new);
        self.probe = probe;
    }

    fn panel_width(&self) -> usize {
        (panel::length(self.rows) / self.rows).max(NARROWEST_PANEL)
    }

    /// The columns of each lane but the last.
    pub(super) fn lane_width(&self) -> usize {
        self.columns.div_ceil(self.lanes.len())
    }

    /// Has `produce` make each panel, with its lane's item of `shares`, and probes it.
    pub(super) fn pass<Share: Send, R: Send>(
        &mut self,
        shares: impl Iterator<Item = Share>,
        produce: impl Fn(&mut Share, Panel<'_, T>) -> R + Sync,
    ) -> Vec<R> {
        let (rows, lane_width, widest) = (self.rows, self.lane_width(), self.panel_width());
        let (probe, idle) = (&self.probe, &self.idle);
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let height = if let Probe::Block(block) = probe { block.ncols() } else { 0 };
        let projection = resized(&mut self.projection, height, self.columns);
        let lanes = self.lanes.iter_mut().zip(column_chunks(projection, lane_width));

        let results = crate::parallel::map(
            lanes.zip(shares).enumerate(),
            |(index, ((lane, mut out), mut share))| {
                let width = out.ncols().div_ceil(out.ncols().div_ceil(widest)).next_multiple_of(8);
                let mut results = Vec::with_capacity(out.ncols().div_ceil(width));
                let mut buffers = idle().pop().unwrap_or_else(Buffers::new);
                for start in (0..out.ncols()).step_by(width) {
                    let columns = start..out.ncols().min(start + width);
                    let (first, length) =
                        ((index * lane_width + start) * rows, columns.len() * rows);
                    buffers.panel.resize(length, T::zero());
                    let panel = Panel {
                        entries: first..first + length,
                        columns_in_lane: columns.clone(),
                        values: &mut buffers.panel,
                    };
                    results.push(produce(&mut share, panel));
                    lane.absorb(probe, &mut buffers, out.as_mut().get_mut(.., columns), start == 0);
                }
                idle().push(buffers);
                results
            },
        );
        results.into_iter().flatten().collect()
    }

    /// A pass that only probes the matrix that `fill` writes.
    pub(super) fn read(&mut self, fill: impl Fn(Range<usize>, &mut [T]) + Sync) {
        self.pass(0..self.lanes.len(), |_, panel| fill(panel.entries, panel.values));
    }

    /// The lower triangle of M·Mᵀ, or of B·Bᵀ under a block probe. Call it once after a pass.
    pub(super) fn gram(&mut self) -> &mut Mat<f64> {
        let (first, others) = self.lanes.split_at_mut(1);
        others.iter().for_each(|lane| first[0].square += &lane.square);
        &mut first[0].square
    }

    /// M·Bᵀ, or the stack's Gram matrix under a deflated probe. Call it once after a pass.
    pub(super) fn image(&mut self) -> Mat<f64> {
        let (first, others) = self.lanes.split_at_mut(1);
        others.iter().for_each(|lane| first[0].image += &lane.image);
        scaled(first[0].image.as_ref(), 1.0)
    }

    /// Rᵀ, or several side by side: it has the singular values and left vectors of M.
    pub(super) fn triangles(&self) -> Mat<f64> {
        let append = |all: Mat<f64>, lane: &Lane<T>| beside(all.as_ref(), lane.square.transpose());
        self.lanes.iter().fold(Mat::zeros(self.rows, 0), append)
    }
}

/// `buffer` as a column-major matrix of the given shape, with stale contents.
pub(super) fn resized<T: Real>(buffer: &mut Vec<T>, rows: usize, columns: usize) -> MatMut<'_, T> {
    buffer.resize(rows * columns, T::zero());
    MatMut::from_column_major_slice_mut(buffer, rows, columns)
}

struct Buffers<T> {
    panel: Vec<T>,
    widened: Vec<f64>,
    stack: Mat<T>,
}

impl<T> Buffers<T> {
    fn new() -> Self {
        Self { panel: Vec::new(), widened: Vec::new(), stack: Mat::new() }
    }
}

struct Lane<T> {
    /// A Gram matrix or a triangular factor.
    square: Mat<f64>,
    image: Mat<T>,
}

impl<T: Real> Lane<T> {
    fn new() -> Self {
        Self { square: Mat::new(), image: Mat::new() }
    }

    fn absorb(
        &mut self,
        probe: &Probe<T>,
        buffers: &mut Buffers<T>,
        mut projection: MatMut<'_, T>,
        first: bool,
    ) {
        let (rows, columns) = (buffers.panel.len() / projection.ncols(), projection.ncols());
        let panel = MatRef::from_column_major_slice(&buffers.panel, rows, columns);
        let accum = if first { Accum::Replace } else { Accum::Add };
        let mut add_gram = |matrix: MatRef<'_, T>| {
            let size = matrix.nrows();
            if self.square.shape() != (size, size) {
                self.square = memory::zero_matrix(size, size);
            }
            gram_into(self.square.as_mut(), accum, T::widen_view(matrix, &mut buffers.widened));
        };
        match probe {
            Probe::Nothing => {}
            Probe::Gram => add_gram(panel),
            Probe::Block(block) => {
                multiply_into(projection.as_mut(), Accum::Replace, block.transpose(), panel);
                add_gram(projection.as_ref());
                self.image.resize_with(rows, block.ncols(), |_, _| T::zero());
                multiply_into(self.image.as_mut(), accum, panel, projection.as_ref().transpose());
            }
            Probe::DeflatedGram(leading) => {
                let height = rows + leading.ncols();
                buffers.stack.resize_with(height, columns, |_, _| T::zero());
                self.image.resize_with(height, height, |_, _| T::zero());
                let (mut rest, mut top) = buffers.stack.split_at_row_mut(rows);
                multiply_into(top.as_mut(), Accum::Replace, leading.transpose(), panel);
                zip!(&mut rest, panel).for_each(|unzip!(rest, value)| *rest = -*value);
                multiply_into(rest, Accum::Add, leading.as_ref(), top.as_ref());
                gram_into(self.image.as_mut(), accum, buffers.stack.as_ref());
            }
            Probe::Triangle => {
                let so_far = if first { Mat::zeros(0, rows) } else { self.square.clone() };
                let joined = beside(so_far.transpose(), T::widen_view(panel, &mut buffers.widened));
                self.square = triangular_factor(joined.transpose());
            }
        }
    }
}

/// The lower triangle of M·Mᵀ, for the `rows` x `columns` matrix M whose panels `fill` writes.
///
/// # Panics
///
/// If M is empty.
pub fn gram_of_panels(
    rows: usize,
    columns: usize,
    fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Mat<f64> {
    let mut sketcher = Sketcher::new(rows, columns);
    sketcher.aim(Probe::Gram);
    sketcher.read(fill);
    std::mem::replace(sketcher.gram(), Mat::new())
}

/// ‖M‖₂ to rounding, for the same M. Unlike power iteration it is no underestimate, so a proof may
/// rest on it.
///
/// # Errors
///
/// M has an entry that is not finite, or whose square is not.
///
/// # Panics
///
/// If M is empty.
pub fn spectral_norm_of_panels(
    rows: usize,
    columns: usize,
    fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Result<f64> {
    Ok(symmetric_eigenvalues(gram_of_panels(rows, columns, fill).as_ref())?[0].sqrt())
}

/// The columns of `matrix`, `width` at a time.
pub(super) fn column_chunks<T>(
    matrix: MatMut<'_, T>,
    width: usize,
) -> impl Iterator<Item = MatMut<'_, T>> {
    let mut rest = Some(matrix);
    std::iter::from_fn(move || {
        let matrix = rest.take().filter(|matrix| matrix.ncols() > 0)?;
        let split = width.min(matrix.ncols());
        let (chunk, after) = matrix.split_at_col_mut(split);
        rest = Some(after);
        Some(chunk)
    })
}
