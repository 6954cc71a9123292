//! Published files against NumPy, SciPy and Pillow. These tests do nothing unless the environment
//! variable `SUBSPACE_DATA` names the folder of data sets.

use std::path::PathBuf;

use matrix_io::{Data, Error, Reader};

use crate::assert_fails;

/// Reads `path` or `path:variable`, if the data sets are there.
fn read(input: &str) -> Option<Result<Data<f64>, Error>> {
    let root = PathBuf::from(std::env::var_os("SUBSPACE_DATA")?);
    Some(match input.split_once(':') {
        Some((path, variable)) => Reader::new().variable(variable).read(root.join(path)),
        None => Reader::new().read(root.join(input)),
    })
}

/// Compares a sum whose weights, `(i % 7 + 1) * (j % 11 + 1)`, notice misplaced values.
fn assert_reads(input: &str, shape: (usize, usize), expected: f64, tolerance: f64) {
    let Some(data) = read(input) else { return };
    let data = data.unwrap();
    assert_eq!(data.matrix().shape(), shape, "{input}");
    let mut sum = 0.0;
    for (i, row) in data.matrix().row_iter().enumerate() {
        for (j, value) in row.iter().enumerate() {
            sum += value * ((i % 7 + 1) * (j % 11 + 1)) as f64;
        }
    }
    assert!((sum - expected).abs() <= tolerance * expected.abs(), "{input}: {sum} for {expected}");
}

#[test]
fn format_samples_give_the_values_of_numpy_and_scipy() {
    for (input, shape, sum) in [
        ("mat/scipy/testbool_8_WIN64.mat", (2, 1), 1.0),
        ("mat/scipy/testdouble_7.4_GLNX86.mat", (1, 9), 188.49555921538757),
        ("mat/scipy/testmatrix_6.1_SOL2.mat", (3, 5), 68.0),
        ("mat/scipy/testmatrix_6.5.1_GLNX86.mat", (3, 5), 68.0),
        ("mat/scipy/testmulti_7.4_GLNX86.mat:a", (3, 5), 68.0),
        ("mat/v7/array.mat:a2x2", (2, 2), 23.0),
        ("mat/v7/logical.mat", (3, 3), 8.0),
        ("mat/scipy/testsparse_6.1_SOL2.mat", (3, 5), 68.0),
        ("mat/scipy/testsparse_7.4_GLNX86.mat", (3, 5), 68.0),
        ("mat/v7/sparse.mat:sparse_eye", (20, 20), 432.0),
        ("mat/v7/sparse.mat:sparse_logical", (5, 5), 55.0),
        ("mat/v7/sparse.mat:sparse_random", (3, 3), 115.0),
        ("mat/v7/sparse.mat:sparse_zeros", (20, 20), 0.0),
        ("mtx/array_symmetric.mtx", (3, 3), 850.0),
        ("mtx/kepner_gilbert_graph.mtx", (7, 7), 196.0),
        ("mtx/matrix_array_integer_general.mtx", (3, 2), 322.0),
        ("mtx/matrix_array_real_general.mtx", (3, 2), 322.0),
        ("mtx/matrix_coordinate_integer_general.mtx", (3, 3), 14.0),
        ("mtx/matrix_coordinate_pattern_symmetric.mtx", (3, 3), 27.0),
        ("mtx/matrix_coordinate_real_general.mtx", (3, 3), 14.0),
        ("mtx/matrix_coordinate_real_skew-symmetric.mtx", (3, 3), 270.0),
        ("mtx/matrix_coordinate_real_symmetric.mtx", (3, 3), 570.0),
        ("mtx/nist_ex1.mtx", (5, 5), -1442.465),
        ("npy/array.npy", (2, 3), 60.0),
        ("mat/v7.3/array.mat:a2x2", (2, 2), 23.0),
        ("npy/example_bool_standard.npy", (2, 12), 128.0),
        ("npy/example_f64_big_endian_fortran.npy", (2, 12), 2961.0),
        ("npy/example_f64_big_endian_standard.npy", (2, 12), 2961.0),
        ("npy/example_f64_little_endian_fortran.npy", (2, 12), 2961.0),
        ("npy/example_f64_little_endian_standard.npy", (2, 12), 2961.0),
        ("npz/carex_19_data.npz:Q", (60, 60), 1346.0),
        ("npz/carex_6_data.npz:A", (30, 30), -706600.04520629),
        ("npz/gcvspl.npz:y", (100, 1), 39.876609907016515),
    ] {
        assert_reads(&format!("format-samples/{input}"), shape, sum, 1e-12);
    }
    for class in
        "int8 uint8 int16 uint16 int32 uint32 int64 uint64 single double logical".split(' ')
    {
        for version in ["v6", "v7"] {
            let input = format!("format-samples/mat/{version}/simple.mat:{class}");
            assert_reads(&input, (1, 1), 1.0, 0.0);
        }
    }
}

#[test]
fn unsupported_format_samples_are_named() {
    for (input, words) in [
        ("mat/scipy/test3dmatrix_7.4_GLNX86.mat", "only 2-D"),
        ("mat/scipy/testcell_7.4_GLNX86.mat", "cell array"),
        ("mat/scipy/testcomplex_7.4_GLNX86.mat", "complex array"),
        ("mat/scipy/testmatrix_4.2c_SOL2.mat", "level 4"),
        ("mat/scipy/testmulti_7.4_GLNX86.mat", "a (3 x 5), theta (1 x 9)"),
        ("mat/scipy/teststruct_7.4_GLNX86.mat", "1 x 1 struct"),
        ("mat/v7/array.mat:empty", "is empty"),
        ("mat/v7/sparse.mat", "sparse matrix"),
        ("mat/v7.3/array.mat", "a2x2 (2 x 2)"),
        ("mat/v7.3/array.mat:empty", "is empty"),
        ("mat/v7.3/array.mat:string", "text"),
        ("mtx/matrix_coordinate_complex_hermitian.mtx", "complex"),
        ("npy/example_c64_little_endian_standard.npy", "complex array"),
    ] {
        if let Some(result) = read(&format!("format-samples/{input}")) {
            assert_fails(result, words);
        }
    }
}

#[test]
fn data_sets_give_the_values_of_scipy_and_pillow() {
    assert_reads("i2r-escalator/escalator_data.mat", (20800, 200), 11007545257.0, 0.0);
    assert_reads("i2r-lobby", (125, 20480), 6118131322.0, 0.0);
    assert_reads("cdnet-highway/groundtruth", (250, 76800), 8236595755.0, 0.0);
    assert_reads("orl-faces/s1", (10, 10304), 290601466.0, 0.0);
    assert_reads("usps/zip.npy.npz", (9298, 258), -26966782.341, 1e-10);
    // JPEG decoders may round differently.
    assert_reads("cdnet-highway/input", (250, 76800), 50205428793.0, 1e-3);
}

#[test]
fn point_tracks_give_the_values_of_scipy() {
    let Some(root) = std::env::var_os("SUBSPACE_DATA") else { return };
    let path = PathBuf::from(root).join("hopkins155/cars1/cars1_truth.mat");
    let tracks = Reader::new().variable("x").read_array::<f64>(path).unwrap();
    assert_eq!(tracks.shape(), [3, 307, 20]);
    assert_eq!(tracks[[1, 100, 7]], 0.4938347041606903);
}
