"""The site of `make docs`: the README is its front page, and its table of pages the contents."""

import re
import shutil
from pathlib import Path

import squareone

project, release = "squareone", squareone.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc, include_patterns = "README", ["README.md", "CHANGELOG.md", "docs/*.md"]
html_theme, html_title, html_show_copyright = "furo", f"squareone {release}", False
myst_heading_anchors = 3
default_role = "literal"  # docstrings put code in single backticks
autodoc_default_options = {"members": True, "undoc-members": True, "imported-members": True}
autodoc_default_options |= {"inherited-members": "int,tuple,BaseException,Enum"}
autodoc_member_order, autodoc_typehints = "bysource", "none"


def add_contents(app, name, source):
    if name == root_doc:
        pages = re.findall(r"^\| \[.*?\]\((.*?)\.md\)", source[0], re.MULTILINE)
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *pages, "```"])


def add_index(app, error):
    if not error:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
