"""Reads `.rules` files into trees. docs/rules.md describes the language."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator


class RuleError(Exception):
    """A fault in a rule."""


@dataclass(eq=False)
class Node:
    """`kind` is op, value, constant, literal, computed or poison; `text` is the opcode, name, number or expression."""

    kind: str
    text: str
    operands: list['Node'] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)  # flags, or a predicate
    expression: str = ''  # the same computed, or in a pattern the name of any predicate
    name: str = ''
    once: bool = False

    def walk(self) -> Iterator['Node']:
        """Operands come before their users."""
        for operand in self.operands:
            yield from operand.walk()
        yield self


@dataclass
class Rule:
    place: str
    source: str
    pattern: Node
    guard: str
    result: Node


TOKEN = re.compile(r'\s*(\[[^\]]*\]|[()!]|\w+=|[-\w.]+)')


class Parser:
    def __init__(self, text: str) -> None:
        self.text = text

    def peek(self) -> str:
        found = TOKEN.match(self.text)
        if not found:
            raise RuleError(f'expected more, found "{self.text.strip()}"')
        return found[1]

    def take(self) -> str:
        token = self.peek()
        self.text = self.text.lstrip()[len(token):]
        return token

    def tree(self) -> Node:
        token = self.take()
        if token == '(':
            return self.operation()
        if token.endswith('='):
            node = self.tree()
            node.name = token[:-1]
            return node
        if token.startswith('['):
            return Node('computed', token[1:-1])
        if token == 'poison':
            return Node('poison', token)
        if re.fullmatch(r'-?[\d.]+', token):
            return Node('literal', token)
        if not token.isidentifier():
            raise RuleError(f'expected an operand, found "{token}"')
        return Node('constant' if token[0].isupper() else 'value', token, name=token)

    def operation(self) -> Node:
        opcode, *suffixes = self.take().split('.')
        node = Node('op', opcode, suffixes=suffixes)
        if self.text.startswith('!'):
            node.once = bool(self.take())
        if self.text.startswith('['):
            node.expression = self.take()[1:-1]
        elif opcode in ('icmp', 'fcmp') and not suffixes:
            node.expression = self.take()
        while self.peek() != ')':
            node.operands.append(self.tree())
        self.take()
        if opcode == 'not':
            node.text, node.operands = 'xor', node.operands + [Node('literal', '-1')]
        elif opcode == 'neg':
            node.text, node.operands = 'sub', [Node('literal', '0')] + node.operands
        return node


def alternatives(line: str, braces: str) -> list[str]:
    """The n-th line takes the n-th choice from every list."""
    lists = [found.split(',') for found in re.findall(braces, line)]
    lists = [rejoin_calls(choices) for choices in lists]
    if len({len(choices) for choices in lists}) > 1:
        raise RuleError('the lists of alternatives differ in length')
    between = re.split(braces, line)[::2]
    rows = list(zip(*lists)) or [()]
    return [''.join(text + choice for text, choice in zip(between, (*row, ''))) for row in rows]


def rejoin_calls(pieces: list[str]) -> list[str]:
    """A comma inside parentheses separates nothing."""
    choices: list[str] = []
    for piece in pieces:
        if choices and choices[-1].count('(') > choices[-1].count(')'):
            choices[-1] += ',' + piece
        else:
            choices.append(piece)
    return choices


def parse_rule(place: str, source: str) -> Rule:
    left, arrow, right = source.partition('=>')
    if not arrow:
        raise RuleError('expected "=>"')
    before, after = Parser(left), Parser(right)
    pattern, result = before.tree(), after.tree()
    guard = before.text.strip()
    if after.text.strip() or (guard and not guard.startswith('if ')) or pattern.kind != 'op':
        raise RuleError('expected "(pattern) => result" or "(pattern) if guard => result"')
    return Rule(place, source, pattern, guard[3:], result)


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not line.strip() or line.startswith('#'):
            continue
        place = f'{path.name}:{number}'
        try:
            for outer in alternatives(line, r'\{\{([^{}]*)\}\}'):
                rules += [parse_rule(place, source) for source in alternatives(outer, r'\{([^{}]*)\}')]
        except RuleError as error:
            raise RuleError(f'{place}: {error}') from None
    return rules
