"""Turns JavaScript into the few Python nodes that the shared reader looks at."""

import ast
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from handrail_validators.actions.code.python import MAY_MATTER, read_tree
from handrail_validators.actions.effects import Effect
from handrail_validators.actions.shell.words import source_of
from handrail_validators.actions.steps import Place, Step

_JAVASCRIPT = Language(tree_sitter_javascript.language())


def read_javascript(source: str, place: Place) -> Iterator[Step]:
    yield Effect("run", "code")
    if MAY_MATTER.search(source):
        tree = Parser(_JAVASCRIPT).parse(source.encode(errors="replace"))
        yield from read_tree(_translate(tree.root_node), source, place)


def _translate(node: Node | None) -> ast.expr:
    """Statements are put where expressions belong. The tree is only walked, never compiled."""
    if node is None:
        return ast.Constant(None)
    field, children = node.child_by_field_name, node.named_children
    match node.type:
        case "identifier" | "shorthand_property_identifier_pattern":
            return ast.Name(source_of(node))
        case "string":
            return ast.Constant(source_of(node)[1:-1])
        case "string_fragment" | "property_identifier":
            return ast.Constant(source_of(node))
        case "true":
            return ast.Constant(True)
        case "template_string":
            return ast.JoinedStr(list(map(_translate, children)))
        case "template_substitution" | "await_expression" | "parenthesized_expression" if children:
            return _translate(children[0])
        case "member_expression" if name := field("property"):
            return ast.Attribute(_translate(field("object")), source_of(name))
        case "call_expression" | "new_expression" if given := field("arguments"):
            arguments = given.named_children if given.type == "arguments" else [given]
            callee = _translate(field("function") or field("constructor"))
            return ast.Call(callee, list(map(_translate, arguments)), [])
        case "binary_expression":
            return ast.BinOp(_translate(field("left")), ast.Add(), _translate(field("right")))
        case "array":
            return ast.List(list(map(_translate, children)))
        case "object":
            keys = [_translate(pair.child_by_field_name("key")) for pair in children]
            values = [_translate(pair.child_by_field_name("value")) for pair in children]
            return ast.Dict([*keys], values)
        case "arrow_function" if given := field("parameter") or field("parameters"):
            names = [ast.arg(source_of(name)) for name in given.named_children or [given]]
            parameters = ast.arguments([], names, None, [], [], None, [])
            return ast.Lambda(parameters, _translate(field("body")))
        case "variable_declarator":
            return _holding(ast.Assign([_translate(field("name"))], _translate(field("value"))))
        case "for_in_statement":
            binding = ast.Assign([_translate(field("left"))], _translate(field("right")))
            return _holding(binding, _translate(field("body")))
        case "import_statement":
            return _imports(node)
    return _holding(*map(_translate, children))


def _imports(node: Node) -> ast.expr:
    module = ast.Call(ast.Name("require"), [_translate(node.child_by_field_name("source"))], [])
    bindings = []
    for part in node.named_children[0].named_children:
        names = [ast.Name(source_of(name).split()[-1]) for name in part.named_children or [part]]
        target = _holding(*names) if part.type == "named_imports" else names[0]
        bindings.append(ast.Assign([target], module))
    return _holding(*bindings)


def _holding(*nodes: ast.AST) -> ast.expr:
    holder = ast.Tuple([])
    vars(holder)["elts"] = list(nodes)
    return holder
