// Score one row as tree/routing.py does. A row holds an encoded value for each column, with NaN for none.

function holds([kind, ...parts], row) {
  const value = row[parts[0]];
  switch (kind) {
    case "<": return value < Number(parts[1]);
    case "<=": return value <= Number(parts[1]);
    case ">": return value > Number(parts[1]);
    case ">=": return value >= Number(parts[1]);
    case "in": return parts[1].includes(value);
    case "missing": return Number.isNaN(value);
    case "not": return !holds(parts[0], row);
    case "and": return parts.every((part) => holds(part, row));
    case "or": return parts.some((part) => holds(part, row));
  }
}

// The branch that a row takes, and which of the fork's tests chose it. No branch means all of them.
function decide(fork, row) {
  for (const [rank, branches] of fork.tests.entries()) {
    const branch = branches.findIndex((condition) => condition && holds(condition, row));
    if (branch >= 0) return { branch, rank };
  }
  return { branch: fork.fallback, rank: null };
}

// The part of the row that gets to each node, in the order that nodes print.
function reachOf(row) {
  const reach = new Map();
  const stack = [[nodes[0], 1]];
  while (stack.length) {
    const [node, share] = stack.pop();
    reach.set(node, share);
    if (!node.fork) continue;
    const { branch } = decide(node.fork, row);
    if (branch !== null) {
      stack.push([node.children[branch], share]);
      continue;
    }
    for (let b = node.children.length - 1; b >= 0; b--) {
      if (node.fork.shares[b] > 0) stack.push([node.children[b], share * node.fork.shares[b]]);
    }
  }
  return reach;
}

// The class that is cheapest to predict. The earliest keeps a tie.
function cheapest(shares) {
  const { costs, slack, tolerance } = model;
  if (!costs) {
    const most = Math.max(...shares);
    return shares.findIndex((share) => share >= most * (1 - tolerance) - slack);
  }
  const expected = shares.map((_, said) => shares.reduce((sum, share, actual) => sum + share * costs[actual][said], 0));
  const least = Math.min(...expected);
  return expected.findIndex((cost) => cost <= least * (1 + tolerance));
}

function score(row) {
  const reach = reachOf(row);
  const leaves = [...reach.keys()].filter((node) => !node.fork);
  const outputs = leaves[0].outputs.map((_, k) =>
    leaves.reduce((sum, leaf) => sum + reach.get(leaf) * leaf.outputs[k], 0),
  );
  const answer = leaves.length === 1 ? leaves[0].answer : model.classes ? cheapest(outputs) : outputs[0];
  const byShare = leaves.toSorted((a, b) => reach.get(b) - reach.get(a));
  const heaviest = leaves.find((leaf) => reach.get(leaf) >= reach.get(byShare[0]) * (1 - model.tolerance));
  return { reach, outputs, answer, leaves: [...new Set([heaviest, ...byShare])] };
}
