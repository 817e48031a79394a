"""The syntax tree of HLSL. Every node starts with its place."""

from typing import NamedTuple

from ..source import Place


class Name(NamedTuple):
    place: Place
    name: str


class Number(NamedTuple):
    place: Place
    base: str
    value: float


class Unary(NamedTuple):
    """Parentheses are the operator "("."""

    place: Place
    operator: str
    operand: Expression


class Binary(NamedTuple):
    place: Place
    operator: str
    left: Expression
    right: Expression


class Assign(NamedTuple):
    """`operator` is "" for `=` and "+" for `+=`; `x++` is `x += 1` that `gives_old`."""

    place: Place
    operator: str
    target: Expression
    value: Expression
    gives_old: bool = False


class Conditional(NamedTuple):
    place: Place
    condition: Expression
    if_true: Expression
    if_false: Expression


class Cast(NamedTuple):
    place: Place
    type: str
    operand: Expression


class Call(NamedTuple):
    """Of a function or a constructor; of a method, if it has an `owner`."""

    place: Place
    name: str
    arguments: tuple[Expression, ...]
    owner: Expression | None = None


class Member(NamedTuple):
    place: Place
    owner: Expression
    name: str


class Index(NamedTuple):
    place: Place
    owner: Expression
    position: Expression


class Braces(NamedTuple):
    place: Place
    items: tuple[Expression, ...]


Expression = (
    Name | Number | Unary | Binary | Assign | Conditional | Cast | Call | Member | Index | Braces
)


class Variable(NamedTuple):
    """A variable, parameter or member. A dimension of None is taken from the initial value."""

    place: Place
    name: str
    dimensions: tuple[Expression | None, ...] = ()
    semantic: str | None = None
    initial: Expression | None = None
    type: str = ""
    qualifiers: frozenset[str] = frozenset()


class Typedef(NamedTuple):
    place: Place
    alias: Variable


class Struct(NamedTuple):
    place: Place
    name: str
    members: tuple[Variable, ...]


class Function(NamedTuple):
    """`result` has the function's name, type and semantic. A prototype has no body."""

    place: Place
    result: Variable
    parameters: tuple[Variable, ...]
    body: Block | None


class Block(NamedTuple):
    """Without `is_scope`, just several statements, such as the variables of `float a, b;`."""

    place: Place
    statements: tuple[Statement, ...]
    is_scope: bool = True


class Evaluate(NamedTuple):
    place: Place
    expression: Expression


class Jump(NamedTuple):
    place: Place
    kind: str
    value: Expression | None = None


class Branch(NamedTuple):
    place: Place
    condition: Expression
    if_true: Statement
    if_false: Statement | None = None


class Loop(NamedTuple):
    place: Place
    condition: Expression | None
    body: Statement
    start: Statement | None = None
    step: Expression | None = None
    tests_first: bool = True


class Switch(NamedTuple):
    place: Place
    selector: Expression
    body: Block


class Label(NamedTuple):
    """`case value:`, or `default:`."""

    place: Place
    value: Expression | None


Statement = (
    Variable
    | Typedef
    | Struct
    | Function
    | Block
    | Evaluate
    | Jump
    | Branch
    | Loop
    | Switch
    | Label
)
