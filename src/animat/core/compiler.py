"""Turns functions into machine code, by Numba's private pipeline.

Numba optimizes and assembles every function together with all that it calls, so a deep call tree is
compiled many times over. Here a called function is only translated and tidied, into a *fragment*, and
the kernel at the top of the tree is optimized and assembled once.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from types import FunctionType
from typing import Any, NamedTuple

from llvmlite.binding import (
    Linkage,
    ObjectFileRef,
    create_new_function_pass_manager,
    create_new_module_pass_manager,
    get_host_cpu_features,
    get_process_triple,
    parse_bitcode,
)
from numba import _dynfunc
from numba.core import codegen, config, funcdesc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from animat.core.memory import collector_paused
from animat.core.translation import translate

ENVIRONMENT_PREFIX = "_ZN08NumbaEnv"
WRAPPER = "_ZN7cpython"
# The processor that code is compiled for ahead. The oldest x86 has no instruction for rounding down.
IS_X86 = get_process_triple().startswith("x86_64")
BASELINE = "x86-64-v2" if IS_X86 else "generic"

# For each loaded kernel, the address of the function that its wrapper for Python calls.
_native: dict[Callable[..., Any], int] = {}


class MachineCode(NamedTuple):
    """A kernel as an object file, or a fragment as LLVM's bitcode, with the symbols needed to call it."""

    entry: str
    environments: tuple[str, ...]
    allocates: bool
    object_file: bytes


class Fragment(NamedTuple):
    signature: Any
    descriptor: Any
    library: Any


class Pending:
    """Stands for a kernel that is still being compiled. Calling it waits for that."""

    def __init__(self, wait: Callable[[], Callable[..., Any]]) -> None:
        self._wait = wait

    @cached_property
    def kernel(self) -> Callable[..., Any]:
        return self._wait()

    def __call__(self, *args: Any) -> Any:
        return self.kernel(*args)


def _exported(module: Any) -> list[Any]:
    return [each for each in module.functions if not each.is_declaration and each.linkage == Linkage.external]


class _Tidied(codegen.JITCodeLibrary):
    """Numba's IR is mostly loads and stores of temporaries. They go here, once, and not in every caller."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        module = self._final_module
        own = _exported(module)
        # Every function asks for the runtime, which is added once, to the kernel.
        if callees := [each for each in dict.fromkeys(self._linking_libraries) if each is not rtsys.library]:
            for callee in callees:
                module.link_in(callee._get_module_for_linking(), preserve=True)
            inliner = create_new_module_pass_manager()
            inliner.add_always_inliner_pass()
            inliner.run(module, self._codegen._pass_builder())
        for function in own:
            passes = create_new_function_pass_manager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
            passes.run(function, self._codegen._pass_builder())
        self._finalized = True


def _make_private(module: Any, *, but: str | tuple[str, ...]) -> None:
    for function in module.functions:
        if not function.is_declaration and not function.name.startswith(but):
            # An internal one would keep its name, to which the JIT would link later code.
            function.linkage = Linkage.private


def _wrapped(wrapper: str) -> str:
    return "_ZN" + wrapper.removeprefix(WRAPPER)


class _Assembler(codegen.JITCPUCodegen):
    def __init__(self, level: int) -> None:
        self.level = level
        super().__init__("animat")

    def _customize_tm_options(self, options: dict[str, Any]) -> None:
        super()._customize_tm_options(options)
        options["opt"] = self.level

    def _customize_tm_features(self) -> str:
        # On Arm, LLVM would turn branch-free counting back into branches that can't be predicted.
        is_arm = get_process_triple().startswith(("aarch64", "arm64"))
        return super()._customize_tm_features() + (",-enable-select-opt" if is_arm else "")


_assembler = cache(_Assembler)


def _library(name: str) -> Any:
    return _Tidied(cpu_target.target_context.codegen(), name)


def _callable(library: Any, entry: str, signature: Any) -> Fragment:
    library.finalize()
    # Numba would make a copy of the module for callers to link.
    library._shared_module = library._final_module
    for function in _exported(library._final_module):
        function.linkage = Linkage.linkonce_odr
    # Numba's own descriptor would keep all of the function's IR alive.
    descriptor = funcdesc.ExternalFunctionDescriptor(entry, signature.return_type, signature.args)
    return Fragment(signature, descriptor, library)


def _optimize(module: Any, level: int) -> None:
    """Numba's two rounds, of which the first prepares loops and removes needless counting of references."""
    for options in ({"opt": 0, "cost": "cheap"}, {"opt": level}):
        passes, builder = cpu_target.target_context.codegen()._module_pass_manager(**options)
        passes.run(module, builder)


@global_compiler_lock
def fragment(
    function: Callable[..., Any],
    args: Any,
    returns: Any,
    *,
    guarded: bool,
    inline: bool,
    pipeline: type | None = None,
) -> Fragment:
    """Translate a function for compiled code to call.

    Guarded code may allocate, and raises on a division by zero or an index out of bounds. The engine's
    own code does neither, and a plugin's only checks its indices.
    """
    library = _library(function.__qualname__)
    result = translate(function, args, returns, library, pipeline, guarded=guarded, inline=inline)
    return _callable(library, result.fndesc.mangled_name, result.signature)


@global_compiler_lock
def freeze(fragment: Fragment) -> MachineCode:
    """A fragment with all that it calls, for another process to `thaw`."""
    module, entry = fragment.library._get_module_for_linking().clone(), fragment.descriptor.mangled_name
    # Numba numbers its symbols anew in each process, where the same one may mean other code.
    _make_private(module, but=entry)
    module.get_function(entry).linkage = Linkage.external
    return MachineCode(entry, (), False, module.as_bitcode())


@global_compiler_lock
def thaw(code: MachineCode, signature: Any) -> Fragment:
    library = _library(code.entry)
    library.add_llvm_module(parse_bitcode(code.object_file))
    return _callable(library, code.entry, signature)


def call(context: Any, builder: Any, callee: Fragment, values: Any) -> Any:
    """Emit a call to a fragment."""
    context.add_linking_libs([callee.library])
    return context.call_internal(builder, callee.descriptor, callee.signature, values)


@global_compiler_lock
@collector_paused()
def assemble(
    function: FunctionType, args: Any, returns: Any, symbol: str, pipeline: type | None, bundled: bool = True
) -> MachineCode:
    """Compile a function for Python to call, without the GIL. `symbol` must be unique to its code.

    Under NUMBA_OPT=0, code that is `bundled` with animat is still optimized a little, as it is kept longer.
    """
    named = FunctionType(function.__code__, function.__globals__, symbol, None, function.__closure__)
    named.__qualname__ = symbol
    result = translate(named, args, returns, _library(symbol), pipeline, guarded=False, is_kernel=True)
    result.library.finalize()
    module, wrapper = result.library._final_module, result.fndesc.llvm_cpython_wrapper_name
    module.link_in(rtsys.library._get_module_for_linking(), preserve=True)
    # Private symbols let LLVM specialize freely, and can't be confused with another kernel's.
    _make_private(module, but=(wrapper, _wrapped(wrapper)))
    _optimize(module, level := max(int(config.OPT), int(bundled)))
    names = [variable.name for variable in module.global_variables]
    if any(name.startswith("numba.dynamic.globals") for name in names):
        raise TypeError("it uses a large global array or a pointer, which can't be kept between runs")
    allocates = any(each.name.startswith("NRT_") for each in module.functions)
    # The loader offers even private symbols to later code, and these are specialized for this kernel.
    for each in module.functions:
        if each.linkage == Linkage.internal:
            each.name = f"private.{each.name}"
    return MachineCode(
        entry=wrapper,
        environments=tuple(name for name in names if name.startswith(ENVIRONMENT_PREFIX)),
        allocates=allocates,
        object_file=_assembler(level)._tm.emit_object(module),
    )


@global_compiler_lock
def link(code: MachineCode) -> Callable[..., Any]:
    """Load machine code into this process, where it stays."""
    target = cpu_target.target_context
    if code.allocates:
        rtsys.initialize(target)
    engine = target.codegen()._engine._ee
    engine.add_object_file(ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    environment = Environment(globals())
    for symbol in code.environments:
        target.codegen().set_env(symbol, environment)
    address = engine.get_function_address(code.entry)
    kernel: Callable[..., Any] = _dynfunc.make_function(
        _dynfunc, "kernel", "", address, environment, (engine,)
    )
    _native[kernel] = engine.get_function_address(_wrapped(code.entry))
    return kernel


def native_address(kernel: Callable[..., Any]) -> int:
    """Where compiled code can call a kernel that `link` loaded."""
    return _native[kernel.kernel if isinstance(kernel, Pending) else kernel]


def target_description(*, baseline: bool = False) -> str:
    """All that shapes machine code besides the source: the processor and Numba's settings."""
    triple, *processor = cpu_target.target_context.codegen().magic_tuple()
    system = re.sub(r"(?<=darwin)[\d.]+", "", triple)  # macOS adds its own version
    return repr((system, [BASELINE, ""] if baseline else processor, config.BOUNDSCHECK, str(config.OPT)))


def runs_baseline() -> bool:
    return not IS_X86 or all(map(get_host_cpu_features().get, ("sse4.2", "popcnt", "cx16")))
