"""Finds what changing each argument of one resource type does, by asking for the plans of made-up changes.

Many arguments are changed in one plan, since the provider names those that force replacement. An argument is
`always` or `never` replacing only if every plan in which it changed agrees.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import shape
from plugin import UNKNOWN, Answer, Crashed, Error, Names, Plugin
from shape import WORDS, Json, Node, Values

# A provider's work on each call grows with the schema, so larger types get fewer calls, and the largest none.
MOST_NODES = 2000
CALLS_TIMES_NODES = 16_000
FEWEST_CALLS, MOST_CALLS = 24, 90
MOST_CRASHES = 3
MOST_CHOICE_PAIRS = 4
MOST_TRIED_ALONE = 6


class Exhausted(Exception):
    """The type has had its share of calls."""


@dataclass
class Outcome:
    changed: set[Node]
    replacing: set[Names]
    planned: Values


class Probe:
    def __init__(self, plugin: Plugin, type_name: str, block: Json, samples: dict[str, list[Any]]) -> None:
        self.plugin, self.type_name = plugin, type_name
        self.root = shape.tree(block)
        self.nodes = {node.path: node for node in self.root.below()}
        for name, values in samples.items():
            if node := self.nodes.get(tuple(name.split("."))):
                node.samples, node.is_given = values, True
        self.calls_left = max(FEWEST_CALLS, min(MOST_CALLS, CALLS_TIMES_NODES // (len(self.nodes) + 1)))
        self.crashes = 0
        self.errors: list[Error] = []
        self.settled: dict[str, Json] = {}
        self.answers: dict[str, Answer] = {}
        # For each node, whether the plans in which it changed were replacements.
        self.seen: dict[Node, set[bool]] = defaultdict(set)
        # The same for the plans in which an argument with no default was set or unset.
        self.toggled: dict[Node, set[bool]] = defaultdict(set)
        # What the schema calls optional, and the provider asks for all the same.
        self.needed: set[Node] = set()
        # The nodes that have been through enough plans to be judged.
        self.tried: set[Node] = set()
        # The nodes that changed in a plan which blamed a block around them.
        self.shared: set[Node] = set()
        # The arguments whose new value made no difference to the plan.
        self.overlooked: set[Node] = set()
        self.facts: dict[Node, Json] = defaultdict(dict)

    def run(self) -> dict[str, Json]:
        """The facts, by dotted path."""
        if len(self.nodes) <= MOST_NODES:
            with suppress(Exhausted):
                self.experiment()
        # An argument with one value has only been seen to go from it to unknown.
        self.tried -= {it for it in self.tried if len(it.samples) == 1 and it.is_given}
        for node in self.root.children:
            self.judge(node)
        for path, node in self.nodes.items():
            if path[0] == "timeouts":
                self.facts[node] |= {"replacement": "never", "presence": "never"}
        return {".".join(node.path): facts for node, facts in self.facts.items() if facts and node.schema}

    def experiment(self) -> None:
        self.learn_formats()
        optional = [it for it in self.root.children if it.settable and not it.required]
        group = self.widest_group(optional)
        if group is None:
            return
        self.find_needed(group)
        self.find_defaults(group)
        self.change_arguments(group)
        self.change_blocks(group)
        self.find_spellings(group)
        # What does not go with the others may go without them.
        rest = [it for it in optional if it not in group]
        other = self.widest_group(rest) if rest and not self.crashes else None
        if other and any(it in rest for it in other):
            self.change_arguments(other)
            self.change_blocks(other)
        self.tell_apart([it for it in self.nodes.values() if it in self.shared])

    def judge(self, node: Node) -> set[bool | None]:
        """Records the node's verdict. Returns what was seen of it and below it, with None for what was not."""
        seen: set[bool | None] = set(self.seen[node]) if node in self.tried and self.seen[node] else {None}
        if node in self.overlooked and True in seen:
            seen.add(False)
        # Setting a computed argument changes the value that the provider gave it.
        toggled = self.toggled[node] | (seen if node.computed or not self.toggled[node] else seen & {True})
        inner = set().union(*(self.judge(it) for it in node.children if it.settable))
        if node.nesting and not node.is_block:
            seen = toggled = (set() if node.required else seen) | inner
        elif node.is_block and seen == {False}:
            # A new block brings its arguments with it.
            seen = toggled = seen | inner
        if verdict(seen):
            self.facts[node] |= {"replacement": verdict(seen), "presence": verdict(toggled) or "unknown"}
        return seen | toggled | inner

    # Which configurations can be planned

    def learn_formats(self) -> None:
        everything = filled((it for it in self.nodes.values() if it.settable), 0)
        self.spend()
        try:
            self.learn(self.plugin.validate(self.type_name, shape.config(self.root, everything)))
        except Crashed:
            self.crashes += 1

    def learn(self, errors: list[Error]) -> bool:
        learned = [self.nodes[it.path].learn(it) for it in errors if it.path in self.nodes]
        return any(learned)

    def widest_group(self, optional: list[Node]) -> list[Node] | None:
        """As many nodes as can be planned together. None if not even the required ones can."""
        group = self.plannable(optional)
        if group is not None:
            return group
        if (bare := self.plannable([])) is None and (bare := self.with_needed(optional)) is None:
            return None
        good = [it for it in optional if it in bare]
        waiting = halves([it for it in optional if it not in good])
        while waiting and self.crashes < MOST_CRASHES and self.calls_left > FEWEST_CALLS:
            part = waiting.pop()
            if (wider := self.plannable(good + part)) is not None:
                good, bare = good + part, wider
            else:
                waiting += halves(part)
        return bare

    def with_needed(self, optional: list[Node]) -> list[Node] | None:
        """The required nodes and one that the provider has just asked for, as in "one of `a` or `b` must be set"."""
        for node in self.mentioned(optional)[:2]:
            self.needed = {node}
            if node.ty == "bool":
                node.samples, node.is_given = [True], True
            if (group := self.plannable([node])) is not None:
                return group
        self.needed = set()
        return None

    def mentioned(self, nodes: list[Node]) -> list[Node]:
        words = {word for error in self.errors for word in re.findall(r"\w+", error.text)}
        return [it for it in nodes if it.parent is self.root and it.path[0] in words]

    def plannable(self, optional: list[Node]) -> list[Node] | None:
        """These top-level nodes, the required ones and all below, less what the provider complains of by name."""
        tops = [it for it in self.root.children if it.required and it.settable] + optional
        group = [node for top in tops for node in (top, *top.below()) if node.settable]
        for _ in range(4):
            first, second = filled(group, 0), filled(group, 1)
            if self.settle(first) and self.settle(second) and self.plan(first, second) and self.plan(second, first):
                return group
            if self.learn(self.errors):
                continue
            named = [it for it in self.nodes.values() if any(blames(error, it) for error in self.errors)]
            blamed = {it for it in named if it in group and not it.required and it not in self.needed}
            # The complaint may be of the value that was made up for the state.
            filled_in = [it for it in named if it.computed and it not in group and not it.is_left_null]
            for node in filled_in:
                node.is_left_null = True
            if not blamed and not filled_in:
                break
            group = without(group, blamed)
        return None

    def find_needed(self, group: list[Node]) -> None:
        for _ in range(2):
            config = shape.config(self.root, filled(self.sparse([]), 0))
            if self.ask(None, config, config):
                return
            self.needed.update(self.mentioned(group))

    # The experiments

    def change_arguments(self, group: list[Node]) -> None:
        leaves = [it for it in group if not it.nesting]
        first, second = filled(group, 0), filled(group, 1)
        self.observe(first, second)
        self.observe(second, first)
        # The provider may overlook a change, as it does when another argument makes it moot.
        for leaf in [it for it in leaves if not self.seen[it]][:MOST_TRIED_ALONE]:
            alone = filled(self.sparse([leaf]), 0)
            if self.observe(alone, alone | filled([leaf], 1)) and self.seen[leaf]:
                self.observe(alone | filled([leaf], 1), alone)
        self.overlooked.update(it for it in leaves if not self.seen[it])
        quiet = [it for it in leaves if self.seen[it] == {False}]
        self.confirm_quiet(first, quiet, 1)
        self.confirm_quiet(second, quiet, 0)
        self.observe(first, first | {it: UNKNOWN for it in leaves})
        bare = [it for it in group if it.nesting or it.required or it in self.needed]
        self.observe(filled(bare, 1), second)
        removals = [self.observe(first, filled(bare, 0)), self.observe(second, filled(bare, 1))]
        for node in leaves:
            if node.computed and node not in bare and all(it and node not in it.changed for it in removals):
                self.facts[node]["is_kept"] = True
        # Some arguments replace only beside others.
        loud = [it for it in leaves if self.seen[it] == {True}]
        if loud:
            self.observe(filled(self.sparse(loud), 0), filled(self.sparse(loud), 1))
        self.observe(first, first | {it: it.sample(0, 1) for it in leaves if isinstance(it.ty, list)})
        choices = {it: list(permutations(range(len(it.samples)), 2)) for it in leaves if len(it.samples) > 2}
        for turn in range(MOST_CHOICE_PAIRS if choices else 0):
            pairs = {it: every[turn * len(every) // MOST_CHOICE_PAIRS] for it, every in choices.items()}
            before, after = ({it: it.sample(pair[side]) for it, pair in pairs.items()} for side in (0, 1))
            self.observe(first | before, first | after)
        self.tried.update(leaves)

    def confirm_quiet(self, base: Values, quiet: list[Node], sample: int) -> None:
        """An argument may force replacement under another's name, as labels do through the labels in effect."""
        outcome = self.plan(base, base | filled(quiet, sample)) if quiet else None
        if not outcome:
            return
        if not outcome.replacing:
            for node, value in outcome.planned.items():
                if value is UNKNOWN and node.computed and node not in base:
                    self.facts[node]["is_recomputed"] = True
        elif len(quiet) > 1 and (unchanged := self.plan(base, base)) and not unchanged.replacing:
            for half in halves(quiet):
                self.confirm_quiet(base, half, sample)
        else:
            for node in quiet:
                self.seen[node].add(True)

    def tell_apart(self, leaves: list[Node]) -> None:
        """The provider names a set, and not the argument in it. So each is changed alone, with no optional sibling."""
        for leaf in leaves:
            base = filled(self.sparse([leaf]), 0)
            changed = base | filled([leaf], 1)
            outcomes = (self.plan(*pair) for pair in ((base, changed), (changed, base)))
            if all(it and leaf in it.changed and replaces(it, leaf) for it in outcomes):
                self.seen[leaf] = {True}

    def change_blocks(self, group: list[Node]) -> None:
        """Adds and removes the blocks of each depth, which hold only what they require."""
        for depth in sorted({len(it.path) for it in group if it.nesting}):
            outer = [it for it in group if it.nesting and len(it.path) < depth]
            blocks = [it for it in group if it.nesting and len(it.path) == depth]
            self.toggle_blocks(outer, blocks)

    def toggle_blocks(self, outer: list[Node], blocks: list[Node]) -> None:
        present = filled(self.sparse(outer + blocks), 1)
        absent = {it: present[it] for it in without(list(present), {it for it in blocks if not it.required})}
        added, removed = self.plan(absent, present), self.plan(present, absent)
        if not added or not removed:
            # One block that the provider refuses need not cost the others their verdicts.
            for half in halves(blocks) if len(blocks) > 1 else []:
                self.toggle_blocks(outer, half)
            return
        for block in blocks:
            for outcome in (added, removed):
                if block in outcome.changed:
                    self.seen[block].update(self.verdicts(outcome, block))
            if block.required and block.is_block:
                # It was never absent, so only its arguments tell what one more would do.
                self.seen[block] = {False, any(self.seen[it] == {True} for it in block.below())}
            elif block.is_block and block in added.changed and block not in removed.changed:
                self.facts[block]["is_kept"] = True
            self.tried.add(block)

    def find_defaults(self, group: list[Node]) -> None:
        """A default is what the provider plans for a new object, whatever else is set."""
        plans = []
        for sample, nodes in enumerate((self.sparse([]), self.sparse([it for it in group if it.nesting]))):
            config = shape.config(self.root, filled(nodes, sample))
            if answer := self.ask(None, config, config):
                plans.append(shape.flat(self.root, answer[0], {}))
        # The provider's own settings fill in some, such as the region.
        made_up = [*WORDS, "us-east-1", self.plugin.environment["HOME"]]
        for node in self.nodes.values():
            if not node.settable or node.required or node.nesting or node in self.needed:
                continue
            values = [plan[node] for plan in plans if node in plan]
            is_constant = values and values[0] == values[-1] and isinstance(values[0], str | int | float)
            if is_constant and not any(word in str(values[0]) for word in made_up):
                node.default = values[0]
                self.facts[node]["default"] = values[0] if isinstance(values[0], str) else json.dumps(values[0])

    def find_spellings(self, group: list[Node]) -> None:
        """Finds the strings that may be written in another way with no change."""
        base = filled(group, 0)
        strings = [it for it in group if it.ty == "string" and it not in self.overlooked]
        spaced = {it: json.dumps(json.loads(base[it]), indent=1) for it in strings if base[it][:1] in ("[", "{")}
        cased = {it: base[it].upper() for it in strings if it.samples == WORDS}
        if (spaced or cased) and (outcome := self.plan(base, base | spaced | cased)):
            for node in (spaced | cased).keys() - outcome.changed:
                self.facts[node]["is_json" if node in spaced else "ignores_case"] = True

    def sparse(self, wanted: list[Node]) -> list[Node]:
        """These nodes, the blocks around them and what all those require."""
        present = {self.root, *self.needed, *wanted, *(above for node in wanted for above in node.above())}
        for node in self.nodes.values():
            if node.required and node.settable and node.parent in present:
                present.add(node)
        return [node for node in self.nodes.values() if node in present]

    def observe(self, before: Values, after: Values) -> Outcome | None:
        if before == after or not (outcome := self.plan(before, after)):
            return None
        for node in outcome.changed:
            if not node.nesting and before.get(node) != after.get(node):
                verdicts = self.verdicts(outcome, node)
                is_toggled = (node in before) != (node in after) and node.default is None
                (self.toggled if is_toggled else self.seen)[node].update(verdicts)
                if len(verdicts) > 1 and not is_toggled:
                    self.shared.add(node)
        return outcome

    def verdicts(self, outcome: Outcome, node: Node) -> set[bool]:
        """Both, if the provider names only a block around the node, which another change may account for."""
        if any(path[: len(node.path)] == node.path for path in outcome.replacing):
            return {True}
        return {True, False} if replaces(outcome, node) else {False}

    # Calls

    def plan(self, before: Values, after: Values) -> Outcome | None:
        prior = self.settled.get(key_of(before)) or shape.state(self.root, before)
        answer = self.ask(prior, shape.proposed(self.root, after, prior), shape.config(self.root, after))
        if not answer:
            return None
        old, new = shape.flat(self.root, prior, {}), shape.flat(self.root, answer[0], {})
        return Outcome({it for it in old.keys() | new.keys() if old.get(it) != new.get(it)}, answer[1], new)

    def settle(self, values: Values) -> bool:
        """Plans a made-up state once, so that later plans start from the provider's own defaults and spellings."""
        prior = shape.state(self.root, values)
        if answer := self.ask(prior, prior, shape.config(self.root, values)):
            self.settled[key_of(values)] = shape.settled(answer[0], prior)
        return answer is not None

    def ask(self, prior: Json | None, proposed: Json, config: Json) -> tuple[Json, set[Names]] | None:
        key = repr((prior, config))
        if key not in self.answers:
            self.spend()
            try:
                self.answers[key] = self.plugin.plan(self.type_name, prior, proposed, config)
            except Crashed as crash:
                self.crashes += 1
                self.answers[key] = Answer([Error(f"crashed: {crash}", ())])
        answer = self.answers[key]
        self.errors = answer.errors or self.errors
        return None if answer.errors else (answer.planned, answer.replacing)

    def spend(self) -> None:
        self.calls_left -= 1
        if self.calls_left < 0 or self.crashes > MOST_CRASHES:
            raise Exhausted


def filled(nodes: Iterable[Node], sample: int) -> Values:
    return {node: True if node.nesting else node.sample(sample) for node in nodes}


def verdict(seen: set[bool | None]) -> str | None:
    if {True, False} <= seen:
        return "sometimes"
    if not seen or None in seen:
        return None
    return "always" if True in seen else "never"


def key_of(values: Values) -> str:
    return repr([(node.path, value) for node, value in values.items()])


def without(group: list[Node], dropped: set[Node]) -> list[Node]:
    return [it for it in group if it not in dropped and dropped.isdisjoint(it.above())]


def halves(nodes: list[Node]) -> list[list[Node]]:
    middle = len(nodes) // 2
    return [nodes[:middle], nodes[middle:]] if middle else []


def replaces(outcome: Outcome, node: Node) -> bool:
    return any(node.path[: len(path)] == path for path in outcome.replacing)


def blames(error: Error, node: Node) -> bool:
    if error.path:
        return error.path == node.path
    # A short name may be an ordinary word of the message.
    words = node.path[-1].split("_")
    return len(words) > 1 and re.search(rf"\b{'[_ -]'.join(words)}\b", error.text.lower()) is not None
