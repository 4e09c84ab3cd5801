/* Values as the bytes that they are in memory, in the target's byte order. */
#pragma once

#include "analysis/alias.h"
#include "ir/builder.h"

/* Scalars and fixed vectors that can be taken apart and put together. */
bool bytes_can_view(const Function *fn, Type type);
static inline i64 bytes_in(const Function *fn, Type type) { return type_store_size(ir_info(fn, type)).fixed; }

/* What a load of `type` would give, `offset` bytes into a stored value. */
Ref bytes_extract(Builder *b, Ref value, i64 offset, Type type);
/* What a load of `type` would give from these values, stored one after the other and filling it. */
Ref bytes_join(Builder *b, const Ref *parts, u32 count, Type type);
/* What a load of `type` would give after a memset with this i8. */
Ref bytes_repeat(Builder *b, Ref byte, Type type);

/* The variable that a location lies in, if its contents never change. */
const Symbol *constant_at(const Function *fn, const Location *location);
/* False unless all its bytes are known. */
bool constant_read(const Function *fn, const Location *location, u8 *bytes);
/* What a load from a constant variable gives, or 0. */
Ref constant_load(Builder *b, const Location *location, Type type);
