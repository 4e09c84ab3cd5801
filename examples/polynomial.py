"""A vector kernel that is specialized at run time: it evaluates one polynomial over a NumPy array.

The coefficients become constants in the code. A mask switches off the lanes past the end, so no loop for the remainder
is needed.
"""
from typing import Sequence

import numpy

import libcodegen as cg

LANES = 8


def compile_polynomial(coefficients: Sequence[float]) -> cg.NativeFunction:
    m = cg.Module("polynomial")
    floats = m.vector(m.f32, LANES)
    b = m.define("evaluate", m.void, [m.pointer(m.f32), m.pointer(m.f32, const=True), m.i64])
    results, inputs, count = b.params
    with b.range(0, count, LANES) as i:
        active = b.lane_mask(floats, i, count)
        x = b.load_interleaved(floats, 1, inputs + i, active)
        y = b.const(floats, coefficients[0])
        for coefficient in coefficients[1:]:  # this loop runs now, and is not in the code
            y = y * x + coefficient
        b.store_interleaved(results + i, [y], active)
    b.return_()
    return m.compile()["evaluate"]


def main() -> None:
    coefficients = [2.0, -3.0, 0.5, 7.0]
    inputs = numpy.linspace(-2, 2, 1001, dtype=numpy.float32)
    results = numpy.empty_like(inputs)
    compile_polynomial(coefficients)(results, inputs, len(inputs))
    agreeing = numpy.isclose(results, numpy.polyval(coefficients, inputs), atol=1e-5).sum()
    print(f"{agreeing} of {len(inputs)} values agree with NumPy's")


if __name__ == "__main__":
    main()
