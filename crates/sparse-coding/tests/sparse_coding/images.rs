//! Patches, denoising and inpainting on pictures that are made here.

use core_linalg::random::Random;
use sparse_coding::{Denoiser, Dictionary, Image, Inpainter, Omp, Patches, estimate_noise};

use crate::dictionary::assert_error;

/// Stripes and a disc, from about 20 to 230, in colours that differ.
fn picture(shape: (usize, usize, usize)) -> Image<f64> {
    let value = |at: usize| {
        let [y, x, channel] =
            [at / shape.2 / shape.1, at / shape.2 % shape.1, at % shape.2].map(|n| n as f64);
        let is_inside = (y - 40.0).hypot(x - 50.0) < 25.0;
        90.0 + 40.0 * (0.9 * x + 0.5 * y).sin()
            + if is_inside { 100.0 - 60.0 * channel } else { 0.0 }
    };
    Image::new((0..shape.0 * shape.1 * shape.2).map(value).collect(), shape).unwrap()
}

fn changed(image: &Image<f64>, mut change: impl FnMut(usize, f64) -> f64) -> Image<f64> {
    Image::new(
        image.values().iter().enumerate().map(|(at, &x)| change(at, x)).collect(),
        image.shape(),
    )
    .unwrap()
}

fn noisy(image: &Image<f64>, sigma: f64) -> Image<f64> {
    let mut random = Random::new(1);
    changed(image, |_, value| value + sigma * random.normal())
}

#[test]
fn patches_hold_their_pixels_and_average_back() {
    for (channels, size, stride) in [(1, 8, 1), (2, 3, 2), (3, 5, 4), (4, 7, 7)] {
        let (image, grid) = (picture((19, 23, channels)), Patches::new(size).stride(stride));
        let (patches, centred) =
            (grid.extract(&image).unwrap(), grid.mean_free(true).extract(&image).unwrap());
        let corner = image.channel(channels - 1).get(19 - size.., 23 - size..);
        let last = (patches.nrows() - 1, patches.ncols() - 1);
        assert_eq!(patches[last], corner[(size - 1, size - 1)]);
        assert!(
            (patches[last] - centred[last] - corner.sum() / (size * size) as f64).abs() < 1e-10
        );
        assert!(
            grid.average(&patches, image.shape()).unwrap().psnr(&image, 255.0).unwrap() > 250.0
        );
    }
}

#[test]
fn tiles_give_what_the_formula_gives_for_the_whole_image() {
    let (image, grid, atoms) = (
        noisy(&picture((140, 270, 1)), 10.0),
        Patches::new(8),
        Dictionary::<f64>::dct((8, 8), 256).unwrap(),
    );
    let centred = grid.mean_free(true).extract(&image).unwrap();
    let codes = atoms.encode(&centred, Omp::new().max_error(8.0 * 11.5)).unwrap();
    let clean = atoms.decode(codes.matrix()).unwrap() + grid.extract(&image).unwrap() - centred;
    let restored = Denoiser::new().noise(10.0).iterations(0).noisy_weight(0.0).fit(&image).unwrap();
    // A few patches near the target take one atom more or less.
    assert!(
        restored.image().psnr(&grid.average(clean, image.shape()).unwrap(), 255.0).unwrap() > 70.0
    );
}

#[test]
fn noise_is_estimated_and_removed_in_any_unit() {
    for channels in [1, 3] {
        let clean = picture((90, 101, channels));
        for (unit, offset) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e10)] {
            let [image, truth] = [noisy(&clean, 20.0), clean.clone()]
                .map(|image| changed(&image, |_, x| unit * x + offset));
            let restored = Denoiser::new().fit(&image).unwrap();
            assert!((restored.noise().unwrap() / unit / 20.0 - 1.0).abs() < 0.03, "{restored:?}");
            assert!(restored.image().psnr(&truth, 255.0 * unit).unwrap() > 32.0);
        }
    }
}

#[test]
fn a_flat_border_hides_no_noise_and_a_clean_image_stays() {
    let clean = picture((120, 100, 1));
    let framed = changed(&noisy(&clean, 10.0), |at, value| if at < 6000 { 0.0 } else { value });
    assert!((estimate_noise(&framed).unwrap() / 10.0 - 1.0).abs() < 0.05);
    for image in [changed(&clean, |_, _| 7.0), changed(&clean, |at, _| (at % 100) as f64), clean] {
        assert!(Denoiser::new().fit(&image).unwrap().image().psnr(&image, 255.0).unwrap() > 45.0);
    }
}

#[test]
fn inpainting_keeps_what_is_known_and_restores_texture() {
    for channels in [1, 3] {
        let (clean, mut random) = (picture((90, 101, channels)), Random::new(1));
        let mask = changed(&picture((90, 101, 1)), |_, _| f64::from(random.uniform() < 0.6));
        let damaged = clean.clone().without(&mask).unwrap();
        let restored = Inpainter::new().fit(&damaged).unwrap().into_image();
        assert!(damaged.values().iter().zip(restored.values()).all(|(a, b)| a.is_nan() || a == b));
        assert!(restored.psnr(&clean, 255.0).unwrap() > 31.0, "{:?}", restored.psnr(&clean, 255.0));
    }
}

#[test]
fn missing_lines_are_filled_by_the_smoother_of_two_aliases() {
    let clean = picture((90, 101, 1));
    let restored = Inpainter::new()
        .fit(&changed(&clean, |at, x| if at / 101 % 2 == 1 { f64::NAN } else { x }))
        .unwrap();
    assert!(restored.image().psnr(&clean, 255.0).unwrap() > 31.0);
}

#[test]
fn a_hole_wider_than_a_patch_is_filled_smoothly() {
    let ramp = changed(&picture((80, 80, 1)), |at, _| (at % 80) as f64);
    let in_hole = |at: usize| (20..60).contains(&(at / 80)) && (20..60).contains(&(at % 80));
    let restored = Inpainter::new()
        .fit(&changed(&ramp, |at, x| if in_hole(at) { f64::NAN } else { x }))
        .unwrap();
    assert!(restored.image().values().iter().zip(ramp.values()).all(|(a, b)| (a - b).abs() < 10.0));
    let lone =
        Inpainter::new().fit(&changed(&ramp, |at, x| if at == 5 { x } else { f64::NAN })).unwrap();
    assert!(lone.image().values().iter().all(|&value| value == 5.0));
}

#[test]
fn errors_name_their_cause() {
    let image = picture((9, 12, 3));
    assert_error(Image::new(vec![0.0; 5], (1, 1, 5)), "channels is 5");
    assert_error(Patches::new(10).extract(&image), "patch size is 10");
    assert_error(Patches::new(4).stride(5).extract(&image), "stride is 5");
    assert_error(Denoiser::new().noise(-1.0).fit(&image), "sigma is -1.0");
    assert_error(Denoiser::new().noise(1e-9).fit(&image), "a millionth of the image's range");
    assert_error(Denoiser::new().noise(1e3).fit(&image), "to all of it");
    let stray = changed(&image, |at, x| if at == 43 { -3e38 } else { x });
    assert_error(Denoiser::new().fit(&stray), "set fill values to NaN");
    assert_error(Inpainter::new().fit(&stray), "a value of the image is -3e38");
    assert_error(image.clone().without(&changed(&image, |_, _| 1.0)), "under the mask is 1");
    assert_error(Denoiser::new().patch_size(10).fit(&image), "fit in the 9 x 12 image");
    assert_error(
        Denoiser::new().fit(&changed(&image, |at, x| if at == 43 { f64::NAN } else { x })),
        "row 1, column 2",
    );
    assert_error(
        Inpainter::new().fit(&changed(&image, |at, x| if at % 3 == 1 { f64::NAN } else { x })),
        "channel 1",
    );
    assert_error(image.without(&picture((9, 11, 1))), "width of the mask is 11");
}
