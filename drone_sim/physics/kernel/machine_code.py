"""Compiling the graph of a fused stretch with LLVM, into a function that runs like a model."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from drone_sim.physics.kernel import simd
from drone_sim.physics.kernel.fields import DIRECTORY, lane_count, row_address
from drone_sim.physics.kernel.fusing import BRANCH
from drone_sim.physics.kernel.layout import Layout
from drone_sim.physics.kernel.simd import DOUBLES, INT64, PACK, WORDS
from drone_sim.physics.kernel.symbols import INPUT, Symbol, ancestors
from drone_sim.physics.kernel.traced import Row

# As numba calls: two places for a result and an exception, then the tile and the phase.
_MODEL = ir.FunctionType(ir.IntType(32), [DIRECTORY, DIRECTORY, DIRECTORY, INT64])

_Values = dict[int, Any]  # by a symbol's index


class MachineCode:
    """The address holds for as long as this lives."""

    def __init__(self, text: str) -> None:
        self._context = binding.create_context()
        target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(),
            reloc='pic', codemodel='small', jit=True)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(text, self._context),
                                                     target)
        self._engine.finalize_object()
        self.address = self._engine.get_function_address('fused')

    def __del__(self) -> None:
        self._engine.close()  # before its context


_compiled = functools.lru_cache(32)(MachineCode)


def machine_code(results: Mapping[Row, Any], layout: Layout) -> MachineCode:
    module = ir.Module()
    function = ir.Function(module, _MODEL, 'fused')
    builder, tile = ir.IRBuilder(function.append_basic_block()), function.args[2]
    with cgutils.for_range_slice(builder, INT64(0), lane_count(builder, tile),
                                 INT64(PACK)) as (lane, _):
        _Writer(builder, tile, lane, layout, results).write()
    builder.ret(ir.IntType(32)(0))
    return _compiled(str(module))


class _Writer:
    """Of the instructions for one pack of lanes."""

    def __init__(self, builder: Any, tile: Any, lane: Any, layout: Layout,
                 results: Mapping[Row, Any]) -> None:
        self._builder, self._tile, self._lane, self._layout = builder, tile, lane, layout
        self._results = results
        self._branches: dict[int, list[Symbol]] = {}
        for symbol in ancestors(results.values()):
            if symbol.operation == BRANCH:
                self._branches.setdefault(symbol.operands[0], []).append(symbol)

    def write(self) -> None:
        values: _Values = {}
        self._work_out([*self._results.values(), *(
            each for group in self._branches.values() for each in group)], values)
        for row, result in self._results.items():
            value = _operand(result, values)
            if row[0] not in self._layout.scratch or row[0] == 'report':
                value = simd.without_negative_zero(self._builder, value)
            self._builder.store(value, self._pointer(row), align=8)

    def _pointer(self, row: Row) -> Any:
        builder = self._builder
        first = row_address(builder, self._tile, self._layout.slots[row[0]], INT64(row[1]))
        return builder.bitcast(builder.gep(first, [self._lane]), DOUBLES.as_pointer())

    def _work_out(self, wanted: Iterable[Any], values: _Values) -> None:
        """In the order in which the models did, leaving to a branch what only it needs."""
        for symbol in ancestors(wanted, lambda each: () if each.index in values else (
                each.operands[1:2] if each.operation == BRANCH else each.sources)):
            if symbol.index in values:
                continue
            if symbol.operation == BRANCH:
                self._branch(self._branches[symbol.operands[0]], values)
            elif symbol.operation == INPUT:
                values[symbol.index] = self._builder.load(self._pointer(symbol.operands[0]),
                                                          align=8)
            else:
                values[symbol.index] = simd.INSTRUCTIONS[symbol.operation, symbol.is_bits](
                    self._builder, *(_operand(each, values) for each in symbol.operands))

    def _branch(self, group: list[Symbol], values: _Values) -> None:
        builder, ends = self._builder, []
        condition = simd.is_any_set(builder, values[group[0].operands[1].index])
        with builder.if_else(condition) as sides:
            for place, side in enumerate(sides, 2):
                with side:
                    wanted, own = [each.operands[place] for each in group], dict(values)
                    self._work_out(wanted, own)
                    ends.append(([_operand(each, own) for each in wanted], builder.block))
        for number, symbol in enumerate(group):
            values[symbol.index] = merged = builder.phi(DOUBLES)
            for results, block in ends:
                merged.add_incoming(results[number], block)


def _operand(each: Any, values: _Values) -> Any:
    if type(each) is Symbol:
        return values[each.index]
    return WORDS([each] * PACK) if type(each) is int else DOUBLES([float(each)] * PACK)
