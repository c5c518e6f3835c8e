//! A Bayesian linear classifier: who will buy, given income and age? The figures are those of the
//! Infer.NET tutorial. Customers whose label is not observed get a prediction from the same graph.

use factorgraph::factors::{InnerProduct, Probit, VectorPrior};
use factorgraph::{Error, FactorGraph};

fn main() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let weights = graph.vector("weights", 3);
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 3], 1.0), weights)?;

    let customer = |graph: &mut FactorGraph, income: f64, age: f64| {
        let (score, buys) = (graph.real("score"), graph.boolean("buys"));
        graph.add(InnerProduct::new([income, age, 1.0]), (weights, score))?;
        graph.add(Probit::new(0.0).with_noise(0.1), (score, buys))?;
        Ok::<_, Error>(buys)
    };
    let past = [
        (63., 38., true),
        (16., 23., false),
        (28., 40., true),
        (55., 27., true),
        (22., 18., false),
        (20., 40., false),
    ];
    for (income, age, bought) in past {
        let buys = customer(&mut graph, income, age)?;
        graph.observe(buys, bought)?;
    }
    let mut prospects = Vec::new();
    for (income, age) in [(58.0, 36.0), (18.0, 24.0), (22.0, 37.0)] {
        prospects.push((income, age, customer(&mut graph, income, age)?));
    }

    let posterior = graph.infer()?;
    println!("mean weights: {:.5}", posterior.marginal(weights)?.mean());
    for (income, age, buys) in prospects {
        println!("income {income}, age {age}: buys with probability {:.4}", posterior.marginal(buys)?[1]);
    }
    Ok(())
}
