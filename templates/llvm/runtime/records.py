"""Records' types and pointers, and loads of their fields and of implicit arguments."""

import threading
from dataclasses import replace

from llvmlite import ir

from ...llvm_text.globals import read_attributes
from ...llvm_text.tokens import Cursor, tokenize
from ...runtime import Error, Function, Link, Read, Record, Route, Target, layout
from ...runtime.model.errors import did_you_mean
from ...runtime.packing.record_packing import bit_fields
from .declarations import call, i32, ir_type, quoted, variable

# Modules that were given no context share llvmlite's global one, across threads too.
_CONTEXTS = threading.Lock()


def struct_type(record: Record, module: ir.Module) -> ir.IdentifiedStructType:
    members = tuple(map(ir_type, record.type.members))
    with _CONTEXTS:
        struct = module.context.get_identified_type(record.type_name)
        if struct.is_opaque:
            struct.packed = record.type.packed
            struct.set_body(*members)
    if (struct.elements, struct.packed) != (members, record.type.packed):
        raise Error(f"the module's context has a type '{record.type_name}' with other members")
    return struct


def pointer_type(record: Record, module: ir.Module, route: str | None) -> ir.PointerType:
    address_space = record.routes[_route_name(record, route)].address_space
    return ir.PointerType(struct_type(record, module), address_space)


def _route_name(record: Record, route: str | None) -> str:
    if not record.routes:
        raise Error(f"record '{record.name}' has no route; a kernel cannot find it by itself")
    if route is None and len(record.routes) == 1:
        return next(iter(record.routes))
    if route is None or route not in record.routes:
        fault = "needs a route" if route is None else f"has no route '{route}'"
        raise Error(f"record '{record.name}' {fault}; it has {', '.join(record.routes)}")
    return route


def pointer(target: Target, record: Record, builder: ir.IRBuilder, route: str | None) -> ir.Value:
    route = _route_name(record, route)
    way = record.routes[route]
    if isinstance(way.base, Link):
        holder = target.record(way.base.record)
        base = load_field(holder, builder, pointer(target, holder, builder, route), way.base.field)
    else:
        base = _read(builder, way.base)
    found = _cast(target, builder, way, base, struct_type(record, builder.module), record.name)
    return builder.gep(found, [_read(builder, way.index)], name=record.name) if way.index else found


def _read(builder: ir.IRBuilder, read: Read) -> ir.Value:
    returns = ir_type(read.returns)
    operands = list(map(i32, read.operands))
    if read.variable:
        operands.insert(
            0, variable(builder.module, read.variable, returns, read.variable_attribute)
        )
    value = call(builder, read.call, returns, operands)
    if read.view:
        value = builder.bitcast(value, ir_type(read.view))
    return value if read.lane is None else builder.extract_element(value, i32(read.lane))


def _cast(
    target: Target, builder: ir.IRBuilder, route: Route, base: ir.Value, to: ir.Type, name: str
) -> ir.Value:
    """The route's base, masked, as a pointer to `to`."""
    type = ir.PointerType(to, route.address_space)
    if isinstance(base.type, ir.PointerType):
        if not route.clear_low_bits:
            return _retyped(builder, base, to)
        base = builder.ptrtoint(base, ir.IntType(target.data_layout.pointer(type.addrspace).bits))
    if route.clear_low_bits:
        base = builder.and_(base, base.type(-1 << route.clear_low_bits))
    return builder.inttoptr(base, type, name)


def _retyped(builder: ir.IRBuilder, pointer: ir.Value, to: ir.Type) -> ir.Value:
    return builder.bitcast(pointer, ir.PointerType(to, pointer.type.addrspace))


def load_field(record: Record, builder: ir.IRBuilder, pointer: ir.Value, name: str) -> ir.Value:
    fields = {key: field for field in record.fields for key in (field.name, *bit_fields(field))}
    if name not in fields:
        raise Error(f"record '{record.name}' has no field '{name}'{did_you_mean(name, fields)}")
    if not isinstance(pointer.type, ir.PointerType):
        raise Error(f"expected a pointer to record '{record.name}', not a {pointer.type}")
    field, struct = fields[name], struct_type(record, builder.module)
    address = _step(builder, pointer, struct, [0, record.indices[field.name]])
    value = builder.load(address, field.name, align=field.size, typ=ir_type(field.type))
    if bits := bit_fields(field).get(name):
        shifted = builder.lshr(value, value.type(bits.shift))
        return builder.and_(shifted, value.type((1 << bits.width) - 1), name)
    return value


def _step(builder: ir.IRBuilder, pointer: ir.Value, type: ir.Type, indices: list[int]) -> ir.Value:
    # llvmlite works out a typed result only when it is not told the source type.
    told = type if pointer.type.is_opaque else None
    source = _retyped(builder, pointer, type)
    return builder.gep(source, list(map(i32, indices)), inbounds=True, source_etype=told)


def load_implicit_argument(target: Target, builder: ir.IRBuilder, name: str) -> ir.Value:
    block = target.implicit
    fields = {field.name: field for field in block.fields}
    if name not in fields:
        raise Error(f"{target.name} has no implicit argument '{name}'{did_you_mean(name, fields)}")
    if block.route is None or isinstance(block.route.base, Link):
        raise Error(f"{target.name} has no route to its implicit arguments")
    if _is_switched_off(target, builder.function, name):
        raise Error(f"the kernel '{builder.function.name}' is not passed {name}")
    field, byte = fields[name], ir.IntType(8)
    start = _cast(target, builder, block.route, _read(builder, block.route.base), byte, "implicit")
    type = ir_type(field.type)
    address = _retyped(builder, _step(builder, start, byte, [field.offset]), type)
    return builder.load(address, name, align=min(field.size, block.align), typ=type)


def _is_switched_off(target: Target, kernel: ir.Function, name: str) -> bool:
    """By the kernel's own attributes. The rest of its module is unfinished, so it cannot tell."""
    attributes = read_attributes(Cursor(tokenize(" ".join(kernel.attributes))))
    marks = target.kernels
    by_convention = kernel.calling_convention in marks.calling_conventions
    if not (attributes and (by_convention or marks.function_attribute in attributes)):
        return False
    bare = Function(cpu=attributes.get("target-cpu"), named_metadata=kernel.module.namedmetadata)
    usual, own = _passed(target, bare), _passed(target, replace(bare, attributes=attributes))
    return name in usual - own or bool(usual and not own)


def _passed(target: Target, function: Function) -> set[str]:
    kernel = layout(target, (), function)
    return {
        argument.name
        for argument in kernel.arguments
        if kernel.size is None or (argument.offset or 0) + (argument.size or 0) <= kernel.size
    }


def require(record: Record, kernel: ir.Function) -> None:
    if record.function_attribute:
        # llvmlite's own `add` takes only the keywords that it lists.
        set.add(kernel.attributes, quoted(record.function_attribute))
