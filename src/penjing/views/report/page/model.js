// Read the tree that views/report/page_model.py wrote into the page, and show it.

import { Viewer } from "../../viewer/page/viewer.js";

export const byId = (id) => document.getElementById(id);
export const model = JSON.parse(byId("model").textContent);
export const nodes = model.nodes;
export const viewer = new Viewer(byId("viewer"));
viewer.load(model);
