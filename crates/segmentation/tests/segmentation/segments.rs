use core_linalg::random::Random;
use segmentation::{
    Expression, HalfNorm, LeastSquares, Lrr, PixelNCut, Pixels, Regions, Scores, Segmenter, Ssc,
};

use crate::{drawn, painted, pieces, refines};

/// A disc on two fields, with noise.
fn scene(scale: usize) -> (Vec<f64>, Regions) {
    let is_disc = |y: usize, x: usize| {
        y.abs_diff(60 * scale).pow(2) + x.abs_diff(70 * scale).pow(2) < (30 * scale).pow(2)
    };
    let truth = drawn((120 * scale, 160 * scale), |y, x| {
        if is_disc(y, x) { 2 } else { usize::from(y > 70 * scale) }
    });
    let (clean, mut random) =
        (painted(&truth, &[&[0.3, 0.5, 0.9], &[0.9, 0.3, 0.2], &[0.2, 0.6, 0.2]]), Random::new(0));
    (clean.iter().map(|value| value + 0.03 * random.normal()).collect(), truth)
}

fn agreement(found: &Regions, truth: &Regions) -> f64 {
    Scores::of(found, std::slice::from_ref(truth)).unwrap().pri
}

#[test]
fn every_method_finds_a_drawn_scene() {
    let (values, truth) = scene(1);
    let image = Pixels::new(&values, (120, 160, 3)).unwrap();
    let expressions: [Expression; _] =
        [HalfNorm::new().into(), Lrr::new().into(), Ssc::new().into(), LeastSquares::new().into()];
    for expression in expressions {
        let found = Segmenter::new().expression(expression).fit(image).unwrap();
        assert!(found.regions().count() == 3 && agreement(found.regions(), &truth) > 0.995);
    }
    assert!(agreement(&PixelNCut::new().segments(3).fit(image).unwrap(), &truth) > 0.98);
}

#[test]
fn levels_nest_and_are_connected() {
    let (values, _) = scene(1);
    let found =
        Segmenter::new().segments(7).fit(Pixels::new(&values, (120, 160, 3)).unwrap()).unwrap();
    assert!(found.costs().is_sorted_by(|a, b| a >= b) && found.level(7) == *found.regions());
    for count in [1, 2, 7, 50] {
        let level = found.level(count);
        assert_eq!((level.count(), pieces(&level)), (count, count));
        assert!(refines(&found.level(count + 1), &level) && refines(found.superpixels(), &level));
    }
}

#[test]
fn the_range_the_type_and_the_threads_do_not_matter() {
    let bytes = Vec::from_iter(scene(1).0.iter().map(|value| (255.0 * value) as u8));
    let expected = Segmenter::new().fit(Pixels::new(&bytes, (120, 160, 3)).unwrap()).unwrap();
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (gain, offset) in [(1.0 / 256.0, 0.0), (2_f64.powi(100), 0.0), (1.0, -1e6)] {
        let values = Vec::from_iter(bytes.iter().map(|&byte| gain * f64::from(byte) + offset));
        let found =
            alone.install(|| Segmenter::new().fit(Pixels::new(&values, (120, 160, 3))?)).unwrap();
        assert!(found.regions() == expected.regions());
    }
}

#[test]
fn a_large_image_keeps_its_sharp_boundaries() {
    let (values, truth) = scene(7);
    let found = Segmenter::new().fit(Pixels::new(&values, (840, 1120, 3)).unwrap()).unwrap();
    assert!(Scores::of(found.regions(), &[truth]).unwrap().bde < 0.5);
}

#[test]
fn a_tiny_or_flat_image_is_one_segment() {
    for shape in [(1, 1, 1), (1, 1, 3), (1, 9, 1), (2, 2, 3), (50, 70, 3), (600, 601, 1)] {
        let values = Vec::from_iter(
            (0..shape.0 * shape.1 * shape.2).map(|at| [9_u8, 200, 31][at % shape.2]),
        );
        let image = Pixels::new(&values, shape).unwrap();
        for method in [Segmenter::new(), Segmenter::new().segments(3)] {
            assert_eq!(method.fit(image).unwrap().regions().count(), 1, "{shape:?}");
        }
        assert_eq!(PixelNCut::new().fit(image).unwrap().count(), 1);
    }
}

#[test]
fn bad_pixels_are_named() {
    let message = |values: &[f64], shape| Pixels::new(values, shape).unwrap_err().to_string();
    assert!(message(&[0.0, 0.0, 0.0, f64::NAN], (2, 2, 1)).contains("row 1, column 1"));
    assert!(message(&[0.0; 4], (1, 2, 2)).contains("1 or 3"));
    assert!(message(&[0.0; 4], (5, 1, 1)).contains("number of values"));
    assert!(message(&[], (0, 4, 1)).contains("number of pixels"));
}

#[test]
fn a_cancelled_fit_says_so_and_still_has_regions() {
    let (values, flag) = (scene(1).0, std::sync::atomic::AtomicBool::new(true));
    let (image, control) = (
        Pixels::new(&values, (120, 160, 3)).unwrap(),
        segmentation::Control::new().cancel_on(&flag),
    );
    let found = Segmenter::new().segments(3).fit_with(image, &control).unwrap();
    assert_eq!((found.report().stop, found.regions().count()), (segmentation::Stop::Cancelled, 3));
}
