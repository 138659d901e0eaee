"""Compiling in half the time. This uses Numba's private names, and fails to import where they are missing.

Numba optimises and assembles every function together with all that it calls, so an inner kernel is compiled anew at
each level of its callers. Here only the entry points are optimised and assembled.
"""

import gc
from functools import partial
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler
from numba.core.cpu import CPUContext

_REPLACED = JITCodeLibrary._optimize_final_module, JITCodeLibrary._get_module_for_linking, CPUContext.get_executable


class InnerCompiler(Compiler):
    """Stop at LLVM's intermediate code, which the callers link in."""

    def define_pipelines(self) -> list:
        """Return Numba's passes, with their last steps taken out."""
        library = _new_library(self.state)
        library.finalize = partial(setattr, library, "_finalized", True)
        library._get_module_for_linking = partial(_with_callees, library)
        self.state.targetctx.get_executable = lambda *_: [].copy  # any new built-in function will do as its key
        return super().define_pipelines()


class EntryCompiler(Compiler):
    """Optimise once. Numba does it twice, for the sake of reference counts that kernels do not have."""

    def define_pipelines(self) -> list:
        """Return Numba's passes, with our optimiser."""
        library = _new_library(self.state)
        library._optimize_final_module = partial(_optimise, library._final_module)
        library.enable_object_caching()
        return super().define_pipelines()

    def compile_extra(self, func: Any) -> Any:
        """Compile a function, without the garbage collector, which would take a tenth of the time."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if was_enabled:
                gc.enable()


def _new_library(state: Any) -> Any:
    state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
    state.library._optimize_functions = lambda module: None
    return state.library


def _with_callees(library: Any) -> Any:
    """Return an inner kernel's code with that of all that it calls, each linked once."""
    module, inner = library._final_module.clone(), [library]
    finished: list[Any] = []  # Numba's own functions, which have their callees already
    for caller in inner:
        for callee in caller._linking_libraries:
            found = inner if "finalize" in vars(callee) else finished
            if callee not in found:
                found.append(callee)
    for part in [each._final_module for each in inner[1:]] + [each._get_module_for_linking() for each in finished]:
        module.link_in(part, preserve=True)
    _relink(module, llvm.Linkage.external, llvm.Linkage.linkonce_odr)  # other kernels bring their own copies
    return module


def _relink(module: Any, old: Any, new: Any) -> None:
    for function in module.functions:
        if function.linkage == old and not function.is_declaration:
            function.linkage = new


def _optimise(module: Any) -> None:
    """Tune for no processor in particular. Some would have their loops unrolled, and ours run only a few times."""
    _relink(module, llvm.Linkage.linkonce_odr, llvm.Linkage.internal)  # which lets LLVM drop unused arguments
    machine = llvm.Target.from_triple(module.triple).create_target_machine(features=get_host_cpu_features())
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
