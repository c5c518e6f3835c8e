//! What the criterion benchmarks share: timing in processor time, and a closing table of ratios to peers.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use criterion::{Criterion, SamplingMode, Throughput};

/// Criterion, and the best time per item of each job that it ran.
pub struct Race {
    criterion: Criterion,
    rows: Vec<String>,
}

impl Race {
    /// Takes criterion's options, such as a filter on names, from the command line.
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(20)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_secs(1));
        Self { criterion: criterion.configure_from_args(), rows: Vec::new() }
    }

    /// The nanoseconds per item of a job's best sample, unless the filter leaves the job out.
    pub fn time<R>(
        &mut self,
        work: &str,
        who: &str,
        items: usize,
        mut job: impl FnMut() -> R,
    ) -> Option<f64> {
        let mut best: Option<f64> = None;
        let mut group = self.criterion.benchmark_group(work);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(items as u64));
        group.bench_function(who, |bencher| {
            bencher.iter_custom(|repeats| {
                let start = ThreadTime::now();
                (0..repeats).for_each(|_| drop(black_box(job())));
                let elapsed = start.elapsed();
                let nanoseconds = elapsed.as_secs_f64() * 1e9 / (repeats as f64 * items as f64);
                best = Some(best.map_or(nanoseconds, |best| best.min(nanoseconds)));
                elapsed
            });
        });
        group.finish();
        best
    }

    /// Times a job of ours, beside a peer's time for it if there is one.
    pub fn enter<R>(&mut self, work: &str, items: usize, peer: Option<f64>, job: impl FnMut() -> R) {
        if let Some(ours) = self.time(work, "ours", items, job) {
            let beside = peer.map_or(" | ".into(), |peer| format!("{peer:.1} | {:.1}x", peer / ours));
            self.rows.push(format!("| {work} | {ours:.1} | {beside} |"));
        }
    }

    /// Prints the table.
    pub fn finish(self) {
        println!("\n| Work | Ours, ns | Peer, ns | Ratio |\n|---|---|---|---|\n{}", self.rows.join("\n"));
    }
}

/// A nearly normal deviate.
pub fn normal(random: &mut fastrand::Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}
