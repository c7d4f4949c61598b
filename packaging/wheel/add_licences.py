"""Writes the licences of all that an unpacked wheel bundles into it, with a list of the sources."""

import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

# The wheel takes these from the system that it is installed on.
SYSTEM_PACKAGES = re.compile(r"libc6-dev|linux-libc-dev|libgcc-\d+-dev|libpython.*|zlib1g-dev")

NOTICE = """\
ordq itself is under the MIT licence. This wheel also holds the software that is listed below,
each part under its own licence. The folder of each name has its copyright notices and terms.

- cairo is used under the Mozilla Public License 1.1, and Eigen under the Mozilla Public License
  2.0. Their source code is available under those licences.
- libgomp, from GCC, is under the GNU General Public License 3 with the GCC Runtime Library
  Exception. It is a file of its own in ordq.libs, which you may replace.
- Portions of this software are copyright The FreeType Project (www.freetype.org), and are used
  under the FreeType License. All rights reserved.

ordq changes none of their source code. A version of Debian's names its source package, which
`apt-get source NAME=VERSION` fetches, and which Debian's snapshot archive keeps.

"""


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    texts: tuple[Path, ...]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def with_common_licences(notice: Path) -> tuple[Path, ...]:
    """Debian's copyright files only refer to the texts that many packages share."""
    shared = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text())
    return (notice, *sorted({Path(path).resolve(strict=True) for path in shared}))


def installed_package(package: str) -> Component:
    fields = "${source:Package} ${source:Version}\n"
    name, version = output_of("dpkg-query", "--show", "--showformat", fields, package).split()[:2]
    notice = Path("/usr/share/doc", package, "copyright")
    return Component(name, f"{version} (Debian)", with_common_licences(notice))


def source_package(tree: Path) -> Component:
    name, version = (tree / "debian/changelog").read_text().split()[:2]
    texts = (*with_common_licences(tree / "debian/copyright"), *sorted(tree.glob("COPYING*")))
    return Component(name, f"{version.strip('()')} (Debian)", texts)


def python_package(name: str) -> Component:
    package = distribution(name)
    texts = tuple(Path(file.locate()) for file in package.files or [] if file.name == "LICENSE")
    return Component(name, f"{package.version} (Python package)", texts)


def packages_of_shared_libraries(wheel: Path) -> set[str]:
    """From auditwheel's bill of materials, whose first entry is the wheel itself."""
    (bill,) = wheel.glob("*.dist-info/sboms/auditwheel.cdx.json")
    _, *libraries = json.loads(bill.read_text())["components"]
    if len(libraries) != len(list(wheel.glob("*.libs/*"))):
        raise SystemExit("error: a bundled library belongs to no Debian package")
    return {library["name"].partition(":")[0] for library in libraries}


def packages_of_headers(build: Path) -> set[str]:
    """Header-only libraries are compiled into the module, so only the build knows of them."""
    words = output_of("ninja", "-C", build, "-t", "deps").split()
    paths = {(build / word).resolve() for word in set(words)}
    headers = {str(path) for path in paths if path.is_relative_to("/usr/include")}
    owners = output_of("dpkg-query", "--search", *sorted(headers)).splitlines()
    packages = {line.partition(":")[0] for line in owners}
    return {package for package in packages if not SYSTEM_PACKAGES.fullmatch(package)}


def write_licences(components: list[Component], folder: Path) -> None:
    for component in components:
        if not component.texts:
            raise SystemExit(f"error: found no licence of {component.name}")
        (folder / component.name).mkdir(parents=True, exist_ok=True)
        for text in component.texts:
            (folder / component.name / text.name).write_bytes(text.read_bytes())
    rows = sorted({f"{component.name:<20}{component.version}\n" for component in components})
    (folder / "NOTICE").write_text(NOTICE + "".join(rows))


def declare_licences(metadata: Path, licences: Path) -> None:
    files = sorted(path.relative_to(licences) for path in licences.rglob("*") if path.is_file())
    headers, body = metadata.read_text().split("\n\n", 1)
    lines = [line for line in headers.splitlines() if not line.startswith("License-")]
    lines.append("License-Expression: MIT AND LicenseRef-Bundled")
    lines += [f"License-File: {file}" for file in files]
    metadata.write_text("\n".join(lines) + "\n\n" + body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the unpacked wheel")
    parser.add_argument("--build", type=Path, required=True, help="its CMake build folder")
    parser.add_argument("--sources", type=Path, nargs="+", required=True, help="static libraries")
    parser.add_argument("--packages", nargs="+", required=True, help="further Debian packages")
    given = parser.parse_args()

    packages = packages_of_shared_libraries(given.wheel) | packages_of_headers(given.build)
    components = [
        *map(installed_package, sorted(packages.union(given.packages))),
        *map(source_package, given.sources),
        python_package("pybind11"),
    ]
    (info,) = given.wheel.glob("*.dist-info")
    write_licences(components, info / "licenses/bundled")
    declare_licences(info / "METADATA", info / "licenses")


if __name__ == "__main__":
    main()
