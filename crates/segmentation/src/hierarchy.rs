//! Merging neighbours, the cheapest pair first, until one region is left.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use core_linalg::Mat;

use crate::{
    features::{Histogram, distance, roots},
    regions::{Border, Borders},
};

/// A contrast in Lab and a squared distance in the embedding, below which less makes no odds.
const FLOORS: (f64, f64) = (1.0, 0.1);

/// Two regions that became one, which is numbered after all earlier ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merge {
    pub(crate) pair: [u32; 2],
    /// The highest cost so far.
    pub(crate) cost: f64,
}

struct Region {
    counts: Histogram,
    roots: Histogram,
    /// Its share of the image.
    area: f64,
    /// The root of the image's pixels, which is the unit of length.
    side: f64,
    /// Its mean place in the embedding.
    place: Vec<f64>,
    borders: BTreeMap<u32, Border>,
}

impl Region {
    /// Large regions that differ, along a clear and short border, far apart in the embedding, cost
    /// most. The powers were tuned on photographs.
    fn cost(&self, other: &Self, border: Border) -> f64 {
        let size = self.area * other.area / (self.area + other.area);
        let apart: f64 = self.place.iter().zip(&other.place).map(|(a, b)| (a - b).powi(2)).sum();
        let (shape, contrast) = (size.powi(3) / border.length, border.contrast / border.length);
        let thick = self.area.min(other.area) / border.length * self.side;
        distance(&self.roots, &other.roots, thick)
            * (contrast + FLOORS.0)
            * ((apart + FLOORS.1) * shape.sqrt()).sqrt()
    }

    fn joined(mut self, other: Self) -> Self {
        let area = self.area + other.area;
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.place
            .iter_mut()
            .zip(other.place)
            .for_each(|(x, y)| *x += (y - *x) * other.area / area);
        other
            .borders
            .into_iter()
            .for_each(|(beside, border)| *self.borders.entry(beside).or_default() += border);
        Self { roots: roots(&self.counts), area, ..self }
    }
}

/// `places` has a column for each superpixel.
pub(crate) fn merges(
    counts: &[Histogram],
    sizes: &[usize],
    borders: &Borders,
    places: &Mat<f64>,
) -> Vec<Merge> {
    let total = sizes.iter().sum::<usize>() as f64;
    let region = |(at, &counts): (usize, &Histogram)| {
        let (area, place) = (sizes[at] as f64 / total, places.col(at).iter().copied().collect());
        Region {
            roots: roots(&counts),
            counts,
            area,
            side: total.sqrt(),
            place,
            borders: BTreeMap::new(),
        }
    };
    let (mut first, mut offers) =
        (Vec::from_iter(counts.iter().enumerate().map(region)), BinaryHeap::new());
    for (&[a, b], &Border { length, contrast }) in borders {
        // In units of the image's side, so that its size does not matter.
        let border = Border { length: length / total.sqrt(), contrast: contrast / total.sqrt() };
        offers
            .push(Reverse((first[a as usize].cost(&first[b as usize], border).to_bits(), [a, b])));
        first[a as usize].borders.insert(b, border);
        first[b as usize].borders.insert(a, border);
    }

    let (mut regions, mut merges) =
        (Vec::from_iter(first.into_iter().map(Some)), Vec::<Merge>::new());
    while let Some(Reverse((cost, pair))) = offers.pop() {
        if pair.iter().any(|&old| regions[old as usize].is_none()) {
            continue;
        }
        let [Some(a), Some(b)] = pair.map(|old| regions[old as usize].take()) else { continue };
        let (mut joined, new) = (a.joined(b), regions.len() as u32);
        joined.borders.retain(|beside, _| !pair.contains(beside));
        for (&beside, &border) in &joined.borders {
            let Some(other) = &mut regions[beside as usize] else { continue };
            other.borders.retain(|old, _| !pair.contains(old));
            other.borders.insert(new, border);
            offers.push(Reverse((joined.cost(other, border).to_bits(), [beside, new])));
        }
        regions.push(Some(joined));
        merges.push(Merge {
            pair,
            cost: f64::from_bits(cost).max(merges.last().map_or(0.0, |last| last.cost)),
        });
    }
    merges
}

/// The region of each of so many `superpixels` after these `merges`.
pub(crate) fn groups(superpixels: usize, merges: &[Merge]) -> Vec<u32> {
    let mut groups = Vec::from_iter(0..(superpixels + merges.len()) as u32);
    for (step, merge) in merges.iter().enumerate().rev() {
        merge.pair.iter().for_each(|&old| groups[old as usize] = groups[superpixels + step]);
    }
    groups.truncate(superpixels);
    groups
}
