//! Predicts the ratings that people have not given, then those of a person who comes later.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use low_rank::{Completion, Result, Sparse};

const PEOPLE: usize = 2000;
const FILMS: usize = 300;

/// A number from 0 to 1 that looks random.
fn scatter(a: usize, b: usize) -> f64 {
    ((a as f64 * 12.9898 + b as f64 * 78.233).sin() * 43_758.545).rem_euclid(1.0)
}

/// How much a person likes a film: an average, and three tastes.
fn liking(person: usize, film: usize) -> f64 {
    let taste = |k| (scatter(person, FILMS + k) - 0.5) * (scatter(PEOPLE + k, film) - 0.5);
    3.2 + 6.0 * (0..3).map(taste).sum::<f64>()
}

/// A person rates one film in ten, in whole stars.
fn ratings_of(person: usize) -> impl Iterator<Item = (usize, f64)> {
    let seen = (0..FILMS).filter(move |&film| scatter(person, film) < 0.1);
    seen.map(move |film| (film, liking(person, film).round().clamp(1.0, 5.0)))
}

fn main() -> Result<()> {
    let triplets: Vec<_> = (0..PEOPLE)
        .flat_map(|person| ratings_of(person).map(move |(film, stars)| (person, film, stars)))
        .collect();
    let completed =
        Completion::new().fit_sparse(&Sparse::from_triplets((PEOPLE, FILMS), &triplets)?)?;
    println!("{} ratings: {}", triplets.len(), completed.report());
    for (film, stars) in completed.predict(&[(7, 0), (7, 1), (7, 2)])?.into_iter().enumerate() {
        println!("person 7, film {film}: {stars:.1} stars, truly {:.1}", liking(7, film));
    }

    let newcomer = 5000;
    let triplets: Vec<_> = ratings_of(newcomer).map(|(film, stars)| (0, film, stars)).collect();
    let folded =
        completed.model().transform_sparse(&Sparse::from_triplets((1, FILMS), &triplets)?)?;
    let stars = folded.predict(&[(0, 0)])?[0];
    println!("a newcomer, film 0: {stars:.1} stars, truly {:.1}", liking(newcomer, 0));
    Ok(())
}
