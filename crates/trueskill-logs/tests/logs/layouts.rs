//! The three layouts, under their usual headers.

use trueskill_logs::Options;

use crate::{columns, describe, matches, matches_with, options, read};

#[test]
fn usual_headers_are_recognised() {
    let logs = [
        "winner,loser\nAna,Ben",
        "Loser,WINNER\nBen,Ana",
        "winner_id,winner_name,winner_rank,loser_id,loser_name,score\n7,Ana,3,9,Ben,6-1 6-2",
        "White,Black,Result,WhiteElo\nAna,Ben,1-0,2100",
        "Player 1,Player 2,Winner\nAna,Ben,ana",
        "Player 1,Player 2,Winner\nAna,Ben,1",
        "PLAYERA,PLAYERB,RESULT\nAna,Ben,1",
        "model_a,model_b,winner\nAna,Ben,model_a",
        "side_a,side_b,result\nAna,Ben,side_a",
        "Event,Name,White,Black,Result\nOpen,Final,Ana,Ben,1-0",
        "winner,loser\nAna,BYE\nAna,Ben",
        "Player,Opponent,W/L\nAna,Ben,W",
        "match,player,rank\n1,Ana,1\n1,Ben,2",
        "Game #,Name,Place\n1,Ana,1\n1,Ben,2",
        "raceId,Driver,Position\nx,Ana,1\nx,Ben,2",
        "match_id,player,result\n1,Ana,won\n1,Ben,lost",
        "match,team,rank\n1,Ana,1\n1,Ben,2",
    ];
    for log in logs {
        assert_eq!(matches(log), ["1 Ana #1 | Ben #2"], "{log}");
    }
}

#[test]
fn side_a_is_at_home_only_under_such_headers() {
    for header in [
        "Home Team,Away Team,Home Score,Away Score",
        "HomeTeam,AwayTeam,FTHG,FTAG",
        "Home,Visitor,Score,Score",
    ] {
        assert_eq!(matches(format!("{header}\nAna,Ben,1,3")), ["1 Ana #2 (1) home | Ben #1 (3)"]);
    }
    assert_eq!(matches("team1,team2,score1,score2\nAna,Ben,2,2"), ["1 Ana #1 (2) | Ben #1 (2)"]);
    assert_eq!(
        matches("home,away,FTR,neutral\nAna,Ben,A,TRUE\nAna,Ben,D,no"),
        ["1 Ana #2 | Ben #1", "2 Ana #1 home | Ben #1"]
    );
    let swapped = columns(&["side_a=away", "side_b=home"]);
    assert_eq!(
        matches_with("home,away,home_goals,away_goals,winner\nAna,Ben,,,Ana", &swapped),
        ["1 Ben #2 | Ana #1 home"]
    );
}

#[test]
fn results_are_read_in_every_usual_form() {
    let forms = [
        ("Ana #1 | Ben #2", &["1-0", "1", "1.0", "Ana", "ANA", "white", "White wins", "1 – 0"][..]),
        ("Ana #2 | Ben #1", &["0-1", "0", "Ben", "Black", "b"]),
        ("Ana #1 | Ben #1", &["1/2-1/2", "½-½", "0.5", "0.5-0.5", "Draw", "TIE", "½", "=-="]),
        (
            "Ana #2 (2) | Ben #1 (3)",
            &["2-3", "2:3", "2 - 3 aet", "2-3 (OT)", "2:3 (1:0)", "2-3 (11-7 9-11 11-4 8-11 5-11)"],
        ),
        ("Ana #1 (2) | Ben #2 (1)", &["6-4 3-6 7-6(5)", "\"21-15, 19-21, 21-8\"", "6:4; 0:6; 7:5"]),
    ];
    for (expected, results) in forms {
        for result in results {
            assert_eq!(
                matches(format!("white,black,result\nAna,Ben,{result}")),
                [format!("1 {expected}")],
                "{result}"
            );
        }
    }
    assert_eq!(matches("a,b,score_a,score_b,winner\nAna,Ben,1,1,Ben"), ["1 Ana #2 (1) | Ben #1 (1)"]);
    assert_eq!(
        matches("winner,loser,draw\nAna,Ben,yes\nAna,Ben,"),
        ["1 Ana #1 | Ben #1", "2 Ana #1 | Ben #2"]
    );
    assert_eq!(
        matches("winner,loser,winner_score,loser_score\nAna,Ben,14,15"),
        ["1 Ana #1 (14) | Ben #2 (15)"]
    );
}

#[test]
fn teams_may_be_several_columns_or_one_cell() {
    let expected = ["1 Ana+Ben #1 | Cy+Di #2", "2 Ana #1 | Cy+Di #2"];
    for header in [
        "winner1,winner2,loser1,loser2",
        "winner_1_name,winner_2_name,loser_1_name,loser_2_name",
        "Winner,Winner 2,Loser,Loser 2",
    ] {
        assert_eq!(matches(format!("{header}\nAna,Ben,Cy,Di\nAna,,Cy,Di")), expected);
    }
    assert_eq!(
        matches(
            "Team 1 Player 1,Team 1 Player 2,Team 2 Player 1,Team 2 Player 2,Result\nAna,Ben,Cy,Di,Team 1\nAna,-,Cy,Di,1"
        ),
        expected
    );
    assert_eq!(matches("match,player1,player2,rank\n1,Ana,Ben,1\n1,Cy,Di,2\n2,Ana,,1\n2,Cy,Di,2"), expected);
    let named = columns(&["winner=w", "winner=x", "loser=y", "loser=Z"]);
    assert_eq!(matches_with("w,x,y,z\nAna,Ben,Cy,Di\nAna,,Cy,Di", &named), expected);

    let log = "winner,loser\nAna & Ben,Cy&Di\nAna,Cy & Di";
    assert_eq!(matches_with(log, &options(|options| options.team_separator = Some("&".into()))), expected);
    assert_eq!(matches(log)[0], "1 Ana & Ben #1 | Cy&Di #2");
}

#[test]
fn rows_of_players_carry_every_option() {
    let log = "match,time,team,player,score,weight,home,map\n\
               1,3,red,Ana,7,,1,Dust\n1,3,blue,Cy,9,1,0,dust\n1,3,Red,Ben,7,50%,1,\n\
               2,4.5,,Ana,1,,,\n2,4.5,,Ben,1,,,";
    let expected = ["3 Ana+Ben*0.5 #2 (7) home | Cy #1 (9) [Dust]", "4.5 Ana #1 (1) | Ben #1 (1)"];
    assert_eq!(matches_with(log, &columns(&["context=Map"])), expected);
}

#[test]
fn named_columns_settle_the_rest() {
    let golf = "Date,Player,Score\n2024-03-01,Ana,-3\n,Ben,2\n2024-03-02,Ana,1\n,Ben,0";
    assert_eq!(
        matches_with(golf, &columns(&["match=Date", "rank=Score"])),
        ["2024-03-01 Ana #1 | Ben #2", "2024-03-02 Ana #2 | Ben #1"]
    );
    let nights =
        "date,game,player,rank\n2024-03-01,1,Ana,1\n,1,Ben,2\n2024-03-02,1,Ana,2\n2 Mar 2024,1,Ben,1";
    assert_eq!(
        matches_with(nights, &columns(&["match=date", "match=game"])),
        ["2024-03-01 Ana #1 | Ben #2", "2024-03-02 Ana #2 | Ben #1"]
    );
    let race = "race,driver,team,time,place\n1,Ana,Red,1:02:03,1\n1,Ben,Red,1:02:09,2";
    assert_eq!(matches_with(race, &columns(&["team=", "time="])), ["1 Ana #1 | Ben #2"]);
}

#[test]
fn scores_not_named_after_their_sides_stand_in_the_same_order() {
    let logs = [
        "Visitor,PTS,Home,PTS\nBen,3,Ana,1",
        "Away,Home,Score 1,Score 2\nBen,Ana,3,1",
        "Score 2,Score 1,Away,Home\n3,1,Ben,Ana",
        "Away,Home,Home Score,Away Score\nBen,Ana,1,3",
    ];
    for log in logs {
        assert_eq!(matches(log), ["1 Ana #2 (1) home | Ben #1 (3)"], "{log}");
    }
}

#[test]
fn games_that_were_not_played_are_skipped() {
    let results = ["+/-", "- / +", "1F-0F", "0-0", "1-0 (forfeit)", "W/O", "3-0 w.o.", "Adjourned"];
    let mut log: String = results.map(|result| format!("Ana,Cy,{result}\n")).concat();
    log += "Cy,Bye,1-0\nAna,Ben,1-0";
    let loaded = read(format!("white,black,result\n{log}"), &Options::default()).unwrap();
    assert_eq!(describe(&loaded), ["1 Ana #1 | Ben #2"]);
    assert_eq!(loaded.summary.without_result, results.len() + 1);
    assert_eq!(matches("a,b,result\nAna,Ben,0-0"), ["1 Ana #1 (0) | Ben #1 (0)"]);
    assert_eq!(matches("a,b,winner\nAna,Wo,wo"), ["1 Ana #2 | Wo #1"]);
}

#[test]
fn a_team_label_is_no_spelling_of_a_player() {
    let summary = |second_match: &str| {
        let text = format!("match,team,player,rank\n1,RED,Red,1\n1,RED,Al,1\n1,blue,Bo,2\n{second_match}");
        crate::read(text, &Default::default()).unwrap().summary.to_string()
    };
    assert!(!summary("").contains("Merged"));
    assert!(summary("2,RED,red,1\n2,blue,Bo,2\n").contains("Merged"));
}

#[test]
fn a_match_that_both_sides_list_counts_once() {
    let header = "Date,Player,Opponent,Result\n";
    let own = "2024-03-01,Ana,Ben,W\n2024-03-01,Ana,Ben,W\n2024-03-02,Ana,Cy,D\n2024-03-03,Ana,Guest,L\n";
    let others = "2024-03-01,Ben,Ana,L\n2024-03-01,Ben,Ana,L\n2024-03-02,Cy,Ana,D\n";
    let both = format!("{header}{own}{others}");
    assert_eq!(matches(&both), matches(format!("{header}{own}")));
    let summary = crate::read(&both, &Default::default()).unwrap().summary;
    assert!((summary.matches, summary.draws) == (4, 1) && summary.to_string().contains("once 3 matches"));

    // Whoever entered each game wrote their own name first, and a few of them happen to look alike.
    let mixed = format!("{both}2024-03-04,Ben,Ana,W\n2024-03-05,Cy,Ben,W\n");
    assert_eq!(matches(mixed).len(), 9);
    assert_eq!(matches_with(&both, &columns(&["side_b=Opponent"])).len(), 7);
}
