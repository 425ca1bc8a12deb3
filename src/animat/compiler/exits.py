"""Emits the ways out of compiled code other than returning: errors with their sites, and interrupts."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, callconv, cgutils, ir, lowering

from animat.core import sites
from animat.core.directory import ColumnsType
from animat.core.hints import emit_rarely

# Turns of a function's loops between two calls to Python, each of which has to wait for the GIL.
POLL_EVERY = 1 << 15

Sites = Mapping[tuple[str, int], int]


class _Exits(lowering.Lower):
    def lower_inst(self, inst: Any) -> None:
        known = len(self.function.blocks)
        first = self.builder.block
        self.lower_statement(inst)
        last = self.builder.block
        for block in () if isinstance(inst, ir.Return) else [first, *self.function.blocks[known:]]:
            if isinstance(leaving := block.terminator, llvm.Ret):
                self.builder.position_at_end(block)
                self.builder.remove(leaving)
                self.builder.ret(self.failing(leaving.return_value))
        self.builder.position_at_end(last)

    def lower_statement(self, inst: Any) -> None:
        super().lower_inst(inst)

    def failing(self, status: Any) -> Any:
        """Emit what comes before the return of a failure, and give the status to return."""
        raise NotImplementedError

    def call_python(self, site: Any, *symbols: str) -> Any:
        """Call each function with a site, holding the GIL, and say whether the last raised."""
        api = self.context.get_python_api(self.builder)
        held = api.gil_ensure()
        number = api.long_from_long(self.builder.sext(site, api.long))
        for symbol in symbols:
            function = self.context.get_c_value(self.builder, cgutils.int8_t, symbol)
            result = api.call_function_objargs(function, [number])
            api.decref(result)
        api.decref(number)
        api.gil_release(held)
        return cgutils.is_null(self.builder, result)


class Reporting(_Exits):
    """For a kernel that calls users' code."""

    def extract_function_arguments(self) -> Any:
        """Knowing that a directory can always be read, LLVM takes its loads out of loops and branches."""
        given = super().extract_function_arguments()
        for kind, argument in zip(self.fndesc.argtypes, given, strict=True):
            if isinstance(kind, ColumnsType):
                argument.attributes.dereferenceable = 8 * (kind.owner.core or kind.owner).directory_size
                argument.attributes.align = 8
        return given

    def failing(self, status: Any) -> Any:
        emit_rarely(self.builder)
        with self.builder.if_then(self.builder.icmp_signed(">=", status, status.type(sites.FIRST_SITE))):
            self.call_python(status, sites.NOTE)
        return status


class Locating(_Exits):
    """For users' code."""

    @property
    def _site(self) -> Any:
        number = self.metadata["sites"].get((self.loc.filename, self.loc.line))
        return callconv.RETCODE_USEREXC if number is None else cgutils.int32_t(number + sites.FIRST_SITE)

    def failing(self, status: Any) -> Any:
        is_new = self.builder.icmp_signed("==", status, callconv.RETCODE_USEREXC)
        return self.builder.select(is_new, self._site, status)

    @cached_property
    def _long_loops(self) -> set[int]:
        """The ids of the first blocks of loops, but for those over something of a fixed size."""

        def may_be_long(header: Any) -> bool:
            iterators = (self.typeof(each.value.name) for each in header.find_exprs("iternext"))
            return isinstance(next(iterators, None), types.RangeIteratorType | types.ListIter | None)

        headers = (self.blocks[label] for label in analysis.compute_cfg_from_blocks(self.blocks).loops())
        return {id(header) for header in headers if may_be_long(header)}

    @cached_property
    def _turns(self) -> Any:
        counter = cgutils.alloca_once(self.builder, cgutils.intp_t, zfill=False)
        with self.builder.goto_entry_block():
            self.builder.store(cgutils.intp_t(0), counter)
        return counter

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if id(block) in self._long_loops:
            builder, self.loc = self.builder, block.terminator.loc
            turns = cgutils.increment_index(builder, builder.load(self._turns))
            builder.store(turns, self._turns)
            with (
                cgutils.if_unlikely(
                    builder, cgutils.is_null(builder, builder.and_(turns, turns.type(POLL_EVERY - 1)))
                ),
                cgutils.if_unlikely(builder, self.call_python(self._site, sites.NOTE, sites.POLL)),
            ):
                self.call_conv.return_exc(builder)
