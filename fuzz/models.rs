//! A model file with any contents, even under a sound checksum, gives an error or a usable model.
#![no_main]

use std::{env, fs, process};

use classical::*;

const LENGTH_AT: usize = 40;
const BODY_AT: usize = 48;
/// The committed models have no more features than this.
const WIDEST: usize = 24;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = env::temp_dir().join(format!("subspace-fuzz-{}.subspace", process::id()));
    let mut file = bytes[..bytes.len().saturating_sub(4)].to_vec();
    if let Some(length) = file.len().checked_sub(BODY_AT) {
        file[LENGTH_AT..BODY_AT].copy_from_slice(&(length as u64).to_le_bytes());
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    fs::write(&path, file).unwrap();

    macro_rules! try_each {
        ($($model:ty => $method:ident),* $(,)?) => {$(
            if let Ok(model) = <$model>::load(&path).as_mut() {
                for features in 1..=WIDEST {
                    model.$method(&Mat::from_fn(2, features, |i, j| (i + j * j) as f64)).ok();
                }
            }
        )*};
    }
    try_each! {
        PcaModel => transform,
        IncrementalPca => update,
        Moments => update,
        FactorModel => transform,
        IcaModel => transform,
        CcaModel => predict_y,
        LdaModel => predict,
        KernelPcaModel => transform,
        KernelCcaModel => transform_x,
        KernelLdaModel => predict,
        cluster::ClusterModel => predict,
        low_rank::Subspace<f64> => split,
        low_rank::IrpcaModel<f64> => split,
        low_rank::LrrModel<f64> => transform,
        low_rank::OutlierModel<f64> => transform,
        low_rank::CompletionModel<f64> => transform,
        sparse_coding::Encoder<f64> => transform,
        sparse_coding::OnlineLearner<f64> => learn,
    }
    sparse_coding::Dictionary::<f64>::load(&path).ok();
});
