// Read the tree that views/report/page_model.py wrote into the page, and link each node to its parent and children.

const model = JSON.parse(document.getElementById("model").textContent);
const nodes = model.nodes;
for (const node of nodes) {
  node.children = [];
  node.parent = nodes[node.parent];
  node.parent?.children.push(node);
  node.depth = node.parent ? node.parent.depth + 1 : 0;
}
