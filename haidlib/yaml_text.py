"""Reading YAML without its guesses, by which `010` is 8, `2024_01` a number, `no` false and a repeated key no error."""

import re
from typing import Any, ClassVar

import yaml


class Unquoted(str):
    """Text that was written without quotes, and so may stand for a number or a truth value."""


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict] = {}  # type: ignore[misc]

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key. Merging comes later, so a key may still replace a merged one."""
        node, seen = super().compose_mapping_node(anchor), []
        for key, _ in node.value:
            if key.value in seen and key.value != "<<":
                raise ValueError(f"{key.value} is listed twice, again in line {key.start_mark.line + 1}")
            seen.append(key.value)
        return node


_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("<<$"), None)
_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("(~|null|Null|NULL|)$"), None)
_Loader.add_implicit_resolver("!unquoted", re.compile(""), None)
_Loader.add_constructor("!unquoted", lambda loader, node: Unquoted(node.value))


def read_yaml(source: str | bytes) -> Any:
    """Parse YAML into dictionaries, lists, None and text. Anchors and merge keys work as usual."""
    return yaml.load(source, _Loader)
