"""Taggers and detectors, ours and other packages', found by name through entry points."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from inspect import signature
from typing import Any, Literal, get_type_hints

import msgspec

from unbraid.errors import UnbraidError

Role = Literal["tagger", "detector"]
ROLES: tuple[Role, ...] = ("tagger", "detector")


@cache
def installed(role: Role) -> EntryPoints:
    return entry_points(group=f"unbraid.{role}s")


def create(role: Role, name: str, options: Mapping[str, object]) -> Any:
    """Build the named algorithm. `options` are checked against its keyword arguments."""
    if name not in installed(role).names:
        known = ", ".join(sorted(installed(role).names))
        raise UnbraidError(f"unknown {role} {name!r}; choose from {known}")
    algorithm = installed(role)[name].load()
    parameters = signature(algorithm).parameters
    types = get_type_hints(algorithm.__init__)
    checked = {}
    for option, value in options.items():
        if option not in parameters:
            known = ", ".join(parameters) or "none"
            raise UnbraidError(f"{name} has no option {option!r}; it takes {known}")
        try:
            checked[option] = msgspec.convert(value, types.get(option, Any), strict=False)
        except msgspec.ValidationError as error:
            raise UnbraidError(f"option {name}.{option} = {value!r}: {error}") from None
    return algorithm(**checked)
