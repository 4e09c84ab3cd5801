"""Reading what `Module.emit_object` gives for Apple's GPU; see agx.h."""
from __future__ import annotations

import ctypes
from typing import Sequence, TypeVar

from . import c
from .enums import AgxFigure
from .errors import InvalidError, check_status
from .handle import data_of, fit, numbers
from .layout import buffer_address
from .methods import AgxProgramMethods

T = TypeVar("T")


class AgxProgram(AgxProgramMethods):
    def __init__(self, data: bytes) -> None:
        self._data = data_of(data)
        self._address = c.cg_agx_program_from(self._data, len(self._data))
        if not self._address:
            raise InvalidError("the bytes are not a whole AGX program")

    def _check(self, result: T) -> T:
        return result

    def kernel_code(self, kernel: int) -> bytes:
        size = self.kernel_figure(kernel, AgxFigure.CODE_BYTES)
        return ctypes.string_at(c.cg_agx_kernel_code(self, kernel), size)

    def uniforms(self, kernel: int, arguments: Sequence[bytes], grid: Sequence[int], data_address: int = 0) -> bytes:
        """Each argument is its bytes as the GPU is to see them."""
        sizes = [self.argument_size(kernel, index)
                 for index in range(self.kernel_figure(kernel, AgxFigure.ARGUMENT_COUNT))]
        data = [data_of(argument) for argument in arguments]
        if list(map(len, data)) != sizes or len(grid) != 3:
            raise ValueError(f"expected arguments of {sizes} bytes, and a grid of three numbers")
        pointers = (ctypes.c_void_p * len(data))(*(buffer_address(memoryview(each)) for each in data))
        uniforms = ctypes.create_string_buffer(self.kernel_figure(kernel, AgxFigure.UNIFORM_BYTES))
        check_status(c.cg_agx_write_uniforms(self, kernel, pointers, len(data), numbers(ctypes.c_uint32, grid),
                                             fit(ctypes.c_uint64, data_address), uniforms), "write the uniforms")
        return uniforms.raw

    def data(self, data_address: int) -> bytes:
        data = ctypes.create_string_buffer(self.data_size)
        check_status(c.cg_agx_write_data(self, fit(ctypes.c_uint64, data_address), data), "write the data")
        return data.raw
