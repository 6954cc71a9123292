//! The way out of K-SVD's usual trap: one atom stands between two true ones, while another does little.

use core_linalg::{Real, parallel, product::multiply, simd::Padded};

use super::{renewal::Usage, sweep::Sweep};

/// Gives the most overworked atoms a companion each, in the places of those that do least, for as
/// long as that gains more than it loses. The `fixed` atoms and those just `replaced` stay.
pub(super) fn split<T: Real>(
    atoms: &mut Padded<T>,
    (fixed, replaced): (usize, &[usize]),
    usage: &Usage,
    sweep: &Sweep<T>,
) {
    let count = atoms.shape().0;
    let mut is_gone = vec![false; count];
    replaced.iter().for_each(|&atom| is_gone[atom] = true);
    let present = || (0..count).filter(|&atom| !is_gone[atom]);

    // An atom's users can move to its nearest neighbour, which bounds what losing it costs.
    let cosines = multiply(atoms.view(), atoms.view().transpose());
    let loss = |atom: usize| {
        let others = present()
            .filter(|&other| other != atom)
            .map(|other| (cosines[(other, atom)].abs(), other));
        let (cosine, nearest) =
            others.fold((T::zero(), atom), |best, next| if next.0 > best.0 { next } else { best });
        (usage.0[atom].1 * (1.0 - cosine.widen().powi(2)).max(0.0), atom, nearest)
    };
    let mut losses: Vec<_> = present().filter(|&atom| atom >= fixed).map(loss).collect();
    losses.sort_by(|a, b| a.0.total_cmp(&b.0));

    let companions = parallel::map(0..count, |atom| {
        sweep.companion(atom, &atoms[atom]).filter(|_| !is_gone[atom])
    });
    let gains = sweep.gains(atoms, &companions).into_iter().zip(companions).enumerate();
    let mut gains =
        Vec::from_iter(gains.filter_map(|(atom, (gain, new))| Some((gain, atom, new?))));
    gains.retain(|(gain, atom, _)| *gain > T::EPS.sqrt() * usage.0[*atom].1);
    gains.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut is_needed, mut losses) = (vec![false; count], losses.into_iter());
    for (gain, atom, new) in gains {
        if is_gone[atom] {
            continue;
        }
        is_needed[atom] = true;
        match losses.find(|&(_, place, nearest)| !is_needed[place] && !is_gone[nearest]) {
            Some((loss, place, nearest)) if gain > loss => {
                atoms[place].copy_from_slice(&new[0]);
                (is_gone[place], is_needed[nearest]) = (true, true);
            }
            _ => return,
        }
    }
}
