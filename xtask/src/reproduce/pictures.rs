//! Contact sheets for the report.

use matrix_io::{MatRef, Raster};

const MARGIN: usize = 4;

/// A grid of `(rows, columns)` tiles, each `(height, width)` pixels enlarged `zoom` times.
///
/// `grey(row, column, y, x)` gives a pixel of a tile, from 0 for black to 1 for white.
pub(super) fn sheet(
    (rows, columns): (usize, usize),
    (height, width): (usize, usize),
    zoom: usize,
    grey: impl Fn(usize, usize, usize, usize) -> f64,
) -> Raster<f32> {
    let (down, across) = (height * zoom + MARGIN, width * zoom + MARGIN);
    Raster::from_fn(rows * down - MARGIN, columns * across - MARGIN, |i, j| {
        let (y, x) = (i % down / zoom, j % across / zoom);
        if y < height && x < width { grey(i / down, j / across, y, x) } else { 1.0 }
    })
}

/// Some frames of a clip of this `width`, their background, and their foreground at twice the contrast.
pub(super) fn separation(width: usize, shown: [MatRef<'_, f64>; 3]) -> Raster<f32> {
    let ((frames, pixels), columns) = (shown[0].shape(), 960 / width);
    sheet((3, columns), (pixels / width, width), 1, |k, column, y, x| {
        let value = shown[k][((2 * column + 1) * frames / (2 * columns), y * width + x)];
        if k == 2 { value.abs() / 128.0 } else { value / 255.0 }
    })
}

/// The magnitudes of each square matrix, side by side, with `white` as white.
pub(super) fn magnitudes(matrices: &[MatRef<'_, f64>], white: f64, zoom: usize) -> Raster<f32> {
    sheet((1, matrices.len()), matrices[0].shape(), zoom, |_, k, y, x| {
        matrices[k][(y, x)].abs() / white
    })
}

/// Each column of `signals` as a curve in a band of its own.
pub(super) fn traces(signals: MatRef<'_, f64>, width: usize) -> Raster<f32> {
    const HEIGHT: usize = 60;
    let peaks = Vec::from_iter(signals.col_iter().map(|signal| signal.norm_max()));
    let sample = |x: usize| (x * signals.nrows() / width).min(signals.nrows() - 1);
    sheet((signals.ncols(), 1), (HEIGHT, width), 1, |k, _, y, x| {
        let lines = (sample(x)..=sample(x + 1))
            .map(|i| (0.5 - 0.49 * signals[(i, k)] / peaks[k]) * HEIGHT as f64);
        let (top, bottom) = lines.fold((HEIGHT, 0), |(top, bottom), line| {
            (top.min(line as usize), bottom.max(line as usize))
        });
        f64::from(y < top || y > bottom)
    })
}
