use anyhow::Result;
use classical::{
    Cca, FactorAnalysis, Ica, IcaModel, IcaSolver, IncrementalPca, KernelCca, KernelIca, KernelLda,
    KernelPca, Lda, Mat, MatRef, Pca, PcaModel, PcaSolver, Real, amari_error,
};
use core_linalg::{product::multiply, random::Random};

use crate::case::{Evidence, Suite, relative_error};

/// Uniform sources, mixed, with noise. The first source tells the class.
struct Mixed<T> {
    data: Mat<T>,
    /// Features x sources.
    mixing: Mat<f64>,
    labels: Vec<usize>,
}

impl<T: Real> Mixed<T> {
    fn new((samples, features, count): (usize, usize, usize)) -> Result<Self> {
        let mut random = Random::new(0);
        let sources = Mat::from_fn(samples, count, |_, _| random.uniform());
        let mixing = random.normal_matrix::<f64>(features, count);
        let clean = multiply(sources.as_ref(), mixing.transpose());
        let data =
            Mat::from_fn(samples, features, |i, j| T::of(clean[(i, j)] + 0.05 * random.normal()));
        let labels = sources.col(0).iter().map(|source| (3.0 * source) as usize).collect();
        Ok(Self { data, mixing, labels })
    }

    fn halves(&self) -> (MatRef<'_, T>, MatRef<'_, T>) {
        self.data.split_at_col(self.data.ncols() / 2)
    }

    fn judge_pca(&self, model: PcaModel) -> Result<Evidence> {
        let rebuilt = model.inverse_transform(model.transform(&self.data)?)?;
        Evidence::iterated(relative_error(rebuilt.as_ref(), self.data.as_ref()), model.report())
    }

    fn judge_ica(&self, model: IcaModel) -> Result<Evidence> {
        Evidence::iterated(amari_error(model.unmixing(), &self.mixing)?, model.report())
    }

    fn judge_labels(&self, found: &[usize]) -> Result<Evidence> {
        let wrong = found.iter().zip(&self.labels).filter(|(found, truth)| found != truth);
        Evidence::direct(wrong.count() as f64 / found.len() as f64)
    }
}

/// The loss of values that should be large.
fn reciprocal(values: &[f64]) -> f64 {
    values.iter().sum::<f64>().recip()
}

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    linear::<T>(suite);
    with_kernels::<T>(suite);
}

fn linear<T: Real>(suite: &mut Suite<'_>) {
    let shape @ (.., count) = suite.pick([(150, 4, 2), (600, 37, 4), (50_000, 101, 8)]);
    let wide = suite.pick([(4, 150, count), (100, 300, count), (1500, 3000, count)]);
    let (tall, pca) = (move || Mixed::<T>::new(shape), move || Pca::new().components(count));
    suite.add("pca", tall, move |x| pca().fit(&x.data), Mixed::judge_pca);
    for (name, pca) in [("pca-wide", pca()), ("pca-krylov", pca().solver(PcaSolver::Krylov))] {
        suite.add(name, move || Mixed::<T>::new(wide), move |x| pca.fit(&x.data), Mixed::judge_pca);
    }
    let stream = move |x: &Mixed<T>| {
        let mut stream = IncrementalPca::new(count);
        stream.update(&x.data).and_then(|()| stream.model())
    };
    suite.add("incremental-pca", tall, stream, Mixed::judge_pca);
    suite.add(
        "pca-transform",
        move || tall().and_then(|x| Ok((pca().fit(&x.data)?, x.data))),
        |(model, data)| model.transform(data),
        |(model, data), scores| {
            Evidence::direct(relative_error(
                model.inverse_transform(scores)?.as_ref(),
                data.as_ref(),
            ))
        },
    );
    for (name, solver) in [("ica", IcaSolver::default()), ("ica-picard", IcaSolver::Picard)] {
        let ica = Ica::new().components(count).solver(solver);
        suite.add(name, tall, move |x| ica.fit(&x.data), Mixed::judge_ica);
    }
    suite.add(
        "factor",
        tall,
        move |x| FactorAnalysis::new(count / 2).fit(&x.data),
        |_, model| Evidence::iterated(model.uniquenesses().iter().sum(), model.report()),
    );
    suite.add(
        "cca",
        tall,
        |x| Cca::new().fit(x.halves().0, x.halves().1),
        |_, model| Evidence::direct(reciprocal(model.correlations())),
    );
    suite.add(
        "lda",
        tall,
        |x| Lda::new().fit(&x.data, &x.labels),
        |x, model| x.judge_labels(&model.predict(&x.data)?),
    );
}

fn with_kernels<T: Real>(suite: &mut Suite<'_>) {
    let shape = suite.pick([(20, 4, 2), (150, 10, 2), (3000, 40, 2)]);
    let (input, landmarks) = (move || Mixed::<T>::new(shape), suite.pick([10, 30, 300]));
    let judge = |_: &Mixed<T>, model: classical::KernelPcaModel| {
        Evidence::iterated(reciprocal(model.eigenvalues()), model.report())
    };
    suite.add("kernel-pca", input, |x| KernelPca::new(2).fit(&x.data), judge);
    let nystroem = move |x: &Mixed<T>| KernelPca::new(2).landmarks(landmarks).fit(&x.data);
    suite.add("nystroem", input, nystroem, judge);
    suite.add(
        "kernel-cca",
        input,
        move |x| KernelCca::new(2).landmarks(landmarks).fit(x.halves().0, x.halves().1),
        |_, model| Evidence::direct(reciprocal(model.correlations())),
    );
    suite.add(
        "kernel-lda",
        input,
        move |x| KernelLda::new().landmarks(landmarks).fit(&x.data, &x.labels),
        |x, model| x.judge_labels(&model.predict(&x.data)?),
    );
    suite.add(
        "kernel-ica",
        input,
        |x| KernelIca::new().components(2).fit(&x.data),
        Mixed::judge_ica,
    );
}
