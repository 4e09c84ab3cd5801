"""The Python binding, as its users call it."""
import array
import ctypes
import gc
import re
import struct
import subprocess
import sys
import unittest
import weakref
from pathlib import Path

import numpy

import libcodegen as cg

ROOT = Path(__file__).resolve().parents[2]


def compiled(result, params, body, **options):
    """`body` gets the builder and the parameters, and returns the result."""
    m = cg.Module(**options)
    b = m.define("f", getattr(m, result), [getattr(m, name) for name in params.split()])
    b.return_(body(b, *b.params))
    return m.compile()["f"]


class Values(unittest.TestCase):
    def test_operators_follow_the_sign(self):
        rows = [("i32", lambda x, y: x / y, -7, 2, -3), ("u32", lambda x, y: x / y, 2**32 - 2, 2, 2**31 - 1),
                ("i32", lambda x, y: x % y, -7, 2, -1), ("i8", lambda x, y: x >> y, -128, 7, -1),
                ("u8", lambda x, y: x >> y, 128, 7, 1), ("u8", lambda x, y: x.max(y), 200, 3, 200),
                ("i64", lambda x, y: (10 - x) * -y ^ ~x, 3, 4, -28 ^ ~3),
                ("f64", lambda x, y: abs(1 / x - y), 4, 1, .75),
                ("i128", lambda x, y: x * y + 2**100, -2**60, 2**10, 2**100 - 2**70),
                ("f16", lambda x, y: x + y, 1, .5, 1.5)]
        for type, operation, x, y, expected in rows:
            with self.subTest(type=type, expected=expected):
                self.assertEqual(compiled(type, f"{type} {type}", lambda b, x, y: operation(x, y))(x, y), expected)

    def test_comparisons_and_casts(self):
        self.assertIs(compiled("bool", "u8", lambda b, x: x > 100)(200), True)
        self.assertIs(compiled("bool", "i8", lambda b, x: x > 100)(-56), False)
        self.assertIs(compiled("bool", "f32", lambda b, x: x != x)(float("nan")), True)
        self.assertEqual(compiled("f64", "u32", lambda b, x: x.cast(b.module.f64))(2**32 - 1), 2**32 - 1)
        self.assertEqual(compiled("i32", "i32", lambda b, x: (x < 0).cast(x.type) + b.op(cg.Op.CTPOP, x))(-1), 33)

    def test_misuse_is_refused(self):
        m = cg.Module()
        b = m.define("f", m.i8, [m.i8, m.i32, m.ptr])
        x, y, p = b.params
        for error, misuse in [(TypeError, lambda: bool(x)), (TypeError, lambda: x + y), (TypeError, lambda: x + 1.5),
                              (OverflowError, lambda: x + 256), (TypeError, lambda: p[0]), (TypeError, b.break_),
                              (TypeError, lambda: b.store(p, 1)), (OverflowError, lambda: m.type_int(-1))]:
            self.assertRaises(error, misuse)
        b.return_(x)
        self.assertEqual(m.interpret("f", -3, 0, None), -3)


class ControlFlow(unittest.TestCase):
    def test_loops_and_branches(self):
        def collatz(b, start):
            n, steps = b.variable(start.type, start), b.variable(start.type, 0)
            with b.loop():
                b.while_(n.value != 1)
                with b.if_else(n.value & 1) as (odd, even):
                    with odd:
                        n.value = 3 * n.value + 1
                    with even:
                        n.value >>= 1
                steps.value += 1
            return steps.value
        self.assertEqual(compiled("i64", "i64", collatz)(27), 111)

    def test_leaving_early(self):
        def body(b, n):
            total = b.variable(n.type, 0)
            with b.range(n) as i:
                with b.if_(i == 3):
                    b.continue_()
                with b.if_(i == 6):
                    b.break_()
                with b.if_(n == 99):
                    b.return_(-1)
                total.value += i
            return total.value
        self.assertEqual(list(map(compiled("i32", "i32", body), [0, 3, 50, 99])), [0, 3, 12, -1])

    def test_ranges_are_pythons(self):
        for step in (1, -1, 100, -100):
            def body(b, first, stop):
                total = b.variable(b.module.i32, 0)
                with b.range(first, stop, step) as i:
                    total.value += i.cast(b.module.i32) + 1000
                return total.value
            function = compiled("i32", "i8 i8", body)
            for bounds in [(-128, 127), (127, -128), (5, 5), (0, 100)]:
                self.assertEqual(function(*bounds), sum(i + 1000 for i in range(*bounds, step)))


class Calls(unittest.TestCase):
    def test_buffers(self):
        m = cg.Module()
        b = m.define("copy", m.void, [m.pointer(m.f64), m.pointer(m.i32, const=True), m.i64])
        to, source, count = b.params
        with b.range(count) as i:
            to[i] = source[i].cast(m.f64) / 2
        b.return_()
        copy, halves, frozen = m.compile()["copy"], numpy.zeros(3), numpy.array([1, 2, 3], numpy.int32)
        frozen.flags.writeable = False
        for source in (frozen, array.array("i", [1, 2, 3]), (ctypes.c_int * 3)(1, 2, 3), frozen.ctypes.data):
            halves[:] = 0
            copy(halves, source, 3)
            self.assertEqual(list(halves), [.5, 1, 1.5])
        self.assertRaisesRegex(TypeError, "argument 2: .* i32", copy, halves, halves, 3)
        self.assertRaisesRegex(TypeError, "read-only", copy, memoryview(bytes(24)).cast("d"), frozen, 3)
        self.assertRaisesRegex(ValueError, "contiguous", copy, halves[::2], frozen, 2)
        self.assertRaisesRegex(TypeError, "3 arguments", copy, halves)

    def test_structs_and_vectors_through_a_callback(self):
        m = cg.Module()
        record, lanes = m.struct([m.u8, m.f32, m.array(m.i64, 2)]), m.vector(m.i32, 4)
        host = m.declare("host", record, [record])
        b = m.define("f", record, [lanes])
        pair = b.pack(record.field(2), [(b.params[0] * 2).sum().cast(m.i64), 7])
        b.return_(b.call(host, [b.pack(record, [200, 1.5, pair])]))
        code = m.compile({"host": lambda r: (r[0] + 1, r[1] * 2, r[2][::-1])})
        self.assertEqual(code["f"]([1, 2, 3, 4]), (201, 3.0, (7, 20)))

    def test_exceptions_cross_native_frames(self):
        m = cg.Module(text="declare i32 @host(i32)\ndefine i32 @f(i32 %x) { %y = call i32 @host(i32 %x)\nret i32 %y }")
        f = m.compile({"host": lambda x: 6 // x})["f"]
        self.assertRaises(ZeroDivisionError, f, 0)
        self.assertEqual(f(2), 3)

    def test_a_function_keeps_its_code_and_not_its_module(self):
        m = cg.Module(text="define i32 @f() { ret i32 7 }")
        code = m.compile()
        f, module_alive, code_alive = code["f"], weakref.ref(m), weakref.ref(code)
        del m, code
        self.assertIsNone(module_alive())
        gc.collect()
        self.assertEqual(f(), 7)
        del f
        self.assertIsNone(code_alive())

    def test_errors(self):
        with self.assertRaises(cg.InvalidError) as caught:
            cg.Module("bad.ll", text="\ndefine i32 @f() { rot }")
        self.assertEqual((caught.exception.file, caught.exception.line), ("bad.ll", 2))
        jit, m = cg.Jit(), cg.Module(text="@x = external global i8\ndefine i8 @f() { %x = load i8, ptr @x\nret i8 %x }")
        self.assertRaisesRegex(cg.UnresolvedError, "x", jit.add, m)
        self.assertEqual(jit.add(m, {"x": bytearray([9])})["f"](), 9)

    def test_entries_and_saved_code(self):
        jit, m = cg.Jit(), cg.Module(text="define i32 @f() { ret i32 1 }")
        signature, saved = m.function("f").signature, m.emit_saved_code()
        entry = jit.lazy_entry(signature, lambda: jit.add_saved_code(saved).function("f", signature), "g")
        user = jit.add(cg.Module(text="declare i32 @g()\ndefine i32 @h() { %x = call i32 @g()\nret i32 %x }"))["h"]
        self.assertEqual(user(), 1)
        entry.replace(jit.callback(signature, lambda: 2))
        entry.drop_old_targets()
        self.assertEqual((user(), entry()), (2, 2))
        self.assertRaises(ZeroDivisionError, jit.lazy_entry(signature, lambda: 1 // 0))
        self.assertRaises(cg.InvalidError, jit.add_saved_code, saved[:-1])


class WholeApi(unittest.TestCase):
    def test_every_export_is_declared(self):
        exports = subprocess.check_output(["nm", "-D", "--defined-only", cg.library.library._name], text=True)
        names = re.findall(r" T (cg_\w+)", exports)
        self.assertGreater(len(names), 250)
        self.assertEqual([name for name in names if not hasattr(cg.c, name)], [])

    def test_globals_hooks_and_inspection(self):
        m, steps = cg.Module(), []
        table = m.global_new("table", m.array(m.u8, 3))
        table.set_bytes(0, b"\1\2\xff")
        b = m.define("f", m.i32, [m.i64])
        b.return_(b.address(table)[b.params[0]].cast(m.i32))
        m.on_time(lambda step, nanoseconds: steps.append(step))
        self.assertEqual(m.compile()["f"](2), 255)
        self.assertTrue(set(steps) & set(cg.passes()))
        self.assertEqual(table.bytes(), b"\1\2\xff")
        self.assertIn(cg.Op.LOAD, [value.op for block in b.function.blocks for value in block.instructions])
        self.assertRaises(cg.InvalidError, b.return_, 0)

    def test_tuples(self):
        def swap(m):
            lanes = m.vector(m.i32, 4, scalable=True)
            b = m.define("swap", m.void, [m.pointer(m.i32), m.i64])
            pairs, count = b.params
            with b.range(0, count, b.lane_count(lanes)) as i:
                active = b.lane_mask(lanes, i, count)
                x, y = b.load_interleaved(lanes, 2, pairs + 2 * i, active)
                b.store_interleaved(pairs + 2 * i, [y, x + 1], active)
            b.return_()
            return m
        pairs = array.array("i", range(22))
        swap(cg.Module()).compile()["swap"](pairs, 11)
        self.assertEqual(list(pairs), [i + 1 if i % 2 == 0 else i for i in range(22)])
        self.assertIn("ld2w", swap(cg.Module(target="aarch64-linux-gnu", features="+sve")).emit_assembly())

    def test_gpus(self):
        def scale(target):
            m = cg.Module(target=target)
            b = m.define_kernel("scale", [m.pointer(m.f32, space=cg.Space.GLOBAL), m.f32])
            data, factor = b.params
            data[b.op(cg.Op.GPU_THREAD_X)] *= factor
            b.return_()
            return m
        self.assertRegex(scale("nvptx64-nvidia-cuda").emit_assembly(), r"(?s)\.entry scale.*%tid\.x.*mul")
        program, factor = cg.AgxProgram(scale("agx").emit_object()), struct.pack("<f", 2.5)
        kernel = program.find_kernel("scale")
        self.assertTrue(program.kernel_code(kernel))
        uniforms = program.uniforms(kernel, [bytes(8), factor], [1, 1, 1])
        self.assertEqual(uniforms[program.argument_offset(kernel, 1):][:4], factor)

    def test_the_example_and_the_manual(self):
        output = subprocess.check_output([sys.executable, ROOT / "examples/polynomial.py"], text=True)
        self.assertEqual(output, "1001 of 1001 values agree with NumPy's\n")
        exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/bindings.md").read_text(), re.DOTALL)[0], {})


if __name__ == "__main__":
    unittest.main()
