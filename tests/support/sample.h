/* Images of hand-assembled x86-64, for testing what lies below the code generator. */
#pragma once

#include "obj/image.h"

Image *sample_image(Arena *arena, ImagePurpose purpose);
/* Each defines the global `name`. */
ImageSymbolId sample_returning(Image *image, const char *name, u32 value);
ImageSymbolId sample_jumping_to(Image *image, const char *name, const char *callee);
/* The function returns the address of `symbol`, from its slot. */
ImageSymbolId sample_address_of(Image *image, const char *name, ImageSymbolId symbol);
/* The function returns this thread's copy of `variable`, by the general-dynamic model. */
ImageSymbolId sample_thread_address_of(Image *image, const char *name, const char *variable);
/* The function calls `callee` from a frame of its own, and its listing and unwind steps agree. */
ImageSymbolId sample_calling(Image *image, const char *name, const char *callee);
/* A variable of eight bytes. */
ImageSymbolId sample_variable(Image *image, const char *name, SectionKind kind, u64 value, u64 alignment);
