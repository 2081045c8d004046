"""Work a workbench that is open in the browser."""

from playwright.sync_api import expect


class Page:
    """A browser's tab, with the few gestures that the tests repeat."""

    def __init__(self, tab):
        self.tab = tab

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def settle(self):
        expect(self.locator("[aria-busy=true]")).to_have_count(0, timeout=60_000)

    def named(self, name):
        return self.get_by_label(name, exact=True)

    def press(self, name, role="button"):
        self.get_by_role(role, name=name, exact=True).click()
        self.settle()

    def type_in(self, name, text):
        self.named(name).fill(text)
        self.keyboard.press("Enter")
        self.settle()

    def choose(self, name, text):
        self.named(name).select_option(label=text)
        self.settle()

    def pick_node(self, node_id):
        self.locator(f'.node-box[data-id="{node_id}"] .box-content').click()
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.keyboard.press(key)
            self.settle()

    def tab_to(self, name, key="Tab"):
        """Press Tab until the control of this name has the focus."""
        for _ in range(80):
            focused = self.locator("#workbench :focus")
            if focused.count() and focused.evaluate("own => own.ariaLabel ?? own.textContent").startswith(name):
                return
            self.keyboard.press(key)
        raise AssertionError(f"The keyboard cannot reach {name}.")

    def saved(self, name, folder):
        with self.expect_download() as download:
            self.press(name)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path
