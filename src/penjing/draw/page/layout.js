// Place the nodes that are not folded away. "Along" runs from the root to the leaves, and "across" between siblings.

const SIBLING_GAP = 16, TAG_GAP = 7, BEND = 52;

function layOut(down) {
  const [across, along] = down ? [0, 1] : [1, 0];
  const point = (sideways, onwards) => (down ? [sideways, onwards] : [onwards, sideways]);
  const below = (node) => (node.open ? node.children : []);
  const shown = [nodes[0]];
  for (const node of shown) for (const child of below(node)) shown.push(child);

  const bands = [];
  for (const node of shown) {
    const band = (bands[node.depth] ??= { tag: 0, card: 0 });
    band.tag = Math.max(band.tag, node.tag.size[along]);
    band.card = Math.max(band.card, node.size[along]);
  }
  for (const [depth, band] of bands.entries()) {
    band.tags = depth ? bands[depth - 1].end + BEND : 0;
    band.cards = depth ? band.tags + band.tag + TAG_GAP : 0;
    band.end = band.cards + band.card;
  }

  // Each subtree has a strip to itself, so folding one leaves the shape of all others as it was.
  for (const node of shown.toReversed()) {
    const own = Math.max(node.size[across], node.tag.size[across]) + SIBLING_GAP;
    let end = 0;
    for (const child of below(node)) [child.offset, end] = [end + child.before, end + child.before + child.after];
    const middle = end && (node.children[0].offset + node.children.at(-1).offset) / 2;
    for (const child of below(node)) child.offset -= middle;
    node.before = Math.max(own / 2, middle);
    node.after = Math.max(own / 2, end - middle);
  }

  nodes[0].middle = nodes[0].before;
  for (const node of shown) {
    const band = bands[node.depth];
    node.at = point(node.middle - node.size[across] / 2, band.cards);
    node.tag.at = point(node.middle - node.tag.size[across] / 2, band.cards - TAG_GAP - node.tag.size[along]);
    // Siblings leave their parent side by side, like a river that divides.
    let source = node.middle - below(node).reduce((sum, child) => sum + child.flow, 0) / 2;
    for (const child of below(node)) {
      child.middle = node.middle + child.offset;
      const [from, to, next] = [source + child.flow / 2, child.middle, bands[child.depth]];
      const halfway = band.end + BEND / 2;
      const way = [[from, band.cards + node.size[along]], [from, band.end], [from, halfway], [to, halfway]];
      child.branch = [...way, [to, next.tags], [to, next.cards]].map((place) => point(...place));
      source += child.flow;
    }
  }
  return { shown, down, size: point(nodes[0].before + nodes[0].after, bands.at(-1).end) };
}
