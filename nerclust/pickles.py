"""Let pickles of `ClusterFeatures` from the first release load.

A pickle names each class by the module that it was in. Such a pickle may also hold a `Clusters`,
and `entity_f1` as the scorer of a search.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType

# For each former module, where its classes are now.
_MOVED: dict[str, dict[str, str]] = {
    "evaluation.scorer": {"entity_f1": "integrations.sklearn"},
    "features.transformer": {"ClusterFeatures": "integrations.sklearn"},
    "tables": {},
    "tables.folder": {"Clusters": "clusters.folder"},
    "tables.reading": {"Lookups": "clusters.lookups"},
    "tables.translations": {"Translation": "clusters.translations"},
}


def register_former_modules() -> None:
    """Put an alias for each former module in `sys.modules`. It imports a class on demand."""
    for former, homes in _MOVED.items():
        alias = sys.modules[f"nerclust.{former}"] = ModuleType(f"nerclust.{former}")
        vars(alias)["__getattr__"] = partial(_moved_class, homes)


def _moved_class(homes: dict[str, str], name: str) -> object:
    if name not in homes:
        raise AttributeError(name)
    return getattr(import_module(f"nerclust.{homes[name]}"), name)
