use anyhow::Result;
use sparse_coding::Denoiser;

use super::{Experiment, Findings, Form, Source, pictures::sheet};
use crate::photographs;

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ksvd-denoise",
    protocol: "Elad and Aharon 2006, with the figures of Romano and Elad 2015. Unclipped noise on 0 \
               to 255; all mean-free 8 x 8 patches; 256 atoms from the overcomplete DCT; OMP to a \
               squared residual of 64 (1.15 σ)², with at most 32 atoms; 20 iterations on 65,000 \
               patches; the noisy image has the weight 30 / σ. PSNR in dB, the mean of five draws.",
    needs_download: true,
    run,
};

const IMAGES: [&str; 4] = ["barbara", "boat", "house", "fingerprint"];
const PUBLISHED: [(f64, [f64; 4]); 3] = [
    (10.0, [34.55, 33.63, 36.06, 32.37]),
    (25.0, [29.61, 29.31, 32.30, 27.29]),
    (50.0, [25.38, 25.92, 27.93, 23.31]),
];

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let draws = form.choose(2, 5);
    for (index, name) in IMAGES.into_iter().enumerate() {
        let clean = photographs::named(name)?;
        for (sigma, published) in PUBLISHED {
            let denoiser =
                Denoiser::new().noise(sigma).iterations(20).sparsity(32).noisy_weight(30.0 / sigma);
            let mut mean = 0.0;
            for draw in 1..=draws {
                let noisy = photographs::noisy(&clean, sigma, draw)?;
                let restored = denoiser.fit(&noisy)?;
                mean += restored.image().psnr(&clean, 255.0)? / draws as f64;
                if (index, sigma, draw) == (0, 25.0, 1) {
                    let shown = [&clean, &noisy, restored.image()].map(|image| image.channel(0));
                    let part =
                        sheet((1, 3), (300, 300), 1, |_, k, y, x| shown[k][(y, x + 200)] / 255.0);
                    findings
                        .picture("A part of barbara: clean, with σ = 25, and denoised.", &part)?;
                    findings.atoms(
                        "The atoms learned from the noisy image.",
                        restored.dictionary().atoms(),
                    )?;
                }
            }
            let (least, source) =
                (published[index] - 0.25, Source::Quoted(&format!("{:.2}", published[index])));
            findings.check(
                &format!("{name}, σ = {sigma}"),
                source,
                &format!("≥ {least:.2}"),
                &format!("{mean:.2}"),
                mean >= least,
            );
        }
    }
    Ok(())
}
