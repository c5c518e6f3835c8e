use factorgraph::{Schedule, Settings};
use factorgraph_explain::Explainer;

use crate::{assert_says, field};

const TRIANGLE: [(usize, usize); 3] = [(0, 1), (1, 2), (2, 0)];

#[test]
fn every_schedule_ends_on_the_beliefs_that_the_engine_gives() {
    let graph = field(4, TRIANGLE.into_iter().chain([(2, 3)]), 4.0);
    for schedule in [Schedule::Automatic, Schedule::Sequential, Schedule::Flooding, Schedule::Residual] {
        for damping in [0.0, 0.9] {
            let settings = Settings::new().schedule(schedule.clone()).damping(damping);
            let unwatched = graph.propagate(settings.clone()).unwrap();
            let explanation = Explainer::new(&graph).settings(settings).record().unwrap();
            assert_eq!(explanation.sweeps().len(), unwatched.ending().sweeps);
            let text = explanation.to_string();
            for id in graph.variables() {
                let up = unwatched
                    .marginal(graph.typed::<factorgraph::Discrete>(id).unwrap().0)
                    .unwrap()
                    .probabilities()[0];
                let line = text.rsplit(&format!("    {}: up ", graph.name(id))).next().unwrap();
                let shown: f64 = line.split(',').next().unwrap().parse().unwrap();
                assert!((shown - up).abs() < 6e-5, "{schedule:?}: {shown} for {up}");
            }
            assert_eq!(text.contains("Damping"), damping > 0.0, "{schedule:?}");
        }
    }
}

#[test]
fn a_run_that_has_not_converged_says_so() {
    let settings = Settings::new().schedule(Schedule::Flooding).max_sweeps(3);
    let explanation = Explainer::new(&field(3, TRIANGLE, 4.0)).settings(settings).record().unwrap();
    assert!(!explanation.posterior().ending().converged);
    assert_says(explanation.html(), &["Not converged: after 3 sweeps"]);
}

#[test]
fn a_long_run_is_summarised() {
    let settings = Settings::new().damping(0.99).tolerance(0.0).max_sweeps(1000);
    let explanation = Explainer::new(&field(3, TRIANGLE, 4.0)).settings(settings).record().unwrap();
    assert_eq!(explanation.sweeps().len(), 1000);
    assert!(explanation.steps().len() < 1000);
    assert_says(explanation.steps().last().unwrap().title(), &["to 1000: step size"]);
}

#[test]
fn the_error_is_measured_against_the_exact_answer() {
    // The couplings are symmetric, so x0 keeps its odds of 3 to 1; round the loop it hears itself again.
    let explanation = Explainer::new(&field(3, TRIANGLE, 4.0)).record().unwrap();
    let text = explanation.to_string();
    let x0 = text.lines().rfind(|line| line.starts_with("    x0: up ")).unwrap();
    assert_says(x0, &["(exact: up 0.75, down 0.25)"]);
    let believed: f64 = x0["    x0: up ".len()..].split(',').next().unwrap().parse().unwrap();
    let last = explanation.sweeps().last().unwrap();
    assert!(believed > 0.8 && last.step_size < 1e-8 && last.error.unwrap() > believed - 0.7501);
    assert_says(explanation.convergence_svg().unwrap(), &["step size", "true error"]);
}
