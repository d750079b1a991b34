"""Checks that each folder includes only what docs/architecture.md allows it, and that no modules include
each other in a circle. A module is the files that differ only in their suffix, such as url.c and url.h."""
import graphlib
import re
import sys
from pathlib import Path

# The first row that a file's path starts with names what it may include.
ALLOWED = {
    "gpu/base/": ("gpu/base/",),
    "gpu/pow/": ("gpu/pow/", "gpu/base/"),
    "gpu/host/": ("gpu/host/", "gpu/pow/", "gpu/base/", "gpu/solver.h"),
    "gpu/kernels/": ("gpu/kernels/", "gpu/runtime/", "gpu/pow/", "gpu/base/", "gpu/solver.h",
                     "gpu/dag_trial.h"),
    "gpu/": ("gpu/",),
    "stratum/": ("stratum/", "gpu/pow/", "gpu/base/"),
    "config/": ("config/", "gpu/pow/", "gpu/base/", "gpu/solver.h", "stratum/settings.h"),
    "daemon/": ("daemon/", "config/", "gpu/", "stratum/"),
}


def count_circles(includes: dict[str, set[str]]) -> int:
    """Prints each circle, and cuts it so as to find the next."""
    circles = 0
    while True:
        try:
            graphlib.TopologicalSorter(includes).prepare()
            return circles
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            print(f"a circle of includes: {' -> '.join(circle)}")
            includes[circle[0]].remove(circle[1])
            circles += 1


def main() -> int:
    faults = 0
    includes: dict[str, set[str]] = {}
    for path in sorted(Path().glob("*/**/*")):
        allowed = next((ALLOWED[folder] for folder in ALLOWED if str(path).startswith(folder)), None)
        if allowed and path.suffix in (".c", ".h", ".cpp", ".cu", ".cuh"):
            for header in re.findall(r'^#\s*include "(.*)"', path.read_text(), re.MULTILINE):
                module, included = str(path.with_suffix("")), str(Path(header).with_suffix(""))
                includes.setdefault(module, set()).update({included} - {module})
                if not header.startswith(allowed) and header != "version.h":  # the build writes that one
                    print(f"{path} includes {header}; it may include only {', '.join(allowed)}")
                    faults += 1
    return int(faults + count_circles(includes) > 0)


if __name__ == "__main__":
    sys.exit(main())
