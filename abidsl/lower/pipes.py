"""`pipe_symbol`: which library function serves a pipe builtin."""

from ..spec import model
from . import building as b
from . import tree
from .tree import U64, Plain, Variable


def pipe_symbol(spec: model.Spec) -> tree.Function:
    function = Variable(Plain.TEXT, "function")
    size, align = Variable(U64, "size"), Variable(U64, "align")
    special = spec.pipes.specialize
    body: tree.Block = ()
    for builtin in spec.pipes.builtins:
        symbols = special.symbols(builtin.name).items()
        cases = tuple((b.converted(number, U64), b.expression(name)) for number, name in symbols)
        applies = b.all_of(b.binary(size, "==", align), b.is_any(function, builtin.name))
        body += b.when(applies, tree.Select(size, cases, function)) if cases else ()
    return b.function(
        "pipe_symbol",
        (function, size, align),
        tree.Comment(special.doc if body else ""),
        body,
        tree.Return(function),
        returns=Plain.TEXT,
        doc=(
            "What to call for a pipe builtin whose packet has this size and alignment. Only"
            " `function` itself takes those two as its last operands."
        ),
        is_public=True,
    )
