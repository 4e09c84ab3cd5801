"""Writes each rule's pattern as a table, from which tests/rules.c builds instances."""

import json

from inference import TypedRule
from matcher import float_bits, is_compare, suffix_code
from syntax import Node


def node_row(node: Node, group: int, operands: list[int]) -> str:
    fields = [f'.group = {group}']
    if node.kind == 'op':
        fields += [f'.op = OP_{node.text.upper()}', f'.operands = {{{", ".join(map(str, operands))}}}']
        fields.append(f'.{"predicate" if is_compare(node) else "flags"} = {suffix_code(node)}')
    elif node.kind == 'literal':
        narrow, wide = float_bits(node.text) if '.' in node.text else (0, int(node.text) % 2**64)
        fields += ['.op = OP_CONST', '.is_literal = true', f'.literal = {wide:#x}', f'.float_literal = {narrow:#x}']
    else:
        fields.append('.op = ' + {'value': 'OP_PARAM', 'constant': 'OP_CONST', 'poison': 'OP_POISON'}[node.kind])
    return '{' + ', '.join(fields) + '}'


def sample_row(typed: TypedRule) -> str:
    types = typed.needed
    groups: dict[Node, int] = {}
    numbers: dict[Node, int] = {}
    rows: list[str] = []
    for node in typed.rule.pattern.walk():
        first = types.named.get(node.name, node)
        if first is node:
            numbers[node] = len(rows)
            group = groups.setdefault(types.find(node), len(groups))
            rows.append(node_row(node, group, [numbers[operand] for operand in node.operands]))
        numbers[node] = numbers[first]
    kinds = ', '.join('"' + ''.join(sorted(types.kinds(group))) + '"' for group in groups)
    label = json.dumps(f'{typed.rule.place}: {typed.rule.source}')
    return f'    {{{label}, {{{kinds}}}, {len(rows)}, {{{", ".join(rows)}}}}},'


def write_samples(rules: list[TypedRule]) -> list[str]:
    return ['static const Sample samples[] = {', *map(sample_row, rules), '};']
