//! linfa-peer WORKLOAD INPUT.npy ANSWER.npy

use std::{env, error::Error, time::Instant};

use linfa::prelude::*;
use linfa_ica::fast_ica::FastIca;
use linfa_reduction::Pca;
use ndarray::Array2;
use ndarray_npy::{read_npy, write_npy};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, workload, input, output] = &Vec::from_iter(env::args())[..] else {
        return Err("three arguments are needed".into());
    };
    let data: Array2<f64> = read_npy(input)?;
    let (features, data, started) = (data.ncols(), DatasetBase::from(data), Instant::now());
    let (seconds, answer) = if workload.starts_with("pca") {
        let model = Pca::params(32).fit(&data)?;
        (started.elapsed().as_secs_f64(), model.components().clone())
    } else {
        let model = FastIca::params().random_state(0).fit(&data)?;
        let seconds = started.elapsed().as_secs_f64();
        let zero: Array2<f64> = model.predict(&Array2::zeros((features, features)));
        let axes: Array2<f64> = model.predict(&Array2::eye(features));
        (seconds, (axes - zero).reversed_axes())
    };
    println!("{{\"seconds\": {seconds}, \"peak_bytes\": null}}");
    Ok(write_npy(output, &answer)?)
}
