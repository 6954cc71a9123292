use criterion::Criterion;
use low_rank::{
    ErrorModel, Irpca, Lrr, OutlierPursuit, Real, Result, Schedule,
    planted::{Errors, Planted, Union},
};

pub(crate) fn run<T: Real>(criterion: &mut Criterion) -> Result<()> {
    let mut bench = |method: &str, name: String, work: &dyn Fn() -> Result<()>| {
        work()?;
        criterion
            .benchmark_group(format!("{method}/{}", T::NAME))
            .bench_function(name, |b| b.iter(work));
        Result::<()>::Ok(())
    };
    for (subspaces, each, features) in [(2, 5, 3), (5, 100, 1000), (5, 4000, 100)] {
        let dimension = 4.min(features / 3);
        let union =
            Union::new(subspaces, dimension, features).samples_each(each).outliers(each / 10);
        let data = union.noise(0.1).generate::<T>()?.data;
        let shape = format!("{}x{features}", data.nrows());
        for errors in
            [ErrorModel::Samples, ErrorModel::Entries, ErrorModel::Gaussian, ErrorModel::None]
        {
            bench("lrr", format!("{errors:?}/{shape}"), &|| {
                Lrr::new().errors(errors).fit(&data).map(drop)
            })?;
        }
        let atoms = data.subrows(0, data.nrows() / 2);
        bench("lrr", format!("dictionary/{shape}"), &|| {
            Lrr::new().fit_dictionary(&data, atoms).map(drop)
        })?;
        bench("outlier-pursuit", shape, &|| OutlierPursuit::new().fit(&data).map(drop))?;
    }

    let data = Union::new(3, 4, 60).samples_each(100).noise(0.1).generate::<T>()?.data;
    bench("lrr", "published/300x60".into(), &|| {
        Lrr::new().solver(Schedule::InexactAlm).fit(&data).map(drop)
    })?;
    let sweep =
        || Lrr::new().path(&data, &[0.2, 0.25, 0.3, 0.4, 0.5])?.try_for_each(|fit| fit.map(drop));
    bench("lrr", "path/300x60".into(), &sweep)?;

    for (rows, columns, rank) in [(10, 3, 1), (200, 5000, 5), (20_000, 40, 3)] {
        let data =
            Planted::new(rows, columns, rank).errors(Errors::Uniform(10.0)).generate::<T>()?.data;
        bench("irpca", format!("fit/{rows}x{columns}"), &|| Irpca::new().fit(&data).map(drop))?;
        let model = Irpca::new().fit(&data)?;
        for count in [1, rows] {
            bench("irpca", format!("transform/{count}x{columns}"), &|| {
                model.transform(data.subrows(0, count)).map(drop)
            })?;
        }
    }
    Ok(())
}
