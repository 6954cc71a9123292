//! `encode`, `learn`, `denoise` and `inpaint`.

use std::fs;

use core_linalg::random::Random;
use matrix_io::{Raster, Reader};
use sparse_coding::{Image, Mat, planted::Mixtures};

use super::Scratch;

#[test]
fn encode_writes_sparse_codes_in_each_format() {
    let scratch = Scratch::new();
    scratch.write("d.npy", &(Mat::<f64>::identity(3, 3) * 2.0));
    scratch.write("x.npy", &Mat::from_fn(2, 3, |i, j| [[6.0, 0.0, 1.0], [0.0, -4.0, 0.0]][i][j]));
    scratch.run("encode x.npy --dictionary d.npy --sparsity 1 --format csv --out out", 0);
    assert_eq!(fs::read_to_string(scratch.path("out/codes.csv")).unwrap(), "0,0,3\n1,1,-2\n");
    assert_eq!(scratch.report()["stop"], "completed");

    scratch.run("encode x.npy --dictionary d.npy --lasso 4 --format mat --out out --overwrite", 0);
    let expected = Mat::from_fn(2, 3, |i, j| [[2.0, 0.0, 0.0], [0.0, -1.0, 0.0]][i][j]);
    assert!(scratch.read("out/codes.mat") == expected && scratch.read("out/codes.npz") == expected);
    assert!(scratch.report()["gap"].as_f64() < Some(1e-8));
    scratch.run("apply out/model.subspace x.npy --out again", 0);
    assert_eq!(scratch.read("again/codes.npz"), expected);

    scratch.run("encode x.npy --dictionary d.npy --out none", 2);
    scratch.run("encode x.npy --dictionary d.npy --sparsity 1 --lasso 1 --out none", 2);
}

#[test]
fn learn_finds_the_atoms_and_resumes() {
    let (scratch, planted) =
        (Scratch::new(), Mixtures::new(2000, 16, 20, 2).generate::<f64>().unwrap());
    scratch.write("x.npy", &planted.signals);
    scratch.run("learn x.npy --atoms 20 --sparsity 2 --out out", 0);
    let (atoms, codes) = (scratch.read("out/dictionary.npy"), scratch.read("out/codes.npz"));
    assert!(planted.atoms_found(atoms.as_ref()) >= 18 && scratch.path("out/atoms.png").exists());
    let error = (codes * atoms - &planted.signals).norm_l2();
    assert!((error - scratch.read("out/errors.npy").norm_l2()).abs() < 1e-9);

    let ksvd = "learn x.npy --method ksvd --sparsity 2 --max-iterations";
    scratch.run(&format!("{ksvd} 4 --atoms 20 --out whole"), 0);
    scratch.run(&format!("{ksvd} 2 --atoms 20 --out half"), 0);
    scratch.run(&format!("{ksvd} 2 --dictionary half/model.subspace --out rest"), 0);
    assert_eq!(scratch.read("rest/dictionary.npy"), scratch.read("whole/dictionary.npy"));
}

#[test]
fn a_colour_picture_is_denoised_and_inpainted_at_its_own_depth() {
    let (scratch, shape, mut random) = (Scratch::new(), (60, 70, 3), Random::new(1));
    let wave = |at: usize| {
        3e4 + 5e3 * (at % 3) as f64 + 1e4 * (0.5 * (at / 3 % 70 + at / 210) as f64).sin()
    };
    let clean = Image::new((0..60 * 70 * 3).map(wave).collect(), shape).unwrap();
    let save = |name, values| {
        let raster = Raster { values, shape, white: Some(65535.0), description: String::new() };
        fs::write(scratch.path(name), raster.to_png().unwrap()).unwrap();
    };
    let psnr = |name| {
        let raster = Reader::new().read_image::<f64>(scratch.path(name)).unwrap();
        Image::new(raster.values, raster.shape).unwrap().psnr(&clean, 65535.0).unwrap()
    };
    save("clean.png", clean.values().to_vec());
    save(
        "noisy.png",
        clean.values().iter().map(|value| value + 3000.0 * random.normal()).collect(),
    );

    scratch.run("denoise noisy.png --out out", 0);
    assert!((scratch.report()["sigma"].as_f64().unwrap() / 3000.0 - 1.0).abs() < 0.05);
    assert!(psnr("out/denoised.npy") > psnr("noisy.png") + 10.0);
    assert!((psnr("out/denoised.png") - psnr("out/denoised.npy")).abs() < 0.01);

    Raster::from_fn(60, 70, |i, j| f64::from(i == 30 || j % 9 == 4))
        .save(scratch.path("mask.png"))
        .unwrap();
    scratch.run("inpaint clean.png --mask mask.png --format mat --out filled", 0);
    assert!((45.0..90.0).contains(&psnr("filled/inpainted.mat")));
    assert!(scratch.run("inpaint clean.png --out none", 1).contains("no pixel is missing"));
}
