//! Bad input is a typed error, and leaves a league as it was.

use trueskill::{Error, League, Match, MatchLog, Outcome, Parameters, Rating, TrueSkill};

fn without_draws() -> TrueSkill {
    TrueSkill::new(Parameters { draw_probability: 0.0, ..Parameters::default() }).unwrap()
}

#[test]
fn bad_parameters_and_ratings() {
    let (base, model) = (Parameters::default(), TrueSkill::default());
    for parameters in [
        Parameters { sigma: 0.0, ..base },
        Parameters { beta: -1.0, ..base },
        Parameters { tau: f64::NAN, ..base },
        Parameters { draw_probability: 1.0, ..base },
    ] {
        assert!(matches!(TrueSkill::new(parameters), Err(Error::InvalidNumber { .. })));
    }
    let new = model.newcomer();
    for (mu, sigma) in [(25.0, 0.0), (25.0, -1.0), (f64::NAN, 1.0), (25.0, f64::NAN), (f64::INFINITY, 1.0)] {
        let bad = Rating { mu, sigma };
        assert!(matches!(model.rate_1v1(new, bad, Outcome::Win), Err(Error::InvalidNumber { .. })));
        assert!(matches!(model.quality(&[[new], [bad]]), Err(Error::InvalidNumber { .. })));
        assert!(matches!(League::new(model).set_rating(1, bad), Err(Error::InvalidNumber { .. })));
    }
}

#[test]
fn bad_matches() {
    let model = without_draws();
    let new = model.newcomer();
    assert_eq!(model.rate(&[vec![new], vec![]], &[1, 2]), Err(Error::EmptyTeam { team: 2 }));
    assert_eq!(model.rate(&[[new]], &[1]), Err(Error::TooFewTeams { teams: 1 }));
    assert_eq!(model.rate(&[[new]; 3], &[1, 2, 2]), Err(Error::DrawImpossible));
    assert_eq!(model.rate_1v1(new, new, Outcome::Draw), Err(Error::DrawImpossible));
    assert!(matches!(model.rate(&[[new]; 2], &[1]), Err(Error::WrongCount { .. })));
    assert!(matches!(model.rate(&[[(new, -1.0)]; 2], &[1, 2]), Err(Error::InvalidNumber { .. })));
    assert!(matches!(TrueSkill::default().rate(&[[(new, 0.0)]; 2], &[1, 2]), Err(Error::Inference { .. })));
}

#[test]
fn a_league_is_unchanged_after_an_error() {
    let mut league = League::new(without_draws());
    league.rate(Match::win(1, 2)).unwrap();
    let before = league.clone();
    assert!(matches!(
        league.rate(Match::ranked([[1, 3], [4, 1]], [1, 2])),
        Err(Error::RepeatedPlayer { .. })
    ));
    assert!(matches!(league.rate(Match::ranked([vec![1], vec![]], [1, 2])), Err(Error::EmptyTeam { .. })));
    assert_eq!(league.rate(Match::draw(1, 5)), Err(Error::DrawImpossible));
    assert!(matches!(league.rate(Match::finishing_order(0..200_001)), Err(Error::MatchTooLarge { .. })));

    let game = |index| if index == 27 { Match::draw(100, 101) } else { Match::win(2 * index, 2 * index + 1) };
    let failure = league.rate_log(&MatchLog::from_matches((0..40).map(game)).unwrap());
    assert_eq!(failure, Err(Error::InMatch { index: 27, source: Box::new(Error::DrawImpossible) }));
    assert!(league.players().eq(before.players()) && league.matches() == 1);
}

#[test]
fn a_league_does_not_mix_dates_with_match_numbers() {
    let (dated, undated) = (Match::win(1, 2).at(20_000.0), Match::win(1, 2));
    for home_advantage in [0.0, 1.0] {
        let model =
            TrueSkill::new(Parameters { gamma: 0.1, home_advantage, ..Parameters::default() }).unwrap();
        for (first, second) in [(&dated, &undated), (&undated, &dated)] {
            let mut league = League::new(model);
            league.rate(first.clone()).unwrap();
            let mut restored: League<i32> = serde_json::from_value(serde_json::json!(league)).unwrap();
            assert_eq!(restored.rate(second.clone()), Err(Error::MixedTimes));
            assert_eq!(restored.rate(first.clone()), Ok(()));
        }
    }
}
