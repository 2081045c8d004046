"""Talk to a workbench as its page does, and start the real command."""

import json
import re
import subprocess
import sys
import warnings
from contextlib import chdir, contextmanager, redirect_stdout
from io import StringIO

import penjing
from penjing.tree import saving


class Refused(Exception):
    """The reply was an error."""


class Client:
    """Each method that is not defined here sends the message of its name, and gives the result."""

    def __init__(self, handler):
        self.handler, self.page, self.warnings = handler, {}, []
        self.show()

    def begin(self, kind, data=b"", **fields):
        message = json.loads(json.dumps({"type": kind, "version": self.page.get("version"), **fields}))
        return self.handler.handle(message, data)

    def reply_to(self, kind, data=b"", **fields):
        reply = self.begin(kind, data, **fields)
        while "job" in reply.fields:
            reply = self.handler.handle({"type": "wait", "job": reply.fields["job"]})
        return reply

    def send(self, kind, data=b"", **fields):
        reply = self.reply_to(kind, data, **fields)
        fields = json.loads(reply.text)
        if "error" in fields:
            raise Refused(fields["error"])
        self.warnings, self.data = fields["warnings"], reply.data
        if "version" in (fields["result"] or ()):
            self.page = fields["result"]
        return fields["result"]

    def __getattr__(self, kind):
        return lambda **fields: self.send(kind, **fields)

    def upload(self, name, content, role="table"):
        begun = self.begin_upload(name=name, size=len(content))
        for start in range(0, len(content), begun["pieceBytes"]):
            self.send("add_piece", content[start : start + begun["pieceBytes"]], upload=begun["upload"])
        return self.take_upload(upload=begun["upload"], role=role)

    def file(self, name):
        self.download(file=name)
        return self.data

    def column(self, name):
        """A column's position among the tree's features, or in the table while it is being set up."""
        names = [own["name"] for own in self.page["setup"]["columns"]] if "setup" in self.page else self.tree.features
        return names.index(name)

    def cut(self, node, name, *cuts, **form):
        return self.split(node=node, form={"column": self.column(name), "cuts": list(map(str, cuts)), **form})

    @property
    def tree(self):
        return self.handler.tree

    @property
    def steps(self):
        return [step["text"] for step in self.page["tree"]["history"]]


def text_of_tree(tree):
    """The saved file's text, which holds all that there is to a tree."""
    return "".join(saving.lines(tree._tree))


def run_script(script, folder=".", **given):
    """The variables that an exported script leaves."""
    with chdir(folder), redirect_stdout(StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore", penjing.DataWarning)
        exec(script, given)
    return given


@contextmanager
def command(*arguments, cwd=None):
    """The process of `penjing workbench`, and the address on its first line."""
    words = [sys.executable, "-m", "penjing", "workbench", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()
