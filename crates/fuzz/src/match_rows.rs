//! Rows under a good header of each layout, which the first byte chooses.

#![no_main]

const HEADERS: [&str; 8] = [
    "winner,loser\n",
    "date,winner1,winner2,loser1,loser2,winner_score,loser_score,draw\n",
    "white,black,result\n",
    "date;time;home;away;home_score;away_score;winner;neutral\n",
    "time\ta\tb\tscore\n",
    "match,player,score\n",
    "match,date,player,result\n",
    "match,date,team,player,rank,score,weight,home\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, rows)) = bytes.split_first() else { return };
    fuzz::check_log(&[HEADERS[usize::from(choice) % HEADERS.len()].as_bytes(), rows].concat());
});
