//! LRR, IRPCA and outlier pursuit in the conformance suite.

use std::path::Path;

use low_rank::{
    Control, ErrorModel, Irpca, IrpcaModel, Lrr, LrrModel, LrrSolver, Mat, MatRef, OutlierModel,
    OutlierPursuit, Real, Result,
    planted::{Errors, Planted, Union},
};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

conforms! {
    lrr_exact: Represent::new(Lrr::new(), 0.0, 40),
    lrr_noisy_small: Represent::new(Lrr::new(), 0.1, 40),
    lrr_noisy: Represent::new(Lrr::new(), 0.1, 300),
    lrr_entries: Represent::new(Lrr::new().errors(ErrorModel::Entries), 0.1, 40),
    lrr_gaussian: Represent { is_iterative: false, ..Represent::new(Lrr::new().errors(ErrorModel::Gaussian), 0.1, 40) },
    lrr_clean: Represent { is_iterative: false, ..Represent::new(Lrr::new().errors(ErrorModel::None), 0.0, 40) },
    lrr_dictionary: Represent { by_half: true, ..Represent::new(Lrr::new(), 0.1, 40) },
    lrr_published: Represent { has_unit: true, ..Represent::new(Lrr::new().solver(LrrSolver::InexactAlm), 0.1, 40) },
    irpca_small: Inductive(LrrSolver::Certified, 40),
    irpca: Inductive(LrrSolver::Certified, 200),
    irpca_published: Inductive(LrrSolver::InexactAlm, 40),
    outlier_pursuit_exact: Pursue(0.0),
    outlier_pursuit_noisy: Pursue(0.1),
}

const BY_SAMPLE: [Axis; 2] = [Axis::Samples, Axis::Features];

fn usual_promise(change: Change, has_unit: bool) -> Promise {
    match change {
        Change::RowMajor | Change::Strided | Change::OneThread => Promise::SameBits,
        Change::Scale(_) if has_unit => Promise::NoSilence,
        Change::Scale(_) | Change::PermuteRows | Change::PermuteColumns => Promise::SameAnswer,
        _ => Promise::Valid,
    }
}

/// With 300 features the solver starts in `f32` and uses the block route.
struct Represent {
    settings: Lrr,
    noise: f64,
    features: usize,
    is_iterative: bool,
    /// Whether the dictionary is the first half of the samples.
    by_half: bool,
    /// Whether the solver's constants have the data's unit.
    has_unit: bool,
}

impl Represent {
    fn new(settings: Lrr, noise: f64, features: usize) -> Self {
        Self { settings, noise, features, is_iterative: true, by_half: false, has_unit: false }
    }
}

impl Method for Represent {
    fn input(&self) -> Mat<f64> {
        let union = Union::new(3, 2, self.features).samples_each(30 + self.features / 10);
        union.outliers(7).noise(self.noise).generate().unwrap().data
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let found = if self.by_half {
            self.settings.fit_dictionary_with(
                data,
                data.subrows(0, data.nrows().div_ceil(2)),
                control,
            )?
        } else {
            self.settings.fit_with(data, control)?
        };
        let mut arrays = vec![Array::new(found.corrected(), BY_SAMPLE, 1)];
        if !self.by_half {
            arrays.push(Array::new(found.to_dense()?.as_ref(), [Axis::Samples; 2], 0));
        }
        Ok(Answer { arrays, report: self.is_iterative.then(|| found.report().clone()) })
    }

    fn promise(&self, change: Change) -> Promise {
        match change {
            Change::PermuteRows if self.by_half => Promise::Valid,
            _ => usual_promise(change, self.has_unit),
        }
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let model = self.settings.fit(data)?.model()?;
        model.save(path)?;
        Ok([model.transform(data)?.to_dense()?, LrrModel::load(path)?.transform(data)?.to_dense()?])
    }
}

/// The solver, and the number of features.
struct Inductive(LrrSolver, usize);

impl Method for Inductive {
    fn input(&self) -> Mat<f64> {
        Planted::new(self.1 + 13, self.1, 3).errors(Errors::Uniform(5.0)).generate().unwrap().data
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let model = Irpca::new().solver(self.0).fit_with(data, control)?;
        let arrays = vec![Array::new(model.transform(data)?.as_ref(), BY_SAMPLE, 1)];
        Ok(Answer { arrays, report: Some(model.report().clone()) })
    }

    fn promise(&self, change: Change) -> Promise {
        usual_promise(change, self.0 == LrrSolver::InexactAlm)
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let model = Irpca::new().solver(self.0).fit(data)?;
        model.save(path)?;
        Ok([model.transform(data)?, IrpcaModel::load(path)?.transform(data)?])
    }
}

/// The noise.
struct Pursue(f64);

impl Method for Pursue {
    fn input(&self) -> Mat<f64> {
        Union::new(1, 3, 40).samples_each(90).outliers(10).noise(self.0).generate().unwrap().data
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let found = OutlierPursuit::new().fit_with(data, control)?;
        let arrays = [found.low_rank(), found.error()].map(|part| Array::new(part, BY_SAMPLE, 1));
        Ok(Answer { arrays: arrays.into(), report: Some(found.report().clone()) })
    }

    fn promise(&self, change: Change) -> Promise {
        usual_promise(change, false)
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let model = OutlierPursuit::new().fit(data)?.model().clone();
        model.save(path)?;
        let project = |model: OutlierModel<T>| Ok(model.transform(data)?.low_rank().to_owned());
        Ok([project(model)?, Result::<_>::and_then(OutlierModel::load(path), project)?])
    }
}
