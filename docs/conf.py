"""Sphinx settings for the manual. `./build.sh docs` builds it and checks its spelling."""
import os
import re
import subprocess
import sys
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

DOCS = Path(__file__).resolve().parent
sys.path.append(str(DOCS))

project = "aqlprof"
release = re.findall(r"project\(aqlprof VERSION ([\d.]+)", (DOCS.parent / "CMakeLists.txt").read_text())[0]
extensions = ["myst_parser", "breathe", "sphinxcontrib.spelling"]

# Links to headings are written as a git host wants them, so that the pages read there too.
myst_heading_anchors = 4
# Options such as --gpu must keep both dashes.
smartquotes = False

html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_theme_options = {"page_width": "1240px", "body_max_width": "none", "show_powered_by": False}

breathe_default_project = project
breathe_domain_by_extension = {"h": "c"}
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False
breathe_show_enumvalue_initializer = True

spelling_lang = "en_GB"
spelling_word_list_filename = "spelling.txt"
spelling_filters = ["spelling_filter.Names"]
spelling_warning = True
spelling_ignore_contributor_names = False
spelling_ignore_importable_modules = False


def run_doxygen(app: Sphinx, config: Config) -> None:
    output = Path(app.doctreedir) / "doxygen"
    output.mkdir(parents=True, exist_ok=True)
    subprocess.run(["doxygen", "Doxyfile"], cwd=DOCS, env={**os.environ, "OUTPUT": str(output)}, check=True)
    config["breathe_projects"] = {project: str(output / "xml")}


def setup(app: Sphinx) -> None:
    app.connect("config-inited", run_doxygen)
