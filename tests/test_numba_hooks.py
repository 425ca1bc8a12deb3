"""Numba says nothing if a method that we override is gone: ours is just never called. These tests do."""

import ast
import inspect
import re
import sys
from functools import cache, reduce
from importlib import import_module
from pathlib import Path

import llvmlite
import numba
from numba.core import codegen
from numba.core.registry import cpu_target

import animat
from animat.core import compiler, jit

SOURCE = Path(animat.__file__).parent
# By the class of Numba's that ours extends.
HOOKS = {
    "AbstractTemplate": "generic get_impl_key key prefer_literal",
    "AnalysisPass": "_name run_pass",
    "Array": "copy",
    "AttributeTemplate": "generic_resolve key",
    "CompilerBase": "compile_extra define_pipelines",
    "Context": "_resolve_user_function_type load_additional_registries resolve_getattr resolve_value_type",
    "CPUContext": "get_abi_sizeof load_additional_registries",
    "Function": "get_call_type key",
    "FunctionPass": "_name run_pass",
    "Interpreter": "_dispatch _remove_unused_temporaries get get_closure_value op_MAKE_FUNCTION store"
    + " interpret op_MAP_ADD op_SET_UPDATE"
    + " op_LOAD_FAST_AND_CLEAR" * (sys.version_info >= (3, 12))
    + " op_LOAD_COMMON_CONSTANT" * (sys.version_info >= (3, 14)),
    "IRLegalization": "_name run_pass",
    "IterableType": "can_convert_to iterator_type key",
    "JITCPUCodegen": "_customize_tm_features _customize_tm_options",
    "JITCodeLibrary": "_optimize_functions finalize",
    "Lower": "extract_function_arguments lower_expr lower_inst pre_block return_exception",
    "NativeLowering": "_name lowering_class",
    "PassManager": "_runPass",
    "Type": "key",
}
# Numba reads these from subclasses, though its own base classes lack them.
LEFT_TO_SUBCLASSES = {
    *(("AbstractTemplate", "generic"), ("AbstractTemplate", "key"), ("AttributeTemplate", "key")),
    *(("AnalysisPass", "_name"), ("FunctionPass", "_name")),
}


def is_numbas(thing):
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None)
    return str(name).startswith(("numba", "llvmlite"))


@cache
def our_nodes():
    """Each syntax node of the modules that use Numba or the compiler, with its module."""
    found = []
    for file in sorted(SOURCE.rglob("*.py")):
        if re.search(r"^(from|import) (numba|llvmlite|animat\.compiler)", text := file.read_text(), re.M):
            module = import_module(".".join(file.relative_to(SOURCE.parent).with_suffix("").parts))
            found += [(module, node) for node in ast.walk(ast.parse(text))]
    return found


@cache
def numbas_source():
    folders = (Path(package.__file__).parent for package in (numba, llvmlite))
    files = (file for folder in folders for file in folder.rglob("*.py"))
    return "\n".join(file.read_text("utf-8") for file in files if not {"tests", "cuda"} & {*file.parts})


def named(module, node):
    """What a dotted name such as `ir.Expr` means in a module, or None if it is not a global's."""
    path = ast.unparse(node).split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), path, module)


@cache
def our_members():
    """(Numba's class, name, node) for all that is defined in our subclasses of Numba's classes."""
    found = []
    for module, node in our_nodes():
        for base in (named(module, each) for each in node.bases) if isinstance(node, ast.ClassDef) else ():
            if theirs := next(filter(is_numbas, getattr(base, "__mro__", ())), None):
                for each in node.body:
                    if isinstance(each, ast.FunctionDef):
                        found.append((theirs, each.name, each))
                    elif isinstance(each, ast.Assign):
                        found.append((theirs, each.targets[0].id, each))
    return [each for each in found if each[1] != "__init__"]


def takes_as_many(theirs, ours):
    given, taken = inspect.signature(theirs).parameters, ours.args
    return bool(taken.kwarg or "args" in given) or len(given) == len(taken.args) + len(taken.kwonlyargs)


def broken_hooks():
    broken = set()
    for base, name, node in our_members():
        if name in HOOKS.get(base.__name__, "").split():
            theirs = getattr(base, name, None)
            # The interpreter finds its method for each instruction by a name that it puts together.
            is_used = name.startswith("op_") or any(f"{mark}{name}" in numbas_source() for mark in ".'\"")
            is_gone = not hasattr(base, name) and (base.__name__, name) not in LEFT_TO_SUBCLASSES
            if is_gone or not is_used or (inspect.isfunction(theirs) and not takes_as_many(theirs, node)):
                broken.add(name)
    return broken


def test_numba_has_and_uses_every_hook_that_we_override():
    assert not broken_hooks()


def test_every_hook_that_we_override_is_listed():
    overridden = {(base.__name__, name) for base, name, _ in our_members() if hasattr(base, name)}
    listed = {(base, name) for base, names in HOOKS.items() for name in names.split()}
    assert overridden == listed - LEFT_TO_SUBCLASSES


def test_a_hook_that_is_gone_or_changed_is_noticed(monkeypatch):
    monkeypatch.delattr(codegen.CPUCodeLibrary, "_optimize_functions")
    monkeypatch.setattr(codegen.JITCPUCodegen, "_customize_tm_features", lambda self, target: "")
    assert broken_hooks() == {"_optimize_functions", "_customize_tm_features"}


def test_all_that_we_take_from_numbas_modules_and_classes_exists():
    """Some of it is only reached by a rare construct, or on the way to an error."""
    cpu_target.target_context.refresh()  # starts the runtime, whose members raise until then
    taken = [
        (owner, node.attr)
        for module, node in our_nodes()
        if isinstance(node, ast.Attribute) and is_numbas(owner := named(module, node.value))
    ]
    assert len(taken) > 100 and [each for each in taken if not hasattr(*each)] == []


def private_names(source):
    """Those that a text defines or assigns."""
    return {*re.findall(r"def (_\w+)", source), *re.findall(r"[ .](_\w+)(?=(?:, [\w.]+)* = |: \w)", source)}


def test_numba_still_has_the_private_attributes_that_we_use():
    used = {node.attr for _, node in our_nodes() if isinstance(node, ast.Attribute)}
    ours = private_names("\n".join(file.read_text() for file in SOURCE.rglob("*.py")))
    # Setting `_finalized` would raise nothing if it were gone. `_fields` is a named tuple's.
    foreign = {name for name in used if re.match("_[a-z]", name)} - ours - {"_fields"} | {"_finalized"}
    assert {"_tm", "_ee"} < foreign and foreign - private_names(numbas_source()) == set()


def test_a_kernel_has_no_symbol_that_other_numba_code_could_link_to():
    """LLVM specializes a kernel's copies of Numba's functions, so they would crash any other caller."""

    @jit.guarded
    def listed(count):
        return len([each * 2 for each in range(count)])

    code = compiler.assemble(lambda count: listed(count), (numba.int64,), numba.int64, "counted", None)
    assert compiler.link(code)(3) == 3
    assert code.allocates and b"NRT_decref" not in code.object_file
