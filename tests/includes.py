"""Checks that each folder includes only what docs/architecture.md allows it."""
import re
import sys
from pathlib import Path

# The first row that a file's path starts with names what it may include.
ALLOWED = {
    "gpu/base/": ("gpu/base/",),
    "gpu/pow/": ("gpu/pow/", "gpu/base/"),
    "gpu/host/": ("gpu/host/", "gpu/pow/", "gpu/base/", "gpu/solver.h"),
    "gpu/kernels/": ("gpu/kernels/", "gpu/runtime/", "gpu/pow/", "gpu/base/", "gpu/solver.h", "gpu/dag_trial.h"),
    "gpu/": ("gpu/",),
    "stratum/": ("stratum/", "gpu/pow/", "gpu/base/"),
    "config/": ("config/", "gpu/pow/", "gpu/base/", "stratum/settings.h"),
    "daemon/": ("daemon/", "config/", "gpu/", "stratum/"),
}


def main() -> int:
    faults = 0
    for path in sorted(Path().glob("*/**/*")):
        allowed = next((ALLOWED[folder] for folder in ALLOWED if str(path).startswith(folder)), None)
        if allowed and path.suffix in (".c", ".h", ".cu", ".cuh"):
            for header in re.findall(r'^#\s*include "(.*)"', path.read_text(), re.MULTILINE):
                if not header.startswith(allowed) and header != "version.h":  # the build writes that one
                    print(f"{path} includes {header}; it may include only {', '.join(allowed)}")
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
