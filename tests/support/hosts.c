#include "support/hosts.h"

const Host hosts[HOST_COUNT] = {
    {"x86_64-linux-gnu", "clang-22", ""},
    {"aarch64-linux-gnu", "clang-22 --target=aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"},
    {"riscv64-linux-gnu", "clang-22 --target=riscv64-linux-gnu -march=rv64gc -mno-relax",
     "qemu-riscv64 -L /usr/riscv64-linux-gnu"},
    {"s390x-linux-gnu", "clang-22 --target=s390x-linux-gnu -march=z13", "qemu-s390x -L /usr/s390x-linux-gnu"},
};

const char *raw_ir(const Host *host, const char *source, const char *flags) {
    run_ok("%s -w -fPIC -ffp-contract=off -O2 -Xclang -disable-llvm-passes %s -S -emit-llvm '%s/%s' -o %s.ll",
           host->clang, flags, FRONT_ENDS, source, source);
    return test_format("%s.ll", source);
}

const char *output_of(const Host *host, const char *objects) {
    return run_ok("%s-g++ %s -pthread -Wl,--fatal-warnings -o program && timeout 60 %s ./program", host->triple,
                  objects, host->emulator);
}
