//! A dense array with any number of axes, and how it becomes a matrix.

use std::fmt;
use std::ops::Index;

use crate::data::Order;
use crate::{Data, Frames, Real};

/// A dense array with any number of axes, from [`Reader::read_array`](crate::Reader::read_array).
///
/// `array[[i, j, k]]` is NumPy's `array[i, j, k]` and MATLAB's `array(i + 1, j + 1, k + 1)`.
#[derive(Clone)]
pub struct Array<T> {
    pub(crate) values: Vec<T>,
    pub(crate) shape: Vec<usize>,
    pub(crate) order: Order,
    pub(crate) description: String,
}

impl<T> Array<T> {
    /// The length along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The value at `place`; `None` if that is outside the array or has another number of axes.
    pub fn get(&self, place: &[usize]) -> Option<&T> {
        if place.len() != self.shape.len() {
            return None;
        }
        let step = |offset, (&index, &length)| (index < length).then(|| offset * length + index);
        let mut axes = place.iter().zip(&self.shape);
        let offset: usize = match self.order {
            Order::RowMajor => axes.try_fold(0, step)?,
            Order::ColumnMajor => axes.try_rfold(0, step)?,
        };
        self.values.get(offset)
    }

    pub(crate) fn transposed(mut self) -> Self {
        self.shape.reverse();
        Self { order: self.order.flipped(), ..self }
    }
}

impl<T: Real> Array<T> {
    /// The matrix with a row for each index along the first axis.
    pub(crate) fn into_matrix(self) -> Data<T> {
        let Self { mut values, shape, order, mut description } = self;
        let rows = shape.first().copied().unwrap_or(1);
        let columns = shape.iter().skip(1).product();
        let mut frames = None;
        if let [count, height, width] = shape[..] {
            if order == Order::ColumnMajor {
                order_pixels_by_row(&mut values, height, width);
            }
            description = format!("{count} frames of {height} x {width}, {description}");
            let names = (0..count).map(|frame| frame.to_string()).collect();
            frames = Some(Frames { height, width, white: white_level(&values), names });
        }
        Data { frames, ..Data::new(values, (rows, columns), order, description) }
    }
}

impl<T> From<Data<T>> for Array<T> {
    fn from(Data { values, rows, columns, order, description, .. }: Data<T>) -> Self {
        Self { values, shape: vec![rows, columns], order, description }
    }
}

/// Panics where [`Array::get`] gives `None`.
impl<T, const AXES: usize> Index<[usize; AXES]> for Array<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, place: [usize; AXES]) -> &T {
        let Some(value) = self.get(&place) else {
            panic!("{place:?} is not in an array of shape {:?}", self.shape);
        };
        value
    }
}

/// Leaves out the values, of which there may be billions.
impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Array").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// Moves the columns of a column-major stack of frames, one for each pixel, from
/// column-by-column to row-by-row pixel order. Following each cycle avoids a second copy.
fn order_pixels_by_row<T>(values: &mut [T], height: usize, width: usize) {
    let frames = values.len() / (height * width);
    let destination = |pixel: usize| pixel % height * width + pixel / height;
    let mut placed = vec![false; height * width];
    for start in 0..placed.len() {
        let mut pixel = destination(start);
        while pixel > start && !placed[pixel] {
            let (before, after) = values.split_at_mut(pixel * frames);
            before[start * frames..][..frames].swap_with_slice(&mut after[..frames]);
            placed[pixel] = true;
            pixel = destination(pixel);
        }
    }
}

fn white_level<T: Real>(values: &[T]) -> f64 {
    let finite = values.iter().map(|value| value.widen()).filter(|value| value.is_finite());
    let largest = finite.fold(0.0, f64::max);
    if largest > 0.0 { largest } else { 1.0 }
}
