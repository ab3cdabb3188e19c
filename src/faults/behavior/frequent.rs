//! The scaling of the paper's section 3.2: c(g), the number of frequent graphs whose closure is g.
//!
//! With it, a classifier on closed graphs equals one on all frequent graphs. The paper lists those,
//! and there are millions. Here they are only counted: each connected subgraph of g has its closure
//! within g, so c(g) is their number less the c of every smaller closed graph in g.

use foldhash::HashMap;

use super::bits;
use super::closed::ClosedGraphs;
use super::graph::{Edge, GraphSet, sorted_set};
use super::order::places_by_falling;

/// The budget, in states of the counting. Past it the support rises.
const STATES: u64 = 1_000_000;
/// Sets of edges and functions, and the counts themselves, must fit in 128 bits.
const MOST_EDGES: usize = 126;

/// The closed graphs that the budget reaches, going from the commonest, and the c(g) of each.
pub(super) fn multiplicities(graphs: &GraphSet, closed: ClosedGraphs) -> (ClosedGraphs, Vec<f64>) {
    let supports: Vec<_> = (0..closed.len()).map(|at| f64::from(closed.support(at))).collect();
    let order = places_by_falling(&supports);
    let mut last_in = vec![usize::MAX; graphs.edges.len()];
    let mut counts = vec![0; closed.len()];
    let mut states_left = STATES;
    let mut least_support = closed.least_support();
    for (done, &index) in order.iter().enumerate() {
        let edges: Vec<_> = closed.edges(index).map(|edge| graphs.edges[edge]).collect();
        let Some(subgraphs) = connected_subgraphs(&edges, &mut states_left) else {
            least_support = closed.support(index) + 1;
            break;
        };
        closed.edges(index).for_each(|edge| last_in[edge] = index);
        let within = |&&other: &&usize| closed.edges(other).all(|edge| last_in[edge] == index);
        let taken: u128 = order[..done].iter().filter(within).map(|&other| counts[other]).sum();
        counts[index] = subgraphs - taken;
    }
    let kept = (0..closed.len()).filter(|&index| closed.support(index) >= least_support);
    let counts = kept.map(|index| counts[index] as f64).collect();
    (closed.at_support(least_support), counts)
}

/// The number of non-empty connected sets of the edges of a connected graph, if within the budget.
fn connected_subgraphs(edges: &[Edge], states_left: &mut u64) -> Option<u128> {
    if edges.len() > MOST_EDGES {
        return None;
    }
    let names = sorted_set(edges.iter().flat_map(|edge| [edge.from, edge.to]));
    let mut functions = vec![Function::default(); names.len()];
    for (bit, edge) in edges.iter().enumerate() {
        let [from, to] = [edge.from, edge.to].map(|end| names.partition_point(|&name| name < end));
        if from == to {
            functions[from].loops += 1;
        } else {
            functions[from].edges |= 1 << bit;
            functions[to].edges |= 1 << bit;
        }
    }
    let mut counter = Counter { functions, known: HashMap::default(), states_left };
    // Each subgraph is counted at its first function, with all edges of earlier ones struck out.
    let (mut total, mut open) = (0, u128::MAX);
    for first in 0..names.len() {
        let Function { edges, loops } = counter.functions[first];
        let later = (1 << names.len()) - (2 << first);
        total += (counter.completions(edges & open, open & !edges, later)? << loops) - 1;
        open &= !edges;
    }
    Some(total)
}

#[derive(Clone, Copy, Default)]
struct Function {
    edges: u128,
    loops: u32,
}

struct Counter<'a> {
    functions: Vec<Function>,
    known: HashMap<(u128, u128, u128), u128>,
    states_left: &'a mut u64,
}

impl Counter<'_> {
    /// The ways to grow a connected subgraph. `frontier` holds the undecided edges that leave it,
    /// and `beyond` those between `outside` functions. Each call decides an edge, so it nests no
    /// deeper than [`MOST_EDGES`].
    fn completions(&mut self, frontier: u128, beyond: u128, mut outside: u128) -> Option<u128> {
        let members = bits::ones([outside as u64, (outside >> u64::BITS) as u64]);
        let mut next = None;
        for function in members {
            let edges = self.functions[function].edges;
            if edges & (frontier | beyond) == 0 {
                outside &= !(1 << function);
            } else if edges & frontier != 0 {
                // The function that opens the fewest edges keeps the frontier, and the table, small.
                let choice = ((edges & beyond).count_ones(), function);
                next = Some(next.map_or(choice, |best| choice.min(best)));
            }
        }
        let Some((_, function)) = next else { return Some(1) };
        if let Some(&count) = self.known.get(&(frontier, beyond, outside)) {
            return Some(count);
        }
        *self.states_left = self.states_left.checked_sub(1)?;
        let Function { edges, loops } = self.functions[function];
        let rest = frontier & !edges;
        let without = self.completions(rest, beyond, outside)?;
        let joined =
            self.completions(rest | edges & beyond, beyond & !edges, outside & !(1 << function))?;
        let ways_to_join = ((1 << (frontier & edges).count_ones()) - 1) << loops;
        let count = without + ways_to_join * joined;
        self.known.insert((frontier, beyond, outside), count);
        Some(count)
    }
}
