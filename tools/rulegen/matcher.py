"""Writes the matcher: a function per opcode, in which rules share the tests that they start with.

A place in a pattern is named by the operand numbers that lead to it: `v01` is operand 1 of operand 0, and `i01` its
instruction. The root is `i`.
"""

import itertools
import re
import struct
from dataclasses import dataclass, replace
from typing import Iterator

from inference import INTEGER, SIGNATURE, TypedRule
from syntax import Node, RuleError

COMMUTATIVE = set('''add mul and or xor umulh smulh umin umax smin smax uadd_sat sadd_sat uadd_overflows sadd_overflows
                     umul_overflows smul_overflows fadd fmul icmp'''.split())
FLAGS = {'nsw': 'NSW', 'nuw': 'NUW', 'exact': 'EXACT', 'disjoint': 'DISJOINT', 'nneg': 'NONNEGATIVE',
         'nonzero': 'NONZERO', 'inbounds': 'INBOUNDS', 'nnan': 'NO_NAN', 'nsz': 'NO_SIGNED_ZERO'}
LEAF_OPCODES = {'constant': 'CONST', 'literal': 'CONST', 'poison': 'POISON'}


def is_compare(node: Node) -> bool:
    return node.kind == 'op' and node.text in ('icmp', 'fcmp')


def suffix_code(node: Node) -> str:
    """Its predicate or its flags."""
    if is_compare(node):
        return f'{node.text}_{node.suffixes[0]}'.upper() if node.suffixes else '0'
    return ' | '.join('FLAG_' + FLAGS[suffix] for suffix in node.suffixes) or '0'


def float_bits(text: str) -> tuple[int, int]:
    narrow, wide = (int.from_bytes(struct.pack(form, float(text)), 'big') for form in ('>f', '>d'))
    return narrow, wide


def swappable(pattern: Node) -> list[Node]:
    """A constant operand is always the second."""
    return [node for node in pattern.walk() if node.kind == 'op' and node.text in COMMUTATIVE
            and node.operands[1].kind not in LEAF_OPCODES]


def places_of(pattern: Node, swapped: set[Node]) -> dict[Node, str]:
    """Breadth first, so that the nearest instructions are looked at first."""
    places, queue = {pattern: ''}, [pattern]
    for node in queue:
        for index, operand in enumerate(node.operands[::-1] if node in swapped else node.operands):
            places[operand] = places[node] + str(index)
            queue.append(operand)
    return places


@dataclass(frozen=True)
class Step:
    """The instruction at `place` has `opcode`, or else `condition` holds."""

    place: str = ''
    opcode: str = ''
    condition: str = ''


@dataclass
class Path:
    steps: list[Step]
    conclusion: list[str]


def literal_test(text: str, place: str) -> str:
    if text == '-1':
        return f'match_is_all_ones(m, i{place})'
    if '.' in text and text != '0.0':
        return 'match_is_float(m, i{}, {:#x}, {:#x})'.format(place, *float_bits(text))
    return f'inst_const_bits(i{place}) == {int(float(text))}'


class RuleWriter:
    def __init__(self, number: int, typed: TypedRule, words: set[str]) -> None:
        self.number, self.rule, self.given, self.needed = number, typed.rule, typed.given, typed.needed
        self.words = words
        self.pattern = list(self.rule.pattern.walk())
        self.lines: list[str] = []

    def expand(self, expression: str) -> str:
        def call(found: re.Match[str]) -> str:
            return f'rule_{found[1]}(m{found[2] or ", "}' if found[1] in self.words else found[0]
        return re.sub(r'(\w+)\((\)?)', call, expression)

    def needs_narrow_types(self) -> bool:
        nodes = self.pattern + list(self.rule.result.walk())
        computes = any(node.kind in ('constant', 'computed') for node in nodes)
        return computes or bool(re.search(r'\b(ONES|SIGN|may_be_set)\b', self.rule.source))

    def type_tests(self, places: dict[Node, str]) -> Iterator[str]:
        firsts: dict[Node, str] = {}
        for group in dict.fromkeys(self.given.find(node) for node in places):
            node = next(node for node in places if self.given.find(node) is group)
            code = f'i{places[node]}->type'
            given, needed = self.given.kinds(node), self.needed.kinds(node)
            first = firsts.setdefault(self.needed.find(node), code)
            if given == {'b'}:
                continue
            if needed == {'b'}:
                yield f'match_is_boolean(m, {code})'
            elif first != code:
                yield f'{first} == {code}'
            elif needed != given and needed == INTEGER:
                yield f'match_is_integer(m, {code})'
            elif needed != given:
                raise RuleError(f'{self.rule.place}: cannot test the type of "{node.text}"')
            if self.needs_narrow_types() and first == code and needed & {'i', 'f'}:
                yield f'match_is_narrow(m, {code})'
        is_plain_choice = len(self.pattern) == 4 and self.rule.result.name not in ('', 'c')
        for node, place in places.items():
            if node.kind == 'op' and node.text == 'select' and not is_plain_choice:
                yield f'match_is_lanewise(m, i{place})'

    def path(self, swapped: set[Node]) -> Path:
        places = places_of(self.rule.pattern, swapped)
        steps: list[Step] = []
        late: list[str] = []
        bound: dict[str, str] = {}
        declarations = []
        for node, place in places.items():
            if place and node.kind != 'value':
                steps.append(Step(place, LEAF_OPCODES.get(node.kind, node.text.upper())))
            if node.kind == 'literal':
                steps.append(Step(condition=literal_test(node.text, place)))
            if node.name in bound:
                late.append(f'{bound[node.name]} == v{place}')
            elif node.name:
                bound[node.name] = f'v{place}'
                declarations.append(f'inst_const_bits(i{place})' if node.kind == 'constant' else f'v{place}')
            if is_compare(node):
                predicate = f'predicate_swapped(i{place}->predicate)' if node in swapped else f'i{place}->predicate'
                if node.suffixes:
                    late.insert(0, f'{predicate} == {suffix_code(node)}')
                else:
                    bound[node.expression] = ''
                    declarations.append(predicate)
            elif node.suffixes:
                late.insert(0, f'!(~i{place}->flags & ({suffix_code(node)}))')
        late += [f'rule_once(m, v{place})' for node, place in places.items() if node.once]
        late += self.type_tests(places)
        arguments = dict(zip(bound, declarations))
        call = ', '.join(['m'] + [arguments[name] for name in self.parameters()])
        late.append(f'try_{self.number}({call})')
        return Path(steps, late)

    def paths(self) -> list[Path]:
        nodes = swappable(self.rule.pattern)
        found: dict[str, Path] = {}
        for choice in itertools.product((False, True), repeat=len(nodes)):
            swapped = set(itertools.compress(nodes, choice))
            found.setdefault(self.spelling(swapped), self.path(swapped))
        return list(found.values())

    def spelling(self, swapped: set[Node]) -> str:
        """Equal for two orders that match the same code, unless a guard tells their names apart."""
        names: dict[str, int] = {}
        parts = []
        for node, place in places_of(self.rule.pattern, swapped).items():
            is_told_apart = not node.name or re.search(rf'\b{node.name}\b', self.rule.guard)
            name = node.name if is_told_apart else str(names.setdefault(node.name, len(names)))
            is_mirrored = is_compare(node) and node in swapped and node.suffixes[:1] not in (['eq'], ['ne'])
            text = node.text if node.kind in ('op', 'literal') else ''
            parts.append((place, node.kind, name, text, node.suffixes, node.once, is_mirrored and node.suffixes))
        return str(parts)

    def parameters(self) -> dict[str, str]:
        kinds = {node.name: 'u64' if node.kind == 'constant' else 'Ref' for node in self.pattern if node.name}
        return kinds | {node.expression: 'Predicate' for node in self.pattern if node.expression}

    def type_code(self, node: Node) -> str:
        group = self.needed.find(node)
        if self.needed.find(self.rule.pattern) is group:
            return 'm->inst->type'
        for name, other in self.needed.named.items():
            if self.needed.find(other) is group and other.kind != 'constant':
                return f'ir_type(m->fn, {name})'
        for other, place in places_of(self.rule.pattern, set()).items():
            if self.needed.find(other) is group and len(place) == 1:
                return f'ir_type(m->fn, m->inst->args[{place}])'
        for kind, element in (('b', 'TYPE_I1'), ('q', 'TYPE_I64')):
            if self.needed.kinds(node) == {kind}:
                return f'match_lanes_of(m, {element})'
        raise RuleError(f'{self.rule.place}: nothing named has the type of "{node.text}"')

    def operation_code(self, node: Node, with_type: bool) -> str:
        operands = [self.build(operand) for operand in node.operands]
        opcode = 'OP_' + node.text.upper()
        if node.text.endswith('resize'):
            is_narrower = f'ir_info(m->fn, {self.type_code(node)})->bits < rule_width(m, {operands[0]})'
            opcode = f'{is_narrower} ? OP_TRUNC : OP_{node.text[0].upper()}EXT'
        parts = ['m', opcode, self.expand(node.expression) or suffix_code(node)]
        return ', '.join(parts + [self.type_code(node)] * with_type + (operands + ['0', '0'])[:3])

    def build(self, node: Node) -> str:
        """One statement each, since C leaves the order of arguments open."""
        if node.kind == 'value':
            return node.text
        if node.kind == 'op':
            code = f'match_build({self.operation_code(node, True)})'
        elif node.kind == 'poison':
            code = f'ir_poison(m->fn, {self.type_code(node)})'
        elif node.kind == 'literal':
            code = f'ir_const_signed(m->fn, {self.type_code(node)}, {int(node.text)})'
        else:
            code = f'ir_const(m->fn, {self.type_code(node)}, (u64)({self.expand(node.text)}))'
        self.lines.append(f'Ref t{len(self.lines)} = {code};')
        return f't{len(self.lines) - 1}'

    def functions(self) -> list[str]:
        result, names = self.rule.result, self.parameters()
        if result.kind == 'op':
            ending = f'match_become({self.operation_code(result, False)})'
        else:
            ending = f'match_give(m, {self.build(result)})'
        signature = ', '.join(['Match *m'] + [f'UNUSED {kind} {name}' for name, kind in names.items()])
        guard = [f'if (!({self.expand(self.rule.guard)})) return false;'] if self.rule.guard else []
        body = [*guard, f'RULE_FIRED({self.number});', *self.lines, f'return {ending};']
        return [f'/* {self.rule.place} */', f'static NOINLINE bool try_{self.number}({signature}) {{',
                *indent(body), '}']


def decide(paths: list[Path]) -> list[str]:
    """Paths that start by asking the same thing are kept together, in the order in which the first of each stands."""
    groups: dict[object, list[Path]] = {}
    for path in paths:
        groups.setdefault(replace(path.steps[0], opcode='') if path.steps else id(path), []).append(path)
    lines = []
    for key, group in groups.items():
        if not isinstance(key, Step):
            lines.append(f'if ({" && ".join(group[0].conclusion)}) return true;')
        elif key.condition:
            lines += [f'if ({key.condition}) {{', *indent(decide(advance(group))), '}']
        else:
            lines.append(f'switch (i{key.place}->op) {{')
            for opcode in dict.fromkeys(path.steps[0].opcode for path in group):
                rest = advance([path for path in group if path.steps[0].opcode == opcode])
                lines += [f'case OP_{opcode}: {{', *indent(load_operands(key.place, opcode) + decide(rest)), '} break;']
            lines += ['default: break;', '}']
    return lines


def load_operands(place: str, opcode: str) -> list[str]:
    """Those of the root do not forward."""
    lines = []
    for index in range(len(SIGNATURE.get(opcode.lower(), 'a')) - 1):
        operand = f'match_operand(m, i{place}, {index})' if place else f'i->args[{index}]'
        lines += [f'UNUSED Ref v{place}{index} = {operand};',
                  f'UNUSED const Inst *i{place}{index} = insts + v{place}{index};']
    return lines


def advance(paths: list[Path]) -> list[Path]:
    return [Path(path.steps[1:], path.conclusion) for path in paths]


def indent(lines: list[str]) -> list[str]:
    return ['    ' + line for line in lines]


def write_matcher(rules: list[TypedRule], words: set[str]) -> list[str]:
    lines = ['#include "opt/rule_words.h"', '', '#define UNUSED __attribute__((unused))',
             '#define NOINLINE __attribute__((noinline))',
             '#ifndef RULE_FIRED', '#define RULE_FIRED(number)', '#endif', '']
    by_opcode: dict[str, list[Path]] = {}
    for number, typed in enumerate(rules):
        writer = RuleWriter(number, typed, words)
        lines += writer.functions()
        by_opcode.setdefault(typed.rule.pattern.text, []).extend(writer.paths())
    for opcode, paths in by_opcode.items():
        lines += [f'static NOINLINE bool fold_{opcode}(Match *m, const Inst *i, const Inst *insts) {{',
                  *indent(load_operands('', opcode) + decide(paths)), '    return false;', '}', '']
    cases = [f'    case OP_{opcode.upper()}: return fold_{opcode}(m, m->inst, insts);' for opcode in by_opcode]
    return lines + ['bool fold_by_rules(Match *m) {', '    const Inst *insts = m->fn->insts.items;',
                    '    switch (m->inst->op) {', *cases, '    default: return false;', '    }', '}']
