// The report's script. Each of these modules connects one part of the page as it loads.

import "./node_panel.js";
import "./row_form.js";
import "./rule_list.js";
