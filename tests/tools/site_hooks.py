"""MkDocs' hooks. The site has the repository's own paths, so that a link works in both."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = "polyformula/data/datasets/data"


def _pages(pattern):
    """In the order of the README's links, and then any others."""
    linked = re.findall(r"\]\(([^)#]+)\)", (ROOT / "README.md").read_text(encoding="utf-8"))
    found = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))
    places = {page: place for place, page in enumerate(linked)}  # of its last link
    return sorted(found, key=lambda page: places.get(page, len(linked)))


def on_config(config):
    config.nav = [
        {"Home": "README.md"},
        {"Manual": _pages("docs/*.md")},
        {"Vignettes": _pages("vignettes/*.md")},
        "CHANGELOG.md",
        {"Licences of the data": f"{DATA}/NOTICE.md"},
    ]


def on_files(files, config):
    from mkdocs.structure.files import File, Files  # pytest imports this file, and needs no MkDocs

    patterns = "*.md", "LICENSE", "docs/**/*.*", "vignettes/**/*.md", "vignettes/**/*.png"
    notices = f"{DATA}/NOTICE.md", f"{DATA}/GPL-*.txt"
    paths = (page for pattern in (*patterns, *notices) for page in _pages(pattern))
    ours = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    return Files([*ours, *(file for file in files if file.src_dir != config.docs_dir)])


def on_page_markdown(markdown, page, **context):
    if page.file.src_uri != "docs/reference.md":
        return markdown
    sys.path.insert(0, str(ROOT))
    from tests.tools.reference import in_full

    return in_full()
