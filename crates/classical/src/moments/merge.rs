//! The moments of two sets of samples together (Chan, Golub and LeVeque 1979).

use std::collections::BTreeMap;

use core_linalg::{Error, Result, binary_scale, check};

use super::{Class, Scatter};
use crate::{algebra::largest, frame::Frame};

impl Scatter {
    pub(super) fn merged(&self, other: &Self) -> Result<Self> {
        let features = self.frame.features();
        check::size("the number of features", other.frame.features(), features)?;
        let factor = |j: usize| {
            let apart = (other.frame.origin[j] - self.frame.origin[j]).abs();
            binary_scale(largest([self.extent(j), other.extent(j), apart])).recip()
        };
        let factors = (0..features).map(factor).collect();
        let frame = Frame { origin: self.frame.origin.clone(), factors };

        let (mut within, mut classes) = (vec![0.0; features * features], BTreeMap::new());
        for part in [self, other] {
            // The unit of a feature that has not varied yet says nothing, and could overflow.
            let ratio =
                |j| if part.extent(j) > 0.0 { part.frame.unit(j) * frame.factors[j] } else { 0.0 };
            let ratios = Vec::from_iter((0..features).map(ratio));
            for (j, column) in within.chunks_exact_mut(features).enumerate() {
                let terms = part.within[j * features..].iter().zip(&ratios);
                column
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(sum, (x, ratio))| *sum += x * ratio * ratios[j]);
            }
            for class in &part.classes {
                let shift = |j: usize| (part.frame.origin[j] - frame.origin[j]) * frame.factors[j];
                let mean = (0..features).map(|j| class.mean[j] * ratios[j] + shift(j)).collect();
                let next = Class { mean, ..*class };
                let joint = classes
                    .entry(class.label)
                    .and_modify(|own: &mut Class| own.absorb(&next, &mut within));
                joint.or_insert(next);
            }
        }
        if !within.iter().all(|sum| sum.is_finite()) {
            return Err(Error::overflow::<f64>());
        }
        let rounding = self.rounding.max(other.rounding);
        Ok(Self { frame, classes: classes.into_values().collect(), within, rounding })
    }

    /// How far from the origin the samples lie along a `feature`, in the data's unit.
    fn extent(&self, feature: usize) -> f64 {
        let deviation = (self.within()[(feature, feature)] / self.weight()).sqrt();
        let means = self.classes.iter().map(|class| class.mean[feature].abs());
        largest(means.chain([deviation])) * self.frame.unit(feature)
    }
}

impl Class {
    /// Adds the scatter between the two means to `within`.
    fn absorb(&mut self, other: &Self, within: &mut [f64]) {
        let apart = Vec::from_iter(other.mean.iter().zip(&self.mean).map(|(b, a)| b - a));
        let share = other.weight / (self.weight + other.weight);
        for (column, along) in within.chunks_exact_mut(apart.len()).zip(&apart) {
            let factor = share * self.weight * along;
            column.iter_mut().zip(&apart).for_each(|(sum, apart)| *sum += factor * apart);
        }
        self.mean.iter_mut().zip(&apart).for_each(|(mean, apart)| *mean += share * apart);
        self.weight += other.weight;
    }
}
