use anyhow::Result;
use low_rank::{Decomposition, Rpca};

use super::{Experiment, Findings, Form, Source, pictures::separation};
use crate::clips::{self, Clip, ESCALATOR_OBJECTIVE};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "rpca-video",
    protocol: "Background subtraction with default settings: the escalator and lobby clips (Li, \
               Huang, Gu and Tian 2004) and 250 frames of the highway clip (Goyette et al. 2012). \
               A highway pixel is foreground if |S| exceeds 20 grey levels. Against the set's own \
               ground truth, shadows count as background and unknown pixels are left out. The \
               quick form does not repeat the highway in f32.",
    needs_download: true,
    run,
};

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let report = separate("escalator", &clips::escalator()?, findings)?.report().clone();
    let objective = report.objective.unwrap_or(f64::INFINITY);
    let (required, ours) = (format!("≤ {ESCALATOR_OBJECTIVE}"), format!("{objective:.0}"));
    findings.check(
        "escalator: objective",
        Source::Own,
        &required,
        &ours,
        objective <= ESCALATOR_OBJECTIVE,
    );
    separate("lobby", &clips::images("i2r-lobby", "")?, findings)?;

    let truth = clips::images::<f32>("cdnet-highway", "groundtruth")?;
    let highway = separate("highway", &clips::images("cdnet-highway", "input")?, findings)?;
    let [raw, filtered] = truth.f_measures(highway.sparse())?;
    findings.check("highway: F-measure", Source::Own, "≥ 0.81", &format!("{raw:.4}"), raw >= 0.81);
    findings.check(
        "the same after a 5 x 5 median",
        Source::Own,
        "≥ 0.90",
        &format!("{filtered:.4}"),
        filtered >= 0.90,
    );

    if form == Form::Full {
        let single = Rpca::new().fit(clips::images::<f32>("cdnet-highway", "input")?.frames)?;
        let [single_raw, single_filtered] = truth.f_measures(single.sparse())?;
        let same = (single_raw - raw).abs().max((single_filtered - filtered).abs()) <= 0.005;
        findings.check(
            "both in f32",
            Source::Own,
            "as in f64, ± 0.005",
            &format!("{single_raw:.4}, {single_filtered:.4}"),
            same,
        );
    }
    Ok(())
}

fn separate(name: &str, clip: &Clip<f64>, findings: &mut Findings) -> Result<Decomposition<f64>> {
    let parts = Rpca::new().fit(&clip.frames)?;
    let proven = parts.report().gap.is_some_and(|gap| gap <= 1e-3);
    findings.check(
        &format!("{name}: gap"),
        Source::Own,
        "≤ 1e-3",
        &parts.report().to_string(),
        proven,
    );

    let picture = separation(clip.width, [clip.frames.as_ref(), parts.low_rank(), parts.sparse()]);
    findings.picture(
        &format!("The {name}: frames, background L, and foreground |S| at twice the contrast."),
        &picture,
    )?;
    Ok(parts)
}
