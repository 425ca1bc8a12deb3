"""Numba's way from bytecode to LLVM's IR, without the work that it repeats or does for nothing.

A world's kernels are made of a thousand small functions, so what each costs beyond its own code adds up.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from types import BuiltinFunctionType, CodeType
from typing import Any, ClassVar

from numba import types
from numba.core import compiler, config, cpu, ir, typed_passes, typing, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from animat.core.annotations import RefuseLosses, is_outside

BUILT_IN = ("builtins", "_operator")
# Each of these goes over the whole function, and only matters to inner functions and `with` blocks.
FOR_NESTED_CODE = {
    untyped_passes.IRProcessing,
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
}


class _BuiltIn(types.Function):
    """An operator or a built-in function, which tries its many templates once for each set of types."""

    def __init__(self, function: Any, context: Any) -> None:
        super().__init__(function.templates)
        self.name, self._context = function.name, context
        self._signatures: dict[Any, Any] = {}

    @property
    def key(self) -> Any:
        return self.typing_key, self._context, len(self.templates)

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        if keywords:
            return super().get_call_type(context, args, keywords)
        if (args := tuple(args)) not in self._signatures:
            self._signatures[args] = super().get_call_type(context, args, keywords)
        return self._signatures[args]


register_model(_BuiltIn)(models.OpaqueModel)


class _Typing(typing.Context):
    """Remembers the types of members and of built-in calls."""

    built_ins: dict[Any, _BuiltIn]
    members: dict[tuple[Any, str], Any]

    def load_additional_registries(self) -> None:
        """`_contexts` does that once, where Numba would for every function."""

    def _built_in(self, value: Any) -> _BuiltIn | None:
        if not isinstance(value, BuiltinFunctionType | type) or value.__module__ not in BUILT_IN:
            return None
        if type(found := self._lookup_global(value)) is not types.Function:
            return None
        if found not in self.built_ins:
            self.built_ins[found] = _BuiltIn(found, self)
        return self.built_ins[found]

    def resolve_value_type(self, value: Any) -> Any:
        return self._built_in(value) or super().resolve_value_type(value)

    def _resolve_user_function_type(self, function: Any, *args: Any, **options: Any) -> Any:
        return super()._resolve_user_function_type(self._built_in(function) or function, *args, **options)

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, types.Module):
            return super().resolve_getattr(owner, name)
        if name == "__call__" and isinstance(owner, types.Function | types.BoundFunction):
            return None
        if self.members.get((owner, name)) is None:
            self.members[owner, name] = super().resolve_getattr(owner, name)
        return self.members[owner, name]


class _Target(cpu.CPUContext):
    def load_additional_registries(self) -> None:
        """Likewise."""

    def get_abi_sizeof(self, kind: Any) -> Any:
        """Numba has LLVM parse a module for each variable."""
        return _size_of(kind)


@cache
def _size_of(kind: Any) -> Any:
    return cpu_target.target_context.get_abi_sizeof(kind)


@cache
def _contexts(*options: bool) -> tuple[_Typing, _Target]:
    """They share Numba's registries. Its own functions are compiled with their caller's `options`."""
    cpu_target.target_context.refresh()
    typer, target = copy(cpu_target.typing_context), copy(cpu_target.target_context)
    typer.__class__, typer.built_ins, typer.members = _Typing, {}, {}
    target.__class__, target.typing_context = _Target, typer
    return typer, target


@register_pass(mutates_CFG=True, analysis_only=False)
class _Releasing(typed_passes.IRLegalization):
    """Marks where each variable dies, but only for those that hold a reference."""

    _name = "animat_releasing"

    def run_pass(self, state: Any) -> bool:
        model = state.targetctx.data_model_manager
        counted = state.flags.nrt and {
            name for name, kind in state.typemap.items() if _is_counted(model, kind)
        }
        if counted:
            super().run_pass(state)
            for block in state.func_ir.blocks.values():
                block.body = [it for it in block.body if not isinstance(it, ir.Del) or it.value in counted]
        return bool(counted)


@cache
def _is_counted(model: Any, kind: Any) -> bool:
    try:
        return bool(model[kind].contains_nrt_meminfo())
    except (KeyError, NotImplementedError):  # it has no value at run time
        return False


class _Passes(PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        """Without events, timers and checks of the IR."""
        step.analysis = self._analysis
        step.run_pass(state)


class Pipeline(compiler.CompilerBase):
    """A subclass may put other passes in the place of Numba's, or None."""

    replacements: ClassVar[dict[type, type | None]] = {}

    def define_pipelines(self) -> list[Any]:
        code = self.state.func_id.code
        is_flat = not code.co_exceptiontable and CodeType not in map(type, code.co_consts)
        replacements = {
            **dict.fromkeys(FOR_NESTED_CODE if is_flat else ()),
            typed_passes.NopythonRewrites: None,  # it only fuses operations on whole arrays
            typed_passes.IRLegalization: _Releasing,
            **self.replacements,
        }
        manager = _Passes("nopython")
        chosen = ((replacements.get(each, each), about) for each, about in _numbas_passes())
        manager.passes = [(each, about) for each, about in chosen if each]
        manager.finalize()
        return [manager]


class _ForPlugins(Pipeline):
    replacements: ClassVar[dict[type, type | None]] = {typed_passes.NopythonRewrites: RefuseLosses}


@cache
def _numbas_passes() -> Any:
    state = compiler.StateDict(func_ir=None, flags=compiler.Flags())
    return compiler.DefaultPassBuilder.define_nopython_pipeline(state).passes


@global_compiler_lock
def translate(
    function: Callable[..., Any],
    args: Any,
    returns: Any,
    library: Any,
    pipeline: type | None,
    *,
    guarded: bool,
    inline: bool = False,
    is_kernel: bool = False,
) -> Any:
    """Add a function to `library`, and a kernel's wrapper for Python too. Gives Numba's `CompileResult`."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline = guarded, inline
    flags.boundscheck = guarded or is_outside(function) or bool(config.BOUNDSCHECK)
    flags.error_model = "python" if guarded else "numpy"
    flags.release_gil, flags.no_cpython_wrapper = is_kernel, not is_kernel
    typer, target = _contexts(guarded, inline)
    pipeline = pipeline or (_ForPlugins if is_outside(function) else Pipeline)
    return compiler.compile_extra(typer, target, function, args, returns, flags, {}, library, pipeline)
