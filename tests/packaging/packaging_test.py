"""Each way to get the library, tried outside the checkout by compiling and running a function.

$BUILD_DIR is installed as it is. The other ways build a snapshot of the working tree, at -O0 and for the host alone,
in folders of one depth and with the same flags, so that ccache compiles most files once.
"""
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["BUILD_DIR"]).resolve()
HOST_ONLY = "-Dtargets=host"
PIP = ["--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
PYTHON_USER = """
import libcodegen as cg, os
m = cg.Module()
b = m.define("twice", m.i32, [m.i32])
b.return_(b.params[0] * 2)
assert os.path.dirname(cg.__file__) + "/libcodegen.so.0" in open("/proc/self/maps").read()
print(m.compile()["twice"](21))
"""
LUA_USER = """
local m = require("libcodegen").module()
local b, x = m:define("twice", m.i32, {m.i32})
b:return_(x * 2)
print(m:compile():func("twice")(21))
"""


def setUpModule():
    global work, snapshot
    work = Path(tempfile.mkdtemp(prefix="codegen-packaging-"))
    unittest.addModuleCleanup(shutil.rmtree, work)
    for name in [name for name in os.environ if name.startswith(("GIT_", "LIBCODEGEN_", "LD_LIBRARY_", "PYTHONPATH"))]:
        del os.environ[name]
    os.environ.update(CC="ccache gcc", CFLAGS="-O0", CCACHE_DIR=str(work / "ccache"), CCACHE_DEPEND="1")
    snapshot = work / "snapshot"
    shutil.copytree(ROOT, snapshot, ignore=lambda folder, names: [
        name for name in names if name == ".git" or (name.startswith(("build", ".")) and Path(folder, name).is_dir())])
    run("git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.org "
        "-c commit.gpgsign=false commit -qm Snapshot", cwd=snapshot)


def run(command, cwd=None, status=0, **env):
    done = subprocess.run(command, shell=isinstance(command, str), cwd=cwd or work, env={**os.environ, **env},
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == status, f"{command} gave {done.returncode}:\n{done.stdout[-6000:]}"
    return done.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        run(["meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", work / "root"])
        description = next((work / "root").rglob("codegen.pc"))
        prefix = next((work / "root").rglob("include")).parent
        lines = description.read_text().splitlines(keepends=True)
        description.write_text("".join(f"prefix={prefix}\n" if line.startswith("prefix=") else line for line in lines))
        cls.prefix, cls.libraries = prefix, str(description.parents[1])
        cls.env = {"PKG_CONFIG_PATH": str(description.parent)}

    def test_shared(self):
        for compiler in ["gcc -std=c99", "g++ -x c++"]:
            run(f"{compiler} -Wall -Wextra -Werror '{HERE}/user.c' $(pkg-config --cflags --libs codegen) -o shared",
                **self.env)
            self.assertEqual(run("./shared", LD_LIBRARY_PATH=self.libraries), "42\n")

    def test_static(self):
        for compiler in ["gcc", "g++ -x c++"]:
            run(f"{compiler} '{HERE}/user.c' $(pkg-config --static --cflags --libs codegen"
                " | sed 's/-lcodegen/-l:libcodegen.a/') -o static", **self.env)
            self.assertNotIn("libcodegen", run("objdump -p static"))
            self.assertEqual(run("./static"), "42\n")

    def test_cmake(self):
        run(f"cmake -G Ninja -S '{HERE}/cmake' -B cmake && ninja -C cmake", **self.env)
        self.assertEqual(run("cmake/user"), "42\n")

    def test_luajit(self):
        output = run(["luajit", "-e", LUA_USER], LD_LIBRARY_PATH=self.libraries,
                     LUA_PATH=f"{self.prefix}/share/lua/5.1/?.lua")
        self.assertEqual(output, "42\n")


class FromSource(unittest.TestCase):
    def test_tarball_with_targets_left_out(self):
        run(["meson", "setup", "dist", snapshot, HOST_ONLY])
        run("meson dist -C dist --no-tests --formats gztar && tar xf dist/meson-dist/*.tar.gz")
        source, prefix = next(work.glob("libcodegen-*/")), work / "prefix"
        run(["meson", "setup", "out/build", HOST_ONLY, f"--prefix={prefix}", "--libdir=lib"], cwd=source)
        run("meson install -C out/build", cwd=source)
        run(f"gcc '{HERE}/user.c' $(pkg-config --cflags --libs codegen) -o from-tarball",
            PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
        self.assertEqual(run("./from-tarball", LD_LIBRARY_PATH=f"{prefix}/lib"), "42\n")
        (work / "gpu.ll").write_text('target triple = "nvptx64-nvidia-cuda"\n')
        refusal = run("prefix/bin/codegen -S gpu.ll", status=1)
        self.assertIn("no target for 'nvptx64-nvidia-cuda' in this build", refusal)

    def test_subproject(self):
        shutil.copytree(HERE, work / "app")
        app = work / "app" / "meson"
        (app / "subprojects").mkdir()
        (app / "subprojects" / "libcodegen.wrap").write_text(
            f"[wrap-git]\nurl = file://{snapshot}\nrevision = main\n\n[provide]\ndependency_names = codegen\n")
        run("meson setup build --buildtype=release -Dlibcodegen:targets=host --force-fallback-for=codegen"
            " && ninja -C build user-shared user-static", cwd=app)
        self.assertEqual(run("build/user-shared && build/user-static", cwd=app), "42\n42\n")

    def pip(self, *arguments):
        run([sys.executable, "-m", "pip", *arguments, *PIP, f"--config-settings=setup-args={HOST_ONLY}"])

    def test_wheel(self):
        self.pip("wheel", snapshot, "--wheel-dir", "wheels")
        wheel, = work.glob("wheels/libcodegen-*-linux_*.whl")
        run([sys.executable, "-m", "venv", "--without-pip", "venv"])
        run([sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", *PIP, wheel])
        self.assertEqual(run(["venv/bin/python", "-c", PYTHON_USER]), "42\n")
        self.assertTrue(list(work.glob("venv/lib/*/site-packages/libcodegen/py.typed")))

    def test_pip_from_git(self):
        self.pip("install", f"git+file://{snapshot}", "--target", "site")
        self.assertEqual(run([sys.executable, "-S", "-c", PYTHON_USER], PYTHONPATH=str(work / "site")), "42\n")


class AbiCheck(unittest.TestCase):
    def check(self, header, old, new, status):
        shutil.copytree(ROOT / "include", work / "include", dirs_exist_ok=True)
        path = work / "include" / "codegen" / header
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))
        return run([ROOT / "tools/abi/check", BUILD / "lib/libcodegen.so"], status=status,
                   ABI_INCLUDE=str(work / "include"))

    def test_additions_pass(self):
        self.check("op.h", "} cg_op;", ", CG_OP_NEW = 9999 } cg_op; cg_op cg_new(cg_op op);", status=0)

    def test_a_changed_flag_fails(self):
        self.assertIn("CG_FLAG_NSW", self.check("op.h", "CG_FLAG_NSW = 0x1,", "CG_FLAG_NSW = 0x3,", status=1))

    def test_a_changed_parameter_fails(self):
        self.assertIn("cg_module_set_level", self.check("compile.h", "uint32_t level", "uint64_t level", status=1))


if __name__ == "__main__":
    unittest.main()
