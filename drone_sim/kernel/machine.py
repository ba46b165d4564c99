"""From LLVM's assembly language to machine code in this process. Only this imports llvmlite."""

import ctypes
import functools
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
_OF_PYTHON = ('PyErr_BadArgument', 'PyErr_Occurred', 'PyErr_SetString', 'PyEval_RestoreThread',
              'PyEval_SaveThread', 'PyFloat_AsDouble', 'PyLong_AsLongLong', 'PyLong_AsVoidPtr',
              'PyLong_FromLongLong', 'PyObject_IsTrue', 'PyThread_tss_get', 'PyThread_tss_set',
              'Py_BuildValue')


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
def _engine() -> Any:
    binding.add_symbol('numpy_ndarray', id(np.ndarray))
    binding.add_symbol('input_error', id(InputError))
    key = ctypes.PYFUNCTYPE(ctypes.c_void_p)(('PyThread_tss_alloc', ctypes.pythonapi))()
    ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(key))
    binding.add_symbol('pending_error', key)
    for name in _OF_PYTHON:
        binding.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    # Code must lie within 2 GB of its constants. Only llvmlite's memory manager sees to that.
    return binding.create_mcjit_compiler(binding.parse_assembly(''), _target_machine(),
                                         use_lmm=True)


@interrupts_held()
def load(content: bytes, name: str) -> int:
    """Return the address of the function. It holds until the process ends."""
    _engine().add_object_file(binding.ObjectFileRef.from_data(content))
    _engine().finalize_object()
    return int(_engine().get_function_address(name))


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
