//! The file of starting ratings.

use trueskill_logs::{Input, Options, read_priors};

fn read(text: &str) -> Result<Vec<(String, f64, f64)>, String> {
    let priors = read_priors(&Input::from_bytes("priors", text), &Options::default())
        .map_err(|error| error.to_string())?;
    Ok(priors.into_iter().map(|prior| (prior.player, prior.mu, prior.sigma)).collect())
}

#[test]
fn priors_read_back_exactly_in_any_form() {
    let expected =
        Ok(vec![("Lee, Ana".to_owned(), -25.123456789012344, 1.125), ("Ben".to_owned(), 1e21, 1e-7)]);
    assert_eq!(
        read("player,mu,sigma,matches\n\"Lee, Ana\",-25.123456789012344,1.125,3\nBen,1e21,1e-7,0"),
        expected
    );
    assert_eq!(
        read("Seeds\r\nSigma;Name;Mu\r\n\r\n1,125;Lee, Ana;-25,123456789012344\r\n0,0000001;Ben;1E+21"),
        expected
    );
}

#[test]
fn bad_priors_are_listed() {
    assert_eq!(
        read("player,mu,sigma\nAna,1,0\nBen,NaN,1\nCy,1,1\ncy,2,2").unwrap_err(),
        "priors line 2: sigma must be above 0, but is 0\n\
         priors line 3: the mu \"NaN\" is not a number\n\
         priors line 5: \"cy\" is on line 4 too"
    );
    assert!(read("player,rating\nAna,1").unwrap_err().contains("need the columns player, mu and sigma"));
}
