# Written by `tools/dev api` from the headers; do not edit.
# flake8: noqa
# mypy: no-warn-return-any
"""The C functions as checked methods, which the classes of the package inherit."""
from __future__ import annotations

import builtins
from ctypes import c_void_p, string_at, c_bool, c_double, c_int, c_int32, c_int64, c_size_t, c_uint32, c_uint64
from typing import TYPE_CHECKING, Sequence

from . import c, enums
from .handle import Handle, address_of, count_of, data_of, decode, encode, fit, handles, numbers

if TYPE_CHECKING:
    from . import Module, Type, Signature, Symbol, Function, Global, Alias, Builder, Block, Value, Variable, Tbaa, AgxProgram


class ModuleMethods(Handle):
    def set_memory_limit(self, bytes: int) -> None:
        self._check(c.cg_module_set_memory_limit(self._address, fit(c_size_t, bytes)))

    def set_target(self, triple: str) -> None:
        self._check(c.cg_module_set_target(self._address, encode(triple)))

    @property
    def target(self) -> str:
        return decode(self._check(c.cg_module_target(self._address)))

    @property
    def name(self) -> str:
        return decode(self._check(c.cg_module_name(self._address)))

    def parse(self, text: str) -> None:
        self._check(c.cg_module_parse(self._address, data := data_of(text), len(data)))

    def verify(self) -> None:
        self._check(c.cg_module_verify(self._address))

    def print(self) -> str:
        size = c_size_t()
        return decode(self._check(c.cg_module_print(self._address, size)))

    def print_graph(self, function: str | None = None) -> str:
        size = c_size_t()
        return decode(self._check(c.cg_module_print_graph(self._address, encode(function), size)))

    def set_agx_cmpsel(self, strategy: enums.AgxCmpsel) -> None:
        self._check(c.cg_module_set_agx_cmpsel(self._address, fit(c_int, strategy)))

    def set_agx_threadgroup_size(self, threads: int) -> None:
        self._check(c.cg_module_set_agx_threadgroup_size(self._address, fit(c_uint32, threads)))

    def type_void(self) -> Type:
        return self._wrap("Type", self._check(c.cg_type_void(self._address)))

    def type_int(self, bits: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_int(self._address, fit(c_uint32, bits))))

    def type_float(self, bits: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_float(self._address, fit(c_uint32, bits))))

    def type_pointer(self, address_space: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_pointer(self._address, fit(c_uint32, address_space))))

    def type_vector(self, element: Type, lanes: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_vector(self._address, address_of(element), fit(c_uint32, lanes))))

    def type_scalable_vector(self, element: Type, lanes: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_scalable_vector(self._address, address_of(element), fit(c_uint32, lanes))))

    def type_array(self, element: Type, count: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_array(self._address, address_of(element), fit(c_uint64, count))))

    def type_struct(self, fields: Sequence[Type]) -> Type:
        return self._wrap("Type", self._check(c.cg_type_struct(self._address, handles(fields), count_of(fields))))

    def type_packed_struct(self, fields: Sequence[Type]) -> Type:
        return self._wrap("Type", self._check(c.cg_type_packed_struct(self._address, handles(fields), count_of(fields))))

    def type_union(self, members: Sequence[Type]) -> Type:
        return self._wrap("Type", self._check(c.cg_type_union(self._address, handles(members), count_of(members))))

    def type_tuple(self, vector: Type, count: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_tuple(self._address, address_of(vector), fit(c_uint32, count))))

    def type_va_list(self) -> Type:
        return self._wrap("Type", self._check(c.cg_type_va_list(self._address)))

    def signature_new(self, result: Type, params: Sequence[Type]) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_new(self._address, address_of(result), handles(params), count_of(params))))

    def function_new(self, name: str, signature: Signature) -> Function:
        return self._wrap("Function", self._check(c.cg_function_new(self._address, encode(name), address_of(signature))))

    def global_new(self, name: str, type: Type) -> Global:
        return self._wrap("Global", self._check(c.cg_global_new(self._address, encode(name), address_of(type))))

    def alias_new(self, name: str) -> Alias:
        return self._wrap("Alias", self._check(c.cg_alias_new(self._address, encode(name))))

    def find_symbol(self, name: str) -> Symbol | None:
        return self._wrap("Symbol", self._check(c.cg_module_find_symbol(self._address, encode(name))))

    def next_symbol(self, previous: Symbol | None = None) -> Symbol | None:
        return self._wrap("Symbol", self._check(c.cg_module_next_symbol(self._address, address_of(previous))))

    def add_constructor(self, function: Symbol, priority: int) -> None:
        self._check(c.cg_module_add_constructor(self._address, address_of(function), fit(c_uint32, priority)))

    def add_destructor(self, function: Symbol, priority: int) -> None:
        self._check(c.cg_module_add_destructor(self._address, address_of(function), fit(c_uint32, priority)))

    def constructor(self, index: int) -> tuple[Symbol | None, int]:
        priority = c_uint32()
        return self._wrap("Symbol", self._check(c.cg_module_constructor(self._address, fit(c_uint32, index), priority))), priority.value

    def destructor(self, index: int) -> tuple[Symbol | None, int]:
        priority = c_uint32()
        return self._wrap("Symbol", self._check(c.cg_module_destructor(self._address, fit(c_uint32, index), priority))), priority.value

    def tbaa_new(self, name: str, members: Sequence[Tbaa], offsets: Sequence[int]) -> Tbaa:
        return self._wrap("Tbaa", self._check(c.cg_tbaa_new(self._address, encode(name), handles(members), numbers(c_uint64, offsets), count_of(members, offsets))))

    def emit_saved_code(self) -> builtins.bytes:
        size = c_size_t()
        return string_at(self._check(c.cg_module_emit_saved_code(self._address, size)), size.value)

    def set_level(self, level: int) -> None:
        self._check(c.cg_module_set_level(self._address, fit(c_uint32, level)))

    def set_cpu(self, cpu: str | None = None, features: str | None = None) -> None:
        self._check(c.cg_module_set_cpu(self._address, encode(cpu), encode(features)))

    def set_threads(self, count: int) -> None:
        self._check(c.cg_module_set_threads(self._address, fit(c_uint32, count)))

    def set_debug_lines(self, on: bool) -> None:
        self._check(c.cg_module_set_debug_lines(self._address, on))

    def optimize(self) -> None:
        self._check(c.cg_module_optimize(self._address))

    def emit_object(self) -> builtins.bytes:
        size = c_size_t()
        return string_at(self._check(c.cg_module_emit_object(self._address, size)), size.value)

    def emit_assembly(self) -> str:
        size = c_size_t()
        return decode(self._check(c.cg_module_emit_assembly(self._address, size)))

    def set_interpreter_vscale(self, vscale: int) -> None:
        self._check(c.cg_module_set_interpreter_vscale(self._address, fit(c_uint32, vscale)))

    def skip_pass(self, pass_: str) -> None:
        self._check(c.cg_module_skip_pass(self._address, encode(pass_)))

    def verify_after(self, pass_: str) -> None:
        self._check(c.cg_module_verify_after(self._address, encode(pass_)))

    def print_after(self, pass_: str) -> None:
        self._check(c.cg_module_print_after(self._address, encode(pass_)))

    def set_fuel(self, rewrites: int) -> None:
        self._check(c.cg_module_set_fuel(self._address, fit(c_uint64, rewrites)))

    def set_stress_registers(self, on: bool) -> None:
        self._check(c.cg_module_set_stress_registers(self._address, on))

    def set_check_registers(self, on: bool) -> None:
        self._check(c.cg_module_set_check_registers(self._address, on))


class TypeMethods(Handle):
    @property
    def kind(self) -> enums.TypeKind:
        return enums.TypeKind(self._check(c.cg_type_kind_of(self._address)))

    @property
    def bits(self) -> int:
        return self._check(c.cg_type_bits(self._address))

    @property
    def address_space(self) -> int:
        return self._check(c.cg_type_address_space(self._address))

    @property
    def count(self) -> int:
        return self._check(c.cg_type_count(self._address))

    @property
    def element(self) -> Type:
        return self._wrap("Type", self._check(c.cg_type_element(self._address)))

    def field(self, index: int) -> Type:
        return self._wrap("Type", self._check(c.cg_type_field(self._address, fit(c_uint32, index))))

    def field_offset(self, index: int) -> int:
        return self._check(c.cg_type_field_offset(self._address, fit(c_uint32, index)))

    def union_member(self, index: int) -> Type | None:
        return self._wrap("Type", self._check(c.cg_type_union_member(self._address, fit(c_uint32, index))))

    @property
    def size(self) -> int:
        return self._check(c.cg_type_size(self._address))

    @property
    def alignment(self) -> int:
        return self._check(c.cg_type_alignment(self._address))

    @property
    def is_scalable(self) -> bool:
        return self._check(c.cg_type_is_scalable(self._address))

    @property
    def is_tuple(self) -> bool:
        return self._check(c.cg_type_is_tuple(self._address))

    @property
    def is_packed(self) -> bool:
        return self._check(c.cg_type_is_packed(self._address))

    @property
    def is_sized(self) -> bool:
        return self._check(c.cg_type_is_sized(self._address))

    @property
    def name(self) -> str:
        return decode(self._check(c.cg_type_name(self._address)))


class SignatureMethods(Handle):
    def with_varargs(self, fixed: int) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_with_varargs(self._address, fit(c_uint32, fixed))))

    def with_convention(self, convention: enums.Convention) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_with_convention(self._address, fit(c_int, convention))))

    def with_attributes(self, index: int, attributes: int, pointee: Type | None, alignment: int) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_with_attributes(self._address, fit(c_int32, index), fit(c_uint32, attributes), address_of(pointee), fit(c_uint64, alignment))))

    def with_c_types(self) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_with_c_types(self._address)))

    @property
    def has_c_types(self) -> bool:
        return self._check(c.cg_signature_has_c_types(self._address))

    @property
    def lowered(self) -> Signature:
        return self._wrap("Signature", self._check(c.cg_signature_lowered(self._address)))

    @property
    def param_count(self) -> int:
        return self._check(c.cg_signature_param_count(self._address))

    @property
    def fixed_count(self) -> int:
        return self._check(c.cg_signature_fixed_count(self._address))

    @property
    def is_variadic(self) -> bool:
        return self._check(c.cg_signature_is_variadic(self._address))

    @property
    def convention(self) -> enums.Convention:
        return enums.Convention(self._check(c.cg_signature_convention(self._address)))

    def type(self, index: int) -> Type:
        return self._wrap("Type", self._check(c.cg_signature_type(self._address, fit(c_int32, index))))

    def attributes(self, index: int) -> int:
        return self._check(c.cg_signature_attributes(self._address, fit(c_int32, index)))

    def pointee(self, index: int) -> Type | None:
        return self._wrap("Type", self._check(c.cg_signature_pointee(self._address, fit(c_int32, index))))

    def alignment(self, index: int) -> int:
        return self._check(c.cg_signature_alignment(self._address, fit(c_int32, index)))


class SymbolMethods(Handle):
    def set_linkage(self, linkage: enums.Linkage) -> None:
        self._check(c.cg_symbol_set_linkage(self._address, fit(c_int, linkage)))

    def set_visibility(self, visibility: enums.Visibility) -> None:
        self._check(c.cg_symbol_set_visibility(self._address, fit(c_int, visibility)))

    def set_flags(self, flags: int) -> None:
        self._check(c.cg_symbol_set_flags(self._address, fit(c_uint32, flags)))

    def set_alignment(self, alignment: int) -> None:
        self._check(c.cg_symbol_set_alignment(self._address, fit(c_uint64, alignment)))

    def set_tls_model(self, model: enums.TlsModel) -> None:
        self._check(c.cg_symbol_set_tls_model(self._address, fit(c_int, model)))

    def set_address_space(self, address_space: int) -> None:
        self._check(c.cg_symbol_set_address_space(self._address, fit(c_uint32, address_space)))

    def set_section(self, section: str | None = None) -> None:
        self._check(c.cg_symbol_set_section(self._address, encode(section)))

    def set_comdat(self, comdat: str | None = None) -> None:
        self._check(c.cg_symbol_set_comdat(self._address, encode(comdat)))

    def set_location(self, file: str | None, line: int, column: int) -> None:
        self._check(c.cg_symbol_set_location(self._address, encode(file), fit(c_uint32, line), fit(c_uint32, column)))

    @property
    def name(self) -> str:
        return decode(self._check(c.cg_symbol_name(self._address)))

    @property
    def kind(self) -> enums.SymbolKind:
        return enums.SymbolKind(self._check(c.cg_symbol_kind_of(self._address)))

    @property
    def is_defined(self) -> bool:
        return self._check(c.cg_symbol_is_defined(self._address))

    @property
    def linkage(self) -> enums.Linkage:
        return enums.Linkage(self._check(c.cg_symbol_linkage(self._address)))

    @property
    def visibility(self) -> enums.Visibility:
        return enums.Visibility(self._check(c.cg_symbol_visibility(self._address)))

    @property
    def flags(self) -> int:
        return self._check(c.cg_symbol_flags(self._address))

    @property
    def alignment(self) -> int:
        return self._check(c.cg_symbol_alignment(self._address))

    @property
    def tls_model(self) -> enums.TlsModel:
        return enums.TlsModel(self._check(c.cg_symbol_tls_model(self._address)))

    @property
    def address_space(self) -> int:
        return self._check(c.cg_symbol_address_space(self._address))

    @property
    def section(self) -> str:
        return decode(self._check(c.cg_symbol_section(self._address)))

    @property
    def comdat(self) -> str:
        return decode(self._check(c.cg_symbol_comdat(self._address)))

    def location(self) -> tuple[str, int, int]:
        line = c_uint32()
        column = c_uint32()
        return decode(self._check(c.cg_symbol_location(self._address, line, column))), line.value, column.value


class FunctionMethods(SymbolMethods):
    def set_attributes(self, attributes: int) -> None:
        self._check(c.cg_function_set_attributes(self._address, fit(c_uint32, attributes)))

    def set_cpu(self, cpu: str | None = None, features: str | None = None) -> None:
        self._check(c.cg_function_set_cpu(self._address, encode(cpu), encode(features)))

    def set_personality(self, personality: Symbol | None = None) -> None:
        self._check(c.cg_function_set_personality(self._address, address_of(personality)))

    @property
    def personality(self) -> Symbol | None:
        return self._wrap("Symbol", self._check(c.cg_function_personality(self._address)))

    @property
    def signature(self) -> Signature:
        return self._wrap("Signature", self._check(c.cg_function_signature(self._address)))

    @property
    def declared_signature(self) -> Signature:
        return self._wrap("Signature", self._check(c.cg_function_declared_signature(self._address)))

    @property
    def attributes(self) -> int:
        return self._check(c.cg_function_attributes(self._address))

    @property
    def cpu(self) -> str:
        return decode(self._check(c.cg_function_cpu(self._address)))

    @property
    def features(self) -> str:
        return decode(self._check(c.cg_function_features(self._address)))

    def define(self) -> Builder:
        return self._wrap("Builder", self._check(c.cg_function_define(self._address)))

    def builder(self) -> Builder:
        return self._wrap("Builder", self._check(c.cg_function_builder(self._address)))

    @property
    def block_limit(self) -> int:
        return self._check(c.cg_function_block_limit(self._address))

    def block(self, number: int) -> Block | None:
        return self._wrap("Block", self._check(c.cg_function_block(self._address, fit(c_uint32, number))))

    @property
    def value_limit(self) -> int:
        return self._check(c.cg_function_value_limit(self._address))

    def value(self, number: int) -> Value | None:
        return self._wrap("Value", self._check(c.cg_function_value(self._address, fit(c_uint32, number))))


class GlobalMethods(SymbolMethods):
    def define(self) -> None:
        self._check(c.cg_global_define(self._address))

    def set_bytes(self, offset: int, bytes: builtins.bytes) -> None:
        self._check(c.cg_global_set_bytes(self._address, fit(c_uint64, offset), data := data_of(bytes), len(data)))

    def set_int(self, offset: int, size: int, value: int) -> None:
        self._check(c.cg_global_set_int(self._address, fit(c_uint64, offset), fit(c_uint32, size), fit(c_uint64, value)))

    def set_address(self, offset: int, target: Symbol, addend: int) -> None:
        self._check(c.cg_global_set_address(self._address, fit(c_uint64, offset), address_of(target), fit(c_int64, addend)))

    def set_difference(self, offset: int, size: int, target: Symbol, addend: int, base: Symbol | None = None) -> None:
        self._check(c.cg_global_set_difference(self._address, fit(c_uint64, offset), fit(c_uint32, size), address_of(target), fit(c_int64, addend), address_of(base)))

    @property
    def type(self) -> Type:
        return self._wrap("Type", self._check(c.cg_global_type(self._address)))

    def bytes(self) -> builtins.bytes:
        size = c_size_t()
        return string_at(self._check(c.cg_global_bytes(self._address, size)), size.value)

    def address(self, index: int) -> tuple[Symbol | None, int, int, int, Symbol]:
        offset = c_uint64()
        size = c_uint32()
        addend = c_int64()
        base = c_void_p()
        return self._wrap("Symbol", self._check(c.cg_global_address(self._address, fit(c_uint32, index), offset, size, addend, base))), offset.value, size.value, addend.value, self._wrap("Symbol", base.value)


class AliasMethods(SymbolMethods):
    def define(self, target: Symbol, offset: int) -> None:
        self._check(c.cg_alias_define(self._address, address_of(target), fit(c_int64, offset)))

    def target(self) -> tuple[Symbol, int]:
        offset = c_int64()
        return self._wrap("Symbol", self._check(c.cg_alias_target(self._address, offset))), offset.value


class BuilderMethods(Handle):
    def param(self, index: int) -> Value:
        return self._wrap("Value", self._check(c.cg_builder_param(self._address, fit(c_uint32, index))))

    def block_new(self) -> Block:
        return self._wrap("Block", self._check(c.cg_block_new(self._address)))

    def move_to(self, block: Block) -> None:
        self._check(c.cg_builder_move_to(self._address, address_of(block)))

    def move_before(self, instruction: Value) -> None:
        self._check(c.cg_builder_move_before(self._address, address_of(instruction)))

    @property
    def block(self) -> Block | None:
        return self._wrap("Block", self._check(c.cg_builder_block(self._address)))

    def set_location(self, file: str | None, line: int, column: int) -> None:
        self._check(c.cg_builder_set_location(self._address, encode(file), fit(c_uint32, line), fit(c_uint32, column)))

    def const_int(self, type: Type, value: int) -> Value:
        return self._wrap("Value", self._check(c.cg_const_int(self._address, address_of(type), fit(c_int64, value))))

    def const_float(self, type: Type, value: float) -> Value:
        return self._wrap("Value", self._check(c.cg_const_float(self._address, address_of(type), value)))

    def const_words(self, type: Type, words: Sequence[int]) -> Value:
        return self._wrap("Value", self._check(c.cg_const_words(self._address, address_of(type), numbers(c_uint64, words), count_of(words))))

    def const_zero(self, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_const_zero(self._address, address_of(type))))

    def const_poison(self, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_const_poison(self._address, address_of(type))))

    def const_undef(self, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_const_undef(self._address, address_of(type))))

    def const_block_address(self, block: Block) -> Value:
        return self._wrap("Value", self._check(c.cg_const_block_address(self._address, address_of(block))))

    def variable_new(self, type: Type) -> Variable:
        return self._wrap("Variable", self._check(c.cg_variable_new(self._address, address_of(type))))

    def variable_get(self, variable: Variable) -> Value:
        return self._wrap("Value", self._check(c.cg_variable_get(self._address, address_of(variable))))

    def variable_set(self, variable: Variable, value: Value) -> None:
        self._check(c.cg_variable_set(self._address, address_of(variable), address_of(value)))

    def build(self, op: enums.Op, type: Type | None, operands: Sequence[Value], immediate: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build(self._address, fit(c_int, op), address_of(type), handles(operands), count_of(operands), fit(c_uint64, immediate))))

    def unary(self, op: enums.Op, x: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_unary(self._address, fit(c_int, op), address_of(x))))

    def binary(self, op: enums.Op, x: Value, y: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_binary(self._address, fit(c_int, op), address_of(x), address_of(y))))

    def ternary(self, op: enums.Op, x: Value, y: Value, z: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_ternary(self._address, fit(c_int, op), address_of(x), address_of(y), address_of(z))))

    def convert(self, op: enums.Op, x: Value, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_build_convert(self._address, fit(c_int, op), address_of(x), address_of(type))))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_select(self._address, address_of(condition), address_of(if_true), address_of(if_false))))

    def load(self, type: Type, pointer: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_load(self._address, address_of(type), address_of(pointer))))

    def store(self, pointer: Value, value: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_store(self._address, address_of(pointer), address_of(value))))

    def extract(self, aggregate: Value, index: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build_extract(self._address, address_of(aggregate), fit(c_uint32, index))))

    def insert(self, aggregate: Value, member: Value, index: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build_insert(self._address, address_of(aggregate), address_of(member), fit(c_uint32, index))))

    def shuffle(self, x: Value, y: Value, lanes: Sequence[int]) -> Value:
        return self._wrap("Value", self._check(c.cg_build_shuffle(self._address, address_of(x), address_of(y), numbers(c_int32, lanes), count_of(lanes))))

    def lane_count(self, vector: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_build_lane_count(self._address, address_of(vector))))

    def lane_mask(self, vector: Type, index: Value, limit: Value) -> Value:
        return self._wrap("Value", self._check(c.cg_build_lane_mask(self._address, address_of(vector), address_of(index), address_of(limit))))

    def load_interleaved(self, vector: Type, count: int, pointer: Value, mask: Value | None = None) -> Value:
        return self._wrap("Value", self._check(c.cg_build_load_interleaved(self._address, address_of(vector), fit(c_uint32, count), address_of(pointer), address_of(mask))))

    def store_interleaved(self, pointer: Value, fields: Sequence[Value], mask: Value | None = None) -> Value:
        return self._wrap("Value", self._check(c.cg_build_store_interleaved(self._address, address_of(pointer), handles(fields), count_of(fields), address_of(mask))))

    def address(self, symbol: Symbol) -> Value:
        return self._wrap("Value", self._check(c.cg_build_address(self._address, address_of(symbol))))

    def slot(self, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_build_slot(self._address, address_of(type))))

    def sized_slot(self, fixed: int, scaled: int, alignment: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build_sized_slot(self._address, fit(c_uint64, fixed), fit(c_uint64, scaled), fit(c_uint64, alignment))))

    def element_address(self, type: Type, pointer: Value, indices: Sequence[Value], flags: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build_element_address(self._address, address_of(type), address_of(pointer), handles(indices), count_of(indices), fit(c_uint32, flags))))

    def field_address(self, type: Type, pointer: Value, index: int) -> Value:
        return self._wrap("Value", self._check(c.cg_build_field_address(self._address, address_of(type), address_of(pointer), fit(c_uint32, index))))

    def call(self, function: Symbol, arguments: Sequence[Value]) -> Value:
        return self._wrap("Value", self._check(c.cg_build_call(self._address, address_of(function), handles(arguments), count_of(arguments))))

    def indirect_call(self, signature: Signature, callee: Value, arguments: Sequence[Value]) -> Value:
        return self._wrap("Value", self._check(c.cg_build_indirect_call(self._address, address_of(signature), address_of(callee), handles(arguments), count_of(arguments))))

    def va_arg(self, list: Value, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_build_va_arg(self._address, address_of(list), address_of(type))))

    def phi(self, type: Type) -> Value:
        return self._wrap("Value", self._check(c.cg_build_phi(self._address, address_of(type))))

    def jump(self, to: Block) -> Value:
        return self._wrap("Value", self._check(c.cg_build_jump(self._address, address_of(to))))

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Value:
        return self._wrap("Value", self._check(c.cg_build_branch(self._address, address_of(condition), address_of(if_true), address_of(if_false))))

    def switch(self, integer: Value, otherwise: Block, cases: Sequence[Value], targets: Sequence[Block]) -> Value:
        return self._wrap("Value", self._check(c.cg_build_switch(self._address, address_of(integer), address_of(otherwise), handles(cases), handles(targets), count_of(cases, targets))))

    def indirect_jump(self, address: Value, targets: Sequence[Block]) -> Value:
        return self._wrap("Value", self._check(c.cg_build_indirect_jump(self._address, address_of(address), handles(targets), count_of(targets))))

    def return_(self, value: Value | None = None) -> Value:
        return self._wrap("Value", self._check(c.cg_build_return(self._address, address_of(value))))

    def unreachable(self) -> Value:
        return self._wrap("Value", self._check(c.cg_build_unreachable(self._address)))

    def invoke(self, call: Value, normal: Block, unwind: Block) -> Value:
        return self._wrap("Value", self._check(c.cg_build_invoke(self._address, address_of(call), address_of(normal), address_of(unwind))))

    def landing_pad(self, clauses: Sequence[Value], is_cleanup: bool) -> Value:
        return self._wrap("Value", self._check(c.cg_build_landing_pad(self._address, handles(clauses), count_of(clauses), is_cleanup)))


class BlockMethods(Handle):
    @property
    def number(self) -> int:
        return self._check(c.cg_block_number(self._address))

    @property
    def first(self) -> Value | None:
        return self._wrap("Value", self._check(c.cg_block_first(self._address)))

    @property
    def terminator(self) -> Value | None:
        return self._wrap("Value", self._check(c.cg_block_terminator(self._address)))

    @property
    def successor_count(self) -> int:
        return self._check(c.cg_block_successor_count(self._address))

    def successor(self, index: int) -> Block:
        return self._wrap("Block", self._check(c.cg_block_successor(self._address, fit(c_uint32, index))))

    @property
    def predecessor_count(self) -> int:
        return self._check(c.cg_block_predecessor_count(self._address))

    def predecessor(self, index: int) -> Block:
        return self._wrap("Block", self._check(c.cg_block_predecessor(self._address, fit(c_uint32, index))))


class ValueMethods(Handle):
    def phi_add_incoming(self, value: Value, from_: Block) -> None:
        self._check(c.cg_phi_add_incoming(self._address, address_of(value), address_of(from_)))

    def set_flags(self, flags: int) -> None:
        self._check(c.cg_value_set_flags(self._address, fit(c_uint32, flags)))

    def set_alignment(self, alignment: int) -> None:
        self._check(c.cg_value_set_alignment(self._address, fit(c_uint64, alignment)))

    def set_ordering(self, ordering: enums.Ordering, scope: enums.Scope) -> None:
        self._check(c.cg_value_set_ordering(self._address, fit(c_int, ordering), fit(c_int, scope)))

    def set_likelihood(self, probability: float) -> None:
        self._check(c.cg_value_set_likelihood(self._address, probability))

    def set_loop_hints(self, hints: int) -> None:
        self._check(c.cg_value_set_loop_hints(self._address, fit(c_uint32, hints)))

    def set_operand(self, index: int, operand: Value) -> None:
        self._check(c.cg_value_set_operand(self._address, fit(c_uint32, index), address_of(operand)))

    def call_set_attributes(self, attributes: int) -> None:
        self._check(c.cg_call_set_attributes(self._address, fit(c_uint32, attributes)))

    def call_set_tail(self, tail: enums.Tail) -> None:
        self._check(c.cg_call_set_tail(self._address, fit(c_int, tail)))

    def set_tbaa(self, base: Tbaa, access: Tbaa, offset: int) -> None:
        self._check(c.cg_value_set_tbaa(self._address, address_of(base), address_of(access), fit(c_uint64, offset)))

    @property
    def number(self) -> int:
        return self._check(c.cg_value_number(self._address))

    @property
    def next(self) -> Value | None:
        return self._wrap("Value", self._check(c.cg_value_next(self._address)))

    @property
    def op(self) -> enums.Op:
        return enums.Op(self._check(c.cg_value_op(self._address)))

    @property
    def type(self) -> Type:
        return self._wrap("Type", self._check(c.cg_value_type(self._address)))

    @property
    def block(self) -> Block | None:
        return self._wrap("Block", self._check(c.cg_value_block(self._address)))

    @property
    def operand_count(self) -> int:
        return self._check(c.cg_value_operand_count(self._address))

    def operand(self, index: int) -> Value:
        return self._wrap("Value", self._check(c.cg_value_operand(self._address, fit(c_uint32, index))))

    def location(self) -> tuple[str, int, int]:
        line = c_uint32()
        column = c_uint32()
        return decode(self._check(c.cg_value_location(self._address, line, column))), line.value, column.value

    @property
    def immediate(self) -> int:
        return self._check(c.cg_value_immediate(self._address))

    @property
    def flags(self) -> int:
        return self._check(c.cg_value_flags(self._address))

    @property
    def alignment(self) -> int:
        return self._check(c.cg_value_alignment(self._address))

    def ordering(self) -> tuple[enums.Ordering, enums.Scope]:
        scope = c_int()
        return enums.Ordering(self._check(c.cg_value_ordering(self._address, scope))), enums.Scope(scope.value)

    @property
    def likelihood(self) -> float:
        return self._check(c.cg_value_likelihood(self._address))

    @property
    def loop_hints(self) -> int:
        return self._check(c.cg_value_loop_hints(self._address))

    def tbaa(self) -> tuple[Tbaa | None, Tbaa, int]:
        access = c_void_p()
        offset = c_uint64()
        return self._wrap("Tbaa", self._check(c.cg_value_tbaa(self._address, access, offset))), self._wrap("Tbaa", access.value), offset.value

    @property
    def symbol(self) -> Symbol | None:
        return self._wrap("Symbol", self._check(c.cg_value_symbol(self._address)))

    @property
    def const_word_count(self) -> int:
        return self._check(c.cg_const_word_count(self._address))

    def const_word(self, index: int) -> int:
        return self._check(c.cg_const_word(self._address, fit(c_uint32, index)))

    def slot_size(self) -> tuple[int, int]:
        scaled = c_uint64()
        return self._check(c.cg_slot_size(self._address, scaled)), scaled.value

    def shuffle_lane(self, index: int) -> int:
        return self._check(c.cg_shuffle_lane(self._address, fit(c_uint32, index)))

    @property
    def call_signature(self) -> Signature:
        return self._wrap("Signature", self._check(c.cg_call_signature(self._address)))

    @property
    def call_attributes(self) -> int:
        return self._check(c.cg_call_attributes(self._address))

    @property
    def call_tail(self) -> enums.Tail:
        return enums.Tail(self._check(c.cg_call_tail(self._address)))

    @property
    def switch_case_count(self) -> int:
        return self._check(c.cg_switch_case_count(self._address))

    def switch_case(self, index: int) -> tuple[Block, int]:
        value = c_uint64()
        return self._wrap("Block", self._check(c.cg_switch_case(self._address, fit(c_uint32, index), value))), value.value


class VariableMethods(Handle):
    pass


class TbaaMethods(Handle):
    @property
    def name(self) -> str:
        return decode(self._check(c.cg_tbaa_name(self._address)))

    def member(self, index: int) -> tuple[Tbaa | None, int]:
        offset = c_uint64()
        return self._wrap("Tbaa", self._check(c.cg_tbaa_member(self._address, fit(c_uint32, index), offset))), offset.value


class AgxProgramMethods(Handle):
    @property
    def kernel_count(self) -> int:
        return self._check(c.cg_agx_kernel_count(self._address))

    def find_kernel(self, name: str) -> int:
        return self._check(c.cg_agx_find_kernel(self._address, encode(name)))

    def kernel_name(self, kernel: int) -> str:
        return decode(self._check(c.cg_agx_kernel_name(self._address, fit(c_uint32, kernel))))

    def kernel_figure(self, kernel: int, figure: enums.AgxFigure) -> int:
        return self._check(c.cg_agx_kernel_figure(self._address, fit(c_uint32, kernel), fit(c_int, figure)))

    def argument_offset(self, kernel: int, argument: int) -> int:
        return self._check(c.cg_agx_argument_offset(self._address, fit(c_uint32, kernel), fit(c_uint32, argument)))

    def argument_size(self, kernel: int, argument: int) -> int:
        return self._check(c.cg_agx_argument_size(self._address, fit(c_uint32, kernel), fit(c_uint32, argument)))

    @property
    def data_size(self) -> int:
        return self._check(c.cg_agx_data_size(self._address))

    @property
    def data_alignment(self) -> int:
        return self._check(c.cg_agx_data_alignment(self._address))

    @property
    def variable_count(self) -> int:
        return self._check(c.cg_agx_variable_count(self._address))

    def find_variable(self, name: str) -> int:
        return self._check(c.cg_agx_find_variable(self._address, encode(name)))

    def variable_name(self, variable: int) -> str:
        return decode(self._check(c.cg_agx_variable_name(self._address, fit(c_uint32, variable))))

    def variable_offset(self, variable: int) -> int:
        return self._check(c.cg_agx_variable_offset(self._address, fit(c_uint32, variable)))

    def variable_size(self, variable: int) -> int:
        return self._check(c.cg_agx_variable_size(self._address, fit(c_uint32, variable)))
