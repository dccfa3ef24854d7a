"""A resource type as a tree, and the configurations and states that are made up for it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plugin import UNKNOWN, Error, Names

Json = dict[str, Any]


def policy(name: str) -> str:
    statement = {"Action": f"s3:{name}", "Effect": "Allow", "Resource": "*"}
    return json.dumps({"Statement": [statement], "Version": "2012-10-17"}, separators=(",", ":"))


WORDS = ["alpha", "bravo"]
DOCUMENTS = [policy("Get"), policy("Put")]
ARNS = [f"arn:aws:iam::123456789012:role/{word}" for word in WORDS]
RANGES = ["10.1.0.0/16", "10.2.0.0/16"]
TIMES = ["2040-01-01T00:00:00Z", "2041-01-01T00:00:00Z"]

# The format that an argument's name suggests. It is only a first try.
BY_NAME: list[tuple[str, list[str]]] = [
    (r"^region$", ["us-east-1", "us-west-2"]),
    (r"^container_definitions$", [f'[{{"image":"{word}","name":"{word}"}}]' for word in WORDS]),
    (r"(^|_)arns?$", ARNS),
    (r"ipv6.*cidr|cidr.*ipv6", ["2001:db8:1::/56", "2001:db8:2::/56"]),
    (r"cidr|address_(prefix|space)", RANGES),
    (r"(^|_)(policy|json|document|policy_data)$", DOCUMENTS),
    (r"account_ids?$", ["123456789012", "210987654321"]),
    (r"_permission$", ["0644", "0600"]),
    (r"rfc3339|^validity_(start|end)_time$", TIMES),
    (r"_pem$", [f"-----BEGIN KEY-----\n{word}\n-----END KEY-----\n" for word in WORDS]),
]
# The format that the provider's complaint asks for.
BY_ERROR: list[tuple[str, list[str]]] = [
    (r"\bJSON\b", DOCUMENTS),
    (r"\bARN\b", ARNS),
    (r"\bCIDR\b", RANGES),
    (r"RFC ?3339", TIMES),
    (r"(?i)\bduration\b", ["10s", "20s"]),
    (r"(?i)base-?64", ["YWxwaGE=", "YnJhdm8="]),
    (r"\bUUID\b", [f"00000000-0000-4000-8000-00000000000{digit}" for digit in "12"]),
    (r"\bIP(v4)? [aA]ddress", ["10.1.0.1", "10.1.0.2"]),
]
LEAST = re.compile(r"(?:at least|in the range|between) \(?(\d+)")
CHOICES = re.compile(r"(?:one of|Valid Values):? \[([^\]]*)\]")


@dataclass(eq=False)
class Node:
    """An argument, a nested block, or an attribute that holds objects and is probed like a block."""

    path: Names
    # Its part of the schema, unless it is only an attribute of an object type.
    schema: Json | None = None
    parent: "Node | None" = None
    ty: Any = None
    # Set for whatever has children.
    nesting: str | None = None
    children: list["Node"] = field(default_factory=list)
    is_block: bool = False
    required: bool = False
    settable: bool = True
    computed: bool = False
    # Two or more different values for each string, number or bool in it.
    samples: list[Any] = field(default_factory=list)
    # The samples are not to be improved on.
    is_given: bool = False
    default: Any = None
    is_left_null: bool = False

    def below(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.below()

    def above(self) -> Iterator["Node"]:
        if self.parent:
            yield self.parent
            yield from self.parent.above()

    def sample(self, *which: int) -> Any:
        """A value of its type. A collection has an element for each of the samples named."""
        return of_type(self.ty, [self.samples[it % len(self.samples)] for it in which])

    def learn(self, error: Error) -> bool:
        """Takes better samples from a complaint, and says whether it had any."""
        if self.is_given:
            return False
        if primitive(self.ty) == "number" and (least := LEAST.search(error.text)):
            better: list[Any] = [int(least[1]), int(least[1]) + 1]
        elif primitive(self.ty) != "string":
            return False
        elif listed := CHOICES.search(error.text):
            better = sorted(set(re.findall(r'"([^"]+)"', listed[1]) or listed[1].replace(",", " ").split()))
        else:
            better = next((samples for pattern, samples in BY_ERROR if re.search(pattern, error.text)), [])
        if not better or better == self.samples:
            return False
        self.samples = better
        return True


# What a configuration sets. A block that is present has True.
Values = dict[Node, Any]


def tree(block: Json) -> Node:
    root = Node((), nesting="single")
    add_children(root, block)
    return root


def add_children(parent: Node, block: Json) -> None:
    for name, schema in block.get("attributes", {}).items():
        node = add(parent, name, schema)
        node.required, node.computed = schema.get("required", False), schema.get("computed", False)
        is_optional = schema.get("optional", False) and not (node.path == ("id",) and node.computed)
        node.settable &= (node.required or is_optional) and not schema.get("write_only")
        if nested := schema.get("nested_type"):
            node.nesting = nested["nesting_mode"]
            add_children(node, nested)
        else:
            set_type(node, schema["type"])
    for name, schema in block.get("block_types", {}).items():
        node = add(parent, name, schema)
        node.is_block, node.nesting, node.required = True, schema["nesting_mode"], schema.get("min_items", 0) > 0
        add_children(node, schema.get("block", {}))


def add(parent: Node, name: str, schema: Json | None) -> Node:
    node = Node((*parent.path, name), schema, parent, settable=parent.settable)
    # No provider replaces for a timeout, and most refuse one that is not known.
    node.settable &= node.path != ("timeouts",)
    parent.children.append(node)
    return node


def set_type(node: Node, ty: Any) -> None:
    is_collection = isinstance(ty, list) and ty[0] in ("list", "set", "map")
    element = ty[1] if is_collection else ty
    if isinstance(element, list) and element[0] == "object":
        node.nesting = ty[0] if is_collection else "single"
        for name, inner in element[1].items():
            set_type(add(node, name, None), inner)
        return
    node.ty = ty
    if primitive(ty) == "bool":
        node.samples = [False, True]
    elif primitive(ty) == "number":
        node.samples = [2, 3]
    else:
        node.samples = next((samples for pattern, samples in BY_NAME if re.search(pattern, node.path[-1])), WORDS)


def primitive(ty: Any) -> Any:
    return primitive(ty[1]) if isinstance(ty, list) and ty[0] in ("list", "set", "map") else ty


def of_type(ty: Any, samples: list[Any]) -> Any:
    match ty:
        case "dynamic":
            return [b'"string"', samples[0]]
        case ["list" | "set", element]:
            return [of_type(element, [it]) for it in samples]
        case ["map", element]:
            return {f"key{position}": of_type(element, [it]) for position, it in enumerate(samples)}
        case str():
            return samples[0]
    return None


def wrap(node: Node, body: Json) -> Any:
    return {"list": [body], "set": [body], "map": {"key0": body}}.get(node.nesting or "", body)


def unwrap(node: Node, value: Any) -> Any:
    """The object in a block or collection of one. None if there is none."""
    if value is UNKNOWN or node.nesting in ("single", "group"):
        return value
    return next(iter(value.values() if isinstance(value, dict) else value), None) if value else None


def empty(node: Node) -> Any:
    return {"list": [], "set": [], "map": {}}.get(node.nesting or "")


def config(parent: Node, values: Values) -> Json:
    body: Json = {}
    for node in parent.children:
        if node not in values:
            body[node.path[-1]] = empty(node) if node.is_block else None
        else:
            body[node.path[-1]] = wrap(node, config(node, values)) if node.nesting else values[node]
    return body


def proposed(parent: Node, values: Values, prior: Json | None) -> Json:
    """The configuration, where each computed attribute that it leaves out keeps what it had."""
    body: Json = {}
    for node in parent.children:
        name = node.path[-1]
        before = prior[name] if prior else None
        if node in values:
            body[name] = wrap(node, proposed(node, values, unwrap(node, before))) if node.nesting else values[node]
        else:
            body[name] = before if node.computed else empty(node) if node.is_block else None
    return body


def state(parent: Node, values: Values) -> Json:
    """What applying the configuration might have left."""
    body: Json = {}
    for node in parent.children:
        if node in values:
            value = wrap(node, state(node, values)) if node.nesting else values[node]
        elif node.nesting:
            value = empty(node) if node.is_block or node.computed else None
        else:
            value = node.sample(0) if node.computed and node.default is None and not node.is_left_null else node.default
        body[node.path[-1]] = value
    return body


def settled(planned: Any, prior: Any) -> Any:
    """The planned state, with what it does not know taken from the prior one."""
    if planned is UNKNOWN:
        return prior
    if isinstance(planned, dict) and isinstance(prior, dict):
        return {name: settled(value, prior.get(name)) for name, value in planned.items()}
    if isinstance(planned, list) and isinstance(prior, list) and len(planned) == len(prior):
        return [settled(*pair) for pair in zip(planned, prior)]
    return planned


def flat(parent: Node, body: Any, into: Values) -> Values:
    """The value of each argument in a state, and whether each block is present."""
    for node in parent.children:
        value = UNKNOWN if body is UNKNOWN else body[node.path[-1]]
        if not node.nesting:
            into[node] = value
        elif (inner := unwrap(node, value)) is not None:
            into[node] = UNKNOWN if inner is UNKNOWN else True
            flat(node, inner, into)
    return into
