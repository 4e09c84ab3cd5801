/* Copies a module through the public inspection and building calls alone. */
#pragma once

#include <codegen/codegen.h>

/* Values are built in the order of their numbers, which in each block of `from` must be that of its instructions, as it
 * is in a module that has been read. A failure is left in one of the two modules. */
cg_module *copy_module(cg_module *from);
