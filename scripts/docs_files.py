"""A hook of MkDocs that lets the manual link to any file of the repository.

Pages are named by their paths from the repository's root, so MkDocs resolves and checks each link
as it stands. A linked job, script or folder becomes a page that shows it.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parent.parent
PAGES_OUTSIDE_DOCS = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"]
RELATIVE_LINK = re.compile(r"]\(([^)#:]+)[)#]")


class Listing(File):
    """A page with the text of a file, or with the entries of a folder."""

    def __init__(self, name: str, site: str) -> None:
        super().__init__(
            name, None, site, False, dest_uri=f"{name}.html", inclusion=InclusionLevel.NOT_IN_NAV
        )
        path = ROOT / name
        if path.is_dir():
            entries = sorted(entry.name for entry in path.glob("[!._]*"))
            body = "".join(f"- [{entry}]({path.name}/{entry})\n" for entry in entries)
        else:
            body = f"````{path.suffix[1:]}\n{path.read_text()}````"
        self.content_string = f"---\nsearch:\n  exclude: true\n---\n# {name}\n\n{body}"

    def is_documentation_page(self) -> bool:
        return True


def site_file(name: str, site: str) -> File:
    if not name.endswith((".md", ".svg", ".png", ".css")):
        return Listing(name, site)
    destination = re.sub(r"\.md$", ".html", name.removeprefix("docs/"))
    return File(name, str(ROOT), site, False, dest_uri=destination)


@event_priority(100)
def on_files(files: Files, config: MkDocsConfig) -> Files:
    manual = [file for file in files if file.src_dir == config.docs_dir]
    of_theme = [file for file in files if file not in manual]
    waiting = [f"docs/{file.src_uri}" for file in manual] + PAGES_OUTSIDE_DOCS
    found: dict[str, File] = {}
    while waiting:
        name = waiting.pop()
        if name in found or name.startswith(("../", "/")) or not (ROOT / name).exists():
            continue  # MkDocs reports a link that leads nowhere.
        file = found[name] = site_file(name, config.site_dir)
        if file.is_documentation_page():
            for link in RELATIVE_LINK.findall(file.content_string):
                waiting.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), link)))
    return Files([*of_theme, *found.values()])
