//! The lower triangle of a kernel matrix, in tiles.

use std::ops::Range;

use core_linalg::{
    Mat, MatRef,
    faer::{Accum, MatMut},
    panel,
    product::multiply_into,
};
use rayon::prelude::*;

use super::anchors::{Anchors, TILE, squares};
use crate::{blocks::fold, data::Data};

/// For each run of samples, its values with all anchors up to its own: samples x anchors.
pub(super) struct Triangle {
    strips: Vec<Vec<f64>>,
    size: usize,
}

impl Triangle {
    /// The `anchors` are all samples of `data`.
    pub(super) fn new(anchors: &Anchors, data: Data<'_>) -> Self {
        let size = anchors.count();
        let strip = |at: usize| {
            let (rows, mut buffer) = (span(at, size), Vec::new());
            let samples = data.read(rows.clone(), &anchors.space.frame, &mut buffer);
            let (squares, mut values) =
                (squares(samples.as_ref()), panel::zeros(rows.len() * rows.end));
            for (at, tile) in values.chunks_mut(rows.len() * TILE).enumerate() {
                let out =
                    MatMut::from_column_major_slice_mut(tile, rows.len(), span(at, size).len());
                anchors.fill((samples.as_ref(), &squares), span(at, size), out);
            }
            values
        };
        Self {
            strips: (0..size.div_ceil(TILE)).into_par_iter().with_max_len(1).map(strip).collect(),
            size,
        }
    }

    /// K · `block`. Each tile serves both of its places while it is in cache.
    pub(super) fn times(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        // Transposed, the products pack the narrow block and only stream the tiles.
        let (count, lines) = (self.strips.len(), block.transpose().to_owned());
        // Taking strips from both ends in turn evens out the work.
        let of_strips = |turns: Range<usize>| {
            let mut out = Mat::zeros(block.ncols(), self.size);
            let mut add = |to: &Range<usize>, from: &Range<usize>, tile| {
                multiply_into(
                    out.get_mut(.., to.clone()),
                    Accum::Add,
                    lines.get(.., from.clone()),
                    tile,
                );
            };
            for at in turns.map(|turn| if turn % 2 == 0 { turn / 2 } else { count - 1 - turn / 2 })
            {
                let rows = span(at, self.size);
                for (other, tile) in self.strips[at].chunks(rows.len() * TILE).enumerate() {
                    let columns = span(other, self.size);
                    let tile = MatRef::from_column_major_slice(tile, rows.len(), columns.len());
                    add(&columns, &rows, tile);
                    if other < at {
                        add(&rows, &columns, tile.transpose());
                    }
                }
            }
            out
        };
        fold(0..count, count.div_ceil(8).max(2), &of_strips, &|low, high| low + high)
            .transpose()
            .to_owned()
    }

    /// The largest magnitude on the diagonal and beside it, which sets the rounding.
    pub(super) fn scale(&self) -> f64 {
        let of_strip = |(at, strip): (usize, &Vec<f64>)| {
            let own = &strip[strip.len() - span(at, self.size).len().pow(2)..];
            crate::algebra::largest(own.iter().map(|value| value.abs()))
        };
        crate::algebra::largest(self.strips.iter().enumerate().map(of_strip))
    }
}

fn span(tile: usize, size: usize) -> Range<usize> {
    tile * TILE..size.min((tile + 1) * TILE)
}
