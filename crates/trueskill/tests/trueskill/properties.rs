//! What must hold for every match.

use fastrand::Rng;
use trueskill::{Elo, Outcome, Parameters, Rating, TrueSkill};

use crate::{Team, assert_close, random_match};

#[test]
fn listing_order_changes_no_bit() {
    let (model, mut rng) = (TrueSkill::default(), Rng::with_seed(1));
    for _ in 0..3000 {
        let (teams, ranks) = random_match(&mut rng);
        let rated = model.rate(&teams, &ranks).unwrap();
        let mut seats: Vec<Vec<_>> = (0..teams.len())
            .map(|team| (0..teams[team].len()).map(|player| (team, player)).collect())
            .collect();
        rng.shuffle(&mut seats);
        seats.iter_mut().for_each(|team| rng.shuffle(team));
        let shuffled: Vec<Team> = seats
            .iter()
            .map(|seats| seats.iter().map(|&(team, player)| teams[team][player]).collect())
            .collect();
        let shuffled_ranks: Vec<_> = seats.iter().map(|seats| ranks[seats[0].0]).collect();
        let expected: Vec<_> = seats.iter().flatten().map(|&(team, player)| rated[team][player]).collect();
        assert_eq!(
            model.rate(&shuffled, &shuffled_ranks).unwrap().ratings(),
            expected,
            "{teams:?} {ranks:?}"
        );
    }
}

#[test]
fn identical_tied_teams_end_identical() {
    let (model, mut rng) = (TrueSkill::default(), Rng::with_seed(2));
    for _ in 0..1000 {
        let (mut teams, mut ranks) = random_match(&mut rng);
        let kept = rng.usize(1..=teams.len());
        teams.splice(kept.., [teams[0].clone()]);
        ranks.splice(kept.., [ranks[0]]);
        let rated = model.rate(&teams, &ranks).unwrap();
        assert_eq!(rated[0], rated[kept]);
    }
}

fn transformed(teams: &[Team], change: impl Fn(Rating) -> Rating) -> Vec<Team> {
    teams.iter().map(|team| team.iter().map(|&(rating, weight)| (change(rating), weight)).collect()).collect()
}

#[test]
fn scaling_everything_scales_the_result() {
    let (model, mut rng) = (TrueSkill::default(), Rng::with_seed(3));
    for _ in 0..1000 {
        let (teams, ranks) = random_match(&mut rng);
        // A power of two from 1e-6 to 1e6, so that rounding cannot reorder tied teams.
        let scale = 2.0_f64.powi(rng.i32(-20..=20));
        let &Parameters { beta, tau, .. } = model.parameters();
        let scaled =
            TrueSkill::new(Parameters { beta: beta * scale, tau: tau * scale, ..*model.parameters() })
                .unwrap();
        let found = scaled
            .rate(&transformed(&teams, |r| Rating { mu: r.mu * scale, sigma: r.sigma * scale }), &ranks)
            .unwrap();
        for (found, expected) in found.ratings().iter().zip(model.rate(&teams, &ranks).unwrap().ratings()) {
            assert_close(found.mu / scale, expected.mu, 1e-8);
            assert_close(found.sigma / scale, expected.sigma, 1e-8);
        }
    }
}

#[test]
fn shifting_equal_teams_shifts_the_result() {
    let (model, mut rng) = (TrueSkill::default(), Rng::with_seed(4));
    for _ in 0..1000 {
        let (count, size, shift) = (rng.u32(2..7), rng.usize(1..4), 10.0_f64.powf(12.0 * rng.f64() - 6.0));
        let mut player = || (Rating { mu: 50.0 * rng.f64(), sigma: 0.5 + 8.0 * rng.f64() }, 1.0);
        let teams: Vec<Team> = (0..count).map(|_| (0..size).map(|_| player()).collect()).collect();
        let ranks: Vec<_> = (0..count).map(|_| rng.u32(..count)).collect();
        let found = model.rate(&transformed(&teams, |r| Rating { mu: r.mu + shift, ..r }), &ranks).unwrap();
        for (found, expected) in found.ratings().iter().zip(model.rate(&teams, &ranks).unwrap().ratings()) {
            assert_close(found.mu - shift, expected.mu, 1e-8);
            assert_close(found.sigma, expected.sigma, 1e-8);
        }
    }
}

#[test]
fn at_any_mix_of_scales_results_are_finite_and_a_sole_winner_gains() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..5000 {
        let (teams, mut ranks) = random_match(&mut rng);
        let mut size = || 10.0_f64.powf(12.0 * rng.f64() - 6.0);
        let (beta, tau, draw_probability) = (size(), size(), 1.0 / (1.0 + size()));
        let model =
            TrueSkill::new(Parameters { beta, tau, draw_probability, ..Parameters::default() }).unwrap();
        let mut player = |weight| (Rating { mu: size() - size(), sigma: size() }, weight);
        let teams: Vec<Team> =
            teams.iter().map(|team| team.iter().map(|&(_, weight)| player(weight)).collect()).collect();
        ranks[0] = 0;
        let case = format!("{model:?} {teams:?} {ranks:?}");
        let rated = model.rate(&teams, &ranks).expect(&case);
        assert!(
            rated.ratings().iter().all(|rating| rating.mu.is_finite() && rating.sigma.is_normal()),
            "{case}"
        );
        assert!(rated[0].iter().zip(&teams[0]).all(|(after, (before, _))| after.mu >= before.mu), "{case}");
        assert!(model.log_evidence(&teams, &ranks).expect(&case).is_finite(), "{case}");
        assert!((0.0..=1.0).contains(&model.quality(&teams).expect(&case)), "{case}");
    }
}

#[test]
fn chances_are_the_evidence_of_each_outcome() {
    let (model, mut rng) = (TrueSkill::default(), Rng::with_seed(6));
    for _ in 0..300 {
        let teams = &random_match(&mut rng).0[..2];
        let chances = model.chances(&teams[0], &teams[1]).unwrap();
        assert_close(chances.win + chances.draw + chances.loss, 1.0, 1e-12);
        for (chance, outcome) in
            [(chances.win, Outcome::Win), (chances.draw, Outcome::Draw), (chances.loss, Outcome::Loss)]
        {
            assert_close(chance, model.log_evidence(teams, &outcome.ranks()).unwrap().exp(), 1e-12);
        }
    }
    let known = [Rating { mu: 25.0, sigma: 1e-9 }];
    let still = TrueSkill::new(Parameters { tau: 0.0, ..Parameters::default() }).unwrap();
    assert_close(still.chances(&known, &known).unwrap().draw, 0.1, 1e-12);
}

#[test]
fn the_quality_of_two_teams_is_their_chance_of_a_tie_beside_that_of_equals() {
    let narrow = Parameters { tau: 0.0, draw_probability: 1e-7, ..Parameters::default() };
    let (model, mut rng) = (TrueSkill::new(narrow).unwrap(), Rng::with_seed(7));
    for _ in 0..300 {
        let teams = &random_match(&mut rng).0[..2];
        let equals = transformed(teams, |_| Rating { mu: 0.0, sigma: 1e-9 });
        let [actual, ideal] = [teams, &equals].map(|teams| model.log_evidence(teams, &[1, 1]).unwrap());
        assert_close(model.quality(teams).unwrap(), (actual - ideal).exp(), 1e-9);
    }
}

#[test]
fn elo_moves_by_the_surprise() {
    let elo = Elo { alpha: 0.1, beta: 2.0 };
    let (lead, one_sigma) = (2.0 * std::f64::consts::SQRT_2, 0.841_344_746_068_542_9);
    assert_close(elo.win_probability(lead, 0.0).unwrap(), one_sigma, 1e-14);
    for (outcome, score) in [(Outcome::Win, 1.0), (Outcome::Draw, 0.5), (Outcome::Loss, 0.0)] {
        let (first, second) = elo.rate(lead, 0.0, outcome).unwrap();
        assert_close(first - lead, 0.354_490_770_181_103_2 * (score - one_sigma), 1e-14);
        assert_close(first + second, lead, 1e-14);
    }
}
