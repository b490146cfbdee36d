"""The image has no compiler, so every pin needs a wheel that its Python and glibc can install."""

import re
import tomllib

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from tests.journeys.service import ROOT

GLIBC = {"bookworm": 36, "trixie": 41}  # 2.x, in each release of Debian
ALIASES = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}
PYTHON, DEBIAN = re.search(
    r"^FROM python:(3\.\d+)-slim-(\w+)", (ROOT / "Dockerfile").read_text(), re.M
).groups()


def without_a_wheel(machine, debian):
    version = tuple(map(int, PYTHON.split(".")))
    platforms = [f"manylinux_2_{minor}_{machine}" for minor in range(GLIBC[debian] + 1)]
    platforms += [f"{alias}_{machine}" for alias in ALIASES]
    name = f"cp{PYTHON.replace('.', '')}"
    fitting = {
        *tags.cpython_tags(version, [name], platforms),
        *tags.compatible_tags(version, name, platforms),
    }
    wheels = {
        (package["name"], package["version"]): package.get("wheels", [])
        for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    }
    image = {"python_version": PYTHON, "python_full_version": f"{PYTHON}.13"}
    image |= {"platform_machine": machine, "sys_platform": "linux", "platform_system": "Linux"}
    pinned = (ROOT / "requirements.txt").read_text()
    pins = [Requirement(line) for line in re.findall(r"^(\w.*?) \\$", pinned, re.M)]
    assert len(pins) == len(re.findall(r"^\w", pinned, re.M)) > 0
    return [
        pin.name
        for pin in pins
        if not pin.marker or pin.marker.evaluate(image)
        if not any(
            fitting & parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
            for wheel in wheels[canonicalize_name(pin.name), next(iter(pin.specifier)).version]
            if wheel["hash"] in pinned
        )
    ]


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_pin_has_a_wheel_for_the_image(machine):
    assert without_a_wheel(machine, DEBIAN) == []


def test_a_wheel_that_needs_a_newer_glibc_does_not_count():
    assert "z3-solver" in without_a_wheel("aarch64", "bookworm")
