"""Find things on a report that is open in the browser."""


def node_box(page, node_id):
    return page.locator(f'.node-box[data-id="{node_id}"]')


def cells(page, selector):
    return page.eval_on_selector_all(selector, "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")
