"""Finds which nodes of a rule share a type. All have the same lanes, so a type is known by its element."""

from dataclasses import dataclass

from syntax import Node, Rule, RuleError

# The result, then the operands. Equal letters are one type: i and j integers, f and g floats, p a pointer, c an integer
# or a pointer, a and z anything, b i1, and q i64.
SIGNATURES = {
    'iii': '''add sub mul udiv sdiv urem srem and or xor shl lshr ashr umulh smulh umin umax smin smax uadd_sat sadd_sat
              usub_sat ssub_sat''',
    'bii': 'uadd_overflows sadd_overflows usub_overflows ssub_overflows umul_overflows smul_overflows',
    'iiii': 'fshl fshr',
    'ii': 'abs ctpop ctlz cttz bswap bitreverse',
    'fff': 'fadd fsub fmul fdiv copysign',
    'ff': 'fneg fabs sqrt',
    'bcc': 'icmp',
    'bff': 'fcmp',
    'abaa': 'select',
    'aa': 'freeze',
    'ij': 'trunc zext sext zresize sresize',
    'fg': 'fptrunc fpext',
    'if': 'fptoui fptosi',
    'fi': 'uitofp sitofp',
    'qp': 'ptrtoint',
    'pq': 'inttoptr',
    'az': 'bitcast',
    'ppq': 'ptradd',
}
SIGNATURE = {opcode: signature for signature, opcodes in SIGNATURES.items() for opcode in opcodes.split()}

# A type is one of: b (i1), q (i64), i (another integer), f, p.
ANY = frozenset('bqifp')
INTEGER = frozenset('bqi')
KINDS = {'i': INTEGER, 'j': INTEGER, 'f': frozenset('f'), 'g': frozenset('f'), 'p': frozenset('p'), 'a': ANY, 'z': ANY,
         'c': INTEGER | {'p'}, 'b': frozenset('b'), 'q': frozenset('q')}


class Types:
    """Disjoint sets of nodes, each with the kinds of type that it may have."""

    def __init__(self) -> None:
        self.parents: dict[Node, Node] = {}
        self.possible: dict[Node, frozenset[str]] = {}
        self.named: dict[str, Node] = {}

    def find(self, node: Node) -> Node:
        while node in self.parents:
            node = self.parents[node]
        return node

    def kinds(self, node: Node) -> frozenset[str]:
        return self.possible.get(self.find(node), ANY)

    def restrict(self, node: Node, kinds: frozenset[str]) -> None:
        self.possible[self.find(node)] = self.kinds(node) & kinds
        if not self.kinds(node):
            raise RuleError(f'no type suits "{node.text}"')

    def unite(self, first: Node, second: Node) -> None:
        if self.find(first) is not self.find(second):
            self.restrict(first, self.kinds(second))
            self.parents[self.find(second)] = self.find(first)

    def add_tree(self, tree: Node) -> None:
        for node in tree.walk():
            if node.name:
                self.unite(self.named.setdefault(node.name, node), node)
            if node.name in ('c', 'd'):
                self.restrict(node, KINDS['b'])
            if node.kind == 'literal' and node.text != '0':
                self.restrict(node, KINDS['f' if '.' in node.text else 'i'])
            if node.kind == 'op':
                self.add_operation(node)

    def add_operation(self, node: Node) -> None:
        signature = SIGNATURE.get(node.text, '')
        if len(signature) != len(node.operands) + 1:
            raise RuleError(f'there is no "{node.text}" with {len(node.operands)} operands')
        letters: dict[str, Node] = {}
        for letter, part in zip(signature, [node, *node.operands]):
            self.restrict(part, KINDS[letter])
            self.unite(letters.setdefault(letter, part), part)


def implied_by_opcodes(pattern: Node) -> Types:
    """What valid IR of this shape guarantees, so that the matcher need not ask."""
    types = Types()
    for node in pattern.walk():
        if node.name:
            types.unite(types.named.setdefault(node.name, node), node)
        if node.kind == 'op':
            types.add_operation(node)
    return types


@dataclass
class TypedRule:
    rule: Rule
    given: Types
    needed: Types  # for the result to be valid too


def infer(rule: Rule) -> TypedRule:
    try:
        needed = Types()
        needed.add_tree(rule.pattern)
        for node in rule.result.walk():
            if node.name and node.name not in needed.named:
                raise RuleError(f'the pattern has no "{node.name}"')
        needed.add_tree(rule.result)
        needed.unite(rule.pattern, rule.result)
        return TypedRule(rule, implied_by_opcodes(rule.pattern), needed)
    except RuleError as error:
        raise RuleError(f'{rule.place}: {error}') from None
