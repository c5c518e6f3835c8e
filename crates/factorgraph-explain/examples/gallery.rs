//! Writes a page, a picture and a text trace for each kind of layout: `cargo run --example gallery -- FOLDER`.
//! The models are made up. The browser tests drive these pages.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use factorgraph::factors::{Difference, GreaterThan, Noise, Prior, Sum, Table, Within};
use factorgraph::ndarray::array;
use factorgraph::{FactorGraph, Schedule, Settings};
use factorgraph_explain::Explainer;

type Built = Result<FactorGraph, factorgraph::Error>;

fn alarm() -> Built {
    let mut graph = FactorGraph::new();
    let [burglar, quake, alarm, call, news] =
        ["burglar", "quake", "alarm", "call", "news"].map(|name| graph.discrete(name, ["yes", "no"]));
    graph.add(Table::new(array![0.1, 0.9]), [burglar])?;
    graph.add(Table::new(array![0.2, 0.8]), [quake])?;
    let rings = array![[[0.95, 0.05], [0.9, 0.1]], [[0.3, 0.7], [0.01, 0.99]]];
    graph.add(Table::new(rings), [burglar, quake, alarm])?;
    graph.add(Table::new(array![[0.9, 0.1], [0.05, 0.95]]), [alarm, call])?;
    graph.add(Table::new(array![[0.7, 0.3], [0.0, 1.0]]), [quake, news])?;
    graph.observe(call, "yes")?;
    Ok(graph)
}

fn walk() -> Built {
    let mut graph = FactorGraph::new();
    let mut previous = None;
    for (time, value) in [1.2, 0.4, 2.9, 3.3].into_iter().enumerate() {
        let (place, reading) = (graph.real(format_args!("x{time}")), graph.real(format_args!("y{time}")));
        match previous.replace(place) {
            None => graph.add(Prior::from_mean_variance(0.0, 4.0), place)?,
            Some(before) => graph.add(Noise::with_variance(1.0), (before, place))?,
        };
        graph.add(Noise::with_variance(2.0), (place, reading))?;
        graph.observe(reading, value)?;
    }
    Ok(graph)
}

/// One player beats a pair, who draw with a fourth.
fn contest() -> Built {
    let mut graph = FactorGraph::new();
    let mut performances = Vec::new();
    for player in 1..=4 {
        let (skill, performance) =
            (graph.real(format_args!("s{player}")), graph.real(format_args!("p{player}")));
        graph.add(Prior::from_mean_variance(25.0, 69.44), skill)?;
        graph.add(Noise::with_variance(17.36), (skill, performance))?;
        performances.push(performance);
    }
    let [first, second, third, lead, gap] = ["t1", "t2", "t3", "d1", "d2"].map(|name| graph.real(name));
    for (members, team) in [(0..1, first), (1..3, second), (3..4, third)] {
        graph.add(Sum, (performances[members].to_vec(), team))?;
    }
    graph.add(Difference, (first, second, lead))?;
    graph.add(GreaterThan::new(1.0), lead)?;
    graph.add(Difference, (second, third, gap))?;
    graph.add(Within::new(-1.0, 1.0), gap)?;
    Ok(graph)
}

fn field(sites: usize, links: impl IntoIterator<Item = (usize, usize)>) -> Built {
    let mut graph = FactorGraph::new();
    let sites: Vec<_> =
        (0..sites).map(|site| graph.discrete(format_args!("x{site}"), ["on", "off"])).collect();
    for (index, &site) in sites.iter().enumerate() {
        graph.add(Table::new(array![1.0, [0.5, 1.5, 0.8][index % 3]]), [site])?;
    }
    for (a, b) in links {
        graph.add(Table::new(array![[2.0, 1.0], [1.0, 2.0]]), [sites[a], sites[b]])?;
    }
    Ok(graph)
}

/// Names that a page must show as they are.
fn markup() -> Built {
    let mut graph = FactorGraph::new();
    let tag = graph.discrete("</script><img src=x>", ["<b>bold</b>", "\"&amp;'", "<!--"]);
    let lead = graph.real("<i>雨</i>");
    graph.add(Table::new(array![0.5, 0.3, 0.2]), [tag])?;
    graph.add(Prior::from_mean_variance(0.0, 1.0), lead)?;
    graph.add(GreaterThan::new(0.0), lead)?;
    Ok(graph)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder to write to")?);
    fs::create_dir_all(&folder)?;
    let across = (0..16).filter(|site| site % 4 > 0).map(|site| (site - 1, site));
    let grid = field(16, across.chain((4..16).map(|site| (site - 4, site))))?;
    let wheel = field(6, (1..6).flat_map(|site| [(0, site), (site, site % 5 + 1)]))?;
    for (name, graph, settings) in [
        ("alarm", alarm()?, Settings::new()),
        ("walk", walk()?, Settings::new()),
        ("contest", contest()?, Settings::new()),
        ("grid", grid, Settings::new().schedule(Schedule::Flooding).damping(0.3)),
        ("wheel", wheel, Settings::new()),
        ("markup", markup()?, Settings::new()),
    ] {
        let explanation = Explainer::new(&graph).title(&format!("The {name}")).settings(settings).record()?;
        let path = folder.join(name);
        fs::write(path.with_extension("html"), explanation.html())?;
        fs::write(path.with_extension("svg"), explanation.svg())?;
        fs::write(path.with_extension("txt"), explanation.to_string())?;
    }
    Ok(())
}
