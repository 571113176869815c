"""Turns the core's LLVM IR into machine code."""

from functools import cache, lru_cache
from typing import Any


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


def start_seconds() -> float:
    """About how long it would take to load LLVM, if that is still to do."""
    return 0 if _llvm.cache_info().currsize else 0.03


@lru_cache(maxsize=256)
def compile_kernel(ir: str) -> tuple[int, object]:
    """The address of the module's function `kernel`, and the object that keeps its code alive."""
    llvm = _llvm()
    # The IR arrives in its final shape, so it goes straight to instruction selection.
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), jit=True
    )
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(ir), machine)
    engine.finalize_object()
    return engine.get_function_address("kernel"), engine
