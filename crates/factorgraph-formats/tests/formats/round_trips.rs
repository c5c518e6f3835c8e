//! Written files read back to the same model.

use factorgraph_formats::{Format, Network, Table, Variable};

use crate::{READABLE, garden};

const AWKWARD_NAMES: [&str; 16] = [
    "plain",
    "two words",
    " padded ",
    "\"",
    "back\\n",
    "a,b",
    "//",
    "100%",
    "<b>&amp;",
    "line\r\nbreak",
    "雨",
    "1",
    "table",
    "property",
    "n1__",
    "{;}",
];

fn random_network(random: &mut fastrand::Rng) -> Network {
    let names = |random: &mut fastrand::Rng, most: usize| {
        let mut names = AWKWARD_NAMES.to_vec();
        random.shuffle(&mut names);
        names.truncate(random.usize(1..=most));
        names
    };
    let variables: Vec<_> =
        names(random, 6).into_iter().map(|name| Variable::new(name, names(random, 3))).collect();
    let table = |child: usize| {
        let mut scope: Vec<_> = (child + 1..variables.len()).filter(|_| random.bool()).collect();
        random.shuffle(&mut scope);
        let mut values = Vec::new();
        for _ in 0..scope.iter().map(|&parent| variables[parent].states.len()).product() {
            let row: Vec<_> = variables[child].states.iter().map(|_| random.f64().powi(40)).collect();
            values.extend(row.iter().map(|value| value / row.iter().sum::<f64>() * 1.001));
        }
        scope.push(child);
        Table { scope, values }
    };
    let tables = (0..variables.len()).map(table).collect();
    Network::directed(names(random, 1)[0], variables, tables).unwrap()
}

#[test]
fn names_and_numbers_survive_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let network = random_network(&mut random);
        for format in READABLE {
            let text = network.to_text(format).unwrap();
            assert_eq!(Format::from_text(&text), Some(format));
            let copy = Network::parse(&text, format).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(copy.tables(), network.tables(), "{text}");
            assert!(format == Format::Uai || copy == network, "{text}");
        }
    }
}

#[test]
fn net_nests_one_pair_of_brackets_per_variable() {
    let text: String =
        garden().to_text(Format::Net).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.contains("(((0.75 0.25) (0.875 0.125) (1.0 0.0)) ((0.0 1.0) (0.5 0.5) (0.625 0.375)));"),
        "{text}"
    );
}

#[test]
fn an_undirected_network_fits_only_uai_and_dot() {
    let variables = vec![Variable::new("a\"\\N&lt;", ["x", "y"])];
    let network =
        Network::undirected("field", variables, vec![Table { scope: vec![0], values: vec![2.0, 3.0] }])
            .unwrap();
    assert!(network.to_text(Format::Bif).unwrap_err().cause().contains("undirected"));
    let dot = network.to_text(Format::Dot).unwrap();
    assert!(dot.contains(r#"v0 [label="a\"\\N&amp;lt;"];"#) && dot.contains("f0 -- v0;"), "{dot}");
    assert!(garden().to_text(Format::Dot).unwrap().contains("v1 -> v2;"));
}
