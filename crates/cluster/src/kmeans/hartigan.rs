//! Single moves that lower the inertia (Hartigan and Wong 1979). Along a chain, Lloyd's steps come
//! to rest a few points from the best boundary, and these do not.

use core_linalg::simd::{add_multiple, rescale, squared_distance};

use crate::samples::{Rows, groups, map_rows, mean, place_of_largest};

/// A point is looked at if its squared distance to another centre is within this of its own.
const NEAR: f64 = 1.1;
const MOST_PASSES: usize = 30;

pub(crate) fn polish(points: &Rows, mut labels: Vec<usize>) -> Vec<usize> {
    let members = groups(&labels);
    let mut sizes = Vec::from_iter(members.iter().map(|members| members.len() as f64));
    let mut centres = Vec::from_iter(members.iter().map(|members| mean(points, members)));
    let rival = |i: usize| {
        let square = |label: usize| squared_distance(&points[i], &centres[label]);
        let others = (0..centres.len()).map(|l| if l == labels[i] { f64::MIN } else { -square(l) });
        let rival = place_of_largest(others);
        (square(rival) < NEAR * square(labels[i])).then_some((i, [labels[i], rival]))
    };
    let close = Vec::from_iter(map_rows(points, rival).into_iter().flatten());
    for _ in 0..MOST_PASSES {
        let mut has_moved = false;
        for &(i, pair) in &close {
            let (old, new) = (labels[i], pair[usize::from(labels[i] == pair[0])]);
            let ends = [(old, -1.0), (new, 1.0)];
            let [saved, added] = ends.map(|(label, step)| {
                sizes[label] / (sizes[label] + step) * squared_distance(&points[i], &centres[label])
            });
            if sizes[old] > 1.0 && added < saved * (1.0 - 1e-9) {
                for (label, step) in ends {
                    rescale(&mut centres[label], sizes[label] / (sizes[label] + step));
                    sizes[label] += step;
                    add_multiple(&mut centres[label], step / sizes[label], &points[i]);
                }
                (labels[i], has_moved) = (new, true);
            }
        }
        if !has_moved {
            break;
        }
    }
    labels
}
