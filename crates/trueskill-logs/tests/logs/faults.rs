//! What is wrong or ambiguous stops the reading, with its line and cause.

use trueskill_logs::Options;

use crate::{columns, read, refusal};

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (log, expected) in cases {
        let message = refusal(log);
        assert!(message.contains(expected) && message.lines().count() == 1, "{log}\ngave: {message}");
    }
}

#[test]
fn ambiguity_names_the_flag_that_settles_it() {
    assert_refused(&[
        (
            "date,winner,loser\n1/2/2024,A,B\n3/2/2024,B,A",
            "line 2: the date \"1/2/2024\" may have its day or its month first, and no other date tells: give --date-order",
        ),
        ("date,winner,loser\n24-03-01,A,B", "give --date-order dmy, mdy or ymd"),
        (
            "date,winner,loser\n13/2/2024,A,B\n2/13/2024,B,A",
            "line 3: the date \"13/2/2024\" has its day first, but",
        ),
        (
            "a;b;score_a;score_b\nA;B;1.234;5",
            "line 2: the point in \"1.234\" may mark decimals or thousands: give --decimal",
        ),
        ("a,b,score_a,score_b\nA,B,\"1,234\",5", "give --decimal comma for decimals, or --decimal point"),
        (
            "match,player,name,Place,Finish\n1,A,a,1,2",
            "\"Place\" and \"Finish\" could each be the rank: choose with --column rank=\"Place\"",
        ),
        ("home,away,player1,player2,result\nA,B,C,D,1", "choose with --column side_a=HEADER"),
        ("player1,player2,player3,player4,result\nA,B,C,D,1", "unclear which side \"player3\" is on"),
        (
            "date,player,rank\n2024-03-01,A,1",
            "line 1: no column says which rows are one match: give --column match=",
        ),
        ("title\nhome,away,goals\nA,B,7", "is not draw, 1, 0.5, 0 or a score"),
        ("title\nhome,away,venue\nA,B,x", "line 2: no column says who won"),
        ("match,team,Fahrer,rank\n1,1,A,1\n1,2,B,2", "no column names the player"),
        ("x,y\n1,2", "line 1: no match log is recognised"),
        (
            "match,date,player,rank\n1,2024-03-01,A,1\n1,2024-03-02,B,2",
            "line 3: this match has another time on line 2",
        ),
        (
            "match,team,player,rank\n1,x,A,1\n1,x,B,2\n1,y,C,3",
            "line 3: \"B\" has another rank than a teammate",
        ),
        (
            "match,team,player,score\n1,x,A,1\n1,x,B,2\n1,y,C,3",
            "line 3: \"B\" has another score than a teammate",
        ),
        ("a,b,score_a,score_b,winner\nA,B,3,1,B", "contradicts the scores"),
        ("match,player,rank,weight\n1,A,1,82\n1,B,2,1", "(--column weight= leaves the column out)"),
    ]);
}

#[test]
fn a_bad_row_is_named_by_line_and_cause() {
    assert_refused(&[
        ("winner,loser\nA,B\n\nAna,ANA", "log line 4: \"Ana\" is on both teams"),
        ("winner,loser\nA,", "line 2: column \"loser\" has no name"),
        ("winner,loser\nA,#N/A", "is a spreadsheet error"),
        ("winner,loser\nCarlsen, Magnus,B", "line 2: the row has 3 cells and the header 2"),
        ("winner,loser\nA,\"B\nC,D", "line 2: a quote is never closed"),
        ("winner,loser\n\",B\n\",D", "line 2: a quote is never closed"),
        ("winner,loser,note\nA,B,\"x\r\ny\"\r\nC,C,", "line 4: "),
        ("date,winner,loser\n2024-02-30,A,B", "line 2: \"2024-02-30\" in column \"date\" is not a date"),
        (
            "date,winner,loser\n20240301,A,B\n20241301,A,B",
            "line 3: 20241301 in column \"date\" is not a date",
        ),
        ("date,winner,loser\n,A,B\n2024-03-01,A,B", "line 2: the match has no time"),
        ("a,b,score_a,score_b\nA,B,3,", "line 2: \"\" in column \"score_b\" is no score"),
        ("a,b,score_a,score_b\nA,B,3,inf", "\"inf\" in column \"score_b\" is not a number"),
        ("a,b,result\nA,B,\x1b[2J", "\"\\u{1b}[2J\" in column \"result\" names neither side"),
        ("match,player,rank\n1,A,1\n1,B,second", "line 3: \"second\" in column \"rank\" is not a rank"),
        ("match,player,rank\n1,A,1\n1,B,", "line 3: \"B\" has no rank or score"),
        ("match,player,rank\n1,A,1\n2,B,1\n2,C,2", "line 2: \"A\" has no opponent"),
        ("match,player,rank\n1,A,1\n2,B,1\n1,C,2\n2,A,2\n1,A,3", "line 6: \"A\" is in the match twice"),
        ("match,player,rank\n,A,1\n,B,2", "line 2: the row has no match"),
        ("match,player,rank\n1,A,123456789\n1,B,1", "more than the 7 digits"),
        ("match,player,rank,weight\n1,A,1,-1\n1,B,2,1", "line 2: \"-1\" in column \"weight\" is negative"),
        ("a,b,score\nA,B,1-1 (4-3)", "names neither side"),
        ("a,b,score\nA,B,6-4 2-1 (ret.)", "names neither side"),
        ("a,b,score\nA,B,6-4 2-2", "names neither side"),
        ("a,b,score\nA,B,01-Mar", "a spreadsheet turns a score such as 3-1 into one"),
        ("a,b,score\nA,B,2024-03-01 00:00:00.000", "is a date or time"),
        ("a,b,score\nA,B,03:01:00", "is a date or time"),
        ("date,winner,loser\n5-Mar,A,B", "is not a date with a day, a month and a year"),
        ("", "log: it is empty"),
    ]);
    assert!(refusal(b"winner,loser\nZo\xeb,B").contains("line 2: the name \"Zo\u{fffd}\" is not UTF-8"));
    let error = read("winner,loser\nA,B", &columns(&["context=Surface"])).unwrap_err();
    assert!(error.to_string().contains("there is no column \"Surface\" for the context"));
}

#[test]
fn several_problems_are_listed_at_once() {
    let error = read("a,b,result\nA,A,1\nA,B,1\nA,B,7\nA,,1", &Options::default()).unwrap_err();
    assert_eq!(error.problems().iter().map(|problem| problem.line).collect::<Vec<_>>(), [2, 4, 5].map(Some));
    let message = refusal(format!("winner,loser\n{}", "A,\n".repeat(1000)));
    assert_eq!(message.lines().nth(20), Some("and more: only the first 20 problems are listed"));
}
