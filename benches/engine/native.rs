//! `bench-native FILE JOBS` performs the benchmark's jobs and prints the outcome.

mod work;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [file, jobs] = &arguments[..] else { return Err("usage: bench-native FILE JOBS".into()) };
    let start = std::time::Instant::now();
    println!("{}", work::run(&std::fs::read(file)?, jobs, &|| start.elapsed().as_secs_f64())?);
    Ok(())
}
