//! Image segmentation.

use anyhow::Result;
use core_linalg::random::Random;
use matrix_io::{Raster, Reader};
use rayon::prelude::*;
use segmentation::{
    Expression, LeastSquares, Lrr, PixelNCut, Pixels, Regions, Scores, Segmenter, Ssc,
};

use super::{Experiment, Findings, Form, Source};
use crate::{
    berkeley::{self, Photograph},
    page::Block,
    workspace,
};

pub(super) const SAMPLE: Experiment = Experiment {
    name: "segment-sample",
    protocol: "A photograph that ships with the project (Rachel Michetti, CC0), with default settings. \
               It has no true regions, so the check is that they survive noise: a twentieth of the \
               values are turned black or white.",
    needs_download: false,
    run: sample,
};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "bsds",
    protocol: "Twenty of the BSDS300 test images (Martin, Fowlkes, Tal and Malik 2001). Each score is \
               the mean over an image's human segmentations, and then over the images. The constants \
               were tuned on forty training images. The published rows are for all 300 images, so they \
               are context and not the same test. Scores are PRI, VoI, GCE and BDE.",
    needs_download: true,
    run,
};

fn pixels(image: &Raster<f32>) -> Result<Pixels<'_, f32>> {
    Ok(Pixels::new(&image.values, image.shape)?)
}

fn show(
    findings: &mut Findings,
    caption: &str,
    image: &Raster<f32>,
    regions: &Regions,
) -> Result<()> {
    let values = regions.overlay(pixels(image)?)?.iter().map(|value| 255.0 * value).collect();
    let png = Raster { values, ..image.clone() }.to_png()?;
    findings
        .exhibits
        .push(Block::Picture { caption: format!("{caption}: {} segments.", regions.count()), png });
    Ok(())
}

type Noise = fn(f32, &mut Random) -> f32;

const GAUSSIAN: Noise = |value, random| (value + 25.0 * random.normal() as f32).clamp(0.0, 255.0);
const SPECKS: Noise = |value, random| {
    if random.uniform() < 0.05 { 255.0 * f32::from(random.uniform() < 0.5) } else { value }
};

fn noisy(image: &Raster<f32>, noise: Noise) -> Raster<f32> {
    let mut random = Random::new(0);
    Raster {
        values: image.values.iter().map(|&value| noise(value, &mut random)).collect(),
        ..image.clone()
    }
}

fn segment(method: &Segmenter, image: &Raster<f32>) -> Result<Regions> {
    Ok(method.fit(pixels(image)?)?.regions().clone())
}

fn sample(_: Form, findings: &mut Findings) -> Result<()> {
    let image = Reader::new().read_image(workspace::root().join("xtask/samples/coffee.jpg"))?;
    let (damaged, clean) = (noisy(&image, SPECKS), segment(&Segmenter::new(), &image)?);
    let again = segment(&Segmenter::new(), &damaged)?;
    show(findings, "The photograph", &image, &clean)?;
    show(findings, "With noise", &damaged, &again)?;
    let agreement = Scores::of(&again, &[clean])?.pri;
    findings.check(
        "Rand index between the two",
        Source::Own,
        "≥ 0.85",
        &format!("{agreement:.3}"),
        agreement >= 0.85,
    );
    Ok(())
}

fn text(Scores { pri, voi, gce, bde }: Scores) -> String {
    format!("{pri:.3}, {voi:.2}, {gce:.3}, {bde:.1}")
}

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let (photographs, method) = (berkeley::test_images()?, Segmenter::new());
    let mean = |score: &(dyn Fn(&Photograph) -> Result<Scores> + Sync)| -> Result<Scores> {
        Ok(Scores::mean(&photographs.par_iter().map(score).collect::<Result<Vec<_>>>()?))
    };
    let by = |find: &(dyn Fn(&Raster<f32>) -> Result<Regions> + Sync)| {
        mean(&|one| Ok(Scores::of(&find(&one.image)?, &one.truths)?))
    };

    let default = by(&|image| segment(&method, image))?;
    let published = Source::Quoted("mean shift: 0.796, 1.97, 0.189, 14.4");
    findings.check(
        "default settings",
        published,
        "PRI ≥ 0.76, VoI ≤ 2.2",
        &text(default),
        default.pri >= 0.76 && default.voi <= 2.2,
    );
    let best = mean(&|one| {
        let found = method.fit(pixels(&one.image)?)?;
        let all = (2..=40)
            .map(|count| Scores::of(&found.level(count), &one.truths))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(all.into_iter().max_by(|a, b| a.pri.total_cmp(&b.pri)).unwrap_or_default())
    })?;
    let published = Source::Quoted("SAS: 0.832, 1.68, 0.178, 11.3");
    findings.check(
        "the count from 2 to 40 with each image's best PRI",
        published,
        "PRI ≥ 0.80",
        &text(best),
        best.pri >= 0.8,
    );

    for (name, noise) in [("Gaussian noise, σ = 25", GAUSSIAN), ("5% salt and pepper", SPECKS)] {
        findings.note(name, "", &text(by(&|image| segment(&method, &noisy(image, noise)))?));
    }
    let others: [(_, Expression); _] = [
        ("LRR", Lrr::new().into()),
        ("SSC", Ssc::new().into()),
        ("least squares", LeastSquares::new().into()),
    ];
    for (name, expression) in others {
        let method = Segmenter::new().expression(expression);
        findings.note(&format!("by {name}"), "", &text(by(&|image| segment(&method, image))?));
    }
    let cuts = by(&|image| Ok(PixelNCut::new().segments(12).fit(pixels(image)?)?))?;
    findings.note("NCut on pixels, 12 segments", "0.724, 2.91, 0.223, 17.2", &text(cuts));
    photographs.iter().step_by(3).try_for_each(|one| {
        show(findings, "Default settings", &one.image, &segment(&method, &one.image)?)
    })
}
