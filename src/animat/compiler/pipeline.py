"""Numba's pipeline, with this package's passes in it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.core import ir, ir_utils, typed_passes, untyped_passes
from numba.core.compiler_machinery import AnalysisPass, FunctionPass, register_pass
from numba.core.errors import NumbaTypeSafetyWarning
from numba.core.types import containers

from animat.compiler.containers import settle_containers
from animat.compiler.exits import Reporting, Sites
from animat.compiler.facts import Facts
from animat.compiler.inlining import Inliner
from animat.compiler.lowering import Checking, Hook
from animat.compiler.narrowing import narrow
from animat.compiler.substitution import substitute
from animat.compiler.unbound import check_reads
from animat.compiler.vetting import vet
from animat.core import translation


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(FunctionPass):
    _name = "animat_translate"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        identity, inliner = state.func_id, Inliner(state.func_id.func)
        blocks, new = inliner.run(), inliner.translator
        settle_containers(blocks, new)
        check_reads(blocks, new)
        substitute(blocks, new)
        narrow(blocks, new)
        # Those passes may have exposed more functions.
        state.typingctx.refresh()
        state.targetctx.refresh()
        blocks = ir_utils.simplify_CFG(blocks)
        definitions = ir_utils.build_definitions(blocks)
        state.func_ir = ir.FunctionIR(
            blocks, False, identity, new.scope.loc, definitions, identity.arg_count, identity.arg_names
        )
        return True


@register_pass(mutates_CFG=False, analysis_only=True)
class _VetPass(AnalysisPass):
    _name = "animat_vet"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        state.metadata["facts"] = facts = Facts(state.func_ir.blocks, state.typemap)
        vet(state.func_ir.blocks, facts, state.calltypes)
        return False


@cache
def _lowering_pass(name: str, lower: type) -> type:
    class Lowering(typed_passes.NativeLowering):
        _name = name
        lowering_class = lower

    return register_pass(mutates_CFG=True, analysis_only=False)(Lowering)


@contextmanager
def _lists_in_dicts() -> Iterator[None]:
    """Numba forbids lists and sets as values since it can't hand them to Python. A behavior's never are."""
    check = containers._sentry_forbidden_types
    containers._sentry_forbidden_types = lambda key, value: check(key, None)
    try:
        yield
    finally:
        containers._sentry_forbidden_types = check


def _pipeline(passes: dict[type, type | None], **metadata: Any) -> type:
    class UsersPipeline(translation.Pipeline):
        replacements = passes

        def define_pipelines(self) -> list[Any]:
            self.state.metadata.update(metadata)
            return super().define_pipelines()

        def compile_extra(self, function: Any) -> Any:
            # Numba warns of casts that it only considers. `vet` refuses those that would lose anything.
            with warnings.catch_warnings(action="ignore", category=NumbaTypeSafetyWarning), _lists_in_dicts():
                return super().compile_extra(function)

    return UsersPipeline


def for_users(sites: Sites, hook: Hook = lambda *_: None) -> type:
    """`sites` numbers the lines that errors may name, by file and line."""
    replacements = {
        untyped_passes.TranslateByteCode: _Translate,
        untyped_passes.InlineClosureLikes: None,
        # It would fuse operations on arrays, and hide them from the checks.
        typed_passes.NopythonRewrites: _VetPass,
        typed_passes.NativeLowering: _lowering_pass("animat_checking", Checking),
    }
    return _pipeline(replacements, sites=sites, hook=hook)


def for_kernels() -> type:
    """For a kernel that calls users' code."""
    return _pipeline({typed_passes.NativeLowering: _lowering_pass("animat_reporting", Reporting)})
