"""All that some packages need in turn, by the metadata of those that are installed here."""

from collections.abc import Iterable
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# Each package by its usual name: what asks for it, and its version here if it is installed.
Needed = dict[str, tuple[Requirement, str | None]]


def all_needed(declared: Iterable[str], system: dict[str, str]) -> Needed:
    """``system`` has those markers, such as `sys_platform`, that differ from this machine's."""
    needed: Needed = {}
    waiting, seen = _applying(declared, system, set()), set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if (key := (name, requirement.url, *sorted(requirement.extras))) in seen:
            continue
        seen.add(key)
        installed = next(iter(metadata.distributions(name=name)), None)
        if requirement.url or name not in needed:
            needed[name] = requirement, installed.version if installed else None
        if installed:
            waiting += _applying(installed.requires or [], system, requirement.extras)
    return needed


def _applying(
    declared: Iterable[str], system: dict[str, str], extras: set[str]
) -> list[Requirement]:
    settings = [system | {"extra": extra} for extra in ("", *extras)]
    return [
        each
        for each in map(Requirement, declared)
        if each.marker is None or any(map(each.marker.evaluate, settings))
    ]
