//! Making each superpixel one piece.

use std::{cmp::Reverse, collections::BinaryHeap};

use core_linalg::DisjointSets;

use crate::{
    Regions,
    lab::{Lab, squared_distance},
};

/// Each of `count` labels keeps its largest piece. The other pieces join a superpixel beside them,
/// those with the most similar colour first.
pub(crate) fn connected(image: &Lab, labels: &[u32], count: usize) -> Regions {
    let pieces = pieces(labels, (image.height, image.width));
    let sizes = pieces.sizes();
    let (mut colours, mut largest) = (vec![[0.0; 3]; pieces.count()], vec![None; count]);
    for (pixel, (&piece, &label)) in pieces.labels().iter().zip(labels).enumerate() {
        let (colour, best) = (&mut colours[piece as usize], &mut largest[label as usize]);
        colour.iter_mut().zip(image.at(pixel)).for_each(|(sum, value)| *sum += f64::from(value));
        if best.is_none_or(|best: u32| sizes[piece as usize] > sizes[best as usize]) {
            *best = Some(piece);
        }
    }
    let colour =
        |piece: u32| colours[piece as usize].map(|sum| (sum / sizes[piece as usize] as f64) as f32);

    let mut owners = vec![u32::MAX; pieces.count()];
    largest.iter().flatten().for_each(|&piece| owners[piece as usize] = piece);
    let mut beside = vec![Vec::new(); pieces.count()];
    pieces.for_crossings(|a, b| {
        for (from, to) in
            [(a, b), (b, a)].map(|(from, to)| (pieces.labels()[from] as usize, pieces.labels()[to]))
        {
            if owners[to as usize] == u32::MAX && beside[from].last() != Some(&to) {
                beside[from].push(to);
            }
        }
    });
    let offer = |owner, piece| {
        Reverse((squared_distance(colour(owner), colour(piece)).to_bits(), piece, owner))
    };
    let first = largest
        .iter()
        .flatten()
        .flat_map(|&owner| beside[owner as usize].iter().map(move |&piece| (owner, piece)));
    let mut offers = BinaryHeap::from_iter(first.map(|(owner, piece)| offer(owner, piece)));
    while let Some(Reverse((_, piece, owner))) = offers.pop() {
        if owners[piece as usize] == u32::MAX {
            owners[piece as usize] = owner;
            let open =
                beside[piece as usize].iter().filter(|&&next| owners[next as usize] == u32::MAX);
            offers.extend(open.map(|&next| offer(owner, next)));
        }
    }
    pieces.grouped(&owners)
}

/// The connected parts of equal labels, by joining the runs of each line with those above.
fn pieces(labels: &[u32], (height, width): (usize, usize)) -> Regions {
    let (mut runs, mut sets) = (Vec::with_capacity(labels.len()), DisjointSets::new(0));
    for line in labels.chunks_exact(width) {
        for run in line.chunk_by(u32::eq) {
            let (own, mut last) = (sets.push(), u32::MAX);
            for above in (runs.len()..).take(run.len()).filter_map(|pixel| pixel.checked_sub(width))
            {
                if labels[above] == run[0] && runs[above] != last {
                    last = runs[above];
                    sets.join(last, own);
                }
            }
            runs.resize(runs.len() + run.len(), own);
        }
    }
    let parents = sets.into_lowest();
    runs.iter_mut().for_each(|run| *run = parents[*run as usize]);
    Regions::numbered(runs, (height, width), parents.len()).0
}
