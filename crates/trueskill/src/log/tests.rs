use super::*;

#[test]
fn optional_columns_and_shapes_may_start_at_any_match() {
    let mut log =
        MatchLog::from_matches([Match::win("a", "b"), Match::draw("b", "c").weights([1.0, 1.0])]).unwrap();
    assert_eq!(log.uniform_shape(), Some((2, 1)));
    assert!(!log.has_weights() && !log.has_home() && !log.has_times());
    assert!(log.matches().all(|game| game.scores().is_none()));

    let rich = Match::ranked([vec!["a"], vec!["d", "c"], vec!["b"]], [2, 1, 2]);
    log.push(rich.weights([1.0, 0.5, 1.0, 1.0]).scores([3.0, 5.0, 3.0]).home(1).context("clay")).unwrap();
    log.push(Match::finishing_order(["d", "a"])).unwrap();
    assert_eq!(log.uniform_shape(), None);

    let [first, _, rich, last] = log.matches().collect::<Vec<_>>()[..] else { panic!("four matches") };
    assert_eq!(rich.team(1).members().collect::<Vec<_>>(), [(3, 0.5), (2, 1.0)]);
    assert_eq!(rich.teams().map(TeamView::is_home).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!((rich.scores(), rich.context(), rich.time()), (Some(&[3.0, 5.0, 3.0][..]), Some(0), 3.0));
    for (plain, players) in [(first, [0, 1]), (last, [3, 0])] {
        assert_eq!((plain.players(), plain.ranks()), (&players[..], &[1, 2][..]));
        assert_eq!((plain.weights(), plain.scores(), plain.context()), (Some(&[1.0, 1.0][..]), None, None));
    }
}

#[test]
fn a_bad_match_is_named_and_leaves_the_log_unchanged() {
    let mut log = MatchLog::from_matches([Match::win(0, 1).at(5.0)]).unwrap();
    let before = format!("{log:?}");
    let good = || Match::win(2, 3).at(6.0).context("new");
    let cases = [
        (Match::ranked([[2]], [1]), "a match needs at least two teams, but this one has 1"),
        (Match::ranked([vec![2], vec![]], [1, 2]), "team 2 has no players"),
        (Match::ranked([[2], [3]], [1]), "expected 2 ranks, but got 1"),
        (Match::win(2, 2), "2 is in the match twice"),
        (Match::finishing_order((0..99).chain([7])), "7 is in the match twice"),
        (good().weights([1.0, -1.0]), "a weight must be finite and not negative, but is -1"),
        (good().weights([1.0]), "expected 2 weights, but got 1"),
        (good().scores([1.0, f64::NAN]), "a score must be finite, but is NaN"),
        (good().home(2), "there is no team at index 2 in a match of 2 teams"),
        (good().at(f64::NAN), "a time must be finite, but is NaN"),
        (good().at(4.0), "a match at time 4 cannot follow one at time 5: add matches in time order"),
        (Match::win(2, 3), "either every match has a time, or none has"),
    ];
    for (game, message) in cases {
        assert_eq!(log.push(game).unwrap_err().to_string(), message);
        assert_eq!(format!("{log:?}"), before);
    }
}

#[test]
fn duels_in_bulk_equal_duels_one_by_one() {
    let games = [Match::win("a", "b").at(1.0).home(1), Match::draw("c", "a").at(2.0).scores([3.0, 3.0])];
    let duels = Duels {
        players: vec![0, 1, 2, 0],
        ranks: vec![1, 2, 1, 1],
        scores: vec![f64::NAN, f64::NAN, 3.0, 3.0],
        home: vec![false, true, false, false],
        times: vec![1.0, 2.0],
    };
    let mut log = MatchLog::new();
    assert_eq!(["a", "b", "c"].map(|key| log.intern(key)), [0, 1, 2]);
    let repeated = Duels { players: vec![1, 1, 2, 0], ..duels.clone() };
    assert!(matches!(log.append_duels(repeated), Err(Error::RepeatedPlayer { .. })));
    log.append_duels(duels.clone()).unwrap();
    assert_eq!(format!("{log:?}"), format!("{:?}", MatchLog::from_matches(games).unwrap()));
    assert!(matches!(log.append_duels(duels), Err(Error::TimeGoesBackwards { .. })));
}
