use anyhow::Result;
use core_linalg::random::Random;
use sparse_coding::{Dictionary, Image, KSvd, Mat, MatRef, Missing, Omp, Patches};

use super::{Experiment, Findings, Form, Source, pictures::sheet};
use crate::faces::{self, HEIGHT, WIDTH};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ksvd-inpaint",
    protocol: "Aharon, Elad and Bruckstein 2006, section VI, on Extended Yale B in place of their \
               faces. 441 atoms, the first constant and so the others of mean zero, are learned \
               from 11,000 mean-free 8 x 8 patches of nine people. \
               The 64 faces of a tenth person lose pixels at random. Each block is coded on \
               the rest by OMP, to an error of 5 grey levels a pixel and with at most 10 atoms, and \
               decoded whole. RMSE is on a scale of 0 to 1.",
    needs_download: true,
    run,
};

const PATCHES: usize = 11_000;
const UNSEEN: usize = 64;
/// The share of missing pixels, and the paper's RMSE for the learned atoms and the DCT.
const PUBLISHED: [(f64, &str); 2] = [(0.5, "0.029, 0.038"), (0.7, "0.056, 0.063")];

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let (all, mut random) = (faces::first(10)?, Random::new(1));
    let (known, unseen) = all.split_at_row(all.nrows() - UNSEEN);
    let mut patches = Mat::zeros(PATCHES, 64);
    for mut patch in patches.row_iter_mut() {
        let [face, top, left] =
            [known.nrows(), HEIGHT - 7, WIDTH - 7].map(|count| random.indices(count, 1)[0]);
        (0..64).for_each(|at| patch[at] = known[(face, (top + at / 8) * WIDTH + left + at % 8)]);
        let mean = patch.as_ref().sum() / 64.0;
        patch.iter_mut().for_each(|value| *value -= mean);
    }
    let (dct, ksvd) = (Dictionary::dct((8, 8), 441)?, KSvd::new(441).sparsity(10).fixed(1));
    let learned = ksvd.iterations(form.choose(20, 80)).fit_from(&dct, &patches)?;
    findings.atoms("The learned atoms.", learned.dictionary().atoms())?;

    for (share, published) in PUBLISHED {
        let pixel = |i, j| if random.uniform() < share { f64::NAN } else { unseen[(i, j)] };
        let damaged = Mat::from_fn(UNSEEN, HEIGHT * WIDTH, pixel);
        let filled = [fill(damaged.as_ref(), learned.dictionary())?, fill(damaged.as_ref(), &dct)?];
        let [ours, cosines] = filled
            .each_ref()
            .map(|faces| (faces - unseen).norm_l2() / ((UNSEEN * HEIGHT * WIDTH) as f64).sqrt());
        let what = format!("{:.0}% missing: RMSE of the learned atoms and the DCT", 100.0 * share);
        findings.check(
            &what,
            Source::Paper(published),
            "learned is lower",
            &format!("{ours:.3}, {cosines:.3}"),
            ours < cosines,
        );
        let shown = [unseen, damaged.as_ref(), filled[0].as_ref(), filled[1].as_ref()];
        let picture =
            sheet((4, 8), (HEIGHT, WIDTH), 2, |k, face, y, x| shown[k][(3 * face, y * WIDTH + x)]);
        findings.picture(
            "Unseen faces: whole, damaged, filled by the learned atoms and by the DCT.",
            &picture,
        )?;
    }
    Ok(())
}

fn fill(faces: MatRef<'_, f64>, dictionary: &Dictionary<f64>) -> Result<Mat<f64>> {
    let coder = Omp::new().sparsity(10).max_error(8.0 * 5.0 / 255.0).missing(Missing::Nan);
    let (blocks, mut filled) = (Patches::new(8).stride(8), faces.to_owned());
    for mut face in filled.row_iter_mut() {
        let image = Image::new(face.as_ref().iter().copied().collect(), (HEIGHT, WIDTH, 1))?;
        let codes = dictionary.encode(blocks.extract(&image)?, coder)?;
        let image = blocks.average(dictionary.decode(codes.matrix())?, image.shape())?;
        image.values().iter().enumerate().for_each(|(at, value)| face[at] = value.clamp(0.0, 1.0));
    }
    Ok(filled)
}
