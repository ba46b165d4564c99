"""From LLVM's assembly language to machine code in this process. Only this imports llvmlite."""

import ctypes
import functools
import itertools
from collections.abc import Callable
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding

from drone_sim.errors import InputError
from drone_sim.interrupts import interrupts_held

_FEATURES = binding.get_host_cpu_features()
PACK = 8 if _FEATURES.get('avx512f') else 4
HAS_FMA = _FEATURES.get('fma', True)  # Only old x86 processors lack it.
IDENTITY = (f'{llvmlite.__version__} {binding.get_process_triple()} {binding.get_host_cpu_name()} '
            f'{_FEATURES.flatten()}')

_FASTCALL = 0x80
_LIBRARY_NUMBERS = itertools.count()


def _target_machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        binding.get_host_cpu_name(), _FEATURES.flatten(), opt=2, reloc='pic', codemodel='small',
        jit=True)


@interrupts_held()
def object_file(text: str) -> bytes:
    machine, module = _target_machine(), binding.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    builder = binding.create_pass_builder(
        machine, binding.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


@functools.cache
def _linker() -> Any:
    # LLVM's older linker aborts when code and its constants happen to land over 2 GB apart.
    return binding.create_lljit_compiler(_target_machine(), use_jit_link=True)


@functools.cache
def _symbols() -> dict[str, int]:
    """What the code refers to, besides the functions of Python and of the C library."""
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(('PyThread_tss_alloc', ctypes.pythonapi))()
    ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(key))
    return {'numpy_ndarray': id(np.ndarray), 'input_error': id(InputError), 'pending_error': key}


@interrupts_held()
def load(content: bytes, name: str) -> int:
    """Return the address of the function. It holds until the process ends."""
    builder = binding.JITLibraryBuilder().add_object_img(content).add_current_process()
    for symbol, address in _symbols().items():
        builder.import_symbol(symbol, address)
    # After Ctrl-C the same code may be loaded again, and no two libraries can share a name.
    library = builder.export_symbol(name).link(_linker(), f'library_{next(_LIBRARY_NUMBERS)}')
    library.detach()  # or the code would be unloaded with this object
    return int(library[name])


class _MethodDefinition(ctypes.Structure):
    _fields_ = (('name', ctypes.c_char_p), ('address', ctypes.c_void_p), ('flags', ctypes.c_int),
                ('documentation', ctypes.c_char_p))


@functools.cache
def builtin(address: int, name: str) -> Callable[..., Any]:
    definition = _MethodDefinition(name.encode(), address, _FASTCALL, None)
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
        ('PyCFunction_NewEx', ctypes.pythonapi))
    # The builtin keeps its second argument, and with it the definition, alive.
    return make(ctypes.addressof(definition), definition, None)
