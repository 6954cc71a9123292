//! Every example of every `--help` runs.

use std::fs;

use core_linalg::random::Random;
use low_rank::Mat;
use matrix_io::{Format, Raster, Sparse, write_arrays, write_matrix, write_sound, write_sparse};

use super::Scratch;

/// The files that the examples name.
fn furnished() -> Scratch {
    let (scratch, mut random) = (Scratch::new(), Random::new(0));
    let sources = Mat::from_fn(120, 10, |_, _| random.uniform().powi(3));
    let samples =
        sources * random.normal_matrix::<f64>(10, 16) + random.normal_matrix::<f64>(120, 16) * 0.02;
    for name in ["samples", "signals", "patches", "more", "unseen", "tracks", "table"] {
        scratch.write(&format!("{name}.npy"), &samples);
    }
    scratch.write("noisy.npy", &(&samples * 50.0));
    scratch
        .write("gaps.npy", &Mat::from_fn(32, 32, |y, x| if y == x { f64::NAN } else { x as f64 }));
    scratch.write("other.npy", &random.normal_matrix(120, 4));
    scratch.write("atoms.npy", &random.normal_matrix(20, 16));
    scratch.write("pairs.npy", &Mat::identity(2, 2));
    let classes = Mat::from_fn(120, 1, |i, _| (i / 40) as f64);
    scratch.write("classes.npy", &classes);
    write_arrays(
        scratch.path("faces.npz"),
        &[("fea", samples.as_ref()), ("gnd", classes.as_ref())],
    )
    .unwrap();
    write_matrix(scratch.path("clip.mat"), "X", scratch.read("x.npy").as_ref(), Format::Mat)
        .unwrap();
    let ratings = Sparse::from_observed(scratch.low_rank.as_ref()).unwrap();
    write_sparse(scratch.path("ratings.npz"), "", &ratings, Format::Npy).unwrap();
    let graph = "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n4 3\n";
    fs::write(scratch.path("graph.mtx"), graph).unwrap();
    fs::write(scratch.path("table.csv"), "a,b,species\n1,2,x\n2,1,x\n1,1,x\n7,8,y\n8,6,y\n")
        .unwrap();
    for (name, channel) in [("left.wav", 0), ("right.wav", 1)] {
        write_sound(scratch.path(name), samples.subcols(channel, 1), 8000).unwrap();
    }
    let photo = |shift| Raster::from_fn(32, 40, |y, x| ((x + shift) / 9 + y / 16) as f64 / 9.0);
    photo(0).save(scratch.path("photo.png")).unwrap();
    Raster::from_fn(32, 40, |y, x| f64::from(y == x)).save(scratch.path("scratches.png")).unwrap();
    for folder in ["frames", "training", "unseen"] {
        fs::create_dir(scratch.path(folder)).unwrap();
        (0..6).for_each(|at| {
            photo(at / 5).save(scratch.path(&format!("{folder}/{at}.png"))).unwrap()
        });
    }
    scratch.run("pca samples.npy --out results", 0);
    scratch.run("learn patches.npy --atoms 20 --out learned", 0);
    scratch
}

#[test]
fn each_command_has_examples_that_run() {
    let overview = Scratch::new().run("--help", 0);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()));
    assert!(commands.contains(&"inspect"));
    for command in commands {
        let scratch = furnished();
        let help = if command == "help" {
            overview.clone()
        } else {
            scratch.run(&format!("{command} --help"), 0)
        };
        let examples =
            Vec::from_iter(help.lines().filter_map(|line| line.strip_prefix("  subspace ")));
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            let again = if example.contains("--out") { " --overwrite" } else { "" };
            scratch.run(&format!("{example}{again}"), 0);
        }
    }
}
