"""The functions and classes that users call.

`penjing/__init__.py` exports the public ones. The rest do the work of commands that have no public function, so that
the command line needs nothing from the layers below.
"""
