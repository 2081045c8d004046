// Place the nodes that are not folded away. One axis runs "along" the tree, from the root to the leaves, and the other
// runs "across" it, from a node to its siblings.

export const READABLE_ZOOM = 0.72, VIEW_MARGIN = 28;
const SIBLING_GAP = 16, LABEL_GAP = 7;

// For each depth, where its edge labels start along the tree, where its node boxes start, and where they end.
function layersOf(shown, along, layerGap) {
  const layers = [];
  for (const node of shown) {
    const layer = (layers[node.depth] ??= { labelLength: 0, boxLength: 0 });
    layer.labelLength = Math.max(layer.labelLength, node.label.size[along]);
    layer.boxLength = Math.max(layer.boxLength, node.size[along]);
  }
  for (const [depth, layer] of layers.entries()) {
    layer.labelsStart = depth ? layers[depth - 1].end + layerGap : 0;
    layer.boxesStart = depth ? layer.labelsStart + layer.labelLength + LABEL_GAP : 0;
    layer.end = layer.boxesStart + layer.boxLength;
  }
  return layers;
}

// Set each shown node's `corner`, its label's `corner`, and the points of its `branch`.
export function layOut({ nodes, opensWhole }, topDown) {
  // A tree that opens whole has its layers closer together, so that it can be drawn larger.
  const layerGap = opensWhole ? 30 : 52;
  const [across, along] = topDown ? [0, 1] : [1, 0];
  const point = (sideways, onwards) => (topDown ? [sideways, onwards] : [onwards, sideways]);
  const shownChildren = (node) => (node.open ? node.children : []);
  const shown = [nodes[0]];
  for (const node of shown) for (const child of shownChildren(node)) shown.push(child);
  const layers = layersOf(shown, along, layerGap);

  // Each subtree has a strip to itself, so folding one does not change the shape of any other. The strip reaches
  // `before` and `after` its root's centre, and a child's `offset` is from its parent's centre.
  for (const node of shown.toReversed()) {
    const breadth = Math.max(node.size[across], node.label.size[across]) + SIBLING_GAP;
    let end = 0;
    for (const child of shownChildren(node)) {
      child.offset = end + child.before;
      end = child.offset + child.after;
    }
    const middle = end ? (node.children[0].offset + node.children.at(-1).offset) / 2 : 0;
    for (const child of shownChildren(node)) child.offset -= middle;
    node.before = Math.max(breadth / 2, middle);
    node.after = Math.max(breadth / 2, end - middle);
  }

  nodes[0].centre = nodes[0].before;
  for (const node of shown) {
    const layer = layers[node.depth], { label } = node;
    node.corner = point(node.centre - node.size[across] / 2, layer.boxesStart);
    label.corner = point(node.centre - label.size[across] / 2, layer.boxesStart - LABEL_GAP - label.size[along]);
    // Siblings' branches leave their parent side by side, as in a Sankey chart.
    let outletStart = node.centre - shownChildren(node).reduce((sum, child) => sum + child.outletWidth, 0) / 2;
    for (const child of shownChildren(node)) {
      child.centre = node.centre + child.offset;
      const outlet = outletStart + child.outletWidth / 2, halfway = layer.end + layerGap / 2;
      child.branch = [
        point(outlet, layer.boxesStart + node.size[along]),
        point(outlet, layer.end),
        point(outlet, halfway),
        point(child.centre, halfway),
        point(child.centre, layers[child.depth].labelsStart),
        point(child.centre, layers[child.depth].boxesStart),
      ];
      outletStart += child.outletWidth;
    }
  }
  return { shown, topDown, size: point(nodes[0].before + nodes[0].after, layers.at(-1).end) };
}
