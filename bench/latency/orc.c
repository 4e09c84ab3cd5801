#include "latency.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>

typedef struct Orc {
    LLVMOrcLLJITRef jit;
    LLVMTargetMachineRef machine; /* for the optimizer */
    LLVMPassBuilderOptionsRef options;
} Orc;

static LLVMTargetMachineRef host_machine(int level) {
    char *triple = LLVMGetDefaultTargetTriple();
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, NULL)) abort();
    return LLVMCreateTargetMachine(target, triple, LLVMGetHostCPUName(), LLVMGetHostCPUFeatures(),
                                   level ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocDefault,
                                   LLVMCodeModelJITDefault);
}

void *orc_start(int level) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    Orc *orc = malloc(sizeof *orc);
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
        builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(host_machine(level)));
    if (!orc || LLVMOrcCreateLLJIT(&orc->jit, builder)) abort();
    orc->machine = host_machine(level);
    orc->options = LLVMCreatePassBuilderOptions();
    return orc;
}

static void build(LLVMContextRef context, LLVMModuleRef module, Request request) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context), i64 = LLVMInt64TypeInContext(context);
    LLVMTypeRef params[] = {LLVMPointerTypeInContext(context, 0), i64};
    LLVMValueRef function = LLVMAddFunction(module, request.name, LLVMFunctionType(i64, params, 2, 0));
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, function, "");
    LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(context, function, "");
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, function, ""), sources[] = {entry, loop};
    LLVMBuilderRef b = LLVMCreateBuilderInContext(context);
    LLVMValueRef count = LLVMGetParam(function, 1), zero = LLVMConstInt(i64, 0, 0),
                 first = LLVMConstInt(i64, request.seed, 0);
    LLVMPositionBuilderAtEnd(b, entry);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSGT, count, zero, ""), loop, done);

    LLVMPositionBuilderAtEnd(b, loop);
    LLVMValueRef i = LLVMBuildPhi(b, i64, ""), hash = LLVMBuildPhi(b, i64, "");
    LLVMValueRef address = LLVMBuildGEP2(b, i32, LLVMGetParam(function, 0), &i, 1, "");
    LLVMValueRef item = LLVMBuildZExt(b, LLVMBuildLoad2(b, i32, address, ""), i64, "");
    LLVMValueRef mixed =
        LLVMBuildMul(b, LLVMBuildXor(b, request.is_chained ? hash : i, item, ""), LLVMConstInt(i64, MULTIPLIER, 0), "");
    mixed = LLVMBuildXor(b, mixed, LLVMBuildLShr(b, mixed, LLVMConstInt(i64, SHIFT, 0), ""), "");
    LLVMValueRef is_small = LLVMBuildICmp(b, LLVMIntULT, item, LLVMConstInt(i64, LIMIT, 0), "");
    LLVMValueRef chosen = LLVMBuildSelect(b, is_small, LLVMBuildAdd(b, mixed, i, ""), mixed, "");
    LLVMValueRef next_hash = LLVMBuildAdd(b, chosen, request.is_chained ? item : hash, "");
    LLVMValueRef next_i = LLVMBuildAdd(b, i, LLVMConstInt(i64, 1, 0), "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSLT, next_i, count, ""), loop, done);
    LLVMAddIncoming(i, (LLVMValueRef[]){zero, next_i}, sources, 2);
    LLVMAddIncoming(hash, (LLVMValueRef[]){first, next_hash}, sources, 2);

    LLVMPositionBuilderAtEnd(b, done);
    LLVMValueRef result = LLVMBuildPhi(b, i64, "");
    LLVMAddIncoming(result, (LLVMValueRef[]){first, next_hash}, sources, 2);
    LLVMBuildRet(b, result);
    LLVMDisposeBuilder(b);
}

Loop *orc_compile(void *state, Request request) {
    const Orc *orc = state;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(request.name, context);
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(orc->jit));
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(orc->jit));
    build(context, module, request);
    if (request.level && LLVMRunPasses(module, "default<O2>", orc->machine, orc->options)) return NULL;
    LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    LLVMOrcThreadSafeModuleRef unit = LLVMOrcCreateNewThreadSafeModule(module, shared);
    LLVMOrcDisposeThreadSafeContext(shared);
    LLVMOrcExecutorAddress address;
    if (LLVMOrcLLJITAddLLVMIRModule(orc->jit, LLVMOrcLLJITGetMainJITDylib(orc->jit), unit)) return NULL;
    return LLVMOrcLLJITLookup(orc->jit, &address, request.name) ? NULL : (Loop *)address;
}
