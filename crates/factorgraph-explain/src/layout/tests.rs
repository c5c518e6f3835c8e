use super::*;

fn sketch(variables: usize, scopes: Vec<Vec<usize>>) -> Sketch {
    let labels =
        (0..variables + scopes.len()).map(|node| if node < variables { [70.0, 30.0] } else { [50.0, 15.0] });
    let labels = labels.collect();
    Sketch::new(vec![false; variables], scopes, labels)
}

fn assert_clear(sketch: &Sketch, layout: &Layout) {
    let body =
        |node: usize| [-1.0, 1.0].map(|sign| layout.centres[node].map(|at| at + sign * sketch.radius(node)));
    let label = |node: usize| {
        layout
            .label_corner(sketch, node)
            .map(|at| [at, [0, 1].map(|axis| at[axis] + sketch.labels[node][axis])])
    };
    let boxes: Vec<_> = (0..sketch.len())
        .flat_map(|node| label(node).into_iter().chain([body(node)]).map(move |area| (node, area)))
        .collect();
    for (first, a) in &boxes {
        for (second, b) in boxes.iter().filter(|(second, _)| second < first) {
            let apart = (0..2).any(|axis| a[1][axis] <= b[0][axis] || b[1][axis] <= a[0][axis]);
            assert!(apart, "nodes {first} and {second} overlap in {:?}", sketch.neighbours);
        }
    }
}

#[test]
fn nothing_overlaps_in_random_graphs() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let variables = random.usize(1..14);
        let scope = |random: &mut fastrand::Rng| {
            let arity = random.usize(0..4);
            random.choose_multiple(0..variables, arity)
        };
        let sketch = sketch(variables, (0..random.usize(0..20)).map(|_| scope(&mut random)).collect());
        assert_clear(&sketch, &Layout::new(&sketch));
    }
}

#[test]
fn a_grid_is_drawn_as_a_grid() {
    let (width, count) = (5, 15);
    let across = (0..count).filter(|site| site % width > 0).map(|site| vec![site - 1, site]);
    let down = (width..count).map(|site| vec![site - width, site]);
    let sketch = sketch(count, (0..count).map(|site| vec![site]).chain(across).chain(down).collect());
    let layout = Layout::new(&sketch);
    let pitch = layout.centres[width + 1];
    for site in 0..count {
        assert_eq!(
            layout.centres[site],
            [pitch[0] * (site % width) as f64, pitch[1] * (site / width) as f64]
        );
    }
    assert_clear(&sketch, &layout);
}

#[test]
fn a_chain_runs_from_left_to_right() {
    let sketch = sketch(3, vec![vec![0], vec![0, 1], vec![1, 2]]);
    let centres = Layout::new(&sketch).centres;
    assert!(
        [3, 0, 4, 1, 5, 2].map(|node| centres[node][0]).is_sorted() && centres.iter().all(|[_, y]| *y == 0.0)
    );
}

#[test]
fn causes_are_drawn_above_effects_whatever_the_order_of_ports() {
    // Three priors, two differences with their result on the first port, and a constraint on each.
    let sketch = sketch(5, vec![vec![0], vec![1], vec![2], vec![3, 0, 1], vec![3], vec![4, 1, 2], vec![4]]);
    let centres = Layout::new(&sketch).centres;
    let heights =
        [&[5, 6, 7][..], &[0, 1, 2], &[8, 10], &[3, 4], &[9, 11]].map(|row| {
            assert!(row.windows(2).all(|pair| centres[pair[0]][1] == centres[pair[1]][1]
                && centres[pair[0]][0] < centres[pair[1]][0]));
            centres[row[0]][1]
        });
    assert!(heights.is_sorted());
}
