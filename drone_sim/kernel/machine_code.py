"""Compiling the graph of a fused stretch with LLVM, into a function that runs like a model."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from drone_sim.kernel import simd
from drone_sim.kernel.fields import DIRECTORY, lane_count, row_address
from drone_sim.kernel.fusing import BRANCH
from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.simd import DOUBLES, INT64, PACK, WORDS
from drone_sim.kernel.symbols import INPUT, Symbol, ancestors
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.traced import Row

# As numba calls: two places for a result and an exception, then the tile and the phase.
_MODEL = ir.FunctionType(ir.IntType(32), [DIRECTORY, DIRECTORY, DIRECTORY, INT64])

# From this many vehicles on, the next tile is fetched from memory while this one is worked on.
_LARGE_COUNT = 8192

_Values = dict[int, Any]  # by a symbol's index


class MachineCode:
    """The address holds for as long as this lives."""

    def __init__(self, text: str) -> None:
        # The graph is simplified already, and LLVM's higher levels only make it slower.
        target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(),
            opt=1, reloc='pic', codemodel='small', jit=True)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(text), target)
        self._engine.finalize_object()
        self.address = self._engine.get_function_address('fused')


def machine_code(results: Mapping[Row, Any], tiles: Tiles) -> MachineCode:
    module = ir.Module()
    function = ir.Function(module, _MODEL, 'fused')
    builder, tile = ir.IRBuilder(function.append_basic_block()), function.args[2]
    with cgutils.for_range_slice(builder, INT64(0), lane_count(builder, tile),
                                 INT64(PACK)) as (lane, _):
        _Writer(builder, tile, lane, tiles, results).write()
    builder.ret(ir.IntType(32)(0))
    return MachineCode(str(module))


class _Writer:
    """Of the instructions for one pack of lanes."""

    def __init__(self, builder: Any, tile: Any, lane: Any, tiles: Tiles,
                 results: Mapping[Row, Any]) -> None:
        self._builder, self._tile, self._lane, self._tiles = builder, tile, lane, tiles
        self._results = results
        self._firsts: dict[str, Any] = {}  # the address of each field
        self._fetched: set[Row] = set()
        self._branches: dict[int, list[Symbol]] = {}
        for symbol in ancestors(results.values()):
            if symbol.operation == BRANCH:
                self._branches.setdefault(symbol.operands[0], []).append(symbol)

    def write(self) -> None:
        """Each result is stored as early as it can be, which frees its register."""
        values: _Values = {}
        wanted = [*self._results.values(), *itertools.chain(*self._branches.values())]
        inputs = {each.operands[0]: each for each in ancestors(wanted) if each.operation == INPUT}
        due: dict[int, list[Row]] = {}
        for row, result in self._results.items():
            if type(result) is Symbol:
                due.setdefault(result.index, []).append(row)
        left = dict(self._results)
        for symbol in self._worked_out(wanted, values):
            for row in due.get(symbol.index, ()):
                if row not in inputs or inputs[row].index in values:
                    self._store(row, left.pop(row), values)
        for row, result in left.items():
            self._store(row, result, values)

    def _store(self, row: Row, result: Any, values: _Values) -> None:
        value = _operand(result, values)
        if row[0] not in self._tiles.layout.hidden:
            value = simd.without_negative_zero(self._builder, value)
        self._builder.store(value, self._pointer(row), align=8)

    def _pointer(self, row: Row) -> Any:
        builder, (field, index) = self._builder, row
        if field not in self._firsts:
            with builder.goto_entry_block():
                self._firsts[field] = row_address(builder, self._tile,
                                                  self._tiles.layout.slots[field], INT64(0))
        pointer = builder.gep(builder.gep(self._firsts[field], [self._lane]),
                              [INT64(index * WIDTH)])
        if self._tiles.count >= _LARGE_COUNT and self._tiles.is_separate(field) and (
                row not in self._fetched):
            self._fetched.add(row)
            _prefetch(builder, builder.gep(pointer, [INT64(self._tiles.memory(field)[0].size)]))
        return builder.bitcast(pointer, DOUBLES.as_pointer())

    def _worked_out(self, wanted: Iterable[Any], values: _Values) -> Iterator[Symbol]:
        """In the order in which the models did, leaving to a branch what only it needs."""
        for symbol in ancestors(wanted, lambda each: () if each.index in values else (
                each.operands[1:2] if each.operation == BRANCH else each.sources)):
            if symbol.index in values:
                pass
            elif symbol.operation == BRANCH:
                self._branch(self._branches[symbol.operands[0]], values)
            elif symbol.operation == INPUT:
                values[symbol.index] = self._builder.load(self._pointer(symbol.operands[0]),
                                                          align=8)
            else:
                values[symbol.index] = simd.INSTRUCTIONS[symbol.operation, symbol.is_bits](
                    self._builder, *(_operand(each, values) for each in symbol.operands))
            yield symbol

    def _branch(self, group: list[Symbol], values: _Values) -> None:
        builder, ends = self._builder, []
        condition = simd.is_any_set(builder, values[group[0].operands[1].index])
        with builder.if_else(condition) as sides:
            for place, side in enumerate(sides, 2):
                with side:
                    wanted, own = [each.operands[place] for each in group], dict(values)
                    list(self._worked_out(wanted, own))
                    ends.append(([_operand(each, own) for each in wanted], builder.block))
        for number, symbol in enumerate(group):
            values[symbol.index] = merged = builder.phi(DOUBLES)
            for results, block in ends:
                merged.add_incoming(results[number], block)


def _operand(each: Any, values: _Values) -> Any:
    if type(each) is Symbol:
        return values[each.index]
    return WORDS([each] * PACK) if type(each) is int else DOUBLES([float(each)] * PACK)


def _prefetch(builder: Any, pointer: Any) -> None:
    """For a read of data, into every level of the cache. An address past the end does no harm."""
    arguments = [builder.bitcast(pointer, cgutils.voidptr_t), *map(ir.IntType(32), (0, 3, 1))]
    builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(
        ir.VoidType(), [each.type for each in arguments]), 'llvm.prefetch'), arguments)
