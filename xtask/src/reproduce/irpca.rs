use std::time::Instant;

use anyhow::Result;
use core_linalg::factor;
use low_rank::{Irpca, Mat, MatRef, Rpca, Subspace};

use super::{
    Experiment, Findings, Form, Source,
    pictures::{separation, sheet},
};
use crate::{
    clips::{self, Clip},
    faces,
};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "irpca",
    protocol: "Bao et al. 2012. The first 10 Yale B subjects, with 10% of the pixels replaced by \
               uniform values. Each method learns from the even images and cleans the odd ones; \
               its error is relative, in the Frobenius norm, against the undamaged images. As in \
               the paper, PCA and IRPCA get the best setting of a sweep. RPCA_I projects on the \
               span of RPCA's L. Two clips are split in the same way, with the default λ.",
    needs_download: true,
    run,
};

const RANKS: [usize; 12] = [5, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300];
const LAMBDAS: [f64; 8] = [0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.008, 0.01];
/// RPCA scores 0.82 on frames that it has seen.
const LEAST_F_MEASURE: f64 = 0.75;

/// One method's cleaning of the unseen faces.
struct Cleaning {
    name: String,
    faces: Mat<f64>,
    error: f64,
    microseconds_each: f64,
}

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let clean = faces::first(10)?;
    let ([training, unseen], [_, truth]) =
        (halves(faces::damaged(clean.as_ref()).as_ref()), halves(clean.as_ref()));
    let assess =
        |name: String, clean: &dyn Fn() -> low_rank::Result<Mat<f64>>| -> Result<Cleaning> {
            let started = Instant::now();
            let faces = clean()?;
            let microseconds_each = 1e6 * started.elapsed().as_secs_f64() / faces.nrows() as f64;
            Ok(Cleaning {
                name,
                error: (&faces - &truth).norm_l2() / truth.norm_l2(),
                faces,
                microseconds_each,
            })
        };

    let mean = |_, j| training.col(j).sum() / training.nrows() as f64;
    let centre = Mat::from_fn(training.nrows(), training.ncols(), mean);
    let axes = factor::svd((&training - &centre).as_ref())?.right;
    let pca = best(RANKS.iter().map(|&rank| {
        let span = Subspace::spanned_by(axes.subcols(0, rank).transpose())?;
        assess(
            format!("PCA, {rank} components"),
            &|| Ok(span.project(&unseen - &centre)? + &centre),
        )
    }))?;
    let parts = Rpca::new().fit(&training)?;
    let rpca = assess("RPCA_I".into(), &|| parts.subspace().project(&unseen))?;
    let assess_model = |model: low_rank::IrpcaModel<f64>, note: &str| {
        assess(format!("IRPCA, λ = {:.2e}{note}", model.lambda()), &|| model.transform(&unseen))
    };
    let path = Irpca::new().path(&training, form.choose(&LAMBDAS[3..6], &LAMBDAS))?;
    let irpca = best(path.map(|model| assess_model(model?, "")))?;
    let by_default = assess_model(Irpca::new().fit(&training)?, " by default")?;

    let input = (&unseen - &truth).norm_l2() / truth.norm_l2();
    let (below_input, near_best) = (format!("below the input's {input:.3}"), 1.1 * irpca.error);
    for (cleaning, source, required, passed) in [
        (&pca, Source::Own, &*below_input, pca.error < input),
        (&rpca, Source::Own, &*below_input, rpca.error < input),
        (
            &irpca,
            Source::Paper("beats both"),
            "≤ 0.16 and lowest",
            irpca.error <= 0.16 && irpca.error < pca.error.min(rpca.error),
        ),
        (&by_default, Source::Own, "within 10% of the best", by_default.error <= near_best),
    ] {
        let ours = format!("{:.4}; {:.0} µs a sample", cleaning.error, cleaning.microseconds_each);
        findings.check(&cleaning.name, source, required, &ours, passed);
    }
    let shown = [&truth, &unseen, &pca.faces, &rpca.faces, &irpca.faces];
    let grey = |k: usize, column: usize, y, x| shown[k][(33 * column, y * faces::WIDTH + x)];
    findings.picture(
        "Unseen faces, from the top: undamaged, damaged, and cleaned by PCA, RPCA_I and IRPCA.",
        &sheet((5, 10), (faces::HEIGHT, faces::WIDTH), 2, grey),
    )?;

    separate("escalator", &clips::escalator()?, findings)?;
    let foreground = separate("highway", &clips::images("cdnet-highway", "input")?, findings)?;
    let labels = clips::images::<f32>("cdnet-highway", "groundtruth")?;
    let [_, frames] = halves(labels.frames.as_ref());
    let [score, _] = Clip { frames, ..labels }.f_measures(foreground.as_ref())?;
    let (required, ours) = (format!("≥ {LEAST_F_MEASURE}"), format!("{score:.4}"));
    findings.check(
        "unseen highway frames: F-measure",
        Source::Own,
        &required,
        &ours,
        score >= LEAST_F_MEASURE,
    );
    Ok(())
}

/// The even rows and the odd ones.
fn halves<T: low_rank::Real>(all: MatRef<'_, T>) -> [Mat<T>; 2] {
    [0, 1].map(|first| Mat::from_fn(all.nrows() / 2, all.ncols(), |i, j| all[(2 * i + first, j)]))
}

fn best(cleanings: impl Iterator<Item = Result<Cleaning>>) -> Result<Cleaning> {
    let mut all = cleanings.collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a.error.total_cmp(&b.error));
    Ok(all.swap_remove(0))
}

/// Returns the foreground of the unseen frames.
fn separate(name: &str, clip: &Clip<f64>, findings: &mut Findings) -> Result<Mat<f64>> {
    let [training, unseen] = halves(clip.frames.as_ref());
    let model = Irpca::new().fit(&training)?;
    let started = Instant::now();
    let (background, foreground) = model.split(&unseen)?;
    let each = 1e6 * started.elapsed().as_secs_f64() / unseen.nrows() as f64;
    let (report, ours) = (model.report(), format!("{}; {each:.0} µs a frame", model.report()));
    findings.check(
        &format!("{name}: gap"),
        Source::Own,
        "≤ 1e-3",
        &ours,
        report.gap.is_some_and(|gap| gap <= 1e-3),
    );
    findings.picture(
        &format!("Unseen frames of the {name}, their background, and their foreground at twice the contrast."),
        &separation(clip.width, [unseen.as_ref(), background.as_ref(), foreground.as_ref()]),
    )?;
    Ok(foreground)
}
