/* The file that holds AGX kernels; docs/targets/agx.md describes it for users. It is made of little-endian 32-bit
 * words: a header, a record for each kernel, a record for each variable, and then what they point to. Offsets count
 * bytes from the start of the file. A later version may add words at the end of the header and of records. */
#pragma once

#include "base/base.h"

#define AGX_PROGRAM_MAGIC 0x50584741U /* "AGXP" */
#define AGX_NO_OFFSET UINT32_MAX

/* Each offset of an array is followed by the number of its items. */
typedef enum AgxHeaderWord {
    HEADER_MAGIC,
    HEADER_KERNELS,
    HEADER_KERNEL_COUNT,
    HEADER_KERNEL_WORDS,
    HEADER_VARIABLES,
    HEADER_VARIABLE_COUNT,
    HEADER_VARIABLE_WORDS,
    HEADER_INITIAL_DATA, /* the first bytes of the data; the rest are zero */
    HEADER_INITIAL_SIZE,
    HEADER_POINTERS, /* words: where the data has a 64-bit offset, to which its address must be added */
    HEADER_POINTER_COUNT,
    HEADER_DATA_SIZE,
    HEADER_DATA_ALIGNMENT,
    HEADER_WORDS,
} AgxHeaderWord;

typedef enum AgxKernelWord {
    KERNEL_NAME, /* ends in a zero byte, which is counted */
    KERNEL_NAME_SIZE,
    KERNEL_CODE,
    KERNEL_CODE_SIZE,
    KERNEL_UNIFORMS, /* their first contents */
    KERNEL_UNIFORM_SIZE,
    KERNEL_ARGUMENTS, /* pairs of words: an offset in the uniforms, and a size */
    KERNEL_ARGUMENT_COUNT,
    KERNEL_POINTERS, /* as HEADER_POINTERS, in the uniforms */
    KERNEL_POINTER_COUNT,
    KERNEL_GRID_OFFSET, /* of three words in the uniforms, or AGX_NO_OFFSET */
    KERNEL_REGISTER_HALVES,
    KERNEL_THREADS,
    KERNEL_THREADGROUP_BYTES,
    KERNEL_STACK_BYTES,
    KERNEL_INSTRUCTIONS,
    KERNEL_SPILLS,
    KERNEL_WORDS,
} AgxKernelWord;

typedef enum AgxVariableWord {
    VARIABLE_NAME,
    VARIABLE_NAME_SIZE,
    VARIABLE_OFFSET,
    VARIABLE_SIZE,
    VARIABLE_WORDS
} AgxVariableWord;
