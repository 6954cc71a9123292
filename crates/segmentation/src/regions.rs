//! A label for each pixel.

use std::collections::{BTreeMap, HashMap};

use cluster::{Graph, Sparse};
use core_linalg::{Result, check};

use crate::{Level, Pixels};

/// An image's regions, numbered from 0 in reading order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    labels: Vec<u32>,
    shape: (usize, usize),
    count: usize,
}

impl Regions {
    /// Takes any `labels`, line by line, and numbers them anew.
    ///
    /// # Errors
    ///
    /// There are none, or they do not fit the `shape`.
    pub fn new(labels: impl IntoIterator<Item = usize>, shape: (usize, usize)) -> Result<Self> {
        let mut numbers = HashMap::new();
        let number = |label| {
            let next = numbers.len() as u32;
            *numbers.entry(label).or_insert(next)
        };
        let labels = Vec::from_iter(labels.into_iter().map(number));
        check::count("the number of labels", labels.len(), u32::MAX as usize)?;
        check::size("the number of labels", labels.len(), shape.0.saturating_mul(shape.1))?;
        Ok(Self { labels, shape, count: numbers.len() })
    }

    /// From `labels` below `bound`. Also returns the label that each region had.
    pub(crate) fn numbered(
        mut labels: Vec<u32>,
        shape: (usize, usize),
        bound: usize,
    ) -> (Self, Vec<u32>) {
        let (mut numbers, mut former) = (vec![u32::MAX; bound], Vec::new());
        for label in &mut labels {
            if numbers[*label as usize] == u32::MAX {
                numbers[*label as usize] = former.len() as u32;
                former.push(*label);
            }
            *label = numbers[*label as usize];
        }
        (Self { labels, shape, count: former.len() }, former)
    }

    /// The region of each pixel, line by line.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The height and the width.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The number of regions.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The pixels in each region.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.labels.chunk_by(u32::eq).for_each(|run| sizes[run[0] as usize] += run.len());
        sizes
    }

    /// The graph that links regions by the length of their common border, up to a common factor.
    ///
    /// # Errors
    ///
    /// There are over 2²⁸ regions.
    pub fn adjacency(&self) -> Result<Graph> {
        adjacency(self.count, &self.borders(|_, _| 0.0))
    }

    /// For each pixel, whether the one to its right or below it lies in another region.
    pub fn boundaries(&self) -> Vec<bool> {
        let mut marks = vec![false; self.labels.len()];
        self.for_crossings(|pixel, _| marks[pixel] = true);
        marks
    }

    /// The `image` as sRGB from 0 to 1, with the boundaries drawn in yellow and black.
    ///
    /// # Errors
    ///
    /// It has another height or width.
    pub fn overlay<T: Level>(&self, image: Pixels<'_, T>) -> Result<Vec<f32>> {
        let (mut colours, (height, width)) = (self.colours(image)?, self.shape);
        let thickness = 1 + height.max(width) / 1500;
        self.for_crossings(|a, b| {
            for step in (0..thickness).map(|step| step * (b - a)) {
                colours[a.saturating_sub(step)] = [1.0, 1.0, 0.0];
                colours[(b + step).min(height * width - 1)] = [0.0; 3];
            }
        });
        Ok(colours.into_flattened())
    }

    /// The `image` as sRGB from 0 to 1, with each region in its mean colour.
    ///
    /// # Errors
    ///
    /// It has another height or width.
    pub fn mean_colours<T: Level>(&self, image: Pixels<'_, T>) -> Result<Vec<f32>> {
        let (mut colours, sizes, mut sums) =
            (self.colours(image)?, self.sizes(), vec![[0.0; 3]; self.count]);
        for (colour, &label) in colours.iter().zip(&self.labels) {
            (0..3).for_each(|c| sums[label as usize][c] += f64::from(colour[c]));
        }
        for (colour, &label) in colours.iter_mut().zip(&self.labels) {
            *colour = sums[label as usize].map(|sum| (sum / sizes[label as usize] as f64) as f32);
        }
        Ok(colours.into_flattened())
    }

    fn colours<T: Level>(&self, image: Pixels<'_, T>) -> Result<Vec<[f32; 3]>> {
        self.check((image.shape().0, image.shape().1))?;
        let mut colours = vec![[0.0; 3]; self.labels.len()];
        let lines = colours.chunks_exact_mut(self.shape.1).enumerate();
        lines.for_each(|(y, line)| crate::pixels::Source::line(&image, y, line));
        Ok(colours)
    }

    pub(crate) fn check(&self, (height, width): (usize, usize)) -> Result<()> {
        check::size("the height of the image", height, self.shape.0)?;
        check::size("the width of the image", width, self.shape.1)
    }

    /// Each region replaced by its entry of `groups`.
    pub(crate) fn grouped(&self, groups: &[u32]) -> Self {
        let labels = self.labels.iter().map(|&label| groups[label as usize]).collect();
        Self::numbered(labels, self.shape, groups.iter().max().map_or(0, |&last| last as usize + 1))
            .0
    }

    /// Visits each pixel whose right or lower neighbour lies in another region, with that neighbour.
    pub(crate) fn for_crossings(&self, mut visit: impl FnMut(usize, usize)) {
        let (height, width) = self.shape;
        for (y, line) in self.labels.chunks_exact(width).enumerate() {
            let below = &self.labels[(y + 1).min(height - 1) * width..][..width];
            for (x, pixel) in (y * width..).take(width).enumerate() {
                if line[x] != line[(x + 1).min(width - 1)] {
                    visit(pixel, pixel + 1);
                }
                if line[x] != below[x] {
                    visit(pixel, pixel + width);
                }
            }
        }
    }

    /// The borders under some `contrast` of two pixels.
    pub(crate) fn borders(&self, contrast: impl Fn(usize, usize) -> f64) -> Borders {
        let mut lists = vec![Vec::<(u32, Border)>::new(); self.count];
        self.for_crossings(|a, b| {
            let (low, high) =
                (self.labels[a].min(self.labels[b]), self.labels[a].max(self.labels[b]));
            let (list, step) =
                (&mut lists[low as usize], Border { length: 1.0, contrast: contrast(a, b) });
            // A border tends to go on where it last was. Older entries are merged below.
            match list.iter_mut().rev().take(16).find(|entry| entry.0 == high) {
                Some(entry) => entry.1 += step,
                None => list.push((high, step)),
            }
        });
        let mut borders = Borders::new();
        for (low, list) in (0..).zip(lists) {
            list.into_iter()
                .for_each(|(high, border)| *borders.entry([low, high]).or_default() += border);
        }
        borders
    }
}

/// The border of each pair of regions that touch, the lower first.
pub(crate) type Borders = BTreeMap<[u32; 2], Border>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Border {
    pub(crate) length: f64,
    /// Summed along it.
    pub(crate) contrast: f64,
}

impl std::ops::AddAssign for Border {
    fn add_assign(&mut self, other: Self) {
        (self.length, self.contrast) = (self.length + other.length, self.contrast + other.contrast);
    }
}

pub(crate) fn adjacency(regions: usize, borders: &Borders) -> Result<Graph> {
    graph_of(regions, borders.iter().map(|(&pair, border)| (pair, border.length)))
}

/// The graph with these `edges`, each given once.
pub(crate) fn graph_of(
    vertices: usize,
    edges: impl Iterator<Item = ([u32; 2], f64)>,
) -> Result<Graph> {
    let triplets = Vec::from_iter(edges.map(|([a, b], weight)| (a as usize, b as usize, weight)));
    Graph::from_sparse(&Sparse::from_triplets((vertices, vertices), &triplets)?)
}
