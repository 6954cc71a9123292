use criterion::Criterion;
use low_rank::{Completion, Real, Result, Sparse, planted::Sampled};

pub(crate) fn run<T: Real>(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group(format!("completion/{}", T::NAME));
    let mut fit = |name: &str, settings: Completion, known: &Sparse<T>| {
        settings.fit_sparse(known)?;
        let (rows, columns) = known.shape();
        group.bench_function(format!("{name}/{rows}x{columns}"), |b| {
            b.iter(|| settings.fit_sparse(known))
        });
        Result::<()>::Ok(())
    };
    for (rows, columns, rank, share) in
        [(10, 3, 1, 0.9), (10_000, 2000, 10, 0.03), (40, 50_000, 2, 0.5)]
    {
        let known = Sampled::new(rows, columns, rank).known(share).generate()?.known;
        fit("default", Completion::new(), &known)?;
        fit("rank", Completion::new().rank(rank), &known)?;
    }

    // A slowly falling spectrum makes the rank high, as on real images.
    let noisy = Sampled::new(500, 400, 100).condition(30.0).noise(0.2).generate()?.known;
    fit("noisy-default", Completion::new(), &noisy)?;
    fit("noisy-rank", Completion::new().rank(20), &noisy)?;
    fit("noisy-lambda", Completion::new().lambda(4.0), &noisy)?;

    let completed = Completion::new().rank(20).fit_sparse(&noisy)?;
    for count in [1, 500] {
        let rows: Vec<_> = noisy.triplets().take_while(|entry| entry.0 < count).collect();
        let rows = Sparse::from_triplets((count, 400), &rows)?;
        group.bench_function(format!("fold-in/{count}x400"), |b| {
            b.iter(|| completed.model().fold_in_sparse(&rows))
        });
    }
    Ok(())
}
