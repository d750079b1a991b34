"""Checks that the manual's links lead somewhere, and that the files named in architecture.md exist."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page: Path) -> Iterator[str]:
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {target}{'#' * bool(anchor)}{anchor} leads nowhere"


def missing_files(page: Path) -> Iterator[str]:
    for name in re.findall(r"`((?:config|daemon|gpu|stratum|systemd|tests)/[\w./]*)`", page.read_text()):
        if not Path(name).exists():
            yield f"{page}: there is no {name}"


def main() -> int:
    faults = [fault for page in (Path("README.md"), *Path("docs").glob("*.md")) for fault in dead_links(page)]
    faults += missing_files(Path("docs/architecture.md"))
    for fault in faults:
        print(fault)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
