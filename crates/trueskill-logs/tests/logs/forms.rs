//! Files as people save or type them give the same log as a clean file.

use trueskill_logs::{DateOrder, DecimalMark, Options};

use crate::{matches, matches_with, options, read};

pub const CLEAN: &str = "\
match,date,team,player,rank,score
1,2024-03-01,1,Ana,1,2.5
1,2024-03-01,1,Ben,1,2.5
1,2024-03-01,2,Zoë,2,1
2,2024-03-01,1,Ana,2,0
2,2024-03-01,2,Zoë,1,3
3,2024-03-25,1,Ben,1,4
3,2024-03-25,2,Ana,2,3
3,2024-03-25,3,Zoë,2,3
";

fn with_rows(order: &[usize]) -> String {
    let lines: Vec<&str> = CLEAN.lines().collect();
    [0].iter().chain(order).map(|&line| format!("{}\n", lines[line])).collect()
}

#[test]
fn the_clean_file_reads_as_written() {
    assert_eq!(
        matches(CLEAN),
        [
            "2024-03-01 Ana+Ben #1 (2.5) | Zoë #2 (1)",
            "2024-03-01 Ana #2 (0) | Zoë #1 (3)",
            "2024-03-25 Ben #1 (4) | Ana #2 (3) | Zoë #2 (3)",
        ]
    );
}

macro_rules! same_as_clean {
    ($($name:ident: $text:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(matches($text), matches(CLEAN));
        }
    )*};
}

same_as_clean! {
    semicolons_and_decimal_commas: CLEAN.replace(',', ";").replace('.', ","),
    tabs: CLEAN.replace(',', "\t"),
    byte_order_mark: format!("\u{feff}{CLEAN}"),
    utf_16: format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    crlf: CLEAN.replace('\n', "\r\n"),
    carriage_returns: CLEAN.replace('\n', "\r"),
    no_final_line_end: CLEAN.trim_end(),
    spaces_around_cells: CLEAN.replace(',', " , ").replace('\n', " \n "),
    quoted_cells: format!("\"{}\"", CLEAN.trim_end().replace(',', "\", \"").replace('\n', "\"\n\"")),
    empty_rows: CLEAN.replace('\n', "\n\n,,,,,\n  \n"),
    trailing_separators: CLEAN.replace('\n', ",,\n"),
    title_above_the_header: format!("Spring league, \"A\" division; results\nsep=,\n\n{CLEAN}"),
    headers_in_other_words: CLEAN.replace("match,date,team,player,rank", "Game ID,DATE,Team,Player Name,Place"),
    other_columns: CLEAN.replace('\n', ",\"a \"\"note\"\",\nin two lines\"\n"),
    repeated_header: CLEAN.replace("\n3,2024-03-25,1", "\nmatch,date,team,player,rank,score\n3,2024-03-25,1"),
    newest_first: with_rows(&[6, 7, 8, 4, 5, 1, 2, 3]),
    out_of_order: with_rows(&[1, 2, 3, 6, 7, 8, 4, 5]),
    rows_apart: with_rows(&[1, 6, 4, 3, 7, 2, 5, 8]),
    typed_only_on_the_first_row: "match,date,team,player,rank,score\n\
        1,2024-03-01,1,Ana,1,2.5\n,,,Ben,,\n,,2,Zoë,2,1\n2,,1,Ana,2,0\n,,2,Zoë,1,3\n\
        3,2024-03-25,,,,\n,,1,Ben,1,4\n,,2,Ana,2,3\n,,3,Zoë,2,3",
    ordinal_ranks: CLEAN.replace("Ana,1", "Ana,1st").replace("Ana,2", "Ana,T2").replace("Zoë,2", "Zoë,=2nd"),
    did_not_finish: CLEAN.replace("Ana,2", "Ana,DNF").replace("Zoë,2", "Zoë,dsq"),
    scores_without_ranks: CLEAN.replace("rank", "seat"),
    long_match_ids: CLEAN.replace("\n1,", "\nSpring-final-A,").replace("\n3,", "\nSpring-final-B,"),
    names_in_other_spellings: CLEAN.replace("1,Ana,2", "1,ANA,2").replace("3,Zoë", "3,Zoe\u{308}").replace("1,Ben,1,4", "1,Ｂen\u{a0},1,4"),
    fixtures: format!("{CLEAN}4,2024-04-01,1,Ana,,\n4,2024-04-01,2,Cy,,\n5,TBD,1,Ana,,\n5,TBD,2,Cy,,\n"),
}

#[test]
fn dates_in_any_spelling() {
    let spellings = [
        ["20240301", "20240325"],
        ["1.3.2024", "25.3.2024"],
        ["3/1/2024", "3/25/2024"],
        ["01/03/24", "25/03/24"],
        ["2024/3/1", "2024/3/25"],
        ["1 Mar 2024", "25-Mar-24"],
        ["\"Friday, March 1st, 2024\"", "Mon 25 march 2024"],
        ["2024年3月1日", "2024.03.25"],
        ["2024-03-01T19:30:00Z", "2024-03-26T00:30:00.25+01:00"],
        ["3/1/2024 7:30 PM", "3/25/2024 12:05:09 am"],
        ["1709321400", "1711395000"],
        ["1709321400000", "1711395000000"],
        ["45352", "45376.75"],
        ["2024-03-01", "45376"],
    ];
    for [first, second] in spellings {
        assert_eq!(
            matches(CLEAN.replace("2024-03-01", first).replace("2024-03-25", second)),
            matches(CLEAN),
            "{first}"
        );
    }
}

#[test]
fn the_time_of_day_orders_a_days_matches() {
    let expected = ["2024-03-01 Cy #1 | Di #2", "2024-03-01 Ana #1 | Ben #2"];
    assert_eq!(matches("date,winner,loser\n2024-03-01 1:00 pm,Ana,Ben\n2024-03-01 11:00,Cy,Di"), expected);
    assert_eq!(matches("Date,Time,winner,loser\n1.3.2024,20:00,Ana,Ben\n,9:30,Cy,Di"), expected);
}

#[test]
fn options_settle_what_is_ambiguous() {
    let log = "date;a;b;score a;score b\n01/02/03;Ana;Ben;1.234;987";
    let settled = |order, mark| {
        matches_with(
            log,
            &options(|options| (options.date_order, options.decimal_mark) = (Some(order), Some(mark))),
        )
    };
    assert_eq!(
        settled(DateOrder::DayMonthYear, DecimalMark::Comma),
        ["2003-02-01 Ana #1 (1234) | Ben #2 (987)"]
    );
    assert_eq!(
        settled(DateOrder::MonthDayYear, DecimalMark::Point),
        ["2003-01-02 Ana #2 (1.234) | Ben #1 (987)"]
    );
    assert_eq!(
        settled(DateOrder::YearMonthDay, DecimalMark::Point),
        ["2001-02-03 Ana #2 (1.234) | Ben #1 (987)"]
    );
    assert_eq!(
        matches("a;b;score a;score b\nAna;Ben;1.234,5;1 234 567"),
        ["1 Ana #2 (1234.5) | Ben #1 (1234567)"]
    );
}

#[test]
fn a_name_is_shown_as_most_often_spelled() {
    let log = "winner,loser\nana lee,山田 太郎\nAna  Lee,山田太郎\nAna Lee,山田　太郎\nTeam 1 2,Team 12";
    let loaded = read(log, &Options::default()).unwrap();
    assert_eq!(loaded.log.keys().collect::<Vec<_>>(), ["Ana Lee", "山田 太郎", "Team 1 2", "Team 12"]);
    assert_eq!(read(log, &options(|options| options.exact_names = true)).unwrap().log.player_count(), 8);
}

#[test]
fn the_summary_accounts_for_every_row() {
    let log = "Date,Home,Away,Result\n2024-04-01,Ana,Cy,\n2024-03-09,Ana,Ben,2-2\n,ana,Cy,0-1\n2024-03-01,Ben,Ana,1-3\n";
    assert_eq!(
        read(log, &Options::default()).unwrap().summary.to_string(),
        "Read 3 matches, 3 players, 2024-03-01 to 2024-03-09; 2 teams of 1; 1 draw.\n\
         Columns of log: time = \"Date\", side_a = \"Home\", side_b = \"Away\", result. Newest first, so read from the bottom up.\n\
         Merged the spellings of 1 name: \"Ana\" (also \"ana\").\n\
         Skipped 1 fixture with no result yet: line 2.\n\
         Gave 1 match without a time that of the row above."
    );
}

#[test]
fn the_summary_points_out_doubtful_names() {
    let notes = |rows: &str| {
        let summary = read(format!("winner,loser\n{rows}"), &Options::default()).unwrap().summary.to_string();
        summary.lines().skip(2).collect::<String>()
    };
    assert_eq!(notes("Ana,Ben\nBen.,Cy Jr."), "Kept apart names that look alike: \"Ben\" and \"Ben.\".");
    assert_eq!(
        notes("Ana & Ben,Cy & Di\nAna,Ben & Di"),
        "Took each name with \"&\" as one player; to rate teammates, give --team-separator \"&\"."
    );
    assert_eq!(notes("Trinidad and Tobago,Peru\nPeru,Chile"), "");
}
